"""What moves by itself in an environment, and what only marks a mover or shows where it has been."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

from spritewise.engines.environment.config import CONFIG
from spritewise.engines.environment.views import Cell, Sight, is_near

Steps = Sequence[tuple[Sight, Sight]]
_NONE = frozenset[Cell]()


def _shifts(before: Sight, after: Sight, forms: Set[int]) -> Iterator[tuple[int, Set[Cell], Set[Cell]]]:
    """Each class but the avatar's that has changed, with the cells that it has left and entered."""
    for kind in (before.cells.keys() | after.cells.keys()) - forms:
        if (old := before.cells.get(kind, _NONE)) != (new := after.cells.get(kind, _NONE)):
            yield kind, old - new, new - old


def has_movers(steps: Steps, forms: Set[int]) -> bool:
    """Whether things go from cell to cell out of the avatar's reach."""
    moves = 0
    for before, after in steps:
        avatars = [cell for form in forms for cell in before.cells.get(form, ())]
        moves += any(
            came and not any(is_near(cell, avatar) for avatar in avatars)
            for _, went, came in _shifts(before, after, forms)
            for cell in went
        )
    return moves > CONFIG.least_steps


def overlays(steps: Steps, forms: Set[int]) -> frozenset[int]:
    """The classes that mark all the objects of another in turn, so that one of them always does."""
    sights = [sight.cells for _, sight in steps]
    found: set[int] = set()
    for host in sorted(set().union(*sights) - forms):
        shown = [sight for sight in sights if host in sight]
        marks = [{kind for kind, cells in sight.items() if cells == sight[host]} - {host} for sight in shown]
        if all(marks) and host not in found and len({sight[host] for sight in shown}) > CONFIG.least_steps:
            found.update(
                kind
                for kind in set().union(*marks) - forms
                if all(sight[kind] == sight.get(host) for sight in sights if kind in sight)
            )
    return frozenset(found)


def trails(steps: Steps, forms: Set[int]) -> frozenset[int]:
    """The classes that come where a mover has just left, and are seldom seen except beside one."""
    arrivals, follows = Counter[int](), Counter[tuple[int, int]]()
    for before, after in steps:
        shifts = list(_shifts(before, after, forms))
        for kind, _, came in shifts:
            arrivals[kind] += len(came)
            follows.update({(kind, leader): len(came & went) for leader, went, _ in shifts})
    found = set()
    for kind, count in arrivals.items():
        leaders = [leader for (other, leader), times in follows.items() if other == kind and times]
        if count < CONFIG.least_steps or sum(follows[kind, each] for each in leaders) < CONFIG.usual * count:
            continue
        beside = Counter(
            any(is_near(cell, other) for each in leaders for other in sight.cells.get(each, ()))
            for _, sight in steps[:: CONFIG.least_steps]
            for cell in sight.cells.get(kind, ())
        )
        if beside[True] >= CONFIG.usual * beside.total():
            found.add(kind)
    return frozenset(found)
