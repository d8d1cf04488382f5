"""Small environments, and wrappers that hide what a real one's numbers mean."""

import gymnasium
import numpy as np
from gymnasium import spaces

LEGEND = " A#cmgx"
"""Floor, avatar, wall, coin, mat, goal and trap, by value."""
AVATAR, WALL, COIN, MAT, GOAL, TRAP = range(1, 7)
BOARD = ("#######", "#A c  #", "# m x #", "#c   g#", "#######")
STEPS = ((0, 1), (-1, 0), (0, 0), (1, 0), (0, -1))


class Yard(gymnasium.Env):
    """A coin is eaten for 0.25, and a mat is only covered."""

    action_space = spaces.Discrete(len(STEPS))

    def __init__(self, boards=(BOARD,)):
        self.boards, self.seeds = boards, []
        self.observation_space = spaces.Box(0, len(LEGEND), (len(boards[0]), len(boards[0][0])), int)

    def reset(self, seed=None, options=None):
        self.seeds.append(seed)
        board = self.boards[seed % len(self.boards)]
        self.grid = np.array([[LEGEND.index(mark) for mark in row] for row in board])
        self.at = tuple(np.argwhere(self.grid == AVATAR)[0])
        self.grid[self.at] = 0
        return self.view(), {}

    def view(self):
        view = self.grid.copy()
        view[self.at] = AVATAR
        return view

    def step(self, action):
        there = tuple(np.add(self.at, STEPS[action]))
        met = self.grid[there]
        self.at = self.at if met == WALL else there
        self.grid[there] *= met != COIN
        return self.view(), {COIN: 0.25, GOAL: 1}.get(met, 0), met in (GOAL, TRAP), False, {}


def observed(env, change, shape, most=1):
    return gymnasium.wrappers.TransformObservation(env, change, spaces.Box(0, most, shape, int))


def as_channels(env, axis):
    shape = np.stack([np.zeros(env.observation_space.shape)] * len(LEGEND), axis).shape
    return observed(env, lambda grid: np.stack([grid == value for value in range(len(LEGEND))], axis), shape)


def shuffled(env, seed):
    """With other cell values and another order of actions."""
    random = np.random.default_rng(seed)
    values, order = random.permutation(300), random.permutation(env.action_space.n)
    env = observed(env, lambda grid: values[grid], env.observation_space.shape, 300)
    return gymnasium.wrappers.TransformAction(env, lambda action: order[action], spaces.Discrete(len(order)))


def minigrid_as_values(name):
    """A plain 2-D array, in which each facing of the agent is just another value."""
    from minigrid.wrappers import FullyObsWrapper

    env = FullyObsWrapper(gymnasium.make(name))
    shape = env.observation_space["image"].shape[1::-1]
    return observed(env, lambda seen: (seen["image"] @ (24, 4, 1)).T, shape, 300)
