"""A comparison as JSON data, and that data as lines of text."""

import string
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from spritewise.evaluation.differences.causes import EDGE, Pair
from spritewise.evaluation.differences.comparison import Comparison, Difference
from spritewise.evaluation.differences.config import CONFIG
from spritewise.evaluation.differences.effects import REMOVED, Gap, Sort
from spritewise.evaluation.differences.trials import Evidence
from spritewise.evaluation.differences.unmet import Unmet
from spritewise.evaluation.fingerprints import listing
from spritewise.frames import Action, Category, Frame, Outcome
from spritewise.frames.frame import CATEGORY, CLASS, X
from spritewise.learning.base import class_name

Names = Mapping[int, str]
Record = dict[str, Any]

_WAYS = {action.step: action.name.lower() for action in Action if any(action.step)}
_OUTCOMES = {None: "goes on", Outcome.WON: "is won", Outcome.LOST: "is lost"}
_BOARDS = {"before": "before", "true": "truly", "learned": "model"}
_SYMBOLS = string.ascii_letters + string.digits + "!$%&*+<=>?@^~"
_TRIALS = {
    "differs": "Part of a difference above",
    "agrees": "The model gets it right anyway",
    "not tried": "Not tried",
}


def comparison_record(comparison: Comparison, names: Names) -> Record:
    wrong = {pair for each in comparison.differences for pair in each.cause}
    return {
        "situations": comparison.situations,
        "levels": comparison.levels,
        "levels_won": comparison.levels_won,
        "differences": [_difference(each, names) for each in comparison.differences],
        "never_met": [
            row for each in comparison.unmet for row in _unmet(each, wrong, comparison.tried, names)
        ],
        "never_seen": [class_name(kind, names) for kind in comparison.unseen],
    }


def _unmet(unmet: Unmet, wrong: set[Pair], tried: set[Pair], names: Names) -> Iterator[Record]:
    """A rule of which some pairs met is listed only for those that play has shown can meet too."""
    pairs = set(unmet.pairs)
    untried = pairs if unmet.is_whole and not pairs & (tried | wrong) else set()
    for trial, some in zip(_TRIALS, (pairs & wrong, pairs & tried - wrong, untried), strict=True):
        if some:
            yield {"rule": unmet.rule, "pairs": _pair_names(some, names), "trial": trial}


def _pair_names(pairs: Iterable[Pair], names: Names) -> list[list[str]]:
    return [["the edge" if k == EDGE else class_name(k, names) for k in pair] for pair in sorted(pairs)]


