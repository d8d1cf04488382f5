"""Plays games without chance: search for a whole win, then follow it."""

from enum import Enum

from spritewise.frames import Action, Outcome
from spritewise.planning.config import COST, PLAY
from spritewise.planning.context import Context, Scene
from spritewise.planning.search.best_first import EXHAUSTED, FOUND, FULL, Search


class Status(Enum):
    SEARCHING = "searching"
    FOLLOWING = "following"
    """It holds a plan that wins."""
    EXHAUSTED = "exhausted"
    """The search has run out of states. As it prunes some, that does not prove that none wins."""


class DeterministicStrategy:
    """Keeps one search going from move to move.

    The search starts from a state that lies ahead, and ``line`` leads there: by waiting or, if the
    strategy is not patient or has run out of patience, by the best moves of the search before.
    """

    def __init__(self, context: Context, search: Search) -> None:
        self._context, self._search = context, search
        self.status = Status.SEARCHING
        self.line: list[int] = []
        self._searching = False
        self._wait = 0
        self._restarts = 0
        self._settled = False
        self._since: int | None = None  # the tick from which patience is counted

    def recover(self, scene: Scene) -> None:
        """After a surprise, keep the plan if it still wins, and otherwise start again."""
        context = self._context
        if self.status is Status.FOLLOWING:
            context.go_to(scene)
            context.play(self.line, share=PLAY.replay_share)
            if context.outcome is Outcome.WON:
                return
        self.status, self.line, self._wait = Status.SEARCHING, [], 0
        self._searching = self._settled = False

    def think(self, scene: Scene, patient: bool) -> bool:
        """Search on. Gives False if the game leaves no time to stand and think."""
        if self.status is Status.FOLLOWING and not self.line:
            self.recover(scene)
        if self.status is not Status.SEARCHING or self._settled:
            return True
        context, safe = self._context, True
        if not self._searching:
            context.go_to(scene)
            context.play_few([Action.NIL] * PLAY.least_wait if patient else [])
            safe = context.outcome is not Outcome.LOST
            context.go_to(scene)
            self._start()
        elif not self.line and patient and not self._wait_for_root(scene):
            return False
        if self.status is Status.FOLLOWING:
            return True
        ticks_left = context.analysis.last_tick + 1 - scene.frame.tick - len(self.line)
        result = self._search.grow(ticks_left, PLAY.search_share if safe else PLAY.replay_share, True)
        if result == FOUND:
            if patient and context.analysis.scores:
                self._search.improve_score(
                    ticks_left, min(context.budget.spent() + PLAY.score_share, PLAY.search_share)
                )
            self.status, self.line = Status.FOLLOWING, self.line + self._search.found_line()
        elif not safe and result != EXHAUSTED:
            self._searching = False
            return False
        elif result == EXHAUSTED and not self.line:
            self.status, self.line = Status.EXHAUSTED, self._search.top_scoring_line()
        elif result == EXHAUSTED:
            self.line, self._searching, self._wait = [], False, 0
        elif ticks_left <= len(top_scoring := self._search.top_scoring_line()) + 1:
            self.line, self._settled = self.line + top_scoring, True
        elif not patient and not self.line:
            self._start_after(scene, self._search.best_line())
        elif (
            patient
            and self._has_searched_enough(scene.frame.tick, ticks_left)
            and self._search.gain >= COST.stage
        ):
            self._since = None
            self._start_after(scene, self.line + self._search.best_line())
        elif result == FULL:
            self._restarts += 1
            self._start_after(scene, self.line)
        return True

    def _has_searched_enough(self, tick: int, ticks_left: int) -> bool:
        """Whether so much of the time has gone by that part of a win is better than more search."""
        self._since = tick if self._since is None else self._since
        share = PLAY.careful_patience if self._context.analysis.irreversible else PLAY.patience
        return tick - self._since > share * (tick - self._since + ticks_left)

    def _start(self) -> None:
        self._search.start(shuffled=self._restarts > 0)
        self._searching = True

    def _start_after(self, scene: Scene, line: list[int]) -> None:
        context = self._context
        context.go_to(scene)
        played = context.play_few(line)
        self.line = line[: played + context.play(line[played:])]
        self._searching = context.outcome is Outcome.PLAYING
        if self._searching:
            self._start()

    def _wait_for_root(self, scene: Scene) -> bool:
        """Wait for the search's root to come round again or, if it does not, start from a later state.

        Gives False if waiting soon loses, or sets a win back.
        """
        context = self._context
        context.go_to(scene)
        now, wait = context.estimate(), max(2 * self._wait, PLAY.first_wait)
        safe = context.play(
            [Action.NIL] * max(2 * wait, PLAY.longest_cycle), self._search.root_key, share=PLAY.replay_share
        )
        if context.outcome is Outcome.PLAYING and context.key() == self._search.root_key:
            self.line = [Action.NIL] * safe
            return True
        if context.outcome is Outcome.WON:
            self.status, self.line = Status.FOLLOWING, [Action.NIL] * safe
            return True
        self._wait = min(wait, int(safe * PLAY.wait_share) if context.outcome is Outcome.LOST else safe)
        if context.outcome is Outcome.LOST and self._wait < PLAY.least_wait:
            self._searching = False
            return False
        self._start_after(scene, [Action.NIL] * self._wait)
        # Accept a worse estimate for more search time only where a move can spoil the game.
        price = PLAY.setback if context.analysis.irreversible else PLAY.progress
        if self._searching and context.estimate() > now + price:
            self.line, self._searching = [], False
        return self._searching
