"""Every termination of a TerminationSet, lowered to a condition."""

from collections.abc import Callable
from typing import Any

from spritewise.frames import Edition
from spritewise.rules.ontology.parameters import CLASS, FLAG, SIGNED
from spritewise.rules.ontology.primitives import Condition, Test, Verdict
from spritewise.rules.ontology.spec import Given, Spec, Takes, Word

NEW = Edition.Y2021

_EVERY_ENDING = {"limit": SIGNED(0), "win": FLAG(False), "count_score": FLAG(False).new}
_SUMMING: Takes = {"stype1": CLASS, "stype2": CLASS, "stype3": CLASS.new, "min": FLAG(False).new}


def _ending(
    word: str,
    sentence: str,
    test: Callable[[Given], Test],
    since: Edition = Edition.Y2015,
    verdict: Verdict | None = None,
    **takes: Any,
) -> Spec[Condition]:
    """It counts the families that its parameters name."""

    def lower(p: Given) -> Condition:
        families = (getattr(p, key) for key, taken in takes.items() if taken.names_classes)
        own = Verdict.BY_SCORE if p.count_score else Verdict(p.win)
        return Condition(
            test(p), tuple(filter(None, families)), p.limit, verdict or own, getattr(p, "subTypesNum", None)
        )

    return Spec(word, sentence, lower, takes | _EVERY_ENDING, since)


class Termination(Word):
    """A sentence may also use ``{classes}``, ``{at_most}`` ("no a is") and ``{exactly}`` ("is one a")."""

    SPRITE_COUNTER = _ending(
        "SpriteCounter",
        "when {at_most} left",
        lambda p: Test.AT_MOST,
        stype=CLASS.needed,
    )
    SPRITE_COUNTER_MORE = _ending(
        "SpriteCounterMore",
        "when there are {limit} or more of {classes}",
        lambda p: Test.AT_LEAST,
        NEW,
        stype=CLASS.needed,
    )
    MULTI_SPRITE_COUNTER = _ending(
        "MultiSpriteCounter",
        "when there {exactly}[min: or more]",
        lambda p: Test.AT_LEAST if p.min else Test.EXACTLY,
        **_SUMMING,
    )
    MULTI_SPRITE_COUNTER_SUB_TYPES = _ending(
        "MultiSpriteCounterSubTypes",
        "when there are {limit} of {classes}, in {subTypesNum} kinds",
        lambda p: Test.EXACTLY,
        NEW,
        stype1=CLASS.needed,
        subTypesNum=SIGNED(-1),
    )
    STOP_COUNTER = _ending(
        "StopCounter",
        "by no count while there are {limit} of {classes}",
        lambda p: Test.MORE_THAN if p.min else Test.EXACTLY,
        NEW,
        Verdict.VETO,
        **_SUMMING,
    )
    TIMEOUT = _ending("Timeout", "at tick {limit}", lambda p: Test.TIMEOUT)
