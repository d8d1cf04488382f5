"""All that the planner and the learner may use of the simulator's inside.

They may read a machine's ``sprites``, ``classes``, ``endings``, ``census`` and sizes, which ``layout.py``
describes, but change it only through the functions here. ``pasts.py`` describes a tracked frame.
"""

from spritewise.rules.simulator.cells import cell_of
from spritewise.rules.simulator.chance import mix
from spritewise.rules.simulator.fates import commonest_fates
from spritewise.rules.simulator.kernel import (
    address_of,
    call_at,
    entry,
    index_directly,
    kernel,
    lowest_bit,
    new_record,
)
from spritewise.rules.simulator.layout import (
    ANY_VARIETY,
    DX,
    DY,
    LOST,
    MAX_CELLS,
    MAX_CLASSES,
    MAX_RULES,
    MAX_SPRITES,
    NONE,
    OWN,
    PLAYING,
    WON,
    CompiledStep,
    Machine,
)
from spritewise.rules.simulator.linking import shield_label
from spritewise.rules.simulator.pasts import (
    ACTION,
    AGE,
    BELIEF,
    BLOCK,
    COLUMNS,
    FACES,
    FACTS,
    HEADING,
    HEALTH,
    HEIGHT,
    HELD,
    MADE,
    MAKER,
    OUTCOME,
    SCORE,
    SINCE,
    TICK,
    TOUCHED,
    UNSURE,
    WIDTH,
    Rows,
    TrackedFrame,
)
from spritewise.rules.simulator.program import class_traits, compiled_rules
from spritewise.rules.simulator.scenes import read_scene
from spritewise.rules.simulator.snapshots import LARGEST_SNAPSHOT, restore, save, snapshot_size, state_hash
from spritewise.rules.simulator.sprites import fingerprint, gather, held, is_present, population, variety
from spritewise.rules.simulator.state import FIRED, HOLDS
from spritewise.rules.simulator.tick import step
