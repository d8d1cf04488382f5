"""What a first look has to show: what the actions do, and which classes move."""

import numpy as np

from spritewise.frames import Action, Category, Frame
from spritewise.frames.frame import CATEGORY, CLASS
from spritewise.learning.rules.behaviours.actions import classes_ahead, still_actions
from spritewise.learning.rules.behaviours.controls import weapon_of
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import classes_in
from spritewise.learning.rules.evidence.tallies import Tallies

_STEPS = 2
"""So many ticks show whether a class moves, and so many of its steps how."""


def untried_action(tallies: Tallies, frame: Frame, at_leisure: bool) -> Action | None:
    """Try USE until it has fired something: twice in each form, and again with each new stock.

    ``at_leisure``, then try it with a shot still about, since the rules allow only one until they see two.
    A form that has a facing also pauses after a step, to see whether it goes on by itself. So does any,
    while a new class could be a crate or a lorry.
    """
    if frame.avatar is None:
        return Action.NIL
    form = int(frame.avatar[CLASS])
    if (further := _untried_further(tallies, frame, at_leisure)) is not None:
        return further
    undecided = frame.facing != (0, 0) and not (tallies.drifts.of(form) or tallies.rests.of(form))
    if undecided and frame.last_action.step == frame.facing and 0 < tallies.obeys.total(form) < CONFIG.few:
        return Action.NIL
    uses = tallies.uses.total(form)
    if weapon_of(tallies, form) is not None:
        due = at_leisure and not tallies.uses_again.of(form) and uses < _STEPS * CONFIG.few
    else:
        news = any(stock not in tallies.misfires_with.of(form) for stock in frame.resources.items())
        due = uses < _STEPS * (1 + bool(tallies.fires.of(form))) or (news and uses < CONFIG.most_hits)
    if due and Action.USE in frame.actions:
        return Action.USE
    if frame.tick < _STEPS:
        counts = np.bincount(frame.sprites[frame.sprites[:, CATEGORY] == Category.MOVABLE, CLASS]).tolist()
        if any(tallies.exposure.total(kind) < _STEPS * count for kind, count in enumerate(counts)):
            return Action.NIL
    return None


def _untried_further(tallies: Tallies, frame: Frame, at_leisure: bool) -> Action | None:
    """Each once. One that has done nothing is tried facing nothing and, ``at_leisure``, with each stock."""
    for action in still_actions(tallies, frame):
        assert frame.avatar is not None
        if not any((action,) in sums for sums in tallies.reached.by_class.values()):
            return action
        if classes_ahead(frame) == [form := int(frame.avatar[CLASS])]:
            new_stock = any((action, stock) not in tallies.reached_with.of(form) for stock in frame.resources)
            if tallies.reached.of(form).get((action,), 0) < _STEPS or (new_stock and at_leisure):
                return action
    return None


def has_seen_motion(tallies: Tallies, frame: Frame) -> bool:
    """Whether the classes of a frame have had time to show how they move."""
    creatures = classes_in(frame.sprites[frame.sprites[:, CATEGORY] == Category.NPC])
    return frame.tick > _STEPS and all(tallies.gap.total(kind) >= _STEPS for kind in creatures)
