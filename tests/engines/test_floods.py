"""Games whose sprites multiply or pile up: the engines agree, and work stays within its budget."""

import itertools

import pytest

from spritewise import Action, Agent, Budget, Outcome, Session, SpritewiseError
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.frames import EDITIONS
from spritewise.frames.copies import Route
from tests.rules.simulator.boards import Sketch, play

OLD, NEW = EDITIONS
JAR = {OLD: pytest.mark.gvgai, NEW: pytest.mark.gvgai2021}
ENGINES = [
    (BuiltinEngine, OLD),
    pytest.param(GvgaiEngine, OLD, marks=JAR[OLD]),
    pytest.param(GvgaiEngine, NEW, marks=JAR[NEW]),
]
CLONES = Sketch("b > Passive; p > Immovable", "b p > cloneSprite", "Timeout limit=11", "1 > b p")


def crowd(spawners, killers):
    """A level of 9,900 sprites and some spawners. Each of the killers kills the one victim at tick 0."""
    sketch = Sketch(
        "s > SpawnPoint stype=c; c > Immovable; v > Immovable; k > Immovable; p > Immovable",
        "k p > killAll stype=v; k p > killSprite",
        "Timeout limit=30",
        "1 > k p; 9 > " + "c " * 99,
    )
    return sketch, "A" + "v" + "s" * spawners + "1" * killers + "." * 70 + " " + "9" * 50 + " " + "9" * 50


def until_it_stops(engine, game):
    frames = play(engine, game, "")
    try:
        while not frames[-1].over:
            frames += engine.step(Action.NIL).frames
    except SpritewiseError:
        return frames, "stopped"
    return frames, frames[-1].outcome


CROWDS = pytest.mark.parametrize(
    ("spawners", "killers", "ending", "most"),
    [(3, 0, Outcome.LOST, 9998), (3, 20, Outcome.LOST, 10_017), (5, 0, "stopped", 10_001)],
)


@CROWDS
def test_a_second_kill_makes_room_and_the_26th_refused_birth_stops_the_game(
    spawners, killers, ending, most, tmp_path
):
    sketch, board = crowd(spawners, killers)
    frames, end = until_it_stops(BuiltinEngine(), sketch.save(tmp_path, board, NEW))
    assert (end, len(frames[-1].sprites)) == (ending, most)


@pytest.mark.slow
@JAR[NEW]
@CROWDS
def test_the_engines_agree_at_the_limit_on_sprites(spawners, killers, ending, most, tmp_path):
    sketch, board = crowd(spawners, killers)
    game = sketch.save(tmp_path, board, NEW)
    ours, our_end = until_it_stops(BuiltinEngine(), game)
    with GvgaiEngine(framework=NEW) as jar:
        theirs, their_end = until_it_stops(jar, game)
    assert our_end == their_end == ending and ours == theirs


def test_a_snapshot_keeps_the_frameworks_books():
    sketch, board = crowd(5, 20)
    world = sketch.world(board, framework=NEW)

    def ticks_to_the_stop():
        return next(tick for tick in itertools.count() if world.step(Action.NIL) or world.unfaithful)

    for _ in range(17):
        world.step(Action.NIL)
    kept = world.snapshot()
    ticks = ticks_to_the_stop()
    world.restore(kept)
    assert 0 < ticks_to_the_stop() == ticks


@pytest.mark.parametrize(("engine", "edition"), ENGINES)
def test_a_copy_stops_at_a_flood_and_a_state_that_was_not_kept_gives_nothing(engine, edition, tmp_path):
    class Prober(Agent):
        advances_copies = True

        def begin(self, frame, briefing, budget):
            self.copies, self.results = briefing.copies, []
            self.frames = self.copies.play(bytes(60), Budget())
            assert self.copies.try_out([bytes(1)], Budget.of_ms(0), Route(keep=3)) == []
            self.unkept = (
                self.copies.play([0], Budget(), Route(3)),
                self.copies.try_out([[0]], Budget(), Route(3)),
            )

        def act(self, frame, budget):
            self.results += self.copies.try_out([bytes(60)], Budget())
            return Action.NIL

    game, agent = CLONES.save(tmp_path, "A.1", edition), Prober()
    with Session(game, agent, engine=engine.name, move_steps=10) as session:
        session.play(0)
    assert [len(frame.sprites) for frame in agent.frames] == [2 + 2**tick for tick in range(1, 10)]
    assert [each.steps for each in agent.results] == [*range(10, -1, -1), 0]
    assert {each.outcome for each in agent.results} == {Outcome.LOST} and agent.unkept == ((), [])


@pytest.mark.slow
def test_practice_plays_a_flood_to_its_end(tmp_path):
    with Session(CLONES.save(tmp_path, "A.1"), "practice", engine="builtin", move_steps=200) as session:
        assert session.play(0).frames[-1].tick == 11


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "edition"), ENGINES)
def test_practice_plays_on_when_its_opening_time_has_run_out(engine, edition):
    with Session("vault", "practice", engine=engine.name, framework=edition, move_steps=200) as session:
        begin = session.agent.begin
        session.agent.begin = lambda frame, briefing, _: begin(frame, briefing, Budget.of_ms(0))
        assert session.play(0, max_frames=3).frames[-1].tick == 3
