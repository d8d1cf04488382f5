"""Rules in VGDL that a user gives to the learner."""

import json
import re

import pytest

from spritewise import Outcome, Session
from spritewise.engines.catalog import find_game
from spritewise.errors import SpritewiseError
from spritewise.learning.rules.learner import RuleLearner
from spritewise.play.given.reader import read_given
from spritewise.rules.vgdl import class_names, parse_rules
from spritewise.rules.vgdl.source import Source
from tests.cli.test_play import records, run
from tests.learning.rules.games import episode, examined, learned

VAULT = find_game("vault")
TRUE, NAMES = VAULT.path.read_text(), class_names(VAULT.path)
TOUR = ("wwwwwwwww wA*k.*.Dw wwwwwwwww w-......w wwwwwwwww", "urrrrrr")
QUICK = ("--engine", "builtin", "--move-steps", "200")
FEW = """BasicGame
  InteractionSet
    avatar wall > stepBack
    seeker key > transformTo stype=bearer
    door bearer > killSprite
  TerminationSet
    SpriteCounter stype=door win=True
"""


def given(text, game=VAULT):
    learner = RuleLearner()
    learner.start_from(read_given(Source("mine.txt", text), game))
    return learner


def edited(old, new):
    assert old in TRUE
    return TRUE.replace(old, new)


def toured(text):
    return learned([episode(parse_rules(TRUE), *TOUR)], given(text))


def reopened(learner):
    twin = RuleLearner()
    twin.restore(json.loads(json.dumps(learner.dump())))
    return twin


@pytest.mark.parametrize("name", ["vault", "quarry", "meteors", "orchard", "fireflies", "hedgemaze"])
def test_the_true_file_predicts_a_game_before_any_frame(name):
    game = find_game(name)
    text = game.path.read_text()
    plays = [episode(parse_rules(text), game.levels[3].read_text().replace(" ", "."), 40, 1)]
    assert examined(given(text, game), plays)[1] == 0


@pytest.mark.parametrize("agent", ["rules", "practice"])
def test_the_true_file_wins_a_test_level_with_no_training(agent):
    with Session("vault", agent, engine="builtin", move_steps=200) as session:
        session.load(VAULT.path)
        assert session.play(3, max_frames=200).frames[-1].outcome is Outcome.WON
        assert session.overturned() == {}
        assert "  The game is won when no door is left (given, seen 1 time)." in session.explain()


def test_rules_with_no_example_outlast_learning_and_saving():
    learner = toured(TRUE)
    lines = reopened(learner).explain(NAMES)
    assert lines == learner.explain(NAMES)
    assert "  When the player meets sentry, it is destroyed, scoring -1 (given)." in lines
    assert "  sentry flies down at 0.25 cells a tick (given)." in lines
    assert "  The game is lost at tick 500 (given)." in lines
    assert set(learner.clauses) == set(learner.given.clauses)


@pytest.mark.parametrize(
    ("old", "new", "rule", "tick"),
    [
        ("scoreChange=1", "scoreChange=7", "When jewel meets the player, it is destroyed, scoring +7", 1),
        (
            "jewel avatar > killSprite scoreChange=1",
            "avatar jewel > stepBack",
            "meets jewel, it is blocked",
            1,
        ),
        (
            "seeker door  > stepBack",
            "avatar jewel > killSprite",
            "When the player meets jewel, it is dest",
            1,
        ),
        ("speed=0.25", "speed=0.5", "pacer flies right at 0.5 cells a tick", 1),
        ("MovingAvatar", "HorizontalAvatar speed=2", "seeker slides left and right at 2 cells a tick", 1),
        ("stype=door limit=0 win=True", "stype=key win=True", "The game is won when no key is left", 2),
        ("limit=0 win=True", "limit=0 win=False", "The game is lost when no door is left", 6),
        ("limit=500", "limit=4", "The game is lost at tick 4", 4),
    ],
)
def test_a_wrong_rule_is_overturned_where_it_first_fails(old, new, rule, tick):
    learner = reopened(toured(edited(old, new)))
    overturned = learner.overturned(NAMES)
    (words,) = (each for each in overturned if rule in each)
    assert overturned[words] == f"contradicted at tick {tick} of level 0"
    assert all("bearer slides" in each for each in overturned if each != words)
    lines = learner.explain(NAMES)
    assert f"  {words} ({overturned[words]})." in lines[lines.index("Given, but overturned") :]
    assert examined(learner, [episode(parse_rules(TRUE), *TOUR)])[1] == 0
    assert "The game is won when no door is left" in "".join(lines)


