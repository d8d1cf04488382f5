"""The part that each class plays, in words that mean the same in every game."""

from collections.abc import Sequence

from spritewise.frames import Category
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import KIN, PLAYER, Tallies, label
from spritewise.rules.model import EDGE, SpriteClass
from spritewise.rules.ontology.primitives import Drive, Traits

FIRED = ("shot", "blade")
"""The roles of what the avatar makes."""
_PLAIN = {Category.PORTAL: "door", Category.RESOURCE: "pickup", Category.MOVABLE: "block"}


def role_of(part: str) -> str:
    """A part is a role, after the trait that sets it apart where it has one: "hunting creature"."""
    return part.rpartition(" ")[2]


def origin(tallies: Tallies, kind: int) -> str:
    """Whether any level has started with a sprite of the class."""
    return "placed" if tallies.rim.of(kind) else "made"


def wall_of(tallies: Tallies) -> int | None:
    """The still class that lines the rim."""
    still = [kind for kind in tallies.rim.kinds() if tallies.category.commonest(kind) == (Category.STATIC,)]
    wall = max(
        (kind for kind in still if not tallies.underfoot.of(kind)), key=tallies.rim.total, default=None
    )
    return wall if wall is not None and tallies.rim.total(wall) > CONFIG.walled else None


def infer_parts(tallies: Tallies, classes: Sequence[SpriteClass]) -> dict[str, str]:
    """For the seen classes, PLAYER and EDGE."""
    kinds = tallies.category.kinds()
    traits = {kind: classes[kind].traits(tallies.edition) for kind in kinds}
    wall = wall_of(tallies)
    players = {PLAYER, KIN, *(sprite.name for sprite in classes if sprite.parent == PLAYER)}
    parts = {PLAYER: "player", EDGE: "edge"}
    for kind in kinds:
        is_wall = kind == wall and traits[kind].category is Category.STATIC and not traits[kind].spawner
        role = "wall" if is_wall else _role(tallies, kind, classes[kind], traits[kind])
        parts[label(kind)] = f"{_trait(tallies, kind, traits[kind], role, players)} {role}".strip()
    return parts


def _role(tallies: Tallies, kind: int, sprite: SpriteClass, traits: Traits) -> str:
    category = tallies.category.commonest(kind)
    if sprite.parent == PLAYER:
        return "player"
    if category == (Category.FROM_AVATAR,):
        return "shot" if traits.drive is Drive.STRAIGHT else "blade"
    if category == (Category.NPC,):
        return "bomber" if sprite.prob else "creature"
    if sprite.speed:
        return "missile"
    if traits.spawner or traits.lifespan:
        return "spawner" if traits.spawner else "flicker"
    # What could be pushed, but has only ever been walked on or picked up, is no block.
    fixed = traits.category is Category.MOVABLE and tallies.overrun.of(kind) and not tallies.pushed.of(kind)
    if traits.category is Category.STATIC or fixed:
        if tallies.underfoot.of(kind):
            return "floor"
        return "item" if tallies.most.total(kind) <= CONFIG.few else "terrain"
    return _PLAIN[traits.category]


def _trait(tallies: Tallies, kind: int, traits: Traits, role: str, players: set[str]) -> str:
    if role == "creature" and traits.speed:
        if traits.drive is Drive.FLEE:
            return "fleeing"
        return "roaming" if not traits.quarry else "hunting" if traits.quarry[0] in players else "seeking"
    if role in ("missile", "item", "terrain", "door", "pickup", "block"):
        lone = role != "missile" and tallies.most.total(kind) == 1
        return "lone" if lone and origin(tallies, kind) == "placed" else origin(tallies, kind)
    return ""
