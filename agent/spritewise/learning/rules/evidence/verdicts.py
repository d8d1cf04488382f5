"""Holds a theory's endings against the censuses, as a replay holds its clauses against a case."""

from collections.abc import Collection, Iterable, Iterator

from spritewise.learning.rules.config import LENGTHS
from spritewise.learning.rules.evidence.censuses import Census, Censuses, mask_of
from spritewise.learning.rules.evidence.tallies import Tallies
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.theory.endings import Cause, counts_sources
from spritewise.learning.rules.theory.hidden import sourced
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.rules.model import Ending


class Verdicts:
    """It is of the games that had ended when it was made. Sets of those are masks.

    A hidden source is taken to be there in every tick, but for a win that follows the last of its sprites.
    """

    def __init__(self, seen: Censuses, model: ClassModel, tallies: Tallies, given: Collection[Cause]) -> None:
        """The games that ``given`` endings accounted for are not among those ``seen``."""
        self.seen, self._model, self._tallies, self._given = seen, model, tallies, given
        self.forms = model.form_mask
        self._finals, self._times = [*seen.finals], [*seen.finals.values()]
        self._wins = sum(final.won << at for at, final in enumerate(self._finals))
        self._known: dict[tuple[Cause, int], tuple[int, bool]] = {}

    def sources(self, theory: Theory) -> int:
        """The mask of the classes that a theory makes out of view."""
        return sourced(theory, self._model, self._tallies)

    def _record(self, cause: Cause, theory: Theory) -> tuple[int, bool]:
        """The games at whose end it held, and whether any went on from it."""
        sources = self.sources(theory) if counts_sources(cause) else 0
        if (cause, sources) not in self._known:
            seen, edition = self.seen, self._model.edition
            waits = isinstance(cause, Ending) and bool(sources and sources & mask_of(cause, self.forms))
            held = sum(
                1 << at
                for at, final in enumerate(self._finals)
                if not waits or (final.won and final.earlier & sources)
                if final.shows(cause, self.forms, edition)
            )
            self._known[cause, sources] = held, not waits and seen.went_on_from(cause, self.forms, edition)
        return self._known[cause, sources]

    def is_refuted(self, cause: Cause, theory: Theory) -> bool:
        return cause not in self._given and self._record(cause, theory)[1]

    def _decided(self, theory: Theory) -> Iterator[tuple[Cause, int, int]]:
        """Each ending with the games that it decides rightly, and wrongly. The first that holds decides."""
        left = -1
        for cause in theory.endings:
            if cause not in self._given:
                held = self._record(cause, theory)[0] & left
                right = held & (self._wins if cause.win else ~self._wins)
                left &= ~held
                yield cause, right, held & ~right

    def errors(self, theory: Theory) -> float:
        """In nats. An outcome that is missed is one error, and so is one that is claimed falsely."""
        errors = len(self._finals)
        for cause, right, wrong in self._decided(theory):
            errors += wrong.bit_count() - right.bit_count() + self.is_refuted(cause, theory)
        return LENGTHS.ending * errors

    def misjudges(self, theory: Theory) -> bool:
        return any(wrong for _, _, wrong in self._decided(theory))

    def mending(self, theory: Theory, causes: Iterable[Cause]) -> list[Cause]:
        """Those that could account for a game which a theory does not."""
        left = ~sum(right for _, right, _ in self._decided(theory))
        lost, won = left & ~self._wins, left & self._wins
        return [each for each in causes if self._record(each, theory)[0] & (won if each.win else lost)]

    def support(self, theory: Theory, cause: Cause) -> int:
        """How many games an ending accounts for."""
        games = sum(right for each, right, _ in self._decided(theory) if each == cause)
        return sum(self._times[at] for at in members(games))

    def unexplained(self, theory: Theory) -> dict[Census, int]:
        """The ends of games that a theory does not account for, each with how often it was seen."""
        games = sum(right for _, right, _ in self._decided(theory))
        return {final: self._times[at] for at, final in enumerate(self._finals) if not games >> at & 1}
