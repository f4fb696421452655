"""The arithmetic behind templates/charts.html. Every chart is drawn in a square of 100 by 100."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

SCORE_BINS = 30
BINS_TO_THE_LIMIT = 20


@dataclass(frozen=True, slots=True)
class ScoreSpread:
    """One region's scores. The last bin takes everything beyond it."""

    bins: Sequence[int]
    over_limit: int


def score_spread(scores: Iterable[float]) -> ScoreSpread:
    bins = [0] * SCORE_BINS
    for score in filter(math.isfinite, scores):
        # A score of exactly 1 passes, so it belongs in the bin below the limit.
        bins[min(max(math.ceil(score * BINS_TO_THE_LIMIT), 1), SCORE_BINS) - 1] += 1
    return ScoreSpread(bins, sum(bins[BINS_TO_THE_LIMIT:]))


def bin_heights(bins: Sequence[int]) -> list[float]:
    """By square root, so that a single pack near the limit shows beside a thousand."""
    tallest = max(*bins, 1)
    return [round(max(100 * math.sqrt(packs / tallest), 8), 1) if packs else 0 for packs in bins]


def axis_top(values: Iterable[float | None], at_least: float) -> float:
    """The next round number that holds every value."""
    highest = max([at_least, *filter(None, values)])
    power = 10.0 ** math.floor(math.log10(highest))
    return next(step * power for step in (1, 2, 4, 6, 10) if step * power >= highest)


def line_path(values: Sequence[float | None], middle: float, least_reach: float) -> str:
    """An SVG path with `middle` at half height, and a gap where a value is missing."""
    reach = max([least_reach, *(abs(value - middle) for value in values if value is not None)])
    path = ""
    drawing = False
    for index, value in enumerate(values):
        if value is not None:
            x, y = 100 * index / max(len(values) - 1, 1), 50 - 48 * (value - middle) / reach
            path += f"L{x:.1f} {y:.1f}" if drawing else f"M{x:.1f} {y:.1f}h0"
        drawing = value is not None
    return path
