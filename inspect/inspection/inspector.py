"""One face of one pack: picture in, finding out."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from inspection.arrays import Doubles, Floats, Picture
from inspection.crispness import Original
from inspection.edges import find_edge
from inspection.errors import InspectionError
from inspection.features import FeatureMeter
from inspection.findings import EDGES, NETWORK, OUTLINE, Finding, RegionScore, View
from inspection.flattening import Flat, Flattener
from inspection.looks import LookFinder
from inspection.marks import MarkMeter
from inspection.model import TILE_PX, FaceModel
from inspection.outline import outline_scores, shape_error
from inspection.recipe_settings import RecipeSettings
from inspection.regions import region_tiles, watched_tiles
from inspection.screens import screen_for
from inspection.shrinking import to_camera
from inspection.vitals import measure
from inspection.whitening import Scales, distances


@dataclass(frozen=True)
class Explanation:
    """A finding with what lay behind it. Where the finding has a fault, the pictures are None."""

    finding: Finding
    flat: Picture | None = None
    """The rectified face, brought to the taught light."""
    typical: Picture | None = None
    """A good face of the nearest look, to lay beside `flat`."""
    heat: Floats | None = None
    """The score at each pixel of `flat`, under the limits in force: above 1 rejects."""
    to_camera: Doubles | None = None
    """The homography from pixels of `flat` to pixels of the camera's picture."""
    corners: Doubles | None = None
    """A box's corners in the camera's picture, clockwise from the top left."""
    lifted: Doubles = field(default_factory=lambda: np.zeros(4))
    """How far each edge is lifted (top, right, bottom, left), in units of the taught limit."""
    shape_error: Doubles = field(default_factory=lambda: np.zeros(8))
    """The signed errors of those four sides and of the corners' angles, in the same units."""


class FaceInspector:
    """Holds its own buffers, so each thread needs its own."""

    def __init__(
        self,
        face: str,
        face_model: FaceModel,
        settings: RecipeSettings,
        network: bytes | None = None,
    ) -> None:
        self._face = face
        self._model = model = face_model
        self._flattener = Flattener(model.frame, model.exposure, model.outline, model.pattern)
        self._looks = LookFinder(model.looks)
        grid = model.typical.shape[0] // TILE_PX, model.typical.shape[1] // TILE_PX
        watched = watched_tiles(settings.of_face(face), grid, box=model.outline is not None)
        self._screen = screen_for(model, watched)
        self._regions = region_tiles(settings.of_face(face), grid)
        checks = *self._regions, OUTLINE, EDGES, NETWORK
        self._limits = {name: settings.limit_for(face, name) for name in checks}
        self._network = None
        if settings.network and face in settings.network.faces:
            from inspection.network.check import NetworkCheck

            if network is None:
                raise InspectionError(f"{settings.network.model} was not loaded with the recipe.")
            self._network = NetworkCheck(network, settings.network, face)

    def inspect(self, picture: Picture) -> Finding:
        flat = self._flattener.flatten(picture)
        if isinstance(flat, str):
            return Finding(self._face, fault=flat)
        look, light = self._looks.find(flat.picture)
        heat = self._screen.heat(flat.picture, look, light, flat.original)
        return self._finding(picture, flat, light, heat)

    def explain(self, picture: Picture) -> Explanation:
        flat = self._flattener.flatten(picture)
        if isinstance(flat, str):
            return Explanation(Finding(self._face, fault=flat))
        look, light = self._looks.find(flat.picture)
        heat = self._screen.heat(flat.picture, look, light, flat.original)
        scores = np.max([heat * own / self._limits[name] for name, own in self._regions.items()], 0)
        enlarge = to_camera(self._model.frame)
        corners, lifted, errors = None, np.zeros(4), np.zeros(8)
        if flat.box and (outline := self._model.outline):
            corners = np.asarray(cv2.perspectiveTransform(flat.box.corners[None], enlarge)[0])
            lifted = np.array([edge.lift_px for edge in flat.box.edges]) / outline.lift_limit_px
            errors = shape_error(flat.box, outline)
        return Explanation(
            self._finding(picture, flat, light, heat),
            np.asarray(cv2.convertScaleAbs(flat.picture, alpha=1 / light)),
            self._model.looks[look],
            scores.repeat(TILE_PX, axis=0).repeat(TILE_PX, axis=1),
            flat.original.from_flat,
            corners,
            lifted,
            errors,
        )

    def _finding(self, picture: Picture, flat: Flat, light: float, heat: Floats) -> Finding:
        found = {name: float(heat.max(where=own, initial=0)) for name, own in self._regions.items()}
        if flat.box and (outline := self._model.outline):
            found |= outline_scores(flat.box, outline)
        if self._network:
            found[NETWORK] = self._network.score(picture).distance
        x, y, angle_deg = self._flattener.pose(flat)
        shrink = self._model.frame.shrink
        focus = flat.vitals.sharpness / float(self._model.exposure.sharpness[1])
        return Finding(
            self._face,
            {name: RegionScore(distance, self._limits[name]) for name, distance in found.items()},
            view=View(light, focus, x * shrink, y * shrink, angle_deg),
        )


def warm_up() -> None:
    """Load every kernel, compiling it if the cache lacks it, so that no pack waits for that."""
    picture = np.zeros((32, 32, 3), np.uint8)
    measure(picture)
    find_edge(picture, np.array([0.0, 16.0]), np.array([31.0, 16.0]), 8, 10)
    FeatureMeter(picture.shape, box=False).measure(picture, 1.0)
    planes = np.ones((4, 32, 32), np.uint8)
    marks = MarkMeter(picture, planes[:2], planes[:3], planes.reshape(2, 2, 32, 32))
    marks.measure(picture, 1.0, Original(picture, np.eye(3), 1))
    scales = Scales(4, 4)
    lengths = np.zeros(scales.size, np.float32)
    distances(
        np.zeros((1, scales.size), np.float32), np.ones((1, scales.size), np.float32), lengths
    )
    scales.heat(lengths)
