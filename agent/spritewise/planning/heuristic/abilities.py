"""What the avatar can fire, push and steer, and what moves by itself."""

from spritewise.frames import Action
from spritewise.planning.config import TERM
from spritewise.planning.heuristic.consequences import Mechanics, bit, members, union
from spritewise.planning.heuristic.tables import Tables
from spritewise.rules.ontology.primitives import Drive, Op, Spawner, Trigger
from spritewise.rules.simulator.compiled import NONE, Machine

_STEERING = (Op.PUSH, Op.CARRY, Op.PLACE, Op.FACE, Op.TURN_BACK, Op.GO_BACK)


class Abilities:
    def __init__(self, game: Mechanics, machine: Machine) -> None:
        self._game, kinds, forms = game, game.kinds, game.forms
        census, cells = machine["census"].tolist(), machine["columns"] * machine["rows"]
        removable = union(rule.removes for rule in game.rules)
        self.floors = ~removable & sum(
            1 << kind for kind, t in kinds if t.inert and census[kind] >= TERM.floor_share * cells
        )
        sped = union(rule.affected for rule in game.rules if rule.step.op == Op.SET_SPEED)
        self.moving = sum(
            1 << kind
            for kind, t in kinds
            if Drive.STILL < t.drive < Drive.WALK and (t.speed or sped >> kind & 1)
        )
        self.shots = [
            self._with_products(t.offspring) * (forms >> kind & 1) for kind, t in enumerate(game.traits)
        ]
        self.controlled = forms | union(self.shots)
        """The avatar and its shots."""
        self.pushable = self.steerable = carried = 0
        self.kicked: dict[int, int] = {}
        """For each class that slides, those that a kick turns into it."""
        for rule in game.contacts:
            things, op = rule.subject & ~forms, rule.step.op
            if rule.other & self.controlled and op == Op.PUSH:
                self.pushable |= things
            elif rule.other & forms and rule.is_local and rule.removes and bit(rule.step.kind) & self.moving:
                flying = game.traits[rule.step.kind]
                if flying.drive == Drive.STRAIGHT and not flying.facing:
                    self.kicked[rule.step.kind] = things
                    self.pushable |= things
            carried |= things * (op in (Op.PUSH, Op.CARRY, Op.PLACE))
            self.steerable |= things * bool(rule.other & self.controlled and op in _STEERING)
        self.pushable |= ~forms & union(
            rule.subject for rule in game.contacts if rule.step.op == Op.PUSH and rule.other & self.pushable
        )
        self.steerable |= sum(
            1 << kind for kind, t in kinds if t.drive == Drive.FLEE and t.targets & self.controlled
        )
        spreading = union(t.offspring | 1 << kind for kind, t in kinds if t.spawner == Spawner.SPREAD)
        self.mobile = self.moving | spreading | carried & ~self.pushable

    def write(self, tables: Tables) -> None:
        game = self._game
        for name in ("moving", "mobile", "pushable", "steerable"):
            tables[name] = getattr(self, name)
        tables["shots"][: len(self.shots)] = self.shots
        tables["sliding"], tables["kickable"] = union(map(bit, self.kicked)), union(self.kicked.values())
        tables["ignores_facing"] = sum(
            1 << kind
            for kind, t in game.kinds
            if t.drive in (Drive.WALK, Drive.TURN) and t.child == NONE and not t.turns_first
            if t.actions.bit_length() <= len(Action)
            if game.forms == 1 << kind and not self._reads_facing(kind)
        )

    def _reads_facing(self, form: int) -> bool:
        """Whether a rule other than a kick passes the facing of a form on."""
        return any(
            rule.step.op == Op.FACE
            and rule.other >> form & 1
            and rule.subject & ~union(map(bit, self.kicked))
            for rule in self._game.contacts
        )

    def _with_products(self, shots: int) -> int:
        """``shots``, and all that they create by spawning, on a timer, or on meeting a shot or a floor."""
        before = 0
        while shots != before:
            before = shots
            shots |= union(self._game.traits[kind].offspring for kind in members(shots))
            for rule in self._game.rules:
                if rule.creates and rule.is_local and rule.subject & shots:
                    alone = rule.trigger in (Trigger.CLOCK, Trigger.ALWAYS) or rule.other & (
                        shots | self.floors
                    )
                    shots |= rule.creates * bool(alone) & ~self._game.forms
        return shots
