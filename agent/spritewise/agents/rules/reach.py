"""What learned rules could make or remove in a level, as if every contact could be brought about."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from spritewise.learning.rules.contacts.vocabulary import gist
from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.rules.model import EDGE, TIME, Contact, Rules
from spritewise.rules.ontology.primitives import Test, Who, is_birth, is_removal


class Reach:
    """Contacts that lose the game at once are left out."""

    def __init__(self, rules: Rules, present: set[str], known: Sequence[Contact]) -> None:
        """``known`` are the contacts that have been seen, and not just assumed."""
        self.present = present
        self._rules, self._known = rules, known
        losses = (ending for ending in rules.endings if not ending.win and ending.limit == 1)
        self._fatal = {ending.classes[0] for ending in losses if len(ending.classes) == 1}

    def made_by(self, contact: Contact) -> set[str]:
        deeds = gist(contact, self._rules.framework).deeds
        return {deed.kind for deed in deeds if is_birth(deed) and deed.kind}

    def removed_by(self, contacts: Iterable[Contact]) -> set[str]:
        return {
            name
            for contact in contacts
            if not self.made_by(contact) & self._fatal
            for deed in filter(is_removal, gist(contact, self._rules.framework).deeds)
            for name in (
                deed.among.names
                if deed.who is Who.EVERY
                else [contact.second if deed.who is Who.SECOND else contact.first]
            )
        }

    def can_clear(self, group: Iterable[str]) -> bool:
        """Whether a known contact removes one of these, and does not just turn it into another."""
        names = set(group)
        return any(removed & names and not made & names for removed, made in self._exchanges)

    @cached_property
    def _exchanges(self) -> list[tuple[set[str], set[str]]]:
        return [(self.removed_by([contact]), self.made_by(contact)) for contact in self._known]

    @cached_property
    def gains(self) -> dict[str, int]:
        """For each class that a known contact removes, the most that the rules of such a pair score."""
        scores: Counter[frozenset[str]] = Counter()
        losing = {frozenset((c.first, c.second)) for c in self._known if self.made_by(c) & self._fatal}
        for contact in self._known:
            scores[frozenset((contact.first, contact.second))] += contact.score
        gains: dict[str, int] = {}
        for contact in self._known:
            pair = frozenset((contact.first, contact.second))
            for name in self.removed_by([contact]) if pair not in losing else ():
                gains[name] = max(gains.get(name, scores[pair]), scores[pair])
        return gains

    @cached_property
    def possible(self) -> set[str]:
        """The classes that are present, or that could be made of them."""
        rules = self._rules
        recipes = [({c.first, c.second}, self.made_by(c) - self._fatal) for c in rules.contacts]
        recipes += [({s.name}, set(s.traits(rules.framework).brood)) for s in rules.classes]
        possible, size = {PLAYER, EDGE, TIME, *self.present}, 0
        while len(possible) > size:
            size = len(possible)
            possible = possible.union(*(made for needed, made in recipes if needed <= possible))
        return possible

    @cached_property
    def can_win(self) -> bool:
        """Whether a known win asks only for what could be made or removed."""
        rules, possible = self._rules, self.possible
        going = self.removed_by(c for c in rules.contacts if {c.first, c.second} <= possible)
        going |= {s.name for s in rules.classes if s.total or s.traits(rules.framework).lifespan}
        return any(
            possible.issuperset(ending.classes)
            if ending.condition(rules.framework).test is Test.EXACTLY
            else going.issuperset(self.present.intersection(ending.classes))
            for ending in rules.endings
            if ending.win
        )
