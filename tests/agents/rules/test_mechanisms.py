"""The agent finds a first win behind each sort of gate, and then wins a level that it has not seen."""

from dataclasses import replace

import pytest

from spritewise.engines.builtin import BuiltinEngine
from spritewise.frames import Edition
from spritewise.play.session import Session
from tests.rules.simulator.boards import Sketch

TAKE, BARS, WON = "g avatar > killSprite", "avatar d > stepBack", "SpriteCounter stype=g win=True"
GATES = {
    "count": Sketch(
        "g > Door; d > Immovable; o > Immovable; x > Immovable",
        f"{TAKE}; x avatar > killSprite; d avatar > transformIfCount stype=o stypeCount=x leq=0; {BARS}",
        WON,
    ),
    "delay": Sketch(
        "g > Door; d > Immovable; x > Immovable",
        f"{TAKE}; x avatar > addTimer timer=6 ftype=killAll stype=d; x avatar > killSprite; {BARS}",
        WON,
    ),
    "armour": Sketch(
        "g > Door; d > Immovable healthPoints=3; x > Immovable; m > Missile; avatar > ShootAvatar stype=m",
        f"{TAKE}; d m > subtractHealthPoints; m d > killSprite; m wall > killSprite; {BARS}",
        WON,
    ),
    "key": Sketch(
        "g > Door; d > Immovable; x > Resource",
        f"{TAKE}; x avatar > collectResource; d avatar > killIfOtherHasMore resource=x limit=1; {BARS}",
        WON,
    ),
}
BOARDS = ("wwwwwwww wx..w..w w...d.gw w.A.w..w wwwwwwww", "wwwwwwwww wg.w...Aw w..w....w w..d..x.w wwwwwwwww")


class Silent(BuiltinEngine):
    """It sends no events, as the learning track does not."""

    def step(self, action):
        reply = super().step(action)
        return replace(reply, frames=tuple(replace(frame, events=frame.events[:0]) for frame in reply.frames))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gate", "engine"), [*((gate, BuiltinEngine) for gate in GATES), ("count", Silent), ("key", Silent)]
)
def test_a_gate_is_learned_and_passed(gate, engine, tmp_path):
    game = GATES[gate].save(tmp_path, BOARDS[0], Edition.Y2021)
    unseen = game.levels[0].with_name("unseen.txt")
    unseen.write_text(BOARDS[1].replace(" ", "\n"))
    game = replace(game, levels={0: game.levels[0], 3: unseen})
    session = Session(game, engine=engine(), move_steps=1000)
    session.train(300)
    assert session.play(3, max_frames=30).won


def test_training_leaves_a_flood_before_the_framework_would(tmp_path):
    flood = Sketch("g > Door; s > SpawnPoint stype=x; x > Immovable", "", WON)
    game = flood.save(tmp_path, " ".join(["A.g" + "s" * 30] + ["s" * 33] * 9), Edition.Y2021)
    episodes = []
    Session(game, engine="builtin", move_steps=20).train(40, on_episode=episodes.append)
    assert 2000 < max(len(episode.frames[-1].sprites) for episode in episodes) < 3000


def test_what_is_known_to_lose_is_not_cleared(tmp_path):
    rules = "g avatar > killSprite; x avatar > killSprite"
    sketch = Sketch(
        "g > Door; x > Immovable", rules, "SpriteCounter stype=g win=False; Timeout limit=40 win=True"
    )
    game = sketch.save(tmp_path, "wwwwwww wg.A.xw wwwwwww", Edition.Y2021)
    session = Session(game, engine="builtin", move_steps=500)
    assert not session.play(0).won
    guesses = session.learner.belief.guesses(session.first_frame(0), made=())
    assert (f"c{[*session.names.values()].index('g')}",) not in {each.ending.classes for each in guesses}


def trained(sketch, board, tmp_path, frames):
    session = Session(sketch.save(tmp_path, board, Edition.Y2021), engine="builtin", move_steps=500)
    episodes = []
    session.train(frames, on_episode=episodes.append)
    return session, episodes


def test_a_win_that_no_guess_names_is_found_by_setting_records(tmp_path):
    ending = "SpriteCounterMore stype=y limit=9 win=True"
    sketch = Sketch("x > Immovable; y > Immovable", "x avatar > spawn stype=y; avatar x > stepBack", ending)
    _, episodes = trained(
        sketch, "wwwwwwwwwww wA........w w.........w w........xw wwwwwwwwwww", tmp_path, 150
    )
    assert any(episode.won for episode in episodes)


def test_a_hidden_goal_is_found_by_covering_the_ground(tmp_path):
    sketch = Sketch("g > Immovable hidden=True", TAKE, WON)
    board = "wwwwwwwwwwww wA.........w wwwwwwwwww.w w..........w w.wwwwwwwwww w.........gw wwwwwwwwwwww"
    _, episodes = trained(sketch, board, tmp_path, 70)
    assert any(episode.won for episode in episodes)


def test_what_shrugs_off_many_shots_is_worn_down(tmp_path):
    sketch = Sketch(
        "g > Immovable healthPoints=15; m > Missile; avatar > ShootAvatar stype=m",
        "g m > subtractHealthPoints; m g > killSprite; m wall > killSprite; avatar g > stepBack",
        WON,
    )
    session, _ = trained(sketch, "wwwwwww wA...gw w.....w wwwwwww", tmp_path, 200)
    assert session.play(0, max_frames=60).won


def test_with_one_life_it_goes_round_a_stranger_that_other_games_say_may_kill(tmp_path):
    sketch = Sketch("g > Door; x > Immovable", f"{TAKE}; avatar x > killSprite", WON)
    game = sketch.save(tmp_path, "wwwwwww wA.xxgw w..xx.w w..xx.w w.....w wwwwwww", Edition.Y2021)
    wins = [
        Session(game, engine="builtin", move_steps=500, exclude_sources=left_out).play(0).won
        for left_out in ([], ["all"])
    ]
    assert wins == [True, False]


def test_with_one_life_it_counts_on_filling_a_pit(tmp_path):
    rules = f"{TAKE}; avatar x > killSprite; b avatar > bounceForward; b wall > undoAll; x b > killBoth"
    board = "wwwwwwwww w...wwwww w.b.x..gw w..Axwwww wwwwxwwww wwwwxwwww wwwwxwwww wwwwwwwww"
    game = Sketch("g > Door; x > Immovable; b > Passive", rules, WON).save(tmp_path, board, Edition.Y2021)
    assert Session(game, engine="builtin", move_steps=2000).play(0, max_frames=100).won
