"""The numbers by which an environment's observations become frames, each with its reason."""

from typing import NamedTuple


class EnvironmentConfig(NamedTuple):
    block: int = 10  # Pixels to a cell, as in the built-in games.
    levels: int = 5  # Three to train on, and two to test on.
    seeds_a_level: int = 2**28  # All five ranges fit the 31 bits that some environments take.
    most_actions: int = 18  # Atari's full set.
    most_classes: int = 2000  # A class's number, plus this, is the resource that counts those carried.
    most_cells: int = 250_000  # Above what any learner takes, so that each can give its own limit.
    longest_episode: int = 9_999  # Steps. A trace holds no more.

    # The survey.
    survey_round: int = 100  # Steps between two looks at whether it has seen enough.
    least_survey: int = 300  # Steps. Each of seven actions is then tried about 40 times.
    most_survey: int = 3000  # Steps, after which it goes by what it has.
    survey_episode: int = 50  # Steps. Several layouts show more than a corner of one.
    least_dependence: float = 10  # Nats by which the action must help to predict the avatar.
    least_steps: int = 3  # Of an action in one direction, before it is taken for that key.
    usual: float = 0.7  # The share that makes a rule of something, although actions may stick or slip.

    # Telling objects apart.
    turning: float = 0.25  # The cost of a change of step, where a step of one cell costs 1.
    most_matched: int = 400  # Of one class. With more, those that seem to have stayed are taken to have.


CONFIG = EnvironmentConfig()
