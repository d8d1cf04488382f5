"""The tables of ``bench learning``."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from spritewise.experiments.learning.curves import LEARNERS, NEAR_CEILING, NO_PRIORS, RULES

Record = dict[str, Any]
Table = tuple[str, list[str], list[list[str]]]

_MEASURES = {
    "changed_accuracy": "Changed objects, all targets right",
    "all_accuracy": "All objects right",
    "false_changes": "False changes on still objects",
    "rollout_accuracy": "Objects that change within 20 steps, right after a rollout of 20",
}


def _mean(values: Iterable[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{statistics.fmean(known):.3f}" if known else "-"


def tables(records: Sequence[Record]) -> list[Table]:
    amounts = list(records[0]["learners"][RULES])
    by_game = [
        [
            record["game"],
            *(_mean([record["learners"][RULES][amount]["changed_accuracy"]]) for amount in amounts),
            *(_mean([record["learners"][name][amounts[-1]]["changed_accuracy"]]) for name in LEARNERS[2:]),
            _mean([record["true_rules"]["changed_accuracy"]]),
        ]
        for record in records
    ]
    headers = ["Game", *(f"rules {amount}" for amount in amounts), *LEARNERS[2:], "true rules"]
    found: list[Table] = [(f"{_MEASURES['changed_accuracy']}, by game", headers, by_game)]
    for key, title in _MEASURES.items():
        rows = [
            [
                name,
                *(_mean(record["learners"][name][amount][key] for record in records) for amount in amounts),
            ]
            for name in LEARNERS
        ]
        still = _mean(r["true_rules"]["static_accuracy"] if key == "all_accuracy" else 0 for r in records)
        rows.append(["nothing changes", *[still] * len(amounts)])
        rows.append(["true rules", *[_mean(record["true_rules"][key] for record in records)] * len(amounts)])
        found.append((f"{title}: mean of {len(records)} games", ["Frames", *amounts], rows))
    return found


def findings(records: Sequence[Record]) -> list[str]:
    most = list(records[0]["learners"][RULES])[-1]
    certain = [record for record in records if not record["chance"]]
    exact = sum((record["learners"][RULES][most]["changed_accuracy"] or 0) >= 0.99 for record in certain)
    tried = [record["export_wins"] for record in certain if record["export_wins"] is not None]
    lines = [
        f"Of {len(certain)} games without chance, {exact} reach 0.99 at {most} frames.",
        f"The oracle won {len(tried)} of them; in {sum(tried)} its log wins the export with equal score.",
    ]
    needs = [[record["frames_to_ceiling"][name] for name in (RULES, NO_PRIORS)] for record in records]
    if both := [pair for pair in needs if all(pair)]:
        with_priors, without = (
            math.exp(statistics.fmean(map(math.log, side))) for side in zip(*both, strict=True)
        )
        lines.append(
            f"Frames to {NEAR_CEILING} of the ceiling, geometric mean over the {len(both)} games where both "
            f"get there: {with_priors:.1f} with priors, {without:.1f} without."
        )
    return lines
