"""The words that the learner cannot learn from their small games, with the reasons."""

from spritewise.rules.ontology import Effect

UNLEARNED = {
    (
        Effect.WALL_STOP,
        2015,
    ): "it takes a slow avatar's speed for good, and 2015 has no word that sets a speed"
}
