"""What the rules got wrong in a tick, in words."""

from collections import Counter
from collections.abc import Hashable, Mapping

from spritewise.learning.base import class_name
from spritewise.learning.commentary import Surprise
from spritewise.learning.rules.evidence.timeline import Numbers, members
from spritewise.rules.simulator import Fault
from spritewise.rules.simulator.compiled import DETAIL, Rows

MOTION, DEATH, BIRTH, STOCK, HEALTH, SCORE = "motion", "death", "birth", "stock", "health", "score"
"""A topic is one of the first four with a class's number, or one of the last two alone."""

_FAULTS = {
    Fault.MISPLACED: (MOTION, "{name} ended up where the rules could not put it"),
    Fault.DIED: (DEATH, "{name} vanished, though the rules kept it"),
    Fault.LIVED: (DEATH, "{name} survived, though the rules removed it"),
    Fault.BORN: (BIRTH, "{name} appeared, though no rule made it"),
    Fault.UNBORN: (BIRTH, "{name} did not appear, though the rules made it"),
    Fault.NO_AVATAR: (DEATH, "The game went on with a player, and the rules had none"),
    Fault.FACING: (MOTION, "{name} faced another way than the rules said"),
    Fault.HEALTH: (HEALTH, "Health was {gap} than the rules said"),
    Fault.HOLDING: (STOCK, "The stock of {name} was {gap} than the rules said"),
    Fault.SCORE: (SCORE, "The score was {gap} than the rules said"),
}


def surprise_of(faults: Rows, met: Numbers, in_game: Mapping[int, int]) -> Surprise:
    """``faults`` are a replay's, and ``met`` is the tick's row of the timeline."""
    found = Counter(
        (sort, kind, detail if sort >= Fault.HEALTH else 0)
        for sort, kind, detail in faults[:, : DETAIL + 1].tolist()
    )
    sentences: list[str] = []
    topics: set[Hashable] = set()
    for (sort, kind, gap), sprites in found.items():
        topic, words = _FAULTS[sort]
        name = class_name(in_game[kind], {}) if kind in in_game else "something unseen"
        sentence = words.format(name=name, gap=f"{abs(gap)} {'more' if gap > 0 else 'less'}")
        sentences.append(f"{sentence} ({sprites} sprites)" if sprites > 1 else sentence)
        topics.add(topic if topic in (HEALTH, SCORE) else (topic, kind))
    pairs = (frozenset((kind, other)) for kind, mask in enumerate(met.tolist()) for other in members(mask))
    return Surprise(tuple(sentences), frozenset(topics), frozenset(pairs))
