"""Calls the estimate by its address, so that it is compiled once and not again in every search."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic

from spritewise.planning.heuristic.tables import Guide
from spritewise.rules.simulator.kernel import kernel
from spritewise.rules.simulator.layout import Machine


@intrinsic
def _call(typing: Any, address: Any, machine: Any, guide: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds, convention = (machine, guide), context.call_conv
        shape = convention.get_function_type(types.float64, kinds)
        target = builder.inttoptr(arguments[0], shape.as_pointer())
        return convention.call_function(builder, target, types.float64, kinds, arguments[1:])[1]

    return types.float64(types.int64, machine, guide), emit


@kernel
def linked_estimate(m: Machine, g: Guide) -> float:
    """``estimate``, whose address must be in ``g.estimate_code``."""
    return _call(g.estimate_code, m, g)
