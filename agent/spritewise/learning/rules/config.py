"""The tuned numbers of the rule learner, each with its reason."""

from typing import NamedTuple

from spritewise.rules.simulator import ErrorCosts

ERRORS = ErrorCosts(30, 14, 14, 12, 12, 8, 9, arrival=9, crowding=0.7, wholesale=0.3)
"""About minus the log of guessing such a change blind. Mending any one pays for a plain clause."""


class LengthConfig(NamedTuple):
    """In nats."""

    detail: float = 0.5  # A class that is named, a flag or an amount: enough to break a tie.
    guard: float = 1.5  # Also a child of a spawner, a target, or a way to move that the tallies rank second.
    far: float = 3.5  # What few rules have: an effect on a whole class, a hidden count, or no partner.
    chance: float = 5.0  # Its rate, and that certainty is commoner.
    misses: float = 3.0  # For each nat by which a clause's misses outnumber its hits.
    longest_effect: float = 5.5  # Whatever other games say, one contrary contact must outweigh them.
    given: float = 6.0  # To drop a behaviour that a user gave: more than a plain clause, less than an error.
    ending: float = 12.0  # An ending that nothing explains. Any one condition is shorter.


class LearnerConfig(NamedTuple):
    # Work within a move.
    most_movers: int = 200  # Tallies compare movers in pairs, and a sample of each class tells as much.
    most_studied: int = 12  # Sprites whose aim or births are studied one by one in a tick.
    comparisons: int = 30_000  # Of one sprite with another in a tick, for those that take several passes.
    most_compared: int = 400  # Ticks or pairs that a proposal weighs: about 0.1 ms.
    deepest_pile: int = 16  # Breeding movers on one spot, in a case: a replay's work is cubic in it.
    prediction_samples: int = 24  # Enough to tell the commonest of four fates.
    predicted_sprites: int = 6000  # Live sprites times samples: about a millisecond.
    piece_seconds: float = 0.001  # One piece of the search takes less in a small level.
    piece_seconds_a_sprite: float = 2e-6  # Making a case of a crowded frame is the longest piece.
    steps_per_replay: int = 8  # Of ``Budget.steps``: loading and comparing outweigh the step.
    refresh_every: int = 37  # Frames between refits, and routine cases. A prime falls in with no cooldown.

    # Memory.
    longest_history: int = 14  # Frames. It reaches the last step of a slow sprite.
    longest_timeline: int = 16_384  # Ticks: 11 MB.
    most_cases: int = 300  # An edit is judged on all of them. As many surprises and endings may wait.
    most_alike: int = 4  # Cases of one topic: more would outvote the rare topics.
    scenery: int = 40  # A more numerous class is ground: nothing chases or counts it, and cases crop it.
    remembered_rows: int = 600_000  # Of past frames, for review: about 35 MB.
    most_kept: int = 5000  # Entries of any table that play keeps adding to: a few megabytes.

    # Motion. Likelihoods are in nats, against a random walk.
    well_aimed: int = 200  # Steps, after which a class's steering is seldom in doubt.
    aim_every: int = 7  # Ticks between looks after that.
    slip: float = 0.02  # The share of a mover's steps that contacts turn aside.
    largest_maze: int = 2000  # Cells. Mapping the ways to one target then takes a millisecond.
    epsilon: float = 0.25  # A rough chaser's random steps, of which more show than of its aimed ones.
    long_gap: int = 120  # Ticks. One such standstill is more likely a blockage than a cooldown.
    nearly_all: float = 0.87  # Of gaps, first steps or births: contacts disturb the rest.
    longest_course: int = 24  # Ticks for which a wanderer may keep a direction. Each length is tallied.
    usual_course: int = 4  # For a hunter, whose courses show too seldom to be measured.
    range_step: int = 10  # Pixels. Authors give a hunter's range in tens.
    hopeless: int = 25  # A way to move that fits so much worse than another is followed no further.
    precise_births: int = 30  # Fewer give a rate to one digit only.
    few: int = 4  # More of a still class make terrain, and a larger count of meetings could be a clock.
    walled: float = 0.25  # The share of the rim that makes a class the wall.

    # The search.
    most_clues: int = 6  # Of one case at a time. The rest show once these are mended.
    most_guards: int = 3  # Also fates, clocks and counter-examples: the best of them are tried.
    longest_push: int = 8  # Sprites in a row.
    most_hits: int = 30  # Shots at one sprite, and ticks of a clock, that are worth trying.
    longest_delay: int = 300  # Ticks. Some meeting lies behind any later change.
    expansions: int = 8  # In one repair: enough for a rule and its exceptions.
    finalists: int = 14  # Edits that are judged on all cases, which is the costly part.
    favourites: int = 3  # Finalists kept whatever they break. The others must beat them.
    hope: float = 0.7  # The share of an edit's harm that further edits are expected to undo.
    patience: int = 6  # Failures on a subject before it is tried half as often, and repairs between tidyings.
    reviews: int = 2  # With no new frame between: a game that nothing fits would go on for ever.

    likely: float = 0.1  # The chance from which an alternative is worth telling, or testing.

    # Priors.
    plain_weight: float = 1.5  # How many games' votes the words' own costs weigh.
    unknown: float = 0.3  # The chance that a class kills, or is the one to remove, where no game has a say.


class DoubtConfig(NamedTuple):
    """Chances, where other games' votes are too few or too sure."""

    least: float = 0.03  # Of anything that has never been tried: news, a death or a win.
    purpose: float = 0.4  # That a meeting shows what a class is for, which none has shown yet.
    otherwise: float = 0.4  # What is left of a doubt after one trial in another form or state.
    moving_danger: float = (
        0.5  # That a moving stranger kills, or that a stock is what keeps the avatar alive.
    )
    another_win: float = 0.05  # That a game has a second way to win.
    watch: int = 60  # Ticks. What changes with age mostly does so sooner.
    timeouts: int = 500  # Ticks. Authors end their games at multiples of it.


LENGTHS, CONFIG, DOUBTS = LengthConfig(), LearnerConfig(), DoubtConfig()
