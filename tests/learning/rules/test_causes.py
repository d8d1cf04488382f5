"""A change is put down to its true cause, and not to chance or a clock."""

import pytest

from spritewise.experiments.strength.claims import claims_chance
from spritewise.frames.frame import CLASS
from spritewise.learning.rules.learner import RuleLearner
from spritewise.rules.vgdl import parse_rules
from tests.learning.rules.games import episode, examined, game, learned, told

WALKER = "avatar > MovingAvatar"
ROOM = "wwwwwwww wA.....w w..l...w w......w wwwwwwww wm...s.w wwwwwwww wddd.ddw wwwwwwww"
STILL = [f"{name} > Immovable" for name in ("lever", "sign", "dry", "flooded")]

GAMES = {
    "every dry becomes flooded": (
        ["moon > Missile orientation=RIGHT"],
        [
            "moon wall > reverseDirection",
            "moon wall > stepBack",
            "sign moon > transformToAll stype=dry stypeTo=flooded",
            "lever avatar > transformToAll stype=flooded stypeTo=dry",
        ],
    ),
    "every dry becomes flooded, and every flooded becomes dry": (
        ["moon > Immovable", "passing > Immovable"],
        [
            f"lever avatar > transformToAll stype={old} stypeTo={new}"
            for old, new in (("dry", "passing"), ("flooded", "dry"), ("passing", "flooded"))
        ]
        + ["avatar lever > stepBack"],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("sentence", GAMES, ids=["tide", "swap"])
def test_it_is_told_and_foreseen(sentence):
    sprites, contacts = GAMES[sentence]
    rules = game([*STILL, *sprites, WALKER], contacts, framework=2021)
    board = ROOM.replace("ddw", "ffw")
    learner = learned(episode(rules, board, 80, seed) for seed in range(6))
    assert sentence in told(learner, rules)
    assert not claims_chance(learner.rules)
    assert not any(each.delay or each.period for each in learner.clauses)
    assert examined(learner, [episode(rules, board.replace("m...s", "m.s.."), 80, 9)])[1] == 0


@pytest.mark.parametrize(("needed", "words"), [(1, "has met bell ("), (3, "has met bell 3 times or more")])
def test_a_counter_that_no_frame_shows_is_written_by_one_rule_and_read_by_another(needed, words):
    sprites = ["bell > Immovable", "gate > Immovable", "open > Immovable", "echo > Immovable hidden=True"]
    contacts = ["bell avatar > spawn stype=echo", "avatar bell > stepBack"]
    contacts += [f"gate avatar > transformIfCount stype=open stypeCount=echo geq={needed}"]
    rules = game([*sprites, WALKER], [*contacts, "avatar gate > stepBack"], framework=2021)
    board, early = "wwwwww wbA.gw wwwwww", "l" * (needed - 1) + "rr"
    learner = RuleLearner()
    plays = (episode(rules, board, early + "r" * knocks + "ll" + "rrr") for knocks in (3, 0, 2, 1))
    learner.restore(learned(plays).dump())
    assert f"it becomes open if the player {words}" in told(learner, rules)
    plays = [episode(rules, "wwwwwww wg.A.bw wwwwwww", "r" * n + "llll") for n in (needed, needed + 1)]
    assert examined(learner, plays)[1] == 0
    text, levels = learner.vgdl({number: name for name, number in rules.numbers().items()})
    copy = parse_rules(text)
    opened = [
        copy.numbers()["open"] in episode(copy, levels[0], keys)[-1].sprites[:, CLASS]
        for keys in (early, early + "llrr")
    ]
    assert opened == [False, True]


@pytest.mark.parametrize("resetter", ["gate", "drain"])
def test_a_hidden_counter_is_spent_or_reset(resetter):
    sprites = [f"{name} > Immovable" for name in ("bell", "gate", "open", "drain")]
    contacts = [
        "bell avatar > spawn stype=echo",
        "gate avatar > transformIfCount stype=open stypeCount=echo geq=1",
    ]
    contacts += ["open avatar > killAll stype=echo"] if resetter == "gate" else []
    contacts += ["drain avatar > killAll stype=echo"] if resetter == "drain" else []
    contacts += ["open avatar > killSprite", "avatar bell gate drain > stepBack"]
    rules = game([*sprites, "echo > Immovable hidden=True", WALKER], contacts, framework=2021)
    board = "wwwwwwww wbAggggw wwdwwwww wwwwwwww"
    learner = learned(episode(rules, board, 30, seed) for seed in range(8))
    assert f"if the player has met bell since it last met {resetter}" in told(learner, rules)
    plays = [episode(rules, "wwwwwww wgggAbw wwwwdww wwwwwww", 30, seed) for seed in range(3)]
    assert examined(learner, plays)[1] == 0


def test_a_pattern_of_two_pairs_foretells_the_third():
    colours = ("red", "green", "blue")
    sprites = [f"{colour}{part}" for colour in colours for part in ("box > Passive", "bay > Immovable")]
    contacts = [f"{colour}box avatar > bounceForward" for colour in colours]
    contacts += [f"{colour}box {colour}bay > killBoth scoreChange=1" for colour in colours]
    mapping = {colour[0]: f"{colour}box" for colour in colours} | {c[0].upper(): f"{c}bay" for c in colours}
    rules = game([*sprites, WALKER], contacts, mapping=mapping)
    learner = learned(episode(rules, f"wwwwwww wA{row}w wwwwwww", "rr") for row in ("r.R.", "g.G.", "b..B"))
    assert examined(learner, [episode(rules, "wwwwww wAb.Bw wwwwww", "rr")])[1] == 0


def test_what_the_avatar_lays_down_is_its_weapon_whatever_its_category():
    rules = game(["mat > Immovable", "avatar > ShootAvatar stype=mat"], [], framework=2021)
    learner = learned(episode(rules, "wwwwww wA...w w....w wwwwww", 30, seed) for seed in range(2))
    assert "it makes mat on USE" in told(learner, rules)
    assert not claims_chance(learner.rules)


def test_a_pile_teaches_what_each_of_its_sprites_gives():
    sprites = ["coin > Resource limit=9", "avatar > MovingAvatar"]
    contacts = ["coin avatar > collectResource scoreChange=2", "coin avatar > killSprite"]
    rules = game(sprites, contacts, mapping={"p": "coin coin coin"})
    learner = learned([episode(rules, "wwwwww wA.pcw wwwwww", "rr.")])
    assert "the player gets +1 coin, scoring +2" in told(learner, rules)


def test_what_a_drifting_avatar_pushes_is_no_missile():
    sprites = ["crate > Passive", "avatar > OngoingAvatar"]
    rules = game(sprites, ["crate avatar > bounceForward", "crate wall > undoAll"], framework=2021)
    learner = learned(
        [episode(rules, "wwwwwwwwwwwwwwww wA.c...........w wwwwwwwwwwwwwwww", "r" + "." * 13)] * 3
    )
    assert examined(learner, [episode(rules, "wwwwwww wA..c.w w.c...w wwwwwww", "r...")])[1] == 0


def test_a_spawner_that_is_spent_at_once_still_has_its_chance():
    sprites = ["gun > SpawnPoint stype=bolt prob=0.5 total=1 cooldown=12", "bolt > Immovable"]
    rules = game([*sprites, "avatar > MovingAvatar"], [], framework=2021)
    board = "wwwwwww wgggggw wgggggw wA....w wwwwwww"
    learner = learned(episode(rules, board, "." * 80, seed) for seed in range(4))
    gun = learner.rules.classes[rules.numbers()["gun"]]
    assert (gun.cooldown, gun.total) == (12, 1)
    assert 0.35 < gun.prob < 0.65
