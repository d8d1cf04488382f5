"""``spritewise games``: lists what can be played."""

from spritewise.cli.options import Editions, Json
from spritewise.cli.output import Output


def games(framework: Editions = None, json: Json = False) -> None:
    """List the games that can be played by name, each with the edition that it would be played under."""
    from spritewise.engines.catalog import own_games, stock_games

    output = Output(json)
    stock = stock_games(framework)
    listed = [(game, "own") for game in own_games(framework)] + [(game, "gvgai") for game in stock]
    rows = []
    for game, origin in listed:
        record = {"game": game.name, "origin": origin, "framework": game.framework}
        output.record({**record, "levels": [*game.levels], "path": str(game.path)})
        maker = "Spritewise" if origin == "own" else "GVG-AI"
        rows.append((game.name, maker, str(game.framework), " ".join(map(str, game.levels))))
    if not json:
        output.table(f"{len(rows)} games", ["Game", "From", "Framework", "Levels"], rows)
    if not stock:
        output.say("`spritewise setup` adds the 60 games of GVG-AI 2015 and the 122 of 2021.")
