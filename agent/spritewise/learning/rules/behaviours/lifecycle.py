"""Births and deaths that no contact causes: which classes spawn, and which expire."""

import math
from dataclasses import replace

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, ID, X, Y
from spritewise.learning.rules.behaviours.motion import set_off, sole_direction
from spritewise.learning.rules.evidence.history import AGE, MADE, MAKER, SINCE, TICK, Change, Rows, within
from spritewise.learning.rules.evidence.tallies import Tallies, label
from spritewise.rules.model import Behaviour, SpriteClass
from spritewise.rules.simulator.layout import NONE

_MAKERS = (Category.STATIC, Category.PORTAL, Category.NPC)
_LONGEST_LIFE = 200
_LINGERING = 30
_RAREST = 0.003  # births a tick; below this, one or two are more likely a contact that was overlooked
_BIRTHS_SCRUTINISED = 60
_BIRTHS_STUDIED = 12  # in one tick, of those whose class has no known maker on the spot


def tally_lifecycle(tallies: Tallies, change: Change) -> None:
    tick, rows = int(change.before.facts[TICK]), change.before.rows
    present = np.flatnonzero(change.census).tolist()
    for kind in present:
        tallies.exposure.add(kind, amount=int(change.census[kind]))
        tallies.most.reach(kind, int(change.census[kind]))
        for (child,) in tallies.makes.of(kind):
            if change.census[child]:
                tallies.attended.add(kind, child, amount=int(change.census[kind]))
    young = rows[(rows[:, AGE] != tick) & (rows[:, CATEGORY] >= Category.FROM_AVATAR) & change.alive]
    for kind, age in dict(young[::-1, [CLASS, AGE]].tolist()).items():
        tallies.outlives.reach(kind, age)
    for row in change.died.tolist():
        tallies.deaths.add(row[CLASS])
        if row[CATEGORY] >= Category.FROM_AVATAR and row[AGE] != tick:
            alone = row[CATEGORY] == Category.FROM_AVATAR or not _is_by_avatar(change, row)
            tallies.dies_at.add(row[CLASS], row[AGE], amount=1 if alone else 0.34)
    studied = 0
    for row in change.born:
        tallies.births.add(int(row[CLASS]))
        if row[CATEGORY] not in (Category.AVATAR, Category.FROM_AVATAR) and studied < _BIRTHS_STUDIED:
            studied += not _tally_birth(tallies, change, row)


def _is_by_avatar(change: Change, row: list[int]) -> bool:
    avatar = change.next_avatar
    # A contact that also blocks the avatar leaves it a whole cell away.
    return avatar is not None and max(abs(avatar[X] - row[X]), abs(avatar[Y] - row[Y])) <= change.block


def _tally_birth(tallies: Tallies, change: Change, child: Rows) -> bool:
    """Credit a birth to a maker, if it has one. Gives whether that was a known maker."""
    rows, kind = change.before.rows, int(child[CLASS])
    distance = abs(rows[:, X] - child[X]) + abs(rows[:, Y] - child[Y])
    # A roaming child may have taken its first step already.
    reach = change.block if child[CATEGORY] == Category.NPC else 0
    options = [
        (r, maker)
        for r in np.flatnonzero(distance <= reach).tolist()
        if (maker := int(rows[r, CLASS])) != kind and rows[r, CATEGORY] in _MAKERS
    ]
    known = [(r, maker) for r, maker in options if (kind,) in tallies.makes.of(maker)]

    def strangeness(option: tuple[int, int]) -> float:
        r, maker = option
        return (
            math.log(change.census[maker]) + (distance[r] > 0) - 1.5 * (rows[r, CATEGORY] == Category.PORTAL)
        )

    if not options:
        return False
    r, maker = min(known or options, key=strangeness)
    if not known or tallies.scrutinised.total(maker) < _BIRTHS_SCRUTINISED:
        provoked = _is_provoked(tallies, change, child, rows[r])
        tallies.scrutinised.add(maker, kind, int(provoked))
        if provoked and not known:
            return False
    tallies.makes.add(maker, kind)
    tallies.makes_at.add(maker, kind, int(change.before.facts[TICK]))
    child[MAKER] = maker
    if change.alive[r]:
        change.after.rows[change.later[r], MADE] += 1
        tallies.survives_making.reach(maker, int(rows[r, MADE]) + 1)
    else:
        tallies.spent_after.add(maker, int(rows[r, MADE]) + 1)
    return bool(known)


