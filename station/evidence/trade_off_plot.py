"""Catch rate against false rejects, as an SVG picture."""

import math

from jinja2 import Environment, PackageLoader, StrictUndefined

from station.evidence.evaluation import Evaluation, TradeOff
from station.wording import percent

_WIDTH_PX, _HEIGHT_PX = 560, 320


def plot_trade_off(evaluation: Evaluation, title: str) -> str:
    """False rejects run on a square-root scale, since the choice lies among the small rates."""

    def across(rate: float) -> float:
        return round(_WIDTH_PX * math.sqrt(rate), 1)

    def down(rate: float) -> float:
        return round(_HEIGHT_PX * (1 - rate), 1)

    def place(point: TradeOff) -> tuple[float, float]:
        return across(point.false_reject_rate), down(point.catch_rate)

    limits = {"now": evaluation.limit}
    if evaluation.suggestion and evaluation.suggestion.supported:
        limits["suggested"] = evaluation.suggestion.limit
    templates = Environment(
        loader=PackageLoader("station.evidence"), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("trade_off.svg").render(
        title=title,
        evaluation=evaluation,
        steps=list(dict.fromkeys(map(place, evaluation.curve()))),
        marks=dict(zip(limits, evaluation.trade_offs(list(limits.values())), strict=True)),
        across=across,
        down=down,
        place=place,
        percent=percent,
    )
