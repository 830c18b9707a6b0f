"""Exporting from the app's palette. The writing is done in the background."""

from functools import partial
from pathlib import Path

from tui_nn.app.commands.saving import ask_for_file, file_stem
from tui_nn.app.context import Extension
from tui_nn.app.keymap import command


class ExportCommands(Extension):
    """Each exports the run on screen."""

    @command("", "Export points, a picture or Python...", when=Extension.has_network)
    def ask_export(self) -> None:
        from tui_nn.features.exports.formats import HOLDS

        hint = ", ".join(f"{ending} {holds}" for ending, holds in HOLDS.items())
        self._ask_export(f"{file_stem(self.context)}.svg", hint)

    @command("", "Export a PyTorch script...", when=Extension.has_network)
    def ask_export_script(self) -> None:
        hint = "The points, the network and the training loop"
        self._ask_export(f"train_{file_stem(self.context)}.py", hint, torch=True)

    @command("", "Export with the test points marked...", when=Extension.has_network)
    def ask_export_marked(self) -> None:
        hint = "CSV with a column that says train or test"
        self._ask_export(f"{file_stem(self.context)}-split.csv", hint, mark_test=True)

    def _ask_export(
        self, default: str, hint: str, torch: bool = False, mark_test: bool = False
    ) -> None:
        from tui_nn.features.exports.formats import export_for, write  # too slow for start-up

        kind_for = partial(export_for, torch=torch, mark_test=mark_test)

        def export(path: Path) -> None:
            self.context.background.write(
                partial(write, kind_for(path), self.context.run.copy(), path),
                lambda note: self.context.prompts.say(f"Exported {path}. {note}".strip()),
            )

        ask_for_file(self.context, "Export as", default, hint, export, check=kind_for)
