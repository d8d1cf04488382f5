"""What no frame shows. One rule writes it and another reads it, and a theory has it only while that pays.

A meeting writes a counter, which a guard reads (``Clause.writers``), or a *sign*, which an ending counts.
A *source* writes the births that nothing in view explains, and an ending may count it too.
"""

from dataclasses import replace

from spritewise.learning.rules.evidence.tallies import Tallies, is_shown, kinds_named, label, number
from spritewise.learning.rules.theory.clauses import clause
from spritewise.learning.rules.theory.endings import Meeting, in_view
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import arriving
from spritewise.rules.model import Ending, SpriteClass
from spritewise.rules.ontology import Behaviour, Termination
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.primitives import Op, Step
from spritewise.rules.simulator.compiled import MAX_CLASSES

SIGNS = ("defeat", "victory")
"""What to call the two classes that follow the model's own, if a meeting ends the game."""


def may_hide(model: ClassModel) -> bool:
    return CONVENTIONS[model.edition].hides_sprites and len(model.classes) + len(SIGNS) < MAX_CLASSES


def unearthed(theory: Theory, tallies: Tallies) -> int:
    """The mask of the classes that hidden sprites turn into."""
    made = {
        step.kind
        for each in theory.clauses
        if each.makes
        for step in each.effects
        if step.op is Op.BECOME and step.kind
        if not any(is_shown(tallies, kind) for kind in kinds_named(tallies, each.subjects(step)[0]))
    }
    return sum(1 << number(name) for name in made)


def sourced(theory: Theory, model: ClassModel, tallies: Tallies) -> int:
    """The mask of the classes that have a hidden source, whether or not it has been run into."""
    return arriving(theory.tweaks) | unearthed(theory, tallies) if may_hide(model) else 0


def with_signs(model: ClassModel, theory: Theory) -> tuple[ClassModel, Theory, tuple[Ending, ...]]:
    """As the simulator has them. No source is placed in its levels, so none is counted."""
    signs, endings = [label(len(model.classes) + won) for won in range(len(SIGNS))], []
    for cause in map(in_view, theory.endings):
        if isinstance(cause, Meeting):
            sign = clause(cause.first, cause.second, [Step(Op.CREATE, kind=signs[cause.win])])
            theory = theory.adding(sign, model)
            cause = Ending(Termination.MULTI_SPRITE_COUNTER, (signs[cause.win],), 1, cause.win)
        endings.append(cause)
    if any(isinstance(cause, Meeting) for cause in theory.endings):
        hidden = (
            SpriteClass(name, Behaviour.IMMOVABLE, singleton=True, options=(("hidden", True),))
            for name in signs
        )
        model = replace(model, classes=(*model.classes, *hidden))
    return model, theory, tuple(dict.fromkeys(endings))
