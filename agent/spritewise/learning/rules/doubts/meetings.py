"""What meetings may do that the best rules do not say, and the trials that would show it."""

import math
from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from spritewise.frames import Frame
from spritewise.frames.frame import CLASS
from spritewise.learning.rules.config import CONFIG, DOUBTS, LENGTHS
from spritewise.learning.rules.doubts.evidence import Evidence
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.evidence.timeline import STOCKS
from spritewise.learning.rules.theory.clauses import FIRST, SECOND, Clause, among, clause
from spritewise.learning.rules.theory.words import has_timers
from spritewise.rules.model import TRIGGERS, Rule
from spritewise.rules.ontology.primitives import Op, Step


class Doubt(NamedTuple):
    """A clause may be otherwise."""

    chance: float
    held: Clause
    instead: Clause
    event: Clause
    """The trigger and the guards under which the two differ. It has no effects."""


class Trial(NamedTuple):
    event: Rule
    """A meeting, with guards as its only steps."""
    news: float
    """The chance that it shows something that the rules do not say."""
    danger: float = 0
    """The chance that it kills the avatar."""
    earlier: int = 0
    """How often the same has been tried."""


def doubts(known: Evidence) -> Iterator[Doubt]:
    for each in known.known:
        sides = [side for side in (FIRST, SECOND) if known.model.general(each.pair[side]) == PLAYER]
        if sides and each.second not in TRIGGERS and not each.blocks:
            yield from _of_forms(known, each, sides[0])
            yield from _of_stocks(known, each, sides[0])


def _of_forms(known: Evidence, each: Clause, side: int) -> Iterator[Doubt]:
    """What one form of the avatar has done, another may not do."""
    if each.pair[side] == PLAYER:
        narrowed = [each.but(**{("first", "second")[side]: form}) for form in known.model.forms]
        seen = [one for one in narrowed if known.times_met(*one.pair)]
        for one in narrowed:
            if len(seen) == 1 and one not in seen:
                yield Doubt(_chance(LENGTHS.guard), each, seen[0], clause(*one.pair, (), each.guards))


def _of_stocks(known: Evidence, each: Clause, side: int) -> Iterator[Doubt]:
    """A clause may ask for less than it is thought to, for what was held in every example, or for
    the lack of another stock."""
    if not (known.model.resources and (met := known.timeline.meeting(*each.pair)).any()):
        return
    for resource in known.model.resources:
        held = known.timeline.states[met, STOCKS + number(resource)]
        stock = Step(Op.HOLDS, (FIRST, SECOND)[side], counter=resource)
        guard = next((one for one in each.guards if one.op is Op.HOLDS and one.counter == resource), None)
        others = [one for one in each.guards if one is not guard]
        if guard is None and held.min() > 0:
            event = clause(*each.pair, (), [*others, stock._replace(high=0)])
            yield Doubt(
                _chance(LENGTHS.guard), each, each.but(guards=[*others, stock._replace(low=1)]), event
            )
        elif guard is None and any(one.op is Op.HOLDS and not one.high for one in others):
            hits = known.timeline.record(each).hits[met]
            if hits.any() and not held[hits].any() and held[~hits].all():
                event = clause(*each.pair, (), [*others, stock._replace(low=1)])
                yield Doubt(_chance(0), each, each.but(guards=[stock._replace(high=0)]), event)
        elif guard and (least := int(held[held < guard.low].max(initial=0)) + 1) < guard.low:
            is_price = any(step.counter == resource and step.amount == -guard.low for step in each.effects)
            chance = _chance(LENGTHS.far) if is_price else 1 - 1 / (guard.low - least + 1)
            event = clause(*each.pair, (), [*others, stock._replace(low=least, high=guard.low - 1)])
            yield Doubt(chance, each, each.but(guards=[*others, guard._replace(low=least)]), event)


def _chance(longer: float) -> float:
    """That of the longer of two rules that fit alike."""
    return 1 / (1 + math.exp(longer))


def news(known: Evidence, mover: str, name: str) -> float:
    """The chance that a first meeting does more than stop the mover."""
    parts = known.model.parts
    usual = 1 - known.priors.dullness(parts[mover], parts[name])
    return max(usual, DOUBTS.purpose if name in known.idle else DOUBTS.least)


def danger(known: Evidence, name: str) -> float:
    """The chance that touching a class kills the avatar in some form or with some stock."""
    clauses = known.with_avatar.get(name, [])
    if any(map(known.kills, clauses)):
        return 1
    if known.tallies.kills_unforeseen.total(number(name)) >= CONFIG.few:
        return 1
    plain = any(each.blocks or name in each.removes for each in clauses)
    if known.times_met(PLAYER, name) or plain or known.model.roles[name] == "wall":
        return 0
    usual = known.priors.danger(known.model.parts[name])
    return max(usual, DOUBTS.moving_danger if known.moves(name) else DOUBTS.least)


def protections(known: Evidence, name: str) -> list[str]:
    """If a class makes events but has done nothing, what was always held then. It may be why."""
    tallies, kind = known.tallies, number(name)
    if name in known.with_avatar or not (stocks := tallies.reacts_to.of(kind)):
        return []
    touches = sum(tallies.touched.of(number(form)).get((kind,), 0) for form in known.model.forms)
    return [
        resource
        for resource in known.model.resources
        if sum(times for (each, held), times in stocks.items() if held and each == number(resource))
        >= touches
    ]


