"""Writing CSV that is safe to open in a spreadsheet or print to a terminal."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

import msgspec
import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import EPOCH, Input
from tui_nn.data.pictures import spelt_size
from tui_nn.data.splits import By
from tui_nn.errors import UserError
from tui_nn.tables.cells import MISSING, from_name
from tui_nn.tables.layout.text import read_text
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.reading import read
from tui_nn.tables.roles.splitting import TEST, TRAIN
from tui_nn.tables.spellings import is_gap
from tui_nn.text import listing

# Among cells that each follow a comma, one that starts with a mark and is no plain number.
_MARKED = re.compile(r",[-+=@'# ](?!(?<=-)[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?,)")


def csv_text(rows: Iterable[Sequence[str | float]]) -> str:
    """Numbers keep every digit, and text that starts like a formula gets an apostrophe."""
    return "".join(
        ",".join(_field(cell) if isinstance(cell, str) else str(cell) for cell in row) + "\n"
        for row in rows
    )


def _field(text: str) -> str:
    text = from_name(text)
    needs_quotes = "," in text or '"' in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def csv_lines(columns: Sequence[Sequence[str]]) -> str:
    """Join columns of fields, which `text_fields` and `number_fields` have made safe."""
    return "\n".join([*map(",".join, zip(*columns, strict=True)), ""])


def text_fields(cells: list[str], tidy: Callable[[str], str] = str) -> list[str]:
    """Write a column as `csv_text` would. `tidy` is for cells with a leading mark or odd text."""
    joined = f",{','.join(cells)},"
    is_plain = joined.count(",") == len(cells) + 1 and '"' not in joined and joined.isprintable()
    if is_plain and not _MARKED.search(joined):
        return cells
    field_of = {cell: _field(tidy(cell)) for cell in set(cells)}
    return [field_of[cell] for cell in cells]


def number_fields(numbers: Floats) -> list[str]:
    """Write numbers as Python does, and nothing for a gap.

    A JSON encoder finds the same digits several times sooner, but spells exponents in its own way.
    """
    listed, sizes = numbers.tolist(), np.abs(numbers)
    fields = msgspec.json.encode(listed).decode()[1:-1].split(",") if listed else []
    for at in np.flatnonzero(~((sizes >= 1e-4) & (sizes < 1e15) | (sizes == 0))).tolist():
        fields[at] = repr(listed[at]) if listed[at] == listed[at] else ""
    return fields


def as_given(column: Input, values: Floats) -> list[str | float | None]:
    """Give a column in its table's own terms. Its times keep any fraction of a second."""
    if column.date_format is None:
        return list(map(column.as_given, values.tolist()))
    has_fraction = np.abs(values * 86400 - (values * 86400).round()) > 1e-5
    return [
        (EPOCH + timedelta(days)).isoformat(" ") if is_fine else column.as_given(days)
        for days, is_fine in zip(values.tolist(), has_fraction.tolist(), strict=True)
    ]


def points_csv(dataset: Dataset, mark_test: bool = False) -> str:
    """A header and the points, which read back the same without being told how."""
    return checked_points_csv(dataset, mark_test)[0]


