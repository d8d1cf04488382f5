"""Where a model and its game differ."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from spritewise import Session
from spritewise.agents.oracle import TrueModel
from spritewise.cli.app import build_app
from spritewise.engines.catalog import find_game
from spritewise.evaluation.differences import trials
from spritewise.evaluation.differences.comparison import Comparison, _differences
from spritewise.evaluation.differences.config import CONFIG
from spritewise.evaluation.differences.wording import comparison_lines, comparison_record
from spritewise.frames import EDITIONS, Edition
from spritewise.rules.vgdl import class_names, parse_rules, read_level, read_rules
from tests.rules.simulator.boards import Sketch
from tests.storage import released

pytestmark = pytest.mark.slow

GAME = Sketch(
    "g > Door; c > Resource limit=9; x > Immovable; b > Passive",
    "g avatar > killSprite; c avatar > collectResource scoreChange=2; c avatar > killSprite;"
    "avatar x > killSprite; b avatar > bounceForward; b wall > undoAll",
    "SpriteCounter stype=g win=True",
)
BOARD = "wwwwwwww wwwbwxww wA..c.gw wwwwwwww"
CREATURES = Sketch(
    "n > Chaser stype=avatar cooldown=2; s > SpawnPoint stype=f prob=0.03;f > Flicker limit=2; r > RandomNPC",
    "n wall > stepBack; r wall > stepBack",
    "Timeout limit=150 win=True",
)
PENS = "wwwwwwwwwww wA..w...wrw w...w.n.wrw w...w...wsw wwwwwwwwwww"


class Written(TrueModel):
    """Rules in a learner's place, so that what is wrong with them is known."""

    surprised = True

    @property
    def in_game(self):
        return dict(enumerate(range(len(self.rules.classes))))


def compared(game, text=None):
    rules = read_rules(game.path, game.framework)
    levels = {number: read_level(path, rules) for number, path in game.levels.items()}
    tried = trials.Trials(
        Written(parse_rules(text, framework=game.framework) if text else rules, levels), rules, levels, 0
    )
    for episode in trials.episodes(game, rules, levels, 0):
        tried.follow(episode)
    found = Comparison(_differences(tried.evidence()), [], [], tried.met, tried.situations, 1, 1)
    return comparison_record(found, class_names(game.path))


def told(record):
    return [
        (each["meetings"], [(e["subject"], e["true"], e["learned"]) for e in each["effects"]])
        for each in record["differences"]
    ]


def edited(sketch, old, new):
    assert old in sketch.text
    return sketch.text.replace(old, new)


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize(
    ("old", "new", "meetings", "effects"),
    [
        ("scoreChange=2", "scoreChange=1", [["c", "avatar"]], [("the score", "rises by 2", "rises by 1")]),
        (
            "limit=9",
            "limit=9 value=2",
            [["c", "avatar"]],
            [("the stock of c", "rises by 1", "rises by 2")],
        ),
        (
            "avatar x > killSprite",
            "avatar x > stepBack",
            [["x", "avatar"]],
            [("the game", "is lost", "goes on"), ("avatar", "is removed", "stays")],
        ),
        (
            "stype=g win=True",
            "stype=g win=False",
            [["g", "avatar"]],
            [("the game", "is won with no g left", "is lost with no g left")],
        ),
        (
            "b wall > undoAll",
            "b x > undoAll",
            [["b", "wall"], ["b", "avatar"]],
            [("avatar", "stays", "moves 1 up"), ("b", "stays", "moves 1 up")],
        ),
    ],
)
def test_one_wrong_rule_is_one_difference_with_its_meeting(tmp_path, edition, old, new, meetings, effects):
    assert told(compared(GAME.save(tmp_path, BOARD, edition), edited(GAME, old, new))) == [
        (meetings, effects)
    ]


def test_an_example_shows_the_cells_round_the_difference(tmp_path):
    record = compared(
        GAME.save(tmp_path, BOARD), edited(GAME, "g avatar > killSprite", "avatar g > stepBack")
    )
    assert comparison_lines(record)[2:] == [
        "1. When g meets avatar:",
        "   the game is won with no g left, but in the model it goes on.",
        "   avatar moves 1 right, but in the model it stays.",
        "   g is removed, but in the model it stays.",
        "   Level 0, tick 4, action RIGHT, at column 6 and row 2, holding 1 c:",
        "     before   truly    model",
        "     wwww     wwww     wwww",
        "     wxww     wxww     wxww",
        "     .agw     ..aw     .agw",
        "     wwww     wwww     wwww",
        "     w wall, x x, a avatar, g g",
    ]


