"""Searches for the theory that explains the frames at the least cost. Every search can pause."""

import heapq
import math
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TypeVar

from spritewise.learning.rules.config import CONFIG, ERRORS, LENGTHS
from spritewise.learning.rules.evidence.cases import Case
from spritewise.learning.rules.evidence.tallies import Tallies, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.evidence.verdicts import Verdicts
from spritewise.learning.rules.search import changes, endings, timers
from spritewise.learning.rules.search.diagnosis import Diagnosis
from spritewise.learning.rules.search.editor import Editor
from spritewise.learning.rules.search.lifecycle import lifecycles
from spritewise.learning.rules.search.moves import moves
from spritewise.learning.rules.search.replay import Replayer
from spritewise.learning.rules.search.revisions import by_chance, revisions, simplifications
from spritewise.learning.rules.theory.clauses import Clause, is_far
from spritewise.learning.rules.theory.endings import Cause
from spritewise.learning.rules.theory.lengths import Lengths, coincidence
from spritewise.learning.rules.theory.theory import GIVEN, Theory
from spritewise.learning.rules.theory.tweaks import ARRIVING, MOTION, SPAWNING, has_chance
from spritewise.rules.model import ANYWHERE, TIME, TRIGGERS
from spritewise.rules.ontology.primitives import Op
from spritewise.rules.simulator import Cost

T = TypeVar("T")
Search = Generator[None, None, T]
"""It yields between replays, so that the caller can stop at any time and go on later."""
_TIE = 1e-6


@dataclass(frozen=True)
class Scored:
    theory: Theory
    costs: dict[Case, Cost]
    total: float
    """The one score: the theory's length, its misses in the timeline and at endings, and the cases' costs."""


def _errors(scored: Scored) -> float:
    return sum(cost.errors for cost in scored.costs.values())


def proposals(editor: Editor) -> Iterator[Theory]:
    """Theories that differ from the editor's by one idea each."""
    sorts = [revisions, changes.meetings, moves, lifecycles]
    if editor.has_timers:
        sorts += [changes.states, timers.clocks, timers.delays, timers.settings]
    for sort in sorts:
        yield from sort(editor)
    theory = editor.theory
    yield from (theory.tweaked(name, GIVEN, None) for name, aspect, _ in theory.tweaks if aspect == GIVEN)


