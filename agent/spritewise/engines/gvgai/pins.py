"""Where each edition of the framework is published, and the checksums of its contents."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from spritewise.frames import Edition


@dataclass(frozen=True)
class Pins:
    """Every checksum is a SHA-256. Those of games and sprites are made by ``digest``."""

    edition: Edition
    jar_url: str
    jar: str
    archive_url: str
    """A zip of the repository. GitHub's are not byte-stable, so only the files inside are checked."""
    games: Mapping[str, str]
    """By name, over ``game_files(name)``."""
    sprites: str


def published(edition: Edition) -> Pins:
    return Pins(edition, **json.loads(Path(__file__).with_name("pins.json").read_bytes())[str(edition)])


def game_files(name: str) -> list[str]:
    return [f"{name}.txt", *(f"{name}_lvl{level}.txt" for level in range(5))]


def digest(files: Mapping[str, bytes], names: Iterable[str]) -> str:
    """One checksum over the named files. Text counts the same with CRLF, which git may have put in."""
    total = hashlib.sha256()
    for name in sorted(names):
        content = files[name].replace(b"\r\n", b"\n") if name.endswith(".txt") else files[name]
        total.update(name.encode() + b"\0" + hashlib.sha256(content).digest())
    return total.hexdigest()
