"""``spritewise play``: play and learn."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spritewise.cli import options
from spritewise.cli.output import Output

if TYPE_CHECKING:
    from spritewise.cli.recorder import Recorder
    from spritewise.play.episode import Episode
    from spritewise.play.session import Session
    from spritewise.play.training import Training

# With no game named: a short lesson, then a level never seen. The clock keeps both within a minute.
DEMO_GAME = "vault"
DEMO_LEVEL = 3
DEMO_TRAINING_FRAMES = 300
DEMO_EPISODE_FRAMES = 100
DEMO_SECONDS = 12.0

_FILES = "Files"


def _file(metavar: str, text: str) -> object:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=_FILES)


def play(
    game: Annotated[
        str | None, typer.Argument(metavar="[GAME]", help="A name, the path of a VGDL file, or gym:ID.")
    ] = None,
    level: Annotated[int | None, typer.Option(help="The level to play.", show_default="the first")] = None,
    episodes: Annotated[int, typer.Option(min=1, help="How many episodes to play.")] = 1,
    train_frames: Annotated[
        int | None, typer.Option(min=0, help="First train for this many frames, on levels 0 to 2.")
    ] = None,
    engine: options.EngineName = "auto",
    framework: options.Framework = None,
    seed: options.Seed = 0,
    window: Annotated[bool, typer.Option("--window", help="Show the framework's own window.")] = False,
    json: options.Json = False,
    agent: options.AgentName = None,
    sources: options.Sources = None,
    exclude_sources: options.ExcludeSources = None,
    classpath: options.Classpath = None,
    move_ms: options.MoveMs = 40.0,
    move_steps: options.MoveSteps = None,
    load: Annotated[
        Path | None, _file("FILE", "Go on from a saved model, or start from rules in VGDL.")
    ] = None,
    save: Annotated[Path | None, _file("FILE", "Save the model after each episode.")] = None,
    actions: Annotated[Path | None, _file("DIR", "Write a GVG-AI action log of each episode.")] = None,
    record: Annotated[Path | None, _file("DIR", "Write a trace of each episode's frames.")] = None,
    gif: Annotated[Path | None, _file("FILE", "Draw the last episode, after some training.")] = None,
) -> None:
    """Play a game, learning it on the way. With no GAME, train briefly on a built-in one, then play it."""
    from spritewise.cli.compiling import compile_progress
    from spritewise.cli.recorder import Recorder
    from spritewise.cli.scoreboard import play_words
    from spritewise.engines.catalog import find_game
    from spritewise.play.loading.agents import DEFAULT_AGENT, agent_name, built_in_agent_of
    from spritewise.play.pace import Pace
    from spritewise.play.session import Session, engine_for
    from spritewise.play.training import Training
    from spritewise.storage.destinations import refuse_clashes
    from spritewise.storage.model_file import ModelFile

    output = Output(json)
    demo = game is None
    found = find_game(DEMO_GAME if game is None else game, framework)
    if level is None:
        level = DEMO_LEVEL if demo else min(found.levels)
    found.check_level(level)
    loaded = ModelFile(load) if load else None
    if not agent and loaded and loaded.vgdl() is None:
        agent = built_in_agent_of(loaded.read(), loaded.path)
    agent = agent_name(agent or DEFAULT_AGENT)
    refuse_clashes({"--load": load, "--gif": gif}, {})
    recorder = Recorder(actions, record, save, gif)
    seconds = DEMO_SECONDS if demo and move_steps is None else None
    training = Training(frames=train_frames) if train_frames else None
    if demo and train_frames is None:
        training = Training(DEMO_TRAINING_FRAMES, seconds, episode_frames=DEMO_EPISODE_FRAMES)

    engine = engine_for([found], agent, engine, window)
    opening = f"Playing {found.name} {play_words(engine, [found], Pace(move_ms, move_steps), agent)}"
    output.open_with(opening)
    with output.sole_writer(), compile_progress(output.say), ExitStack() as stack:
        with output.waiting("Getting ready"):
            session = Session(
                found,
                agent,
                engine=engine,
                seed=seed,
                move_ms=move_ms,
                move_steps=move_steps,
                sources=sources,
                exclude_sources=options.source_names(exclude_sources),
                classpath=classpath or (),
                window=window,
            )
        stack.enter_context(session)
        if loaded:
            session.load(loaded)
        if save:
            session.prepare_save(save)
        stack.callback(recorder.send_model, session)
        output.open()
        told = set(session.overturned())
        if training and session.learns:
            _train(session, training, recorder, output)
            _tell(session.overturned(), told, output)
        _play(session, level, episodes, seconds or math.inf, recorder, output, told)


def _tell(overturned: dict[str, str], told: set[str], output: Output) -> None:
    """Name each given rule once, when it is overturned."""
    for rule, where in overturned.items():
        if rule not in told:
            output.line(f"A given rule is overturned: {rule} ({where}).")
    told.update(overturned)


def _train(session: "Session", training: "Training", recorder: "Recorder", output: Output) -> None:
    from spritewise.cli.scoreboard import episode_words

    def finished(episode: "Episode") -> None:
        output.say(f"Training: {episode_words(episode)}")
        recorder.keep_training(episode)
        recorder.keep_model(session)

    with output.progress("Training frames", training.frames) as advance:
        session.train(training, on_episode=finished, on_frame=lambda _: advance())


def _play(
    session: "Session",
    level: int,
    count: int,
    seconds: float,
    recorder: "Recorder",
    output: Output,
    told: set[str],
) -> None:
    from spritewise.cli.scoreboard import Scoreboard, episode_words
    from spritewise.play.solvability import LostLevels, solvability_words

    board, lost_levels = Scoreboard(), LostLevels(session.game)
    try:
        for number in range(1, count + 1):
            with output.progress(f"Episode {number} of {count}, ticks", None) as advance:
                episode = session.play(level, max_seconds=seconds, on_frame=lambda _: advance())
            record = recorder.keep(episode)
            recorder.keep_model(session)
            board.add(episode)
            record |= lost_levels.record(episode)
            if overturned := session.overturned():
                record["overturned"] = overturned
            output.record(record)
            output.line(f"Episode {number}: {episode_words(episode)}")
            if words := solvability_words(record):
                output.line(words)
            _tell(overturned, told, output)
    finally:
        if board.episodes:
            board.show(output)
            recorder.draw(session)
