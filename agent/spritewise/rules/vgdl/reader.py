"""Turns a game file into Rules, refusing by name whatever the simulator does not cover."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

from spritewise.rules.model import Behaviour, Contact, Effect, Ending, Rules, SpriteClass, Termination
from spritewise.rules.vgdl import vocabulary
from spritewise.rules.vgdl.outline import Outline
from spritewise.rules.vgdl.source import Source, VgdlError
from spritewise.rules.vgdl.syntax import Entry
from spritewise.rules.vgdl.vocabulary import Parameter, Value, suggestion, words

_Word = TypeVar("_Word", bound=Enum)
_COUNTED = {
    Termination.SPRITE_COUNTER: ("stype",),
    Termination.MULTI_SPRITE_COUNTER: ("stype1", "stype2"),
    Termination.TIMEOUT: (),
}


def read_rules(path: Path) -> Rules:
    """The rules in a game file. Raises SpritewiseError with the file, the line and the cause."""
    return _rules(Outline(Source.read(path)))


def parse_rules(text: str, name: str = "the game") -> Rules:
    """``read_rules`` for a text. Errors call it ``name``."""
    return _rules(Outline(Source(name, text)))


def class_names(path: Path) -> dict[int, str]:
    """Each class's name by its number in Frames, even in a game that only a framework can play."""
    return dict(enumerate(Outline(Source.read(path)).classes))


def _rules(outline: Outline) -> Rules:
    source, script = outline.source, outline.script
    return Rules(
        classes=tuple(_sprite_class(outline, name) for name in outline.classes),
        contacts=tuple(_contact(source, rule) for rule in script.contacts),
        endings=tuple(_ending(source, ending) for ending in script.endings),
        mapping=tuple(outline.mapping.items()),
        **_fields(source, script.header.line, script.header.parameters, vocabulary.GAME_PARAMETERS),
    )


def _sprite_class(outline: Outline, name: str) -> SpriteClass:
    source, declared = outline.source, outline.classes[name]
    try:
        physics = str(declared.parameters.get("physicstype", "GridPhysics"))
        if physics != "GridPhysics":
            raise _uncovered(source, declared.line, "physics", physics, ["GridPhysics"])
        behaviour = (
            _word(source, declared.line, "behaviour", declared.word, Behaviour) if declared.word else None
        )
        fields = _fields(source, declared.line, declared.parameters, vocabulary.CLASS_PARAMETERS)
    except VgdlError:
        if name in outline.reachable:
            raise
        # No level can hold one, so only its place in the family matters.
        parent = _sprite_class(outline, declared.parent) if declared.parent else SpriteClass(name)
        return replace(parent, name=name, parent=declared.parent)
    return SpriteClass(name, behaviour, declared.parent, **fields)


def _contact(source: Source, rule: Entry) -> Contact:
    effect = _word(source, rule.line, "effect", str(rule.word), Effect)
    fields = _fields(source, rule.line, rule.parameters, vocabulary.CONTACT_PARAMETERS)
    return Contact(rule.subjects[0], rule.subjects[1], effect, **fields)


def _ending(source: Source, ending: Entry) -> Ending:
    kind = _word(source, ending.line, "ending", str(ending.word), Termination)
    fields = _fields(source, ending.line, ending.parameters, vocabulary.ENDING_PARAMETERS)
    classes = tuple(fields.pop(key) for key in _COUNTED[kind] if key in fields)
    for key in fields.keys() - {"limit", "win"}:
        raise source.error(ending.line, f"{kind.value} takes no {key}.")
    return Ending(kind, classes, **fields)


def _word(source: Source, line: int | None, what: str, word: str, kind: type[_Word]) -> _Word:
    if word not in words(kind):
        raise _uncovered(source, line, what, word, words(kind))
    return kind(word)


def _fields(
    source: Source, line: int | None, parameters: Mapping[str, Value], known: Mapping[str, Parameter]
) -> dict[str, Any]:
    fields = {}
    for key, value in parameters.items():
        if key not in known:
            raise _uncovered(source, line, "parameter", key, list(known))
        if known[key].names_a_class and "," in str(value):
            raise _uncovered(source, line, "list of classes", str(value), [])
        if field := known[key].field:
            fields[field] = value
    return fields


def _uncovered(source: Source, line: int | None, what: str, word: str, known: list[str]) -> VgdlError:
    advice = suggestion(word, known) or " If your GVG-AI framework has it, play with --engine gvgai."
    return source.error(line, f"the built-in simulator has no {what} '{word}'.{advice}")
