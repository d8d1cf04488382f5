"""What holds under any rules."""

import pytest

from spritewise.experiments.fidelity.drawn import drawn_game
from spritewise.frames import Action, Budget, Edition, Transition
from spritewise.frames.frame import X
from spritewise.planning import Headway, Planner
from spritewise.planning.config import BUDGET
from spritewise.rules.simulator import Tracker, World
from spritewise.rules.vgdl import read_level, read_rules
from tests.planning.toys import game, play, shared_planner, start


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 140))
def test_gives_available_moves_in_a_game_drawn_from_the_specs(seed, tmp_path):
    drawn = drawn_game(seed, Edition.Y2021 if seed % 4 else Edition.Y2015, tmp_path)
    rules = read_rules(drawn.path, drawn.framework)
    level, world, planner = read_level(drawn.level_path(0), rules), World(rules), shared_planner()
    world.start(level)
    tracker = Tracker(World(rules), world.frame(), level=level)
    planner.set_rules(rules)
    while not (frame := tracker.frame).over and frame.tick < 3:
        action = planner.choose(frame, tracker.hidden, Budget(steps=200))
        assert action in (Action.NIL, *frame.actions)
        world.step(action)
        tracker.follow(Transition(frame, world.frame()))


@pytest.mark.parametrize("mover", ["Missile orientation=LEFT", "RandomNPC"])
def test_keeps_its_deadline_among_thousands_of_movers(mover, monkeypatch):
    rules = game(
        f"goal > Door; mover > {mover} speed=0.2",
        "avatar mover > killSprite; mover EOS > stepBack; goal avatar > killSprite",
    )
    frame = (world := start(rules, " ".join(["m" * 100] * 96 + ["." * 100, "A" + "." * 98 + "g"]))).frame()
    planner = Planner(0)
    planner.set_rules(rules)
    tables = planner._context.tables

    def clock():
        """That of a slow machine, counted from the work done."""
        return tables["work"] / BUDGET.slowest_pace

    monkeypatch.setattr("spritewise.planning.budget.perf_counter", clock)
    for _ in range(3):
        planner.choose(frame, world.starting_hidden(frame), Budget(deadline=0.040))
        assert 0 < clock() < 0.040


def test_many_sprites_left_do_not_count_as_no_path():
    rules = game(
        "coin > Immovable; fly > RandomNPC",
        "coin avatar > killSprite; fly wall > stepBack",
        "SpriteCounter stype=coin win=True",
    )
    play(rules, " ".join(["w" * 64, "wfA" + "c" * 60 + "w", "w" * 64]), steps=300, moves=3)
    assert shared_planner().headway is Headway.NEARER


def test_the_path_starts_with_the_move_though_a_search_from_an_earlier_tick_runs_on():
    rules = game(
        "goal > Door; box > Passive; hole > Immovable; fly > RandomNPC",
        "box avatar > bounceForward; box wall > undoAll; box box > undoAll; box hole > killSprite; "
        "fly wall > stepBack",
        "SpriteCounter stype=box win=True",
    )
    world = start(rules, "wwwwwwwwww wA.....wfw w.b.b..w.w w..b.b.www w.....hwww wwwwwwwwww")
    planner = Planner(0)
    planner.set_rules(rules)
    for tick in range(30):
        frame = world.frame()
        action = planner.choose(frame, world.starting_hidden(frame), Budget(steps=100))
        path = planner.path()
        # Two slips take the avatar off the cell that the search began from.
        world.step(Action.RIGHT if tick in (10, 11) else action)
        assert tick in (10, 11) or path[0] == tuple(world.frame().avatar[X:])
    assert planner.path() == []
