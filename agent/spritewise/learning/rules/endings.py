"""How a game is won and lost: the conditions that held at its endings and at no other time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from spritewise.frames import Frame, Outcome, Transition
from spritewise.frames.frame import CLASS, LAST_TICK
from spritewise.learning.rules.config import CONFIG
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.roles import FIRED, role_of
from spritewise.rules.model import Ending
from spritewise.rules.ontology import Termination

_AT_MOST, _EXACTLY, _TIMEOUT = (
    Termination.SPRITE_COUNTER,
    Termination.MULTI_SPRITE_COUNTER,
    Termination.TIMEOUT,
)


def members(mask: int) -> list[int]:
    return [kind for kind in range(mask.bit_length()) if mask >> kind & 1]


def _census(frame: Frame) -> tuple[int, int]:
    """The masks of the classes that have any sprite, and of those that have exactly one."""
    counts = np.bincount(frame.sprites[:, CLASS]).tolist()
    return (
        sum(1 << kind for kind, count in enumerate(counts) if count),
        sum(1 << kind for kind, count in enumerate(counts) if count == 1),
    )


@dataclass(frozen=True)
class _Final:
    won: bool
    tick: int
    earlier: int
    present: int
    single: int
    avatar_lives: bool


def _holds(ending: Ending, tick: int, present: int, single: int) -> bool:
    """The counters that are learned ask for none of their classes, or for one of each."""
    if ending.kind is _TIMEOUT:
        return tick >= ending.limit
    mask = sum(1 << number(name) for name in ending.classes)
    return not present & mask if ending.kind is _AT_MOST else single & mask == mask


def _held(ending: Ending, final: _Final) -> bool:
    return _holds(ending, final.tick, final.present, final.single)


@dataclass
class StoredEndings:
    states: list[tuple[int, int]]
    finals: list[tuple[int, int, int, int, int, int, int]]
    """The fields of a ``_Final``, and how often it was seen."""
    latest: int


class Endings:
    """Remembers which censuses a game went on from, and those at which it ended."""

    def __init__(self, stored: StoredEndings | None = None) -> None:
        stored = stored or StoredEndings([], [], -1)
        self._states = dict.fromkeys(stored.states)
        self._finals = {_Final(bool(f[0]), *f[1:5], bool(f[5])): f[6] for f in stored.finals}
        self._latest = stored.latest
        self._learned: list[Ending] = []
        self._runs_on = False
        """Whether a game has gone on without the avatar, as it can under 2021."""

    def dump(self) -> StoredEndings:
        finals: list[Any] = [(*map(int, astuple(final)), count) for final, count in self._finals.items()]
        return StoredEndings(list(self._states), finals, self._latest)

    def tally(self, transition: Transition) -> bool:
        """Gives whether the learned endings need to be worked out again."""
        after, tick = transition.after, transition.before.tick
        state = _census(after)
        if after.over:
            # A tick that some game went on from is no timeout, so those need not be told apart.
            tick = tick if tick > self._latest else 1
            final = _Final(
                after.outcome is Outcome.WON,
                tick,
                _census(transition.before)[0],
                *state,
                after.avatar is not None,
            )
            if tick < LAST_TICK or final.won:
                self._finals[final] = self._finals.get(final, 0) + 1
            if len(self._finals) > CONFIG.most_finals:
                del self._finals[min(self._finals, key=lambda old: (old.won, old.avatar_lives))]
            return True
        self._latest = max(self._latest, tick)
        refuted = any(_holds(ending, tick, *state) for ending in self._learned)
        if refuted or len(self._states) < CONFIG.most_states:
            self._states[state] = None
        return refuted or (after.avatar is None and not self._runs_on)

    def went_on_without(self, mask: int) -> bool:
        """Whether a game has gone on with no sprite of these classes."""
        return any(not present & mask for present, _ in self._states)

    @property
    def may_yet_time_out(self) -> bool:
        """Whether no game has gone on past the ticks at which timeouts usually fall."""
        return self._latest < CONFIG.usual_timeout

    def evidence(self, ending: Ending) -> int:
        """How many endings this one accounts for."""
        if ending.classes == (PLAYER,):
            return sum(n for final, n in self._finals.items() if not final.won and not final.avatar_lives)
        return sum(n for final, n in self._finals.items() if self._explains(ending, final))

    def unexplained(self) -> int:
        return sum(n for final, n in self._open(self._learned).items())

    def infer(self, parts: Mapping[str, str], win_chance: Callable[[str], float]) -> tuple[Ending, ...]:
        """Cover the endings seen with as few conditions as will do, the likelier first."""
        forms = sum(1 << number(name) for name, part in parts.items() if part == "player" and name != PLAYER)
        self._runs_on = bool(forms) and self.went_on_without(forms)
        options: dict[Ending, float] = {}
        for final in self._open([]):
            for ending, doubt in self._candidates(final, parts, win_chance):
                options.setdefault(ending, doubt)
        options = {ending: doubt for ending, doubt in options.items() if self._never_went_on(ending)}
        losses = [final for final in self._open([]) if not final.won]
        chosen = self._cover([], options, losses)
        # Wins are tested first. If that leaves one unexplained, a loss that no win met may precede them.
        wins = [final for final in self._finals if final.won]
        urgent = [e for e in chosen if not e.win and not any(_held(e, final) for final in wins)]
        chosen = self._cover(chosen, options, [f for f in losses if not any(_held(e, f) for e in urgent)])
        contested = [final for final in losses if any(e.win and _held(e, final) for e in chosen)]
        first = [e for e in urgent if any(_held(e, final) for final in contested)]
        self._learned = sorted(chosen, key=lambda ending: (ending not in first, not ending.win))
        if self._runs_on:
            return tuple(self._learned)
        death = Ending(_AT_MOST, (PLAYER,))
        wins_dead = any(final.won and not final.avatar_lives for final in self._finals)
        return (*self._learned, death) if wins_dead else (death, *self._learned)

    def _cover(
        self, chosen: list[Ending], options: dict[Ending, float], losses: list[_Final]
    ) -> list[Ending]:
        """Add the options that account for most, but no win that held at one of ``losses``."""
        allowed = [e for e in options if not (e.win and any(_held(e, final) for final in losses))]
        while finals := self._open(chosen):
            worth = {e: sum(self._explains(e, final) for final in finals) - options[e] / 10 for e in allowed}
            best = max(worth, key=worth.__getitem__, default=None)
            if best is None or worth[best] <= 0:
                break
            chosen = [*chosen, best]
        return chosen

    def _open(self, endings: list[Ending]) -> dict[_Final, int]:
        """The endings seen that neither the avatar's death nor one of ``endings`` accounts for."""
        return {
            final: count
            for final, count in self._finals.items()
            if (final.won or final.avatar_lives or self._runs_on)
            and not any(self._explains(e, final) for e in endings)
        }

    def _explains(self, ending: Ending, final: _Final) -> bool:
        return ending.win == final.won and _held(ending, final)

    def _never_went_on(self, ending: Ending) -> bool:
        return not any(_holds(ending, self._latest, *state) for state in self._states)

    def _candidates(
        self, final: _Final, parts: Mapping[str, str], win_chance: Callable[[str], float]
    ) -> Iterator[tuple[Ending, float]]:
        """Conditions that came true in a final tick, each with a doubt between 0 and 9."""
        part = {number(name): parts[name] for name in parts if name[1:].isdigit()}
        role = {kind: role_of(part[kind]) for kind in part}
        forms = sum(1 << kind for kind in role if role[kind] == "player")
        # Any ending that comes later than all before it looks like a timeout, so an odd tick must recur.
        repeats = sum(count for other, count in self._finals.items() if other.tick == final.tick)
        if final.tick and (final.tick % 10 == 0 or repeats > 1):
            yield (
                Ending(_TIMEOUT, limit=final.tick, win=final.won),
                CONFIG.round_timeout_doubt if final.tick % 100 == 0 else CONFIG.timeout_doubt,
            )
        absent = [kind for kind in role if not (final.present | forms) >> kind & 1]
        for kind in members(final.earlier & ~final.present & ~forms):
            if group := self._complete([kind], absent, role):
                shots = sum(role[each] in FIRED for each in group)
                doubt = min(
                    CONFIG.none_left_doubt
                    - win_chance(part[kind])
                    + CONFIG.further_class_doubt * (len(group) - 1)
                    + shots,
                    CONFIG.most_doubt,
                )
                yield Ending(_AT_MOST, tuple(map(label, sorted(group))), win=final.won), doubt
        for kind in members(final.single & ~final.earlier):
            yield Ending(_EXACTLY, (label(kind),), 1, final.won), CONFIG.one_doubt
            for form in members(final.single & forms & ~(1 << kind)):
                yield Ending(_EXACTLY, (label(kind), label(form)), 2, final.won), CONFIG.one_each_doubt

    def _complete(self, group: list[int], absent: list[int], role: Mapping[int, str]) -> list[int] | None:
        """Add classes until no game has gone on without all of them, preferring those of the same role.

        What the avatar fires is about most of the time, and seldom counts.
        """
        states = {present for present, _ in self._states if not present >> group[0] & 1}
        weight = {
            k: 0.5 if role[k] in FIRED else 1 + (role[k] in (role[group[0]], "spawner")) for k in absent
        }
        while states:
            cover = {kind: sum(present >> kind & 1 for present in states) for kind in absent}
            best = max(cover, key=lambda kind: cover[kind] * weight[kind])
            if not cover[best]:
                return None
            group = [*group, best]
            states = {present for present in states if not present >> best & 1}
        return group
