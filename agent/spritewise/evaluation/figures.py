"""Writes figures the same way in tables and reports."""


def percent(share: float | None) -> str:
    """A share to one decimal place, or a dash. Only a perfect share reads 100.0%."""
    if share is None:
        return "-"
    return f"{min(share, 0.999) if share < 1 else share:.1%}"
