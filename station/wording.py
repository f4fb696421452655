"""Figures and lists as the commands, the report and the page all write them."""

import math
from collections.abc import Sequence

_MOST_NAMED = 12


def count(number: float) -> str:
    return f"{number:,.0f}"


def percent(share: float | None, decimals: int = 2) -> str:
    """Never rounded to 0% or 100%, which would deny the packs on the other side."""
    if share is None:
        return "-"
    least = 10.0**-decimals
    shown = min(max(100 * share, least), 100 - least) if 0 < share < 1 else 100 * share
    return f"{shown:.{decimals}f}%"


def score(value: float | None) -> str:
    """Rounded up, so that a reject never reads as 1.00."""
    if value is None or not math.isfinite(value):
        return "-"
    return f"{math.ceil(round(value * 100, 4)) / 100:.2f}"


def first_few(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
