"""The agent of the planning track, and the copies of the state that it practises on."""

from dataclasses import replace

import pytest

from spritewise import Action, Agent, Budget, Outcome, Session
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.episodes.files.action_log import write_action_log
from spritewise.evaluation import batch
from spritewise.evaluation.jobs.cluster import Cluster
from spritewise.evaluation.report.tables import labels
from spritewise.evaluation.settings import Settings
from spritewise.frames import Edition
from tests.rules.simulator.boards import Sketch

R = Action.RIGHT
WON = "SpriteCounter stype=g win=True; Timeout limit=400"
# Whoever tries the nearest things first, with one life, is killed by the door or the pickup.
TRAPS = Sketch(
    "g > Immovable; x > Door; y > Resource; b > Passive",
    "avatar x > killSprite; avatar y > killSprite; b avatar > bounceForward; "
    "b wall > undoAll; g b > killSprite",
    WON,
)
TRAPPED = "wwwwwwww wxA....w wy.b...w w...g..w w......w wwwwwwww"
RAFT = Sketch(
    "g > Door; m > Missile orientation=RIGHT speed=0.5",
    "avatar m > pullWithIt; g avatar > killSprite",
    WON,
    "1 > m avatar",
)
ENGINES = [
    ("builtin", Edition.Y2021),
    pytest.param("gvgai", Edition.Y2015, marks=pytest.mark.gvgai),
    pytest.param("gvgai", Edition.Y2021, marks=pytest.mark.gvgai2021),
]


class Meddler(Agent):
    """Stands still, while its copies run ahead and back."""

    advances_copies = True

    def begin(self, frame, briefing, budget):
        self.copies, self.foreseen = briefing.copies, briefing.copies.play([Action.NIL] * 40, budget)
        self.copies.try_out([()], budget, keep=0)

    def act(self, frame, budget):
        self.results = self.copies.try_out([[R] * 30, [Action.NIL] * 2], budget, start=0)
        self.copies.play([Action.NIL] * 5, Budget())
        return Action.NIL


@pytest.mark.parametrize(("engine", "edition"), ENGINES)
def test_copies_foresee_the_game_and_leave_it_as_it_was(engine, edition, tmp_path):
    game, agent = RAFT.save(tmp_path, "wwwwwwwww w1.....gw wwwwwwwww", edition), Meddler()
    with Session(game, agent, engine=engine, move_steps=10) as session:
        episode = session.play(0)
    assert episode.won and agent.foreseen == episode.frames[1:]
    assert [(each.outcome, each.steps < 30) for each in agent.results] == [
        (Outcome.WON, True),
        (Outcome.PLAYING, True),
    ]
    assert episode.record()["true_model"]


@pytest.mark.parametrize(("engine", "edition"), ENGINES)
def test_it_wins_a_first_episode_that_kills_whoever_tries_things(engine, edition, tmp_path):
    game = TRAPS.save(tmp_path, TRAPPED, edition)
    with Session(game, "practice", engine=engine, move_steps=4000) as session:
        episode = session.play(0)
        assert episode.won and "meets x, it is destroyed" in "".join(session.explain())
        if isinstance(session.engine, GvgaiEngine):
            write_action_log(tmp_path / "log", episode)
            assert session.engine.replay(game, 0, tmp_path / "log").outcome is Outcome.WON


def test_rules_is_given_no_copies_and_loses_there(tmp_path):
    class Watched(BuiltinEngine):
        def copies(self):
            raise AssertionError

    episode = Session(TRAPS.save(tmp_path, TRAPPED, Edition.Y2021), engine=Watched(), move_steps=4000).play(0)
    assert not episode.won and "true_model" not in episode.record()


def test_past_the_learners_limits_it_searches_the_copies(tmp_path, monkeypatch):
    monkeypatch.setattr("spritewise.learning.rules.learner.MAX_CELLS", 20)
    sketch = Sketch("g > Door; x > Immovable", "g avatar > killSprite; avatar x > killSprite", WON)
    game = sketch.save(tmp_path, "wwwwwww wA.x.gw w..x..w w.....w wwwwwww", Edition.Y2021)
    session = Session(game, "practice", engine="builtin", move_steps=4000)
    assert session.play(0, max_frames=60).won and session.agent.is_searching


@pytest.mark.gvgai2021
def test_continuous_physics_is_searched_from_the_start():
    with Session("lander", "practice", engine="gvgai", move_steps=1000) as session:
        assert session.play(0, max_frames=5).moves == 5 and session.agent.is_searching


def test_an_evaluation_gives_it_no_training_and_no_memory(tmp_path):
    game = TRAPS.save(tmp_path, TRAPPED, Edition.Y2021)
    settings = Settings("practice", "builtin", move_steps=4000, confirm_wins=False)
    run = batch.evaluate([replace(game, levels={3: game.levels[0]})], settings, tmp_path / "out", Cluster(1))
    first, second = run.episodes
    assert first["phase"] == "test" and first["won"] and first["ticks"] == second["ticks"]
    assert labels([run]) == ["practice (true model)"]
