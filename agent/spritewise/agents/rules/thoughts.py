"""The agent's goal and rules in words, for ``inspect``."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from spritewise.agents.rules.pursuit import Pursuit
from spritewise.learning.base import class_name
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, label
from spritewise.learning.rules.output.sentences import Phrases, listed
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.rules.model import Rules

_MOST_NAMED = 4


def _phrases(rules: Rules, in_game: Mapping[int, int]) -> Phrases:
    words = {label(own): class_name(kind, {}) for own, kind in in_game.items()}
    unseen = {sprite.name: "something unseen" for sprite in rules.classes}
    return Phrases(rules.framework, unseen | words | {PLAYER: "the player", KIN: "one of a group"})


def goal_words(goal: Pursuit, rules: Rules, in_game: Mapping[int, int]) -> str:
    name = _phrases(rules, in_game).name
    parts = [f"{name(trial.first)} with {name(trial.second)}" for trial in goal.trials[:_MOST_NAMED]]
    parts += ["others"] * (len(goal.trials) > _MOST_NAMED)
    about = listed(parts, "or") or name(*goal.cleared)
    return goal.aim.value + f": {about}" * bool(about)


@dataclass(frozen=True, eq=False)
class Beliefs:
    rules: Rules
    clauses: tuple[Clause, ...]
    in_game: Mapping[int, int]

    def __iter__(self) -> Iterator[str]:
        phrases = _phrases(self.rules, self.in_game)
        for sprite in self.rules.classes:
            deeds = [phrases.of_behaviour(sprite)] if sprite.speed and sprite.behaviour else []
            for deed in (*deeds, *(phrase for _, phrase in phrases.of_traits(sprite))):
                yield f"{phrases.name(sprite.name)} {deed}"
        yield from map(phrases.of_clause, self.clauses)
        for ending in self.rules.endings:
            yield f"The game is {'won' if ending.win else 'lost'} {phrases.of_ending(ending)}"
