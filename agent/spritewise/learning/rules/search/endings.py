"""Proposals for the end of a game: whatever came true in its last tick."""

from collections.abc import Iterable, Iterator, Mapping

from spritewise.learning.rules.evidence.censuses import Census, party
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.evidence.verdicts import Verdicts
from spritewise.learning.rules.roles import FIRED
from spritewise.learning.rules.theory.endings import SOURCE, Cause, Meeting
from spritewise.learning.rules.theory.hidden import may_hide
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.rules.model import EDGE, Ending
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.editions import CONVENTIONS

_AT_MOST, _AT_LEAST, _EXACTLY = (
    Termination.SPRITE_COUNTER,
    Termination.SPRITE_COUNTER_MORE,
    Termination.MULTI_SPRITE_COUNTER,
)


def causes(theory: Theory, model: ClassModel, verdicts: Verdicts) -> list[Cause]:
    """For the games that a theory leaves unexplained. No game has gone on from any of them."""
    role = {number(name): each for name, each in model.roles.items() if name not in (PLAYER, EDGE)}
    sources, found = verdicts.sources(theory), dict[Cause, None]()
    for final in verdicts.unexplained(theory):
        found |= dict.fromkeys(_clearings(final, role, sources, verdicts))
        found |= dict.fromkeys(_counts(final, role, model, verdicts))
        if may_hide(model):
            for pair in final.met:
                names = sorted((party(kind, verdicts.forms) for kind in pair), key=lambda n: (n != PLAYER, n))
                found[Meeting(names[0], names[1], final.won)] = None
    return [cause for cause in found if not verdicts.is_refuted(cause, theory)]


def _clearings(final: Census, role: Mapping[int, str], sources: int, verdicts: Verdicts) -> Iterator[Ending]:
    """An author counts a parent class, which may have all the absent ones of a role."""

    def none_of(kinds: Iterable[int], *hidden: str) -> Ending:
        return Ending(_AT_MOST, (*map(label, sorted({*kinds})), *hidden), win=final.won)

    absent = [kind for kind in role if not (final.present | verdicts.forms) >> kind & 1]
    for kind in members(final.earlier & ~final.present & ~verdicts.forms):
        kin = [each for each in absent if role[each] == role[kind]]
        if final.won and sources >> kind & 1:
            yield none_of((each for each in kin if sources >> each & 1), SOURCE)
        elif group := _completed(kind, absent, role, verdicts):
            yield from (none_of(group), none_of(group + kin))


def _completed(kind: int, absent: list[int], role: Mapping[int, str], verdicts: Verdicts) -> list[int]:
    """Add classes until no game has gone on without all of them, preferring those of the same role.

    What the avatar fires is about most of the time, and seldom counts.
    """
    group, states = [kind], {present for present, _ in verdicts.seen.states if not present >> kind & 1}
    weight = {k: 0.5 if role[k] in FIRED else 1 + (role[k] in (role[kind], "spawner")) for k in absent}
    while states:
        cover = {each: sum(present >> each & 1 for present in states) for each in absent}
        best = max(cover, key=lambda each: cover[each] * weight[each])
        if not cover[best]:
            return []
        group.append(best)
        states = {present for present in states if not present >> best & 1}
    return group


def _counts(
    final: Census, role: Mapping[int, str], model: ClassModel, verdicts: Verdicts
) -> Iterator[Ending]:
    """Of ticks, and of classes that have sprites."""
    # Any ending that comes later than all before it looks like a timeout, so an odd tick must recur.
    repeats = sum(times for other, times in verdicts.seen.finals.items() if other.tick == final.tick)
    if CONVENTIONS[model.edition].times_out and final.tick and (final.tick % 10 == 0 or repeats > 1):
        yield Ending(Termination.TIMEOUT, limit=final.tick, win=final.won)
    tests = [_EXACTLY, _AT_LEAST] if _AT_LEAST.spec.since <= model.edition and final.counts else [_EXACTLY]
    for kind in members(final.single & ~final.earlier):
        yield from (Ending(test, (label(kind),), 1, final.won) for test in tests)
        for form in members(final.single & verdicts.forms & ~(1 << kind)):
            yield Ending(_EXACTLY, (label(kind), label(form)), 2, final.won)
    for kind, count in final.counts:
        if count and role.get(kind, "player") not in ("player", *FIRED):  # Any new high or low fits.
            for test in [*tests, _AT_MOST] if count > 1 else [_AT_MOST]:
                yield Ending(test, (label(kind),), count, final.won)
