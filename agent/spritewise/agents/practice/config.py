"""The tuned numbers of the agent ``practice``, each with its reason."""

from typing import NamedTuple


class PracticeConfig(NamedTuple):
    # Time, in seconds or in shares of what is left.
    margin: float = 0.009  # Of a move, for the bridge and for the check of the move.
    opening_share: float = 0.85  # Of the constructor's second.
    scouting_share: float = 0.2  # For finding how long the avatar may stand still.
    experiment_share: float = 0.4  # Once the avatar plays, and no win is known.
    hasty_frame: float = 0.007  # For a frame of practice where things roam: there more frames teach more.
    longest_frame: float = 0.03  # For any other, as in a real move.
    least_frame: float = 0.003  # With less left, no frame is begun,
    least_opening: float = 0.014  # and with less than this no episode.
    overrun_kept: float = 0.97  # Of the worst overrun of a frame, which is kept in reserve.
    # Under ``Budget.steps``.
    steps_a_frame: int = 1000  # Learning from a frame and choosing the next move.
    steps_an_advance: int = 4  # The framework's step against ours, as far as tests can afford.

    # Standing still while it practises.
    scouts: int = 3  # Copies that stand still to the end. One may be lucky.
    lively_wait: float = 0.3  # Of the ticks until that loses, where things roam,
    longest_lively_wait: int = 200  # and no more than this, as such games can take long to win.
    still_wait: float = 0.75  # In a puzzle, a move that was not practised may spoil everything.

    # Checks on the framework's model.
    confirmations: int = 4  # Copies in which a line must win to be followed blindly.
    risk_samples: int = 2  # Of each move with each sequel.
    shortest_checked_plan: int = 4  # The check of each move covers a shorter one.
    vain_checks: int = 3  # Plans that may fail under the same rules before one is followed regardless.

    # When the rules cannot be learned.
    probe_moves: int = 24  # Random ones at the start, to see whether things move off the grid.
    slanted_share: float = 0.3  # Of them. On the grid only what is carried or teleported moves at a slant.
    judged_every: int = 3  # Frames of practice between predictions of the avatar, which cost as much again.
    miss_weight: float = 0.02  # Of the newest in the running share of misses,
    most_misses: float = 0.5  # past which a plan is worth nothing.

    # The search of the framework's model.
    depth: int = 20  # Twice the sample MCTS's, which needs every step for its tree.
    most_lines: int = 160  # More than a move has time for in a usual game.
    persistence: float = 0.7  # The chance that a line repeats an action, so that it gets somewhere.
    mutated_share: float = 0.3  # Of the lines, that start as the best so far did.
    ending: float = 1000.0  # A win or a loss, in points.
    novelty: float = 0.5  # Points for ending in a cell that the avatar has never been in.
    optimism: float = 0.6  # The weight of a first move's best line, against its mean.


CONFIG = PracticeConfig()
