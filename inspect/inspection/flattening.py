"""From the camera's picture to the flat face, or to the reason why there is none."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inspection import outline as outlines
from inspection.arrays import Doubles, Picture
from inspection.crispness import Original
from inspection.findings import NO_PACK, WRONG_SIZE
from inspection.model import TILE_PX, Exposure, Frame, Outline, Pattern
from inspection.outline import Box
from inspection.pattern import PatternFinder
from inspection.shrinking import Shrinker, to_camera
from inspection.vitals import Vitals, fault_of, measure

_MOST_FADED = 0.5


@dataclass(frozen=True, slots=True)
class Flat:
    picture: Picture
    """Overwritten by the next call."""
    to_working: Doubles
    """The homography from the flat face to the working picture."""
    box: Box | None
    vitals: Vitals
    original: Original


class Flattener:
    """One face's geometry, with its buffers. For one thread."""

    def __init__(
        self, frame: Frame, exposure: Exposure, outline: Outline | None, pattern: Pattern | None
    ) -> None:
        self._shrinker = Shrinker(frame)
        self._shrink, self._to_camera = frame.shrink, to_camera(frame)
        self._exposure = exposure
        self._outline = outline
        self._finder = PatternFinder(pattern.template) if pattern else None
        if outline:
            self.size = outlines.flat_size(outline.corners)
            self.at_rest = outlines.from_flat(outline.corners, self.size)
        else:
            working = frame.width // frame.shrink, frame.height // frame.shrink
            self.size = working[0] // TILE_PX * TILE_PX, working[1] // TILE_PX * TILE_PX
            # The flat face is whole tiles. Squeezing the picture into them leaves no strip unseen.
            x, y = working[0] / self.size[0], working[1] / self.size[1]
            self.at_rest = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        self._flat = np.empty((*self.size[::-1], 3) if frame.colour else self.size[::-1], np.uint8)

    def flatten(self, picture: Picture) -> Flat | str:
        """The flat face, or a fault's code."""
        if not self._shrinker.fits(picture):
            return WRONG_SIZE
        working = self._shrinker.shrink(picture)
        vitals = measure(working)
        if fault := fault_of(vitals, self._exposure):
            return fault
        box, to_working = None, self.at_rest
        if taught := self._outline:
            # An edge's step fades with the lamp. Glare is no reason to ask for a higher one.
            fade = min(max(vitals.highlights / self._exposure.highlights[1], _MOST_FADED), 1)
            box = outlines.find_box(working, taught.corners, taught.reach_px, fade * taught.steps)
            if box.edges_found < 2:
                return NO_PACK
            to_working = outlines.from_flat(box.corners, self.size)
        elif self._finder:
            to_working = self._finder.find(working) @ self.at_rest
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        # Mirrored, because a smeared border would be a texture that no good pack has.
        border = cv2.BORDER_REPLICATE if box else cv2.BORDER_REFLECT
        cv2.warpPerspective(working, to_working, self.size, self._flat, flags, border)
        original = Original(picture, self._to_camera @ to_working, self._shrink)
        return Flat(self._flat, to_working, box, vitals, original)

    def pose(self, flat: Flat) -> tuple[float, float, float]:
        """How far the face lies from its taught place: x and y in working pixels, and degrees."""
        middle_line = np.array([[[0, self.size[1] / 2], [self.size[0], self.size[1] / 2]]])
        (a, b), (rest_a, rest_b) = (
            [complex(*point) for point in cv2.perspectiveTransform(middle_line, place)[0].tolist()]
            for place in (flat.to_working, self.at_rest)
        )
        shift, turn = (a + b - rest_a - rest_b) / 2, (b - a) / (rest_b - rest_a)
        return shift.real, shift.imag, math.degrees(math.atan2(turn.imag, turn.real))
