"""The agent of the planning track, and the copies of the state that it practises on."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from spritewise import Action, Agent, Budget, Outcome, Session
from spritewise.agents.base import AgentOptions
from spritewise.agents.practice.config import CONFIG
from spritewise.agents.practice.experiments import Experiments
from spritewise.agents.practice.explorer import Explorer
from spritewise.agents.practice.lines import Kept
from spritewise.agents.practice.scouts import Scouts
from spritewise.agents.practice.script import Script
from spritewise.agents.practice.search import LineSearch
from spritewise.agents.rules.agent import RulesAgent
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.evaluation import batch
from spritewise.evaluation.jobs.cluster import Cluster
from spritewise.evaluation.report.tables import labels
from spritewise.evaluation.settings import Settings
from spritewise.frames import Edition
from spritewise.frames.copies import Route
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
RIVER = "wwwwwwwww w1.....gw wwwwwwwww"
ROAMING = Sketch("g > Door; n > RandomNPC", "n wall > stepBack; g avatar > killSprite", WON)
YARD = "wwwwwwww wAgw.n.w wwww...w wwww.n.w wwwwwwww"
ENGINES = [
    ("builtin", Edition.Y2021),
    pytest.param("gvgai", Edition.Y2015, marks=pytest.mark.gvgai),
    pytest.param("gvgai", Edition.Y2021, marks=pytest.mark.gvgai2021),
]


class Faltering:
    """Copies whose time runs out before every other call, and after five steps of the rest."""

    def __init__(self, copies):
        self._copies, self._calls = copies, 0

    def try_out(self, lines, *more, **named):
        self._calls += 1
        return self._copies.try_out([line[:5] for line in lines], *more, **named) if self._calls % 2 else []


class Meddler(Agent):
    """Stands still, while its copies run ahead and back."""

    advances_copies = True

    def begin(self, frame, briefing, budget):
        self.copies, self.foreseen = briefing.copies, briefing.copies.play([Action.NIL] * 40, budget)
        self.copies.try_out([()], budget, Route(keep=0))

    def act(self, frame, budget):
        self.results = self.copies.try_out([[R] * 30, [Action.NIL] * 2], budget, Route(start=0))
        self.copies.play([Action.NIL] * 5, Budget())
        return Action.NIL


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "edition"), ENGINES)
def test_copies_foresee_the_game_and_leave_it_as_it_was(engine, edition, tmp_path):
    game, agent = RAFT.save(tmp_path, RIVER, edition), Meddler()
    with Session(game, agent, engine=engine, move_steps=10) as session:
        episode = session.play(0)
    assert episode.won and agent.foreseen == episode.frames[1:]
    assert [(each.outcome, each.steps < 30) for each in agent.results] == [
        (Outcome.WON, True),
        (Outcome.PLAYING, True),
    ]
    assert episode.record()["true_model"]


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "edition"), ENGINES)
@pytest.mark.parametrize("explores", [True, False])
def test_it_wins_a_first_episode_that_kills_whoever_tries_things(
    engine, edition, explores, tmp_path, monkeypatch
):
    if not explores:
        monkeypatch.setattr(Explorer, "work", lambda *_: None)
    game = TRAPS.save(tmp_path, TRAPPED, edition)
    with Session(game, "practice", engine=engine, move_steps=4000) as session:
        episode = session.play(0)
        assert episode.won and (explores or "meets x, it is destroyed" in "".join(session.explain()))
        if isinstance(session.engine, GvgaiEngine):
            episode.write_actions(tmp_path / "log")
            assert session.engine.replay(game, 0, tmp_path / "log").outcome is Outcome.WON


def opening(game, engine, look):
    """What ``look`` makes of the copies and the frame at the start of level 0."""

    class Looker(Agent):
        advances_copies = True

        def begin(self, frame, briefing, budget):
            briefing.copies.try_out([()], Budget(), Route(keep=Kept.START))
            self.found = look(briefing.copies, frame)

        def act(self, frame, budget):
            return Action.NIL

    with Session(game, Looker(), engine=engine, move_steps=10) as session:
        session.play(0, max_frames=1)
        return session.agent.found


@pytest.mark.parametrize(("engine", "edition"), ENGINES)
def test_results_tell_a_walk_from_a_push_and_from_a_removal(engine, edition, tmp_path):
    def look(copies, frame):
        return frame.block, copies.try_out([[Action.NIL, R, R, R]], Budget(), each_step=True)

    block, steps = opening(TRAPS.save(tmp_path, "wwwwwwww wA.b.ggw wwwwwwww", edition), engine, look)
    stood, walked, pushed, removed = steps
    assert [(each.steps, each.x // block) for each in steps] == [(1, 1), (2, 2), (3, 3), (4, 4)]
    assert stood.census == walked.census == pushed.census != removed.census
    assert stood.layout == walked.layout != pushed.layout


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "edition"), ENGINES)
def test_the_same_luck_repeats_a_game_of_chance_however_it_is_split(engine, edition, tmp_path):
    def look(copies, frame):
        whole = [copies.play(bytes(12), Budget(), Route(luck=luck)) for luck in (5, 5, 6)]
        first = copies.play(bytes(7), Budget(), Route(keep=1, luck=5))
        return *whole, first + copies.play(bytes(5), Budget(), Route(1, luck=5))

    one, same, other, split = opening(ROAMING.save(tmp_path, YARD, edition), engine, look)
    assert one == same == split != other


@pytest.mark.parametrize(
    ("sketch", "board", "still", "chance", "idling_wins"),
    [
        (TRAPS, TRAPPED, True, False, False),
        (ROAMING, YARD, False, True, False),
        (RAFT, RIVER, False, False, True),
    ],
)
def test_scouts_see_what_happens_by_itself(sketch, board, still, chance, idling_wins, tmp_path):
    def look(copies, frame):
        scouts = Scouts(copies)
        scouts.advance(frame, Budget())
        scouts.look_for_chance(Budget())
        return scouts

    scouts = opening(sketch.save(tmp_path, board, Edition.Y2021), "builtin", look)
    assert (scouts.is_still, scouts.has_chance, scouts.idling_wins) == (still, chance, idling_wins)
    assert idling_wins or 400 <= scouts.doom <= 401


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "edition"), ENGINES)
@pytest.mark.parametrize(("seed", "wait"), [(0, 0), (1, 9)])
def test_the_explorers_line_wins_though_every_other_call_comes_too_late(
    engine, edition, seed, wait, tmp_path
):
    def look(copies, frame):
        explorer = Explorer(Faltering(copies), frame, np.random.default_rng(seed), wait)
        for _ in range(4000):
            explorer.work(Budget(steps=400))
        script = Script(Faltering(copies), explorer.win, 0, is_still=True)
        for _ in range(400):
            script.check(Budget(steps=400))
        return explorer.win, script.is_confirmed, copies.try_out([explorer.win], Budget())[0]

    line, confirmed, result = opening(TRAPS.save(tmp_path, TRAPPED, edition), engine, look)
    assert line.startswith(bytes(wait)) and confirmed
    assert (result.outcome, result.steps) == (Outcome.WON, len(line))


def test_an_episode_of_practice_ends_where_sprites_flood(tmp_path, monkeypatch):
    monkeypatch.setattr("spritewise.agents.practice.experiments.CONFIG", CONFIG._replace(flood=5))

    def look(copies, frame):
        trainee = RulesAgent(AgentOptions())
        trainee.learner.begin(frame)
        experiments = Experiments(trainee, copies, frame, 0, bytes)
        experiments.demonstrate(bytes(100))
        while experiments.is_demonstrating:
            experiments.work(Budget(steps=1000))
        return experiments

    sketch = Sketch("g > Door; x > Immovable; s > SpawnPoint stype=x prob=1", "", WON)
    experiments = opening(sketch.save(tmp_path, "wwwww wAsgw wwwww", Edition.Y2021), "builtin", look)
    assert 5 <= experiments.frames <= 6


def test_a_line_that_won_by_luck_is_not_confirmed(tmp_path):
    def look(copies, frame):
        tries = (copies.try_out([[R, R]], Budget(), Route(luck=luck))[0] for luck in range(200))
        script = Script(copies, bytes([R, R]), 0, is_still=True)
        script.check(Budget())
        return any(each.outcome is Outcome.WON for each in tries), script

    sketch = Sketch(
        "g > Door; x > Immovable; s > SpawnPoint stype=x prob=0.6",
        "g avatar > killSprite; avatar x > killSprite",
        WON,
    )
    lucky, script = opening(sketch.save(tmp_path, "wwwww wAsgw wwwww", Edition.Y2021), "builtin", look)
    assert lucky and script.has_failed and not script.rest(0)


def test_a_move_into_a_dead_end_gives_way_to_a_safe_one(tmp_path):
    def look(copies, frame):
        search = LineSearch(copies, np.random.default_rng(0))
        return search.is_safe([R], Budget()), search.escape(frame, R, Budget())

    sketch = Sketch(
        "g > Door; m > Missile orientation=LEFT speed=1", "avatar wall > stepBack; avatar m > killSprite", WON
    )
    game = sketch.save(tmp_path, "wwwwwwww wA..mmgw w.wwwwww wwwwwwww", Edition.Y2021)
    safe, instead = opening(game, "builtin", look)
    assert not safe and instead is not R


def test_rules_is_given_no_copies_and_loses_there(tmp_path):
    class Watched(BuiltinEngine):
        def copies(self):
            raise AssertionError

    episode = Session(TRAPS.save(tmp_path, TRAPPED, Edition.Y2021), engine=Watched(), move_steps=4000).play(0)
    assert not episode.won and "true_model" not in episode.record()


def test_past_the_learners_limits_it_searches_the_copies(tmp_path, monkeypatch):
    monkeypatch.setattr("spritewise.learning.rules.state.following.MAX_CELLS", 20)
    sketch = Sketch("g > Door; x > Immovable", "g avatar > killSprite; avatar x > killSprite", WON)
    game = sketch.save(tmp_path, "wwwwwww wA.x.gw w..x..w w.....w wwwwwww", Edition.Y2021)
    session = Session(game, "practice", engine="builtin", move_steps=4000)
    assert session.play(0, max_frames=60).won and session.agent.is_searching


@pytest.mark.gvgai2021
def test_continuous_physics_is_searched_from_the_start():
    with Session("lander", "practice", engine="gvgai", move_steps=1000) as session:
        assert session.play(0, max_frames=5).moves == 5 and session.agent.is_searching


@pytest.mark.slow
def test_an_evaluation_gives_it_no_training_and_no_memory(tmp_path):
    game = TRAPS.save(tmp_path, TRAPPED, Edition.Y2021)
    settings = Settings("practice", "builtin", move_steps=4000, confirm_wins=False)
    run = batch.evaluate([replace(game, levels={3: game.levels[0]})], settings, tmp_path / "out", Cluster(1))
    first, second = run.episodes
    assert first["phase"] == "test" and first["won"] and first["ticks"] == second["ticks"]
    assert labels([run]) == ["practice (true model)"]


@pytest.mark.parametrize(("overrun", "stops"), [(0.01, False), (0.15, True)])
def test_the_explorer_ends_once_a_step_of_the_game_has_outlasted_a_move(tmp_path, overrun, stops):
    def look(copies, frame):
        explorer, calls, try_out = Explorer(copies, frame, np.random.default_rng(0)), [], copies.try_out
        copies.try_out = lambda lines, _, route: calls.append(lines) or try_out(lines, Budget(), route)
        for made in range(2):
            explorer.work(Mock(steps=None, seconds_left=lambda n=made: -overrun if len(calls) > n else 1))
        return len(calls)

    assert opening(TRAPS.save(tmp_path, TRAPPED, Edition.Y2021), "builtin", look) == (1 if stops else 2)
