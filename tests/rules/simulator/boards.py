"""Small games written in a line or two, and their frames drawn as text."""

from dataclasses import dataclass
from pathlib import Path

from spritewise.engines.base import Engine, Game
from spritewise.frames import Action, Edition, Frame
from spritewise.frames.frame import CLASS, X, Y
from spritewise.rules.simulator import World
from spritewise.rules.vgdl import class_names, parse_level, parse_rules

KEYS = {
    ".": Action.NIL,
    "^": Action.UP,
    "<": Action.LEFT,
    "v": Action.DOWN,
    ">": Action.RIGHT,
    "!": Action.USE,
}
BLOCK = 20


@dataclass(frozen=True)
class Sketch:
    """Lines are separated by ``;``, and a child class starts with ``-``.

    A class of one letter is placed and drawn by that letter. ``avatar wall > stepBack`` is the last rule.
    """

    classes: str = ""
    rules: str = ""
    endings: str = ""
    mapping: str = ""
    header: str = ""

    @property
    def text(self) -> str:
        classes = _lines(self.classes)
        names = [line.lstrip("- ").split()[0] for line in classes]
        sections = {
            "SpriteSet": [line.replace("- ", "    ") for line in classes],
            "LevelMapping": [
                *(f"{name} > {name}" for name in names if len(name) == 1),
                *_lines(self.mapping),
            ],
            "InteractionSet": [*_lines(self.rules), "avatar wall > stepBack"],
            "TerminationSet": [*_lines(self.endings), "SpriteCounter stype=avatar win=False"],
        }
        body = (
            f"  {name}\n" + "".join(f"    {line}\n" for line in lines) for name, lines in sections.items()
        )
        return f"BasicGame square_size={BLOCK} {self.header}\n" + "".join(body)

    def world(self, board: str, seed: int = 0, framework=None) -> World:
        """A world at the start of a board, whose rows are separated by spaces."""
        rules = parse_rules(self.text, framework=framework)
        world = World(rules, seed)
        world.start(parse_level(board.replace(" ", "\n"), rules))
        return world

    def save(self, folder: Path, board: str, framework=None) -> Game:
        edition = Edition(framework or parse_rules(self.text).framework)
        game = Game("sketch", folder / "sketch.txt", {0: folder / "sketch_lvl0.txt"}, edition)
        game.path.write_text(self.text)
        game.levels[0].write_text(board.replace(" ", "\n"))
        return game


def play(engine: Engine, game: Game, keys: str, seed: int = 0) -> list[Frame]:
    frames = [engine.start(game, 0, seed)]
    engine.begin_moves()
    for key in keys:
        frames += engine.step(KEYS[key]).frames
    return frames


def draw(frame: Frame, game: Game) -> str:
    """Each sprite in the cell of its top-left corner. ``*`` is more than one."""
    letters = {
        number: "A" if name == "avatar" else name[0] for number, name in class_names(game.path).items()
    }
    cells = [["."] * frame.columns for _ in range(frame.rows)]
    for sprite in frame.sprites:
        column, row = sprite[X] // frame.block, sprite[Y] // frame.block
        if 0 <= column < frame.columns and 0 <= row < frame.rows:
            cells[row][column] = letters[sprite[CLASS]] if cells[row][column] == "." else "*"
    return " ".join(map("".join, cells))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split(";") if line.strip()]