def test_a_meeting_that_does_more_than_was_given_overturns_nothing():
    learner = toured(edited("jewel avatar > killSprite scoreChange=1", "jewel avatar > killSprite"))
    assert learner.overturned(NAMES) == {}
    assert set(learner.given.clauses) < set(learner.clauses)
    assert examined(learner, [episode(parse_rules(TRUE), *TOUR)])[1] == 0


def test_a_few_rules_need_no_declarations_and_the_rest_is_learned():
    learner = toured(FEW)
    text = "\n".join(learner.explain(NAMES))
    assert learner.overturned(NAMES) == {}
    assert "When the player meets wall, it is blocked (given, 1 example)." in text
    assert re.search(r"When jewel meets the player, it is destroyed, scoring \+1 \(\d", text)
    assert "pacer flies right at 0.25 cells a tick (6 steps seen)." in text


def test_a_group_of_the_game_stands_for_its_members():
    text = "BasicGame\n SpriteSet\n  Guard > RandomNPC\n InteractionSet\n  avatar guard > killSprite"
    lines = "\n".join(given(text).explain(NAMES))
    for name in ("pacer", "sentry"):
        assert f"{name} wanders at random at 1 cell a tick" in lines
        assert f"When the player meets {name}, it is destroyed (given)." in lines


def test_only_a_whole_game_rules_out_what_other_games_suggest(tmp_path):
    rules = TRUE.replace("avatar wall  > stepBack", "")
    (tmp_path / "whole.txt").write_text(rules)
    (tmp_path / "part.txt").write_text(re.sub(r"LevelMapping.*(?=InteractionSet)", "", rules, flags=re.S))
    with Session("vault", engine="builtin", move_steps=20) as session:
        for name, assumes in (("whole.txt", False), ("part.txt", True)):
            session.load(tmp_path / name)
            session.play(0, max_frames=1)
            assert bool(session.learner.belief.assumed) == assumes


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("door bearer", "dor bearer", "line 5: vault has no class named 'dor'. Did you mean 'door'?"),
        ("stype=door", "stype=ghost", "line 7: vault has no class named 'ghost'."),
        ("  Inter", "  SpriteSet\n    flag > Immovable\n  Inter", "line 3: vault has no class named 'flag'."),
        ("  Inter", "  SpriteSet\n    key > MovingAvatar\n  Inter", "'key' is no form of the avatar."),
        ("  Inter", "  SpriteSet\n    pacer > Misile\n  Inter", "no behaviour called 'Misile'."),
        ("killSprite", "killBoth", "line 5: the effect 'killBoth' came with GVG-AI 2021."),
        ("BasicGame\n", "", "line 1: a game file starts with the word BasicGame."),
        (FEW, "BasicGame", "it gives no rule."),
    ],
)
def test_a_faulty_file_gets_one_message_and_changes_nothing(tmp_path, old, new, message):
    (tmp_path / "mine.txt").write_text(FEW.replace(old, new))
    with Session("vault", engine="builtin") as session:
        session.load(VAULT.path)
        before = session.explain()
        with pytest.raises(SpritewiseError, match=re.escape(message)) as error:
            session.load(tmp_path / "mine.txt")
        assert "\n" not in str(error.value)
        assert session.explain() == before


def test_another_kind_of_agent_refuses_rules():
    with (
        Session("vault", "random", engine="builtin") as session,
        pytest.raises(SpritewiseError, match="VGDL"),
    ):
        session.load(VAULT.path)


def test_play_tells_once_of_an_edit_that_was_wrong(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("play", "vault", *QUICK, "--load", str(VAULT.path), "--save", "first.json")
    run("explain", "first.json", "--vgdl", "learned")
    export = tmp_path / "learned" / "vault.txt"
    export.write_text(export.read_text().replace("scoreChange=2", "scoreChange=9"))
    result = run(
        "play", "vault", *QUICK, "--load", str(export), "--episodes", "2", "--json", "--save", "m.json"
    )
    rule = "When key meets the player, it is destroyed, scoring +9"
    assert [list(record["overturned"]) for record in records(result)] == [[rule], [rule]]
    assert result.stderr.count(f"A given rule is overturned: {rule} (contradicted at tick ") == 1
    assert f"Given, but overturned\n  {rule}" in run("explain", "m.json").stdout
    assert "overturned" not in run("play", "vault", *QUICK, "--load", "m.json").output
