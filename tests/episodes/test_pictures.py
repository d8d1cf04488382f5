import io

import numpy as np
import pytest
from PIL import Image

from spritewise import Session
from spritewise.episodes.pictures import looks
from spritewise.episodes.pictures.film import film
from spritewise.episodes.pictures.glyphs import GLYPHS, draw_glyph
from spritewise.episodes.pictures.painter import BACKGROUND, Painter
from tests.episodes.corridor import GAME, RIGHT, write_corridor


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.setattr(looks, "sprites_folder", lambda _: tmp_path)
    return Session(write_corridor(tmp_path), RIGHT, engine="builtin", move_steps=1)


def goal_cell(session, frame):
    return np.array(Painter(session.game).draw(frame))[40:80, 200:240]


def test_every_glyph_is_drawn_and_differs():
    assert len({draw_glyph(name, (200, 90, 40), 24).tobytes() for name in GLYPHS}) == len(GLYPHS)


def test_a_class_is_drawn_in_its_colour_or_its_image_or_not_at_all(session, tmp_path):
    frame = session.play().frames[0]
    assert (goal_cell(session, frame) == (76, 187, 107)).all(axis=-1).any()
    Image.new("RGB", (8, 8), (255, 0, 255)).save(tmp_path / "goal.png")
    assert (goal_cell(session, frame) == (255, 0, 255)).all()
    session.game.path.write_text(GAME.replace("color=GREEN", "invisible=True"))
    assert (goal_cell(session, frame) == BACKGROUND).all()


def test_a_game_that_only_the_framework_plays_is_still_drawn(session):
    frame = session.play().frames[0]
    session.game.path.write_text(GAME.replace("> Immovable", "> Walker"))
    assert (goal_cell(session, frame) != BACKGROUND).any()


def test_a_film_holds_levels_of_different_sizes(session):
    lesson, test = session.play(0), session.play(4)
    with Image.open(io.BytesIO(film(session.game, test, [lesson]))) as gif:
        assert (gif.n_frames, gif.size) == (len(lesson.frames) + len(test.frames), (440, 150))
