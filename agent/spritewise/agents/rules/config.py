"""The tuned numbers of the agent ``rules``, each with its reason."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from spritewise.agents.rules.goals import Aim


class AgentConfig(NamedTuple):
    # Shares of the time left.
    learning_share: float = 0.5  # Wrong rules and no plan are equally useless.
    training_review_share: float = 0.15  # Training has many short episodes, each with a review.
    training_prepare_share: float = 0.1  # Before the first move. Training's goals are near.
    prepare_share: float = 0.8  # In a test, all but a margin.
    planning_share: float = 0.2  # In training, where a better move is worth little. See ``planning_shares``.
    replanning: float = (
        2  # Times the last change of goal, kept from learning: new rules must be analysed too.
    )
    least_planning: float = 0.006  # Seconds. Less would go on setting up the search.
    longest_budget: int = 60  # Seconds, standing in for no deadline.
    look_around_every: int = 8  # Ticks. What is present changes without any news.

    # Training.
    boldness_an_episode: float = 0.3  # Patience grows with each return to a level,
    most_boldness: int = 3  # but leaves frames for the others.
    win_effort: int = 500  # In frames, when choosing a level: a won one has less to teach.
    episode_effort: int = 40  # So that quick deaths move on too.
    wins_to_master: int = 2  # One win may be luck.
    dull_after: int = 700  # Frames that change no rule, once a way to win is known.
    flood: int = (
        2000  # More sprites than at the start. It teaches nothing, and the framework may soon give up.
    )
    shots_for_overlap: int = 6  # Tries at having two shots about at once,
    uses_for_overlap: int = 12  # and the most uses to spend on that.
    pauses: int = 3  # A wall may be in the way of the first.
    first_uses: int = 2  # One use may be blocked.
    most_uses: int = 40  # A stock that keeps changing would ask for ever.
    first_step: int = 2  # The tick by which a sprite with no cooldown has shown that it moves.
    shortest_glance: int = 3  # Ticks. It shows two steps of such a sprite,
    longest_glance: int = 9  # and this shows two of a usual creature.
    least_training: int = 100  # Frames. With fewer, none is spent on glances.

    # Wandering: the action with the least staleness is taken.
    most_places: int = 50_000  # Remembered, which bounds memory.
    try_staleness: int = 2  # An untried action comes first,
    visit_staleness: float = 0.3  # then a less visited cell.
    momentum: float = 0.6  # Going on covers more ground than dithering.
    frontier_pull: float = 3.0  # A step towards a cell never stood on beats both,
    farthest_frontier: int = 60  # from up to so many cells away.
    noise: float = 1.5  # It breaks cycles, yet weighs less than a try.

    # Candidate goals and their ranking.
    risky: float = 0.45  # The prior danger that makes a touch a dare: above that of an unknown class.
    risky_in_a_test: float = 0.025  # There a death cannot be made up for.
    risk_ranks: int = 10  # Dangers that differ by less than one part in so many are tried together.
    hopeful: float = 0.1  # The prior chance at which a plan may count on an untried mechanism.
    harmless: float = 0.05  # The prior danger below which a stranger needs no care.
    dares: int = 2  # Forms in which to touch a moving killer. Each try costs a life.
    unforeseen_deaths: int = 4  # After these a class is avoided. Fewer may yet yield a rule.
    most_repeats: int = 3  # Classes to use up, the rarest first: a switch is one of few.
    most_trials: int = 200  # At a time, as each is a rule for the planner. The rest come as these go.
    stock_growth: int = 4  # A stock is tried again once it has grown by one part in so many.
    lasting_bonus: float = 1.4  # Lasting gathers score, and so often wins by clearing too.
    # The share of winning timeouts that lie beyond each tick.
    later_timeouts: tuple[tuple[int, float], ...] = ((0, 1.0), (1000, 0.5), (1500, 0.15))
    fruitless_frames: int = 2000  # Without a win. So many double the odds that it takes lasting.
    usual_hits: int = 6  # What has shrugged off more is shot at last.
    largest_record: int = 100  # More of a class than this is no feat that an author counts.
    foregone: float = 0.7  # The prior chance of no news at which a trial can wait.
    unheard_of: float = 0.05  # The prior chance of a win at which a clearing can wait.

    # Scheduling. Patience is in frames.
    attempts: int = 2  # Episodes in which a trial may fail before it needs a long think.
    stale: int = 4  # Goals set aside in a row that suggest a spoiled puzzle.
    unspoiled: int = 30  # Ticks. Goals that fail sooner would fail again from the start.
    barred_haste: int = 5  # Further frames that one counts for with no path in sight.
    favoured_patience: int = 2  # Times the usual, for what wins other games.
    plans_fail_after: int = 5  # Times the patience: wrong rules can promise a win for ever.
    vain_arrival: int = 2  # Times the patience, so that the third arrival ends the goal.
    few_surprises: int = 10  # With no more, a slow search is not blamed on the rules.
    wary_rounds: int = 2  # Of such a search, before a risk is worth taking.
    wary_patience: int = 3  # Times the usual: the same search gets no further in the same time.
    fallback_rest: int = 30  # Something must always be open.
    rest: int = 100  # Doubled with each failure.
    reopened_rest: int = 10  # Times the square of the failures, after a discovery.
    # The aims in order of preference, each with the frames that it may take with neither a plan nor any
    # progress. Trials are near or barred; wins take longer, and in a test they are all that counts.
    training_patience: Mapping[Aim, int] = MappingProxyType(
        {
            Aim.INSIST: 120,
            Aim.TOUCH: 20,
            Aim.USE: 20,
            Aim.DARE: 20,
            Aim.CLEAR: 80,
            Aim.WIN: 120,
            Aim.REPEAT: 40,
            Aim.SURPASS: 40,
            Aim.SURVIVE: 100,
            Aim.WANDER: 50,
        }
    )
    test_patience: Mapping[Aim, int] = MappingProxyType(
        {
            Aim.WIN: 300,
            Aim.TOUCH: 40,
            Aim.USE: 40,
            Aim.CLEAR: 200,
            Aim.REPEAT: 60,
            Aim.SURPASS: 60,
            Aim.DARE: 40,
            Aim.SURVIVE: 100,
            Aim.WANDER: 100,
        }
    )
    # Where training needs more than ``planning_share``.
    planning_shares: Mapping[Aim, float] = MappingProxyType({Aim.WIN: 0.3, Aim.CLEAR: 0.3})


CONFIG = AgentConfig()
