"""Features are what the first layer is told about a point. A good one can replace a layer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats


class InputFeature(NamedTuple):
    """One input of the network, as a function of x and y and as a formula."""

    value: Callable[[Floats, Floats], Floats]  # from x and y
    formula: str


FEATURES = {
    "x": InputFeature(lambda x, y: x, "x"),
    "y": InputFeature(lambda x, y: y, "y"),
    "xx": InputFeature(lambda x, y: x * x, "x * x"),
    "yy": InputFeature(lambda x, y: y * y, "y * y"),
    "xy": InputFeature(lambda x, y: x * y, "x * y"),
    "sinx": InputFeature(lambda x, y: np.sin(x), "sin(x)"),
    "siny": InputFeature(lambda x, y: np.sin(y), "sin(y)"),
}


def features(names: Sequence[str], rows: Floats) -> Floats:
    """Turn (points, one or two inputs) into (points, features)."""
    x, y = rows[:, 0], rows[:, -1]  # with one input, no feature uses y
    return np.stack([FEATURES[name].value(x, y) for name in names]).T
