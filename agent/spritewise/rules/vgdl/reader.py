"""Turns a game file into Rules, refusing by name whatever the simulator does not cover."""

from pathlib import Path
from typing import Any

from spritewise.frames import Edition
from spritewise.rules.model import Ending, Rules
from spritewise.rules.ontology import Behaviour, Termination
from spritewise.rules.ontology.parameters import names
from spritewise.rules.vgdl.checks import check
from spritewise.rules.vgdl.coverage import check_simulated
from spritewise.rules.vgdl.outline import Outline, contact_of
from spritewise.rules.vgdl.source import Source


def read_rules(path: Path | str, framework: int | None = None) -> Rules:
    """The rules in a game file. Raises SpritewiseError with the line and the cause of each fault.

    ``framework`` is 2015 or 2021. Unset, it is 2015 if that edition can read the file.
    """
    return _rules(Source.read(path), framework)


def parse_rules(text: str, name: str = "the game", framework: int | None = None) -> Rules:
    """``read_rules`` for a text. Errors call it ``name``."""
    return _rules(Source(name, text), framework)


def class_names(path: Path | str) -> dict[int, str]:
    """Each class's name by its number in Frames, even in a game that only a framework can play."""
    return dict(enumerate(Outline(Source.read(path)).classes))


def edition_of(path: Path | str) -> Edition:
    """2015 if that edition can read the game file, and else 2021."""
    return Outline(Source.read(path)).framework


def _rules(source: Source, framework: int | None) -> Rules:
    return checked_rules(Outline(source, Edition(framework) if framework else None))


def checked_rules(outline: Outline) -> Rules:
    """The rules of an outline, or else its faults raised."""
    check(outline, {})
    check_simulated(outline)
    script, header = outline.script, outline.script.header.parameters
    return Rules(
        classes=tuple(map(outline.sprite_class, outline.classes)),
        contacts=tuple(map(contact_of, script.contacts)),
        endings=tuple(
            Ending.of(Termination.words()[str(end.word)], end.parameters) for end in script.endings
        ),
        mapping=tuple(outline.mapping.items()),
        block=header.get("square_size"),  # type: ignore[arg-type]
        framework=outline.framework,
        obstacles=names(header.get("obs")),
        declared=tuple(sorted(outline.classes, key=lambda name: outline.classes[name].line or 0)),
    )


def resource_names(path: Path | str) -> set[str]:
    """The classes that can be held: those declared as resources, and those that are used as one."""
    outline = Outline(Source.read(path))
    declared = {name for name, each in outline.classes.items() if each.word == Behaviour.RESOURCE.value}
    users: list[Any] = [*outline.classes.values(), *outline.script.contacts]
    used = {
        name for each in users for key in ("resource", "ammo") for name in names(each.parameters.get(key))
    }
    return declared & outline.reachable | used & outline.classes.keys()
