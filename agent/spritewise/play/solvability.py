"""Says whether a level that ``oracle`` lost could have been won."""

from collections.abc import Mapping
from typing import Any

from spritewise.engines.base import Game
from spritewise.play.episode import Episode
from spritewise.play.loading.agents import ORACLE

KEY = "solvability"
"""Of an episode's record."""
_WORDS = {
    "unwinnable": "cannot be won: none of the {states:,} states that play can reach leads to a win",
    "winnable": "can be won, in {moves:,} moves at the least, but the oracle did not find the way",
    "chance": "may have a win that the oracle did not find: with chance, a search proves nothing",
    "too large": "may have a win that the oracle did not find: a search stopped after {states:,} states",
    "not simulated": "may have a win that the oracle did not find: some play goes beyond the simulator",
}


class LostLevels:
    """Searches each level once, after the episode, when no clock runs."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._found: dict[int, dict[str, Any]] = {}

    def record(self, episode: Episode) -> dict[str, Any]:
        """What to add to the episode's record. It is empty unless the oracle lost."""
        if episode.agent != ORACLE or episode.won or not episode.finished:
            return {}
        if episode.level not in self._found:
            from spritewise.rules.simulator.exhaustive import solve
            from spritewise.rules.vgdl import read_level, read_rules

            rules = read_rules(self._game.path, self._game.framework)
            found = solve(rules, read_level(self._game.level_path(episode.level), rules))
            self._found[episode.level] = found._asdict() | {"finding": found.finding.value}
        return {KEY: self._found[episode.level]}


def solvability_words(record: Mapping[str, Any]) -> str | None:
    """A sentence about the level of an episode's record, if that tells of a search."""
    found = record.get(KEY)
    return found and f"Level {record['level']} {_WORDS[found['finding']].format(**found)}."
