"""The words that the learner cannot yet learn from their small games, with the reasons."""

UNLEARNED = {}
