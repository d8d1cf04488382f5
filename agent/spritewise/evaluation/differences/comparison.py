"""Compares a learned model with its game, and keeps one example of each difference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from spritewise.engines.base import Game
from spritewise.evaluation.differences.causes import Cause, Pair
from spritewise.evaluation.differences.effects import Sort
from spritewise.evaluation.differences.trials import Evidence, Trials, claim, episodes
from spritewise.evaluation.differences.unmet import Unmet, pairs_met, possible_classes, unmet_rules
from spritewise.learning.rules.learner import RuleLearner
from spritewise.rules.vgdl import read_level, read_rules


@dataclass(frozen=True)
class Difference:
    cause: Cause
    """Empty if it needs no meeting."""
    evidence: Sequence[Evidence]
    """All of one situation, the gravest first."""


@dataclass(frozen=True)
class Comparison:
    differences: Sequence[Difference]
    """The gravest first."""
    unmet: Sequence[Unmet]
    unseen: Sequence[int]
    """The classes that a frame could show, and the learner never saw."""
    tried: set[Pair]
    situations: int
    levels: int
    levels_won: int
    """In the others, the win was not tried."""


def compare(
    learner: RuleLearner, game: Game, seed: int = 0, on_episode: Callable[[], object] = lambda: None
) -> Comparison:
    """The learner is frozen, and left at the end of the last episode tried."""
    rules = read_rules(game.path, game.framework)
    levels = {number: read_level(path, rules) for number, path in game.levels.items()}
    # Following an episode gives numbers to the classes that are new, so what is known is read first.
    possible, seen = possible_classes(game, rules), set(learner.in_game.values())
    unmet = [*unmet_rules(rules, possible, pairs_met(learner))]
    unseen = [k for k in possible if k not in seen and not rules.classes[k].traits(rules.framework).hidden]
    learner.frozen = True
    trials, won = Trials(learner, rules, levels, seed), set()
    for episode in episodes(game, rules, levels, seed):
        trials.follow(episode)
        if episode.won:
            won.add(episode.level)
        on_episode()
    differences = _differences(trials.evidence())
    return Comparison(differences, unmet, unseen, trials.met, trials.situations, len(levels), len(won))


def _differences(evidence: Sequence[Evidence]) -> list[Difference]:
    """Group the evidence by its cause. A claim that also holds with fewer meetings belongs to those."""
    causes: dict[object, set[Cause]] = {}
    for each in evidence:
        causes.setdefault(claim(each.gap), set()).add(each.cause)
    groups: dict[tuple[Cause, object], dict[int, list[Evidence]]] = {}
    for each in evidence:
        if not any(other < each.cause for other in causes[claim(each.gap)]):
            subject = None if each.cause else (each.gap.aspect.kind, each.gap.aspect.sort is Sort.BIRTH)
            groups.setdefault((each.cause, subject), {}).setdefault(each.situation.number, []).append(each)
    found = [
        Difference(cause, each)
        for (cause, _), group in groups.items()
        for each in _examples([*group.values()])
    ]
    return sorted(found, key=lambda each: each.evidence[0].gap.aspect.sort)


def _examples(situations: list[list[Evidence]]) -> list[list[Evidence]]:
    """Few of the situations, and the clearest, that show every aspect of every class that is wrong."""

    def news(evidence: list[Evidence]) -> set[tuple[Sort, int]]:
        return {each.gap.aspect[:2] for each in evidence} - shown

    chosen, shown = [], set[tuple[Sort, int]]()
    while any(map(news, situations)):
        best = max(situations, key=lambda evidence: (len(news(evidence)), evidence[0].gap.size))
        firsts = {claim(each.gap): each for each in reversed(best)}
        chosen.append(sorted(firsts.values(), key=lambda each: each.gap.aspect))
        shown |= news(best)
    return chosen
