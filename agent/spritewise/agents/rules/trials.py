"""The contacts that are worth trying, each as a rule that makes the marker."""

from collections.abc import Iterator

from spritewise.agents.rules.config import CONFIG
from spritewise.agents.rules.situation import MARKER, Situation
from spritewise.learning.rules.config import CONFIG as LEARNER
from spritewise.learning.rules.evidence.tallies import PLAYER, have_met, label, number
from spritewise.learning.rules.roles import FIRED
from spritewise.rules.model import Contact
from spritewise.rules.ontology.primitives import Op


def touches(now: Situation) -> Iterator[Contact]:
    """Each class with each form; and with more of each resource, if it reacted and yet stayed."""
    tallies, players = now.tallies, {PLAYER, *now.forms}
    used_up = _used_up(now)
    taken = now.reach.removed_by(c for c in now.known if {c.first, c.second} & players)
    for name in now.things:
        kind = number(name)
        if now.is_stranger(name):
            yield _trial(now, PLAYER, name)
            continue
        # A killer that moves is seldom tamed by a change of form, and each try costs a life.
        if now.roles[name] == "wall" or (now.is_risky(name) and _is_dared_enough(now, name)):
            continue
        for form in now.forms:
            if (kind,) not in tallies.touched.of(number(form)):
                yield _trial(now, form, name)
        if not tallies.reacts.of(kind) or name in taken or now.roles[name] == "block":
            continue
        if not now.is_risky(name) and any(
            (gone,) not in tallies.touched_without.of(kind) for gone in used_up
        ):
            yield _trial(now, PLAYER, name)
        for resource in sorted({*tallies.most_held.kinds()} - {*tallies.posited.kinds()}):
            tried = int(tallies.touched_with.of(kind).get((resource,), 0))
            more = min(tried + 1 + tried // CONFIG.stock_growth, now.rules.classes[resource].limit or 0)
            if tried < (at_hand := now.at_hand(resource)):
                more = min(more, at_hand)
            everything = min(at_hand, now.rules.classes[resource].limit or 0)
            worth_it = now.roles[name] in ("door", "item") or not tried
            if more > tried and worth_it:
                yield _trial(now, PLAYER, name, resource=label(resource), limit=more)
            elif now.training and not now.knows_a_win and tried < everything:  # Others, with all there is.
                yield _trial(now, PLAYER, name, resource=label(resource), limit=everything)


def unprotected_touches(now: Situation) -> Iterator[Contact]:
    """Each class that has so far done nothing, without what may have been the reason."""
    lacking = tuple(word for word in now.words.stock_spawns if now.words.gist(word).wants_little)
    for name in now.things:
        for resource in now.protections(name):
            yield now.words.rule(lacking, PLAYER, name, stype=MARKER, resource=label(resource), limit=0)


def uses(now: Situation) -> Iterator[Contact]:
    players = (PLAYER, *now.forms)
    by_player = [contact for contact in now.rules.contacts if contact.second in players]
    pushed = [c.first for c in by_player if now.words.gist(c).does(Op.PUSH) and c.first in now.things]
    thrown = [n for c in by_player for n in now.reach.made_by(c) if now.rules.classes[number(n)].speed]
    ruled = {frozenset((contact.first, contact.second)) for contact in now.known}
    made = [name for c in now.known for name in now.reach.made_by(c) & now.reach.possible]
    targets = [name for name in made if now.roles.get(name, "player") not in ("player", *FIRED)]
    blasts = [*now.shots]
    for name in blasts:
        brood = now.rules.classes[number(name)].traits(now.rules.framework).brood
        blasts += [child for child in brood if child not in blasts]
    # A fuse that burns down from class to class is no tool of its own.
    blasts = [name for name in blasts if not now.rules.classes[number(name)].total]
    herded = _herded(now)
    for tool in dict.fromkeys([*blasts, *pushed, *thrown, *herded]):
        for name in dict.fromkeys([*now.things, *targets]):
            if tool in herded and now.roles[name] in ("wall", "creature"):  # These it meets unaided.
                continue
            tried = (number(name),) in now.tallies.pushed_at.of(number(tool))
            met = frozenset((tool, name)) in ruled or have_met(now.tallies, number(tool), number(name))
            if tool != name and not tried and (not met or (tool in now.shots and _may_wear_down(now, name))):
                yield _trial(now, tool, name)


def _herded(now: Situation) -> list[str]:
    """Until a win is known, the creatures that the avatar can lead or drive somewhere."""
    players = {PLAYER, *now.forms} if not now.knows_a_win else set()
    classes = (now.rules.classes[number(name)] for name in now.things)
    return [sprite.name for sprite in classes if players & {*sprite.traits(now.rules.framework).quarry}]


def _trial(now: Situation, first: str, second: str, **stock: object) -> Contact:
    """A rule that makes the marker when the two meet. ``stock`` is a resource and how much it needs."""
    words = now.words
    return words.rule(words.stock_spawns if stock else words.spawns, first, second, stype=MARKER, **stock)


def _used_up(now: Situation) -> list[int]:
    """The classes that the level had, and has no more. Rules may count them."""
    start, tallies = now.learner.first_classes, now.tallies
    gone = [kind for kind in start if label(kind) not in now.reach.present and tallies.deaths.of(kind)]
    return gone if now.words.count_transforms and not now.reach.can_win else []


def _is_dared_enough(now: Situation, name: str) -> bool:
    tries = sum((number(name),) in now.tallies.touched.of(number(form)) for form in now.forms)
    return tries >= CONFIG.dares and bool(now.rules.classes[number(name)].speed)


def _may_wear_down(now: Situation, name: str) -> bool:
    """Whether it has shrugged off fewer shots than it could have health for."""
    hardy = now.words.health and now.roles[name] in ("creature", "bomber", "spawner", "item")
    hits = now.tallies.outlasts.total(number(name))
    most = CONFIG.usual_hits if now.knows_a_win else LEARNER.most_hits
    return bool(hardy) and 0 < hits < most and name not in now.reach.gains
