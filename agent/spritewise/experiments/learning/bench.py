"""Trains every learner on the same frames of one game, and marks it on the same play of unseen levels."""

import copy
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spritewise.engines.base import Engine, Game
from spritewise.engines.catalog import find_game
from spritewise.episodes.episode import Episode
from spritewise.episodes.roster import ORACLE, make_agent
from spritewise.episodes.session import Session
from spritewise.errors import SpritewiseError
from spritewise.experiments.learning.marking import Recording, mark, mark_true_rules
from spritewise.frames import Budget
from spritewise.learning.base import Learner
from spritewise.learning.rules.learner import RuleLearner
from spritewise.rules.vgdl import read_rules

AMOUNTS = (10, 100, 1000, 3000)
FINE_AMOUNTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 300, 500, 1000, 2000, 3000)
"""Where the rule learners are marked until they are near the ceiling."""
NEAR_CEILING = 0.9
RULES, NO_PRIORS = "rules", "rules, no priors"
LEARNERS = (RULES, NO_PRIORS, "scratch", "transfer", "trees")
TEST_LEVELS = (3, 4)

_MARKED_FRAMES = 80
_ORACLE_FRAMES = 300
_EXPLORER_STEPS, _ORACLE_STEPS = 2000, 4000


@dataclass(frozen=True)
class Setting:
    seed: int = 0
    frames: int = AMOUNTS[-1]


def bench_game(setting: Setting, game: Game, engine: Engine) -> dict[str, Any]:
    """One game's record. The training frames are those that agent ``rules`` chose to play."""
    for level in TEST_LEVELS:
        game.level_path(level)
    explorer = Session(game, RULES, engine=engine, seed=setting.seed, move_steps=_EXPLORER_STEPS)
    training: list[Episode] = []
    explorer.train(setting.frames, on_episode=training.append)
    oracle = Session(game, ORACLE, engine=engine, seed=setting.seed, move_steps=_ORACLE_STEPS)
    random = Session(game, "random", engine=engine, seed=setting.seed)
    purposeful = [oracle.play(level, max_frames=_ORACLE_FRAMES) for level in TEST_LEVELS]
    aimless = [random.play(level, max_frames=_MARKED_FRAMES) for level in TEST_LEVELS]
    # The oracle may stand still while it searches, so its play is marked up to its last moves.
    recordings = [*(episode.frames for episode in aimless), *map(_until_it_has_moved, purposeful)]
    ceiling, chance = mark_true_rules(read_rules(game.path), recordings)
    record: dict[str, Any] = {
        "game": game.name,
        "engine": engine.name,
        "chance": chance,
        "true_rules": ceiling,
    }
    record["learners"], record["frames_to_ceiling"] = {}, {}
    amounts = [amount for amount in AMOUNTS if amount < setting.frames] + [setting.frames]
    enough = NEAR_CEILING * (ceiling["changed_accuracy"] or 0)
    for name in LEARNERS:
        learner = _learner(name, game, setting.seed)
        marks, needed = {}, None
        for seen in _teach(learner, training, {*amounts, *FINE_AMOUNTS}):
            if seen in amounts or (isinstance(learner, RuleLearner) and needed is None):
                learner.fit(Budget())
                marks[seen] = mark(copy.deepcopy(learner), recordings)
                needed = needed or (seen if (marks[seen]["changed_accuracy"] or 0) >= enough else None)
        record["learners"][name] = {str(seen): marks[seen] for seen in amounts if seen in marks}
        if isinstance(learner, RuleLearner):
            record["frames_to_ceiling"][name] = needed
            if name == RULES and not chance:
                wins = [episode for episode in purposeful if episode.won]
                record["export_wins"] = (
                    any(_wins_export(learner, explorer, won) for won in wins) if wins else None
                )
    return record


def _until_it_has_moved(episode: Episode) -> Recording:
    moves = [at for at, frame in enumerate(episode.frames) if frame.last_action]
    return episode.frames[: moves[:_MARKED_FRAMES][-1] + 1 if moves else _MARKED_FRAMES]


def _learner(name: str, game: Game, seed: int) -> Learner:
    agent = make_agent(name.partition(",")[0], game, seed, exclude_sources=["all"] * (name == NO_PRIORS))
    assert agent.learner is not None
    return agent.learner


def _teach(learner: Learner, episodes: Sequence[Episode], stops: set[int]) -> Iterator[int]:
    """Show the episodes, pausing at each of ``stops`` frames. An episode given up at once counts as one."""
    seen = 0
    for episode in episodes:
        learner.begin(episode.frames[0])
        transitions = iter(episode.transitions())
        for _ in range(max(len(episode.frames) - 1, 1)):
            if (transition := next(transitions, None)) is not None:
                learner.observe(transition)
                if isinstance(learner, RuleLearner):
                    learner.fit(Budget(), thorough=False)
            seen += 1
            if seen in stops:
                yield seen


def _wins_export(learner: RuleLearner, session: Session, won: Episode) -> bool:
    """Whether a winning log of an unseen level wins it under the exported game too, with the same score."""
    learner = copy.deepcopy(learner)
    learner.begin(won.frames[0])  # So that classes which only this level has can be placed.
    text, levels = learner.vgdl(session.names, {won.level: won.frames[0]})
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "learned.txt").write_text(text)
        Path(folder, f"learned_lvl{won.level}.txt").write_text(levels[won.level])
        try:
            frame = session.engine.start(find_game(Path(folder, "learned.txt")), won.level, won.seed)
            session.engine.begin_moves()
            for action in won.actions:
                frame = frame if frame.over else session.engine.step(action).frames[-1]
        except SpritewiseError:
            return False
    return (frame.outcome, frame.score) == (won.frames[-1].outcome, won.score)
