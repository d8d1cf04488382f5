"""All that the planner and the learner may use of the simulator's inside.

They may read a machine's ``sprites``, ``classes``, ``endings``, ``census`` and sizes, which ``layout.py``
describes, but change it only through the functions here. ``pasts.py`` describes a tracked frame.
"""

from spritewise.rules.simulator.kernel import (
    address_of,
    call_at,
    entry,
    kernel,
    lowest_bit,
    new_record,
)
from spritewise.rules.simulator.machine.cells import cell_of
from spritewise.rules.simulator.machine.chance import mix
from spritewise.rules.simulator.machine.layout import (
    ANY_VARIETY,
    DIAGONALS,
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
from spritewise.rules.simulator.machine.linking import shield_label
from spritewise.rules.simulator.machine.pasts import (
    ACTION,
    AGE,
    AVATAR,
    BELIEF,
    BLOCK,
    COLUMNS,
    EPISODE,
    FACES,
    FACTS,
    GAP,
    HEADING,
    HEALTH,
    HEIGHT,
    HELD,
    LEVEL,
    MADE,
    MAKER,
    MEETINGS,
    OUTCOME,
    RIM,
    SCORE,
    SINCE,
    TICK,
    TICK_BITS,
    UNSEEN,
    UNSURE,
    WIDTH,
    Rows,
    TrackedFrame,
)
from spritewise.rules.simulator.machine.program import class_traits, compiled_rules
from spritewise.rules.simulator.machine.scenes import read_scene
from spritewise.rules.simulator.machine.snapshots import (
    LARGEST_SNAPSHOT,
    restore,
    save,
    snapshot_size,
    state_hash,
)
from spritewise.rules.simulator.machine.sprites import (
    fingerprint,
    gather,
    held,
    is_present,
    population,
    variety,
)
from spritewise.rules.simulator.machine.state import FIRED, HOLDS
from spritewise.rules.simulator.memory import lazy_zeros
from spritewise.rules.simulator.tick.stepping import step
from spritewise.rules.simulator.tracking.comparison import DETAIL, KIND, SORT, SPOT
from spritewise.rules.simulator.tracking.fates import commonest_fates
