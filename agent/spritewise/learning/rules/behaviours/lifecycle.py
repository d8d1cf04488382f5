"""Tallies of births and deaths, and the numbers that they give a spawner or a spreader."""

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS
from spritewise.learning.rules.behaviours.motion import set_off, sole_direction, starts_early
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, classes_in, distinct, sample, spots, updates
from spritewise.learning.rules.evidence.tallies import Tallies, label, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.theory import tweaks
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import Spawning
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import Op
from spritewise.rules.simulator import Meetings
from spritewise.rules.simulator.compiled import AGE, MADE, MAKER, MAX_CLASSES, NONE, UNSEEN

_SIDES = np.array([1, -1, 1 << 32, -1 << 32])


def tally_lifecycle(tallies: Tallies, change: Change) -> None:
    oldest, rows = np.full(MAX_CLASSES, NONE), change.after.rows[: change.survivors]
    np.maximum.at(oldest, rows[:, CLASS], rows[:, AGE].astype(oldest.dtype))
    census, ages = change.census.tolist(), oldest.tolist()
    for kind in change.census.nonzero()[0].tolist():
        tallies.exposure.add(kind, amount=census[kind])
        tallies.most.reach(kind, census[kind])
        if ages[kind] != NONE:
            tallies.outlives.reach(kind, ages[kind] - 1)
        for (child,) in tallies.makes.of(kind):
            if census[child]:
                tallies.attended.add(kind, child, amount=census[kind])
    for sums, each in ((tallies.deaths, change.died), (tallies.births, change.born)):
        if len(each):
            for kind, count in distinct(each[:, CLASS]):
                sums.add(kind, amount=count)
    # A shot may be fired in the tick in which the last one goes.
    if len(born := change.born):
        for kind in classes_in(born[born[:, CATEGORY] == Category.FROM_AVATAR.value]):
            tallies.most.reach(kind, census[kind] + 1)


def _children(theory: Theory, name: str, spawning: Spawning) -> tuple[int, ...]:
    """What a spawner makes at first, and what a clause may have it make later."""
    steps = (step for each in theory.clauses for step in each.effects if step.op is Op.RESTOCK)
    later = (str(step.kind) for step in steps if name in step.among.names)
    return tuple(map(number, dict.fromkeys((*spawning.brood, *later))))


def mark_makers(tallies: Tallies, theory: Theory, change: Change, meetings: Meetings) -> None:
    """Write into a tick's later frame what has made each birth, and how many each sprite has borne."""
    born, rows = change.born, change.before.rows
    if not len(born):
        return
    for kind in classes_in(born[born[:, CATEGORY] != Category.FROM_AVATAR.value]):
        made = (step.kind for each in theory.clauses for step in each.effects)
        if starts_early(tallies, kind) and label(kind) not in made:
            born[born[:, CLASS] == kind, MAKER] = UNSEEN
    for name, aspect, value in (tweaks.as_spawning(each, tallies.edition) for each in theory.tweaks):
        if isinstance(value, Spawning):
            kind, children = number(name), np.isin(born[:, CLASS], _children(theory, name, value))
            sides = spots(rows[rows[:, CLASS] == kind])[:, None] + _SIDES * change.block
            there = (
                meetings.beneath >> kind & 1 != 0
                if aspect == tweaks.SPAWNING
                else np.isin(spots(born), sides)
            )
            born[children & there, MAKER] = kind
    change.after.rows[change.later[(meetings.bore != 0) & change.alive], MADE] += 1


def tally_births(tallies: Tallies, theory: Theory, change: Change, meetings: Meetings) -> None:
    """Credit each birth to every class that it lay on. The theory says which of those spawn."""
    for name, aspect, value in theory.tweaks:
        if aspect == tweaks.SPREADING:
            _tally_spreading(tallies, change, number(name), number(value.brood[0]))
    if not len(change.born):
        return
    masks, which = np.unique(meetings.beneath, return_inverse=True)
    for child, at, count in distinct(change.born[:, CLASS], which):
        for maker in members(int(masks[at]) & ~(1 << child)):
            tallies.makes.add(maker, child, amount=count)
    makers = np.flatnonzero(meetings.bore)
    makers = makers[sample(change.before.rows[makers, CLASS], CONFIG.most_studied, change.tick)]
    rows = change.before.rows[makers]
    # The framework may add the tick of a spawner's first update to its clock.
    phases = (
        np.maximum(change.tick - updates(rows, change.tick), 0) * CONVENTIONS[tallies.edition].phases_spawners
    )
    facts = (rows[:, CLASS], rows[:, MADE], phases, change.alive[makers], meetings.bore[makers])
    for maker, made, phase, alive, brood in zip(*(each.tolist() for each in facts), strict=True):
        for child in members(brood):
            tallies.beat.divide(maker, change.tick + phase, child)
        if brood.bit_count() > 1:
            tallies.litters.add(maker)
        if alive:
            tallies.survives_making.reach(maker, made + 1)
        else:
            tallies.spent_after.add(maker, made + 1)


