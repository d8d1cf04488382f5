"""The planner's tuned numbers, each with its reason.

Kernels compile in the whole of any section that they read, so the sections are kept short.
"""

from typing import NamedTuple


class CostConfig(NamedTuple):
    """The estimate's scale, in cells of walking. Each rank outweighs all those below it."""

    stage: float = 256.0  # Each subgoal that must come first. Walks are scaled to cost less than this.
    pickup: float = 512.0  # Each unit still to collect, which may take a stage to make.
    most_pickups: int = 24  # The most units that are charged for: what a usual level holds.
    barrier: float = 1024.0  # Each barrier on a path, which may take three subgoals to pass.
    full_cost_barriers: int = 4  # Further barriers cost only a stage each, as they tend to be alike.
    most_barriers: int = 32  # The most barriers that are charged for: such a path is as good as closed.
    waiting: float = 1280.0  # An event that the avatar cannot cause: worse than a short chain.
    tabu: float = 2560.0  # An operator that has made no progress: more than a wait and a chain to it.
    sprite: float = 8192.0  # Each sprite that an ending counts: more than the chain to the next.
    no_path: float = 65536.0  # A goal with no path: worse than several sprites left.
    off_route: float = 262144.0  # Leaving the route: worse than no path, so that a route is kept to.


class PathConfig(NamedTuple):
    digging: int = 2  # Extra cells for ground that takes a shot or a wait to cross.
    hurting: int = 8  # Extra cells for ground that costs health, as it does at each tick of the overlap.
    turn: float = 0.5  # A turn on the spot must count as progress, or a narrow search never makes one.
    kick: int = 1  # The cost of a slide of any length, since it takes one move.
    stopper: int = 6  # Extra cells to end a slide early, since something must be put in its way.
    push: float = 2.0  # A pushed cell, against a walked one: the avatar must also get round the box.
    approach: float = 0.5  # A cell on the way to what will be pushed or herded, which is only a start.
    out_of_reach: float = 3.0  # Added to a straight line, where no path leads.
    firing_range: float = 2.0  # Nearer is no better for a shot that flies.
    most_pairs: int = 2048  # Pairs of boxes and goals in one estimate, which bounds its time.
    most_mapped: int = 1 << 16  # Cells in all the boxes' maps, which bounds an estimate's time.
    route_change: int = 8  # Steps along a route that a change to durable sprites counts as.
    detour: int = 2  # Per cell back to a route: more than 1, or corners would be cut into trouble.
    longest_detour: int = 256  # The cap on a detour, in cells, which any path through a barrier reaches.


class TermConfig(NamedTuple):
    """The weights of the estimate's further terms."""

    side_trip: float = 64.0  # Cells. The cap on a further term's distance, so that far goals do not attract.
    threat: float = 64.0  # The cost of each threat, and the bonus for each defence: one side trip.
    secondary: float = 0.1  # The weight of a way to win while a veto holds, or where surviving wins too.
    score: float = 0.25  # The weight of the distance to more score, which only stands in for progress.
    damage: float = 128.0  # A sprite's whole health: less than what its removal gains.
    protected: float = 16384.0  # A sprite whose loss or arrival nears defeat: twice ``COST.sprite``.
    urgency: float = 2.0  # The weight of the walk to the most urgent threat, so that it comes first.
    homing: float = 16.0  # Per cell that a chaser has to go: its step is worth a walk to unblock it.
    freeing: float = 2.0  # Per blocked chaser, so that unblocking it gains even from beside the obstacle.
    refuge_pull: float = 0.8  # Per cell to the refuge: weak, so that the avatar collects stocks first.
    refuge_hold: float = 4.0  # Extra per cell near the refuge: strong, so that the avatar stays in it.
    refuge_reach: int = 2  # Cells within which ``refuge_hold`` applies, so that it has no pull from afar.
    shortage: float = 192.0  # The base cost of a low stock, which applies even beside the refill.
    shortage_scale: float = 10.0  # Scales that cost, so that the last life costs about five side trips.
    shortage_margin: float = 3.0  # Added to the lives left, so that the cost stays finite at none.
    shortage_power: float = 2.0  # The cost falls with this power of the lives, or a beam would spend none.
    drain_ticks: int = 16  # Ticks of a steady drain that count as one life: a short walk.
    marker_stock: int = 2  # A stock of so few only marks a sprite as sheltered for the tick.
    few_shots: int = 10  # With less ammunition than this, one wasted shot may spoil a game.
    floor_share: float = 0.4  # A class on this share of the cells is the floor.
    longest_period: int = 600  # Ticks. Beyond it, spawners' phases would keep every state apart.


