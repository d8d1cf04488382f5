"""The search that proves a level winnable or not."""

import numpy as np
import pytest

from spritewise.frames import EDITIONS, Action, Edition, Outcome
from spritewise.frames.frame import CLASS
from spritewise.rules.simulator.exhaustive import Finding, solve
from spritewise.rules.vgdl import parse_level, parse_rules
from tests.rules.simulator.boards import Sketch

GOAL = "SpriteCounter stype=g win=True"
BOXES = Sketch(
    "b > Passive; g > Immovable",
    "b avatar > bounceForward; b wall > undoAll; b b > undoAll; g b > killSprite",
    GOAL,
)
MAZE = Sketch("g > Door", "g avatar > killSprite", GOAL)


def solved(sketch, board, edition=Edition.Y2015, **limits):
    rules = parse_rules(sketch.text, framework=edition)
    return solve(rules, parse_level(board.replace(" ", "\n"), rules), **limits)


def shortest_win(sketch, board, edition):
    """By frames alone, which show all the state of such a game."""
    world, seen = sketch.world(board, framework=edition), set()
    layer, moves = [world.snapshot()], 0
    while layer:
        following, moves = [], moves + 1
        for state in layer:
            for action in list(Action)[1:5]:
                world.restore(state)
                world.step(action)
                frame = world.frame()
                if frame.outcome is Outcome.WON:
                    return moves
                if (key := frame.sprites[:, CLASS:].tobytes()) not in seen:
                    seen.add(key)
                    following.append(world.snapshot())
        layer = following
    return None


@pytest.mark.parametrize("edition", EDITIONS)
def test_it_agrees_with_a_plain_search_on_drawn_puzzles(edition):
    random, findings = np.random.default_rng(0), set()
    for _ in range(25):
        rows = random.permutation([*"Abbgw" + "." * 11]).reshape(4, 4)
        board = " ".join(["wwwwww", *(f"w{''.join(row)}w" for row in rows), "wwwwww"])
        found, moves = solved(BOXES, board, edition), shortest_win(BOXES, board, edition)
        findings.add(found.finding)
        assert (found.finding, found.moves) == (
            (Finding.WINNABLE, moves) if moves else (Finding.UNWINNABLE, found.moves)
        )
    assert len(findings) == 2


def test_a_limit_on_time_counts():
    def within(ticks):
        return solved(
            Sketch(MAZE.classes, MAZE.rules, f"{GOAL}; Timeout limit={ticks} win=False"),
            "wwwwww wA..gw wwwwww",
        )

    assert within(1).finding is Finding.UNWINNABLE and within(2)[::2] == (Finding.WINNABLE, 3)


@pytest.mark.parametrize(
    ("sketch", "moves"),
    [
        (Sketch(MAZE.classes, endings="Timeout limit=40 win=True"), 41),
        (Sketch("g > SpawnPoint stype=f cooldown=9 total=3; f > Flicker limit=1", endings=GOAL), 19),
        (Sketch("g > Flicker limit=30", endings=GOAL), 32),
    ],
)
def test_waiting_is_not_merged_with_the_start(sketch, moves):
    board = "wwwww wAwgw wwwww"
    world = sketch.world(board, framework=Edition.Y2015)
    for _ in range(moves):
        world.step(Action.NIL)
    assert world.frame().outcome is Outcome.WON
    assert solved(sketch, board)[::2] == (Finding.WINNABLE, moves)


def test_hidden_sprites_are_those_of_the_level():
    sketch = Sketch("g > Door; h > Immovable hidden=True", "g avatar > killSprite; avatar h > stepBack", GOAL)
    assert solved(sketch, "wwwww wAhgw wwwww", Edition.Y2021).finding is Finding.UNWINNABLE
    assert solved(sketch, "wwwww whAgw wwwww", Edition.Y2021).finding is Finding.WINNABLE


def test_with_chance_or_too_many_states_nothing_is_claimed():
    roamer = Sketch("g > Door; n > RandomNPC", "n wall > stepBack; g n > killSprite", GOAL)
    assert solved(roamer, "wwwwwww wAwn.gw wwwwwww").finding is Finding.CHANCE
    walled = "wwwwwww wA..wgw wwwwwww"
    assert solved(MAZE, walled).finding is Finding.UNWINNABLE
    assert solved(MAZE, walled, most_states=2).finding is Finding.TOO_LARGE


def test_play_that_the_simulator_cannot_follow_proves_nothing():
    twins = Sketch("g > Door; p > Immovable", "p avatar > transformTo stype=avatar", GOAL)
    assert solved(twins, "wwwwww wApwgw wwwwww").finding is Finding.UNFAITHFUL


def test_ids_tell_states_apart_only_where_they_order_a_class():
    def finding(edition, singleton):
        classes = f"g > Door; s > Flicker limit=2 singleton={singleton}; avatar > ShootAvatar stype=s"
        return solved(
            Sketch(classes, endings=GOAL), "wwwwww wA.wgw wwwwww", edition, most_states=3000
        ).finding

    assert finding(Edition.Y2015, False) is Finding.TOO_LARGE
    assert finding(Edition.Y2015, True) is finding(Edition.Y2021, False) is Finding.UNWINNABLE
