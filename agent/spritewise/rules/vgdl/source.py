"""The text of a game or level file, the limits on it, and errors that point into it."""

from dataclasses import dataclass, field
from pathlib import Path

from spritewise.errors import SpritewiseError

MAX_FILE_BYTES = 256 * 1024
MAX_LINES = 2000
MAX_LINE_LENGTH = 1000
_MOST_FAULTS = 20

# The simulator's limits, which the framework does not share.
MAX_CLASSES = 63
MAX_RULES = 1000
MAX_LEVEL_SIDE = 128


class VgdlError(SpritewiseError):
    """Faults in a game or level file. Each line of the message gives the file, a line and a cause."""


class NotSimulated(VgdlError):
    """The file is sound, but needs what only a real framework has."""


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    faults: list[tuple[int | None, str]] = field(default_factory=list)
    """The lines and causes found so far."""
    excesses: list[tuple[int | None, str]] = field(default_factory=list)
    """The same for what only the simulator has no room for."""

    @classmethod
    def read(cls, path: Path | str) -> "Source":
        try:
            with Path(path).open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise VgdlError(f"Cannot read {path}: {error.strerror}.") from error
        return cls.of(path, content)

    @classmethod
    def of(cls, path: Path | str, content: bytes) -> "Source":
        if len(content) > MAX_FILE_BYTES:
            raise VgdlError(f"{path}: the file is larger than the limit of {MAX_FILE_BYTES // 1024} KiB.")
        # An undecodable byte does no harm in a comment. Anywhere else, check_readable refuses it.
        return cls(str(path), content.decode("utf-8-sig", errors="replace"))

    def lines(self) -> list[str]:
        """Split at CR, LF and CRLF only: ``str.splitlines`` also splits at characters that are cells."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def check_readable(self, line: int, text: str) -> None:
        if "\ufffd" in text or "\0" in text:
            raise self.error(line, "this is not UTF-8 text. Save the file as UTF-8.")

    def fault(self, line: int | None, cause: str) -> None:
        """Note a cause at a line, counted from 1, or in the file as a whole. Reading goes on."""
        if (line, cause) not in self.faults:
            self.faults.append((line, cause))
        if len(self.faults) == _MOST_FAULTS:
            raise self.error(None, f"reading stopped after {_MOST_FAULTS} faults.")

    def error(self, line: int | None, cause: str) -> VgdlError:
        """The error to raise for a cause that ends the reading. It lists the earlier faults too."""
        self.faults.append((line, cause))
        return VgdlError(self._report())

    def settle(self, error: type[VgdlError] = VgdlError) -> None:
        """Raise the faults found so far, if there are any."""
        if self.faults:
            raise error(self._report())

    def _report(self) -> str:
        faults = sorted(self.faults, key=lambda fault: (fault[0] is None, fault[0]))
        return "\n".join(f"{self.name}{f', line {line}' if line else ''}: {cause}" for line, cause in faults)
