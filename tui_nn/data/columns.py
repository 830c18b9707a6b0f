"""Which columns hold x, y and the label: what the user said, then the names, then the values."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from tui_nn.data import names
from tui_nn.data.cells import quoted, to_number
from tui_nn.data.points import MAX_CLASSES
from tui_nn.data.table import Column, Table
from tui_nn.errors import UserError
from tui_nn.text import listing

_MAX_LISTED = 30


class ChooseColumns(UserError):
    """The table does not make the choice plain, so a person has to."""

    def __init__(self, table: Table) -> None:
        super().__init__(
            f"It is not plain which columns of {table.name} to use; "
            f"choose from {_listed(table)} with --x, --y and --label."
        )
        data = _data_columns(table.columns)
        if len(data) < 3 or len(_numeric(data)) < 2:  # what counts 1, 2, 3 may be data after all
            data = [column for column in table.columns if column.distinct]
        labels = [c for c in reversed(data) if c.is_numeric or len(c.distinct) <= MAX_CLASSES]
        self.coordinates = [column.name for column in _numeric(data)]
        self.labels = [column.name for column in sorted(labels, key=_label_rank)]


def choose_columns(
    table: Table, x: str | None, y: str | None, label: str | None
) -> tuple[Column, Column, Column]:
    across, up, target = _find_all(table, x, y, label)
    across, up = _named_pair(table, across, up, target)
    target = target or _named_label(table, across, up)

    wanted = [across, up, target].count(None)
    free = _data_columns([c for c in table.columns if c not in (across, up, target)])
    if len(useful := list(filter(_is_useful, free))) >= wanted:
        free = useful
    target = target or _plain_label(free, wanted)
    free = _numeric([column for column in free if column is not target])
    if (
        target
        and (pair := _complete(across, up, free))
        and (label or not _is_doubtful(table, *pair, target))
    ):
        return *pair, target

    filled = [column for column in table.columns if column.distinct]
    if len(filled) < 3 or len(_numeric(filled)) < 2:
        raise UserError(
            f"{table.name} needs two columns of numbers and one of labels, but "
            f"{_contents(filled)}; add what is missing."
        )
    raise ChooseColumns(table)


def choose_coordinates(
    table: Table, trained: tuple[str, str, str], x: str | None, y: str | None
) -> tuple[Column, Column]:
    """The columns to predict from, given the names that the network was trained on."""
    across, up = _find_all(table, x, y)
    known_x, known_y, label = (_by_name(table, name) for name in trained)
    data = _data_columns(table.columns)
    # "column 2" is only a position, which means little in a file of another shape.
    if table.columns[0].heading is None and not {known_x, known_y} <= set(_numeric(data)):
        known_x = known_y = label = None
    if len(table.columns) == 2:  # points along a line may well count 1, 2, 3
        data = [column for column in table.columns if not _is_called_row_numbers(column)]
    across = across or (known_x if known_x is not up else None)
    up = up or (known_y if known_y is not across else None)
    across, up = _named_pair(table, across, up, label)

    label = label or _named_label(table, across, up)
    free = [column for column in data if column not in (across, up, label)]
    wanted = [across, up].count(None)
    if label is None and len(free) == wanted + 1:
        label = _plain_label(free, len(free))
    pair = _complete(across, up, _numeric([c for c in free if c is not label]))
    if pair and not any(map(_is_another_quantity, pair, trained, (x, y))):
        return pair
    raise UserError(
        f"It is not plain which columns of {table.name} stand for {trained[0]} and {trained[1]}; "
        f"choose from {_listed(table)} with --x and --y."
    )


def _is_another_quantity(column: Column, trained: str, chosen: str | None) -> bool:
    """Both have telling names, and they differ: body mass is not bill depth."""
    given, known = names.key(column.name), names.key(trained)
    is_telling = [not re.fullmatch(r"[xy][12]?|column \d+", name) for name in (given, known)]
    return chosen is None and all(is_telling) and given != known


def _find_all(table: Table, *choices: str | None) -> list[Column | None]:
    found = [None if choice is None else _find(table, choice) for choice in choices]
    for column in found:
        if column and found.count(column) > 1:
            raise UserError(f"{quoted(column.name)} is chosen twice; choose different columns.")
    return found


def _find(table: Table, choice: str) -> Column:
    by_number = {str(at): column for at, column in enumerate(table.columns, start=1)}
    if column := _by_name(table, choice) or by_number.get(choice.strip()):
        return column
    raise UserError(f"{table.name} has no column {quoted(choice)}; choose from {_listed(table)}.")


def _by_name(table: Table, name: str) -> Column | None:
    return next((c for c in table.columns if names.key(c.name) == names.key(name)), None)


def _named_pair(
    table: Table, across: Column | None, up: Column | None, label: Column | None
) -> tuple[Column | None, Column | None]:
    """Fill in x and y from names such as `x` and `y`, unless those columns have other jobs."""
    if pair := names.coordinate_pair([c.name for c in table.columns if c is not label]):
        x, y = (_by_name(table, name) for name in pair)
        if x is not up and y is not across:
            return across or x, up or y
    return across, up


def _named_label(table: Table, across: Column | None, up: Column | None) -> Column | None:
    named = [c for c in table.columns if c not in (across, up) and _is_called_label(c)]
    return named[0] if len(named) == 1 else None


def _plain_label(free: list[Column], wanted: int) -> Column | None:
    """The label among the free columns, of which `wanted` (the label included) have a job."""
    text = [column for column in free if not column.is_numeric]
    classes = [column for column in free if _looks_like_classes(column)]
    values = [column for column in free if names.stem(column.name) in names.VALUE]
    if len(free) != wanted:
        return classes[0] if len(classes) == 1 and values in ([], classes) else None
    for likely in (text, values, classes):
        if len(likely) == 1:
            return likely[0]
    # The label comes last by custom, unless another column makes better classes.
    last = free[-1]
    outdone = last in classes and any(len(c.distinct) < len(last.distinct) for c in classes)
    return None if outdone else last


def _is_doubtful(table: Table, across: Column, up: Column, label: Column) -> bool:
    """`area,rooms,price` and `x,x2,y` with y of 0 or 1 can each be read in two ways."""
    if label.heading is None or not label.is_numeric or _is_called_label(label):
        return False
    last = max(across, up, label, key=table.columns.index)
    if last is label or names.stem(label.name) in names.VALUE:
        return False
    if names.coordinate_pair([across.name, up.name]):
        return len(last.distinct) == 2 and not _looks_like_classes(label)
    return len(label.distinct) > 3


def _complete(
    across: Column | None, up: Column | None, free: list[Column]
) -> tuple[Column, Column] | None:
    """Both coordinates, if the free columns are just enough for those still unknown."""
    unknown = [across, up].count(None)
    return None if unknown and len(free) != unknown else (across or free[0], up or free[-1])


def _numeric(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.is_numeric]


def _data_columns(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.distinct and not _is_row_numbers(column)]


def _is_row_numbers(column: Column) -> bool:
    """Called an id and hardly repeating, or counting up by one from row to row."""
    if _is_called_row_numbers(column):
        varies = len(column.distinct) > min(len(column.cells) / 2, MAX_CLASSES)
        if varies and (_is_whole(column) or not column.is_numeric):
            return True
    numbers = (to_number(cell, ".") for cell in column.cells)
    counts_up = all(a is not None and b == a + 1 for a, b in pairwise(numbers))
    return counts_up and len(column.cells) >= 4 and _is_whole(column)


def _is_whole(column: Column) -> bool:
    numbers = (to_number(cell.replace(",", "."), ".") for cell in islice(column.cells, 300))
    return not any(number and number % 1 > 0 for number in numbers)


def _is_useful(column: Column) -> bool:
    """Neither the same in every row, nor free text such as a name or a note."""
    return len(column.distinct) > 1 and (column.is_numeric or _looks_like_classes(column))


def _is_called_row_numbers(column: Column) -> bool:
    return column.heading is not None and names.suggests_row_numbers(column.heading)


def _is_called_label(column: Column) -> bool:
    return names.stem(column.name) in names.LABEL or column.name.endswith(names.REGRESSION_SUFFIX)


def _looks_like_classes(column: Column) -> bool:
    """A few values that repeat. Fractions have to repeat often, as measurements may by chance."""
    kinds, rows = len(column.distinct), len(column.cells)
    return 1 < kinds <= min(MAX_CLASSES, rows - 1) and (_is_whole(column) or 5 * kinds <= rows)


def _label_rank(column: Column) -> tuple[bool, bool, bool]:
    return not _is_called_label(column), not _looks_like_classes(column), column.is_numeric


def _listed(table: Table) -> str:
    """The names to choose from, less any unnamed column that is empty or numbers the rows."""
    data = _data_columns(table.columns)
    shown = [column.name for column in table.columns if column.heading != "" or column in data]
    if len(shown) > _MAX_LISTED:
        shown[_MAX_LISTED:] = [f"{len(shown) - _MAX_LISTED} more"]
    return listing(shown, "and")


def _contents(columns: list[Column]) -> str:
    kinds = [f"{c.name} ({'numbers' if c.is_numeric else 'text'})" for c in columns[:_MAX_LISTED]]
    return f"has only {listing(kinds or ['gaps'], 'and')}"
