"""Tallies every frame, and turns them into each class's behaviour and role."""

from dataclasses import replace
from functools import lru_cache
from itertools import permutations

import numpy as np

from spritewise.frames import Category, Edition, Frame
from spritewise.frames.frame import CATEGORY, CLASS, FROM_AVATAR, PASSIVE_CLASS, X, Y
from spritewise.learning.rules.behaviours.actions import tally_action, wished_step
from spritewise.learning.rules.behaviours.controls import avatar_class, tally_controls, tally_form, weapon_of
from spritewise.learning.rules.behaviours.lifecycle import tally_lifecycle
from spritewise.learning.rules.behaviours.motion import motions, moves_by_itself, tally_motion
from spritewise.learning.rules.behaviours.steering import Odds
from spritewise.learning.rules.config import CONFIG, LENGTHS
from spritewise.learning.rules.evidence.history import Change, classes_in, distinct, within
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, label
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.roles import infer_parts
from spritewise.learning.rules.state.numbering import MOST_CLASSES
from spritewise.learning.rules.theory.given import Given
from spritewise.learning.rules.theory.theory import GIVEN, ClassModel, Tweak, is_straight
from spritewise.learning.rules.theory.tweaks import SPAWNING, with_tweaks
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.simulator import Meetings
from spritewise.rules.simulator.compiled import GAP, MEETINGS, TICK_BITS, Rows

UNCAPPED = 1_000_000
"""A resource's limit, until a gain has been seen to fail."""

_STILL = {
    Category.RESOURCE: Behaviour.RESOURCE,
    Category.PORTAL: Behaviour.DOOR,
    Category.NPC: Behaviour.BOMBER,
    Category.STATIC: Behaviour.IMMOVABLE,
    Category.FROM_AVATAR: Behaviour.MISSILE,
    Category.MOVABLE: Behaviour.PASSIVE,
}
_LIVELINESS: list[int] = sorted(Category, key=lambda each: (each is not Category.STATIC, -each))
"""A guessed category gives way only to a later one of these."""


def tally_classes(tallies: Tallies, frame: Frame, sprites: Rows) -> bool:
    """Tally the classes of ``sprites``, and of the frame's resources and events. Gives whether any is new."""
    known = len(tallies.category.by_class) + len(tallies.most_held.by_class)
    if CONVENTIONS[frame.framework].has_categories:
        for kind, category, _ in distinct(sprites[:, CLASS], sprites[:, CATEGORY]):
            tallies.category.add(kind, category)
    else:
        for kind, category, _ in distinct(frame.sprites[:, CLASS], frame.sprites[:, CATEGORY]):
            guesses = (category, *(tallies.category.commonest(kind) or ()))
            tallies.category.by_class[kind] = {(max(guesses, key=_LIVELINESS.index),): 1}
    # These classes may never show as sprites, so their categories are only a guess.
    implied = [(kind, Category.RESOURCE) for kind in frame.resources]
    for fired, active, passive, _ in _events(frame):
        implied += [(active, Category.FROM_AVATAR if fired else Category.AVATAR), (passive, Category.STATIC)]
    for kind, category in implied:
        if not tallies.category.of(kind):
            tallies.category.add(kind, int(category), amount=0.5)
    for kind, amount in frame.resources.items():
        tallies.most_held.reach(kind, amount)
    return len(tallies.category.by_class) + len(tallies.most_held.by_class) > known


def _events(frame: Frame) -> list[tuple[int, ...]]:
    """Each sort of event: whether its active side was fired, the two classes, and a count."""
    return distinct(*frame.events[:, FROM_AVATAR : PASSIVE_CLASS + 1].T) if len(frame.events) else []


def _touched(frame: Frame) -> list[int]:
    """The classes with which the avatar itself made events."""
    return [passive for fired, _, passive, _ in _events(frame) if not fired]


