"""The manual's Python examples run, and its ``spritewise`` commands parse."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from spritewise import Budget
from spritewise.cli.app import build_app
from spritewise.rules.ontology import effects
from spritewise.rules.simulator import Tracker
from tests.rules.simulator.boards import Sketch

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text() for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r'(?:^ *|\$ |\$\(|&& |uv run |" )spritewise ([a-z][^#&|)\n]*)', re.MULTILINE)


def blocks(page, *languages):
    return [code for language, code in FENCE.findall(PAGES[page]) if language in languages]


def the_pages_game():
    Path("mygame.txt").write_text(blocks("games.md", "text")[0])
    Path("mygame_lvl0.txt").write_text("wwwww\nwAcEw\nwwwww")
    return {}


def an_episode():
    world = Sketch("g > Door", "g avatar > killSprite", "SpriteCounter stype=g win=True").world("wA.gw")
    frame = world.frame()
    return {
        "rules": world.rules,
        "frame": frame,
        "tracker": Tracker(world, frame),
        "budget": Budget(steps=100),
    }


CONTEXTS = {
    "architecture.md": lambda: dict(vars(effects)),
    "games.md": the_pages_game,
    "planning.md": an_episode,
}
"""What a page's text says that the reader already has: each makes the files, and gives the names."""
MARKS = {"framework.md": pytest.mark.gvgai2021}
OPENINGS = {"tutorial.md": "won"}
"""How the output starts, where the page promises a result."""


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [pytest.param(page, marks=MARKS.get(page, ())) for page in PAGES if blocks(page, "python")]
)
def test_a_pages_python_runs_in_order(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = CONTEXTS.get(page, dict)() | {"__name__": "example"}
    for code in blocks(page, "python"):
        exec(compile(code, page, "exec"), names)
    assert capsys.readouterr().out.startswith(OPENINGS.get(page, ""))


def whole_commands(page):
    """Those in shell blocks and in indented lines, with the shell's arrays written out."""
    indented = re.findall(r"^    spritewise .*", FENCE.sub("", PAGES[page]), re.MULTILINE)
    script = "\n".join([*blocks(page, "sh", "console"), *indented]).replace("\\\n", "")
    for name, words in re.findall(r"^(\w+)=\((.*)\)", script, re.MULTILINE):
        script = script.replace(f'"${{{name}[@]}}"', words)
    return COMMAND.findall(script)


def quoted_commands(page):
    spans = re.findall(r"`([^`]+)`", FENCE.sub("", PAGES[page]))
    return [command for span in spans for command in COMMAND.findall(span.replace("\n", " "))]


@pytest.fixture(scope="module")
def cli():
    return typer.main.get_command(build_app())


def resolved(command, line):
    """The subcommand that a line names, and its arguments."""
    words = shlex.split(line)
    while words and hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    return command, words


def cases(find):
    return [pytest.param(line, id=f"{page}: {line.strip()}") for page in PAGES for line in find(page)]


@pytest.mark.parametrize("line", cases(whole_commands))
def test_a_shell_example_parses(cli, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for made_earlier in ("cluster.crt", "cluster.key"):
        Path(made_earlier).touch()
    command, words = resolved(cli, line)
    command.make_context(command.name, words)


@pytest.mark.parametrize("line", cases(quoted_commands))
def test_a_command_in_a_sentence_has_its_options(cli, line):
    """It may leave arguments out, or put a placeholder for a value."""
    command, words = resolved(cli, line)
    options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options
