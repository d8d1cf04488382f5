"""What a rule learner has learned, as JSON data. Reading checks it, since compiled code trusts it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from spritewise.frames import Edition
from spritewise.frames.frame import CLASS, ID, LAST_TICK
from spritewise.learning.rules.contacts.theory import COURSE, STAMINA, Theory, clause
from spritewise.learning.rules.endings import Endings
from spritewise.learning.rules.evidence.cases import Case
from spritewise.learning.rules.evidence.censuses import Censuses, StoredCensuses
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, label
from spritewise.learning.rules.state.numbering import MOST_CLASSES, Numbering
from spritewise.rules.model import EDGE, TIME, Contact
from spritewise.rules.ontology import Direction
from spritewise.rules.ontology.effects import TIMING
from spritewise.rules.ontology.parameters import names, spell
from spritewise.rules.ontology.primitives import RIGHT, USE
from spritewise.rules.simulator.compiled import (
    ACTION,
    BELIEF,
    BLOCK,
    COLUMNS,
    FACES,
    FACTS,
    HEADING,
    HEIGHT,
    HITS,
    MAX_CELLS,
    MAX_SPRITES,
    WIDTH,
    TrackedFrame,
)

_LARGEST = 2**31 - 1
_Int = Annotated[int, Meta(ge=-_LARGEST, le=_LARGEST)]
_Natural = Annotated[int, Meta(ge=0, le=_LARGEST)]
_Class = Annotated[int, Meta(ge=0, lt=MOST_CLASSES)]
_Key = tuple[Annotated[int, Meta(ge=-2, le=_LARGEST)], ...]
_Sum = Annotated[float, Meta(gt=-(_LARGEST**2), lt=_LARGEST**2)]
_TWEAKS: dict[str, Any] = {
    "stype": str,
    "limit": _Natural,
    "value": _Natural,
    "orientation": Direction,
    "speed": Annotated[float, Meta(gt=0, le=3)],
    "parent": Literal["kin"],
    STAMINA: _Natural,
    COURSE: _Natural,
}


@dataclass
class Learned:
    tallies: Tallies = field(default_factory=Tallies)
    endings: Endings = field(default_factory=Endings)
    theory: Theory = field(default_factory=Theory)
    offered: set[tuple[str, ...]] = field(default_factory=set)
    cases: list[Case] = field(default_factory=list)
    levels: dict[int, TrackedFrame] = field(default_factory=dict)
    numbering: Numbering = field(default_factory=Numbering)


class _Frame(Struct, omit_defaults=True):
    rows: list[_Int]
    """Without the column of hits."""
    facts: list[_Int]
    """Without its trailing zeros."""
    hits: list[_Natural] = []
    """Likewise."""


class _Case(Struct):
    topic: str
    frames: Annotated[list[_Frame], Meta(min_length=2)] = msgspec.field(name="moments")


class _Model(Struct, omit_defaults=True):
    tallies: list[tuple[str, _Class, _Key, _Sum]] = msgspec.field(name="notes")
    endings: StoredCensuses
    clauses: list[Annotated[list[dict[str, Any]], Meta(min_length=1)]]
    """Each contact is as ``_dump_contact`` writes it."""
    assumed: list[_Natural]
    tweaks: list[tuple[str, str, Any]]
    offered: list[tuple[str, ...]]
    cases: list[_Case]
    levels: dict[int, _Frame]
    renumbered: dict[_Class, _Natural] = {}
    """The game's number for each class that the learner knows by another."""
    framework: Edition = Edition.Y2015


def _dump_contact(contact: Contact) -> dict[str, Any]:
    """This and ``_read_contact`` are all that knows how a part of a Rules value is stored."""
    return {key: value for key, value in msgspec.to_builtins(contact).items() if key != "options" or value}


