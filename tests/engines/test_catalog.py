import pytest

from spritewise.engines.catalog import find_game, own_games, stock_games
from spritewise.errors import SpritewiseError


@pytest.fixture
def folder(tmp_path, monkeypatch):
    games = tmp_path / "jeux [é]"
    games.mkdir()
    for name in ("camelRun", "camelRun_lvl0", "camelrun_lvl10", "camelRun_lvl2", "camelRun2_lvl1", "notes"):
        (games / f"{name}.txt").touch()
    monkeypatch.setenv("GVGAI_GAMES", str(games))
    return games


def test_a_name_in_any_case_or_a_path_gives_the_same_game(folder, monkeypatch):
    (game,) = stock_games()
    assert (game.name, [*game.levels]) == ("camelRun", [0, 2, 10])
    monkeypatch.chdir(folder)
    for typed in ("CAMELRUN", " camelrun ", "camelRun.txt", "./camelRun", folder / "camelRun.txt"):
        assert find_game(typed) == game


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("camelrum", "Did you mean camelRun"),
        ("", "no game called"),
        ("x" * 5000, "no game called"),
        ("~nobody-at-all/game.txt", "no game file"),
        ("{}/camelRun_lvl2.txt", "is a level.*camelRun.txt"),
        ("{}/notes.txt", "no levels.*notes_lvl0.txt"),
        ("{}", "is a folder"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(folder, typed, message):
    with pytest.raises(SpritewiseError, match=message):
        find_game(typed.format(folder))


def test_without_the_framework_only_own_games_are_found(tmp_path, monkeypatch):
    monkeypatch.delenv("GVGAI_GAMES", raising=False)
    monkeypatch.setenv("SPRITEWISE_CACHE", str(tmp_path))
    assert stock_games() == []
    assert find_game("Vault") in own_games()
    with pytest.raises(SpritewiseError, match="spritewise setup"):
        find_game("zelda")
