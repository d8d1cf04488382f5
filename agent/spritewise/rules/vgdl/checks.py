"""Finds what a framework would misread, crash on or pass over in silence, and what the simulator lacks."""

from collections.abc import Collection, Iterator, Mapping

from spritewise.frames import Edition
from spritewise.rules.model import EDGE, TIME
from spritewise.rules.ontology import Avatar, Effect
from spritewise.rules.ontology.classes import GRID_PHYSICS
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.parameters import spell
from spritewise.rules.ontology.primitives import Drive, Op, Scope, Spawner, Who, is_birth
from spritewise.rules.ontology.spec import Word
from spritewise.rules.vgdl.outline import Outline, classes_named, entries
from spritewise.rules.vgdl.source import NotSimulated
from spritewise.rules.vgdl.syntax import Entry
from spritewise.rules.vgdl.vocabulary import (
    BEHAVIOUR,
    EFFECT,
    PARAMETERS,
    PY_VGDL,
    TERMINATION,
    UNCREATABLE,
    WORDS,
    slip_for,
    suggestion,
)

Causes = Iterator[str]
Additions = Mapping[str, Collection[str]]
"""By sort, the words that a framework has. A user's own build may have more than the ontology."""


def check(outline: Outline, additions: Additions) -> None:
    """Raise all the faults that hold on every engine."""
    source = outline.source
    for line, novelty in outline.novelties if outline.framework is Edition.Y2015 else ():
        source.fault(line, f"{novelty} came with GVG-AI 2021. Play the game with --framework 2021.")
    for sort, entry in _in_play(outline):
        for cause in _causes(outline, sort, entry, additions.get(sort, ())):
            source.fault(entry.line or None, cause)
    for cause in _undefined(outline, *classes_named(outline.script.header).get("obs", ())):
        source.fault(outline.script.header.line, cause)
    source.settle()


def check_simulated(outline: Outline) -> None:
    """Raise all that a checked game has and the simulator has not."""
    for sort, entry in ((BEHAVIOUR, outline.script.header), *_in_play(outline)):
        words = (WORDS[sort].get(str(word)) for word in (entry.word, entry.parameters.get("ftype")))
        lacking = [f"continuous physics ('{word.value}')" for word in words if word and not word.spec.lower]
        lacking += (f"parameter '{key}'" for key in entry.parameters if key not in entry.known)
        lacking += (
            f"stretched sprites ('{key}')" for key in ("wMult", "hMult") if entry.parameters.get(key, 1) != 1
        )
        if (physics := entry.parameters.get("physicstype", GRID_PHYSICS[0])) not in GRID_PHYSICS:
            lacking.append(f"continuous physics ('{physics}')")
        if entry.word in Avatar.words() and entry.parameters.get("hidden"):
            lacking.append("hidden avatar")
        for thing in lacking[:1]:
            outline.source.fault(entry.line or None, f"Spritewise's simulator has no {thing}.")
    outline.source.settle(NotSimulated)


def _in_play(outline: Outline) -> Iterator[tuple[str, Entry]]:
    """The rules, the endings, and the classes that can exist, with all that they inherit."""
    for name, declared in outline.classes.items():
        if name in outline.reachable:
            yield (
                BEHAVIOUR,
                Entry(
                    declared.line or 0,
                    (name,),
                    declared.word,
                    dict(declared.parameters),
                    known=PARAMETERS[BEHAVIOUR],
                ),
            )
    yield from (pair for pair in entries(outline.script) if pair[0] != BEHAVIOUR)


def _causes(outline: Outline, sort: str, entry: Entry, additions: Collection[str]) -> Causes:
    for name in filter(None, (entry.word, entry.parameters.get("ftype"))):
        if name in UNCREATABLE:
            yield f"GVG-AI crashes when it creates a {name}."
        elif name in PY_VGDL and name not in additions:
            yield f"'{name}' is py-vgdl's, and GVG-AI has no such {sort}."
        elif name not in WORDS[sort] and name not in additions:
            yield f"GVG-AI has no {sort} called '{name}'.{suggestion(str(name), WORDS[sort])}"
    word = WORDS[sort].get(entry.word or "")
    if sort == EFFECT:
        yield from _undefined_parties(outline, entry)
        if not set(entry.subjects) <= {*outline.classes, EDGE, TIME}:
            return
    if word is None:
        return
    if missing := list(_missing(outline, word, entry)):
        yield from missing
    elif sort == BEHAVIOUR:
        yield from _class_faults(outline, entry.subjects[0])
    elif sort == EFFECT:
        yield from _rule_faults(outline, entry)
    elif sort == TERMINATION:
        yield from (
            f"{word.value} takes no {key}." for key in classes_named(entry) if key not in word.spec.takes
        )


