"""Recording the live app to a cast."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from tui_nn.app.commands.files import ask_for_file
from tui_nn.app.context import Context, Extension
from tui_nn.app.keymap import command
from tui_nn.draw.canvas import Rows
from tui_nn.features.recording.casts import LiveRecording
from tui_nn.flags import check_cast_name


class Recorder(Extension):
    """Writes each frame before it is shown, so that a killed app loses none that was seen."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._recording: LiveRecording | None = None
        if context.launch.record:
            self.start(Path(context.launch.record))

    @command("", "Record to a cast file...", when=lambda self: not self._recording)
    def ask_record(self) -> None:
        names = ("demo.cast" if n == 1 else f"demo-{n}.cast" for n in count(1))
        default = next(name for name in names if not self.context.launch.disk.is_file(name))
        hint = "An asciicast; the palette stops the recording"
        ask_for_file(self.context, "Record to", default, hint, self.start, check_cast_name)

    def start(self, path: Path) -> None:
        theme = self.context.theme
        self._recording, self.warning = LiveRecording(path, theme.depth, theme.ascii_only), "● rec"

    @command("", "Stop recording", when=lambda self: self._recording)
    def stop(self) -> None:
        self.context.prompts.say(self.close())

    def see_frame(self, rows: Callable[[], Rows]) -> None:
        if self._recording is not None:
            self._recording.frame(rows())
            if self._recording.problem:
                self.stop()

    def close(self, patience: float = 0) -> str:
        recording, self._recording, self.warning = self._recording, None, ""
        return recording.close() if recording else ""
