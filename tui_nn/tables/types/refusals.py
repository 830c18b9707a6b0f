"""Refusing a column that has a bad cell, with its line and a flag that would help."""

from tui_nn.errors import UserError
from tui_nn.tables.cells import UNSAVED, quoted
from tui_nn.tables.options import advice, as_list
from tui_nn.tables.table import Column, Fault, Layout, RawColumn, Table
from tui_nn.tables.types.gaps import markers_in

_MOST_STRAYS = 5  # that could be markers of gaps
_TOP_ROWS = 20  # among which a header may have been taken for a row


def refusal(layout: Layout, column: RawColumn, fault: Fault, way_out: str = "") -> UserError:
    row = int(fault.rows.argmax())
    cell = "the cell" if column.cells[row] == UNSAVED else quoted(column.cells[row])
    alternative = f", or {way_out}" if way_out else ""
    remedy = "" if fault.brief else f"; correct it{alternative}"
    return UserError(
        f"On line {layout.lines[row]} of {layout.name}, {cell} "
        f"under {quoted(column.name)} {fault.problem}{remedy}."
    )


def check(table: Table, column: Column) -> None:
    if column.faults:
        raise refusal(table.layout, column.raw, column.faults[0], _way_out(table, column))


def summary_of_fault(table: Table, column: Column) -> str:
    fault = column.faults[0]
    row, others = int(fault.rows.argmax()), int(fault.rows.sum()) - 1
    stray = f"a stray {quoted(column.raw.cells[row])} on line {table.layout.lines[row]}"
    return fault.brief or (f"{stray}, and {others} more" if others else stray)


def _way_out(table: Table, column: Column) -> str:
    rows = column.faults[0].rows
    row, valued = int(rows.argmax()), [other for other in table.columns if not other.has_words]
    is_header = all(any(fault.rows[row] for fault in other.faults) for other in valued)
    has_lines = bool(table.layout.separator) and table.layout.header_line is None
    if is_header and has_lines and row < _TOP_ROWS and rows.sum() == 1:
        return advice("header", table.layout.lines[row])
    if len(strays := markers_in(column.raw.cells, rows)) > _MOST_STRAYS:
        return ""
    # The list takes the place of the usual markers, so it names those that the table has, too.
    markers = [cell for c in table.columns for cell in markers_in(c.raw.cells, c.gaps)]
    written = [str(cell) for cell in (*strays, *markers) if cell not in (None, "", UNSAVED)]
    return advice("missing", as_list(dict.fromkeys(written)))
