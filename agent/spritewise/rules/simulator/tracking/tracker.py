"""Follows a real game under some rules, keeping the values that Frames do not show."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames import Frame, Outcome, Transition
from spritewise.frames.frame import ID
from spritewise.rules.model import Level
from spritewise.rules.simulator.machine.layout import MAX_SPRITES, NONE
from spritewise.rules.simulator.machine.pasts import FACINGS
from spritewise.rules.simulator.machine.snapshots import snapshot_size
from spritewise.rules.simulator.tracking.following import (
    SOURCE,
    WORK_COLUMNS,
    carry_hidden,
    guided_step,
    wrong_fates,
)
from spritewise.rules.simulator.tracking.persisting import persist
from spritewise.rules.simulator.world import World


@dataclass(frozen=True)
class Verdict:
    """How far the rules could produce a transition, given the luckiest draws."""

    wrong: NDArray[np.bool_]
    """For each sprite of the earlier frame: whether the rules gave it another fate."""
    missed_births: int
    false_births: int
    score_right: bool
    avatar_right: bool
    """Its facing, speed, resources and health."""
    outcome_right: bool

    @property
    def possible(self) -> bool:
        return not (self.wrong.any() or self.missed_births or self.false_births) and (
            self.score_right and self.avatar_right and self.outcome_right
        )


class Tracker:
    """Keeps ``hidden`` in step with the newest Frame. It uses the world's machine as it pleases."""

    def __init__(self, world: World, frame: Frame, patience: int = 0, level: Level | None = None) -> None:
        """``patience`` is how many more steps to try on a transition that the likeliest draws miss.

        Hidden sprites are known only if ``frame`` is the first of a ``level`` that is given.
        """
        self.world = world
        self.patience = patience
        self.frame = frame
        self.hidden = world.start(level) if level else world.starting_hidden(frame)
        if level and not np.array_equal(world.frame().sprites, frame.sprites):
            raise SpritewiseError("The frame is not the first of that level.")

    def load(self) -> World:
        """Put the world into the tracked state."""
        self.world.load(self.frame, self.hidden)
        return self.world

    def follow(self, transition: Transition) -> Verdict:
        """Move on by one transition, which must start from the newest Frame."""
        world, before, after = self.load(), self.frame.sprites, transition.after
        world.check(after)
        machine = world.machine
        work = np.empty((max(len(before), len(after.sprites)), WORK_COLUMNS), np.int32)
        words = np.empty(snapshot_size(machine), np.int64)
        machine["seen_facing"] = FACINGS.get(after.facing, 0)
        false_births = guided_step(machine, int(transition.action), before, after.sprites, work, words)
        if self.patience:
            for slot, amount in world.counters_shown(after).items():
                machine["seen_stock"][slot] = amount
            machine["patience"], machine["seen_score"] = self.patience, round(after.score)
            false_births = persist(
                machine, int(transition.action), before, after.sprites, work, words, false_births
            )
        wrong = wrong_fates(machine, len(before), after.sprites, work)
        values = self.hidden.sprites
        carried = np.empty((len(after.sprites) + machine["used"], values.shape[1]), np.int64)
        count = min(carry_hidden(machine, before, after.sprites, work, values, carried), MAX_SPRITES)
        next_id = max(machine["next_id"], after.sprites[:, ID].max(initial=-1) + 1)
        self.frame = after
        self.hidden = replace(
            self.hidden,
            sprites=carried[:count],
            timers=machine["timers"][: machine["n_timers"]].copy(),
            numbers=self.hidden.numbers | {"next_id": int(next_id), "vetoed": int(machine["vetoed"])},
        )
        new = work[len(after.sprites) - machine["n_births"] : len(after.sprites), SOURCE]
        rewritten = after.outcome is Outcome.WON and after.score == 1 and machine["score"] <= 0
        return Verdict(
            wrong=wrong,
            missed_births=int((new == NONE).sum()),
            false_births=false_births,
            score_right=bool(rewritten or machine["score"] == after.score),
            avatar_right=after.over
            or all(getattr(after, name) == value for name, value in world.avatar_values().items()),
            outcome_right=bool(machine["outcome"] == after.outcome),
        )
