"""Times each call on one game."""

import copy
import json
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np

import spritewise.gym  # noqa: F401 (it registers the environments)
from spritewise.engines.base import Game
from spritewise.engines.gvgai import is_set_up
from spritewise.errors import SpritewiseError
from spritewise.experiments.interfaces import timing
from spritewise.frames import Action
from spritewise.learning.rules.learner import RuleLearner
from spritewise.play.recordings import study
from spritewise.play.session import Session
from spritewise.storage.trace import read_trace, write_trace
from spritewise.viewing.inspection.page import episode_page

GAMES_AT_ONCE = 256
_ID = "Spritewise-v0"
_ROLLOUTS, _DEPTH, _FRAMES = 256, 10, 200


class Call(NamedTuple):
    name: str
    unit: str
    run: Callable[[], object]
    units: int = 1
    """In one run."""
    peer: str | None = None
    """Griddly's figure for the same thing."""


def griddly_rates(python: Path, game: Game, seconds: float) -> dict[str, Any]:
    """Empty if Griddly has no port of the game."""
    if game.name not in timing.GRIDDLY_GAMES:
        return {}
    command = [str(python), "-I", timing.__file__, str(seconds), game.name]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
        return dict(json.loads(done.stdout.splitlines()[-1]))
    except (OSError, ValueError, IndexError, subprocess.CalledProcessError) as error:
        said = (getattr(error, "stderr", None) or str(error)).strip().splitlines()[-1]
        raise SpritewiseError(f"{python} could not time Griddly: {said}") from error


def bench_game(game: Game, seconds: float, peer: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for calls in (_environments, _models):
        for call in calls(game):
            rate = timing.rate(call.run, seconds) * call.units
            record = {"game": game.name, "framework": game.framework, "call": call.name, "unit": call.unit}
            theirs = peer.get(call.peer or "")
            yield record | {"rate": rate} | ({"griddly": theirs, "ratio": rate / theirs} if theirs else {})


def _environments(game: Game) -> Iterator[Call]:
    random, where = np.random.default_rng(0), {"game": game.path, "framework": game.framework}
    actions = random.integers(len(Action), size=1000).tolist()
    kinds = [("builtin", each) for each in ("grid", "full", "objects", "pixels")]
    if is_set_up(game.framework):
        kinds.append(("gvgai", "grid"))
    for engine, observation in kinds:
        with gymnasium.make(_ID, engine=engine, observation=observation, **where) as env:  # type: ignore[arg-type]
            env.reset(seed=0)
            plain = (engine, observation) == kinds[0]
            yield Call(
                f"One environment, {engine}, {observation}",
                "steps",
                timing.stepper(env, actions),
                peer="step" if plain else None,
            )
            if plain:
                yield Call("Its reset", "resets", env.reset)
                yield Call("Its deepcopy, and a reset", "copies", lambda env=env: copy.deepcopy(env).reset())  # type: ignore[misc]
    for count, threads in ((GAMES_AT_ONCE, 1), (16 * GAMES_AT_ONCE, None)):
        envs = gymnasium.make_vec(_ID, count, engine="builtin", threads=threads, **where)  # type: ignore[arg-type]
        envs.reset(seed=0)
        batches = cycle(random.integers(len(Action), size=(101, count)))
        name = f"{count:,} environments, " + ("one thread" if threads else "all cores")
        yield Call(name, "steps", lambda e=envs, b=batches: e.step(next(b)), count, "step")  # type: ignore[misc]
        envs.close()


def _models(game: Game) -> Iterator[Call]:
    random = np.random.default_rng(0)
    with Session(game, engine="builtin", move_steps=1000) as session, tempfile.TemporaryDirectory() as folder:
        session.train(_FRAMES)
        model, actions = (
            session.forward_model(session.first_frame()),
            cycle(random.integers(len(Action), size=1000).tolist()),
        )

        def copy_and_step() -> None:
            model.copy().step(next(actions))

        def with_frame() -> object:
            (twin := model.copy()).step(next(actions))
            return twin.frame

        lines = random.integers(len(Action), size=(_ROLLOUTS, _DEPTH))
        yield Call("ForwardModel.copy() and a step", "copies", copy_and_step, peer="clone")
        yield Call("The same, and its frame", "copies", with_frame, peer="clone")
        yield Call(
            "ForwardModel.rollouts",
            "steps",
            lambda: model.rollouts(lines),
            int(model.rollouts(lines).steps.sum()),
            "step",
        )
        yield Call("A pickle and back", "models", lambda: pickle.loads(pickle.dumps(model)))
        yield Call("Session.forward_model()", "models", session.forward_model)
        trace, saved = session.play(max_frames=_FRAMES).trace(), str(session.save(Path(folder, "model.json")))
        path, frames = Path(folder, "trace.npz"), len(trace.frames)
        yield Call("write_trace", "frames", lambda: write_trace(path, trace), frames)
        yield Call("read_trace", "frames", lambda: read_trace(path), frames)
        yield Call("The page of inspect", "frames", lambda: episode_page(trace, session.game), frames)
        yield Call("Learning a trace", "frames", lambda: study(RuleLearner(), [trace], lambda: None), frames)
        for name, words in (("--help", ["--help"]), ("explain", ["explain", saved])):
            command = [sys.executable, "-m", "spritewise", *words]
            yield Call(
                f"spritewise {name}",
                "runs",
                partial(subprocess.run, command, capture_output=True, check=True),
            )
