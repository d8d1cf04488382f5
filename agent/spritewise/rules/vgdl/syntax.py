"""Splits a game file into declarations, mappings, rules and endings, whichever constructs they use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from spritewise.rules.model import Behaviour, Effect, Termination
from spritewise.rules.vgdl import vocabulary
from spritewise.rules.vgdl.source import MAX_LINE_LENGTH, MAX_RULES, Source
from spritewise.rules.vgdl.vocabulary import Parameter, Value, nearest, respell, suggestion, words

SPRITES, MAPPING, CONTACTS, ENDINGS = SECTIONS = (
    "SpriteSet",
    "LevelMapping",
    "InteractionSet",
    "TerminationSet",
)
_DEEPEST_NESTING = 30
_MOST_PARAMETERS = 30


@dataclass
class Entry:
    """One line, ``subjects > word key=value ...``, with known words and keys in their proper case."""

    line: int
    subjects: tuple[str, ...] = ()
    word: str | None = None
    parameters: dict[str, Value] = field(default_factory=dict)
    """Those outside the vocabulary keep their text."""
    depth: int = 0
    """For a declaration, how many ancestors it has."""


@dataclass
class Script:
    source: Source
    header: Entry
    declarations: list[Entry]
    mapping: list[Entry]
    """The subjects are the character, then the classes it places."""
    contacts: list[Entry]
    endings: list[Entry]


def parse(source: Source) -> Script:
    """Sections are found by name, so indentation means something only among declarations."""
    lines = _content(source)
    if not lines:
        raise source.error(None, "the file is empty.")
    line, text = lines[0]
    if text.split()[0].lower() != "basicgame":
        raise source.error(line, "a game file starts with the word BasicGame.")
    header = _entry(source, line, (), text, ["BasicGame"], vocabulary.GAME_PARAMETERS)
    sections = _sections(source, lines[1:])
    if SPRITES not in sections:
        raise source.error(None, f"the game has no {SPRITES}.")
    body = {name: sections.get(name, [])[1:] for name in SECTIONS}
    script = Script(
        source,
        header,
        _declarations(source, sections[SPRITES]),
        [_mapping(source, *row) for row in body[MAPPING]],
        [contact for row in body[CONTACTS] for contact in _contacts(source, *row)],
        [_ending(source, *row) for row in body[ENDINGS]],
    )
    if len(script.contacts) + len(script.endings) > MAX_RULES:
        raise source.error(None, f"the game has more than the limit of {MAX_RULES:,} rules and endings.")
    return script


def _content(source: Source) -> list[tuple[int, str]]:
    content = []
    for line, text in enumerate(source.lines(), 1):
        text = text.partition("#")[0].rstrip()
        source.check_readable(line, text)
        if len(text) > MAX_LINE_LENGTH:
            raise source.error(line, f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters.")
        if text:
            content.append((line, text))
        if len(content) > 2 * MAX_RULES:
            raise source.error(line, f"the game has more than the limit of {2 * MAX_RULES:,} lines.")
    return content


def _sections(source: Source, lines: list[tuple[int, str]]) -> dict[str, list[tuple[int, str]]]:
    """Each section's lines, its heading first."""
    sections: dict[str, list[tuple[int, str]]] = {}
    current = None
    for line, text in lines:
        name = respell(text.strip().removesuffix(":"), SECTIONS)
        if name in sections:
            raise source.error(line, f"a second {name}. Join it to the one on line {sections[name][0][0]}.")
        if name in SECTIONS:
            current = sections[name] = []
        elif current is None or (
            name.isalpha() and nearest(name, SECTIONS) and name not in words(Termination)
        ):
            raise source.error(
                line, f"expected a section: {', '.join(SECTIONS)}.{suggestion(name, SECTIONS)}"
            )
        current.append((line, text))
    return sections


