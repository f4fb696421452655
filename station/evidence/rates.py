"""Rates and ranks from counted packs, each with its 95% confidence interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, ndtri

_RISK = 0.05
_STEPS_IN_A_LIMIT_OF_ONE = 100


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The strictest top-level limit that keeps false rejects within a wanted rate."""

    wanted_rate: float
    limit: float
    supported: bool
    """If not, there were too few good packs, and `limit` merely passes those that there were."""
    good_packs_needed: int
    false_reject_rate_at_most: float
    catch_rate: float | None


def share(count: int, total: int) -> Estimate | None:
    """Clopper and Pearson's exact interval, which stays honest at 0% and 100%."""
    if not total:
        return None
    return Estimate(
        count / total,
        1 - _upper_bound(total - count, total, _RISK / 2),
        _upper_bound(count, total, _RISK / 2),
    )


def auroc(good: Sequence[float], bad: Sequence[float]) -> Estimate | None:
    """The chance that a bad pack outscores a good one.

    The interval is Newcombe's: every true value that the measured one is close enough to, by
    Hanley and McNeil's variance. Unlike a bootstrap, it does not shrink to nothing at 1.
    """
    if not good or not bad:
        return None
    ordered = np.sort(good)
    below = np.searchsorted(ordered, bad, "left") + np.searchsorted(ordered, bad, "right")
    pairs = len(good) * len(bad)
    area = float(below.sum() / 2 / pairs)
    true = np.append(np.linspace(0, 1, 100_001), area)
    spread = (1 - true) / (2 - true) + true / (1 + true)
    variance = true * (1 - true) * (1 + ((len(good) + len(bad)) / 2 - 1) * spread) / pairs
    close = true[(true - area) ** 2 <= ndtri(_RISK / 2) ** 2 * variance]
    return Estimate(area, float(close.min()), float(close.max()))


def suggest_limit(
    good: Sequence[float], bad: Sequence[float], wanted_rate: float
) -> Suggestion | None:
    """Each pack is given as the limit below which it is rejected: infinite for a fault.

    No shape is assumed for the scores. The limit rejects as many of the good packs as it can
    while the true rate stays within the wanted one, with 95% confidence.
    """
    worst_first = sorted(good, reverse=True)
    faulty = worst_first.count(math.inf)
    if faulty == len(good):
        return None
    counts = np.arange(len(good))
    within = int((betaincinv(counts + 1, len(good) - counts, 1 - _RISK) <= wanted_rate).sum())
    rejected = max(within - 1, faulty)
    steps = math.floor(worst_first[rejected] * _STEPS_IN_A_LIMIT_OF_ONE) + 1
    limit = steps / _STEPS_IN_A_LIMIT_OF_ONE
    return Suggestion(
        wanted_rate,
        limit,
        supported=rejected < within,
        good_packs_needed=math.ceil(math.log(_RISK) / math.log1p(-wanted_rate)),
        false_reject_rate_at_most=_upper_bound(rejected, len(good), _RISK),
        catch_rate=sum(pack > limit for pack in bad) / len(bad) if bad else None,
    )


def _upper_bound(count: int, total: int, risk: float) -> float:
    return 1.0 if count == total else float(betaincinv(count + 1, total - count, 1 - risk))
