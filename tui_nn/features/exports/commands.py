"""Exporting from the app's palette. The writing is done in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tui_nn.app.commands.files import ask_for_file, file_stem
from tui_nn.app.context import Extension
from tui_nn.app.keymap import command
from tui_nn.runs.run import Run


class ExportCommands(Extension):
    """Each exports the run on screen."""

    @command("", "Export points, a picture or Python...", when=Extension.has_network)
    def ask_export(self) -> None:
        from tui_nn.features.exports.formats import HOLDS

        hint = ", ".join(f"{ending} {holds}" for ending, holds in HOLDS.items())
        self._ask_export(f"{file_stem(self.context)}.svg", hint)

    @command("", "Export a report to hand in, as HTML...", when=Extension.has_network)
    def ask_export_report(self) -> None:
        hint = "One page: the verdict, the plane, the curves and the command"
        self._ask_export(f"{file_stem(self.context)}.html", hint)

    @command("", "Export the loss curve as SVG...", when=Extension.has_network)
    def ask_export_curve(self) -> None:
        hint = "The training and the test loss, by epoch"
        self._ask_export(f"{file_stem(self.context)}-loss.svg", hint, curve=True)

    @command("", "Export a PyTorch script...", when=Extension.has_network)
    def ask_export_script(self) -> None:
        hint = "The points, the network and the training loop"
        self._ask_export(f"train_{file_stem(self.context)}.py", hint, torch=True)

    @command("", "Export with the test points marked...", when=Extension.has_network)
    def ask_export_marked(self) -> None:
        hint = "CSV with a column that says train or test"
        self._ask_export(f"{file_stem(self.context)}-split.csv", hint, mark_test=True)

    def _ask_export(self, default: str, hint: str, **kind: bool) -> None:
        from tui_nn.features.exports.formats import export_for, write  # too slow for start-up

        def kind_for(path: Path) -> Callable[[Run], tuple[bytes, str]]:
            return export_for(self.context.board.source, path, **kind)

        def export(path: Path) -> None:
            where = ", in your seat, for your teacher" if self.context.launch.is_served else ""
            self.context.background.write(
                partial(write, kind_for(path), self.context.run.copy(), path),
                lambda note: self.context.prompts.say(f"Exported {path}{where}. {note}".strip()),
            )

        ask_for_file(self.context, "Export as", default, hint, export, check=kind_for)
