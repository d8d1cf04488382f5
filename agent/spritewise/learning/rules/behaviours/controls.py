"""What the actions do to each form of the avatar."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from spritewise.frames import Action, Category, Edition, Frame
from spritewise.frames.frame import ACTIVE_CLASS, CATEGORY, CLASS, FROM_AVATAR, LAST_TICK, X, Y
from spritewise.learning.rules.behaviours.actions import controls_of, wished_step
from spritewise.learning.rules.behaviours.motion import is_drifting, speed_of
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, direction_of, within
from spritewise.learning.rules.evidence.tallies import Sums, Tallies, label
from spritewise.rules.model import Options, SpriteClass
from spritewise.rules.ontology import Avatar, Direction
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import NOWHERE, WEAPON_KEYS, Drive
from spritewise.rules.simulator.compiled import AGE, FACES, NONE, SINCE

_NEVER = LAST_TICK + 1
"""The gap before a form's first step."""


def tally_form(tallies: Tallies, frame: Frame) -> None:
    """Tally a form of the avatar as it first appears."""
    if (avatar := frame.avatar) is not None and not frame.over:
        tallies.actions.add(int(avatar[CLASS]), *map(int, frame.actions))
        tallies.first_faces.add(int(avatar[CLASS]), direction_of(*frame.facing))
        if CONVENTIONS[frame.framework].has_health:
            health = (max(each, 0) for each in (frame.health, frame.max_health, frame.health_limit))
            tallies.first_health.add(int(avatar[CLASS]), *health)


def tally_controls(tallies: Tallies, change: Change) -> None:
    old, new, after = change.avatar, change.next_avatar, change.transition.after
    if old is None or new is None:
        return
    form, action, facing = int(old[CLASS]), change.transition.action, int(change.before.facts[FACES])
    if action is Action.USE:
        _tally_use(tallies, change, form)
    for kind, category, x, y in change.born[: CONFIG.most_studied, CLASS : Y + 1].tolist():
        if category == Category.FROM_AVATAR and action not in (Action.USE, Action.NIL):
            tallies.fires_on.add(form, int(action), kind)
        elif category != Category.AVATAR and (x, y) == tuple(old[X : Y + 1]) != tuple(new[X : Y + 1]):
            tallies.trails.add(form, kind)
    if after.over:
        return
    if after.health:
        tallies.most_health.reach(0, after.health)
    if new[CLASS] != form:
        tally_form(tallies, after)
    dx, dy = int(new[X] - old[X]), int(new[Y] - old[Y])
    heading, length = direction_of(dx, dy), abs(dx) + abs(dy)
    wish = direction_of(*wished_step(tallies, change.transition))
    touched = 0 in after.events[:, FROM_AVATAR].tolist()
    carried = touched and within(old[None], change.before.rows[change.moved], 2 * change.block).sum() > 1
    gap = _NEVER if old[SINCE] == NONE else int(old[SINCE]) + 1
    if heading and length <= 2 * change.block and (heading == wish or (heading == facing and not carried)):
        tallies.step.add(form, change.block, length)
        (tallies.obeys if heading == wish else tallies.drifts).add(form, gap)
        if facing and wish not in (facing, NOWHERE):
            (tallies.swerves if heading == wish else tallies.ignores).add(form)
    elif not length and wish and (touched or _is_at_edge(change, Action(wish))):
        if (wish == facing or not facing) and gap >= (_cooldown(tallies, form) or 1):
            new[SINCE] = 0  # A step that is undone still uses up the wait.
    elif not length and wish and facing not in (wish, NOWHERE):
        if direction_of(*after.facing) == wish:
            tallies.turns.add(form)
    elif not length and old[AGE] and (wish or not (touched or _is_at_edge(change, Action(facing)))):
        (tallies.refuses if wish else tallies.rests).add(form, gap)


def _is_at_edge(change: Change, action: Action) -> bool:
    assert change.avatar is not None
    frame = change.transition.before
    x, y = (int(change.avatar[axis]) + sign for axis, sign in zip((X, Y), action.step, strict=True))
    return not (0 <= x <= (frame.columns - 1) * frame.block and 0 <= y <= (frame.rows - 1) * frame.block)


def _tally_use(tallies: Tallies, change: Change, form: int) -> None:
    before, after = change.transition.before, change.transition.after
    busy = bool((before.sprites[:, CATEGORY] == Category.FROM_AVATAR.value).any())
    busy |= any(change.census[kind] for (kind,) in tallies.fires.of(form))
    shots = change.born[change.born[:, CATEGORY] == Category.FROM_AVATAR.value, CLASS][:1].tolist()
    if not busy:  # A shot that dies as it is fired shows only in the events.
        shots += after.events[after.events[:, FROM_AVATAR] == 1, ACTIVE_CLASS][:1].tolist()
    if not shots:  # What the avatar lays down shows in its own category.
        assert change.avatar is not None
        ahead = change.avatar[X : Y + 1] + np.multiply(before.facing, change.block)
        laid = (change.born[:, X : Y + 1] == ahead).all(axis=1) & (
            change.born[:, CATEGORY] != Category.AVATAR.value
        )
        shots = change.born[laid, CLASS][:1].tolist()
    tallies.uses.add(form)
    if busy:
        tallies.uses_again.add(form)
    if shots:
        tallies.fires.add(form, shots[0])
    for kind in tallies.most_held.kinds():
        held = before.resources.get(kind, 0)
        if shots:
            tallies.pays.add(form, kind, max(held - after.resources.get(kind, 0), 0))
        if shots or not busy:
            (tallies.fires_with if shots else tallies.misfires_with).add(form, kind, held)


