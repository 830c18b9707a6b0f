"""The commands on files: the picker of presets and earlier work, a table's columns, and saving."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tui_nn import files
from tui_nn.app.autosave import Autosave
from tui_nn.app.background import Latest
from tui_nn.app.board import Board
from tui_nn.app.context import Context, Extension
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import Dialog, Question, do_nothing
from tui_nn.app.keymap import command
from tui_nn.app.resuming import reopen, typed_path
from tui_nn.data.pictures import parse_size
from tui_nn.draw.canvas import Canvas, Rows, Size
from tui_nn.draw.plane import PlaneStyle, paint_plane
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera
from tui_nn.errors import UserError
from tui_nn.plugins.faults import PluginError
from tui_nn.runs import run_file
from tui_nn.runs.opening import Opened, open_run, open_table
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.sources import PRESETS
from tui_nn.tables.options import ChooseColumns, ReadOptions
from tui_nn.text import count

if TYPE_CHECKING:
    from tui_nn.tables.table import Layout

PREVIEW_BYTES = 150_000
Preview = Callable[[Canvas, Theme], None]


def _file_picture(path: Path, load: Callable[[], Board], size: Size, theme: Theme) -> Rows:
    words = "Too large to preview; enter opens it."
    try:
        with suppress(OSError):
            if path.stat().st_size <= PREVIEW_BYTES:
                return _picture(load, "", size, theme)
    except ChooseColumns:
        words = "It has several columns; enter lets you choose."
    except UserError as error:
        words = str(error)
    canvas = Canvas(*size, theme.text)
    canvas.paragraph(0, words, theme.muted)
    return canvas.rows


def _picture(load: Callable[[], Board], summary: str, size: Size, theme: Theme) -> Rows:
    run, canvas = load().run, Canvas(*size, theme.text)
    viewport = Camera.on(run.model).viewport(canvas.width, canvas.height - 1)
    style = PlaneStyle(shaded=run.epoch > 0 and run.is_light)
    with suppress(PluginError):
        canvas.paste(paint_plane(run.model, viewport, theme, style))
    facts = f"{len(run.data)} points"
    if run.epoch:
        facts += f", at epoch {run.epoch}"
    canvas.text(0, canvas.height - 1, summary or facts, theme.muted)
    return canvas.rows


OPENABLE = {".csv", ".tsv", ".txt", ".dat", ".data", ".arff", ".xlsx", ".xls", ".ods", ".json"}
OPENABLE |= {".jsonl", ".ndjson", ".parquet", ".gz", ".zip"}
LISTED_AT_MOST = 200


class OpenCommands(Extension):
    """Opens things. Files are read in the background."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.disk = context.launch.disk
        self._picture: Latest[Rows] = Latest(context.background)

    def _preview(self, paint: Callable[[Size, Theme], Rows], at_once: bool = False) -> Preview:
        """A file is read in the background, but a preset or an open board is at hand."""

        def draw(canvas: Canvas, theme: Theme) -> None:
            self._picture.ask((paint, theme), partial(paint, canvas.size, theme), at_once)
            canvas.paste(self._picture.value_for((paint, theme)) or [])

        return draw

    @command("o", "Open a preset, a file or earlier work...", when=Extension.is_unguided)
    def choose_data(self, query: str = "") -> None:
        session, choices = self.context.session, []
        for number, (name, preset) in enumerate(PRESETS.items(), 1):
            preview = self._preview(
                partial(_picture, partial(_new_board, name), preset.summary), at_once=True
            )
            key = str(number) if number < 10 else ""
            choices.append(Choice(name, partial(session.show_preset, name), key, preview))
        for board in (board for board in session.boards if board.key not in PRESETS):
            preview = self._preview(partial(_picture, partial(copy, board), ""), at_once=True)
            choices.append(Choice(board.data.name, partial(session.show, board), "open", preview))
        kept = [kept for kept in self.disk.kept_boards() if not kept.is_plain_preset]
        choices += [*self._files_in(""), *map(self._earlier_work, kept[:LISTED_AT_MOST])]
        hint = "type to search, or a path"
        self.context.prompts.open(Chooser("Open", choices, hint, self._typed_files, query=query))

    @command("", "New board: an empty plane to draw on", when=Extension.is_unguided)
    def new_board(self) -> None:
        session = self.context.session
        taken = {board.data.name for board in session.boards}
        names = ("drawing", *(f"drawing-{number}" for number in range(2, len(taken) + 2)))
        name = next(name for name in names if name not in taken)
        session.show(Board.blank(name, engine=session.run.settings.engine))
        self.context.show()

    def _is_drawing(self) -> bool:
        return self.context.session.front is None and self.context.board.source.is_blank

    @command("", "Name this board...", when=_is_drawing)
    def ask_name(self) -> None:
        board = self.context.board
        self.context.prompts.open(Question("Name the board", board.rename, board.data.name))

    def _typed_files(self, query: str) -> list[Choice]:
        folder, slash, start = query.rpartition("/")
        if not (slash or self.disk.is_file(query)):
            return []
        return sorted(self._files_in(folder + slash, start), key=lambda c: c.label != start)

    def _files_in(self, folder: str, start: str = "") -> list[Choice]:
        """The working folder shows only likely data files. A typed folder shows everything."""
        paths = [path for path in self.disk.entries(folder) if path.name.startswith(start)]
        paths = [path for path in paths if start or not path.name.startswith(".")]
        paths = [path for path in paths if folder or start or path.suffix.lower() in OPENABLE]
        return [self._file(folder, path) for path in paths[:LISTED_AT_MOST]]

    def _file(self, folder: str, path: Path) -> Choice:
        if not self.disk.is_file(str(path)):
            return Choice(f"{path.name}/", partial(self.choose_data, f"{folder}{path.name}/"))
        name = str(path.absolute())
        preview = self._preview(partial(_file_picture, path, partial(_new_board, name)))
        return Choice(path.name, partial(self.open_file, name), "file", preview)

    def _earlier_work(self, kept: Autosave) -> Choice:
        load = partial(reopen, kept)
        return Choice(
            kept.name,
            partial(self.context.wait_for_file, kept.name, load, self.context.session.show),
            time.strftime("%d %b %H:%M", time.localtime(kept.modified)),
            self._preview(partial(_file_picture, kept.path, load)),
        )

    def open_file(self, name: str) -> None:
        def read() -> Opened | Dialog:
            try:
                return open_run(name, {})
            except ChooseColumns as question:
                return self.column_picker(name, question.table.layout, {}, ReadOptions())

        self.context.wait_for_file(Path(name).name, read, self._show)

    def _show(self, result: Opened | Dialog) -> None:
        if isinstance(result, Dialog):
            self.context.prompts.open(result)
        else:
            self.context.session.show(Board.of(result))

    def column_picker(
        self,
        name: str,
        layout: "Layout",
        changes: Overrides,
        given: ReadOptions,
        regression: bool | None = None,
        paused: bool = False,
    ) -> Dialog:
        from tui_nn.app.dialogs.column_picker import ColumnPicker

        def show(opened: Opened) -> None:
            opened.run.pause(paused)
            self._show(opened)

        def pick(options: ReadOptions, regression: bool | None) -> None:
            read = partial(open_table, name, layout, changes, options, regression)
            self.context.wait_for_file(layout.name, read, show)

        return ColumnPicker(layout, given, regression, pick)

    def _has_file(self) -> bool:
        is_own = self.is_unguided() and self.has_network()
        return is_own and self.context.board.source.points is not None

    def _with_layout(self, use: Callable[["Layout"], Opened | Dialog]) -> None:
        """Read the board's file again, and show what is made of it."""
        source, kept = self.context.board.source, self.context.board.layout
        name = self.context.run.data.name

        def read() -> Opened | Dialog:
            from tui_nn.tables.layout.files import read_file

            if kept is None and not files.is_lasting(Path(source.name)):
                raise UserError(f"The table of {name} is gone; open it again to choose columns.")
            return use(kept or read_file(Path(source.name), source.full_options))

        self.context.wait_for_file(name, read, self._show)

    @command("", "Choose other columns of the file...", when=_has_file)
    def choose_columns(self) -> None:
        source, regression = self.context.board.source, self.context.run.data.is_regression
        options = replace(source.full_options, image=None)
        self._with_layout(
            lambda table: self.column_picker(source.name, table, {}, options, regression)
        )

    @command("", "Read the rows as pictures...", when=_has_file)
    def ask_picture_size(self) -> None:
        source = self.context.board.source

        def read(size: str) -> None:
            parse_size(size)
            options = replace(source.options, image=size, x=None, y=None, project=None)
            self._with_layout(lambda table: open_table(source.name, table, {}, options, None))

        side = math.isqrt(self.context.run.data.inputs.table_width)
        hint = "The width and the height. Each row has its pixels, a line at a time"
        self.context.prompts.open(Question("Size of the pictures", read, f"{side}x{side}", hint))

    @command("", "Switch the label between classes and values", when=_has_file)
    def switch_task(self) -> None:
        board = self.context.board.with_other_task()
        data = board.run.data
        task = "values" if data.is_regression else f"{len(data.classes)} classes"
        self.context.session.show(board)
        self.context.prompts.say(f"{data.label} now holds {task}.")


