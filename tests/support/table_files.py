"""Writing a small table to a file, and reading it back."""

from pathlib import Path

from tui_nn.tables.options import ReadOptions
from tui_nn.tables.points import read_points
from tui_nn.tables.reading import read_table


def table(content):
    path = Path("points.csv")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path)


def read(content, regression=None, **choices):
    return read_points(table(content), ReadOptions(**choices), regression).dataset


def laid_out(header, row, rows=30):
    """Rows made from a template: a, b and c are measurements, n counts, k and t are classes."""
    lines = [
        row.format(
            a=n * 7 % 31 + 0.5, b=n * n / 8, c=n * 11 % 37 - 0.25, n=n, k=n % 3, t="pq"[n % 2]
        )
        for n in range(1, rows + 1)
    ]
    return "\n".join([header, *lines] if header else lines)
