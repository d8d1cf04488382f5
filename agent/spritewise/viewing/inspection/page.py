"""Builds the page from a trace.

The page's address keeps the tick, as ``#tick=12``. It shows only what the trace's notes hold: an older trace
has only the rules that changed, and one of release 0.2 has none.
"""

import base64
import zlib
from collections import Counter
from typing import Any

import jinja2
import msgspec
import numpy as np
from numpy.typing import NDArray

from spritewise.engines.base import Domain, Game
from spritewise.frames import Frame, Outcome, Transition
from spritewise.frames.frame import ACTION_NAMES, CATEGORY, CLASS, ID, X, Y
from spritewise.learning.base import class_name
from spritewise.rules.ontology.editions import CONVENTIONS
from spritewise.storage.trace import BORN, DIES, Note, Trace, stays_of
from spritewise.viewing.inspection.boards import boards_of, icons_of
from spritewise.viewing.inspection.ending import ending_of
from spritewise.viewing.pictures.styles import NamesOnly, Styles

KIND = "page of an episode"


def episode_page(trace: Trace, game: Game | None = None) -> bytes:
    """It loads nothing from anywhere. Without the trace's ``game``, classes are drawn by their names."""
    game = None if isinstance(game, Domain) else game
    frames, stays = trace.frames, stays_of(trace.frames)
    notes = trace.notes or (Note(),) * (len(frames) - 1)
    categories = dict(np.unique(stays[:, [2 + CLASS, 2 + CATEGORY]], axis=0).tolist())
    drawn = game or NamesOnly({kind: trace.names.get(kind, "") for kind in categories}, frames[0].framework)
    level = trace.level if game and trace.level in game.levels else None
    boards = boards_of(drawn, frames, level)
    mistakes, ending = _mistakes(trace), ending_of(trace, game)
    wrong = set(mistakes[:, 0].tolist())
    tables = {"stays": stays, "tiles": boards.changes, "predictions": trace.predictions, "mistakes": mistakes}
    if game and level is not None and CONVENTIONS[game.framework].hides_sprites:
        tables["floors"] = np.array([*Styles(game).floors(level)], np.int32)
    data = {
        "block": frames[0].block,
        "columns": frames[0].columns,
        "rows": frames[0].rows,
        "cell": boards.cell,
        "sheet": boards.sheet,
        "frames": [_facts(frame, trace) for frame in frames],
        "notes": msgspec.to_builtins(notes),
        "surprises": [
            at for at, n in enumerate(notes) if (at in wrong if n.surprised is None else n.surprised)
        ],
        "ending": ending._asdict(),
        "names": {kind: class_name(kind, trace.names) for kind in (*categories, *trace.names)},
        "tables": {name: _packed(rows) for name, rows in tables.items()},
    }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("spritewise.viewing.inspection", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html.jinja").render(
        trace=trace,
        last=frames[-1],
        verdict={Outcome.WON: "won", Outcome.LOST: "lost", Outcome.PLAYING: "stopped"}[frames[-1].outcome],
        ending=ending,
        legend=[(class_name(kind, trace.names), icon) for kind, icon in icons_of(drawn, categories).items()],
        data=data,
    )
    return page.encode(errors="replace")


def _facts(frame: Frame, trace: Trace) -> dict[str, Any]:
    held = [f"{amount} {class_name(kind, trace.names)}" for kind, amount in frame.resources.items()]
    if frame.max_health:
        held.append(f"{frame.health} health")
    score, action = (
        f"{frame.score:g}",
        trace.names.get(ACTION_NAMES + frame.last_action, frame.last_action.name),
    )
    return {"tick": frame.tick, "score": score, "action": action, "holds": ", ".join(held)}


def _mistakes(trace: Trace) -> NDArray[np.int32]:
    """The transition's number, x and y, for each change that came and was not predicted, or the reverse."""
    found = [np.zeros((0, 3), np.int32)]
    order = trace.predictions[np.argsort(trace.predictions[:, 0], kind="stable")]
    by_transition = np.split(order[:, 1:], np.searchsorted(order[:, 0], np.arange(1, len(trace.notes))))
    for at, (note, transition, rows) in enumerate(
        zip(trace.notes, trace.transitions(), by_transition, strict=False)
    ):
        if note.predicted:
            expected, real = (
                Counter(map(tuple, rows.tolist())),
                Counter(map(tuple, _changes(transition).tolist())),
            )
            places = sorted({row[2:] for row in (expected - real) + (real - expected)})
            found.append(np.array([(at, *place) for place in places], np.int32).reshape(-1, 3))
    return np.concatenate(found)


def _changes(transition: Transition) -> NDArray[np.int32]:
    """What really changed, in the form of a prediction."""
    alive, moves = transition.fates()
    rows, births = (each[:, [ID, CLASS, X, Y]] for each in (transition.before.sprites, transition.births()))
    rows[:, 2:] += moves
    rows[~alive, 1], births[:, 0] = DIES, BORN
    return np.vstack([rows[~alive | moves.any(axis=1)], births])


def _packed(rows: NDArray[np.int32]) -> str:
    return base64.b64encode(zlib.compress(np.ascontiguousarray(rows, "<i4").tobytes())).decode()