def _new_board(name: str) -> Board:
    return Board(*open_run(name, {}).saved)


def file_stem(context: Context) -> str:
    name = context.run.data.name
    return name if context.board.source.is_blank else Path(name).stem


class SaveCommands(Extension):
    """Saves the run, or only its points, in the background."""

    @command("s", "Save the run...", when=Extension.has_network)
    def ask_save(self) -> None:
        board = self.context.board

        def save(path: Path) -> None:
            if path.suffix.lower() == ".csv":
                self._save_points(path)
                return
            draft = board.draft

            def done(_: None) -> None:
                board.note_saved(path, draft)
                self.context.prompts.say(f"Saved {path}.")

            self.context.background.write(partial(run_file.save, board.to_save(), path), done)

        default = board.file or Path(f"{file_stem(self.context)}.json")
        with suppress(ValueError, OSError):
            default = default.relative_to(Path.cwd())
        hint = "Points, settings, weights and history; or as .csv, only the points"
        ask_for_file(
            self.context, "Save the run as", str(default), hint, save, is_own=board.carries_on
        )

    @command("", "Save the points as CSV...", when=Extension.has_network)
    def ask_save_points(self) -> None:
        def check(path: Path) -> None:
            if path.suffix.lower() != ".csv":
                raise UserError(f"End {path.name} in .csv.")

        default, hint = f"{file_stem(self.context)}.csv", "A row for each point, with its label"
        ask_for_file(self.context, "Save the points as", default, hint, self._save_points, check)

    def _save_points(self, path: Path) -> None:
        from tui_nn.tables.writing import points_csv  # too slow for start-up

        data = self.context.board.latest_data
        if not len(data):
            raise UserError("There are no points to save yet.")
        self.context.background.write(
            lambda: files.write_atomically(path, points_csv(data).encode()),
            lambda _: self.context.prompts.say(f"Saved {count(len(data), 'point')} in {path}."),
        )


def ask_for_file(
    context: Context,
    title: str,
    default: str,
    hint: str,
    write: Callable[[Path], object],
    check: Callable[[Path], object] = lambda path: None,
    is_own: Callable[[Path], bool] = lambda path: False,
) -> None:
    """Ask for a file's name, and ask again before replacing a file."""

    def validate(name: str) -> None:
        path = typed_path(name)
        check(path)
        with files.checked_access("write", path):
            if not name.strip() or files.is_folder(path) or not files.is_folder(path.parent):
                raise UserError("Give a file's name, in a folder that exists.")
        for board in context.session.boards:
            board.source.protect(path)

    def confirm(name: str) -> None:
        path = typed_path(name)
        context.launch.disk.allow_writing()
        files.check_writable(path)
        is_locked = files.exists(path) and files.is_read_only(path)
        if not files.exists(path) or (is_own(path) and not is_locked):
            write(path)
            return
        choices = [Choice("Keep it", do_nothing), Choice("Replace it", partial(write, path))]
        reason = "is read-only" if is_locked else "already exists"
        context.prompts.open(Chooser(f"{path.name} {reason}", choices, hint=""))

    context.prompts.open(Question(title, validate, default, hint, then=confirm))
