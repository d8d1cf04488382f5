"""``spritewise doctor``: says what is missing, and how to get it."""

from spritewise.cli.options import Editions, Json
from spritewise.cli.output import Output
from spritewise.errors import SpritewiseError


def doctor(framework: Editions = None, json: Json = False) -> None:
    """Check Java, both editions of the framework and the bridge, and say how to get what is missing."""
    from spritewise.engines.gvgai.diagnosis import diagnose

    output = Output(json)
    faults = []
    for finding in diagnose(framework):
        check, edition = finding.check, finding.framework
        output.record({"check": check, "framework": edition, "ok": finding.ok, "detail": finding.detail})
        label = f"{edition} {check}" if edition else check
        if not json:
            output.line(f"{'ok' if finding.ok else 'MISSING':8} {label:13} {finding.detail}")
        if finding.needed and not finding.ok:
            faults.append(label)
    if faults:
        raise SpritewiseError(
            f"GVG-AI is not ready ({', '.join(faults)}). The built-in engine needs none of these."
        )
