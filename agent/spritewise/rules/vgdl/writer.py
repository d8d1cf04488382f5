"""Writes Rules as VGDL that the framework plays."""

from collections import defaultdict
from collections.abc import Iterator

from spritewise.errors import SpritewiseError
from spritewise.rules.model import Contact, Level, Rules, SpriteClass
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.rules.ontology.parameters import Value, spell
from spritewise.rules.vgdl import syntax
from spritewise.rules.vgdl.outline import DEFAULT_BEHAVIOURS, DEFAULT_MAPPING
from spritewise.rules.vgdl.syntax import Entry

_INDENT = "    "


def write_rules(rules: Rules) -> str:
    """The rules as a game file, which their edition reads as the same rules if any file gives them.

    VGDL numbers classes in the order of their declarations, and declares a family in one piece. So
    classes keep their numbers unless an unrelated class's number lies between those of a family.
    """
    settings: dict[str, Value] = {"square_size": rules.block or 0, "obs": ",".join(rules.obstacles)}
    header = Entry(0, (), "BasicGame", {key: value for key, value in settings.items() if value})
    mapping = [Entry(0, (key, *names)) for key, names in rules.mapping if DEFAULT_MAPPING.get(key) != names]
    return script_text(
        header,
        list(_declarations(rules, None, 0)),
        mapping,
        [*map(_contact_entry, rules.contacts)],
        [Entry(0, (), ending.kind.value, ending.parameters()) for ending in rules.endings],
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
        syntax.CONTACTS: [*map(_contact_line, contacts)],
        syntax.ENDINGS: [_call(entry) for entry in endings],
    }
    lines = [_call(header)]
    for name, body in sections.items():
        lines += [_INDENT + name, *(_INDENT * 2 + line.rstrip() for line in body)]
    return "\n".join(lines) + "\n"


def contact_line(contact: Contact) -> str:
    return _contact_line(_contact_entry(contact))


def _contact_entry(contact: Contact) -> Entry:
    return Entry(0, (contact.first, contact.second), contact.effect.value, contact.parameters())


def _contact_line(entry: Entry) -> str:
    return f"{' '.join(entry.subjects)} > {_call(entry)}"


def _call(entry: Entry) -> str:
    settings = [f"{key}={spell(value)}" for key, value in entry.parameters.items()]
    return " ".join([entry.word, *settings] if entry.word else settings)


def _declarations(rules: Rules, parent: SpriteClass | None, depth: int) -> Iterator[Entry]:
    inherited = parent.parameters().items() if parent else {}.items()
    for kind in sorted(_children(rules, parent), key=lambda child: _first_number(rules, child)):
        # Always written: 2015 would take the behaviour of the class above before the parent's.
        behaviour = kind.behaviour
        if CONVENTIONS[rules.framework].parent_decides and parent and parent.behaviour:
            behaviour = next(iter(_children(rules, kind)), kind).behaviour
        own = {key: value for key, value in kind.parameters().items() if (key, value) not in inherited}
        yield Entry(0, (kind.name,), behaviour.value if behaviour else None, own, depth)
        yield from _declarations(rules, kind, depth + 1)


def _children(rules: Rules, parent: SpriteClass | None) -> list[SpriteClass]:
    return [kind for kind in rules.classes if kind.parent == (parent.name if parent else None)]


def _first_number(rules: Rules, kind: SpriteClass) -> int:
    """Where a family is declared. With no place to keep, the wall is drawn first and the avatar last."""
    if [each.name for each in rules.classes[2:]] == [
        name for name in rules.declared if name not in DEFAULT_BEHAVIOURS
    ]:
        return rules.declared.index(kind.name) if rules.declared else rules.classes.index(kind)
    return min(_numbers_within(rules, kind), default=0 if kind.name == "wall" else len(rules.classes))


def _numbers_within(rules: Rules, kind: SpriteClass) -> Iterator[int]:
    """The wall and the avatar are left out: they have their numbers wherever they stand."""
    if kind.name not in DEFAULT_BEHAVIOURS:
        yield rules.classes.index(kind)
    for child in _children(rules, kind):
        yield from _numbers_within(rules, child)


def write_level(level: Level, rules: Rules) -> str:
    """The level as text. Raises SpritewiseError if no character of the mapping places a cell's classes."""
    cells = defaultdict(list)
    for number, column, row in level.sprites:
        cells[column, row].append(rules.classes[number].name)
    exact = {names: character for character, names in reversed(rules.mapping)}
    any_order = {tuple(sorted(names)): character for names, character in exact.items()}
    # Not a space, which editors trim.
    empty = next(character for character in blanks() if character not in dict(rules.mapping))
    grid = [[empty] * level.columns for _ in range(level.rows)]
    for (column, row), names in cells.items():
        character = exact.get(tuple(names)) or any_order.get(tuple(sorted(names)))
        if character is None:
            raise SpritewiseError(f"No level character places {' and '.join(names)} together.")
        grid[row][column] = character
    return "".join("".join(row) + "\n" for row in grid)


def blanks() -> list[str]:
    """The ASCII characters that a level can hold, the likeliest to read as an empty cell first."""
    return [".", "_", *(chr(code) for code in range(33, 127) if chr(code) not in "._#>="), " "]
