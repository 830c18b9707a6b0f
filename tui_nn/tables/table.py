"""A table is a list of typed columns, and the line that each of its rows came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints
from tui_nn.data import names
from tui_nn.data.dataset import MAX_MAGNITUDE, MAX_POINTS
from tui_nn.errors import UserError
from tui_nn.files import Fingerprint
from tui_nn.tables.spellings import UNSAVED, quoted, to_name


class Cells:
    """One column as its source has it: a file's text, or a frame's own values."""

    def __init__(self, given: Any) -> None:
        self.given = given

    def __len__(self) -> int:
        return len(self.given)

    def tolist(self) -> list[Any]:
        return self.given.tolist() if isinstance(self.given, np.ndarray) else list(self.given)

    def take(self, rows: Ints) -> "Cells":
        if isinstance(self.given, np.ndarray):
            return Cells(self.given[rows])
        return Cells([self.given[row] for row in rows.tolist()])

    @cached_property
    def distinct(self) -> tuple[list[Any], Ints]:
        """The different values, and each row's place among them."""
        if isinstance(self.given, np.ndarray) and self.given.dtype != object:
            values = np.unique(self.given)
            places = np.searchsorted(values, self.given)
            return list(values) if values.dtype.kind in "mM" else values.tolist(), places
        place_of = {value: place for place, value in enumerate(dict.fromkeys(self.given))}
        return list(place_of), np.fromiter(map(place_of.get, self.given), np.int64, len(self))

    def plain_numbers(self) -> Floats | None:
        """Read text such as -1.5e3 quickly. It gives NaN for a cell that ends in no digit.

        If some other cell is not that plain, it gives None.
        """
        if "_" in "".join(self.given):  # Python would read 1_0 as ten
            return None
        try:
            return np.array([float(c) if c[-1:].isdigit() else np.nan for c in self.given])
        except ValueError:
            return None


class Kind(Enum):
    """What a column holds."""

    NUMBERS = auto()
    CATEGORIES = auto()
    DATES = auto()
    TEXT = auto()  # names and notes, which hardly repeat


class Fault(NamedTuple):
    """Cells that do not fit their column. They are an error only once the column is used."""

    rows: Bools
    problem: str  # it goes on from "On line 6, 18.2x under final"


@dataclass(frozen=True, eq=False)
class Column:
    """Each value is a number, or a place in `levels`. A gap is NaN."""

    kind: Kind
    values: Floats
    cells: Cells
    levels: Sequence[Any] = ()
    faults: tuple[Fault, ...] = ()
    is_amount: bool = False  # money, percentages or declared numbers, which are never classes
    is_guessed: bool = False  # its source is untyped text
    codes: tuple[float, ...] = ()  # numbers such as -999 that were taken for gaps
    name: str = ""  # unique in its table, and never empty there
    heading: str | None = None  # as the header has it, if there is a header

    def take(self, rows: Ints) -> "Column":
        faults = (Fault(fault.rows[rows], fault.problem) for fault in self.faults)
        kept = tuple(fault for fault in faults if fault.rows.any())
        return replace(self, values=self.values[rows], cells=self.cells.take(rows), faults=kept)

    @cached_property
    def ordered(self) -> Floats:
        """The values in order, without the gaps."""
        ordered = np.sort(self.values)
        return ordered[: np.searchsorted(ordered, np.nan)]

    @cached_property
    def distinct(self) -> Floats:
        ordered = self.ordered
        return ordered.compress(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])

    @property
    def contents(self) -> str:
        """Say what keeps a column from being used: its bad cells, or else its kind."""
        if not self.faults:
            return self.kind.name.lower()
        cell = self.cell(int(self.faults[0].rows.argmax()))
        return "formulas with no saved value" if cell == UNSAVED else f"a stray {quoted(cell)}"

    def cell(self, row: int) -> str:
        return str(self.cells.take(np.array([row])).tolist()[0])


@dataclass(frozen=True, eq=False)
class Table:
    """What a file, a frame or a pair of arrays holds."""

    name: str
    columns: tuple[Column, ...]
    lines: Ints  # where each row is in the file, counting from 1
    empty_lines: Sequence[int] = ()  # those of nothing but separators
    notes: tuple[str, ...] = ()  # what the user should know of how it was read
    fingerprint: Fingerprint | None = None  # of the bytes that it was read from

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, lines=self.lines[rows])

    def sample(self, count: int) -> "Table":
        """Take this many rows at most, at random but always the same, for a quick look."""
        if len(self) <= count:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), count, replace=False)))

    def check(self, column: Column) -> None:
        """Refuse a column that has a bad cell, and name the line."""
        if column.faults:
            raise self.refusal(column, column.faults[0])

    def refusal(self, column: Column, fault: Fault) -> UserError:
        row = int(fault.rows.argmax())
        cell = "the cell" if column.cell(row) == UNSAVED else quoted(column.cell(row))
        return UserError(
            f"On line {self.lines[row]} of {self.name}, {cell} "
            f"under {quoted(column.name)} {fault.problem}."
        )


def number_column(values: Floats, cells: Cells, faults: Iterable[Fault] = ()) -> Column:
    too_large = np.abs(values) > MAX_MAGNITUDE
    problem = f"is beyond ±{MAX_MAGNITUDE:g}; rescale the column or remove the row"
    found = tuple(fault for fault in (*faults, Fault(too_large, problem)) if fault.rows.any())
    return Column(Kind.NUMBERS, values, cells, faults=found)


def level_column(kind: Kind, cells: Cells, level_of: Sequence[Any]) -> Column:
    """`level_of` has a level for each of the distinct cells, or None if that one is a gap."""
    levels = [level for level in dict.fromkeys(level_of) if level is not None]
    place_of = {level: place for place, level in enumerate(levels)}
    places = np.array([place_of.get(level, np.nan) for level in level_of], dtype=float)
    return Column(kind, places[cells.distinct[1]], cells, levels)


def named(header: Sequence[str], columns: Iterable[Column]) -> tuple[Column, ...]:
    """Give each column a name of its own. The header is empty if there is none."""
    by_key: dict[str, Column] = {}
    for at, column in enumerate(columns):
        heading = to_name(" ".join(header[at].split())) if header else None
        name = heading or f"column {at + 1}"
        while names.key(name) in by_key:
            name += f" ({at + 1})"
        by_key[names.key(name)] = replace(column, name=name, heading=heading)
    return tuple(by_key.values())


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
