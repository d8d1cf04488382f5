"""A hash that tells apart the states whose futures differ, but for the time that is left."""

from spritewise.rules.ontology.primitives import Spawner
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.machine.chance import mix
from spritewise.rules.simulator.machine.layout import Machine
from spritewise.rules.simulator.machine.snapshots import state_hash


@kernel
def timeless_key(m: Machine) -> int:
    """``state_hash``, with the place of the tick in each spawner's cycle."""
    key = state_hash(m)
    for kind in range(m.n_classes):
        traits = m.classes[kind]
        if traits.spawner == Spawner.CLOCK or traits.spawner == Spawner.LOTTERY:
            key = mix(key) + m.tick % traits.cooldown
    return key
