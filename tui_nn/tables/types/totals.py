"""A last row that sums the others is no point of its own."""

import math
import re
from dataclasses import replace

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.tables.table import Layout, Table

TOTALS = "totals"
_TOTAL = re.compile(r"\b(totals?|sum|average|mean)\b", re.IGNORECASE)
_MOST_COLUMNS = 12


def ends_in_totals(table: Table) -> bool:
    """The last row sums two columns, or says that it is a total and sums or averages one."""
    last = len(table.layout) - 1
    if last < 3 or any(names.is_marked(column.raw.heading or "") for column in table.columns):
        return False  # tui-nn marks a heading only in a file of points that it has written
    is_named = any(
        _TOTAL.search(str(column.raw.cells[last]))
        and column.values[last] not in column.values[:last]
        for column in table.columns
    )
    numeric = [column.values for column in table.columns if column.is_numeric and not column.faults]
    if is_named:
        return any(map(_ends_in_sum_or_mean, numeric[:_MOST_COLUMNS]))
    return sum(map(_ends_in_sum, numeric[:_MOST_COLUMNS])) >= 2


def _ends_in_sum(values: Floats) -> bool:
    """In a series that doubles, every number is about the sum of those before it."""
    above, total = np.nan_to_num(values[:-1]), values[-1]
    if np.count_nonzero(above) < 4 or not math.isclose(total, above.sum(), rel_tol=1e-3):
        return False
    return abs(total) > np.abs(above).max() and not math.isclose(total, 2 * above[-1], rel_tol=1e-3)


def _ends_in_sum_or_mean(values: Floats) -> bool:
    above, total = values[:-1][~np.isnan(values[:-1])], values[-1]
    if np.count_nonzero(above) < 2:
        return False
    is_sum = math.isclose(total, above.sum(), rel_tol=1e-3)
    return is_sum or math.isclose(total, above.mean(), rel_tol=1e-2)


def without_totals(layout: Layout) -> Layout:
    kept = np.arange(len(layout) - 1)
    columns = [
        replace(
            column,
            cells=column.cells.take(kept),
            faults=tuple(fault._replace(rows=fault.rows[kept]) for fault in column.faults),
        )
        for column in layout.columns
    ]
    passed_over = {**layout.passed_over, int(layout.lines[-1]): TOTALS}
    return replace(
        layout, columns=tuple(columns), lines=layout.lines[kept], passed_over=passed_over
    )
