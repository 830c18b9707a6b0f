"""Saving, exporting and recording from the app. The writing is done in the background."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Protocol

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.store import run_file
from tui_nn.ui.dialogs.chooser import Choice, Chooser
from tui_nn.ui.dialogs.dialog import do_nothing
from tui_nn.ui.dialogs.question import Question
from tui_nn.ui.state.background import Background
from tui_nn.ui.state.context import Context
from tui_nn.ui.state.disk import EmptyDisk, typed_path
from tui_nn.ui.state.keymap import Commands, command


class Recorder(Protocol):
    """Whatever can write the screen to a cast."""

    @property
    def is_recording(self) -> bool: ...
    def start_recording(self, path: Path) -> None: ...
    def stop_recording(self) -> None: ...


@dataclass(frozen=True, eq=False, repr=False)
class WriteCommands(Commands):
    """Each asks for a file's name, and asks again before replacing a file."""

    context: Context
    disk: EmptyDisk
    background: Background
    recorder: Recorder

    @property
    def _stem(self) -> str:
        return Path(self.context.run.data.name).stem

    def _is_recording(self) -> bool:
        return self.recorder.is_recording

    @command("s", "Save the run...")
    def ask_save(self) -> None:
        board = self.context.board

        def save(path: Path) -> None:
            draft = board.draft

            def done(_: None) -> None:
                board.note_saved(path, draft)
                self.context.prompts.say(f"Saved {path}.")

            self.background.write(partial(run_file.save, board.snapshot(), path), done)

        default = board.file or Path(f"{self._stem}.json")
        with suppress(ValueError, OSError):
            default = default.relative_to(Path.cwd())
        hint = "Points, settings, weights and history"
        self._ask("Save the run as", str(default), hint, save, is_own=board.carries_on)

    @command("", "Export points, a picture or Python...")
    def ask_export(self) -> None:
        from tui_nn.store.exports import EXPORTS

        hint = ", ".join(f"{ending} {kind.holds}" for ending, kind in EXPORTS.items())
        self._ask_export(f"{self._stem}.svg", hint)

    @command("", "Export a PyTorch script...")
    def ask_export_script(self) -> None:
        hint = "The points, the network and the training loop"
        self._ask_export(f"train_{self._stem}.py", hint, torch=True)

    @command("", "Export with the test points marked...")
    def ask_export_marked(self) -> None:
        hint = "CSV with a column that says train or test"
        self._ask_export(f"{self._stem}-split.csv", hint, mark_test=True)

    def _ask_export(
        self, default: str, hint: str, torch: bool = False, mark_test: bool = False
    ) -> None:
        from tui_nn.store.exports import export_for, write  # the first frame need not wait for it

        kind_for = partial(export_for, torch=torch, mark_test=mark_test)

        def export(path: Path) -> None:
            self.background.write(
                partial(write, kind_for(path), self.context.run.copy(), path),
                lambda note: self.context.prompts.say(f"Exported {path}. {note}".strip()),
            )

        self._ask("Export as", default, hint, export, check=kind_for)

    @command("", "Record to a cast file...", when=lambda self: not self._is_recording())
    def ask_record(self) -> None:
        names = ("demo.cast" if n == 1 else f"demo-{n}.cast" for n in count(1))
        default = next(name for name in names if not self.disk.is_file(name))
        hint = "An asciicast; the palette stops the recording"
        self._ask("Record to", default, hint, self.recorder.start_recording)

    @command("", "Stop recording", when=_is_recording)
    def stop_recording(self) -> None:
        self.recorder.stop_recording()

    def _ask(
        self,
        title: str,
        default: str,
        hint: str,
        write: Callable[[Path], object],
        check: Callable[[Path], object] = lambda path: None,
        is_own: Callable[[Path], bool] = lambda path: False,
    ) -> None:
        def validate(name: str) -> None:
            path = typed_path(name)
            check(path)
            with files.explained("write", path):
                if not name.strip() or path.is_dir() or not path.parent.is_dir():
                    raise UserError("Give a file's name, in a folder that exists.")
            for board in self.context.session.boards:
                board.source.protect(path)

        def confirm(name: str) -> None:
            path = typed_path(name)
            self.disk.allow_writing()
            files.check_writable(path)
            is_locked = path.exists() and files.is_read_only(path)
            if not path.exists() or (is_own(path) and not is_locked):
                write(path)
                return
            choices = [Choice("Keep it", do_nothing), Choice("Replace it", partial(write, path))]
            reason = "is read-only" if is_locked else "already exists"
            self.context.prompts.open(Chooser(f"{path.name} {reason}", choices, hint=""))

        self.context.prompts.open(Question(title, validate, default, hint, then=confirm))
