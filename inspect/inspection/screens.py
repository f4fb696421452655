"""The two ways to screen a flat face. Each gives a map of tiles, in units of the taught limit."""

import cv2
import numpy as np

from inspection import glcm
from inspection.arrays import Floats, Mask, Picture
from inspection.crispness import Original
from inspection.critic import clues_of, suspicion
from inspection.errors import InspectionError
from inspection.features import FeatureMeter
from inspection.marks import clearness, mark_meters
from inspection.model import TILE_PX, FaceModel, Marks, Tiles, WholeFace
from inspection.planes import level_table
from inspection.shrinking import grey_of
from inspection.tiles import TileReader, blended, overruled


class TileScreen:
    """The default."""

    def __init__(self, tiles: Tiles, marks: Marks | None, looks: Picture, watched: Mask) -> None:
        self._tiles = tiles
        self._meter = FeatureMeter(looks[0].shape, box=marks is not None)
        if self._meter.names != tiles.features:
            raise InspectionError("The recipe was taught with other features. Teach it again.")
        self._marks = marks
        self._mark_meters = mark_meters(looks, marks) if marks else []
        self._watched = watched.astype(np.float32)
        self._reader = TileReader(watched, tiles.foresight)

    def heat(
        self, flat: Picture, look: int, light: float, original: Original | None = None
    ) -> Floats:
        if not self._marks:
            return self._tile_heat(flat, look, light, self._watched)
        marks = self._mark_meters[look].measure(flat, light, original)
        # Dividing out a faded light magnifies the noise, which the tiles would take for texture.
        belief = clearness(marks) * min(light, 1)
        heat = self._tile_heat(flat, look, light, self._watched * belief)
        np.maximum(heat, (marks / self._marks.limits).max(axis=0) * self._watched, out=heat)
        return heat

    def _tile_heat(self, flat: Picture, look: int, light: float, weights: Floats) -> Floats:
        tiles, scales = self._tiles, self._reader.scales
        numbers = self._meter.measure(flat, light)
        reading = self._reader.read(numbers, tiles.means[look], weights, tiles.factors)
        allowed, suspicion_allowed = np.split(tiles.allowances, [scales.size])
        heat = scales.heat(reading.distances / allowed)
        if not tiles.critic:
            return heat
        found = suspicion(tiles.critic, clues_of(reading, scales), scales)
        blend = blended(heat, found * weights / suspicion_allowed.reshape(heat.shape))
        return overruled(blend, heat / tiles.critic.outright)


class PaperScreen:
    """The paper's: four GLCM numbers for the whole face, and their plain Euclidean distance."""

    def __init__(self, whole_face: WholeFace, typical: Picture, watched: Mask) -> None:
        self._taught = whole_face
        self._typical = typical
        self._watched = watched

    def heat(
        self, flat: Picture, look: int, light: float, original: Original | None = None
    ) -> Floats:
        numbers = whole_face_numbers(flat, self._typical, self._watched)
        distance = np.linalg.norm(numbers - self._taught.mean) / self._taught.limit
        return np.full(self._watched.shape, distance, np.float32)


def whole_face_numbers(flat: Picture, typical: Picture, watched: Mask) -> Floats:
    """The typical pack stands in wherever the face is ignored."""
    seen = watched.repeat(TILE_PX, axis=0).repeat(TILE_PX, axis=1)
    grey = np.where(seen, grey_of(flat), grey_of(typical))
    numbers = np.empty((len(glcm.NAMES), 1, 1), np.float32)
    glcm.glcm(np.asarray(cv2.LUT(grey, level_table(1.0))), numbers)
    return numbers.ravel()


def screen_for(model: FaceModel, watched: Mask) -> TileScreen | PaperScreen:
    if model.tiles:
        return TileScreen(model.tiles, model.marks, model.looks, watched)
    if model.whole_face:
        return PaperScreen(model.whole_face, model.typical, watched)
    raise InspectionError("The model holds no screen. Teach the recipe again.")
