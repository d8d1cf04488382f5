"""Rule learners that are handed a part of the truth, to show what is to blame for a loss."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from spritewise.frames import Action, Budget, Category, Frame, Transition
from spritewise.learning.base import Prediction
from spritewise.learning.rules.belief import Belief
from spritewise.learning.rules.evidence.tallies import PLAYER, label
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.state.tracking import most_likely
from spritewise.learning.rules.theory.assembly import assemble
from spritewise.learning.rules.theory.theory import Theory
from spritewise.learning.rules.theory.words import clauses_of
from spritewise.rules.model import EDGE, TIME, Contact, Ending, Level, Rules, SpriteClass
from spritewise.rules.ontology.parameters import Value, names
from spritewise.rules.ontology.primitives import Op
from spritewise.rules.simulator import Hidden, Tracker, World


class Truth:
    """A game's rules in the learner's names: a label for each class, and PLAYER for all the forms."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._program = rules, World(rules).program
        parents, self._traits = {sprite.parent for sprite in rules.classes}, self._program.traits
        self.concrete = [
            n for n, sprite in enumerate(rules.classes) if sprite.behaviour and sprite.name not in parents
        ]
        """The classes that have sprites, and are not just groups."""
        self._forms = [n for n in self.concrete if self._traits[n].category is Category.AVATAR]
        self._names = {sprite.name: label(n) for n, sprite in enumerate(rules.classes)}
        self._names |= {name: PLAYER for name in parents if name and self._members(name) == [PLAYER]}

    def dynamics(self) -> Rules:
        """All but the endings."""
        rules = self.rules
        return Rules(
            self._classes(),
            tuple(self._contacts()),
            block=rules.block,
            framework=rules.framework,
            obstacles=tuple(self._names.get(name, name) for name in rules.obstacles),
            declared=tuple(label(rules.numbers()[name]) for name in rules.declared),
        )

    def _classes(self) -> tuple[SpriteClass, ...]:
        renamed = (
            SpriteClass.of(
                label(n),
                sprite.behaviour if n in self.concrete else None,
                PLAYER if n in self._forms else self._group(sprite.parent),
                self._renamed(sprite.parameters()) if n in self.concrete else {},
            )
            for n, sprite in enumerate(self.rules.classes)
        )
        return (*renamed, SpriteClass(PLAYER))

    def _contacts(self) -> Iterator[Contact]:
        """The agent reads rules class by class, so those of a group are given to each member.

        The group stays where that would change play: a shield knows a rule by its very classes, and the rules
        of one pair run together.
        """
        edition, contacts = self.rules.framework, self.rules.contacts
        shielded = {step.kind for each in contacts for step in each.steps(edition) if step.op is Op.SHIELD}
        spread = {
            pair: [*product(*map(self._members, pair))] for pair in {(c.first, c.second) for c in contacts}
        }
        uses = Counter(pair for pairs in spread.values() for pair in pairs)
        for each in contacts:
            pairs = spread[each.first, each.second]
            if each.second in shielded or any(uses[pair] > 1 for pair in pairs):
                pairs = [(self._names.get(each.first, each.first), self._names.get(each.second, each.second))]
            for first, second in pairs:
                yield Contact.of(first, second, each.effect, self._renamed(each.parameters()))

    def endings(self) -> tuple[list[Ending], set[bool]]:
        """Those that frames can show, and whether those that count a hidden class win or lose."""
        hidden = {label(n) for n in self.concrete if self._traits[n].hidden}
        endings = [
            replace(each, classes=tuple(member for name in each.classes for member in self._members(name)))
            for each in self.rules.endings
        ]
        shown = [each for each in endings if hidden.isdisjoint(each.classes)]
        return shown, {each.win for each in endings if each not in shown}

    def _members(self, name: str) -> list[str]:
        if name in (EDGE, TIME):
            return [name]
        members = [n for n in self.concrete if self._program.mask(name) >> n & 1]
        return [PLAYER] if members == self._forms else [*map(label, members)]

    def _group(self, parent: str | None) -> str | None:
        return self._names[parent] if parent and self._names[parent] != PLAYER else None

    def _renamed(self, parameters: Mapping[str, Value]) -> dict[str, Value]:
        return {
            key: ",".join(self._names.get(name, name) for name in names(value))
            if type(value) is str and key not in ("ftype", "img")
            else value
            for key, value in parameters.items()
        }


class ToldEndings(RuleLearner):
    """An ending that counts hidden sprites cannot be handed over, and is learned as usual."""

    def __init__(self, priors: Priors, rules: Rules, levels: Mapping[int, Level]) -> None:
        self._shown, self._unshown = Truth(rules).endings()
        self._told: tuple[Rules, Rules] | None = None
        super().__init__(priors)

    @property
    def rules(self) -> Rules:
        learned = super().rules
        if self._told is None or self._told[0] is not learned:
            own = [each for each in learned.endings if each.win in self._unshown and each not in self._shown]
            self._told = learned, replace(learned, endings=(*self._shown, *own))
        return self._told[1]


class ToldDynamics(RuleLearner):
    """It knows every behaviour and contact, and where hidden sprites start. It learns the endings."""

    def __init__(self, priors: Priors, rules: Rules, levels: Mapping[int, Level]) -> None:
        truth = Truth(rules)
        self._dynamics, self._true_levels = truth.dynamics(), levels
        played = (each for each in self._dynamics.contacts if each.effect.spec.lower)
        self._clauses = Theory(tuple(one for each in played for one in clauses_of(each, rules.framework)))
        self._following: Tracker | None = None
        self._told: tuple[object, Rules] | None = None
        super().__init__(priors)
        for kind in truth.concrete:
            category = rules.classes[kind].traits(rules.framework).category
            self.tallies.category.add(kind, int(category), amount=0.5)

    @property
    def rules(self) -> Rules:
        endings = self._scheduler.theory.endings
        if self._told is None or self._told[0] != endings:
            true = self._dynamics
            model = replace(self._modeller.class_model, classes=true.classes)
            ended = assemble(model, Theory(endings=endings))
            lowered = (*ended.primitives, *true.lowered())
            self._told = (
                endings,
                replace(true, classes=ended.classes, contacts=(), primitives=lowered, endings=ended.endings),
            )
        return self._told[1]

    @property
    def belief(self) -> Belief:
        return replace(super().belief, theory=self._clauses.ending(*self._scheduler.theory.endings))

    @property
    def frame(self) -> Frame:
        return self._following.frame if self._following else super().frame

    def begin(self, frame: Frame, level: int | None = None) -> None:
        self._following = None
        super().begin(frame, level)
        if level is not None:
            self._following = Tracker(World(self._dynamics), frame, level=self._true_levels[level])

    def observe(self, transition: Transition) -> None:
        following, self._following = self._following, None
        super().observe(transition)
        if following:
            following.follow(transition)
        self._following, self.surprised = following, False

    def fit(self, budget: Budget, thorough: bool = True) -> None:
        pass

    def predict_after(self, frame: Frame, actions: Sequence[Action]) -> Prediction:
        if self._following is None:
            return super().predict_after(frame, actions)
        return most_likely(self._following.load().machine, self._following.frame, actions)

    def hidden(self) -> Hidden:
        return self._following.hidden if self._following else super().hidden()
