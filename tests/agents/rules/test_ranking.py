"""One value ranks the goals, and a goal that yields nothing gives way."""

import pytest

from spritewise.agents.rules.config import TEST, TRAINING
from spritewise.agents.rules.goals import Aim, Goal
from spritewise.agents.rules.pursuit import Pursuit
from spritewise.agents.rules.ranking import Ranking, Rating
from spritewise.planning import Headway, Status
from spritewise.rules.model import Rule
from tests.learning.rules.games import episode, game, learned

RULES = game(
    ["gate > Door", "urn > Immovable", "avatar > MovingAvatar"],
    ["gate avatar > killSprite"],
    ["SpriteCounter stype=gate win=True"],
)
NEAR, FAR = (Goal(Aim.TRY, Rule("player", name, ())) for name in ("c2", "c3"))


@pytest.fixture(scope="module")
def rated():
    """The ratings on a board, once one walk to the gate has won."""
    learner, ranking = learned([episode(RULES, "wwwww wA.gw wwwww", "uulrr")]), Ranking()

    def rate(board, weights, failures=()):
        learner.begin(episode(RULES, board, "")[0])
        return ranking.rate(learner.belief, learner.frame, weights, dict(failures))

    return rate


def test_training_tries_a_stranger_first_and_a_test_wins_first(rated):
    board = "wwwwwww wu.A.gw wwwwwww"
    assert next(iter(rated(board, TRAINING))) == FAR
    assert next(iter(rated(board, TEST))).aim is Aim.WIN


def test_a_meeting_is_worth_less_far_off_and_far_less_behind_a_wall(rated):
    rows = ("wg.Au...w", "wg.A...uw", "wg.A.w.uw")
    near, far, walled = (rated(f"wwwwwwwww {row} wwwwwwwww", TRAINING)[FAR].value for row in rows)
    assert near > far > 20 * walled > 0


def test_each_failure_quarters_a_value(rated):
    fresh, failed = (rated("wwwwwww wu.A.gw wwwwwww", TRAINING, {FAR: n})[FAR].value for n in (0, 2))
    assert failed == pytest.approx(fresh / 16)


def frames_until_failure(pursuit):
    return next(n for n in range(1, 999) if pursuit.has_failed(Status.SEARCHING, Headway.NONE, False))


def test_patience_grows_with_the_distance_and_doubles_with_each_failure():
    pursuits = (Pursuit({NEAR: Rating(1, far)}, TRAINING, {NEAR: n}) for far, n in ((0, 0), (10, 0), (10, 2)))
    assert [*map(frames_until_failure, pursuits)] == [20, 30, 120]


def test_meetings_of_about_the_same_value_are_joined():
    joined = (Pursuit({NEAR: Rating(1, 0), FAR: Rating(value, 0)}, TRAINING, {}) for value in (0.6, 0.4))
    assert [each.goals for each in joined] == [[NEAR, FAR], [NEAR]]