def checked_points_csv(dataset: Dataset, mark_test: bool = False) -> tuple[str, str]:
    """Return the text, and a sentence if it does not read back the same after all."""
    inputs, values = dataset.inputs.columns, dataset.table_values
    if dataset.inputs.projection:
        inputs, values = tuple(map(Input, dataset.columns)), dataset.rows
    is_place = dataset.inputs.row_is_place
    pairs = zip(inputs, values.T, strict=True)
    columns = [_fields(column, own, has_integers=not is_place) for column, own in pairs]
    columns.append(_fields(Input(dataset.label, dataset.classes), dataset.labels))
    groups = []
    if dataset.grouping and dataset.keys is not None and dataset.by is By.GROUPS:
        groups = [dataset.grouping.column + names.GROUPS_SUFFIX]
        columns.insert(0, _fields(Input(groups[0], dataset.grouping.names), dataset.keys))
    if mark_test:
        columns.append([TEST if is_test else TRAIN for is_test in dataset.test.tolist()])
    body, split = csv_lines(columns), [names.SPLIT] if mark_test else []
    if dataset.inputs.image:
        names_row = [(*groups, *dataset.inputs.names, dataset.label, *split)]
        size = spelt_size(dataset.inputs.image)
        return csv_text(names_row) + body, f"To read it back as pictures, give --image {size}."

    class_count = len(np.unique(dataset.labels)) if dataset.classes else 0
    *headers, last_resort = _headers(dataset, inputs)
    nearest = None
    for header in headers:
        text = csv_text([(*groups, *header, *split)]) + body
        with suppress(UserError):
            again = read(read_text(dataset.name, text, ReadOptions()), ReadOptions()).points.dataset
            same_task = (len(again), len(again.classes)) == (len(dataset), class_count)
            if same_task and again.inputs.names == tuple(map(names.unmarked, header[:-1])):
                if not (changed := _changed_columns(inputs, values, again)):
                    return text, ""
                nearest = text, f"To read {listing(changed, 'and')} back, give --missing none."
    doubt = "" if is_place else "To read it back with the same columns, give --label and --inputs."
    return nearest or (csv_text([(*groups, *last_resort, *split)]) + body, doubt)


def _headers(dataset: Dataset, inputs: Sequence[Input]) -> list[tuple[str, ...]]:
    """The columns keep their names unless those would mislead, as a y before an x would."""

    def typed(headings: Iterable[str]) -> list[str]:
        pairs = zip(headings, inputs, strict=True)
        return [name + names.CATEGORIES_SUFFIX if c.words else name for name, c in pairs]

    own = [column.name for column in inputs]
    label = names.unmarked(dataset.label)
    mark = names.REGRESSION_SUFFIX if dataset.is_regression else names.CLASSES_SUFFIX
    as_they_are = [(*own, label), (*own, label + mark), (*typed(own), label + mark)]
    is_place = dataset.inputs.row_is_place
    if is_place and not np.isnan(dataset.table_values).any():
        plain = ("x", "y")[: dataset.width]
        return [*as_they_are, (*plain, "label"), (*typed(plain), "label" + mark)]
    places = map(names.stem, names.coordinate_pair(own) or ()) if is_place else ("x", "y")
    taken = {*names.LABEL, names.SPLIT, *places}
    renamed = [
        re.sub(r"(?= *[(\[]|$)", "_input", name, count=1)
        if names.stem(name) in taken or names.suggests_id(name)
        else name
        for name in own
    ]
    return [*as_they_are, (*typed(renamed), label + mark), as_they_are[-1]]


def _changed_columns(inputs: Sequence[Input], values: Floats, again: Dataset) -> list[str]:
    """Name the inputs whose words or gaps read back differently, as -999 does if it was no gap."""

    def outline(column: Input, own: Floats) -> tuple[object, int]:
        known = own[~np.isnan(own)]
        return column.words and set(map(column.as_given, np.unique(known))), len(known)

    copies = map(outline, again.inputs.columns, again.table_values.T)
    trios = zip(inputs, values.T, copies, strict=True)
    return [column.name for column, own, copy in trios if outline(column, own) != copy]


def _fields(column: Input, values: Floats, has_integers: bool = False) -> list[str]:
    """Write the words that the numbers stand for, unless a point has been put between two."""
    known, words = values[~np.isnan(values)], column.words or ()
    if column.date_format is not None or column.is_time:
        return [_field(str(moment or "")) for moment in as_given(column, values)]
    if words and np.isin(known, range(len(words))).all():
        fields = [_field(f"'{word}" if is_gap(word, MISSING) else word) for word in words]  # NA
        fields.append("")
        return [fields[at] for at in np.nan_to_num(values, nan=-1).astype(int).tolist()]
    if has_integers and (known == known.round()).all():
        return [field.removesuffix(".0") for field in number_fields(values)]
    return number_fields(values)
