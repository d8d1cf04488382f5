"""Works back from something wanted, through what it needs, to something that can be done now.

This is reachability in a relaxed game, in which nothing that is gained is lost again. The cost of a
chain is a stage for each thing that is still needed, plus the distance of its first subgoal, scaled
to less than a stage. So the estimate falls with every step along the chain.
"""

from typing import Any

from spritewise.planning.config import COST
from spritewise.planning.heuristic.distances import FAR, push, travel, walk
from spritewise.planning.heuristic.paths import paint
from spritewise.planning.heuristic.tables import ACTOR, MAX_SUBGOALS, TARGET, Tables, change_of
from spritewise.rules.ontology.primitives import Drive
from spritewise.rules.simulator.compiled import (
    NONE,
    Machine,
    cell_of,
    held,
    is_present,
    kernel,
    lowest_bit,
    population,
)

STAGE, WAITING, NO_PATH = COST.stage, COST.waiting, COST.no_path


@kernel
def _ask(h: Tables, removes: int, creates: int, gains: int, cost: float, focus: int) -> None:
    """Add a subgoal, unless this call of ``pursue`` has added it already."""
    removes, creates, gains = removes & ~h.asked_removes, creates & ~h.asked_creates, gains & ~h.asked_gains
    if (removes or creates or gains) and h.n_subgoals < MAX_SUBGOALS:
        goal = h.subgoals[h.n_subgoals]
        goal.removes, goal.creates, goal.gains, goal.cost, goal.focus = removes, creates, gains, cost, focus
        h.n_subgoals += 1
        h.asked_removes |= removes
        h.asked_creates |= creates
        h.asked_gains |= gains


@kernel
def sprite_at(m: Machine, cell: int, classes: int) -> int:
    """A sprite of one of ``classes`` in a cell, or NONE."""
    i = m.cells[cell].first_resting
    while i != NONE:
        if classes >> m.sprites[i].kind & 1 and is_present(m, i):
            return i
        i = m.sprites[i].next
    for i in range(m.resting, m.used):
        if classes >> m.sprites[i].kind & 1 and cell_of(m, i) == cell:
            return i
    return NONE


@kernel
def _ask_to_pass(m: Machine, h: Tables, obstacles: int, cost: float) -> None:
    """Ask for the first barrier to go, or for the stock, the form or the shelter that crosses it."""
    paint(m, h)
    form = m.sprites[m.avatar].kind
    obstacles &= ~(h.sheltered[form] * (h.ground[h.first_barrier] & h.shelters[form] != 0))
    i = sprite_at(m, h.first_barrier, h.terrain & (h.removable | h.crossable) & obstacles)
    if i == NONE:
        return
    kind, creates, gains = m.sprites[i].kind, 0, 0
    for other in range(m.n_classes):
        if m.avatar_classes >> other & 1 and not (h.blocks[other] | h.kills[other]) >> kind & 1:
            creates |= 1 << other
    for k in range(h.n_conditions):
        condition = h.conditions[k]
        if condition.fatal and condition.classes >> kind & 1:
            creates &= ~condition.forms
            stock = held(m, m.avatar, condition.counter)
            if not condition.least <= stock <= condition.most:
                gains |= change_of(condition.counter, stock < condition.least)
    creates = creates & ~h.present | h.shelters[form] * (h.sheltered[form] >> kind & 1)
    walks = h.shut >> kind & 1
    _ask(h, 1 << kind, creates * walks, gains * walks, cost, i)


@kernel
def _is_ready(m: Machine, h: Tables, operator: Any, cost: float, armed: bool) -> bool:
    """Whether the counts and the avatar's counters allow an operator. If not, asks for what is missing."""
    traits, stock = m.classes[m.sprites[m.avatar].kind], held(m, m.avatar, operator.counter)
    counter, short, over = operator.counter, operator.least - stock, stock - operator.most
    if armed and traits.ammo != NONE and short <= 0 and over <= 0:
        counter, short = traits.ammo, traits.min_ammo + 1 - held(m, m.avatar, traits.ammo)
    if short > 0 or over > 0:
        price = COST.pickup * min(max(short, over), COST.most_pickups)
        _ask(h, 0, 0, change_of(counter, short > 0), cost + price, NONE)
        return False
    count = population(m, operator.counted)
    short, over = operator.fewest - count, count - operator.most_counted
    if short > 0 or over > 0:
        price = COST.pickup * min(max(short, over), COST.most_pickups)
        _ask(h, operator.counted * (over > 0), operator.counted * (short > 0), 0, cost + price, NONE)
        return False
    return True


