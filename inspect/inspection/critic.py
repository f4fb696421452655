"""A small network that reads each tile's whitened residuals and says how much like a flaw they are.

A distance weighs every way of differing alike. The critic has learnt which ways good packs take.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from inspection.arrays import Floats
from inspection.model import Critic
from inspection.tiles import Reading
from inspection.whitening import Scales

_SURELY_SOUND = -8
"""The log-odds that count as no suspicion at all."""

# Cameras and batches have a core each already, so the matrix library's threads would only contend.
threadpool_limits(1, "blas")


def clues_of(reading: Reading, scales: Scales) -> Floats:
    """Place x clue: the whitened residuals, their sizes, the plain features, and the distance."""
    count = len(reading.white)
    clues = np.empty((3 * count + 1, scales.size), np.float32)
    clues[:count] = reading.white
    np.abs(reading.white, clues[count : 2 * count])
    scales.stack(reading.numbers, clues[2 * count : -1])
    clues[-1] = reading.distances
    return clues.T


def suspicion(critic: Critic, clues: Floats, scales: Scales) -> Floats:
    """For each tile, from its own clues and those of the groups that hold it. Even odds are 1."""
    hidden = clues[scales.spans[0]] @ critic.weights[0]
    for scale, span in enumerate(scales.spans[1:], 1):
        hidden += (clues[span] @ critic.weights[scale])[scales.places[:, scale] - span.start]
    hidden += critic.biases
    odds = np.maximum(hidden, 0, out=hidden) @ critic.votes + critic.prior
    return np.asarray(np.maximum(1 - odds / _SURELY_SOUND, 0)).reshape(scales.shapes[0])
