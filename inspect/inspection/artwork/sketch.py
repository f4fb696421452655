"""A picture at the working size, with its SIFT keypoints: where every method starts."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inspection.arrays import Floats, Picture

SIDE_PX = 256
ENOUGH_PIXELS = (2 * SIDE_PX) ** 2
"""Decoding more of a picture than this is wasted time."""
_LONGEST_TO_SHORTEST = 16
_CONTRAST_THRESHOLD = 0.02  # half of OpenCV's, because much of a pack's print is pale


@dataclass(frozen=True)
class Sketch:
    picture: Picture
    """BGR, with the area of a square of SIDE_PX."""
    keypoints: Floats
    """A row for each: x, y, size in pixels, angle in radians."""
    descriptors: Picture
    """A row of 128 for each keypoint."""


def sketch(picture: Picture) -> Sketch:
    aspect = picture.shape[1] / picture.shape[0]
    stretch = math.sqrt(min(max(aspect, 1 / _LONGEST_TO_SHORTEST), _LONGEST_TO_SHORTEST))
    small = resized(picture, round(SIDE_PX * stretch), round(SIDE_PX / stretch))
    if small.ndim == 2:
        small = np.dstack([small] * 3)
    sift = cv2.SIFT.create(contrastThreshold=_CONTRAST_THRESHOLD)
    found, descriptors = sift.detectAndCompute(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), None)
    rows = [(*point.pt, point.size, math.radians(point.angle)) for point in found]
    return Sketch(
        small,
        np.array(rows, np.float32).reshape(-1, 4),
        np.array(descriptors if found else [], np.uint8).reshape(-1, 128),
    )


def resized(picture: Picture, width: int, height: int) -> Picture:
    # OpenCV halves a picture several times faster than it shrinks one by any other ratio.
    while picture.shape[1] >= 4 * width and picture.shape[0] >= 4 * height:
        half = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        picture = np.asarray(half)
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))
