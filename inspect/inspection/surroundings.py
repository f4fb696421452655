"""What the rest of its column, its row and the face lead one to expect of a tile.

Grain, streaks and shading differ from pack to pack but run on across many tiles. A flaw does not.
"""

import numpy as np

from inspection.arrays import Floats, Mask
from inspection.model import Foresight

_REACH_TILES = 8
_GAP_TILES = 2
"""Left out on either side of a tile, so that a flaw does not excuse itself."""
_MOST_SPREADS = 2.5
"""A tile counts for no more than this, so that a bold flaw casts no shadow along its column."""


def _nearness(length: int) -> Floats:
    apart = np.abs(np.arange(length)[:, None] - np.arange(length))
    return np.asarray((apart > _GAP_TILES) * np.exp(-apart / _REACH_TILES), np.float32)


class Surroundings:
    """Tiles that are not watched have no say."""

    def __init__(self, watched: Mask) -> None:
        self._down, self._across = map(_nearness, watched.shape)
        self._most = watched * np.float32(_MOST_SPREADS)
        self._shares = 1 / (self._sums(watched[None].astype(np.float32)) + np.float32(1e-3))

    def averages(self, residuals: Floats, spreads: Floats) -> Floats:
        """(Column, row, face) x feature x row x column, in spreads."""
        sums = self._sums(np.clip(residuals / spreads, -self._most, self._most))
        sums *= self._shares
        return sums

    def expected(self, residuals: Floats, foresight: Foresight) -> Floats:
        averages = self.averages(residuals, foresight.spreads)
        return np.asarray(foresight.spreads * np.einsum("afyx,fa->fyx", averages, foresight.shares))

    def _sums(self, tiles: Floats) -> Floats:
        sums = np.empty((3, *tiles.shape), np.float32)
        np.matmul(self._down, tiles, sums[0])
        np.matmul(tiles, self._across, sums[1])
        np.matmul(sums[0], self._across, sums[2])
        return sums
