"""Joins a script's names to its classes, and makes the checks that hold on every engine."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from spritewise.rules.model import EDGE, Behaviour, Effect, Termination
from spritewise.rules.vgdl import syntax, vocabulary
from spritewise.rules.vgdl.source import MAX_CLASSES, Source
from spritewise.rules.vgdl.syntax import Entry, Script
from spritewise.rules.vgdl.vocabulary import Parameter, Value, respell, slip_for, suggestion

DEFAULT_BEHAVIOURS = {"wall": Behaviour.IMMOVABLE, "avatar": Behaviour.MOVING_AVATAR}
DEFAULT_MAPPING: dict[str, tuple[str, ...]] = {"w": ("wall",), "A": ("avatar",)}

_MAKERS = {"SpawnPoint", "Bomber", "RandomBomber", "ShootAvatar", "FlakAvatar"}
_NEEDS: dict[str | None, tuple[str, ...]] = {
    **dict.fromkeys([*_MAKERS, "Chaser", "Fleeing", "Portal"], ("stype",)),
    Behaviour.RANDOM_ALT_CHASER.value: ("stype1", "stype2"),
    Effect.TRANSFORM_TO.value: ("stype",),
    Effect.TRANSFORM_TO_SINGLETON.value: ("stype", "stype_other"),
    Effect.SPAWN_IF_HAS_MORE.value: ("stype",),
    Effect.CHANGE_RESOURCE.value: ("resource",),
    Termination.SPRITE_COUNTER.value: ("stype",),
}


@dataclass(frozen=True)
class Declared:
    """A class with everything it inherits."""

    line: int | None
    parent: str | None
    word: str | None
    parameters: Mapping[str, Value]
    borrowed: str | None = None
    """The behaviour of the childless class declared just before it or its ancestor. The framework gives
    this to a class that has none, and the tables of waitforbreakfast depend on it."""


class Outline:
    """A game whose names are sound, though it may use constructs that only a framework has."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.script = syntax.parse(source)
        self.classes = _inherit(self.script)
        """In the order of their numbers."""
        self._respell_names()
        self.mapping = dict(DEFAULT_MAPPING)
        self.mapping.update({entry.subjects[0]: entry.subjects[1:] for entry in self.script.mapping})
        self.reachable = self._reachable()
        """The classes that a level could place, and those that can be made from them."""
        self._check()

    def _respell_names(self) -> None:
        """Read a name in another case as the class that was meant."""
        script, names = self.script, list(self.classes)
        for entry in script.mapping:
            entry.subjects = (entry.subjects[0], *(respell(name, names) for name in entry.subjects[1:]))
        for entry in script.contacts:
            entry.subjects = (respell(entry.subjects[0], names), respell(entry.subjects[1], [*names, EDGE]))
        for entries, known in (
            (script.declarations, vocabulary.CLASS_PARAMETERS),
            (script.contacts, vocabulary.CONTACT_PARAMETERS),
            (script.endings, vocabulary.ENDING_PARAMETERS),
        ):
            for entry in entries:
                entry.parameters.update(
                    {key: respell(name, names) for key, name in _names(entry, known).items()}
                )
        self.classes = _inherit(script)

    def _reachable(self) -> set[str]:
        made = [name for names in self.mapping.values() for name in names]
        for rule in self.script.contacts:
            made += [str(rule.parameters[key]) for key in ("stype", "stype_other") if key in rule.parameters]
        reachable: set[str] = set()
        while made:
            name = made.pop()
            if name in self.classes and name not in reachable:
                reachable.add(name)
                declared = self.classes[name]
                # A group such as ``avatar`` may be mapped but never placed, and follow any class.
                usable = set(_NEEDS.get(declared.borrowed, ())) <= declared.parameters.keys()
                self.classes[name] = replace(
                    declared, word=declared.word or (declared.borrowed if usable else None)
                )
                if self.classes[name].word in {*_MAKERS, Behaviour.SPREADER.value}:
                    made.append(str(self.classes[name].parameters.get("stype")))
        return reachable

    def _check(self) -> None:
        for name, declared in self.classes.items():
            if name in self.reachable:
                entry = Entry(declared.line or 0, (name,), declared.word, dict(declared.parameters))
                self._check_needs(entry, makes=declared.word in _MAKERS)
        for rule in self.script.contacts:
            first, second = rule.subjects
            if first == EDGE:
                raise self.source.error(rule.line, f"{EDGE} comes second in a rule: '{second} {EDGE} > ...'.")
            self._check_slips(rule)
            if first in self.classes and (second in self.classes or second == EDGE):
                self._check_needs(rule, makes=True)
        for ending in self.script.endings:
            self._check_needs(ending, makes=False)
            for name in _names(ending, vocabulary.ENDING_PARAMETERS).values():
                self._check_defined(ending.line, name)

    def _check_slips(self, rule: Entry) -> None:
        """Refuse a mistyped name. Other undefined names match nothing, as in several stock games."""
        for name in [*rule.subjects, str(rule.parameters.get("resource", EDGE))]:
            meant = None if name in self.classes or name == EDGE else slip_for(name, self.classes)
            if meant and not (name in rule.subjects and meant in rule.subjects):
                raise self.source.error(rule.line, f"no class is named '{name}'. Did you mean '{meant}'?")

    def _check_needs(self, entry: Entry, makes: bool) -> None:
        for key in _NEEDS.get(entry.word, ()):
            if key not in entry.parameters:
                raise self.source.error(entry.line, f"{entry.word} needs {key}=CLASS.")
            name = str(entry.parameters[key])
            self._check_defined(entry.line, name)
            if makes and key != "resource" and self.classes[name].word is None:
                raise self.source.error(entry.line, f"'{name}' has no behaviour, so it cannot be created.")

    def _check_defined(self, line: int, name: str) -> None:
        # Later frameworks take a list of classes in some places.
        for part in name.split(","):
            if part not in self.classes:
                raise self.source.error(line, f"no class is named '{part}'.{suggestion(part, self.classes)}")


def _names(entry: Entry, known: Mapping[str, Parameter]) -> dict[str, str]:
    return {
        key: str(value)
        for key, value in entry.parameters.items()
        if key in known and known[key].names_a_class
    }


def _inherit(script: Script) -> dict[str, Declared]:
    """A class declared twice keeps its first number and takes its last declaration."""
    classes = {
        name: Declared(None, None, behaviour.value, {}) for name, behaviour in DEFAULT_BEHAVIOURS.items()
    }
    ancestors: list[str] = []
    previous, previous_depth = None, 0
    for entry in script.declarations:
        (name,) = entry.subjects
        del ancestors[entry.depth :]
        if name == EDGE or "," in name or "=" in name:
            raise script.source.error(entry.line, f"'{name}' cannot be the name of a class.")
        if name in ancestors:
            raise script.source.error(entry.line, f"'{name}' is declared inside itself.")
        parent = ancestors[-1] if ancestors else None
        above = classes[parent] if parent else Declared(None, None, None, {})
        borrowed = previous if entry.depth >= previous_depth else above.borrowed
        parameters = {**above.parameters, **entry.parameters}
        classes[name] = Declared(entry.line, parent, entry.word or above.word, parameters, borrowed)
        previous, previous_depth = entry.word or borrowed, entry.depth
        ancestors.append(name)
        if len(classes) > MAX_CLASSES:
            raise script.source.error(
                entry.line, f"the game has more than the limit of {MAX_CLASSES} classes."
            )
    return classes
