"""What outlasts a tick, declared once. Snapshots, hashes and hidden values all come from these lists.

Rarer values of a sprite, such as resources and health, are *counters*: slots that a game has only if its
rules need them, and that a sprite pays for only once it HOLDS any.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spritewise.rules.simulator.kernel import OVERLAY, kernel

# A sprite's flags.
FRESH = 1  # It has not had its first update.
UNDRAWN = 2  # Its facing is drawn when it first shows.
FIRED = 4  # The avatar made it.
HOLDS = 8  # Its counters are in use.
AIMED = 16  # It is oriented, though its class is not.
DEAD = 32  # It is an avatar that was killed, and that rules still meet.
GUESSED = 64  # Its course is a tracker's guess, which no step has shown yet.
MISFILED = 128  # It has wrapped round to another row, and 2015 still files it under the old one.

UNDECIDED = 5
"""A course that is drawn when it first shows."""
LONGEST = 2047
"""No game lasts this many ticks, so no timer of a sprite need count further."""


class Field(NamedTuple):
    name: str
    bits: int
    signed: bool = False
    hashed: int = -1
    """The bits that tell futures apart."""


SPRITE_FIELDS = (
    Field("x", 25, signed=True),  # pixels
    Field("y", 25, signed=True),
    Field("age", 11),  # its updates so far, if it has a lifespan
    Field("course", 3),  # the random direction that it is keeping
    Field("kind", 6),  # its class number
    Field("facing", 3),
    Field("flags", 8, hashed=~(FIRED | HOLDS | GUESSED)),
    Field("wait", 11),  # ticks since its last step, below its cooldown
    Field("count", 11),  # what a spawner with a total has made, the age of a course, or its own cooldown
    Field("id", 25, hashed=0),
)
GAME_FIELDS = (
    Field("tick", 12),
    Field("outcome", 2, signed=True),
    Field("used", 16),  # slots
    Field("avatar", 16, signed=True),  # the player's slot
    Field("n_timers", 16),
    Field("any_dead", 1),  # whether a sprite is DEAD
    Field("vetoed", 1),  # whether counts are barred from ending the game
    Field("score", 38, signed=True),
    Field("next_id", 26),
)

# The columns of hidden values. A sprite's counters follow from STOCK.
X, Y, AGE, COURSE, KIND, FACING, FLAGS, WAIT, COUNT, ID, STOCK = range(len(SPRITE_FIELDS) + 1)
WORDS = 2
"""The words that either list packs into."""


def _places(fields: tuple[Field, ...]) -> list[tuple[int, int]]:
    """Each field's word and lowest bit."""
    ends = np.cumsum([field.bits for field in fields]).tolist()
    places = [divmod(end - field.bits, 64) for field, end in zip(fields, ends, strict=True)]
    assert all(
        word < WORDS and bit + field.bits <= 64 for field, (word, bit) in zip(fields, places, strict=True)
    )
    return places


def hashed_bits(*left_out: str) -> np.ndarray:
    """For each word of a packed sprite, the bits that its hash takes."""
    masks = [0] * WORDS
    for field, (word, bit) in zip(SPRITE_FIELDS, _places(SPRITE_FIELDS), strict=True):
        masks[word] |= (field.hashed & (1 << field.bits) - 1) << bit if field.name not in left_out else 0
    return np.array(masks, np.uint64).view(np.int64)


def _packing(fields: tuple[Field, ...]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Kernels that pack the fields' values into two words, and unpack them. Their loops unroll."""
    words, shifts = (np.array(column) for column in zip(*_places(fields), strict=True))
    masks = np.array([(1 << field.bits) - 1 for field in fields])
    signs = np.array([field.signed << field.bits - 1 for field in fields])
    count = len(fields)

    @kernel
    def pack(values: Any) -> tuple[int, int]:
        low = high = 0
        for f in range(count):
            part = (values[f] & masks[f]) << shifts[f]
            low, high = low | part * (1 - words[f]), high | part * words[f]
        return low, high

    @kernel
    def unpack(values: Any, low: int, high: int) -> None:
        for f in range(count):
            values[f] = (((high if words[f] else low) >> shifts[f] & masks[f]) ^ signs[f]) - signs[f]

    return pack, unpack


pack_sprite, unpack_sprite = _packing(SPRITE_FIELDS)
pack_game, unpack_game = _packing(GAME_FIELDS)


def record_of(fields: tuple[Field, ...], kind: str, others: list[tuple[Any, ...]]) -> np.dtype[Any]:
    """A record that starts with the fields, each by its name and all together as ``values``."""
    plain: Any = np.dtype([*((field.name, kind) for field in fields), *others], align=True)
    formats, offsets = zip(*plain.fields.values(), strict=True)
    return np.dtype(
        {
            "names": [*plain.names, OVERLAY],
            "formats": [*formats, (kind, (len(fields),))],
            "offsets": [*offsets, 0],
            "itemsize": plain.itemsize,
        },
        align=True,
    )
