"""Saving the run, and asking for the name of any file that the app writes."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tui_nn import files
from tui_nn.app.context import Context, Extension
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import Question, do_nothing
from tui_nn.app.keymap import command
from tui_nn.app.resuming import typed_path
from tui_nn.errors import UserError
from tui_nn.runs import run_file
from tui_nn.text import count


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