def _undefined(outline: Outline, *names: str) -> Causes:
    for name in names:
        if name not in outline.classes:
            yield f"no class is named '{name}'.{suggestion(name, outline.classes)}"


def _undefined_parties(outline: Outline, rule: Entry) -> Causes:
    """In 2015 only a mistyped name is a fault. Others match nothing, as in several of its stock games."""
    if rule.subjects[0] in (EDGE, TIME):
        yield "a rule names at least one class."
    named = [name for name in rule.subjects if name not in (EDGE, TIME)]
    if CONVENTIONS[outline.framework].stops_at_faults:
        yield from _undefined(outline, *named)
    for name in (*named, *classes_named(rule).get("resource", ())):
        meant = None if name in outline.classes else slip_for(name, outline.classes)
        if meant and not (name in rule.subjects and meant in rule.subjects):
            yield f"no class is named '{name}'. Did you mean '{meant}'?"


def _missing(outline: Outline, word: Word, entry: Entry) -> Causes:
    later = word.delayed(entry.parameters) if isinstance(word, Effect) else None
    for key, taken in {**word.spec.takes, **(later.spec.takes if later else {})}.items():
        listed = classes_named(entry).get(key, ())
        if outline.framework in taken.needed_in and key not in entry.parameters:
            yield f"{word.value} needs {key}={'CLASS' if taken.names_classes else 'EFFECT'}."
        elif outline.framework in taken.defined_in:
            yield from _undefined(outline, *listed)
        try:
            listed and taken.read(spell(entry.parameters[key]))
        except ValueError as allowed:
            yield f"{key} of {word.value} must be {allowed}."


def _unmakeable(outline: Outline, *names: str | None) -> Causes:
    for name in filter(None, names):
        if name in outline.classes and outline.classes[name].word is None:
            yield f"'{name}' has no behaviour, so it cannot be created."


def _class_faults(outline: Outline, name: str) -> Causes:
    traits = outline.sprite_class(name).traits(outline.framework)
    yield from _unmakeable(outline, *traits.brood)
    if CONVENTIONS[outline.framework].stops_at_faults and name in traits.brood and traits.drive < Drive.WALK:
        yield f"'{name}' makes its own class, which crashes GVG-AI {outline.framework}."
    if any(
        outline.classes[child].word in Avatar.words() for child in traits.brood if child in outline.classes
    ):
        yield f"'{name}' makes a second avatar, which has no player."
    if traits.spawner is Spawner.CLOCK and not traits.cooldown:
        yield "a spawner's cooldown is at least 1."
    if traits.drive in (Drive.SEEK, Drive.STALK) and "obs" not in outline.script.header.parameters:
        yield f"'{name}' finds paths, so say what blocks them, as in 'BasicGame obs=wall'."


def _rule_faults(outline: Outline, rule: Entry) -> Causes:
    (first, second), effect, steps = rule.subjects, Effect.words()[str(rule.word)], outline.steps(rule)
    later = effect.delayed(rule.parameters)
    yield from _unmakeable(outline, *(step.kind for step in steps if is_birth(step)))
    for drawn in (step.among.names[0] for step in steps if step.among.scope is Scope.RELATIVES):
        yield from _unmakeable(outline, *outline.relatives(drawn))
    if second in (EDGE, TIME) and (since := effect.spec.pairwise_since) and since <= outline.framework:
        yield f"{effect.value} needs a second sprite, and {second} is none."
    if later and later.spec.lower:
        targets = {
            step.who for step in later.steps(rule.parameters, outline.framework) if step.op is not Op.SCORE
        }
        if not targets & {Who.EVERY, Who.ONE} or later.spec.pairwise_since:
            yield f"a timer has no sprites to act on, so it cannot run {later.value}."
    timing = Effect.ADD_TIMER.spec.given(rule.parameters, outline.framework)
    if (later or second == TIME) and timing.repeating and timing.timer < 1:
        yield "a repeating rule needs timer=TICKS, of 1 or more."
    for step in filter(is_birth, steps):
        swept = step.among.names if step.who is Who.EVERY else (first,) if second == TIME else ()
        if step.kind in swept or (swept and not step.kind and step.op is Op.CREATE):
            yield "the rule makes the class that it runs through, which GVG-AI cannot do."
