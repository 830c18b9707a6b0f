"""Which column is the label, where custom leaves no doubt of it, and which to suggest otherwise."""

from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.data.inputs import Input
from tui_nn.tables.roles.rules import Role, holds_classes, is_called_label, usual_roles
from tui_nn.tables.table import Column, Kind, Rule, Table, first_rule, otherwise

SAMPLE, MOST_PREDICTORS = 1000, 200  # rows, and columns
FEWEST_ROWS = 30  # with fewer, a column may fit the label by chance
NARROW = 3  # columns, among which the label can be told by its place
_RARE = 0.15  # of the rows; a flag that is raised less often may only note an exception
_MOSTLY = 0.8  # of the rows


def may_be_label(column: Column, rule: Rule[Role]) -> bool:
    """Say whether it holds varying numbers or classes, and has no other job."""
    varies = column.variety > 1 or bool(column.faults)
    is_free = rule.outcome not in (Role.ID, Role.SPLIT)
    return varies and is_free and (column.is_numeric or holds_classes(column))


def label_choices(table: Table, taken: Sequence[Column] = ()) -> list[Column]:
    """List the columns that can be the label, with those first that custom and the data favour."""
    roles = usual_roles(table)
    inputs = [column for column in roles if roles[column].outcome is Role.INPUT]
    labels = [c for c in roles if may_be_label(c, roles[c]) and inputs not in ([], [c])]
    labels = [column for column in labels if column not in taken] or labels
    varied = [column for column in labels if not column.counts_up] or labels

    def likelihood(column: Column) -> float:
        is_telling = names.stem(column.name) in names.VALUE or names.suggests_amount(column.name)
        is_classes = holds_classes(column)
        custom = 0.0
        if is_called_label(column):
            custom += 2
        if is_telling:
            custom += 0.55
        if column is varied[-1]:
            custom += 0.4
        elif column is varied[0] and is_classes:
            custom += 0.2
        if not custom:
            return -0.5 if is_classes else -1
        if column.variety == 2:
            custom += 0.1
        return custom + predictability(column, inputs)

    return sorted(labels, key=likelihood)[::-1]  # in a tie, the later comes first


