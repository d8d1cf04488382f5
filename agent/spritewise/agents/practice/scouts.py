"""First looks at a game on copies: what happens if the avatar stands still, and if it moves."""

import numpy as np

from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.lines import Kept, affordable, random_lines
from spritewise.frames import Action, Budget, Category, Frame, Outcome, Transition
from spritewise.frames.copies import PRESENT, Copies, Route
from spritewise.frames.frame import CATEGORY, CLASS, LAST_TICK


class Scouts:
    """Copies that stand still until their game ends, a little further in each move.

    What comes and goes by itself tells no state from another, so the copies are told to leave it out.
    """

    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._newest: Frame | None = None
        self._ends: list[tuple[Outcome, int]] = []
        self._differed = False
        self.is_still = True
        """Whether nothing has been seen to happen by itself."""

    @property
    def doom(self) -> int:
        """The earliest tick at which standing still has lost."""
        return min((tick for outcome, tick in self._ends if outcome is Outcome.LOST), default=LAST_TICK)

    @property
    def idling_wins(self) -> bool:
        return len(self._ends) >= CONFIG.samples and all(outcome is Outcome.WON for outcome, _ in self._ends)

    @property
    def has_chance(self) -> bool:
        return self._differed or len(set(self._ends)) > 1

    @property
    def patience(self) -> int:
        """The tick until which the avatar can afford to stand still."""
        if self.is_still:
            return int(CONFIG.still_wait * self.doom)
        patience = int(CONFIG.lively_wait * self.doom)
        return min(patience, CONFIG.near_doom) * (self.doom >= CONFIG.near_doom) if self.has_chance else patience

    def look_for_chance(self, budget: Budget) -> None:
        """See whether two copies that stand still for a while come to differ."""
        line, ends = bytes(min(CONFIG.depth * CONFIG.samples, max(self.doom - 2, 0))), []
        for _ in range(2):
            results = self._copies.try_out([line], budget, Route(keep=Kept.CHECK))
            ends.append((results, self._copies.play([Action.NIL], Budget(), Route(Kept.CHECK))))
        self._differed = ends[0] != ends[1]

    def advance(self, present: Frame, budget: Budget) -> None:
        steps, onward = affordable(budget), Route(Kept.SCOUT, Kept.SCOUT)
        while (
            len(self._ends) < (CONFIG.most_lines if self.idling_wins else CONFIG.samples)
            and min(steps, budget.seconds_left()) > 0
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
                outcome, tick = frames[0].outcome if frames else Outcome.LOST, tick + 1
                if outcome is Outcome.PLAYING:
                    self._newest = frames[0]
                    self._note(before, frames[0])
            if outcome is not Outcome.PLAYING:
                self._ends.append((outcome, tick))

    def _note(self, before: Frame, after: Frame) -> None:
        idling = Transition(before, after)
        (alive, moves), births = idling.fates(), idling.births()
        # An avatar that stands on what changes its form is made anew in each tick.
        born = frozenset(births[births[:, CATEGORY] != Category.AVATAR, CLASS].tolist())
        died = (before.sprites[~alive, CATEGORY] != Category.AVATAR).any()
        moved = frozenset(before.sprites[moves.any(axis=1), CLASS].tolist())
        self._copies.uncounted |= born
        self._copies.unplaced |= born | moved
        self.is_still &= not (born or died or moved)


def is_off_the_grid(copies: Copies, first: Frame, random: np.random.Generator, budget: Budget) -> bool:
    """Whether random play shows things moving at a slant, or the avatar's speed changing all the time."""
    line = random_lines(first.actions, random, 1, CONFIG.depth)[0].tolist()
    frames = [first, *copies.play(line, budget)]
    signs = (
        each.fates()[1].all(axis=1).any() or (each.before.speed != each.after.speed and not each.after.over)
        for each in map(Transition, frames, frames[1:])
    )
    return sum(map(bool, signs)) > CONFIG.slanted_share * CONFIG.depth
