"""The agent's goal and rules in words, for ``inspect``."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from spritewise.agents.rules.goals import Goal
from spritewise.learning.base import class_name
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, label
from spritewise.learning.rules.output.sentences import Phrases, listed
from spritewise.rules.model import Rules

_MOST_NAMED = 4


def _phrases(rules: Rules, in_game: Mapping[int, int]) -> Phrases:
    words = {label(own): class_name(kind, {}) for own, kind in in_game.items()}
    unseen = {sprite.name: "something unseen" for sprite in rules.classes}
    return Phrases(rules.framework, unseen | words | {PLAYER: "the player", KIN: "one of a group"})


def goal_words(goal: Goal, rules: Rules, in_game: Mapping[int, int]) -> str:
    name = _phrases(rules, in_game).name
    parts = [f"{name(trial.first)} with {name(trial.second)}" for trial in goal.trials[:_MOST_NAMED]]
    parts += ["others"] * (len(goal.trials) > _MOST_NAMED)
    about = listed(parts, "or") or name(*goal.cleared)
    return goal.aim.value + f": {about}" * bool(about)


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Those of the newest thought. The learner gives the same sentences back until they change."""

    rules: Rules
    sentences: Iterable[str]
    in_game: Mapping[int, int]
