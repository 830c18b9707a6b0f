"""Last rows that sum or average the others are no points of their own."""

import math
import re
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.tables.table import Layout, Table

TOTALS = "totals"
_TOTAL = re.compile(r"\b(total[es]?|sum|summe|gesamt|average|mean|median|min|max)\b", re.IGNORECASE)
_MOST_COLUMNS = 12


def count_totals(table: Table) -> int:
    """Count the last rows that say that they are totals and are, or one that sums two columns."""
    rows = len(table.layout)
    if rows < 4 or any(names.is_marked(column.raw.heading or "") for column in table.columns):
        return 0  # tui-nn marks a heading only in a file of points that it has written
    numeric = [column.values for column in table.columns if column.is_numeric and not column.faults]
    numeric = numeric[:_MOST_COLUMNS]
    named = list(takewhile(partial(_is_called_total, table), range(rows - 1, 1, -1)[:6]))
    if not named:
        return 1 if sum(map(_ends_in_sum, numeric)) >= 2 else 0
    are_totals = (any(_is_sum_or_mean(v[row], v[: named[-1]]) for v in numeric) for row in named)
    return len(named) if any(are_totals) else 0


def _is_called_total(table: Table, row: int) -> bool:
    called = [column for column in table.columns if _TOTAL.search(str(column.raw.cells[row]))]
    return any(column.values[row] not in column.values[:row] for column in called)


def _ends_in_sum(values: Floats) -> bool:
    """In a series that doubles, every number is about the sum of those before it."""
    above, total = np.nan_to_num(values[:-1]), values[-1]
    if np.count_nonzero(above) < 4 or not math.isclose(total, above.sum(), rel_tol=1e-3):
        return False
    return abs(total) > np.abs(above).max() and not math.isclose(total, 2 * above[-1], rel_tol=1e-3)


def _is_sum_or_mean(total: float, above: Floats) -> bool:
    above = above[~np.isnan(above)]
    if np.count_nonzero(above) < 2:
        return False
    is_sum = math.isclose(total, above.sum(), rel_tol=1e-3)
    return is_sum or math.isclose(total, above.mean(), rel_tol=1e-2)


def without_totals(layout: Layout, count: int) -> Layout:
    kept = np.arange(len(layout) - count)
    columns = [
        replace(
            column,
            cells=column.cells.take(kept),
            faults=tuple(fault._replace(rows=fault.rows[kept]) for fault in column.faults),
        )
        for column in layout.columns
    ]
    passed_over = {**layout.passed_over, **dict.fromkeys(layout.lines[-count:].tolist(), TOTALS)}
    return replace(
        layout, columns=tuple(columns), lines=layout.lines[kept], passed_over=passed_over
    )
