"""What other games suggest, by role: how classes move, what contacts do, and what wins."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, wraps
from pathlib import Path
from typing import Any

import msgspec

from spritewise.errors import SpritewiseError
from spritewise.learning.rules.config import CONFIG, LENGTHS
from spritewise.learning.rules.roles import FIRED, role_of
from spritewise.learning.rules.theory.clauses import is_wound
from spritewise.learning.rules.theory.words import example
from spritewise.rules.ontology import Behaviour, Direction, Effect
from spritewise.rules.ontology.primitives import Op, Step, Who, is_removal
from spritewise.storage.files import MODEL_VERSION, read_document

_ASSUMABLE = (Op.GO_BACK, Op.UNDO_ALL, Op.REMOVE, Op.PUSH, Op.TURN_BACK)
"""What needs no class or amount filled in."""

Effects = tuple[Effect, ...]
Subject = tuple[str, ...]


class Lessons(msgspec.Struct, rename=lambda name: name.replace("_", " ")):
    """What one game tells others, by part. It is all that a source model stores."""

    contacts: list[tuple[str, str, Effects]]
    steering: list[str]
    """For each creature, its origin and its behaviour."""
    won_by_removing: list[str]
    roles: list[str] = []
    won_by_lasting: bool = False


class _Poll:
    """What source games said on each subject: a class's part, or a pair of them.

    A game has one vote on a subject. Few votes on a part lean on those for its whole role.
    """

    def __init__(self) -> None:
        self._votes: dict[tuple[bool, Subject], dict[Hashable, float]] = {}

    def count(self, answers: Sequence[tuple[Subject, Hashable]]) -> None:
        """Take all the answers of one game."""
        ballots = [(key, answer) for subject, answer in answers for key in _keys(subject)]
        sizes = Counter(key for key, _ in ballots)
        for key, answer in ballots:
            votes = self._votes.setdefault(key, {})
            votes[answer] = votes.get(answer, 0) + 1 / sizes[key]

    def answers(self, subject: Subject) -> list[Any]:
        return list(self._votes.get(_keys(subject)[0], ()))

    def chance(self, subject: Subject, answers: Collection[Hashable], plain: float) -> float:
        """The probability of any of ``answers``, which is ``plain`` where no game has a say."""
        for key in _keys(subject):
            votes = self._votes.get(key, {})
            ayes = sum(votes.get(answer, 0) for answer in answers)
            plain = (ayes + CONFIG.plain_weight * plain) / (sum(votes.values()) + CONFIG.plain_weight)
        return plain


def _keys(subject: Subject) -> list[tuple[bool, Subject]]:
    roles = tuple(map(role_of, subject))
    return [(False, roles), *[(True, subject)] * (subject != roles)]


def _shape(parts: Collection[str]) -> Subject:
    """Whether a game keeps making things, and whether it has one way out."""
    return str("spawner" in parts), str("lone door" in parts)


def _remembered(question: Callable[..., float]) -> Callable[..., float]:
    @wraps(question)
    def answer(priors: "Priors", *subject: Hashable) -> float:
        if (key := (question.__name__, *subject)) not in priors.answered:
            priors.answered[key] = question(priors, *subject)
        return priors.answered[key]

    return answer


class Priors:
    """Counts over the ``lessons`` of source games. Its questions are about the parts of ``roles.py``."""

    def __init__(self, lessons: Iterable[Mapping[str, Any]] = ()) -> None:
        self._contacts, self._wins, self._lasts = _Poll(), _Poll(), _Poll()
        self._steering, self.answered = _Poll(), dict[object, float]()
        for lesson in msgspec.convert(list(lessons), list[Lessons]):
            self._contacts.count([((a, b), does) for a, b, does in lesson.contacts])
            steering = (each.rpartition(" ") for each in lesson.steering)
            self._steering.count([((f"{origin} creature".strip(),), way) for origin, _, way in steering])
            removed, lasting = lesson.won_by_removing, lesson.won_by_lasting
            if removed or lasting:
                self._wins.count([((part,), part in removed) for part in lesson.roles])
                self._lasts.count([(_shape(lesson.roles), lasting)])

    def __deepcopy__(self, _: object) -> "Priors":
        return self

    def chance(self, first: str, second: str, effects: Effects) -> float:
        """The probability that a contact has just these effects."""
        plain = math.exp(-sum(effect.spec.cost for effect in effects)) / 2  # Half of all pairs have no rule.
        return self._contacts.chance((first, second), [effects], plain)

    @_remembered
    def length(self, subject: str, other: str, op: Op) -> float:
        """Of a meeting doing this to one party, in nats. One contact must be able to outweigh it."""
        cost = min(word.spec.cost for word in Effect if any(step.op is op for step in _steps(word)))
        chance = self._chance_on(subject, other, lambda step: step.op is op, math.exp(-cost) / 2)
        return min(max(math.log(max(1 - chance, 0.01) / chance), 0), LENGTHS.longest_effect)

    def expected(self, first: str, second: str) -> Effects:
        """The effects to assume until the two are seen to meet."""
        answers = self._contacts.answers((first, second))
        best: Effects = max(answers, key=lambda effects: self.chance(first, second, effects), default=())
        assumable = set(best) <= set(_assumable_words())
        return best if assumable and self.chance(first, second, best) > 0.5 else ()

    @_remembered
    def danger(self, part: str) -> float:
        """The probability that touching it can kill the avatar."""
        return self._chance_of(
            "player", part, lambda step: step == Step(Op.REMOVE) or is_wound(step), CONFIG.unknown
        )

    @_remembered
    def removal_chance(self, victim: str, other: str) -> float:
        """The probability that meeting the other removes the victim, or turns it into something else."""
        return self._chance_on(victim, other, is_removal, 0)

    def _chance_on(self, subject: str, other: str, wanted: Callable[[Step], bool], plain: float) -> float:
        """The probability of such a step on the subject, by a rule of either party."""
        own = self._chance_of(subject, other, lambda step: step.who is not Who.SECOND and wanted(step), plain)
        return own + self._chance_of(other, subject, lambda step: step.who is Who.SECOND and wanted(step), 0)

    def _chance_of(self, first: str, second: str, wanted: Callable[[Step], bool], plain: float) -> float:
        answers = self._contacts.answers((first, second))
        fitting = [
            effects for effects in answers if any(wanted(step) for word in effects for step in _steps(word))
        ]
        return self._contacts.chance((first, second), fitting, plain)

    def steering_odds(self, origin: str, behaviour: Behaviour) -> float:
        """The log probability that a creature of this origin moves so."""
        return math.log(self._steering.chance((f"{origin} creature",), [behaviour.value], 1 / len(Direction)))

    def win_chance(self, part: str) -> float:
        """The probability that a game is won by removing such sprites."""
        return self._wins.chance((part,), [True], CONFIG.unknown)

    def lasting_chance(self, parts: Collection[str]) -> float:
        """The probability that a game with these parts is won by staying alive."""
        return self._lasts.chance(_shape(parts), [True], 0)

    @_remembered
    def dullness(self, mover: str, other: str) -> float:
        """The probability that a contact at most stops the mover, or uses it up if it was fired."""
        stops = (Op.GO_BACK, Op.UNDO_ALL, *[Op.REMOVE] * (mover in FIRED))
        dull = [(), *((word,) for word in _assumable_words() if _does_just(word, stops))]
        return self.chance(other, mover, ()) * sum(self.chance(mover, other, each) for each in dull)


def _steps(word: Effect) -> tuple[Step, ...]:
    return each.effects if (each := example(word)) else ()


def _does_just(word: Effect, ops: Collection[Op]) -> bool:
    return [step.op in ops for step in _steps(word)] == [True]


@cache
def _assumable_words() -> Effects:
    plain = (word for word in Effect if (each := example(word)) and not each.guards)
    words = (word for word in plain if all(step.op in _ASSUMABLE for step in _steps(word)))
    return tuple(word for word in words if not any(taken.needed_in for taken in word.spec.takes.values()))


@cache
def read_priors(sources: tuple[Path, ...]) -> Priors:
    """The priors of saved ``rules`` models."""
    lessons = []
    for path in sources:
        try:
            lessons.append(read_document(path, "model", MODEL_VERSION)["learner"]["lessons"])
            Priors(lessons[-1:])
        except (KeyError, TypeError, ValueError) as error:
            raise SpritewiseError(f"{path} is not a model of the agent 'rules', or it is damaged.") from error
    return Priors(lessons)
