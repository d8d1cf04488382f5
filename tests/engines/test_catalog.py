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


@pytest.fixture
def both(tmp_path, monkeypatch):
    for name in ("GVGAI_GAMES", "GVGAI_JAR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SPRITEWISE_CACHE", str(tmp_path))
    for year, name in ((2015, "zelda"), (2021, "zelda"), (2021, "waves")):
        (tmp_path / f"gvgai-{year}/games").mkdir(parents=True, exist_ok=True)
        for file in (name, f"{name}_lvl0"):
            (tmp_path / f"gvgai-{year}/games/{file}.txt").touch()


def test_a_game_is_of_2015_unless_only_2021_has_it_or_2021_is_chosen(both):
    assert [(game.name, game.framework) for game in stock_games()] == [("waves", 2021), ("zelda", 2015)]
    assert [find_game(name).framework for name in ("zelda", "waves", "vault")] == [2015, 2021, 2015]
    assert [find_game(name, 2021).framework for name in ("zelda", "vault")] == [2021, 2021]
    assert find_game("zelda", 2021).path != find_game("zelda").path
    with pytest.raises(SpritewiseError, match=r"waves is a game of GVG-AI 2021\. Use --framework 2021"):
        find_game("waves", 2015)
    with pytest.raises(SpritewiseError, match="no framework 2019"):
        find_game("zelda", 2019)


def test_the_users_own_jar_chooses_the_edition(both, tmp_path, monkeypatch):
    (tmp_path / "core/vgdl").mkdir(parents=True)
    (tmp_path / "core/vgdl/VGDLParser.class").touch()
    monkeypatch.setenv("GVGAI_JAR", str(tmp_path))
    assert [find_game(name).framework for name in ("zelda", "vault")] == [2021, 2021]
    assert find_game("zelda", 2015).framework == 2015


def test_without_the_framework_only_own_games_are_found(tmp_path, monkeypatch):
    monkeypatch.delenv("GVGAI_GAMES", raising=False)
    monkeypatch.setenv("SPRITEWISE_CACHE", str(tmp_path))
    assert stock_games() == []
    assert find_game("Vault") in own_games()
    with pytest.raises(SpritewiseError, match="spritewise setup"):
        find_game("zelda")
