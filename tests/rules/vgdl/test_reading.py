"""Game and level files as people write them, and what each fault is called."""

import pytest

from spritewise.engines.catalog import stock_games
from spritewise.errors import SpritewiseError
from spritewise.frames import EDITIONS
from spritewise.rules.model import Contact, Ending, Level, SpriteClass
from spritewise.rules.ontology import Avatar, Behaviour, Direction, Effect, Termination
from spritewise.rules.vgdl import class_names, parse_level, parse_rules, read_level, read_rules, stock_texts

GAME = """BasicGame
    SpriteSet
        goal > Door
        truck > Missile speed=0.5
            slow > orientation=LEFT
            fast > speed=1 orientation=RIGHT
        coin > Resource
    LevelMapping
        g > goal
        s > slow coin
    InteractionSet
        avatar wall > stepBack
        goal avatar > killSprite scoreChange=2
        truck EOS > wrapAround
    TerminationSet
        SpriteCounter stype=goal win=True
"""
LEVEL = "wwww\nwAsg\nwwww\n"


@pytest.fixture
def saved(tmp_path):
    def save(game=GAME, level=LEVEL):
        paths = tmp_path / "game.txt", tmp_path / "game_lvl0.txt"
        for path, text in zip(paths, (game, level), strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return paths

    return save


def test_a_game_is_read_with_its_defaults_and_inheritance():
    rules = parse_rules(GAME)
    assert rules.classes[:2] == (
        SpriteClass("wall", Behaviour.IMMOVABLE),
        SpriteClass("avatar", Avatar.MOVING),
    )
    assert rules.classes[4] == SpriteClass(
        "slow", Behaviour.MISSILE, "truck", 0.5, orientation=Direction.LEFT
    )
    assert rules.classes[5].speed == 1
    assert rules.contacts[1] == Contact("goal", "avatar", Effect.KILL_SPRITE, score=2)
    assert rules.endings == (Ending(Termination.SPRITE_COUNTER, ("goal",), 0, True),)
    assert parse_level("As\n.g", rules) == Level(2, 2, ((1, 0, 0), (4, 1, 0), (6, 1, 0), (2, 1, 1)))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GAME,
        GAME.replace("\n", "\r\n"),
        GAME.replace("\n", "\r"),
        GAME.replace("\n", "  \n\n#\n"),
        GAME.replace("    ", "\t"),
        GAME.replace(" ", "\u00a0"),
        GAME.replace("=", " = ").replace(" > ", ">"),
        GAME.replace("        goal avatar", "              goal avatar"),
        GAME.replace("        goal avatar", "\tgoal avatar"),
        GAME.replace("InteractionSet", "interactionset:"),
        GAME.replace("killSprite scoreChange", "KILLSPRITE scorechange").replace("LEFT", "left"),
        GAME.replace("avatar wall", "Avatar WALL").replace("EOS", "eos").replace("=goal", "=Goal"),
        GAME.replace("Door", "Door # caf\u00e9").encode("cp1252"),
        "BasicGame\n" + GAME[GAME.index("    LevelMapping") :] + GAME[10 : GAME.index("    LevelMapping")],
    ],
    ids=lambda text: "",
)
@pytest.mark.parametrize("framework", EDITIONS)
def test_an_untidy_game_is_the_clean_one_on_both_engines(saved, text, framework):
    clean = stock_texts(*saved(), framework)
    assert read_rules(saved(text)[0], framework) == parse_rules(GAME, framework=framework)
    assert stock_texts(*saved(text), framework) == clean


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LEVEL,
        LEVEL.replace("\n", "\r\n"),
        LEVEL.replace("\n", "  \n"),
        LEVEL.rstrip(),
        "\n" + LEVEL + "\n\n",
        "  \n" + LEVEL + " \n",
    ],
    ids=repr,
)
def test_an_untidy_level_is_the_clean_one_on_both_engines(saved, text):
    rules = parse_rules(GAME)
    assert read_level(saved(level=text)[1], rules) == parse_level(LEVEL, rules)
    assert stock_texts(*saved(level=text))[1] == LEVEL


