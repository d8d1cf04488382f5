"""``spritewise explain``: a saved model in plain words, or as a playable game."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spritewise.cli import options
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError

if TYPE_CHECKING:
    from spritewise.learning.base import Learner
    from spritewise.storage.model_file import SavedModel


def explain(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A model from play --save or evaluate.")],
    vgdl: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the learned rules there, as a VGDL game.")
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The game, to name the classes of a model that a runner saved."),
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="GAME", help="Instead, list where the model and this game differ.")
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
    from spritewise.frames import Edition
    from spritewise.storage.model_file import read_model, stored_explanation

    output, model = Output(json), read_model(file)
    edition = model.framework or Edition.Y2015
    if framework is not None or not model.framework:
        from spritewise.engines.catalog import chosen_edition

        edition = model.framework or chosen_edition(framework) or edition
        if framework is not None and chosen_edition(framework) != edition:
            raise SpritewiseError(
                f"The model in {file} was learned under edition {edition}, not {framework}."
            )
    if against is not None:
        if vgdl or game:
            raise SpritewiseError("--against names the game itself, and takes neither --game nor --vgdl.")
        _compare(_named(model, file, against, edition), file, agent, against, edition, output)
        return
    model = _named(model, file, game, edition) if game else model
    guessed = "" if model.framework else ", presumably, as the model names none"
    output.open_with(f"What {model.agent} learned of {model.game}, in {edition.words}{guessed}.")
    lines, written = None if vgdl or agent else stored_explanation(model), None
    if lines is None:
        from spritewise.play.learned_game import write_learned_game

        learner = _learner(model, file, agent, output)
        written = write_learned_game(learner, model, vgdl) if vgdl else None
        lines = learner.explain(model.names)
    output.open()
    record = {"game": model.game, "agent": model.agent, "framework": edition, "lines": lines}
    output.record(record | ({"vgdl": str(written)} if written else {}))
    if not json:
        output.line("\n".join(lines))
    if written:
        from spritewise.engines.catalog import find_game

        advice = "" if find_game(written).framework == edition else f" Play it with --framework {edition}."
        output.say(f"Wrote the learned game to {written}.{advice}")


def _named(model: "SavedModel", file: Path, game: str, edition: int) -> "SavedModel":
    """With the names of a game, which must fit what the model has seen."""
    from msgspec.structs import replace

    from spritewise.play.session import Session

    with Session(game, "random", framework=edition) as session:
        if mismatch := session.identity.mismatch(model, file):
            raise SpritewiseError(f"The model in {file} was learned {mismatch}.")
        return replace(model, game=session.game.name, names=session.names)


def _learner(model: "SavedModel", file: Path, agent: str | None, output: Output) -> "Learner":
    from spritewise.cli.compiling import compile_progress
    from spritewise.play.loading.agents import built_in_agent_of, make_agent, restore_model

    agent = agent or built_in_agent_of(model, file)
    with output.sole_writer(), compile_progress(output.say):
        learner = make_agent(agent, exclude_sources=["all"]).learner
    if learner is None:
        raise SpritewiseError(f"Agent {agent} has no model to explain.")
    restore_model(learner, model, file)
    return learner


def _compare(
    model: "SavedModel", file: Path, agent: str | None, game: str, edition: int, output: Output
) -> None:
    from spritewise.cli.compiling import compile_progress
    from spritewise.engines.catalog import find_game
    from spritewise.evaluation.differences.comparison import compare
    from spritewise.evaluation.differences.trials import STRAY_CHANCES
    from spritewise.evaluation.differences.wording import comparison_lines, comparison_record
    from spritewise.learning.rules.learner import RuleLearner

    found, learner = find_game(game, edition), _learner(model, file, agent, output)
    if not isinstance(learner, RuleLearner):
        raise SpritewiseError(f"--against compares learned rules, and agent {model.agent} learns none.")
    if not learner.in_game:
        raise SpritewiseError(
            f"The model in {file} has no rules to compare: it is a source, or has seen no frame."
        )
    output.open_with(
        f"What {model.agent} learned of {model.game}, against its true rules in edition {edition}."
    )
    episodes = len(found.levels) * len(STRAY_CHANCES)
    with compile_progress(output.say), output.progress("Episodes", episodes) as advance:
        record = comparison_record(compare(learner, found, on_episode=advance), model.names)
    output.open()
    output.record({"game": model.game, "agent": model.agent, "framework": edition} | record)
    if not output.json:
        output.line("\n".join(comparison_lines(record)))
