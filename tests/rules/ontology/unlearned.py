"""The words that the learner cannot yet learn from their small games, with the reasons."""

from spritewise.rules.ontology import Avatar as A
from spritewise.rules.ontology import Behaviour as B
from spritewise.rules.ontology import Effect as E

_REASONS = {
    "no edit changes a class's speed, which no frame shows": (
        E.SET_SPEED_FOR_ALL,
        E.INCREASE_SPEED_TO_ALL,
        E.DECREASE_SPEED_TO_ALL,
    ),
    "no edit makes a birth depend on a family's variety": (E.SPAWN_IF_COUNTER_SUB_TYPES,),
    "a transformation is taken to make one class": (E.TRANSFORM_TO_RANDOM_CHILD,),
    "spreading is seen only where children come on several sides at once": (B.SPREADER,),
    "a lifetime is learned only from sprites that were born during play": ((B.FLICKER, 2015),),
    "no edit gives a class a facing that points nowhere": (B.CONVEYOR,),
    "in a short run, a rough chase scores below a plain one": (B.RANDOM_ALT_CHASER,),
    "a birth and a death on one spot are tried as a transformation only": ((E.SPAWN_IF_HAS_LESS, 2015),),
    "a plain kill explains all the play that it learns from": (E.KILL_IF_FRONTAL,),
    "steering is not tallied by line of sight": (B.LOS_CHASER,),
    "drifting shows only when no key is pressed, and this play always presses one": (A.ONGOING,),
    "with two cells to move in, its turns cannot be told from a straight run": (
        E.FLIP_DIRECTION,
        B.RANDOM_BOMBER,
    ),
}
UNLEARNED = {word: reason for reason, words in _REASONS.items() for word in words}