def _difference(difference: Difference, names: Names) -> Record:
    first = difference.evidence[0]
    at, block = first.situation, first.situation.before.block
    column, row = ((axis + block // 2) // block for axis in first.place)
    frames = dict(zip(_BOARDS, (at.before, first.true, first.learned), strict=True))
    return {
        "meetings": _pair_names(difference.cause, names),
        "effects": [_effect(each, names) for each in difference.evidence],
        "example": {
            "level": at.level,
            "tick": at.before.tick,
            "action": at.action.name,
            "column": column,
            "row": row,
            "holding": {class_name(kind, names): count for kind, count in at.before.resources.items()},
            **_boards(frames, column, row, names),
        },
    }


def _effect(evidence: Evidence, names: Names) -> Record:
    gap, block = evidence.gap, evidence.situation.before.block
    sort, name = gap.aspect.sort, class_name(gap.aspect.kind, names)
    subject = {
        Sort.FATE: name,
        Sort.BIRTH: f"a new {name}",
        Sort.HOLDING: f"the stock of {name}",
        Sort.OUTCOME: "the game",
        Sort.FACING: "the avatar",
    }.get(sort, f"the {sort.name.lower()}")
    if evidence.rates:
        true, learned = (f"appears {100 * rate:.2g} times in 100 ticks" for rate in evidence.rates)
    else:
        true, learned = (_change(sort, change, block) + _how_often(share) for change, share in _sides(gap))
    if sort is Sort.OUTCOME:
        before = evidence.situation.before
        true, learned = (
            true + _last_ones(before, evidence.true, names),
            learned + _last_ones(before, evidence.learned, names),
        )
    return {"aspect": sort.name.lower(), "subject": subject, "true": true, "learned": learned}


def _last_ones(before: Frame, after: Frame, names: Names) -> str:
    """Endings count classes, so name those that a final tick has used up, the avatar's aside."""
    others = before.sprites[before.sprites[:, CATEGORY] != Category.AVATAR, CLASS]
    gone = [class_name(kind, names) for kind in np.setdiff1d(others, after.sprites[:, CLASS]).tolist()]
    return f" with no {' or '.join(gone)} left" if gone and after.over else ""


def _sides(gap: Gap) -> list[tuple[Any, float]]:
    """A change and its share, for the game and the model. Where both do both, one change is told of twice."""
    shares = (*gap.true_shares, *gap.learned_shares)
    if 0 in shares or 1 in shares:
        return [(gap.true, gap.true_shares[0]), (gap.learned, gap.learned_shares[1])]
    change, ends = max(
        (gap.true, gap.true_shares),
        (gap.learned, gap.learned_shares),
        key=lambda side: abs(side[1][0] - side[1][1]),
    )
    return [(change, share) for share in ends]


def _how_often(share: float) -> str:
    return "" if share == 1 else f" {share:.0%} of the time"


def _change(sort: Sort, change: Any, block: int) -> str:
    if sort is Sort.OUTCOME:
        return _OUTCOMES[change]
    if sort is Sort.BIRTH:
        return {None: "does not appear", 1: "appears"}.get(change, f"appears {change} times")
    if sort is Sort.FACING:
        return "keeps its facing" if change is None else f"faces {_WAYS.get(change, 'no way')}"
    if change is None:
        return "stays"
    if sort is not Sort.FATE:
        return f"{'rises' if change > 0 else 'falls'} by {abs(change):g}"
    if change == REMOVED:
        return "is removed"
    dx, dy = change
    parts = ((dx, "right" if dx > 0 else "left"), (dy, "down" if dy > 0 else "up"))
    return "moves " + " and ".join(f"{abs(pixels) / block:.3g} {way}" for pixels, way in parts if pixels)


def _boards(frames: Mapping[str, Frame], column: int, row: int, names: Names) -> Record:
    """The cells round one, with a symbol for each set of classes. A sprite is in the cell of its centre."""
    reach, level = CONFIG.example_reach, frames["before"]
    columns = range(
        max(min(column, 0), column - reach), min(max(level.columns, column + 1), column + reach + 1)
    )
    rows = range(max(min(row, 0), row - reach), min(max(level.rows, row + 1), row + reach + 1))
    symbols: dict[tuple[str, ...], str] = {(): "."}

    def symbol(kinds: set[int]) -> str:
        held = tuple(class_name(kind, names) for kind in sorted(kinds))
        if held not in symbols:
            wishes = (
                held[0][:1] + held[0][:1].swapcase() if len(held) == 1 else string.digits[1:]
            ) + _SYMBOLS
            symbols[held] = next(each for each in wishes if each not in symbols.values())
        return symbols[held]

    boards = {}
    for title, frame in frames.items():
        cells: dict[tuple[int, int], set[int]] = {}
        places = (frame.sprites[:, X:] + frame.block // 2) // frame.block
        for kind, (x, y) in zip(frame.sprites[:, CLASS].tolist(), places.tolist(), strict=True):
            cells.setdefault((x, y), set()).add(kind)
        boards[title] = ["".join(symbol(cells.get((x, y), set())) for x in columns) for y in rows]
    return boards | {"legend": {letter: [*held] for held, letter in symbols.items() if held}}


def comparison_lines(record: Mapping[str, Any]) -> list[str]:
    count = len(record["differences"])
    lines = [
        f"{count or 'No'} difference{'s' * (count != 1)} in effect, in {record['situations']:,} situations. "
        f"The play that was tried won {record['levels_won']} of {record['levels']} levels."
    ]
    for number, difference in enumerate(record["differences"], start=1):
        lines += ["", *_difference_lines(number, difference)]
    if record["never_met"]:
        lines += ["", "True, but never met:"]
    for trial, heading in _TRIALS.items():
        if rows := [row for row in record["never_met"] if row["trial"] == trial]:
            lines += [f"  {heading}:", *map(_unmet_line, rows)]
    if record["never_seen"]:
        lines += ["", f"Never seen: {', '.join(record['never_seen'])}."]
    return lines


def _unmet_line(row: Mapping[str, Any]) -> str:
    """Pairs are named where the rule's own words do not name them."""
    named = [sorted(pair) for pair in row["pairs"]] == [sorted(row["rule"].split()[:2])]
    pairs = "" if named or row["trial"] == "not tried" else f"  ({listing(map(' with '.join, row['pairs']))})"
    return f"    {row['rule']}{pairs}"


def _difference_lines(number: int, difference: Mapping[str, Any]) -> Iterator[str]:
    meetings, example = " and ".join(map(" meets ".join, difference["meetings"])), difference["example"]
    yield f"{number}. " + (f"When {meetings}:" if meetings else "With no meeting:")
    for effect in difference["effects"]:
        yield f"   {effect['subject']} {effect['true']}, but in the model it {effect['learned']}."
    holding = "".join(f", holding {count} {name}" for name, count in example["holding"].items())
    yield (
        "   Level {level}, tick {tick}, action {action}, at column {column} and row {row}".format(**example)
        + f"{holding}:"
    )
    for cells in ([*_BOARDS.values()], *zip(*(example[board] for board in _BOARDS), strict=True)):
        yield "     " + "".join(f"{cell:9}" for cell in cells).rstrip()
    yield "     " + ", ".join(f"{letter} {' + '.join(held)}" for letter, held in example["legend"].items())
