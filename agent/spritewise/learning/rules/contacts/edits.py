"""The edits of a theory that might explain a diagnosis. Simulation decides between them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from spritewise.learning.rules.behaviours.motion import STRAIGHT
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.diagnosis import Clue, Diagnosis, Symptom
from spritewise.learning.rules.contacts.idioms import guards
from spritewise.learning.rules.contacts.theory import Clause, Theory, clause
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, label, number
from spritewise.rules.model import EDGE, Contact, SpriteClass
from spritewise.rules.ontology import Behaviour, Direction, Effect

_E = Effect
_CONDITIONAL = (_E.KILL_IF_HAS_LESS, _E.KILL_IF_HAS_MORE, _E.KILL_IF_OTHER_HAS_MORE, _E.SPAWN_IF_HAS_MORE)


def _as_singleton(transform: Contact, old: int) -> Contact:
    """The facing that it takes is kept, since a use for it may show only when its making is long past."""
    return replace(transform, effect=_E.TRANSFORM_TO_SINGLETON, stype_other=label(old), take_orientation=True)


def _ending_with(theory: Theory, contact: Contact) -> Theory:
    """Make this the only rule of its pair, and the last of all."""
    old = theory.find((contact.first, contact.second))
    rest = theory.without(old) if old else theory
    return rest.adding(clause(contact), len(rest.clauses))


class Edits:
    """Iterating gives theories that differ from ``theory`` by one idea each."""

    def __init__(
        self, theory: Theory, found: Diagnosis, classes: Sequence[SpriteClass], tallies: Tallies
    ) -> None:
        self._theory, self._found, self._classes, self._tallies = theory, found, classes, tallies
        self._forms = [sprite.name for sprite in classes if sprite.parent == PLAYER]
        self._kinds = {kind for clue in found.clues for kind in (clue.kind, *clue.near)}
        if found.score_gap:
            self._kinds |= set(found.by_deaths)
        # A blocked push freezes everything, so the avatar may be the cause of a far-off stop.
        if (
            not found.clues
            or found.shortfall
            or found.score_gap
            or found.clues[0].symptom is Symptom.MISPLACED
        ):
            self._kinds |= set(found.by_avatar)
        self._kinds |= {number(c.stype) for c in theory.contacts() if c.stype and self._is_here(c)}
        self.here = [each for each in theory.clauses if self._is_here(each.contacts[0])]
        """The clauses whose parties were both on the scene."""

    def __iter__(self) -> Iterator[Theory]:
        found = self._found
        for each in self.here:
            yield from self._revisions(each)
        for clue in found.clues:
            if clue.symptom is Symptom.DIED:
                yield from self._deaths(clue)
                yield from self._displacements(clue)
            elif clue.symptom is Symptom.BORN:
                yield from self._births(clue)
            else:
                yield from self._movements(clue)
            yield from self._throws(clue)
        for resource, gap in found.shortfall.items():
            yield from self._changes(resource, gap)
        if found.shortfall or any(clue.kind == found.form for clue in found.clues):
            yield from self._guards()
        if found.facing_wrong:
            for first, second in self._pairs([found.form], found.by_avatar):
                yield from self._gazes(first, second)
                yield from self._adding(Contact(first, second, _E.REVERSE_DIRECTION))

    def _is_here(self, contact: Contact) -> bool:
        names = {EDGE, *(name for kind in self._kinds for name in self._names(kind))}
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

    def _conditional_kills(self, first: str, second: str, fatal: bool) -> Iterator[Contact]:
        """Kills that depend on a resource, and that the avatar's stock did (or did not) set off."""
        for kind, held in self._found.held.items():
            kill = Contact(first, second, _E.KILL_SPRITE, resource=label(kind))
            most = int(self._tallies.most_held.total(kind))
            enough = {1, held} if fatal else {held + 1, most, most - 1}
            enough = {limit for limit in enough if limit > 0 and (held >= limit) == fatal}
            if self._is_player(first):
                for limit in {held} if fatal else {0, held - 1} if held else ():
                    yield replace(kill, effect=_E.KILL_IF_HAS_LESS, limit=limit)
                yield from (replace(kill, effect=_E.KILL_IF_HAS_MORE, limit=limit) for limit in enough)
            elif self._is_player(second):
                yield from (replace(kill, effect=_E.KILL_IF_OTHER_HAS_MORE, limit=limit) for limit in enough)

    def _deaths(self, clue: Clue) -> Iterator[Theory]:
        for first, second in self._pairs([clue.kind], clue.near, clue.at_edge):
            kill = Contact(first, second, _E.KILL_SPRITE)
            yield from self._adding(kill)
            if second == EDGE:
                continue
            if self._moves(second) and not self._is_player(second) and first != second:
                # Its killer may have died with it, by a step that a replay could take to have gone elsewhere.
                both = next(self._adding(kill), self._theory)
                yield next(self._adding(Contact(second, first, _E.KILL_SPRITE), theory=both), both)
            if self._is_player(first) and self._moves(second):
                yield from self._adding(replace(kill, effect=_E.KILL_IF_FROM_ABOVE))
            for conditional in self._conditional_kills(first, second, fatal=True):
                yield from self._adding(conditional)
            for kind in clue.births:
                yield from self._transformations(
                    replace(kill, effect=_E.TRANSFORM_TO, stype=label(kind)), clue
                )

    def _transformations(self, transform: Contact, clue: Clue) -> Iterator[Theory]:
        first, second, new = transform.first, transform.second, transform.stype or ""
        if self._is_player(first) != self._is_player(new) and not self._is_player(first):
            return
        yield from self._adding(transform)
        theory = next(self._adding(transform), self._theory)
        if self._is_player(second):  # A kick: what it turns into flies off, and the avatar stays behind.
            stay = Contact(PLAYER, new, _E.STEP_BACK)
            yield _ending_with(theory, stay)
            yield _ending_with(_ending_with(theory, Contact(new, PLAYER, _E.ATTRACT_GAZE)), stay)
        if self._moves(first):  # What it turns into may then be put back where it came from.
            party = PLAYER if self._is_player(new) else new
            for effect in (_E.STEP_BACK, _E.UNDO_ALL):
                yield _ending_with(theory, Contact(party, second, effect))
        elif any(other.symptom is Symptom.DIED and label(other.kind) == new for other in self._found.clues):
            yield from self._adding(_as_singleton(transform, clue.kind))

    def _makers(self, kind: int) -> list[Clause]:
        """The clauses that do nothing but turn something into this class, wherever they act."""
        return [
            each
            for each in self._theory.clauses
            if [(c.effect, c.stype) for c in each.contacts] == [(_E.TRANSFORM_TO, label(kind))]
        ]

    def _displacements(self, clue: Clue) -> Iterator[Theory]:
        """A sprite may have turned back into what it was, because another was made elsewhere."""
        for each in self._makers(clue.kind):
            for old in clue.births:
                yield self._theory.edited(each, [_as_singleton(each.contacts[0], old)])

    def _throws(self, clue: Clue) -> Iterator[Theory]:
        """What flies off after a transformation may have its facing from a party that has left since."""
        for each in self._makers(clue.kind) if self._classes[clue.kind].behaviour in STRAIGHT else ():
            yield from self._gazes(label(clue.kind), each.pair[1])

    def _births(self, clue: Clue) -> Iterator[Theory]:
        new = label(clue.kind)
        if self._is_player(new) or any(clue.kind in c.births for c in self._found.clues if c.row >= 0):
            # Something died on the spot, so a transformation is tried first. A clone leaves no such doubt.
            for first, second in self._pairs([clue.kind] if clue.kind in clue.near else [], clue.near):
                yield from self._adding(Contact(first, second, _E.CLONE_SPRITE))
            return
        for kill in (each.contacts[0] for each in self.here if len(each.contacts) == 1):
            # A death that the rules expect may have been a transformation all along.
            if kill.effect is _E.KILL_SPRITE and kill.second != EDGE and self._moves(kill.first):
                yield from self._transformations(replace(kill, effect=_E.TRANSFORM_TO, stype=new), clue)
        for first, second in self._pairs(clue.near, clue.near):
            spawn = Contact(first, second, _E.SPAWN_IF_HAS_MORE, stype=new)
            if not (self._moves(first) or self._moves(second)):
                continue
            yield from self._adding(Contact(first, second, _E.CLONE_SPRITE) if first == new else spawn)
            for kind, held in self._found.held.items() if self._is_player(first) else ():
                if held:
                    yield from self._adding(replace(spawn, resource=label(kind), limit=held))
            if not self._is_player(first) and not self._is_player(second) and self._moves(first):
                rate = self._tallies.births.total(clue.kind) / max(
                    self._tallies.exposure.total(number(first)), 1
                )
                if 0 < rate < CONFIG.most_contact_rate:
                    yield from self._adding(replace(spawn, prob=float(f"{rate:.1g}")))

    def _moves(self, name: str) -> bool:
        if name == EDGE or self._is_player(name):
            return name != EDGE
        sprite = self._classes[number(name)]
        return bool(sprite.speed) or sprite.behaviour in (Behaviour.PASSIVE, Behaviour.MISSILE)

    def _may_undo(self, name: str) -> bool:
        """A sprite that moves by itself bumps into things all the time, and would excuse any standstill."""
        return self._is_player(name) or not self._classes[number(name)].speed

    def _movements(self, clue: Clue) -> Iterator[Theory]:
        straight = self._classes[clue.kind].behaviour in STRAIGHT
        movers = [clue.kind, *[self._found.form] * self._is_player(label(clue.kind))]
        for first, second in self._pairs(movers, clue.near, clue.at_edge):
            back = Contact(first, second, _E.STEP_BACK)
            effects = [_E.STEP_BACK, *[_E.UNDO_ALL] * self._may_undo(first)]
            if clue.symptom is Symptom.UNBORN:
                effects.append(_E.KILL_SPRITE)
            elif second == EDGE:
                effects += [_E.WRAP_AROUND, *[_E.TURN_AROUND] * straight]
            elif self._moves(second):
                effects += [_E.BOUNCE_FORWARD, _E.PULL_WITH_IT]
            for effect in effects:
                yield from self._adding(replace(back, effect=effect))
            if first == second and not self._classes[clue.kind].speed:
                yield from self._adding(*[replace(back, effect=_E.BOUNCE_FORWARD)] * CONFIG.longest_push)
            if clue.symptom is not Symptom.MISPLACED:
                continue
            for effect in (_E.REVERSE_DIRECTION, _E.FLIP_DIRECTION) if straight else ():
                yield from self._adding(replace(back, effect=effect))
                yield from self._adding(replace(back, effect=effect), back)
            if straight:
                yield from self._gazes(first, second)
            for exit_kind in () if second == EDGE or self._moves(second) else clue.landed_on:
                portal = self._theory.tweaked(second, "stype", label(exit_kind))
                yield portal
                yield from self._adding(replace(back, effect=_E.TELEPORT_TO_EXIT), theory=portal)

    def _gazes(self, first: str, second: str) -> Iterator[Theory]:
        if second == EDGE:
            return
        gaze = Contact(first, second, _E.ATTRACT_GAZE)
        yield from self._adding(gaze)
        if not self._is_player(second) and not self._classes[number(second)].speed:
            for direction in Direction:
                pointing = self._theory.tweaked(second, "orientation", direction)
                yield next(self._adding(gaze, theory=pointing), pointing)

    def _changes(self, kind: int, gap: int) -> Iterator[Theory]:
        resource, most = label(kind), int(self._tallies.most_held.total(kind))
        for cap in (most, most + 1, None):
            yield self._theory.tweaked(resource, "limit", cap)
        for first, second in self._pairs([self._found.form], self._found.by_avatar):
            yield from self._adding(Contact(first, second, _E.CHANGE_RESOURCE, resource=resource, value=gap))

    def _guards(self) -> Iterator[Theory]:
        near = [label(kind) for kind in self._found.by_avatar if label(kind) not in self._forms]
        for kind in self._found.held:
            if self._tallies.most_held.total(kind) <= CONFIG.largest_guard:
                yield from guards(self._theory, label(kind), self._names(self._found.form), near)

    def _revisions(self, old: Clause) -> Iterator[Theory]:
        """Drop, move, narrow or alter the rules of a pair that was on the scene."""
        theory, rest = self._theory, self._theory.without(old)
        yield rest
        if self._found.clues or self._found.shortfall:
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
        found, effect = self._found, contact.effect
        if found.score_gap and contact.second != EDGE:
            shares = {found.score_gap // times for times in (1, 2, 3) if found.score_gap % times == 0}
            yield from (
                replace(contact, score=contact.score + share) for share in sorted(shares, key=abs)[::-1]
            )
        if effect in (_E.STEP_BACK, _E.UNDO_ALL) and self._may_undo(contact.first):
            yield replace(contact, effect=_E.UNDO_ALL if effect is _E.STEP_BACK else _E.STEP_BACK)
        if effect is _E.CHANGE_RESOURCE and (gap := found.shortfall.get(number(contact.resource or ""))):
            yield replace(contact, value=contact.value + gap)
        if effect in (_E.KILL_SPRITE, _E.TRANSFORM_TO, _E.SPAWN_IF_HAS_MORE):
            making = _E.TRANSFORM_TO if effect is _E.KILL_SPRITE else effect
            for new in (label(clue.kind) for clue in found.clues if clue.symptom is Symptom.BORN):
                if self._is_player(contact.first) or not self._is_player(new):
                    yield replace(contact, effect=making, stype=new)
        if effect is _E.TRANSFORM_TO and found.clues:
            yield replace(contact, effect=_E.KILL_SPRITE, stype=None)
        if effect is _E.KILL_SPRITE and found.clues:
            yield replace(contact, effect=_E.KILL_IF_FROM_ABOVE)
            for conditional in self._conditional_kills(contact.first, contact.second, fatal=False):
                yield replace(conditional, score=contact.score)
        if effect in _CONDITIONAL and found.clues:
            if effect is not _E.SPAWN_IF_HAS_MORE:
                yield Contact(contact.first, contact.second, _E.KILL_SPRITE, contact.score)
            for kind, held in found.held.items() if contact.prob == 1 else ():
                for limit in range(max(held - 1, 0), held + 2):
                    yield replace(contact, resource=label(kind), limit=limit)