def test_empty_and_short_rows_inside_a_level_count():
    assert parse_level("   \n\n A\n\tg\n   \n", parse_rules(GAME)) == Level(3, 5, ((1, 1, 2), (2, 1, 3)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BasicGame", "", "line 2: a game file starts with"),
        ("LevelMapping", "LevelMaping", "line 8: .*Did you mean 'LevelMapping'"),
        ("goal > Door", "goal Door", "line 3: expected 'name > Behaviour'"),
        ("            fast", "\t\t\tfast", "line 6: .*tabs and spaces"),
        ("        coin", "  coin", "line 7: .*indented further"),
        ("slow >", "truck >", "line 5: 'truck' is declared inside itself"),
        ("speed=0.5", "speed=0,5", "line 4: speed must be a number"),
        ("speed=0.5", "speed=nan", "line 4: speed must be a number"),
        ("speed=0.5", "speed=0.5 speed=1", "line 4: speed is given twice"),
        ("speed=0.5", "speed", "line 4: expected name=value"),
        ("LEFT", "WEST", "line 5: orientation must be UP"),
        ("> Door", "> SpawnPoint", "line 3: SpawnPoint needs stype"),
        ("g > goal", "go > goal", "line 9: a mapping starts with one character"),
        ("avatar wall", "avatr wall", "line 12: no class is named 'avatr'. Did you mean 'avatar'"),
        ("avatar wall", "avatar", "line 12: a rule names two classes"),
        ("> stepBack", ">", "line 12: the rule has no effect"),
        ("stepBack", "changeResource resource=coins", "line 12: no class is named 'coins'"),
        ("scoreChange=2", "scoreChange=0.5", "line 13: scoreChange must be a whole number"),
        ("scoreChange", "scoreChnge", "line 13: unknown parameter 'scoreChnge'. Did you mean"),
        ("truck EOS", "EOS TIME", "line 14: a rule names at least one class"),
        ("stepBack", "stepBak", "line 12: GVG-AI has no effect called 'stepBak'. Did you mean 'stepBack'"),
        ("> Door", "> PathChaser stype=coin", "line 3: 'goal' finds paths, so say what blocks them"),
        ("> Door", "> SpawnPoint stype=coin cooldown=0", "line 3: a spawner's cooldown is at least 1"),
        ("> Door", "> Spreader hidden=True", "line 3: 'goal' makes its own class, which crashes"),
        ("> Door", "> Portal stype=coin,goal", "line 3: stype of Portal must be one class"),
        ("truck EOS > wrapAround", "truck TIME > killSprite repeating=True", "line 14: .* needs timer="),
        ("stype=goal", "stype=gold", "line 16: no class is named 'gold'"),
        ("win=True", "win=yes", "line 16: win must be True or False"),
    ],
)
def test_a_fault_is_named_with_its_line_on_both_engines(saved, old, new, message):
    game, level = saved(GAME.replace(old, new))
    for read in (lambda: read_rules(game), lambda: stock_texts(game, level)):
        with pytest.raises(SpritewiseError, match=f"game.txt, {message}"):
            read()


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("Door", "Walker", 3),
        ("> Door", "> Door physicstype=CONT", 3),
        ("stepBack", "wallBounce", 12),
    ],
)
def test_other_constructs_are_refused_here_and_left_to_a_framework(saved, old, new, line):
    game, level = saved(GAME.replace(old, new))
    word = new.rpartition("=")[2]
    with pytest.raises(
        SpritewiseError, match=f"line {line}: Spritewise's simulator has no continuous physics .'{word}'"
    ):
        read_rules(game)
    assert word in stock_texts(game, level)[0]
    assert class_names(game)[2] == "goal"


def test_what_cannot_matter_still_loads():
    text = GAME.replace("    LevelMapping\n", "        belt > Walker\n    LevelMapping\n        z > zombie\n")
    rules = parse_rules(text.replace("truck EOS", "boulder wall"))
    assert parse_level(LEVEL, rules) == parse_level(LEVEL, parse_rules(GAME))
    with pytest.raises(SpritewiseError, match="line 2: 'z' places 'zombie'"):
        parse_level("A\nz", rules)


def test_a_class_without_a_behaviour_borrows_that_of_the_one_above():
    assert (
        parse_rules(GAME.replace("goal > Door", "gate > Door\n        goal >")).classes[3].behaviour
        is Behaviour.DOOR
    )


def test_an_unplaced_group_may_follow_a_class_that_needs_a_target():
    group = "hole > Portal stype=goal\n        avatar >\n            hero > MovingAvatar\n        coin >"
    rules = parse_rules(GAME.replace("coin >", group).replace("g > goal", "g > goal\n        H > hero"))
    assert len(parse_level("Hg", rules).sprites) == 2
    with pytest.raises(SpritewiseError, match="'A' places 'avatar', which has no behaviour"):
        parse_level("Ag", rules)


def test_a_parents_behaviour_is_spelt_out_for_the_framework(saved):
    game, _ = stock_texts(*saved(GAME.replace("slow >", "slow > Door")))
    assert "fast > Missile" in game


def test_a_rule_may_name_several_second_classes():
    contacts = parse_rules(GAME.replace("avatar wall", "avatar wall truck")).contacts
    assert [contact.second for contact in contacts[:2]] == ["wall", "truck"]


def test_the_framework_gets_one_byte_a_cell(saved):
    game, level = stock_texts(*saved(GAME.replace("g >", "\U0001f6aa >"), "A\u00b7\U0001f6aa"))
    assert level == "A .\n" and ". > goal" in game


