"""What no frame shows, and what happens far from its cause."""

import json
from dataclasses import replace

import numpy as np
import pytest

from spritewise.frames import Edition, Transition
from spritewise.learning.rules.learner import RuleLearner
from spritewise.rules.vgdl import parse_rules
from tests.learning.rules.games import episode, examined, game, learned, told

NEW = Edition.Y2021
WALKER = "avatar > MovingAvatar"
ROOM = "wwwwwwwwww wA.b.....w w........w w.....d.dw wwwwwwwwww"


def stored(learner):
    twin = RuleLearner()
    twin.restore(json.loads(json.dumps(learner.dump())))
    return twin


def exported(learner, rules):
    return parse_rules(learner.vgdl({number: name for name, number in rules.numbers().items()})[0])


@pytest.mark.parametrize("with_events", [True, False])
@pytest.mark.parametrize(
    ("effect", "sentence"),
    [
        (
            "transformToAll stype=door stypeTo=open",
            "When the player meets button, every door becomes open",
        ),
        ("killAll stype=door", "When the player meets button, every door is destroyed"),
    ],
)
def test_a_switch_is_blamed_for_a_far_door(effect, sentence, with_events):
    classes = ["button > Immovable", "door > Immovable", "open > Immovable", WALKER]
    rules = game(classes, [f"avatar button > {effect}"], framework=NEW)
    plays = [episode(rules, ROOM, moves) for moves in ("ulrrr", "drrrul")]
    if not with_events:
        plays = [[replace(frame, events=frame.events[:0]) for frame in play] for play in plays]
    learner = stored(learned(plays))
    assert sentence in told(learner, rules)
    assert examined(learner, [episode(rules, "wwwwwww wdd.bAw wd....w wwwwwww", "dul.l")])[1] == 0
    assert effect.split()[0] in {contact.effect.value for contact in exported(learner, rules).contacts}


@pytest.mark.parametrize("order", [1, -1], ids=["source first", "source last"])
def test_births_from_a_hidden_source_are_blamed_on_nothing_in_view(order):
    made = [
        "source > SpawnPoint stype=moth cooldown=7 hidden=True",
        "moth > Missile orientation=LEFT cooldown=3",
    ]
    floors = {key: f"floor {name}".strip() for key, name in {".": "", "s": "source", "A": "avatar"}.items()}
    rules = game(["floor > Immovable", *made[::order], WALKER], ["moth wall > killSprite"], (), floors, NEW)
    board = "wwwwwwwww w......sw w.......w w.......w wA......w wwwwwwwww"
    learner = learned([episode(rules, board, "." * 80)])
    text = told(learner, rules)
    assert "it appears with no cause in view (12 births seen)" in text
    assert "makes" not in text
    play = episode(rules, board, "." * 40)
    learner.begin(play[0])
    for transition in map(Transition, play, play[1:]):
        learner.observe(transition)
        assert not learner.surprised


def test_a_win_may_count_a_hidden_source():
    classes = [
        "source > SpawnPoint stype=moth cooldown=9 total=3 hidden=True",
        "moth > Missile orientation=LEFT",
    ]
    ending = "MultiSpriteCounter stype1=source stype2=moth win=True"
    rules = game([*classes, WALKER], ["moth wall > killSprite"], [ending], framework=NEW)
    learner = stored(learned([episode(rules, "wwwwwww w....sw w.....w w.....w wA....w wwwwwww", "." * 40)]))
    assert "won when no moth is left, once no more arrive (seen 1 time)" in told(learner, rules)
    assert not any(ending.win for ending in exported(learner, rules).endings)
    assert "# Left out: The game is won when no class" in learner.vgdl({})[0]


@pytest.mark.parametrize("win", [True, False])
def test_a_meeting_that_makes_a_hidden_sprite_ends_the_game(win):
    classes = ["button > Immovable", "door > Immovable", "token > Immovable hidden=True", WALKER]
    ending = f"MultiSpriteCounter stype1=token limit=1 win={win}"
    rules = game(classes, ["door avatar > spawn stype=token"], [ending], framework=NEW)
    play = episode(rules, ROOM, "urrddrrr")
    learner = stored(learned([play]))
    assert f"{'won' if win else 'lost'} when the player meets door (seen 1 time)" in told(learner, rules)
    copy = exported(learner, rules)
    board = learner.vgdl({number: name for name, number in rules.numbers().items()})[1][0]
    assert [f.outcome for f in episode(copy, board, "urrddrrr")] == [f.outcome for f in play]


