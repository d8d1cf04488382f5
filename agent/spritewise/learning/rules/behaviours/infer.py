"""Tallies every frame, and turns them into each class's behaviour and role."""

from dataclasses import replace
from functools import lru_cache
from itertools import permutations

import numpy as np

from spritewise.frames import Category, Edition, Frame
from spritewise.frames.frame import CATEGORY, CLASS, FROM_AVATAR, PASSIVE_CLASS, X, Y
from spritewise.learning.rules.behaviours.controls import avatar_class, tally_controls, tally_form
from spritewise.learning.rules.behaviours.lifecycle import brood_of, last_age, tally_lifecycle, with_spawning
from spritewise.learning.rules.behaviours.motion import (
    LEVEL,
    moves_by_itself,
    set_off,
    tally_motion,
    with_motion,
)
from spritewise.learning.rules.behaviours.spreading import spread_by, with_spreading
from spritewise.learning.rules.behaviours.steering import Odds
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.theory import ClassModel, is_straight
from spritewise.learning.rules.contacts.vocabulary import vocabulary
from spritewise.learning.rules.evidence.history import Change, classes_in, distinct, sample, within
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, have_met, label
from spritewise.learning.rules.roles import infer_parts
from spritewise.learning.rules.state.numbering import MOST_CLASSES
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology import Behaviour
from spritewise.rules.simulator.compiled import HITS, MAX_CLASSES, Rows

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


def tally_classes(tallies: Tallies, frame: Frame, sprites: Rows) -> bool:
    """Tally the classes of ``sprites``, and of the frame's resources and events. Gives whether any is new."""
    known = len(tallies.category.kinds()) + len(tallies.most_held.kinds())
    for kind, category, _ in distinct(sprites[:, CLASS], sprites[:, CATEGORY]):
        tallies.category.add(kind, category)
    # These classes may never show as sprites, so their categories are only a guess.
    implied = [(kind, Category.RESOURCE) for kind in frame.resources]
    for fired, active, passive, _ in _events(frame):
        implied += [(active, Category.FROM_AVATAR if fired else Category.AVATAR), (passive, Category.STATIC)]
    for kind, category in implied:
        if not tallies.category.of(kind):
            tallies.category.add(kind, int(category), amount=0.5)
    for kind, amount in frame.resources.items():
        tallies.most_held.reach(kind, amount)
    return len(tallies.category.kinds()) + len(tallies.most_held.kinds()) > known


def _events(frame: Frame) -> list[tuple[int, ...]]:
    """Each sort of event: whether its active side was fired, the two classes, and a count."""
    return distinct(*frame.events[:, FROM_AVATAR : PASSIVE_CLASS + 1].T)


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


def tally_change(tallies: Tallies, change: Change) -> set[tuple[int, int]]:
    """Tally one tick. Gives the pairs of classes that were seen to meet for the first time."""
    tally_motion(tallies, change)
    tally_lifecycle(tallies, change)
    tally_controls(tallies, change)
    rows = change.after.rows
    arrivals = np.concatenate([change.later[change.moved], np.arange(change.survivors, len(rows))])
    arrivals = arrivals[
        sample(rows[arrivals, CLASS], change.affordable(CONFIG.meeting_comparisons), change.tick)
    ]
    meeting = within(rows[arrivals], rows, change.block)
    meeting[np.arange(len(arrivals)), arrivals] = False
    first, second = np.nonzero(meeting)
    codes = np.bincount(rows[arrivals[first], CLASS] * MAX_CLASSES + rows[second, CLASS])
    pairs = {divmod(code, MAX_CLASSES) for code in np.flatnonzero(codes).tolist()}
    pairs |= {(active, passive) for _, active, passive, _ in _events(change.transition.after)}
    change.met = pairs
    novel = {pair for pair in pairs if not have_met(tallies, *pair)}
    for a, b in sorted(pairs):
        tallies.met.add(a, b)
    _tally_trials(tallies, change)
    return novel


def _tally_trials(tallies: Tallies, change: Change) -> None:
    """Tally what the avatar touched in which form and with what stock, and what it pushed things against."""
    if change.avatar is None:
        return
    before, after = change.transition.before, change.transition.after
    form = int(change.avatar[CLASS])
    reacted = _touched(after)
    beneath = change.after.rows[:0]
    if change.next_avatar is not None and change.next_avatar[CLASS] == form:
        beneath = change.after.rows[within(change.next_avatar[None], change.after.rows, change.block)[0]]
    for kind in sorted({*reacted, *classes_in(beneath)}):
        tallies.touched.add(form, kind)
        for resource, amount in before.resources.items():
            tallies.touched_with.reach(kind, amount, resource)
    for fired, _, kind, _ in _events(after):
        if fired:
            tallies.struck.reach(kind, 1)
            rows = change.after.rows
            hits = int(rows[rows[:, CLASS] == kind, HITS].max(initial=0))
            tallies.outlasts.reach(kind, min(hits, CONFIG.most_hits))
    gone = [kind for kind in tallies.rim.kinds() if not change.census[kind] and tallies.deaths.of(kind)]
    for kind in reacted:
        tallies.reacts.reach(kind, 1)
        for other in gone:
            tallies.touched_without.reach(kind, 1, other)
        for resource, amount in before.resources.items():
            tallies.reacts_to.add(kind, resource, amount)
    if change.next_avatar is not None:
        rows = change.before.rows
        entered = (rows[:, X : Y + 1] == change.next_avatar[X : Y + 1]).all(axis=1)
        entered[change.moved] = False
        for kind in classes_in(rows[entered]):
            tallies.overrun.reach(kind, 1)
    if reacted and (step := change.transition.action.step) != (0, 0):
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


