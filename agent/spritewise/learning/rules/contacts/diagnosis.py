"""Says what a replay got wrong, and what was near enough to be the cause."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from spritewise.frames import Action, Category
from spritewise.frames.frame import CATEGORY, CLASS, X, Y
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.contacts.replay import Replayer
from spritewise.learning.rules.evidence.history import (
    ACTION,
    BLOCK,
    FACES,
    HEIGHT,
    HELD,
    OUTCOME,
    SCORE,
    WIDTH,
    Rows,
    TrackedFrame,
    classes_in,
)
from spritewise.rules.simulator.following import END, LATER, SOURCE
from spritewise.rules.simulator.layout import NONE, PLAYING


class Symptom(Enum):
    DIED = "died"
    """It died, and the theory kept it."""
    LIVED = "lived"
    MISPLACED = "misplaced"
    BORN = "born"
    """It appeared, and the theory did not make it."""
    UNBORN = "unborn"


@dataclass(frozen=True)
class Clue:
    symptom: Symptom
    kind: int
    row: int
    """Its row in the earlier frame, or NONE for a birth."""
    near: tuple[int, ...]
    """The classes within a step of where it was, went or should have gone."""
    at_edge: bool
    births: tuple[int, ...]
    """The classes born nearby that the theory did not make."""
    landed_on: tuple[int, ...]
    """After a jump of more than a cell, the classes that it landed on."""


@dataclass(frozen=True)
class Diagnosis:
    clues: tuple[Clue, ...]
    form: int
    """The avatar's class."""
    by_avatar: tuple[int, ...]
    by_deaths: tuple[int, ...]
    """The classes near whatever died, where a score may have come from."""
    held: dict[int, int]
    """The avatar's resources before the tick."""
    shortfall: dict[int, int]
    """For each resource that came out wrong, the true count less the theory's."""
    score_gap: int
    facing_wrong: bool

    @property
    def topics(self) -> list[str]:
        """A name for each error that a like error shares: its subject, " by ", and its surroundings."""
        topics = [f"{clue.symptom.value} {clue.kind} by {clue.near}" for clue in self.clues]
        topics += [f"holding {kind} by {self.by_avatar}" for kind in self.shortfall]
        topics += [f"facing {self.form} by {self.by_avatar}"] * self.facing_wrong
        return topics + [f"score {self.score_gap} by {self.by_deaths}"] * (bool(self.score_gap) or not topics)


class _Scene:
    """The sprites of a replayed transition, real and simulated."""

    def __init__(self, replayer: Replayer, before: TrackedFrame, after: TrackedFrame) -> None:
        machine = self.machine = replayer.machine
        self.block = int(before.facts[BLOCK])
        self.far = (before.facts[[WIDTH, HEIGHT]] - 1) * self.block
        sprites = machine["sprites"][: machine["used"]]
        self.simulated = np.stack([sprites["kind"], sprites["x"], sprites["y"]], axis=1)
        real = np.concatenate([before.rows, after.rows])[:, [CLASS, X, Y]]
        self.everything = np.concatenate([real, self.simulated[machine["resting"] :]])
        first_new = len(after.rows) - machine["n_births"]
        self.missed = after.rows[first_new:][replayer.work[first_new : len(after.rows), SOURCE] == NONE]
        self._children = machine["classes"]["child"]
        self._firing = after.facts[ACTION] == Action.USE

    def near(self, spots: Rows) -> tuple[int, ...]:
        """The classes within a step of the first few spots, and what they might have made in the tick."""
        dx, dy = (
            abs(self.everything[:, 1 + axis] - spots[: CONFIG.most_spots, axis, None]) for axis in (0, 1)
        )
        close = ((np.minimum(dx, dy) < self.block) & (np.maximum(dx, dy) < 2 * self.block)).any(axis=0)
        kinds = set(np.unique(self.everything[close, 0]).tolist())
        players = int(self.machine["avatar_classes"])
        kinds |= {int(self._children[kind]) for kind in kinds if self._firing or not players >> kind & 1}
        return tuple(sorted(kinds - {NONE}))

    def clue(self, symptom: Symptom, kind: int, row: int, spots: Rows) -> Clue:
        """The first spot is where the sprite began; if it was misplaced, the second is where it went."""
        births = self.missed[
            (abs(self.missed[:, None, X : Y + 1] - spots).max(axis=2) <= self.block).any(axis=1)
        ]
        jumped = symptom is Symptom.MISPLACED and abs(spots[1] - spots[0]).sum() > self.block
        beneath = self.everything[(self.everything[:, 1:] == spots[int(jumped)]).all(axis=1), 0]
        return Clue(
            symptom,
            kind,
            row,
            self.near(spots),
            bool(((spots < self.block) | (spots > self.far - self.block)).any()),
            tuple(classes_in(births)),
            tuple(np.setdiff1d(beneath, kind).tolist()) if jumped else (),
        )


