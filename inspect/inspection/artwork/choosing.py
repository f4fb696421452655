"""Choose among a scale's candidate settings by K-fold, and turn scores into probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from inspection.arrays import Doubles, Indices
from inspection.artwork.agreement import kappa

Settings = TypeVar("Settings")

_LEAST_KAPPA = 0.1
_LOG_SHARPNESS = (-3, 9)
_MODESTY = 1e-3
"""Where nothing could be held out every sharpness fits alike, and the lowest must win."""


@dataclass(frozen=True)
class Choice(Generic[Settings]):
    settings: Settings
    sharpness: float
    """Scores times this are log-probabilities."""
    loss: float


def choose(
    held_out_scores: Mapping[Settings, Doubles], given: Indices, designs: Indices
) -> Choice[Settings]:
    """The settings whose probabilities fit best, or the first where none has learnt anything.

    Log-loss ranks them because kappa moves in steps, which among few designs are mostly luck.
    """
    learnt = [
        settings
        for settings, scores in held_out_scores.items()
        if kappa(given, scores.argmax(axis=1)) > _LEAST_KAPPA
    ]
    # Platt's soft targets: getting five designs right does not earn certainty.
    doubt = 1 / (len(np.unique(designs)) + 2)

    def calibrated(settings: Settings) -> Choice[Settings]:
        scores = held_out_scores[settings]
        targets = np.eye(scores.shape[1])[given] * (1 - doubt) + doubt / scores.shape[1]

        def loss(power: float) -> float:
            fit = (targets * log_softmax(scores * np.exp(power), axis=1)).sum()
            return float(_MODESTY * power - fit)

        best = minimize_scalar(loss, bounds=_LOG_SHARPNESS)
        return Choice(settings, float(np.exp(best.x)), float(best.fun))

    return min(map(calibrated, learnt or list(held_out_scores)[:1]), key=lambda c: c.loss)
