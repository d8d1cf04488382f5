"""A machine behind a plain, checked interface."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.errors import SpritewiseError
from spritewise.frames import Action, Frame
from spritewise.frames.frame import CLASS, ID, SPRITE_COLUMNS, X, Y, actions_of
from spritewise.rules.model import Level, Rules
from spritewise.rules.ontology.editions import MOST_SPRITES
from spritewise.rules.ontology.primitives import LEFT, RIGHT, USE, Trigger
from spritewise.rules.simulator.framing import avatar_fields, frame_of
from spritewise.rules.simulator.machine import layout, state
from spritewise.rules.simulator.machine.layout import NONE, Divergence
from spritewise.rules.simulator.machine.pasts import FACINGS, Values, points_of, starting_hidden
from spritewise.rules.simulator.machine.program import Program
from spritewise.rules.simulator.machine.scenes import load_scene, set_board
from spritewise.rules.simulator.machine.snapshots import restore_whole, save_whole, whole_size
from spritewise.rules.simulator.machine.timers import RULE_BITS
from spritewise.rules.simulator.tick.stepping import new_machine, step

_DIVERGENCES = {
    Divergence.CROWDED: "has more sprites or timers at once than can be held",
    Divergence.SLANTED: "turns a sprite to face at a slant",
    Divergence.UNDRIVEN: "moves a sprite whose class has subclasses, which GVG-AI never updates",
    Divergence.BROKEN: (
        "does what GVG-AI cannot, such as making a second avatar or teleporting with no portal"
    ),
    Divergence.ABANDONED: (
        "keeps making what cannot be made, such as sprites past the limit, so GVG-AI gives up"
    ),
}


class Timer(NamedTuple):
    """It names its rule so that it fits any rules that have that one, whatever others come before it."""

    due: int
    rule: tuple[int, int]
    """The label of the rule's pair and word, and how many timed rules with that label precede it."""


@dataclass(frozen=True, eq=False)
class Hidden:
    """All of a state that its Frame does not show."""

    sprites: Values
    """A row for each of the frame's sprites, in its order, and then for each that is in no frame."""
    slots: tuple[int | str, ...]
    """What each counter of a row holds, so that it fits rules with other counters."""
    timers: tuple[Timer, ...] | None = None
    """None for just those that the level started with."""
    numbers: dict[str, int] = field(default_factory=dict)
    """Fields of the machine."""
    blocked: NDArray[np.bool_] | None = None
    """By cell, what paths go round. None if no class finds paths."""


def luck_of(seed: int) -> int:
    """The state that a seed gives a machine's generator, and the first word of a snapshot."""
    return np.random.PCG64(seed % 2**64).random_raw() >> 1


