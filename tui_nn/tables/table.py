"""What the steps hand on: a `Layout` of raw columns, and then a `Table` of typed ones."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from tui_nn.arrays import Bools, Floats, Ints, distinct_values, is_constant
from tui_nn.data import names
from tui_nn.data.dataset import MAX_POINTS
from tui_nn.data.inputs import Input
from tui_nn.errors import UserError
from tui_nn.files import Fingerprint
from tui_nn.tables.cells import Cells, quoted, to_name
from tui_nn.tables.options import from_list
from tui_nn.text import some_of

MAX_MEGABYTES = 120  # MNIST's training pictures take 110
MAX_COLUMNS = 1000
MAX_CELLS = 5_000_000
BLANK, EMPTY_ROW = "blank", "an empty row"  # the second has separators, or a sheet's cells

Outcome = TypeVar("Outcome", covariant=True)


class Rule(NamedTuple, Generic[Outcome]):
    """One guess. Its `why` is what the user is shown when it decides."""

    why: str
    applies: Callable[..., object]
    outcome: Outcome


def first_rule(rules: Iterable[Rule[Outcome]], *subject: object) -> Rule[Outcome]:
    """Every list of rules ends with one that always applies."""
    return next(rule for rule in rules if rule.applies(*subject))


def otherwise(*subject: object) -> bool:
    return True


class Remark(NamedTuple):
    """Something that the user may want to know of a reading. Neither text has its full stop."""

    text: str
    brief: str = ""  # for a notice with no room for the text; without it, no notice has the remark
    remedy: str = ""  # the flag that overrules it
    is_warning: bool = False  # something was left out on a guess, or a score may be hollow


class Kind(StrEnum):
    """What a column holds."""

    NUMBERS = auto()
    CATEGORIES = auto()
    DATES = auto()
    TIMES = auto()  # of day, or lengths of time
    TEXT = auto()  # names and notes, which hardly repeat


class Fault(NamedTuple):
    """Cells that do not fit their column. They are an error only once the column is used."""

    rows: Bools
    problem: str  # it goes on from "On line 6, 18.2x under final"
    brief: str = ""  # what to call the column, unless these are stray cells, which could be gaps


@dataclass(frozen=True, eq=False)
class RawColumn:
    """A column's cells, and whatever its source says of them."""

    cells: Cells
    heading: str | None = None  # as the header has it, if there is a header
    declared: Kind | None = None
    is_untyped: bool = True  # its text may spell numbers and gaps, as a frame's strings do not
    is_index: bool = False  # pandas stored it beside a frame's own columns
    faults: tuple[Fault, ...] = ()
    name: str = ""  # unique in its table, and never empty there
    position: int = 0


def named(columns: Iterable[RawColumn]) -> tuple[RawColumn, ...]:
    """Give each column its place, and a name of its own. A heading may declare a type, too."""
    by_key: dict[str, RawColumn] = {}
    for at, column in enumerate(columns):
        heading = column.heading and to_name(" ".join(column.heading.split()))
        name = names.unmarked(heading or "") or f"column {at + 1}"
        while names.key(name) in by_key:
            name += f" ({at + 1})"
        declared = column.declared
        if heading and heading != names.unmarked(heading):
            is_values = heading.endswith(names.REGRESSION_SUFFIX)
            declared = Kind.NUMBERS if is_values else Kind.CATEGORIES
        by_key[names.key(name)] = replace(
            column, heading=heading, declared=declared, name=name, position=at
        )
    return tuple(by_key.values())


@dataclass(frozen=True, eq=False)
class Layout:
    """A source's cells, and an account of its lines: each is a row, the header or passed over."""

    name: str
    columns: tuple[RawColumn, ...]
    lines: Ints  # where each row is, counting from 1
    line_count: int
    header_line: int | None = None
    passed_over: Mapping[int, str] = field(default_factory=dict)  # the reason for each line
    separator: str = ""
    remarks: tuple[Remark, ...] = ()
    is_pair: bool = False  # of X and y, from Python
    fingerprint: Fingerprint | None = None  # of the bytes that it was read from

    def __len__(self) -> int:
        return len(self.lines)

    def remarking(self, *remarks: Remark) -> "Layout":
        return replace(self, remarks=(*remarks, *self.remarks))


class Categories(NamedTuple):
    """A column's different values, in order, and each row's place among them."""

    names: tuple[str, ...]
    given: tuple[object, ...]  # the same, in the types that their source gave
    places: Floats  # NaN for a gap


