"""The slow side of learning: works through surprises, a small piece at a time."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, ID
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.cases import Case, CaseBase
from spritewise.learning.rules.evidence.censuses import Censuses
from spritewise.learning.rules.evidence.tallies import Tallies, meetings
from spritewise.learning.rules.evidence.timeline import KEY, Timeline, key_of
from spritewise.learning.rules.evidence.verdicts import Verdicts
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.search.diagnosis import Diagnosis
from spritewise.learning.rules.search.families import Offers, assume, assume_of_families, is_untested
from spritewise.learning.rules.search.replay import Replayer
from spritewise.learning.rules.search.search import Scored, Search, TheorySearch
from spritewise.learning.rules.search.upholding import upheld
from spritewise.learning.rules.state.tracking import History
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.endings import DEATH, Cause
from spritewise.learning.rules.theory.given import Given
from spritewise.learning.rules.theory.lengths import Lengths
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.learning.rules.theory.tweaks import has_chance
from spritewise.rules.ontology.primitives import Op, Step
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import AGE, MAKER, NONE, SINCE, Rows

Work = Search[None]


class Scheduler:
    """Owns the theory and the cases behind it."""

    def __init__(self, tallies: Tallies, timeline: Timeline, seen: Censuses, priors: Priors) -> None:
        self.theory = Theory()
        self.given = Given()
        self.cases = CaseBase()
        self.replayer = Replayer(timeline)
        self.offered: Offers = set()
        self.rivals: dict[Cause, dict[Cause, float]] = {}
        """For each ending that was learned, the probabilities of those that could stand in its place."""
        self._tallies, self._seen, self._priors = tallies, seen, priors
        self._surprises: deque[tuple[History, bool]] = deque(maxlen=CONFIG.most_cases)
        """Each with whether its facings were tracked under much the same rules."""
        self._samples: deque[tuple[History, str]] = deque(maxlen=CONFIG.most_cases)
        self._past: dict[int, History] = {}
        self._past_rows = self._reviews_left = self._untidied = self._largest = 0
        self._unreviewed: list[int] = []
        self._reviewed: Theory | None = None
        self._open: list[Case] = []
        self._failures: Counter[object] = Counter()
        self._refutations: Counter[Case] = Counter()
        self._stale = False
        self._tidy_at = CONFIG.most_kept
        """The count of replays past which tidying comes before repairs, which may never end."""
        self._work: Work | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_work": None}

    def restart(self, class_model: ClassModel, theory: Theory) -> None:
        """Take new classes or numbers. Work under way was for the old ones, and starts again."""
        self.replayer.set_class_model(class_model)
        self._lengths, self._stale, self._work = Lengths(class_model, self._priors), True, None
        theory = assume(theory, class_model, self._tallies, self._priors, self.offered)
        self._hold(theory)
        self.conclude()

    def conclude(self) -> None:
        """Find the endings afresh, from those that were given and the avatar's death."""
        given = self.given.standing_endings
        self.verdicts = Verdicts(self._seen, self.replayer.class_model, self._tallies, given)
        assumed = [] if DEATH in given or self.verdicts.is_refuted(DEATH, self.theory) else [DEATH]
        theory, self.rivals = self._new_search().conclude(self.theory.ending(*assumed, *given))
        if theory.endings != self.theory.endings:
            self.theory = theory

    def _hold(self, theory: Theory) -> None:
        model = self.replayer.class_model
        self.theory = self.given.overruling(
            assume_of_families(theory, model, self._tallies, self.offered), model
        )

    @property
    def is_busy(self) -> bool:
        return self._work is not None

    def remember(self, history: History, surprising: bool, topic: str | None) -> None:
        """Take the newest transition. With a ``topic`` it is kept as a sample even if it was expected."""
        if surprising:
            self._surprises.append((history, True))
            self.given.surprises.append(key_of(history[-2]))
        essentials, key = history[-2 - _since_birth(history) :], key_of(history[-2])
        if topic:
            self._samples.append((essentials, topic))
        self._past_rows += len(history[-1].rows) - (len(self._past[key][-1].rows) if key in self._past else 0)
        self._past[key], self._reviews_left = essentials, CONFIG.reviews
        self._largest = max(self._largest, len(history[-1].rows))
        while self._past_rows > CONFIG.remembered_rows:
            self._past_rows -= len(self._past.pop(next(iter(self._past)))[-1].rows)

    def largest_piece(self, thorough: bool) -> int:
        """The most sprites in a frame that the next pieces of work may handle."""
        if thorough or self._largest * CONFIG.piece_seconds_a_sprite < CONFIG.piece_seconds:
            return self._largest
        waiting = [history for history, _ in (*self._surprises, *self._samples)]
        waiting += [case.history for case in self.cases.costs]
        return max((len(history[-1].rows) for history in waiting), default=0)

    def work(self, thorough: bool) -> Iterator[None]:
        """Yields after each small piece, until nothing is left. ``thorough`` also reviews past frames."""
        while self._work or self._choose_work(thorough):
            assert self._work is not None
            for _ in self._work:
                yield
            self._work = None

    def _choose_work(self, thorough: bool) -> bool:
        if self._stale:
            self._work = self._rescore()
        elif self._samples:
            self._work = self._sample()
        elif self._untidied and self.replayer.replays > self._tidy_at:
            self._work = self._tidy()
        elif self._open:
            self._work = self._repair()
        elif self._surprises:
            self._work = self._examine(*self._surprises.pop())
        elif self._untidied >= (1 if thorough else CONFIG.patience):
            self._work = self._tidy()
        elif thorough and (self._unreviewed or (self._reviews_left and self._reviewed != self.theory)):
            self._work = self._review()
        return self._work is not None

    def _new_search(self) -> TheorySearch:
        evidence = self.replayer, self._tallies, self._lengths, self.verdicts
        return TheorySearch(*evidence, self.theory, self._refutations)

    def _search(self, wary: bool = False) -> tuple[TheorySearch, Scored]:
        if len(self._refutations) > CONFIG.most_kept:
            self._refutations.clear()
        search = self._new_search()
        search.is_wary = wary
        return search, search.scored(self.theory, self.cases.costs)

    def _rescore(self) -> Work:
        search, old = self._search()
        new = yield from search.rescore(self.theory, old, every=True)
        # What the old classes could not explain may yield under the new ones.
        stuck = [
            case
            for case, cost in new.costs.items()
            if cost.errors and self._failures[case.topic] < CONFIG.most_guards
        ]
        worse = [case for case, cost in new.costs.items() if cost.errors > old.costs[case].errors]
        self._open += dict.fromkeys([*stuck[-CONFIG.reviews :], *worse[-CONFIG.most_guards :]])
        self.cases.costs, self._stale = new.costs, False
        self._untidied += 1

    def _sample(self) -> Work:
        case = Case.of(*self._samples.popleft())
        self.replayer.install(self.theory)
        self.cases.add(case, cost := self.replayer.judge(case.history))
        self._untidied += cost.draws > 0 and case.topic.startswith("born")
        yield

    def _examine(self, history: History, fresh: bool) -> Work:
        """Make a case of a transition that still surprises. What often defeats the search is tried less."""
        replayer = self.replayer
        replayer.install(self.theory)
        if replayer.judge(history[-2:] if fresh else history, strict=fresh).errors:
            lead_in = max(self._lead_in(history, Diagnosis(replayer, *history[-2:])), _since_birth(history))
            if replayer.judge(window := history[-2 - lead_in :]).errors:
                topics = Diagnosis(replayer, *history[-2:]).topics
                if due := [topic for topic in topics if self._is_due(topic)]:
                    self._open.append(
                        case := Case.of(window, min(due, key=lambda t: self._failures[_subject(t)]))
                    )
                    self.cases.add(case, replayer.judge(case.history))
                else:
                    self._fail(topics)
        yield

    def _is_due(self, topic: str) -> bool:
        """Whether to try again: after 1, 2, 4... failures. If its subject keeps failing, a rare one waits."""
        alike, related = self._failures[topic], self._failures[_subject(topic)]
        has_turn = related % (1 << (related // CONFIG.patience).bit_length()) == 0
        return alike.bit_count() <= 1 and (has_turn or alike > CONFIG.patience)

    def _fail(self, topics: Iterable[str]) -> None:
        if len(self._failures) > CONFIG.most_kept:
            self._failures = Counter(dict(self._failures.most_common(CONFIG.most_kept // 2)))
        for topic in topics:
            self._failures.update([topic, _subject(topic)])

    def _is_time_for(self, attempt: object) -> bool:
        """True the first, second, fourth... time that it is asked."""
        self._failures[attempt] += 1
        return self._failures[attempt].bit_count() == 1

    def _lead_in(self, history: History, found: Diagnosis) -> int:
        """How many earlier transitions show why a sprite that went the wrong way was facing so."""
        for clue in found.clues:
            if clue.symptom is Fault.MISPLACED and self.replayer.class_model.lenient >> clue.kind & 1:
                row = history[-2].rows[clue.row]
                ticks = int(_since_step(row[None])[0])
                if ticks <= len(history) - 2 and not found.dead[clue.row]:
                    return ticks
        return 0

    def _repair(self) -> Work:
        case = self._open[-1]
        if case in self.cases.costs and self.cases.costs[case].errors:
            search, root = self._search()
            best = yield from search.repair(root, case)
            # What was assumed on the scene, or else learned there, may be why no one edit helps.
            for learned in (False, True):
                if best.costs[case].errors and (
                    not learned or self._is_time_for(("rebuild", _subject(case.topic)))
                ):
                    # A partial mend that was made under a wrong assumption goes with it.
                    theory = (best if learned else root).theory
                    here = search.editor(theory, case).here
                    doubted = [
                        each
                        for each in here
                        if learned or (each in theory.assumed and is_untested(each, self._tallies))
                        if self._is_doubtful(each.pair) and each not in self.given.clauses
                    ]
                    if doubted:
                        best = yield from search.rebuild(best, theory.without(*doubted), case)
            yield from self._adopt(search, root, best)
            # An error that was only traded for another counts as a failure too.
            traded = [case.topic] if root.total - best.total < 1 else []
            left = search.editor(self.theory, case).found.topics if self.cases.costs[case].errors else []
            self._fail({*traded, *left})
        self._open.pop()

    def _is_doubtful(self, pair: tuple[str, str]) -> bool:
        return "wall" not in map(self.replayer.class_model.parts.get, pair)

    def _adopt(self, search: TheorySearch, root: Scored, best: Scored) -> Work:
        """Take a better theory, and look next at the frames in which its new clauses seem to have missed."""
        if best is not root:
            best = yield from search.rescore(best.theory, best, every=True)
            best = yield from upheld(self.given, search, root, best, self.replayer.class_model)
        if best.total >= root.total:
            return
        timeline = self.replayer.timeline
        for each in (
            each for each in best.theory.clauses if each not in root.theory.clauses and not each.has_chance
        ):
            keys = [
                key
                for key in timeline.changes[timeline.record(each).misses, KEY].tolist()
                if key in self._past
            ]
            self._surprises += [
                (self._past[key], False) for key in keys[:: len(keys) // CONFIG.most_guards + 1]
            ]
        self.cases.costs = best.costs
        old = self.theory
        self._hold(best.theory)
        self._stale |= self.theory is not best.theory
        # A game may have ended while the search was paused.
        if old.endings != self.theory.endings or self.verdicts.sources(old) != self.verdicts.sources(
            self.theory
        ):
            self.conclude()
        self._untidied += 1

    def _tidy(self) -> Work:
        """Shorten the theory. What fits much stops the search, so try to do without each such thing."""
        search, root = self._search()
        theory, began = root.theory, self.replayer.replays
        self._tidy_at = began + CONFIG.most_kept
        # A blocked meeting may leave no trace, so an assumed block stays until its sprite is seen to go.
        learned = (each for each in theory.clauses if each not in theory.assumed and not each.guards)
        fatal = {each.pair for each in learned if Step(Op.REMOVE) in each.effects}
        spared = {
            each
            for each in theory.assumed
            if each.pair not in fatal and (each.moves or not meetings(self._tallies, *each.pair))
        }
        best = yield from search.simplify(root, spared.union(self.given.clauses))
        yield from self._adopt(search, root, best)
        suspects: list[Clause | tuple[str, str]] = [*filter(self._is_suspect, self.theory.clauses)]
        suspects += (tweak[:2] for tweak in self.theory.tweaks if has_chance(tweak))
        for suspect in suspects:
            if suspect not in self.given.clauses and self._is_time_for(suspect):
                search, root = self._search(wary=isinstance(suspect, tuple) or suspect.has_chance)
                theory = root.theory
                rest = (
                    theory.tweaked(*suspect, None) if isinstance(suspect, tuple) else theory.without(suspect)
                )
                yield from self._adopt(search, root, (yield from search.rebuild(root, rest)))
        self._untidied = 0
        self._tidy_at += 2 * (self.replayer.replays - began)

    def _is_suspect(self, each: Clause) -> bool:
        if not each.fits_much or each.has_chance:
            return each.fits_much
        hits, misses = self.replayer.timeline.record(each)
        return bool(hits.sum() < CONFIG.finalists or misses.any())

    def _review(self) -> Work:
        """Hold the theory against one more past transition, which may be a counter-example by now."""
        if not self._unreviewed:
            self._unreviewed, self._reviewed = list(self._past), self.theory
            self._reviews_left -= 1
        if self._unreviewed and (history := self._past.get(self._unreviewed.pop())):
            yield from self._examine(history, fresh=False)


def _since_step(rows: Rows) -> Rows:
    """For each sprite, how many earlier transitions reach back to its last step, or else its birth."""
    return 1 + np.where(rows[:, SINCE] == NONE, rows[:, AGE], rows[:, SINCE])


def _since_birth(history: History) -> int:
    """How many earlier transitions show the birth of something thrown that died before it was seen to move.

    Nothing else can tell which way it went.
    """
    rows, later = history[-2].rows, history[-1].rows
    if not len(rows) or rows[-1, AGE] >= (oldest := min(len(history) - 2, 2)):
        return 0
    young = rows[(rows[:, AGE] < oldest) & (rows[:, CATEGORY] == Category.MOVABLE.value)]
    unmoved = young[(young[:, SINCE] == NONE) & (young[:, MAKER] == NONE)]
    return (
        int(unmoved[~np.isin(unmoved[:, ID], later[:, ID]), AGE].max(initial=-1)) + 1 if len(unmoved) else 0
    )


def _subject(topic: str) -> str:
    return topic.partition(" by ")[0]
