"""What a rule learner has learned, as JSON data. Reading checks it, since compiled code trusts it."""

from collections import Counter as Counts
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from spritewise.frames import Edition
from spritewise.frames.frame import CLASS, ID, LAST_TICK, MOST_ACTIONS
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.cases import Case
from spritewise.learning.rules.evidence.censuses import Censuses, StoredCensuses
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, label
from spritewise.learning.rules.evidence.timeline import Timeline
from spritewise.learning.rules.state.numbering import MOST_CLASSES, Numbering
from spritewise.learning.rules.theory import tweaks
from spritewise.learning.rules.theory.clauses import Clause, clause
from spritewise.learning.rules.theory.endings import Meeting
from spritewise.learning.rules.theory.given import Given, Moment
from spritewise.learning.rules.theory.theory import GIVEN, Theory, Tweak
from spritewise.rules.model import TRIGGERS, Ending, SpriteClass
from spritewise.rules.ontology import BEHAVIOURS, Avatar, Direction
from spritewise.rules.ontology.parameters import LONGEST_LIST, names, spell
from spritewise.rules.ontology.primitives import (
    RIGHT,
    UNBOUNDED,
    Among,
    Counter,
    How,
    Op,
    Scope,
    Step,
    Who,
    is_guard,
)
from spritewise.rules.simulator.compiled import (
    ACTION,
    BELIEF,
    BLOCK,
    FACES,
    FACTS,
    GAP,
    HEADING,
    HEIGHT,
    MAX_CELLS,
    MAX_SPRITES,
    WIDTH,
    TrackedFrame,
)

_LARGEST = 2**31 - 1
_Int = Annotated[int, Meta(ge=-_LARGEST, le=_LARGEST)]
_Natural = Annotated[int, Meta(ge=0, le=_LARGEST)]
_Ticks = Annotated[int, Meta(ge=0, le=2 * LAST_TICK)]
_Class = Annotated[int, Meta(ge=0, lt=MOST_CLASSES)]
_Key = tuple[Annotated[int, Meta(ge=-2, le=_LARGEST)], ...]
_Sum = Annotated[float, Meta(gt=-(_LARGEST**2), lt=_LARGEST**2)]
_TWEAKS: dict[str, Any] = {
    tweaks.MOTION: tuple[str, dict[str, str]],
    GIVEN: tuple[str, dict[str, str]],
    tweaks.SPEED: Annotated[float, Meta(gt=0, le=3)],
    tweaks.COURSE: _Ticks,
    tweaks.FACING: Direction,
    tweaks.EXIT: str,
    tweaks.CAP: _Natural,
    tweaks.SPAWNING: tweaks.Spawning,
    tweaks.LIFE: _Ticks,
    tweaks.SPREADING: tweaks.Spawning,
    tweaks.ARRIVING: bool,
}


@dataclass
class Learned:
    tallies: Tallies = field(default_factory=Tallies)
    seen: Censuses = field(default_factory=Censuses)
    theory: Theory = field(default_factory=Theory)
    offered: set[tuple[str, ...]] = field(default_factory=set)
    cases: list[Case] = field(default_factory=list)
    levels: dict[int, TrackedFrame] = field(default_factory=dict)
    numbering: Numbering = field(default_factory=Numbering)
    timeline: Timeline = field(default_factory=Timeline)
    given: Given = field(default_factory=Given)


class _Frame(Struct):
    rows: list[_Int]
    facts: list[_Int]
    """Without its trailing zeros."""
    gaps: list[_Natural] = []
    """The last column, which ``rows`` lack. Also without its trailing zeros."""


class _Case(Struct):
    topic: str
    frames: Annotated[list[_Frame], Meta(min_length=2)] = msgspec.field(name="moments")


class _Step(Struct, omit_defaults=True):
    """Members of enums go by their names."""

    op: str
    who: str = Who.FIRST.name
    how: list[str] = []
    kind: str | None = None
    scope: str = Scope.EXACTLY.name
    among: list[str] = []
    counter: str | None = None
    facing: Annotated[int, Meta(ge=0, le=RIGHT)] = 0
    low: _Int | None = None
    high: _Int | None = None
    amount: _Int | Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)] = 0
    prob: Annotated[float, Meta(ge=0, le=1)] = 1.0


class _Clause(Struct, omit_defaults=True):
    first: str
    second: str
    effects: Annotated[list[_Step], Meta(min_length=1)]
    guards: list[_Step] = []
    delay: _Ticks = 0
    period: _Ticks = 0
    repeat: Annotated[int, Meta(ge=1, le=100)] = 1
    assumed: bool = False


class _Timeline(Struct):
    ticks: Annotated[int, Meta(ge=0, le=CONFIG.longest_timeline)] = 0
    tables: tuple[list[int], list[int], list[int]] = ([], [], [])
    """Read column by column. For each entry that differs from the last: how far on it is, and by how much."""


