"""Guesses at pairs of classes that have not met: what their parts do in other games, or their families here.

A *family* is the classes of one role that have done alike wherever they have met the same thing.
"""

from collections.abc import Iterator
from dataclasses import replace

from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, kinds_named, meetings, number
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.roles import role_of
from spritewise.learning.rules.search.patterns import beside, completions
from spritewise.learning.rules.theory.clauses import Clause
from spritewise.learning.rules.theory.theory import ClassModel, Pair, Theory
from spritewise.learning.rules.theory.words import clauses_of, has_timers
from spritewise.rules.model import ANYWHERE, EDGE, TIME, TRIGGERS, Contact
from spritewise.rules.ontology.primitives import Counter, Drive, Op

Offers = set[tuple[str, ...]]
"""The pairs on which priors or a family have had their say, each with what that rested on."""
_MOBILE = ("block", "missile", "creature", "bomber", "shot")
_STILL = frozenset(("item", "terrain", "door", "pickup", "wall", "floor", "spawner"))
"""Two of these meet only where a rule of their own game puts one on the other."""
_FAMILY, _PATTERN = "as a twin", "by a pattern"


def assume(theory: Theory, model: ClassModel, tallies: Tallies, priors: Priors, offered: Offers) -> Theory:
    """Updates ``offered``. An assumption lasts until a case refutes it, or a party plays another part."""
    if not has_timers(model.edition):  # The model may have been learned under the other edition.
        theory = theory.without(*newer) if (newer := [*filter(_is_modern, theory.clauses)]) else theory
    parts = {name: part for name, part in model.parts.items() if part != "player" or name == PLAYER}
    earlier: dict[tuple[str, ...], Offers] = {}
    for key in offered:
        earlier.setdefault(key[:2], set()).add(key)
    for pair in ((a, b) for a in parts for b in parts if a != EDGE and (a != b or model.roles[a] in _MOBILE)):
        now = parts[pair[0]], parts[pair[1]]
        if (*pair, *now) in offered:
            continue
        expected = () if _STILL.issuperset(map(role_of, now)) else priors.expected(*now)
        contacts = [Contact(*pair, word) for word in expected]
        playable = all(each.effect.spec.since <= model.edition for each in contacts)
        news = [new for each in contacts if playable for new in clauses_of(each, model.edition)]
        olds, then = theory.of_pair(pair), earlier.get(pair, set())
        refined = (*pair, *map(role_of, now)) in then
        if theory.assumed.issuperset(olds) and {*olds} != {*news} and not refined:
            theory, olds = theory.without(*olds), []
        offered -= then
        offered.add((*pair, *now))
        for new in () if olds or meetings(tallies, *pair) else news:
            theory = theory.assuming(new, model)
    return theory


def _is_modern(each: Clause) -> bool:
    timed = each.delay or each.second in (TIME, ANYWHERE)
    return bool(timed) or any(step.counter is Counter.HEALTH for step in each.effects + each.guards)


def is_untested(each: Clause, tallies: Tallies) -> bool:
    """Whether the pair has not met, or the clause kills what has never died: something may be hiding it."""
    deaths = sum(tallies.deaths.total(kind) for kind in kinds_named(tallies, each.first))
    return not meetings(tallies, *each.pair) or (each.does(Op.REMOVE) and not deaths)


