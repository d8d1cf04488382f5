"""Games in which the same moves always do the same."""

import itertools
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from spritewise.frames import Action, Budget
from spritewise.planning import Status
from spritewise.planning.context import Context, Scene
from spritewise.rules.model import Contact, Ending, Level
from spritewise.rules.ontology import Effect, Termination
from spritewise.rules.simulator import World
from tests.planning.toys import game, play, shared_planner, start

MAZE = game(
    "goal > Door; trap > Immovable; coin > Immovable",
    "goal avatar > killSprite; avatar trap > killSprite; coin avatar > killSprite scoreChange=1",
)
PUSHING = game(
    "hole > Immovable; box > Passive",
    "box avatar > bounceForward; box wall > undoAll; box box > undoAll; box hole > killSprite",
    "SpriteCounter stype=box win=True",
)
YARD = "wwwwwwwww w.......w w.b.w.b.w w...A...w w.b.w...w w......hw wwwwwwwww"
CORRIDOR = "wwwwwwww wA....gw wwwwwwww"


def test_walks_straight_to_the_goal():
    played = play(MAZE, CORRIDOR)
    assert played.won
    assert played.actions == [Action.RIGHT] * 5
    assert set(played.statuses) == {Status.FOLLOWING}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from("....wt"), min_size=28, max_size=28))
def test_wins_a_maze_or_proves_that_it_cannot(filling):
    cells = "A" + "".join(filling) + "g"
    rows = [cells[at : at + 6] for at in range(0, 30, 6)]
    regions, _ = ndimage.label([[cell not in "wt" for cell in row] for row in rows])
    played = play(MAZE, " ".join(["w" * 8, *(f"w{row}w" for row in rows), "w" * 8]), moves=30)
    assert played.won == (regions[0, 0] == regions[-1, -1])
    assert played.won or (played.statuses[-1] is Status.EXHAUSTED and not played.last.over)


def test_takes_score_that_costs_no_win():
    played = play(MAZE, "wwwwwwww wc.cA.gw wwwwwwww")
    assert played.won
    assert played.last.score == 2


def test_takes_score_when_no_win_is_left():
    played = play(MAZE, "wwwwwwww wc.A.tgw wwwwwwww", moves=10)
    assert (played.last.score, played.statuses[-1]) == (1, Status.EXHAUSTED)


def test_a_chain_of_needs_takes_little_search():
    rules = game(
        "goal > Door; key > Resource; lock > Immovable; boots > Resource; fire > Immovable",
        """goal avatar > killSprite; key avatar > collectResource; key avatar > killSprite;
        boots avatar > collectResource; boots avatar > killSprite;
        lock avatar > killIfOtherHasMore resource=key limit=1; avatar lock > stepBack;
        avatar fire > killIfHasLess resource=boots limit=0""",
    )
    hall = "w" + "." * 18 + "w"
    board = ["w" * 20, "wkf" + "." * 15 + "bw", "www" + hall[3:], *[hall] * 12, "wA" + hall[2:]]
    board += ["w" * 17 + "lww", "w" * 17 + "gww", "w" * 20]
    played = play(rules, " ".join(board), steps=2500)
    assert played.won
    assert played.statuses[0] is Status.FOLLOWING


def test_carries_its_search_over_while_standing_still():
    played = play(PUSHING, YARD, steps=40)
    waited = played.statuses.count(Status.SEARCHING)
    assert played.won
    assert waited > 3
    assert set(played.actions[:waited]) == {Action.NIL}


def test_keeps_moving_when_it_is_not_patient():
    played = play(MAZE, " ".join(["w" * 40, "wA" + "." * 36 + "gw", "w" * 40]), steps=40, patient=False)
    assert played.won
    assert played.statuses[0] is Status.SEARCHING
    assert Action.NIL not in played.actions


def test_a_box_in_a_corner_ends_all_hope():
    assert play(PUSHING, "wwwww wb..w w.Ahw wwwww", moves=1).statuses == [Status.EXHAUSTED]


@pytest.mark.parametrize("steps", [30, 5000])
def test_times_its_crossing_in_a_world_that_moves_while_it_waits(steps):
    rules = game(
        "goal > Door; saw > Missile orientation=RIGHT speed=0.5",
        "goal avatar > killSprite; avatar saw > killSprite; saw wall > reverseDirection",
    )
    assert play(rules, "wwwwww wA...w ws.s.w w.s.sw wss..w w...gw wwwwww", steps=steps).won


