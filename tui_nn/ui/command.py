"""A command is declared once, and that feeds its keys, the footer, the palette and the help."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench

ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
LETTERS = dict(zip("hlkj", ARROWS.values(), strict=True))
STRIDES = {key.upper(): (6 * dx, 3 * dy) for key, (dx, dy) in LETTERS.items()}
DIRECTIONS = ARROWS | LETTERS | STRIDES


@dataclass(frozen=True, eq=False)
class Command:
    scope: str  # where it applies: "app", "run", or a view's name
    title: str
    keys: tuple[str, ...]
    run: Callable[[Workbench, str], object]  # is given the key, or "" from the palette
    label: str  # its keys, as shown
    control: str | None  # what a lesson must offer for it to work
    hint: str | Callable[[Workbench], str]  # its word in the footer, if it has one
    rank: int  # in the footer, the lowest come first and the highest are dropped first
    needs_key: bool
    applies: Callable[[Workbench], object]


@dataclass(frozen=True)
class Scope:
    """Makes the commands of one scope, briefly."""

    name: str

    def __call__(
        self,
        keys: str,
        title: str,
        run: Callable[[Workbench], object],
        control: str | None = None,
        hint: str | Callable[[Workbench], str] = "",
        rank: int = 50,
        when: Callable[[Workbench], object] = lambda bench: True,
    ) -> Command:
        names = tuple(keys.split())
        label = names[0] if names else ""
        return Command(
            self.name, title, names, lambda b, _: run(b), label, control, hint, rank, False, when
        )

    def by_key(
        self,
        keys: str,
        label: str,
        title: str,
        run: Callable[[Workbench, str], object],
        control: str | None = None,
        hint: str | Callable[[Workbench], str] = "",
        rank: int = 50,
        when: Callable[[Workbench], object] = lambda bench: True,
    ) -> Command:
        """One whose effect depends on which of its keys was pressed."""
        return Command(
            self.name, title, tuple(keys.split()), run, label, control, hint, rank, True, when
        )
