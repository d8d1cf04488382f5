"""A machine behind a plain, checked interface."""

import numpy as np

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame, Outcome
from spritewise.frames.frame import CLASS, ID, SPRITE_COLUMNS, X
from spritewise.rules.model import Level, Rules
from spritewise.rules.simulator import layout
from spritewise.rules.simulator.layout import NONE
from spritewise.rules.simulator.scenes import Rows, load_scene, read_scene, set_board, starting_hidden
from spritewise.rules.simulator.stepping import step
from spritewise.rules.simulator.tables import Tables

_FACINGS = {action.step: int(action) for action in Action if action is not Action.USE}
_MOVES = (Action.UP, Action.LEFT, Action.DOWN, Action.RIGHT)


class World:
    """One state of a game under some rules. Compiled code works on ``machine`` directly."""

    def __init__(self, rules: Rules, seed: int = 0) -> None:
        self.machine = layout.new_machine()
        self._last_action = Action.NIL
        self.set_rules(rules)
        self.seed(seed)

    def set_rules(self, rules: Rules) -> None:
        """Change the rules. ``start`` or ``load`` must follow."""
        self.tables = Tables(rules)
        self.tables.write(self.machine)
        self.rules = rules

    def seed(self, seed: int) -> None:
        self.machine["random"] = np.random.default_rng(seed % 2**64).integers(2**63)

    def start(self, level: Level) -> None:
        """Go to the first frame of a level."""
        block = level.block(self.rules)
        placed = np.array(self._placeable(level), np.int32).reshape(-1, 3)
        rows = np.zeros((len(placed), SPRITE_COLUMNS), np.int32)
        rows[:, ID], rows[:, CLASS], rows[:, X:] = np.arange(len(placed)), placed[:, 0], placed[:, 1:] * block
        self.load(Frame(0, block, level.columns, level.rows, rows))

    def _placeable(self, level: Level) -> list[tuple[int, int, int]]:
        """Of a singleton's family, a level places only the first."""
        families = self.machine["classes"]["family"].tolist()
        placed, classes = [], 0
        for sprite in level.sprites:
            if not families[sprite[0]] & classes:
                placed.append(sprite)
                classes |= 1 << sprite[0]
        return placed

    def starting_hidden(self, frame: Frame) -> Rows:
        """The hidden values of a frame in which every sprite is new: shape (n, HIDDEN_COLUMNS)."""
        self.check(frame)
        hidden = np.zeros((len(frame.sprites), layout.HIDDEN_COLUMNS), np.int32)
        starting_hidden(self.machine, frame.sprites, hidden)
        return hidden

    def load(self, frame: Frame, hidden: Rows | None = None) -> None:
        """Go to the state that ``frame`` shows. The avatar's facing and resources come from the frame."""
        self.check(frame)
        hidden = self.starting_hidden(frame) if hidden is None else hidden
        if hidden.shape != (len(frame.sprites), layout.HIDDEN_COLUMNS):
            raise ValueError("The hidden values belong to another frame.")
        machine = self.machine
        set_board(machine, frame.block, frame.columns, frame.rows)
        load_scene(machine, frame.sprites, hidden, frame.tick)
        machine["score"], machine["outcome"], machine["n_events"] = round(frame.score), frame.outcome, 0
        self._last_action = frame.last_action
        if (slot := machine["avatar"]) != NONE:
            avatar = machine["sprites"][slot]
            avatar["facing"] = _FACINGS.get(frame.facing) or avatar["facing"]
            avatar["flags"] |= layout.HOLDS
            held = machine["resource_class"][: machine["n_resources"]].tolist()
            machine["stock"][slot, : len(held)] = [frame.resources.get(kind, 0) for kind in held]

    def check(self, frame: Frame) -> None:
        """Refuse a frame that the machine cannot hold."""
        if frame.columns * frame.rows > layout.MAX_CELLS or len(frame.sprites) > layout.MAX_SPRITES:
            raise SpritewiseError(
                f"The simulator takes at most {layout.MAX_CELLS} cells and {layout.MAX_SPRITES} sprites."
            )
        if frame.sprites[:, CLASS].max(initial=0) >= len(self.rules.classes):
            raise SpritewiseError("The frame shows a class that the rules do not have.")

    def actions(self) -> tuple[Action, ...]:
        """What the avatar can do now, NIL aside."""
        machine = self.machine
        if machine["outcome"] != layout.PLAYING or machine["avatar"] == NONE:
            return ()
        sprite = self.rules.classes[machine["sprites"][machine["avatar"]]["kind"]]
        name = sprite.behaviour.name if sprite.behaviour else ""
        moves = (Action.LEFT, Action.RIGHT) if name == "FLAK_AVATAR" else _MOVES
        return (*moves, Action.USE) if name in ("FLAK_AVATAR", "SHOOT_AVATAR") else moves

    def step(self, action: Action) -> None:
        """Play one tick. An action that is not available is NIL."""
        machine = self.machine
        if machine["outcome"] != layout.PLAYING:
            raise SpritewiseError("The game is over.")
        self._last_action = action if action in self.actions() else Action.NIL
        machine["recording"], machine["overflowed"] = 1, 0
        step(machine, int(self._last_action))
        machine["recording"] = 0

    def frame(self) -> Frame:
        """What the framework would show of this state."""
        machine = self.machine
        rows = np.empty((machine["used"], SPRITE_COLUMNS), np.int32)
        rows = rows[: read_scene(machine, rows)]
        outcome, score = Outcome(machine["outcome"]), float(machine["score"])
        events = machine["events"][: machine["n_events"]]
        facing, resources = self.avatar_values()
        return Frame(
            tick=int(machine["tick"]),
            block=int(machine["block"]),
            columns=int(machine["columns"]),
            rows=int(machine["rows"]),
            sprites=rows[np.argsort(rows[:, ID])],
            score=1.0 if outcome is Outcome.WON and score <= 0 else score,
            outcome=outcome,
            actions=self.actions(),
            last_action=self._last_action,
            facing=facing,
            resources=resources,
            events=events[np.lexsort(events[:, 2::-1].T)],
        )

    def avatar_values(self) -> tuple[tuple[int, int], dict[int, int]]:
        """The avatar's facing and resources, as a Frame shows them."""
        machine = self.machine
        if (slot := machine["avatar"]) == NONE:
            return (0, 0), {}
        avatar = machine["sprites"][slot]
        count = machine["n_resources"] if avatar["flags"] & layout.HOLDS else 0
        held = zip(machine["resource_class"][:count].tolist(), machine["stock"][slot].tolist(), strict=False)
        return Action(avatar["facing"]).step, {kind: amount for kind, amount in held if amount}
