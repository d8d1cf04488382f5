"""The tuned numbers of the agent ``rules``, each with its reason."""

from typing import NamedTuple


class Weights(NamedTuple):
    """Of a goal's value, in which a first win is worth 1. Training and a test differ in these alone."""

    known_win: float
    news: float
    score: float
    life: float
    """The share of the best chance of a win that a death, or a spoiled level, throws away."""
    feared: float
    """The chance of death from which a plan keeps away from something."""
    overhead: float
    """Frames that are added to each goal's. The more of them, the less it matters which goal is near."""
    patience: int
    """Frames that a meeting may take with neither a plan nor any progress."""


# A level can be played again, so only frames are dear, and a known win only checks the rules.
TRAINING = Weights(known_win=0.2, news=1.0, score=0.002, life=0.0, feared=0.45, overhead=10, patience=20)
# There is one life, and frames to spare.
TEST = Weights(known_win=1.0, news=0.1, score=0.005, life=1.0, feared=0.02, overhead=100, patience=40)


class AgentConfig(NamedTuple):
    # Shares of the time left.
    learning_share: float = 0.5  # Wrong rules and no plan are equally useless.
    opening_share: float = 0.8  # Before the first move: all but a margin.
    training_share: float = 0.25  # Of either, for a training goal that has not failed. Most are easy.
    least_planning: float = 0.006  # Seconds. Less would go on setting up the search.
    longest_budget: int = 60  # Seconds, standing in for no deadline.
    replanning: float = 2  # Times the last change of goal, kept from learning: new rules are analysed too.
    rank_every: int = 8  # Ticks. What is present changes without any news.

    # The ranking.
    margin: float = 2  # Goals within this factor count as equal: they are joined, and none ousts another.
    most_joined: int = 32  # Each is a rule for the planner. The rest come as these go.
    failure: float = 0.25  # What is left of a goal's chance after it has failed.
    carried: float = 0.4  # The share of a failure that outlasts its episode, which may have been spoiled.
    spoiling: float = 0.3  # The chance that an idle push spoils a level.
    hope: float = 0.4  # The chance that a plan holds which counts on what has not been tried.
    unseen_way: float = 0.1  # The chance that a search finds a known win to which the estimate sees no way.
    wandering: float = 0.02  # The chance that a spell of wandering shows something.

    # Patience.
    win_patience: int = 3  # Times the usual. A known win is worth a long search.
    plans_fail_after: int = 5  # Times the patience: wrong rules can promise a win for ever.
    longest_doubling: int = 3  # Failures, after which patience grows no more.

    # Training.
    longest_glance: int = 9  # Ticks. It shows two steps of a usual creature.
    longest_stuck: int = 16  # Ticks in which a move does nothing, against the rules. Most repairs are sooner.
    least_training: int = 100  # Frames. With fewer, none is spent on glances.
    flood: int = 2000  # More sprites than at the start. It teaches nothing, and may stop the framework.


CONFIG = AgentConfig()
