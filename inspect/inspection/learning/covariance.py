"""The whitening of every tile, from the residuals of good packs."""

import numpy as np

from inspection.arrays import Floats
from inspection.whitening import Scales

_POOLED_WEIGHT = 0.02
_RARE_SHARE = 0.001
_RARE_WEIGHT = 0.03


def whitening_of(residuals: Floats, floors: Floats, scales: Scales) -> Floats:
    """`residuals` is pack x feature x tile. The result is what `whitening.distances` takes."""
    count = len(floors)
    rows, columns = np.tril_indices(count)
    diagonal = np.arange(count)
    factors = np.empty((len(rows), scales.size), np.float32)
    for scale, (span, shape) in enumerate(zip(scales.spans, scales.shapes, strict=True)):
        own = np.ascontiguousarray(residuals[:, :, span].transpose(2, 1, 0))
        covariance = own @ own.transpose(0, 2, 1)
        covariance /= len(residuals)
        floor = (floors / 2**scale) ** 2
        variance = covariance[:, diagonal, diagonal] + floor
        # No tile sees enough packs by itself. It borrows from its neighbours, from the whole
        # face, and from the rare large residuals that may fall anywhere, as glints do.
        shared = _POOLED_WEIGHT * covariance.mean(axis=0) + _RARE_WEIGHT * _rare(own, variance)
        covariance += _neighbourhood(covariance.reshape(*shape, -1)).reshape(covariance.shape)
        covariance += shared
        covariance[:, diagonal, diagonal] += floor + 0.003 * covariance[:, diagonal, diagonal]
        lower = np.linalg.cholesky(covariance)
        lower[:, diagonal, diagonal] = 1 / lower[:, diagonal, diagonal]
        factors[:, span] = lower[:, rows, columns].T
    return factors


def _rare(residuals: Floats, variance: Floats) -> Floats:
    sizes = ((1 / variance)[:, None] @ np.square(residuals))[:, 0]
    count = max(round(_RARE_SHARE * sizes.size), 1)
    tiles, packs = np.unravel_index(sizes.argpartition(-count, axis=None)[-count:], sizes.shape)
    rare = residuals[tiles, :, packs]
    return np.asarray(rare.T @ rare / count)


def _neighbourhood(grid: Floats) -> Floats:
    """The mean over 3 x 3 tiles, along the first two axes."""
    for _ in range(2):
        total = grid.copy()
        total[1:] += grid[:-1]
        total[:-1] += grid[1:]
        total[0] += grid[0]
        total[-1] += grid[-1]
        grid = total.swapaxes(0, 1)
    return grid / np.float32(9)