def _tally_spreading(tallies: Tallies, change: Change, kind: int, child: int) -> None:
    """A child that is born on something may die at once, and one between two makers may be either's."""
    rows = change.before.rows
    ripe = rows[(rows[:, CLASS] == kind) & (updates(rows, change.tick) == 1)]
    sides, makers = np.unique(spots(ripe)[:, None] + _SIDES * change.block, return_counts=True)
    free = sides[
        (makers == 1) & ~np.isin(sides, spots(rows[~np.isin(rows[:, CLASS], tallies.underfoot.kinds())]))
    ]
    made = int(np.isin(free, spots(change.born[change.born[:, CLASS] == child])).sum())
    for outcome, count in enumerate((len(free) - made, made)):
        if count:
            tallies.spread_tries.add(kind, outcome, amount=count)


def _rounded(rate: float, births: float) -> float:
    if rate >= CONFIG.nearly_all:
        return 1.0
    return max(float(f"{rate:.1g}" if births < CONFIG.precise_births else f"{rate:.2g}"), 1e-6)


def spreading_of(tallies: Tallies, kind: int, child: int) -> Spawning:
    made, tries = tallies.spread_tries.of(kind).get((1,), 0), tallies.spread_tries.total(kind)
    return Spawning((label(child),), prob=_rounded(made / tries, 0) if made else 1.0)


def spawning_of(tallies: Tallies, sprite: SpriteClass, brood: tuple[int, ...]) -> Spawning:
    """The likeliest numbers for a class that spawns these."""
    kind, child = number(sprite.name), brood[0]
    made = [tallies.makes.of(kind).get((each,), 0) for each in brood]
    together = len(brood) > 1 and 2 * tallies.litters.total(kind) > made[0]
    births, exposure = made[0] if together else sum(made), tallies.exposure.total(kind)
    beat = int(np.gcd.reduce([int(tallies.beat.of(kind).get((each,), 0)) for each in brood]))
    period = (sprite.cooldown if sprite.speed else beat) or 1
    attended = tallies.attended.of(kind).get((child,), 0)
    lapses = births * period < CONFIG.nearly_all * (exposure - period)
    single = len(brood) == 1 and tallies.most.total(child) <= 1 and lapses and attended >= period
    exposure -= attended * single
    if not tallies.births.of(kind):  # A level's own make their first try at once, and one that is spent goes.
        exposure += (period - 1) * tallies.spent_after.total(kind)
    # Two births share some period, so chance may claim one only after more.
    unproven = births <= 2 and births < CONFIG.nearly_all * exposure / period
    if not sprite.speed and (unproven or births >= CONFIG.nearly_all * exposure):
        period = 1
    spent = tallies.spent_after.commonest(kind)
    return Spawning(
        tuple(map(label, brood)),
        period,
        _rounded(births * period / max(exposure - period * (births > 2), 1), births),
        spent[0] if spent and spent[0] > tallies.survives_making.total(kind) else None,
        together,
        None if sole_direction(set_off(tallies, child)) else sole_direction(set_off(tallies, child, kind)),
        single,
    )


def refitted(theory: Theory, model: ClassModel, tallies: Tallies) -> Theory:
    """The theory with the numbers that the tallies give now. They cover every frame, and the cases few."""
    for name, aspect, value in theory.tweaks:
        kind, new = number(name), value
        if aspect == tweaks.SPAWNING:
            mover = theory.tweak(name, tweaks.MOTION) or model.classes[kind]
            new = spawning_of(tallies, mover, _children(theory, name, value))._replace(brood=value.brood)
        elif aspect == tweaks.SPREADING and value.prob < 1 and tallies.spread_tries.of(kind).get((1,)):
            new = spreading_of(tallies, kind, number(value.brood[0]))
        elif aspect == tweaks.CAP:
            new = max(value, int(tallies.most_held.total(kind)))
        elif aspect == tweaks.MOTION:
            alike = (each for each in model.rivals if each.name == name and each.behaviour is value.behaviour)
            new = value if value in model.rivals else next(alike, None)
        if isinstance(new, Spawning) and max(new.prob, value.prob) < min(
            1, min(new.prob, value.prob) / CONFIG.nearly_all
        ):
            new = new._replace(prob=value.prob)  # Every change has all the cases replayed.
        if new != value:
            theory = theory.tweaked(name, aspect, new)
    return theory
