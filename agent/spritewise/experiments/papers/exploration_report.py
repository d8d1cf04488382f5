"""The tables and figures of the exploration experiment."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from spritewise.experiments.papers.maps import draw_level
from spritewise.experiments.papers.published import RESIDUAL_TEST, TABLE_4_3, TABLE_4_4
from spritewise.experiments.papers.statistics import Regression, mean, paired_gain, regress
from spritewise.experiments.papers.study import Record, Report, Setup, Table, figures, select

_PUBLISHED_STATES = {"random": 2, "scratch": 3, "transfer": 4}
"""Where each agent's states are in a run of Table 4.3."""
_MEASURES = ("accuracy", "changed_accuracy", "static", "phantom_moves", "stood_still")


def report(setup: Setup, data: list[Record]) -> Report:
    agents = list(dict.fromkeys(row["agent"] for row in data))
    shown = [agent for agent in ("random", "scratch", "transfer", "sharp") if agent in agents]
    records = [_cell(rows, shown) for level, n in TABLE_4_4 if (rows := select(data, level=level, frames=n))]
    lines = {agent: regress(_points(data, "scratch"), _points(data, agent)) for agent in shown[2:]}
    tables = [_table_4_4(records, shown[1:]), _states_table(data, agents), _regression_table(lines)]
    pictures = {"trajectories": _trajectories(data, shown), "regression": _scatter(data, lines)}
    return Report(records, tables, pictures)


def _points(data: Sequence[Record], agent: str) -> list[tuple[float, float]]:
    return [(row["accuracy"], row["states"]) for row in select(data, agent=agent)]


def _cell(rows: Sequence[Record], agents: Sequence[str]) -> Record:
    level, frames = rows[0]["level"], rows[0]["frames"]
    record = {"level": level, "frames": frames, "runs": len(select(rows, agent="random"))}
    record |= {f"states_{a}": mean(row["states"] for row in select(rows, agent=a)) for a in agents}
    record |= {f"accuracy_{a}": mean(row["accuracy"] for row in select(rows, agent=a)) for a in agents[1:]}
    keys = ("accuracy_scratch", "accuracy_transfer", "scratch_less_random", "transfer_less_random")
    return record | {
        "static": mean(row["static"] for row in select(rows, agent="scratch")),
        "published": dict(zip(keys, TABLE_4_4[level, frames], strict=True)),
    }


def _table_4_4(records: Sequence[Record], agents: Sequence[str]) -> Table:
    rows = []
    for row in records:
        published = TABLE_4_4[row["level"], row["frames"]]
        accuracy = figures(*(row[f"accuracy_{agent}"] for agent in agents), digits=2)
        gains = figures(*(row[f"states_{agent}"] - row["states_random"] for agent in agents), digits=1)
        rows.append([str(row["level"]), str(row["frames"]), accuracy, figures(*published[:2], digits=2)])
        rows[-1] += [figures(row["static"], digits=2), gains, figures(*published[2:], digits=1)]
    headers = [
        "Level",
        "Frames",
        "Accuracy",
        "Published",
        "Nothing changes",
        "States beyond random",
        "Published",
    ]
    return Table(f"Table 4.4: {', '.join(agents)}", headers, rows)


def _states_table(data: Sequence[Record], agents: Sequence[str]) -> Table:
    amounts = sorted({row["frames"] for row in data})
    states = {agent: [row["states"] for row in select(data, agent=agent)] for agent in agents}
    rows = []
    for agent in agents:
        runs = select(data, agent=agent)
        ours = [mean(row["states"] for row in select(runs, frames=frames)) for frames in amounts]
        published = [_published_states(agent, frames) for frames in amounts]
        rows.append(
            [
                agent,
                figures(*ours, digits=1),
                figures(*published, digits=0),
                figures(mean(states[agent]), digits=1),
            ]
        )
        rows[-1] += [str(paired_gain(states[other], states[agent])) for other in ("random", "scratch")]
        rows[-1] += [figures(mean(row.get(key) for row in runs), digits=2) for key in _MEASURES]
    headers = ["Agent", f"After {', '.join(map(str, amounts))} frames", "Published", "Mean", "Against random"]
    headers += [
        "Against scratch",
        "Accuracy",
        "On changed",
        "Nothing changes",
        "Phantom moves",
        "Stood still",
    ]
    return Table(
        f"States visited in {len(states['random'])} runs, with one-sided paired t-tests", headers, rows
    )


def _published_states(agent: str, frames: int) -> float | None:
    runs = [run for (_, amount), five in TABLE_4_3.items() if amount == frames for run in five]
    return mean(run[_PUBLISHED_STATES[agent]] for run in runs if agent in _PUBLISHED_STATES)


def _regression_table(lines: dict[str, Regression | None]) -> Table:
    rows = [
        [
            f"scratch, {agent}",
            *(figures(value, digits=2) for value in (line.alpha, line.beta, line.standard_error)),
            figures(*line.residual_means, digits=2),
            str(line.residual_test),
        ]
        for agent, line in lines.items()
        if line
    ]
    rows.append(["published", *(figures(*cell, digits=2) for cell in RESIDUAL_TEST)])
    headers = ["Agents", "Alpha", "Beta", "Standard error", "Mean residuals", "t-test of the residuals"]
    return Table("States = alpha + beta x accuracy", headers, rows)


def _trajectories(data: Sequence[Record], agents: Sequence[str]) -> Figure:
    first = select(data, game=data[0]["game"], frames=data[0]["frames"], run=0)
    levels = sorted({row["level"] for row in first})
    figure = Figure(figsize=(2.8 * len(agents), 2.6 * len(levels) + 0.6), layout="constrained")
    figure.suptitle(
        f"The first run after {data[0]['frames']} training frames. Darker paths were walked more often."
    )
    for level, line in zip(levels, figure.subplots(len(levels), len(agents), squeeze=False), strict=True):
        for agent, axes in zip(agents, line, strict=True):
            (run,) = select(first, level=level, agent=agent)
            draw_level(axes, run["map"], f"level {level}, {agent}: {run['states']} states")
            steps = [step for path in run["paths"] for step in pairwise(path)]
            axes.add_collection(
                LineCollection(steps, colors="darkorange", alpha=0.45, linewidths=3), autolim=False
            )
    return figure


def _scatter(data: Sequence[Record], lines: dict[str, Regression | None]) -> Figure:
    figure = Figure(figsize=(5 * len(lines), 4.2), layout="constrained")
    for (agent, line), axes in zip(
        lines.items(), figure.subplots(1, len(lines), sharey=True, squeeze=False)[0], strict=True
    ):
        for label in ("scratch", agent):
            axes.scatter(*np.transpose(_points(data, label)), 16, alpha=0.7, label=label)
        if line:
            ends = np.array(axes.get_xlim())
            axes.plot(ends, line.alpha + line.beta * ends, color="grey", label="least squares")
        axes.set(xlabel="accuracy on the avatar", ylabel="states visited")
        axes.legend(loc="upper left")
    return figure
