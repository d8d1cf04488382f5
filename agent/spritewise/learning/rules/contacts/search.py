"""Searches for the theory that explains the cases at the least cost. Every search can pause."""

import heapq
import math
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from random import Random

from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.diagnosis import diagnose
from spritewise.learning.rules.contacts.editor import Editor
from spritewise.learning.rules.contacts.edits import edits
from spritewise.learning.rules.contacts.replay import Replayer
from spritewise.learning.rules.contacts.theory import Clause, Theory, clause
from spritewise.learning.rules.contacts.vocabulary import Vocabulary, needs_chance, vocabulary
from spritewise.learning.rules.evidence.cases import Case
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, kinds_named, meetings
from spritewise.learning.rules.priors import Priors, effects_of
from spritewise.rules.model import EDGE, TIME, Contact
from spritewise.rules.ontology import Direction
from spritewise.rules.ontology.primitives import Op, Who

_TIE = 1e-6


@dataclass(frozen=True)
class Scored:
    theory: Theory
    costs: dict[Case, int]
    total: float


class TheorySearch:
    """Judges and edits theories for one set of behaviours.

    Its generators yield between replays, so that the caller can stop at any time and go on later.
    """

    def __init__(self, replayer: Replayer, tallies: Tallies, priors: Priors) -> None:
        self._replayer, self._tallies, self._parts, self._priors = (
            replayer,
            tallies,
            replayer.class_model.parts,
            priors,
        )
        self._forms = [sprite.name for sprite in replayer.class_model.classes if sprite.parent == PLAYER]
        self._words = vocabulary(replayer.class_model.edition)
        self._prices: dict[Clause, float] = {}
        self._refutations: Counter[Case] = Counter()

    def errors(self, theory: Theory, case: Case) -> int:
        self._replayer.install(theory)
        return self._replayer.errors(case.history)

    def scored(self, theory: Theory, costs: dict[Case, int]) -> Scored:
        return Scored(theory, costs, sum(costs.values()) + self._price(theory))

    def rescore(self, theory: Theory, known: Scored, every: bool = False) -> Generator[None, None, Scored]:
        """Score a theory, replaying only the cases in which it could differ from a ``known`` one."""
        scored = yield from self._race(theory, known, math.inf, every)
        assert scored is not None
        return scored

    def _race(
        self, theory: Theory, known: Scored, bound: float, every: bool = False
    ) -> Generator[None, None, Scored | None]:
        """Like ``rescore``, but gives None as soon as the total is sure to pass ``bound``."""
        changed = set(theory.clauses) ^ set(known.theory.clauses)
        every |= not changed or theory.tweaks != known.theory.tweaks
        every |= any(not each.is_local for each in changed)
        reaches = [
            (
                first,
                -1
                if each.pair[1] in (EDGE, TIME)
                else sum(1 << kind for kind in kinds_named(self._tallies, each.pair[1])),
            )
            for each in changed
            for first in kinds_named(self._tallies, each.pair[0])
        ]
        costs = dict(known.costs)
        due = [case for case in costs if every or any(case.close[first] & mask for first, mask in reaches)]
        # What refuted one candidate is likely to refute the next.
        due.sort(key=lambda case: (-self._refutations[case], costs[case] == 0))
        least = sum(costs.values()) - sum(costs[case] for case in due) + self._price(theory)
        for case in due:
            costs[case] = self.errors(theory, case)
            least += costs[case]
            self._refutations[case] += costs[case] > known.costs[case]
            yield
            if least > bound:
                return None
        return Scored(theory, costs, least)

    def repair(self, root: Scored, case: Case) -> Generator[None, None, Scored]:
        """Explain one more case. An edit may break others, if further edits then mend those."""
        best, tried = root, set[object]([(root.theory.clauses, root.theory.tweaks)])
        frontier: list[tuple[float, int, Scored, frozenset[Case]]] = [(0, 0, root, frozenset())]
        for _ in range(CONFIG.expansions):
            if not frontier:
                break
            promise, order, node, hopeless = heapq.heappop(frontier)
            harm = {other: cost - root.costs[other] for other, cost in node.costs.items()}
            harm[case] = 1000 * node.costs[case]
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
                tried.add((theory.clauses, theory.tweaks))
                child = yield from self._race(theory, node, bound if rank >= CONFIG.favourites else math.inf)
                if child is None:
                    continue
                bound = min(bound, child.total)
                broken = sum(max(cost - root.costs[other], 0) for other, cost in child.costs.items())
                promise = child.total - CONFIG.hope * (broken + child.costs[case])
                heapq.heappush(frontier, (promise, len(tried), child, hopeless))
                if child.total < best.total - _TIE:
                    best = child
        return best

    def rebuild(self, root: Scored, case: Case, random: Random) -> Generator[None, None, Scored]:
        """Escape a dead end: drop the rules on the scene of a case, and explain what that breaks afresh."""
        theory = reduce(Theory.without, self._on_scene(root.theory, case), root.theory)
        current = yield from self.rescore(theory, root)
        target, tried = case, {case}
        for _ in range(CONFIG.rebuild_steps):
            current = yield from self.repair(current, target)
            broken = [
                other
                for other, cost in current.costs.items()
                if cost > root.costs[other] and other not in tried
            ]
            if not broken:
                break
            tried.add(target := random.choice(broken))
        return current if current.total < root.total else root

    def doubt_assumptions(self, root: Scored, case: Case) -> Generator[None, None, Scored]:
        """Explain a case without what was assumed on its scene, which may be why no one edit helps.

        At first the assumptions that other cases have come to rely on are kept.
        """
        assumed = [each for each in self._on_scene(root.theory, case) if each in root.theory.assumed]
        spare = root
        for each in assumed:
            trial = yield from self.rescore(spare.theory.without(each), spare)
            if all(cost <= spare.costs[other] for other, cost in trial.costs.items() if other is not case):
                spare = trial
        best, bare = root, reduce(Theory.without, assumed, root.theory)
        for theory in {each.clauses: each for each in (spare.theory, bare)}.values():
            if best.costs[case] and theory is not root.theory:
                current = yield from self.repair((yield from self.rescore(theory, root)), case)
                best = current if current.total < best.total else best
        return best

    def _on_scene(self, theory: Theory, case: Case) -> list[Clause]:
        """The clauses that could have had a hand in a case's errors, walls apart."""
        self.errors(theory, case)
        found = diagnose(self._replayer, *case.history[-2:])
        here = Editor(theory, found, self._replayer.class_model, self._tallies).here
        return [each for each in here if "wall" not in (self._parts.get(name) for name in each.pair)]

    def _finalists(self, node: Scored, case: Case, tried: set[object]) -> Generator[None, None, list[Theory]]:
        """The edits that do most for one case."""
        before = self.errors(node.theory, case)
        found = diagnose(self._replayer, *case.history[-2:])
        yield
        better: list[tuple[float, int, Theory]] = []
        seen = set(tried)
        for theory in edits(Editor(node.theory, found, self._replayer.class_model, self._tallies)):
            if theory is not None and (key := (theory.clauses, theory.tweaks)) not in seen:
                seen.add(key)
                if (errors := self.errors(theory, case)) < before:
                    doubt = errors + self._price(theory) + self._suspicion(theory, node.theory)
                    better.append((doubt, len(better), theory))
            yield
        return [theory for *_, theory in sorted(better)[: CONFIG.finalists]]

    def _suspicion(self, theory: Theory, old: Theory) -> float:
        """A new rule for classes that have often met already is unlikely to hold up."""
        pairs = {each.pair for each in theory.clauses} - {each.pair for each in old.clauses}
        return math.log1p(sum(meetings(self._tallies, *pair) for pair in pairs))

    def simplify(self, current: Scored, spared: set[Clause]) -> Generator[None, None, Scored]:
        """Drop the rules that no case needs any more, and join those that several forms share."""
        for each in [each for each in current.theory.clauses if each not in spared]:
            for theory in self._simpler(current.theory, each) if each in current.theory.clauses else ():
                if self._price(theory) < self._price(current.theory):
                    trial = yield from self.rescore(theory, current)
                    if trial.total < current.total:
                        current = trial
                        break
        # An unusual order that no case needs is a leftover from an earlier theory.
        clauses = current.theory.clauses
        for each in [e for at, e in enumerate(clauses) if any(o.stage < e.stage for o in clauses[at:])]:
            trial = yield from self.rescore(current.theory.without(each).adding(each), current)
            current = trial if trial.total < current.total + _TIE else current
        for name, field, _ in current.theory.tweaks:
            trial = yield from self.rescore(current.theory.tweaked(name, field, None), current)
            current = trial if trial.total < current.total else current
        return current

    def doubt_chance(self, current: Scored) -> Generator[None, None, Scored]:
        """Chance fits whatever happens, so no error tells against it. Here it pays for the draws it needs."""
        for old in [each for each in current.theory.clauses if any(map(needs_chance, each.contacts))]:
            least = current.total + (yield from self._luck(current))
            for theory in [
                current.theory.edited(old, contacts) for contacts in _certainties(self._words, old)
            ]:
                if trial := (yield from self._race(theory, current, least)):
                    total = trial.total + (yield from self._luck(trial))
                    current, least = (trial, total) if total < least else (current, least)
        return current

    def _luck(self, scored: Scored) -> Generator[None, None, float]:
        """Minus the log probability of the draws by which a theory fits the last transitions of its cases."""
        rate = min(
            (contact.prob for contact in scored.theory.contacts() if 0 < contact.prob < 1), default=0.5
        )
        nats = 0.0
        for case in scored.costs:
            self.errors(scored.theory, case)
            turns, tries, births = self._replayer.draws(case.history[-2])
            nats += (
                turns * math.log(len(Direction))
                - births * math.log(rate)
                - (tries - births) * math.log1p(-rate)
            )
            yield
        return nats

    def _simpler(self, theory: Theory, old: Clause) -> Iterator[Theory]:
        yield theory.without(old)
        for at in range(len(old.contacts) if 1 < len(old.contacts) < 5 else 0):
            yield theory.edited(old, old.contacts[:at] + old.contacts[at + 1 :])
        for plain in self._words.plainer(old.contacts[0]) if len(old.contacts) == 1 else ():
            yield theory.edited(old, [plain])
        if (
            len(old.contacts) == 1
            and old.contacts[0].stype
            and self._words.gist(old.contacts[0]).does(Op.CREATE)
        ):
            yield from _as_transformations(self._words, theory.without(old), old.contacts[0])
        general = self._for_all_forms(old)
        alike = [each for each in theory.clauses if each is not old and self._for_all_forms(each) is general]
        if general is not old and theory.find(general.pair) in (None, general):
            for each in alike:
                theory = theory.without(each)
            yield theory.edited(old, general.contacts)

    def _for_all_forms(self, each: Clause) -> Clause:
        first, second = (PLAYER if name in self._forms else name for name in each.pair)
        return clause(*(replace(contact, first=first, second=second) for contact in each.contacts))

    def _price(self, theory: Theory) -> float:
        prices = self._prices
        clauses = sum([prices.get(each) or self._clause_price(each) for each in theory.clauses])
        return clauses + CONFIG.tweak_cost * len(theory.tweaks)

    def _clause_price(self, each: Clause) -> float:
        first, second = (self._parts.get(name, "") for name in each.pair)
        price = self._priors.cost(first, second, effects_of(each))
        price += sum(_detail_price(self._words, contact) for contact in each.contacts)
        changes_form = each.contacts[0].stype in self._forms
        if any(name in self._forms for name in each.pair):
            price = max(price, CONFIG.least_form_cost) + (
                -CONFIG.form_change_credit if changes_form else CONFIG.form_cost
            )
        self._prices[each] = price
        return price


