"""Every kind of avatar, lowered to traits."""

from spritewise.frames import Category, Edition
from spritewise.rules.ontology.classes import physics, sprite_class
from spritewise.rules.ontology.parameters import CLASS, CLASSES, FLAG, REAL, SIGNED, names
from spritewise.rules.ontology.primitives import (
    ANY_DIRECTION,
    DOWN,
    LEFT,
    RIGHT,
    UP,
    USE,
    Drive,
    Spawner,
    Traits,
)
from spritewise.rules.ontology.spec import Given, Takes, Word

NEW = Edition.Y2021

_WALKER = Traits(Category.AVATAR, Drive.WALK, speed=1.0, actions=ANY_DIRECTION)
_SLIDER = _WALKER._replace(actions=1 << LEFT | 1 << RIGHT)
_TURNER = _WALKER._replace(drive=Drive.TURN, facing=RIGHT, turns_first=True)
_CRUISER = _TURNER._replace(drive=Drive.CRUISE)

_ARMS: Takes = {"stype": CLASSES.needed, "ammo": CLASSES}
_STEERING: Takes = {"angle_diff": REAL}
_RUNNING: Takes = {"ground_speedup_factor": REAL, "air_slowdown_factor": REAL, "airsteering": FLAG}


def _armed(p: Given, traits: Traits, spawner: Spawner = Spawner.USE) -> Traits:
    return traits._replace(
        spawner=spawner,
        brood=names(p.stype),
        ammunition=names(p.ammo),
        aims=traits.facing == RIGHT,
        actions=traits.actions | 1 << USE,
    )


class Avatar(Word):
    """A sentence may also use ``{way}`` and ``{pace}``."""

    MOVING = sprite_class("MovingAvatar", "walks four ways at {pace}", lambda p: _WALKER)
    HORIZONTAL = sprite_class("HorizontalAvatar", "slides left and right at {pace}", lambda p: _SLIDER)
    VERTICAL = sprite_class(
        "VerticalAvatar",
        "slides up and down at {pace}",
        lambda p: _WALKER._replace(actions=1 << UP | 1 << DOWN),
        NEW,
    )
    NULL = sprite_class("NullAvatar", "can only wait", lambda p: _WALKER._replace(actions=0), NEW)
    ORIENTED = sprite_class("OrientedAvatar", "walks four ways at {pace}", lambda p: _TURNER)
    SHOOT = sprite_class("ShootAvatar", "walks four ways at {pace}", lambda p: _armed(p, _TURNER), **_ARMS)
    SHOOT_ONLY = sprite_class(
        "ShootOnlyAvatar",
        "stands, and fires one of {stype} for each key",
        lambda p: _armed(p, _TURNER._replace(drive=Drive.STAND), Spawner.KEYS),
        NEW,
        **_ARMS,
    )
    FLAK = sprite_class(
        "FlakAvatar",
        "slides left and right at {pace}",
        lambda p: _armed(p, _SLIDER)._replace(min_ammo=max(p.minAmmo, 0), ammo_cost=p.ammoCost),
        stype=CLASS.needed,
        ammo=CLASS,
        minAmmo=SIGNED(0),
        ammoCost=SIGNED(1),
    )
    MISSILE = sprite_class(
        "MissileAvatar", "flies {way} out of control at {pace}", lambda p: _TURNER._replace(drive=Drive.FLY)
    )
    ONGOING = sprite_class("OngoingAvatar", "can steer but never stop, at {pace}", lambda p: _CRUISER)
    ONGOING_SHOOT = sprite_class(
        "OngoingShootAvatar",
        "can steer but never stop, at {pace}",
        lambda p: _armed(p, _CRUISER),
        NEW,
        **_ARMS,
    )
    ONGOING_TURNING = sprite_class(
        "OngoingTurningAvatar",
        "turns by right angles and leaves a trail of {spawnBehind}, at {pace}",
        lambda p: _TURNER._replace(drive=Drive.SWERVE, spawner=Spawner.TRAIL, brood=names(p.spawnBehind)),
        NEW,
        spawnBehind=CLASS("wall"),
    )

    # Continuous physics.
    PLATFORMER = physics("PlatformerAvatar", **_RUNNING)
    WIZARD = physics("WizardAvatar", stype=CLASSES.needed, **_RUNNING)
    BIRD = physics("BirdAvatar")
    SPACESHIP = physics("SpaceshipAvatar", **_ARMS, **_STEERING)
    LANDER = physics("LanderAvatar", **_STEERING)
    CAR = physics("CarAvatar", facing=REAL, **_STEERING)
    AIMED = physics("AimedAvatar", **_ARMS, **_STEERING)
