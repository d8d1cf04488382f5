"""How a class moves by itself: its speed and its cooldown."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, CLASS, X
from spritewise.learning.rules.behaviours.actions import wished_step
from spritewise.learning.rules.behaviours.steering import Odds, may_keep_course, steerings, tally_aim
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, within
from spritewise.learning.rules.evidence.tallies import Tallies
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology import Behaviour, Direction
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import Gait
from spritewise.rules.simulator.compiled import (
    AGE,
    DIAGONALS,
    MAKER,
    NONE,
    SINCE,
    TICK,
    UNSEEN,
)

LEVEL = NONE - 1
"""Stands for the maker of the sprites that a level starts with."""

_ROUND_SPEEDS = [
    round(n * unit, 3) for unit in (1, 0.5, 0.1, 0.05, 0.01) for n in range(1, int(2 / unit) + 1)
]


def tally_motion(tallies: Tallies, change: Change) -> None:
    """Tally the steps that sprites took by themselves in this tick."""
    before, moves = change.before.rows[change.moved], change.moves[change.moved]
    others = before[:, CATEGORY] != Category.AVATAR.value
    if not others.any():
        return
    after, shifts = change.after.rows[change.later[change.moved[others]]], moves[others]
    if change.avatar is not None and change.next_avatar is not None:
        # The avatar may change form as it pushes. If it did not choose its move, it was the one carried.
        shift = (change.next_avatar - change.avatar)[X : X + 2]
        form, way = int(change.avatar[CLASS]), tuple(np.sign(shift).tolist())
        drifts = is_drifting(tallies, form) and way == change.transition.before.facing
        if drifts or way == wished_step(tallies, change.transition):
            after, shifts = np.concatenate([after, [change.next_avatar]]), np.concatenate([shifts, [shift]])
    shoves = (moves[:, :1] == shifts[:, 0]) & (moves[:, 1:] == shifts[:, 1])
    shoves &= before[:, CLASS, None] != after[:, CLASS]
    shoved = (shoves & within(before, after, change.block)).any(axis=1)
    pushed = set(before[shoved & (before[:, CATEGORY] != Category.NPC.value), CLASS].tolist())
    for kind in pushed:
        tallies.pushed.add(kind)
    tick, sampled = int(change.before.facts[TICK]), dict[int, int]()
    aims_left = min(CONFIG.comparisons // len(change.before.rows) + 2, CONFIG.most_studied)
    # A wanderer that keeps its directions has none at first, so its first step does not show its cooldown.
    may_keep = may_keep_course(tallies)
    lengths = abs(moves).sum(axis=1)
    if has_gaits(tallies):
        slanted = others & (abs(moves) == change.block).all(axis=1)
        for row, (dx, dy) in zip(before[slanted].tolist(), np.sign(moves[slanted]).tolist(), strict=True):
            tallies.diagonal.add(row[CLASS], int(DIAGONALS[1 + dx, 1 + dy]))
            if row[SINCE] != NONE:
                tallies.gap.add(row[CLASS], row[SINCE] + 1)
    own = others & (change.headings > 0) & (lengths <= 2 * change.block)
    own &= [kind not in pushed for kind in before[:, CLASS].tolist()] if pushed else True
    before, lengths, headings = before[own], lengths[own], change.headings[own]
    steps = zip(
        *(each.tolist() for each in (before[:, CLASS], before[:, SINCE], lengths, headings)), strict=True
    )
    for (kind, since, length, heading), count in Counter(steps).items():
        tallies.step.add(kind, change.block, length, amount=count)
        tallies.heading.add(kind, heading, amount=count)
        if since != NONE:
            tallies.gap.add(kind, since + 1, amount=count)
    telling = (before[:, SINCE] == NONE) | (before[:, CATEGORY] == Category.NPC.value)
    columns = (each[telling].tolist() for each in (before, lengths, headings))
    for row, length, heading in zip(*columns, strict=True):
        kind, is_creature = row[CLASS], row[CATEGORY] == Category.NPC
        sampled[kind] = sampled.get(kind, 0) + 1
        if row[SINCE] == NONE:
            source = LEVEL if row[AGE] == tick else NONE if row[MAKER] == UNSEEN else row[MAKER]
            tallies.sets_off.add(kind, source, row[AGE], heading)
            # A missile's first step comes at its second update, whether its cooldown is 1 or 2.
            if source == LEVEL and (not may_keep if is_creature else tick > 1) and not has_gaits(tallies):
                tallies.gap.add(kind, tick + 1)
        wanted = tick % CONFIG.aim_every == 0 or tallies.aimed.total(kind) < CONFIG.well_aimed
        if is_creature and wanted and sampled[kind] <= CONFIG.most_guards and aims_left:
            aims_left -= 1
            tally_aim(tallies, change, row, heading, length)


def is_drifting(tallies: Tallies, form: int) -> bool:
    """Whether a form of the avatar goes on when it is not asked to."""
    return tallies.drifts.total(form) > tallies.rests.total(form)


def has_gaits(tallies: Tallies) -> bool:
    return CONVENTIONS[tallies.edition].has_gaits


def roundest_speed(steps: Mapping[int, int]) -> float | None:
    """The speed that gives these pixels at these block sizes."""
    fits = (s for s in _ROUND_SPEEDS if all(int(s * block) == length for block, length in steps.items()))
    return next(map(float, fits), None)


def speed_of(tallies: Tallies, kind: int) -> float | None:
    """The roundest speed that truncates to the usual step at every block size seen."""
    usual: dict[int, int] = {}
    for (block, length), _ in sorted(tallies.step.of(kind).items(), key=lambda item: item[1]):
        usual.pop(block, None)
        usual[block] = length
    while usual:
        if (speed := roundest_speed(usual)) is not None:
            return speed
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
    if not gaps and tallies.category.commonest(kind) == (Category.NPC,) and may_keep_course(tallies):
        return min((age + 1 for source, age, _ in tallies.sets_off.of(kind) if source == LEVEL), default=1)
    needed = CONFIG.nearly_all * sum(gaps.values())
    for period in sorted(gaps, reverse=True):
        pauses = (
            2 * gaps[period] > sum(gaps.values())
            and sum(n for gap, n in gaps.items() if gap >= period) >= needed
        )
        if pauses or sum(n for gap, n in gaps.items() if gap % period == 0) >= needed:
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
    """Some pushes are missed, and look like steps."""
    return tallies.step.total(kind) + tallies.diagonal.total(kind) > tallies.pushed.total(kind) / 2


def _with_gait(tallies: Tallies, kind: int, sprite: SpriteClass, diagonal: bool) -> SpriteClass:
    """What usually steps in every tick has no pace of its own: if it stops, something has stopped it."""
    (usual,) = tallies.gap.commonest(kind) or (1,)
    return replace(sprite, cooldown=usual if usual > 1 else None, gait=Gait(usual > 1, diagonal))


def motions(
    tallies: Tallies, kind: int, sprite: SpriteClass, odds: Odds, spawns: bool
) -> dict[SpriteClass, float]:
    """The ways in which a self-propelled class may move, the likeliest first, each with its lack of fit."""
    # In 2015 a cooldown of 1 would keep a sprite that has stepped from being pushed or carried.
    period = _period(tallies, kind)
    sprite = replace(sprite, speed=speed_of(tallies, kind), cooldown=period if period > 1 else None)
    facing = sole_direction(set_off(tallies, kind))
    if tallies.diagonal.total(kind) > 2 * tallies.step.total(kind):
        ball = replace(sprite, behaviour=Behaviour.RANDOM_MISSILE, speed=1.0)
        return {_with_gait(tallies, kind, ball, True): 0}
    if tallies.most_held.of(kind):  # Nothing else can be held, and this moves only if it has a facing.
        return {replace(sprite, orientation=Direction(*tallies.heading.commonest(kind) or ())): 0}
    if tallies.category.commonest(kind) == (Category.NPC,):
        options = steerings(tallies, kind, facing, odds, spawns)
        return {
            replace(sprite, behaviour=each.behaviour, **each.fields): options[0].fit - each.fit
            for each in options
        }
    sprite = _with_gait(tallies, kind, sprite, False) if has_gaits(tallies) else sprite
    straight = replace(sprite, behaviour=Behaviour.MISSILE, orientation=facing)
    sources = {key[0] for key in tallies.sets_off.of(kind)}
    scatters = any(len(set_off(tallies, kind, source)) > 1 for source in sources - {NONE})
    if facing is None and scatters and tallies.category.commonest(kind) != (Category.FROM_AVATAR,):
        return {replace(straight, behaviour=Behaviour.RANDOM_MISSILE): 0, straight: 0}
    return {straight: 0}
