"""Versioned files that a crash leaves whole."""

import json
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spritewise.errors import SpritewiseError


def write_whole(path: Path, content: bytes) -> None:
    """Write ``path``, making its folder, so that a crash leaves either the old or the new content."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise SpritewiseError(f"Cannot write {path}: {error.strerror}.") from error


def write_document(path: Path, kind: str, version: int, body: Mapping[str, Any]) -> None:
    """Store ``body`` as one JSON object, stamped with its kind and format version."""
    document = {"format": f"spritewise-{kind}", "version": version, **body}
    write_whole(path, json.dumps(document, separators=(",", ":"), allow_nan=False).encode() + b"\n")


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read what ``write_document`` wrote, refusing another kind of file or a later version."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise SpritewiseError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise SpritewiseError(f"{path} is not a Spritewise {kind} file, or it is damaged.") from error
    if not isinstance(document, dict) or document.get("format") != f"spritewise-{kind}":
        raise SpritewiseError(f"{path} is not a Spritewise {kind} file.")
    if document.get("version") != version:
        raise SpritewiseError(
            f"{path} has format version {document.get('version')}, and this Spritewise reads version "
            f"{version}. Upgrade Spritewise."
        )
    return document
