"""How large a table may be. Within these limits, reading it takes less than a gigabyte."""

from tui_nn.data.points import MAX_POINTS
from tui_nn.errors import UserError

MAX_MEGABYTES = 100
MAX_COLUMNS = 1000
MAX_CELLS = 5_000_000


def check_size(name: str, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if rows > MAX_POINTS:
        raise UserError(f"{name} is over the limit of {MAX_POINTS:,} rows; use a sample of them.")
    if columns > MAX_COLUMNS:
        raise UserError(
            f"{name} is over the limit of {MAX_COLUMNS:,} columns; keep only those you need."
        )
    if cells > MAX_CELLS:
        raise UserError(
            f"{name} is over the limit of {MAX_CELLS:,} cells; keep fewer rows or columns."
        )
