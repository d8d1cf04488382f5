"""What could be brought about from a frame, and how soon, by the estimate alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Budget, Frame, Outcome
from spritewise.planning.config import COST, OUTLOOK
from spritewise.planning.context import EMPTY_GAME, Context, Scene, empty_scene
from spritewise.planning.heuristic.consequences import Consequence, members, union
from spritewise.planning.heuristic.paths import note_terrain
from spritewise.planning.heuristic.subgoals import pursue
from spritewise.planning.heuristic.tables import MAX_OPERATORS, Operator, Tables, fill
from spritewise.rules.model import Ending, Rule, Rules
from spritewise.rules.ontology.primitives import UNBOUNDED, Drive, Op, Step, Test
from spritewise.rules.simulator import Hidden
from spritewise.rules.simulator.compiled import MAX_CLASSES, NONE, Machine, entry

_NEVER = len(OUTLOOK.chances) * COST.no_path
_DONE = 1 << MAX_CLASSES - 1
"""What the operator in question is said to create. No class of learned rules has that number."""


@entry
def _costs(m: Machine, h: Tables, costs: NDArray[np.float64]) -> None:
    """The cost of each candidate, as if it were one more of the game's."""
    note_terrain(m, h)
    known, last = h.n_operators, min(h.n_operators, MAX_OPERATORS - 1)
    h.n_operators = last + 1
    for k in range(h.n_candidates):
        h.operators[last] = h.candidates[k]
        costs[k] = pursue(m, h, 0, _DONE, 0, NONE, False)
    h.n_operators = known


class Prospect(NamedTuple):
    chance: float
    """That it can be brought about at all."""
    frames: float


class Outlook:
    """Call ``look`` first. Everything else is of that frame, which must have an avatar."""

    def __init__(self) -> None:
        self._context = Context(EMPTY_GAME, 0)
        self._analysed: object = None
        scene = empty_scene(self._context.world)
        self.look(EMPTY_GAME, scene.frame)
        self.prospects([])
        self.is_fatal(Action.NIL)

    def look(self, rules: Rules, frame: Frame, hidden: Hidden | None = None) -> None:
        context = self._context
        if rules != context.world.rules:
            context.world.set_rules(rules)
            context.forget()
        context.begin_move(Scene(frame, hidden or context.world.starting_hidden(frame)), Budget())
        if context.analysis is not self._analysed:
            self._analysed, self._operators = context.analysis, dict[Rule | Ending, list[Operator]]()
            self._read()

    def _read(self) -> None:
        game, abilities = self._context.analysis.game, self._context.analysis.abilities
        led = sum(1 << kind for kind, t in game.kinds if t.drive >= Drive.CHASE and t.targets & game.forms)
        self._handled = abilities.controlled | abilities.pushable | abilities.steerable | led
        self._made = before = 0
        while before != (caused := self._handled | self._made):
            before = caused
            self._made |= union(rule.creates for rule in game.rules if (rule.subject | rule.other) & caused)
            self._made |= union(game.traits[kind].offspring for kind in members(caused))
        self.possible = self._names(game.possible)
        """The classes that are there, or could come to be."""
        self.made = self._names(self._made)
        """Those that can come of what the avatar does."""
        self.movers = self._names(self._handled | abilities.mobile)
        self.tools = self._names((abilities.controlled | abilities.pushable) & ~game.forms)
        """What the avatar fires or pushes."""
        self.pushable = self._names(abilities.pushable)

    def _names(self, mask: int) -> list[str]:
        classes, game = self._context.world.rules.classes, self._context.analysis.game
        return [classes[kind].name for kind in members(mask & game.possible)]

    @property
    def obstacles(self) -> list[int]:
        """The classes that stop or kill the avatar in its present form."""
        tables = self._context.tables
        return [*members(int(tables["blocks"][tables["form"]] | tables["kills"][tables["form"]]))]

    def is_fatal(self, action: Action) -> bool:
        """Whether a move loses at once, in one sampled future."""
        context = self._context
        context.go_to(context.scene)
        context.draw_future()
        context.play_few([action])
        return context.outcome is Outcome.LOST or context.machine["avatar"] == NONE

    def prospects(self, aims: Sequence[Rule | Ending]) -> list[Prospect]:
        """Of each count, and of each meeting under its guards. One that the avatar has no hand in has none."""
        context = self._context
        ways = [self._operators.get(aim) or self._operators.setdefault(aim, self._ways(aim)) for aim in aims]
        fill(context.tables, "candidates", rows := [way for each in ways for way in each])
        context.go_to(context.scene)
        _costs(context.machine, context.tables, costs := np.full(len(rows), _NEVER))
        found = iter(costs.tolist())
        each_way = [[_prospect(next(found)) for _ in each] for each in ways]
        return [self._of_count(aim, each) if isinstance(aim, Ending) else _best(each) for aim, each in zip(aims, each_way, strict=True)]

    def _of_count(self, ending: Ending, parts: list[Prospect]) -> Prospect:
        """All its parts are needed, and each sprite takes a walk."""
        census, counted = self._context.machine["census"], self._context.world.program.mask(*ending.classes)
        sprites = abs(sum(int(census[kind]) for kind in members(counted)) - ending.limit)
        first = sum(each.frames for each in parts) / max(len(parts), 1)
        return Prospect(min((each.chance for each in parts), default=1), first + sprites * OUTLOOK.stage_frames)

    def _ways(self, aim: Rule | Ending) -> list[Operator]:
        analysis, program = self._context.analysis, self._context.world.program
        if isinstance(aim, Ending):
            test, families, limit, *_ = aim.condition(program.rules.framework)
            fewest, most = limit * (test != Test.AT_MOST), UNBOUNDED if test > Test.EXACTLY else limit
            counted = program.mask(*families) & analysis.possible
            parts = [1 << kind for kind in members(counted)] if not most else [counted] * (test != Test.TIMEOUT)
            count = Operator(analysis.game.forms, creates=_DONE, fewest=fewest, most_counted=most)
            return [count._replace(counted=part) for part in parts]
        first, second = (program.mask(name) & analysis.possible for name in (aim.first, aim.second))
        if not (first and second and (first | second) & (self._handled | self._made)):
            return []
        step, *guards = map(program.step, (Step(Op.CREATE), *aim.steps))
        meeting = Consequence(aim.trigger, 0, 0, first, second, True, first, 0, _DONE, step, tuple(guards))
        moving = self._handled | analysis.abilities.mobile
        return [way._replace(daring=1) for way in analysis.operators_of(meeting) if way.actor & moving]


def _best(ways: list[Prospect]) -> Prospect:
    return max(ways, key=lambda each: (each.chance, -each.frames), default=Prospect(0, 0))


def _prospect(cost: float) -> Prospect:
    """A cost is a walk, scaled to less than a stage, after whole stages for what must come first."""
    barred, cost = divmod(cost, COST.no_path)
    chance = OUTLOOK.chances[int(barred)] if barred < len(OUTLOOK.chances) else 0
    return Prospect(chance, cost % COST.stage + cost // COST.stage * OUTLOOK.stage_frames)
