"""A reading in words: a notice of three lines, and the whole record as a table."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size

from tui_nn.data.inputs import as_date
from tui_nn.tables.cells import to_name
from tui_nn.tables.layout.lines import CONTINUED, OUTSIDE
from tui_nn.tables.roles.jobs import Assignment
from tui_nn.tables.table import BLANK, EMPTY_ROW, Column, Kind, Layout, Remark, Table
from tui_nn.text import count, listing, numbers_in_runs, plain

NOTICE_LINES, LINE_WIDTH = 3, 78
_UNREMARKABLE = BLANK, EMPTY_ROW, CONTINUED, OUTSIDE, "a declaration"
_EXAMPLES_WIDTH, _NAME_WIDTH = 20, 30


def notice(remarks: Sequence[Remark], pointer: str) -> str:
    """Say as many remarks as fit in brief, and then as many of those as fit in full."""
    remarks = [remark for remark in remarks if remark.brief]
    said = [remark.brief for remark in remarks]
    while len(_packed(said, pointer)) > NOTICE_LINES:
        said.pop()
    for at, remark in enumerate(remarks[: len(said)]):
        fuller = [*said[:at], remark.text, *said[at + 1 :]]
        lines = _packed(fuller, pointer)
        if len(lines) <= NOTICE_LINES and max(map(cell_len, lines)) <= LINE_WIDTH:
            said = fuller
    return "\n".join(_packed(said, pointer))


def _packed(sentences: list[str], pointer: str) -> list[str]:
    """A sentence starts a new line, unless it fits whole on the last."""
    lines: list[str] = []
    for sentence in [*(f"{plain(sentence)}." for sentence in sentences), pointer]:
        if lines and cell_len(f"{lines[-1]} {sentence}") <= LINE_WIDTH:
            lines[-1] += f" {sentence}"
        else:
            lines += textwrap.wrap(sentence, LINE_WIDTH, break_on_hyphens=False)
    return lines


def _lines_by_reason(layout: Layout) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    for line, reason in sorted(layout.passed_over.items()):
        lines.setdefault(reason, []).append(line)
    return lines


def on_passed_over(layout: Layout) -> Iterator[Remark]:
    passed = {why: ls for why, ls in _lines_by_reason(layout).items() if why not in _UNREMARKABLE}
    if passed:
        parts = [f"{numbers_in_runs('line', lines)} ({why})" for why, lines in passed.items()]
        brief = f"Passed over {count(sum(map(len, passed.values())), 'line')}"
        remedy = "--lines overrules it"
        yield Remark(f"Passed over {', '.join(parts)}", brief, remedy, is_warning=True)


def count_of_lines(layout: Layout) -> str:
    parts = [count(len(layout), "row"), *(["the header"] if layout.header_line else [])]
    if layout.passed_over:
        parts.append(f"{len(layout.passed_over)} passed over")
    return f"{count(layout.line_count, 'line')}: {listing(parts, 'and')}."


def _account_of_lines(layout: Layout) -> list[str]:
    """Count every line, under what it is."""
    counts = [(len(layout), "rows of data" if len(layout) > 1 else "row of data")]
    if layout.header_line is not None:
        counts.append((1, f"the header: line {layout.header_line}"))
    for why, lines in _lines_by_reason(layout).items():
        counts.append((len(lines), f"{why}: {numbers_in_runs('line', lines)}"))
    width = len(str(layout.line_count))
    heading = f"{layout.name} has {count(layout.line_count, 'line')}:"
    return [heading, *(f"  {number:>{width}}  {what}" for number, what in counts)]


class ColumnEntry(NamedTuple):
    """One line of the table of columns."""

    column: str
    type: str
    role: str
    gaps: str
    examples: str
    why: str

    @classmethod
    def of(cls, column: Column, job: Assignment, room: int = _EXAMPLES_WIDTH) -> "ColumnEntry":
        """`room` is the width of the examples."""
        why, gaps = reason(column, job), str(column.gaps.sum())
        return cls(column.name, column.kind, job.role, gaps, _examples(column, room), why)


HEADINGS = ColumnEntry(*ColumnEntry._fields)


def _examples(column: Column, room: int) -> str:
    """List as many different cells as fit whole."""
    if column.categories is not None:
        cells = list(column.categories.names[:room])
    else:
        first = column.raw.cells.take(np.flatnonzero(~column.gaps)[:100])
        cells = list(map(to_name, first.distinct[0]))
    lists = [", ".join(cells), *(", ".join(cells[:n]) + ", …" for n in range(4, 0, -1))]
    return next((text for text in lists if cell_len(text) <= room), cells[0] if cells else "")


def reason(column: Column, job: Assignment) -> str:
    """Give the reason for its role or, for a plain input, for its type."""
    form = column.form
    if job.why:
        return job.why
    if column.kind is Kind.DATES and column.filled:
        first, last = (as_date(end)[:10] for end in column.distinct[[0, -1]])
        return f"{first} to {last}"
    if form.codes and column.gaps.any():
        return f"{listing(map(to_name, form.codes))} is a gap"
    return f"all in {form.unit}" if form.unit else column.why


def _fitted(text: str, width: int) -> str:
    """Pad the text to this many cells, or cut it short."""
    if cell_len(text) <= width:
        return set_cell_size(text, width)
    return set_cell_size(text, width - 1) + "…"


def as_text(table: Table, jobs: Mapping[Column, Assignment], remarks: Sequence[Remark]) -> str:
    """Write the account of the lines, the table of columns, and the remarks."""
    entries = [HEADINGS, *(ColumnEntry.of(column, job) for column, job in jobs.items())]
    widths = [max(map(cell_len, cells)) for cells in zip(*entries, strict=True)]
    name, kind, role, gaps, examples, _ = widths
    name, examples = min(name, _NAME_WIDTH), min(examples, _EXAMPLES_WIDTH)
    columns = [
        f"{_fitted(e.column, name)}  {e.type:<{kind}}  {e.role:<{role}}  {e.gaps:>{gaps}}  "
        f"{_fitted(e.examples, examples)}  {e.why}"
        for e in entries
    ]
    sentences = [f"{r.text} ({r.remedy})." if r.remedy else f"{r.text}." for r in remarks]
    wrapped = [
        line
        for sentence in sentences
        for line in textwrap.wrap(
            sentence, LINE_WIDTH, subsequent_indent="  ", break_on_hyphens=False
        )
    ]
    return "\n".join(map(plain, [*_account_of_lines(table.layout), "", *columns, "", *wrapped]))
