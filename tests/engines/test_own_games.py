"""The six games, and the built-in engine against recordings of them from the real framework.

``recordings/`` holds a win on every level and one random episode of each game. After changing a game, record
it again with ``spritewise play GAME --level N --engine gvgai --agent oracle --record DIR``.
"""

from pathlib import Path

import pytest

from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.catalog import find_game, own_games
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.errors import SpritewiseError
from spritewise.evaluation.suites import ALL
from spritewise.experiments.fidelity.comparison import Agreement
from spritewise.experiments.fidelity.games import played
from spritewise.frames import Outcome
from spritewise.rules.simulator import World
from spritewise.rules.vgdl import read_level, read_rules
from spritewise.storage.trace import read_trace
from tests.rules.simulator.boards import Sketch, play

RECORDINGS = sorted(Path(__file__).with_name("recordings").glob("*.npz"))
WITHOUT_CHANCE = {"hedgemaze", "quarry", "vault"}


def replayed(engine, trace):
    first = engine.start(find_game(trace.game), trace.level, trace.seed)
    return tuple(played(engine, first, [frame.last_action for frame in trace.frames[1:]]))


def test_there_are_six_games_of_five_levels_in_colour():
    games = own_games()
    assert [list(game.levels) for game in games] == [[0, 1, 2, 3, 4]] * 6
    assert not {game.name for game in games} & {name.lower() for name in ALL}
    assert all(kind.color for game in games for kind in read_rules(game.path).classes)


def test_every_level_has_been_won_on_the_framework():
    traces = [read_trace(path) for path in RECORDINGS]
    won = {(t.game, t.level) for t in traces if t.engine == "gvgai" and t.frames[-1].outcome is Outcome.WON}
    assert won == {(game.name, level) for game in own_games() for level in game.levels}


@pytest.mark.slow
@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.stem)
def test_the_simulator_is_true_to_a_recording(path):
    trace = read_trace(path)
    game, agreement = find_game(trace.game), Agreement()
    rules = read_rules(game.path)
    agreement.add(World(rules), read_level(game.levels[trace.level], rules), trace.frames, path.stem)
    assert agreement.mismatches == []
    if trace.game in WITHOUT_CHANCE:
        assert replayed(BuiltinEngine(), trace) == trace.frames
    else:
        assert agreement.possible_transitions == len(trace.frames) - 1


@pytest.mark.gvgai
def test_the_recordings_are_what_the_framework_gives():
    with GvgaiEngine() as engine:
        for trace in map(read_trace, RECORDINGS):
            assert replayed(engine, trace) == trace.frames, (trace.game, trace.level)


@pytest.mark.slow
def test_a_game_that_outgrows_the_engine_is_stopped_and_the_next_plays(tmp_path):
    engine = BuiltinEngine()
    with pytest.raises(SpritewiseError, match=r"sprites past the limit, so GVG-AI gives up\.$"):
        play(engine, Sketch("x > Immovable", "x avatar > cloneSprite repeat=20").save(tmp_path, "Ax"), ">")
    assert play(engine, Sketch().save(tmp_path, "A."), ">")[-1].tick == 1