def _declarations(source: Source, section: list[tuple[int, str]]) -> list[Entry]:
    rows = section[1:]
    # The framework takes a tab for one column, and an editor for four or eight.
    depths, as_shown = _depths(rows, 1), _depths(rows, 4)
    heading = _indent(section[0][1], 1)
    indented = any(_indent(text, 1) > heading for _, text in rows)
    declarations = []
    for (line, text), depth, shown in zip(rows, depths, as_shown, strict=True):
        if depth != shown:
            raise source.error(
                line, "tabs and spaces are mixed here or just above, so the class's parent is unclear."
            )
        if indented and _indent(text, 1) <= heading and _indent(text, 4) <= _indent(section[0][1], 4):
            raise source.error(line, f"this class must be indented further than {SPRITES}.")
        if depth > _DEEPEST_NESTING:
            raise source.error(line, f"classes are nested deeper than the limit of {_DEEPEST_NESTING}.")
        names, rest = _halves(source, line, text, "name > Behaviour")
        if len(names) != 1:
            raise source.error(line, "a class has a name of one word. Is a section's heading missing above?")
        entry = _entry(source, line, names, rest, words(Behaviour), vocabulary.CLASS_PARAMETERS)
        entry.depth = depth
        declarations.append(entry)
    return declarations


def _indent(text: str, tab: int) -> int:
    return len(text[: len(text) - len(text.lstrip())].expandtabs(tab))


def _depths(rows: list[tuple[int, str]], tab: int) -> list[int]:
    """A line's parent is the nearest line above it that is indented less."""
    depths: list[int] = []
    open_indents: list[int] = []
    for _, text in rows:
        indent = _indent(text, tab)
        while open_indents and open_indents[-1] >= indent:
            open_indents.pop()
        depths.append(len(open_indents))
        open_indents.append(indent)
    return depths


def _mapping(source: Source, line: int, text: str) -> Entry:
    keys, rest = _halves(source, line, text, "character > class ...")
    if len(keys) != 1 or len(keys[0]) != 1:
        raise source.error(line, "a mapping starts with one character. Is a section's heading missing above?")
    return Entry(line, (keys[0], *rest.split()))


def _contacts(source: Source, line: int, text: str) -> list[Entry]:
    """``a b c > effect`` stands for one rule with ``b`` and one with ``c``, as in later frameworks."""
    names, rest = _halves(source, line, text, "class class > effect")
    if len(names) < 2:
        raise source.error(line, "a rule names two classes before the '>', or a class and EOS.")
    rule = _entry(source, line, (), rest, words(Effect), vocabulary.CONTACT_PARAMETERS)
    if rule.word is None:
        raise source.error(line, "the rule has no effect after the '>'.")
    return [Entry(line, (names[0], second), rule.word, dict(rule.parameters)) for second in names[1:]]


def _ending(source: Source, line: int, text: str) -> Entry:
    ending = _entry(source, line, (), text, words(Termination), vocabulary.ENDING_PARAMETERS)
    if ending.word is None:
        raise source.error(line, "an ending starts with its kind, such as SpriteCounter.")
    return ending


def _halves(source: Source, line: int, text: str, form: str) -> tuple[tuple[str, ...], str]:
    left, arrow, right = text.partition(">")
    if not arrow or ">" in right:
        raise source.error(line, f"expected '{form}', with one '>'.")
    return tuple(left.split()), right


def _entry(
    source: Source,
    line: int,
    subjects: tuple[str, ...],
    text: str,
    known_words: Iterable[str],
    known: Mapping[str, Parameter],
) -> Entry:
    entry = Entry(line, subjects)
    tokens = re.sub(" ?= ?", "=", " ".join(text.split())).split()
    if tokens and "=" not in tokens[0]:
        entry.word = respell(tokens.pop(0), known_words)
    if len(tokens) > _MOST_PARAMETERS:
        raise source.error(line, f"the line has more than the limit of {_MOST_PARAMETERS} parameters.")
    for token in tokens:
        key, _, value = token.partition("=")
        if not key or not value or "=" in value:
            raise source.error(line, f"expected name=value, not '{token[:40]}'.")
        key = respell(key, known)
        # The framework passes over a parameter it does not know, so a slip would change the game unseen.
        if key not in known and not key[-1].isdigit() and nearest(key, known, 0.85):
            raise source.error(line, f"unknown parameter '{key}'.{suggestion(key, known)}")
        try:
            converted = known[key].convert(value) if key in known else value
        except ValueError as allowed:
            raise source.error(line, f"{key} must be {allowed}, not '{value[:40]}'.") from None
        if entry.parameters.setdefault(key, converted) != converted:
            raise source.error(line, f"{key} is given twice, with different values.")
    return entry