@dataclass(frozen=True, eq=False)
class Column:
    """Each value is a number, the days since 1970, the hours, or a place among the categories."""

    raw: RawColumn
    kind: Kind
    why: str  # the rule that gave it its kind
    form: Input  # how its cells are read, which a run saves for new rows
    values: Floats  # NaN for a gap or a bad cell
    faults: tuple[Fault, ...] = ()
    categories: Categories | None = None  # of words, or of any values that are few

    @property
    def name(self) -> str:
        return self.raw.name

    @property
    def is_numeric(self) -> bool:
        return self.kind is Kind.NUMBERS

    @property
    def has_words(self) -> bool:
        return self.kind in (Kind.CATEGORIES, Kind.TEXT)

    @cached_property
    def gaps(self) -> Bools:
        is_gap = np.isnan(self.values)
        for fault in self.faults:
            is_gap &= ~fault.rows
        return is_gap

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))

    @cached_property
    def distinct(self) -> Floats:
        """The different values, in order."""
        return distinct_values(self.values)

    @cached_property
    def variety(self) -> int:
        """How many different values it has. 1.1 and 1.10 are two, but 0.3 and 0.1 + 0.2 are one."""
        if len(self.distinct) > 1 and is_constant(self.distinct):
            return 1
        return len(self.categories.names if self.categories else self.distinct)

    @cached_property
    def is_whole(self) -> bool:
        is_sound = self.is_numeric and not self.faults
        return is_sound and bool((self.distinct == self.distinct.round()).all())

    @cached_property
    def counts_up(self) -> bool:
        """Whether it goes up by one from row to row, as row numbers do, but so do years."""
        if not (self.variety == self.filled >= 4 and self.is_whole):
            return False
        return bool((np.diff(self.values[~np.isnan(self.values)]) == 1).all())


@dataclass(frozen=True, eq=False)
class Table:
    """A layout whose columns have their types."""

    layout: Layout
    columns: tuple[Column, ...]

    @property
    def name(self) -> str:
        return self.layout.name

    def find(self, choice: str) -> Column:
        return self.columns[find_column(self.layout, choice).position]

    def find_all(self, choices: str | None) -> list[Column]:
        return [self.columns[raw.position] for raw in find_columns(self.layout, choices)]


def by_name(columns: Sequence[RawColumn], name: str) -> RawColumn | None:
    for known in [c.heading or c.name for c in columns], [c.name for c in columns]:
        if (at := names.find(name, known)) is not None:
            return columns[at]
    return None


def find_column(layout: Layout, choice: str) -> RawColumn:
    """Find the column that a flag names, or numbers."""
    by_number = {str(column.position + 1): column for column in layout.columns}
    if column := by_name(layout.columns, choice) or by_number.get(choice.strip()):
        return column
    raise UserError(f"{layout.name} has no column {quoted(choice)}; choose from {listed(layout)}.")


def find_columns(layout: Layout, choices: str | None) -> list[RawColumn]:
    """Read a list such as `a,b`. Among others, a name with a comma needs quotation marks."""
    if choices is None:
        return []
    if alone := by_name(layout.columns, choices):
        return [alone]
    return list(dict.fromkeys(find_column(layout, choice) for choice in from_list(choices)))


def listed(layout: Layout) -> str:
    """List the names to choose from. Row numbers and padding often have an empty heading."""
    shown = [column.name for column in layout.columns if column.heading != ""]
    return some_of(shown or [column.name for column in layout.columns], 12)


def check_size(
    name: str, rows: int = 0, columns: int = 0, cells: int = 0, most_cells: int | None = None
) -> None:
    if rows > MAX_POINTS:
        raise UserError(f"{name} is over the limit of {MAX_POINTS:,} rows; use a sample of them.")
    if columns > MAX_COLUMNS:
        raise UserError(
            f"{name} is over the limit of {MAX_COLUMNS:,} columns; keep only those you need."
        )
    most_cells = most_cells or MAX_CELLS
    if cells > most_cells:
        way_out = "keep fewer rows or columns"
        if most_cells == MAX_CELLS and (side := math.isqrt(columns)) ** 2 + 1 == columns > 100:
            way_out += f", or give --image {side}x{side} and a CSV of plain rows"
        raise UserError(f"{name} is over the limit of {most_cells:,} cells; {way_out}.")
