"""The Textual app that shows the class screen, and keeps looking at the folder."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from tui_nn.app.background import Background
from tui_nn.app.commands.terminal import OWN_THEME, scheme_of
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError
from tui_nn.features.classroom.screen import ClassScreen
from tui_nn.features.lessons.hand_in import Collected, Collector
from tui_nn.terminal.app import Display, FrugalApp
from tui_nn.terminal.events import Event, Key

POLL_SECONDS = 0.5
POLLING_SHARE = 0.1  # of the time, at most, however full or slow the folder


class ClassApp(FrugalApp):
    """Reads the folder on a thread, and draws only after a key or a change."""

    TITLE = "tui-nn class"

    def __init__(self, collector: Collector, display: Display, theme_name: str | None) -> None:
        super().__init__(display)
        scheme = scheme_of(self.available_themes.get(theme_name or "", OWN_THEME))
        theme = Theme(display.depth, display.ascii_only, scheme)
        self._collector = collector
        self._class = ClassScreen(str(collector.folder), theme, self.exit)
        self._class.update(collector.collect())
        self._background = Background(self.call_later, is_inline=False)

    def on_mount(self) -> None:
        self._poll()

    def handle(self, event: Event) -> None:
        if event == Key("ctrl+l"):
            self.forget_screen()
        elif event == Key("ctrl+z"):
            self.suspend_job()
        else:
            self._class.handle(event)
            self.call_later(self._draw)

    def _poll(self) -> None:
        self._background.read(self._collector.collect, partial(self._take, time.monotonic()))

    def _take(self, started: float, result: Callable[[], Collected]) -> None:
        try:
            is_news = self._class.update(result())
        except UserError as error:
            is_news = self._class.complain(str(error))
        if is_news:
            self._draw()
        rest = max(POLL_SECONDS, (time.monotonic() - started) / POLLING_SHARE)
        asyncio.get_running_loop().call_later(min(rest, 10), self._poll)

    def _draw(self) -> None:
        if self.is_measured:
            self.show_cells(self._class.draw().rows, [])
