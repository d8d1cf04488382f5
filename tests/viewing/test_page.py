"""An episode's page, in a real browser."""

import re
from dataclasses import replace

import pytest

from spritewise import Session, read_trace
from spritewise.frames.frame import X
from spritewise.storage.trace import Note
from spritewise.viewing.inspection.game import game_of
from spritewise.viewing.inspection.page import episode_page
from tests.rules.simulator.boards import Sketch
from tests.storage import released

pytestmark = pytest.mark.browser
ODD = "</script><img src=x onerror=alert(1)>迷路"


@pytest.fixture
def view(tab, tmp_path):
    def open_page(trace, game=None, address="", size=(1280, 800)):
        (tmp_path / "p.html").write_bytes(episode_page(trace, game))
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto((tmp_path / "p.html").as_uri() + address)
        tab.wait_for_selector("body.ready")
        return tab

    return open_page


def noted(trace, **notes):
    """The trace with no other notes than these, which are given as ``at3=Note(...)``."""
    return replace(trace, notes=tuple(notes.get(f"at{at}", Note()) for at in range(len(trace.notes))))


def point(tab, board, column, row, frame):
    box = tab.locator(board).bounding_box()
    cell = box["width"] / frame.columns
    tab.mouse.move(box["x"] + (column + 0.5) * cell, box["y"] + (row + 0.5) * cell)
    return tab.inner_text("#pointed")


def wait_for_tick(tab, tick):
    tab.locator("#tick", has_text=re.compile(f"^{tick}$")).wait_for()


def test_the_ending_is_named_marked_and_learned_from(view, trace, game):
    tab = view(trace, game)
    assert "Agent rules, seed 0" in tab.inner_text("#played") and "on meeting x" in tab.inner_text("#ending")
    ring = """() => {
        const board = byId("now"), cell = board.width / data.columns;
        return [...board.getContext("2d").getImageData(6.5 * cell, 1.5 * cell, 1, 1).data];
    }"""
    assert tab.evaluate(ring) != [240, 171, 252, 255]
    tab.keyboard.press("d")
    assert tab.evaluate(ring) == [240, 171, 252, 255] and tab.inner_text("#tick") == str(
        trace.frames[-1].tick
    )
    assert "avatar vanished" in tab.inner_text("#surprise")
    assert "When the player meets x, it is destroyed" in tab.inner_text("#learned")


def test_a_rule_shows_at_the_tick_that_taught_it_and_is_held_once_adopted(view, trace):
    first = Note(held={"old": False, "guess": True}, assumed=("guess",), doubts=("why",))
    adopted = Note(learned=("new",), dropped=("old",), taught_by={"new": 1})
    tab = view(noted(trace, at0=first, at3=adopted, at4=Note(doubts=())), address="#tick=1")

    def listed(name):
        return tab.locator(f"#{name} li").all_text_contents()

    assert listed("learned") == ["newadopted at tick 4"]
    assert (listed("rules"), listed("doubts")) == (["old", "guessassumed"], ["why"])
    tab.keyboard.press("l")
    assert (tab.inner_text("#tick"), listed("learned"), listed("changed")) == ("3", [], ["old"])
    tab.keyboard.press("ArrowRight")
    assert (listed("rules"), listed("doubts")) == (["newtick 1", "guessassumed"], [])
    tab.click("#rules a")
    wait_for_tick(tab, 1)


def test_a_surprise_in_the_score_is_not_called_predicted(view, trace):
    note = Note(surprised=True, predicted=True, surprises=("The score was 1 more than the rules said",))
    still = replace(trace, frames=(trace.frames[0],) * len(trace.frames), predictions=trace.predictions[:0])
    tab = view(noted(still, at0=note))
    assert "a surprise" in tab.inner_text("#next-title") and "as predicted" not in tab.inner_text("body")
    assert tab.inner_text("#surprise") == note.surprises[0]


def test_buttons_keys_marks_and_the_address_all_move_it(view, trace):
    tab = view(noted(trace, at1=Note(surprised=True), at4=Note(surprised=True), at2=Note(learned=("a",))))
    for act, target, tick in (
        (tab.click, "#next-surprise", 1),
        (tab.keyboard.press, "s", 4),
        (tab.click, "#previous-lesson", 2),
        (tab.keyboard.press, "Shift+S", 1),
        (tab.click, "#next-lesson", 2),
        (tab.click, "#previous-surprise", 1),
        (tab.click, "#marks .surprise >> nth=1", 4),
        (tab.click, "#back", 3),
        (tab.click, "#marks .surprise >> nth=1", 4),
        (tab.keyboard.press, "Home", 0),
        (lambda value: tab.fill("#slider", value), "3", 3),
    ):
        act(target)
        wait_for_tick(tab, tick)
    tab.wait_for_url("**/*#tick=3")
    tab.reload()
    wait_for_tick(tab, 3)
    assert tab.is_disabled("#next-lesson") and tab.is_enabled("#previous-lesson")


