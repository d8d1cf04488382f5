import pytest

from tests.learning.rules.games import episode, game, learned, told

SPRITES = ["apple > Immovable", "berry > Immovable", "core > Immovable", "avatar > MovingAvatar"]
EAT = ["apple avatar > killSprite", "berry avatar > killSprite"]
BOARD = "wwwwwww wa.A.bw wwwwwww"


@pytest.mark.parametrize(
    ("contacts", "ending", "plays", "sentence"),
    [
        (EAT, "SpriteCounter stype=apple win=True", ["rrllll"], "won when no apple is left (seen 1 time)"),
        (EAT, "SpriteCounter stype=berry win=False", ["rr"], "lost when no berry is left"),
        (
            EAT,
            "MultiSpriteCounter stype1=apple stype2=berry win=True",
            ["rrllll", "llrrrr"],
            "won when no apple or berry is left (seen 2 times)",
        ),
        (
            ["apple avatar > transformTo stype=core"],
            "MultiSpriteCounter stype1=core limit=1 win=True",
            ["ll"],
            "won when there is one core",
        ),
        (EAT, "Timeout limit=100 win=True", ["." * 200], "won at tick 100"),
        (
            ["avatar berry > killSprite"],
            "Timeout limit=100",
            ["rr"],
            "lost when the player is gone (seen 1 time)",
        ),
    ],
)
def test_an_ending_is_learned(contacts, ending, plays, sentence):
    rules = game(SPRITES, contacts, [ending])
    board = BOARD if "core" not in ending else "wwwwwww wa.A.aw wwwwwww"
    assert sentence in told(learned(episode(rules, board, moves) for moves in plays), rules)


def test_a_win_condition_grows_when_a_new_level_refutes_it():
    rules = game(SPRITES, EAT, ["MultiSpriteCounter stype1=apple stype2=berry win=True"])
    learner = learned([episode(rules, "wwww wAaw wwww", "r")])
    assert "won when no apple is left" in told(learner, rules)
    learned([episode(rules, BOARD, "ll.")], learner)
    assert "won when no apple or berry is left" in told(learner, rules)


def test_what_was_not_tried_is_listed():
    rules = game(SPRITES, EAT)
    text = told(learned([episode(rules, BOARD, "llu")]), rules)
    assert "No way to win has been found yet." in text
    assert "What happens when the player meets berry." in text


def test_a_timeout_at_an_odd_tick_is_learned_once_it_recurs():
    rules = game(SPRITES, EAT, ["Timeout limit=25 win=True"])
    play = episode(rules, BOARD, "." * 30)
    assert "at tick" not in told(learned([play]), rules)
    assert "won at tick 25 (seen 2 times)" in told(learned([play] * 2), rules)


def test_a_loss_comes_before_a_win_that_held_at_it_too():
    endings = ["SpriteCounter stype=berry win=False", "SpriteCounter stype=apple win=True"]
    rules = game(SPRITES, EAT, endings, {"x": "apple berry"})
    boards = ["wwwww wbAaw wwwww", "wwww wAxw wwww", "wwwww waAbw wwwww"]
    text = told(learned(episode(rules, board, "r") for board in boards), rules)
    assert text.index("lost when no berry") < text.index("won when no apple")


def test_the_shortest_endings_are_found_though_the_win_held_at_a_loss():
    sprites = [*(f"{name} > Immovable" for name in ("tower", "hut", "ruin", "bush")), "avatar > MovingAvatar"]
    contacts = ["tower avatar > killSprite", "hut avatar > transformTo stype=ruin"]
    endings = ["SpriteCounterMore stype=ruin limit=1 win=False", "SpriteCounter stype=tower win=True"]
    rules = game(sprites, contacts, endings, {"x": "tower hut"}, 2021)
    boards = ["wwwww whAtw wwwww", "wwwww wAthw wwwww", "wwwww wAxhb wwwww"]
    text = told(learned(episode(rules, board, "r") for board in boards), rules)
    assert text.index("1 or more of ruin") < text.index("won when no tower is left (seen 2 times)")
