"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

_AGENTS = "random, scratch, transfer, trees, rules, practice, oracle, human, java:CLASS or module:Class."
_PACE, _AGENT = "Thinking time", "Agent"

AgentName = Annotated[
    str | None,
    typer.Option("--agent", metavar="NAME", help=_AGENTS, show_default="rules", rich_help_panel=_AGENT),
]
EngineName = Annotated[
    str,
    typer.Option(
        "--engine", metavar="auto|gvgai|builtin", help="auto prefers the real framework when it is set up."
    ),
]
Framework = Annotated[
    int | None,
    typer.Option(
        "--framework",
        metavar="2015|2021",
        help="The edition of GVG-AI, on either engine.",
        show_default="that of GVGAI_JAR, or else the first that can play the game",
    ),
]
Editions = Annotated[
    int | None,
    typer.Option(
        "--framework", metavar="2015|2021", help="Only this edition of GVG-AI.", show_default="both"
    ),
]
Seed = Annotated[int, typer.Option("--seed", help="Seeds the game and the agent.")]
MoveMs = Annotated[float, typer.Option("--move-ms", help="Wall time for each move.", rich_help_panel=_PACE)]
MoveSteps = Annotated[
    int | None,
    typer.Option(
        "--move-steps",
        help="Simulated steps for each move, instead of a clock, so that a seed repeats a run exactly.",
        rich_help_panel=_PACE,
    ),
]
Sources = Annotated[
    Path | None,
    typer.Option(
        "--sources",
        metavar="DIR",
        help="Transfer from these models, not from the shipped ones.",
        rich_help_panel=_AGENT,
    ),
]
ExcludeSources = Annotated[
    list[str] | None,
    typer.Option(
        "--exclude-sources",
        metavar="A,B",
        help="Source games to leave out, besides the game and its twins; or all.",
        rich_help_panel=_AGENT,
    ),
]
Classpath = Annotated[
    list[str] | None,
    typer.Option(
        "--classpath", metavar="PATH", help="Jars or folders that hold a java:CLASS.", rich_help_panel=_AGENT
    ),
]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes.", show_default="one a core")]
Json = Annotated[bool, typer.Option("--json", help="JSON Lines on standard output; the rest on stderr.")]
TotalsOnly = Annotated[
    bool, typer.Option("--totals-only", help="Show no single game's results, as for held-out games.")
]


def listed(values: Iterable[str] | None) -> tuple[str, ...]:
    """The words of an option that may be repeated and may hold commas."""
    return tuple(word.strip() for value in values or () for word in value.split(",") if word.strip())


def source_names(values: Iterable[str] | None) -> tuple[str, ...]:
    """The words of ``--exclude-sources``, with each suite but ``all`` replaced by its games."""
    from spritewise.evaluation.suites import suites

    known = suites() | {"all": ("all",)}
    return tuple(name for word in listed(values) for name in known.get(word.lower(), (word,)))
