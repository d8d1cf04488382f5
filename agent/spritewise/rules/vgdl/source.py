"""The text of a game or level file, the limits on it, and errors that point into it."""

from dataclasses import dataclass
from pathlib import Path

from spritewise.errors import SpritewiseError

MAX_FILE_BYTES = 256 * 1024
MAX_CLASSES = 63
MAX_RULES = 1000
MAX_LINE_LENGTH = 1000
MAX_LEVEL_SIDE = 128
MAX_LEVEL_SPRITES = 20_000


class VgdlError(SpritewiseError):
    """A fault in a game or level file. The message gives the file, the line and the cause."""


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with Path(path).open("rb") as stream:
                content = stream.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise VgdlError(f"Cannot read {path}: {error.strerror}.") from error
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

    def error(self, line: int | None, cause: str) -> VgdlError:
        """The error to raise for a cause at a line, counted from 1, or in the file as a whole."""
        return VgdlError(f"{self.name}, line {line}: {cause}" if line else f"{self.name}: {cause}")
