"""The true rules whose parties the learner never saw meet."""

from collections.abc import Iterator
from typing import NamedTuple

from spritewise.engines.base import Game
from spritewise.evaluation.differences.causes import EDGE, Pair, pair, partners_in
from spritewise.learning.rules.learner import RuleLearner
from spritewise.rules import model
from spritewise.rules.simulator import World
from spritewise.rules.vgdl.outline import Outline
from spritewise.rules.vgdl.source import Source
from spritewise.rules.vgdl.writer import contact_line


class Unmet(NamedTuple):
    rule: str
    """As VGDL."""
    pairs: list[Pair]
    """Those of its pairs that never met."""
    is_whole: bool
    """Whether none of its pairs did."""


def pairs_met(learner: RuleLearner) -> set[Pair]:
    """Those of its timeline, which has blocked steps but forgets, and of its tallies, which last."""
    numbers = {**learner.in_game, EDGE: EDGE}
    met = [
        (own, other) for own, mask in enumerate(learner.timeline.ever.tolist()) for other in partners_in(mask)
    ]
    met += [(own, other) for own in learner.tallies.met.kinds() for (other,) in learner.tallies.met.of(own)]
    return {pair(numbers[a], numbers[b]) for a, b in met if a in numbers and b in numbers}


def possible_classes(game: Game, rules: model.Rules) -> list[int]:
    """Those that can have sprites."""
    reachable = Outline(Source.read(game.path)).reachable
    return [kind for kind, each in enumerate(rules.classes) if each.name in reachable]


def unmet_rules(rules: model.Rules, possible: list[int], met: set[Pair]) -> Iterator[Unmet]:
    """In the file's order. A timed rule needs no meeting."""
    program = World(rules).program

    def kinds(name: str) -> list[int]:
        return [EDGE] if name == model.EDGE else [kind for kind in possible if program.mask(name) >> kind & 1]

    for contact in dict.fromkeys(rules.contacts):
        pairs = {pair(first, second) for first in kinds(contact.first) for second in kinds(contact.second)}
        if pairs - met:
            yield Unmet(contact_line(contact), sorted(pairs - met), pairs.isdisjoint(met))
