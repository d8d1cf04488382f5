"""The one play loop."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from spritewise.agents.base import Agent, Briefing
from spritewise.engines.base import Engine, Game
from spritewise.frames import Action, Edition, Frame, Transition
from spritewise.frames.checks import check_frame
from spritewise.learning.scoring import Tally
from spritewise.play.episode import CURVE_FRAMES, Episode
from spritewise.play.faults import AgentError, AsAgentError
from spritewise.play.notes import Notebook
from spritewise.play.pace import MOVE_MS, Pace, collect_now_and_then, frozen_heap

_MOST_LAG = 0.002
"""Seconds. A longer delay on the link is a stall of the machine, which says nothing about the next move."""


def play_episode(
    engine: Engine,
    agent: Agent,
    game: Game,
    level: int,
    seed: int,
    *,
    pace: Pace | None = None,
    briefing: Briefing | None = None,
    max_frames: int | None = None,
    max_seconds: float = math.inf,
    name: str | None = None,
    score: bool = True,
    on_start: Callable[[Frame], object] | None = None,
    on_frame: Callable[[Frame], object] | None = None,
) -> Episode:
    """Play until the game ends, the agent gives up where it may, or a limit is reached.

    The agent sees every transition, the terminal one too, and none past ``max_frames``. A game that is then
    running on without an avatar still gets its true end. With ``score``, the learner predicts each first.
    ``on_start`` gets the first frame before the agent does, and ``on_frame`` each later one after it, on the
    agent's clock. If ``begin`` overruns its second, each 40 ms over costs a late move. An exception in the
    agent becomes an AgentError.
    """
    pace = pace or Pace()
    briefing = replace(briefing or Briefing(), level=level)
    name = name or type(agent).__name__
    as_agent_error = AsAgentError(name)
    last = math.inf if max_frames is None else max_frames
    stop_at = time.perf_counter() + max_seconds

    collect_now_and_then()
    frames = [engine.start(game, level, seed, None if agent.is_human else pace.limit_ms)]
    if not engine.is_trusted:
        check_frame(frames[0], None, engine.name)
    if on_start is not None:
        on_start(frames[0])
    if agent.advances_copies:
        briefing = replace(briefing, copies=engine.copies())
    opening = pace.for_begin()
    with frozen_heap(), as_agent_error:
        agent.begin(frames[0], briefing, opening)
    missed = math.ceil(max(0.0, -opening.seconds_left()) * 1000 / MOVE_MS) * (not agent.is_human)
    learner = agent.learner if score else None
    notebook, noting = Notebook(), score and not briefing.training
    predictions = notebook.predictions
    move_ms: list[float] = []
    late_moves, lag = 0, _MOST_LAG
    escape_score = None
    unobserved: tuple[Frame, ...] = ()

    with frozen_heap():
        engine.begin_moves()
        received = time.perf_counter()
        while not frames[-1].over and len(frames) <= last and received < stop_at:
            absent = len(frames) <= missed
            with as_agent_error:
                answer = Action.NIL if absent else agent.act(frames[-1], pace.for_move(received - lag))
            if answer is None and (briefing.may_give_up or agent.is_human):
                break
            action = _as_action(answer, frames[-1], name)
            thought = time.perf_counter() - received
            reply = engine.step(action)
            received = time.perf_counter()
            # The engine's clock also covers the frame's journey here and the answer's journey back.
            lag += (min(max(reply.move_ms / 1000 - thought, 0.0), _MOST_LAG) - lag) / 4
            move_ms.append(reply.move_ms)
            at = len(frames) - 1
            notebook.move_ms[at] = reply.move_ms
            notebook.late.update(range(at, at + max(absent, reply.late_moves)))
            with as_agent_error:
                if noting and not absent and (thinking := agent.thought()):
                    # A path starts with the answer, which may have come too late to be played.
                    was_played = reply.frames[0].last_action == action
                    notebook.thoughts[at] = thinking if was_played else thinking._replace(path=())
            fresh = reply.frames if max_frames is None else reply.frames[: max_frames + 1 - len(frames)]
            late_moves += max(absent, min(reply.late_moves, len(fresh)))
            if len(fresh) < len(reply.frames):
                if fresh[-1].avatar is None:
                    unobserved = reply.frames[len(fresh) :]
                else:
                    escape_score = reply.frames[len(fresh)].score
            for frame in fresh:
                if not engine.is_trusted:
                    check_frame(frame, frames[-1], engine.name)
                with as_agent_error:
                    if learner is not None and agent.is_predicting:
                        predictions.append(learner.predict(frames[-1], frame.last_action))
                    agent.observe(Transition(frames[-1], frame))
                    if noting and learner is not None and agent.is_predicting:
                        notebook.note_surprise(len(frames) - 1, learner)
                frames.append(frame)
                if on_frame is not None:
                    on_frame(frame)
            if reply.truncated:
                break

    episode = Episode(game.name, level, seed, engine.name, name, (*frames, *unobserved), late_moves)
    episode = replace(
        episode, move_ms=tuple(move_ms), unobserved=len(unobserved), true_model=agent.has_true_model
    )
    if noting:
        with as_agent_error:
            notebook.close(agent.thought() if notebook.thoughts else None, learner)
        episode = replace(episode, notebook=notebook)
    if episode.framework is Edition.Y2021 and not episode.finished:
        episode = replace(episode, escape_score=engine.escape() if escape_score is None else escape_score)
    if learner is None:
        return episode
    # Scoring waits until now, when no clock runs.
    tallies = [Tally() for _ in range(0, len(predictions), CURVE_FRAMES)]
    with as_agent_error:
        for index, transition in enumerate(map(Transition, frames[: len(predictions)], frames[1:])):
            tallies[index // CURVE_FRAMES].add(predictions[index], transition)
    return replace(episode, tallies=tuple(tallies))


def _as_action(answer: object, frame: Frame, agent: str) -> Action:
    with suppress(ValueError):
        action = Action.NIL if answer is None else Action(answer)  # type: ignore[arg-type]
        if action <= Action.USE or action in frame.actions:
            return action
    raise AgentError(f"Agent {agent} answered {answer!r}, which is not a spritewise.Action.")
