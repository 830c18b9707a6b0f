"""All that the first screen knows of the lessons: a sign in the header, and a key."""

from typing import TYPE_CHECKING

from tui_nn.app.context import Extension, HelpGroup
from tui_nn.app.keymap import command
from tui_nn.draw.canvas import Canvas

if TYPE_CHECKING:
    from tui_nn.features.lessons.commands import Lessons


class LessonsSign(Extension):
    """The lessons themselves are imported when they are first wanted."""

    _lessons: "Lessons | None" = None

    @property
    def lessons(self) -> "Lessons":
        from tui_nn.features.lessons.commands import Lessons

        self._lessons = self._lessons or Lessons(self.context)
        return self._lessons

    @command("t", "Lessons...", when=Extension.has_network)
    def choose(self) -> None:
        self.lessons.choose()

    def help_groups(self) -> list[HelpGroup]:
        return self.lessons.help_groups()

    def draw_in_header(self, canvas: Canvas, is_filmed: bool) -> None:
        source = self.context.snapshot.source
        if not self.has_network() or (source and source.points is not None):
            return
        theme, launch = self.context.theme, self.context.launch
        has_begun = self._lessons is not None and self._lessons.last is not None
        is_new = not (has_begun or launch.preferences.has_met_lessons or launch.is_resumed)
        for words in ("new here? ", "") if is_new and not is_filmed else ("",):
            if (start := canvas.width - len(words) - len("t lessons ")) >= 2:
                spans = [(words, theme.muted), ("t", theme.accent), (" lessons", theme.text)]
                canvas.spans(start, 0, spans)
                canvas.part(start).on_click(self.choose)
                return

    def close(self, patience: float) -> str:
        return self._lessons.close(patience) if self._lessons else ""
