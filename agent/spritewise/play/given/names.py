"""Matches the classes of a file of rules to those of a game, by name."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spritewise.engines.base import Game
from spritewise.frames import Category
from spritewise.learning.rules.evidence.tallies import PLAYER, label
from spritewise.learning.rules.output.vgdl import NO_RESOURCE, word_for
from spritewise.learning.rules.state.numbering import Numbering
from spritewise.play.given.helpers import Helper, helper_of
from spritewise.rules.model import EDGE, TIME
from spritewise.rules.ontology import Behaviour
from spritewise.rules.vgdl import resource_names
from spritewise.rules.vgdl.outline import DEFAULT_MAPPING, Outline, classes_named, entries
from spritewise.rules.vgdl.source import Source
from spritewise.rules.vgdl.vocabulary import respell, suggestion
from spritewise.storage.files import read_whole


class Names:
    """What each name of a file stands for: the learner's labels, PLAYER, or a helper class of an export.

    A name need not be declared if the game has it. One that the game lacks is a fault of the ``outline``.
    """

    def __init__(self, source: Source, game: Game) -> None:
        self._game = true = Outline(Source.read(game.path), game.framework)
        self._real = _classes_with_sprites(true, game)
        self._spellings = {word_for(name): name for name in true.classes} | {n: n for n in true.classes}
        self.outline = outline = _with_classes_of(true, source)
        self.declared = {
            name for name, each in outline.classes.items() if 0 < (each.line or 0) <= len(source.lines())
        }
        self.helpers: dict[str, Helper] = {
            name: helper
            for name in self.declared
            if not self._in_game(name) and (helper := helper_of(outline.sprite_class(name)))
        }
        self._forms = {name for name in self._real if self.category(name) is Category.AVATAR}
        self._own_forms = self._forms & {each for name in self.declared for each in self.in_game(name)}
        for line, name in self._strangers():
            hint = suggestion(name, true.classes)
            outline.source.fault(line, f"{game.name} has no class named '{name}'.{hint}")
        self.numbering, self._kinds = Numbering(), {name: kind for kind, name in enumerate(true.classes)}
        named = {*self.declared, *(name for _, name in _mentions(outline))}
        self.named = sorted(
            {each for name in named for each in self.in_game(name)}, key=self._kinds.__getitem__
        )
        """The game's classes that the file speaks of."""
        self.numbering.admit([self._kinds[name] for name in self.named])

    def _in_game(self, name: str) -> str | None:
        return self._spellings.get(respell(name, self._spellings))

    def _children(self, name: str) -> list[str]:
        return [other for other, each in self.outline.classes.items() if each.parent == name]

    def _strangers(self) -> Iterator[tuple[int | None, str]]:
        """A name that the game's own file uses and never declares is none."""
        known = {EDGE, TIME, NO_RESOURCE, *self.helpers, *(name for _, name in _mentions(self._game))}
        declarations = ((each.line, name) for name, each in self.outline.classes.items())
        for line, name in (*declarations, *_mentions(self.outline)):
            if not (name in known or self._in_game(name) or self._children(name)):
                known.add(name)
                yield line, name

    def in_game(self, name: str) -> list[str]:
        """The game's classes that a name stands for. A group has its members in the file, if it has any."""
        same, children = self._in_game(name), self._children(name)
        found = [same] if same else []
        found += (each for child in children for each in self.in_game(child))
        if same and not children:
            found += self._game.relatives(same)
        return [each for each in dict.fromkeys(found) if each in self._real]

    def label(self, in_game: str) -> str:
        return label(self.numbering.own[self._kinds[in_game]])

    def category(self, in_game: str) -> Category:
        """As frames will show it."""
        traits = {name: self._game.sprite_class(name).traits(self._game.framework) for name in self._real}
        fired = any(in_game in each.brood for each in traits.values() if each.category is Category.AVATAR)
        category = traits[in_game].category
        return Category.FROM_AVATAR if fired and category is Category.MOVABLE else category

    def exactly(self, name: str) -> str | None:
        """The one class that is made or held under a name."""
        if name in self.helpers:
            return name
        same = self._in_game(name)
        return self.label(same) if same in self._real else None

    def members(self, name: str) -> list[str]:
        """Those that a name matches in a rule. PLAYER stands for all the forms of the avatar."""
        if name in (EDGE, TIME) or name in self.helpers:
            return [name]
        found, children = self.in_game(name), self._children(name)
        forms = self._forms.intersection(found)
        if forms and (forms == self._forms or (forms == self._own_forms and self.groups_forms(name))):
            return [PLAYER, *(self.label(each) for each in found if each not in forms)]
        if children and not found:  # An export gives a helper a parent, to name it in a second way.
            return [each for child in children for each in self.members(child)]
        return [*map(self.label, found)]

    def groups_forms(self, name: str) -> bool:
        """Whether it is an export's group of the forms seen so far, or has that within it."""
        is_group = re.fullmatch(rf"{PLAYER}\d*", name) and self._children(name)
        return bool(is_group) or any(map(self.groups_forms, self._children(name)))


def _mentions(outline: Outline) -> Iterator[tuple[int, str]]:
    """The names that rules, endings and parameters use, each with its line."""
    for rule in outline.script.contacts:
        yield from ((rule.line, name) for name in rule.subjects)
    for _, entry in entries(outline.script):
        yield from ((entry.line, name) for names in classes_named(entry).values() for name in names)


def _classes_with_sprites(true: Outline, game: Game) -> set[str]:
    """With those that are only ever held. Every game maps ``wall`` and ``avatar``, which it may not use."""
    levels = b"".join(map(read_whole, game.levels.values()))
    mapped = {name for entry in true.script.mapping for name in entry.subjects[1:]}
    parents = {each.parent for each in true.classes.values()}
    unused = {
        name
        for character, (name,) in DEFAULT_MAPPING.items()
        if character.encode() not in levels and name not in mapped
        if name in parents or not true.classes[name].line
    }
    return ({name for name in true.reachable if true.classes[name].word} | resource_names(game.path)) - unused


def _with_classes_of(true: Outline, source: Source) -> Outline:
    """The file with the game's other classes declared after its last line, by their names alone."""
    lines = [source.text, "SpriteSet"]
    own = Outline(Source(source.name, "\n".join(lines)), true.framework).script.declarations
    taken = {entry.subjects[0].casefold() for entry in own}
    lines += (
        f" {name} > {Behaviour.IMMOVABLE.value}" for name in true.classes if name.casefold() not in taken
    )
    outline = Outline(Source(source.name, "\n".join(lines)), true.framework)
    parents = {each.parent for each in outline.classes.values()}
    for name, each in outline.classes.items():
        if name in parents:
            continue
        if not each.word:
            outline.classes[name] = replace(each, line=None, word=Behaviour.IMMOVABLE.value, parameters={})
        elif not outline.script.mapping:  # Only a class that could be placed is checked.
            outline.reachable.add(name)
    return outline
