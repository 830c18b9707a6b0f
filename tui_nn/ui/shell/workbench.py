"""The whole screen as one object: events go in, and a canvas comes out. It has no event loop."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from tui_nn.draw.canvas import Canvas, Hotspot, Rows, Span
from tui_nn.errors import UserError
from tui_nn.live.session import Session
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.cross_validation import Penalty, penalty_for
from tui_nn.ui.actions.open_files import OpenCommands
from tui_nn.ui.actions.points import PointCommands
from tui_nn.ui.actions.previews import Previews
from tui_nn.ui.actions.training import PlayCommands, RunCommands
from tui_nn.ui.actions.write_files import WriteCommands
from tui_nn.ui.parts.fault import draw_fault
from tui_nn.ui.parts.settings_panel import SettingsPanel
from tui_nn.ui.shell import frame
from tui_nn.ui.shell.events import Click, Drag, Event, Key, Paste, Release, Resize, Wheel
from tui_nn.ui.shell.host import Host, Surroundings
from tui_nn.ui.shell.input_queue import InputQueue
from tui_nn.ui.shell.menus import AppCommands, KeyList
from tui_nn.ui.shell.stage import Stage
from tui_nn.ui.shell.tutor import Tutor
from tui_nn.ui.state.keymap import Command, Commands, Declaration
from tui_nn.ui.state.pictures import Pictures
from tui_nn.ui.state.scene import Scene
from tui_nn.ui.views.registry import VIEWS, all_views

T = TypeVar("T")
NOTICE_SECONDS = 5.0
OVER_DIALOGS = ("ctrl+c", "ctrl+l", "ctrl+z")  # keys that keep their meaning while one is open


class Workbench:
    """Finds the command for each event, and draws the frame around the stage."""

    def __init__(self, session: Session, host: Host, surroundings: Surroundings) -> None:
        self.session, self._host, self._surroundings = session, host, surroundings
        self.stage = Stage(session, lambda: host.look, host.background, surroundings)
        context = self.stage.context
        self.prompts = context.prompts
        self.subtitles = self.stage.subtitles
        previews = Previews(host.background)
        self.files = OpenCommands(context, surroundings.disk, self.wait_for_file, previews)
        self._everywhere: list[Commands] = [
            self.stage,
            self.files,
            WriteCommands(context, surroundings.disk, host.background, host),
            AppCommands(
                context, host, surroundings.preferences, self.subtitles,
                self.available, self.perform, self.key_lists,
            ),
        ]  # fmt: skip
        self._queue = InputQueue(self, self.prompts, session.clock, surroundings.repeat_seconds)
        self._pictures = Pictures(host.background, session.clock)
        self._held: Hotspot | None = None  # where the mouse button went down
        self._cannot_autosave = False
        self._is_choosing_penalty = False
        self._key_shown = self.subtitles.key

    # Commands.

    def commands(self) -> list[Command]:
        """List those that apply now. Where two have the same key, the first has it."""
        view, tutor = self.stage.view, self.stage.tutor
        owners = [*([tutor] if tutor else []), view, *view.shared_commands(), *self._everywhere]
        return [*view.focused_commands(), *(c for owner in owners for c in owner.commands())]

    def available(self) -> list[Command]:
        if self.stage.tutor is None:
            return self.commands()
        return [c for c in self.commands() if self.stage.offers(c.declared.control)]

    def key_lists(self) -> list[KeyList]:
        """List every command under its heading. The keys that work now come first."""
        active = {type(command.owner) for command in self.commands()}
        groups: list[list[type[Commands]]] = [[Tutor], [SettingsPanel]]
        groups += [[view] for view in all_views() if view.heading]
        groups += [[PlayCommands, RunCommands], [PointCommands, type(self.stage.home)]]
        lists = [
            (group[0] not in active, group[0].heading, [d for c in group for d in c.declarations])
            for group in groups
        ]
        everywhere = [d for owner in self._everywhere for d in owner.declarations]
        views = (False, "Ways to look inside", [*self.stage.openers.values()])
        lists.insert(len(lists) - 2, views)
        lists.append((False, "Everywhere", everywhere))
        return [(heading, declared) for _, heading, declared in sorted(lists, key=lambda e: e[0])]

    def perform(self, declared: Declaration, key: str = "") -> None:
        """The screen can change while the palette is open, so the command is looked up afresh."""
        current = next((c for c in self.commands() if c.declared is declared), None)

        def run() -> None:
            self.stage.context.require(declared.control)
            if current is not None:
                current.run(key)

        self.act(run)

    def act(self, action: Callable[[], object]) -> None:
        """Do something for the user. A refusal becomes a notice."""
        try:
            action()
        except UserError as error:
            self.prompts.say(str(error))
        self.tick()

    def wait_for_file(self, name: str, read: Callable[[], T], done: Callable[[T], object]) -> None:
        """Read a file in the background. Input waits, since it is meant for what the file holds."""
        release = self._queue.hold()
        self.prompts.say(f"Reading {name}… (escape cancels)")

        def finish(result: Callable[[], T]) -> None:
            self.prompts.dismiss_notice()
            self.act(lambda: done(result()))

        self._host.background.read(read, lambda result: release(partial(finish, result)))

    # Input.

    def handle(self, event: Event) -> None:
        if isinstance(event, Resize):
            self.stage.resize((event.width, event.height))
            self._held = None
        else:
            self._queue.put(event)

    @property
    def front(self) -> object:
        view, tutor = self.stage.view, self.stage.tutor
        step = tutor and tutor.progress.index
        return self.prompts.dialog, view, bool(view.focused_commands()), tutor, step

    def edits_with(self, key: str) -> bool:
        command = self._command_for(key)
        return command is not None and command.declared.control == "edit"

    def take(self, event: Event) -> None:
        dialog, held = self.prompts.dialog, self._held
        match event:
            case Key(name):
                self._held = None
                self._press(name)
            case Paste(text) if dialog is not None:
                dialog.paste(text)
            case Click(x, y):
                self._held = spot = next(iter(self._hotspots_at(x, y)), None)
                self.prompts.dismiss_notice()
                if spot is not None:
                    self.act(partial(spot.click, x - spot.left, y - spot.top))
            case Drag(x, y) if held and held.drag:
                self.act(partial(held.drag, x - held.left, y - held.top))
            case Release():
                self._held = None
            case Wheel(x, y, direction):
                if wheel := next((s.wheel for s in self._hotspots_at(x, y) if s.wheel), None):
                    self.act(partial(wheel, direction))
        if dialog is not None and dialog.result is not None:
            self.prompts.close(dialog)
            self.act(dialog.result)

    def _hotspots_at(self, x: int, y: int) -> list[Hotspot]:
        """What is under the pointer depends on every earlier event, shown yet or not."""
        return [spot for spot in reversed(self.draw().hotspots) if spot.holds(x, y)]

    def _command_for(self, key: str) -> Command | None:
        return next((c for c in self.commands() if key in c.declared.keys), None)

    def _press(self, key: str) -> None:
        dialog, size = self.prompts.dialog, self.stage.screen_size
        is_legible = frame.fits(*size)  # in too small a window, keys would act unseen
        if dialog is not None and is_legible and key not in OVER_DIALOGS:
            if key == "escape":
                dialog.cancel()
            else:
                dialog.press(key, size[1])
            return
        self.prompts.dismiss_notice()
        command = self._command_for(key)
        if command is not None and (is_legible or command.declared.method is AppCommands.quit):
            self.subtitles.note_key(key, command.declared.title)
            self.perform(command.declared, key)

    # Time.

    @property
    def is_moving(self) -> bool:
        """Say whether the screen will change without a key."""
        return self.session.live.status == "training" or self._key_shown is not None

    def tick(self) -> bool:
        """Move time on, and say whether the screen may have changed."""
        session, prompts = self.session, self.prompts
        before = prompts.notice, self._key_shown
        self._choose_penalty()
        changed = session.tick()
        try:
            changed |= self.stage.tick()
        except PluginError as error:
            prompts.say(str(error))
        # At rest a notice waits for a key instead, so that an idle app stays silent.
        is_old = session.clock() - prompts.noticed_at > NOTICE_SECONDS
        if is_old and session.live.status == "training":
            prompts.dismiss_notice()
        if news := session.board.take_news():
            prompts.say(" ".join(map(frame.worded, news)))
        self._key_shown = self.subtitles.key
        return changed or before != (prompts.notice, self._key_shown)

    def _choose_penalty(self) -> None:
        """Cross-validate in the background, for one waiting run at a time. Keys work meanwhile."""
        if self._is_choosing_penalty or (run := self.session.awaiting_penalty) is None:
            return
        self._is_choosing_penalty, settings = True, run.settings

        def finish(result: Callable[[], Penalty]) -> None:
            self._is_choosing_penalty = False
            try:
                l2, news = result()
            except PluginError:  # training will meet it too, and say so
                l2, news = settings.l2, ""
            if run.awaits_penalty and run.settings == settings:
                run.take_penalty(l2)
                if news and run is self.session.live:
                    self.prompts.say(f"{self.prompts.notice} {news}".strip())

        self._host.background.read(partial(penalty_for, settings, run.data), finish)

    def note_autosave(self, problem: str | None) -> bool:
        """Warn once when autosave fails on a board with work. Say whether that is news."""
        was_failing = self._cannot_autosave
        self._cannot_autosave = bool(problem) and not self.session.board.is_disposable
        if self._cannot_autosave and not was_failing:
            self.prompts.say(f"{problem} To keep your edits, save with s.")
        return self._cannot_autosave != was_failing

    # Drawing, which changes nothing.

    def draw(self) -> Canvas:
        look, commands = self._host.look, self.available()
        canvas = Canvas(*self.stage.screen_size, look.text)
        if not frame.fits(*canvas.size):
            frame.draw_too_small(canvas, look)
            return canvas
        self._pictures.begin_frame()
        scene, bottom = self._scene(), canvas.height - 1
        canvas.urgent_rows.extend([0, bottom - 1, bottom])
        self._draw_header(canvas.part(height=1), self._host.is_recording)
        box = self.stage.box
        status = self._draw_stage(canvas.part(*box), scene)
        frame.draw_notices(canvas.part(0, box.top + box.height), self.stage.notices())
        if not self.prompts.notice:
            line = canvas.part(0, bottom - 1, height=1)
            frame.draw_status(line, status, self._signposts(commands), look, self.perform)
        if self.prompts.dialog is None:
            frame.draw_footer(canvas.part(0, bottom), commands, look, self.perform)
        else:
            self.prompts.dialog.draw(canvas, look)
        return canvas

    def _scene(self) -> Scene:
        session, context = self.session, self.stage.context
        return Scene(
            run=session.run,
            status=session.live.status,
            speed=str(session.pace),
            look=self._host.look,
            style=context.plane.style,
            camera=context.plane.editor.camera,
            pictures=self._pictures,
            duration=self._surroundings.duration,
            require=context.require,
            frame_seconds=self._host.frame_seconds,
        )

    def for_viewers(self, screen: Canvas) -> Rows:
        """Return the screen as a recording keeps it, without the sign that it is being made."""
        if not frame.fits(*screen.size):
            return screen.rows
        header = Canvas(screen.width, 1, self._host.look.text)
        self._draw_header(header, says_recording=False)
        return [*header.rows, *screen.rows[1:]]

    def _draw_header(self, canvas: Canvas, says_recording: bool) -> None:
        flags = {"no autosave": self._cannot_autosave, "● rec": says_recording}
        warnings = [warning for warning, applies in flags.items() if applies]
        end = frame.draw_header(canvas, self.session, self._host.look, warnings)
        is_filmed = self._host.is_recording or self._surroundings.is_filmed
        if self.subtitles.key:
            self.subtitles.draw_key(canvas.part(end), self._host.look)
        elif self.stage.tutor is None:
            is_new = not (is_filmed or self._surroundings.preferences.has_met_lessons)
            frame.draw_invitation(
                canvas.part(end), self._host.look, is_new, self.stage.choose_lesson
            )

    def _draw_stage(self, canvas: Canvas, scene: Scene) -> list[Span]:
        """Draw the view, and return its status line."""
        if self.stage.tutor is not None:
            canvas = self.stage.tutor.panel.draw_around(canvas, scene.look)
        try:
            self.stage.view.draw(canvas, scene)
            return self.stage.view.status(scene)
        except PluginError as error:
            draw_fault(canvas, error, scene.look)
            return []

    def _signposts(self, commands: list[Command]) -> list[frame.Hint]:
        if self.stage.view is not self.stage.home or self.stage.home.focused_commands():
            return []
        words = {view.key: view.signpost for view in VIEWS if view.signpost} | {"o": "open"}
        declarations = [command.declared for command in commands]
        return [frame.Hint(d, words[d.shown_keys]) for d in declarations if d.shown_keys in words]
