"""Writes Rules as VGDL that the framework plays."""

from collections.abc import Iterator, Mapping

from spritewise.rules.model import Contact, Ending, Rules, SpriteClass, Termination
from spritewise.rules.vgdl import syntax, vocabulary
from spritewise.rules.vgdl.outline import DEFAULT_BEHAVIOURS, DEFAULT_MAPPING
from spritewise.rules.vgdl.syntax import Entry
from spritewise.rules.vgdl.vocabulary import Parameter, Value, spell

_INDENT = "    "


def write_rules(rules: Rules) -> str:
    """The rules as a game file. Reading it gives the same rules, if they could have been read from one.

    VGDL numbers classes in the order of their declarations, and declares a family in one piece. So
    classes keep their numbers unless a stranger's number lies between those of a family.
    """
    header = Entry(0, (), "BasicGame", {"square_size": rules.block} if rules.block else {})
    mapping = [Entry(0, (key, *names)) for key, names in rules.mapping if DEFAULT_MAPPING.get(key) != names]
    return script_text(
        header,
        list(_declarations(rules, None, 0)),
        mapping,
        [_contact(contact) for contact in rules.contacts],
        [_ending(ending) for ending in rules.endings],
    )


def script_text(
    header: Entry,
    declarations: list[Entry],
    mapping: list[Entry],
    contacts: list[Entry],
    endings: list[Entry],
) -> str:
    sections = {
        syntax.SPRITES: [
            f"{_INDENT * entry.depth}{entry.subjects[0]} > {_call(entry)}" for entry in declarations
        ],
        syntax.MAPPING: [f"{entry.subjects[0]} > {' '.join(entry.subjects[1:])}" for entry in mapping],
        syntax.CONTACTS: [f"{' '.join(entry.subjects)} > {_call(entry)}" for entry in contacts],
        syntax.ENDINGS: [_call(entry) for entry in endings],
    }
    lines = [_call(header)]
    for name, body in sections.items():
        lines += [_INDENT + name, *(_INDENT * 2 + line.rstrip() for line in body)]
    return "\n".join(lines) + "\n"


def _call(entry: Entry) -> str:
    settings = [f"{key}={spell(value)}" for key, value in entry.parameters.items()]
    return " ".join([entry.word, *settings] if entry.word else settings)


def _declarations(rules: Rules, parent: SpriteClass | None, depth: int) -> Iterator[Entry]:
    children = [kind for kind in rules.classes if kind.parent == (parent.name if parent else None)]
    above = parent or SpriteClass("")
    for kind in sorted(children, key=lambda child: _first_number(rules, child)):
        # Always written: the framework would take the behaviour of the class above before the parent's.
        word = kind.behaviour.value if kind.behaviour else None
        yield Entry(0, (kind.name,), word, _differences(kind, above, vocabulary.CLASS_PARAMETERS), depth)
        yield from _declarations(rules, kind, depth + 1)


def _first_number(rules: Rules, kind: SpriteClass) -> int:
    """Where a family is declared. With no number to keep, the wall is drawn first and the avatar last."""
    return min(_numbers_within(rules, kind), default=0 if kind.name == "wall" else len(rules.classes))


def _numbers_within(rules: Rules, kind: SpriteClass) -> Iterator[int]:
    """The wall and the avatar are left out: they have their numbers wherever they stand."""
    if kind.name not in DEFAULT_BEHAVIOURS:
        yield rules.classes.index(kind)
    for child in rules.classes:
        if child.parent == kind.name:
            yield from _numbers_within(rules, child)


def _contact(contact: Contact) -> Entry:
    plain = Contact(contact.first, contact.second, contact.effect)
    parameters = _differences(contact, plain, vocabulary.CONTACT_PARAMETERS)
    return Entry(0, (contact.first, contact.second), contact.effect.value, parameters)


def _ending(ending: Ending) -> Entry:
    keys = ("stype1", "stype2") if ending.kind is Termination.MULTI_SPRITE_COUNTER else ("stype",)
    counted = zip(keys[: len(ending.classes)], ending.classes, strict=True)
    return Entry(0, (), ending.kind.value, {**dict(counted), "limit": ending.limit, "win": ending.win})


def _differences(record: object, base: object, known: Mapping[str, Parameter]) -> dict[str, Value]:
    return {
        key: getattr(record, field)
        for key, (field, _) in known.items()
        if field and getattr(record, field) not in (None, getattr(base, field))
    }
