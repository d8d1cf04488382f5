"""The length of a theory in nats: minus the log of how likely its rules are before any frame."""

import math
from itertools import pairwise

from spritewise.frames import Category
from spritewise.learning.rules.config import CONFIG, ERRORS, LENGTHS
from spritewise.learning.rules.evidence.tallies import PLAYER
from spritewise.learning.rules.priors import Priors
from spritewise.learning.rules.roles import FIRED
from spritewise.learning.rules.theory import tweaks
from spritewise.learning.rules.theory.clauses import EVERY, SECOND, Clause, is_recall
from spritewise.learning.rules.theory.endings import DEATH, SOURCE, Cause, Meeting
from spritewise.learning.rules.theory.theory import GIVEN, ClassModel, Theory, Tweak
from spritewise.rules.model import ANYWHERE, TIME
from spritewise.rules.ontology import Termination
from spritewise.rules.ontology.primitives import UNBOUNDED, Counter, How, Op, Step, is_birth, is_removal

_FREE = How.IF_ROOM | How.TO_CAP | How.DEFLECT | How.NOT | How.AHEAD


def number_length(number: float) -> float:
    """Small numbers are likelier. 0 and 1 are free."""
    return math.log(max(abs(number), 1))


def coincidence(each: Clause, model: ClassModel) -> float:
    """Some timer, state or chance fits any one change, so it must be longer than one example's errors."""
    usual_count = CONFIG.most_hits if each.second in model.fired else CONFIG.few
    timed = each.delay or each.period > usual_count or (each.period and each.second in (TIME, ANYWHERE))
    loose = sum((each.second == ANYWHERE and not each.reach) or _is_arbitrary(guard) for guard in each.guards)
    drawn = each.has_chance and not each.moves
    missed = sum(
        (ERRORS.avatar_fate if each.subjects(step) == (PLAYER,) else ERRORS.fate) * is_removal(step)
        + ERRORS.missed_birth * is_birth(step)
        + ERRORS.counter * (step.op is Op.ADD)
        for step in each.effects
    )
    return (1 + ERRORS.wholesale) * max(missed, ERRORS.fate) * max(bool(timed or each.lasts), loose + drawn)


def _is_arbitrary(guard: Step) -> bool:
    """Any tick differs from most others in its action, its past, or some count that is not of none or any."""
    counts = guard.op is Op.COUNTS and not (guard.high == 0 or guard.low == 1)
    return counts or guard.op in (Op.LUCKY, Op.PRESSED) or is_recall(guard)


def _guard_length(guard: Step) -> float:
    bound = guard.low if guard.low > -UNBOUNDED else guard.high if guard.high < UNBOUNDED else 0
    if guard.op is Op.REACHES:
        return LENGTHS.guard
    if guard.op is Op.COUNTS:
        return LENGTHS.far + number_length(bound)
    if is_recall(guard):
        return LENGTHS.far * len(guard.among.names) + LENGTHS.guard + number_length(bound)
    if guard.counter is Counter.HEALTH:
        return LENGTHS.guard + LENGTHS.chance
    large = number_length(bound) / (1 if bound > CONFIG.scenery else 2)
    return LENGTHS.guard + large + LENGTHS.detail * (not guard.counter)


