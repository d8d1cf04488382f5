"""A rule learner's memory as JSON data. Reading checks it, since compiled code trusts what it is given."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from spritewise.frames.frame import CLASS, ID, LAST_TICK
from spritewise.learning.rules.behaviours.infer import MOST_CLASSES
from spritewise.learning.rules.contacts.theory import Theory, clause
from spritewise.learning.rules.endings import Endings
from spritewise.learning.rules.evidence.cases import MOST_CASES, Case
from spritewise.learning.rules.evidence.history import (
    ACTION,
    BELIEF,
    BLOCK,
    COLUMNS,
    FACES,
    HEIGHT,
    HELD,
    WIDTH,
    Moment,
)
from spritewise.learning.rules.evidence.tallies import PLAYER, Notes, label
from spritewise.rules.model import EDGE, Contact, Direction, Effect
from spritewise.rules.simulator.layout import MAX_CELLS, MAX_CLASSES, MAX_SPRITES, RIGHT, USE

_LARGEST = 2**31 - 1
_LARGEST_KEY = 2 * LAST_TICK


@dataclass
class Memory:
    notes: Notes
    endings: Endings
    theory: Theory
    offered: set[tuple[str, ...]]
    cases: list[Case]
    levels: dict[int, Moment]


def dump_memory(memory: Memory) -> dict[str, Any]:
    theory = memory.theory
    return {
        "notes": memory.notes.dump(),
        "endings": memory.endings.dump(),
        "clauses": [
            [{**asdict(c), "effect": c.effect.value} for c in each.contacts] for each in theory.clauses
        ],
        "assumed": [at for at, each in enumerate(theory.clauses) if each in theory.assumed],
        "tweaks": [[name, field, getattr(value, "value", value)] for name, field, value in theory.tweaks],
        "offered": sorted(map(list, memory.offered)),
        "cases": [
            {"topic": case.topic, "moments": list(map(_dump_moment, case.moments))} for case in memory.cases
        ],
        "levels": {str(level): _dump_moment(moment) for level, moment in memory.levels.items()},
    }


def read_memory(data: Mapping[str, Any]) -> Memory:
    """Malformed data raises KeyError, IndexError, TypeError or ValueError."""
    for _, kind, key, amount in data["notes"]:
        _check(0 <= kind < MOST_CLASSES and all(-2 <= part <= _LARGEST_KEY for part in key))
        _check(abs(amount) < _LARGEST**2)
    notes = Notes(data["notes"])
    kinds = notes.kinds("category")
    count = max(kinds, default=-1) + 1
    _check(all(0 <= mask < 1 << count for state in data["endings"]["states"] for mask in state))
    _check(all(0 <= mask < 1 << count for final in data["endings"]["finals"] for mask in final[2:5]))
    cases = [
        Case.of([_read_moment(moment, kinds) for moment in case["moments"]], str(case["topic"]))
        for case in data["cases"][:MOST_CASES]
    ]
    _check(all(len(case.moments) > 1 for case in cases))
    return Memory(
        notes,
        Endings(data["endings"]),
        _read_theory(data, set(map(label, kinds))),
        {tuple(map(str, key)) for key in data["offered"]},
        cases,
        {int(level): _read_moment(moment, kinds) for level, moment in dict(data["levels"]).items()},
    )


def _check(sound: object) -> None:
    if not sound:
        raise ValueError("It holds a value that no game could have given.")


def _read_theory(data: Mapping[str, Any], names: set[str]) -> Theory:
    clauses = tuple(
        clause(*(_read_contact(fields, names) for fields in contacts)) for contacts in data["clauses"]
    )
    readers = {"stype": str, "limit": int, "orientation": Direction}
    tweaks = tuple((name, field, readers[field](value)) for name, field, value in data["tweaks"])
    _check(
        all(name in names and (field != "limit" or 0 <= value <= _LARGEST) for name, field, value in tweaks)
    )
    return Theory(clauses, tweaks, frozenset(clauses[at] for at in data["assumed"]))


def _read_contact(fields: Mapping[str, Any], names: set[str]) -> Contact:
    contact = Contact(**{**fields, "effect": Effect(fields["effect"])})
    _check(contact.first in {*names, PLAYER} and contact.second in {*names, PLAYER, EDGE})
    _check({contact.stype, contact.stype_other, contact.resource} <= {*names, None})
    numbers = (contact.score, contact.value, contact.limit, contact.take_orientation)
    _check(
        all(isinstance(each, int) and abs(each) <= _LARGEST for each in numbers) and 0 <= contact.prob <= 1
    )
    return contact


def _dump_moment(moment: Moment) -> dict[str, Any]:
    return {"rows": moment.rows.ravel().tolist(), "facts": np.trim_zeros(moment.facts, "b").tolist()}


def _read_moment(data: Mapping[str, Any], kinds: list[int]) -> Moment:
    _check(max(map(abs, [*data["rows"], *data["facts"]]), default=0) <= _LARGEST)
    rows = np.array(data["rows"], np.int32).reshape(-1, COLUMNS)
    facts = np.zeros(HELD + MAX_CLASSES, np.int32)
    facts[: len(data["facts"])] = data["facts"]
    _check(len(rows) <= MAX_SPRITES and (np.diff(rows[:, ID], prepend=-1) > 0).all())
    _check(np.isin(rows[:, CLASS], kinds).all() and np.isin(rows[:, BELIEF], range(RIGHT + 1)).all())
    _check((facts[BLOCK : HEIGHT + 1] > 0).all() and int(facts[WIDTH]) * int(facts[HEIGHT]) <= MAX_CELLS)
    _check(facts[BLOCK] <= _LARGEST_KEY and 0 <= facts[ACTION] <= USE and 0 <= facts[FACES] <= RIGHT)
    return Moment(rows, facts)
