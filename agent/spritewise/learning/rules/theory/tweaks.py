"""What a theory says of a class besides its contacts, and the behaviour that this makes."""

from dataclasses import replace
from typing import Any, NamedTuple

from spritewise.frames import Category, Edition
from spritewise.learning.rules.evidence.tallies import number
from spritewise.learning.rules.theory.theory import GIVEN, ClassModel, Tweak
from spritewise.rules.model import SpriteClass
from spritewise.rules.ontology import Behaviour, Direction
from spritewise.rules.ontology.primitives import Drive, Spawner

# The aspects, in the order in which they apply.
MOTION = "motion"  # one of the class model's rivals
SPEED = "speed"  # the one that it starts with
COURSE = "cons"  # the ticks for which a hunter with nowhere to go keeps a direction
FACING = "orientation"  # of what does not move
EXIT = "stype"
CAP = "limit"
SPAWNING = "spawning"
LIFE = "life"  # the age at which it is last seen
SPREADING = "spreading"
ARRIVING = "arriving"  # it has a source that no frame shows
ASPECTS = (MOTION, SPEED, COURSE, FACING, EXIT, CAP, SPAWNING, LIFE, SPREADING, ARRIVING, GIVEN)


class Spawning(NamedTuple):
    brood: tuple[str, ...]
    period: int = 1
    prob: float = 1.0
    total: int | None = None
    together: bool = False
    """It makes all of its brood at once, and not one at random."""
    facing: Direction | None = None
    single: bool = False
    """It makes none while its child exists."""


def has_chance(tweak: Tweak) -> bool:
    _, aspect, value = tweak
    drawn = isinstance(value, Spawning) and (value.prob < 1 or (len(value.brood) > 1 and not value.together))
    return drawn or aspect == ARRIVING


def with_option(sprite: SpriteClass, key: str, value: Any) -> SpriteClass:
    return replace(sprite, options=tuple(sorted((dict(sprite.options) | {key: value}).items())))


def with_tweaks(model: ClassModel, tweaks: tuple[Tweak, ...]) -> tuple[SpriteClass, ...]:
    """A tweak that a class's behaviour has no room for changes nothing."""
    named = {sprite.name: sprite for sprite in model.classes}
    broods = [(name, value.brood) for name, _, value in tweaks if isinstance(value, Spawning)]
    for name, aspect, value in sorted(tweaks, key=lambda tweak: ASPECTS.index(tweak[1])):
        sprite = named[name]
        traits = sprite.traits(model.edition)
        if aspect == GIVEN:
            named[name] = replace(value, parent=sprite.parent)
        elif aspect == MOTION:
            named[name] = replace(value, parent=sprite.parent, singleton=sprite.singleton)
        elif aspect == SPEED and traits.speed:
            named[name] = replace(sprite, speed=value)
        elif aspect == COURSE and traits.quarry and not traits.cons:
            named[name] = with_option(sprite, COURSE, value)
        elif (aspect == FACING and not traits.speed) or (
            aspect == CAP and traits.category is Category.RESOURCE
        ):
            named[name] = replace(sprite, **{aspect: value})
        elif aspect == EXIT and traits.static:
            named[name] = replace(sprite, behaviour=Behaviour.PORTAL, stype=value)
        elif aspect == SPAWNING and traits.drive <= Drive.WANDER:
            named[name] = _spawner(sprite, value, traits.category)
            if value.single:
                named[value.brood[0]] = replace(named[value.brood[0]], singleton=True)
        elif aspect == LIFE:
            # What a later class makes has its first update in the tick of its birth.
            early = any(name in brood and number(maker) > number(name) for maker, brood in broods)
            named[name] = _mortal(model, sprite, value + (early or name in model.fired))
        elif aspect == SPREADING and sprite.behaviour is Behaviour.FLICKER:
            named[name] = replace(
                sprite, behaviour=Behaviour.SPREADER, stype=value.brood[0], spreadprob=value.prob
            )
    return tuple(named.values())


def _spawner(sprite: SpriteClass, spawning: Spawning, category: Category) -> SpriteClass:
    veers = sprite.behaviour is Behaviour.RANDOM_NPC
    still = Behaviour.BOMBER if category is Category.NPC else Behaviour.SPAWN_POINT
    sprite = replace(
        sprite,
        behaviour=Behaviour.RANDOM_BOMBER if veers else Behaviour.BOMBER if sprite.speed else still,
        stype=spawning.brood[0],
        cooldown=(sprite.cooldown or 1) if sprite.speed else spawning.period,
        prob=spawning.prob,
        total=spawning.total,
        spawn_orientation=spawning.facing,
        rotate_in_place=veers or None,
        options=(),
    )
    if len(spawning.brood) == 1 or veers or (spawning.together and sprite.speed):
        return sprite
    several = Behaviour.SPAWN_POINT_MULTI_SPRITE if spawning.together else Behaviour.BOMBER_RANDOM_MISSILE
    key = "stypes" if spawning.together else "stypeMissile"
    return with_option(replace(sprite, behaviour=several, stype=None), key, ",".join(sorted(spawning.brood)))


def _mortal(model: ClassModel, sprite: SpriteClass, updates: int) -> SpriteClass:
    """It outlives so many updates."""
    assert sprite.behaviour is not None
    if sprite.behaviour in (Behaviour.PASSIVE, Behaviour.MISSILE) and not sprite.speed:
        return replace(sprite, behaviour=Behaviour.FLICKER, limit=updates - 1)
    if sprite.behaviour.spec.takes["timeToLive"].since <= model.edition:
        return with_option(sprite, "timeToLive", updates)
    flies = sprite.behaviour is Behaviour.MISSILE
    return replace(sprite, behaviour=Behaviour.ORIENTED_FLICKER, limit=updates - 1) if flies else sprite


def as_spawning(tweak: Tweak, edition: Edition) -> Tweak:
    """For a given class that spawns or spreads, the tweak that names its brood. Otherwise the same tweak."""
    name, aspect, value = tweak
    if aspect != GIVEN or not Spawner.NONE < (traits := value.traits(edition)).spawner <= Spawner.SPREAD:
        return tweak
    return name, SPREADING if traits.spawner is Spawner.SPREAD else SPAWNING, Spawning(traits.brood)


def arriving(tweaks: tuple[Tweak, ...]) -> int:
    """The mask of the classes that have a source out of view."""
    return sum(1 << number(name) for name, aspect, _ in tweaks if aspect == ARRIVING)