class _Given(Struct):
    rules: list[_Clause]
    classes: dict[str, Any]
    endings: list[tuple[Ending | None, Meeting | None, _Natural]]
    """One of the two, and the games that it has accounted for."""
    complete: list[str]
    kin: tuple[str, ...]
    chains: bool
    overturned: list[tuple[_Natural, _Natural | None, _Natural]]
    """A place among the rules, then the classes, then the endings; a level; and a tick."""


class _Model(Struct, omit_defaults=True):
    tallies: list[tuple[str, _Class, _Key, _Sum]] = msgspec.field(name="notes")
    endings: StoredCensuses
    rules: list[_Clause]
    tweaks: list[tuple[str, str, Any]]
    offered: list[tuple[str, ...]]
    cases: list[_Case]
    levels: dict[int, _Frame]
    timeline: _Timeline
    renumbered: dict[_Class, _Natural] = {}
    """The game's number for each class that the learner knows by another."""
    framework: Edition = Edition.Y2015
    given: _Given | None = None


def dump_learned(learned: Learned) -> dict[str, Any]:
    theory, kinds, timeline = learned.theory, learned.tallies.category.kinds(), learned.timeline
    model = _Model(
        learned.tallies.dump(),
        learned.seen.dump(),
        [dump_clause(each, each in theory.assumed) for each in theory.clauses],
        [
            (name, aspect, _dump_motion(value) if isinstance(value, SpriteClass) else value)
            for name, aspect, value in theory.tweaks
        ],
        sorted(learned.offered),
        [_Case(case.topic, list(map(_dump_frame, case.history))) for case in learned.cases],
        {level: _dump_frame(tracked) for level, tracked in learned.levels.items()},
        dump_timeline(timeline),
        {own: kind for kind, own in learned.numbering.own.items() if own != kind and own in kinds},
        learned.tallies.edition,
        _dump_given(learned.given) if learned.given.rules else None,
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
    clauses = {_read_clause(each, known): each.assumed for each in model.rules}
    stages = [min(each.stage, 1) for each in clauses]
    _check([stage >= 0 for stage in stages] == sorted(stage >= 0 for stage in stages))
    return Learned(
        tallies,
        Censuses(model.endings),
        Theory(
            tuple(clauses),
            tuple(_read_tweak(*each, known) for each in model.tweaks),
            frozenset(filter(clauses.get, clauses)),
        ),
        set(model.offered),
        [Case.of([_read_frame(each, kinds) for each in case.frames], case.topic) for case in model.cases],
        {level: _read_frame(each, kinds) for level, each in model.levels.items()},
        Numbering({model.renumbered.get(own, own): own for own in kinds}),
        _read_timeline(model.timeline),
        _read_given(model.given, known) if model.given else Given(),
    )


def _dump_given(given: Given) -> _Given:
    return _Given(
        [dump_clause(each, False) for each in given.clauses],
        {each.name: _dump_motion(each) for each in given.classes},
        [
            (each, None, given.ended[each]) if isinstance(each, Ending) else (None, each, given.ended[each])
            for each in given.endings
        ],
        sorted(given.complete),
        given.kin,
        given.chains,
        [(given.rules.index(rule), *moment) for rule, moment in given.overturned.items()],
    )


def _read_given(stored: _Given, known: set[str]) -> Given:
    ended = {cause: times for *either, times in stored.endings if (cause := either[0] or either[1])}
    for each in ended:
        _check(
            {*known, PLAYER}.issuperset(
                each.classes if isinstance(each, Ending) else (each.first, each.second)
            )
        )
    given = Given(
        tuple(_read_clause(each, known) for each in stored.rules),
        tuple(_read_tweak(name, GIVEN, each, known)[2] for name, each in stored.classes.items()),
        tuple(ended),
        frozenset(stored.complete),
        stored.kin,
        stored.chains,
        ended=Counts(ended),
    )
    given.overturned = {given.rules[at]: Moment(level, tick) for at, level, tick in stored.overturned}
    return given


def _check(sound: object) -> None:
    if not sound:
        raise ValueError("It holds a value that no game could have given.")


def dump_clause(each: Clause, assumed: bool) -> _Clause:
    effects, guards = ([*map(_dump_step, steps)] for steps in (each.effects, each.guards))
    return _Clause(*each.pair, effects, guards, each.delay, each.period, each.repeat, assumed)


def _dump_step(step: Step) -> _Step:
    counter = step.counter.name if isinstance(step.counter, Counter) else step.counter
    low, high = (None if abs(bound) == UNBOUNDED else bound for bound in (step.low, step.high))
    flags, scope = [how.name for how in How if step.how & how], step.among.scope.name
    return _Step(
        step.op.name,
        step.who.name,
        flags,
        step.kind,
        scope,
        [*step.among.names],
        counter,
        step.facing,
        low,
        high,
        step.amount,
        step.prob,
    )


def _read_clause(stored: _Clause, known: set[str]) -> Clause:
    _check(stored.first in {*known, PLAYER} and stored.second in {*known, PLAYER, *TRIGGERS})
    effects, guards = (
        [_read_step(step, known) for step in steps] for steps in (stored.effects, stored.guards)
    )
    _check(all(map(is_guard, guards)) and all(step.op >= Op.REMOVE for step in effects))
    return clause(stored.first, stored.second, effects, guards, stored.delay, stored.period, stored.repeat)


def _read_step(stored: _Step, known: set[str]) -> Step:
    _check({stored.kind, *stored.among} <= {*known, PLAYER, None} and stored.kind != PLAYER)
    _check(stored.counter in {*known, Counter.HEALTH.name, None})
    return Step(
        Op[stored.op],
        Who[stored.who],
        sum({How[name] for name in stored.how}),
        stored.kind,
        Among(Scope[stored.scope], tuple(stored.among)),
        Counter.HEALTH if stored.counter == Counter.HEALTH.name else stored.counter,
        stored.facing,
        -UNBOUNDED if stored.low is None else stored.low,
        UNBOUNDED if stored.high is None else stored.high,
        stored.amount,
        stored.prob,
    )


def _dump_motion(sprite: SpriteClass) -> tuple[str, dict[str, str]]:
    assert sprite.behaviour is not None
    return sprite.behaviour.value, {key: spell(value) for key, value in sprite.parameters().items()}


def _read_tweak(name: str, aspect: str, stored: Any, known: set[str]) -> Tweak:
    value = msgspec.convert(stored, _TWEAKS[aspect])
    named = [name, *([value] if aspect == tweaks.EXIT else [])]
    if aspect in (tweaks.MOTION, GIVEN):
        takes = (behaviour := BEHAVIOURS[value[0]]).spec.takes
        _check(behaviour.spec.lower)
        parameters = {key: takes[key].read(text) for key, text in value[1].items()}
        named += {
            each for key in parameters if takes[key].names_classes for each in names(parameters[key])
        } - {PLAYER, KIN}
        value = SpriteClass.of(name, behaviour, PLAYER if isinstance(behaviour, Avatar) else None, parameters)
    elif isinstance(value, tweaks.Spawning):
        _check(
            0 < len(value.brood) <= LONGEST_LIST and 0 < value.period <= 2 * LAST_TICK and 0 < value.prob <= 1
        )
        _check(0 <= (value.total or 0) <= _LARGEST)
        named += value.brood
    _check(known.issuperset(named))
    return name, aspect, value


def _dump_frame(tracked: TrackedFrame) -> _Frame:
    facts, gaps = (np.trim_zeros(each, "b").tolist() for each in (tracked.facts, tracked.rows[:, GAP]))
    return _Frame(tracked.rows[:, :GAP].ravel().tolist(), facts, gaps)


def _read_frame(stored: _Frame, kinds: list[int]) -> TrackedFrame:
    rows = np.pad(np.array(stored.rows, np.int32).reshape(-1, GAP), ((0, 0), (0, 1)))
    facts = np.zeros(FACTS, np.int32)
    facts[: len(stored.facts)], rows[: len(stored.gaps), GAP] = stored.facts, stored.gaps
    _check(len(rows) <= MAX_SPRITES and (np.diff(rows[:, ID], prepend=-1) > 0).all())
    _check(
        np.isin(rows[:, CLASS], kinds).all() and np.isin(rows[:, [BELIEF, HEADING]], range(RIGHT + 1)).all()
    )
    _check((facts[BLOCK : HEIGHT + 1] > 0).all() and int(facts[WIDTH]) * int(facts[HEIGHT]) <= MAX_CELLS)
    _check(facts[BLOCK] <= 2 * LAST_TICK and 0 <= facts[ACTION] < MOST_ACTIONS)
    _check(0 <= facts[FACES] <= RIGHT)
    return TrackedFrame(rows, facts)


def dump_timeline(timeline: Timeline) -> _Timeline:
    met, states, changes = map(_changes, (timeline.met, timeline.states, timeline.changes))
    return _Timeline(timeline.length, (met, states, changes))


def _changes(table: NDArray[Any]) -> list[int]:
    steps = np.diff(table.T.ravel().astype(np.int64), prepend=0)
    at = np.flatnonzero(steps)
    return list(np.stack([np.diff(at, prepend=0), steps[at]], axis=1).ravel().tolist())


def _read_timeline(stored: _Timeline) -> Timeline:
    timeline, tables = Timeline(), []
    for empty, changes in zip((timeline.met, timeline.states, timeline.changes), stored.tables, strict=True):
        gaps, steps = np.array(changes, np.int64).reshape(-1, 2).T
        table = np.zeros(empty.shape[1] * stored.ticks, np.int64)
        table[gaps.cumsum()] = steps
        tables.append(table.cumsum().reshape(empty.shape[1], stored.ticks).T)
    _check((tables[0] >= 0).all() and (tables[2] >= 0).all() and (tables[2][:, 0] < _LARGEST).all())
    timeline.__setstate__((0, tables))
    return timeline
