"""Every behaviour of a SpriteSet but the avatars, lowered to traits."""

from dataclasses import replace
from typing import Any

from spritewise.frames import Category, Edition
from spritewise.rules.ontology import parameters as are
from spritewise.rules.ontology.classes import facing_of, physics, sprite_class
from spritewise.rules.ontology.parameters import CHANCE, CLASS, CLASSES, COUNT, FLAG, SIGNED, names
from spritewise.rules.ontology.primitives import RIGHT, UNBOUNDED, Drive, Pick, Spawner, Traits
from spritewise.rules.ontology.spec import Given, Takes, Word

NEW = Edition.Y2021

_STATIC = Traits(Category.STATIC, static=True)
_MISSILE = Traits(drive=Drive.STRAIGHT, speed=1.0, oriented=True)
_NPC = Traits(Category.NPC, Drive.WANDER, speed=1.0)
_BOMBER = Traits(Category.NPC, Drive.STRAIGHT, facing=RIGHT)

_WORTH: Takes = {"value": SIGNED(1), "limit": SIGNED(2)}
_SPAWNING: Takes = {"prob": CHANCE, "total": COUNT(0), "spawnorientation": are.DIRECTION}
_ROAMING: Takes = {"cons": COUNT(0).new}
_CHASING: Takes = {"stype": CLASS.needed, "fleeing": FLAG, "maxDistance": SIGNED(-1).new, **_ROAMING}
_ALTERNATING: Takes = {
    "stype1": CLASSES.needed,
    "stype2": replace(CLASSES, needed_in=(Edition.Y2015,), defined_in=(Edition.Y2015,)),
    **_ROAMING,
}
_STALKING: Takes = {"randomTarget": FLAG(False), **_ALTERNATING}


def _flicker(p: Given, traits: Traits) -> Traits:
    return traits._replace(lifespan=max(p.limit + 2, 1))


def _spawner(p: Given, traits: Traits, brood: str | None, spawner: Spawner = Spawner.CLOCK) -> Traits:
    return traits._replace(
        spawner=spawner,
        brood=names(brood),
        cooldown=1,
        prob=p.prob,
        total=p.total,
        child_facing=facing_of(p.spawnorientation),
        exit=names(brood) if spawner is Spawner.CLOCK else (),
    )


def _chaser(p: Given, fleeing: bool = False, **more: Any) -> Traits:
    drive = Drive.FLEE if (fleeing if p.fleeing is None else p.fleeing) else Drive.CHASE
    reach = UNBOUNDED if p.maxDistance == -1 else p.maxDistance
    return _NPC._replace(
        drive=drive, quarry=names(p.stype), exit=names(p.stype), cons=p.cons, reach=reach
    )._replace(**more)


def _alternating(p: Given, epsilon: float = 0.0) -> Traits:
    chaser = _NPC._replace(drive=Drive.CHASE_OR_FLEE, quarry=names(p.stype1), epsilon=epsilon)
    return (
        chaser._replace(pick=Pick.FAMILY)
        if p.modern
        else chaser._replace(threat=names(p.stype2), pick=Pick.OWN)
    )


def _stalker(p: Given, epsilon: float = 0.0) -> Traits:
    return _alternating(p, epsilon)._replace(drive=Drive.STALK, any_target=p.randomTarget)


