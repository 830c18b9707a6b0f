"""What the app is started with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tui_nn.app.board import Board
from tui_nn.app.feature import Feature
from tui_nn.app.resuming import EmptyDisk
from tui_nn.app.state_folder import Preferences
from tui_nn.runs.snapshot import Subject


@dataclass(eq=False, repr=False)
class Launch:
    """A verb fills in what was asked for, and whoever runs the app adds its surroundings."""

    boards: list[Board]
    subject: Subject | None = None  # to show throughout, in place of the boards
    home: type[Any] | None = None  # the first view, if that is not the usual one
    extensions: list[Callable[..., Any]] = field(default_factory=list)  # besides the features'
    openings: list[Callable[..., object]] = field(default_factory=list)  # each is given the Context
    speed: float | None = None
    fps: float | None = None
    max_bandwidth: float | None = None
    ascii_only: bool = False
    record: str | None = None
    shows_keys: bool = False
    is_resumed: bool = False  # the boards are in the state folder already
    without_screen: Callable[[], int] | None = None  # what to do instead, if there is no terminal
    is_served: bool = False  # to a guest, who has no command line

    features: Sequence[Feature] = ()
    preferences: Preferences = field(default_factory=Preferences)
    disk: EmptyDisk = field(default_factory=EmptyDisk)  # the live app makes it the real one
    autosave_problem: str = ""  # why the boards are not being kept, if they are not
    is_tape: bool = False  # which has no timings, and presses nothing by accident
    is_filmed: bool = False  # by a tape, or by asciinema