def assume_of_families(theory: Theory, model: ClassModel, tallies: Tallies, offered: Offers) -> Theory:
    """Give each pair that has not met the clauses on which one party's family agrees, or that are
    the only way to complete a pattern.

    This overrides what other games suggest. ``offered`` is updated, so that a refuted guess stays out.
    """
    for pair, models, news in list(guesses(theory, model, tallies)):
        key, olds = (
            (_FAMILY, *pair, *(step.op.name for each in news for step in each.effects)),
            theory.of_pair(pair),
        )
        if key not in offered and theory.assumed.issuperset(olds) and models[-1] in theory.clauses:
            offered.add(key)
            theory = theory.without(*olds)
            for at, new in enumerate(news, theory.clauses.index(models[-1]) + 1):
                theory = replace(theory.inserting(new, at), assumed=theory.assumed | {new})
    for old, ways in list(completions(theory, model)):
        if len(ways) == 1 and (key := (_PATTERN, *ways[0].names)) not in offered:
            offered.add(key)
            # A block that was learned shows that the two have met, and nothing against a guarded effect.
            if any(each.guards for each in old.clauses) or not meetings(tallies, *ways[0].names[:2]):
                guessed = {*ways[0].clauses} - {*theory.clauses}
                theory = replace(beside(theory, old, ways[0]), assumed=theory.assumed | guessed)
    return theory


def families(theory: Theory, model: ClassModel, tallies: Tallies) -> dict[str, list[str]]:
    """For each class, the others of its family. Movers of one kind are alike until they differ."""
    conduct: dict[str, dict[tuple[int, str], list[object]]] = {name: {} for name in model.roles}
    for each in (
        each for each in theory.clauses if each not in theory.assumed or not is_untested(each, tallies)
    ):
        for side, name in enumerate(each.pair):
            if name in conduct:
                deeds = [
                    (step.op, step.who) for step in each.effects + each.guards if step.op is not Op.SCORE
                ]
                conduct[name].setdefault((side, model.general(each.pair[1 - side])), []).append(deeds)
    kinds = {
        name: _kind(model, name)
        for name, role in model.roles.items()
        if role not in ("player", "edge", "wall", "floor")
    }

    def are_alike(a: str, b: str) -> bool:
        keys = {key for key in {*conduct[a], *conduct[b]} if key[1] not in (a, b)}
        tried = [
            key
            for key in keys
            if all(key in conduct[name] or meetings(tallies, name, key[1]) for name in (a, b))
        ]
        return all(conduct[a].get(key) == conduct[b].get(key) for key in tried) and bool(
            tried or model.traits[a].speed
        )

    return {a: [b for b in kinds if b != a and kinds[a] == kinds[b] and are_alike(a, b)] for a in kinds}


def _kind(model: ClassModel, name: str) -> tuple[object, ...]:
    traits, sprite = model.traits[name], model.classes[number(name)]
    moving = (
        (traits.drive is Drive.STRAIGHT or traits.quarry, traits.speed, traits.cooldown)
        if sprite.speed
        else ()
    )
    return model.roles[name], *moving


def guesses(
    theory: Theory, model: ClassModel, tallies: Tallies, boldly: bool = False
) -> Iterator[tuple[Pair, list[Clause], list[Clause]]]:
    """Each untried pair, with the clauses of a relative's pair, and those as they would be for it.

    ``boldly`` includes clauses that name further classes.
    """
    learned: dict[Pair, list[Clause]] = {}
    for each in theory.clauses:
        if each not in theory.assumed and each.second not in TRIGGERS:
            learned.setdefault(each.pair, []).append(each)
    relatives = families(theory, model, tallies)
    for pair, models in learned.items():
        # What a class turns into or makes is often its own, unless it is the avatar's next form.
        steps = [step for each in models for step in each.effects + each.guards]
        if not boldly and any(
            step.among.names or step.counter in pair or (step.kind and step.kind not in model.forms)
            for step in steps
        ):
            continue
        for side, name in enumerate(pair):
            # Still classes may be alike in one thing, and have little else in common but what they stop.
            if name not in relatives or not (
                model.classes[number(name)].speed or all(each.blocks for each in models)
            ):
                continue
            others = [
                (pair[0], other) if side else (other, pair[1])
                for other in relatives[name]
                if other not in pair
            ]
            for other in (
                other for other in others if other not in learned and not meetings(tallies, *other)
            ):
                if PLAYER not in map(model.general, other) or model.classes[number(name)].speed:
                    yield other, models, [each.but(first=other[0], second=other[1]) for each in models]
