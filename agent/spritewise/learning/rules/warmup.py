"""Two frames to learn from at start-up, so that nothing is compiled or loaded during a move."""

from dataclasses import replace

import numpy as np

from spritewise.frames import Action, Category, Frame


def warmup_frames() -> tuple[Frame, Frame]:
    """An avatar walks into a wall."""
    sprites = np.array([[0, 1, Category.AVATAR, 0, 0], [1, 0, Category.STATIC, 10, 0]], np.int32)
    first = Frame(0, 10, 2, 1, sprites, actions=(Action.UP, Action.LEFT, Action.DOWN, Action.RIGHT))
    return first, replace(first, tick=1, last_action=Action.RIGHT)
