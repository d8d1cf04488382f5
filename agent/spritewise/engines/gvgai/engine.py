"""Plays, replays and times games in the real framework."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from spritewise.engines.base import Engine, Game, Reply
from spritewise.engines.gvgai.build import bridge_classpath, checked_framework, find_tool
from spritewise.engines.gvgai.copies import JavaCopies
from spritewise.engines.gvgai.files import checked_seed, read_log, texts
from spritewise.engines.gvgai.jvm import Jvm
from spritewise.engines.gvgai.link import Link, RefusedError
from spritewise.engines.gvgai.locations import default_edition, installed, split_classpath, sprites_folder
from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Edition, Frame, Outcome
from spritewise.frames.copies import Copies
from spritewise.frames.frame import EVENT_COLUMNS, SPRITE_COLUMNS, facing_of
from spritewise.rules.vgdl import hazards


@dataclass(frozen=True)
class Result:
    """How a replay ended, as the framework prints it. A log that stops early leaves it PLAYING."""

    outcome: Outcome
    score: float
    ticks: int


class GvgaiEngine(Engine):
    """One JVM at a time, which plays any number of episodes of any games, each under its own edition.

    ``framework`` is the edition to start with; a game of the other gets a new JVM. ``classpath`` adds jars,
    folders or whole class paths, for outside controllers. If the JVM dies, that call raises
    SpritewiseError and the next episode gets a new one. The same happens in a forked child, which never
    touches its parent's JVM.
    """

    name, is_trusted = "gvgai", True

    def __init__(
        self, window: bool = False, classpath: Sequence[str | Path] = (), framework: Edition | None = None
    ) -> None:
        find_tool("java")
        self._extra = [entry for text in classpath for entry in split_classpath(str(text), "The class path")]
        self._window = window
        self._subject = "any game"
        self._game: Game | None = None
        self._playing = False
        self._launch(Edition(framework or default_edition()))

    @property
    def pid(self) -> int:
        """The JVM's process id."""
        return self._jvm.pid

    def start(self, game: Game, level: int, seed: int, move_ms: float | None = None) -> Frame:
        return self._start(game, level, seed, -1 if move_ms is None or math.isinf(move_ms) else move_ms, None)

    def start_controller(
        self, game: Game, level: int, seed: int, controller: str, think_ms: float = 40
    ) -> Frame:
        """Like ``start``, but the Java class ``controller`` plays: ``step`` ignores the action it is given.

        The controller has ``think_ms`` on the framework's own timer, which counts its thread's CPU time.
        A reply's ``move_ms`` is read from that timer. An overrun is NIL, and is counted as late.
        """
        return self._start(game, level, seed, think_ms, controller)

    def begin_moves(self) -> None:
        with self._linked() as link:
            link.begin()

    def step(self, action: Action) -> Reply:
        reply = self._answer(Action(action))
        if not reply.late_moves and reply.frames[-1].actions:
            return reply
        frames = list(reply.frames)
        while self._playing and frames[-1].avatar is None:
            frames += self._answer(Action.NIL).frames
        # No answer is due once the avatar is dead.
        asked = 1 + sum(frame.avatar is not None for frame in reply.frames[:-1])
        return replace(reply, frames=tuple(frames), late_moves=min(reply.late_moves, asked))

    def copies(self) -> Copies:
        def request(text: str) -> str:
            with self._linked() as link:
                return link.request(text)

        return JavaCopies(request)

    def escape(self) -> float:
        score = self._answer(None).frames[0].score
        self._playing = False
        return score

    def replay(
        self, game: Game, level: int, log: Path, *, arcade_machine: bool = False, as_is: bool = False
    ) -> Result:
        """Play a GVG-AI action log on the stock engine, abandoning any episode under way.

        It does not wait between ticks, unless ``arcade_machine`` asks for ``ArcadeMachine.replayGame``,
        which takes 39 ms a tick and, in 2015, needs a finished episode. ``as_is`` gives the framework
        the game's files unchecked and uncleaned.
        """
        texts = self._prepare(game, level, as_is)
        text = read_log(log)
        if game.framework is Edition.Y2015 and " " in text:
            raise SpritewiseError(f"{log} is a log of GVG-AI 2021, and {game.name} was chosen under 2015.")
        with self._linked() as link:
            winner, score, ticks = link.call("replay", *texts, text, arcade_machine).split()
        # The one key that is not an Outcome is a disqualification.
        outcome = Outcome(int(winner)) if int(winner) >= Outcome.PLAYING else Outcome.LOST
        return Result(outcome, float(score), int(ticks))

    def forward_model_rate(self, game: Game, level: int, seconds: float = 0.25, seed: int = 0) -> float:
        """Steps per CPU second of the Java forward model, in random rollouts of depth 10, copy included.

        It is the median of three passes of ``seconds``, after one to warm up.
        """
        texts = self._prepare(game, level)
        with self._linked() as link:
            return float(link.call("timeForwardModel", *texts, checked_seed(seed), float(seconds)))

    def true_frame(self, last_action: Action) -> Frame:
        """The newest frame, read from the game's own sprites, to check the bridge.

        It is valid in an untimed episode, after ``begin_moves``.
        """
        with self._linked() as link:
            truth = json.loads(link.call("truth"))
        block, heading = truth["block"], tuple(truth["heading"])
        health, max_health, health_limit = truth["health"]
        return Frame(
            tick=truth["tick"],
            block=block,
            columns=truth["screen"][0] // block,
            rows=truth["screen"][1] // block,
            sprites=np.array(sorted(truth["sprites"]), np.int32).reshape(-1, SPRITE_COLUMNS),
            score=truth["score"],
            outcome=Outcome(truth["winner"]),
            actions=tuple(sorted(Action[name.removeprefix("ACTION_")] for name in truth["actions"])),
            last_action=last_action,
            facing=facing_of(heading),
            resources={kind: count for kind, count in truth["resources"] if count},
            events=np.array(sorted(truth["events"]), np.int32).reshape(-1, EVENT_COLUMNS),
            framework=self._edition,
            health=health,
            max_health=max_health,
            health_limit=health_limit,
            speed=truth["speed"],
            heading=heading,
        )

    def observation_proxy(self) -> Any:
        """The newest ``StateObservation`` as a Py4J proxy, for benchmarks. Java never frees it."""
        with self._linked() as link:
            return link.call("observation")

    def live_heap_bytes(self) -> int:
        """The Java heap in use after a full collection."""
        with self._linked() as link:
            return int(link.call("liveHeap"))

    def close(self) -> None:
        self._playing = False
        self._jvm.close()

    def _launch(self, edition: Edition) -> None:
        framework = checked_framework(edition)
        # Images change no result. 2015 would decode one for each new sprite; some 2021 games throw without.
        needed = self._window or edition is Edition.Y2021
        images = sprites_folder(edition) if needed else installed(edition, "no-sprites")
        self._jvm = Jvm(
            [*framework, *bridge_classpath(framework), *self._extra],
            ["spritewise.Runner", str(images), str(self._window)],
            self._window,
        )
        self._edition = edition
        with self._linked() as link:
            self._words = json.loads(link.call("words"))

    def _answer(self, action: Action | None) -> Reply:
        if not self._playing:
            raise SpritewiseError("No episode is under way: start one first.")
        self._playing = False
        with self._linked() as link:
            reply = link.answer(action)
        self._playing = not reply.frames[-1].over
        return reply

    def _start(self, game: Game, level: int, seed: int, move_ms: float, controller: str | None) -> Frame:
        texts = self._prepare(game, level)
        with self._linked() as link:
            link.call("play", *texts, checked_seed(seed), float(move_ms), controller)
            frame = link.next_episode()
        assert frame is not None
        self._playing = True
        return frame

    def _prepare(self, game: Game, level: int, as_is: bool = False) -> tuple[str, str]:
        """Make sure of a JVM, and return the texts of the game and the level."""
        self._playing = False
        path = game.level_path(level)
        self._game, self._subject = game, f"{game.name}, level {level}"
        if not self._jvm.running or game.framework is not self._edition:
            self._jvm.close()
            self._launch(game.framework)
        return texts(game, path, self._words, as_is)

    @contextmanager
    def _linked(self) -> Iterator[Link]:
        try:
            with self._jvm.linked() as link:
                yield link
        except RefusedError as error:
            game = self._game
            causes = hazards(game.path, game.framework, self._words) if game else ""
            raise SpritewiseError(f"Cannot play {self._subject}. {error}\n{causes}".rstrip()) from error
