"""What steers a creature: chance, a course that it keeps, or a target."""

import math
from collections.abc import Callable, Iterator
from itertools import accumulate, compress
from typing import Any, NamedTuple

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, X, Y
from spritewise.learning.rules.behaviours.routes import Routes
from spritewise.learning.rules.behaviours.tables import step_table, table_fit
from spritewise.learning.rules.config import CONFIG, LENGTHS
from spritewise.learning.rules.evidence.history import Change, classes_in, direction_of, updates
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, have_met, label
from spritewise.learning.rules.roles import origin, wall_of
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology import Behaviour, Direction
from spritewise.rules.ontology.primitives import Pick
from spritewise.rules.simulator.compiled import (
    AGE,
    DX,
    DY,
    HEADING,
    HEIGHT,
    MAX_CLASSES,
    NONE,
    SINCE,
    WIDTH,
    Rows,
)

Odds = Callable[[str, Behaviour], float]
"""The log prior of each way of moving, for a class of that ``origin``."""

_ANY_FORM = -1
_OR_PLAYER = MAX_CLASSES + 1
"""Added to a class, it is the target of what takes that class and the player alike."""
_CHASE, _FLEE, _ROUGH_CHASE, _ROUGH_FLEE, _SEEK, _ROUGH_SEEK = range(6)
_TARGET = LENGTHS.guard + 2 * LENGTHS.detail
"""The length of a target that is not the player."""


class Option(NamedTuple):
    fit: float
    """The log-likelihood, against a random walk."""
    behaviour: Behaviour
    fields: dict[str, Any]


def may_keep_course(tallies: Tallies) -> bool:
    return Behaviour.RANDOM_NPC.spec.takes["cons"].since <= tallies.edition


def _tally_course(tallies: Tallies, change: Change, row: list[int], heading: int, ways: set[int]) -> None:
    """Add to the log-likelihood of each period at which a wanderer may draw its direction."""
    kind, update = row[CLASS], int(updates(np.array([row]), change.tick)[0]) + 1
    last = 0 if row[SINCE] == NONE else update - 1 - row[SINCE]
    fit = math.log((1 - CONFIG.slip) * len(ways) if heading == row[HEADING] else CONFIG.slip)
    fits = tallies.keeps.of(kind)
    for period in range(2, CONFIG.longest_course + 1):
        if update // period == last // period and fits.get((period,), 0) > -CONFIG.hopeless:
            tallies.keeps.add(kind, period, amount=fit)


def _open_ways(tallies: Tallies, change: Change, row: list[int], length: int) -> set[int]:
    """The directions of the steps that lead into nothing fixed, or only into what the class has been on."""
    rows, block = change.before.rows, change.block
    near = rows[(abs(rows[:, X] - row[X]) < block + length) & (abs(rows[:, Y] - row[Y]) < block + length)]
    right, bottom = ((change.before.facts[[WIDTH, HEIGHT]] - 1) * block).tolist()
    spots = {d: (row[X] + DX[d] * length, row[Y] + DY[d] * length) for d in range(1, 5)}
    ways = {d for d, (x, y) in spots.items() if 0 <= x <= right and 0 <= y <= bottom}
    near = near[near[:, CATEGORY] == Category.STATIC.value]
    for kind in classes_in(near):
        if not have_met(tallies, row[CLASS], kind):
            apart = abs(near[near[:, CLASS] == kind, None, X : Y + 1] - np.array(list(spots.values())))
            ways -= set(compress(spots, (apart.max(axis=2) < block).any(axis=0)))
    return ways


