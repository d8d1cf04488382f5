"""Writes learned rules, and the levels that were seen, as a game that the framework plays."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count, cycle
from typing import TypeVar

from spritewise.errors import SpritewiseError
from spritewise.frames import Edition
from spritewise.frames.frame import CLASS, X, Y
from spritewise.learning.rules.behaviours.infer import heeded
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, label
from spritewise.learning.rules.output.lifting import GROUND, Lifting
from spritewise.learning.rules.output.sentences import Phrases
from spritewise.learning.rules.theory.endings import counts_sources
from spritewise.learning.rules.theory.hidden import SIGNS, with_signs
from spritewise.learning.rules.theory.theory import ClassModel, Theory
from spritewise.rules.model import EDGE, TIME, Contact, Ending, Level, Rules, SpriteClass
from spritewise.rules.ontology import Avatar, Behaviour, Termination
from spritewise.rules.ontology.primitives import Drive, Spawner
from spritewise.rules.simulator.compiled import BLOCK, HEIGHT, TrackedFrame
from spritewise.rules.vgdl.writer import write_level, write_rules

_COLOURS = ("ORANGE", "GREEN", "RED", "BLUE", "GOLD", "PINK", "BROWN", "LIGHTBLUE", "LIGHTGREEN", "LIGHTRED")
_BUILT_IN = {"wall": 0, "avatar": 1}
NO_RESOURCE = "null"
_Record = TypeVar("_Record", SpriteClass, Contact)


def game_texts(
    model: ClassModel,
    theory: Theory,
    levels: Mapping[int, TrackedFrame],
    names: Mapping[int, str],
) -> tuple[str, dict[int, str]]:
    """The text of the game file, and of each level's file by number.

    A comment at the top of the game names any rule that its edition cannot say.
    """
    if not model.forms:
        raise SpritewiseError("The model has not seen a game yet, so there is nothing to write.")
    if model.edition is Edition.ENVIRONMENT:
        raise SpritewiseError("This model is of a Gymnasium environment, which GVG-AI cannot play.")
    names = {**names, **dict(enumerate(SIGNS, len(model.classes)))}
    # With no source placed in a level, an ending that counts sources would hold from the start.
    unplaced = [*filter(counts_sources, theory.endings)]
    model, theory, endings = with_signs(
        model, theory.ending(*(e for e in theory.endings if e not in unplaced))
    )
    lifting = Lifting(model, theory)
    rules = replace(lifting.rules(), endings=endings)
    layouts = {number: _layout(tracked, rules.numbers().get(GROUND)) for number, tracked in levels.items()}
    words = {label(kind): " ".join(name.split()) for kind, name in names.items()} | {PLAYER: "the player"}
    phrases = Phrases(model.edition, words)
    tabled = (
        f"{phrases.name(each.name)} {phrases.of_behaviour(each)}" for each in model.classes if each.table
    )
    won = (f"The game is won {phrases.of_ending(each)}" for each in unplaced)
    lacking = "".join(
        f"# Left out: {each}.\n" for each in (*tabled, *map(phrases.of_clause, lifting.lacking), *won)
    )
    rules = _renamed(_with_groups(_playable(rules)), names)
    sizes = {int(levels[n].facts[BLOCK]) for n, level in layouts.items()}
    fixed = any(levels[n].facts[BLOCK] != level.block(rules) for n, level in layouts.items())
    rules = replace(rules, mapping=_mapping(rules, layouts.values()), block=min(sizes) if fixed else None)
    level_texts = {number: write_level(level, rules) for number, level in layouts.items()}
    parents = {sprite.parent for sprite in rules.classes}
    seen = tuple(sprite for sprite in rules.classes if sprite.behaviour or sprite.name in parents)
    return lacking + write_rules(replace(rules, classes=seen)), level_texts


def _layout(tracked: TrackedFrame, ground: int | None) -> Level:
    block, columns, rows = tracked.facts[BLOCK : HEIGHT + 1].tolist()
    floor = [(ground, column, row) for row in range(rows) for column in range(columns) if ground is not None]
    placed = tuple((kind, x // block, y // block) for kind, x, y in tracked.rows[:, [CLASS, X, Y]].tolist())
    return Level(columns, rows, (*floor, *placed))


def _playable(rules: Rules) -> Rules:
    """Fill in what the framework insists on, and the simulator can do without."""
    blank = SpriteClass("blank", Behaviour.FLICKER, limit=0, invisible=True)
    classes = []
    for sprite, colour in zip(rules.classes, cycle(_COLOURS)):
        traits = sprite.traits(rules.framework)
        if traits.spawner is Spawner.CLOCK and not traits.brood:
            sprite = heeded(replace(sprite, behaviour=Behaviour.MISSILE, speed=traits.speed), rules.framework)
        elif traits.spawner and not traits.brood:
            sprite = replace(sprite, stype=blank.name)
        elif traits.drive is Drive.CHASE_OR_FLEE and not sprite.stype2:
            sprite = replace(sprite, stype2=blank.name)
        colour = "WHITE" if sprite.parent == PLAYER else "DARKGRAY" if sprite.name == label(0) else colour
        classes.append(replace(sprite, color=colour) if sprite.behaviour else sprite)
    needed = any(blank.name in (sprite.stype, sprite.stype2) for sprite in classes)
    contacts = tuple(
        replace(contact, resource=NO_RESOURCE)
        if contact.resource is None and "resource" in contact.effect.spec.takes
        else contact
        for contact in rules.contacts
    )
    return replace(rules, classes=(*classes, *[blank] * needed), contacts=contacts)


def _with_groups(rules: Rules) -> Rules:
    """A counter names two classes at most, so a larger set of classes gets a parent."""
    classes, endings = {sprite.name: sprite for sprite in rules.classes}, list[Ending]()
    for at, ending in enumerate(rules.endings):
        counted = ending.classes
        sums = ending.kind is Termination.MULTI_SPRITE_COUNTER or (
            ending.kind is Termination.SPRITE_COUNTER and not ending.limit
        )
        if len(counted) > 1 + sums:
            group = f"group{at}"
            tops = dict.fromkeys(_top(classes, name) for name in counted)
            within = KIN if all(classes[name].parent == KIN for name in tops) else None
            classes |= {name: replace(classes[name], parent=group) for name in tops}
            classes[group], counted = SpriteClass(group, parent=within), (group,)
        kind = Termination.MULTI_SPRITE_COUNTER if len(counted) == 2 else ending.kind
        endings.append(replace(ending, kind=kind, classes=counted))
    return replace(rules, classes=tuple(classes.values()), endings=tuple(endings))


def _top(classes: Mapping[str, SpriteClass], name: str) -> str:
    parent = classes[name].parent
    return name if parent in (None, KIN) else _top(classes, str(parent))


def word_for(name: str) -> str:
    """A class's name as an export spells it."""
    return re.sub(r"[^A-Za-z0-9_]", "_", name) or "_"