def count_trials(tallies: Tallies) -> float:
    """A number that grows whenever a contact is tried for the first time, or with a larger stock."""
    tried = (tallies.touched, tallies.touched_without, tallies.pushed_at)
    firsts: float = sum(len(sums.of(kind)) for sums in tried for kind in sums.kinds())
    firsts += sum(map(tallies.outlasts.total, tallies.outlasts.kinds()))
    tools = [kind for kind in tallies.met.kinds() if tallies.category.commonest(kind) != (Category.NPC,)]
    firsts += sum(len(tallies.met.of(kind)) for kind in tools)
    return firsts + sum(tallies.touched_with.total(kind) for kind in tallies.reacts.kinds())


def infer_class_model(tallies: Tallies, odds: Odds) -> ClassModel:
    kinds = tallies.category.kinds()
    children = {kind: brood for kind in kinds if (brood := brood_of(tallies, kind))}
    known = {kind: heeded(_infer(tallies, kind, children, odds), tallies.edition) for kind in kinds}
    numbered = [known.get(kind) or SpriteClass(label(kind)) for kind in range(max(kinds, default=1) + 1)]
    classes = _grouped(numbered, tallies.edition)
    turning = [kind for kind in kinds if len(tallies.heading.of(kind)) > 1]
    return ClassModel(
        classes,
        infer_parts(tallies, classes),
        tuple(label(kind) for kind in tallies.most_held.kinds()),
        sum(1 << kind for kind in turning if is_straight(classes[kind].traits(tallies.edition))),
        tallies.edition,
    )


def _grouped(numbered: list[SpriteClass], edition: Edition) -> tuple[SpriteClass, ...]:
    """Add the groups. A hunter of KIN has named as its parent the class that is there with the player."""
    hunted = {sprite.parent for sprite in numbered if sprite.stype == KIN}
    room = len(numbered) < MOST_CLASSES and bool(hunted or vocabulary(edition).random_transforms)
    classes = [
        replace(sprite, parent=None, stype=KIN if room else PLAYER) if sprite.stype == KIN else sprite
        for sprite in numbered
    ]
    classes.append(SpriteClass(PLAYER))
    members = {*hunted, PLAYER} if hunted and room else set()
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
    return SpriteClass.of(sprite.name, sprite.behaviour, sprite.parent, kept)


def _lifetime(tallies: Tallies, kind: int) -> int | None:
    """Whatever spreads also expires, if later than any has been seen to."""
    age, oldest = last_age(tallies, kind), max(tallies.outlives.total(kind), tallies.lasts.total(kind))
    return int(oldest) + 1 if age is None and spread_by(tallies, kind) is not None else age


def _infer(tallies: Tallies, kind: int, children: dict[int, list[int]], odds: Odds) -> SpriteClass:
    category = Category((tallies.category.commonest(kind) or (Category.STATIC,))[0])
    if tallies.most_held.of(kind):
        category = Category.RESOURCE
    if category is Category.AVATAR:
        return replace(avatar_class(tallies, kind), parent=PLAYER)
    makers = [maker for maker, brood in children.items() if kind in brood]
    makers += [maker for maker in tallies.spreads.kinds() if spread_by(tallies, maker) == kind]
    fired = category is Category.FROM_AVATAR
    only_child = [kind] in children.values()
    updated_at_birth = fired or any(maker > kind for maker in makers)
    sprite = SpriteClass(
        label(kind),
        _STILL[category],
        singleton=True if (only_child or fired) and tallies.most.total(kind) <= 1 else None,
        limit=UNCAPPED if category is Category.RESOURCE else None,
        portal=True if category is Category.PORTAL else None,
    )
    if moves_by_itself(tallies, kind):
        sprite = with_motion(tallies, kind, sprite, odds)
        scatters = any(len(set_off(tallies, kind, source)) > 1 for source in (*makers, LEVEL))
        if sprite.behaviour is Behaviour.MISSILE and sprite.orientation is None and scatters and not fired:
            sprite = replace(sprite, behaviour=Behaviour.RANDOM_MISSILE)
        age = last_age(tallies, kind)
        if sprite.behaviour is Behaviour.MISSILE and age and (age,) in tallies.fades_at.of(kind):
            sprite = replace(sprite, options=(("timeToLive", age + updated_at_birth),))
    elif (
        category is not Category.RESOURCE
        and kind not in children
        and (age := _lifetime(tallies, kind)) is not None
    ):
        flicker = replace(sprite, behaviour=Behaviour.FLICKER, limit=max(age - 1 + updated_at_birth, 0))
        return with_spreading(tallies, kind, flicker)
    elif fired and tallies.outlives.total(kind):
        sprite = replace(sprite, behaviour=Behaviour.PASSIVE)
    can_spawn = not sprite.speed or sprite.behaviour in (Behaviour.BOMBER, Behaviour.RANDOM_NPC)
    return with_spawning(tallies, kind, sprite, children[kind]) if kind in children and can_spawn else sprite
