"""Puts what was learned together as one Rules value."""

from collections.abc import Sequence

from spritewise.learning.rules.contacts.theory import ClassModel, Theory, with_tweaks
from spritewise.learning.rules.contacts.vocabulary import vocabulary
from spritewise.learning.rules.endings import Cause, Meeting
from spritewise.learning.rules.evidence.tallies import label
from spritewise.rules.model import Ending, Rules, SpriteClass
from spritewise.rules.ontology import Behaviour, Termination

SIGNS = ("defeat", "victory")
"""What to call the two classes that follow the model's own, if a meeting ends the game."""


def assemble(model: ClassModel, theory: Theory, causes: Sequence[Cause]) -> Rules:
    """A meeting that ends the game makes a hidden sprite, which an ending counts."""
    classes, contacts = with_tweaks(model, theory.tweaks), list(theory.contacts())
    signs, words = [label(len(classes) + won) for won in range(len(SIGNS))], vocabulary(model.edition)
    endings = []
    for cause in causes:
        if isinstance(cause, Meeting):
            # It comes before either party is removed, and moves no other rule of its pair.
            pair = cause.first, cause.second
            ruled = (at for at, contact in enumerate(contacts) if {contact.first, contact.second} == {*pair})
            at = next(ruled, len(contacts))
            pair = (contacts[at].first, contacts[at].second) if at < len(contacts) else pair
            contacts.insert(at, words.rule(words.spawns, *pair, stype=signs[cause.win]))
            cause = Ending(Termination.MULTI_SPRITE_COUNTER, (signs[cause.win],), 1, cause.win)
        endings.append(cause)
    if any(isinstance(cause, Meeting) for cause in causes):
        hidden = (("hidden", True),)
        classes += tuple(
            SpriteClass(name, Behaviour.IMMOVABLE, singleton=True, options=hidden) for name in signs
        )
    return Rules(
        classes,
        tuple(contacts),
        tuple(dict.fromkeys(endings)),
        framework=model.edition,
        obstacles=model.obstacles,
    )
