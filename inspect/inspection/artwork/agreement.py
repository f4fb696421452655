"""Cohen's kappa, its verbal band, and whether it can be told from chance."""

from dataclasses import dataclass

import numpy as np

from inspection.arrays import Doubles, Indices

_BANDS = ((0.2, "extremely low"), (0.4, "general"), (0.6, "moderate"), (0.8, "high"))
_RESAMPLES = 1000


@dataclass(frozen=True)
class Agreement:
    kappa: float
    low: float
    high: float
    """With `low`, the 95% interval."""

    @property
    def band(self) -> str:
        """The paper's word for this much consistency."""
        return next((word for top, word in _BANDS if round(self.kappa, 2) <= top), "complete")

    @property
    def beats_chance(self) -> bool:
        return self.low > 0


def kappa(given: Indices, predicted: Indices) -> float:
    return float(_kappas(given, predicted, np.ones((1, len(given)), np.intp))[0])


def agreement(given: Indices, predicted: Indices, designs: Indices) -> Agreement:
    """The interval resamples whole designs: ten photographs of one are not ten trials."""
    names, design = np.unique(designs, return_inverse=True)
    even = np.full(len(names), 1 / len(names))
    draws = np.random.default_rng(0).multinomial(len(names), even, _RESAMPLES)
    low, high = np.quantile(_kappas(given, predicted, draws[:, design]), [0.025, 0.975])
    return Agreement(kappa(given, predicted), float(low), float(high))


def _kappas(given: Indices, predicted: Indices, counts: Indices) -> Doubles:
    """A kappa for each row of counts of the pictures; 0 where only one grade occurs."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    one_hot = np.eye(max(given.max(), predicted.max()) + 1)
    observed = shares @ (given == predicted)
    by_chance = ((shares @ one_hot[given]) * (shares @ one_hot[predicted])).sum(axis=1)
    return np.asarray((observed - by_chance) / np.maximum(1 - by_chance, 1e-4)).round(9)
