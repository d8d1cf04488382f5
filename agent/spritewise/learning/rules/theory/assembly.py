"""Puts what was learned together as one Rules value."""

from dataclasses import replace

from spritewise.learning.rules.theory.hidden import with_signs
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import with_tweaks
from spritewise.rules.model import Rules


def dynamics(model: ClassModel, theory: Theory) -> Rules:
    """All but the endings."""
    return Rules(
        with_tweaks(model, theory.tweaks),
        framework=model.edition,
        obstacles=model.obstacles,
        primitives=tuple(rule for each, once in theory.shadowed(model) for rule in each.lowered(once)),
        held=model.resources,
    )


def assemble(model: ClassModel, theory: Theory) -> Rules:
    model, theory, endings = with_signs(model, theory)
    return replace(dynamics(model, theory), endings=endings)