def _certainties(words: Vocabulary, old: Clause) -> Iterator[list[Contact]]:
    """The rules of a pair without their chance: never, always, or always in one way."""
    certain = [replace(c, prob=1.0) for c in old.contacts]
    certain = [next(words.plainer(c), c) if needs_chance(c) else c for c in certain]
    yield [contact for contact in old.contacts if not needs_chance(contact)]
    yield certain
    if old.pair[1] != EDGE:
        yield [*certain, words.rule(words.blocks, *old.pair)]


def _as_transformations(words: Vocabulary, theory: Theory, spawn: Contact) -> Iterator[Theory]:
    """A death and a birth that were explained apart may be one sprite turning into another."""
    for each in (each for each in theory.clauses if TIME not in each.pair):
        for at, kill in enumerate(each.contacts):
            beside = kill.first != PLAYER and set(each.pair) & {spawn.first, spawn.second}
            if beside and words.gist(kill).only(Op.REMOVE):
                turn = words.rule(
                    words.transforms, *each.pair, stype=spawn.stype, score=kill.score + spawn.score
                )
                yield theory.edited(each, (*each.contacts[:at], turn, *each.contacts[at + 1 :]))


def _detail_price(words: Vocabulary, contact: Contact) -> float:
    does = words.gist(contact)
    price = (
        CONFIG.contact_cost
        + CONFIG.option_cost * len(contact.options)
        + CONFIG.clock_cost * (contact.second == TIME)
        + CONFIG.delay_cost * does.does(Op.SCHEDULE, Op.SET_SPEED)
        + CONFIG.count_cost * bool(does.headcount and does.headcount.high)
        + CONFIG.chance_cost * (contact.prob < 1 or contact.stype == KIN)
        + CONFIG.random_turn_cost * does.does(Op.TURN_AT_RANDOM)
    )
    if contact.score:
        usual = does.removes() and (contact.score < 0 or contact.first != PLAYER)
        price += CONFIG.usual_score_cost if usual else CONFIG.score_cost
    if does.guards:
        too_much = (
            does.kills and does.stock is not None and does.stock.who is Who.FIRST and not does.wants_little
        )
        price += CONFIG.limit_cost * (contact.limit > 1) + CONFIG.excess_cost * too_much
        price += CONFIG.large_limit_cost * math.log(max(contact.limit / CONFIG.usual_limit, 1))
    return price
