"""Refuses a frame that breaks the contract of ``Frame``, which a learner would misread in silence."""

import math
from collections.abc import Iterator

import numpy as np

from spritewise.errors import SpritewiseError
from spritewise.frames.edition import Edition
from spritewise.frames.frame import (
    ACTION_NAMES,
    CATEGORY,
    CLASS,
    EVENT_COLUMNS,
    ID,
    SPRITE_COLUMNS,
    Action,
    Category,
    Frame,
    Outcome,
)


def check_frame(frame: Frame, before: Frame | None, engine: str) -> None:
    """``before`` is the frame that it follows in its episode, if it is not the first."""
    if not isinstance(frame, Frame):
        raise SpritewiseError(f"Engine {engine} gave a {type(frame).__name__} where a Frame was due.")
    if fault := next(_faults(frame), None) or (before and next(_breaks(before, frame), None)):
        raise SpritewiseError(f"Engine {engine} gave a bad frame at tick {frame.tick}: {fault}.")


def _faults(frame: Frame) -> Iterator[str]:
    for name, table, columns in (
        ("sprites", frame.sprites, SPRITE_COLUMNS),
        ("events", frame.events, EVENT_COLUMNS),
    ):
        if not isinstance(table, np.ndarray) or table.dtype != np.int32 or table.shape[1:] != (columns,):
            yield f"{name} must be an int32 array of shape (n, {columns})"
    ids, kinds, categories = frame.sprites[:, [ID, CLASS, CATEGORY]].T
    if (np.diff(ids, prepend=-1) <= 0).any():
        yield "the rows of sprites must be sorted by id, with no id twice and none below 0"
    if ((kinds < 0) | (kinds >= ACTION_NAMES)).any():
        yield f"classes run from 0 to {ACTION_NAMES - 1}"
    if ((categories < 0) | (categories >= len(Category))).any():
        yield "a sprite's category is not a Category"
    if min(frame.block, frame.columns, frame.rows) < 1:
        yield "block, columns and rows must be at least 1"
    if not math.isfinite(frame.score):
        yield "the score is not a finite number"
    if not isinstance(frame.outcome, Outcome) or not isinstance(frame.framework, Edition):
        yield "outcome must be an Outcome, and framework an Edition"
    if not all(isinstance(action, Action) for action in (*frame.actions, frame.last_action)):
        yield "each action must be an Action"
    if [*frame.actions] != sorted({*frame.actions} - {Action.NIL}):
        yield "actions must be in ascending order, without NIL"
    if any(amount <= 0 for amount in frame.resources.values()):
        yield "resources must leave out counts of 0 or less"


def _breaks(before: Frame, frame: Frame) -> Iterator[str]:
    if frame.tick != before.tick + (not frame.over):
        yield f"it follows tick {before.tick}. Ticks count up by 1, and the terminal frame repeats the last"
    if (frame.block, frame.columns, frame.rows) != (before.block, before.columns, before.rows):
        yield "the board changed its size within an episode"
    old, new = before.sprites, frame.sprites
    _, olds, news = np.intersect1d(old[:, ID], new[:, ID], assume_unique=True, return_indices=True)
    if (old[olds, CLASS] != new[news, CLASS]).any():
        yield "a sprite changed its class. Give the new one a new id"
    if (np.delete(new[:, ID], news) < old[:, ID].max(initial=-1)).any():
        yield "a new sprite must have a higher id than every one before it"
