"""The goals that are open in a frame, each written as Rules for the planner to win."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from spritewise.agents.rules.config import CONFIG
from spritewise.agents.rules.goals import Aim, Goal, Promise
from spritewise.agents.rules.ranking import Ranking
from spritewise.agents.rules.reach import Reach
from spritewise.frames import Frame
from spritewise.frames.frame import CLASS, LAST_TICK
from spritewise.learning.rules.config import CONFIG as LEARNER
from spritewise.learning.rules.contacts.vocabulary import vocabulary, with_options
from spritewise.learning.rules.evidence.censuses import members
from spritewise.learning.rules.evidence.history import classes_in
from spritewise.learning.rules.evidence.tallies import PLAYER, have_met, label, meetings, number
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.rules.roles import FIRED
from spritewise.rules.model import EDGE, TIME, Contact, Ending, Rules, SpriteClass
from spritewise.rules.ontology import Behaviour, Termination
from spritewise.rules.ontology.primitives import Op, Who

_MARKER = "marker"


class Candidates:
    """The open questions about one frame, under what a learner knows."""

    def __init__(self, learner: RuleLearner, frame: Frame) -> None:
        self._learner, self._tallies, self._roles = learner, learner.tallies, learner.roles
        self.rules = rules = learner.rules
        self._frame, self._words = frame, vocabulary(rules.framework)
        self._forms = [sprite.name for sprite in rules.classes if sprite.parent == PLAYER]
        present = [*map(label, classes_in(frame.sprites))]
        self._things = [name for name in present if self._roles[name] not in ("player", *FIRED)]
        self._shots = [name for name, role in self._roles.items() if role in FIRED]
        assumed = learner.assumed
        self._known = [
            contact for contact in rules.contacts if (contact.first, contact.second) not in assumed
        ]
        self._reach = Reach(rules, set(present), self._known)

    @cached_property
    def is_lively(self) -> bool:
        """Whether anything roams or is spawned."""
        roles = self._roles
        return any(roles.get(s.name) in ("creature", "bomber") or s.prob for s in self.rules.classes)

    @cached_property
    def _fruits(self) -> set[str]:
        """Until a win is known, the new classes that scoring contacts make. They may lead further."""
        made = {name for contact in self._known if contact.score > 0 for name in self._reach.made_by(contact)}
        known = any(ending.win for ending in self.rules.endings)
        return {name for name in made if not known and not self._tallies.rim.of(number(name))}

    @cached_property
    def _used_up(self) -> list[int]:
        """The classes that the level had, and has no more. Rules may count them."""
        start, tallies = self._learner.first_classes, self._tallies
        gone = [kind for kind in start if label(kind) not in self._reach.present and tallies.deaths.of(kind)]
        return gone if self._words.count_transforms and not self._reach.can_win else []

    @cached_property
    def _is_waiting(self) -> bool:
        """Whether a win needs more to arrive first."""
        return any(
            self._learner.endings.is_provisional(ending) and not self._reach.present & set(ending.classes)
            for ending in self.rules.endings
        )

    def goals(self, training: bool) -> list[Goal]:
        """Every goal that is open now. Classes to clear come in order of their chance of winning."""
        ranking = Ranking(self._learner, [name for name in self._things if self._may_win_by_removing([name])])
        trials: dict[tuple[Aim, Promise], list[Contact]] = {}
        for trial in self._touches():
            aim = Aim.DARE if self._is_risky(trial.second) else Aim.TOUCH
            trials.setdefault((aim, ranking.of_trial(trial)), []).append(trial)
        for trial in islice(self._uses(), CONFIG.most_trials):
            promise = Promise.FAVOURED if trial.second in self._fruits else ranking.of_trial(trial)
            trials.setdefault((Aim.USE, promise), []).append(trial)
        goals = [Goal(aim, tuple(each), promise=promise) for (aim, promise), each in trials.items()]
        wins = [ending.kind for ending in self.rules.endings if ending.win]
        if self._is_waiting or (set(wins) == {Termination.TIMEOUT} and not training):
            return [*goals, Goal(Aim.SURVIVE, promise=Promise.FAVOURED)]
        if self._reach.can_win:
            goals.append(Goal(Aim.WIN))
        promises = {group: ranking.of_clearing(group) for group in self._clearances()}
        if promises and (scoring := self._scoring_group()):
            promises = {scoring: Promise.OPEN} | promises | {scoring: min(*promises.values(), Promise.OPEN)}
        goals += [Goal(Aim.CLEAR, cleared=group, promise=promise) for group, promise in promises.items()]
        goals += [Goal(Aim.REPEAT, cleared=(name,)) for name in self._repeats()]
        # Lasting is no feat, and so is unlikely to win, where nothing roams or is spawned.
        may_last = self.is_lively and not training
        if may_last and ranking.is_to_last:
            goals.append(Goal(Aim.SURVIVE, promise=Promise.FAVOURED))
        return [*goals, Goal(Aim.SURVIVE if may_last else Aim.WANDER)]

    def rules_for(self, goal: Goal) -> Rules:
        """The learned rules, wary of risky strangers, and won by reaching the goal."""
        rules, sought = self.rules, {trial.second for trial in goal.trials if goal.aim is Aim.DARE}
        words = self._words
        # That a stranger is as harmless as its twin is no more than a guess.
        trusted = [*self._known, *(c for c in rules.contacts if words.gist(c).only(Op.GO_BACK, Op.REMOVE))]
        ruled = {contact.second for contact in trusted if contact.first == PLAYER}
        movers = [sprite.name for sprite in rules.classes if sprite.speed and sprite.parent != PLAYER]
        wary = [
            words.rule(words.kills, PLAYER, name)
            for name in dict.fromkeys([*self._things, *movers])
            if name not in {*sought, *ruled, *self._shots}
            and self._is_stranger(name)
            and (self._is_risky(name) or (goal.aim is Aim.SURVIVE and self._danger(name) > CONFIG.harmless))
        ]
        # What a moving thing drains is taken to be vital.
        fatal = {contact.second for contact in rules.contacts if self._is_deadly(contact)}
        wary += [
            words.stock_kill(contact.first, contact.second, resource=contact.resource, limit=1)
            for contact in rules.contacts
            if words.gist(contact).drains and contact.second in movers and contact.second not in fatal
        ]
        wary += [
            words.stock_kill(PLAYER, name, resource=label(resource), limit=0)
            for name in self._things
            for resource in self._protections(name)
        ]
        # What keeps killing for a reason that no rule gives is avoided altogether.
        wary += [
            words.rule(words.kills, PLAYER, label(kind))
            for kind in self._tallies.kills_unforeseen.kinds()
            if self._tallies.kills_unforeseen.total(kind) >= CONFIG.unforeseen_deaths
            and label(kind) not in fatal
        ]
        # A killer may be walked into only if that is a trial now, not on the way to another form or stock.
        now = (PLAYER, *(label(row[CLASS]) for row in [self._frame.avatar] if row is not None))
        due = sought & {trial.second for trial in goal.trials if trial.first in now and not trial.resource}
        contacts = [
            self._within_reach(c) for c in rules.contacts if not (self._is_deadly(c) and c.second in due)
        ]
        # One that is tried with a stock is taken to spare that stock, or no path would lead to it.
        stocks = [t for t in goal.trials if t.resource and t.second in sought]
        stocks.sort(key=lambda t: self._frame.resources.get(number(t.resource or ""), 0) >= t.limit)
        spared = {trial.second: trial for trial in stocks}
        contacts = [
            words.stock_kill(c.first, c.second, resource=trial.resource, limit=trial.limit - 1, score=c.score)
            if self._is_deadly(c) and (trial := spared.get(c.second))
            else c
            for c in contacts
        ]
        contacts = [each for contact in contacts for each in self._bridged(contact, goal)]
        endings = list(rules.endings)
        if goal.aim is not Aim.WIN:  # An early win would end the episode before the question is answered.
            lasting = goal.aim is Aim.SURVIVE and not self._is_waiting
            endings = [ending for ending in endings if not ending.win or lasting]
        if goal.aim is Aim.INSIST:  # A trial may have stayed out of reach because it seems to lose.
            endings = [ending for ending in endings if PLAYER in ending.classes]
        if goal.trials:
            # Only a dare is worth dying for.
            at = 0 if goal.aim is Aim.DARE else len(endings)
            endings.insert(at, Ending(Termination.MULTI_SPRITE_COUNTER, (_MARKER,), 1, win=True))
        if goal.aim is Aim.SURVIVE:
            endings.append(Ending(Termination.TIMEOUT, limit=LAST_TICK, win=True))
        if goal.cleared:
            endings.append(Ending(Termination.SPRITE_COUNTER, goal.cleared, win=True))
        marker = SpriteClass(_MARKER, Behaviour.IMMOVABLE, singleton=True)
        contacts = [*goal.trials, *contacts, *wary]
        return replace(
            rules, classes=(*rules.classes, marker), contacts=tuple(contacts), endings=tuple(endings)
        )

    def _trial(self, first: str, second: str, **stock: object) -> Contact:
        """A rule that makes the marker when the two meet. ``stock`` is a resource and how much it needs."""
        words = self._words
        return words.rule(
            words.stock_spawns if stock else words.spawns, first, second, stype=_MARKER, **stock
        )

    def _protections(self, name: str) -> list[int]:
        """If a class makes events but has done nothing, what was always held then. It may be why."""
        tallies, kind, players = self._tallies, number(name), {PLAYER, *self._forms}
        if not tallies.reacts_to.of(kind) or any(
            name in (pair := {c.first, c.second}) and pair & players for c in self._known
        ):
            return []
        touches = sum(tallies.touched.of(number(form)).get((kind,), 0) for form in self._forms)
        stocked: Counter[int] = Counter()
        for (resource, held), times in tallies.reacts_to.of(kind).items():
            stocked[resource] += int(times) * (held > 0)
        return [resource for resource, times in stocked.items() if times >= touches]

    def _bridged(self, contact: Contact, goal: Goal) -> list[Contact]:
        """A stranger that is to be touched, and that lies on a killer, is taken to be a bridge over it."""
        avatar, words = self._frame.avatar, self._words
        if (
            avatar is None
            or not words.shields
            or contact.second in (EDGE, TIME)
            or not self._is_deadly(contact)
        ):
            return [contact]
        strangers = (t.second for t in goal.trials if t.first == PLAYER and self._is_stranger(t.second))
        bridges = [name for name in strangers if meetings(self._tallies, name, contact.second)]
        form = label(avatar[CLASS])
        if (
            not bridges
            or contact.first not in (PLAYER, form)
            or self.rules.classes[number(contact.second)].speed
        ):
            return [contact]
        shields = (words.rule(words.shields, form, name, stype=contact.second) for name in bridges)
        return [
            *(with_options(each, ftype=contact.effect.value) for each in shields),
            replace(contact, first=form),
        ]

    def _within_reach(self, contact: Contact) -> Contact:
        """A lock that seems to need more than the level has may open for less, if that was never tried."""
        does = self._words.gist(contact)
        if not (does.kills and does.stock and does.stock.who is Who.SECOND and contact.resource):
            return contact
        resource = number(contact.resource)
        tries = self._tallies.reacts_to.of(number(contact.first))
        too_few = [held for kind, held in tries if kind == resource and held < contact.limit]
        hopeful = max(too_few, default=0) < (at_hand := self._at_hand(resource))
        return replace(contact, limit=min(at_hand, contact.limit)) if hopeful else contact

    def _at_hand(self, resource: int) -> int:
        """What is held, and what lies about."""
        return self._frame.resources.get(resource, 0) + int((self._frame.sprites[:, CLASS] == resource).sum())

    def _is_deadly(self, contact: Contact) -> bool:
        """Whether it kills the avatar outright, or for want of a resource."""
        does, players = self._words.gist(contact), (PLAYER, *self._forms)
        return contact.first in players and does.kills and (not does.guards or does.wants_little)

    def _is_stranger(self, name: str) -> bool:
        return not any((number(name),) in self._tallies.touched.of(number(form)) for form in self._forms)

    def _is_risky(self, name: str) -> bool:
        if not self._is_stranger(name):
            return any(self._is_deadly(contact) and contact.second == name for contact in self._known)
        moves = bool(self.rules.classes[number(name)].speed)
        return moves or self._danger(name) > CONFIG.risky

    def _danger(self, name: str) -> float:
        return self._learner.priors.danger(self._learner.parts[name])

    def _is_dared_enough(self, name: str) -> bool:
        tries = sum((number(name),) in self._tallies.touched.of(number(form)) for form in self._forms)
        return tries >= CONFIG.dares and bool(self.rules.classes[number(name)].speed)

    def _repeats(self) -> list[str]:
        """The classes that only the level has placed, and that can be removed at no cost."""
        tallies = self._tallies
        names = [
            name
            for name in self._things
            if self._reach.gains.get(name, -1) >= 0
            and not tallies.births.of(number(name))
            and not self._may_win_by_removing([name])
        ]
        return sorted(names, key=lambda name: tallies.most.total(number(name)))[: CONFIG.most_repeats]

    def _touches(self) -> Iterator[Contact]:
        """Each class with each form; and with more of each resource, if it reacted and yet stayed."""
        tallies, players = self._tallies, {PLAYER, *self._forms}
        taken = self._reach.removed_by(c for c in self._known if {c.first, c.second} & players)
        for name in self._things:
            kind = number(name)
            if self._is_stranger(name):
                yield self._trial(PLAYER, name)
                continue
            # A killer that moves is seldom tamed by a change of form, and each try costs a life.
            if self._roles[name] == "wall" or (self._is_risky(name) and self._is_dared_enough(name)):
                continue
            for form in self._forms:
                if (kind,) not in tallies.touched.of(number(form)):
                    yield self._trial(form, name)
            if not tallies.reacts.of(kind) or name in taken or self._roles[name] == "block":
                continue
            if not self._is_risky(name) and any(
                (gone,) not in tallies.touched_without.of(kind) for gone in self._used_up
            ):
                yield self._trial(PLAYER, name)
            for resource in sorted({*tallies.most_held.kinds()} - {*tallies.posited.kinds()}):
                tried = int(tallies.touched_with.of(kind).get((resource,), 0))
                more = min(tried + 1 + tried // CONFIG.stock_growth, self.rules.classes[resource].limit or 0)
                if tried < (at_hand := self._at_hand(resource)):
                    more = min(more, at_hand)
                worth_it = self._roles[name] in ("door", "item") or not tried
                if more > tried and worth_it:
                    yield self._trial(PLAYER, name, resource=label(resource), limit=more)

    def _uses(self) -> Iterator[Contact]:
        players = (PLAYER, *self._forms)
        by_player = [contact for contact in self.rules.contacts if contact.second in players]
        pushed = [c.first for c in by_player if self._words.gist(c).does(Op.PUSH) and c.first in self._things]
        thrown = [n for c in by_player for n in self._reach.made_by(c) if self.rules.classes[number(n)].speed]
        ruled = {frozenset((contact.first, contact.second)) for contact in self._known}
        made = [name for c in self._known for name in self._reach.made_by(c) & self._reach.possible]
        targets = [name for name in made if self._roles.get(name, "player") not in ("player", *FIRED)]
        blasts = [*self._shots]
        for name in blasts:
            brood = self.rules.classes[number(name)].traits(self.rules.framework).brood
            blasts += [child for child in brood if child not in blasts]
        # A fuse that burns down from class to class is no tool of its own.
        blasts = [name for name in blasts if not self.rules.classes[number(name)].total]
        for tool in dict.fromkeys([*blasts, *pushed, *thrown]):
            for name in dict.fromkeys([*self._things, *targets]):
                tried = (number(name),) in self._tallies.pushed_at.of(number(tool))
                met = frozenset((tool, name)) in ruled or have_met(self._tallies, number(tool), number(name))
                if (
                    tool != name
                    and not tried
                    and (not met or (tool in self._shots and self._may_wear_down(name)))
                ):
                    yield self._trial(tool, name)

    def _may_wear_down(self, name: str) -> bool:
        """Whether it has shrugged off fewer shots than it could have health for."""
        hardy = self._words.health and self._roles[name] in ("creature", "bomber", "spawner", "item")
        hits = self._tallies.outlasts.total(number(name))
        return bool(hardy) and 0 < hits < LEARNER.most_hits and name not in self._reach.gains

    def _brood(self, sprite: SpriteClass) -> tuple[str, ...]:
        """What a spawner makes."""
        return sprite.traits(self.rules.framework).brood if sprite.prob else ()

    def _with_makers(self, group: list[str]) -> int:
        """The mask of some classes and of whatever spawns them."""
        makers = [sprite.name for sprite in self.rules.classes if set(self._brood(sprite)) & set(group)]
        return sum(1 << number(name) for name in {*group, *makers})

    def _may_win_by_removing(self, group: list[str]) -> bool:
        return not self._learner.endings.went_on_without(self._with_makers(group))

    def _scoring_group(self) -> tuple[str, ...]:
        """What scores usually counts towards a win, and clearing it all passes a win that needs a part.

        What nothing makes comes first, since it can be cleared for good.
        """
        scoring = [name for name in self._things if self._reach.gains.get(name, 0) > 0]
        placed = [name for name in scoring if not self._tallies.births.of(number(name))]
        group = next((each for each in (placed, scoring) if each and self._may_win_by_removing(each)), [])
        return tuple(sorted(map(label, members(self._with_makers(group)))))

    def _clearances(self) -> list[tuple[str, ...]]:
        """Classes that can be removed, with whatever spawns them, and that no game has gone on without."""
        if self._reach.can_win:
            return []
        classes, roles = self.rules.classes, self._roles
        passing = {name for s in classes if roles.get(s.name) == "bomber" for name in self._brood(s)}
        seen = [name for name in roles if name[1:].isdigit() and roles[name] not in ("player", *FIRED)]
        removable = [name for name in seen if name in self._reach.gains and name not in passing]
        groups: dict[tuple[str, ...], float] = {}
        for name in removable:
            kin = [other for other in removable if roles[other] == roles[name]]
            for group in ([name], kin, [*kin, *(other for other in seen if roles[other] == "flicker")]):
                whole = tuple(sorted(map(label, members(self._with_makers(group)))))
                if set(whole) & set(self._things) and self._may_win_by_removing(group):
                    chance = self._learner.priors.win_chance(self._learner.parts[name])
                    groups[whole] = chance - (self._reach.gains[name] < 0)
                    break
        return sorted(groups, key=lambda group: -groups[group])