def predictability(label: Column, inputs: Sequence[Column]) -> float:
    """Return the R² of a ridge regression from the other columns, on rows that it has not seen."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(label.values)))[:SAMPLE]
    others = [c for c in inputs if c is not label and not c.counts_up][:MOST_PREDICTORS]
    if len(rows) < FEWEST_ROWS or not others:
        return 0.0
    given = np.hstack([_standardized(column, rows) for column in others])[:, : 2 * MOST_PREDICTORS]
    wanted, half = _standardized(label, rows), 2 * len(rows) // 3
    known = given[:half]
    ridge = known.T @ known + 10 * np.eye(known.shape[1])
    errors = given[half:] @ np.linalg.solve(ridge, known.T @ wanted[:half]) - wanted[half:]
    return max(1 - float(np.square(errors).sum() / (np.square(wanted[half:]).sum() or 1)), 0.0)


def _standardized(column: Column, rows: Ints) -> Floats:
    words = column.categories.names if column.has_words and column.categories else None
    values = column.values[rows]
    numbers = Input(column.name, words).fitted(values, is_wide=True).encoded(values)
    numbers = numbers - numbers.mean(axis=0)
    return numbers if words else np.asarray(numbers / (numbers.std() or 1))


class Candidates:
    """The columns of numbers or classes, of which those that are no inputs already are `free`."""

    def __init__(
        self, roles: dict[Column, Rule[Role]], taken: Sequence[Column], up: Column | None
    ) -> None:
        data = [c for c in roles if may_be_label(c, roles[c]) or c in taken]
        varied = [column for column in data if not column.counts_up or column in taken]
        self.data = varied if len(varied) >= NARROW else data
        self.free = [column for column in self.data if column not in taken]
        self.others = {column: roles[column] for column in roles if column not in data}
        self.inputs = [column for column in roles if roles[column].outcome is Role.INPUT]
        self.up = up  # the column called y, if it was taken for an input by its name alone
        self.has_taken = bool(taken)

        self.classes = list(filter(holds_classes, self.free))
        self.words = [column for column in self.free if not column.is_numeric]
        self.values = [c for c in self.free if names.stem(c.name) in names.VALUE]
        self.amounts = [c for c in self.free if c.is_numeric and names.suggests_amount(c.name)]
        self.telling = list(dict.fromkeys(self.values + self.amounts))

    @property
    def first(self) -> Column:
        return self.data[0]

    @property
    def last(self) -> Column:
        return self.data[-1]


def _y_may_be_a_flag(table: Candidates) -> bool:
    """In `x,x2,y`, a last column of 0 and 1 may be the label."""
    return table.up is table.last and table.last.variety == 2 and not table.classes


def _has_spoilt_label(table: Candidates) -> bool:
    is_bare = len(table.data) < NARROW and not table.has_taken
    return is_bare and any(is_spoilt_label(c, rule) for c, rule in table.others.items())


def is_spoilt_label(column: Column, rule: Rule[Role]) -> bool:
    """It may have been meant as the label, but is empty or constant, or has too many classes."""
    if rule.outcome in (Role.ID, Role.SPLIT) or column.kind in (Kind.DATES, Kind.TIMES):
        return False
    if column.variety <= 1:
        return bool(column.variety or column.raw.heading)
    return (
        column.has_words and column.variety > MAX_CLASSES and column.filled >= 1.5 * column.variety
    )


def _has_one_left(table: Candidates) -> bool:
    has_dates = any(column.kind is Kind.DATES for column in table.others)
    has_inputs = len(table.data) > 1 or has_dates or len(table.inputs) > 1
    return len(table.free) == 1 and has_inputs


def _repeats(column: Column) -> bool:
    return column.is_numeric or column.filled >= 1.5 * column.variety


def _ends_in_plain_classes(table: Candidates) -> bool:
    """In `area,price,furnished`, either of the last two could be meant."""
    last, is_a_place = table.last, names.coordinate_pair([column.name for column in table.data])
    if last not in table.classes or not _repeats(last):
        return False
    return last.variety == 2 if last.is_numeric else bool(is_a_place or not table.telling)


def _starts_with_the_only_words(table: Candidates) -> bool:
    is_series = any(names.stem(column.name) == "year" for column in table.free)  # country,year,gdp
    is_plain = table.words == [table.first] and not (table.telling or is_series)
    return is_plain and table.first in table.classes and _repeats(table.first)


def _is_plain_numbers(table: Candidates) -> bool:
    return not (table.words or table.telling)


def _starts_with_classes(table: Candidates) -> bool:
    return (
        _is_plain_numbers(table)
        and table.first in table.classes
        and table.last not in table.classes
    )


def _has_one_telling_name(table: Candidates) -> bool:
    return len(table.telling) == 1 and (table.last in table.telling or table.last not in table.free)


def _ends_in_a_mere_flag(table: Candidates) -> bool:
    """A flag that is seldom raised is no likelier than a first column that is told as well."""
    first, last = table.first, table.last
    if (
        last.variety != 2
        or first not in table.free
        or first in table.classes
        or not first.raw.heading
    ):
        return False
    share = np.count_nonzero(last.values == last.distinct[0]) / last.filled
    if _RARE < share < 1 - _RARE:
        return False
    return predictability(last, table.inputs) < predictability(first, table.inputs) + 0.05


def _ends_in_classes(table: Candidates) -> bool:
    is_yes_or_no = table.last.variety == 2 and (table.last.is_numeric or table.first.variety > 2)
    return table.last in table.classes and (table.classes == [table.last] or is_yes_or_no)


def _starts_with_the_only_classes(table: Candidates) -> bool:
    first = table.first
    return table.classes == [first] and bool(first.raw.heading) and not first.is_numeric


Pick = Callable[[Candidates], Column] | None  # with none, the user is asked
FIRST, LAST, ASK = attrgetter("first"), attrgetter("last"), None
_NO_SIGN = "no name or place marks one"

_ANY_TABLE: tuple[Rule[Pick], ...] = (
    Rule("the last could be y or the label", _y_may_be_a_flag, ASK),
    Rule("the likeliest cannot be learnt", _has_spoilt_label, ASK),
    Rule("the only column left", _has_one_left, lambda table: table.free[0]),
    Rule(_NO_SIGN, lambda table: len(table.free) == 1, ASK),
)
NARROW_RULES: tuple[Rule[Pick], ...] = (
    *_ANY_TABLE,
    Rule("last, with classes", _ends_in_plain_classes, LAST),
    Rule("its name hints so", lambda t: len(t.values) == 1 and not t.words, lambda t: t.values[0]),
    Rule(
        "last, and so named",
        lambda t: t.last in t.telling and t.first not in t.words,
        LAST,
    ),
    Rule("first, the only words", _starts_with_the_only_words, FIRST),
    Rule("first, two numbers", lambda t: _starts_with_classes(t) and t.first.variety == 2, FIRST),
    Rule("the first is as likely as the last", _starts_with_classes, ASK),
    Rule("the last column", lambda t: _is_plain_numbers(t) and t.last in t.free, LAST),
    Rule(_NO_SIGN, otherwise, ASK),
)
WIDE_RULES: tuple[Rule[Pick], ...] = (
    *_ANY_TABLE,
    Rule("last, and so named", _has_one_telling_name, lambda table: table.telling[0]),
    Rule("a name hints at another than the last", lambda table: table.telling, ASK),
    Rule("the first is as likely as the last", _ends_in_a_mere_flag, ASK),
    Rule("last, with classes", _ends_in_classes, LAST),
    Rule("first, the only classes", _starts_with_the_only_classes, FIRST),
    Rule(_NO_SIGN, otherwise, ASK),
)


def label_beside_picture(roles: dict[Column, Rule[Role]]) -> Column | None:
    """It comes before the pixels or after them. The other end is a mostly blank corner."""
    columns = [c for c in roles if roles[c].outcome not in (Role.ID, Role.SPLIT)]
    ends = [c for c in (*columns[:1], *columns[-1:]) if holds_classes(c)]
    ends = [c for c in ends if c.has_words or np.mean(c.values == c.distinct[0]) < _MOSTLY]
    return ends[0] if len(ends) == 1 else None


def guess_label(table: Candidates) -> tuple[Column | None, str]:
    """Return the label and the reason for it, or else no column and the reason for the doubt."""
    if not table.free:
        return None, _NO_SIGN
    why, _, pick = first_rule(NARROW_RULES if len(table.data) <= NARROW else WIDE_RULES, table)
    return (pick(table) if pick else None), why
