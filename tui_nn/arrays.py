"""Names for the arrays that pass between packages, and their sources of randomness."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


class Stream(IntEnum):
    """Each use of chance has a stream of its own, so more points do not mean other weights."""

    DATA = 0
    SPLIT = 1
    WEIGHTS = 2
    SHUFFLE = 3
    BRUSH = 4

    def generator(self, *seeds: int) -> "np.random.Generator":
        return np.random.default_rng([self.value, *seeds])


def aligned(shape: tuple[int, int], fill: float) -> Floats:
    """An array that starts on a cache line, where the processor's widest loads are quickest."""
    spare = np.full(shape[0] * shape[1] + 7, fill)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + shape[0] * shape[1]].reshape(shape)
