"""``spritewise learn``: a model from recorded play."""

from pathlib import Path
from typing import Annotated

import typer

from spritewise.cli import options
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError


def learn(
    files: Annotated[
        list[Path], typer.Argument(metavar="TRACE...", help="Traces, action logs or folders of them.")
    ],
    save: Annotated[Path, typer.Option(metavar="FILE", help="Where the model goes.")],
    game: Annotated[str | None, typer.Option(help="The game that they were played on. Logs need it.")] = None,
    level: Annotated[
        int | None, typer.Option(help="The logs' level.", show_default="from their names")
    ] = None,
    engine: options.EngineName = "auto",
    framework: options.Framework = None,
    agent: options.AgentName = None,
    sources: options.Sources = None,
    exclude_sources: options.ExcludeSources = None,
    json: options.Json = False,
) -> None:
    """Learn a game from recordings of anybody's play."""
    from spritewise.cli.compiling import compile_progress
    from spritewise.engines.base import Game
    from spritewise.engines.catalog import chosen_edition, find_game
    from spritewise.play.faults import AsAgentError
    from spritewise.play.game_identity import checksum_of
    from spritewise.play.loading.agents import (
        DEFAULT_AGENT,
        HUMAN,
        ORACLE,
        agent_name,
        make_agent,
        same_agent,
    )
    from spritewise.play.recording_files import read_recordings
    from spritewise.play.recordings import study
    from spritewise.storage.model_file import ModelFile, SavedModel, with_explanation

    output, name, file = Output(json), agent_name(agent or DEFAULT_AGENT), ModelFile(save)
    old, found = file.prepare(), find_game(game, framework) if game else None
    skipped: dict[str, str] = {}

    def skip(path: Path, reason: str) -> None:
        skipped[str(path)] = reason
        output.say(f"Skipping {path}: {reason}.")

    with output.sole_writer(), compile_progress(output.say):
        traces = read_recordings(files, found, level, engine, skip)
        title, names, edition = traces[0].game, dict(traces[0].names), traces[0].frames[0].framework
        if framework is not None and chosen_edition(framework) != edition:
            raise SpritewiseError(f"These were played in {edition.words}, not {framework}.")
        if old and not (same_agent(old.agent, name) and (old.game, old.names) == (title, names)):
            raise SpritewiseError(
                f"Saving to {save} would replace {old.agent}'s model of {old.game}. Choose another name."
            )
        recorded = next((trace.checksum for trace in traces if trace.checksum), None)
        checksum = checksum_of(found) if found else recorded
        # Only the name is used, to keep the game out of its own sources.
        unseen, excluded = Game(title, Path(), {}), options.source_names(exclude_sources)
        learner = None if name in (ORACLE, HUMAN) else make_agent(name, unseen, 0, sources, excluded).learner
        if learner is None:
            raise SpritewiseError(f"Agent {name} has no model to learn.")
        output.say(f"Learning {title} from recordings, in {edition.words}. Agent: {name}.")
        frames = sum(len(trace.frames) - 1 for trace in traces)
        with output.progress("Frames", frames) as advance, AsAgentError(name):
            study(learner, traces, advance)
            model = SavedModel(name, title, names, learner.dump(), edition, checksum)
            model = with_explanation(model, learner.explain(names))
    file.write(model)
    about = {"game": title, "agent": name, "framework": edition, "episodes": len(traces), "frames": frames}
    output.record(about | {"model": str(file.path), "skipped": skipped})
    output.line(f"Learned from {frames:,} frames of {len(traces):,} episodes. The model is in {file.path}.")
