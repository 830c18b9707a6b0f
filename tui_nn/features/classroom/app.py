"""The Textual app that shows the class screen, and keeps looking at the folder."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from tui_nn.app.background import Background
from tui_nn.app.commands.terminal import OWN_THEME, scheme_of
from tui_nn.app.state_folder import Preferences, state_folder
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError
from tui_nn.features.classroom.screen import ClassScreen
from tui_nn.features.lessons.hand_in import Collected, Collector
from tui_nn.terminal import environment
from tui_nn.terminal.app import Display, FrugalApp
from tui_nn.terminal.events import Event, Key

POLL_SECONDS = 0.5
POLLING_SHARE = 0.1  # of the time, at most, however full or slow the folder


class ClassApp(FrugalApp):
    """Reads the folder on a thread, and draws only after a key or a change."""

    TITLE = "tui-nn class"

    def __init__(
        self,
        collector: Collector,
        ascii_only: bool,
        screen: Callable[[str, Theme, Callable[[], object]], ClassScreen] = ClassScreen,
    ) -> None:
        display = Display(environment.colour_depth(), ascii_only or not environment.speaks_utf8())
        super().__init__(display)
        theme_name = Preferences(state_folder() / "preferences.json").theme
        scheme = scheme_of(self.available_themes.get(theme_name or "", OWN_THEME))
        theme = Theme(display.depth, display.ascii_only, scheme)
        self._collector = collector
        self.class_screen = screen(str(collector.folder), theme, self.exit)
        self.class_screen.update(collector.collect())
        self._background = Background(self.call_later, is_inline=False)
        self._is_stale = False

    def on_mount(self) -> None:
        self._poll()

    def handle(self, event: Event) -> None:
        if event == Key("ctrl+l"):
            self.forget_screen()
        elif event == Key("ctrl+z"):
            self.suspend_job()
        else:
            self.class_screen.handle(event)
            self.draw_soon()

    def _poll(self) -> None:
        self._background.start(self._collector.collect, partial(self._take, time.monotonic()))

    def _take(self, started: float, result: Callable[[], Collected]) -> None:
        try:
            is_news = self.class_screen.update(result())
        except UserError as error:
            is_news = self.class_screen.complain(str(error))
        if is_news:
            self._draw()
        rest = max(POLL_SECONDS, (time.monotonic() - started) / POLLING_SHARE)
        asyncio.get_running_loop().call_later(min(rest, 10), self._poll)

    def draw_soon(self) -> None:
        """Draw once, after whatever else is waiting."""
        if not self._is_stale:
            self._is_stale = self.call_later(self._draw)

    def _draw(self) -> None:
        self._is_stale = False
        if self.is_measured:
            self.show_cells(self.class_screen.draw().rows, [])
