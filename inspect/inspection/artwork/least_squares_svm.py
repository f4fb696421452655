"""The default classifier: a linear least-squares SVM, which one solve fits for every grade."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from inspection.arrays import Doubles, Floats, Indices
from inspection.artwork.choosing import choose
from inspection.artwork.model import Grader
from inspection.artwork.ratings import Scale, deal, for_choosing

_PALETTE_SHARES = (0.02, 0.5, 0.95)
_PENALTIES = (30.0, 1.0)
_BIAS_FREEDOM = 10.0
_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True)
class _Settings:
    palette_share: float
    penalty: float
    ordered: bool
    """Fit the mean rating as one number, so that a 4 also teaches what a 3 and a 5 look like."""

    def __str__(self) -> str:
        fit = "regression" if self.ordered else "classes"
        return f"{fit}, palette {self.palette_share:.0%}, C {self.penalty:g}"


class LeastSquaresSvm:
    def __init__(self, vectors: Floats, print_size: int, designs: Indices) -> None:
        self.vectors = vectors
        self._designs = designs
        self._parts = np.split(vectors, [print_size], axis=1)
        self._products = [part @ part.T for part in self._parts]

    def fit(self, scale: Scale, pictures: Indices) -> tuple[Grader, str]:
        """The grader learnt from these pictures, and the settings that K-fold chose for it."""
        some = for_choosing(pictures)
        variances = [
            max(float(part[some].var(axis=0).sum()), _LEAST_VARIANCE) for part in self._parts
        ]
        orders = (False,) if scale.means is None else (False, True)
        held_out = {
            settings: self._cross_validate(scale, some, settings, variances)
            for settings in (_Settings(*s) for s in product(_PALETTE_SHARES, _PENALTIES, orders))
        }
        choice = choose(held_out, scale.given[some], self._designs[some])
        gains = _gains(choice.settings, variances)
        targets, offsets = _targets(scale, pictures, choice.settings)
        duals = np.zeros((len(self.vectors), len(scale.grades)), np.float32)
        duals[pictures] = _solve(self._kernel(pictures, gains), targets, choice.settings)
        weights = np.vstack([g * (p.T @ duals) for g, p in zip(gains, self._parts, strict=True)])
        bias = _BIAS_FREEDOM * duals.sum(axis=0, dtype=float) + offsets
        grader = Grader(
            scale.grades,
            "linear",
            np.zeros((0, 0), np.float32),
            (weights * choice.sharpness).astype(np.float32),
            (bias * choice.sharpness).astype(np.float32),
        )
        return grader, str(choice.settings)

    def _cross_validate(
        self, scale: Scale, pictures: Indices, settings: _Settings, variances: list[float]
    ) -> Doubles:
        kernel = self._kernel(pictures, _gains(settings, variances))
        targets, offsets = _targets(scale, pictures, settings)
        folds = deal(self._designs[pictures], scale.given[pictures])
        scores = np.empty_like(targets)
        for fold in np.unique(folds):
            out, kept = folds == fold, folds != fold
            duals = _solve(kernel[np.ix_(kept, kept)], targets[kept], settings)
            scores[out] = kernel[np.ix_(out, kept)] @ duals + offsets
        return scores

    def _kernel(self, pictures: Indices, gains: list[float]) -> Doubles:
        kernel = np.full((len(pictures), len(pictures)), _BIAS_FREEDOM)
        for gain, products in zip(gains, self._products, strict=True):
            kernel += gain * products[np.ix_(pictures, pictures)]
        return kernel


def _gains(settings: _Settings, variances: list[float]) -> list[float]:
    return [(1 - settings.palette_share) / variances[0], settings.palette_share / variances[1]]


def _targets(scale: Scale, pictures: Indices, settings: _Settings) -> tuple[Doubles, Doubles]:
    """What each grade's score is fitted to, and what is added to it afterwards."""
    if scale.means is None or not settings.ordered:
        return np.eye(len(scale.grades))[scale.given[pictures]], np.zeros(len(scale.grades))
    values = np.array(scale.grades, float)
    grades, means = ((v - values.mean()) / np.ptp(values) for v in (values, scale.means[pictures]))
    # Minus the squared distance from the mean to each grade, less the term that all grades share.
    return 2 * np.outer(means, grades), -(grades**2)


def _solve(kernel: Doubles, targets: Doubles, settings: _Settings) -> Doubles:
    """Overwrites the kernel, which can be large."""
    kernel[np.diag_indices_from(kernel)] += 1 / settings.penalty
    return np.asarray(np.linalg.solve(kernel, targets), float)