@pytest.mark.parametrize(
    ("level", "message"),
    [
        ("", "the file is empty"),
        ("wsg", "no avatar. Place one with 'A'"),
        ("wA\nAg", "line 2: two avatars: one in column 1, and one on line 1, column 2"),
        ("ww\nwAg", "line 2: this row has 3 cells"),
        (LEVEL.encode("utf-16"), "line 1: this is not UTF-8"),
        ("A" + "w" * 600 + "\nw" * 600, "601 by 601 cells"),
        ("A" + "s" * 127 + ("\n" + "s" * 128) * 127, "the framework's limit of 10,001 sprites"),
        ("A" + "\n" * 300_000, "limit of 256 KiB"),
    ],
    ids=lambda value: "" if len(value) > 40 else None,
)
def test_a_faulty_level_is_refused_on_both_engines(saved, level, message):
    paths = saved(level=level)
    for read in (lambda: read_level(paths[1], parse_rules(GAME)), lambda: stock_texts(*paths)):
        with pytest.raises(SpritewiseError, match=f"game_lvl0.txt.*{message}"):
            read()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("goal >", "".join(f"c{n} > Door\n        " for n in range(70)) + "goal >", "63 classes"),
        ("truck EOS > wrapAround", "truck wall > stepBack\n" * 1001, "1,000 rules"),
        ("truck EOS > wrapAround", "truck wall > stepBack\n" * 5000, "2,000 lines"),
        ("g > goal", "g >" + " goal" * 300, "1,000 characters"),
    ],
    ids=["classes", "rules", "lines", "line"],
)
def test_a_game_past_a_limit_is_refused(old, new, message):
    with pytest.raises(SpritewiseError, match=f"limit of {message}"):
        parse_rules(GAME.replace(old, new))


def test_all_the_faults_of_a_file_come_at_once():
    text = (
        GAME.replace("stepBack", "nothing")
        .replace("killSprite", "changeScore")
        .replace("win=", "bonus=1 win=")
    )
    with pytest.raises(SpritewiseError) as refusal:
        parse_rules(text.replace("speed=0.5", "speed=fast"))
    lines = str(refusal.value).splitlines()
    assert [line.split(":")[0][-7:].strip() for line in lines] == ["line 4", "line 12", "line 13", "line 16"]
    assert all("py-vgdl" in line for line in lines[1:])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("> Door", "> Door hidden=True"),
        ("killSprite", "killBoth"),
        ("truck EOS", "EOS truck"),
        ("truck EOS", "TIME truck"),
        ("SpriteCounter", "SpriteCounterMore"),
        ("BasicGame", "BasicGame obs=wall"),
    ],
)
def test_what_2015_cannot_read_makes_a_2021_game(old, new):
    assert parse_rules(GAME).framework == 2015 and parse_rules(GAME.replace(old, new)).framework == 2021
    with pytest.raises(SpritewiseError, match="came with GVG-AI 2021"):
        parse_rules(GAME.replace(old, new), framework=2015)


@pytest.mark.parametrize("framework", [2015, 2021])
def test_what_only_affects_drawing_is_accepted(framework):
    text = GAME.replace("Door", "Door autotiling=True frameRate=8 orientedImg=a/b img=x img=y")
    rules = parse_rules(text.replace("BasicGame", "BasicGame key_handler=Pulse"), framework=framework)
    assert rules.classes[2].traits(framework) == parse_rules(GAME).classes[2].traits(framework)


@pytest.mark.parametrize(
    "new", ["goal ghost > killSprite", "goal avatar > spawnIfHasMore stype=coin resource=null"]
)
def test_an_undefined_name_that_2015_passes_over_is_refused_under_2021(new):
    text = GAME.replace("goal avatar > killSprite", new)
    assert len(parse_rules(text).contacts) == 3
    with pytest.raises(SpritewiseError, match="line 13: no class is named"):
        parse_rules(text, framework=2021)


def test_the_editions_differ_on_whose_behaviour_counts():
    text = GAME.replace("slow >", "slow > Door")
    assert parse_rules(text, framework=2015).classes[4].behaviour is Behaviour.DOOR
    assert parse_rules(text, framework=2021).classes[4].behaviour is Behaviour.MISSILE


def test_the_framework_is_not_given_the_parameters_of_other_words(saved):
    game, _ = stock_texts(
        *saved(GAME.replace("stepBack", "stepBack limit=2").replace("Door", "Door total=1"))
    )
    assert "limit=2" not in game and "total" not in game


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SpritewiseError, match=r"Cannot read .*nothing\.txt"):
        read_rules(tmp_path / "nothing.txt")


@pytest.mark.gvgai
def test_the_stock_levels_keep_their_size_and_meaning():
    for game in stock_games(2015):
        rules = read_rules(game.path)
        for path in game.levels.values():
            level, rows = read_level(path, rules), path.read_text().splitlines()
            assert (level.columns, level.rows) == (len(rows[0]), len(rows)), path
        game_text, level_text = stock_texts(game.path, path)
        assert (parse_rules(game_text), parse_level(level_text, rules)) == (rules, level)
