"""How far each feature of a good pack's tile follows its surroundings."""

import cv2
import numpy as np

from inspection.arrays import Floats, Mask
from inspection.model import Foresight
from inspection.surroundings import Surroundings

_POOLED_WEIGHT = 0.05
_CAUTION = 0.001
"""Keeps the shares near zero where the surroundings never change."""


def learn_foresight(residuals: Floats, floors: Floats, watched: Mask) -> Foresight:
    """`residuals` is pack x feature x row x column. Least squares, feature by feature."""
    variances = np.square(residuals).mean(axis=0)
    pooled = variances.mean(axis=(1, 2), where=watched) * _POOLED_WEIGHT + floors**2
    spreads = np.sqrt(
        [
            (own + cv2.blur(own, (3, 3))) / 2 + more
            for own, more in zip(variances, pooled, strict=True)
        ]
    )
    surroundings = Surroundings(watched)
    products = np.zeros((len(floors), 4, 4), np.float32)
    for own in residuals:
        terms = np.concatenate([surroundings.averages(own, spreads), [own / spreads]]) * watched
        terms = terms.reshape(4, len(floors), -1).swapaxes(0, 1)
        products += terms @ terms.swapaxes(1, 2)
    products /= len(residuals) * watched.sum()
    shares = np.linalg.solve(products[:, :3, :3] + _CAUTION * np.eye(3), products[:, :3, 3:])
    return Foresight(spreads, shares[..., 0].astype(np.float32))
