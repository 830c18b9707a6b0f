"""Playing, pausing and rewinding, and the other commands on the run as a whole."""

from tui_nn.app.board import Notice, Remedy
from tui_nn.app.context import Extension
from tui_nn.app.dialogs.dialog import Question
from tui_nn.app.editor import NO_TEST_POINTS
from tui_nn.app.keymap import DIGITS, command
from tui_nn.errors import UserError
from tui_nn.settings.overrides import OPTIONS
from tui_nn.settings.sources import PRESETS
from tui_nn.training.state import Position

_PLAY_WORDS = {"training": "pause", "done": "train on", "paused": "play", "diverged": ""}


class PlayCommands(Extension):
    """These work on whatever is training."""

    heading = "Training"

    def _play_word(self) -> str:
        live = self.context.session.live
        return _PLAY_WORDS[live.status] if live.can_train_on or live.status != "done" else ""

    @command("space", "Play or pause", control="play", hint=_play_word, rank=10)
    def toggle(self) -> None:
        live = self.context.session.live
        if live.status == "done" and not live.can_train_on:
            return
        if live.status != "diverged" and not self.context.run.is_empty:  # a notice says what to do
            live.toggle()

    @command(".", "One epoch on", control="play", hint="step", rank=72)
    def step(self) -> None:
        self.context.session.live.step()

    @command("+ =", "Faster", control="play", hint="faster", rank=80)
    def speed_up(self) -> None:
        self.context.session.shift_speed(+1)

    @command("- _", "Slower", control="play", hint="slower", rank=81)
    def slow_down(self) -> None:
        self.context.session.shift_speed(-1)

    @command("", "Automatic speed", control="play")
    def automatic_speed(self) -> None:
        self.context.session.pace.choose(None)


class RunCommands(Extension):
    """These need the board's own run to be on screen."""

    def _best_word(self) -> str:
        return "best test" if self.context.run.data.test.any() else ""

    def _other_name(self) -> str:
        """Someone with a table of their own is not offered a preset."""
        session = self.context.session
        is_table, *others = (board.source.points is not None for board in session.boards[:2])
        return "" if is_table and not any(others) else session.other_name

    @command(",", "One epoch back", control="rewind", hint="rewind", rank=73)
    def step_back(self) -> None:
        self.context.run.travel(-1)

    @command(">", "Jump on", control="play")
    def jump_on(self) -> None:
        self.context.run.travel(self._jump())

    @command("<", "Jump back", control="rewind")
    def jump_back(self) -> None:
        self.context.run.travel(-self._jump())

    def _jump(self) -> int:
        run = self.context.run
        return max(10, min(run.goal, 2000) // 10, run.furthest.position.epoch // 10)

    @command("*", "Jump to the best test loss", control="rewind", hint=_best_word, rank=71)
    def jump_to_best(self) -> None:
        epoch = self.context.run.history.best_test_epoch()
        if epoch is None:
            raise UserError(NO_TEST_POINTS)
        self.context.run.seek(Position(epoch))
        self.context.prompts.say(f"The test loss was lowest at epoch {epoch}.")

    @command("", "Go to an epoch...", control="rewind")
    def ask_epoch(self) -> None:
        def go(text: str) -> None:
            self.context.run.seek(Position(OPTIONS["epochs"].parse(text, "The epoch")))

        self.context.prompts.open(Question("Go to epoch", go, str(self.context.run.epoch)))

    @command("r", "Restart: reset to the same weights", control="restart", hint="restart", rank=70)
    def restart(self) -> None:
        self.context.board.restart()

    @command("R", "Reseed: restart from new random weights", control="seed")
    def reseed(self) -> None:
        self.context.board.reseed()

    @command(
        "d",
        "Switch between the last two datasets",
        hint=_other_name,
        rank=40,
        when=Extension.is_unguided,
    )
    def toggle_board(self) -> None:
        self.context.session.toggle_board()

    @command(
        DIGITS, "Presets: 1 xor, 2 moons, 3 circles, ...", label="1-9", when=Extension.is_unguided
    )
    def show_preset(self, key: str) -> None:
        self.context.session.show_preset(list(PRESETS)[int(key) - 1])

    @command("e", "Next engine", control="engine", hint="engine", rank=44)
    def next_engine(self) -> None:
        self.context.session.step_setting(OPTIONS["engine"], +1)

    @command("u", "Undo an edit", control="edit", hint="undo", rank=60)
    def undo(self) -> None:
        if not self.context.board.undo():
            raise UserError("There is no edit to undo.")
        self.context.board.tell(Notice("Undid the last edit.", Remedy.REDO))

    @command("U", "Redo", control="edit")
    def redo(self) -> None:
        if not self.context.board.redo():
            raise UserError("There is no edit to redo.")
        self.context.board.tell(Notice("Made the edit again.", Remedy.UNDO))