def test_pointing_names_what_is_on_a_cell_and_what_was_predicted(view, trace, game):
    tab, frame = view(trace, game), trace.frames[0]
    tab.keyboard.press("d")
    assert point(tab, "#now", 0, 0, frame) == "Column 0, row 0: wall\nPredicted: no change"
    fatal = point(tab, "#next", 7, 1, frame)
    assert fatal.startswith("Column 7, row 1: x\n") and "avatar moves from (6, 1) to (7, 1)" in fatal
    assert fatal.endswith("The prediction was wrong here.")
    tab.mouse.move(0, 0)
    assert tab.is_hidden("#pointed")


def test_pointing_names_covered_invisible_and_hidden_sprites(view, tmp_path):
    sketch = Sketch(
        "f > Immovable hidden=True; i > Immovable invisible=True; c > Passive", mapping="p > f i c c"
    )
    session = Session(sketch.save(tmp_path, "Ap", 2021), "random", engine="builtin", move_steps=1)
    trace = session.play(max_frames=1).trace()
    tab = view(trace, session.game)
    names = point(tab, "#now", 1, 0, trace.frames[0]).partition(": ")[2].split(", ")
    assert sorted(names) == ["c (\u00d72)", "f (hidden from the agent)", "i"]
    assert "i (invisible)" in tab.inner_text("#legend")


def test_names_and_sentences_stay_text(view, trace):
    said = Note(ODD, learned=(ODD,), surprises=(ODD,), taught_by={ODD: 0}, held={ODD: False}, doubts=(ODD,))
    odd = replace(trace, game=ODD, agent=ODD, engine=ODD, names=dict.fromkeys(trace.names, ODD))
    tab = view(noted(odd, at0=said))
    for place in [
        "h1",
        "#played",
        "#ending",
        "#legend",
        "#goal",
        "#learned",
        "#surprise",
        "#rules",
        "#doubts",
    ]:
        assert ODD in tab.inner_text(place), place
    assert ODD in point(tab, "#now", 0, 0, trace.frames[0])


def test_a_tall_level_leaves_the_goal_and_the_legend_in_view(view, tmp_path):
    game = Sketch().save(tmp_path, " ".join(["wAw", *["w.w"] * 60]))
    trace = Session(game, "random", engine="builtin", move_steps=1).play(max_frames=2).trace()
    tab = view(noted(trace, at0=Note("go", held={f"rule {n}": False for n in range(99)})), game)
    for place in ("#goal", "#legend", "#now", "#next"):
        box = tab.locator(place).bounding_box()
        assert box["y"] + box["height"] <= 800 and box["x"] + box["width"] <= 1280, place
    assert tab.locator("#now").bounding_box()["height"] > 500


def test_a_narrow_screen_needs_no_sideways_scrolling(view, trace, game):
    tab = view(trace, game, size=(480, 800))
    assert tab.evaluate("document.documentElement.scrollWidth") == 480
    assert tab.locator("#now").bounding_box()["width"] > 400


def test_one_frame_makes_a_page(view, trace):
    tab = view(replace(trace, frames=trace.frames[:1], notes=(), predictions=trace.predictions[:0]))
    tab.keyboard.press("d")
    assert tab.inner_text("#tick") == "0" and "stopped at tick 0" in tab.inner_text("#ending")


@released.each(*released.TRACES)
def test_a_released_trace_shows_its_ending_and_its_lessons(view, path):
    trace = read_trace(path)
    tab = view(trace, game_of(trace, path.parent))
    assert re.search("game is (won|lost)", tab.inner_text("#ending"))
    assert tab.locator("#marks .lesson").count() == sum(bool(n.learned or n.dropped) for n in trace.notes)


@pytest.mark.parametrize(
    ("name", "edition"),
    [
        pytest.param("zelda", 2015, marks=pytest.mark.gvgai),
        pytest.param("pacman", 2021, marks=pytest.mark.gvgai2021),
    ],
)
def test_a_trace_of_the_real_framework_shows_every_tick(view, name, edition, tmp_path):
    with Session(name, engine="gvgai", framework=edition, move_steps=200) as session:
        trace = session.play(0, max_frames=40).trace()
    tab, first = view(trace, game_of(trace, tmp_path)), trace.frames[0]
    assert f"real framework {edition}" in tab.inner_text("#played")
    assert trace.names[first.avatar[1]] in point(tab, "#now", *(first.avatar[X:] // first.block), first)
    for note in trace.notes:
        assert bool(note.surprised) == ("a surprise" in tab.inner_text("#next-title"))
        assert bool(note.surprised) == bool(tab.locator("#surprise li").count())
        tab.keyboard.press("ArrowRight")
    assert any(note.surprises for note in trace.notes) and tab.locator("#rules li").count()
