"""How far each tile may stray, from maps of good packs that the model had not seen."""

from collections.abc import Sequence

import cv2
import numpy as np

from inspection.arrays import Floats
from inspection.learning.limits import Aim

_TAIL_POWER = 8


def learn_allowances(
    maps: Sequence[Floats], rooms: Sequence[float], aim: Aim
) -> tuple[list[Floats], Floats]:
    """Each map is pack x row x column. Gives what is allowed in each, and the packs' scores.

    Good packs reach equally far in every map, but for its room.
    """
    shapes, worst = zip(*map(_tails, maps), strict=True)
    highs = np.maximum(np.percentile(worst, 90, axis=1), 1) * rooms
    scores = (worst / highs[:, None]).max(axis=0)
    limit = max(aim.limit(scores), 1)
    allowed = [shape * float(high * limit) for shape, high in zip(shapes, highs, strict=True)]
    return allowed, (scores / limit).astype(np.float32)


def _tails(found: Floats) -> tuple[Floats, Floats]:
    """A tile where good packs now and then stray far, such as a glinting rim, is allowed more.

    Gives that shape, and each pack's worst tile against a shape that it had no part in.
    """
    tails = found.astype(np.float64) ** _TAIL_POWER
    for own in tails:
        cv2.GaussianBlur(own, (5, 5), 0.6, own)
    others = (tails.sum(axis=0) - tails).clip(0) / (len(tails) - 1)
    worst = (found / (others + 1) ** (1 / _TAIL_POWER)).max(axis=(1, 2))
    return ((tails.mean(axis=0) + 1) ** (1 / _TAIL_POWER)).astype(np.float32), worst
