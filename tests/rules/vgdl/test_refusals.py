"""What the framework plays to an ending is not refused on it, whatever the simulator makes of the game."""

from dataclasses import replace

import pytest

from spritewise import Action, Outcome, SpritewiseError
from spritewise.engines.builtin import BuiltinEngine
from spritewise.engines.gvgai import GvgaiEngine
from spritewise.frames import EDITIONS, Edition, Transition
from spritewise.rules.simulator import Tracker
from spritewise.rules.vgdl import hazards, parse_rules, stock_texts
from tests.rules.simulator.boards import Sketch, play

OLD, NEW = EDITIONS
JAR = {OLD: pytest.mark.gvgai, NEW: pytest.mark.gvgai2021}
PLACED, UNPLACED = "wwwwww wAx.gw w.b..w wwwwww", "wwwwww wA..gw w.b..w wwwwww"


def errand(classes="x > Door", rules="", mapping=""):
    """A game that three steps to the right win."""
    return Sketch(
        f"g > Door; b > Passive; {classes}",
        f"g avatar > killSprite scoreChange=2; {rules}",
        "SpriteCounter stype=g win=True",
        mapping,
    )


# The editions that play it, the game, its board, and what the built-in engine says.
PLAYABLE = [
    (Edition, errand("x > Imovable"), UNPLACED, "no behaviour called 'Imovable'"),
    (Edition, errand("x > ResourcePack"), UNPLACED, "crashes when it creates"),
    (Edition, errand("x > Chaser"), UNPLACED, "Chaser needs stype"),
    (Edition, errand("x > Chaser stype=phantom"), UNPLACED, "no class is named 'phantom'"),
    (Edition, errand("x > Portal stype=phantom"), PLACED, "no class is named 'phantom'"),
    (Edition, errand("x > Door; avatar > ShootAvatar stype=phantom"), PLACED, "no class is named"),
    (Edition, errand("x > SpawnPoint stype=avatar"), UNPLACED, "makes a second avatar"),
    (Edition, errand(rules="x EOS > bounceForward"), PLACED, "needs a second sprite"),
    (Edition, errand(mapping="# > wall"), PLACED, "starts a comment"),
    (Edition, errand("x > SpawnPoint stype=b prob=2"), PLACED, "prob must be a number from 0 to 1"),
    (Edition, errand("x > RandomNPC cooldown=-1"), PLACED, "cooldown must be a whole number from 0"),
    (Edition, errand("x > Resource limit=2000000000"), PLACED, "limit must be a whole number"),
    (Edition, errand("".join(f"c{n} > Door; " for n in range(70)) + "x > Door"), PLACED, "63 classes"),
    (Edition, errand(rules="b wall > stepBack; " * 1001), PLACED, "1,000 rules"),
    (Edition, errand(), "A..g" + "." * 200 + "b", "128 a side"),
    ([OLD], errand(rules="x avatar > transformTo stype=phantom"), UNPLACED, "no class is named"),
    ([OLD], errand("x > SpawnPoint stype=b cooldown=0"), UNPLACED, "cooldown is at least 1"),
    ([OLD], errand("x > Door; idle > LOSChaser stype=g"), PLACED, "came with GVG-AI 2021"),
    ([NEW], errand("x > Spreader"), UNPLACED, "makes its own class"),
    ([NEW], errand("x > Spreader spreadprob=0"), PLACED, "makes its own class"),
    ([NEW], errand("x > SpawnPoint stype=avatar"), PLACED, "makes a second avatar"),
    ([NEW], errand("x > PathChaser stype=g"), UNPLACED, "say what blocks them"),
    ([NEW], errand("x > Door; kin >; - one > Door", "x b > spawn stype=kin"), PLACED, "has no behaviour"),
    ([NEW], errand(rules="x TIME > killBoth"), PLACED, "needs a second sprite"),
    ([NEW], errand(rules="x avatar > addTimer ftype=killSprite timer=1"), PLACED, "no sprites to act on"),
    ([NEW], errand(rules="x avatar > transformToAll stype=b stypeTo=b"), UNPLACED, "runs through"),
    ([NEW], errand("x > BomberRandomMissile stypeMissile=b" + ",b" * 10), UNPLACED, "up to 10 classes"),
]


@pytest.fixture(scope="module")
def jar():
    with GvgaiEngine() as engine:
        yield engine


def each_playable(marked):
    return pytest.mark.parametrize(
        ("edition", "sketch", "board", "cause"),
        [
            pytest.param(edition, *case, id=f"{edition}-{case[2]}", marks=[JAR[edition]] if marked else [])
            for edition in EDITIONS
            for editions, *case in PLAYABLE
            if edition in editions
        ],
    )


@pytest.mark.slow
@each_playable(marked=False)
def test_the_builtin_engine_names_the_cause_and_the_framework_gets_the_game(
    edition, sketch, board, cause, tmp_path
):
    game = sketch.save(tmp_path, board, edition)
    with pytest.raises(SpritewiseError, match=cause):
        BuiltinEngine().start(game, 0, 0)
    assert "g avatar > killSprite scoreChange=2" in stock_texts(game.path, game.levels[0], edition)[0]


