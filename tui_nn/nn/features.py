"""Features are what the first layer is told about a point. A good one can replace a layer."""

from collections.abc import Sequence

import numpy as np

from tui_nn.arrays import Floats

FORMULAS = {
    "x": "x",
    "y": "y",
    "xx": "x * x",
    "yy": "y * y",
    "xy": "x * y",
    "sinx": "sin(x)",
    "siny": "sin(y)",
}


def features(names: Sequence[str], xy: Floats) -> Floats:
    """(points, 2) to (points, features), stored feature by feature."""
    x, y = xy.T
    products = {"x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y}
    rows = [
        products[n] if n in products else np.sin(products[n.removeprefix("sin")]) for n in names
    ]
    return np.stack(rows).T
