"""Whole lines, checked on copies before they are followed: a script, or a plan of the rules."""

from collections.abc import Sequence

from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.lines import Kept, affordable
from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.frames.copies import Copies, Route
from spritewise.rules.model import Rules


class Script:
    """A line that has won from the level's start, to be followed if it wins from the present too."""

    def __init__(self, copies: Copies, line: bytes, tick: int, is_still: bool) -> None:
        """The avatar has waited until ``tick``. Unless the game ``is_still``, it must start on time."""
        moves = line.lstrip(bytes([Action.NIL]))
        pause = len(line) - len(moves) - tick
        checking = 0 if is_still or not tick else 1 + len(moves) // (CONFIG.depth * CONFIG.samples)
        self._line = bytes(pause if pause > 0 else checking) + moves
        self._copies, self._tick, self._is_still = copies, tick, is_still
        self._done = self._wins = 0
        self.has_failed = not copies.try_out([()], Budget(), Route(keep=Kept.CHECK_START))

    @property
    def is_confirmed(self) -> bool:
        return self._wins >= CONFIG.samples

    def check(self, budget: Budget) -> None:
        """Go on playing it on copies, each with its own luck. That can take several moves."""
        steps = affordable(budget)
        while not (self.has_failed or self.is_confirmed) and steps > 0 and budget.seconds_left() > 0:
            route = Route(Kept.CHECK if self._done else Kept.CHECK_START, Kept.CHECK)
            results = self._copies.try_out([self._line[self._done :]], budget, route)
            if not results:
                return
            self._done, steps = self._done + results[0].steps, steps - results[0].steps
            if results[0].outcome is Outcome.WON:
                self._done, self._wins = 0, self._wins + 1
            else:
                self.has_failed = results[0].outcome is Outcome.LOST or self._done == len(self._line)

    def rest(self, tick: int) -> bytes:
        return b"" if self.has_failed else self._line[tick - self._tick :]

    def note(self, tick: int, action: Action) -> None:
        """Take the move really made. The line waits for an avatar that stood still instead."""
        if self.rest(tick)[:1] != bytes([action]):
            self._tick += 1
            self.has_failed |= action is not Action.NIL or not (self._is_still or self.is_confirmed)


class PlanCheck:
    """Plays each new plan of a puzzle on a copy, before a wrong one can spoil the real level."""

    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._last: Sequence[Action] = ()
        self._rules: Rules | None = None
        self._failures = 0

    def refutation(self, plan: Sequence[Action], rules: Rules, budget: Budget) -> tuple[Frame, ...]:
        """The plan's frames if it does not win. Rules that keep failing get their way."""
        is_new, self._last = plan != self._last[1:], plan
        self._rules, self._failures = rules, self._failures if rules is self._rules else 0
        if not is_new or len(plan) < CONFIG.samples or self._failures >= CONFIG.samples:
            return ()
        frames = self._copies.play(plan, budget)
        # A check that was cut short has shown nothing.
        if (
            not frames
            or frames[-1].outcome is Outcome.WON
            or not (frames[-1].over or len(frames) == len(plan))
        ):
            return ()
        self._last, self._failures = (), self._failures + 1
        return frames