def paths_of(program: Program, frame: Frame) -> dict[str, Any]:
    """The fields of ``Hidden`` that finding paths needs, for a level that starts so."""
    if not program.rules.obstacles:
        return {}
    kinds = frame.sprites[:, CLASS]
    blocking = np.isin(kinds, [program.numbers.get(name, NONE) for name in program.rules.obstacles])
    cells = (frame.sprites[blocking, X:] // frame.block).clip(0, (frame.columns - 1, frame.rows - 1))
    blocked = np.bincount(cells @ (1, frame.columns), minlength=frame.columns * frame.rows) > 0
    # With just these actions, the framework's paths go only left and right.
    actions = {program.traits[kind].actions for kind in np.unique(kinds).tolist()}
    return {"blocked": blocked, "numbers": {"sideways": int(1 << LEFT | 1 << RIGHT | 1 << USE in actions)}}


class World:
    """One state of a game under some rules. Compiled code works on ``machine`` directly."""

    def __init__(self, rules: Rules, seed: int = 0) -> None:
        self.machine = new_machine()
        self._last_action = Action.NIL
        self._blocked: NDArray[np.bool_] | None = None
        self.set_rules(rules)
        self.seed(seed)

    def set_rules(self, rules: Rules) -> None:
        """Change the rules. ``start`` or ``load`` must follow."""
        self.program = Program(rules)
        self.program.write(self.machine)
        self.rules = rules

    def seed(self, seed: int) -> None:
        self.machine["random"] = luck_of(seed)

    def start(self, level: Level) -> Hidden:
        """Go to the first frame of a level. Gives its hidden values, the hidden sprites among them."""
        block = level.block(self.rules)
        placed = np.array(self._placeable(level), np.int32).reshape(-1, 3)
        rows = np.zeros((len(placed), SPRITE_COLUMNS), np.int32)
        rows[:, ID], rows[:, CLASS], rows[:, X:] = np.arange(len(placed)), placed[:, 0], placed[:, 1:] * block
        frame = Frame(0, block, level.columns, level.rows, rows)
        self.check(frame)
        bits = 1 << rows[:, CLASS].astype(np.int64)
        seen, scenery = bits & self.machine["unseen"] == 0, bits & self.program.scenery() != 0
        frame = replace(frame, sprites=rows[seen])
        hidden = replace(
            self.starting_hidden(frame),
            sprites=self._newborn(np.concatenate([frame.sprites, rows[~seen & ~scenery]])),
        )
        hidden.numbers.update(next_id=len(rows), scenery=int(scenery.sum()))
        self.load(frame, hidden)
        return hidden

    def _placeable(self, level: Level) -> list[tuple[int, int, int]]:
        """The sprites that a level really places: only the first of a singleton's family."""
        families = self.machine["classes"]["family"].tolist()
        placed, classes = [], 0
        for sprite in level.sprites:
            if not families[sprite[0]] & classes:
                placed.append(sprite)
                classes |= 1 << sprite[0]
        return placed

    def _newborn(self, rows: NDArray[np.int32]) -> Values:
        values = np.empty((len(rows), state.STOCK + self.machine["n_counters"]), np.int64)
        starting_hidden(self.machine, rows, values)
        return values

    def starting_hidden(self, frame: Frame) -> Hidden:
        """The hidden values of a level's first frame, if the level has no hidden sprites."""
        self.check(frame)
        return Hidden(self._newborn(frame.sprites), self.program.slots, **paths_of(self.program, frame))

    def load(self, frame: Frame, hidden: Hidden | None = None) -> None:
        """Go to the state that ``frame`` shows. The avatar's facing, resources and health come from it."""
        self.check(frame)
        hidden = hidden or self.starting_hidden(frame)
        machine = self.machine
        values, fits = hidden.sprites, len(hidden.sprites) <= layout.MAX_SPRITES
        if not fits or not np.array_equal(values[: len(frame.sprites), state.KIND], frame.sprites[:, CLASS]):
            raise ValueError("The hidden values belong to another frame.")
        values = values.copy() if hidden.slots == self.program.slots else self._with_own_counters(hidden)
        for column, shown in ((state.ID, ID), (state.X, X), (state.Y, Y)):
            values[: len(frame.sprites), column] = frame.sprites[:, shown]
        set_board(machine, frame.block, frame.columns, frame.rows)
        load_scene(machine, values, len(values), frame.tick)
        machine["score"], machine["outcome"] = points_of(frame), frame.outcome
        machine["n_events"] = machine["scenery"] = 0
        for name, number in hidden.numbers.items():
            machine[name] = number
        if hidden.timers is not None:
            numbers = {rule: number for number, rule in self._timed_rules().items()}
            words = [due << RULE_BITS | numbers[rule] for due, rule in hidden.timers if rule in numbers]
            machine["n_timers"], machine["timers"][: len(words)] = len(words), words
        if hidden.blocked is not None and hidden.blocked is not self._blocked:
            self._blocked = machine["blocked"][: len(hidden.blocked)] = hidden.blocked
            machine["path_starts"][:] = 0
        self._last_action = frame.last_action
        if machine["avatar"] != NONE:
            avatar, stock = machine["sprites"][machine["avatar"]], self._avatar_stock()
            avatar["facing"] = FACINGS.get(frame.facing) or avatar["facing"]
            for slot, amount in self.counters_shown(frame).items():
                stock[slot] = amount

    def _with_own_counters(self, hidden: Hidden) -> Values:
        """A counter that the values lack is as at birth."""
        rows = np.zeros((len(hidden.sprites), SPRITE_COLUMNS), np.int32)
        rows[:, CLASS] = hidden.sprites[:, state.KIND]
        values = self._newborn(rows)
        values[:, : state.STOCK] = hidden.sprites[:, : state.STOCK]
        for column, name in enumerate(self.program.slots, state.STOCK):
            if name in hidden.slots:
                values[:, column] = hidden.sprites[:, state.STOCK + hidden.slots.index(name)]
        return values

    def timers(self) -> tuple[Timer, ...] | None:
        """Those that are running. None under rules that have no timers."""
        words, rules = self.machine["timers"][: self.machine["n_timers"]].tolist(), self._timed_rules()
        return (
            tuple(Timer(word >> RULE_BITS, rules[word % 2**RULE_BITS]) for word in words) if rules else None
        )

    def _timed_rules(self) -> dict[int, tuple[int, int]]:
        rules, named, seen = self.machine["rules"][: self.machine["n_rules"]], {}, dict[int, int]()
        for number in (rules["trigger"] >= Trigger.CLOCK.value).nonzero()[0].tolist():
            # A delay has no label, and follows the rule that sets it.
            label = int(rules["label"][number - (rules["trigger"][number] == Trigger.DELAY.value)])
            named[number] = label, seen.setdefault(label, 0)
            seen[label] += 1
        return named

    def limit_births(self, most_sprites: int) -> None:
        """Let the next step bring the sprites to at most so many. Wrong rules can breed without bound."""
        self.machine["scenery"] = max(MOST_SPRITES - most_sprites, 0)

    def snapshot(self) -> NDArray[np.int64]:
        """The state with its luck. It fits any world of the same rules that last loaded the same frame."""
        words = np.empty(whole_size(self.machine), np.int64)
        return words[: save_whole(self.machine, words, 0)]

    def restore(self, snapshot: NDArray[np.int64], last_action: Action = Action.NIL) -> None:
        """Its frame has no events."""
        restore_whole(self.machine, snapshot, 0)
        self.machine["n_events"], self._last_action = 0, last_action

    @property
    def is_playable(self) -> bool:
        """Whether the game goes on, and has an avatar."""
        return bool(self.machine["outcome"] == layout.PLAYING and self.machine["avatar"] != NONE)

    @property
    def population(self) -> int:
        """How many sprites there are, hidden scenery aside."""
        return int(self.machine["used"] - self.machine["resting"] + self.machine["n_present"])

    def counters_shown(self, frame: Frame) -> dict[int, int]:
        """By slot, the counters of the avatar that a frame shows."""
        shown = {slot: frame.resources.get(kind, 0) for slot, kind in enumerate(self.program.resources)}
        if frame.health_limit and self.machine["health"] != NONE:
            shown |= {self.machine["health"]: frame.health, self.machine["peak"]: frame.max_health}
        return shown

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
        if not self.is_playable:
            return ()
        available = self.program.traits[machine["sprites"][machine["avatar"]]["kind"]].actions
        return actions_of(available)

    def step(self, action: Action) -> None:
        """Play one tick. An action that is not available is NIL. See ``unfaithful`` afterwards."""
        machine = self.machine
        if machine["outcome"] != layout.PLAYING:
            raise SpritewiseError("The game is over.")
        self._last_action = action if action in self.actions() else Action.NIL
        machine["recording"], machine["divergence"] = 1, 0
        step(machine, int(self._last_action))
        machine["recording"] = 0

    @property
    def unfaithful(self) -> str | None:
        """What the game did in the last step that the simulator cannot play as the framework does."""
        return _DIVERGENCES.get(self.machine["divergence"])

    def frame(self, last_action: Action | None = None) -> Frame:
        """What the framework would show of this state. Give ``last_action`` if compiled code has stepped."""
        action = self._last_action if last_action is None else last_action
        return frame_of(self.machine, self.program.resources, self.rules.framework, action)

    def avatar_values(self) -> dict[str, Any]:
        """The fields of a Frame that describe the avatar. There are none once it is gone."""
        return {} if self.machine["avatar"] == NONE else avatar_fields(self.machine, self.program.resources)

    def _avatar_stock(self) -> NDArray[np.int64]:
        """The avatar's counters, to read or write."""
        machine = self.machine
        slot, count = machine["avatar"], machine["n_counters"]
        stock, avatar = machine["stock"][slot * count : (slot + 1) * count], machine["sprites"][slot]
        if not avatar["flags"] & state.HOLDS:
            stock[:], avatar["flags"] = 0, avatar["flags"] | state.HOLDS
        return stock
