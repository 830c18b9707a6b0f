"""The roles, and two sets of rules: why a column is no input, and whether a label has classes."""

import re
from enum import StrEnum, auto

import numpy as np

from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.tables.cells import count_numbers
from tui_nn.tables.roles.splitting import marks_split
from tui_nn.tables.spellings import SIGN
from tui_nn.tables.table import Column, Kind, Rule, Table, first_rule, otherwise
from tui_nn.tables.types.kinds import LISTED

FAULTY = "bad cells"
_MOST_UNCODED = 6  # different numbers that can be classes though they are no codes


class Role(StrEnum):
    """A column's job."""

    LABEL = auto()
    INPUT = auto()
    SPLIT = auto()  # it marks the test rows
    GROUP = auto()  # it tells the subjects apart
    TIME = auto()  # it puts the rows in order, and may be an input too
    ID = auto()  # it tells the rows apart
    UNUSED = auto()


def _is_called_id(column: Column, table: Table) -> bool:
    is_called = column.raw.heading is not None and names.suggests_id(column.raw.heading)
    is_varied = column.variety > min(column.filled / 2, MAX_CLASSES)
    return is_called and is_varied and (column.is_whole or not column.is_numeric)


def _has_long_codes(column: Column, table: Table) -> bool:
    """They hardly repeat, and have a name such as `customer_no`, or none and come first."""
    is_varied = column.is_whole and column.variety >= max(0.9 * column.filled, 20)
    if not is_varied or len(table.columns) <= 3:  # among so few, it is likelier to be meant
        return False
    if column.raw.heading:
        return names.suggests_code(column.raw.heading)
    return column is table.columns[0] and column.distinct[0] >= 1000


def _hardly_repeats(column: Column, table: Table) -> bool:
    is_few = column.variety <= MAX_CLASSES or column.filled >= 5 * column.variety
    return column.has_words and not (is_few and column.variety < column.filled)


def _has_numbers_as_text(column: Column, table: Table) -> bool:
    words = column.categories.names[:MAX_CLASSES] if column.categories else ()
    return _hardly_repeats(column, table) and 2 * count_numbers(words) > len(words)


INPUT_RULES = (
    Rule("marks the test rows", lambda column, _: marks_split(column), Role.SPLIT),
    Rule("", lambda column, _: column.why == LISTED and column.variety > 1, Role.INPUT),
    Rule("the frame's index", lambda column, _: column.raw.is_index, Role.ID),
    Rule("ids", _is_called_id, Role.ID),
    Rule("ids", _has_long_codes, Role.ID),
    Rule(FAULTY, lambda column, _: column.faults, Role.UNUSED),
    Rule("empty", lambda column, _: column.variety == 0, Role.UNUSED),
    Rule("constant", lambda column, _: column.variety == 1, Role.UNUSED),
    Rule("numbers kept as text", _has_numbers_as_text, Role.UNUSED),
    Rule("free text", _hardly_repeats, Role.UNUSED),
    Rule("", otherwise, Role.INPUT),
)


def usual_roles(table: Table) -> dict[Column, Rule[Role]]:
    """Say what each column would be, were it not the label."""
    return {column: first_rule(INPUT_RULES, column, table) for column in table.columns}


def names_rows(column: Column, rule: Rule[Role]) -> bool:
    """Say whether it tells the rows apart, as an id, a name or a ticket's number does."""
    return rule.outcome is Role.ID or rule.applies in (_has_numbers_as_text, _hardly_repeats)


def is_called_label(column: Column) -> bool:
    return names.stem(column.name) in names.LABEL or names.is_marked(column.raw.heading or "")


def _is_amount(column: Column) -> bool:
    has_sign = column.categories is not None and any(map(SIGN.search, column.categories.names))
    return has_sign or (names.suggests_amount(column.name) and column.variety > 2)


def _are_codes(column: Column) -> bool:
    """0, 1, 2 need repeat only a little to be classes, as do 01, 02, 10. Ages do that by chance."""
    if not column.is_whole or column.categories is None:
        return False
    is_padded = any(re.fullmatch(r"0\d+", name) for name in column.categories.names)
    is_run = column.distinct[0] in (0, 1) and np.ptp(column.distinct) == column.variety - 1
    is_meant = is_padded or (is_called_label(column) and (is_run or column.variety <= 5))
    needed = 1.5 if is_meant or column.variety <= 5 else 3
    return bool(is_meant or is_run) and column.filled >= needed * column.variety


def _repeats_often(column: Column) -> bool:
    is_few = column.variety <= _MOST_UNCODED or is_called_label(column)
    return is_few and column.filled >= 5 * column.variety


CLASS_RULES = (  # the outcome says whether a label holds classes
    Rule("they are words", lambda column: column.has_words, True),
    Rule("they are dates", lambda column: column.kind is Kind.DATES, True),
    Rule("its source declares numbers", lambda column: column.raw.declared is Kind.NUMBERS, False),
    Rule("there are many", lambda column: column.variety > MAX_CLASSES, False),
    Rule("they are amounts", _is_amount, False),
    Rule(
        "they are two whole numbers", lambda column: column.variety == 2 and column.is_whole, True
    ),
    Rule("they are codes that repeat", _are_codes, True),
    Rule("they are few, and repeat", _repeats_often, True),
    Rule("they are no codes", otherwise, False),
)


def holds_classes(column: Column) -> bool:
    is_few = 1 < column.variety <= MAX_CLASSES and column.kind is not Kind.TEXT
    is_a_moment = column.kind in (Kind.DATES, Kind.TIMES)
    return is_few and not is_a_moment and first_rule(CLASS_RULES, column).outcome
