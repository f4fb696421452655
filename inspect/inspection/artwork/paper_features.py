"""The paper's features: grey SIFT pooled to one vector, and augmented copies of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inspection.arrays import Floats, Picture
from inspection.artwork.sketch import Sketch
from inspection.artwork.vocabulary import Descriptors, Vocabulary, learn_vocabulary, unit

COPIES = 3
_MOST_TURN_DEG = 45
_MOST_TILT = 0.15
"""How far each corner moves, as a share of the picture's width or height."""


@dataclass(frozen=True)
class PaperFeatures:
    keypoints: Vocabulary

    @classmethod
    def learn(cls, sketches: Sequence[Sketch]) -> "PaperFeatures":
        return cls(learn_vocabulary(map(_grey_keypoints, sketches), 128, whitening=0))

    def describe(self, sketch: Sketch) -> Floats:
        """Centred and of unit length, which keeps the sigmoid kernel out of saturation."""
        roots = np.sqrt(self.keypoints.count(_grey_keypoints(sketch)))
        return unit(roots - roots.mean())


def augmented(picture: Picture, seed: int) -> list[Picture]:
    """A rotated, a mirrored and a tilted copy."""
    random = np.random.default_rng(seed)
    height, width = picture.shape[:2]
    angle_deg = random.uniform(-_MOST_TURN_DEG, _MOST_TURN_DEG)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle_deg, 1)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    moved = corners + random.uniform(-_MOST_TILT, _MOST_TILT, (4, 2)) * (width, height)
    tilt = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    copies = (
        cv2.warpAffine(picture, turn, (width, height), borderMode=cv2.BORDER_REPLICATE),
        cv2.flip(picture, 1),
        cv2.warpPerspective(picture, tilt, (width, height), borderMode=cv2.BORDER_REPLICATE),
    )
    return [np.asarray(copy) for copy in copies]


def _grey_keypoints(sketch: Sketch) -> Descriptors:
    rows = sketch.descriptors.astype(np.float32)
    return Descriptors(rows, np.ones(len(rows), np.float32))
