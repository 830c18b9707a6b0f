"""The small pictures beside the list of things to open."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tui_nn.draw.canvas import Canvas, Rows, Size
from tui_nn.draw.look import Look
from tui_nn.draw.plane import PlaneStyle, paint_plane
from tui_nn.draw.viewport import Camera
from tui_nn.errors import UserError
from tui_nn.live.board import Board
from tui_nn.plugins.faults import PluginError
from tui_nn.tables.options import ChooseColumns
from tui_nn.ui.state.background import Background

PREVIEW_BYTES = 150_000
Preview = Callable[[Canvas, Look], None]


class Previews:
    """Keeps the picture on show. Files are read in the background, so that no key waits."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._is_busy = False
        self._shown: tuple[object, Rows] = None, []

    def of_file(self, path: Path, load: Callable[[], Board]) -> Preview:
        def draw(canvas: Canvas, look: Look) -> None:
            def keep(rows: Callable[[], Rows]) -> None:
                self._is_busy, self._shown = False, (subject, rows())

            subject = load, look
            if self._shown[0] == subject:
                canvas.paste(self._shown[1])
            elif not self._is_busy:
                self._is_busy = True
                self._background.read(partial(_file_picture, path, load, canvas.size, look), keep)

        return draw

    def of_board(self, load: Callable[[], Board], summary: str = "") -> Preview:
        """A preset or an open board is at hand, so it is drawn at once."""

        def draw(canvas: Canvas, look: Look) -> None:
            if self._shown[0] != (load, look):
                self._shown = (load, look), _picture(load(), summary, canvas.size, look)
            canvas.paste(self._shown[1])

        return draw


def _file_picture(path: Path, load: Callable[[], Board], size: Size, look: Look) -> Rows:
    words = "Too large to preview; enter opens it."
    try:
        with suppress(OSError):
            if path.stat().st_size <= PREVIEW_BYTES:
                return _picture(load(), "", size, look)
    except ChooseColumns:
        words = "It has several columns; enter lets you choose."
    except UserError as error:
        words = str(error)
    canvas = Canvas(*size, look.text)
    canvas.paragraph(0, words, look.muted)
    return canvas.rows


def _picture(board: Board, summary: str, size: Size, look: Look) -> Rows:
    run, canvas = board.run, Canvas(*size, look.text)
    viewport = Camera.on(run.data).viewport(canvas.width, canvas.height - 1)
    style = PlaneStyle(shaded=run.epoch > 0 and run.is_light)
    with suppress(PluginError):
        canvas.paste(paint_plane(run.model, viewport, look, style))
    facts = f"{len(run.data)} points"
    if run.epoch:
        facts += f", at epoch {run.epoch}"
    canvas.text(0, canvas.height - 1, summary or facts, look.muted)
    return canvas.rows
