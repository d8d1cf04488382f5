"""Why an episode ended, and where."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spritewise.engines.base import Game
from spritewise.frames import Category, Frame, Outcome, Transition
from spritewise.frames.frame import (
    ACTIVE_CLASS,
    ACTIVE_ID,
    CATEGORY,
    CLASS,
    EVENT_X,
    FROM_AVATAR,
    ID,
    LAST_TICK,
    PASSIVE_CLASS,
    PASSIVE_ID,
    X,
)
from spritewise.learning.base import class_name
from spritewise.learning.rules.output.sentences import listed
from spritewise.learning.rules.state.events import cell_entered
from spritewise.rules.model import EDGE, TIME
from spritewise.storage.trace import Trace
from spritewise.viewing.inspection.terminations import Terminations

Place = tuple[int, int]
_MOST_SPOTS = 12
_MOST_NAMED = 4


class Finish(NamedTuple):
    at: int
    """The transition that decided the game: the avatar's death, or else the last."""
    sentences: list[str]
    spots: list[Place]
    """Where that happened, in pixels."""


def ending_of(trace: Trace, game: Game | None = None) -> Finish:
    """Without the game's file it has only the frames to go by, and says where it is guessing."""
    frames, last = trace.frames, trace.frames[-1]
    if len(frames) < 2 or not last.over:
        stop = f"The episode was stopped at tick {last.tick}, before the game ended."
        return Finish(max(len(frames) - 2, 0), [stop], [])
    reader = _Reader(trace, Terminations(game) if game else None)
    sentences, spots = reader.termination(Transition(*frames[-2:]))
    alive = next((at for at in reversed(range(len(frames))) if frames[at].avatar is not None), None)
    if alive is None or alive == len(frames) - 1:
        return Finish(len(frames) - 2, sentences, spots)
    death, spot = reader.death(Transition(*frames[alive : alive + 2]), frames[: alive + 1])
    return Finish(alive, [death, *sentences], [spot])


