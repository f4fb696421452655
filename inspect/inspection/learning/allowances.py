"""How far each tile may stray, from maps of good packs that the model had not seen."""

from typing import NamedTuple

import cv2
import numpy as np

from inspection.arrays import Floats
from inspection.learning.limits import Aim
from inspection.tiles import blended, overruled
from inspection.whitening import Scales

_TAIL_POWER = 8
_ROOMS = 1, 1, 1.15
"""By scale. The largest groups follow the light and the pose most, and add the least."""
_CRITIC_ROOM = 0.67
"""Each fold's critic is noisier than their average, which is what judges in the end."""
OUTRIGHT_ROOM = 1.2
"""Times the limit that distances would have with no critic. Two limits reject more than one."""


class Limits(NamedTuple):
    allowances: Floats
    outright: float
    scores: Floats
    """Of the packs that they were learnt from."""


def learn_limits(distances: Floats, suspicions: Floats | None, scales: Scales, aim: Aim) -> Limits:
    """`distances` is pack x place, and the critic's `suspicions` are pack x row x column."""
    allowed, unseen = zip(*map(_allowance, scales.maps(distances), _ROOMS), strict=True)
    stacked = np.hstack([own.reshape(len(own), -1) for own in unseen])
    heats = np.array([scales.heat(own) for own in stacked])
    alone = max(aim.limit(heats.max(axis=(1, 2))), 1)
    if suspicions is None:
        return Limits(np.concatenate(allowed, axis=None) * alone, 1, heats.max(axis=(1, 2)) / alone)
    suspicion_allowed, suspicions = _allowance(suspicions, _CRITIC_ROOM)
    blends = blended(heats, suspicions)
    limit, outright = max(aim.limit(blends.max(axis=(1, 2))), 1), OUTRIGHT_ROOM * alone
    return Limits(
        np.concatenate([*allowed, suspicion_allowed], axis=None) * limit,
        outright / limit,
        overruled(blends / limit, heats / outright).max(axis=(1, 2)),
    )


def _allowance(found: Floats, room: float) -> tuple[Floats, Floats]:
    """`found` is pack x row x column. Nine packs in ten stay within the allowance, but for `room`.

    A tile where good packs now and then stray far, such as a glinting rim, is allowed more.
    Gives the allowance, and each pack's map against an allowance that it had no part in shaping.
    """
    tails = found.astype(np.float64) ** _TAIL_POWER
    for own in tails:
        cv2.GaussianBlur(own, (5, 5), 0.6, own)
    others = (tails.sum(axis=0) - tails).clip(0) / (len(tails) - 1)
    unseen = found / (others + 1) ** (1 / _TAIL_POWER)
    high = max(np.percentile(unseen.max(axis=(1, 2)), 90), 1) * room
    allowance = (tails.mean(axis=0) + 1) ** (1 / _TAIL_POWER) * high
    return allowance.astype(np.float32), (unseen / high).astype(np.float32)
