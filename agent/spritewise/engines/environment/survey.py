"""Finds, by seeded random play, which object the actions control, and which actions are the four keys."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from spritewise.engines.environment.config import CONFIG
from spritewise.engines.environment.movers import has_movers, overlays, trails
from spritewise.engines.environment.views import Cell, Sight, View, difference, is_near
from spritewise.errors import SpritewiseError
from spritewise.frames import Action

_T = TypeVar("_T")
_KEYS = {action.step: action for action in Action if any(action.step)}


class Step(NamedTuple):
    before: Sight
    action: int
    """Counted from the environment's first."""
    after: Sight
    reward: float
    terminated: bool


class Move(NamedTuple):
    """A step as the avatar took it."""

    step: Step
    form: int
    cell: Cell
    next_form: int
    next_cell: Cell

    @property
    def way(self) -> Cell:
        return difference(self.next_cell, self.cell)


@dataclass(frozen=True)
class Survey:
    episodes: Sequence[Sequence[Step]]
    forms: frozenset[int]
    """The classes as which the avatar has shown."""
    facings: Mapping[int, Cell]
    """For forms that differ only in the way that they face."""
    actions: Mapping[Action, int]
    """The environment's action for each of ours."""
    stillest: Action
    shot: int | None
    """The class that USE fires."""
    background: int | None
    """The class of an empty cell."""
    is_opaque: bool
    """A cell shows one thing, so a mover hides what it is on."""
    has_movers: bool
    trails: frozenset[int]
    """The classes that only mark a mover, or show where it has just been."""

    @property
    def steps(self) -> int:
        return sum(map(len, self.episodes))


def survey(view: View, actions: int, first: int) -> Survey:
    """It uses the seeds of level 0, and is the same in every session, so that models and traces agree."""
    episodes: list[list[Step]] = []
    steps: list[Step] = []
    for step in _random_play(view, actions, first):
        if not steps or step.before is not steps[-1].after:
            episodes.append([])
        episodes[-1].append(step)
        steps.append(step)
        if len(steps) < CONFIG.least_survey or len(steps) % CONFIG.survey_round:
            continue
        moves = _moves(steps, forms := _forms(steps))
        facings = {form: view.facings[form] for form in view.facings} or _facings(moves)
        moved = {move.next_form for move in moves if any(move.way)}
        if len(steps) >= CONFIG.most_survey or (forms and (view.facings or moved >= forms)):
            break
    if not forms:
        raise SpritewiseError(
            f"In {len(steps):,} random steps, no single object answered to the actions. Spritewise needs an "
            "avatar that has a value or a channel of its own, in a view that does not move with it."
        )
    keys = _keys(moves, facings)
    shot = None
    # An avatar with a facing is learned to act on the cell ahead instead.
    if not facings and (weapon := _weapon([move for move in moves if move.step.action not in keys.values()])):
        keys[Action.USE], shot = weapon
    others = (action for action in range(actions) if action not in keys.values())
    keys |= {Action(number): action for number, action in enumerate(others, Action.USE + 1)}
    keys = dict(sorted(keys.items()))
    changes = Counter(move.step.action for move in moves if any(move.way) or move.form != move.next_form)
    others_changed = Counter(step.action for step in steps if step.before != step.after)
    stillest = min(keys, key=lambda key: (changes[keys[key]], others_changed[keys[key]], -key))
    is_opaque = all(_has_one_layer(step.after) for step in steps)
    background = _background(episodes, forms) if is_opaque else None
    forms, sights = {*forms, *facings}, [(step.before, step.after) for step in steps]
    movers = has_movers(sights, forms), trails(sights, forms) | overlays(sights, forms)
    return Survey(episodes, frozenset(forms), facings, keys, stillest, shot, background, is_opaque, *movers)


def _random_play(view: View, actions: int, first: int) -> Iterator[Step]:
    random = np.random.default_rng(0)
    for seed in count():
        before = view.read(view.env.reset(seed=seed)[0])
        for action in random.integers(actions, size=CONFIG.survey_episode).tolist():
            observation, reward, terminated, truncated, _ = view.env.step(first + action)
            step = Step(before, action, view.read(observation), float(reward), bool(terminated))
            yield step
            if terminated or truncated:
                break
            before = step.after


def _single(sight: Sight, kind: int) -> Cell | None:
    cells = sight.cells.get(kind, ())
    return next(iter(cells)) if len(cells) == 1 else None


def _dependence(pairs: Sequence[tuple[int, object]]) -> float:
    """The nats that knowing the action saves on the outcomes, less one for each further parameter."""
    actions, outcomes = (Counter(column) for column in zip(*pairs, strict=True))
    joint = Counter(pairs)
    saved = sum(n * math.log(n * len(pairs) / actions[a] / outcomes[o]) for (a, o), n in joint.items())
    return saved - (len(joint) - len(outcomes))


