"""What the actions do to each form of the avatar."""

from dataclasses import replace

from spritewise.frames import Action, Category, Frame
from spritewise.frames.frame import ACTIVE_CLASS, CATEGORY, CLASS, FROM_AVATAR, X, Y
from spritewise.learning.rules.behaviours.motion import speed_of
from spritewise.learning.rules.evidence.history import AGE, FACES, SINCE, Change, direction_of
from spritewise.learning.rules.evidence.tallies import Notes, label
from spritewise.rules.model import Behaviour, Direction, SpriteClass
from spritewise.rules.simulator.layout import NONE, NOWHERE

_LONGEST_WAIT = 9
MOST_STOCK = 50  # Larger stocks are noted as this, which keeps the notes small.


def note_form(notes: Notes, frame: Frame) -> None:
    """Note a form of the avatar as it first appears."""
    if (avatar := frame.avatar) is not None and not frame.over:
        notes.add("actions", int(avatar[CLASS]), *map(int, frame.actions))
        notes.add("first faces", int(avatar[CLASS]), direction_of(*frame.facing))


def note_controls(notes: Notes, change: Change) -> None:
    old, new, after = change.avatar, change.next_avatar, change.transition.after
    if old is None or new is None:
        return
    form, action, facing = int(old[CLASS]), change.transition.action, int(change.before.facts[FACES])
    if action is Action.USE:
        _note_use(notes, change, form)
    if after.over:
        return
    if new[CLASS] != form:
        note_form(notes, after)
    dx, dy = int(new[X] - old[X]), int(new[Y] - old[Y])
    heading, length = direction_of(dx, dy), abs(dx) + abs(dy)
    wish = NOWHERE if action is Action.USE else int(action)
    touched = bool((after.events[:, FROM_AVATAR] == 0).any())
    gap = _LONGEST_WAIT if old[SINCE] == NONE else min(int(old[SINCE]) + 1, _LONGEST_WAIT)
    if heading and length <= 2 * change.block and (heading == wish or (heading == facing and not touched)):
        notes.add("step", form, change.block, length)
        notes.add("obeys" if heading == wish else "drifts", form, gap)
        if facing and wish not in (facing, NOWHERE):
            notes.add("swerves" if heading == wish else "ignores", form)
    elif not length and wish and (touched or _is_at_edge(change, action)):
        if wish == facing or not facing:
            new[SINCE] = 0  # A step that is undone still uses up the wait.
    elif not length and wish and facing not in (wish, NOWHERE):
        if direction_of(*after.facing) == wish:
            notes.add("turns", form)
    elif not length and old[AGE]:
        notes.add("refuses" if wish else "rests", form, gap)


def _is_at_edge(change: Change, action: Action) -> bool:
    assert change.avatar is not None
    frame = change.transition.before
    x, y = (int(change.avatar[axis]) + sign for axis, sign in zip((X, Y), action.step, strict=True))
    return not (0 <= x <= (frame.columns - 1) * frame.block and 0 <= y <= (frame.rows - 1) * frame.block)


def _note_use(notes: Notes, change: Change, form: int) -> None:
    before, after = change.transition.before, change.transition.after
    busy = bool((before.sprites[:, CATEGORY] == Category.FROM_AVATAR).any())
    shots = change.born[change.born[:, CATEGORY] == Category.FROM_AVATAR, CLASS].tolist()
    if not busy:  # A shot that dies as it is fired shows only in the events.
        shots += after.events[after.events[:, FROM_AVATAR] == 1, ACTIVE_CLASS].tolist()
    notes.add("uses", form)
    if busy:
        notes.add("uses again", form)
    if shots:
        notes.add("fires", form, shots[0])
    for kind in notes.kinds("most held"):
        held = before.resources.get(kind, 0)
        if shots:
            notes.add("pays", form, kind, max(held - after.resources.get(kind, 0), 0))
        if shots or not busy:
            notes.add("fires with" if shots else "misfires with", form, kind, min(held, MOST_STOCK))


def avatar_class(notes: Notes, form: int) -> SpriteClass:
    """The control scheme that fits a form. What it has not shown yet is taken from the other forms."""
    relatives = [form, *sorted(notes.kinds("actions"), key=lambda other: -notes.total("exposure", other))]

    def first_with(*topics: str) -> int:
        return next((other for other in relatives if any(notes.of(t, other) for t in topics)), form)

    actions = notes.commonest("actions", form) or notes.commonest("actions", relatives[-1]) or ()
    (facing,) = notes.commonest("first faces", form) or (NOWHERE,)
    sprite = SpriteClass(
        label(form),
        Behaviour.MOVING_AVATAR,
        speed=speed_of(notes, first_with("step")) or 1.0,
        cooldown=_cooldown(notes, first_with("obeys")),
        orientation=Direction(facing) if facing else None,
    )
    if Action.USE in actions:
        sprite = _armed(notes, first_with("fires"), sprite)
    if Action.UP not in actions:
        return replace(sprite, behaviour=Behaviour.FLAK_AVATAR)
    if not facing:
        return sprite
    if Action.USE not in actions and notes.total("drifts", form) > notes.total("rests", form):
        # A game's only form must be steerable. Thinking otherwise, a planner would never try.
        benefit = len(notes.kinds("actions")) == 1
        steers = notes.total("swerves", form) + benefit > notes.total("ignores", form)
        return replace(sprite, behaviour=Behaviour.ONGOING_AVATAR if steers else Behaviour.MISSILE_AVATAR)
    known = first_with("turns", "swerves")
    lead = notes.total("turns", known) - notes.total("swerves", known)
    behaviour = Behaviour.SHOOT_AVATAR if Action.USE in actions else Behaviour.ORIENTED_AVATAR
    return replace(sprite, behaviour=behaviour, rotate_in_place=lead > 0 if lead else Action.USE in actions)


def _cooldown(notes: Notes, form: int) -> int:
    """One more than the longest gap after which a step was refused more often than any so soon was made."""
    obeyed, refused = notes.of("obeys", form), notes.of("refuses", form)
    early = [
        gap
        for gap, count in refused.items()
        if count > 1 + sum(n for sooner, n in obeyed.items() if sooner <= gap) and gap[0] < _LONGEST_WAIT
    ]
    return max(early, default=(0,))[0] + 1


def _armed(notes: Notes, form: int, sprite: SpriteClass) -> SpriteClass:
    shot = notes.commonest("fires", form)
    if shot is None:
        return sprite
    sprite = replace(sprite, stype=label(shot[0]))
    for (kind, cost), count in notes.of("pays", form).items():
        if cost and count > 0.6 * notes.total("fires", form):
            least = min(held for ammo, held in notes.of("fires with", form) if ammo == kind)
            short = [held for ammo, held in notes.of("misfires with", form) if ammo == kind and held < least]
            floor = max(short, default=0) if cost > 1 else 0
            return replace(sprite, ammo=label(kind), ammo_cost=cost, min_ammo=floor)
    return sprite