class Behaviour(Word):
    """A sentence may also use ``{way}`` and ``{pace}``."""

    # Still.
    IMMOVABLE = sprite_class("Immovable", "stands still", lambda p: _STATIC)
    DOOR = sprite_class("Door", "stands still", lambda p: _STATIC._replace(category=Category.PORTAL))
    PASSIVE = sprite_class("Passive", "lies still", lambda p: Traits())
    SPRITE_PRODUCER = sprite_class("SpriteProducer", "lies still", lambda p: Traits())
    CONVEYOR = sprite_class("Conveyor", "points {way}", lambda p: _STATIC._replace(oriented=True))
    RESOURCE = sprite_class(
        "Resource",
        "can be held, up to {limit}",
        lambda p: Traits(Category.RESOURCE, value=p.value, cap=p.limit),
        **_WORTH,
    )
    PORTAL = sprite_class(
        "Portal",
        "leads to {stype}",
        lambda p: _STATIC._replace(category=Category.PORTAL, exit=names(p.stype)),
        stype=CLASS.needed,
    )

    # Straight.
    MISSILE = sprite_class("Missile", "flies {way} at {pace}", lambda p: _MISSILE)
    ERRATIC_MISSILE = sprite_class("ErraticMissile", "flies {way} at {pace}", lambda p: _MISSILE)
    RANDOM_MISSILE = sprite_class(
        "RandomMissile", "flies off in a random direction at {pace}", lambda p: _MISSILE._replace(drawn=True)
    )

    # Expiring.
    FLICKER = sprite_class("Flicker", "soon vanishes", lambda p: _flicker(p, Traits()), limit=SIGNED(1))
    ORIENTED_FLICKER = sprite_class(
        "OrientedFlicker",
        "points {way}, and soon vanishes",
        lambda p: _flicker(p, _MISSILE._replace(speed=0.0)),
        limit=SIGNED(1),
    )
    SPREADER = sprite_class(
        "Spreader",
        "spreads {stype} to each side",
        lambda p: _flicker(p, Traits(spawner=Spawner.SPREAD, brood=names(p.stype), prob=p.spreadprob)),
        limit=SIGNED(1),
        stype=CLASS,
        spreadprob=CHANCE,
    )

    # Spawning.
    SPAWN_POINT = sprite_class(
        "SpawnPoint",
        "makes {stype}",
        lambda p: _spawner(p, _STATIC, p.stype),
        stype=CLASS.needed,
        **_SPAWNING,
    )
    SPAWN_POINT_MULTI_SPRITE = sprite_class(
        "SpawnPointMultiSprite",
        "makes {stypes} together",
        lambda p: _spawner(p, _STATIC._replace(category=Category.NPC, facing=RIGHT), p.stypes),
        NEW,
        stypes=CLASSES.needed,
        **_SPAWNING,
    )
    BOMBER = sprite_class(
        "Bomber",
        "flies {way} at {pace}",
        lambda p: _spawner(p, _BOMBER, p.stype),
        stype=CLASS.needed,
        **_SPAWNING,
    )
    BOMBER_RANDOM_MISSILE = sprite_class(
        "BomberRandomMissile",
        "flies {way} at {pace}",
        lambda p: _spawner(p, _BOMBER, p.stypeMissile, Spawner.LOTTERY),
        NEW,
        stypeMissile=CLASSES.needed,
        **_SPAWNING,
    )
    RANDOM_BOMBER = sprite_class(
        "RandomBomber",
        "veers about at random at {pace}",
        lambda p: _spawner(p, _BOMBER._replace(drive=Drive.VEER, speed=1.0), p.stype),
        stype=CLASS.needed,
        **_SPAWNING,
    )

    # Wandering and hunting.
    RANDOM_NPC = sprite_class(
        "RandomNPC", "wanders at random at {pace}", lambda p: _NPC._replace(cons=p.cons), **_ROAMING
    )
    CHASER = sprite_class("Chaser", "chases {stype} at {pace}", _chaser, **_CHASING)
    FLEEING = sprite_class("Fleeing", "flees from {stype} at {pace}", lambda p: _chaser(p, True), **_CHASING)
    LOS_CHASER = sprite_class(
        "LOSChaser", "chases {stype} on sight at {pace}", lambda p: _chaser(p, in_sight=True), NEW, **_CHASING
    )
    PATH_CHASER = sprite_class(
        "PathChaser",
        "finds its way to {stype} at {pace}",
        lambda p: _chaser(p, drive=Drive.SEEK),
        NEW,
        **_CHASING,
    )
    ALTERNATE_CHASER = sprite_class(
        "AlternateChaser", "chases {stype1} at {pace}", _alternating, **_ALTERNATING
    )
    RANDOM_ALT_CHASER = sprite_class(
        "RandomAltChaser",
        "mostly chases {stype1} at {pace}",
        lambda p: _alternating(p, p.epsilon),
        epsilon=CHANCE(0.0),
        **_ALTERNATING,
    )
    PATH_ALT_CHASER = sprite_class("PathAltChaser", "stalks {stype1} at {pace}", _stalker, NEW, **_STALKING)
    RANDOM_PATH_ALT_CHASER = sprite_class(
        "RandomPathAltChaser",
        "mostly stalks {stype1} at {pace}",
        lambda p: _stalker(p, p.epsilon),
        NEW,
        epsilon=CHANCE(0.0),
        **_STALKING,
    )

    # Continuous physics.
    WALKER = physics("Walker", Edition.Y2015, airsteering=FLAG)
    WALKER_JUMPER = physics("WalkerJumper", Edition.Y2015, airsteering=FLAG, probability=CHANCE)
    RANDOM_INERTIAL = physics("RandomInertial", Edition.Y2015, **_ROAMING)