class RiskConfig(NamedTuple):
    reach: float = 1.5  # Cells within which a roaming enemy is a risk. It doubles at full speed.
    close: float = 2.0  # Cells within which a missile or a spawner is a risk.
    missile: float = 0.25  # The weight of a missile: low, since its course is known.
    spawner: float = 2.0  # The weight of a spawner: high, since a birth cannot be dodged.
    hurt: float = 0.25  # The weight of what only drains a stock, against 1 for what kills.
    shot_bonus: float = 6.0  # A shot on course is worth a few steps, so that it is fired in time.
    depth: int = 4  # Moves that an escape must last: enough to get out of a corner.
    most_tries: int = 40  # Steps in the search for one escape, which bounds its time.
    lucky: float = 0.25  # The share of a loss for an escape that survives only some random draws.
    unproven: float = 0.5  # The share of a loss when the tries run out, which proves nothing either way.
    resamples: int = 3  # Further random draws that a later move of an escape must survive.


class SearchConfig(NamedTuple):
    save_every: int = 4  # States between snapshots: a little replay saves most of the memory.
    crowd: int = 256  # With more live sprites every state is saved, as a replay cannot be paused.
    resolution: int = 16  # Priority levels to a cell, so that depth only breaks near ties.
    noise: int = 255  # Added to priorities after a restart: 16 cells, enough for another order.
    score_weight: float = 32.0  # Cells that a point of score is worth, once a win has been found.
    mid_kick: float = 32768.0  # The penalty for moving before a kicked sprite stops, which seldom pays.
    largest_stock: int = 999  # A resource with a higher cap is a tally, and makes no state novel.
    crowding: float = 1.5  # The penalty for each line of a beam on the same cell, which keeps it varied.
    path_weight: float = 0.1  # The weight of earlier estimates on a line, so that progress comes early.
    discount: float = 0.95  # Later risks matter less, as there is time to plan again.
    revisit_penalty: float = 0.25  # Cells for each stalled visit, which fills a local minimum.
    cubic_revisit_penalty: float = 0.002  # Times the visits cubed, so that 100 outweigh a barrier.
    tallest_pile: int = 12  # Births on one spot, past which the next step can outlast a move.
    most_births: int = 512  # Births in one step, past which the next step can outlast a move.
    most_visits: int = 400_000  # Sprites that one step's contacts look at: about two milliseconds.


class OutlookConfig(NamedTuple):
    # That a goal can be reached: with a path, with one that is barred, and with none that the estimate sees.
    chances: tuple[float, ...] = (1.0, 0.2, 0.01)
    stage_frames: int = 6  # For each stage of a chain: a short walk.


class BudgetConfig(NamedTuple):
    margin: float = 0.3  # The share of the time left that is kept back, for the bridge and for stalls.
    largest_margin: float = 0.1  # Seconds. The cap on the margin, as delays do not grow with the budget.
    slice_work: int = 20_000  # Units of work between looks at the clock: about half a millisecond.
    slowest_pace: float = 10e6  # Units of work a second, on a slow machine.
    steps_without_limit: int = 1_000_000  # Stands in for no budget at all.
    step_work: int = 12  # Units of work for a step's fixed overhead.
    sprite_work: int = 2  # Units of work for each live sprite that a step updates.
    trial_work: int = 80_000  # The most for anything that cannot be paused: about two milliseconds.
    contact_work: int = 16  # For a sprite in a contact, at most: a pile costs by the pair.
    visits_a_unit: int = 4  # Sprites that contacts look at, for one unit of work.
    heavy_step: int = 2000  # Each such amount of a step's work, about 50 µs, counts as one more step.
    node_work: int = 20  # Units of work for queueing one state.