def diagnose(replayer: Replayer, before: TrackedFrame, after: TrackedFrame) -> Diagnosis:
    """Read the replay that ``replayer`` has just made, whose last transition was between these frames."""
    scene, machine, old = _Scene(replayer, before, after), replayer.machine, before.rows
    later, end = replayer.work[: len(old), LATER], replayer.work[: len(old), END]
    start = old[:, X : Y + 1]
    true = np.where((later != NONE)[:, None], after.rows[later, X : Y + 1] if len(after.rows) else 0, start)
    guess = np.where((end != NONE)[:, None], scene.simulated[end, 1:] if len(scene.simulated) else 0, start)
    wrong = np.flatnonzero(
        ((later == NONE) != (end == NONE)) | ((later != NONE) & (true != guess).any(axis=1))
    )
    clues: dict[tuple[Symptom, int], Clue] = {}

    def suspect(symptom: Symptom, kind: int, row: int, *spots: Rows) -> None:
        if (symptom, kind) not in clues and len(clues) < CONFIG.most_clues:
            clues[symptom, kind] = scene.clue(symptom, kind, row, np.array(spots))

    firsts = wrong[
        np.unique(old[wrong, CLASS] * 4 + (later[wrong] == NONE) + 2 * (end[wrong] == NONE), True)[1]
    ]
    for r in firsts[np.argsort(old[firsts, CATEGORY] != Category.AVATAR, kind="stable")].tolist():
        symptom = Symptom.DIED if later[r] == NONE else Symptom.LIVED if end[r] == NONE else Symptom.MISPLACED
        suspect(symptom, int(old[r, CLASS]), r, start[r], true[r], guess[r])
    for row in scene.missed[_firsts(scene.missed[:, CLASS])]:
        suspect(Symptom.BORN, int(row[CLASS]), NONE, row[X : Y + 1])
    spare = machine["found"][: replayer.false_births]
    for slot in spare[_firsts(scene.simulated[spare, 0])].tolist():
        suspect(Symptom.UNBORN, int(scene.simulated[slot, 0]), NONE, scene.simulated[slot, 1:])
    mine = old[:, CATEGORY] == Category.AVATAR
    alive = machine["avatar"] != NONE and after.facts[OUTCOME] == PLAYING
    return Diagnosis(
        clues=tuple(clues.values()),
        form=int(old[mine, CLASS].max(initial=NONE)),
        by_avatar=scene.near(np.concatenate([start[mine], true[mine], guess[mine]])),
        by_deaths=scene.near(start[later == NONE]),
        held={int(kind): int(before.facts[HELD + kind]) for kind in _resources(replayer)},
        shortfall=_shortfall(replayer, after) if alive else {},
        score_gap=int(after.facts[SCORE] - before.facts[SCORE] - machine["score"]),
        facing_wrong=bool(alive and machine["sprites"][machine["avatar"]]["facing"] != after.facts[FACES]),
    )


def _firsts(kinds: Rows) -> NDArray[np.intp]:
    """Where each class first occurs, in order."""
    return np.sort(np.unique(kinds, return_index=True)[1])


def _resources(replayer: Replayer) -> list[int]:
    return list(replayer.machine["resource_class"][: replayer.machine["n_resources"]].tolist())


def _shortfall(replayer: Replayer, after: TrackedFrame) -> dict[int, int]:
    start = replayer.machine["avatar"] * replayer.machine["n_counters"]
    stock = replayer.machine["stock"][start : start + replayer.machine["n_resources"]].tolist()
    gaps = {
        kind: int(after.facts[HELD + kind]) - stock[slot] for slot, kind in enumerate(_resources(replayer))
    }
    return {kind: gap for kind, gap in gaps.items() if gap}
