"""The class screen of a running server: who is here, holding the class, and looking at a seat."""

import asyncio
import socket
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tui_nn import files
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.keymap import Command, Commands, command
from tui_nn.app.panels.lists import (
    LIST_KEYS,
    list_command,
    list_lines,
    moved,
)
from tui_nn.app.panels.parts import draw_heading
from tui_nn.draw.canvas import Canvas, Pen, Span, shorten
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError, tell
from tui_nn.features.classroom.screen import ClassApp, ClassScreen
from tui_nn.features.lessons.hand_in import Collected, Collector
from tui_nn.features.lessons.lesson import Lesson
from tui_nn.features.lessons.reading import BUILT_IN, built_in_lessons, following, load_lesson
from tui_nn.features.lessons.record import outline_of
from tui_nn.features.lessons.tutor import Hold
from tui_nn.features.serve.messages import Course
from tui_nn.features.serve.server import Invitation, Server
from tui_nn.terminal.events import Event, Key
from tui_nn.text import count

NAME_WIDTH = 24


def offered_lessons(course: Course) -> list[Lesson]:
    """List those that seats may open: the teacher's own, the shared ones, and then ours."""
    lessons: dict[str, Lesson] = {}
    shared = [] if course.share is None else files.entries(Path(course.share))
    paths = [path for path in shared if path.suffix == ".toml" and not path.name.startswith(".")]
    for name in filter(None, [course.lesson, *map(str, paths)]):
        with suppress(UserError):  # a shared file need not be a lesson
            lesson: Lesson | None = load_lesson(name)
            while lesson and lesson.key not in (*lessons, *BUILT_IN):
                lessons[lesson.key] = lesson
                lesson = following(lesson) if name == course.lesson else None
    return [*lessons.values(), *built_in_lessons()]


class Seats(Commands):
    """The list of seats. One is looked at for as long as the server says that it is watched."""

    def __init__(self, screen: "ServingScreen", server: Server) -> None:
        self._screen, self._server, self._name = screen, server, ""

    @property
    def chosen(self) -> str | None:
        names = self._server.roll.names
        return self._name if self._name in names else next(iter(names), None)

    def _is_listing(self) -> bool:
        return self.chosen is not None and self._server.watched is None

    @command("escape tab", "Go back", hint="back", rank=1)
    def go_back(self) -> None:
        if self._server.watched is None:
            self._screen.toggle_seats()
        self._server.watch(None)

    @list_command("Choose a seat", "seat", when=lambda self: self.chosen)
    def move(self, key: str) -> None:
        names = self._server.roll.names
        self._choose(moved(names.index(self.chosen or ""), LIST_KEYS[key], len(names), wraps=True))

    def _choose(self, place: int) -> None:
        self._name = name = self._server.roll.names[place]
        if self._server.watched is not None:
            self._server.watch(name)

    @command("enter", "Look at their screen, which tells them", hint="look", when=_is_listing)
    def look(self) -> None:
        self._server.watch(self.chosen)

    @command("N", "Give them a new code", hint="new code", when=_is_listing)
    def reset_code(self) -> None:
        name = self.chosen or ""
        if self._screen.confirms("N", f"to replace the code of {name}, and show the new one"):
            self._screen.say(
                f"{name} now comes back with the code {self._server.reset_code(name)}."
            )

    @command("x", "Remove the seat", hint="remove", when=_is_listing)
    def remove(self) -> None:
        name = self.chosen or ""
        if self._screen.confirms("x", f"to remove {name}, whose work is kept aside"):
            self._screen.start(self._server.remove(name))

    def draw(self, canvas: Canvas, theme: Theme, places: dict[str, str]) -> None:
        server, names = self._server, self._server.roll.names
        remark = [(f"{len(names)} of {server.most_seats} taken", theme.muted)]
        canvas = draw_heading(canvas, "Seats", theme, remark)
        if self.chosen is None:
            canvas.text(2, 1, "No one has joined yet.", theme.muted)
            return
        chosen = names.index(self.chosen)
        for at, row in list_lines(canvas, theme, len(names), chosen, self._choose):
            name = names[at]
            row.text(0, 0, "▶" if at == chosen else " ", theme.accent)
            row.text(2, 0, shorten(name, NAME_WIDTH), theme.text)
            state = ("here", theme.good) if name in server.connected else ("away", theme.muted)
            warning = "   work not kept" if name in server.unkept else ""
            place = f"   {places.get(name, '')}"
            row.spans(NAME_WIDTH + 4, 0, [state, (warning, theme.bad), (place, theme.muted)])

    def is_larger_than(self, width: int, height: int) -> bool:
        """Say whether the screen that is watched has more rows or columns than these."""
        relay = self._server.connected.get(self._server.watched or "")
        rows = relay.screen if relay else []
        return len(rows) > height or any(sum(len(text) for text, _ in row) > width for row in rows)

    def draw_their_screen(self, canvas: Canvas, theme: Theme, first_row: int) -> None:
        """A screen that is larger than the teacher's is cut off."""
        relay = self._server.connected.get(self._server.watched or "")
        if relay is None:
            canvas.text(2, 2, f"{self._server.watched} is not connected.", theme.muted)
        for y, runs in enumerate(relay.screen[first_row:] if relay else ()):
            canvas.spans(0, y, [(text, Pen(*pen)) for text, pen in runs])


