"""What a column's name says about its job."""

import re
from collections.abc import Sequence

LABEL = frozenset(
    {"label", "labels", "class", "classes", "target", "species", "cluster", "outcome"}
    | {"survived", "diagnosis"}
)
VALUE = frozenset({"value", "z", "y", "output", "response", "result"})  # weaker hints of a label
REGRESSION_SUFFIX = " (regression)"  # marks numbers as values, however often they repeat
CLASSES_SUFFIX = " (classes)"  # marks them as classes, however seldom
CATEGORIES_SUFFIX = " (categories)"  # marks an input's cells as words, exactly as they are
GROUPS_SUFFIX = " (groups)"  # marks the column that tells the subjects apart
SPLIT = "split"  # a column that marks the test points

# Amounts that people often predict, though each can be an input too.
_AMOUNT = re.compile(
    r"\b(price|salary|sales|profit|revenue|cost|charges|spend|rent|tip|score|marks|mpg|population)"
    r"s?\b"
)
_PAIRS = (("x", "y"), ("x1", "x2"), ("lon", "lat"), ("lng", "lat"), ("longitude", "latitude"))
_KNOWN = LABEL | VALUE | {"category"} | {name for pair in _PAIRS for name in pair}
_ID = re.compile(  # N and NO are not here, since they are nitrogen and its oxide
    r"|#|nr|no\.|(s|sl|sr|serial)\W*no\.?|idx|index|obs|row.?(n\w+|id)?|unnamed: \d+|(.*[ .])?id"
)
_SUBJECT = re.compile(
    r"u?subjid|pid|mrn|(subj(ect)?|patient|participant|respondent|person|individual|user|customer|client"
    r"|student|player|speaker|animal)\W*(id|no|nr|nbr|num|number|code|name)?\W*"
)
_X_AS_A_WORD = re.compile(r"(?<![a-z])x")


def key(name: str) -> str:
    """A name without its letter case, stray spaces, and any single quotes around it."""
    return re.sub(r"^'(.*)'$", r"\1", " ".join(name.casefold().split()))


def find(name: str, headings: Sequence[str]) -> int | None:
    """Find a column by its exact name or, failing that, in any letter case."""
    bare = re.sub(r" \(\d+\)$", "", name)  # beside a column t, the column T is called T (2)
    exact = [unmarked(heading) for heading in headings]
    for wanted, among in (unmarked(name), exact), (key(unmarked(name)), list(map(key, exact))):
        if wanted in among:
            return among.index(wanted)
    return (
        exact.index(bare) if bare in exact and key(bare) in map(key, set(exact) - {bare}) else None
    )


def stem(name: str) -> str:
    """The key without its unit: `X (cm)` gives `x`."""
    return key(re.split(r"[(\[]", name)[0] or name)


def count_known(names: Sequence[str]) -> int:
    return sum(stem(name) in _KNOWN for name in names)


def suggests_id(name: str) -> bool:
    return _ID.fullmatch(words(name)) is not None


def is_called_id(name: str) -> bool:
    return re.fullmatch(r"(.*[ .])?id", words(name)) is not None


def suggests_date(name: str) -> bool:
    return re.fullmatch(r"date( ?time)?|time ?stamp", words(name)) is not None


def suggests_subjects(name: str) -> bool:
    return _SUBJECT.fullmatch(words(name)) is not None


def suggests_code(name: str) -> bool:
    return re.fullmatch(r"(.* )?(no|nr|num|number|code|key|phone)\.?", words(name)) is not None


def suggests_time(name: str) -> bool:
    return stem(name) in ("year", "month", "week", "day", "hour", "time", "t", "age")


def suggests_amount(name: str) -> bool:
    return _AMOUNT.search(words(name)) is not None


def is_marked(name: str) -> bool:
    return name.endswith((REGRESSION_SUFFIX, CLASSES_SUFFIX))


def unmarked(name: str) -> str:
    for suffix in (REGRESSION_SUFFIX, CLASSES_SUFFIX, CATEGORIES_SUFFIX, GROUPS_SUFFIX):
        name = name.removesuffix(suffix)
    return name


def words(name: str) -> str:
    """`SalePrice` and `sale_price` both give `sale price`."""
    return key(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name))


def coordinate_pair(names: Sequence[str]) -> tuple[str, str] | None:
    """Two names that go together as x and y, such as `lon` and `lat`, or `pos_x` and `pos_y`."""
    by_stem = {stem(words(name)): name for name in names}
    if len(by_stem) < len(names):  # with two columns called x, neither is the plain choice
        return None
    twins = [(x, y) for x in by_stem if (y := _X_AS_A_WORD.sub("y", x, 1)) != x and y in by_stem]
    for x, y in (*_PAIRS, *(twins if len(twins) == 1 else ())):
        if x in by_stem and y in by_stem and not (x == "x1" and "x3" in by_stem):
            return by_stem[x], by_stem[y]
    return None
