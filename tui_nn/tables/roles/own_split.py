"""A column with which a table marks its own test rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Bools
from tui_nn.data import names
from tui_nn.data.splits import USUAL_TEST_FRACTION
from tui_nn.errors import UserError
from tui_nn.tables.cells import quoted
from tui_nn.tables.options import advice
from tui_nn.tables.table import Column, Fault, Kind, Table
from tui_nn.tables.types.refusals import refusal

TRAIN, TEST, VALIDATION = "train", "test", "validation"
_ROLES = {
    **dict.fromkeys(["train", "training", "tr"], TRAIN),
    **dict.fromkeys(["test", "testing", "te", "holdout", "eval", "evaluation"], TEST),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev"], VALIDATION),
}
_YES, _NO = ("true", "t", "yes", "1", "1.0"), ("false", "f", "no", "0", "0.0")
_ROLES_BY_NAME = {  # of columns that say yes or no
    "is test": dict.fromkeys(_YES, TEST) | dict.fromkeys(_NO, TRAIN),
    "is train": dict.fromkeys(_YES, TRAIN) | dict.fromkeys(_NO, TEST),
    "train": dict.fromkeys(_YES[:2], TRAIN) | dict.fromkeys(_NO[:2], TEST),
}
_OVERRIDE = advice("test-fraction", USUAL_TEST_FRACTION)


class OwnSplit(NamedTuple):
    """The rows that a table holds out."""

    column: str
    test: Bools
    trains_on_validation: bool


def marks_split(column: Column) -> bool:
    """It does if it says little but train and test, or is called `split` and says either."""
    may_be = column.kind is Kind.CATEGORIES or names.words(column.name) in _ROLES_BY_NAME
    is_label = names.is_marked(column.raw.heading or "") or names.stem(column.name) in names.LABEL
    if is_label or not may_be:
        return False
    roles = _roles(column)[~np.isnan(column.values)]
    if names.key(column.name) == names.SPLIT:
        return TRAIN in roles or TEST in roles
    is_nearly_all = np.count_nonzero(roles) >= 0.9 * len(roles)  # the others will be refused
    return bool(is_nearly_all and TRAIN in roles and (TEST in roles or VALIDATION in roles))


def read_split(table: Table, column: Column, used: Bools) -> OwnSplit:
    """Read the mark of each used row. Validation rows are tested on only if no others are."""
    roles = _roles(column)
    if (is_unclear := used & (roles == "")).any():
        fault = Fault(is_unclear, "is neither train nor test")
        raise refusal(table.layout, column.raw, fault, _OVERRIDE)
    roles = roles[used]
    if TRAIN not in roles:
        raise UserError(
            f"{quoted(column.name)} in {table.name} marks no row for training; "
            f"mark some as train, or {_OVERRIDE}."
        )
    if TEST not in roles:
        return OwnSplit(column.name, roles == VALIDATION, False)
    return OwnSplit(column.name, roles == TEST, VALIDATION in roles)


def _roles(column: Column) -> NDArray[np.str_]:
    role_of = _ROLES | _ROLES_BY_NAME.get(names.words(column.name), {})
    cells, places = column.raw.cells.distinct
    return np.array([role_of.get(str(cell).strip().lower(), "") for cell in cells])[places]
