"""``spritewise doctor``: says what is missing, and how to get it."""

from typing import Annotated

import typer

from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError


def doctor(json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False) -> None:
    """Check Java, the framework and the bridge, and say how to get what is missing."""
    from spritewise.engines.gvgai.diagnosis import diagnose

    output = Output(json)
    faults = []
    for finding in diagnose():
        output.record({"check": finding.check, "ok": finding.ok, "detail": finding.detail})
        if not json:
            output.line(f"{'ok' if finding.ok else 'MISSING':8} {finding.check:8} {finding.detail}")
        if finding.needed and not finding.ok:
            faults.append(finding.check)
    if faults:
        raise SpritewiseError(
            f"GVG-AI is not ready ({', '.join(faults)}). The built-in engine needs none of these."
        )


def register(app: typer.Typer) -> None:
    app.command()(doctor)
