"""A binary tree of SVMs that names a reject. Each splits one class from those that remain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from inspection.errors import InspectionError
from inspection.findings import UNKNOWN

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.intp]

_LEAST_SPREAD = 0.05
"""Features are scaled so that a change smaller than this means nothing."""
_SHRINKAGE = 0.2
_SVM_COST = 30
_FOLDS = 5
_REACH_MARGIN = 1.25
_STRAY = 1.6
"""A sample this many times further out than nine in ten of its class may be in the wrong folder."""


@dataclass(frozen=True, eq=False)
class DefectTree:
    """Fitting needs scikit-learn; naming needs NumPy alone."""

    classes: tuple[str, ...]
    """In the order in which the tree splits them off."""
    whitening: Floats
    samples: Floats
    """The taught vectors, whitened. They are the SVMs' supports too."""
    labels: Labels
    weights: Floats
    """For each SVM, the weight of each sample."""
    biases: Floats
    reaches: Floats
    """For each class, how far from its nearest sample a reject may lie and still be named."""

    @classmethod
    def fit(cls, samples: Mapping[str, Sequence[Floats]]) -> Self:
        from sklearn.svm import SVC

        names = [name for name in sorted(samples) if len(samples[name])]
        if not names:
            raise InspectionError("the defect tree needs at least one pack of one defect class")
        vectors = np.vstack([np.asarray(samples[name], float) for name in names])
        labels = np.repeat(np.arange(len(names)), [len(samples[name]) for name in names])
        whitening = _whitening(vectors, labels)
        points = vectors @ whitening
        order = _split_order(_centres(points, labels))
        labels = np.argsort(order)[labels]
        likeness = _kernel(_squared_distances(points, points), points)
        weights, biases = np.zeros((len(names) - 1, len(points))), np.zeros(len(names) - 1)
        for split in range(len(names) - 1):
            remaining = np.flatnonzero(labels >= split)
            svm = SVC(C=_SVM_COST, kernel="precomputed", class_weight="balanced")
            svm.fit(likeness[np.ix_(remaining, remaining)], labels[remaining] == split)
            weights[split, remaining[svm.support_]] = svm.dual_coef_[0]
            biases[split] = svm.intercept_[0]
        classes = tuple(names[index] for index in order)
        return cls(classes, whitening, points, labels, weights, biases, _reaches(vectors, labels))

    def name(self, vector: Floats) -> str:
        """The class that the SVMs choose, unless no taught sample of it is like this reject."""
        if vector.shape != self.whitening.shape[:1]:
            raise InspectionError("the defect tree was taught on other faces; teach it again")
        squared = _squared_distances(vector[None] @ self.whitening, self.samples)[0]
        claims = self.weights @ _kernel(squared, self.samples) + self.biases > 0
        label = int(np.argmax(np.append(claims, True)))
        near = squared[self.labels == label].min() <= self.reaches[label] ** 2
        return self.classes[label] if near else UNKNOWN

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        numbers = (arrays[field.name] for field in fields(cls)[1:])
        return cls(tuple(arrays["classes"].tolist()), *numbers)


def spread_of(vectors: Floats) -> Floats:
    """The unit in which each feature is compared with the others."""
    return np.asarray(np.hypot(vectors.std(axis=0), _LEAST_SPREAD))


def _squared_distances(these: Floats, those: Floats) -> Floats:
    lengths = np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1)
    return np.asarray(np.maximum(lengths - 2 * these @ those.T, 0))


def _kernel(squared_distances: Floats, samples: Floats) -> Floats:
    """A Gaussian as wide as the samples lie apart."""
    return np.asarray(np.exp(-squared_distances / (2 * samples.var(axis=0).sum() + 1e-9)))


def _centres(vectors: Floats, labels: Labels) -> Floats:
    return np.array([vectors[labels == label].mean(axis=0) for label in np.unique(labels)])


def _whitening(vectors: Floats, labels: Labels) -> Floats:
    """Shrink the directions in which packs of one class differ among themselves."""
    spread = spread_of(vectors)
    own_centres = _centres(vectors, labels)[np.unique(labels, return_inverse=True)[1]]
    strays = (vectors - own_centres) / spread
    variances, directions = np.linalg.eigh(strays.T @ strays / len(strays))
    return np.asarray(directions / np.sqrt(variances + _SHRINKAGE) / spread[:, None])


def _split_order(centres: Floats) -> list[int]:
    """The class whose centre is furthest from the remaining ones goes first, as it errs least."""
    apart = np.sqrt(_squared_distances(centres, centres))
    remaining, order = list(range(len(centres))), []
    while remaining:
        order.append(remaining.pop(apart[np.ix_(remaining, remaining)].sum(axis=1).argmax()))
    return order


def _reaches(vectors: Floats, labels: Labels) -> Floats:
    """From how far held-out samples lie from their class; taught ones lie flatteringly close."""
    gaps = np.full(len(vectors), np.inf)
    folds = np.arange(len(vectors)) % _FOLDS
    for fold in np.unique(folds) if len(vectors) > 1 else ():
        held, kept = folds == fold, folds != fold
        points = vectors @ _whitening(vectors[kept], labels[kept])
        squared = _squared_distances(points[held], points[kept])
        squared[labels[held][:, None] != labels[kept]] = np.inf
        gaps[held] = np.sqrt(squared.min(axis=1))
    known = np.isfinite(gaps)
    # A class of few samples has shown little of its variety, so the others speak for it.
    usual = max(np.median(gaps[known]), 1) if known.any() else np.sqrt(vectors.shape[1])
    gaps[~known] = usual
    by_class = (np.maximum(gaps[labels == label], usual) for label in np.unique(labels))
    furthest = [min(own.max(), _STRAY * np.quantile(own, 0.9)) for own in by_class]
    return np.asarray(_REACH_MARGIN * np.array(furthest))
