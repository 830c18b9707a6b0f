"""A list or a table with a cursor. All of them take the same keys, the wheel and a click."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from tui_nn.app.keymap import DIRECTIONS, Method, command
from tui_nn.draw.canvas import Canvas, Pen, Span, shorten
from tui_nn.draw.theme import Theme

PAGE = 10
DIALOG_KEYS = {"up": -1, "down": 1, "pageup": -PAGE, "pagedown": PAGE}  # letters are typed there
LIST_KEYS = {**DIALOG_KEYS, "k": -1, "j": 1, "K": -3, "J": 3}
LONGEST_NAME = 44


def list_command(title: str, hint: str, also: str = "", **how: Any) -> Callable[[Method], Method]:
    """Declare the method that moves a list's cursor. It is given the key."""
    return command(" ".join([*LIST_KEYS, also]), title, label="↑↓", hint=hint, **how)


def step_for(key: str) -> int:
    """Where the items also stand side by side, left and right move among them too."""
    return LIST_KEYS.get(key) or DIRECTIONS[key][0]


def moved(place: int, step: int, count: int, wraps: bool = False) -> int:
    """A long step stops at the end. In a list that wraps, a single one goes round."""
    if wraps and abs(step) == 1:
        return (place + step) % max(count, 1)
    return max(min(place + step, count - 1), 0)


def window(count: int, chosen: int, size: int) -> range:
    """Pick `size` of `count` items, with the chosen one near their middle."""
    first = max(0, min(chosen - (size - 1) // 2, count - size))
    return range(first, min(count, first + size))


def list_lines(
    canvas: Canvas,
    theme: Theme,
    count: int,
    chosen: int,
    choose: Callable[[int], object],
    click: Callable[[int], object] | None = None,
) -> Iterator[tuple[int, Canvas]]:
    """Yield each item that is in view, with its line. A click chooses it, unless told otherwise."""
    shown = window(count, chosen, canvas.height)
    canvas.on_mouse(wheel=lambda direction: choose(moved(chosen, -direction, count)))
    for y, index in enumerate(shown):
        line = canvas.part(0, y, height=1)
        line.on_click(partial(click or choose, index))
        yield index, line
    draw_scrollbar(canvas, shown, count, theme)


def draw_scrollbar(canvas: Canvas, shown: range, count: int, theme: Theme) -> None:
    """Along the right edge, mark which part of a longer list is in view."""
    if len(shown) < count:
        length = max(1, canvas.height * len(shown) // count)
        top = round((canvas.height - length) * shown.start / (count - len(shown)))
        for y in range(top, top + length):
            canvas.text(canvas.width - 1, y, "┃", theme.muted)


class TableColumn(NamedTuple):
    """A column of figures, which are flush right."""

    heading: str
    width: int
    pen: Pen  # of the heading


class TableRow(NamedTuple):
    """A name, and a cell for each column."""

    name: Span
    cells: Sequence[Span]
    leads: bool = False


def star(theme: Theme) -> str:
    return "*" if theme.ascii_only else "★"


def room_for_names(width: int, columns: Sequence[TableColumn]) -> int:
    return min(width - sum(column.width for column in columns), LONGEST_NAME) - 2


def draw_table(
    canvas: Canvas,
    theme: Theme,
    columns: Sequence[TableColumn],
    rows: Sequence[TableRow],
    chosen: int | None,
    choose: Callable[[int], object],
    corner: str = "",
) -> None:
    """Draw the headings, and the rows beneath. The `corner` stands above the names."""
    name_width = room_for_names(canvas.width, columns)
    ends = [2 + name_width + end for end in accumulate(column.width for column in columns)]
    for end, column in zip(ends, columns, strict=True):
        canvas.text_before(end, 0, column.heading, column.pen)
    canvas.text(2, 0, corner, theme.muted)
    for index, line in list_lines(canvas.part(0, 1), theme, len(rows), chosen or 0, choose):
        (name, name_pen), cells, leads = rows[index]
        line.text(0, 0, "▶" if index == chosen else " ", theme.accent)
        line.text(1, 0, star(theme) if leads else " ", theme.good)
        line.text(2, 0, shorten(name, name_width), name_pen._replace(bold=leads or name_pen.bold))
        for end, (text, pen) in zip(ends, cells, strict=True):
            line.text_before(end, 0, text, pen._replace(bold=leads or pen.bold))
