"""A view fills the screen between the header and the status line."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tui_nn.draw.canvas import Canvas, Span
from tui_nn.draw.look import Look

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench


class View(ABC):
    scopes: tuple[str, ...]  # of the commands that work here, the most particular first

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench

    @abstractmethod
    def draw(self, canvas: Canvas) -> Canvas:
        """Returns the part over which notices may go."""

    @abstractmethod
    def status(self) -> list[Span]:
        """The line above the footer."""

    def still_applies(self) -> bool:
        return True

    def enter(self) -> None:  # noqa: B027 (most views need neither this nor `leave`)
        pass

    def leave(self) -> None:  # noqa: B027
        pass


def draw_tabs(
    canvas: Canvas, names: Sequence[str], chosen: int, look: Look, pick: Callable[[int], object]
) -> int:
    x = 0
    for index, name in enumerate(names):
        end = canvas.text(x, 0, f" {name} ", look.selected if index == chosen else look.muted)
        canvas.part(x, 0, end - x, 1).on_click(partial(pick, index))
        x = end + 1
    return x


def window(count: int, chosen: int, size: int) -> range:
    """`size` of `count` items, with the chosen one among them."""
    first = max(0, min(chosen - (size - 1) // 2, count - size))
    return range(first, min(count, first + size))