class PlayConfig(NamedTuple):
    # Shares of a move.
    search_share: float = 0.95  # For searching. The rest is for reading the result.
    replay_share: float = 0.5  # For checking a plan, which leaves time to make another.
    recheck_share: float = 0.6  # For checking a line after the safety check, which leaves time to plan.
    score_share: float = 0.1  # For making a winning plan score more.
    safety_share: float = 0.4  # For the safety check, which runs first but needs less than the beam.
    beam_share: float = 0.9  # What a beam is sized for, so that it ends in time.
    shared_beam_share: float = 0.5  # What a beam is sized for while a lookahead needs time too.
    refuge_share: float = 0.25  # For the search for a refuge, which takes several moves anyway.

    # Without chance.
    most_surprises: float = 3.0  # Recent mispredictions, past which a long search is useless.
    surprise_decay: float = 0.9  # The decay of that count at each move, so it spans about ten moves.
    first_wait: int = 16  # Moves of search before the root is moved ahead. It doubles each time.
    longest_cycle: int = 128  # Ticks in which a moving world may come round again.
    least_wait: int = 4  # With less time to stand still, it is not safe to.
    wait_share: float = 0.25  # The share of the ticks until standing still loses that it may wait.
    patience: float = 0.25  # The share of the ticks left after which the best line so far is played.
    careful_patience: float = 0.5  # A larger patience, for where a move can spoil the game.
    retry_after: int = 64  # Moves before another long search, after standing still proved unsafe.

    # With chance.
    near: float = 4.0  # Cells. With danger this near, each move is planned anew and tried in many futures.
    futures: int = 16  # Futures sampled near danger: enough to find a likely loss.
    more_futures: int = 4  # The factor on ``futures`` when a loss is rare enough to have been missed.
    rare: float = 0.1  # A loss in less than this share of the futures is rare, and needs more samples.
    slack: float = 0.15  # Losses this much above the least are sampling noise.
    risk_tolerance_rate: float = 0.00025  # Added at each stalled move: avoiding all risk never wins.
    most_risk_tolerance: float = 0.06  # The highest extra chance of a loss that stalling may allow.
    calm_moves: int = 5  # With no danger near, a line is followed this long for the price of a replay.
    confirmations: int = 6  # Futures that a new line must win in, so that one lucky win does not count.
    rechecks: int = 2  # Futures in which a held line is replayed at each move: few, to stay cheap.
    progress: float = 0.25  # Cells by which the estimate must fall to count as progress. Less is jitter.
    setback: float = 512.0  # A rise in the estimate that starts the count of progress anew.
    stuck: int = 12  # Moves without progress, after which the beam needs a lookahead.
    stalled_after: int = 24  # Moves without progress, after which revisits cost and small risks are taken.
    stuck_on_route: int = 80  # Moves without progress, after which a route counts as blocked.
    tabu_after: int = 96  # Moves without progress, after which the estimate tries another operator.
    width: int = 8  # Lines in a beam: about two for each direction.
    least_width: int = 3  # The fewest lines in a beam. Any narrower is a greedy walk.
    widening: int = 4  # The factor on the width when every line loses.
    horizon: int = 16  # Ticks: a crossing of a usual level, and twice that to head off threats.
    slowest: float = 1 / 3  # The least speed for which the horizon is stretched to reach as far.
    danger_factor: int = 2  # The factor on the horizon and width near danger, if the budget allows.
    effort_every: int = 8  # Idle moves after which the width doubles and the horizon gains as many ticks.
    most_effort: int = 2  # The most times that the width doubles, so that the beam fits in a move.
    risk_weight: float = 2.0  # The weight of risk against the estimate, in a beam.
    risk_halved_after: int = 50  # Idle moves that halve the weight of risk, which may bar progress.
    refuge_risk_weight: float = 0.2  # The weight of risk is low where chasers wait behind a wall.
    survival_slack: float = 512.0  # Where surviving wins, a line is kept if its estimate rises less.

    # The lookahead.
    lookahead_gain: float = 2.0  # Cells below the best estimate that end it: out of the local minimum.
    first_allowance: int = 8  # Moves for the first lookahead. It doubles after each failure.
    allowance_share: float = 1 / 6  # The most of the ticks left for one lookahead, to leave time to play.
    careful_tries: int = 6  # Searches for a whole win, before it settles for progress.
    easy_gain: float = 65536.0  # A search that gains eight sprites and no win has met no puzzle.
    least_rest: int = 2  # Moves between searches, and one more for each ``effort_every`` idle ones.

    # The refuge.
    refuge_wait: int = 300  # Ticks: time for a slow crowd to close in.
    refuge_cells: int = 30  # Cells sampled in a round, which bounds its length.
    refuge_life: float = 25.0  # Ticks that each unit of a vital stock is worth.
    refuge_hysteresis: float = 20.0  # Ticks by which a new refuge must be better, or it would dither.


COST, PATH, TERM, RISK = CostConfig(), PathConfig(), TermConfig(), RiskConfig()
SEARCH, OUTLOOK, BUDGET, PLAY = SearchConfig(), OutlookConfig(), BudgetConfig(), PlayConfig()
