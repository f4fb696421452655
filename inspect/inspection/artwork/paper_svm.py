"""The paper's classifier: a soft-margin SVM for each grade against the rest."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from sklearn.svm import SVC

from inspection.arrays import Doubles, Floats, Indices
from inspection.artwork.choosing import choose
from inspection.artwork.model import KERNELS, Grader
from inspection.artwork.ratings import Scale, deal, for_choosing

_PENALTIES = (1.0, 10.0, 0.1)


@dataclass(frozen=True)
class SvmSettings:
    """By default, what the paper's own K-fold chose."""

    kernel: str = "sigmoid"
    penalty: float = 1.0


@dataclass(frozen=True)
class PaperSvm:
    vectors: Floats
    """A row for each picture, then a row for each augmented copy."""
    origins: Indices
    """For each row, the picture that it came from."""
    designs: Indices

    def fit(self, scale: Scale, pictures: Indices) -> tuple[Grader, str]:
        """The grader learnt from these pictures, and the settings that K-fold chose for it."""
        some = for_choosing(pictures)
        held_out = {
            settings: self._cross_validate(scale, some, settings)
            for settings in (SvmSettings(*s) for s in product(KERNELS, _PENALTIES))
        }
        choice = choose(held_out, scale.given[some], self.designs[some])
        grader = self.fit_with(scale, pictures, choice.settings)
        sharpness = np.float32(choice.sharpness)
        grader = replace(grader, weights=grader.weights * sharpness, bias=grader.bias * sharpness)
        return grader, f"{choice.settings.kernel} kernel, C {choice.settings.penalty:g}"

    def fit_with(self, scale: Scale, pictures: Indices, settings: SvmSettings) -> Grader:
        """Learns from these pictures and their copies, and from no other picture's."""
        rows = np.isin(self.origins, pictures)
        return _fit(self.vectors[rows], scale.given[self.origins[rows]], scale.grades, settings)

    def _cross_validate(self, scale: Scale, pictures: Indices, settings: SvmSettings) -> Doubles:
        """Without the copies, which would make it many times slower."""
        vectors, given = self.vectors[pictures], scale.given[pictures]
        folds = deal(self.designs[pictures], given)
        scores = np.zeros((len(pictures), len(scale.grades)))
        for fold in np.unique(folds):
            out, kept = folds == fold, folds != fold
            if kept.any():
                grader = _fit(vectors[kept], given[kept], scale.grades, settings)
                scores[out] = grader.scores(vectors[out])
        return scores


def _fit(vectors: Floats, given: Indices, grades: tuple[str, ...], settings: SvmSettings) -> Grader:
    kernel = KERNELS[settings.kernel](vectors @ vectors.T).astype(float)
    weights = np.zeros((len(vectors), len(grades)), np.float32)
    bias = np.full(len(grades), -1, np.float32)
    for grade in np.unique(given):
        if (given == grade).all():
            bias[grade] = 1
            continue
        machine = SVC(C=settings.penalty, kernel="precomputed").fit(kernel, given == grade)
        weights[machine.support_, grade] = machine.dual_coef_[0]
        bias[grade] = machine.intercept_[0]
    return Grader(grades, settings.kernel, vectors, weights, bias)
