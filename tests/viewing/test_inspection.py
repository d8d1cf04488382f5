"""The command that writes an episode's page, and the pictures in it."""

import base64
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from spritewise import Session, SpritewiseError, read_trace, write_trace
from spritewise.cli.app import build_app
from spritewise.evaluation import batch
from spritewise.evaluation.jobs.cluster import Cluster
from spritewise.evaluation.settings import Settings
from spritewise.frames import Category
from spritewise.viewing.inspection import boards
from spritewise.viewing.inspection.page import episode_page
from spritewise.viewing.pictures.looks import Looks
from spritewise.viewing.pictures.painter import Painter
from spritewise.viewing.pictures.styles import Style


def inspect(*arguments):
    return CliRunner().invoke(build_app(), ["inspect", *map(str, arguments)])


def test_a_trace_of_an_earlier_release_has_a_page_and_no_other_file_is_replaced(tmp_path):
    arguments = Path(__file__).parents[1] / "storage" / "vault-v1.npz", f"--out={tmp_path}/p.html"
    assert inspect(*arguments).exit_code == inspect(*arguments).exit_code == 0
    assert "The game is won when no door is left" in (tmp_path / "p.html").read_text("utf-8")
    (tmp_path / "p.html").write_text("mine")
    assert inspect(*arguments).exit_code == 1 and (tmp_path / "p.html").read_text() == "mine"


def test_the_game_is_found_beside_the_trace_or_named_and_never_another(game, trace, tmp_path):
    def found(folder, *options):
        write_trace(folder / "t.npz", trace)
        record = json.loads(inspect(folder / "t.npz", "--json", *options).stdout)
        assert "on meeting x" in record["ending"]
        return record["game_file"]

    assert found(game.path.parent) == found(tmp_path, f"--game={game.path}") == str(game.path)
    (tmp_path / game.path.name).write_text(game.path.read_text().replace("99", "50"))
    (tmp_path / game.levels[0].name).write_text(game.levels[0].read_text())
    assert found(tmp_path) is None and "--game" in inspect(tmp_path / "t.npz").stderr
    refused = inspect(tmp_path / "t.npz", "--game=vault")
    assert refused.exit_code == 1 and "is not of" in refused.stderr


@pytest.mark.slow
def test_an_evaluation_keeps_a_lost_episode_and_its_report_links_to_it(game, tmp_path):
    settings = Settings("random", "builtin", repeats=1, confirm_wins=False)
    batch.evaluate([replace(game, levels={3: game.levels[0]})], settings, tmp_path, Cluster(1))
    (link,) = re.findall(r'href="([^"]+)"', (tmp_path / "report.html").read_text("utf-8"))
    assert re.search(
        r"game is lost (at tick 99|when no avatar is left)", (tmp_path / link).read_text("utf-8")
    )
    assert read_trace((tmp_path / link).with_suffix(".npz")).level == 3


@pytest.mark.parametrize("most_pixels", [10**7, 10**4])
def test_the_tiles_make_up_the_painters_own_pictures(most_pixels, monkeypatch):
    monkeypatch.setattr(boards, "_MOST_PIXELS", most_pixels)
    session = Session("meteors", "random", engine="builtin", move_steps=1)
    frames = session.play(max_frames=30).frames
    cut = boards.boards_of(session.game, frames, 0)
    cell, tiles = cut.cell, {}
    sheet = Image.open(io.BytesIO(base64.b64decode(cut.sheet.partition(",")[2])))
    assert (cut.changes[:, 2].max() + 1) * cell**2 <= most_pixels
    for at, frame in enumerate(frames):
        tiles |= {place: tile for number, place, tile in cut.changes.tolist() if number == at}
        whole = Image.new("RGB", (frame.columns * cell, frame.rows * cell))
        for place, tile in tiles.items():
            top, left = (part * cell for part in divmod(tile, sheet.width // cell))
            row, column = divmod(place, frame.columns)
            whole.paste(sheet.crop((left, top, left + cell, top + cell)), (column * cell, row * cell))
        assert np.array_equal(whole, Painter(session.game, 9999, 9999, cell).draw(frame, 0))


@pytest.mark.parametrize("change", [{"block": 0}, {"columns": 2**30}, {"rows": 4}])
def test_frames_that_are_no_board_are_refused(trace, change):
    with pytest.raises(SpritewiseError):
        episode_page(replace(trace, frames=(replace(trace.frames[0], **change), *trace.frames[1:])))


def test_classes_that_differ_look_different():
    names = [f"{word}{number}" for word in ("box", "monster", "thing", "red") for number in range(20)]
    looks = Looks({number: Style(name, colour="RED") for number, name in enumerate(names)})
    assert len({looks.of(number, Category.NPC) for number in range(len(names))}) == len(names)


def test_a_class_that_is_named_for_a_colour_has_it():
    names = {"ghost": None, "redspawn": 0, "redOk": 0, "keyGreen": 1, "blueOk": 2, "bigRedBox": 0}
    looks = Looks({number: Style(name, colour="BLUE") for number, name in enumerate([*names, "scared"])})
    strongest = [int(np.argmax(looks.of(number, Category.NPC)[1])) for number in range(len(names))]
    assert strongest[1:] == [*names.values()][1:]
    assert Looks({0: Style("scared", colour="BLUE")}).of(0, Category.NPC) == Looks(
        {0: Style("", colour="BLUE")}
    ).of(0, Category.NPC)
