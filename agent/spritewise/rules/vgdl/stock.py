"""Rewrites a game and a level in the one plain form that the framework's parser reads as meant."""

from pathlib import Path

from spritewise.rules.vgdl.levels import blanks, checked_rows
from spritewise.rules.vgdl.outline import Outline
from spritewise.rules.vgdl.source import Source
from spritewise.rules.vgdl.writer import script_text


def stock_texts(game_path: Path, level_path: Path) -> tuple[str, str]:
    """The game's text and the level's, checked and cleaned. Write them as UTF-8.

    Constructs that the simulator does not cover pass through, for the framework to accept or refuse.
    Raises SpritewiseError with the file, the line and the cause.
    """
    outline = Outline(Source.read(game_path))
    behaviours = {name: declared.word for name, declared in outline.classes.items()}
    rows = checked_rows(Source.read(level_path), outline.mapping, behaviours)
    # Java may not read the files as UTF-8, and would then take one character for several cells.
    spare = (character for character in blanks()[:-1] if character not in outline.mapping)
    plain = {key: key if key.isascii() else next(spare, "") for key in outline.mapping}
    if "" in plain.values():
        raise outline.source.error(None, "the mapping has more characters than the framework can tell apart.")
    script = outline.script
    for entry in script.declarations:
        # Left to itself, the framework prefers the behaviour of the class above to that of the parent.
        entry.word = entry.word or behaviours[entry.subjects[0]]
    for entry in script.mapping:
        entry.subjects = (plain[entry.subjects[0]], *entry.subjects[1:])
    level = "".join("".join(plain.get(character, " ") for character in row) + "\n" for row in rows)
    return script_text(
        script.header, script.declarations, script.mapping, script.contacts, script.endings
    ), level
