"""The commands that need the terminal: themes, the clipboard, suspending and quitting.

Textual's themes colour everything but the plane, whose shades are picked by hand.
"""

from functools import partial

from textual.color import Color
from textual.theme import Theme as TextualTheme

from tui_nn.app.context import Context, Extension
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import TextPage
from tui_nn.app.keymap import command
from tui_nn.draw.colours import pack
from tui_nn.draw.theme import Scheme, Theme
from tui_nn.terminal.app import FrugalApp


def _hex(colour: int) -> str:
    return f"#{colour:06x}"


_DEFAULT = Scheme()
OWN_THEME = TextualTheme(  # every colour is one that a 256-colour terminal has
    name="tui-nn",
    primary=_hex(_DEFAULT.accent),
    accent=_hex(_DEFAULT.accent),
    foreground=_hex(_DEFAULT.foreground),
    background=_hex(_DEFAULT.background),
    success=_hex(_DEFAULT.good),
    error=_hex(_DEFAULT.bad),
)


def scheme_of(theme: TextualTheme) -> Scheme:
    variables = theme.to_color_system().generate()
    accent, good, bad = (
        ("" if theme.dark else "text-") + n for n in ("accent", "success", "error")
    )
    names = ("background", "foreground", accent, good, bad)
    return Scheme(*(pack(*Color.parse(variables[name]).rgb) for name in names))


class TerminalCommands(Extension):
    """They work in every view."""

    def __init__(self, context: Context, app: FrugalApp) -> None:
        super().__init__(context)
        self._app = app
        app.register_theme(OWN_THEME)
        # The ANSI themes are left out, as they have no colours of their own to draw with.
        self._theme_names = sorted(name for name in app.available_themes if "ansi" not in name)
        remembered = context.launch.preferences.theme or ""
        self._use_theme(remembered if remembered in self._theme_names else OWN_THEME.name)

    def unlisted(self) -> list[Choice]:
        return [
            Choice(f"Theme: {name}", partial(self._keep_theme, name), is_listed=False)
            for name in self._theme_names
        ]

    def _use_theme(self, name: str) -> None:
        before, scheme = self.context.theme, scheme_of(self._app.available_themes[name])
        self.theme_name, self.context.theme = name, Theme(before.depth, before.ascii_only, scheme)

    @command("", "Show and copy the command line", when=Extension.has_network)
    def show_command_line(self) -> None:
        board = self.context.board
        line = board.source.command_line(board.run.settings)
        self._app.copy_to_clipboard(line)
        note = "It is copied too, if your terminal allows that."
        if work := board.own_work:
            note += f" It leaves out your {work}; to keep those, save the run with s."
        self.context.prompts.open(
            TextPage("Command line", [("", [("", line), ("", ""), ("", note)])])
        )

    @command("", "Show or hide the keys being pressed")
    def toggle_key_badge(self) -> None:
        self.context.subtitles.show_keys(not self.context.subtitles.shows_keys)
        state = "shown as they are pressed" if self.context.subtitles.shows_keys else "hidden"
        self.context.prompts.say(f"Keys are now {state}.")

    @command("", "Theme: dark or light colours...")
    def choose_theme(self) -> None:
        names = self._theme_names
        choices = [
            Choice(name, partial(self._keep_theme, name), highlight=partial(self._use_theme, name))
            for name in names
        ]
        restore, start = partial(self._use_theme, self.theme_name), names.index(self.theme_name)
        self.context.prompts.open(Chooser("Theme", choices, on_cancel=restore, start=start))

    def _keep_theme(self, name: str) -> None:
        self._use_theme(name)
        self.context.launch.preferences.remember_theme(name)

    @command("ctrl+l", "Redraw the screen")
    def redraw(self) -> None:
        self._app.forget_screen()

    @command("ctrl+z", "Suspend")
    def suspend(self) -> None:
        if not self._app.suspend_job():
            self.context.prompts.say(
                "There is no shell to come back from, so tui-nn goes on; u undoes an edit."
            )

    @command("q ctrl+c ctrl+q", "Quit", hint="quit", rank=99)
    def quit(self) -> None:
        self._app.exit()