class Lengths:
    """For one class model. Clauses of the same shape pay for it once, which is what makes a family short."""

    def __init__(self, model: ClassModel, priors: Priors) -> None:
        self._model, self._priors = model, priors
        self._clauses: dict[Clause, tuple[float, int]] = {}
        self._shapes: dict[object, int] = {}
        self._shape_lengths: list[float] = []
        self._causes: dict[Cause, float] = {}
        self._endings: dict[tuple[Cause, ...], float] = {}

    def of(self, theory: Theory) -> float:
        known = self._clauses
        parts = [known.get(each) or self._measure(each) for each in theory.clauses]
        shapes = sum([self._shape_lengths[shape] for shape in {shape for _, shape in parts}])
        tweaked = sum(map(self._of_tweak, theory.tweaks))
        return sum([own for own, _ in parts]) + shapes + tweaked + self._of_endings(theory.endings)

    def _of_endings(self, endings: tuple[Cause, ...]) -> float:
        """An author usually tests for a death, then for a win, and then for the other losses."""
        if (length := self._endings.get(endings)) is None:
            if len(self._endings) > CONFIG.most_kept:
                self._endings.clear()
            ranks = [
                1 if each.win else 0 if each == DEATH or type(each) is Meeting else 2 for each in endings
            ]
            length = LENGTHS.guard * sum(one > other for one, other in pairwise(ranks))
            length += sum(map(self.of_ending, endings))
            self._endings[endings] = length
        return length

    def of_ending(self, cause: Cause) -> float:
        """Any one is shorter than the error that it mends."""
        if cause not in self._causes:
            self._causes[cause] = min(self._spell_ending(cause), LENGTHS.ending - 1)
        return self._causes[cause]

    def _spell_ending(self, cause: Cause) -> float:
        if isinstance(cause, Meeting):
            return LENGTHS.chance + LENGTHS.guard * (1 + (cause.first != PLAYER))
        names, limit = cause.classes, cause.limit
        if cause.kind is Termination.TIMEOUT:
            return 2 * math.log(100 / math.gcd(limit, 100)) + LENGTHS.detail
        if SOURCE in names:
            return LENGTHS.chance - len(names) / len(self._model.parts)
        if cause.kind is Termination.SPRITE_COUNTER and not limit:
            usual = max(self._priors.win_chance(self._model.parts.get(name, "")) for name in names)
            shots = sum(self._model.roles.get(name) in FIRED for name in names)
            several = math.log(len(names)) + LENGTHS.detail * (len(names) > 1)
            return 0 if cause == DEATH else LENGTHS.guard * (1 + shots) + 2 * several - math.log(usual) / 2
        if len(names) > 1:
            return LENGTHS.chance + LENGTHS.guard
        if cause.kind is Termination.SPRITE_COUNTER:
            return LENGTHS.chance + LENGTHS.far + number_length(limit)
        # Until a count has passed its limit, it is safest to think that a win is exact and a loss is not.
        exact = cause.kind is Termination.MULTI_SPRITE_COUNTER
        rash = LENGTHS.guard * (not cause.win) if exact else LENGTHS.detail * cause.win
        return rash + (LENGTHS.chance + number_length(limit) if limit > 1 else 2 * LENGTHS.guard)

    def _measure(self, each: Clause) -> tuple[float, int]:
        if len(self._clauses) > CONFIG.most_kept:
            self._clauses.clear()
        steps = each.effects + each.guards
        shape = (
            tuple((s.op, s.who, s.how, s.low, s.high, s.amount, s.prob) for s in steps),
            each.delay,
            each.period,
        )
        if shape not in self._shapes:
            self._shapes[shape] = len(self._shape_lengths)
            self._shape_lengths.append(_shape_length(each))
        self._clauses[each] = self._own_length(each), self._shapes[shape]
        return self._clauses[each]

    def _own_length(self, each: Clause) -> float:
        """That of naming its parties and its other classes, and of such parts doing such things."""
        model = self._model
        first, second = (model.parts.get(name, "") for name in each.pair)
        deeds = {(step.op, step.who, step.among) for step in each.effects if step.op is not Op.SCORE}
        length = LENGTHS.detail + LENGTHS.far * (each.second == ANYWHERE and not each.reach)
        for op, who, _ in deeds:
            if who is EVERY and op is not Op.UNDO_ALL:
                length += LENGTHS.longest_effect + LENGTHS.guard
            else:
                length += self._priors.length(*((second, first) if who is SECOND else (first, second)), op)
        names = sum(bool(step.kind) + len(step.among.names) for step in each.effects + each.guards)
        # A change of form is usually from one form. Other rules usually hold for all.
        changes_form = any(step.kind in model.forms for step in each.effects)
        one_form = each.first in model.forms or each.second in model.forms
        unusual = one_form != changes_form
        backwards = {who for _, who, _ in deeds} == {SECOND}
        return length + LENGTHS.detail * (names + unusual + backwards) + coincidence(each, model)

    def _of_tweak(self, tweak: Tweak) -> float:
        name, aspect, value = tweak
        category, chance = self._model.traits[name].category, LENGTHS.chance * tweaks.has_chance(tweak)
        if aspect == GIVEN:
            return -LENGTHS.given
        if aspect == tweaks.MOTION:
            return LENGTHS.guard + self._model.rivals.get(value, 0)
        if aspect == tweaks.LIFE:
            made = self._model.parts[name].startswith("made") or self._model.roles[name] == "flicker"
            brief = name in self._model.fired or (
                made and category is Category.MOVABLE and not self._model.traits[name].speed
            )
            return number_length(value) + (LENGTHS.far if brief else (1 + ERRORS.wholesale) * ERRORS.fate)
        if isinstance(value, tweaks.Spawning):
            # Spawners are usually shown as portals, and a floor is none.
            usual = category in (Category.PORTAL, Category.NPC) or aspect == tweaks.SPREADING
            ground = ERRORS.missed_birth * (self._model.roles[name] in ("floor", "wall"))
            numbers = number_length(value.period) + LENGTHS.guard * (len(value.brood) + bool(value.total))
            # A chance fits any one birth, and with a total any one change of class.
            fits = (1 + ERRORS.wholesale) * (ERRORS.missed_birth + ERRORS.fate * (value.total == 1))
            if usual:
                return numbers + ground + (LENGTHS.far + chance) * (chance > 0 and value.total == 1)
            return numbers + ground + LENGTHS.far + (chance + fits) * (chance > 0)
        return LENGTHS.detail + chance


def _shape_length(each: Clause) -> float:
    amounts = sum(
        LENGTHS.detail * (1 + number_length(step.amount) / 4) for step in each.effects if step.amount
    )
    flags = LENGTHS.detail * (
        sum((step.how & ~_FREE).bit_count() + bool(step.facing) for step in each.effects) + (each.repeat > 1)
    )
    timing = number_length(each.period or each.delay) + LENGTHS.far * each.counts
    return amounts + flags + timing + sum(map(_guard_length, each.guards)) + LENGTHS.chance * each.has_chance
