"""The kinds of array that this part passes around."""

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""Contiguous, and either height x width (mono) or height x width x 3 (BGR)."""
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
