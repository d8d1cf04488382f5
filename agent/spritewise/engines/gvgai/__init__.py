"""The real GVG-AI framework as an engine."""

from spritewise.engines.gvgai.engine import GvgaiEngine, Result
from spritewise.engines.gvgai.locations import is_set_up

__all__ = ["GvgaiEngine", "Result", "is_set_up"]
