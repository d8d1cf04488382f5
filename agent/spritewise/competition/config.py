"""The tuned numbers of play under GVG-AI's own runners."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CompetitionConfig:
    trial_frames: int = 150
    """Predictions test the model for this many frames of an episode. A game cannot change later."""
    trusted_frames: int = 20
    """A class's predictions count once this many were judged; fewer could be right by luck."""
    same_game_accuracy: float = 0.9
    """The share of frames on which a trusted class is predicted rightly in its own game."""
    other_game_accuracy: float = 0.4
    """The share of right predictions in another game, where sprites still often move alike."""
    threshold: float = 20.0
    """The log-likelihood ratio that means another game: twelve misses in a row."""
    level_copies: int = 10
    """The most copies that a run makes before new levels: those of two games, not a generator's thousands."""
    margin_seconds: float = 0.1
    """Java waits 950 ms for the agent, to stay inside a constructor's second where that is wall time."""
    orphan_seconds: float = 10.0
    """Once the JVM is gone, a healthy agent has this long to save."""


CONFIG = CompetitionConfig()