def avatar_class(tallies: Tallies, form: int) -> SpriteClass:
    """The control scheme that fits a form. What it has not shown yet is taken from the other forms."""
    relatives = [form, *sorted(tallies.actions.kinds(), key=lambda other: -tallies.exposure.total(other))]

    def first_with(*topics: Sums) -> int:
        return next((other for other in relatives if any(topic.of(other) for topic in topics)), form)

    actions = tallies.actions.commonest(form) or tallies.actions.commonest(relatives[-1]) or ()
    (facing,) = tallies.first_faces.commonest(form) or (NOWHERE,)
    sprite = SpriteClass(
        label(form),
        speed=speed_of(tallies, first_with(tallies.step)) or 1.0,
        cooldown=_cooldown(tallies, first_with(tallies.obeys)),
        orientation=Direction(facing) if facing else None,
        options=_health(tallies, first_with(tallies.first_health)),
    )
    if Action.USE in actions:
        sprite = _armed(tallies, first_with(tallies.fires), sprite)
    if max(actions, default=0) > Action.USE:
        sprite = replace(sprite, controls=controls_of(tallies, actions))
        if facing and not {*actions} & {*range(Action.USE)}:
            return replace(sprite, behaviour=Avatar.ORIENTED, rotate_in_place=True)
    drive = Drive.TURN if facing and Action.UP in actions and Action.LEFT in actions else Drive.WALK
    if drive is Drive.TURN and is_drifting(tallies, form):
        # A form can be steered until it shows otherwise, or a planner would never try.
        drive = Drive.CRUISE if tallies.swerves.total(form) >= tallies.ignores.total(form) else Drive.FLY
    trail = tallies.trails.commonest(form)
    if trail and drive >= Drive.FLY and tallies.trails.of(form)[trail] > tallies.step.total(form) / 2:
        drive, options = Drive.SWERVE, (("spawnBehind", label(trail[0])),)
        sprite = replace(sprite, options=tuple(sorted(sprite.options + options)))
    if tallies.fires_on.total(form) > tallies.step.total(form):
        drive, sprite = Drive.STAND, replace(sprite, stype=_keyed_weapons(tallies, form))
    behaviour, drive = _scheme(tallies.edition, actions, drive)
    if drive is not Drive.TURN:
        return replace(sprite, behaviour=behaviour)
    known = first_with(tallies.turns, tallies.swerves)
    lead = tallies.turns.total(known) - tallies.swerves.total(known)
    return replace(sprite, behaviour=behaviour, rotate_in_place=lead > 0 if lead else Action.USE in actions)


@lru_cache
def _scheme(edition: Edition, actions: tuple[int, ...], drive: Drive) -> tuple[Avatar, Drive]:
    """The kind of avatar that is nearest to having these actions, and then this drive."""
    keys = sum(1 << action for action in actions if action <= Action.USE)
    kinds = {
        word: word.lowered({}, edition) for word in Avatar if word.spec.lower and word.spec.since <= edition
    }
    best = min(kinds, key=lambda word: ((kinds[word].actions ^ keys).bit_count(), kinds[word].drive != drive))
    return best, kinds[best].drive


def _keyed_weapons(tallies: Tallies, form: int) -> str:
    """In the order of their keys. A key that has not fired yet is given the next one's."""
    shots = {key[0]: key[1] for key in tallies.fires_on.of(form)}
    shots |= {int(Action.USE): shot for (shot,) in tallies.fires.of(form)}
    weapons: list[int] = []
    for key in reversed(WEAPON_KEYS):
        weapons += [shots[key]] if key in shots else weapons[-1:]
    return ",".join(map(label, reversed(weapons)))


def _health(tallies: Tallies, form: int) -> Options:
    """An avatar that starts with none needs a maximum, to show that it can have some.

    The limit is always given, so that an exported game is never read as one of 2015.
    """
    points, peak, limit = tallies.first_health.commonest(form) or (0, 0, 0)
    peak = peak or int(tallies.most_health.total(0))
    values = {"healthPoints": points, "maxHealthPoints": peak * (peak != points)}
    return (*((key, value) for key, value in values.items() if value), ("limitHealthPoints", limit))


def _cooldown(tallies: Tallies, form: int) -> int | None:
    """One more than the longest gap after which a step was refused more often than any so soon was made.

    None if there is no such gap: in 2015 a cooldown of 1 would keep a walking avatar from being carried.
    """
    obeyed, refused = tallies.obeys.of(form), tallies.refuses.of(form)
    early = [
        gap
        for gap, count in refused.items()
        if count > 1
        and gap[0] < _NEVER
        and count > 1 + sum(n for sooner, n in obeyed.items() if sooner <= gap)
    ]
    return max(early)[0] + 1 if early and max(early)[0] else None


def weapon_of(tallies: Tallies, form: int) -> int | None:
    """One birth ahead of the avatar may be a coincidence, unless it shows as fired."""
    if (shot := tallies.fires.commonest(form)) is None:
        return None
    is_fired = (Category.FROM_AVATAR,) in tallies.category.of(shot[0])
    return shot[0] if is_fired or tallies.fires.of(form)[shot] > 1 else None


def _armed(tallies: Tallies, form: int, sprite: SpriteClass) -> SpriteClass:
    if (shot := weapon_of(tallies, form)) is None:
        return sprite
    sprite = replace(sprite, stype=label(shot))
    for (kind, cost), count in tallies.pays.of(form).items():
        if cost and 2 * count > tallies.fires.total(form):  # Pickups hide some payments.
            least = min(held for ammo, held in tallies.fires_with.of(form) if ammo == kind)
            short = [held for ammo, held in tallies.misfires_with.of(form) if ammo == kind and held < least]
            floor = max(short, default=0) if cost > 1 else 0
            return replace(sprite, ammo=label(kind), ammo_cost=cost, min_ammo=floor)
    return sprite
