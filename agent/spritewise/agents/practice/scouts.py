"""First looks at a game on the framework's model: what happens if the avatar stands still, and if it moves."""

from dataclasses import replace

import numpy as np

from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.lines import Kept, affordable, random_lines
from spritewise.frames import Action, Budget, Category, Frame, Outcome, Transition
from spritewise.frames.copies import PRESENT, Copies, Route
from spritewise.frames.frame import CATEGORY, CLASS, LAST_TICK, X


class Scouts:
    """Copies that stand still until their game ends, a little further in each move.

    What comes and goes without the avatar's doing tells no state from another, so the copies are told to ignore it.
    """

    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._newest: Frame | None = None
        self._ends: list[tuple[Outcome, int]] = []
        self.is_still = True
        """Whether nothing has been seen to happen by itself."""

    @property
    def doom(self) -> int:
        """The earliest tick at which standing still has lost."""
        return min((tick for outcome, tick in self._ends if outcome is Outcome.LOST), default=LAST_TICK)

    @property
    def idling_wins(self) -> bool:
        return len(self._ends) >= CONFIG.scouts and all(outcome is Outcome.WON for outcome, _ in self._ends)

    def advance(self, present: Frame, budget: Budget) -> None:
        steps, onward = affordable(budget), Route(Kept.SCOUT, Kept.SCOUT)
        while (
            (len(self._ends) < CONFIG.scouts or (self.idling_wins and len(self._ends) < CONFIG.most_scouts))
            and steps > 0
            and budget.seconds_left() > 0
        ):
            before, route = (self._newest, onward) if self._newest else (present, Route(PRESENT, Kept.SCOUT))
            stride = 1 + (before.tick - present.tick) // 2 if not self._ends else LAST_TICK
            results = self._copies.try_out([bytes(max(min(stride, steps), 1))], budget, route)
            if not results:
                return
            outcome, tick, self._newest = results[0].outcome, before.tick + results[0].steps, None
            steps -= results[0].steps + 1
            if outcome is Outcome.PLAYING:
                frames = self._copies.play([Action.NIL], Budget(), onward)
                if not frames:
                    continue
                outcome, self._newest = frames[0].outcome, None if frames[0].over else frames[0]
                self._note(Transition(before, frames[0]))
            if outcome is not Outcome.PLAYING:
                self._ends.append((outcome, tick))

    def _note(self, idling: Transition) -> None:
        if idling.after.over:
            return
        # An avatar that stands on what changes its form is made anew in each tick.
        before, after = (
            replace(f, sprites=f.sprites[f.sprites[:, CATEGORY] != Category.AVATAR])
            for f in (idling.before, idling.after)
        )
        alive, moves = Transition(before, after).fates()
        born = frozenset(Transition(before, after).births()[:, CLASS].tolist())
        moved = frozenset(before.sprites[moves.any(axis=1), CLASS].tolist())
        self._copies.uncounted |= born
        self._copies.unplaced |= born | moved
        places = [
            None if (avatar := f.avatar) is None else avatar[X:].tolist()
            for f in (idling.before, idling.after)
        ]
        self.is_still &= bool(alive.all()) and not born and not moved and places[0] == places[1]


def is_off_the_grid(copies: Copies, first: Frame, random: np.random.Generator, budget: Budget) -> bool:
    """Whether random play shows things moving at a slant, or the avatar's speed changing all the time."""
    line = random_lines(first.actions, random, 1, CONFIG.probe_moves)[0].tolist()
    frames = [first, *copies.play(line, budget)]
    signs = (
        each.fates()[1].all(axis=1).any() or (each.before.speed != each.after.speed and not each.after.over)
        for each in map(Transition, frames, frames[1:])
    )
    return sum(map(bool, signs)) > CONFIG.slanted_share * CONFIG.probe_moves


def has_chance(copies: Copies, budget: Budget) -> bool:
    """Whether two copies that stand still for a while come to differ."""
    ends = []
    for _ in range(2):
        results = copies.try_out([bytes(CONFIG.chance_probe)], budget, Route(keep=Kept.CHECK))
        ends.append((results, copies.play([Action.NIL], Budget(), Route(Kept.CHECK))))
    return ends[0] != ends[1]
