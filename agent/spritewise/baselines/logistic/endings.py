"""The thesis's termination model: the chances of a win and of a loss, given which classes are alive.

Every frame counts, also those from before a class first appeared. The thesis leaves this open.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from spritewise.baselines.logistic.config import CONFIG
from spritewise.baselines.logistic.models import dump_weights, restore_weights
from spritewise.baselines.logistic.regression import descend, mix
from spritewise.baselines.logistic.storage import StoredEndings
from spritewise.frames import Frame, Outcome
from spritewise.frames.frame import CLASS
from spritewise.learning.base import outcome_of
from spritewise.learning.pacing import Job

_BOTH_COLUMNS, _WHOLE_SHARES = np.arange(2), np.ones(2, np.float32)


class Endings:
    """Two logistic models. Variable 0 is the constant, and k + 1 is "a sprite of class k is alive"."""

    def __init__(self) -> None:
        self.weights = np.zeros((0, 2), np.float32)
        """Columns: win, loss."""
        self._seen: dict[bytes, list[int]] = {}
        """For each packed row of inputs: its frames, wins and losses."""
        self.frames = 0
        self.trained_on = 0
        """How many of the ``frames`` the weights have seen."""

    @property
    def totals(self) -> tuple[int, int]:
        """The wins and the losses seen."""
        return sum(seen[1] for seen in self._seen.values()), sum(seen[2] for seen in self._seen.values())

    def add(self, frame: Frame) -> None:
        row = _pack(np.flatnonzero(np.bincount(frame.sprites[:, CLASS])).tolist())
        if row not in self._seen and len(self._seen) >= CONFIG.most_ending_rows:
            del self._seen[min(self._seen, key=lambda old: (any(self._seen[old][1:]), self._seen[old][0]))]
        seen = self._seen.setdefault(row, [0, 0, 0])
        seen[0] += 1
        seen[1] += frame.outcome is Outcome.WON
        seen[2] += outcome_of(frame) is Outcome.LOST
        self.frames += 1

    def train(self, random: np.random.Generator) -> Job[None]:
        frames, weights = self.frames, self.weights[:0]
        if any(self.totals):
            inputs = np.array(list(self._seen), np.bytes_).view(np.uint8).reshape(len(self._seen), -1)
            seen = np.array(list(self._seen.values()), np.float32)
            weights = yield from descend(
                weights,
                inputs,
                seen[:, 1:] / seen[:, :1],
                CONFIG.ending_epochs,
                random,
                CONFIG.ending_rate,
                CONFIG.ending_momentum,
            )
        self.weights, self.trained_on = weights, frames

    def chances(self, alive: Iterable[int]) -> tuple[float, float]:
        """P(win) and P(loss) for a frame that holds these classes. Both are 0 until a game has ended."""
        if not self.weights.any():
            return 0.0, 0.0
        inputs = np.array([list(_pack(alive))], np.uint8)
        win, loss = mix(self.weights, inputs, _BOTH_COLUMNS, _WHOLE_SHARES, 2)[0].tolist()
        return win, loss

    def dump(self) -> dict[str, Any]:
        return {
            "weights": dump_weights(self.weights),
            "rows": {r.hex(): list(s) for r, s in self._seen.items()},
        }

    @classmethod
    def restored(cls, data: StoredEndings) -> "Endings":
        endings = cls()
        endings.weights = restore_weights(data.weights, 2)
        for row, (frames, wins, losses) in data.rows.items():
            if wins + losses > frames:
                raise ValueError("A row of the termination model has more endings than frames.")
            endings._seen[bytes.fromhex(row)] = [frames, wins, losses]
            endings.frames += frames
        return endings


def _pack(alive: Iterable[int]) -> bytes:
    bits = 1 + sum(2 << number for number in set(alive))
    return bits.to_bytes((bits.bit_length() + 7) // 8, "little")
