"""Opening, saving, exporting and recording from the app. Slow work is done in the background."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from tui_nn import files
from tui_nn.data.columns import ChooseColumns
from tui_nn.draw.canvas import Canvas
from tui_nn.draw.plane import PlaneStyle, paint_plane
from tui_nn.draw.viewport import Camera
from tui_nn.errors import UserError
from tui_nn.training import autosave, saved
from tui_nn.training.board import Board
from tui_nn.training.opening import Columns, Opened, open_board
from tui_nn.training.options import Changes
from tui_nn.training.presets import PRESETS
from tui_nn.ui.host import Ask, Choice, Choose

if TYPE_CHECKING:
    from tui_nn.ui.workbench import Workbench

OPENABLE = {".csv", ".tsv", ".txt", ".dat", ".data", ".arff", ".json"}
PREVIEW_BYTES = 150_000
LISTED_AT_MOST = 200


def choose_data(bench: Workbench) -> None:
    session = bench.session
    choices = []
    for number, preset in enumerate(PRESETS.values(), 1):
        preview = partial(_preview, bench, partial(_new_board, preset.name), preset.summary)
        key = str(number) if number < 10 else ""
        choices.append(Choice(preset.name, partial(session.show_preset, preset.name), key, preview))
    for board in (board for board in session.boards if board.key not in PRESETS):
        preview = partial(_preview, bench, partial(lambda same: same, board), "As you left it")
        choices.append(Choice(board.run.data.name, partial(session.show, board), "open", preview))
    if not bench.is_scripted:
        choices += _files_in(bench, "") + _earlier_work(bench)

    def for_query(query: str) -> list[Choice]:
        if "/" not in query:
            return [_file_choice(bench, query)] if _is_file(query) else []
        folder, _, start = query.rpartition("/")
        found = _files_in(bench, folder + "/", start)
        is_unlisted = _is_file(query) and all(choice.label != query for choice in found)
        return [_file_choice(bench, query)] * is_unlisted + found

    hint = "type to search, or a path"
    bench.host.open_dialog(Choose("Open", choices, hint, for_query))


def _path(name: str) -> Path:
    with suppress(RuntimeError):  # ~nobody
        return Path(name.strip()).expanduser()
    return Path(name.strip())


def _is_file(name: str) -> bool:
    with suppress(OSError, ValueError):
        return _path(name).is_file()
    return False


def _files_in(bench: Workbench, folder: str, start: str = "") -> list[Choice]:
    names = []
    with suppress(OSError, ValueError):
        paths = (p for p in _path(folder).iterdir() if p.suffix.lower() in OPENABLE)
        names = sorted(p.name for p in paths if p.name.startswith(start) and p.name[0] != ".")
    return [_file_choice(bench, folder + name) for name in names[:LISTED_AT_MOST]]


def _file_choice(bench: Workbench, name: str) -> Choice:
    path = _path(name).absolute()
    preview = partial(_preview_file, bench, path, partial(_new_board, str(path)))
    return Choice(name, partial(open_file, bench, str(path), {}, Columns()), "file", preview)


def _earlier_work(bench: Workbench) -> list[Choice]:
    def reopen(kept: autosave.Kept) -> None:
        bench.host.in_background(partial(autosave.reopen, kept), bench.session.show)

    return [
        Choice(
            f"{kept.board}, as edited",
            partial(reopen, kept),
            time.strftime("%d %b %H:%M", time.localtime(kept.modified)),
            partial(_preview_file, bench, kept.path, partial(autosave.reopen, kept)),
        )
        for kept in autosave.kept_boards()
        if kept.is_edited
    ][:LISTED_AT_MOST]


def _new_board(name: str) -> Board:
    return open_board(name, {}).board


def _preview_file(bench: Workbench, path: Path, load: Callable[[], Board], canvas: Canvas) -> None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= PREVIEW_BYTES:
            return _preview(bench, load, "", canvas)
    canvas.paragraph(0, "Too large to preview; enter opens it.", bench.look.muted)
    return None


def _preview(bench: Workbench, load: Callable[[], Board], summary: str, canvas: Canvas) -> None:
    try:
        model = load().run.model
    except ChooseColumns:
        canvas.paragraph(0, "It has several columns; enter lets you choose.", bench.look.muted)
    except UserError as error:
        canvas.paragraph(0, str(error), bench.look.muted)
    else:
        viewport = Camera.on(model.data).viewport(canvas.width, canvas.height - 1)
        canvas.paste(paint_plane(model, viewport, bench.look, PlaneStyle(shaded=False)))
        canvas.text(0, canvas.height - 1, summary or f"{len(model.data)} points", bench.look.muted)


def open_file(bench: Workbench, name: str, changes: Changes, columns: Columns) -> None:
    def read() -> Opened | ChooseColumns:
        try:
            return open_board(name, changes, columns)
        except ChooseColumns as question:
            return question

    def finish(result: Opened | ChooseColumns) -> None:
        if isinstance(result, ChooseColumns):
            choose_columns(bench, name, changes, columns, result)
        else:
            bench.session.show(result.board)
            bench.say(result.summary)

    bench.say(f"Reading {Path(name).name}…")
    bench.host.in_background(read, finish)


def choose_columns(
    bench: Workbench, name: str, changes: Changes, chosen: Columns, question: ChooseColumns
) -> None:
    """Ask for the first column that is still missing. The file is read again once all are known."""
    role = next((role for role, column in chosen._asdict().items() if column is None), None)
    if role is None:
        raise question
    candidates = [
        c for c in (question.labels if role == "label" else question.coordinates) if c not in chosen
    ]

    def pick(column: str) -> None:
        columns = chosen._replace(**{role: column})
        if columns.x and columns.y:  # the label is often plain by now
            open_file(bench, name, changes, columns)
        else:
            choose_columns(bench, name, changes, columns, question)

    purpose = {"x": "goes across (x)", "y": "goes up (y)", "label": "is to be predicted"}[role]
    choices = [Choice(column, partial(pick, column)) for column in candidates]
    bench.host.open_dialog(Choose(f"{Path(name).name}: which column {purpose}?", choices))


def ask_save(bench: Workbench) -> None:
    board = bench.board

    def save(path: Path) -> None:
        encode = saved.freeze(board)

        def done(_: None) -> None:
            board.path = path.resolve()
            bench.say(f"Saved {path}.")

        bench.host.in_background(lambda: files.write_atomically(path, encode()), done)

    default = str(board.path) if board.path else f"{_stem(bench)}.json"
    with suppress(ValueError, OSError):
        default = str(Path(default).relative_to(Path.cwd()))
    _ask_target(bench, "Save the run as", default, "Points, settings, weights and history", save)


def ask_export(bench: Workbench) -> None:
    from tui_nn.api import exporter

    def export(path: Path) -> None:
        model, make = bench.run.model, exporter(path).make
        bench.host.in_background(
            lambda: files.write_atomically(path, make(model).encode()),
            lambda _: bench.say(f"Exported {path}."),
        )

    hint = ".svg for a picture, .csv for the points, .py for predict(x, y)"
    _ask_target(bench, "Export as", f"{_stem(bench)}.svg", hint, export, check=exporter)


def ask_record(bench: Workbench) -> None:
    names = ("demo.cast" if n == 1 else f"demo-{n}.cast" for n in count(1))
    default = next(name for name in names if bench.is_scripted or not _is_file(name))
    hint = "An asciicast; the palette stops the recording"
    _ask_target(bench, "Record to", default, hint, lambda p: bench.host.start_recording(str(p)))


def _stem(bench: Workbench) -> str:
    return Path(bench.run.data.name).stem


def _ask_target(
    bench: Workbench,
    title: str,
    default: str,
    hint: str,
    write: Callable[[Path], object],
    check: Callable[[Path], object] = lambda path: None,
) -> None:
    """Ask for a file's name, and ask again before replacing one that this board did not open."""

    def submit(name: str) -> None:
        path = _path(name)
        if bench.is_scripted:
            bench.say("A tape writes no files of its own.")
            return
        check(path)
        with files.explained("write", path):
            if not name.strip() or path.is_dir() or not path.parent.is_dir():
                raise UserError("Give a file's name, in a folder that exists.")
            for board in bench.session.boards:
                board.source.protect(path)
            is_free = not path.exists() or (
                path.resolve() == bench.board.path and title.startswith("Save")
            )
        if is_free:
            write(path)
            return
        choices = [Choice("Keep it", lambda: None), Choice("Replace it", partial(write, path))]
        bench.host.open_dialog(Choose(f"{path.name} already exists", choices, hint=""))

    bench.host.open_dialog(Ask(title, submit, default, hint))
