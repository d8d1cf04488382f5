"""What commands tell the user about their episodes."""

from array import array
from collections.abc import Iterable, Mapping

from spritewise.cli.output import Output
from spritewise.engines.base import GYM, Game
from spritewise.evaluation.report.tables import percent
from spritewise.learning.base import class_name
from spritewise.learning.scoring import Score, Tally
from spritewise.play.episode import Episode, time_summary
from spritewise.play.pace import Pace

_ENGINES = {"gvgai": "the real GVG-AI framework (gvgai)", "builtin": "the built-in engine (builtin)"}
_PRIVILEGES = {"oracle": ", which is given the true rules", "practice": ", which has the true model"}


def engine_words(engine: str, editions: Iterable[int]) -> str:
    if engine == GYM:
        return "Gymnasium"
    years = sorted(set(map(str, editions)))
    return f"{_ENGINES[engine]}, edition{'s' if len(years) > 1 else ''} {' and '.join(years)}"


def play_words(engine: str, games: Iterable[Game], pace: Pace, agent: str) -> str:
    """The end of a command's first line: where, how fast and who."""
    budget = f"{pace.move_ms:g} ms" if pace.move_steps is None else f"{pace.move_steps:,} steps"
    who = agent + _PRIVILEGES.get(agent, "")
    return f"on {engine_words(engine, (game.framework for game in games))}, at {budget} a move. Agent: {who}."


def episode_words(episode: Episode) -> str:
    words = f"level {episode.level}, {episode.verdict}, score {episode.score:g}, {episode.ticks:,} ticks"
    accuracy = episode.accuracy
    if accuracy is not None and accuracy.overall.changed:
        words += f", {percent(accuracy.overall.changed_accuracy)} of changes predicted"
    return words


class Scoreboard:
    """Totals over episodes, without keeping their frames."""

    def __init__(self) -> None:
        self.episodes = 0
        self._wins = self._late = 0
        self._move_ms = array("d")
        self._accuracy = Tally()
        self._names: Mapping[int, str] = {}

    def add(self, episode: Episode) -> None:
        self.episodes += 1
        self._wins += episode.won
        self._late += episode.late_moves
        self._move_ms.extend(episode.move_ms)
        self._accuracy += episode.accuracy or Tally()
        self._names = episode.names

    def show(self, output: Output) -> None:
        if self._accuracy.overall.objects:
            classes = self._accuracy.by_class.items()
            rows = [_row(class_name(number, self._names), score) for number, score in classes]
            output.table(
                "Next-frame predictions with every target right",
                ["Class", "Changes", "Changed objects", "All objects", '"Nothing changes"'],
                [*rows, _row("all classes", self._accuracy.overall)],
            )
            output.line("")
        times = time_summary(self._move_ms)
        output.line(
            f"Won {self._wins} of {self.episodes}. Move time: median {times['p50']:.2f} ms, "
            f"p99 {times['p99']:.2f} ms, most {times['max']:.2f} ms. Late moves: {self._late:,}."
        )


def _row(name: str, score: Score) -> list[str]:
    shares = (score.changed_accuracy, score.all_accuracy, score.static_accuracy)
    return [name, f"{score.changed:,}", *map(percent, shares)]
