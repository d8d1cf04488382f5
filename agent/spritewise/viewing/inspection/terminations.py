"""What a game's own file says of an episode's end: which ending held, and what can kill the avatar."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spritewise.engines.base import Game
from spritewise.frames import Frame, Outcome
from spritewise.frames.frame import CLASS
from spritewise.learning.rules.output.sentences import Phrases
from spritewise.learning.rules.theory.clauses import is_wound
from spritewise.rules.model import Ending
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import Condition, Op, Step, Test, Verdict, Who, is_removal
from spritewise.rules.vgdl.outline import Outline
from spritewise.rules.vgdl.source import Source


class Held(NamedTuple):
    """An ending that held in the last frame."""

    words: str
    classes: frozenset[int]
    """Those that it counts. A timeout has none."""
    is_certain: bool
    """False if it counts hidden sprites, and the others only allow it."""


class Terminations:
    """It reads games that only a framework can play, too."""

    def __init__(self, game: Game) -> None:
        self._outline = outline = Outline(Source.read(game.path), game.framework)
        self._numbers = {name: number for number, name in enumerate(outline.classes)}
        self._hidden = {
            self._numbers[name]
            for name in outline.reachable
            if CONVENTIONS[game.framework].hides_sprites
            and str(outline.classes[name].parameters.get("hidden")).lower().startswith("true")
        }

    def held(self, last: Frame) -> Iterator[Held]:
        """The endings that hold in a terminal frame and have its outcome, in the file's order."""
        edition = self._outline.framework
        for entry in self._outline.script.endings:
            if entry.word not in Termination.words():
                continue
            ending = Ending.of(Termination.words()[entry.word], entry.parameters)
            condition = ending.condition(edition)
            wanted = Verdict.WON if last.outcome is Outcome.WON else Verdict.LOST
            families = [self._family(name) for name in condition.families]
            classes = frozenset().union(*families)
            count = sum(int(np.isin(last.sprites[:, CLASS], [*family]).sum()) for family in families)
            is_certain = not classes & self._hidden
            if condition.verdict in (wanted, Verdict.BY_SCORE) and _allows(
                condition, last, count, is_certain
            ):
                yield Held(Phrases(edition).of_ending(ending), classes, is_certain)

    def harms(self, victim: int, other: int | str, always: bool = False) -> bool:
        """Whether a rule removes or wounds a class on meeting another, or the edge, or a timer.

        With ``always``, a rule that has a condition, or that only wounds, does not count.
        """
        for rule in self._outline.script.contacts:
            first, *seconds = ({name, *self._family(name)} for name in rule.subjects)
            second, steps = set[int | str]().union(*seconds), self._outline.steps(rule)
            if always and (not steps or any(map(_may_spare, steps))):
                continue
            # An effect that the simulator lacks may do anything.
            harmed = {step.who for step in steps if is_removal(step) or is_wound(step)} if steps else {*Who}
            if (victim in first and other in second and Who.FIRST in harmed) or (
                victim in second and other in first and Who.SECOND in harmed
            ):
                return True
        return False

    def _family(self, name: str) -> set[int]:
        return {number for each, number in self._numbers.items() if name in self._outline.ancestry(each)}


def _may_spare(step: Step) -> bool:
    is_guard = Op.HOLDS <= step.op <= Op.LUCKY and step.op is not Op.ALIVE
    return is_guard or is_wound(step) or step.prob < 1


def _allows(condition: Condition, last: Frame, count: int, is_whole: bool) -> bool:
    """Unless it ``is_whole``, the true count may be higher."""
    if condition.test is Test.TIMEOUT:
        return last.tick >= condition.limit
    if condition.test is Test.AT_MOST or (condition.test is Test.EXACTLY and not is_whole):
        return count <= condition.limit
    if condition.test is Test.EXACTLY:
        return count == condition.limit
    return not is_whole or count >= condition.limit + (condition.test is Test.MORE_THAN)
