"""Trees as rules in plain words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from spritewise.baselines.trees.attributes import ACTION, ATTRIBUTE_NAMES, DESTROYED, DX, DY, EMPTY, OUTSIDE
from spritewise.baselines.trees.config import CONFIG
from spritewise.baselines.trees.outcomes import Outcomes
from spritewise.baselines.trees.tree import Condition, Leaf, Tree
from spritewise.frames import Action, Outcome
from spritewise.frames.frame import MOST_ACTIONS
from spritewise.learning.base import class_name

_ENDINGS = {Outcome.WON.value: "the game is won", Outcome.LOST.value: "the game is lost"}
_ACTIONS = {number: Action(number).name for number in range(MOST_ACTIONS)}


def explain_class(number: int, trees: Sequence[Tree], names: Mapping[int, str]) -> list[str]:
    """The leaves that predict a change, best supported first. Whatever matches none stays as it is."""
    condition = partial(_about_sprite, names)
    lines = _rules(trees[DX], 0, lambda dx: f"moves {abs(dx)} px {'right' if dx > 0 else 'left'}", condition)
    lines += _rules(trees[DY], 0, lambda dy: f"moves {abs(dy)} px {'down' if dy > 0 else 'up'}", condition)
    lines += _rules(trees[DESTROYED], 0, lambda _: "is destroyed", condition)
    heading = f"{class_name(number, names)} ({trees[DX].rows[0]:,.0f} observations):"
    return [heading, *(lines or ["  never changes"])]


def explain_outcomes(outcomes: Outcomes, names: Mapping[int, str]) -> list[str]:
    condition = partial(_about_tick, names)
    # A label is the first tick with that change of score.
    no_gain = next((tick for tick, gain in enumerate(outcomes.gains) if not gain), -1)
    scores = _rules(outcomes.score_tree, no_gain, lambda tick: f"{outcomes.gains[tick]:+g}", condition)
    slopes = [
        (slope, event)
        for event, slope in enumerate(outcomes.regression.coef_)
        if abs(slope) >= CONFIG.least_slope_shown
    ]
    terms = "".join(f", {slope:+.2f} for each {_event(event, names)}" for slope, event in slopes)
    endings = []
    for outcome, *flags in outcomes.rules.tolist():
        events = " and ".join(_event(event, names) for event, flag in enumerate(flags) if flag)
        endings.append(f"  {_ENDINGS[outcome]} if {events} (never seen otherwise)")
    endings += _rules(outcomes.ending_tree, Outcome.PLAYING, _ENDINGS.__getitem__, condition)
    return [
        "Score:",
        *(scores or ["  never changes"]),
        f"  by linear regression: {outcomes.regression.intercept_:+.2f} a tick{terms}",
        "Endings:",
        *(endings or ["  none learned"]),
    ]


def _rules(
    tree: Tree, usual: int, result: Callable[[int], str], words: Callable[[Condition], str]
) -> list[str]:
    leaves = sorted((leaf for leaf in tree.leaves() if leaf.label != usual), key=lambda leaf: -leaf.rows)
    lines = [_rule(leaf, result(leaf.label), words) for leaf in leaves[: CONFIG.rules_shown]]
    if rest := leaves[CONFIG.rules_shown :]:
        lines.append(
            f"  and {len(rest)} rarer rules, for {sum(leaf.rows for leaf in rest):,.0f} observations"
        )
    return lines


def _rule(leaf: Leaf, result: str, words: Callable[[Condition], str]) -> str:
    conditions = " and ".join(map(words, _needed(leaf.conditions)))
    support = f"({leaf.rows - leaf.errors:,.0f} of {leaf.rows:,.0f})"
    return f"  {result} {f'if {conditions}' if conditions else 'always'} {support}"


def _needed(path: Sequence[Condition]) -> Iterable[Condition]:
    """The conditions that no later one implies."""
    for index, (column, _, equals, passed) in enumerate(path):
        later = [condition.passed for condition in path[index + 1 :] if condition.column == column]
        if (True if equals else passed) not in later:
            yield path[index]


def _about_sprite(names: Mapping[int, str], condition: Condition) -> str:
    column, value, equals, passed = condition
    if not equals:
        return f"{ATTRIBUTE_NAMES[column]} {'>' if passed else '<='} {value}"
    special = _ACTIONS if column == ACTION else {EMPTY: "empty", OUTSIDE: "off the grid"}
    category = special.get(value, class_name(value, names))
    return f"{ATTRIBUTE_NAMES[column]} {'is' if passed else 'is not'} {category}"


def _about_tick(names: Mapping[int, str], condition: Condition) -> str:
    event = _event(condition.column, names)
    if condition.value == 0:
        return event if condition.passed else f"no {event}"
    return f"{'more than' if condition.passed else 'at most'} {condition.value} {event}"


def _event(event: int, names: Mapping[int, str]) -> str:
    return f"{class_name(event // 2, names)} {'destroyed' if event % 2 else 'created'}"
