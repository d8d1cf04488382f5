"""The framework's own forward model, reached through ``spritewise.Copies``."""

from collections.abc import Callable, Sequence

from spritewise.engines.gvgai.link import unpack
from spritewise.frames import Budget, Frame, Outcome
from spritewise.frames.copies import FROM_PRESENT, Copies, Result, Route

_LONGEST_SECONDS = 3600
_DIGITS = bytes.maketrans(bytes(range(10)), b"0123456789")
_OUTCOMES = {str(outcome.value): outcome for outcome in Outcome}
_MASK_BITS = 64


def _mask(classes: frozenset[int]) -> int:
    return sum({1 << kind % _MASK_BITS for kind in classes})


class JavaCopies(Copies):
    def __init__(self, request: Callable[[str], str]) -> None:
        self._request = request

    def play(self, actions: Sequence[int], budget: Budget, route: Route = FROM_PRESENT) -> tuple[Frame, ...]:
        return tuple(map(unpack, self._ask([actions], budget, route, "FRAMES")))

    def try_out(
        self,
        lines: Sequence[Sequence[int]],
        budget: Budget,
        route: Route = FROM_PRESENT,
        each_step: bool = False,
    ) -> list[Result]:
        rows = (
            each.split(",") for each in self._ask(lines, budget, route, "STEPS" if each_step else "LINES")
        )
        return [Result(_OUTCOMES[end], float(score), *map(int, rest)) for end, score, *rest in rows]

    def _ask(self, lines: Sequence[Sequence[int]], budget: Budget, route: Route, reply: str) -> list[str]:
        spelled = b" ".join(b"-" + bytes(line).translate(_DIGITS) for line in lines).decode()
        start, keep, luck = (-1 if number is None else number for number in route)
        nanoseconds = int(1e9 * min(budget.seconds_left(), _LONGEST_SECONDS))
        masks = f"{_mask(self.uncounted)} {_mask(self.unplaced)}"
        return self._request(f"{start} {keep} {reply} {nanoseconds} {luck} {masks} {spelled}").split()
