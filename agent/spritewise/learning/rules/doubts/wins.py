"""How the game may be won, or lost: the endings held, their rivals, and guesses from other games."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from spritewise.frames import Frame
from spritewise.frames.frame import LAST_TICK
from spritewise.learning.rules.config import CONFIG, DOUBTS
from spritewise.learning.rules.doubts.evidence import Evidence
from spritewise.learning.rules.doubts.meetings import danger
from spritewise.learning.rules.evidence.censuses import counts_of
from spritewise.learning.rules.evidence.tallies import PLAYER, is_shown, label, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.theory.endings import Cause, counts_sources, in_view
from spritewise.rules.model import TRIGGERS, Ending
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.editions import CONVENTIONS


class Rival(NamedTuple):
    """Another ending that fits as well. A state in which just one of the two holds would settle it."""

    chance: float
    held: Cause
    instead: Cause


class Guess(NamedTuple):
    ending: Ending
    win: float
    """The chance that the game is won on the way to it."""
    news: float = 0
    """The chance that getting there shows something else that the rules do not say."""


def rivals(known: Evidence) -> Iterator[Rival]:
    for cause, alternatives in known.alternatives.items():
        for other, chance in alternatives.items():
            if other != cause:
                yield Rival(chance, cause, other)


def known_wins(known: Evidence, frame: Frame) -> Iterator[Guess]:
    """Each win that is held, its rivals, and the clearing of all that any of them counts.

    The way to one is taken to pass the other counts that are nearer.
    """
    counts = counts_of(frame)

    def distance(ending: Ending) -> int:
        return abs(sum(counts[number(name)] for name in ending.classes) - ending.limit)

    for ending in known.rules.endings:
        if not ending.win or is_awaited(known, ending, counts):
            continue
        others = known.alternatives.get(known.causes.get(ending, ending), {})
        alike = {in_view(each): chance for each, chance in others.items() if _is_count(each)}
        if not _is_count(ending) or ending not in alike:
            yield Guess(ending, 1)
            continue
        total = sum(alike.values())
        apart = {each: distance(each) for each in alike if isinstance(each, Ending)}
        likely = [each for each in apart if apart[each] and alike[each] > DOUBTS.least * total]
        clearings = [each for each in likely if each.kind is Termination.SPRITE_COUNTER and not each.limit]
        # What the way to a win has to make is in a rival only because the way used it up.
        made = {name for each in known.known for name in each.makes} - {*ending.classes}
        likely = [each for each in likely if each not in clearings or made.isdisjoint(each.classes)]
        whole = tuple(sorted({name for each in clearings for name in each.classes} - made, key=number))
        for each in dict.fromkeys(
            [ending, *likely, *(replace(e, classes=whole) for e in clearings[: len(whole)])]
        ):
            passed = (
                other
                for other in apart
                if (
                    {*other.classes} - made <= {*each.classes}
                    if other in clearings
                    else apart[other] <= distance(each)
                )
            )
            yield Guess(each, sum(map(alike.__getitem__, {each, *passed} & {*alike})) / total)


def _is_count(cause: Cause) -> bool:
    return isinstance(cause, Ending) and bool(cause.classes)


def is_awaited(known: Evidence, ending: Ending, counts: list[int]) -> bool:
    """Whether a win needs more to arrive first."""
    waits = counts_sources(known.causes.get(ending, ending))
    return waits and not any(counts[number(name)] for name in ending.classes)


def clearings(known: Evidence) -> dict[int, float]:
    """By the mask of some classes that can be removed, the chance that this wins."""
    roles, gains, chances = known.model.roles, _gains(known), dict[int, float]()
    made = {name for each in known.known for name in each.makes}
    flickers = [other for other in known.things if roles[other] == "flicker" and other in made]
    clearable = cache(partial(_clearable, known))
    for name in gains:
        kin = [other for other in gains if roles[other] == roles[name]]
        groups = (clearable(frozenset(group)) for group in ([name], kin, kin + flickers))
        if group := next((each for each in groups if each >> number(name) & 1 and _may_win(known, each)), 0):
            chance = max(known.priors.win_chance(known.model.parts[name]), DOUBTS.least)
            chance = chance * DOUBTS.otherwise if gains[name] < 0 else chance
            chances[group] = max(chances.get(group, 0), chance, CONFIG.unknown * (gains[name] > 0))
        elif known.tallies.rim.of(number(name)) and not known.tallies.births.of(number(name)):
            chances.setdefault(1 << number(name), 0)
    # What scores usually counts towards a win, and clearing it all passes a win that needs a part.
    scoring = {name for name in gains if gains[name] > 0}
    placed = {name for name in gains if gains[name] >= 0 and not known.tallies.births.of(number(name))}
    loose = {name for name in placed if roles[name] not in ("wall", "floor")}
    for group in (clearable(frozenset(each)) for each in (scoring & placed, scoring, scoring | loose)):
        if _may_win(known, group):
            parts = sum(chances[each] for each in chances if not each & ~group)
            return chances | {group: min(parts, 1) or CONFIG.unknown}
    return chances


def guesses(
    known: Evidence, chances: Mapping[int, float], frame: Frame, made: Collection[str]
) -> Iterator[Guess]:
    """Counts that no game has gone on from. ``chances`` are those of ``clearings``."""
    counts, seen = counts_of(frame), known.verdicts.seen
    present, young = sum(1 << kind for kind, count in enumerate(counts) if count), unwatched(known)
    usual = DOUBTS.another_win if known.knows_a_win else 1
    states = {each for each, _ in seen.states} | {final.present for final in seen.finals}
    for group, chance in chances.items():
        ending = Ending(Termination.SPRITE_COUNTER, tuple(map(label, members(group))), win=True)
        if present & group and (chance or present & ~group not in states) and ending not in known.causes:
            yield Guess(ending, chance * usual, DOUBTS.least)
    counted = {name for ending in known.rules.endings for name in ending.classes}
    for name in filter(known.lasts, [name for name in made if name in known.things and name not in counted]):
        if (most := seen.ranges.get(number(name), (0, 0))[1]) < CONFIG.most_hits:
            ending = Ending(Termination.MULTI_SPRITE_COUNTER, (name,), most + 1, win=True)
            yield Guess(ending, usual * DOUBTS.purpose * (name in known.idle) / (most + 1) ** 2, DOUBTS.least)
        if not counts[number(name)] and name in young:
            yield Guess(Ending(Termination.SPRITE_COUNTER_MORE, (name,), 1, win=True), 0, DOUBTS.purpose)
    yield from _in_other_forms(known)


def _in_other_forms(known: Evidence) -> Iterator[Guess]:
    """What lost the game by appearing may win it for another form."""
    finals, forms = known.verdicts.seen.finals, known.timeline.forms
    tried: dict[int, int] = {}
    for final in finals:
        for kind in members(final.single & ~final.earlier & ~forms if final.avatar_lives else 0):
            tried[kind] = tried.get(kind, 0) | (forms if final.won else final.single)
    for kind, seen in tried.items():
        for form in members(forms & ~seen):
            ending = Ending(Termination.MULTI_SPRITE_COUNTER, (label(kind), label(form)), 2, win=True)
            yield Guess(ending, CONFIG.likely * (DOUBTS.otherwise if known.knows_a_win else 1))


def unwatched(known: Evidence) -> dict[str, float]:
    """The things that may yet change with age, each with the ticks by which its oldest sprite fell short."""
    tallies = known.tallies
    made = (name for name in known.things if tallies.births.of(number(name)) and known.lasts(name))
    ages = {name: tallies.outlives.total(number(name)) for name in made if not known.moves(name)}
    return {
        name: DOUBTS.watch - age
        for name, age in ages.items()
        if age < DOUBTS.watch and tallies.deaths.total(number(name)) < CONFIG.few
    }


def _gains(known: Evidence) -> dict[str, float]:
    """For each thing that a clause removes, the most that such a meeting scores."""
    scores: dict[frozenset[str], float] = {}
    for each in known.theory.clauses:
        parties = known.model.parties(each)
        scores[parties] = scores.get(parties, 0) + each.score
    bombers = (each for each in known.rules.classes if known.model.roles.get(each.name) == "bomber")
    passing = {name for each in bombers for name in each.traits(known.model.edition).brood}
    gains: dict[str, float] = {}
    for each in known.theory.clauses:
        for name in sorted(each.removes.intersection(known.things) - passing):
            if is_shown(known.tallies, number(name)):
                gains[name] = max(gains.get(name, -np.inf), scores[known.model.parties(each)])
    return gains


def _clearable(known: Evidence, group: Collection[str]) -> int:
    """The mask of those classes that do not just turn into each other.

    If a game has gone on without them, whatever spawns them must go too.
    """
    going, before = set[str](), -1
    removing = [each for each in known.theory.clauses if not each.removes.isdisjoint(group)]
    while len(going) > before:
        before = len(going)
        for each in removing:
            if going >= each.makes.intersection(group):
                going |= each.removes.intersection(group)
        going.update(name for name in group if known.model.roles[name] == "flicker")
    spawners = (each for each in known.rules.classes if each.prob)
    makers = [each.name for each in spawners if going.intersection(each.traits(known.model.edition).brood)]
    mask = known.timeline.mask(*going)
    return mask | known.timeline.mask(*makers) if known.went_on_without(mask) else mask


def _may_win(known: Evidence, group: int) -> bool:
    losses = (e for e in known.rules.endings if not e.win and e.kind is Termination.SPRITE_COUNTER)
    loses = any(not known.timeline.mask(*ending.classes) & ~group for ending in losses)
    return bool(group) and not loses and not known.went_on_without(group)


def lasting(known: Evidence) -> Guess | None:
    """The next tick at which a game may time out, unless it is known when this one does."""
    latest = known.verdicts.seen.latest
    if not CONVENTIONS[known.model.edition].times_out:
        return None
    if latest >= LAST_TICK - 1 or any(each.kind is Termination.TIMEOUT for each in known.rules.endings):
        return None
    tick = min((max(latest, 0) // DOUBTS.timeouts + 1) * DOUBTS.timeouts, LAST_TICK)
    # Lasting is no feat where nothing roams or is spawned.
    chance = known.priors.lasting_chance(known.model.parts.values()) + CONFIG.likely * known.is_lively
    chance *= DOUBTS.otherwise * known.is_lively * (DOUBTS.another_win if known.knows_a_win else 1)
    return Guess(
        Ending(Termination.TIMEOUT, limit=tick, win=True), chance, CONFIG.likely * DOUBTS.timeouts / tick
    )


def wards(known: Evidence) -> Iterator[Ending]:
    """What others destroy at no gain, and no game has gone on without. Losing it all may lose."""
    ours = {PLAYER, *TRIGGERS, *known.model.forms, *known.model.fired}
    counted = {name for ending in known.rules.endings if ending.win for name in ending.classes}
    gains = _gains(known)
    lost = {name for each in known.known if ours.isdisjoint(each.pair) for name in each.removes}
    for name in sorted(lost.intersection(gains) - counted):
        placed = known.tallies.rim.of(number(name)) and known.model.roles[name] not in ("missile", "flicker")
        needed = gains[name] <= 0 and not known.went_on_without(1 << number(name))
        if placed and needed and danger(known, name) < DOUBTS.moving_danger:
            yield Ending(Termination.SPRITE_COUNTER, (name,))
