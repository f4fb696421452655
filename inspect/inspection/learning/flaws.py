"""Made-up flaws, planted on good faces so that teaching has something bad to learn from."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from inspection.arrays import Floats, Mask, Picture
from inspection.model import TILE_PX

_PATCHES = 5
_SCRATCHES = 2
_SPECKS = 3
_SHADING_PX = 15, 15


def spoil(flat: Picture, donor: Picture, random: Generator) -> tuple[Picture, Mask]:
    """A copy with flaws on it, and the tiles that their rims cross.

    Only the rims count, since the middle of a patch from `donor`, another good face, is sound.
    """

    def between(least_px: float, most_px: float) -> float:
        return math.exp(random.uniform(math.log(least_px), math.log(most_px)))

    shapes = [
        (size, size * random.uniform(0.4, 1))
        for size in (between(10, 120) for _ in range(_PATCHES))
    ]
    shapes += [(between(8, 40), between(0.4, 2)) for _ in range(_SCRATCHES)]
    shapes += [
        (size, size * random.uniform(0.5, 1)) for size in (between(2, 10) for _ in range(_SPECKS))
    ]
    spoilt, rims = flat.copy(), np.zeros(flat.shape[:2], np.uint8)
    for number, (length, breadth) in enumerate(shapes):
        x, y = (int(random.integers(side)) for side in rims.shape[::-1])
        reach = int(length) + 4
        top, left = max(y - reach, 0), max(x - reach, 0)
        window = np.s_[top : y + reach, left : x + reach]
        ellipse = (x - left, y - top), (2 * length, 2 * breadth), random.uniform(0, 180)
        cv2.ellipse(rims[window], ellipse, 1, 1)
        before = spoilt[window].astype(np.float32)
        cover = np.zeros(before.shape[:2], np.uint8)
        cv2.ellipse(cover, ellipse, 255, cv2.FILLED, cv2.LINE_AA)
        cover = cv2.GaussianBlur(
            cover * np.float32(1 / 255), (0, 0), random.uniform(0.3, min(0.7 + breadth / 8, 2))
        )
        if number < _PATCHES and random.random() < 0.75:
            after = _regrained(before, donor, (x, y), random)
        else:
            after = _dyed(before, 0.6 if number < _PATCHES else 1, random)
        spoilt[window] = cv2.blendLinear(after, before, cover, 1 - cover).round().clip(0, 255)
    rows, columns = (side // TILE_PX for side in rims.shape)
    return spoilt, rims.reshape(rows, TILE_PX, columns, TILE_PX).sum(axis=(1, 3)) >= 5


def _dyed(pixels: Floats, depth: float, random: Generator) -> Floats:
    step = random.choice([-1, -1, 1]) * depth * random.uniform(0.3, 1)
    return (pixels + 10) * np.exp(step + random.normal(0, 0.1, pixels.shape[2:])).astype("f") - 10


def _regrained(pixels: Floats, donor: Picture, place: tuple[int, int], random: Generator) -> Floats:
    """The same shading, with the detail of a place nearby on the donor."""
    height, width = pixels.shape[:2]
    motion = cv2.getRotationMatrix2D(
        (width / 2, height / 2), random.choice([0, random.uniform(0, 360)]), 1
    )
    motion[:, 2] += np.subtract(place, (width / 2, height / 2)) + random.normal(0, 15, 2)
    taken = cv2.warpAffine(
        donor,
        motion.round(9),
        (width, height),
        None,
        cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        cv2.BORDER_REFLECT,
    ) + np.float32(3)
    detail = (taken / cv2.blur(taken, _SHADING_PX) - 1) * random.uniform(0.3, 1.5)
    return cv2.blur(pixels, _SHADING_PX) * (1 + detail) * random.normal(1, 0.08)
