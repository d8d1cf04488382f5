"""Makes agents from their names."""

import difflib
import importlib
import inspect
import sys
from collections.abc import Iterable
from pathlib import Path

from spritewise.agents.base import Agent, AgentOptions
from spritewise.engines.base import Domain, Game
from spritewise.errors import SpritewiseError
from spritewise.learning.base import MALFORMED, Learner
from spritewise.play.faults import AsAgentError
from spritewise.play.loading.sources import find_sources
from spritewise.storage.model_file import SavedModel

DEFAULT_AGENT = "rules"
ORACLE, PRACTICE, HUMAN = "oracle", "practice", "human"
JAVA_PREFIX = "java:"
BUILT_IN = {
    "random": "spritewise.agents.random_agent:RandomAgent",
    "scratch": "spritewise.baselines.agents.scratch:ScratchAgent",
    "transfer": "spritewise.baselines.agents.transfer:TransferAgent",
    "trees": "spritewise.baselines.agents.trees:TreesAgent",
    "rules": "spritewise.agents.rules.agent:RulesAgent",
    PRACTICE: "spritewise.agents.practice.agent:PracticeAgent",
    ORACLE: "spritewise.agents.oracle:OracleAgent",
    HUMAN: "spritewise.viewing.human:HumanAgent",
}
LEARNERS = ("scratch", "transfer", "trees", "rules", PRACTICE)


def agent_name(typed: str) -> str:
    """The name as records give it. An unknown one is refused, with the nearest known."""
    if typed.lower().startswith(JAVA_PREFIX):
        return JAVA_PREFIX + typed[len(JAVA_PREFIX) :]
    if ":" in typed:
        return typed
    if typed.lower() in BUILT_IN:
        return typed.lower()
    nearest = difflib.get_close_matches(typed.lower(), BUILT_IN, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise SpritewiseError(
        f"There is no agent called {typed}.{hint} Choose {', '.join(BUILT_IN)}, java:CLASS or module:Class."
    )


def same_agent(one: str, other: str) -> bool:
    """Whether two names are of one class, as ``mine:Mine`` and ``folder/mine.py:Mine`` are."""
    return len({Path(BUILT_IN.get(name, name)).name.replace(".py:", ":") for name in (one, other)}) == 1


def built_in_agent_of(model: SavedModel, path: Path) -> str:
    """The agent that saved ``model``. A file never gets to choose code for Spritewise to import."""
    if model.agent not in BUILT_IN:
        raise SpritewiseError(f"The model in {path} is for agent {model.agent}. Name it with --agent.")
    return model.agent


def restore_model(learner: Learner, model: SavedModel, path: Path) -> None:
    """Put ``model``, which was read from ``path``, into ``learner``."""
    try:
        learner.restore(model.learner)
    except MALFORMED as error:
        raise SpritewiseError(f"The model in {path} is damaged.") from error


def agent_class(name: str) -> type[Agent]:
    """Import a built-in agent's class, or ``module:Class``, or ``path/file.py:Class``.

    The current folder is searched for the module, after the installed packages.
    """
    module_name, _, class_name = BUILT_IN.get(name, name).rpartition(":")
    folder = Path.cwd()
    if module_name.endswith(".py"):
        file = Path(module_name).expanduser().resolve()
        if not file.is_file():
            raise SpritewiseError(f"Cannot load agent {name}: there is no file {module_name}.")
        folder, module_name = file.parent, file.stem
    if name not in BUILT_IN and str(folder) not in sys.path:
        sys.path.append(str(folder))
    with AsAgentError(name):
        try:
            module = importlib.import_module(module_name)
        except ModuleNotFoundError as error:
            raise SpritewiseError(f"Cannot load agent {name}: there is no module {error.name}.") from error
    found = getattr(module, class_name, None)
    if found is None:
        raise SpritewiseError(f"Cannot load agent {name}: {module.__file__} has no class {class_name}.")
    if not (isinstance(found, type) and issubclass(found, Agent)):
        raise SpritewiseError(f"Cannot load agent {name}: {class_name} must extend spritewise.Agent.")
    return found


def make_agent(
    name: str,
    game: Game | None = None,
    seed: int = 0,
    sources: Path | None = None,
    exclude_sources: Iterable[str] = (),
) -> Agent:
    """A fresh Python agent. ``game`` is kept out of its sources. Only ``oracle`` and ``human`` see it.

    A user's class is given the AgentOptions if its constructor takes an argument.
    """
    name = agent_name(name)
    if name.startswith(JAVA_PREFIX):
        raise SpritewiseError(f"{name} is a Java controller, and a Python agent is needed here.")
    make = agent_class(name)
    options = AgentOptions(seed, find_sources(name, game.name if game else None, sources, exclude_sources))
    arguments: list[object] = [options] if inspect.signature(make).parameters else []
    if name in (ORACLE, HUMAN) and game is None:
        raise SpritewiseError(f"The {name} needs the game's file, which is not known here.")
    if name in (ORACLE, HUMAN) and isinstance(game, Domain):
        raise SpritewiseError(f"Agent {name} needs the game's VGDL file, and {game.name} has none.")
    if name == HUMAN:
        arguments.append(game)
    elif name == ORACLE and game is not None:
        from spritewise.rules.vgdl import read_level, read_rules

        rules = read_rules(game.path, game.framework)
        hiding = any(sprite.traits(rules.framework).hidden for sprite in rules.classes)
        arguments += (
            rules,
            {number: read_level(path, rules) for number, path in game.levels.items() if hiding},
        )
    with AsAgentError(name):
        return make(*arguments)
