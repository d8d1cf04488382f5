"""Why an episode ended, and where."""

from dataclasses import replace

import pytest

from spritewise import Trace
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.frames import EDITIONS, Edition
from spritewise.rules.vgdl import class_names
from spritewise.viewing.inspection.ending import ending_of
from tests.rules.simulator.boards import BLOCK, Sketch, play

GONE = "The game is lost when no avatar is left."
TRAP = Sketch(
    "c > Resource; x > Immovable", "c avatar > killSprite; avatar x > killSprite", mapping="b > c x"
)
GOAL = Sketch("g > Door", "g avatar > killSprite", "SpriteCounter stype=g win=True")
CLOCK = Sketch(endings="Timeout limit=2")
RAID = Sketch(
    "h > Immovable; m > Missile orientation=LEFT",
    "h m > killSprite",
    "SpriteCounter stype=h win=False",
)


def played(folder, sketch, row, keys, edition=Edition.Y2015, engine=None):
    game = sketch.save(folder, f"{'w' * len(row)} {row} {'w' * len(row)}", edition)
    frames = play(engine or BuiltinEngine(), game, keys)
    return Trace(game.name, 0, 0, tuple(frames), class_names(game.path)), game


def told(trace, game=None):
    at, sentences, spots = ending_of(trace, game)
    return at, " ".join(sentences), [x // BLOCK for x, _ in spots]


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize(
    ("sketch", "row", "keys", "words", "columns"),
    [
        (TRAP, "wA.bw", ">>", f"The player died at tick 1, on meeting x. {GONE}", [3]),
        (GOAL, "wA.gw", ">>", "At tick 1, avatar met g. The game is won when no g is left.", [3]),
        (CLOCK, "wA..w", "...", "Time ran out: the game is lost at tick 2.", []),
        (RAID, "wAhmw", "..", "At tick 1, h most likely met m. The game is lost when no h is left.", [2]),
        (
            Sketch(rules="avatar EOS > killSprite"),
            "A..",
            "<",
            f"The player died at tick 0, at the edge. {GONE}",
            [0],
        ),
        (GOAL, "wA.gw", ">", "The episode was stopped at tick 1, before the game ended.", []),
        (
            GOAL,
            "wA.gw",
            "." * 2001,
            "Time ran out: the framework ends every game as a loss at tick 2000.",
            [],
        ),
    ],
    ids=["death", "win", "timeout", "count", "edge", "stopped", "last tick"],
)
def test_the_contact_and_the_ending_are_named(sketch, row, keys, words, columns, edition, tmp_path):
    assert told(*played(tmp_path, sketch, row, keys, edition)) == (len(keys) - 1, words, columns)


@pytest.mark.parametrize(
    "edition",
    [
        pytest.param(Edition.Y2015, marks=pytest.mark.gvgai),
        pytest.param(Edition.Y2021, marks=pytest.mark.gvgai2021),
    ],
)
def test_the_real_framework_shows_the_same_death(edition, tmp_path):
    with GvgaiEngine() as engine:
        real = told(*played(tmp_path, TRAP, "wA.bw", ">>", edition, engine))
    assert real == (1, f"The player died at tick 1, on meeting x. {GONE}", [3])


def test_a_contact_that_always_kills_is_blamed_before_one_that_may(tmp_path):
    sketch = replace(TRAP, rules="avatar c > killIfHasMore resource=c limit=5; avatar x > killSprite")
    assert "on meeting x." in told(*played(tmp_path, sketch, "wAbw", ">"))[1]


def test_a_game_that_runs_on_is_decided_by_the_death(tmp_path):
    trace, game = played(tmp_path, replace(TRAP, endings="Timeout limit=5"), "wAxw", "")
    game.path.write_text(game.path.read_text().replace("SpriteCounter stype=avatar win=False", ""))
    game = replace(game, framework=Edition.Y2021)
    trace = replace(trace, frames=tuple(play(BuiltinEngine(), game, ">")))
    words = "The player died at tick 0, on meeting x. Time ran out: the game is lost at tick 5."
    assert told(trace, game) == (0, words, [2])


def test_an_ending_that_counts_hidden_sprites_says_so(tmp_path):
    sketch = replace(GOAL, classes="g > Door hidden=True")
    assert told(*played(tmp_path, sketch, "wAgw", ">", Edition.Y2021))[1].endswith(
        "The game is won when no g is left, counting sprites that no frame shows."
    )


def test_without_events_the_contact_is_a_guess(tmp_path):
    trace, game = played(tmp_path, TRAP, "wAbw", ">")
    mute = replace(trace, frames=tuple(replace(frame, events=frame.events[:0]) for frame in trace.frames))
    assert told(mute, game) == (0, f"The player died at tick 0, most likely on meeting x. {GONE}", [2])


@pytest.mark.parametrize(
    ("sketch", "row", "keys", "words"),
    [
        (TRAP, "wAcbw", ">>", "The player died at tick 1, on meeting x."),
        (RAID, "wAhmw", "..", "The game was lost in the tick in which the count of h went from 1 to 0."),
        (CLOCK, "wA.w", "...", "No count changed, so most likely time ran out: the game was lost at tick 2."),
    ],
)
def test_without_the_game_the_frames_tell_what_they_can(sketch, row, keys, words, tmp_path):
    assert told(played(tmp_path, sketch, row, keys)[0])[1] == words