def tally_start(tallies: Tallies, frame: Frame) -> None:
    tally_form(tallies, frame)
    sprites = frame.sprites
    last = np.array([frame.columns - 1, frame.rows - 1]) * frame.block
    on_rim = ((sprites[:, X:] == 0) | (sprites[:, X:] == last)).any(axis=1)
    for kind, count in enumerate(np.bincount(sprites[:, CLASS]).tolist()):
        if count:
            tallies.most.reach(kind, count)
            rim = int((on_rim & (sprites[:, CLASS] == kind)).sum())
            tallies.rim.reach(kind, rim / (2 * (frame.columns + frame.rows)))
    stacks: dict[tuple[int, int], list[int]] = {}
    for kind, x, y in sprites[:, [CLASS, X, Y]].tolist():
        stacks.setdefault((x, y), []).append(kind)
    for stack in sorted({tuple(stack) for stack in stacks.values()}):
        for a, b in permutations(stack, 2):
            tallies.met.add(a, b)
    # The avatar starts on the floor, never in a wall.
    if (avatar := frame.avatar) is not None:
        for kind in stacks[int(avatar[X]), int(avatar[Y])]:
            tallies.underfoot.add(kind)


def tally_change(tallies: Tallies, change: Change) -> None:
    """Tally what a tick shows before any replay."""
    tally_action(tallies, change)
    tally_motion(tallies, change)
    tally_lifecycle(tallies, change)
    tally_controls(tallies, change)


def tally_meetings(tallies: Tallies, change: Change, meetings: Meetings) -> None:
    """Tally what was seen to overlap after a tick, or made an event in it."""
    pairs = {(active, passive) for _, active, passive, _ in _events(change.transition.after)}
    for kind in meetings.overlaps.nonzero()[0].tolist():
        pairs.update((kind, other) for other in members(int(meetings.overlaps[kind])))
    for a, b in sorted(pairs):
        tallies.met.add(a, b)
    _tally_trials(tallies, change, meetings)


def _tally_trials(tallies: Tallies, change: Change, meetings: Meetings) -> None:
    """Tally what the avatar touched in which form and with what stock, and what it pushed things against."""
    if change.avatar is None:
        return
    before, after = change.transition.before, change.transition.after
    form = int(change.avatar[CLASS])
    reacted = _touched(after)
    for kind in sorted({*reacted, *members(int(meetings.overlaps[form]))}):
        tallies.touched.add(form, kind)
        for resource, amount in before.resources.items():
            tallies.touched_with.reach(kind, amount, resource)
    for fired, shot, kind, _ in _events(after):
        if fired:
            tallies.struck.reach(kind, 1)
            counts = change.after.rows[change.after.rows[:, CLASS] == kind, MEETINGS:GAP]
            hits = int((counts - (shot << TICK_BITS))[counts >> TICK_BITS == shot].max(initial=0))
            tallies.outlasts.reach(kind, min(hits, CONFIG.most_hits))
    for kind in reacted:
        tallies.reacts.reach(kind, 1)
        for other in tallies.rim.kinds():
            if not change.census[other] and tallies.deaths.of(other):
                tallies.touched_without.reach(kind, 1, other)
        for resource, amount in before.resources.items():
            tallies.reacts_to.add(kind, resource, amount)
    if change.next_avatar is not None and meetings.met[form]:
        rows = change.before.rows
        entered = (rows[:, X] == change.next_avatar[X]) & (rows[:, Y] == change.next_avatar[Y])
        entered[change.moved] = False
        for kind in classes_in(rows[entered]):
            tallies.overrun.reach(kind, 1)
    if reacted and (step := wished_step(tallies, change.transition)) != (0, 0):
        rows = change.before.rows
        spots = np.repeat(change.avatar[None], 2, axis=0)
        spots[:, X : Y + 1] += np.outer((1, 2), step) * change.block
        ahead, beyond = within(spots, rows, change.block)
        for pushed in set(classes_in(rows[ahead])).intersection(reacted):
            for kind in classes_in(rows[beyond]):
                tallies.pushed_at.add(pushed, kind)


def tally_sudden_death(tallies: Tallies, last: Frame) -> None:
    """Tally a death of the avatar that the rules did not foresee, if only one class can be to blame."""
    touched = set(_touched(last))
    if len(touched) == 1:
        tallies.kills_unforeseen.add(*touched)