class ServingScreen(ClassScreen):
    """The class screen, under a line that says how to join and over one that says who has."""

    def __init__(
        self,
        folder: str,
        theme: Theme,
        leave: Callable[[], object],
        server: Server,
        invitation: Invitation,
        start: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        super().__init__(folder, theme, leave)
        self._server, self._invitation, self.start = server, invitation, start
        self._seats, self._shows_seats = Seats(self, server), False
        self._notice = self._asked = self._confirming = ""

    @property
    def notice(self) -> str:
        unkept = next(iter(self._server.unkept.values()), "")
        warning = unkept and f"{self._server.work_in_words} {unkept}"
        return self._notice or warning or super().notice

    def update(self, collected: Collected) -> bool:
        """The server knows who has left, so it need not be guessed from their silence."""
        here = self._server.connected
        papers = (p._replace(is_silent=p.record.name not in here) for p in collected.papers)
        return super().update(collected._replace(papers=tuple(papers)))

    def _places(self) -> dict[str, str]:
        """Say where each learner is, in the lesson that they touched last."""
        places = {}
        for paper in sorted(
            self._collected.papers, key=lambda p: (not p.record.has_left, p.written)
        ):
            record = paper.record
            step = f"step {record.place + 1} of {len(record.marks)}"
            step = f"left at {step}" if record.has_left else step
            places[record.name] = f"{record.lesson}, {paper.state if record.finished else step}"
        return places

    def say(self, sentence: str) -> None:
        self._notice = sentence

    def confirms(self, key: str, purpose: str) -> bool:
        """Say whether this key has been pressed twice running. If not, ask for that."""
        if self._confirming != key:
            self._asked, self._notice = key, f"Press {key} again {purpose}."
        return self._confirming == key

    def handle(self, event: Event) -> None:
        if isinstance(event, Key):
            self._confirming, self._asked, self._notice = self._asked, "", ""
        try:
            super().handle(event)
        except UserError as error:
            self.say(str(error))

    def commands(self) -> list[Command]:
        if not self._shows_seats:
            return super().commands()
        return [
            *self._seats.commands(),
            *(c for c in super().commands() if c.declared.keys[0] in "q?"),
        ]

    def _hold_word(self) -> str:
        return "release" if self._server.hold else "hold"

    @command(
        "space", "Hold the class at this step, or release it",
        hint=_hold_word, rank=1, when=lambda self: self._server.hold or self.chosen_step,
    )  # fmt: skip
    def toggle_hold(self) -> None:
        if self._server.hold or self.chosen_step is None:
            self._server.hold_at(None)
        else:
            outline, index = self.chosen_step
            self._server.hold_at(Hold(outline.digest, index))
            self._follows_class = False

    @command("g", "Bring everyone to a lesson and a step...", hint="bring", rank=3)
    def choose_lesson(self) -> None:
        lessons = offered_lessons(self._server.course)
        outline, step = self.chosen_step or (None, 0)
        outlines = list(map(outline_of, lessons))
        choices = [
            Choice(
                f"{lesson.name:<12} {lesson.title}",
                partial(self._choose_place, lesson, step if own == outline else 0),
            )
            for lesson, own in zip(lessons, outlines, strict=True)
        ]
        start = outlines.index(outline) if outline in outlines else 0
        self.dialog = Chooser("Bring everyone to which lesson?", choices, start=start)

    def _choose_place(self, lesson: Lesson, start: int) -> None:
        def bring(index: int) -> None:
            self._server.hold_at(None)
            self._server.bring_to(lesson.key, index)
            self.look_at(outline_of(lesson), index)
            self.say(f"Everyone is brought to step {index + 1} of {lesson.name}.")

        lesson.require_extras()
        choices = [
            Choice(f"{index + 1:>2} {step.title}", partial(bring, index))
            for index, step in enumerate(lesson.steps)
        ]
        self.dialog = Chooser(
            f"Bring everyone to which step of {lesson.name}?", choices, start=start
        )

    @command("tab", "List the seats", hint="seats", rank=2)
    def toggle_seats(self) -> None:
        self._shows_seats = not self._shows_seats

    @command("q", "Stop the server", hint="stop", rank=99)
    def stop(self) -> None:
        here = count(len(self._server.connected), "learner")
        if not self._server.connected or self.confirms("q", f"to stop; {here} will be sent away"):
            self.quit()

    def draw_header(self, canvas: Canvas) -> None:
        theme, invitation = self._theme, self._invitation
        if (name := self._server.watched) is not None:
            self._seats.draw_their_screen(canvas, theme, first_row=0)
            part = "part of " if self._seats.is_larger_than(*self._size) else ""
            canvas.text_before(canvas.width, 0, f" {part}the screen of {name} ", theme.selected)
            return
        code = [("  code ", theme.muted), (invitation.code, theme.accent)]
        canvas.spans(
            1, 0, [("tui-nn ", theme.accent), (f" {invitation.command}", theme.strong), *code]
        )

    def draw_body(self, canvas: Canvas) -> None:
        if self._server.watched is not None:
            self._seats.draw_their_screen(canvas, self._theme, first_row=1)
            return
        above, last = canvas.part(height=canvas.height - 1), canvas.part(1, canvas.height - 1)
        if self._shows_seats:
            self._seats.draw(above.part(1, 0, canvas.width - 2), self._theme, self._places())
            last.text(0, 0, f"Fingerprint {self._invitation.fingerprint}", self._theme.muted)
        else:
            super().draw_body(above)
            last.spans(0, 0, self._who_is_here(last.width - 1))

    def _who_is_here(self, width: int) -> list[Span]:
        theme, server = self._theme, self._server
        held = ""
        if hold := server.hold:
            lesson = next((g.label for g in self._groups if g.outline.digest == hold.digest), "")
            held = f"‖ {lesson or 'class'} held at step {hold.step + 1}  "
        here = f"{len(server.connected)} connected  "
        names = shorten(", ".join(sorted(server.connected)), width - len(held + here))
        return [(held, theme.accent), (here, theme.good), (names, theme.muted)]

    def draw_welcome(self, canvas: Canvas) -> None:
        row = 0
        for line in self._invitation.lines:
            row = canvas.paragraph(row, line, self._theme.strong if row < 2 else self._theme.muted)
        canvas.paragraph(row + 1, "Lessons show here as learners take them.", self._theme.muted)


class ServingApp(ClassApp):
    """The server runs on the screen's own event loop."""

    def __init__(self, server: Server, listener: socket.socket, invitation: Invitation) -> None:
        screen = partial(ServingScreen, server=server, invitation=invitation, start=self._start)
        super().__init__(Collector(server.roll.folder), ascii_only=False, screen=screen)
        self._server, self._listener = server, listener
        self._tasks: set[asyncio.Task[None]] = set()
        self.has_stopped = threading.Event()

    async def on_mount(self) -> None:  # type: ignore[override]
        self._server.on_change = self.draw_soon
        await self._server.listen(self._listener)

    async def on_unmount(self) -> None:
        self._server.on_change = lambda: None
        try:
            await self._server.stop()
        finally:
            self.has_stopped.set()

    def handle(self, event: Event) -> None:
        if event != Key("ctrl+z"):  # which would suspend the whole class
            super().handle(event)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        async def run() -> None:
            try:
                await work
            except UserError as error:
                self.class_screen.complain(str(error))

        self._tasks.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._tasks.discard)


def serve_with_screen(server: Server, listener: socket.socket, invitation: Invitation) -> int:
    app = ServingApp(server, listener, invitation)
    exit_code = app.run_and_tidy(keep_work=partial(app.has_stopped.wait, 20))
    tell(f"Stopped. {server.work_in_words}")
    return exit_code
