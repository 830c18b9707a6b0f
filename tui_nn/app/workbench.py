"""The whole screen as one object: events go in, and a canvas comes out. It has no event loop."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tui_nn.app import frame
from tui_nn.app.background import Latest
from tui_nn.app.commands.training import PlayCommands, RunCommands
from tui_nn.app.context import Context, Extension
from tui_nn.app.keymap import Command, Declaration
from tui_nn.app.menus import Menus
from tui_nn.app.panels.parts import draw_fault
from tui_nn.app.scene import Pictures, Scene
from tui_nn.draw.canvas import Canvas, Hotspot, Rows, Span
from tui_nn.errors import UserError
from tui_nn.plugins.faults import PluginError
from tui_nn.terminal.events import Click, Drag, Event, Key, Paste, Release, Resize, Wheel
from tui_nn.text import duration
from tui_nn.training.penalties import Penalty, penalty_for

NOTICE_SECONDS = 5.0
OVER_DIALOGS = ("ctrl+c", "ctrl+l", "ctrl+z")  # keys that keep their meaning while one is open
WAYS_OUT = ("q", "ctrl+c", "ctrl+q")


class Workbench:
    """Finds the command for each event, and draws the frame around the view."""

    def __init__(self, context: Context, terminal_commands: Extension) -> None:
        self.context, self.session, self.prompts = context, context.session, context.prompts
        self.frame_seconds = 0.0  # how far apart frames must be, given what they cost here
        self.menus = Menus(context, self, terminal_commands)
        self._play, self._run = PlayCommands(context), RunCommands(context)
        self._pictures = Pictures(context.background, self.session.clock)
        self._held: Hotspot | None = None  # where the mouse button went down
        self._penalty: Latest[Penalty] = Latest(context.background)
        self._cannot_autosave = False
        self._key_shown = context.subtitles.key
        context.queue.feed(self)

    # Commands.

    def commands(self) -> list[Command]:
        """List those that apply now. Where two have the same key, the first has it."""
        view, guide = self.context.view, self.context.guide
        training: list[Extension] = [self._run] if self.session.front is None else []
        if self.session.trains:
            training.append(self._play)
        owners = [*([guide] if guide else []), view, *training, *self.menus.everywhere]
        return [*view.focused_commands(), *(c for owner in owners for c in owner.commands())]

    def available(self) -> list[Command]:
        if self.context.guide is None and self.session.trains:
            return self.commands()
        return [c for c in self.commands() if self.context.offers(c.declared.control)]

    def perform(self, declared: Declaration, key: str = "") -> None:
        """The screen can change while the palette is open, so the command is looked up afresh."""
        current = next((c for c in self.commands() if c.declared is declared), None)
        self.act(partial(self._run_command, declared, current, key))

    def _run_command(self, declared: Declaration, current: Command | None, key: str) -> None:
        self.context.require(declared.control)
        if current is not None:
            current.run(key)

    def act(self, action: Callable[[], object]) -> None:
        """Do something for the user. A refusal becomes a notice."""
        try:
            action()
        except UserError as error:
            self.prompts.say(str(error))
        except MemoryError:
            self.prompts.say("There is not enough memory for that.")
        self.tick()

    # Input.

    def handle(self, event: Event) -> None:
        if isinstance(event, Resize):
            self.context.screen_size = event.width, event.height
            self._held = None
        else:
            self.context.queue.put(event)

    @property
    def focus(self) -> object:
        """This differs whenever something else has come to have the keys."""
        view, guide = self.context.view, self.context.guide
        has_focus = bool(view.focused_commands())
        return self.prompts.dialog, view, has_focus, guide, guide and guide.place

    @property
    def room(self) -> object:
        return self.context.box

    def edits_with(self, key: str) -> bool:
        command = self._command_for(key)
        return command is not None and command.declared.control == "edit"

    def take(self, event: Event) -> None:
        dialog, held = self.prompts.dialog, self._held
        self.context.has_user_acted |= isinstance(event, Key | Click)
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
        dialog, size = self.prompts.dialog, self.context.screen_size
        is_legible = frame.fits(*size)  # in too small a window, keys would act unseen
        if dialog is not None and is_legible and key not in OVER_DIALOGS:
            if key == "escape":
                dialog.cancel()
            else:
                dialog.press(key, size[1])
            return
        self.prompts.dismiss_notice()
        command = self._command_for(key)
        if command is not None and (is_legible or key in WAYS_OUT):
            self.context.subtitles.note_key(key, command.declared.title)
            self.act(partial(self._run_command, command.declared, command, key))

    # Time.

    @property
    def is_moving(self) -> bool:
        """Say whether the screen will change without a key."""
        return self.session.status == "training" or self._key_shown is not None

    def tick(self) -> bool:
        """Move time on, and say whether the screen may have changed."""
        session, prompts = self.session, self.prompts
        before = prompts.notice, self._key_shown
        self._choose_penalty()
        changed = session.tick()
        try:
            changed |= self.context.tick()
        except PluginError as error:
            prompts.say(str(error))
        # At rest a notice waits for a key instead, so that an idle app stays silent.
        is_old = session.clock() - prompts.noticed_at > NOTICE_SECONDS
        if is_old and session.status == "training":
            prompts.show_next_notice()
        if notices := session.board.take_notices():
            prompts.say(frame.worded(notices))
        self._key_shown = self.context.subtitles.key
        return changed or before != (prompts.notice, self._key_shown)

    def _choose_penalty(self) -> None:
        """Cross-validate in the background, for one waiting run at a time. Keys work meanwhile."""
        while (run := self.session.awaiting_penalty) is not None:
            subject = run, run.settings, run.data
            self._penalty.ask(subject, partial(penalty_for, run.settings, run.data))
            try:
                penalty = self._penalty.value_for(subject)
            except PluginError:  # training will meet it too, and say so
                penalty = Penalty(run.settings.l2, run.settings.input_l1)
            if penalty is None:
                return
            run.take_penalty(penalty)
            if penalty.notice and run is self.session.live:
                self.prompts.say_next(penalty.notice)

    def note_autosave(self, problem: str | None) -> bool:
        """Warn once when autosave fails on a board with work. Say whether that is news."""
        was_failing = self._cannot_autosave
        self._cannot_autosave = bool(problem) and not self.session.board.is_disposable
        if self._cannot_autosave and not was_failing:
            self.prompts.say(f"{problem} To keep your edits, save with s.")
        return self._cannot_autosave != was_failing

    # Drawing, which changes nothing.

    def draw(self) -> Canvas:
        with self.context.freeze():
            return self._draw()

    def _draw(self) -> Canvas:
        theme, commands = self.context.theme, self.available()
        canvas = Canvas(*self.context.screen_size, theme.text)
        if not frame.fits(*canvas.size):
            frame.draw_too_small(canvas, theme)
            return canvas
        self._pictures.begin_frame()
        scene, bottom = self._scene(), canvas.height - 1
        canvas.urgent_rows.extend([0, bottom - 1 - self.context.has_strip_row, bottom])
        self._draw_header(canvas.part(height=1))
        box = self.context.box
        status = self._draw_view(canvas.part(*box), scene)
        frame.draw_notices(canvas.part(0, box.top + box.height), self.context.notices())
        if not self.prompts.notice:
            self._draw_status(canvas.part(0, bottom - 2, height=2), status, commands)
        if self.prompts.dialog is None:
            wanted = self.context.view.footer_keys()
            frame.draw_footer(canvas.part(0, bottom), commands, theme, self.perform, wanted)
        else:
            self.prompts.dialog.draw(canvas, theme)
        return canvas

    def _scene(self) -> Scene:
        session, context = self.session, self.context
        return Scene(
            snapshot=replace(context.snapshot, predictor=context.plane.editor.predictor),
            status=session.status,
            speed=str(session.pace),
            shows_engine=session.engine_is_chosen,
            theme=context.theme,
            style=context.plane.style,
            camera=context.plane.editor.camera,
            pictures=self._pictures,
            duration=(lambda seconds: "") if context.launch.is_tape else duration,
            frame_seconds=self.frame_seconds,
        )

    def for_viewers(self, screen: Canvas) -> Rows:
        """Return the screen as a recording keeps it, without the sign that it is being made."""
        if not frame.fits(*screen.size):
            return screen.rows
        header = Canvas(screen.width, 1, self.context.theme.text)
        self._draw_header(header, is_for_viewers=True)
        return [*header.rows, *screen.rows[1:]]

    def _draw_header(self, canvas: Canvas, is_for_viewers: bool = False) -> None:
        context = self.context
        others = [extension.warning for extension in context.extensions if extension.warning]
        warnings = ["no autosave"] if self._cannot_autosave else []
        if not is_for_viewers:
            warnings += others
        points = frame.count_of_points(self.session.data, context.view.shows_test_points)
        if context.snapshot.is_picture and not len(self.session.data):
            points = ""
        headline = self.session.subject.headline
        rest = canvas.part(frame.draw_header(canvas, headline, points, warnings, context.theme))
        if context.subtitles.key:
            context.subtitles.draw_key(rest, context.theme)
        elif context.guide is None:
            for extension in context.extensions:
                extension.draw_in_header(rest, context.launch.is_filmed or bool(others))

    def _draw_view(self, canvas: Canvas, scene: Scene) -> list[Span]:
        """Draw the view, and return its status line."""
        if self.context.guide is not None:
            canvas = self.context.guide.draw_around(canvas, scene.theme)
        try:
            self.context.view.draw(canvas, scene)
            return self.context.view.status(scene)
        except PluginError as error:
            draw_fault(canvas, error, scene.theme)
            return []

    def _draw_status(self, canvas: Canvas, status: list[Span], commands: list[Command]) -> None:
        """The strip of views goes under the status or, if it has no row of its own, beside it."""
        context, line = self.context, canvas.part(0, 1)
        if context.has_strip_row:
            frame.draw_status(canvas, status, context.theme)
        elif status:
            line = line.part(frame.draw_status(line, status, context.theme) + 1)
        if context.guide is None and self.session.trains:
            frame.draw_strip(line, *self._strip(commands), context.theme, self.perform)

    def _strip(self, commands: list[Command]) -> tuple[list[frame.Hint], str]:
        """List the views that can be opened now, and name the one that is open."""
        views = self.menus.views
        offered = {command.declared for command in commands if command.owner is views}
        hints = [frame.Hint(views.way_home, self.context.home.name)]
        for entry, opener in views.openers.items():
            if entry.word and opener in offered:
                hints.append(frame.Hint(opener, entry.word))
        return hints, self.context.view.word or self.context.view.name