class TheorySearch:
    """Judges and edits theories for one class model. Its scores compare only with each other."""

    def __init__(
        self,
        replayer: Replayer,
        tallies: Tallies,
        lengths: Lengths,
        verdicts: Verdicts,
        origin: Theory,
        refutations: Counter[Case],
    ) -> None:
        """``refutations`` counts the edits that each case has told against, and is kept up to date."""
        self._replayer, self._tallies, self._lengths, self._verdicts = replayer, tallies, lengths, verdicts
        self._origin, self._refutations = frozenset(origin.clauses), refutations
        self.is_wary = False
        """Whether to count ``_drawn``. Errors are not counted beyond the cases, so none may then be added."""
        self._misses: dict[Clause, float] = {}

    def cost(self, theory: Theory, case: Case) -> Cost:
        self._replayer.install(theory)
        return self._replayer.judge(case.history)

    def editor(self, theory: Theory, case: Case) -> Editor:
        self.cost(theory, case)
        return Editor(theory, Diagnosis(self._replayer, *case.history[-2:]), self._replayer, self._tallies)

    def scored(self, theory: Theory, costs: dict[Case, Cost]) -> Scored:
        return Scored(theory, costs, sum(map(sum, costs.values())) + self._price(theory))

    def _price(self, theory: Theory) -> float:
        """Only the misses of the clauses that the search has added or dropped can tell theories apart."""
        clauses = set(theory.clauses)
        # A set of clauses has no fixed order, and a plain sum's rounding would break ties by it.
        added, dropped = (
            math.fsum(map(self._missed, each)) for each in (clauses - self._origin, self._origin - clauses)
        )
        drawn = self._drawn(theory) if self.is_wary else 0
        return self._lengths.of(theory) + added - dropped + drawn + self._verdicts.errors(theory)

    def _drawn(self, theory: Theory) -> float:
        """The draws of all frames but the first, each rule's up to what would buy any other rule."""
        fired = self._replayer.timeline.fired
        draws = [math.log(2) * (int(fired(each).sum()) - 1) for each in theory.clauses if each.has_chance]
        for name, aspect, value in filter(has_chance, theory.tweaks):
            if aspect == SPAWNING:
                made = self._tallies.makes.of(number(name))
                births = sum(made.get((number(child),), 0) for child in value.brood)
                choices = 1 if value.together else len(value.brood)
                draws.append((births - 1) * (1 + math.log(choices / value.prob)))
            elif aspect == ARRIVING:
                draws.append((self._tallies.births.total(number(name)) - 1) * ERRORS.arrival)
        return sum(min(max(each, 0), ERRORS.avatar_fate) for each in draws)

    def _missed(self, each: Clause) -> float:
        """Misses cost by their share. A local effect's cost less, as a block may have ended its meeting."""
        if each not in self._misses:
            hits, misses = (0, 0) if each.moves or each.has_chance else self._record(each)
            if each.has_chance and not each.moves:
                length = self._misfit(each)
            elif each.second in (TIME, ANYWHERE) or any(map(is_far, each.effects)):
                length = CONFIG.most_alike * ERRORS.counter * misses / max(hits + misses, 1)
            elif self.is_wary and misses > CONFIG.likely * hits:  # It is up against draws, which all count.
                length = min(misses, CONFIG.most_alike) * ERRORS.counter
            else:
                length = LENGTHS.misses * math.log1p(misses / max(hits, 1))
            # The longer its record, the less a timer can be a coincidence.
            proof = max(hits - misses - 1, 0) / (hits + misses + 1)
            self._misses[each] = length - proof * coincidence(each, self._replayer.class_model)
        return self._misses[each]

    def _misfit(self, each: Clause) -> float:
        """How much less likely a clause's record is at its chance than at the rarer one that fits best."""
        hits, misses = self._record(each)
        chance = min(step.prob for step in each.effects + each.guards)
        if chance == 1 or (rate := (hits + 1) / (hits + misses + 1)) >= chance:
            return 0
        nats = hits * math.log(rate / chance) + misses * math.log((1 - rate) / (1 - chance))
        return min(max(nats, 0), CONFIG.most_alike * ERRORS.counter)

    def _record(self, each: Clause) -> tuple[int, int]:
        """Its hits, and its misses in ticks when no third class had undone the meeting."""
        timeline, model = self._replayer.timeline, self._replayer.class_model
        hits, misses = timeline.record(each)
        if misses.any() and each.second not in TRIGGERS and (not each.delay):
            for other in self._origin:
                parties = model.parties(each)
                stops = other.does(Op.UNDO_ALL) or (other.blocks and model.general(other.first) in parties)
                if stops and model.parties(other) != parties and timeline.could_fire(other):
                    misses = misses & ~timeline.fired(other)
        return int(hits.sum()), int(misses.sum())

    def rescore(self, theory: Theory, known: Scored, every: bool = False) -> Search[Scored]:
        """Score a theory, replaying only the cases in which it could differ from a ``known`` one."""
        scored = yield from self._race(theory, known, math.inf, every)
        assert scored is not None
        return scored

    def _race(
        self, theory: Theory, known: Scored, bound: float, every: bool = False
    ) -> Search[Scored | None]:
        """Like ``rescore``, but gives None once the total seems sure to pass ``bound``."""
        costs = dict(known.costs)
        due = list(costs) if every else self._affected(theory, known)
        # What refuted one candidate is likely to refute the next. Draws seldom change unless chance does.
        due.sort(key=lambda case: (not costs[case].errors, -self._refutations[case]))
        due.sort(key=lambda case: not self._refutations[case])
        redrawn = theory.tweaks != known.theory.tweaks or any(
            each.has_chance for each in set(known.theory.clauses) - set(theory.clauses)
        )
        hoped = {case: costs[case].errors + costs[case].draws * redrawn for case in due}
        least = sum(map(sum, costs.values())) - sum(hoped.values()) + self._price(theory)
        for case in due:
            if least > bound:
                return None
            old, costs[case] = costs[case], self.cost(theory, case)
            least += sum(costs[case]) - sum(old) + hoped[case]
            if costs[case].errors > old.errors:
                self._refutations[case] += 1
            yield
        return Scored(theory, costs, least) if least <= bound else None

    def _affected(self, theory: Theory, known: Scored) -> list[Case]:
        old, mask = known.theory, self._replayer.timeline.mask
        changed = set(theory.clauses) ^ set(old.clauses)
        kept = (
            [each for each in clauses if each not in changed] for clauses in (theory.clauses, old.clauses)
        )
        changed |= {each for each, other in zip(*kept, strict=True) if each is not other}
        anywhere = [name for name, *_ in set(theory.tweaks) ^ set(old.tweaks)]
        anywhere += [
            name
            for each in changed
            if each.lasts
            for step in each.effects
            if is_far(step)
            for name in step.among.names
        ]
        reaches = [(kind, -1) for kind in members(mask(*anywhere))]
        for each in changed:
            reaches += [
                (kind, -1 if each.second in TRIGGERS else mask(each.second))
                for kind in members(mask(each.first))
            ]
        present = mask(*anywhere, *(each.first for each in changed if each.second in TRIGGERS))
        return [
            case
            for case in known.costs
            if case.present & present or any(case.close[kind] & others for kind, others in reaches)
        ]

    def repair(self, root: Scored, case: Case) -> Search[Scored]:
        """Explain one more case. An edit may break others, if further edits then mend those."""
        best, tried = root, {root.theory}
        frontier: list[tuple[float, int, Scored, frozenset[Case]]] = [(-math.inf, 0, root, frozenset())]
        for _ in range(CONFIG.expansions):
            if not frontier or frontier[0][0] >= best.total:  # No further edit is expected to pay.
                break
            promise, order, node, hopeless = heapq.heappop(frontier)
            harm = {other: cost.errors - root.costs[other].errors for other, cost in node.costs.items()}
            harm[case] = math.inf if node.costs[case].errors else 0
            target = max(
                (other for other in harm if other not in hopeless), key=harm.__getitem__, default=None
            )
            if target is None or harm[target] <= 0:
                if node is best:
                    break
                continue
            finalists = yield from self._finalists(node, target, tried)
            if not finalists:
                heapq.heappush(frontier, (promise, order, node, hopeless | {target}))
            bound = math.inf
            for rank, theory in enumerate(finalists):
                tried.add(theory)
                child = yield from self._race(theory, node, bound if rank >= CONFIG.favourites else math.inf)
                if child is None:
                    continue
                bound = min(bound, child.total)
                broken = sum(
                    max(cost.errors - root.costs[other].errors, 0) for other, cost in child.costs.items()
                )
                promise = child.total - CONFIG.hope * (broken + child.costs[case].errors)
                heapq.heappush(frontier, (promise, len(tried), child, hopeless))
                if child.total < best.total - _TIE:
                    best = child
        return best

    def _finalists(self, node: Scored, case: Case, tried: set[Theory]) -> Search[list[Theory]]:
        """The edits that do most for one case. The best also get the guards that the timeline suggests."""
        editor, errors = self.editor(node.theory, case), node.costs[case].errors
        yield
        better: dict[Theory, float] = {}
        seen, old = set(tried), set(node.theory.clauses)

        def judge(theories: Iterator[Theory]) -> Search[None]:
            for theory in theories:
                if theory not in seen:
                    seen.add(theory)
                    if (cost := self.cost(theory, case)).errors < errors:
                        better[theory] = sum(cost) + self._price(theory)
                yield

        def guarded(theory: Theory) -> Iterator[Theory]:
            for new in (each for each in theory.clauses if each not in old and self._missed(each) > 0):
                yield from (
                    theory.edited(new, each) for each in (*editor.guarded(new), *by_chance(editor, new))
                )

        yield from judge(proposals(editor))
        for theory in sorted(better, key=better.__getitem__)[: CONFIG.finalists]:
            yield from judge(guarded(theory))
        ranked = sorted(better, key=better.__getitem__)
        # A timer is long, so only other cases can show its worth.
        timed = [each for each in ranked if any(new.delay or new.period for new in {*each.clauses} - old)]
        return [*dict.fromkeys([*ranked[: CONFIG.finalists], *timed[: CONFIG.most_clues]])]

    def conclude(self, root: Theory) -> tuple[Theory, dict[Cause, dict[Cause, float]]]:
        """Add the endings that pay. No case can tell them apart, so this needs no replay, and no pause.

        With each come those that would do as well in its place, itself included, and their probabilities.
        """
        causes = endings.causes(root, self._replayer.class_model, self._verdicts)
        best = self._ended(root, causes)
        # A short ending may be wrong until another comes before it, so each of the shortest is a start too.
        for each in sorted(causes, key=self._lengths.of_ending)[: CONFIG.favourites]:
            if each not in best.endings and self._verdicts.misjudges(
                start := root.ending(*root.endings, each)
            ):
                best = min(best, self._ended(start, causes), key=self._price)
        return best, {each: self._rivals(best, each, causes) for each in best.endings if each in causes}

    def _ended(self, theory: Theory, causes: list[Cause]) -> Theory:
        """Each step takes the ending that does most when it is first or last, and finds its best place."""
        errors, length = self._verdicts.errors, self._lengths.of_ending
        while options := self._verdicts.mending(theory, causes):
            held = theory.endings
            costs = [
                length(each) + min(errors(theory.ending(*held, each)), errors(theory.ending(each, *held)))
                for each in options
            ]
            new = options[costs.index(min(costs))]
            edits = (theory.ending(*held[:at], new, *held[at:]) for at in range(len(held), -1, -1))
            if (best := min(theory, *edits, key=self._price)) is theory:
                break
            theory = best
        return theory

    def _rivals(self, theory: Theory, old: Cause, causes: list[Cause]) -> dict[Cause, float]:
        left, price, odds = self._verdicts.errors(theory), self._price(theory), {old: 1.0}
        for new in self._verdicts.mending(theory.ending(*(e for e in theory.endings if e != old)), causes):
            other = theory.ending(*(new if each == old else each for each in theory.endings))
            if new.win == old.win and self._verdicts.errors(other) <= left:
                odds[new] = math.exp(price - self._price(other))
        return {new: odds[new] / sum(odds.values()) for new in odds}

    def rebuild(self, root: Scored, theory: Theory, case: Case | None = None) -> Search[Scored]:
        """Escape a dead end: go to a theory that lacks something, and explain what that breaks afresh."""
        current, tried = (yield from self.rescore(theory, root)), set[Case]()
        for _ in range(CONFIG.expansions):
            harm = {
                other: cost.errors - root.costs[other].errors
                for other, cost in current.costs.items()
                if other not in tried
            }
            target = case if case in harm else max(harm, key=harm.__getitem__, default=None)
            if target is None or (harm[target] <= 0 and target is not case):
                break
            tried.add(target)
            earlier, current = current, (yield from self.repair(current, target))
            if current is earlier and len(tried) > 1:
                break
        sound = not self.is_wary or _errors(current) <= _errors(root)
        return current if sound and current.total < root.total - _TIE else root

    def simplify(self, current: Scored, spared: set[Clause]) -> Search[Scored]:
        """Drop whatever no case needs any more, and join what can be said once."""
        model = self._replayer.class_model
        for each in [each for each in current.theory.clauses if each not in spared]:
            if each in current.theory.clauses:
                for theory in simplifications(current.theory, each, model):
                    shorter = self._lengths.of(theory) < self._lengths.of(current.theory) - _TIE
                    if shorter and (trial := (yield from self._race(theory, current, current.total - _TIE))):
                        current = trial
                        break
                    yield
        for rival, gap in model.rivals.items():  # One that needs fewer draws may fit as well.
            if gap < LENGTHS.chance:
                current = (
                    yield from self._race(
                        current.theory.tweaked(rival.name, MOTION, rival), current, current.total - _TIE
                    )
                ) or current
        for name, aspect, _ in current.theory.tweaks:
            current = (
                yield from self._race(
                    current.theory.tweaked(name, aspect, None), current, current.total - _TIE
                )
            ) or current
        return current
