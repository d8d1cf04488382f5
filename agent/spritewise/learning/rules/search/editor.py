"""What every sort of proposal needs: the scene of a diagnosis, and the ways to put a clause into a theory."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from spritewise.frames import Category
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, label, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.search.diagnosis import Clue, Diagnosis
from spritewise.learning.rules.search.replay import Replayer
from spritewise.learning.rules.theory.clauses import FIRST, SECOND, Clause, clause, reaching
from spritewise.learning.rules.theory.theory import Pair, Theory
from spritewise.learning.rules.theory.words import has_timers
from spritewise.rules.model import ANYWHERE, EDGE, TRIGGERS
from spritewise.rules.ontology.primitives import How, Op, Step, is_birth
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import NONE, RIM, SINCE


class Editor:
    """``replayer`` must hold the theory."""

    def __init__(self, theory: Theory, found: Diagnosis, replayer: Replayer, tallies: Tallies) -> None:
        self.theory, self.found, self.tallies = theory, found, tallies
        self.model, self.timeline = replayer.class_model, replayer.timeline
        program = replayer.world.program
        self.traits = {
            sprite.name: traits for sprite, traits in zip(program.rules.classes, program.traits, strict=True)
        }
        """With the theory's tweaks."""
        self.has_timers = has_timers(self.model.edition)
        self.at = int(self.timeline.find(found.key))
        """The tick's place in the timeline, or -1."""
        movers = (each for each in program.rules.classes if each.speed and each.parent != PLAYER)
        self._propelled = sum(1 << number(each.name) for each in movers)

    def names(self, kind: int) -> list[str]:
        """What a clause may call a class."""
        if kind == RIM or label(kind) not in self.model.forms:
            return [EDGE if kind == RIM else label(kind)]
        return [PLAYER, label(kind)] if len(self.model.forms) > 1 else [PLAYER]

    def is_player(self, name: str) -> bool:
        return self.model.general(name) == PLAYER

    def is_propelled(self, name: str) -> bool:
        return name not in TRIGGERS and not self.is_player(name) and bool(self._propelled >> number(name) & 1)

    def moves(self, name: str) -> bool:
        if name in TRIGGERS or self.is_player(name):
            return name not in TRIGGERS
        return self.is_propelled(name) or (
            self.traits[name].category is Category.MOVABLE and not self.traits[name].lifespan
        )

    def partners(self, clue: Clue) -> list[int]:
        """What a sprite may have met. A mover may have stepped otherwise than a replay has it."""
        unsure = (
            clue.near if self._propelled >> clue.kind & 1 or clue.row < 0 else clue.near & self._propelled
        )
        kinds = members(clue.met) + members(unsure & ~clue.met)
        alone = (
            clue.count == 1
            and not clue.met >> clue.kind & 1
            and not self.found.meetings.met[clue.kind] >> clue.kind & 1
        )
        crowded = self.tallies.most.total(clue.kind) > 1 and self._propelled >> clue.kind & 1
        return [kind for kind in kinds if kind != clue.kind or crowded or not alone]

    def pairs(self, first: int, second: int) -> list[Pair]:
        """The ways to name two classes as a trigger, unless a rule of the two would have made an event."""
        pairs = [(a, b) for a in self.names(first) for b in self.names(second)]
        return [pair for pair in pairs if not (all(map(self.is_player, pair)) or self._is_silent(*pair))]

    def _is_silent(self, first: str, second: str) -> bool:
        shots = [name for name in (first, second) if name in self.model.fired]
        others = [name for name in (first, second) if name not in shots and not self.is_player(name)]
        if len(others) != 1 or others == [EDGE]:
            return False
        heard = self.tallies.struck if shots else self.tallies.reacts
        return bool(self.tallies.hears.of(0)) and not heard.of(number(others[0]))

    @cached_property
    def here(self) -> list[Clause]:
        """The clauses that could have had a hand in the errors, or that could have prevented them."""
        found, kinds, faulty = self.found, 0, set()
        for clue in found.clues:
            kinds |= 1 << clue.kind | clue.near
            faulty |= set(self.names(clue.kind))
        # A blocked push freezes everything, so the avatar may be the cause of a far-off stop.
        if found.by_avatar:
            kinds |= 1 << found.form | found.by_avatar.near
        near = {*TRIGGERS, *(name for kind in members(kinds) for name in (*self.names(kind), label(kind)))}
        met = {
            name for pair in found.pairs_met() for kind in pair for name in (*self.names(kind), label(kind))
        }
        near |= {
            str(step.kind) for each in self.theory.clauses if near >= {*each.pair} for step in each.effects
        }

        # What has yet to take a step has its facing from what made it.
        astray = (clue for clue in found.clues if clue.symptom is Fault.MISPLACED)
        unmoved = {label(clue.kind) for clue in astray if found.before.rows[clue.row, SINCE] == NONE}

        def matters(each: Clause) -> bool:
            named = {name for step in each.effects for name in (step.kind, *each.subjects(step))}
            far = {
                name
                for step in each.effects
                for name in (step.kind if step.who > 1 else None, *step.among.names)
            }
            counts = any(
                step.counter in found.gaps or (step.op is Op.SCORE and found.score_gap)
                for step in each.effects
            )
            if (
                far & faulty
                or unmoved & {step.kind for step in each.effects}
                or (counts and met | {*TRIGGERS} >= {*each.pair})
            ):
                return True
            return near >= {*each.pair} and bool(
                counts or found.facing_wrong or (named | {*each.pair}) & faulty or each.moves
            )

        return list(filter(matters, self.theory.clauses))

    def adding(self, new: Clause, theory: Theory | None = None) -> Iterator[Theory]:
        """At its usual place and, if it is between sprites, also first, and after those of its parties."""
        theory = theory or self.theory
        if new not in theory.clauses and self._is_playable(new):
            yield theory.adding(new, self.model)
            if new.stage > 2:
                yield theory.inserting(new, 0)
                parties = self.model.parties(new)
                mates = [
                    at
                    for at, each in enumerate(theory.clauses)
                    if self.model.parties(each) == parties and not each.blocks
                ]
                yield from (theory.inserting(new, at + 1) for at in mates[-1:])

    def having(self, pair: Pair, effects: Iterable[Step]) -> Iterator[Theory]:
        """The ways for a meeting to do more: by a new clause, or by one that it has."""
        new = clause(*pair, effects)
        if not new.effects:
            return
        for old in self.theory.clauses:
            scores = [step.op for step in new.effects] == [Op.SCORE]
            alike = (
                old.pair in (pair, pair[::-1])[: 2 - new.moves]
                and not old.delay
                and (scores or not old.moves)
            )
            if alike and self._is_playable(new.but(guards=old.guards)):
                yield self.theory.edited(old, old.plus((new if old.pair == pair else new.flipped()).effects))
        for each in (new, *self.reached(new)):
            yield from self.adding(each)

    def reached(self, each: Clause) -> Iterator[Clause]:
        """The clause triggered by this tick's action, if the avatar faced its other party, or nothing."""
        others = [*map(label, self.found.ahead)] or [ANYWHERE]
        for who in (FIRST, SECOND) if self.found.cell_ahead is not None else ():
            if each.pair[1 - who] in others and self.is_player(each.pair[who]):
                # What it puts down, it must have had.
                spent = [
                    step for step in each.effects if step.op is Op.ADD and step.amount < 0 and each.makes
                ]
                needs = (Step(Op.HOLDS, who, counter=step.counter, low=1) for step in spent[:1])
                yield each.but(guards=(reaching(self.found.action, who), *needs))

    def guarded(self, each: Clause, holds: bool = True) -> list[Clause]:
        """The clause with each guard that the timeline suggests, and that holds in this tick, or does not."""
        guards = [*self.timeline.guards(each, self.at, holds)]
        for who in [who for who in (FIRST, SECOND) if self._is_thing(each.pair[who])][: self.has_timers]:
            met = np.bitwise_or.reduce(self.timeline.ever[members(self.timeline.forms)])
            names = [name for name in map(label, members(int(met) & ~(1 << RIM))) if self._is_thing(name)]
            others = [name for name in names if name not in (*each.pair, *self.model.resources)]
            guards += self.timeline.recalls(each, who, others, self.at, holds)
        return [each.but(guards=(*each.guards, guard)) for guard in guards]

    def _is_thing(self, name: str) -> bool:
        return self.model.roles.get(name, "edge") not in ("player", "edge", "wall", "floor")

    def _is_playable(self, each: Clause) -> bool:
        """Only the avatar becomes the avatar, its counters all show, and nothing clones itself unprompted.

        Only an action puts something in the cell ahead.
        """
        for step in filter(is_birth, each.effects):
            if step.how & How.AHEAD and not each.reach:
                return False
            from_player = step.op is Op.BECOME and self.is_player(each.subjects(step)[0])
            if (step.kind in self.model.forms and not from_player) or (
                each.second in TRIGGERS and step.kind == each.first
            ):
                return False
        return not (each.counts and self.is_player(each.first))
