"""Writing a small table to a file, and reading it back."""

from pathlib import Path

from tui_nn.data.splits import Split
from tui_nn.tables import reading
from tui_nn.tables.layout.files import read_file
from tui_nn.tables.layout.frames import layout_of_data
from tui_nn.tables.new_rows import find_inputs, read_new_rows
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.types.kinds import read_types


def layout(content, trained_on=(), **flags):
    """Lay out a file, or else some text or bytes, as points.csv."""
    if not isinstance(content, Path):
        Path("points.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        content = Path("points.csv")
    return read_file(content, ReadOptions(**flags), trained_on)


def typed(content, **flags):
    """Give the table of a file, of some text, or of a frame."""
    options, is_file = ReadOptions(**flags), isinstance(content, str | bytes | Path)
    laid = layout(content, **flags) if is_file else layout_of_data(content, options)[0]
    return read_types(laid, options)


def record(content, regression=None, split=Split(), **flags):  # noqa: B008
    return reading.read(layout(content, **flags), ReadOptions(**flags), regression, split)


def read(content, regression=None, **flags):
    return record(content, regression, **flags).points.dataset


def told(content, **flags):
    """Give every remark on the reading, in full."""
    return "\n".join(f"{r.text} ({r.remedy})" for r in record(content, **flags).remarks)


def new_values(content, inputs, label, **flags):
    laid = layout(content, inputs.names)
    columns = find_inputs(laid, inputs, label, ReadOptions(**flags))
    return read_new_rows(laid, columns, inputs, ReadOptions(**flags)).values


def laid_out(header, row, rows=30):
    """Rows made from a template: a, b and c are measurements, n counts, k and t are classes."""
    lines = [
        row.format(
            a=n * 7 % 31 + 0.5, b=n * n / 8, c=n * 11 % 37 - 0.25, n=n, k=n % 3, t="pq"[n % 2]
        )
        for n in range(1, rows + 1)
    ]
    return "\n".join([header, *lines] if header else lines)
