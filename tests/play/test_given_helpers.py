"""What an export says with helper classes is read back as the rule that it was."""

import logging
from dataclasses import replace

import pytest

from spritewise.engines.catalog import find_game
from spritewise.errors import SpritewiseError
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER
from spritewise.learning.rules.learner import RuleLearner
from spritewise.learning.rules.theory.clauses import SECOND, among, clause, every
from spritewise.learning.rules.theory.endings import Meeting
from spritewise.learning.rules.theory.given import Given
from spritewise.play.given.reader import read_given
from spritewise.rules.model import ANYWHERE, TIME
from spritewise.rules.ontology.primitives import How, Op, Step
from spritewise.rules.vgdl import class_names
from spritewise.rules.vgdl.source import Source

GAME = """BasicGame
  SpriteSet
    wall > Immovable
    avatar > MovingAvatar
    bell > Immovable
    gate > Immovable
    open > Immovable
    coin > Resource limit=5
    dog > Passive
  LevelMapping
    b > bell gate open coin dog
"""
BELL, GATE, OPEN, COIN, DOG = "c2", "c3", "c4", "c5", "c6"
GOES, OPENS, SCORES = Step(Op.REMOVE), Step(Op.BECOME, kind=OPEN), Step(Op.SCORE, amount=2)
RICH = Step(Op.HOLDS, SECOND, counter=COIN, low=3)
SWAP = [every(GATE, Op.BECOME, kind=OPEN), every(OPEN, Op.BECOME, kind=GATE)]
RULES = {
    "points": [clause(PLAYER, BELL, [SCORES])],
    "count": [clause(GATE, PLAYER, [OPENS, SCORES], period=3)],
    "ground": [clause(GATE, ANYWHERE, [OPENS], period=30)],
    "flag": [clause(PLAYER, DOG, [GOES], [Step(Op.TOUCHES, how=How.NOT, among=among(BELL))])],
    "token": [clause(GATE, PLAYER, [OPENS, Step(Op.REMOVE, SECOND)], [RICH])],
    "token, counting": [clause(GATE, PLAYER, [GOES], [Step(Op.COUNTS, among=among(DOG), high=0), RICH])],
    "token, delayed": [clause(BELL, PLAYER, [every(GATE, Op.REMOVE)], [RICH], delay=20)],
    "token, by chance": [clause(GATE, DOG, [GOES], [Step(Op.LUCKY, prob=0.5)])],
    "token, recalled": [
        clause(GATE, PLAYER, [OPENS], [Step(Op.HOLDS, counter=BELL, among=among(PLAYER), low=3)])
    ],
    "passing": [clause(BELL, PLAYER, SWAP)],
    "passing, by the clock": [clause(BELL, TIME, SWAP, period=10)],
    "next_": [clause(GATE, PLAYER, [OPENS]), clause(OPEN, PLAYER, [Step(Op.BECOME, kind=GATE)])],
    "_2": [
        clause(DOG, BELL, [Step(Op.TURN_BACK)]),
        clause(DOG, GATE, [GOES]),
        clause(DOG, BELL, [Step(Op.GO_BACK)]),
    ],
    "any_": [clause(BELL, PLAYER, [Step(Op.BECOME, among=among(GATE, OPEN))])],
}


def game_in(folder, framework=2021):
    (folder / "yard.txt").write_text(GAME)
    (folder / "yard_lvl0.txt").write_text("wAb\n")
    return find_game(folder / "yard.txt", framework)


def read(text, game):
    return read_given(Source("mine.txt", text), game)


def exported(learned, game):
    learner = RuleLearner()
    learner.start_from(learned)
    return learner.vgdl(class_names(game.path))[0]


def export_of(game, **rules):
    start = read(GAME, game)
    given = Given(classes=start.given.classes, **rules)
    start.tallies.most_held.reach(5, 0)
    return exported(replace(start, theory=given.theory(), given=given), game)


@pytest.mark.parametrize("helper", RULES)
def test_a_rule_comes_back_as_it_was(tmp_path, helper):
    game = game_in(tmp_path)
    text = export_of(game, clauses=tuple(RULES[helper]))
    assert helper.partition(",")[0] in text
    assert [*map(vars_of, read(text, game).given.clauses)] == [*map(vars_of, RULES[helper])]


def vars_of(each):
    each = each.flipped() if each.first > each.second != TIME and each.second != ANYWHERE else each
    return each.pair, each.effects, {*each.guards}, each.delay, each.period


def test_tokens_of_2015_come_back(tmp_path):
    game = game_in(tmp_path, 2015)
    rules = (clause(GATE, PLAYER, [OPENS], [RICH]),)
    assert [*map(vars_of, read(export_of(game, clauses=rules), game).given.clauses)] == [vars_of(rules[0])]


def test_an_edit_to_a_helper_s_rule_counts(tmp_path):
    game = game_in(tmp_path)
    text = export_of(game, clauses=tuple(RULES["count"])).replace("limit=3", "limit=8")
    assert [each.period for each in read(text, game).given.clauses] == [8]


def test_a_meeting_that_ends_the_game_comes_back(tmp_path):
    game, win = game_in(tmp_path), Meeting(PLAYER, BELL, True)
    text = export_of(game, endings=(win,))
    given = read(text, game).given
    assert "victory" in text
    assert win in given.endings
    assert not given.clauses


def test_a_hunted_group_comes_back(tmp_path):
    game = game_in(tmp_path)
    text = "BasicGame\n SpriteSet\n  dog > Chaser stype=prey\n"
    text += "  prey >\n   avatar > MovingAvatar\n   bell > Passive"
    given = read(exported(read(text, game), game), game).given
    assert {*given.kin} == {PLAYER, BELL}
    assert [each.stype for each in given.classes if each.name == DOG] == [KIN]


def test_a_helper_put_to_another_use_is_refused(tmp_path):
    game = game_in(tmp_path)
    text = export_of(game, clauses=tuple(RULES["points"])) + "InteractionSet\n dog points8 > killSprite\n"
    with pytest.raises(SpritewiseError, match="the helper class 'points8' is not used as an export uses it"):
        read(text, game)


def test_a_shield_becomes_a_guard(tmp_path):
    rules = "InteractionSet\n avatar bell > shieldFrom stype=dog ftype=killSprite\n avatar dog > killSprite"
    assert read(GAME + rules, game_in(tmp_path)).given.clauses == tuple(RULES["flag"])


def test_what_the_learner_cannot_hold_is_named(tmp_path, caplog):
    text = GAME.replace("bell > Immovable", "bell > Immovable hidden=True")
    with caplog.at_level(logging.WARNING, "spritewise"):
        given = read(
            text + "  TerminationSet\n    SpriteCounter stype=bell win=True", game_in(tmp_path)
        ).given
    assert caplog.messages == [
        "mine.txt, line 13 is left to be learned: it counts sprites that no frame shows."
    ]
    assert not given.endings
