"""What was learnt, and grading a picture with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inspection.arrays import Floats, Picture
from inspection.artwork.colour_features import ColourFeatures
from inspection.artwork.paper_features import PaperFeatures
from inspection.artwork.sketch import sketch
from inspection.artwork.vocabulary import Vocabulary
from inspection.errors import InspectionError

FEATURES: Mapping[str, type[ColourFeatures | PaperFeatures]] = {
    "default": ColourFeatures,
    "paper": PaperFeatures,
}

KERNELS: Mapping[str, Callable[[Floats], Floats]] = {
    "sigmoid": np.tanh,
    "linear": np.asarray,
    "rbf": lambda products: np.exp(2 * products - 2),
}
"""Each as a function of the dot products of unit vectors, with gamma 1."""


@dataclass(frozen=True)
class Grade:
    odds: Mapping[str, float]
    """The probability of each of the scale's grades, in the scale's order."""

    @property
    def grade(self) -> str:
        return max(self.odds, key=self.odds.__getitem__)

    @property
    def confidence(self) -> float:
        return self.odds[self.grade]


@dataclass(frozen=True)
class Grader:
    """One scale's SVM. Its scores, one a grade, are log-probabilities up to a constant."""

    grades: tuple[str, ...]
    kernel: str
    support: Floats
    """Empty where the weights apply to the vector itself."""
    weights: Floats
    bias: Floats

    def scores(self, vectors: Floats) -> Floats:
        if len(self.support):
            vectors = KERNELS[self.kernel](vectors @ self.support.T)
        return vectors @ self.weights + self.bias

    def grade(self, vector: Floats) -> Grade:
        scores = self.scores(vector).astype(float)
        odds = np.exp(scores - scores.max())
        return Grade(dict(zip(self.grades, (odds / odds.sum()).tolist(), strict=True)))


@dataclass(frozen=True)
class ArtworkModel:
    method: str
    features: ColourFeatures | PaperFeatures
    graders: Mapping[str, Grader]
    unproven: frozenset[str]
    """The scales that were not shown to beat chance."""

    def grade(self, picture: Picture) -> dict[str, Grade]:
        seen = sketch(picture)
        if self.method == "paper" and not len(seen.keypoints):
            raise InspectionError(
                "it has no SIFT keypoints, and the method `paper` sees nothing else. "
                "A model trained with the default method grades it from its colours."
            )
        vector = self.features.describe(seen)
        return {scale: grader.grade(vector) for scale, grader in self.graders.items()}

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        parts = vars(self.features) | {str(n): g for n, g in enumerate(self.graders.values())}
        return {
            "method": np.array(self.method),
            "scales": np.array(list(self.graders)),
            "unproven": np.array(sorted(self.unproven), str),
        } | {
            f"{part}.{name}": np.asarray(value)
            for part, holder in parts.items()
            for name, value in vars(holder).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "ArtworkModel":
        method = str(arrays["method"])
        vocabularies = (
            Vocabulary(arrays[f"{part.name}.projection"], arrays[f"{part.name}.words"])
            for part in fields(FEATURES[method])
        )
        graders = {
            scale: Grader(
                tuple(arrays[f"{n}.grades"].tolist()),
                str(arrays[f"{n}.kernel"]),
                *(arrays[f"{n}.{name}"] for name in ("support", "weights", "bias")),
            )
            for n, scale in enumerate(arrays["scales"].tolist())
        }
        unproven = frozenset(arrays["unproven"].tolist())
        return cls(method, FEATURES[method](*vocabularies), graders, unproven)
