"""Makes the Frame of a machine's state."""

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from spritewise.frames import Action, Edition, Frame, Outcome
from spritewise.frames.frame import EVENT_COLUMNS, SPRITE_COLUMNS, actions_of
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.simulator.kernel import direct
from spritewise.rules.simulator.machine.layout import Machine
from spritewise.rules.simulator.machine.reports import ACTIONS, STOCK, read_frame, report
from spritewise.rules.simulator.tick.stepping import new_machine

OUTCOMES = (Outcome.LOST, Outcome.WON, Outcome.PLAYING)
"""By a machine's outcome."""
_FACINGS = [action.step for action in Action]
_HEADINGS = [(float(dx), float(dy)) for dx, dy in _FACINGS]
_read_speed = struct.Struct(f"{8 * (STOCK - 1)}xd").unpack_from


@cache
def _reader() -> Any:
    return direct(read_frame, new_machine(), np.zeros((1, 1), np.int64), np.zeros((1, 1), np.int32))


def frame_of(machine: Machine, resources: Sequence[int], edition: Edition, last_action: Action) -> Frame:
    """``resources`` are the classes that can be held, in the order of their counters."""
    table = np.empty((1, STOCK + len(resources)), np.int64)
    rows = np.empty((machine["used"], SPRITE_COLUMNS), np.int32)
    count = _reader()(machine, table, rows)
    numbers = table.tolist()[0]
    block, columns, height, n_events, score, tick, outcome, actions = numbers[: ACTIONS + 1]
    if n_events > 1:
        events = machine["events"][:n_events]
        events = events[np.lexsort(events[:, 2::-1].T)]
    else:
        events = machine["events"][:1].copy() if n_events else np.empty((0, EVENT_COLUMNS), np.int32)
    return Frame(
        tick,
        block,
        columns,
        height,
        rows[:count],
        score / CONVENTIONS[edition].points,
        OUTCOMES[outcome],
        actions_of(actions),
        last_action,
        events=events,
        framework=edition,
        **_avatar_fields(table, numbers, resources),
    )


def avatar_fields(machine: Machine, resources: Sequence[int]) -> dict[str, Any]:
    """The fields of a Frame that describe the avatar."""
    table = np.zeros((1, STOCK + len(resources)), np.int64)
    report(machine, table, 0)
    return _avatar_fields(table, table.tolist()[0], resources)


def _avatar_fields(table: Any, numbers: list[int], resources: Sequence[int]) -> dict[str, Any]:
    facing, health, peak, limit, _, *stock = numbers[ACTIONS + 1 :]
    return {
        "facing": _FACINGS[facing],
        "heading": _HEADINGS[facing],
        "resources": {k: n for k, n in zip(resources, stock, strict=True) if n} if any(stock) else {},
        "health": health,
        "max_health": peak,
        "health_limit": limit,
        "speed": _read_speed(table)[0],
    }
