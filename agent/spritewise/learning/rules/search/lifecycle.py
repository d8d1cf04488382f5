"""Proposals in which a class spawns, spreads or expires by itself, or comes from out of view."""

from collections.abc import Iterator

import numpy as np

from spritewise.frames import Category
from spritewise.frames.frame import CATEGORY, X, Y
from spritewise.learning.rules.behaviours.lifecycle import spawning_of, spreading_of
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.history import classes_in
from spritewise.learning.rules.evidence.tallies import label, number
from spritewise.learning.rules.search.diagnosis import Clue
from spritewise.learning.rules.search.editor import Editor
from spritewise.learning.rules.theory import tweaks
from spritewise.learning.rules.theory.hidden import may_hide
from spritewise.learning.rules.theory.theory import Theory
from spritewise.rules.ontology import Behaviour
from spritewise.rules.ontology.primitives import Drive
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import AGE

_MAKERS = (Category.STATIC, Category.PORTAL, Category.NPC)
_GROUND = ("floor", "wall", "terrain")


def lifecycles(editor: Editor) -> Iterator[Theory]:
    found, theory = editor.found, editor.theory
    for clue in found.clues:
        name = label(clue.kind)
        if editor.is_player(name):
            continue
        for maker, aspect, value in theory.tweaks:
            made = isinstance(value, tweaks.Spawning) and name in value.brood
            if (made or maker == name) and aspect in (tweaks.SPAWNING, tweaks.SPREADING, tweaks.LIFE):
                yield theory.tweaked(maker, aspect, None)
            if made and aspect == tweaks.SPREADING:
                yield from (theory.tweaked(maker, aspect, value._replace(prob=prob)) for prob in (1, 0.5))
        if clue.symptom is Fault.DIED:
            if (age := int(found.before.rows[clue.row, AGE])) >= editor.tallies.outlives.total(clue.kind):
                yield theory.tweaked(name, tweaks.LIFE, age)
        elif clue.symptom is Fault.BORN and name not in editor.model.fired:
            yield from _spawners(editor, clue)
            yield from _spreaders(editor, clue)
            if may_hide(editor.model) and not _has_cause_in_view(editor, clue):
                yield theory.tweaked(name, tweaks.ARRIVING, True)


def _has_cause_in_view(editor: Editor, clue: Clue) -> bool:
    """A hidden source would fit any birth, and so hide several spawners that each make the same."""
    found = editor.found
    beneath = classes_in(found.before.rows[found.meetings.bore >> clue.kind & 1 != 0])
    makers = [
        kind for kind in beneath if kind != clue.kind and editor.model.roles[label(kind)] not in _GROUND
    ]
    return bool(makers or found.died_at(clue)) or found.is_ahead(clue)


def _spawners(editor: Editor, clue: Clue) -> Iterator[Theory]:
    found, theory, model = editor.found, editor.theory, editor.model
    rows = found.before.rows[found.meetings.bore >> clue.kind & 1 != 0]
    for kind in classes_in(rows[np.isin(rows[:, CATEGORY], _MAKERS)]):
        name, old = label(kind), theory.tweak(label(kind), tweaks.SPAWNING)
        broods: list[tuple[int, ...]] = [(clue.kind,)]
        if (
            old
            and Behaviour.SPAWN_POINT_MULTI_SPRITE.spec.since <= model.edition
            and len(old.brood) < CONFIG.most_clues
        ):
            broods.append(tuple(dict.fromkeys((*map(number, old.brood), clue.kind))))
        # What steers never spawns.
        rivals = [
            each
            for each in model.rivals
            if each.name == name and each.behaviour in (Behaviour.BOMBER, Behaviour.RANDOM_NPC)
        ]
        steers = model.traits[name].drive > Drive.WANDER
        if kind != clue.kind:
            for brood in broods:
                for mover in rivals if steers else [model.classes[kind]]:
                    spawner = theory.tweaked(name, tweaks.SPAWNING, spawning_of(editor.tallies, mover, brood))
                    yield spawner.tweaked(name, tweaks.MOTION, mover) if steers else spawner


def _spreaders(editor: Editor, clue: Clue) -> Iterator[Theory]:
    """A spreader makes a child on each side at its second update, and expires then or later."""
    rows = editor.found.before.rows
    apart = abs(rows[:, X : Y + 1] - clue.spots[0])
    beside = (apart.sum(axis=1) == editor.found.block) & (apart.min(axis=1) == 0)
    for kind in classes_in(rows[beside & (rows[:, AGE] <= 1) & (rows[:, CATEGORY] >= Category.FROM_AVATAR)]):
        theory, name = editor.theory, label(kind)
        if theory.tweak(name, tweaks.LIFE) is None:
            theory = theory.tweaked(name, tweaks.LIFE, max(int(editor.tallies.outlives.total(kind)), 1) + 1)
        spreading = spreading_of(editor.tallies, kind, clue.kind)
        if not editor.is_propelled(name):
            for prob in dict.fromkeys((spreading.prob, 0.5)):
                yield theory.tweaked(name, tweaks.SPREADING, spreading._replace(prob=prob))