def test_plans_again_after_a_lost_move():
    assert play(PUSHING, YARD, slips=(2, 5)).won


def test_heads_for_the_nearest_of_several_guessed_wins():
    true = game(
        "goal > Door; flag > Immovable; near > Immovable; distant > Immovable", "flag wall > killSprite"
    )
    guesses = [
        Contact("avatar", name, Effect.SPAWN_IF_HAS_MORE, stype="flag") for name in ("distant", "near")
    ]
    rules = replace(
        true,
        contacts=(*true.contacts, *guesses),
        endings=(Ending(Termination.MULTI_SPRITE_COUNTER, ("flag",), limit=1, win=True),),
    )
    assert play(rules, "wwwwwwwwww wd....A.nw wwwwwwwwww").actions == [Action.RIGHT] * 2


def test_searches_no_more_while_its_plan_holds():
    planner, world = shared_planner(), start(MAZE, CORRIDOR)
    planner.set_rules(MAZE)
    hidden = world.starting_hidden(world.frame())
    planner.prepare(world.frame(), hidden, Budget(steps=1000))
    for left in range(5, 0, -1):
        assert planner.plan_length == left
        world.step(planner.choose(world.frame(), hidden, Budget(steps=0)))
    assert world.frame().over


def test_stops_a_fifth_before_the_deadline(monkeypatch):
    milliseconds = itertools.count()
    monkeypatch.setattr("spritewise.planning.budget.perf_counter", lambda: next(milliseconds) / 1000)
    planner = shared_planner()
    planner.set_rules(replace(PUSHING, endings=()))
    world = start(PUSHING, YARD.replace("h", "b"))
    planner.choose(world.frame(), world.starting_hidden(world.frame()), Budget(deadline=0.040))
    assert 28 <= next(milliseconds) <= 34


@pytest.mark.parametrize("budget", [Budget(steps=0), Budget(deadline=0.0)])
def test_stands_still_with_no_budget(budget):
    planner, world = shared_planner(), start(MAZE, CORRIDOR)
    planner.set_rules(MAZE)
    assert planner.choose(world.frame(), world.starting_hidden(world.frame()), budget) is Action.NIL


@pytest.mark.parametrize("elsewhere", [(), (("goal", 4), ("seed", 4))], ids=["alone", "among other births"])
def test_a_wait_is_not_played_on_once_sprites_multiply_on_one_spot(elsewhere):
    rules = game(
        "goal > Door; cell > Missile; seed > Passive; leaf > Flicker",
        "cell goal > cloneSprite; seed goal > spawnIfHasMore resource=null limit=0 stype=leaf",
    )
    world, places = World(rules), (("avatar", 0), ("goal", 2), ("cell", 2), *elsewhere)
    world.start(Level(5, 1, tuple((rules.numbers()[name], x, 0) for name, x in places)))
    context, frame = Context(rules, 0), world.frame()
    context.begin_move(Scene(frame, world.starting_hidden(frame)), Budget(steps=100))
    assert context.play([Action.NIL] * 12) < 8


@pytest.mark.parametrize(
    "board",
    [
        """wwwwwwwwwwwwwww w..b.w..b.wwwww w.......b.wwwww w..A..w.w.wwwww w......b..wwwww
        w....b..b.hh.gw w.b..w....wwwww w.bw...b..wwwww ww.......bwwwww ww........wwwww wwwwwwwwwwwwwww""",
        """wwwwwwwwwwwwwww w.bwb.....wwwww wb........wwwww w...w.b..bwwwww w...b.....wwwww
        w.........hh.gw w..w......wwwww w.b..b.w..wwwww w..A..b.w.wwwww w....w.b.wwwwww wwwwwwwwwwwwwww""",
    ],
    ids=["in line", "with stoppers"],
)
def test_kicked_boulders_are_slid_into_a_row_of_holes(board):
    rules = game(
        "goal > Door; hole > Immovable; boulder > Passive; rolling > Missile;"
        "avatar > OrientedAvatar rotateInPlace=False",
        "rolling boulder > transformTo stype=boulder; goal avatar > killSprite; avatar hole > stepBack;"
        "boulder avatar > transformTo stype=rolling; rolling avatar > attractGaze; avatar rolling > stepBack;"
        "rolling wall > transformTo stype=boulder; boulder wall > undoAll; boulder boulder > undoAll;"
        "hole rolling > killSprite; rolling hole > killSprite",
    )
    assert play(rules, board, steps=3000, moves=200).won
