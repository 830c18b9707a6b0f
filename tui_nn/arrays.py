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
    DROPOUT = 5
    LABEL_NOISE = 6

    def generator(self, *seeds: int) -> "np.random.Generator":
        return np.random.default_rng([self.value, *seeds])


def finite(values: Floats) -> Floats:
    """Far from the data, values can overflow. A picture of them still needs numbers."""
    return np.where(np.isnan(values), 0.0, values.clip(-1e150, 1e150))


def distinct_values(values: Floats) -> Floats:
    """List them in order, without NaN."""
    ordered = np.sort(values)  # NumPy's `unique` hashes, which is slower for numbers
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    return ordered.compress(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])


def is_constant(values: Floats) -> bool:
    """Say whether these differ by no more than rounding does, as 0.1 + 0.2 and 0.3 do."""
    low, high = float(values.min()), float(values.max())
    size = max(-low, high)
    if low == high or (low % 1 == 0 == high % 1 and size < 2**53):  # whole numbers never round
        return low == high
    if size < 1e-14:  # what is left of 0.1 + 0.2 - 0.3 has few digits, unlike a tiny measurement
        return bool((values * 2**60 % 1 == 0).all()) or high - low <= 1e-13 * size
    is_float32 = high - low <= 5e-7 * size < 1 and len(distinct_values(values)) <= 9
    return high - low <= 1e-13 * size or is_float32
