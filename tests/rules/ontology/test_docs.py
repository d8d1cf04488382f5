"""The manual's table of words is the specs'. A failure prints the table to paste."""

from pathlib import Path

from spritewise.frames import EDITIONS
from spritewise.rules.ontology import Avatar, Behaviour, Effect, Termination

SORTS = {"Behaviours": Behaviour, "Avatars": Avatar, "Effects": Effect, "Endings": Termination}


def listed(words):
    return ", ".join(word.value for word in words)


def test_the_manual_lists_every_word_under_its_edition():
    rows = ["| | Both editions | 2021 only | Continuous physics |", "|---|---|---|---|"]
    for title, words in SORTS.items():
        played = (
            listed(word for word in words if word.spec.lower and word.spec.since is edition)
            for edition in EDITIONS
        )
        rows.append(
            f"| {title} | {' | '.join(played)} | {listed(word for word in words if not word.spec.lower)} |"
        )
    table = "\n".join(rows)
    assert table in (Path(__file__).parents[3] / "docs/games.md").read_text(), table
