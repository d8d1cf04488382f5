"""The framework's own forward model, reached through ``spritewise.Copies``."""

from collections.abc import Callable, Sequence

from spritewise.engines.gvgai.link import unpack
from spritewise.frames import Budget, Frame, Outcome
from spritewise.frames.copies import PRESENT, Copies, Result

_LONGEST_SECONDS = 3600
_DIGITS = bytes.maketrans(bytes(range(10)), b"0123456789")


class JavaCopies(Copies):
    def __init__(self, request: Callable[[str], str]) -> None:
        self._request = request

    def play(
        self, actions: Sequence[int], budget: Budget, start: int = PRESENT, keep: int | None = None
    ) -> tuple[Frame, ...]:
        return tuple(map(unpack, self._ask([actions], budget, start, keep, framed=True)))

    def try_out(
        self, lines: Sequence[Sequence[int]], budget: Budget, start: int = PRESENT, keep: int | None = None
    ) -> list[Result]:
        rows = (each.split(",") for each in self._ask(lines, budget, start, keep, framed=False))
        return [
            Result(Outcome(int(end)), float(score), int(n), (int(x), int(y))) for end, score, n, x, y in rows
        ]

    def _ask(
        self, lines: Sequence[Sequence[int]], budget: Budget, start: int, keep: int | None, framed: bool
    ) -> list[str]:
        nanoseconds = int(1e9 * min(budget.seconds_left(), _LONGEST_SECONDS))
        spelled = b" ".join(b"-" + bytes(line).translate(_DIGITS) for line in lines).decode()
        return self._request(
            f"{start} {-1 if keep is None else keep} {framed:d} {nanoseconds} {spelled}"
        ).split()