def _is_provoked(tallies: Tallies, change: Change, child: Rows, maker: Rows) -> bool:
    """Whether a contact could have caused a birth: something else died there, or had come there."""
    spot = child[None]
    spent = maker[ID] in change.died[:, ID]
    if spent and maker[CLASS] in change.born[:, CLASS]:  # It made way for a successor.
        return True
    # The dead are seen only where they began the tick, which for a mover may be a step away.
    died = change.died[(change.died[:, CLASS] != child[CLASS]) | (child[CATEGORY] == Category.NPC)]
    roams = (died[:, CATEGORY] != Category.STATIC) | (died[:, SINCE] != NONE) | spent
    dead = died[np.where(roams, within(spot, died, 2 * change.block)[0], within(spot, died, change.block)[0])]
    reach = change.block * (1 + spent)
    if (dead[:, CATEGORY] == Category.NPC).any() or (dead[:, ID] != maker[ID]).any():
        return True
    rows = change.after.rows[: change.survivors]
    mobile = (rows[:, SINCE] != NONE) | np.isin(rows[:, CLASS], tallies.step.kinds())
    visitors = rows[mobile | np.isin(rows[:, CATEGORY], (0, Category.FROM_AVATAR))]
    # A maker's earlier children linger about it, but one that is used up by a visit of theirs made no child.
    visitors = visitors[((visitors[:, CLASS] != child[CLASS]) | spent) & (visitors[:, CLASS] != maker[CLASS])]
    visitors = visitors[(visitors[:, MAKER] != maker[CLASS]) | (visitors[:, AGE] > _LINGERING)]
    return bool(within(spot, visitors, reach).any())


def child_of(tallies: Tallies, kind: int) -> int | None:
    """The class that ``kind`` spawns, unless contacts or other makers account for nearly all such births."""
    made = tallies.makes.commonest(kind)
    if made is None or tallies.makes.of(kind)[made] < 0.02 * tallies.births.total(made[0]):
        return None
    if tallies.makes.total(kind) < min(_RAREST * tallies.exposure.total(kind), 3):
        return None
    calm, provoked = (tallies.scrutinised.of(kind).get((*made, flag), 0) for flag in (0, 1))
    return made[0] if calm > 0.1 * provoked else None


def with_spawning(tallies: Tallies, kind: int, sprite: SpriteClass, child: int) -> SpriteClass:
    ticks = [tick for made, tick in tallies.makes_at.of(kind) if made == child]
    births = tallies.makes.of(kind)[child,]
    exposure = tallies.exposure.total(kind)
    if tallies.most.total(child) <= 1:
        exposure -= tallies.attended.of(kind).get((child,), 0)
    period = sprite.cooldown or math.gcd(*ticks) or 1
    if sprite.cooldown is None and len(ticks) < 3 and births < 0.85 * exposure / period:
        period = 1
    rate = births * period / max(exposure, 1)
    spent = tallies.spent_after.commonest(kind)
    behaviour = {None: Behaviour.SPAWN_POINT, Behaviour.RANDOM_NPC: Behaviour.RANDOM_BOMBER}.get(
        sprite.behaviour if sprite.speed else None, Behaviour.BOMBER
    )
    if behaviour is Behaviour.SPAWN_POINT and tallies.category.commonest(kind) == (Category.NPC,):
        behaviour = Behaviour.BOMBER
    own_way = sole_direction(set_off(tallies, child))
    return replace(
        sprite,
        behaviour=behaviour,
        stype=label(child),
        cooldown=period,
        prob=1.0 if rate >= 0.85 else float(f"{rate:.1g}" if births < 30 else f"{rate:.2g}"),
        total=spent[0] if spent and spent[0] > tallies.survives_making.total(kind) else None,
        spawn_orientation=None if own_way else sole_direction(set_off(tallies, child, kind)),
        rotate_in_place=True if behaviour is Behaviour.RANDOM_BOMBER else None,
    )


def last_age(tallies: Tallies, kind: int) -> int | None:
    """The age at which sprites of a class are last seen, if they die of it and none gets older."""
    # One death in old age is more likely a contact that was overlooked.
    ages = {
        age: count for age, count in tallies.dies_at.of(kind).items() if age[0] < _LONGEST_LIFE or count > 1
    }
    oldest = max(ages, default=None)
    outlived = tallies.outlives.of(kind).get((), -1)
    return oldest[0] if oldest and oldest[0] > outlived and ages[oldest] >= 1 else None
