"""The tuned numbers of comparing a model with its game."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    episode_ticks: int = 500
    """Most stock levels are won within so many."""
    move_steps: int = 2000
    """The oracle's search for a move: about a millisecond, and the same on any machine."""
    stray_chance: float = 0.15
    """At each move of the second episode of a level, so that it meets what the oracle avoids."""
    longest_stray: int = 5
    """Moves in one direction: enough to reach a wall or a trap beside the oracle's way."""
    tries_of_event: int = 4
    """An action that was not played is tried too, until its events have been seen so often."""
    screening_samples: int = 12
    """Of every tick, on each side."""
    screening_gap: float = 0.5
    """The difference in the share of some effect that earns a tick the full samples."""
    full_samples: int = 200
    """With so many, what happens one time in six and never on the other side passes ``least_sigmas``."""
    full_tries: int = 12
    """For one sort of suspicion, so that a wrong behaviour is not sampled in full at every tick."""
    least_sigmas: float = 5.5
    """A run compares some ten thousand shares, so equal ones pass this in about one run of a thousand."""
    least_rate_ratio: float = 2.0
    """A learned rate of births is an estimate, and a smaller error hardly shows in play."""
    example_reach: int = 2
    """Cells on each side: room for what pushes, what is pushed and what lies behind it."""


CONFIG = Config()