def infer_class_model(tallies: Tallies, odds: Odds, tweaks: tuple[Tweak, ...], given: Given) -> ClassModel:
    """The parts are those that the classes play with ``tweaks``."""
    kinds, edition = tallies.category.kinds(), tallies.edition
    spawners = {name for name, aspect, _ in tweaks if aspect == SPAWNING}
    ways = {kind: _behaviours(tallies, kind, odds, label(kind) in spawners) for kind in kinds}
    known = {kind: heeded(next(iter(ways[kind])), edition) for kind in kinds}
    classes = _grouped(
        [known.get(kind) or SpriteClass(label(kind)) for kind in range(max(kinds, default=1) + 1)], given.kin
    )
    turning = [kind for kind in kinds if len(tallies.heading.of(kind)) > 1 or tallies.diagonal.of(kind)]
    model = ClassModel(
        classes,
        {},
        tuple(label(kind) for kind in tallies.most_held.kinds()),
        sum(1 << kind for kind in turning if is_straight(classes[kind].traits(edition))),
        edition,
        frozenset(label(kind) for kind in kinds if [*tallies.category.of(kind)] == [(Category.FROM_AVATAR,)]),
        {
            heeded(sprite, edition): min(gap, CONFIG.hopeless)
            for each in ways.values()
            for sprite, gap in list(each.items())[1:]
            if sprite.stype != KIN
            if gap < CONFIG.hopeless or sprite.behaviour is Behaviour.BOMBER or not sprite.speed
        },
        tuple(value.traits(edition) for _, aspect, value in tweaks if aspect == GIVEN),
        frozenset(given.clauses if given.chains else ()),
    )
    return replace(model, parts=infer_parts(tallies, with_tweaks(model, tweaks)))


def _grouped(numbered: list[SpriteClass], kin: tuple[str, ...]) -> tuple[SpriteClass, ...]:
    """Add the groups. A hunter of KIN has named as its parent the class that is there with the player."""
    hunted = {sprite.parent for sprite in numbered if sprite.stype == KIN}
    room = len(numbered) < MOST_CLASSES and bool(hunted or kin)
    classes = [
        replace(sprite, parent=None, stype=KIN if room else PLAYER) if sprite.stype == KIN else sprite
        for sprite in numbered
    ]
    classes.append(SpriteClass(PLAYER))
    members = {*hunted, *kin, *([PLAYER] if hunted else [])} if room else set()
    classes = [replace(sprite, parent=KIN) if sprite.name in members else sprite for sprite in classes]
    return (*classes, *[SpriteClass(KIN)] * room)


@lru_cache(maxsize=4096)
def heeded(sprite: SpriteClass, edition: Edition) -> SpriteClass:
    """Without the parameters that its behaviour ignores in an edition."""
    takes = sprite.behaviour.spec.takes if sprite.behaviour else {}
    kept = {
        key: value
        for key, value in sprite.parameters().items()
        if key in takes and takes[key].since <= edition
    }
    plain = SpriteClass.of(sprite.name, sprite.behaviour, sprite.parent, kept)
    return replace(plain, table=sprite.table, controls=sprite.controls, gait=sprite.gait)


def _behaviours(tallies: Tallies, kind: int, odds: Odds, spawns: bool) -> dict[SpriteClass, float]:
    """The likeliest first, each with the nats by which it fits worse than that."""
    category = Category((tallies.category.commonest(kind) or (Category.STATIC,))[0])
    if tallies.most_held.of(kind):
        category = Category.RESOURCE
    if category is Category.AVATAR:
        form = replace(avatar_class(tallies, kind), parent=PLAYER)
        if form.controls:
            return {form: 0.0}
        turned = None if form.rotate_in_place is None else not form.rotate_in_place
        rivals = {replace(form, rotate_in_place=turned), replace(form, cooldown=None)} - {form}
        return {form: 0.0} | dict.fromkeys(sorted(rivals, key=str), LENGTHS.chance)
    fired = category is Category.FROM_AVATAR
    is_weapon = fired or any(weapon_of(tallies, form) == kind for form in tallies.fires.kinds())
    still = SpriteClass(
        label(kind),
        Behaviour.PASSIVE if fired and tallies.outlives.total(kind) else _STILL[category],
        singleton=True if is_weapon and tallies.most.total(kind) <= 1 else None,
        limit=UNCAPPED if category is Category.RESOURCE else None,
        portal=True if category is Category.PORTAL else None,
    )
    if not moves_by_itself(tallies, kind):
        return {still: 0}
    return motions(tallies, kind, still, odds, spawns) | {still: LENGTHS.chance + tallies.step.total(kind)}