def _read_contact(fields: Mapping[str, Any], known: set[str], edition: Edition) -> Contact:
    value: Any = msgspec.convert(fields.get("value", 1), int | float)  # A speed is no whole number.
    contact = replace(msgspec.convert({**fields, "value": 1}, Contact), value=value)
    _check(contact.first in {*known, PLAYER} and contact.second in {*known, PLAYER, EDGE, TIME})
    _check({contact.stype, contact.stype_other, contact.resource} <= {*known, PLAYER, KIN, None})
    _check(contact.effect.spec.lower and contact.effect.spec.since <= edition)
    later = contact.effect.delayed(dict(contact.options))
    for key, value in contact.options:
        taken = {**TIMING, **(later.spec.takes if later else {}), **contact.effect.spec.takes}[key]
        _check(taken.read(spell(value)) == value)
        _check(not taken.names_classes or set(names(value)) <= {*known, PLAYER})
    _check(max(map(abs, (contact.score, contact.value, contact.limit))) <= _LARGEST)
    _check(0 <= contact.prob <= 1)
    return contact


def dump_learned(learned: Learned) -> dict[str, Any]:
    theory, kinds = learned.theory, learned.tallies.category.kinds()
    model = _Model(
        learned.tallies.dump(),
        learned.endings.seen.dump(),
        [list(map(_dump_contact, each.contacts)) for each in theory.clauses],
        [at for at, each in enumerate(theory.clauses) if each in theory.assumed],
        list(theory.tweaks),
        sorted(learned.offered),
        [_Case(case.topic, list(map(_dump_frame, case.history))) for case in learned.cases],
        {level: _dump_frame(tracked) for level, tracked in learned.levels.items()},
        {own: kind for kind, own in learned.numbering.own.items() if own != kind and own in kinds},
        learned.tallies.edition,
    )
    return dict(msgspec.json.decode(msgspec.json.encode(model)))


def read_learned(data: Mapping[str, Any]) -> Learned:
    """Malformed data raises KeyError, IndexError, TypeError or ValueError."""
    model = msgspec.convert(data, _Model, str_keys=True)
    tallies = Tallies(model.tallies, model.framework)
    kinds = tallies.category.kinds()
    masks = [*model.endings.states, *(final[2:5] for final in model.endings.finals)]
    _check(all(0 <= mask < 2 << max(kinds) for each in masks for mask in each))
    details = model.endings.details
    _check({kind for changed, met in details for kind in (*dict(changed), *sum(met, ()))} <= set(kinds))
    known = set(map(label, kinds))
    clauses = tuple(
        clause(*(_read_contact(fields, known, model.framework) for fields in each)) for each in model.clauses
    )
    tweaks = tuple((name, key, msgspec.convert(value, _TWEAKS[key])) for name, key, value in model.tweaks)
    _check(all(name in known for name, _, _ in tweaks))
    return Learned(
        tallies,
        Endings(Censuses(model.endings)),
        Theory(clauses, tweaks, frozenset(clauses[at] for at in model.assumed)),
        set(model.offered),
        [Case.of([_read_frame(each, kinds) for each in case.frames], case.topic) for case in model.cases],
        {level: _read_frame(each, kinds) for level, each in model.levels.items()},
        Numbering({model.renumbered.get(own, own): own for own in kinds if not tallies.posited.of(own)}),
    )


def _check(sound: object) -> None:
    if not sound:
        raise ValueError("It holds a value that no game could have given.")


def _dump_frame(tracked: TrackedFrame) -> _Frame:
    facts, hits = (np.trim_zeros(each, "b").tolist() for each in (tracked.facts, tracked.rows[:, HITS]))
    return _Frame(tracked.rows[:, :HITS].ravel().tolist(), facts, hits)


def _read_frame(stored: _Frame, kinds: list[int]) -> TrackedFrame:
    rows = np.pad(np.array(stored.rows, np.int32).reshape(-1, HITS), ((0, 0), (0, COLUMNS - HITS)))
    rows[: len(stored.hits), HITS] = stored.hits
    facts = np.zeros(FACTS, np.int32)
    facts[: len(stored.facts)] = stored.facts
    _check(len(rows) <= MAX_SPRITES and (np.diff(rows[:, ID], prepend=-1) > 0).all())
    _check(
        np.isin(rows[:, CLASS], kinds).all() and np.isin(rows[:, [BELIEF, HEADING]], range(RIGHT + 1)).all()
    )
    _check((facts[BLOCK : HEIGHT + 1] > 0).all() and int(facts[WIDTH]) * int(facts[HEIGHT]) <= MAX_CELLS)
    _check(facts[BLOCK] <= 2 * LAST_TICK and 0 <= facts[ACTION] <= USE)
    _check(0 <= facts[FACES] <= RIGHT)
    return TrackedFrame(rows, facts)
