"""The tables of ``bench generated``."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from spritewise.evaluation.protocols import TEST_LEVELS
from spritewise.experiments.learning.summary import Record, Table


def table(records: Sequence[Record]) -> Table:
    """A row for the games that have each mechanism, and one for all."""
    played = [record for record in records if "error" not in record]
    groups = defaultdict(list)
    for record in played:
        for name in record["mechanisms"]:
            groups[name].append(record)
    rows = [_row(name, games) for name, games in (*sorted(groups.items()), ("All", played)) if games]
    headers = ["Mechanism", "Levels", "Wins", "Oracle's", "Accuracy", "True rules'", "Exports alike"]
    return "Generated games. Accuracy is on changed objects; that of 'nothing changes' is 0", headers, rows


def _row(name: str, games: Sequence[Record]) -> list[str]:
    wins = (str(sum(game[key] for game in games)) for key in ("wins", "oracle_wins"))
    means = (f"{fmean(game[key] or 0 for game in games):.3f}" for key in ("changed_accuracy", "ceiling"))
    alike = f"{sum(game['exports'] for game in games)} of {len(games)}"
    return [name, str(len(games) * len(TEST_LEVELS)), *wins, *means, alike]