def tally_aim(tallies: Tallies, change: Change, row: list[int], heading: int, length: int) -> None:
    """Add to the log-likelihood of each way of steering, relative to a random walk.

    Only steps along the open ways are ever seen, so a walker in a pocket is not taken to be aiming.
    """
    kind, ways = row[CLASS], _open_ways(tallies, change, row, length) | {heading}
    tallies.aimed.add(kind)
    tallies.goes.add(kind, row[HEADING], sum(1 << way - 1 for way in {1, 2, 3, 4} - ways), heading)
    if may_keep_course(tallies):
        _tally_course(tallies, change, row, heading, ways)
    if row[AGE] == 0 == change.tick:  # What goes straight takes no step at its first update.
        tallies.straight.add(kind, amount=math.log(CONFIG.slip))
    elif row[HEADING] in ways:
        tallies.straight.add(
            kind,
            amount=math.log((1 - CONFIG.slip) * len(ways) if heading == row[HEADING] else CONFIG.slip),
        )
    wall = wall_of(tallies)
    routes = _routes(tallies, change, wall)
    for target, places in _targets(change):
        if kind in (target, target - _OR_PLAYER) or target == wall:
            continue
        offsets = [(x - row[X], y - row[X + 1]) for x, y in places]
        if row[HEADING] in ways and any(direction_of(*each) == row[HEADING] for each in offsets):
            tallies.sighted.add(kind, target, int(heading == row[HEADING]))
        nearest = min(abs(dx) + abs(dy) for dx, dy in offsets)
        offsets = [(dx, dy) for dx, dy in offsets if abs(dx) + abs(dy) == nearest]
        nearer = [{d for d in range(1, 5) if DX[d] * dx + DY[d] * dy > 0} for dx, dy in offsets]
        towards, away = set().union(*nearer), {1, 2, 3, 4} - set.intersection(*nearer)
        # Mapping the ways to everything that moves would take too long.
        fixed = target == _ANY_FORM or (len(places) <= CONFIG.few and not tallies.step.of(target))
        likely = tallies.aim.of(kind).get((target, _ROUGH_CHASE), 0) > _TARGET
        mapped = (fixed or likely) and target < _OR_PLAYER
        round_walls = routes.towards(row[X], row[Y], places) if routes and mapped else set()
        for manner, allowed in enumerate((towards, away, towards, away, round_walls, round_walls)):
            if allowed:
                slips = 0.5 if manner in (_ROUGH_CHASE, _ROUGH_FLEE, _ROUGH_SEEK) else CONFIG.slip
                odds = slips + (1 - slips) * len(ways) * (heading in allowed) / max(len(allowed & ways), 1)
                tallies.aim.add(kind, target, manner, amount=math.log(odds))
                if target == _ANY_FORM and manner in (_CHASE, _FLEE):
                    reach = -(-nearest // CONFIG.range_step) * CONFIG.range_step
                    tallies.aim_from.add(kind, manner, reach, amount=math.log(odds))
                if manner in (_CHASE, _SEEK) and heading not in allowed:
                    tallies.slips.add(kind, target, manner)


def _routes(tallies: Tallies, change: Change, wall: int | None) -> Routes | None:
    frame = change.transition.before
    findable = Behaviour.RANDOM_PATH_ALT_CHASER.spec.since <= tallies.edition
    small = frame.columns * frame.rows <= CONFIG.largest_maze
    return Routes(change, wall) if findable and small and wall is not None else None


def _targets(change: Change) -> Iterator[tuple[int, list[list[int]]]]:
    if change.avatar is None or change.next_avatar is None:
        return
    # The avatar moves first, so the others aim at where it has got to.
    form, place = int(change.avatar[CLASS]), [change.next_avatar[X : X + 2].tolist()]
    yield from ((_ANY_FORM, place), (form, place))
    rows: Rows = change.before.rows
    for kind in np.flatnonzero((change.census > 0) & (change.census <= CONFIG.scenery)).tolist():
        if kind != form:
            theirs = rows[rows[:, CLASS] == kind]
            yield kind, (places := theirs[:, X : X + 2].tolist())
            if theirs[0, CATEGORY] == Category.NPC.value:
                yield _OR_PLAYER + kind, places + place


def steerings(
    tallies: Tallies, kind: int, facing: Direction | None, odds: Odds, spawns: bool
) -> list[Option]:
    """The best fields for each behaviour, the likeliest first. A ``parent`` is in KIN with the player."""
    # What goes straight and is shown as an NPC also spawns, so that grows doubtful while it does not.
    credit = LENGTHS.far if spawns else -1 - CONFIG.slip * tallies.aimed.total(kind)
    courses = [
        Option(
            fit - math.log(CONFIG.longest_course), Behaviour.RANDOM_NPC, {"options": (("cons", ticks - 1),)}
        )
        for (ticks,), fit in tallies.keeps.of(kind).items()
    ]
    options = [
        Option(0.0, Behaviour.RANDOM_NPC, {}),
        Option(tallies.straight.total(kind) + credit, Behaviour.BOMBER, {"orientation": facing}),
    ]
    if not spawns:
        options += [*courses, *_hunts(tallies, kind)]
    if may_keep_course(tallies) and not spawns:
        options += [*_ranged_hunts(tallies, kind), *_hunts_on_sight(tallies, kind, courses)]
    best: dict[Behaviour, Option] = {}
    for each in sorted(options, key=lambda each: -each.fit):
        best.setdefault(each.behaviour, each)
    likely = (
        each._replace(fit=each.fit + odds(origin(tallies, kind), each.behaviour)) for each in best.values()
    )
    ranked = sorted(likely, key=lambda each: -each.fit)
    if not spawns and (fit := table_fit(tallies, kind)) > 2 * max(ranked[0].fit, 0):
        ranked.insert(0, Option(fit, Behaviour.RANDOM_NPC, {"table": step_table(tallies, kind)}))
    return ranked


def _name(target: int) -> str:
    return PLAYER if target == _ANY_FORM else label(target)


def _rarity(tallies: Tallies, target: int) -> float:
    if target == _ANY_FORM:
        return LENGTHS.detail
    return LENGTHS.guard if tallies.actions.of(target) else _TARGET


def _hunts(tallies: Tallies, kind: int) -> Iterator[Option]:
    aims, forms, steps = tallies.aim.of(kind), tallies.actions.kinds(), tallies.aimed.total(kind)
    # Where an alternating chaser's target is the very class, the player's group would give it none.
    rough = SpriteClass("", Behaviour.RANDOM_ALT_CHASER, stype1=PLAYER, stype2=PLAYER).traits(tallies.edition)
    usual = label(max(forms, key=tallies.exposure.total)) if forms and rough.pick is Pick.OWN else PLAYER
    for (target, manner), fit in aims.items():
        fit -= _rarity(tallies, target)
        plain = Behaviour.CHASER if manner == _CHASE else Behaviour.FLEEING
        if target >= _OR_PLAYER:
            if manner in (_CHASE, _FLEE):
                member = label(target - _OR_PLAYER)
                yield Option(fit - _TARGET, plain, {"stype": KIN, "parent": member})
            continue
        name, chased = _name(target), usual if target == _ANY_FORM else label(target)
        seeks = manner in (_SEEK, _ROUGH_SEEK)
        slips = tallies.slips.of(kind).get((target, _SEEK if seeks else _CHASE), 0)
        # Half of all random steps lead nearer too. With some chance, no step is a surprise.
        epsilon = round(min(max(2 * slips / steps, CONFIG.slip), CONFIG.epsilon), 2)
        if seeks:
            fit -= 2 * LENGTHS.detail + LENGTHS.guard * (manner == _ROUGH_SEEK)
            yield Option(
                fit, Behaviour.RANDOM_PATH_ALT_CHASER, {"stype1": name, "epsilon": epsilon * (slips > 0)}
            )
        elif manner == _CHASE and slips > 2 + 2 * CONFIG.slip * steps:
            yield Option(fit, Behaviour.RANDOM_ALT_CHASER, {"stype1": chased, "epsilon": epsilon})
        elif manner in (_CHASE, _FLEE):
            yield Option(fit, plain, {"stype": name})
        elif manner == _ROUGH_CHASE:
            fields: dict[str, Any] = {"stype1": chased, "epsilon": CONFIG.epsilon}
            fled = [
                (aims.get((form, _ROUGH_FLEE), 0), form) for form in forms if target in forms and rough.threat
            ]
            gain, threat = max((each for each in fled if each[1] != target), default=(0, 0))
            fields |= {"stype2": label(threat)} if gain > 0 else {}
            yield Option(fit + max(gain, 0) - LENGTHS.guard, Behaviour.RANDOM_ALT_CHASER, fields)


def _ranged_hunts(tallies: Tallies, kind: int) -> Iterator[Option]:
    """It may heed the player only from so near, and roam otherwise."""
    for manner, behaviour in ((_CHASE, Behaviour.CHASER), (_FLEE, Behaviour.FLEEING)):
        fits = sorted((key[1], fit) for key, fit in tallies.aim_from.of(kind).items() if key[0] == manner)
        if fits:
            fit, (reach, _) = max(zip(accumulate(fit for _, fit in fits), fits, strict=True))
            fields = {"stype": PLAYER, "options": (("maxDistance", reach),)}
            yield Option(fit - LENGTHS.chance, behaviour, fields)


def _hunts_on_sight(tallies: Tallies, kind: int, courses: list[Option]) -> Iterator[Option]:
    """A roamer that never turns away from a target ahead, though its courses end, has seen it."""
    roaming = max([Option(0, Behaviour.RANDOM_NPC, {"options": ()}), *courses], key=lambda each: each.fit)
    period, sightings = dict(roaming.fields["options"]).get("cons", 0) + 1, tallies.sighted.of(kind)
    for (target, went_on), count in sightings.items():
        if target < _OR_PLAYER and went_on and (target, 0) not in sightings:
            fit = roaming.fit + count / period - LENGTHS.longest_effect - _rarity(tallies, target)
            yield Option(fit, Behaviour.LOS_CHASER, roaming.fields | {"stype": _name(target)})