def test_a_distant_change_is_laid_to_the_avatars_meeting_only_if_it_needs_the_move(tmp_path):
    sketch = Sketch(
        "g > Door; c > Immovable; s > SpawnPoint stype=f total=1; f > Immovable;x > Immovable; d > Immovable",
        "g avatar > killSprite; c avatar > killSprite; x avatar > killAll stype=d",
        "SpriteCounter stype=g win=True",
    )
    game = sketch.save(tmp_path, "wwwwwwwwwwww wAc.xgwwswdw wwwwwwwwwwww", Edition.Y2021)
    text = edited(sketch, "stype=f total=1", "stype=c total=1").replace("killAll stype=d", "killAll stype=s")
    assert sorted((meetings, effects[0][0]) for meetings, effects in told(compared(game, text))) == [
        ([], "a new c"),
        ([], "a new f"),
        ([["x", "avatar"]], "d"),
    ]


def test_other_words_with_the_same_effect_are_no_difference(tmp_path):
    same = edited(GAME, "g avatar > killSprite", "g avatar > killIfHasLess resource=c limit=5")
    assert not told(compared(GAME.save(tmp_path, BOARD), same))


@pytest.mark.parametrize("name", ["fireflies", "meteors", "orchard"])
def test_chance_alone_is_no_difference(name, monkeypatch):
    monkeypatch.setattr(trials, "CONFIG", replace(CONFIG, episode_ticks=40))
    record = compared(find_game(name))
    assert record["situations"] > 300 and not told(record)


def test_a_plain_cause_taken_for_chance_and_a_wrong_rate_are_found(tmp_path):
    game = CREATURES.save(tmp_path, PENS)
    assert not told(compared(game))
    found = told(compared(game, edited(CREATURES, "Chaser stype=avatar", "RandomNPC")))
    assert found and {effect[0] for _, effects in found for effect in effects} == {"n"}
    ((meetings, ((subject, *rates),)),) = told(compared(game, edited(CREATURES, "prob=0.03", "prob=0.003")))
    true, learned = (float(rate.split()[1]) for rate in rates)
    assert (meetings, subject) == ([], "a new f") and 2 < true < 4 and learned < 1


def explain(*arguments):
    return CliRunner().invoke(build_app(), ["explain", *map(str, arguments)], catch_exceptions=False)


def test_a_learned_model_is_wrong_about_what_it_never_met(tmp_path):
    game = GAME.save(tmp_path, "wwwwww wA.cgw wwwwww")
    (tmp_path / "sketch_lvl3.txt").write_text("wwwwwww\nwAxwwww\nw..c.gw\nwwwwwww")
    with Session(game.path, engine="builtin", move_steps=200, exclude_sources=["all"]) as session:
        session.train(60)
        model = session.save(tmp_path / "model.json")
    saved, result = model.read_bytes(), explain(model, "--against", game.path, "--json")
    record = json.loads(result.stdout)
    assert [each["meetings"] for each in record["differences"]] == [[["x", "avatar"]]]
    assert record["differences"][0]["example"]["level"] == 3
    unmet = {row["rule"]: row["trial"] for row in record["never_met"]}
    assert unmet["avatar x > killSprite"] == "differs" and unmet["b wall > undoAll"] == "not tried"
    assert "g avatar > killSprite" not in unmet and record["never_seen"] == ["x", "b"]
    assert (record["levels"], record["levels_won"], model.read_bytes()) == (2, 2, saved)
    assert explain(model, "--against", game.path).stdout.splitlines() == comparison_lines(record)

    for arguments, message in (
        ((model, "--against", "vault"), "whose classes are not those of"),
        ((model, "--against", "nowhere"), "nowhere"),
        ((model, "--against", game.path, "--vgdl", tmp_path / "out"), "neither --game nor --vgdl"),
    ):
        refused = explain(*arguments)
        assert refused.exit_code == 1 and message in refused.stderr and not refused.stdout


def test_a_model_without_rules_is_refused(tmp_path):
    for agent, message in (("trees", "learns none"), ("rules", "no rules to compare")):
        with Session("vault", agent, engine="builtin", move_steps=10) as session:
            refused = explain(session.save(tmp_path / f"{agent}.json"), "--against", "vault")
        assert refused.exit_code == 1 and message in refused.stderr


@released.each("*/*-rules.json")
def test_a_released_model_can_be_compared(path, monkeypatch):
    monkeypatch.setattr(trials, "CONFIG", replace(CONFIG, episode_ticks=10))
    game = released.game(path, path.stem.removesuffix("-rules"))
    assert json.loads(explain(path, "--against", game.path, "--json").stdout)["situations"] > 50