def _renamed(rules: Rules, names: Mapping[int, str]) -> Rules:
    """Give each class its display name, made into one word that no other class has."""
    words: dict[str | None, str] = {}
    for kind, sprite in enumerate(rules.classes):
        numbered = sprite.name == label(kind)
        wanted = names.get(kind, f"class{kind}") if numbered and sprite.behaviour else sprite.name
        word = word_for(wanted)
        taken = {
            EDGE,
            TIME,
            NO_RESOURCE,
            *words.values(),
            *(name for name, at in _BUILT_IN.items() if at != kind),
        }
        words[sprite.name] = next(w for n in count(1) if (w := word if n == 1 else f"{word}{n}") not in taken)

    def renamed(record: object, *fields: str) -> dict[str, str]:
        return {field: words[name] for field in fields if (name := getattr(record, field)) in words}

    def reworded(record: _Record, *fields: str) -> _Record:
        options = tuple(
            (
                key,
                ",".join(words.get(name, name) for name in value.split(","))
                if isinstance(value, str)
                else value,
            )
            for key, value in record.options
        )
        return replace(record, options=options, **renamed(record, *fields))  # type: ignore[arg-type]

    class_fields = ("name", "parent", "stype", "stype1", "stype2", "ammo")
    contact_fields = ("first", "second", "stype", "stype_other", "resource")
    return replace(
        rules,
        classes=tuple(reworded(sprite, *class_fields) for sprite in rules.classes),
        contacts=tuple(reworded(contact, *contact_fields) for contact in rules.contacts),
        obstacles=tuple(words[name] for name in rules.obstacles),
        endings=tuple(replace(e, classes=tuple(words[name] for name in e.classes)) for e in rules.endings),
    )


def _mapping(rules: Rules, levels: Iterable[Level]) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """A character for each stack of classes that a cell holds: an initial of theirs where one is free."""
    mapping: dict[tuple[str, ...], str] = {("wall",): "w"} if rules.classes[0].name == "wall" else {}
    for level in levels:
        stacks = defaultdict(list)
        for kind, column, row in level.sprites:
            stacks[column, row].append(rules.classes[kind])
        for stack in stacks.values():
            if (key := tuple(sprite.name for sprite in stack)) not in mapping:
                initials = "".join(name[0].lower() + name[0].upper() for name in key)
                options = (initials + string.ascii_letters + string.digits).replace("A", "").replace("w", "")
                playing = any(isinstance(sprite.behaviour, Avatar) for sprite in stack)
                free = [c for c in "A" * playing + options.replace("_", "") if c not in mapping.values()]
                if not free:
                    raise SpritewiseError("The levels hold more kinds of cell than there are letters.")
                mapping[key] = free[0]
    return tuple((character, key) for key, character in mapping.items())
