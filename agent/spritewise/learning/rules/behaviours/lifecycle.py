"""Births and deaths that no contact causes: which classes spawn, and which expire."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, ID, X, Y
from spritewise.learning.rules.behaviours.arrivals import is_backdrop, tally_arrival
from spritewise.learning.rules.behaviours.motion import set_off, sole_direction
from spritewise.learning.rules.behaviours.spreading import tally_spreading
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import (
    Change,
    classes_in,
    distinct,
    sample,
    spots,
    updates,
    within,
)
from spritewise.learning.rules.evidence.tallies import Tallies, is_shown, label
from spritewise.rules.model import Options, SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.simulator.compiled import AGE, MADE, MAKER, NONE, SINCE, TICK, Rows

_MAKERS = (Category.STATIC, Category.PORTAL, Category.NPC)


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
    oldest = np.full(len(change.census), NONE)
    np.maximum.at(oldest, young[:, CLASS], young[:, AGE].astype(oldest.dtype))
    for kind in np.flatnonzero(oldest != NONE).tolist():
        tallies.outlives.reach(kind, int(oldest[kind]))
    for sums, each in ((tallies.deaths, change.died), (tallies.births, change.born)):
        for kind, count in distinct(each[:, CLASS]):
            sums.add(kind, amount=count)
    _tally_placed(tallies, change)
    died = change.died[(change.died[:, CATEGORY] >= Category.FROM_AVATAR) & (change.died[:, AGE] != tick)]
    doubtful = died[:, CATEGORY] != Category.FROM_AVATAR
    # A contact that also blocks the avatar leaves it a whole cell away.
    doubtful &= change.next_avatar is not None and within(change.next_avatar[None], died, change.block + 1)[0]
    for kind, age, by_avatar, count in distinct(died[:, CLASS], died[:, AGE], doubtful):
        tallies.dies_at.add(kind, age, amount=count * (CONFIG.death_by_avatar if by_avatar else 1))
    for row in died[died[:, SINCE] != NONE][: CONFIG.fewest_compared]:
        about = classes_in(rows[within(row[None], rows, 2 * change.block)[0]])
        alone = all(kind == row[CLASS] or tallies.underfoot.of(kind) for kind in about)
        if alone and _is_inland(change, row) and not within(row[None], change.born, 2 * change.block).any():
            tallies.fades_at.add(int(row[CLASS]), int(row[AGE]))
    tally_spreading(tallies, change)
    _tally_births(tallies, change)
    _tally_unseen_shot(tallies, change)


def _tally_placed(tallies: Tallies, change: Change) -> None:
    """What only levels place is all of one age, so it expires all at once."""
    rows = change.before.rows
    placed = (rows[:, CATEGORY] == Category.MOVABLE) & (rows[:, AGE] == change.tick)
    left = classes_in(rows[placed & change.alive])
    for kind in classes_in(rows[placed]):
        if kind in left:
            tallies.lasts.reach(kind, change.tick)
        else:
            tallies.expires.add(kind, change.tick, amount=CONFIG.death_by_avatar)


def _is_inland(change: Change, row: Rows) -> bool:
    before, block = change.transition.before, change.block
    return bool(
        block <= row[X] <= (before.columns - 2) * block and block <= row[Y] <= (before.rows - 2) * block
    )


def _tally_unseen_shot(tallies: Tallies, change: Change) -> None:
    """A shot that no frame shows, and that met only what none shows, made what was born where it was."""
    for fired, shot, other, _, _, x, y in change.transition.after.events.tolist():
        if fired and not is_shown(tallies, shot) and not is_shown(tallies, other):
            for at in np.flatnonzero((change.born[:, X] == x) & (change.born[:, Y] == y)).tolist():
                child = int(change.born[at, CLASS])
                if change.born[at, MAKER] == NONE:
                    change.born[at, MAKER] = shot
                    tallies.makes.add(shot, child)
                    tallies.scrutinised.add(shot, child, 0)
                    tallies.spent_after.add(shot, 1)


def _is_fleeting(tallies: Tallies, kind: int) -> bool:
    """Whether a class has been born, and none of it has ever lasted a second frame."""
    return tallies.births.total(kind) >= tallies.deaths.total(kind) == tallies.exposure.total(kind)


def _tally_births(tallies: Tallies, change: Change) -> None:
    """Study a sample of the births one by one, and credit the rest to known makers all at once."""
    born = change.born
    left = (born[:, CATEGORY] != Category.AVATAR) & (born[:, CATEGORY] != Category.FROM_AVATAR)
    left &= born[:, MAKER] == NONE
    most, strange = min(change.affordable(CONFIG.birth_comparisons), 2 * CONFIG.births_studied), 0
    for at in np.flatnonzero(left)[sample(born[left, CLASS], most, change.tick)].tolist():
        if strange < CONFIG.births_studied:
            strange += not _tally_birth(tallies, change, at)
            left[at] = False
    rows = change.before.rows
    for maker in tallies.makes.kinds() if left.any() else ():
        makers = np.flatnonzero(rows[:, CLASS] == maker)
        places, firsts = np.unique(spots(rows[makers]), return_index=True)
        for (kind,) in list(tallies.makes.of(maker)) if len(makers) else ():
            roams = tallies.category.commonest(kind) == (Category.NPC,)
            step = (tallies.step.commonest(kind) or (0,))[-1] * roams
            for offset in dict.fromkeys((0, step, -step, step << 32, -step << 32)):
                children = np.flatnonzero(left & (born[:, CLASS] == kind))
                wanted = spots(born[children]) + offset
                at_maker = np.searchsorted(places, wanted) % len(places)
                if (found := places[at_maker] == wanted).any():
                    _credit(tallies, change, makers[firsts[at_maker[found]]], children[found])
                    left[children[found]] = False


def _credit(tallies: Tallies, change: Change, makers: NDArray[np.intp], children: NDArray[np.intp]) -> None:
    """These earlier rows, all of one class, each made one of these births, all of one class."""
    rows, alive = change.before.rows[makers], change.alive[makers]
    maker, kind = int(rows[0, CLASS]), int(change.born[children[0], CLASS])
    tallies.makes.add(maker, kind, amount=len(children))
    # The framework may add the tick of a spawner's first update to its clock.
    phases = (
        np.maximum(change.tick - updates(rows, change.tick), 0) * CONVENTIONS[tallies.edition].phases_spawners
    )
    for phase, count in distinct(phases)[: CONFIG.births_studied]:
        tallies.makes_at.add(maker, kind, change.tick + phase, amount=count)
    siblings = change.born[change.born[:, MAKER] == maker]
    if twins := int(np.isin(spots(change.born[children]), spots(siblings)).sum()):
        tallies.litters.add(maker, amount=twins)
    change.born[children, MAKER] = maker
    np.add.at(change.after.rows[:, MADE], change.later[makers[alive]], 1)
    if alive.any():
        tallies.survives_making.reach(maker, int(rows[alive, MADE].max()) + 1)
    for made, count in distinct(rows[~alive, MADE] + 1):
        tallies.spent_after.add(maker, made, amount=count)


def _tally_birth(tallies: Tallies, change: Change, at: int) -> bool:
    """Credit a birth to a maker, if it has one. Gives whether that was a known or a hidden one."""
    rows, child, kind = change.before.rows, change.born[at], int(change.born[at, CLASS])
    distance = abs(rows[:, X] - child[X]) + abs(rows[:, Y] - child[Y])
    # A roaming child may have taken its first step already.
    reach = change.block if child[CATEGORY] == Category.NPC else 0
    near = np.flatnonzero(distance <= reach)
    near = np.sort(near[np.unique(2 * rows[near, CLASS] + (distance[near] > 0), return_index=True)[1]])
    hides = CONVENTIONS[tallies.edition].hides_sprites
    options = [
        (r, maker)
        for r in near.tolist()
        if (maker := int(rows[r, CLASS])) != kind and rows[r, CATEGORY] in _MAKERS
        if not (hides and is_backdrop(tallies, change, maker))
    ]
    # Whatever else goes on, what never lasts a tick is succeeded by what is born on its spot.
    fleeting = [
        r for r in near.tolist() if hides and not distance[r] and _is_fleeting(tallies, int(rows[r, CLASS]))
    ]
    if fleeting := [r for r in fleeting if rows[r, CLASS] != kind]:
        made = {r: tallies.makes.of(int(rows[r, CLASS])) for r in fleeting}
        r = min(fleeting, key=lambda r: ((kind,) not in made[r], len(made[r])))
        tallies.scrutinised.add(int(rows[r, CLASS]), kind, 0)
        _credit(tallies, change, np.array([r]), np.array([at]))
        return True
    known = [(r, maker) for r, maker in options if (kind,) in tallies.makes.of(maker)]

    def strangeness(option: tuple[int, int]) -> float:
        r, maker = option
        return (
            math.log(change.census[maker])
            + (distance[r] > 0)
            - CONFIG.portal_credit * (rows[r, CATEGORY] == Category.PORTAL)
        )

    if hides and not known and tally_arrival(tallies, change, at, bool(options)):
        return True
    if not options:
        return False
    r, maker = min(known or options, key=strangeness)
    if not known or tallies.scrutinised.total(maker) < CONFIG.births_scrutinised:
        provoked = _is_provoked(tallies, change, child, rows[r])
        tallies.scrutinised.add(maker, kind, int(provoked))
        if provoked and not known:
            return False
    _credit(tallies, change, np.array([r]), np.array([at]))
    return bool(known)


def _is_provoked(tallies: Tallies, change: Change, child: Rows, maker: Rows) -> bool:
    """Whether a contact could have caused a birth: something else died there, or had come there."""
    spot = child[None]
    spent = maker[ID] in change.died[:, ID]
    if spent and maker[CLASS] in change.born[:, CLASS]:  # It made way for a successor.
        return True
    # A plain sprite that gives way to its only child may have been transformed, from afar or by a clock.
    lone = spent and maker[CATEGORY] == Category.STATIC and not tallies.survives_making.of(int(maker[CLASS]))
    if lone and CONVENTIONS[tallies.edition].hides_sprites:
        return True
    # The dead are seen only where they began the tick, which for a mover may be a step away.
    died = change.died[(change.died[:, CLASS] != child[CLASS]) | (child[CATEGORY] == Category.NPC)]
    roams = (died[:, CATEGORY] != Category.STATIC) | (died[:, SINCE] != NONE) | spent
    dead = died[np.where(roams, within(spot, died, 2 * change.block)[0], within(spot, died, change.block)[0])]
    reach = change.block * (1 + spent)
    if (dead[:, CATEGORY] == Category.NPC).any() or (dead[:, ID] != maker[ID]).any():
        return True
    rows = change.after.rows[: change.survivors]
    rows = rows[within(spot, rows, reach)[0]]
    mobile = (rows[:, SINCE] != NONE) | np.isin(rows[:, CLASS], tallies.step.kinds())
    visitors = rows[mobile | np.isin(rows[:, CATEGORY], (0, Category.FROM_AVATAR))]
    # A maker's earlier children linger about it, but one that is used up by a visit of theirs made no child.
    visitors = visitors[((visitors[:, CLASS] != child[CLASS]) | spent) & (visitors[:, CLASS] != maker[CLASS])]
    visitors = visitors[(visitors[:, MAKER] != maker[CLASS]) | (visitors[:, AGE] > CONFIG.lingering)]
    return len(visitors) > 0


def brood_of(tallies: Tallies, kind: int) -> list[int]:
    """What ``kind`` spawns, the commonest first, unless contacts or other makers account for it."""
    made = tallies.makes.of(kind)
    # What is so seldom used up by making one child is likelier to have been transformed, by something unseen.
    sure = CONFIG.sure_births if tallies.survives_making.of(kind) else math.inf
    if tallies.makes.total(kind) < min(CONFIG.rarest_spawning * tallies.exposure.total(kind), sure):
        return []
    brood: list[int] = []
    for child, count in sorted(made.items(), key=lambda item: -item[1]):
        calm, provoked = (tallies.scrutinised.of(kind).get((*child, flag), 0) for flag in (0, 1))
        least = max(
            CONFIG.least_birth_share * tallies.births.total(*child), CONFIG.sibling_share * max(made.values())
        )
        if count < least or calm <= CONFIG.least_calm_births * provoked:
            break
        brood += child
    return brood[
        : CONFIG.largest_brood if Behaviour.SPAWN_POINT_MULTI_SPRITE.spec.since <= tallies.edition else 1
    ]


def with_spawning(tallies: Tallies, kind: int, sprite: SpriteClass, brood: list[int]) -> SpriteClass:
    child, made = brood[0], tallies.makes.of(kind)
    together = tallies.litters.total(kind) > CONFIG.sibling_share * made[child,]
    ticks = [tick for each, tick in tallies.makes_at.of(kind) if each in brood]
    births = made[child,] if together else sum(made[each,] for each in brood)
    exposure = tallies.exposure.total(kind)
    if tallies.most.total(child) <= 1:
        exposure -= tallies.attended.of(kind).get((child,), 0)
    period = (sprite.cooldown if sprite.speed else math.gcd(*ticks)) or 1
    unproven = len(ticks) < CONFIG.sure_births and births < CONFIG.certain_rate * exposure / period
    if not sprite.speed and (unproven or births >= CONFIG.certain_rate * exposure):
        period = 1
    rate = births * period / max(exposure, 1)
    if _is_fleeting(tallies, kind) and not sprite.speed:  # The children that are missing died at birth.
        period, rate = 1, 1
    spent = tallies.spent_after.commonest(kind)
    mover = Behaviour.RANDOM_BOMBER if sprite.behaviour is Behaviour.RANDOM_NPC else Behaviour.BOMBER
    behaviour = mover if sprite.speed else Behaviour.SPAWN_POINT
    if behaviour is Behaviour.SPAWN_POINT and tallies.category.commonest(kind) == (Category.NPC,):
        behaviour = Behaviour.BOMBER
    options: Options = ()
    if len(brood) > 1 and behaviour is not Behaviour.RANDOM_BOMBER and not (together and sprite.speed):
        behaviour = Behaviour.SPAWN_POINT_MULTI_SPRITE if together else Behaviour.BOMBER_RANDOM_MISSILE
        options = (("stypes" if together else "stypeMissile", ",".join(map(label, sorted(brood)))),)
    own_way = sole_direction(set_off(tallies, child))
    return replace(
        sprite,
        behaviour=behaviour,
        stype=label(child),
        cooldown=period,
        prob=1.0
        if rate >= CONFIG.certain_rate
        else float(f"{rate:.1g}" if births < CONFIG.precise_births else f"{rate:.2g}"),
        total=spent[0] if spent and spent[0] > tallies.survives_making.total(kind) else None,
        spawn_orientation=None if own_way else sole_direction(set_off(tallies, child, kind)),
        rotate_in_place=True if behaviour is Behaviour.RANDOM_BOMBER else None,
        options=options,
    )


def last_age(tallies: Tallies, kind: int) -> int | None:
    """The age at which sprites of a class are last seen, if they die of it and none gets older."""
    born = tallies.births.of(kind)
    deaths, lives = (tallies.dies_at, tallies.outlives) if born else (tallies.expires, tallies.lasts)
    ages = {age: count for age, count in deaths.of(kind).items() if age[0] < CONFIG.long_life or count > 1}
    oldest = max(ages, default=None)
    outlived = lives.of(kind).get((), -1)
    return oldest[0] if oldest and oldest[0] > outlived and ages[oldest] >= 1 else None