def _forms(steps: Sequence[Step]) -> set[int]:
    """The single object that depends most on the action, with those that take its place."""
    crowds = {kind for step in steps for kind, cells in step.before.cells.items() if len(cells) > 1}
    fates = defaultdict(list)
    for step in steps:
        for kind in step.before.cells.keys() - crowds:
            (old,), new = step.before.cells[kind], _single(step.after, kind)
            fates[kind].append((step.action, new and difference(new, old)))
    scores = {kind: _dependence(fates[kind]) for kind in sorted(fates)}
    if max(scores.values(), default=0) < CONFIG.least_dependence:
        return set()
    forms, known = {max(scores, key=scores.__getitem__)}, 0
    while len(forms) > known:
        known = len(forms)
        for step in (step for step in steps if not step.terminated):
            for one, other in ((step.before, step.after), (step.after, step.before)):
                if (found := avatar_in(one, forms)) and not avatar_in(other, forms):
                    forms.update(sorted(set(successors(one, other, found[1])) - crowds)[:1])
    return forms


def avatar_in(sight: Sight, forms: set[int] | frozenset[int]) -> tuple[int, Cell] | None:
    return next(((form, min(sight.cells[form])) for form in sight.cells if form in forms), None)


def successors(before: Sight, after: Sight, cell: Cell) -> Iterator[int]:
    """The classes that were not in view, and now have one object at or beside a cell."""
    for kind in after.cells.keys() - before.cells.keys():
        if (new := _single(after, kind)) and is_near(new, cell):
            yield kind


def _moves(steps: Sequence[Step], forms: set[int]) -> list[Move]:
    ends = ((step, avatar_in(step.before, forms), avatar_in(step.after, forms)) for step in steps)
    return [Move(step, *old, *new) for step, old, new in ends if old and new]


def _usual(seen: Counter[_T]) -> _T | None:
    commonest, times = seen.most_common(1)[0]
    return commonest if times >= CONFIG.usual * seen.total() else None


def _ways(moves: Sequence[Move]) -> dict[int, Counter[Cell]]:
    """Each action's steps to one side."""
    ways = defaultdict[int, Counter[Cell]](Counter)
    for move in moves:
        if move.way in _KEYS:
            ways[move.step.action][move.way] += 1
    return ways


def _facings(moves: Sequence[Move]) -> dict[int, Cell]:
    """Forms are facings if each is only ever reached by a step of its own way.

    Of two actions that go by the facing, one may go backwards, so only the first counts.
    """
    ways = _ways(moves)
    most = max((each.total() for each in ways.values()), default=0)
    relative = [a for a in sorted(ways) if not _usual(ways[a]) and 2 * ways[a].total() > most][:1]
    arrivals = defaultdict[int, Counter[Cell]](Counter)
    for move in moves:
        if move.way in _KEYS and move.step.action in (relative or ways):
            arrivals[move.next_form][move.way] += 1
    facings = {form: way for form in sorted(arrivals) if (way := _usual(arrivals[form]))}
    return facings if len(set(facings.values())) == len(facings) > 1 else {}


def _keys(moves: Sequence[Move], facings: Mapping[int, Cell]) -> dict[Action, int]:
    """The actions that step one way, whichever way the avatar faces."""
    keys: dict[Action, int] = {}
    for action, ways in sorted(_ways(moves).items(), key=lambda item: (-item[1].total(), item[0])):
        own = [move for move in moves if move.step.action == action]
        if (way := _usual(ways)) is None or ways[way] < CONFIG.least_steps:
            continue
        faced = Counter(facings[move.next_form] for move in own if move.next_form in facings)
        if not faced or _usual(faced) == way:
            keys.setdefault(_KEYS[way], action)
    return keys


def _has_one_layer(sight: Sight) -> bool:
    return sum(map(len, sight.cells.values())) == len(frozenset().union(*sight.cells.values()))


def _background(episodes: Sequence[Sequence[Step]], forms: set[int]) -> int | None:
    """What the avatar most often turns out to have started on."""
    seen = Counter[int | None]()
    for episode in episodes:
        if first := next((move for move in _moves(episode, forms) if any(move.way)), None):
            cells = first.step.after.cells
            seen[next((kind for kind in cells if first.cell in cells[kind]), None)] += 1
    return seen.most_common(1)[0][0] if seen else None


def _weapon(moves: Sequence[Move]) -> tuple[int, int] | None:
    """An action that alone makes one more of a class, beside the avatar, and that class."""
    makers = defaultdict[int, Counter[int]](Counter)
    for move in moves:
        for kind, cells in move.step.after.cells.items():
            old = move.step.before.cells.get(kind, frozenset())
            if len(cells) > len(old) and any(is_near(cell, move.cell) for cell in cells - old):
                makers[kind][move.step.action] += 1
    for kind, actions in sorted(makers.items()):
        if (action := _usual(actions)) is not None and actions[action] >= CONFIG.least_steps:
            return action, kind
    return None
