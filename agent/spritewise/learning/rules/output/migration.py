"""Brings a model of format version 1 up to date. That kept rules as words, and left births to its tallies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from spritewise.frames import Category, Edition
from spritewise.learning.rules.behaviours.lifecycle import spawning_of, spreading_of
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Sums, Tallies, label, number
from spritewise.learning.rules.evidence.timeline import KEY, TICK_BITS, Timeline
from spritewise.learning.rules.output.storage import dump_clause, dump_timeline
from spritewise.learning.rules.theory import tweaks
from spritewise.learning.rules.theory.clauses import Clause, among, is_wound
from spritewise.learning.rules.theory.theory import Tweak
from spritewise.learning.rules.theory.words import clauses_of, shields_of
from spritewise.rules.model import Contact, SpriteClass
from spritewise.rules.ontology.primitives import Among, How, Op, Scope, Step
from spritewise.rules.simulator import compiled
from spritewise.rules.simulator.compiled import EPISODE, GAP, MAX_CLASSES, MEETINGS

_RETIRED = (
    *("posited", "death kept", "move kept", "dies at", "fades at", "expires", "lasts", "makes at"),
    *("scrutinised", "spreads", "arrives"),
)


def is_version_1(data: Mapping[str, Any]) -> bool:
    return "clauses" in data


def migrated(data: Mapping[str, Any]) -> dict[str, Any]:
    """The result has yet to be checked."""
    edition, old = Edition(data.get("framework", Edition.Y2015)), {name: Sums() for name in _RETIRED}
    posited = [kind for name, kind, *_ in data["notes"] if name == "posited"]
    tallies = Tallies(
        (note for note in data["notes"] if note[0] not in old and note[1] not in posited), edition
    )
    for name, kind, key, amount in data["notes"]:
        old.get(name, Sums()).add(kind, *key, amount=amount)
    for kind in old["makes at"].kinds():
        for child, tick in old["makes at"].of(kind):
            tallies.beat.divide(kind, tick, child)
    kept = [
        tuple(tweak)
        for tweak in data["tweaks"]
        if tweak[1] in tweaks.ASPECTS and number(tweak[0]) not in posited
    ]
    lifecycles = list(_lifecycles(tallies, old))
    for kind in old["lasts"].kinds():
        tallies.outlives.reach(kind, old["lasts"].total(kind))
    rules = _clauses(data, edition, [*map(label, posited)])
    cases, timeline = _cases(data["cases"], list(rules), tallies)
    new = {
        **{key: value for key, value in data.items() if key not in ("clauses", "assumed")},
        "notes": tallies.dump(),
        "rules": [
            dump_clause(each, assumed)
            for each, assumed in sorted(rules.items(), key=lambda item: min(item[0].stage, 1))
        ],
        "tweaks": sorted([*kept, *lifecycles], key=lambda tweak: tweak[:2]),
        "cases": cases,
        "levels": {level: _frame(frame, 0, 0) for level, frame in data["levels"].items()},
        "timeline": dump_timeline(timeline),
    }
    return dict(msgspec.json.decode(msgspec.json.encode(new)))


def _lifecycles(tallies: Tallies, old: Mapping[str, Sums]) -> Iterator[Tweak]:
    """What version 1 concluded from its tallies, by its own thresholds."""
    for kind in tallies.category.kinds():
        made, calm = tallies.makes.of(kind), old["scrutinised"].of(kind)
        brood = [
            child
            for (child,), count in sorted(made.items(), key=lambda item: -item[1])
            if count >= max(0.02 * tallies.births.total(child), 0.3 * max(made.values()))
            and calm.get((child, 0), 0) > 0.1 * calm.get((child, 1), 0)
        ][: 1 if tallies.edition is Edition.Y2015 else 8]
        often = tallies.makes.total(kind) >= min(
            0.003 * tallies.exposure.total(kind), 3 if tallies.survives_making.of(kind) else np.inf
        )
        if brood and often:
            yield label(kind), tweaks.SPAWNING, spawning_of(tallies, SpriteClass(label(kind)), tuple(brood))
        deaths, lives = (
            (old["dies at"], tallies.outlives) if tallies.births.of(kind) else (old["expires"], old["lasts"])
        )
        age = max((age for (age,), count in deaths.of(kind).items() if age < 200 or count > 1), default=-1)
        expires = age > lives.of(kind).get((), -1) and deaths.of(kind)[age,] >= 1
        expires = expires and (not tallies.step.of(kind) or (age,) in old["fades at"].of(kind))
        tries, spread = tallies.spread_tries, old["spreads"].commonest(kind)
        if spread and tries.of(kind).get((1,), 0) > 0.12 * tries.total(kind):
            yield label(kind), tweaks.SPREADING, spreading_of(tallies, kind, spread[0])
            age, expires = age if expires else int(lives.total(kind)) + 1, True
        if expires and not (brood and often) and not tallies.most_held.of(kind):
            yield label(kind), tweaks.LIFE, age
        if old["arrives"].of(kind):
            yield label(kind), tweaks.ARRIVING, True


def _clauses(data: Mapping[str, Any], edition: Edition, shelters: list[str]) -> dict[Clause, bool]:
    """Each with whether it is assumed. Shields and shelters become guards, and others' health a count."""
    values = {(name, aspect): value for name, aspect, value in data["tweaks"]}
    kin = Among(Scope.EXACTLY, tuple(sorted(name for name, aspect in values if aspect == "parent")))
    contacts = [
        (_contact(fields), at in data["assumed"])
        for at, each in enumerate(data["clauses"])
        for fields in each
    ]
    shields = [each for each, _ in contacts if any(step.op is Op.SHIELD for step in each.steps(edition))]
    refuges = [
        each.second
        for each, _ in contacts
        if each.resource in shelters and each.value > 0 and "changeR" in each.effect.value
    ]
    found: dict[Clause, bool] = {}
    for contact, assumed in contacts:
        spared = shields_of(contact, shields, edition)
        for each in (
            ()
            if contact in shields
            else clauses_of(contact, edition, values.get((contact.first, "value"), 1))
        ):
            sheltered = any(guard.counter in shelters for guard in each.guards)
            guards = [guard for guard in each.guards if guard.counter not in shelters]
            guards += (
                Step(Op.TOUCHES, how=How.NOT, among=among(name))
                for name in (refuges if sheltered else spared)
            )
            effects = [
                step._replace(among=kin) if step.among.names == (KIN,) else step
                for step in each.effects
                if step.counter not in shelters
            ]
            if stamina := values.get((each.first, "healthPoints")) if any(map(is_wound, effects)) else None:
                effects, each = (
                    [Step(Op.REMOVE), *(step for step in effects if not is_wound(step))],
                    each.but(period=stamina),
                )
            if effects:
                # A row of pushes was the same rule several times.
                again = sum(other == contact for other, _ in contacts) if each.moves else 1
                found[each.but(effects=effects, guards=guards, repeat=again)] = assumed
    return found


