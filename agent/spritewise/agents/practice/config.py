"""The tuned numbers of the agent ``practice``, each with its reason."""

from typing import NamedTuple


class PracticeConfig(NamedTuple):
    # Time, in seconds or in shares of what is left.
    margin: float = 0.011  # Of a move, for the bridge, and for stalls of a core that others want too.
    large_share: float = 0.85  # For work that leaves only a check, or a margin, to be done after it.
    even_share: float = 0.5  # For work that leaves as much to be done after it.
    scouting_share: float = 0.2  # For finding how long the avatar may stand still.
    hasty_frame: float = 0.007  # For a frame of practice where things roam: there more frames teach more.
    slowest_step: float = 0.012  # Of the framework. A game that floods so would make real moves late.
    stall: float = 0.04  # Past a deadline. The machine's own pauses are shorter.
    least_work: float = 0.002  # With less left, no frame and no call is begun.
    usual_overrun: float = 0.006  # Kept in reserve for a frame's learning, or else its worst overrun.
    forgetting: float = 0.02  # The weight of the newest value in that overrun, and in the share of misses.
    # Under ``Budget.steps``.
    steps_a_frame: int = 1000  # Learning from a frame and choosing the next move.
    steps_an_advance: int = 4  # The framework's step against ours, as far as tests can afford.

    # Standing still while it practises, in shares of the ticks until that loses.
    still_wait: float = 0.75  # In a puzzle, a move that was not practised may spoil everything.
    lively_wait: float = 0.35  # Where things happen by themselves, a win can take long.
    near_doom: int = 400  # Ticks. A game of chance that is lost so soon is being lost from its first tick.
    encore: int = 30  # Further ticks of practice once a win has been watched, where things happen.

    # Practice.
    flood: int = 1000  # More sprites than at the start. Learning from one such frame could take a whole move.
    most_aimless: int = 25  # Frames of wandering, which the explorer does far faster.
    most_misses: float = 0.5  # The share of the avatar's moves mispredicted, past which a plan is no use.
    slanted_share: float = 0.3  # Of some random moves. On the grid only what is carried moves at a slant.

    # Lines on copies.
    samples: int = 4  # Copies, each with its own luck, that must agree before a line is trusted.
    foresight: int = 6  # Moves of the agent's line that are tried before each move, and of an escape.
    depth: int = 16  # Of a random line: more than the sample MCTS's, which needs every step for its tree.
    most_lines: int = 160  # More than a move has time for in a usual game.
    persistence: tuple[float, float] = (0.3, 0.85)  # The range of chances that a line repeats an action.
    ending: float = 1000.0  # A win or a loss, in points. A new cell is worth half a point.
    optimism: float = 0.6  # The weight of a first move's best line, against its mean.
    greed: float = 6  # Further visits that the explorer pays a state for a gain in score, or a new count,
    layout_greed: float = 30  # and where it has every layout of a puzzle to go through.
    most_cells: int = 20_000  # Of such a state. A larger table would take much of a move to grow.


CONFIG = PracticeConfig()