@pytest.mark.slow
@each_playable(marked=True)
def test_it_is_played_as_the_framework_plays_the_files_themselves(
    edition, sketch, board, cause, jar, tmp_path
):
    game, log = sketch.save(tmp_path, board, edition), tmp_path / "log"
    log.write_text("0\n" + "ACTION_RIGHT\n" * 3)
    untouched, last = jar.replay(game, 0, log, as_is=True), play(jar, game, ">>>")[-1]
    assert (last.outcome, last.score) == (untouched.outcome, untouched.score) == (Outcome.WON, 2)


@pytest.mark.parametrize(
    ("sketch", "board", "cause"),
    [
        (errand("x > Imovable"), PLACED, "no behaviour called 'Imovable'"),
        (errand("x > Chaser stype=phantom"), PLACED, "no class is named 'phantom'"),
        (errand("x > Spreader"), PLACED, "makes its own class"),
        (errand(mapping="# > wall"), PLACED.replace("w", "#"), "starts a comment"),
        (errand("x > Door; bolt > Missile; avatar > FlakAvatar stype=b ammo=bolts"), PLACED, "mean 'bolt'"),
        (errand(rules="x avatar > addTimer ftype=killAll stype=b repeating=True"), UNPLACED, "needs timer="),
    ],
)
def test_a_sure_crash_a_misreading_and_a_hang_are_refused(sketch, board, cause, tmp_path):
    game = sketch.save(tmp_path, board, NEW)
    with pytest.raises(SpritewiseError, match=rf"sketch.txt, line \d+: .*{cause}"):
        stock_texts(game.path, game.levels[0], NEW)


def test_hazards_are_listed_for_when_the_framework_fails(tmp_path):
    assert hazards(errand().save(tmp_path, PLACED).path) == ""
    risky = errand(rules="x EOS > bounceForward").save(tmp_path, PLACED, OLD)
    assert hazards(risky.path).endswith("line 12: bounceForward needs a second sprite, and EOS is none.")


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_two_player_game_is_called_one(edition, tmp_path):
    duel = Sketch(
        "g > Door; avatar >; - a > MovingAvatar; - b > MovingAvatar",
        "g a > killSprite scoreChange=1,0; g b > killSprite scoreChange=0,1",
        "SpriteCounter stype=g win=True,False",
        header="no_players=2",
    ).save(tmp_path, "a.g.b", edition)
    for read in (lambda: BuiltinEngine().start(duel, 0, 0), lambda: stock_texts(duel.path, duel.levels[0])):
        with pytest.raises(SpritewiseError, match=r"^[^\n]*line 1: this is a two-player game[^\n]*$"):
            read()


def test_one_player_a_repeated_section_and_a_comment_with_an_arrow_change_nothing():
    clean = errand()
    text = replace(clean, header="no_players=1", mapping="# > see below").text
    text = text.replace("    b > Passive", "  SpriteSet\n      b > Passive")
    text = text.replace("    x > Door", "      x > Door").replace(
        "    avatar", "  InteractionSet\n    avatar"
    )
    assert parse_rules(text) == parse_rules(clean.text)


GARDEN = Sketch(
    "plant >; - b > Immovable; - flower > Immovable; - - rose >; - - iris >",
    "b avatar > transformToRandomChild stype=flower scoreChange=1",
    "SpriteCounter stype=b win=True",
)


@pytest.mark.parametrize("engine", ["builtin", pytest.param("jar", marks=JAR[NEW])])
def test_a_draw_of_a_group_changes_nothing_but_scores(engine, request, tmp_path):
    engine = BuiltinEngine() if engine == "builtin" else request.getfixturevalue("jar")
    game, rules = GARDEN.save(tmp_path, "Ab"), parse_rules(GARDEN.text)
    firsts = [play(engine, game, ">", seed)[-1] for seed in range(0, 60_000, 2000)]
    assert {(rules.classes[frame.sprites[-1, 1]].name, frame.outcome, frame.score) for frame in firsts} == {
        ("rose", Outcome.WON, 1),
        ("iris", Outcome.WON, 1),
        ("b", Outcome.PLAYING, 1),
    }


def test_a_tracker_follows_a_draw_of_a_group():
    for seed in range(12):
        world = GARDEN.world("Ab", seed)
        before = world.frame()
        world.step(Action.RIGHT)
        assert Tracker(GARDEN.world("Ab"), before).follow(Transition(before, world.frame())).possible


@JAR[OLD]
def test_a_failure_of_the_framework_comes_with_the_hazards(jar, tmp_path):
    game = errand(rules="x avatar > transformTo stype=phantom").save(tmp_path, PLACED, OLD)
    with pytest.raises(SpritewiseError, match=r"threw .*\n.*line 12: no class is named 'phantom'"):
        play(jar, game, ">")