class _Reader:
    def __init__(self, trace: Trace, rules: Terminations | None) -> None:
        self._names, self._rules = trace.names, rules

    def _name(self, *kinds: int, joiner: str = "and") -> str:
        return listed([class_name(kind, self._names) for kind in dict.fromkeys(kinds)], joiner)

    def death(self, tick: Transition, earlier: Sequence[Frame]) -> tuple[str, Place]:
        before, avatar = tick.before, tick.before.avatar
        assert avatar is not None
        form, rules = int(avatar[CLASS]), self._rules
        died = f"The player died at tick {before.tick}"
        events = tick.after.events[tick.after.events[:, FROM_AVATAR] == 0].tolist()
        # It may have changed its form earlier in the tick.
        forms = {form, *(event[ACTIVE_CLASS] for event in events)}

        def harms(other: int | str, always: bool = False) -> bool:
            return rules is None or any(rules.harms(each, other, always) for each in forms)

        if fatal := [event for event in events if harms(event[PASSIVE_CLASS])]:
            fatal = [event for event in fatal if harms(event[PASSIVE_CLASS], always=True)] or fatal
            past = np.vstack([frame.events for frame in earlier])
            survived = set(past[past[:, ACTIVE_CLASS] == form, PASSIVE_CLASS].tolist())
            fatal = [event for event in fatal if event[PASSIVE_CLASS] not in survived] or fatal
            met = self._name(*(event[PASSIVE_CLASS] for event in fatal))
            return f"{died}, on meeting {met}.", (fatal[-1][EVENT_X], fatal[-1][EVENT_X + 1])
        here = int(avatar[X]), int(avatar[X + 1])
        ahead = cell_entered(tick)
        if not _is_inside(ahead, before) and harms(EDGE):
            return f"{died}, {'' if rules else 'most likely '}at the edge.", here
        for spot in (ahead, here):
            if near := [kind for kind in _classes_at(spot, tick) if harms(kind)]:
                return f"{died}, most likely on meeting {self._name(*near, joiner='or')}.", spot
        if rules and harms(TIME):
            return f"{died}, most likely by a rule on a timer.", here
        return f"{died}, with nothing in view that could kill it.", here

    def termination(self, tick: Transition) -> tuple[list[str], list[Place]]:
        last = tick.after
        changed = np.vstack([tick.before.sprites[~tick.fates()[0]], tick.births()])
        verdict = "won" if last.outcome is Outcome.WON else "lost"
        held = list(self._rules.held(last)) if self._rules else []
        kinds = set(changed[:, CLASS].tolist())
        held = (
            [each for each in held if each.is_certain][:1]
            or [each for each in held if each.classes & kinds]
            or held * (last.tick < LAST_TICK)
        )
        if held:
            sentence = f"The game is {verdict} {listed([each.words for each in held], 'or')}"
            if not held[0].classes:
                return [f"Time ran out: the game is {verdict} {held[0].words}."], []
            counted = changed[np.isin(changed[:, CLASS], [kind for each in held for kind in each.classes])]
            proviso = "." if held[0].is_certain else ", counting sprites that no frame shows."
            return self._with_contacts(sentence + proviso, counted, tick)
        if last.tick >= LAST_TICK and last.outcome is Outcome.LOST:
            return [f"Time ran out: the framework ends every game as a loss at tick {LAST_TICK}."], []
        if last.avatar is None and last.outcome is Outcome.LOST:
            return [], []
        return self._guess(verdict, changed, tick)

    def _guess(
        self, verdict: str, changed: NDArray[np.int32], tick: Transition
    ) -> tuple[list[str], list[Place]]:
        old, new = (Counter(frame.sprites[:, CLASS].tolist()) for frame in (tick.before, tick.after))
        changed = changed[changed[:, CATEGORY] != Category.FROM_AVATAR]
        kinds = [kind for kind in dict.fromkeys(changed[:, CLASS].tolist()) if old[kind] != new[kind]]
        if not kinds:
            guess = f"No count changed, so most likely time ran out: the game was {verdict} at tick"
            return [f"{guess} {tick.after.tick}."], []
        kinds = [kind for kind in kinds if not new[kind]] or kinds
        counts = [f"{self._name(kind)} went from {old[kind]} to {new[kind]}" for kind in kinds[:_MOST_NAMED]]
        sentence = f"The game was {verdict} in the tick in which the count of {listed(counts)}."
        return self._with_contacts(sentence, changed[np.isin(changed[:, CLASS], kinds)], tick)

    def _with_contacts(
        self, sentence: str, counted: NDArray[np.int32], tick: Transition
    ) -> tuple[list[str], list[Place]]:
        """Name what the sprites that decided the game ran into. An avatar's death has its own sentence."""
        if tick.after.avatar is None:
            counted = counted[counted[:, CATEGORY] != Category.AVATAR]
        spots = [(x, y) for x, y in counted[:_MOST_SPOTS, X:].tolist()]
        # A newborn has met nothing, so look at what happened where it was born.
        died, born = tick.before.sprites[~tick.fates()[0]], tick.births()
        born = born[np.isin(born[:, ID], counted[:_MOST_SPOTS, ID])]
        block, events = tick.before.block, tick.after.events
        died = died[_near(died[:, X:], born[:, X:], block + 1) | np.isin(died[:, ID], counted[:, ID])]
        involved = np.isin(events[:, [ACTIVE_ID, PASSIVE_ID]], died[:, ID]).any(axis=1)
        events = events[involved | _near(events[:, EVENT_X:], born[:, X:], block)]
        pairs = events[:, [ACTIVE_CLASS, PASSIVE_CLASS]].tolist()
        contacts = [f"{self._name(active)} met {self._name(passive)}" for active, passive in pairs]
        if not contacts and self._rules and len(died):
            _, kind, _, x, y = died[0].tolist()
            near = _classes_at((x, y), tick, reach=2)
            if causes := [other for other in near if self._rules.harms(kind, other)]:
                contacts = [f"{self._name(kind)} most likely met {self._name(*causes, joiner='or')}"]
        if not contacts:
            return [sentence], spots
        return [f"At tick {tick.before.tick}, {listed([*dict.fromkeys(contacts)])}.", sentence], spots


def _near(places: NDArray[np.int32], others: NDArray[np.int32], pixels: int) -> NDArray[np.bool_]:
    """For each place, whether one of the others is less than so far away."""
    return (abs(places[:, None] - others).max(axis=2) < pixels).sum(axis=1) > 0


def _is_inside(place: Place, frame: Frame) -> bool:
    return 0 <= place[0] < frame.columns * frame.block and 0 <= place[1] < frame.rows * frame.block


def _classes_at(place: Place, tick: Transition, reach: int = 1) -> list[int]:
    """Those, the avatar aside, with a sprite less than ``reach`` cells away before or after the tick."""
    rows = np.vstack([tick.before.sprites, tick.after.sprites])
    near = _near(rows[:, X:], np.array([place]), reach * tick.before.block)
    return list(dict.fromkeys(rows[near & (rows[:, CATEGORY] != Category.AVATAR), CLASS].tolist()))