@pytest.mark.parametrize(
    ("ending", "sentence"),
    [
        ("SpriteCounter stype=door limit=1 win=True", "won when at most 1 of door are left"),
        ("SpriteCounterMore stype=open limit=2 win=True", "won when there are 2 of open"),
    ],
)
def test_an_ending_on_any_count_is_learned(ending, sentence):
    classes = ["door > Immovable", "open > Immovable", WALKER]
    rules = game(classes, ["door avatar > transformTo stype=open"], [ending], framework=NEW)
    boards = ["wwwwwww wAd.ddw wwwwwww", "wwwwwww wAddddw wwwwwww"]
    plays = [episode(rules, board, "." * wait + "rrrr") for wait, board in zip((3, 0), boards, strict=True)]
    assert sentence in told(learned(plays), rules)


@pytest.mark.parametrize(
    ("effect", "sentence"), [("stepBack", "it is blocked"), ("killSprite", "it is destroyed")]
)
def test_a_hidden_sprite_is_put_where_the_avatar_ran_into_it(effect, sentence):
    rules = game(["pit > Immovable hidden=True", WALKER], [f"avatar pit > {effect}"], framework=NEW)
    play = episode(rules, "wwwwww wA.p.w w....w wwwwww", "urr")
    learner = learned([play])
    assert f"When the player meets pit, {sentence}" in told(learner, rules)
    learner.begin(play[0], 0)
    (pit,) = learner.frame.sprites[~np.isin(learner.frame.sprites[:, 0], play[0].sprites[:, 0])]
    assert (pit[3:] // play[0].block).tolist() == [3, 1]
    assert len(learner.predict(play[0], play[1].last_action).alive) == len(play[0].sprites)


def test_a_lifetime_in_flight_is_learned():
    classes = ["dart > Missile timeToLive=3", "avatar > ShootAvatar stype=dart"]
    rules = game(classes, ["dart wall > killSprite"], framework=NEW)
    board = (
        "wwwwwwwwwwwww w...........w w...........w wA..........w w...........w w...........w wwwwwwwwwwwww"
    )
    learner = learned([episode(rules, board, "x.....x.....rx.....")])
    assert examined(learner, [episode(rules, board, "rrx.....x......")])[1] == 0
    assert "vanishes after about 3 ticks" in told(learner, rules)


def test_a_fuse_that_the_hidden_floor_burns_down_is_learned():
    classes = ["floor > Immovable hidden=True", "avatar > ShootAvatar stype=lit"]
    classes += [f"{name} > Immovable" for name in ("lit", "long", "short")]
    classes += [f"{way} > Missile orientation={way.upper()}" for way in ("up", "down")]
    contacts = ["short floor > spawn stype=up", "short floor > spawn stype=down", "short floor > killSprite"]
    contacts += ["long floor > transformTo stype=short", "lit floor > transformTo stype=long"]
    contacts += ["up wall > killSprite", "down wall > killSprite"]
    rules = game(classes, contacts, (), {".": "floor", "A": "floor avatar"}, NEW)
    board = "wwwwwww w.....w w.....w w.....w wA....w w.....w w.....w w.....w wwwwwww"
    learner = learned([episode(rules, board, "x.......rx.......ux.......dx.......dx.......lx.......")])
    assert "short becomes up and down" in told(learner, rules)
    assert examined(learner, [episode(rules, board, "rrrx.........")])[1] == 0
    copy = exported(learner, rules)
    assert copy.classes[copy.numbers()["short"]].traits(NEW).brood == ("up", "down")


@pytest.mark.parametrize(
    ("rule", "sentence"),
    [
        (
            "avatar TIME > subtractHealthPoints timer=6 repeating=True",
            "Every 6 ticks, the player loses 1 health",
        ),
        ("door TIME > transformTo stype=open timer=14 nextExecution=14", "Every 14 ticks, door becomes open"),
    ],
)
def test_a_clock_is_learned(rule, sentence):
    classes = ["button > Immovable", "door > Immovable", "open > Immovable", f"{WALKER} healthPoints=20"]
    rules = game(classes, [rule], framework=NEW)
    learner = stored(learned([episode(rules, ROOM, 40, seed) for seed in range(2)]))
    assert sentence in told(learner, rules)
    assert examined(learner, [episode(rules, ROOM, 40, 9)])[1] == 0
    assert any(contact.second == "TIME" for contact in exported(learner, rules).contacts)


def test_several_spawners_of_one_class_are_not_taken_for_a_hidden_source():
    guns = [f"{name} > Bomber stype=moth prob=0.4 cooldown=3 speed=0" for name in ("b", "c", "d", "e")]
    classes = [*guns, "moth > Missile orientation=LEFT", WALKER]
    rules = game(classes, ["moth wall > killSprite"], framework=NEW)
    board = "wwwwwwww w.....bw w.....cw w.....dw w.....ew wA.....w wwwwwwww"
    text = told(learned([episode(rules, board, "." * 120)]), rules)
    assert "no cause in view" not in text
    assert text.count("makes moth") == 4
