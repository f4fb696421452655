"""The default features: SIFT with the colours around it, small colour patches, and the palette."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inspection.arrays import Floats, Picture
from inspection.artwork.sketch import Sketch, resized
from inspection.artwork.vocabulary import Descriptors, Vocabulary, learn_vocabulary

_CENTRE_SPREAD = (0.19, 0.26)
"""Standard deviations of the weight around the centre, as shares of the width and height."""
_WHITENING = 0.75

_LOG_BGR_TO_OPPONENT = np.array([[3, 3, 3], [0, -50, 50], [-40, 20, 20]], np.float32) / 100
_AROUND = np.array([complex(x, y) for x in (-3, 0, 3) for y in (-3, 0, 3)], np.complex64)
"""Where a keypoint's colours are read, in units of its size."""

_PATCH_PX = 5
_PATCH_LEVELS = ((2, 2), (4, 1))
"""How many times the picture is shrunk, and the step from one patch to the next."""
_PATCH_LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)
_PATCH_MEAN_WEIGHTS = np.array([0.3, 1, 1], np.float32) / 50
_FAINT_CONTRAST = 25
_LEAST_PATCH_WEIGHT = 0.2

_PALETTE_AXES = (np.linspace(0, 100, 6), np.linspace(-80, 80, 9), np.linspace(-80, 80, 9))
_PALETTE_BLUR = 14


@dataclass(frozen=True)
class ColourFeatures:
    keypoints: Vocabulary
    patches: Vocabulary

    @classmethod
    def learn(cls, sketches: Sequence[Sketch]) -> "ColourFeatures":
        return cls(
            learn_vocabulary(map(_coloured_keypoints, sketches), 64, _WHITENING),
            learn_vocabulary(map(_patches, sketches), 32, _WHITENING),
        )

    @property
    def print_size(self) -> int:
        """A vector starts with this many numbers for the print. The rest are the palette."""
        return self.keypoints.vlad_size + self.patches.vlad_size

    def describe(self, sketch: Sketch) -> Floats:
        keypoints = self.keypoints.vlad(_coloured_keypoints(sketch))
        return np.concatenate([keypoints, self.patches.vlad(_patches(sketch)), _palette(sketch)])


def _coloured_keypoints(sketch: Sketch) -> Descriptors:
    """RootSIFT, and nine colours on a grid that turns and grows with the keypoint."""
    x, y, size, angle = sketch.keypoints.T
    if not len(x):
        return Descriptors(np.zeros((0, 128 + 3 * len(_AROUND)), np.float32), x)
    # After the logarithm a change of exposure only shifts the first channel, and its mean goes.
    logarithm = np.log(sketch.picture.astype(np.float32) + 8)
    opponent = cv2.GaussianBlur(cv2.transform(logarithm, _LOG_BGR_TO_OPPONENT), (0, 0), 1.5)
    places = (x + 1j * y)[:, None] + (size * np.exp(1j * angle))[:, None] * _AROUND
    colours = cv2.remap(
        opponent, places.real, places.imag, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    colours[..., 0] -= colours[..., 0].mean(axis=1, keepdims=True)
    sift = sketch.descriptors.astype(np.float32)
    root = np.sqrt(sift / np.maximum(sift.sum(axis=1, keepdims=True), 1))
    height, width = sketch.picture.shape[:2]
    rows = np.hstack([root, colours.reshape(len(x), -1)], dtype=np.float32)
    return Descriptors(rows, _centre_weights(x / width, y / height))


def _patches(sketch: Sketch) -> Descriptors:
    """Patches on a grid, so that plain areas count too: pattern at even contrast, and colour."""
    rows, weights = [], []
    for shrink, step in _PATCH_LEVELS:
        lab = _lab(sketch.picture, shrink) * _PATCH_LAB_WEIGHTS
        windows = sliding_window_view(lab, (_PATCH_PX, _PATCH_PX), (0, 1))[::step, ::step]
        weight = _grid_weights(*windows.shape[:2])
        central = weight > _LEAST_PATCH_WEIGHT
        patches = windows[central].reshape(-1, 3, _PATCH_PX**2)
        means = patches.mean(axis=2)
        pattern = (patches - means[..., None]).reshape(len(patches), -1)
        pattern /= np.sqrt((pattern**2).sum(axis=1, keepdims=True) + _FAINT_CONTRAST**2)
        rows.append(np.hstack([pattern, means * _PATCH_MEAN_WEIGHTS]))
        weights.append(weight[central])
    return Descriptors(np.vstack(rows), np.hstack(weights))


def _palette(sketch: Sketch) -> Floats:
    """A Lab histogram, blurred so that a colour nobody rated still lies near ones they did."""
    lab = _lab(sketch.picture, 8)
    light, red, yellow = (
        np.exp(-0.5 * ((channel[:, None] - bins) / _PALETTE_BLUR) ** 2)
        for channel, bins in zip(lab.reshape(-1, 3).T, _PALETTE_AXES, strict=True)
    )
    light *= _grid_weights(*lab.shape[:2]).reshape(-1, 1)
    shares = (light[:, :, None] * red[:, None]).reshape(len(light), -1).T @ yellow
    return np.asarray(shares.ravel() / shares.sum(), np.float32)


def _lab(picture: Picture, shrink: int) -> Floats:
    small = resized(picture, picture.shape[1] // shrink, picture.shape[0] // shrink)
    return np.asarray(cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_BGR2Lab))


def _grid_weights(rows: int, columns: int) -> Floats:
    y, x = np.indices((rows, columns), np.float32) + 0.5
    return _centre_weights(x / columns, y / rows)


def _centre_weights(x: Floats, y: Floats) -> Floats:
    """People photograph a pack in the middle, with a shelf or a hand around it."""
    across, down = _CENTRE_SPREAD
    squares = ((x - 0.5) / across) ** 2 + ((y - 0.5) / down) ** 2
    return np.asarray(np.exp(-squares / 2), np.float32)
