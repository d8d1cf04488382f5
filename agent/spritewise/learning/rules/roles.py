"""The part that each class plays, in words that mean the same in every game."""

from collections.abc import Sequence

from spritewise.frames import Category
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import PLAYER, Tallies, label
from spritewise.rules.model import EDGE, SpriteClass
from spritewise.rules.ontology import Behaviour

FIRED = ("shot", "blade")
"""The roles of what the avatar makes."""
_PLAIN: dict[object, str] = {Behaviour.DOOR: "door", Behaviour.RESOURCE: "pickup", Behaviour.PASSIVE: "block"}


def role_of(part: str) -> str:
    """A part is a role, after the trait that sets it apart where it has one: "hunting creature"."""
    return part.rpartition(" ")[2]


def origin(tallies: Tallies, kind: int) -> str:
    """Whether any level has started with a sprite of the class."""
    return "placed" if tallies.rim.of(kind) else "made"


def infer_parts(tallies: Tallies, classes: Sequence[SpriteClass]) -> dict[str, str]:
    """For the seen classes, PLAYER and EDGE."""
    kinds = tallies.category.kinds()
    solid = [
        kind
        for kind in kinds
        if classes[kind].behaviour is Behaviour.IMMOVABLE and not tallies.underfoot.of(kind)
    ]
    wall = max(solid, key=lambda kind: tallies.rim.total(kind), default=None)
    players = {PLAYER, *(sprite.name for sprite in classes if sprite.parent == PLAYER)}
    parts = {PLAYER: "player", EDGE: "edge"}
    for kind in kinds:
        is_wall = kind == wall and tallies.rim.total(kind) > CONFIG.walled
        role = "wall" if is_wall else _role(tallies, kind, classes[kind])
        parts[label(kind)] = f"{_trait(tallies, kind, classes[kind], role, players)} {role}".strip()
    return parts


def _role(tallies: Tallies, kind: int, sprite: SpriteClass) -> str:
    category = tallies.category.commonest(kind)
    if sprite.parent == PLAYER:
        return "player"
    if category == (Category.FROM_AVATAR,):
        return "shot" if sprite.behaviour is Behaviour.MISSILE else "blade"
    if category == (Category.NPC,):
        return "bomber" if sprite.prob else "creature"
    if sprite.speed:
        return "missile"
    # What could be pushed, but has only ever been walked on or picked up, is no block.
    fixed = sprite.behaviour is Behaviour.PASSIVE and tallies.overrun.of(kind) and not tallies.pushed.of(kind)
    if sprite.behaviour is Behaviour.IMMOVABLE or fixed:
        if tallies.underfoot.of(kind):
            return "floor"
        return "item" if tallies.most.total(kind) <= CONFIG.few else "terrain"
    return _PLAIN.get(sprite.behaviour or Behaviour.PASSIVE, "spawner" if sprite.prob else "flicker")


def _trait(tallies: Tallies, kind: int, sprite: SpriteClass, role: str, players: set[str]) -> str:
    if role == "creature" and sprite.speed:
        if sprite.behaviour in (Behaviour.CHASER, Behaviour.RANDOM_ALT_CHASER):
            return "hunting" if (sprite.stype or sprite.stype1) in players else "seeking"
        return "fleeing" if sprite.behaviour is Behaviour.FLEEING else "roaming"
    if role in ("missile", "item", "terrain", "door", "pickup", "block"):
        lone = role != "missile" and tallies.most.total(kind) == 1
        return "lone" if lone and origin(tallies, kind) == "placed" else origin(tallies, kind)
    return ""
