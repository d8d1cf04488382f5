"""``spritewise games``: lists what can be played."""

from typing import Annotated

import typer

from spritewise.cli.output import Output


def games(json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False) -> None:
    """List the games that can be played by name."""
    from spritewise.engines.catalog import own_games, stock_games

    output = Output(json)
    stock = stock_games()
    listed = [(game, "own") for game in own_games()] + [(game, "gvgai") for game in stock]
    for game, origin in listed:
        output.record({"game": game.name, "origin": origin, "levels": [*game.levels], "path": str(game.path)})
    if not json:
        origins = {"own": "Spritewise", "gvgai": "GVG-AI"}
        rows = [(game.name, origins[origin], " ".join(map(str, game.levels))) for game, origin in listed]
        output.table(f"{len(rows)} games", ["Game", "From", "Levels"], rows)
    if not stock:
        output.say("`spritewise setup` adds the 60 games of GVG-AI 2015.")


def register(app: typer.Typer) -> None:
    app.command()(games)
