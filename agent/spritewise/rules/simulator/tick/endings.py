"""Decides whether a tick ends the game."""

from typing import Any

from spritewise.frames.frame import LAST_TICK
from spritewise.rules.ontology.primitives import Test, Verdict
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.layout import ANY_VARIETY, LOST, NONE, PLAYING, WON, Machine
from spritewise.rules.simulator.machine.sprites import living, population, variety


@kernel
def _holds(m: Machine, ending: Any) -> bool:
    if ending.test == Test.TIMEOUT:
        return m.tick >= ending.limit
    count = living(m, ending.classes) if m.any_dead else population(m, ending.classes)
    if ending.twice:
        count += living(m, ending.twice) + living(m, ending.thrice)
    if ending.test == Test.AT_MOST:
        return count <= ending.limit
    if ending.test == Test.EXACTLY:
        return count == ending.limit and (
            ending.variety == ANY_VARIETY or variety(m, ending.classes) == ending.variety
        )
    return count >= ending.limit + (ending.test == Test.MORE_THAN)


@kernel
def judge(m: Machine) -> int:
    """The outcome after this tick.

    Losing the avatar is a loss unless an ending says otherwise. Where the framework runs on without it,
    so does a step that is recorded or guided, but not one of a search.
    """
    for e in range(m.n_endings):
        ending = m.endings[e]
        holds = _holds(m, ending)
        if ending.outcome == Verdict.VETO:
            m.vetoed = holds
        elif holds and (ending.test == Test.TIMEOUT or not m.vetoed):
            return (WON if m.score else LOST) if ending.outcome == Verdict.BY_SCORE else ending.outcome
    runs_on = m.keeps_dead_avatar and (m.recording or m.guided)
    return LOST if (m.avatar == NONE and not runs_on) or m.tick >= LAST_TICK else PLAYING