@kernel
def _ask_for_parties(m: Machine, h: Tables, actor: int, absent: int, cost: float, focus: int) -> None:
    """Ask for an actor that is missing, or for a form that fires it, and for an ``absent`` target."""
    forms = actor
    for kind in range(m.n_classes):
        forms |= (h.shots[kind] & actor != 0) << kind
    # The chain to a party must cost more than what is left once that is there.
    direct = forms & (m.avatar_classes | h.pushable)
    cost += (WAITING + STAGE) * ((absent != 0) + (not direct))
    _ask(h, 0, forms, 0, cost, focus)
    if not forms & m.avatar_classes:
        _ask(h, 0, absent, 0, cost, NONE)


@kernel
def _cost(m: Machine, h: Tables, k: int, goal: Any, every: bool, best: float) -> float:
    """The cost of a goal by operator ``k``: FAR if that needs something first, which is then asked for."""
    operator = h.operators[k]
    actor, target, cost = operator.actor, operator.target, goal.cost + COST.tabu * h.tabu[k]
    if operator.removes & goal.removes:
        target &= goal.removes if operator.victim == TARGET else -1
        actor &= goal.removes if operator.victim == ACTOR else -1
    form = m.sprites[m.avatar].kind
    walks, shots = actor >> form & 1, actor & h.shots[form]
    if (operator.target and not target) or not _is_ready(m, h, operator, cost, shots != 0 and not walks):
        return FAR
    if walks and not shots and target and not operator.daring:
        # A meeting that the avatar does not survive may still win, if nothing else does.
        safe = target & ~h.kills[form]
        target, cost = safe or target, cost + NO_PATH * (not safe)
    absent, alone = target * (not target & h.present), not (target or operator.at_edge)
    actors = actor & h.present & (-1 if alone else h.pushable | h.mobile)
    if not (walks or shots or actors or operator.makers & h.present):
        _ask_for_parties(m, h, actor, absent, cost + STAGE, goal.focus)
        return FAR
    if absent:
        _ask(h, 0, absent, 0, cost + STAGE, NONE)
        return FAR
    if alone:
        return cost + (STAGE if shots or (walks and operator.creates & h.shots[form]) else WAITING)
    h.barriers, h.first_barrier, obstacles = 0, NONE, h.shut
    barred = NO_PATH
    if walks or shots:
        shot = lowest_bit(shots & h.moving or 1 << form)
        flies = not walks and m.classes[shot].drive == Drive.STRAIGHT and m.step[shot] > 0
        cells = walk(m, h, target, goal.focus, shot if flies else NONE)
    elif actors & h.pushable:
        kind = lowest_bit(actors & h.pushable)
        obstacles |= h.blocks[kind] | h.kills[kind]
        cells = push(m, h, actors & h.pushable, target, goal.focus, every and actor & goal.removes != 0)
    else:
        cost, barred, cells = cost + WAITING, STAGE, FAR
        if cost < best and target and actor & h.mobile:
            kind = lowest_bit(actor & h.mobile)
            obstacles = h.blocks[kind] | h.kills[kind]
            cells = travel(m, h, actor & h.mobile, operator.makers, target)
        if cells >= FAR:  # It may yet be carried there, or be made anew.
            return cost + STAGE * (1 + (target != 0))
    if cells >= FAR:
        return FAR
    walking = STAGE * cells / (STAGE + cells)
    if not h.barriers:
        return cost + walking
    barriers = min(h.barriers, COST.most_barriers)
    cost += STAGE * barriers + (COST.barrier - STAGE) * min(barriers, COST.full_cost_barriers)
    if h.first_barrier != NONE:
        _ask_to_pass(m, h, obstacles, cost)
    # A path that is barred for good still shows which direction is better.
    return cost + barred + walking


@kernel
def pursue(m: Machine, h: Tables, removes: int, creates: int, gains: int, focus: int, every: bool) -> float:
    """The cost of removing or creating one of some classes, or of one of some gains.

    With ``every``, all the sprites of ``removes`` must go in the end, so one that cannot means no path.
    """
    h.n_subgoals = h.asked_removes = h.asked_creates = h.asked_gains = 0
    _ask(h, removes, creates, gains, 0.0, focus)
    best, at = 2 * NO_PATH, 0
    while at < h.n_subgoals:
        goal = h.subgoals[at]
        h.work += 1 + (h.n_operators >> 3)
        for k in range(h.n_operators if goal.cost < best else 0):
            operator = h.operators[k]
            removal = operator.removes & goal.removes and not operator.creates & goal.removes
            birth = operator.creates & goal.creates and (
                at or operator.removes & ~goal.creates or not operator.removes
            )
            if removal or birth or operator.gains & goal.gains:
                cost = _cost(m, h, k, goal, every and at == 0, best)
                if cost < best:
                    best, h.leaf = cost, k
        at += 1
    return best