def _contact(fields: Mapping[str, Any]) -> Contact:
    value: Any = msgspec.convert(fields.get("value", 1), int | float)  # A speed is no whole number.
    contact = replace(msgspec.convert({**fields, "value": 1}, Contact), value=value)
    if not contact.effect.spec.lower:
        raise ValueError("It holds a rule that no game could have given.")
    return contact


def _cases(cases: list[Any], clauses: list[Clause], tallies: Tallies) -> tuple[list[Any], Timeline]:
    """Each case is an episode of its own. Its past is the avatar's meetings that set a timer or a speed."""
    forms, timeline = tallies.actions.kinds(), Timeline()
    lasting = {number(name) for each in clauses if each.lasts for name in each.pair if name != PLAYER} - {
        *forms
    }
    shot = next(
        (
            kind
            for kind in tallies.category.kinds()
            if tallies.category.commonest(kind) == (Category.FROM_AVATAR,)
        ),
        0,
    )
    past = [
        (episode << TICK_BITS | tick - 1, kind)
        for episode, case in enumerate(cases, 1)
        for kind, tick in enumerate(case["moments"][-1]["facts"][EPISODE : EPISODE + MAX_CLASSES])
        if tick > 0 and kind in lasting
    ]
    met, states, changes = (
        np.zeros((len(past), table.shape[1]), table.dtype)
        for table in (timeline.met, timeline.states, timeline.changes)
    )
    for at, (key, kind) in enumerate(past):
        met[at, forms], met[at, kind], changes[at, KEY] = 1 << kind, sum(1 << form for form in forms), key
    timeline.__setstate__((0, [met, states, changes]))
    moments = (
        [_frame(frame, episode, shot) for frame in case["moments"]] for episode, case in enumerate(cases, 1)
    )
    return [
        {"topic": case["topic"], "moments": each} for case, each in zip(cases, moments, strict=True)
    ], timeline


def _frame(frame: Mapping[str, Any], episode: int, shot: int) -> dict[str, Any]:
    rows = np.pad(np.array(frame["rows"], np.int64).reshape(-1, MEETINGS), ((0, 0), (0, GAP - MEETINGS)))
    hits = np.array(frame.get("hits", []), np.int64)
    rows[: len(hits), MEETINGS] = (shot << compiled.TICK_BITS | hits) * (hits > 0)
    facts = [*frame["facts"], *[0] * EPISODE][:EPISODE]
    return {"rows": rows.ravel().tolist(), "facts": [*facts, episode]}
