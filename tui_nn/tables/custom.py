"""Which column is the label, where custom leaves no doubt of it."""

from tui_nn.data import names
from tui_nn.tables.fields import Field
from tui_nn.tables.options import ReadOptions

NARROW = 3  # columns, among which the label can be told by its place


def plain_label(
    fields: list[Field], options: ReadOptions, x: Field | None, y: Field | None, wanted: list[Field]
) -> Field | None:
    """Return the label, if custom leaves no doubt of it."""
    inputs = [x, y, *wanted]
    data = [field for field in fields if field.is_data or field in inputs]
    varied = [field for field in data if not field.counts_up or field in inputs]
    data = varied if len(varied) >= NARROW else data
    free = [field for field in data if field not in inputs]
    if not free:  # with nothing else to predict, what goes up is the value
        return y if y and (options.y or names.stem(y.name) == "y") else None
    if y is data[-1] and y and y.kinds == 2 and not (options.y or any(f.is_classes for f in free)):
        return None  # in `x,x2,y`, a last column of 0 and 1 may be the label
    if len(data) < NARROW and not any(inputs) and any(map(is_spoilt_label, fields)):
        return None
    if len(free) == 1:
        has_inputs = len(data) > 1 or any(f.is_dates or not (f.flaw or f.is_data) for f in fields)
        return free[0] if has_inputs else None
    return _label_of_few(data, free) if len(data) <= NARROW else _label_of_many(data, free)


def is_spoilt_label(field: Field) -> bool:
    """It may have been meant as the label, but is empty or constant, or has too many classes."""
    if field.is_data or field.is_id or field.is_split or field.is_dates:
        return False
    return not field.is_free_text if field.kinds > 1 else bool(field.kinds or field.column.heading)


def _label_of_many(data: list[Field], free: list[Field]) -> Field | None:
    """It is the last column, where nothing else looks like one, or the only classes if first."""
    first, last = data[0], data[-1]
    telling = [
        f for f in free if names.stem(f.name) in names.VALUE or names.suggests_amount(f.name)
    ]
    classes = [field for field in free if field.is_classes]
    if telling:
        return telling[0] if len(telling) == 1 and (last in telling or last not in free) else None
    is_yes_or_no = last.kinds == 2 and (last.is_numeric or first.kinds > 2)
    if last in classes and (classes == [last] or is_yes_or_no):
        return last
    return first if classes == [first] and first.column.heading and not first.is_numeric else None


def _label_of_few(data: list[Field], free: list[Field]) -> Field | None:
    first, last = data[0], data[-1]
    called_value = [field for field in free if names.stem(field.name) in names.VALUE]
    telling = called_value or [f for f in free if f.is_numeric and names.suggests_amount(f.name)]
    classes = [f for f in free if f.is_classes and (f.is_numeric or f.filled >= 1.5 * f.kinds)]
    text = [field for field in free if not field.is_numeric]

    if last in text and telling and not names.coordinate_pair([field.name for field in data]):
        return None  # in `area,price,furnished`, either of the last two could be meant
    if last in classes and (last in text or last.kinds == 2):
        return last
    if text:
        if telling == [last] and first not in text:
            return last
        is_series = any(names.stem(field.name) == "year" for field in free)  # country,year,value
        is_plain = text == [first] and first in classes and not (telling or is_series)
        return first if is_plain else None
    if len(called_value) == 1:
        return called_value[0]
    if telling:
        return last if last in telling else None
    if first in classes and last not in classes:
        return first if first.kinds == 2 else None
    return last if last in free else None
