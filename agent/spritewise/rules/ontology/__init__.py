"""VGDL's words, each defined once, and the primitives that they are lowered to."""

from spritewise.rules.ontology.avatars import Avatar
from spritewise.rules.ontology.behaviours import Behaviour
from spritewise.rules.ontology.effects import Effect
from spritewise.rules.ontology.endings import Termination
from spritewise.rules.ontology.parameters import Direction

BEHAVIOURS: dict[str, Behaviour | Avatar] = {word.value: word for word in (*Behaviour, *Avatar)}
"""All that a class can be, by its word."""

__all__ = ["BEHAVIOURS", "Avatar", "Behaviour", "Direction", "Effect", "Termination"]
