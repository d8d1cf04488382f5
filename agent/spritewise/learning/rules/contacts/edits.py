"""The edits of a theory that might explain a diagnosis. Simulation decides between them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations

from spritewise.frames import Category
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.diagnosis import Clue, Diagnosis, Symptom
from spritewise.learning.rules.contacts.idioms import collecting, guards, with_clocks
from spritewise.learning.rules.contacts.theory import STAMINA, ClassModel, Clause, Theory, clause, is_straight
from spritewise.learning.rules.contacts.vocabulary import Words, scoring_options, vocabulary, with_options
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, label, number
from spritewise.rules.model import EDGE, TIME, Contact
from spritewise.rules.ontology import Direction
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.effects import TIMING
from spritewise.rules.ontology.primitives import Counter, How, Op, Who


def _ending_with(theory: Theory, contact: Contact) -> Theory:
    """Make this the only rule of its pair, and the last of all."""
    old = theory.find((contact.first, contact.second))
    rest = theory.without(old) if old else theory
    return rest.adding(clause(contact), len(rest.clauses))


class Edits:
    """Iterating gives theories that differ from ``theory`` by one idea each."""

    def __init__(self, theory: Theory, found: Diagnosis, model: ClassModel, tallies: Tallies) -> None:
        self._theory, self._found, self._traits, self._tallies = theory, found, model.traits, tallies
        self._words, self._conventions = vocabulary(model.edition), CONVENTIONS[model.edition]
        self._classes = model.classes
        self._forms = [sprite.name for sprite in model.classes if sprite.parent == PLAYER]
        self._kinds = {kind for clue in found.clues for kind in (clue.kind, *clue.near)}
        if found.score_gap:
            self._kinds |= set(found.by_deaths)
        # A blocked push freezes everything, so the avatar may be the cause of a far-off stop.
        if (
            not found.clues
            or found.is_stock_wrong
            or found.score_gap
            or found.clues[0].symptom is Symptom.MISPLACED
        ):
            self._kinds |= set(found.by_avatar)
        self._kinds |= {number(c.stype) for c in theory.contacts() if c.stype and self._is_here(c)}
        self.here = [each for each in theory.clauses if self._is_here(each.contacts[0])]
        """The clauses whose parties were both on the scene."""

    def __iter__(self) -> Iterator[Theory]:
        old = set(self._theory.clauses)
        for theory in self._edits():
            if all(self._is_possible(c) for each in theory.clauses if each not in old for c in each.contacts):
                yield theory

    def _is_possible(self, contact: Contact) -> bool:
        """Whether the framework plays such a rule, and it would have made an event where those were kept."""
        first, second, does = contact.first, contact.second, self._words.gist(contact)
        if second == TIME:
            return self._words.allows(contact) and contact.stype != first
        made = does.birth and (does.birth.kind or first)
        if made and self._conventions.stops_at_faults and second == EDGE and made == first:
            return False
        if made and self._is_player(made) and does.does(Op.CREATE):
            return False
        if self._is_player(second) and any(deed.how & How.OUTRIGHT for deed in does.deeds):
            return False
        if not does.does(Op.FACE, Op.SHIELD) and self._is_silent(first, second):
            return False
        others = [name for name in (first, second) if not self._is_player(name)]
        if self._found.touched and len(others) == 1 and others != [EDGE] and not does.does(Op.SCHEDULE):
            return self._words.allows(contact) and others[0] in map(label, self._found.touched)
        return self._words.allows(contact)

    def _is_silent(self, first: str, second: str) -> bool:
        """Whether a rule of the two would have made an event, and none has come though others have."""
        tallies = self._tallies
        shots = [name for name in (first, second) if self._is_fired(name)]
        others = [name for name in (first, second) if name not in shots and not self._is_player(name)]
        if len(others) != 1 or others == [EDGE]:
            return False
        heard = tallies.struck if shots else tallies.reacts
        return bool(tallies.hears.of(0)) and not heard.of(number(others[0]))

    def _is_fired(self, name: str) -> bool:
        shown = self._tallies.category.of(number(name)) if name not in (PLAYER, EDGE) else ()
        return list(shown) == [(Category.FROM_AVATAR,)]

    def _edits(self) -> Iterator[Theory]:
        found, words = self._found, self._words
        for each in self.here:
            yield from self._revisions(each)
        for clue in found.clues:
            if clue.symptom is Symptom.DIED:
                yield from self._deaths(clue)
                yield from self._displacements(clue)
                yield from self._far_deaths(clue)
                yield from self._delayed(clue)
            elif clue.symptom is Symptom.BORN:
                yield from self._births(clue)
            else:
                yield from self._movements(clue)
            yield from self._throws(clue)
            yield from self._wounds(clue)
            if clue.symptom in (Symptom.LIVED, Symptom.MISPLACED):
                yield from self._shields(clue.kind, clue.near)
        for resource, gap in found.shortfall.items():
            yield from self._changes(resource, gap)
        yield from self._health_changes(found.health_gap, found.by_avatar)
        if found.is_stock_wrong:
            yield from self._shields(found.form, found.by_avatar)
        for first, second in self._pairs([found.form], found.by_avatar) if found.is_score_lost else ():
            yield from self._each(words.forfeits, first, second)
        if TIMING["timer"].since <= self._words.edition:
            yield from self._timed()
        if found.shortfall or any(clue.kind == found.form for clue in found.clues):
            yield from self._guards()
        if found.facing_wrong:
            for first, second in self._pairs([found.form], found.by_avatar):
                yield from self._gazes(first, second)
                yield from self._adding(words.rule(words.turns, first, second))

    def _is_here(self, contact: Contact) -> bool:
        names = {
            EDGE,
            TIME,
            *map(label, self._kinds),
            *(name for kind in self._kinds for name in self._names(kind)),
        }
        return contact.first in names and contact.second in names

    def _names(self, kind: int) -> list[str]:
        if label(kind) not in self._forms:
            return [label(kind)]
        return [PLAYER, label(kind)] if len(self._forms) > 1 else [PLAYER]

    def _is_player(self, name: str) -> bool:
        return name == PLAYER or name in self._forms

    def _pairs(
        self, firsts: Iterable[int], seconds: Iterable[int], edge: bool = False
    ) -> list[tuple[str, str]]:
        others = [*dict.fromkeys(name for kind in seconds for name in self._names(kind)), *[EDGE] * edge]
        return [
            (first, second)
            for first in dict.fromkeys(name for kind in firsts for name in self._names(kind))
            for second in others
            if not (self._is_player(first) and self._is_player(second))
        ]

    def _adding(self, *contacts: Contact, theory: Theory | None = None) -> Iterator[Theory]:
        """Every way that matters of giving a pair these rules."""
        theory = theory or self._theory
        new = clause(*contacts)
        if old := theory.find(new.pair):
            if new is not old:
                yield theory.edited(old, contacts)
            if not set(contacts) <= set(old.contacts):
                yield theory.edited(old, (*old.contacts, *contacts))
                yield theory.edited(old, (*contacts, *old.contacts))
            return
        yield theory.adding(new)
        # Order matters only against rules that act on, or make, one of the same two parties.
        parties = {PLAYER if self._is_player(name) else name for name in new.pair}
        for at, each in enumerate(theory.clauses if new.stage else ()):
            names = {PLAYER if self._is_player(name) else name for name in each.pair}
            made = any(contact.stype in new.pair for contact in each.contacts)
            if each.stage and (made or (each in self.here and names & parties)):
                yield theory.adding(new, at)
                yield theory.adding(new, at + 1)

    def _each(self, words: Words, first: str, second: str, **fields: object) -> Iterator[Theory]:
        """Every way of giving a pair one of these words."""
        for contact in self._words.fill(words, first, second, **fields):
            yield from self._adding(contact)

    def _stock_kills(self, first: str, second: str, fatal: bool) -> Iterator[Contact]:
        """Kills that depend on a resource, and that the avatar's stock did (or did not) set off."""
        for kind, held in self._found.held.items():
            most = int(self._tallies.most_held.total(kind))
            enough = {1, held} if fatal else {held + 1, most, most - 1}
            enough = {limit for limit in enough if limit > 0 and (held >= limit) == fatal}
            little = {held} if fatal else {0, held - 1} if held else set()
            for word in self._words.stock_kills:
                does = self._words.gist(word)
                if does.stock and self._is_player((first, second)[does.stock.who]):
                    for limit in little if does.wants_little else enough:
                        yield from self._words.fill([word], first, second, resource=label(kind), limit=limit)

    def _deaths(self, clue: Clue) -> Iterator[Theory]:
        words = self._words
        for first, second in self._pairs([clue.kind], clue.near, clue.at_edge):
            yield from self._each(words.kills, first, second)
            if second == EDGE:
                continue
            if self._moves(second) and not self._is_player(second) and first != second:
                # Its killer may have died with it, by a step that a replay could take to have gone elsewhere.
                both = next(self._each(words.kills, first, second), self._theory)
                yield next(self._adding(words.rule(words.kills, second, first), theory=both), both)
            if self._moves(first) and self._moves(second) and any(map(self._is_player, (first, second))):
                yield from self._each(words.collisions, first, second)
            for conditional in self._stock_kills(first, second, fatal=True):
                yield from self._adding(conditional)
            for kind in clue.births:
                yield from self._transformations(first, second, label(kind), clue)
        if clue.kind == self._found.form:
            yield from self._health_changes(-self._found.health, clue.near)

    def _is_wiped_out(self, clue: Clue) -> bool:
        """Whether all of a class died at once, which they would not have of their own accord."""
        name = label(clue.kind)
        traits = self._traits[name]
        mortal = traits.total or traits.lifespan or self._is_player(name) or self._is_fired(name)
        return clue.symptom is Symptom.DIED and clue.kind in self._found.extinct and not mortal

    def _timed(self) -> Iterator[Theory]:
        """A clock may be behind a change to the avatar's counters, or the end of a whole class."""
        found, words = self._found, self._words
        rules = [
            words.rule((word,), PLAYER, TIME, value=found.health_gap * self._sign(word))
            for word in words.health
            if found.health_gap * self._sign(word) > 0 and not word.options
        ]
        for clue in filter(self._is_wiped_out, found.clues):
            old = label(clue.kind)
            rules.append(words.rule(words.kills, old, TIME))
            rules += (
                words.rule(words.transforms, old, TIME, stype=label(new))
                for new in clue.births
                if new != clue.kind
            )
        for rule in rules:
            for timed in with_clocks(rule, found.tick):
                yield from self._adding(timed)

    def _far_deaths(self, clue: Clue) -> Iterator[Theory]:
        """When all of a class go at once, a contact anywhere may be the cause."""
        found, words, old = self._found, self._words, label(clue.kind)
        if not self._is_wiped_out(clue):
            return
        shots = [kind for kind in found.by_shots if self._is_fired(label(kind))]
        movers = [kind for kind in found.by_avatar if kind != found.form and self._moves(label(kind))]
        for first, second in (
            *self._pairs([found.form], found.by_avatar),
            *self._pairs(shots, found.by_shots),
            *self._pairs(movers, found.by_avatar),
        ):
            if first != second and old not in (first, second):
                yield from self._each(words.far_kills, first, second, stype=old)
                for new in (label(kind) for kind in clue.births if kind != clue.kind):
                    options = (("stypeTo", new),)
                    yield from self._each(words.far_transforms[:1], first, second, stype=old, options=options)

    def _delayed(self, clue: Clue) -> Iterator[Theory]:
        """Or the cause was an earlier contact."""
        words, old = self._words, label(clue.kind)
        for kind, delay in self._found.delays.items() if self._is_wiped_out(clue) else ():
            for timer in words.fill(
                words.delays * (delay <= CONFIG.longest_delay), label(kind), PLAYER, stype=old
            ):
                yield from self._adding(
                    with_options(timer, timer=delay, ftype=words.far_kills[0].effect.value)
                )
                for new in (label(born) for born in clue.births if born != clue.kind):
                    later = words.far_transforms[0].effect.value
                    yield from self._adding(with_options(timer, timer=delay, ftype=later, stypeTo=new))

    def _shields(self, kind: int, near: Iterable[int]) -> Iterator[Theory]:
        """A rule may have been switched off by something else that the sprite was on.

        A shield knows a rule by its very classes, so one of the player's is narrowed to this form.
        """
        words, first = self._words, label(kind)
        for old in self.here if words.shields and self._moves(first) else ():
            if old.pair[0] not in (first, *self._names(kind)) or old.pair[1] in (EDGE, TIME):
                continue
            if old.pair[0] != first and self._theory.find((first, old.pair[1])):
                continue
            theory = self._theory.edited(old, [replace(contact, first=first) for contact in old.contacts])
            for second in (
                name for name in map(label, near) if name not in (first, old.pair[1], *self._forms)
            ):
                shield = words.rule(words.shields, first, second, stype=old.pair[1])
                for effect in dict.fromkeys(contact.effect.value for contact in old.contacts):
                    new = clause(with_options(shield, ftype=effect))
                    if not theory.find(new.pair):
                        yield theory.adding(new, self._theory.clauses.index(old))
                    else:
                        yield from self._adding(*new.contacts, theory=theory)

    def _wounds(self, clue: Clue) -> Iterator[Theory]:
        """A sprite may take several shots to kill."""
        words, name = self._words, label(clue.kind)
        hurts = [word for word in words.health if words.gist(word).kills and not word.options]
        if self._is_player(name) or not (
            clue.symptom is Symptom.LIVED or (clue.symptom is Symptom.DIED and clue.hits)
        ):
            return
        hardy = self._theory.tweaked(name, STAMINA, clue.hits + 1 + (clue.symptom is Symptom.LIVED))
        for shot in filter(self._is_fired, map(label, clue.near)):
            old = self._theory.find((name, shot))
            for hurt in words.fill(hurts, name, shot):
                yield hardy
                yield next(self._adding(hurt, theory=hardy.without(old) if old else hardy))

    def _countings(self, contact: Contact) -> Iterator[Contact]:
        """A transformation that did not happen may wait for some class to be scarcer, or more numerous."""
        words, most = self._words, self._tallies.most
        fields = {"stype": contact.stype, "score": contact.score}
        for word in words.fill(words.count_transforms[:1], contact.first, contact.second, **fields):
            for kind, count in enumerate(self._found.census):
                if most.total(kind) > CONFIG.scenery or not most.of(kind) or self._is_player(label(kind)):
                    continue
                counting = with_options(word, stypeCount=label(kind))
                yield from (with_options(counting, leq=fewer) for fewer in {0, count - 1} if count)
                if count < most.total(kind):
                    yield with_options(counting, geq=count + 1)

    def _transformations(
        self, first: str, second: str, new: str, clue: Clue, score: int = 0
    ) -> Iterator[Theory]:
        words = self._words
        if self._is_player(new) and not self._is_player(first):
            return
        yield from self._each(words.transforms, first, second, stype=new, score=score)
        transform = words.rule(words.transforms, first, second, stype=new, score=score)
        theory = next(self._adding(transform), self._theory)
        if self._is_player(second):  # A kick: what it turns into flies off, and the avatar stays behind.
            stay = words.rule(words.blocks, PLAYER, new)
            yield _ending_with(theory, stay)
            yield _ending_with(_ending_with(theory, words.rule(words.gazes, new, PLAYER)), stay)
        if self._moves(first):  # What it turns into may then be put back where it came from.
            for block in words.fill(words.blocks, PLAYER if self._is_player(new) else new, second):
                yield _ending_with(theory, block)
        elif any(other.symptom is Symptom.DIED and label(other.kind) == new for other in self._found.clues):
            yield from self._adding(self._as_swap(transform, clue.kind))

    def _as_swap(self, transform: Contact, old: int) -> Contact:
        fields = {"stype": transform.stype, "stype_other": label(old), "score": transform.score}
        return self._words.rule(self._words.swaps, transform.first, transform.second, **fields)

    def _makers(self, kind: int) -> list[Clause]:
        """The clauses that do nothing but turn something into this class, wherever they act."""
        return [
            each
            for each in self._theory.clauses
            if [c.stype for c in each.contacts] == [label(kind)]
            and [deed.op for deed in self._words.gist(each.contacts[0]).deeds] == [Op.BECOME]
        ]

    def _displacements(self, clue: Clue) -> Iterator[Theory]:
        """A sprite may have turned back into what it was, because another was made elsewhere."""
        for each in self._makers(clue.kind):
            for old in clue.births:
                yield self._theory.edited(each, [self._as_swap(each.contacts[0], old)])

    def _throws(self, clue: Clue) -> Iterator[Theory]:
        """What flies off after a transformation may have its facing from a party that has left since."""
        for each in self._makers(clue.kind) if is_straight(self._traits[label(clue.kind)]) else ():
            yield from self._gazes(label(clue.kind), each.pair[1])

    def _births(self, clue: Clue) -> Iterator[Theory]:
        new, words = label(clue.kind), self._words
        for first, second in self._pairs(clue.near, clue.near):
            if self._is_player(first) or self._is_player(second):
                yield from self._each(words.spawns_beside, first, second, stype=new)
        if self._is_player(new) or any(clue.kind in c.births for c in self._found.clues if c.row >= 0):
            # Something died on the spot, so a transformation is tried first. A clone leaves no such doubt.
            for first, second in self._pairs([clue.kind] if clue.kind in clue.near else [], clue.near):
                yield from self._each(words.clones, first, second)
            return
        for kill in (each.contacts[0] for each in self.here if len(each.contacts) == 1):
            # A death that the rules expect may have been a transformation all along.
            if words.gist(kill).only(Op.REMOVE) and kill.second != EDGE and self._moves(kill.first):
                yield from self._transformations(kill.first, kill.second, new, clue, kill.score)
        for first, second in self._pairs(clue.near, clue.near):
            if not (self._moves(first) or self._moves(second)):
                continue
            if first == new:
                yield from self._each(words.clones, first, second)
            else:
                yield from self._each(words.spawns, first, second, stype=new)
            for kind, held in self._found.held.items() if self._is_player(first) else ():
                if held:
                    fields = {"stype": new, "resource": label(kind), "limit": held}
                    yield from self._each(words.stock_spawns[:1], first, second, **fields)
            if not self._is_player(first) and not self._is_player(second) and self._moves(first):
                rate = self._tallies.births.total(clue.kind) / max(
                    self._tallies.exposure.total(number(first)), 1
                )
                if CONFIG.least_contact_rate < rate < CONFIG.most_contact_rate:
                    yield from self._each(words.spawns, first, second, stype=new, prob=float(f"{rate:.1g}"))

    def _moves(self, name: str) -> bool:
        if name == EDGE or self._is_player(name):
            return name != EDGE
        traits = self._traits[name]
        return self._is_propelled(name) or (traits.category is Category.MOVABLE and not traits.lifespan)

    def _is_propelled(self, name: str) -> bool:
        return not self._is_player(name) and bool(self._classes[number(name)].speed)

    def _blocks(self, first: str, second: str, score: int = 0) -> list[Contact]:
        """A sprite that moves by itself bumps into things all the time, and would excuse any standstill."""
        blocks = self._words.fill(self._words.blocks, first, second, score=score)
        return [
            b for b in blocks if not (self._is_propelled(first) and self._words.gist(b).does(Op.UNDO_ALL))
        ]

    def _movements(self, clue: Clue) -> Iterator[Theory]:
        words, straight = self._words, is_straight(self._traits[label(clue.kind)])
        movers = [clue.kind, *[self._found.form] * self._is_player(label(clue.kind))]
        for first, second in self._pairs(movers, clue.near, clue.at_edge):
            blocks = self._blocks(first, second)
            for block in blocks:
                yield from self._adding(block)
            if clue.symptom is Symptom.UNBORN:
                yield from self._each(words.kills, first, second)
            elif second == EDGE:
                yield from self._each(words.wraps, first, second)
            elif self._moves(second):
                yield from self._each(words.shoves, first, second)
            if first == second and not self._is_propelled(first):
                yield from self._adding(*[words.rule(words.shoves, first, second)] * CONFIG.longest_push)
            if clue.symptom is not Symptom.MISPLACED:
                continue
            yield from self._each(words.placings + words.rebounds * straight, first, second)
            for turn in words.fill(words.turns, first, second) if straight else ():
                yield from self._adding(turn)
                yield from self._adding(turn, blocks[0])
            if straight:
                yield from self._gazes(first, second)
            for exit_kind in () if second == EDGE or self._moves(second) else clue.landed_on:
                portal = self._theory.tweaked(second, "stype", label(exit_kind))
                yield portal
                yield from self._adding(words.rule(words.teleports, first, second), theory=portal)

    def _gazes(self, first: str, second: str) -> Iterator[Theory]:
        for gaze in self._words.fill(self._words.gazes, first, second):
            yield from self._adding(gaze)
            for direction in () if self._is_player(second) or self._is_propelled(second) else Direction:
                pointing = self._theory.tweaked(second, "orientation", direction)
                yield next(self._adding(gaze, theory=pointing), pointing)

    def _changes(self, kind: int, gap: int) -> Iterator[Theory]:
        resource, most = label(kind), int(self._tallies.most_held.total(kind))
        for cap in (most, most + 1, None):
            yield self._theory.tweaked(resource, "limit", cap)
        for first, second in self._pairs([self._found.form], self._found.by_avatar):
            yield from self._each(self._words.changes, first, second, resource=resource, value=gap)
        if kind in self._found.by_avatar:
            keys = [label(other) for other in self._found.held if other != kind]
            yield from collecting(self._theory, self._words, resource, gap, most, keys)

    def _health_changes(self, gap: int, near: Iterable[int]) -> Iterator[Theory]:
        for word in self._words.health if gap else ():
            if (value := gap * self._sign(word)) > 0:
                for first, second in self._pairs([self._found.form], near):
                    yield from self._each((word,), first, second, value=value)

    def _sign(self, contact: Contact) -> int:
        """Whether a larger ``value`` adds more to a counter, or less."""
        change = self._words.gist(replace(contact, value=1)).change
        return int(change.amount) if change else 0

    def _guards(self) -> Iterator[Theory]:
        near = [label(kind) for kind in self._found.by_avatar if label(kind) not in self._forms]
        for kind in self._found.held:
            if self._tallies.most_held.total(kind) <= CONFIG.largest_guard:
                yield from guards(self._theory, self._words, label(kind), self._names(self._found.form), near)

    def _revisions(self, old: Clause) -> Iterator[Theory]:
        """Drop, move, narrow or alter the rules of a pair that was on the scene."""
        theory, rest = self._theory, self._theory.without(old)
        yield rest
        if self._found.clues or self._found.is_stock_wrong:
            for at, each in enumerate(rest.clauses if old.stage else ()):
                if each in self.here and each.stage and set(each.pair) & {*old.pair, PLAYER}:
                    yield rest.adding(old, at if theory.clauses.index(old) > at else at + 1)
            yield from self._narrowings(old)
            if len(old.contacts) in (2, 3):
                yield from (theory.edited(old, order) for order in permutations(old.contacts))
        for contact in dict.fromkeys(old.contacts):
            at = old.contacts.index(contact)
            for variant in ((), *((changed,) for changed in self._variants(contact))):
                yield theory.edited(old, (*old.contacts[:at], *variant, *old.contacts[at + 1 :]))

    def _narrowings(self, old: Clause) -> Iterator[Theory]:
        """A rule of the player's may hold for one form only, or for all but the present one."""
        if PLAYER not in old.pair or len(self._forms) < 2:
            return
        others = [form for form in self._forms if form != label(self._found.form)]
        side = "first" if old.pair[0] == PLAYER else "second"
        for forms in (*([form] for form in others), *[others] * (len(others) > 1)):
            theory, at = self._theory.without(old), self._theory.clauses.index(old)
            for form in forms:
                new = clause(*(replace(contact, **{side: form}) for contact in old.contacts))  # type: ignore[arg-type]
                theory = theory if theory.find(new.pair) else theory.adding(new, at)
            yield theory

    def _variants(self, contact: Contact) -> Iterator[Contact]:
        found, words, does = self._found, self._words, self._words.gist(contact)
        pair, score = (contact.first, contact.second), contact.score
        if found.score_gap and (contact.second != EDGE or self._conventions.scores_at_edge):
            shares = {found.score_gap // times for times in (1, 2, 3) if found.score_gap % times == 0}
            yield from (replace(contact, score=score + share) for share in sorted(shares, key=abs)[::-1])
            for key in scoring_options(contact.effect):
                yield with_options(contact, **{key: dict(contact.options).get(key, 0) + found.score_gap})
        if does.is_block:
            yield from (block for block in self._blocks(*pair, score) if block != contact)
        if (add := does.change) and add.who is Who.FIRST:
            is_health = add.counter is Counter.HEALTH
            gap = found.health_gap if is_health else found.shortfall.get(number(str(contact.resource)), 0)
            if gap and ((value := contact.value + gap * self._sign(contact)) > 0 or not is_health):
                yield replace(contact, value=value)
            if is_health and does.kills and found.clues and found.health > contact.value:
                yield replace(contact, limit=found.health - contact.value)
        if contact.second == TIME:
            yield from with_clocks(contact, found.tick)
            return
        is_kill, is_transform = does.only(Op.REMOVE), does.removes() and not does.kills
        for new in (label(clue.kind) for clue in found.clues if clue.symptom is Symptom.BORN):
            if self._is_player(contact.first) or not self._is_player(new):
                if is_kill:
                    yield from words.fill(words.transforms, *pair, stype=new, score=score)
                elif does.birth and contact.stype:
                    yield replace(contact, stype=new)
        if not found.clues:
            return
        if is_transform and contact.stype and any(clue.symptom is Symptom.LIVED for clue in found.clues):
            yield from self._countings(contact)
        if is_transform or (does.kills and does.stock):
            yield words.rule(words.kills, *pair, score=score)
        if is_kill:
            yield from words.fill(words.collisions, *pair, score=score)
            yield from (replace(each, score=score) for each in self._stock_kills(*pair, fatal=False))
        spawns = (
            does.birth is not None and does.birth.who is Who.FIRST and does.does(Op.CREATE) and contact.stype
        )
        for kind, held in found.held.items() if contact.prob == 1 and (does.stock or spawns) else ():
            for limit in range(max(held - 1, 0), held + 2):
                fields = {"resource": label(kind), "limit": limit, "stype": contact.stype, "score": score}
                yield from words.fill(
                    words.stock_spawns if spawns else [contact], contact.first, contact.second, **fields
                )
