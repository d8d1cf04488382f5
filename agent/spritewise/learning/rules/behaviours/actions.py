"""What an environment's further actions do to the avatar, and what each has been tried on."""

from collections import Counter

import numpy as np

from spritewise.frames import Action, Category, Frame, Transition
from spritewise.frames.frame import CATEGORY, CLASS, X
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import Change, classes_in, direction_of
from spritewise.learning.rules.evidence.tallies import Tallies
from spritewise.rules.ontology.primitives import CONTROL_STEPS, RIGHT, Control, Controls
from spritewise.rules.simulator.compiled import Rows


def control_of(tallies: Tallies, action: int) -> Control:
    """It is the same for every form. Of two that fit alike, that which goes by the facing is taken."""
    seen = Counter[int]()
    for sums in tallies.controls.by_class.values():
        for (pressed, control), times in sums.items():
            if pressed == action:
                seen[control] += int(times)
    stays = seen.pop(Control.STAY, 0)
    best = max(seen, key=lambda control: (seen[control], control), default=Control.STAY)
    return Control(best) if seen[best] * CONFIG.few >= stays else Control.STAY


def controls_of(tallies: Tallies, actions: tuple[int, ...]) -> Controls:
    further = range(Action.USE + 1, max(actions, default=0) + 1)
    return Controls(sum(1 << each for each in actions), tuple(control_of(tallies, each) for each in further))


def step_of(tallies: Tallies, action: Action, facing: tuple[int, int]) -> tuple[int, int]:
    """The cells by which an action means to move the avatar."""
    if action <= Action.USE:
        return action.step
    if (control := control_of(tallies, action)) < len(CONTROL_STEPS):
        return CONTROL_STEPS[control]
    sign = (control is Control.FORWARD) - (control is Control.BACKWARD)
    return sign * facing[0], sign * facing[1]


def way_of(tallies: Tallies, action: Action, facing: tuple[int, int]) -> tuple[int, int]:
    """The step that an action takes, or the facing that it turns to."""
    if action > Action.USE and any(facing) and (turn := control_of(tallies, action) - Control.FORWARD) > 0:
        return CONTROL_STEPS[(direction_of(*facing) - 1 + turn) % RIGHT + 1]
    return step_of(tallies, action, facing)


def wished_step(tallies: Tallies, transition: Transition) -> tuple[int, int]:
    return step_of(tallies, transition.action, transition.before.facing)


def still_actions(tallies: Tallies, frame: Frame) -> list[Action]:
    """The further actions that neither move the avatar nor turn it. They may act on the cell ahead."""
    return [each for each in frame.actions if each > Action.USE and not control_of(tallies, each)]


def rows_ahead(sprites: Rows, facing: tuple[int, int], block: int) -> list[int]:
    """The rows of the cell that the avatar faces."""
    mine = sprites[sprites[:, CATEGORY] == Category.AVATAR.value]
    if not len(mine) or facing == (0, 0):
        return []
    cell = mine[-1, X : X + 2] + np.multiply(facing, block)
    return list(np.flatnonzero((sprites[:, X : X + 2] == cell).all(axis=1)).tolist())


def classes_ahead(frame: Frame) -> list[int]:
    """The avatar's own class stands for an empty cell, and for none."""
    assert frame.avatar is not None
    rows = rows_ahead(frame.sprites, frame.facing, frame.block)
    return classes_in(frame.sprites[rows]) or [int(frame.avatar[CLASS])]


def tally_action(tallies: Tallies, change: Change) -> None:
    before, after, action = change.transition.before, change.transition.after, change.transition.action
    if action <= Action.USE or change.avatar is None:
        return
    form, ahead = int(change.avatar[CLASS]), classes_ahead(before)
    for kind in ahead:
        tallies.reached.add(kind, int(action))
        for resource in before.resources:
            tallies.reached_with.add(kind, int(action), resource)
    if change.next_avatar is None:
        return
    step = tuple(((change.next_avatar - change.avatar)[X : X + 2] // change.block).tolist())
    turn = (direction_of(*after.facing) - direction_of(*before.facing)) % RIGHT
    if step in CONTROL_STEPS[1:]:
        tallies.controls.add(form, int(action), CONTROL_STEPS.index(step))
        for control, sign in ((Control.FORWARD, 1), (Control.BACKWARD, -1)):
            if step == (sign * before.facing[0], sign * before.facing[1]):
                tallies.controls.add(form, int(action), int(control))
    elif turn or ahead == [form]:
        tallies.controls.add(form, int(action), Control.FORWARD + turn if turn else int(Control.STAY))
