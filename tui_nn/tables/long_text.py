"""A long file with one full row on each line is read by NumPy, with no Python for each cell."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.tables.header import COMMENT_MARKS
from tui_nn.tables.table import Cells, check_size

_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?", re.ASCII)
_COMMENT = re.compile(rf'^[ \t"]*({"|".join(COMMENT_MARKS)})', re.MULTILINE)


class NumberCells(Cells):
    """A column that was read straight into numbers. Its text is split off only if asked for."""

    def __init__(self, numbers: Floats, lines: NDArray[Any], split: Callable[..., Any]) -> None:
        self._numbers, self._lines, self._split = numbers, lines, split

    @cached_property
    def given(self) -> list[str]:
        return _stripped(self._split(self._lines, dtype=object)) if len(self) else []

    def __len__(self) -> int:
        return len(self._numbers)

    def take(self, rows: Ints) -> "NumberCells":
        return NumberCells(self._numbers[rows], self._lines[rows], self._split)

    def plain_numbers(self) -> Floats | None:
        return self._numbers.copy() if np.isfinite(self._numbers).all() else super().plain_numbers()


def regular_columns(
    name: str, body: str, separator: str, sample: Sequence[Sequence[str]]
) -> list[Cells] | None:
    """Split the rows. Give None if any line is blank, empty, a comment or of another width."""
    lines = np.array(body.rstrip("\n").split("\n"), dtype=object)
    check_size(name, rows=len(lines) // 5)
    if '"' in body and f'{separator} "' in body:  # NumPy would keep those quotes
        return None
    if lines[-1].count('"') % 2:  # and would pass over one that is left open at the end
        return None
    if any(mark[0] in body for mark in COMMENT_MARKS) and _COMMENT.search(body):
        return None
    split = partial(np.loadtxt, delimiter=separator, quotechar='"', comments=None, ndmin=1)
    likely = [float if _holds_numbers(cells) else object for cells in zip(*sample, strict=True)]
    check_size(name, cells=len(lines) * len(likely) // 5)
    for kinds in (likely, [object] * len(likely)):  # a later row may have a gap among numbers
        with suppress(ValueError):
            table: Any = split(lines, dtype=[("", kind) for kind in kinds])
            columns = [
                NumberCells(table[field], lines, partial(split, usecols=at))
                if kinds[at] is float
                else Cells(_stripped(table[field]))
                for at, field in enumerate(table.dtype.names or ())
            ]
            is_full = float in kinds or all(map(any, zip(*(c.given for c in columns), strict=True)))
            return columns if is_full and len(table) == len(lines) else None
    return None


def _holds_numbers(cells: Sequence[str]) -> bool:
    """A column of few values may hold classes, whose spelling will be wanted."""
    return len(set(cells)) > MAX_CLASSES and all(map(_PLAIN_NUMBER.fullmatch, cells))


def _stripped(texts: NDArray[Any]) -> list[str]:
    return list(map(str.strip, texts.tolist()))
