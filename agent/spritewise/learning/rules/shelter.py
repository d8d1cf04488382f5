"""A stock that no frame shows, because it is gained and spent within one tick.

That is how a raft keeps the avatar from drowning. The rules need a class to name the stock by.
"""

from spritewise.frames import Category
from spritewise.learning.rules.behaviours import MOST_CLASSES
from spritewise.learning.rules.diagnosis import Diagnosis
from spritewise.learning.rules.notes import Notes, have_met, label
from spritewise.learning.rules.theory import Cast

SHELTER = MOST_CLASSES - 1
_FULL = 2


def suspect_shelter(notes: Notes, cast: Cast, found: Diagnosis) -> None:
    """Posit the stock, if the avatar's fate is unexplained where it has been on both a mover and ground."""
    if notes.kinds("most held") or notes.of("category", SHELTER):
        return
    for clue in found.clues:
        met = {cast.roles.get(label(kind)) for kind in clue.near if have_met(notes, found.form, kind)}
        if clue.kind == found.form and "missile" in met and met & {"terrain", "floor"}:
            notes.add("category", SHELTER, int(Category.RESOURCE), amount=0.5)
            notes.add("posited", SHELTER)
            notes.reach("most held", SHELTER, _FULL)
            return
