"""Numbers become shades, and shades become cells of two pixels, one above the other."""

from functools import lru_cache

import numpy as np

from tui_nn.arrays import Floats, Ints, distinct_values
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.planes import Predictor
from tui_nn.draw.canvas import Cell, Pen, Rows
from tui_nn.draw.colours import TEXTURES
from tui_nn.draw.theme import Theme

SKEWED = 0.25  # a label is, if its median is this share of its range from the middle


def shade(class_indices: Ints, strength: Floats, levels: int) -> Ints:
    """The palette's shade for each class at each strength from 0 to 1."""
    level = np.minimum(strength.clip(0, 1) * (levels + 0.5) + 0.5, levels).astype(np.int64)
    return np.where(level > 0, class_indices * levels + level, 0)


def signed_shade(values: Floats, levels: int) -> Ints:
    """Shade values from strong blue at -1 to strong amber at +1."""
    return shade((values > 0).astype(np.int64), np.abs(values), levels)


@cached_until_edit(4)
def value_scale(data: Dataset) -> Floats:
    """List values that lie evenly along a regression's colours, from bluest to most amber.

    A skewed label gets its quantiles, or nearly every point would have the same colour.
    """
    low, high = data.label_spread[:2]
    quantiles = np.sort(data.labels)[np.arange(9) * (len(data) - 1) // 8] if len(data) else None
    if quantiles is None or abs(quantiles[4] - (low + high) / 2) <= SKEWED * (high - low):
        return np.array([low, (low + high) / 2, high])
    return distinct_values(quantiles)


def centred(data: Dataset, values: Floats) -> Floats:
    """Give each of a regression's values its place among the colours, from -1 to +1."""
    scale = value_scale(data)
    if scale[0] == scale[-1]:
        return np.asarray(values - scale[0])
    return np.asarray(np.interp(values, scale, np.linspace(-1, 1, len(scale))))


def verdicts(predictor: Predictor, spots: Floats) -> tuple[Ints, Floats]:
    """Return each spot's winning class, and its lead over the runner-up from 0 to 1."""
    return answers(predictor, predictor.plane.lift(spots))


def answers(predictor: Predictor, rows: Floats) -> tuple[Ints, Floats]:
    if predictor.data.is_regression:
        values = centred(predictor.data, predictor.predict(rows))
        return (values > 0).astype(np.int64), np.abs(values)
    p = predictor.probabilities(rows)
    if len(p) == 1:
        return np.zeros(len(rows), dtype=np.int64), p[0]
    if len(p) == 2:
        threshold = predictor.threshold
        first, second = p[0] * threshold, p[1] * (1 - threshold)  # they are equal at the threshold
        return (second > first).astype(np.int64), np.abs(second - first) / (second + first)
    runner_up, best = np.partition(p, -2, axis=0)[-2:]
    return p.argmax(axis=0), best - runner_up


def half_blocks(shades: Ints, theme: Theme) -> Rows:
    """Turn (2 × rows, columns) shades into (rows, columns) cells."""
    cells = _cells(theme)
    pairs = shades[0::2] * len(theme.palette.shades) + shades[1::2]
    return [list(map(cells.__getitem__, row)) for row in pairs.tolist()]


class _CellsByPair(dict[int, Cell]):
    """The cell for each pair of upper and lower shades, made when it is first needed."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme

    def __missing__(self, pair: int) -> Cell:
        theme, palette = self._theme, self._theme.palette
        upper, lower = divmod(pair, len(palette.shades))
        if not theme.has_colour:
            cell = TEXTURES[(upper - 1) // palette.levels] if upper else " ", theme.muted
        elif upper == lower or theme.ascii_only:  # a space shows no seam in any font
            cell = " ", Pen(palette.shades[upper], palette.shades[upper])
        else:
            cell = "▀", Pen(palette.shades[upper], palette.shades[lower])
        self[pair] = cell
        return cell


_cells = lru_cache(maxsize=4)(_CellsByPair)
