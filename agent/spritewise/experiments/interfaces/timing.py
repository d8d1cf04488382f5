"""The one timer, for our calls and for Griddly's. Run as a script, it times Griddly in its own interpreter.

    python timing.py SECONDS GAME

So it imports nothing of Spritewise.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np

GRIDDLY_GAMES = ("zelda", "sokoban", "butterflies")
"""Stock games that Griddly has ports of."""
_PASSES = 3


def rate(call: Callable[[], object], seconds: float) -> float:
    """Calls a second of wall time: the median of three passes, after one call to warm up."""
    call()
    rates = []
    for _ in range(_PASSES):
        calls, burst, start = 0, 1, time.perf_counter()
        while (spent := time.perf_counter() - start) < seconds or not calls:
            for _ in range(burst):
                call()
            calls, burst = calls + burst, burst * (1 + (spent < seconds / 20))
        rates.append(calls / spent)
    return statistics.median(rates)


def stepper(env: Any, actions: list[Any]) -> Callable[[], None]:
    """One step of random play, with the reset after each episode."""
    drawn = cycle(actions)

    def step() -> None:
        if env.step(next(drawn))[2]:
            env.reset()

    return step


def _griddly(seconds: float, game: str) -> dict[str, Any]:
    from importlib.metadata import version

    from griddly import GymWrapper, gd

    vector = gd.ObserverType.VECTOR
    env = GymWrapper(
        f"Single-Player/GVGAI/{game}.yaml", level=0, player_observer_type=vector, global_observer_type=vector
    )
    env.reset()
    env.action_space.seed(0)
    actions = [np.asarray(env.action_space.sample()).tolist() for _ in range(1000)]
    steps = rate(stepper(env, actions), seconds)
    env.reset()
    return {"version": version("griddly"), "step": steps, "clone": rate(env.clone, seconds)}


if __name__ == "__main__":
    print(json.dumps(_griddly(float(sys.argv[1]), sys.argv[2])))
