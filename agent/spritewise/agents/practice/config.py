"""The tuned numbers of the agent ``practice``, each with its reason."""

from typing import NamedTuple


class PracticeConfig(NamedTuple):
    # Time, in seconds or in shares of what is left.
    margin: float = 0.011  # Of a move, for the bridge, and for stalls of a core that others want too.
    opening_share: float = 0.85  # Of the constructor's second.
    scouting_share: float = 0.2  # For finding how long the avatar may stand still.
    opening_exploration: float = 0.6  # Most first wins that the explorer finds at all, it finds at once.
    practice_share: float = 0.6  # Before the real move, while much is left to learn. It includes the reserve.
    shared_playing_share: float = 0.6  # For the real move after that,
    playing_share: float = 0.85  # and with no practice before it. The check of the move takes the rest.
    escape_share: float = 0.8  # For finding a safer move. The rest fetches the lesson.
    hasty_frame: float = 0.007  # For a frame of practice where things roam: there more frames teach more.
    longest_frame: float = 0.03  # For any other, as in a real move.
    slowest_step: float = 0.012  # Of the framework. A game that floods so would make real moves late.
    least_frame: float = 0.002  # With less left, no frame is begun,
    least_opening: float = 0.005  # and with less than this no episode.
    usual_overrun: float = 0.006  # Kept in reserve for a frame's learning, or else its worst overrun,
    overrun_kept: float = 0.97  # of which so much is remembered in each later move.
    planner_spare: float = 0.005  # What the planner leaves unused of a long frame, and so of the reserve.
    first_fitting_share: float = 0.4  # For surprises that wait, as more frames would only add to them,
    last_fitting_share: float = 0.6  # and again once no frame fits. The explorer gets the rest.
    # Under ``Budget.steps``.
    steps_a_frame: int = 1000  # Learning from a frame and choosing the next move.
    steps_an_advance: int = 4  # The framework's step against ours, as far as tests can afford.

    # Standing still while it practises.
    scouts: int = 3  # Copies that stand still to the end. One may be lucky.
    most_scouts: int = 100  # If they all win, the avatar stands still too, and the scouts go on.
    chance_probe: int = 60  # Ticks after which two copies of a game of chance differ.
    lively_wait: float = 0.3  # Of the ticks until standing still loses, where things happen by themselves,
    longest_lively_wait: int = 400  # and no more than this, as such games can take long to win.
    clockwork_wait: float = 0.45  # Of those ticks where there is no chance, so that a win can be repeated.
    near_doom: int = 400  # A game of chance that is lost so soon is being lost from its first tick.
    still_wait: float = 0.75  # In a puzzle, a move that was not practised may spoil everything.
    lively_encore: int = 30  # Further ticks of practice once a win has been watched,
    still_encore: int = 400  # and in a puzzle, after which one long search is better than many short ones.

    # Experiments.
    flood: int = 1000  # More sprites than at the start. Learning from one such frame could take a whole move.
    most_aimless: int = 25  # Frames of wandering, which the explorer does far faster.
    fresh_every: int = 3  # Of the episodes after that, one in so many starts from the level's start.

    # Checks on the framework's model.
    confirmations: int = 4  # Copies in which a line must win to be followed blindly.
    checks_a_move: int = 60  # Moves of such a line that a move has time to check on all those copies.
    foresight: int = 6  # Moves of the agent's line that are tried before each move,
    least_foresight: int = 3  # and the fewest.
    first_step_samples: int = 3  # Further tries of the move itself, whose loss is past mending.
    later_peril: float = 0.6  # Of a loss a move later, which may yet be avoided.
    untried_risk: float = 0.3  # Of a move that there was no time to try.
    shortest_checked_plan: int = 4  # The check of each move covers a shorter one.
    vain_checks: int = 3  # Plans that may fail under the same rules before one is followed regardless.

    # When the rules cannot be learned.
    probe_moves: int = 24  # Random ones at the start, to see whether things move off the grid.
    slanted_share: float = 0.3  # Of them. On the grid only what is carried or teleported moves at a slant.
    judged_every: int = 3  # Frames of practice between predictions of the avatar, which cost as much again.
    miss_weight: float = 0.02  # Of the newest in the running share of misses,
    most_misses: float = 0.5  # past which a plan is worth nothing.

    # Exploring the framework's model for a first win.
    sortie: int = 14  # Random moves from a state that it has returned to.
    least_sorties: int = 5  # From each such state,
    return_a_sortie: int = 20  # and one more for so many steps that the return cost.
    sortie_share: float = 0.7  # Of the time left. Filing the states takes the rest.
    doomed: int = 3  # The last steps before a loss, from which there may be no way on.
    greed: float = 6  # Further visits that a gain in score, or a change in the counts, earns a stage,
    layout_greed: float = 30  # and where it has every layout of a puzzle to go through.
    most_cells: int = 20_000  # Of a stage. A larger table would take much of a move to grow.
    least_search: float = 0.001  # With less left, no call is made.

    # The search of the framework's model.
    depth: int = 20  # Twice the sample MCTS's, which needs every step for its tree.
    most_lines: int = 160  # More than a move has time for in a usual game.
    persistence: tuple[float, float] = (0.3, 0.85)  # The range of chances that a line repeats an action.
    mutated_share: float = 0.3  # Of the lines, that start as the best so far did.
    ending: float = 1000.0  # A win or a loss, in points.
    novelty: float = 0.5  # Points for ending in a cell that the avatar has never been in.
    optimism: float = 0.6  # The weight of a first move's best line, against its mean.


CONFIG = PracticeConfig()
