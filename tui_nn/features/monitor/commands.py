"""The keys that work in every view of a log."""

from tui_nn.app.context import Extension, HelpGroup, View
from tui_nn.app.keymap import command
from tui_nn.app.panels.lists import list_command, moved, step_for
from tui_nn.features.monitor.curves import CurvesView
from tui_nn.features.monitor.layers import LayersView
from tui_nn.features.monitor.replay import Replay, replay_of


class LogCommands(Extension):
    """None of them touches the script."""

    heading = "The log"

    @property
    def replay(self) -> Replay:
        return replay_of(self.context)

    def help_groups(self) -> list[HelpGroup]:
        return [[LogCommands]]

    def _play_word(self) -> str:
        if self.replay.is_playing or (self.replay.is_at_end and self.replay.is_live):
            return "hold"
        return "play back" if self.replay.is_at_end else "play"

    @command(
        "space", "Play back, or hold the picture; the script goes on", hint=_play_word, rank=10
    )
    def toggle(self) -> None:
        self.replay.toggle()

    @command(",", "One picture back", hint="rewind", rank=20)
    def step_back(self) -> None:
        self.replay.travel(-1, is_jump=False)

    @command(".", "One picture on")
    def step_on(self) -> None:
        self.replay.travel(+1, is_jump=False)

    @command("<", "Jump back")
    def jump_back(self) -> None:
        self.replay.travel(-1, is_jump=True)

    @command(">", "Jump on")
    def jump_on(self) -> None:
        self.replay.travel(+1, is_jump=True)

    @command("home r", "Go to the start")
    def go_to_start(self) -> None:
        self.replay.seek(0)

    @command(
        "end", "Go to the newest step, and follow the script",
        hint=lambda self: "" if self.replay.is_at_end else "newest", rank=21,
    )  # fmt: skip
    def go_to_end(self) -> None:
        self.replay.go_to_end()

    @command("+ =", "Play back faster")
    def speed_up(self) -> None:
        self.replay.shift_speed(+1)

    @command("- _", "Play back slower")
    def slow_down(self) -> None:
        self.replay.shift_speed(-1)

    def _toggle_view(self, kind: type[View]) -> None:
        self.context.show(None if isinstance(self.context.view, kind) else kind(self.context))

    @command("C", "A chart for each logged name", hint="curves", rank=30)
    def show_curves(self) -> None:
        self._toggle_view(CurvesView)

    def _has_layers(self) -> bool:
        return not self.replay.shows_all and any(p.layers for p in self.replay.log.pictures)

    @command("n", "The health of each layer", hint="layers", rank=31, when=_has_layers)
    def show_layers(self) -> None:
        self._toggle_view(LayersView)

    def _is_choosing(self) -> bool:
        return self.replay.shows_all and self.context.view is self.context.home

    @list_command("Choose a log", "log", also="left right h l", rank=11, when=_is_choosing)
    def choose(self, key: str) -> None:
        replay = self.replay
        replay.choose(moved(replay.chosen, step_for(key), len(replay.logs), wraps=True))

    @command("enter", "Open this log", hint="open", rank=12, when=_is_choosing)
    def open_log(self) -> None:
        self.replay.show_all(False)

    def _has_others(self) -> bool:
        return len(self.replay.logs) > 1 and not self.replay.shows_all

    @command("escape", "Back to all the logs", hint="back", rank=9, when=_has_others)
    def show_all(self) -> None:
        self.replay.show_all(True)