def trials(known: Evidence, frame: Frame, movers: Collection[str], possible: Collection[str]) -> list[Trial]:
    """``possible`` are the classes that a level could have, and ``movers`` those that could go somewhere."""
    things, forms = [name for name in known.things if name in possible], known.model.forms
    found = [trial for name in things for trial in _touches(known, frame, name, possible)]
    ruled = {known.model.parties(each) for each in known.known}
    tools = [name for name in movers if name in known.model.roles and name not in forms]
    assumed = {known.model.parties(each) for each in known.assumed}
    for tool, name in product(tools, things):
        pair, chance = frozenset((tool, name)), news(known, tool, name)
        if tool == name or (name in tools and tool in things and number(name) < number(tool)):
            continue
        if not (times := known.times_met(tool, name)) and pair not in ruled:
            # What goes its own way seldom matters to a class that has some other purpose.
            usual = pair in assumed or (known.moves(tool) and tool not in known.model.fired)
            found.append(
                Trial(
                    Rule(tool, name, ()),
                    chance * CONFIG.likely if usual and not pair & known.idle else chance,
                )
            )
        elif tool in known.model.fired and _may_wear_down(known, name):
            found.append(Trial(Rule(tool, name, ()), chance / (times + 1), 0, times))
    # A rule that rests on few examples may be a coincidence, or not the whole of what happens.
    for each in known.known:
        plain = each.moves or each.second in TRIGGERS or known.kills(each)
        if not plain and (hits := int(known.timeline.record(each).hits.sum())) < CONFIG.few:
            times = max(hits, known.times_met(*each.pair) // CONFIG.few, 1)
            found.append(Trial(Rule(*each.pair, each.guards), CONFIG.likely / times**2, 0, times))
    return found


def _may_wear_down(known: Evidence, name: str) -> bool:
    """Whether it has shrugged off fewer shots than it could have health for."""
    hardy = has_timers(known.model.edition) and known.model.roles[name] not in ("wall", "floor")
    hits = known.tallies.outlasts.total(number(name))
    return hardy and 0 < hits < CONFIG.most_hits and not known.tallies.deaths.of(number(name))


def _touches(known: Evidence, frame: Frame, name: str, possible: Collection[str]) -> Iterator[Trial]:
    """A first touch; then one in each form; and, if it reacts and yet stays, with more or after more."""
    first, risk, tallies = news(known, PLAYER, name), danger(known, name), known.tallies
    if not (times := known.times_met(PLAYER, name)):
        is_solid = known.model.roles[name] == "wall" and name in known.with_avatar
        yield Trial(Rule(PLAYER, name, ()), DOUBTS.least if is_solid else first, risk)
        return
    if known.model.roles[name] == "wall":
        return
    # What moves and kills is seldom tamed.
    again = first * (DOUBTS.otherwise if name in known.idle else DOUBTS.otherwise**2)
    again *= DOUBTS.otherwise if risk and known.moves(name) else 1
    for form in known.model.forms:
        if form in possible and not known.times_met(form, name):
            yield Trial(Rule(form, name, ()), again, risk)
    clauses = known.with_avatar.get(name, [])
    used = any(each.does(Op.PUSH) or name in each.removes for each in clauses)
    if used or not tallies.reacts.of(number(name)):
        return
    if name in known.idle:
        yield Trial(Rule(PLAYER, name, ()), again * DOUBTS.otherwise / times, 0, times)
    # Where things are worked by an action, walking into them seldom does more.
    again *= CONFIG.likely if any(each.reach for each in known.known) else 1
    for guard, chance in _conditions(known, frame, name):
        yield Trial(Rule(PLAYER, name, (guard,)), again * chance, risk)
    for resource in protections(known, name):
        without = Step(Op.HOLDS, counter=resource, high=0)
        yield Trial(Rule(PLAYER, name, (without,)), again, DOUBTS.moving_danger)


def _conditions(known: Evidence, frame: Frame, name: str) -> Iterator[tuple[Step, float]]:
    """Those under which the avatar has yet to touch a class, each with its share of the doubt."""
    tallies, kind = known.tallies, number(name)
    for resource in known.model.resources:
        each = number(resource)
        tried, cap = int(tallies.touched_with.of(kind).get((each,), 0)), known.rules.classes[each].limit or 0
        at_hand = frame.resources.get(each, 0) + int((frame.sprites[:, CLASS] == each).sum())
        for amount in sorted({tried + 1 + tried // CONFIG.few, at_hand}):
            if tried < amount <= cap:
                yield Step(Op.HOLDS, counter=resource, low=amount), 1 / math.sqrt(1 + tried)
    if has_timers(known.model.edition) and name in known.idle:
        for other in tallies.rim.kinds():
            thing = label(other) in known.things and other != kind
            if thing and tallies.deaths.of(other) and (other,) not in tallies.touched_without.of(kind):
                yield Step(Op.COUNTS, among=among(label(other)), high=0), DOUBTS.otherwise
