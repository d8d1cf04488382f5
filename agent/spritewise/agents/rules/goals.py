"""What the agent can set out to do, and that as Rules for the planner to win."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from spritewise.frames.frame import LAST_TICK
from spritewise.rules.model import Ending, Rule, Rules, SpriteClass
from spritewise.rules.ontology import Behaviour, Termination
from spritewise.rules.ontology.primitives import Op, Step

_MARKER = "marker"
"""The class that a meeting makes when it is the goal."""


class Aim(Enum):
    WIN = "win in a known way"
    GUESS = "reach a count that no game has gone on from"
    TRY = "try a meeting"
    DARE = "try a meeting that may kill"
    SCORE = "score"
    LAST = "stay alive and gather score"
    WANDER = "go where it has never been"


class Goal(NamedTuple):
    aim: Aim
    target: Rule | Ending | None = None
    """A meeting under its guards, or a count."""
    hopes: tuple[Rule, ...] = ()
    """The uncertain rules that it counts on."""
    is_bold: bool = False
    """Whether it also counts on untried meetings to do nothing."""
    earlier: int = 0
    """How often its meeting has been brought about. Each time makes it another goal."""

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that are to meet, or are counted."""
        target = self.target
        return () if target is None else target.classes if isinstance(target, Ending) else target[:2]


def supposing(rules: Rules, early: Sequence[Rule], late: Iterable[Rule] = ()) -> Rules:
    """The ``early`` rules run after the last push, before a block can undo its meetings."""
    known = rules.lowered()
    pushes = [at for at, rule in enumerate(known) if any(step.op is Op.PUSH for step in rule.steps)]
    at = max(pushes, default=-1) + 1
    return replace(rules, contacts=(), primitives=(*known[:at], *early, *known[at:], *late))


def rules_for(rules: Rules, goals: Sequence[Goal], losses: Sequence[Ending]) -> Rules:
    """Rules that any of some goals of one aim wins, and nothing else. They have further ``losses``."""
    mark = Step(Op.CREATE, kind=_MARKER)
    events = [each._replace(steps=(*each.steps, mark)) for _, each, *_ in goals if isinstance(each, Rule)]
    endings = _endings(rules, goals[0], losses)
    primitives = supposing(rules, [*events, *goals[0].hopes]).primitives
    if events and primitives[0] != events[0]:  # An earlier rule may end a meeting before the pushes.
        primitives = (*events, *primitives)
    classes = (*rules.classes, SpriteClass(_MARKER, Behaviour.IMMOVABLE, singleton=True))
    return replace(rules, classes=classes, contacts=(), primitives=primitives, endings=endings)


def _endings(rules: Rules, goal: Goal, losses: Sequence[Ending]) -> tuple[Ending, ...]:
    """The first that holds decides. Only a dare is worth dying for, or a guess at what has lost so far."""
    known = [each for each in rules.endings if not each.win]
    if goal.aim is Aim.LAST:
        known = [each for each in rules.endings if each.win or each.kind is not Termination.TIMEOUT]
        win = Ending(Termination.TIMEOUT, limit=LAST_TICK, win=True)
    elif isinstance(goal.target, Ending):
        known, win = list(rules.endings) if goal.target in rules.endings else known, goal.target
    else:
        win = Ending(Termination.MULTI_SPRITE_COUNTER, (_MARKER,), 1, win=True)
    first = [each for each in known if goal.aim is not Aim.GUESS or not {*each.classes} & {*win.classes}]
    first += (each for each in losses if not {*each.classes} & {*win.classes})
    return tuple(dict.fromkeys((win, *known) if goal.aim is Aim.DARE else (*first, win, *known)))
