"""What teaching learnt, as plain arrays. Lengths are in pixels of the working picture."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from inspection.arrays import Doubles, Floats, Picture
from inspection.errors import InspectionError

FORMAT = 1
TILE_PX = 8
MARGIN_PX = 4
"""The strip of belt that a box's flat face includes, so that dents in the outline show."""

Method = Literal["default", "paper"]


@dataclass(frozen=True)
class Frame:
    """The camera's picture, and how it becomes the smaller working picture."""

    height: int
    width: int
    colour: bool
    shrink: int


@dataclass(frozen=True)
class Exposure:
    """The range of good pictures' vital signs, each as (lowest, typical, highest)."""

    shadows: Doubles
    highlights: Doubles
    burnt_share: Doubles
    sharpness: Doubles
    detail: Doubles


@dataclass(frozen=True)
class Outline:
    """A box, found by its four edges."""

    corners: Doubles
    """Clockwise from the top left, as (x, y). Edge i runs from corner i to the next."""
    reach_px: float
    """How far the windows extend to either side of the edges."""
    steps: Doubles
    """For each edge, the least step in brightness that counts as an edge pixel."""
    shape: Doubles
    """The four sides' lengths, then the four corners' angles in degrees."""
    tolerance: Doubles
    lift_limit_px: float


@dataclass(frozen=True)
class Pattern:
    """A thing with no straight edges, found by its look."""

    template: Floats


@dataclass(frozen=True)
class Foresight:
    """How a tile follows its surroundings."""

    spreads: Floats
    """Feature x tile row x tile column: how much each varies."""
    shares: Floats
    """Feature x (column, row, face)."""


@dataclass(frozen=True)
class Critic:
    """A network with one hidden layer."""

    weights: Floats
    """Scale x clue x hidden unit."""
    biases: Floats
    votes: Floats
    prior: float
    outright: float = 1
    """How many times its allowance a distance must be to reject against the critic's word."""


@dataclass(frozen=True)
class Tiles:
    """How the good packs' tiles vary."""

    features: tuple[str, ...]
    means: Floats
    """Look x feature x tile row x tile column."""
    foresight: Foresight | None
    factors: Floats
    """Each tile's whitening, at every scale."""
    allowances: Floats
    """The taught limit of each distance, then of the critic's suspicion of each tile."""
    critic: Critic | None


@dataclass(frozen=True)
class Marks:
    """A box's print, pixel by pixel."""

    usual: Picture
    """Look x (brightest channel, darkest channel) x height x width."""
    spread: Picture
    """Look x (those two softened, and the second as it is) x height x width: their doubt."""
    crispest: Picture
    """Look x (the most that good print has, its doubt) x (across, down) x height x width."""
    limits: Floats
    """Kind of mark x tile row x tile column."""


@dataclass(frozen=True)
class WholeFace:
    """The paper's screen: four GLCM numbers, and how far they may stray."""

    mean: Floats
    limit: float


@dataclass(frozen=True)
class FaceModel:
    """One face. With neither outline nor pattern, it is inspected where it lies."""

    frame: Frame
    exposure: Exposure
    outline: Outline | None
    pattern: Pattern | None
    looks: Picture
    """A typical flat picture for each look that a good pack can have, the commonest first."""
    tiles: Tiles | None
    marks: Marks | None
    whole_face: WholeFace | None
    held_out: Floats
    """The teach packs' scores on the surface, each from tiles learnt without that pack."""

    @property
    def frame_shape(self) -> tuple[int, ...]:
        size = self.frame.height, self.frame.width
        return (*size, 3) if self.frame.colour else size

    @property
    def typical(self) -> Picture:
        return np.asarray(self.looks[0])

    @property
    def aligned_on(self) -> str:
        return "edges" if self.outline else "pattern" if self.pattern else "nothing"


@dataclass(frozen=True)
class Model:
    method: Method
    faces: Mapping[str, FaceModel]

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {
            "format": np.array(FORMAT),
            "method": np.array(self.method),
            "faces": np.array(list(self.faces), np.str_),
        }
        for face, model in self.faces.items():
            arrays |= _flattened(model, face)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Model":
        try:
            if arrays["format"] > FORMAT:
                raise InspectionError(
                    f"The model has format {arrays['format']}, and this packsight reads up to "
                    f"{FORMAT}. Update packsight, or teach the recipe again."
                )
            faces = {face: _rebuilt(FaceModel, face, arrays) for face in arrays["faces"].tolist()}
            return cls(arrays["method"].item(), faces)
        except KeyError as error:
            raise InspectionError(f"The model lacks {error}. Teach the recipe again.") from None


def _flattened(part: Any, key: str) -> dict[str, NDArray[Any]]:
    if not is_dataclass(part):
        return {} if part is None else {key: np.asarray(part)}
    arrays: dict[str, NDArray[Any]] = {}
    for field in fields(part):
        arrays |= _flattened(getattr(part, field.name), f"{key}.{field.name}")
    return arrays


def _rebuilt(kind: Any, key: str, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if NoneType in get_args(kind):
        stored = any(name.startswith(f"{key}.") for name in arrays)
        return _rebuilt(get_args(kind)[0], key, arrays) if stored else None
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind).items()
        return kind(**{name: _rebuilt(hint, f"{key}.{name}", arrays) for name, hint in hints})
    if get_origin(kind) is tuple:
        return tuple(arrays[key].tolist())
    # A private, writable copy: the kernels are compiled for no other kind of array.
    return kind(arrays[key]) if kind in (int, float, bool) else np.array(arrays[key], order="C")
