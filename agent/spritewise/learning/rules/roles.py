"""The part that each class plays, in words that mean the same in every game."""

from collections.abc import Sequence

from spritewise.frames import Category
from spritewise.learning.rules.evidence.tallies import PLAYER, Notes, label
from spritewise.rules.model import EDGE, Behaviour, SpriteClass

_FEW = 4
_WALLED = 0.25  # of the rim
_PLAIN = {Behaviour.DOOR: "door", Behaviour.RESOURCE: "pickup", Behaviour.PASSIVE: "block"}


def role_of(part: str) -> str:
    """A part is a role, after the trait that sets it apart where it has one: "hunting creature"."""
    return part.rpartition(" ")[2]


def origin(notes: Notes, kind: int) -> str:
    """Whether any level has started with a sprite of the class."""
    return "placed" if notes.of("rim", kind) else "made"


def infer_parts(notes: Notes, classes: Sequence[SpriteClass]) -> dict[str, str]:
    """For the seen classes, PLAYER and EDGE."""
    kinds = notes.kinds("category")
    solid = [
        kind
        for kind in kinds
        if classes[kind].behaviour is Behaviour.IMMOVABLE and not notes.of("underfoot", kind)
    ]
    wall = max(solid, key=lambda kind: notes.total("rim", kind), default=None)
    players = {PLAYER, *(sprite.name for sprite in classes if sprite.parent == PLAYER)}
    parts = {PLAYER: "player", EDGE: "edge"}
    for kind in kinds:
        is_wall = kind == wall and notes.total("rim", kind) > _WALLED
        role = "wall" if is_wall else _role(notes, kind, classes[kind])
        parts[label(kind)] = f"{_trait(notes, kind, classes[kind], role, players)} {role}".strip()
    return parts


def _role(notes: Notes, kind: int, sprite: SpriteClass) -> str:
    category = notes.commonest("category", kind)
    if sprite.parent == PLAYER:
        return "player"
    if category == (Category.FROM_AVATAR,):
        return "shot" if sprite.behaviour is Behaviour.MISSILE else "blade"
    if category == (Category.NPC,):
        return "bomber" if sprite.prob else "creature"
    if sprite.speed:
        return "missile"
    # What could be pushed, but has only ever been walked on or picked up, is no block.
    fixed = (
        sprite.behaviour is Behaviour.PASSIVE and notes.of("overrun", kind) and not notes.of("pushed", kind)
    )
    if sprite.behaviour is Behaviour.IMMOVABLE or fixed:
        if notes.of("underfoot", kind):
            return "floor"
        return "item" if notes.total("most", kind) <= _FEW else "terrain"
    return _PLAIN.get(sprite.behaviour or Behaviour.PASSIVE, "spawner" if sprite.prob else "flicker")


def _trait(notes: Notes, kind: int, sprite: SpriteClass, role: str, players: set[str]) -> str:
    if role == "creature" and sprite.speed:
        if sprite.behaviour in (Behaviour.CHASER, Behaviour.RANDOM_ALT_CHASER):
            return "hunting" if (sprite.stype or sprite.stype1) in players else "seeking"
        return "fleeing" if sprite.behaviour is Behaviour.FLEEING else "roaming"
    if role in ("missile", "item", "terrain", "door", "pickup", "block"):
        lone = role != "missile" and notes.total("most", kind) == 1
        return "lone" if lone and origin(notes, kind) == "placed" else origin(notes, kind)
    return ""
