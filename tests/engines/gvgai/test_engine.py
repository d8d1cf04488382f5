"""What only the real framework can show."""

import os
import shutil
import signal

import pytest

from spritewise.engines.catalog import find_game, stock_games
from spritewise.engines.gvgai import GvgaiEngine, Result
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Outcome
from tests.engines.gvgai.toy import ends
from tests.engines.test_contract import CORRIDOR, play, write_game

pytestmark = pytest.mark.gvgai


@pytest.fixture(scope="module")
def engine():
    with GvgaiEngine() as running:
        yield running


def test_every_stock_game_loads_and_shows_what_java_holds(engine):
    assert stock_games(2015)
    for game in stock_games(2015):
        frame = engine.start(game, 3, 0)
        engine.begin_moves()
        for action in (Action.RIGHT, Action.DOWN, Action.USE):
            assert frame == engine.true_frame(frame.last_action), game.name
            frame = frame if frame.over else engine.step(action).frames[-1]


def test_an_avatar_off_the_screen_keeps_its_id(engine, tmp_path):
    frames = play(engine, write_game(tmp_path, level="A.g\n"), [Action.LEFT, Action.UP, Action.LEFT])
    assert frames[-1].avatar.tolist() == [0, 1, 0, -2 * frames[0].block, -frames[0].block]
    assert frames[-1] == engine.true_frame(Action.LEFT)


@pytest.mark.parametrize("arcade_machine", [False, True])
def test_a_log_replays_to_the_same_result(engine, tmp_path, arcade_machine):
    log = tmp_path / "log.txt"
    log.write_bytes("\ufeff-7\r\nACTION_NIL\r\n".encode() + b"ACTION_RIGHT\r\n" * 3 + b"\r\n")
    result = engine.replay(write_game(tmp_path), 0, log, arcade_machine=arcade_machine)
    assert result == Result(Outcome.WON, 2.0, 3)


def test_a_short_log_leaves_the_game_undecided(engine, tmp_path):
    (tmp_path / "log.txt").write_text("1\nACTION_RIGHT\n")
    assert engine.replay(write_game(tmp_path), 0, tmp_path / "log.txt") == Result(Outcome.PLAYING, 2.0, 1)


@pytest.mark.parametrize(
    ("text", "message"), [("", "seed"), ("ACTION_UP\n", "seed"), ("1\nACTION_UP\nleft\n", "line 3: 'left'")]
)
def test_a_bad_log_is_refused(engine, tmp_path, text, message):
    (tmp_path / "log.txt").write_text(text)
    with pytest.raises(SpritewiseError, match=message):
        engine.replay(write_game(tmp_path), 0, tmp_path / "log.txt")


def test_a_java_controller_plays_and_shows_every_frame(engine, tmp_path):
    game = write_game(tmp_path, level="wwwww\nwwAgw\nwwwww\n")
    frames = [engine.start_controller(game, 0, 1, "controllers.sampleonesteplookahead.Agent", 5000)]
    engine.begin_moves()
    reply = engine.step(Action.LEFT)
    frames += reply.frames
    assert frames == play(engine, game, [Action.RIGHT])
    assert frames[-1].outcome is Outcome.WON and reply.late_moves == 0 and reply.move_ms > 0


def test_a_java_controller_that_overruns_plays_nil(engine, tmp_path):
    engine.start_controller(write_game(tmp_path), 0, 1, "controllers.sampleonesteplookahead.Agent", 0)
    engine.begin_moves()
    reply = engine.step(Action.RIGHT)
    assert (reply.late_moves, reply.frames[0].last_action) == (1, Action.NIL)


@pytest.mark.parametrize(
    ("name", "message"),
    [("no.Such", "no Java class no.Such"), ("java.lang.String", "not a GVG-AI controller")],
)
def test_a_wrong_controller_is_refused(engine, tmp_path, name, message):
    with pytest.raises(SpritewiseError, match=message):
        engine.start_controller(write_game(tmp_path), 0, 1, name)


def test_the_forward_model_is_timed(engine):
    assert engine.forward_model_rate(find_game("zelda"), 3, seconds=0.005) > 0


def test_a_game_is_lost_once_its_avatar_is_gone(engine, tmp_path):
    game = write_game(tmp_path, CORRIDOR.replace("SpriteCounter stype=avatar limit=0 win=False", ""))
    last = play(engine, game, [Action.LEFT])[-1]
    assert (last.outcome, last.tick, last.score, last.avatar) == (Outcome.LOST, 0, -1, None)


def test_a_seed_that_java_cannot_hold_is_refused(engine, tmp_path):
    with pytest.raises(SpritewiseError, match="seeds from"):
        engine.start(write_game(tmp_path), 0, 2**31)


def test_a_dead_jvm_costs_one_episode(engine, tmp_path):
    game = write_game(tmp_path)
    play(engine, game, [Action.NIL])
    os.kill(engine.pid, signal.SIGKILL)
    with pytest.raises(SpritewiseError, match=r"JVM stopped unexpectedly \(signal 9\)"):
        engine.step(Action.NIL)
    assert play(engine, game, [Action.RIGHT] * 3)[-1].outcome is Outcome.WON


def test_closing_leaves_no_process(tmp_path):
    with GvgaiEngine() as engine:
        play(engine, write_game(tmp_path), [Action.NIL])
    assert ends(engine.pid, 0)


def test_a_window_without_a_display_says_so(tmp_path, monkeypatch):
    if os.uname().sysname != "Linux":
        pytest.skip("only on Linux does DISPLAY decide")
    monkeypatch.delenv("DISPLAY", raising=False)
    with GvgaiEngine(window=True) as engine, pytest.raises(SpritewiseError, match="needs a display"):
        play(engine, write_game(tmp_path), [Action.NIL])


def test_a_damaged_installed_jar_is_refused(tmp_path, monkeypatch):
    monkeypatch.delenv("GVGAI_JAR", raising=False)
    monkeypatch.setenv("SPRITEWISE_CACHE", str(tmp_path))
    (tmp_path / "gvgai-2015").mkdir()
    shutil.copy(__file__, tmp_path / "gvgai-2015" / "gvgai.jar")
    with pytest.raises(SpritewiseError, match=r"damaged.*spritewise setup"):
        GvgaiEngine()
