"""Running tallies of what each class has been seen to do, and the names that classes go by."""

import math
from collections.abc import Iterable

from spritewise.frames import Edition
from spritewise.rules.model import TRIGGERS

Key = tuple[int, ...]

PLAYER = "player"
"""The class that groups all the avatar's forms."""
KIN = "kin"
"""The class that groups others: those that a hunter takes alike."""


def label(kind: int) -> str:
    """A class's name in learned rules. Frames show only its number."""
    return f"c{kind}"


def number(name: str) -> int:
    return int(name[1:])


class Sums:
    """One tally: a sum for each class and key. A key is a tuple of numbers, and may be empty."""

    def __init__(self) -> None:
        self.by_class: dict[int, dict[Key, float]] = {}

    def add(self, kind: int, *key: int, amount: float = 1) -> None:
        sums = self.by_class.setdefault(kind, {})
        sums[key] = sums.get(key, 0) + amount

    def reach(self, kind: int, level: float, *key: int) -> None:
        """Keep the highest level seen, in place of a sum."""
        sums = self.by_class.setdefault(kind, {})
        sums[key] = max(sums.get(key, level), level)

    def divide(self, kind: int, multiple: int, *key: int) -> None:
        """Keep the greatest common divisor, in place of a sum."""
        sums = self.by_class.setdefault(kind, {})
        sums[key] = math.gcd(int(sums.get(key, 0)), multiple)

    def of(self, kind: int) -> dict[Key, float]:
        return self.by_class.get(kind, {})

    def total(self, kind: int) -> float:
        return sum(self.of(kind).values())

    def commonest(self, kind: int) -> Key | None:
        sums = self.of(kind)
        return max(sums, key=sums.__getitem__) if sums else None

    def kinds(self) -> list[int]:
        """The classes that have any entry."""
        return sorted(self.by_class)


Entry = tuple[str, int, Key, float]
"""A tally's name, with spaces for underscores; a class; a key; and its sum."""


class Tallies:
    """Every tally. A comment gives the key in brackets; "level" marks one that keeps a maximum.

    The names are those of stored models.
    """

    frames: Sums  # all under class 0
    category: Sums  # (category); a guess counts half
    exposure: Sums  # sprites times ticks
    most: Sums  # level: sprites at once
    most_held: Sums  # level: the avatar's stock
    rim: Sums  # level: its share of a level's rim
    kept: Sums  # (a death, a move or a birth): expected transitions that became cases
    # Motion.
    step: Sums  # (block size, pixels)
    gap: Sums  # (ticks between steps)
    heading: Sums  # (direction)
    diagonal: Sums  # (facing) of an environment's diagonal steps
    sets_off: Sums  # (maker, age, direction) of first steps
    pushed: Sums
    aimed: Sums  # steps that the next two cover
    straight: Sums  # log-likelihood of going straight on, against a random walk
    aim: Sums  # (target, manner): the same for steering
    slips: Sums  # (target, manner): steps that did not suit
    aim_from: Sums  # (manner, pixels): the same for steering by the player, from no further away
    sighted: Sums  # (target, whether it went on) with the target straight ahead
    keeps: Sums  # (ticks): the same for keeping each random direction so long
    goes: Sums  # (last direction, mask of the closed sides, next direction)
    # Births and deaths.
    births: Sums
    deaths: Sums
    outlives: Sums  # level: age
    makes: Sums  # (child) born on it
    litters: Sums  # ticks in which one sprite bore several classes
    beat: Sums  # (child): the greatest divisor of the ticks of those births
    attended: Sums  # (child): exposure while one existed
    survives_making: Sums  # level: children
    spent_after: Sums  # (children)
    spread_tries: Sums  # (whether a free side got a child)
    # Controls, by the avatar's form.
    actions: Sums  # (the available actions)
    first_faces: Sums  # (direction)
    first_health: Sums  # (points, the most that it has had, the most that it can have)
    most_health: Sums  # level, under class 0
    obeys: Sums  # (ticks since its last step), as are the next three
    drifts: Sums
    refuses: Sums
    rests: Sums
    swerves: Sums  # what it did when asked to go a new way, as are the next two
    ignores: Sums
    turns: Sums
    uses: Sums
    uses_again: Sums  # with a shot still about
    fires: Sums  # (shot)
    fires_on: Sums  # (action, shot), for actions other than USE
    trails: Sums  # (the class born where it had just been)
    pays: Sums  # (resource, cost)
    fires_with: Sums  # (resource, stock)
    misfires_with: Sums  # (resource, stock)
    controls: Sums  # (a further action, a Control that fits what it did)
    # Contacts.
    reached: Sums  # (a further action) made facing it; under the avatar's form, facing nothing
    reached_with: Sums  # (that action, a resource that was held)
    met: Sums  # (other class)
    underfoot: Sums  # the avatar started on it
    overrun: Sums  # level: the avatar entered its cell, and it stayed
    touched: Sums  # (other class), by form
    touched_with: Sums  # level, (resource): the stock
    touched_without: Sums  # level, (a class that the level had run out of)
    hears: Sums  # level, under class 0: the game sends events
    reacts: Sums  # level: touching it made an event
    struck: Sums  # level: a shot made an event with it
    outlasts: Sums  # level: the ticks in which shots have met one sprite
    reacts_to: Sums  # (resource, stock)
    pushed_at: Sums  # (the class behind it)
    kills_unforeseen: Sums

    def __init__(self, entries: Iterable[Entry] = (), edition: Edition = Edition.Y2015) -> None:
        """Start from nothing, or from a ``dump``. An unknown name raises KeyError."""
        self.edition = edition
        self._sums = {name: Sums() for name in Tallies.__annotations__}
        vars(self).update(self._sums)
        for name, kind, key, amount in entries:
            self._sums[name.replace(" ", "_")].add(kind, *key, amount=amount)

    def copy(self) -> "Tallies":
        twin = Tallies(edition=self.edition)
        for name, sums in self._sums.items():
            twin._sums[name].by_class = {kind: dict(each) for kind, each in sums.by_class.items()}
        return twin

    def dump(self) -> list[Entry]:
        return [
            (name.replace("_", " "), kind, key, amount)
            for name, sums in self._sums.items()
            for kind, each in sums.by_class.items()
            for key, amount in each.items()
        ]


def is_shown(tallies: Tallies, kind: int) -> bool:
    """Whether a frame has had a sprite of the class. Events and the avatar's stock name others too."""
    return tallies.category.total(kind) >= 1


def have_met(tallies: Tallies, a: int, b: int) -> int:
    """In how many ticks two classes were seen to overlap, or caused an event."""
    return int(max(tallies.met.of(a).get((b,), 0), tallies.met.of(b).get((a,), 0)))


def kinds_named(tallies: Tallies, name: str) -> list[int]:
    return tallies.actions.kinds() if name == PLAYER else [] if name in TRIGGERS else [number(name)]


def meetings(tallies: Tallies, first: str, second: str) -> int:
    """Like ``have_met``, for the parties of a rule. A blocked overlap is seen only if it made an event."""
    return sum(
        have_met(tallies, a, b) for a in kinds_named(tallies, first) for b in kinds_named(tallies, second)
    )
