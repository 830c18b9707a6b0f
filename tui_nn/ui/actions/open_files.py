"""The picker of presets, files and earlier work, and the commands on a file's columns."""

import time
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tui_nn.errors import UserError
from tui_nn.live.board import Board
from tui_nn.live.loading import Opened, asked_split, open_run, open_table
from tui_nn.live.resuming import reopen
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.presets import PRESETS
from tui_nn.store.state_folder import Kept
from tui_nn.tables.options import ChooseColumns, ReadOptions
from tui_nn.ui.actions.previews import Previews
from tui_nn.ui.dialogs.chooser import Choice, Chooser
from tui_nn.ui.dialogs.dialog import Dialog
from tui_nn.ui.state.context import Context
from tui_nn.ui.state.disk import EmptyDisk
from tui_nn.ui.state.keymap import Commands, command

if TYPE_CHECKING:
    from tui_nn.tables.table import Table

OPENABLE = {".csv", ".tsv", ".txt", ".dat", ".data", ".arff", ".xlsx", ".xls", ".ods", ".json"}
LISTED_AT_MOST = 200
# Given a file's name, the work of reading it, and what to do with the result.
WaitForFile = Callable[[str, Callable[[], Any], Callable[[Any], object]], None]


@dataclass(frozen=True, eq=False, repr=False)
class OpenCommands(Commands):
    """Opens things. Files are read in the background."""

    context: Context
    disk: EmptyDisk
    wait_for_file: WaitForFile
    previews: Previews

    def _is_free(self) -> bool:
        return not self.context.stage.is_in_lesson

    @command("o", "Open a preset, a file or earlier work...", when=_is_free)
    def choose_data(self, query: str = "") -> None:
        session, choices = self.context.session, []
        for number, preset in enumerate(PRESETS.values(), 1):
            preview = self.previews.of_board(partial(_new_board, preset.name), preset.summary)
            key = str(number) if number < 10 else ""
            choices.append(
                Choice(preset.name, partial(session.show_preset, preset.name), key, preview)
            )
        for board in session.boards:
            if board.key not in PRESETS:
                preview = self.previews.of_board(partial(copy, board))
                choices.append(
                    Choice(board.run.data.name, partial(session.show, board), "open", preview)
                )
        kept = [kept for kept in self.disk.kept_boards() if not kept.is_plain_preset]
        choices += [*self._files_in(""), *map(self._earlier_work, kept[:LISTED_AT_MOST])]
        hint = "type to search, or a path"
        self.context.prompts.open(Chooser("Open", choices, hint, self._typed_files, query=query))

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
        preview = self.previews.of_file(path, partial(_new_board, name))
        return Choice(path.name, partial(self.open_file, name), "file", preview)

    def _earlier_work(self, kept: Kept) -> Choice:
        load = partial(reopen, kept)
        return Choice(
            kept.name,
            partial(self.wait_for_file, kept.name, load, self.context.session.show),
            time.strftime("%d %b %H:%M", time.localtime(kept.modified)),
            self.previews.of_file(kept.path, load),
        )

    def open_file(self, name: str) -> None:
        def read() -> Opened | Dialog:
            try:
                return open_run(name, {})
            except ChooseColumns as question:
                return self.column_picker(name, question.table, {}, ReadOptions())

        self.wait_for_file(Path(name).name, read, self._show)

    def _show(self, result: Opened | Dialog) -> None:
        if isinstance(result, Dialog):
            self.context.prompts.open(result)
        else:
            self.context.session.show(Board.of(result))

    def column_picker(
        self,
        name: str,
        table: "Table",
        changes: Overrides,
        given: ReadOptions,
        regression: bool | None = None,
        paused: bool = False,
    ) -> Dialog:
        from tui_nn.ui.dialogs.column_picker import ColumnPicker

        def show(opened: Opened) -> None:
            opened.run.pause(paused)
            self._show(opened)

        def pick(options: ReadOptions, regression: bool | None) -> None:
            read = partial(open_table, name, table, changes, options, regression)
            self.wait_for_file(table.name, read, show)

        return ColumnPicker(table, given, asked_split(changes), regression, pick)

    def _has_file(self) -> bool:
        return self._is_free() and self.context.board.source.points is not None

    @command("", "Choose other columns of the file...", when=_has_file)
    def choose_columns(self) -> None:
        source, kept = self.context.board.source, self.context.board.table
        name = self.context.run.data.name
        options, regression = source.full_options, self.context.run.data.is_regression

        def read() -> Dialog:
            from tui_nn.tables.reading import read_table

            if kept is None and not Path(source.name).is_file():
                raise UserError(f"The table of {name} is gone; open it again to choose columns.")
            table = kept or read_table(Path(source.name), options)
            return self.column_picker(source.name, table, {}, options, regression)

        self.wait_for_file(name, read, self._show)

    @command("", "Switch the label between classes and values", when=_has_file)
    def switch_task(self) -> None:
        board = self.context.board.with_other_task()
        data = board.run.data
        task = "values" if data.is_regression else f"{len(data.classes)} classes"
        self.context.session.show(board)
        self.context.prompts.say(f"{data.label} now holds {task}.")


def _new_board(name: str) -> Board:
    return Board(*open_run(name, {}).saved)
