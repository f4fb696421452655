"""Made-up flaws, planted on good faces so that teaching has something bad to learn from."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from inspection.arrays import Floats, Mask, Picture
from inspection.model import TILE_PX

_PATCHES = 5
_SCRATCHES = 2
_SPECKS = 3
_REGRAINED_SHARE = 0.75
"""Of the patches. All else is dyed."""
_SHADING_PX = 15, 15
_LEAST_RIM_PX = 5


def spoil(flat: Picture, donor: Picture, random: Generator) -> tuple[Picture, Mask]:
    """A copy with flaws on it, and the tiles that their rims cross.

    Only the rims count, since the middle of a patch from `donor`, another good face, is sound.
    """
    spoilt, rims = flat.copy(), np.zeros(flat.shape[:2], np.uint8)
    for number, (length, breadth) in enumerate(_half_axes_px(random)):
        y, x = random.integers(rims.shape).tolist()
        reach = int(length) + 4
        top, left = max(y - reach, 0), max(x - reach, 0)
        window = np.s_[top : y + reach, left : x + reach]
        ellipse = (x - left, y - top), (2 * length, 2 * breadth), random.uniform(0, 180)
        cv2.ellipse(rims[window], ellipse, 1)
        sharp = cv2.ellipse(np.zeros_like(rims[window]), ellipse, 255, cv2.FILLED, cv2.LINE_AA)
        softness_px = random.uniform(0.3, min(0.7 + breadth / 8, 2))
        cover = cv2.GaussianBlur(sharp.astype(np.float32) / 255, (0, 0), softness_px)
        before = spoilt[window].astype(np.float32)
        if number < _PATCHES and random.random() < _REGRAINED_SHARE:
            after = _regrained(before, donor, (x, y), random)
        else:
            after = _dyed(before, 0.6 if number < _PATCHES else 1, random)
        spoilt[window] = cv2.blendLinear(after, before, cover, 1 - cover).round().clip(0, 255)
    tiled = rims.reshape(len(rims) // TILE_PX, TILE_PX, -1, TILE_PX)
    return spoilt, tiled.sum(axis=(1, 3)) >= _LEAST_RIM_PX


def _half_axes_px(random: Generator) -> Iterator[tuple[float, float]]:
    def between(least: float, most: float) -> float:
        return math.exp(random.uniform(math.log(least), math.log(most)))

    for _ in range(_PATCHES):
        yield (length := between(10, 120)), length * random.uniform(0.4, 1)
    for _ in range(_SCRATCHES):
        yield between(8, 40), between(0.4, 2)
    for _ in range(_SPECKS):
        yield (length := between(2, 10)), length * random.uniform(0.5, 1)


def _dyed(pixels: Floats, depth: float, random: Generator) -> Floats:
    """Darker twice as often as lighter, and tinted. Black stays black, as backgrounds get dusty."""
    step = random.choice([-1, -1, 1]) * depth * random.uniform(0.3, 1)
    tint = random.normal(0, 0.1, pixels.shape[2:])
    return np.asarray(pixels * np.exp(step + tint), np.float32)


def _regrained(pixels: Floats, donor: Picture, place: tuple[int, int], random: Generator) -> Floats:
    """The same shading, with the detail of a place nearby on the donor, turned half the time."""
    size = pixels.shape[1::-1]
    middle = size[0] / 2, size[1] / 2
    angle_deg = random.choice([0, random.uniform(0, 360)])
    motion = np.asarray(cv2.getRotationMatrix2D(middle, angle_deg, 1), np.float64)
    motion[:, 2] += np.subtract(place, middle) + random.normal(0, 15, 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    taken = cv2.warpAffine(donor, motion, size, None, flags, cv2.BORDER_REFLECT) + np.float32(3)
    detail = (taken / cv2.blur(taken, _SHADING_PX) - 1) * random.uniform(0.3, 1.5)
    return np.asarray(cv2.blur(pixels, _SHADING_PX) * (1 + detail) * random.normal(1, 0.08), "f")
