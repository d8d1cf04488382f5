"""How the game may be won, or lost: the endings held, their rivals, and guesses from other games."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from spritewise.frames import Frame
from spritewise.frames.frame import LAST_TICK
from spritewise.learning.rules.config import CONFIG, DOUBTS
from spritewise.learning.rules.doubts.evidence import Evidence
from spritewise.learning.rules.doubts.meetings import danger
from spritewise.learning.rules.endings import Cause
from spritewise.learning.rules.evidence.censuses import counts_of, state_of
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.rules.model import TRIGGERS, Ending
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.primitives import Op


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
    for cause in known.causes:
        for other, chance in known.endings.rivals(cause).items():
            if other != cause:
                yield Rival(chance, cause, other)


def known_wins(known: Evidence, frame: Frame) -> Iterator[Guess]:
    """Each win that is held, and its rivals. The way to a count is taken to pass those that are nearer."""
    counts = counts_of(frame)

    def distance(ending: Ending) -> int:
        return abs(sum(counts[number(name)] for name in ending.classes) - ending.limit)

    for ending in known.rules.endings:
        if not ending.win or is_awaited(known, ending, counts):
            continue
        alike = {each: chance for each, chance in known.endings.rivals(ending).items() if _is_count(each)}
        if not _is_count(ending) or ending not in alike:
            yield Guess(ending, 1)
            continue
        apart = {each: distance(each) for each in alike if isinstance(each, Ending)}
        for each in apart:
            if apart[each] and (each == ending or apart[each] != apart[ending]):
                passed = sum(alike[other] for other in apart if apart[other] <= apart[each])
                yield Guess(each, passed / sum(alike.values()))


def _is_count(cause: Cause) -> bool:
    return isinstance(cause, Ending) and bool(cause.classes)


def is_awaited(known: Evidence, ending: Ending, counts: list[int]) -> bool:
    """Whether a win needs more to arrive first."""
    return known.endings.is_provisional(ending) and not any(counts[number(name)] for name in ending.classes)


def guesses(known: Evidence, frame: Frame, made: Collection[str]) -> Iterator[Guess]:
    """Counts that no game has gone on from. ``made`` are the classes that the avatar can have made."""
    counts, roles, seen = counts_of(frame), known.model.roles, known.endings.seen
    present, gains = state_of(counts)[0], _gains(known)
    usual = DOUBTS.another_win if known.knows_a_win else 1
    chances: dict[int, float] = {}
    for name in gains:
        kin = [other for other in gains if roles[other] == roles[name]]
        flickers = [other for other in known.things if roles[other] == "flicker"]
        groups = [_with_makers(known, group) for group in ([name], kin, kin + flickers)]
        if group := next((each for each in groups if _may_win(known, each)), 0):
            chance = max(known.priors.win_chance(known.model.parts[name]), DOUBTS.least)
            chance = chance * DOUBTS.otherwise if gains[name] < 0 else chance
            chances[group] = max(chances.get(group, 0), chance, CONFIG.unknown * (gains[name] > 0))
        elif known.tallies.rim.of(number(name)) and not known.tallies.births.of(number(name)):
            chances.setdefault(1 << number(name), 0)
    # What scores usually counts towards a win, and clearing it all passes a win that needs a part.
    scoring = [name for name in gains if gains[name] > 0]
    placed = [name for name in scoring if not known.tallies.births.of(number(name))]
    for group in (_with_makers(known, each) for each in (placed, scoring) if each):
        if _may_win(known, group):
            chances[group] = min(sum(chances[each] for each in chances if not each & ~group), 1) or CONFIG.unknown
            break
    states = {each for each, _ in seen.states}
    for group, chance in chances.items():
        if present & group and (chance or present & ~group not in states):
            ending = Ending(Termination.SPRITE_COUNTER, tuple(map(label, members(group))), win=True)
            yield Guess(ending, chance * usual, DOUBTS.least)
    for name in made:
        most = seen.ranges.get(number(name), (0, 0))[1]
        if name in known.things and roles[name] not in ("missile", "flicker") and most < CONFIG.most_hits:
            ending = Ending(Termination.MULTI_SPRITE_COUNTER, (name,), most + 1, win=True)
            yield Guess(ending, usual * DOUBTS.purpose * (name in known.idle) / (most + 1), DOUBTS.least)


def _gains(known: Evidence) -> dict[str, float]:
    """For each thing that a clause removes, the most that such a meeting scores."""
    scores: dict[frozenset[str], float] = {}
    for each in known.theory.clauses:
        parties = known.model.parties(each)
        scores[parties] = scores.get(parties, 0) + sum(s.amount for s in each.effects if s.op is Op.SCORE)
    bombers = (each for each in known.rules.classes if known.model.roles.get(each.name) == "bomber")
    passing = {name for each in bombers for name in each.traits(known.model.edition).brood}
    gains: dict[str, float] = {}
    for each in known.theory.clauses:
        for name in sorted(known.removed_by(each).intersection(known.things) - passing):
            gains[name] = max(gains.get(name, -np.inf), scores[known.model.parties(each)])
    return gains


def _with_makers(known: Evidence, group: Collection[str]) -> int:
    """The mask of some classes and of whatever spawns them."""
    spawners = (each for each in known.rules.classes if each.prob)
    makers = [each.name for each in spawners if {*each.traits(known.model.edition).brood} & {*group}]
    return known.timeline.mask(*group, *makers)


def _may_win(known: Evidence, group: int) -> bool:
    losses = (e for e in known.rules.endings if not e.win and e.kind is Termination.SPRITE_COUNTER)
    loses = any(not known.timeline.mask(*ending.classes) & ~group for ending in losses)
    return not loses and not known.endings.went_on_without(group)


def lasting(known: Evidence) -> Guess | None:
    """The next tick at which a game may time out, unless it is known when this one does."""
    latest = known.endings.seen.latest
    if latest >= LAST_TICK - 1 or any(each.kind is Termination.TIMEOUT for each in known.rules.endings):
        return None
    tick = min((latest // DOUBTS.timeouts + 1) * DOUBTS.timeouts, LAST_TICK)
    # Lasting is no feat where nothing roams or is spawned.
    chance = known.priors.lasting_chance(known.model.parts.values()) + CONFIG.likely * known.is_lively
    chance *= (1 - latest / LAST_TICK) * (DOUBTS.another_win if known.knows_a_win else 1)
    return Guess(Ending(Termination.TIMEOUT, limit=tick, win=True), chance * known.is_lively, CONFIG.unknown)


def wards(known: Evidence) -> Iterator[Ending]:
    """What others destroy at no gain, and no game has gone on without. Losing it all may lose."""
    ours = {PLAYER, *TRIGGERS, *known.model.forms, *known.model.fired}
    counted = {name for ending in known.rules.endings if ending.win for name in ending.classes}
    gains = _gains(known)
    lost = {name for each in known.known if ours.isdisjoint(each.pair) for name in known.removed_by(each)}
    for name in sorted(lost.intersection(gains) - counted):
        placed = known.tallies.rim.of(number(name)) and known.model.roles[name] not in ("missile", "flicker")
        needed = gains[name] <= 0 and not known.endings.went_on_without(1 << number(name))
        if placed and needed and danger(known, name) < DOUBTS.moving_danger:
            yield Ending(Termination.SPRITE_COUNTER, (name,))
