"""Undo, the worker and saved runs hold an edited version of a large table as a small patch."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data import edits
from tui_nn.data.dataset import Dataset

LARGE = 1_000_000  # numbers in all the rows: 8 MB in memory, and 10 to 20 MB as text
_ROWS_AT_ONCE = 4096


def is_large(data: Dataset) -> bool:
    return data.rows.size > LARGE


class Patch(NamedTuple):
    """How a version of a large table differs from the table. Rows are counted after removal."""

    empty: Dataset  # the version with no rows: its name, classes, inputs and spreads
    removed: Ints
    relabelled: Ints
    labels: Floats  # of the relabelled rows
    switched: Ints  # from training to test, or back

    @classmethod
    def between(cls, table: Dataset | None, version: Dataset) -> "Patch | None":
        """Return None if the version is small, or has rows that the table lacks."""
        if table is None or table.lines is None or version.lines is None or not is_large(version):
            return None
        is_kept = np.isin(table.lines, version.lines)
        kept = np.flatnonzero(is_kept)
        if not _has_rows_of(table, kept, version):
            return None
        relabelled = np.flatnonzero(table.labels[kept] != version.labels)
        return cls(
            empty=version.take(kept[:0]),
            removed=np.flatnonzero(~is_kept),
            relabelled=relabelled,
            labels=version.labels[relabelled],
            switched=np.flatnonzero(table.test[kept] != version.test),
        )

    @property
    def rows_changed(self) -> int:
        return len(self.removed) + len(self.relabelled) + len(self.switched)

    def applied_to(self, table: Dataset) -> Dataset:
        """Make the version again. It shares whichever of the table's arrays it can."""
        kept = edits.remove(table, self.removed) if len(self.removed) else table
        labels, test = kept.labels.copy(), kept.test.copy()
        labels[self.relabelled] = self.labels
        test[self.switched] = ~test[self.switched]
        rows, values = kept.rows, kept.table_values
        if self.empty.inputs != table.inputs:  # another split has other fills for the gaps
            rows = self.empty.inputs.as_rows(values)
        return replace(
            self.empty,
            rows=rows,
            values=None if rows is values else values,
            labels=labels,
            test=test,
            lines=kept.lines,
            ids=kept.ids,
            keys=kept.keys,
        )


def _has_rows_of(table: Dataset, kept: Ints, version: Dataset) -> bool:
    """Say whether these rows of the table are the version's, but for their labels and split."""
    if len(kept) != len(version):
        return False
    for part in ("table_values", "lines", "ids", "keys"):
        ours, theirs = getattr(table, part), getattr(version, part)
        if ours is theirs:
            continue
        if ours is None or theirs is None:
            return False
        for start in range(0, len(kept), _ROWS_AT_ONCE):  # so as to make no large copy
            block = slice(start, start + _ROWS_AT_ONCE)
            if not np.array_equal(ours[kept[block]], theirs[block], equal_nan=part != "ids"):
                return False
    return True
