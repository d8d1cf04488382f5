"""How a class moves by itself: its speed, its cooldown and what steers it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, LAST_TICK, X, Y
from spritewise.learning.rules.behaviours.routes import Routes
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, classes_in, updates, within
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, have_met, label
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
    MAKER,
    NONE,
    SINCE,
    TICK,
    UNSEEN,
    WIDTH,
    Rows,
)

Odds = Callable[[str, Behaviour], float]
"""The log prior of each way of moving, for a class of that ``origin``."""

LEVEL = NONE - 1
"""Stands for the maker of the sprites that a level starts with."""

_ANY_FORM = -1
_CHASE, _FLEE, _ROUGH_CHASE, _ROUGH_FLEE, _SEEK, _ROUGH_SEEK = range(6)
_ROUND_SPEEDS = [
    round(n * unit, 3) for unit in (1, 0.5, 0.1, 0.05, 0.01) for n in range(1, int(2 / unit) + 1)
]


def tally_motion(tallies: Tallies, change: Change) -> None:
    """Tally the steps that sprites took by themselves in this tick."""
    before, moves = change.before.rows[change.moved], change.moves[change.moved]
    if not len(before):
        return
    others = before[:, CATEGORY] != Category.AVATAR
    after, shifts = change.after.rows[change.later[change.moved[others]]], moves[others]
    if change.avatar is not None and change.next_avatar is not None:
        # The avatar may change form as it pushes. If it did not choose its move, it was the one carried.
        shift = (change.next_avatar - change.avatar)[X : X + 2]
        if tuple(np.sign(shift).tolist()) == change.transition.action.step:
            after, shifts = np.vstack([after, change.next_avatar]), np.vstack([shifts, shift])
    shoves = (moves[:, :1] == shifts[:, 0]) & (moves[:, 1:] == shifts[:, 1])
    shoves &= before[:, CLASS, None] != after[:, CLASS]
    shoved = (shoves & within(before, after, change.block)).any(axis=1)
    pushed = set(before[shoved & (before[:, CATEGORY] != Category.NPC), CLASS].tolist())
    for kind in pushed:
        tallies.pushed.add(kind)
    tick, sampled = int(change.before.facts[TICK]), dict[int, int]()
    aims_left = min(change.affordable(CONFIG.aim_comparisons), CONFIG.most_aims)
    # A wanderer that keeps its directions has none at first, so its first step does not show its cooldown.
    may_keep = _may_keep_course(tallies)
    lengths = abs(moves).sum(axis=1).tolist()
    for row, length, heading in zip(before.tolist(), lengths, change.headings.tolist(), strict=True):
        kind = row[CLASS]
        if row[CATEGORY] == Category.AVATAR or kind in pushed or not heading or length > 2 * change.block:
            continue
        sampled[kind] = sampled.get(kind, 0) + 1
        tallies.step.add(kind, change.block, length)
        tallies.heading.add(kind, heading)
        if row[SINCE] == NONE:
            source = LEVEL if row[AGE] == tick else NONE if row[MAKER] in UNSEEN else row[MAKER]
            tallies.sets_off.add(kind, source, row[AGE], heading)
        # A missile's first step comes at its second update, whether its cooldown is 1 or 2.
        if row[SINCE] != NONE:
            tallies.gap.add(kind, row[SINCE] + 1)
        elif row[AGE] == tick and (not may_keep if row[CATEGORY] == Category.NPC else tick > 1):
            tallies.gap.add(kind, tick + 1)
        wanted = tallies.aimed.total(kind) < CONFIG.well_aimed or tick % CONFIG.aim_every == 0
        if row[CATEGORY] == Category.NPC and sampled[kind] <= CONFIG.aims_per_class and wanted and aims_left:
            aims_left -= 1
            _tally_aim(tallies, change, row, heading, _open_ways(tallies, change, row, length) | {heading})


def _may_keep_course(tallies: Tallies) -> bool:
    return Behaviour.RANDOM_NPC.spec.takes["cons"].since <= tallies.edition


def _tally_course(tallies: Tallies, change: Change, row: list[int], heading: int, ways: set[int]) -> None:
    """Add to the log-likelihood of each period at which a wanderer may draw its direction."""
    kind, update = row[CLASS], int(updates(np.array([row]), change.tick)[0]) + 1
    last = 0 if row[SINCE] == NONE else update - 1 - row[SINCE]
    fit = math.log(CONFIG.keeps_straight * len(ways) if heading == row[HEADING] else CONFIG.leaves_straight)
    fits = tallies.keeps.of(kind)
    for period in range(2, CONFIG.longest_course + 1):
        if update // period == last // period and fits.get((period,), 0) > -CONFIG.lost_course:
            tallies.keeps.add(kind, period, amount=fit)


def _open_ways(tallies: Tallies, change: Change, row: list[int], length: int) -> set[int]:
    """The directions of the steps that lead into nothing fixed, or only into what the class has been on."""
    rows, block = change.before.rows, change.block
    near = rows[(abs(rows[:, X] - row[X]) < block + length) & (abs(rows[:, Y] - row[Y]) < block + length)]
    right, bottom = ((change.before.facts[[WIDTH, HEIGHT]] - 1) * block).tolist()
    spots = {d: (row[X] + DX[d] * length, row[Y] + DY[d] * length) for d in range(1, 5)}
    ways = {d for d, (x, y) in spots.items() if 0 <= x <= right and 0 <= y <= bottom}
    near = near[near[:, CATEGORY] == Category.STATIC]
    for kind in classes_in(near):
        if not have_met(tallies, row[CLASS], kind):
            apart = abs(near[near[:, CLASS] == kind, None, X : Y + 1] - np.array(list(spots.values())))
            ways -= set(compress(spots, (apart.max(axis=2) < block).any(axis=0)))
    return ways


def _tally_aim(tallies: Tallies, change: Change, row: list[int], heading: int, ways: set[int]) -> None:
    """Add to the log-likelihood of each way of steering, relative to a random walk.

    Only steps along the open ``ways`` are ever seen, so a walker in a pocket is not taken to be aiming.
    """
    kind = row[CLASS]
    tallies.aimed.add(kind)
    if _may_keep_course(tallies):
        _tally_course(tallies, change, row, heading, ways)
    if row[AGE] == 0 == change.tick:  # What goes straight takes no step at its first update.
        tallies.straight.add(kind, amount=math.log(CONFIG.leaves_straight))
    elif row[HEADING] in ways:
        tallies.straight.add(
            kind,
            amount=math.log(
                CONFIG.keeps_straight * len(ways) if heading == row[HEADING] else CONFIG.leaves_straight
            ),
        )
    routes = _routes(tallies, change)
    for target, places in _targets(change):
        if target == kind:
            continue
        offsets = [(x - row[X], y - row[X + 1]) for x, y in places]
        nearest = min(abs(dx) + abs(dy) for dx, dy in offsets)
        offsets = [(dx, dy) for dx, dy in offsets if abs(dx) + abs(dy) == nearest]
        nearer = [{d for d in range(1, 5) if DX[d] * dx + DY[d] * dy > 0} for dx, dy in offsets]
        towards, away = set().union(*nearer), {1, 2, 3, 4} - set.intersection(*nearer)
        # Mapping the ways to everything that moves would take too long.
        fixed = target == _ANY_FORM or (len(places) <= CONFIG.few and not tallies.step.of(target))
        likely = tallies.aim.of(kind).get((target, _ROUGH_CHASE), 0) > CONFIG.target_penalty
        round_walls = routes.towards(row[X], row[Y], places) if routes and (fixed or likely) else set()
        for manner, allowed in enumerate((towards, away, towards, away, round_walls, round_walls)):
            if allowed:
                slips = CONFIG.slips[manner]
                odds = slips + (1 - slips) * len(ways) * (heading in allowed) / max(len(allowed & ways), 1)
                tallies.aim.add(kind, target, manner, amount=math.log(odds))
                if manner in (_CHASE, _SEEK) and heading not in allowed:
                    tallies.slips.add(kind, target, manner)


def _routes(tallies: Tallies, change: Change) -> Routes | None:
    frame, wall = change.transition.before, wall_of(tallies)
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
    for kind in np.flatnonzero((change.census > 0) & (change.census <= CONFIG.most_targets)).tolist():
        if kind != form:
            yield kind, rows[rows[:, CLASS] == kind, X : X + 2].tolist()


def speed_of(tallies: Tallies, kind: int) -> float | None:
    """The roundest speed that truncates to the usual step at every block size seen."""
    usual: dict[int, int] = {}
    for (block, length), _ in sorted(tallies.step.of(kind).items(), key=lambda item: item[1]):
        usual.pop(block, None)
        usual[block] = length
    while usual:
        for speed in _ROUND_SPEEDS:
            if all(int(speed * block) == length for block, length in usual.items()):
                return float(speed)
        block = next(iter(usual))
        length = usual.pop(block)
        if not usual:
            return (length + 0.5) / block
    return None


def _period(tallies: Tallies, kind: int) -> int:
    """The longest period that nearly all gaps between steps are multiples of.

    What has nowhere to go pauses for any time, so it will also do that most gaps are it, and few shorter.
    """
    gaps = {gap: count for (gap,), count in tallies.gap.of(kind).items()}
    gaps = {gap: count for gap, count in gaps.items() if gap < CONFIG.long_gap or count > 1}
    if not gaps and tallies.category.commonest(kind) == (Category.NPC,) and _may_keep_course(tallies):
        return min((age + 1 for source, age, _ in tallies.sets_off.of(kind) if source == LEVEL), default=1)
    needed = CONFIG.nearly_all * sum(gaps.values())
    for period in sorted(gaps, reverse=True):
        pauses = (
            2 * gaps[period] > sum(gaps.values())
            and sum(n for gap, n in gaps.items() if gap >= period) >= needed
        )
        if pauses or sum(gaps.get(gap, 0) for gap in range(period, LAST_TICK + 2, period)) >= needed:
            return period
    return math.gcd(*gaps) or 1


def sole_direction(counts: dict[int, float]) -> Direction | None:
    """The direction that accounts for nearly all of ``counts``."""
    best = max(counts, key=counts.__getitem__, default=None)
    return Direction(best) if best and counts[best] > CONFIG.nearly_all * sum(counts.values()) else None


def set_off(tallies: Tallies, kind: int, maker: int | None = None) -> dict[int, float]:
    """The directions of first steps: of all sprites of the class, or of those from one maker.

    A first step that came late followed a blocked one, which may have turned the sprite.
    """
    firsts, counts = tallies.sets_off.of(kind), dict[int, float]()
    soonest = {source: age for source, age, _ in sorted(firsts, reverse=True)}
    for (source, age, heading), count in firsts.items():
        if maker in (None, source) and age == soonest[source]:
            counts[heading] = counts.get(heading, 0) + count
    return counts


def starts_early(tallies: Tallies, kind: int) -> bool:
    """Whether those with no known maker step so soon that they must have had an update at birth."""
    ages = [age for source, age, _ in tallies.sets_off.of(kind) if source == NONE]
    return bool(ages) and min(ages) == max(_period(tallies, kind), 2) - 2


def moves_by_itself(tallies: Tallies, kind: int) -> bool:
    return tallies.step.total(kind) > CONFIG.steps_per_push * tallies.pushed.total(kind)


def with_motion(tallies: Tallies, kind: int, sprite: SpriteClass, odds: Odds) -> SpriteClass:
    """Give a self-propelled class its best-fitting motion."""
    # In 2015 a cooldown of 1 would keep a sprite that has stepped from being pushed or carried.
    period = _period(tallies, kind)
    sprite = replace(sprite, speed=speed_of(tallies, kind), cooldown=period if period > 1 else None)
    straight = replace(
        sprite, behaviour=Behaviour.MISSILE, orientation=sole_direction(set_off(tallies, kind))
    )
    if tallies.most_held.of(kind):  # Nothing else can be held, and this moves only if it has a facing.
        return replace(sprite, orientation=Direction(*tallies.heading.commonest(kind) or ()))
    if tallies.category.commonest(kind) != (Category.NPC,):
        return straight
    # What goes straight and is shown as an NPC also spawns, so that grows doubtful while it does not.
    # What steers never spawns, so each birth with no other cause tells against steering.
    unprovoked = sum(count for (_, provoked), count in tallies.scrutinised.of(kind).items() if not provoked)
    credit = (
        CONFIG.spawner_credit
        if tallies.makes.of(kind)
        else -1 - CONFIG.barren_step_penalty * tallies.aimed.total(kind)
    )
    # Each option is its log-likelihood, its behaviour and the fields that go with it.
    options: list[tuple[float, Behaviour, dict[str, Any]]] = [
        (0.0, Behaviour.RANDOM_NPC, {}),
        (tallies.straight.total(kind) + credit, Behaviour.BOMBER, {"orientation": straight.orientation}),
    ]
    for (ticks,), fit in tallies.keeps.of(kind).items():
        fit -= CONFIG.birth_penalty * unprovoked + CONFIG.course_penalty
        options.append((fit, Behaviour.RANDOM_NPC, {"options": (("cons", ticks - 1),)}))
    aims, forms = tallies.aim.of(kind), tallies.actions.kinds()
    # Where an alternating chaser's target is the very class, the player's group would give it none.
    rough = SpriteClass("", Behaviour.RANDOM_ALT_CHASER, stype1=PLAYER, stype2=PLAYER).traits(tallies.edition)
    usual = label(max(forms, key=tallies.exposure.total)) if forms and rough.pick is Pick.OWN else PLAYER
    for (target, manner), fit in aims.items():
        name = PLAYER if target == _ANY_FORM else label(target)
        fit -= CONFIG.birth_penalty * unprovoked + (
            CONFIG.player_penalty
            if target == _ANY_FORM
            else CONFIG.form_penalty
            if target in forms
            else CONFIG.target_penalty
        )
        seeks, steps = manner in (_SEEK, _ROUGH_SEEK), tallies.aimed.total(kind)
        slips = tallies.slips.of(kind).get((target, _SEEK if seeks else _CHASE), 0)
        # Half of all random steps lead nearer too. With some chance, no step is a surprise.
        epsilon = round(min(max(2 * slips / steps, CONFIG.slips[_SEEK]), CONFIG.epsilon), 2)
        if seeks:
            fit -= CONFIG.path_penalty + CONFIG.rough_penalty * (manner == _ROUGH_SEEK)
            options.append((fit, Behaviour.RANDOM_PATH_ALT_CHASER, {"stype1": name, "epsilon": epsilon}))
        elif manner == _CHASE and slips > CONFIG.stray_slips + CONFIG.slip_share * steps:
            chased = usual if target == _ANY_FORM else name
            options.append((fit, Behaviour.RANDOM_ALT_CHASER, {"stype1": chased, "epsilon": epsilon}))
        elif manner in (_CHASE, _FLEE):
            options.append(
                (fit, Behaviour.CHASER if manner == _CHASE else Behaviour.FLEEING, {"stype": name})
            )
        elif manner == _ROUGH_CHASE:
            fields = {"stype1": usual if target == _ANY_FORM else name, "epsilon": CONFIG.epsilon}
            fled = [
                (aims.get((form, _ROUGH_FLEE), 0), form) for form in forms if target in forms and rough.threat
            ]
            gain, threat = max((each for each in fled if each[1] != target), default=(0, 0))
            fields |= {"stype2": label(threat)} if gain > 0 else {}
            options.append((fit + max(gain, 0) - CONFIG.rough_penalty, Behaviour.RANDOM_ALT_CHASER, fields))
    _, behaviour, chosen = max(options, key=lambda option: option[0] + odds(origin(tallies, kind), option[1]))
    return replace(sprite, behaviour=behaviour, **chosen)
