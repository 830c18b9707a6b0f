"""Each column's type is decided here, once, by the first rule that applies.

Last rows that sum or average the others are set aside first, as they are no points of their own.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.data.inputs import Input
from tui_nn.tables.cells import (
    TextCells,
    looks_like_date,
    looks_like_time,
    looks_numeric,
    unit_of,
)
from tui_nn.tables.options import ReadOptions, from_list
from tui_nn.tables.spellings import is_gap, without_unit
from tui_nn.tables.table import (
    Column,
    Kind,
    Layout,
    RawColumn,
    Rule,
    Table,
    by_name,
    find_columns,
    first_rule,
    otherwise,
)
from tui_nn.tables.types.categories import MOST_CATEGORIES, find_categories, zeros_where_filled
from tui_nn.tables.types.gaps import Markers, without_codes
from tui_nn.tables.types.values import (
    decimal_mark,
    is_number,
    read_dates,
    read_numbers,
    read_values,
)

TOTALS = "totals"
_TOTAL = re.compile(r"\b(total[es]?|sum|summe|gesamt|average|mean|median|min|max)\b", re.IGNORECASE)
_MOST_COLUMNS = 12
_SAMPLE_CELLS = 100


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


@dataclass(frozen=True)
class Evidence:
    """What the rules may know of a column."""

    raw: RawColumn
    markers: Markers
    is_listed: bool  # in --categories
    is_named: bool  # by another flag, or as one of x and y

    @cached_property
    def is_plain(self) -> bool:
        """Say whether every cell is a plain number, which spares a look at any one of them."""
        cells = self.raw.cells
        first = cells.take(np.arange(min(len(cells), 1))).tolist()
        return any(map(self.is_number, first)) and bool(np.isfinite(cells.plain_numbers).all())

    @cached_property
    def sample(self) -> list[object]:
        """The first cells that are filled."""
        cells, gaps = self.raw.cells, self.markers.among_numbers
        first = cells.take(np.arange(min(len(cells), 3 * _SAMPLE_CELLS))).tolist()
        filled = [cell for cell in first if not is_gap(cell, gaps)]
        if 4 * len(filled) < _SAMPLE_CELLS < len(cells):
            filled = [cell for cell in cells.distinct[0] if not is_gap(cell, gaps)]
        return filled[:_SAMPLE_CELLS]

    @cached_property
    def counts(self) -> Counter[object]:
        """How often each cell that is filled comes."""
        cells, places = self.raw.cells.distinct
        pairs = zip(cells, np.bincount(places).tolist(), strict=True)
        return Counter({cell: n for cell, n in pairs if not is_gap(cell, self.markers.among_words)})

    @cached_property
    def unit(self) -> str:
        """The unit that nearly all of the cells have, if they do."""
        if self.is_plain:
            return ""
        units = [unit_of(str(cell)) for cell in self.sample]
        commonest = max(units, key=units.count, default="")
        stems = [unit.lower().removesuffix("s") for unit in units]
        is_shared = stems.count(commonest.lower().removesuffix("s")) >= 0.9 * len(units)
        fewest = 6 if len(commonest) == 1 else 3  # 3G, 4G and 5G are names
        return commonest if is_shared and len(set(self.sample)) >= fewest else ""

    def is_number(self, cell: object) -> bool:
        if isinstance(cell, str):
            return self.raw.is_untyped and looks_numeric(cell)
        return is_number(cell)


def _has_few_values(column: Evidence) -> bool:
    return len(column.counts) <= min(MAX_CLASSES, column.counts.total() / 1.5)


def _is_empty(column: Evidence) -> bool:
    return not column.sample and not column.counts


def _is_mostly_numbers(column: Evidence) -> bool:
    return 2 * sum(map(column.is_number, column.sample)) >= max(len(column.sample), 1)


def _is_mostly(column: Evidence, looks_so: Callable[[str], bool]) -> bool:
    return 2 * sum(looks_so(str(cell).strip()) for cell in column.sample) > len(column.sample)


def _has_a_word_among_few_values(column: Evidence) -> bool:
    """A word that repeats is a class, as in 1, 2 and other. A lone one is a typo."""
    if len(set(column.sample)) > MAX_CLASSES:
        return False
    has_values = _is_mostly_numbers(column) or column.unit or _is_mostly(column, looks_like_time)
    if not has_values or len(column.counts) > MAX_CLASSES:
        return False
    repeated = [str(cell).strip() for cell, count in column.counts.items() if count > 1]
    filled = [cell for cell in repeated if not is_gap(cell, column.markers.among_numbers)]
    bare = [str(without_unit(cell, column.unit)).strip() for cell in filled]
    return not all(looks_numeric(cell) or looks_like_time(cell) for cell in bare)


def _has_codes_kept_as_text(column: Evidence) -> bool:
    """A workbook or JSON could have held these as numbers, and does not."""
    is_text = all(isinstance(cell, str) and cell.isdecimal() for cell in column.sample)
    return is_text and not isinstance(column.raw.cells, TextCells) and _has_few_values(column)


def _has_strings_named_as_numbers(column: Evidence) -> bool:
    return column.is_named and _is_mostly(column, looks_numeric) and not _has_few_values(column)


def _has_words_that_repeat(column: Evidence) -> bool:
    kinds = len(column.counts)
    return kinds == 2 or (kinds < column.counts.total() and kinds <= MOST_CATEGORIES)


LISTED, _DECLARED = "as asked", "its source says so"
TYPE_RULES = (
    Rule(LISTED, lambda column: column.is_listed, Kind.CATEGORIES),
    Rule(_DECLARED, lambda column: column.raw.declared is Kind.CATEGORIES, Kind.CATEGORIES),
    Rule(_DECLARED, lambda column: column.raw.declared is Kind.NUMBERS, Kind.NUMBERS),
    Rule("written as numbers", lambda column: column.is_plain, Kind.NUMBERS),
    Rule("no values", _is_empty, Kind.NUMBERS),
    Rule("not all numbers", _has_a_word_among_few_values, Kind.CATEGORIES),
    Rule("codes kept as text", _has_codes_kept_as_text, Kind.CATEGORIES),
    Rule("written as numbers", _is_mostly_numbers, Kind.NUMBERS),
    Rule("spells numbers", _has_strings_named_as_numbers, Kind.NUMBERS),
    Rule("dates", lambda column: _is_mostly(column, looks_like_date), Kind.DATES),
    Rule("read as hours", lambda column: _is_mostly(column, looks_like_time), Kind.TIMES),
    Rule("numbers with one unit", lambda column: column.unit, Kind.NUMBERS),
    Rule("words that repeat", _has_words_that_repeat, Kind.CATEGORIES),
    Rule("words that vary", otherwise, Kind.TEXT),
)


def read_types(layout: Layout, options: ReadOptions) -> Table:
    """Only numbers can show that the last lines hold totals, so that is found here."""
    table = _typed_table(layout, options)
    if options.lines is None and (totals := count_totals(table)):
        return _typed_table(without_totals(layout, totals), options)
    return table


def _typed_table(layout: Layout, options: ReadOptions) -> Table:
    listed = find_columns(layout, options.categories)
    listed += [c for c in layout.columns if (c.heading or "").endswith(names.CATEGORIES_SUFFIX)]
    named = _named_columns(layout, options)
    markers, decimal = Markers.parse(options.missing), decimal_mark(layout, options.decimal)
    columns = [
        _typed(Evidence(raw, markers.in_source(raw), raw in listed, raw in named), decimal)
        for raw in layout.columns
    ]
    if markers.is_listed or not options.image:  # in a pixel that is seldom inked, 99 is no code
        columns = without_codes(columns, markers)
    return Table(layout, tuple(map(_with_categories, columns)))


def _named_columns(layout: Layout, options: ReadOptions) -> list[RawColumn | None]:
    if layout.is_pair and len(layout.columns) <= 3:
        return list(layout.columns)
    choices = [options.x, options.y, options.label, *from_list(options.inputs or "")]
    choices += names.coordinate_pair([column.name for column in layout.columns]) or ()
    by_number = {str(column.position + 1): column for column in layout.columns}
    return [by_name(layout.columns, name) or by_number.get(name) for name in filter(None, choices)]


def _typed(evidence: Evidence, decimal: str) -> Column:
    """Decide on the kind, and read the cells as that."""
    raw, markers = evidence.raw, evidence.markers
    why, _, kind = first_rule(TYPE_RULES, evidence)
    form = Input(raw.name, position=raw.position, is_time=kind is Kind.TIMES)
    if kind is Kind.NUMBERS:
        form = replace(form, unit=evidence.unit)
        form, values, faults = read_numbers(raw.cells, form, markers, decimal)
    elif kind is Kind.DATES:
        form, values, faults = read_dates(raw.cells, form, markers)
    elif kind is Kind.TIMES:
        values, faults = read_values(raw.cells, form, markers)
    else:
        categories = find_categories(raw, zeros_where_filled(raw.cells, markers))
        return Column(raw, kind, why, form, categories.places, raw.faults, categories)
    return Column(raw, kind, why, form, values, (*raw.faults, *faults))


def _with_categories(column: Column) -> Column:
    """A few numbers may yet be classes, which keep their spelling."""
    if column.has_words or not 0 < len(column.distinct) <= MAX_CLASSES:
        return column
    return replace(column, categories=find_categories(column.raw, column.values))
