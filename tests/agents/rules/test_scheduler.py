"""Which goal comes next, and for how long."""

from collections import Counter

from spritewise.agents.rules.goals import Aim, Goal
from spritewise.agents.rules.scheduler import GoalScheduler
from spritewise.planning import Headway, Status
from spritewise.rules.model import Contact
from spritewise.rules.ontology import Effect

HARD = Contact("player", "c2", Effect.SPAWN_IF_HAS_MORE, stype="marker")
OPEN = [Goal(Aim.TOUCH, (HARD,)), Goal(Aim.WANDER)]


def spells(scheduler, goals, count):
    """The aim and the length of each spell, if nothing ever comes of any."""
    for _ in range(count):
        aim, frames = scheduler.pick(goals).aim, 1
        while not scheduler.review(Status.SEARCHING, Headway.NONE, False, False, False):
            frames += 1
        yield aim, frames


def test_a_trial_that_failed_in_two_episodes_gets_one_long_spell_in_each_later_one():
    failures = Counter()
    episodes = [list(spells(GoalScheduler(True, failures), OPEN, 1)) for _ in range(2)]
    assert episodes == [[(Aim.TOUCH, 20)]] * 2
    assert list(spells(GoalScheduler(True, failures), OPEN, 2)) == [(Aim.INSIST, 120), (Aim.WANDER, 50)]


def test_it_does_not_insist_once_a_win_is_known():
    assert GoalScheduler(True, Counter({HARD: 2})).pick([*OPEN, Goal(Aim.WIN)]).aim is Aim.WIN


def test_a_slow_search_for_a_win_gets_longer_the_second_time():
    goals = [Goal(Aim.WIN), Goal(Aim.WANDER)]
    assert list(spells(GoalScheduler(False, Counter()), goals, 2)) == [(Aim.WIN, 300), (Aim.WIN, 900)]
