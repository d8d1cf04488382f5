"""Keeps the evidence of each frame, and has the search mend the theory that must explain it."""

from functools import partial

from spritewise.frames import Budget, Frame, Transition
from spritewise.learning.rules.behaviours import infer
from spritewise.learning.rules.behaviours.controls import tally_form
from spritewise.learning.rules.behaviours.lifecycle import mark_makers, refitted, tally_births
from spritewise.learning.rules.belief import Belief
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.censuses import Census
from spritewise.learning.rules.evidence.history import Change, classes_in, is_piled
from spritewise.learning.rules.evidence.samples import sample_topic
from spritewise.learning.rules.evidence.tallies import Tallies
from spritewise.learning.rules.evidence.timeline import RIM, Timeline, members
from spritewise.learning.rules.output.storage import Learned
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.search.families import Offers, assume
from spritewise.learning.rules.search.scheduler import Scheduler
from spritewise.learning.rules.state.tracking import StateTracker
from spritewise.learning.rules.theory.assembly import assemble
from spritewise.learning.rules.theory.endings import counts_sources
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.rules.model import Rules
from spritewise.rules.simulator import Cost
from spritewise.rules.simulator.compiled import Rows


class Modeller:
    """Its frames are those of ``tracker``, in the learner's own class numbers."""

    def __init__(self, learned: Learned, tracker: StateTracker, priors: Priors) -> None:
        self.tallies, self.timeline, self.seen = learned.tallies, learned.timeline, learned.seen
        self.scheduler = scheduler = Scheduler(self.tallies, self.timeline, self.seen, priors)
        scheduler.theory, scheduler.offered, scheduler.given = learned.theory, learned.offered, learned.given
        scheduler.cases.costs = dict.fromkeys(learned.cases, Cost())
        self._tracker, self._priors = tracker, priors
        self._structure: tuple[ClassModel, object] | None = None
        self._ruled: object = None
        self._strangers: tuple[Tallies, Theory, Offers] | None = None
        self._in_vain = 0
        self._refresh()

    @property
    def rules(self) -> Rules:
        """It is the same object until they change."""
        theory, model = self.scheduler.theory, self.class_model
        if self._ruled != (key := (model.classes, model.resources, model.edition, theory)):
            self._rules, self._ruled = assemble(model, theory), key
        return self._rules

    @property
    def belief(self) -> Belief:
        scheduler = self.scheduler
        evidence = self.tallies, self.timeline, scheduler.verdicts, self._priors
        return Belief(self.rules, scheduler.theory, scheduler.rivals, self.class_model, *evidence)

    @property
    def followed(self) -> Theory:
        """The theory that the episode is followed by. It may have classes that have not been learned."""
        return self._strangers[1] if self._strangers else self.scheduler.theory

    def begin(self, frame: Frame, learns: bool) -> None:
        # An episode's past is needed even so, but must not be learned from later.
        self._tracker.replayer.timeline, self._strangers = self.timeline if learns else Timeline(), None
        if not learns:
            self._tracker.replayer.set_class_model(self.class_model)
            self._admit_strangers(frame, frame.sprites)
            return
        self.tallies.edition = frame.framework
        infer.tally_classes(self.tallies, frame, frame.sprites)
        infer.tally_start(self.tallies, frame)
        self._refresh()
        # The first use of a machine's memory can take most of a move.
        for replayer in (self._tracker.replayer, self.scheduler.replayer):
            replayer.install(self.scheduler.theory)
            replayer.judge(self._tracker.history * 3)

    def follow(self, change: Change) -> bool:
        """Take a tick without learning from it. Gives whether it surprised."""
        self._admit_strangers(self._tracker.frame, change.born)
        surprised, meetings = self._tracker.follow(self.followed)
        mark_makers(self.tallies, self.followed, change, meetings)
        if self._tracker.replayer.timeline is not self.timeline:
            self._tracker.replayer.timeline.add(change, meetings.met)
        return surprised

    def learn(self, shown: Transition, change: Change) -> bool:
        """Take a tick as it was shown, and as it is tracked. Gives whether it surprised."""
        tallies, tracker, scheduler = self.tallies, self._tracker, self.scheduler
        novel = infer.tally_classes(tallies, tracker.frame, change.born)
        infer.tally_change(tallies, change)
        tallies.frames.add(0)
        routine = tallies.frames.total(0) % CONFIG.refresh_every == 0
        if novel or routine or self._strangers or self._is_outdated():
            self._refresh()
        surprised, meetings = tracker.follow(scheduler.theory)
        tally_births(tallies, scheduler.theory, change, meetings)
        if surprised and self._reconsider():
            surprised, meetings = tracker.follow(scheduler.theory)
        mark_makers(tallies, scheduler.theory, change, meetings)
        infer.tally_meetings(tallies, change, meetings)
        firsts = self.timeline.add(change, meetings.met)
        if surprised and change.next_avatar is None:
            infer.tally_sudden_death(tallies, tracker.frame)
        # Under 2021 rules still meet a dead avatar, though no frame shows it.
        if change.avatar is not None and not (is_piled(change.before.rows) or is_piled(change.after.rows)):
            topic = None if surprised else sample_topic(tallies, change, firsts, routine)
            scheduler.remember(tracker.history, surprised, topic)
        self._take_census(shown, change)
        return surprised

    def _take_census(self, shown: Transition, change: Change) -> None:
        """The endings are found again once a game ends, or goes on from one of them."""
        scheduler, given, met = self.scheduler, self.scheduler.given, self.timeline.met[-1]
        pairs = ((a, b) for a in met.nonzero()[0].tolist() for b in members(int(met[a])) if a <= b < RIM)
        census = Census.of(shown, tuple(pairs))
        shows = partial(census.shows, forms=self.timeline.forms, edition=shown.after.framework)
        is_given = given.accounts_for(shown.after, shows, change.before)
        if not (is_news := shown.after.over):
            held = (each for each in scheduler.theory.endings if not given.stands(each))
            is_news = any(shows(each) for each in held if not counts_sources(each))
            self.seen.add_state(census, is_news)
        elif not is_given:
            self.seen.add_final(census, shown.before)
        if is_news:
            scheduler.conclude()

    def _is_outdated(self) -> bool:
        """Whether the search has changed what some class does by itself."""
        return self._structure is not None and self._structure[1] != self.scheduler.theory.tweaks

    def _class_model_of(self, tallies: Tallies, theory: Theory) -> ClassModel:
        return infer.infer_class_model(
            tallies, self._priors.steering_odds, theory.tweaks, self.scheduler.given
        )

    def _admit_strangers(self, frame: Frame, sprites: Rows) -> None:
        """Classes that have never been seen must be simulated without being learned, and then forgotten."""
        tallies, theory, offered = self._strangers or (self.tallies, self.followed, self.scheduler.offered)
        if frame.framework != tallies.edition or not {*classes_in(sprites)} <= {*tallies.category.kinds()}:
            tallies, offered = tallies.copy(), set(offered)
            tallies.edition = frame.framework
            infer.tally_classes(tallies, frame, sprites)
            (infer.tally_start if frame.tick == 0 else tally_form)(tallies, frame)
            model = self._class_model_of(tallies, theory)
            self._strangers = tallies, assume(theory, model, tallies, self._priors, offered), offered
            self._tracker.replayer.set_class_model(model)

    def _reconsider(self) -> bool:
        """Refresh the behaviours after a surprise, but less often while that keeps changing nothing."""
        self._in_vain += 1
        gap = min(1 + self._in_vain // CONFIG.most_studied, CONFIG.patience)
        if self._in_vain % gap or not self._refresh():
            return False
        self._in_vain = 0
        return True

    def _refresh(self) -> bool:
        """Fit the classes and the theory's numbers to the tallies. Gives whether replays may differ."""
        theory = self.scheduler.theory
        self.class_model = model = self._class_model_of(self.tallies, theory)
        self._strangers, new = None, refitted(theory, model, self.tallies)
        is_alike = self._structure and model == self._structure[0] and len(new.tweaks) == len(theory.tweaks)
        if self.scheduler.is_busy and is_alike:
            new = theory  # Better numbers are not worth the work that they would cut short.
        self._tracker.replayer.set_class_model(model)
        self.scheduler.replayer.set_class_model(model)
        changed = self._structure is None or model != self._structure[0] or new is not theory
        if changed:
            self.scheduler.restart(model, new)
        self._structure = model, new.tweaks
        return changed

    def fit(self, budget: Budget, thorough: bool) -> None:
        """Work on frames so crowded that a piece might not fit waits for a larger budget."""
        sprites = self.scheduler.largest_piece(thorough)
        margin = CONFIG.piece_seconds + CONFIG.piece_seconds_a_sprite * sprites
        if budget.steps == 0 or budget.seconds_left() < margin:
            return
        if thorough:
            self._refresh()
        replayer = self.scheduler.replayer
        last = None if budget.steps is None else replayer.replays + budget.steps // CONFIG.steps_per_replay
        for _ in range(CONFIG.reviews + 1):
            for _ in self.scheduler.work(thorough):
                if budget.seconds_left() < margin or (last is not None and replayer.replays >= last):
                    return
            if not (self._is_outdated() and self._refresh()):
                return
