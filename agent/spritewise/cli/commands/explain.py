"""``spritewise explain``: a saved model in plain words, or as a playable game."""

from pathlib import Path
from typing import Annotated

import typer

from spritewise.cli import options
from spritewise.cli.output import Output


def explain(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A model from play --save or evaluate.")],
    vgdl: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the learned rules there, as a VGDL game.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="module:Class", help="Your own agent, if it saved the model.")
    ] = None,
    framework: Annotated[
        int | None, typer.Option(metavar="2015|2021", help="The edition, for a model that does not name it.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Say what a saved model has learned."""
    from spritewise.cli.compiling import compile_progress
    from spritewise.engines.catalog import chosen_edition, find_game
    from spritewise.episodes.files.learned_game import write_learned_game
    from spritewise.episodes.files.model_file import read_model, restore_model
    from spritewise.episodes.loading.agents import built_in_agent_of, make_agent
    from spritewise.errors import SpritewiseError
    from spritewise.frames import Edition

    output = Output(json)
    model = read_model(file)
    agent = agent or built_in_agent_of(model, file)
    edition = model.framework or chosen_edition(framework) or Edition.Y2015
    if framework is not None and chosen_edition(framework) != edition:
        raise SpritewiseError(f"The model in {file} was learned under edition {edition}, not {framework}.")
    guessed = "" if model.framework else ", presumably, as the model names none"
    output.open_with(f"What {model.agent} learned of {model.game}, in edition {edition}{guessed}.")
    with output.sole_writer(), compile_progress(output.say):
        learner = make_agent(agent, exclude_sources=["all"]).learner
    if learner is None:
        raise SpritewiseError(f"Agent {agent} has no model to explain.")
    restore_model(learner, model, file)
    written = write_learned_game(learner, model, vgdl) if vgdl else None
    lines = learner.explain(model.names)
    output.open()
    record = {"game": model.game, "agent": model.agent, "framework": edition, "lines": lines}
    output.record(record | ({"vgdl": str(written)} if written else {}))
    if not json:
        for line in lines:
            output.line(line)
    if written:
        advice = "" if find_game(written).framework == edition else f" Play it with --framework {edition}."
        output.say(f"Wrote the learned game to {written}.{advice}")
