"""A goal written as Rules for the planner to win."""

from dataclasses import replace

from spritewise.agents.rules.config import CONFIG
from spritewise.agents.rules.goals import Aim, Goal
from spritewise.agents.rules.situation import MARKER, Situation
from spritewise.frames.frame import CLASS, LAST_TICK
from spritewise.learning.rules.contacts.vocabulary import with_options
from spritewise.learning.rules.evidence.tallies import PLAYER, label, meetings, number
from spritewise.rules.model import EDGE, TIME, Contact, Ending, Rules, SpriteClass
from spritewise.rules.ontology import Behaviour, Termination
from spritewise.rules.ontology.primitives import Op, Who


def rules_for(now: Situation, goal: Goal) -> Rules:
    """The learned rules, wary of risky strangers, and won by reaching the goal."""
    rules, sought = now.rules, {trial.second for trial in goal.trials if goal.aim is Aim.DARE}
    words = now.words
    # That a stranger is as harmless as its twin is no more than a guess.
    trusted = [*now.known, *(c for c in rules.contacts if words.gist(c).only(Op.GO_BACK, Op.REMOVE))]
    ruled = {contact.second for contact in trusted if contact.first == PLAYER}
    movers = [sprite.name for sprite in rules.classes if sprite.speed and sprite.parent != PLAYER]
    wary = [
        words.rule(words.kills, PLAYER, name)
        for name in dict.fromkeys([*now.things, *movers])
        if name not in {*sought, *ruled, *now.shots}
        and now.is_stranger(name)
        and (now.is_risky(name) or (goal.aim is Aim.SURVIVE and now.danger(name) > CONFIG.harmless))
    ]
    # What a moving thing drains is taken to be vital.
    fatal = {contact.second for contact in rules.contacts if now.is_deadly(contact)}
    wary += [
        words.stock_kill(contact.first, contact.second, resource=contact.resource, limit=1)
        for contact in rules.contacts
        if words.gist(contact).drains and contact.second in movers and contact.second not in fatal
    ]
    wary += [
        words.stock_kill(PLAYER, name, resource=label(resource), limit=0)
        for name in now.things
        for resource in now.protections(name)
        if name not in sought
    ]
    # What keeps killing for a reason that no rule gives is avoided altogether.
    wary += [
        words.rule(words.kills, PLAYER, label(kind))
        for kind in now.tallies.kills_unforeseen.kinds()
        if now.tallies.kills_unforeseen.total(kind) >= CONFIG.unforeseen_deaths and label(kind) not in fatal
    ]
    # A killer may be walked into only if that is a trial now, not on the way to another form or stock.
    acting = (PLAYER, *(label(row[CLASS]) for row in [now.frame.avatar] if row is not None))
    due = sought & {trial.second for trial in goal.trials if trial.first in acting and not trial.resource}
    contacts = [_within_reach(now, c) for c in rules.contacts if not (now.is_deadly(c) and c.second in due)]
    # One that is tried with a stock is taken to spare that stock, or no path would lead to it.
    stocks = [t for t in goal.trials if t.resource and t.second in sought]
    stocks.sort(key=lambda t: now.frame.resources.get(number(t.resource or ""), 0) >= t.limit)
    spared = {trial.second: trial for trial in stocks}
    contacts = [
        words.stock_kill(c.first, c.second, resource=trial.resource, limit=trial.limit - 1, score=c.score)
        if now.is_deadly(c) and (trial := spared.get(c.second))
        else c
        for c in contacts
    ]
    contacts = [each for contact in contacts for each in _bridged(now, contact, goal)]
    hoped = {frozenset((hope.first, hope.second)) for hope in now.hopes}
    contacts = [*(c for c in contacts if frozenset((c.first, c.second)) not in hoped), *now.hopes]
    endings = list(rules.endings)
    if goal.aim is not Aim.WIN:  # An early win would end the episode before the question is answered.
        lasting = goal.aim is Aim.SURVIVE and not now.is_waiting
        endings = [ending for ending in endings if not ending.win or lasting]
    if goal.aim is Aim.INSIST:  # A trial may have stayed out of reach because it seems to lose.
        endings = [ending for ending in endings if PLAYER in ending.classes]
    if goal.trials:
        # Only a dare is worth dying for.
        at = 0 if goal.aim is Aim.DARE else len(endings)
        endings.insert(at, Ending(Termination.MULTI_SPRITE_COUNTER, (MARKER,), 1, win=True))
    endings += goal.counts
    if goal.aim is Aim.SURVIVE:
        endings += [Ending(Termination.SPRITE_COUNTER, (name,)) for name in _wards(now)]
        endings.append(Ending(Termination.TIMEOUT, limit=LAST_TICK, win=True))
    if goal.cleared:
        endings.append(Ending(Termination.SPRITE_COUNTER, goal.cleared, win=True))
    marker = SpriteClass(MARKER, Behaviour.IMMOVABLE, singleton=True)
    contacts = [*goal.trials, *contacts, *wary]
    return replace(rules, classes=(*rules.classes, marker), contacts=tuple(contacts), endings=tuple(endings))


def _wards(now: Situation) -> list[str]:
    """What others destroy at no gain, and no game has gone on without. Losing it all may lose."""
    ours = {PLAYER, EDGE, TIME, *now.forms, *now.shots}
    losses = [c for c in now.known if c.score <= 0 and not {c.first, c.second} & ours]
    counted = {name for ending in now.rules.endings if ending.win for name in ending.classes}
    return [
        name
        for name in sorted(now.reach.removed_by(losses) & now.reach.present - counted)
        if number(name) in now.learner.first_classes
        and now.roles[name] not in ("missile", "flicker")
        and not now.is_risky(name)
        and not now.learner.endings.went_on_without(1 << number(name))
    ]


def _bridged(now: Situation, contact: Contact, goal: Goal) -> list[Contact]:
    """A stranger that is to be touched, and that lies on a killer, is taken to be a bridge over it."""
    avatar, words = now.frame.avatar, now.words
    if avatar is None or not words.shields or contact.second in (EDGE, TIME) or not now.is_deadly(contact):
        return [contact]
    strangers = (t.second for t in goal.trials if t.first == PLAYER and now.is_stranger(t.second))
    bridges = [name for name in strangers if meetings(now.tallies, name, contact.second)]
    form = label(avatar[CLASS])
    if not bridges or contact.first not in (PLAYER, form) or now.rules.classes[number(contact.second)].speed:
        return [contact]
    shields = (words.rule(words.shields, form, name, stype=contact.second) for name in bridges)
    return [
        *(with_options(each, ftype=contact.effect.value) for each in shields),
        replace(contact, first=form),
    ]


def _within_reach(now: Situation, contact: Contact) -> Contact:
    """A lock that seems to need more than the level has may open for less, if that was never tried."""
    does = now.words.gist(contact)
    if not (does.kills and does.stock and does.stock.who is Who.SECOND and contact.resource):
        return contact
    resource = number(contact.resource)
    tries = now.tallies.reacts_to.of(number(contact.first))
    too_few = [held for kind, held in tries if kind == resource and held < contact.limit]
    hopeful = max(too_few, default=0) < (at_hand := now.at_hand(resource))
    return replace(contact, limit=min(at_hand, contact.limit)) if hopeful else contact
