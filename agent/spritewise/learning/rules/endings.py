"""How a game is won and lost: the conditions that held at its endings and at no other time.

An ending may count hidden sprites, which no frame shows. Then a *meeting* is blamed, which may have made
one. Or a count is *provisional*: it holds only once a hidden source of those classes has run dry.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from spritewise.frames import Edition, Transition
from spritewise.learning.rules.config import LENGTHS
from spritewise.learning.rules.evidence.censuses import Censuses, Final, counts_of, state_of
from spritewise.learning.rules.evidence.tallies import PLAYER, label, number
from spritewise.learning.rules.evidence.timeline import members
from spritewise.learning.rules.roles import FIRED, role_of
from spritewise.rules.model import EDGE, Ending
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.editions import CONVENTIONS

_AT_MOST, _AT_LEAST, _EXACTLY, _TIMEOUT = (
    Termination.SPRITE_COUNTER,
    Termination.SPRITE_COUNTER_MORE,
    Termination.MULTI_SPRITE_COUNTER,
    Termination.TIMEOUT,
)


@dataclass(frozen=True)
class Meeting:
    """The game ends when these two meet."""

    first: str
    second: str
    win: bool


Cause = Ending | Meeting


def _mask(ending: Ending) -> int:
    return sum(1 << number(name) for name in ending.classes)


def _is_numeric(ending: Ending) -> bool:
    """Whether it asks for more than none of its classes, or one of each. It then has one class."""
    plain = ending.kind is not _AT_LEAST and ending.limit == len(ending.classes) * (ending.kind is _EXACTLY)
    return ending.kind is not _TIMEOUT and not plain


class Endings:
    """Infers endings from its ``seen`` censuses."""

    def __init__(self, seen: Censuses | None = None) -> None:
        self.seen = seen or Censuses()
        self._learned: list[Cause] = []
        self._lengths: dict[Cause, float] = {}
        """Of the conditions that held at some ending and at no other time."""
        self._forms = self._arriving = 0
        self._runs_on = False
        """Whether a game has gone on without the avatar, as it can under 2021."""

    def tally(self, transition: Transition, met: Collection[tuple[int, int]]) -> bool:
        """Take a tick and the classes that ``met`` in it. Gives whether to infer again."""
        if transition.after.over:
            self.seen.add_final(transition, met)
            return True
        tick, counts = transition.before.tick, counts_of(transition.after)
        changed = tuple(enumerate(counts))
        as_final = Final(False, tick, 0, *state_of(counts), True, changed, tuple(met))
        refuted = any(self._held(each, as_final) and not self.is_provisional(each) for each in self._learned)
        self.seen.add_state(tick, counts, met, refuted)
        return refuted or (transition.after.avatar is None and not self._runs_on)

    def went_on_without(self, mask: int) -> bool:
        """Whether a game has gone on with no sprite of these classes, and none that could still arrive."""
        return not mask & self._arriving and any(not present & mask for present, _ in self.seen.states)

    def is_provisional(self, cause: Cause) -> bool:
        if isinstance(cause, Meeting) or cause.classes == (PLAYER,):
            return False
        return (
            cause.win and cause.kind is _AT_MOST and not cause.limit and bool(_mask(cause) & self._arriving)
        )

    def evidence(self, cause: Cause) -> int:
        """How many endings this one accounts for."""
        finals = self.seen.finals.items()
        if isinstance(cause, Ending) and cause.classes == (PLAYER,):
            return sum(n for final, n in finals if not final.won and not final.avatar_lives)
        return sum(n for final, n in finals if self._explains(cause, final))

    def rivals(self, cause: Cause) -> dict[Cause, float]:
        """The conditions that explain all the endings that this one does, with their probabilities."""
        if cause not in self._lengths:
            return {cause: 1.0}
        finals = [final for final in self.seen.finals if self._explains(cause, final)]
        others = [final for final in self.seen.finals if final.won != cause.win]
        odds = {
            e: math.exp(-length)
            for e, length in self._lengths.items()
            if all(self._explains(e, f) for f in finals)
            if not any(self._held(e, f) and not self._held(cause, f) for f in others)
        }
        return {each: odds[each] / sum(odds.values()) for each in odds}

    def unexplained(self) -> int:
        return sum(self.seen.finals[final] for final in self._open(self._learned))

    def infer(
        self,
        parts: Mapping[str, str],
        win_chance: Callable[[str], float],
        arriving: int | None,
        edition: Edition,
    ) -> tuple[Cause, ...]:
        """Cover the endings seen with the shortest conditions that will do.

        ``arriving`` is the mask of the classes with hidden sources, or None if nothing can be hidden.
        """
        forms = sum(1 << number(name) for name, part in parts.items() if part == "player" and name != PLAYER)
        self._forms, self._arriving = forms, arriving or 0
        self._runs_on = bool(forms) and self.went_on_without(forms)
        options: dict[Cause, float] = {}
        for final in self._open([]):
            meetings = () if arriving is None else self._meetings(final)
            for cause, length in (*self._counts(final, parts, win_chance, edition), *meetings):
                options.setdefault(cause, length)
        self._lengths = options = {
            cause: length for cause, length in options.items() if self._never_went_on(cause)
        }
        losses, held = [final for final in self._open([]) if not final.won], self._held
        chosen = self._cover([], {cause: options[cause] for cause in options if not cause.win})
        # Wins are usually tested first, so it costs a little that a loss which no win met precedes one.
        wins = [final for final in self.seen.finals if final.won]
        urgent = [e for e in chosen if not any(held(e, final) for final in wins)]
        allowed = {}
        for cause in (cause for cause in options if cause.win):
            lost = [final for final in losses if held(cause, final) and not self.is_provisional(cause)]
            if all(any(held(e, final) for e in urgent) for final in lost):
                allowed[cause] = options[cause] + LENGTHS.guard * bool(lost)
        chosen = self._cover(chosen, allowed)
        contested = [final for final in losses if any(e.win and held(e, final) for e in chosen)]
        first = [e for e in urgent if isinstance(e, Meeting) or any(held(e, final) for final in contested)]
        self._learned = sorted(chosen, key=lambda cause: (cause not in first, not cause.win))
        if self._runs_on:
            return tuple(self._learned)
        death = Ending(_AT_MOST, (PLAYER,))
        wins_dead = any(final.won and not final.avatar_lives for final in self.seen.finals)
        return (*self._learned, death) if wins_dead else (death, *self._learned)

    def _cover(self, chosen: list[Cause], options: dict[Cause, float]) -> list[Cause]:
        """Add the options that account for most."""
        while finals := self._open(chosen):
            worth = {
                e: LENGTHS.ending * sum(self._explains(e, final) for final in finals) - options[e]
                for e in options
            }
            best = max(worth, key=worth.__getitem__, default=None)
            if best is None or worth[best] <= 0:
                break
            chosen = [*chosen, best]
        return chosen

    def _open(self, causes: list[Cause]) -> list[Final]:
        """The endings seen that neither the avatar's death nor one of ``causes`` accounts for."""
        return [
            final
            for final in self.seen.finals
            if (final.won or final.avatar_lives or self._runs_on)
            and not any(self._explains(cause, final) for cause in causes)
        ]

    def _name(self, kind: int) -> str:
        return PLAYER if self._forms >> kind & 1 else label(kind)

    def _is_among(self, meeting: Meeting, pairs: Collection[tuple[int, int]]) -> bool:
        return any({meeting.first, meeting.second} == set(map(self._name, pair)) for pair in pairs)

    def _held(self, cause: Cause, final: Final) -> bool:
        if isinstance(cause, Meeting):
            return self._is_among(cause, final.met)
        if cause.kind is _TIMEOUT:
            return final.tick >= cause.limit
        if _is_numeric(cause):
            count = dict(final.changed).get(number(cause.classes[0]))
            low, high = {_AT_MOST: (0, cause.limit), _AT_LEAST: (cause.limit, math.inf)}.get(
                cause.kind, (cause.limit,) * 2
            )
            return count is not None and low <= count <= high
        mask = _mask(cause)
        return not final.present & mask if cause.kind is _AT_MOST else final.single & mask == mask

    def _explains(self, cause: Cause, final: Final) -> bool:
        # What was gone already did not end the game, though the end of a hidden source may have.
        stale = self.is_provisional(cause) and not final.earlier & self._arriving
        return cause.win == final.won and self._held(cause, final) and not stale

    def _never_went_on(self, cause: Cause) -> bool:
        seen = self.seen
        if isinstance(cause, Meeting):
            return not self._is_among(cause, seen.met)
        if cause.kind is _TIMEOUT:
            return seen.latest < cause.limit
        mask = _mask(cause)
        if _is_numeric(cause):
            fewest, most = seen.ranges.get(number(cause.classes[0]), (0, 0))
            if cause.kind is not _AT_MOST:  # Early models have no ranges.
                return most < cause.limit and (
                    most > 0 or not any(present & mask for present, _ in seen.states)
                )
            return fewest > cause.limit and all(present & mask for present, _ in seen.states)
        if cause.kind is _AT_MOST:
            return self.is_provisional(cause) or all(present & mask for present, _ in seen.states)
        return not any(single & mask == mask for _, single in seen.states)

    def _meetings(self, final: Final) -> Iterator[tuple[Cause, float]]:
        for pair in final.met:
            first, second = sorted(map(self._name, pair), key=lambda name: (name != PLAYER, name))
            yield Meeting(first, second, final.won), LENGTHS.chance + LENGTHS.guard * (1 + (first != PLAYER))

    def _counts(
        self, final: Final, parts: Mapping[str, str], win_chance: Callable[[str], float], edition: Edition
    ) -> Iterator[tuple[Cause, float]]:
        """Conditions that came true in a final tick, each with its length."""
        part = {number(name): parts[name] for name in parts if name not in (PLAYER, EDGE)}
        role, forms, won = {kind: role_of(part[kind]) for kind in part}, self._forms, final.won
        # Any ending that comes later than all before it looks like a timeout, so an odd tick must recur.
        repeats = sum(count for other, count in self.seen.finals.items() if other.tick == final.tick)
        if CONVENTIONS[edition].times_out and final.tick and (final.tick % 10 == 0 or repeats > 1):
            yield (
                Ending(_TIMEOUT, limit=final.tick, win=won),
                math.log(100 / math.gcd(final.tick, 100)) * 2 + LENGTHS.detail,
            )
        absent = [kind for kind in role if not (final.present | forms) >> kind & 1]
        for kind in members(final.earlier & ~final.present & ~forms):
            if won and self._arriving >> kind & 1:
                kin = [each for each in absent if self._arriving >> each & 1 and role[each] == role[kind]]
                yield (
                    Ending(_AT_MOST, tuple(map(label, sorted(kin))), win=True),
                    LENGTHS.chance - len(kin) / len(role),
                )
            elif group := self._complete([kind], absent, role):
                shots = sum(role[each] in FIRED for each in group)
                length = (
                    LENGTHS.guard * (1 + shots)
                    + math.log(len(group)) * 2
                    - math.log(win_chance(part[kind])) / 2
                )
                yield (
                    Ending(_AT_MOST, tuple(map(label, sorted(group))), win=won),
                    length := min(length, LENGTHS.ending - 1),
                )
                # An author counts a parent class, which may have all the absent ones of a role.
                kin = sorted({*group, *(each for each in absent if role[each] == role[kind])})
                if len(kin) > len(group):
                    length += LENGTHS.detail if len(group) > 1 else LENGTHS.far
                    yield Ending(_AT_MOST, tuple(map(label, kin)), win=won), length
        # Until a count has passed its limit, it is safest to think that a win is exact and a loss is not.
        tests = {_EXACTLY: LENGTHS.guard * (not won)}
        if _AT_LEAST.spec.since <= edition and final.changed:
            tests[_AT_LEAST] = LENGTHS.detail * won
        for kind in members(final.single & ~final.earlier):
            for test, extra in tests.items():
                yield Ending(test, (label(kind),), 1, won), 2 * LENGTHS.guard + extra
            for form in members(final.single & forms & ~(1 << kind)):
                yield Ending(_EXACTLY, (label(kind), label(form)), 2, won), LENGTHS.chance + LENGTHS.guard
        for kind, count in final.changed:
            if count and role.get(kind, "player") not in ("player", *FIRED):  # Any new high or low fits.
                for test, extra in (*tests.items(), (_AT_MOST, LENGTHS.far)):
                    length = min(LENGTHS.chance + math.log(count) + extra, LENGTHS.ending - 1)
                    if count > 1 or test is _AT_MOST:
                        yield Ending(test, (label(kind),), count, won), length

    def _complete(self, group: list[int], absent: list[int], role: Mapping[int, str]) -> list[int] | None:
        """Add classes until no game has gone on without all of them, preferring those of the same role.

        What the avatar fires is about most of the time, and seldom counts.
        """
        states = {present for present, _ in self.seen.states if not present >> group[0] & 1}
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
