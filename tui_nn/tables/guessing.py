"""Untyped text has its type guessed, a column at a time."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data import names
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.tables import spellings
from tui_nn.tables.gaps import Markers
from tui_nn.tables.spellings import Exact, is_gap, looks_numeric, to_number, unit
from tui_nn.tables.table import Cells, Column, Fault, Kind, level_column, number_column

NOT_A_NUMBER = "is not a number; correct it, leave it empty, or list it with --missing"
MOST_CATEGORIES = 5 * MAX_CLASSES
_SAMPLE_CELLS = 100


def guess_column(cells: Cells, heading: str, decimal: str, markers: Markers) -> Column:
    """A column that is mostly numbers is one of numbers, so that a typo does not change it."""
    sample = _sample(cells, markers)
    if sample and 2 * spellings.count_numbers(sample) >= len(sample):
        column = read_numbers(cells, decimal, markers)
        if not _holds_classes(column, heading):
            return replace(column, is_guessed=True)
    is_declared = heading.endswith(names.CLASSES_SUFFIX)
    return replace(_words(cells, markers, ignores_case=not is_declared), is_guessed=True)


def _sample(cells: Cells, markers: Markers) -> list[str]:
    def filled(texts: Sequence[str]) -> list[str]:
        present = (t for t in texts if not is_gap(t) and t.lower() not in markers.among_numbers)
        return list(islice(present, _SAMPLE_CELLS))

    first = filled(cells.take(np.arange(min(len(cells), 3 * _SAMPLE_CELLS))).tolist())
    return first if 4 * len(first) >= _SAMPLE_CELLS else filled(cells.tolist())


def _holds_classes(column: Column, heading: str) -> bool:
    """Among a few numbers, a word that repeats is a class (1, 2, other); a lone one is a typo."""
    is_declared = heading.endswith(names.CLASSES_SUFFIX)
    if not (column.faults and (is_declared or column.faults[0].problem == NOT_A_NUMBER)):
        return False
    words = Counter(column.cells.take(np.flatnonzero(column.faults[0].rows)).tolist())
    is_meant = max(words.values()) > 1 or is_declared
    return is_meant and sum(not is_gap(text) for text in column.cells.distinct[0]) <= MAX_CLASSES


def read_numbers(cells: Cells, decimal: str, markers: Markers) -> Column:
    """Read text as numbers. `decimal` is the table's mark, or nothing if that is unknown."""
    if decimal != "," and (values := cells.plain_numbers()) is not None:
        others = cells.take(np.flatnonzero(np.isnan(values))).distinct[0]
        if all(text.lower() in markers.among_numbers for text in others):
            return number_column(values, cells)

    texts, places = cells.distinct
    filled = [text for text in texts if text.lower() not in markers.among_numbers]
    amounts = list(filter(looks_numeric, filled))
    number_of, doubtful = _only_reading(amounts, decimal)
    advice = f"write numbers like 1234{decimal or '.'}5, with no mark between thousands"
    problems = {
        NOT_A_NUMBER: set(filled) - set(amounts),
        "is not in the unit of the others; convert it": _in_odd_units(amounts),
        f"has an ambiguous or extra mark; {advice}": doubtful,
    }
    faults = [
        Fault(np.array([text in bad for text in texts])[places], problem)
        for problem, bad in problems.items()
        if bad
    ]
    numbers: Floats = np.array([number_of.get(text, math.nan) for text in texts], dtype=float)
    column = number_column(numbers[places], cells, faults)
    return replace(column, is_amount=any(map(unit, amounts[:20])))


def _only_reading(texts: list[str], decimal: str) -> tuple[dict[str, float | None], set[str]]:
    """Read the texts with the decimal mark that suits them all, and list any that stay in doubt."""

    def read(mark: str) -> dict[str, float | None]:
        return {t: float(t) if isinstance(t, Exact) else to_number(t, mark) for t in texts}

    first = read(decimal or ".")
    if decimal and None not in first.values():
        return first, set()
    both = first, read("." if decimal == "," else ",")
    if readings := [reading for reading in both if None not in reading.values()]:
        return readings[0], {text for text in texts if readings[0][text] != readings[-1][text]}
    return first, {text for text in texts if first[text] is None}


def _in_odd_units(texts: list[str]) -> set[str]:
    """A column may not mix currencies, or percentages with plain numbers."""
    unit_of = {text: unit(text) for text in texts if text != "0"}
    units = Counter(unit_of.values())
    if len(units.keys() - {""}) <= 1 and not ("%" in units and "" in units):
        return set()
    rarest = min(units, key=lambda sign: units[sign])
    return {text for text, sign in unit_of.items() if sign == rarest}


def _words(cells: Cells, markers: Markers, ignores_case: bool) -> Column:
    """Cat and cat go by the commoner spelling, and short codes such as Aa and AA stay apart."""
    texts, places = cells.distinct
    gaps = markers.among_words
    level_of = [None if text.lower() in gaps else text for text in texts]
    if len(texts) <= MOST_CATEGORIES:
        spelling_of: dict[str, str] = {}
        for at in np.argsort(-np.bincount(places), kind="stable").tolist():
            if level_of[at] is not None:
                name = spellings.to_name(texts[at])
                is_code = len(name) <= 2 or not ignores_case
                level_of[at] = name if is_code else spelling_of.setdefault(name.casefold(), name)
    return text_column(cells, level_of)


def text_column(cells: Cells, level_of: Sequence[object]) -> Column:
    """Text is categories if it has a few values that repeat, unless those are dates."""
    column = level_column(Kind.TEXT, cells, level_of)
    kinds, first = len(column.levels), [str(level) for level in column.levels[:50]]
    if 2 * sum(map(spellings.looks_like_date, first)) > len(first):
        return replace(column, kind=Kind.DATES)
    repeats = kinds == 2 or kinds < np.count_nonzero(~np.isnan(column.values))
    return replace(column, kind=Kind.CATEGORIES) if repeats and kinds <= MOST_CATEGORIES else column
