"""The class screen, which turns records and events into a canvas, and the app that runs it."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from tui_nn.app import frame
from tui_nn.app.background import Background
from tui_nn.app.commands.terminal import OWN_THEME, scheme_of
from tui_nn.app.dialogs.dialog import Dialog, TextPage
from tui_nn.app.keymap import DIRECTIONS, Commands, Declaration, command
from tui_nn.app.panels.lists import (
    LIST_KEYS,
    list_command,
    moved,
    window,
)
from tui_nn.app.state_folder import Preferences, state_folder
from tui_nn.draw.canvas import Canvas, Size, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError
from tui_nn.features.classroom import panels
from tui_nn.features.classroom.results import Cohort, by_lesson, head_count, left_out
from tui_nn.features.lessons.hand_in import Collected, Collector
from tui_nn.features.lessons.record import Outline
from tui_nn.terminal import environment
from tui_nn.terminal.app import Display, FrugalApp
from tui_nn.terminal.events import Click, Event, Key, Resize, Wheel
from tui_nn.text import count

TOP_ROWS = 12  # that the steps and the results keep when names are shown
FEWEST_GRID_ROWS = 8  # in which the learners get a grid, with a column for each step
LONGEST_TAB = 16
POLL_SECONDS = 0.5
POLLING_SHARE = 0.1  # of the time, at most, however full or slow the folder


class ClassScreen(Commands):
    """It may be on a projector, so names and the right answer stay hidden until asked for."""

    def __init__(self, folder: str, theme: Theme, leave: Callable[[], object]) -> None:
        self._folder, self._theme, self._leave = folder, theme, leave
        self._size: Size = frame.MIN_WIDTH, frame.MIN_HEIGHT
        self._collected, self._problem = Collected(), ""
        self._groups: list[Cohort] = []
        self._lesson: Outline | None = None
        self._step = self._page = 0
        self._follows_class = True  # until the teacher chooses what to look at
        self._awaits_lesson = False  # one that was chosen before anyone had begun it
        self._shows_names = self._reveals = False
        self.dialog: Dialog | None = None

    def update(self, collected: Collected) -> bool:
        """Say whether there is anything new to draw."""
        if collected == self._collected and not self._problem:
            return False
        self._collected, self._problem = collected, ""
        self._groups = by_lesson(collected.papers)
        if self._group is not None:
            self._awaits_lesson = False
        if self._groups and not self._awaits_lesson and (self._follows_class or not self._group):
            busiest = max(self._groups, key=_busyness)
            self._lesson, self._step, self._reveals = busiest.outline, busiest.likeliest_step, False
        return True

    def look_at(self, lesson: Outline, step: int) -> None:
        self._lesson, self._step, self._page = lesson, step, 0
        self._reveals = self._follows_class = False
        self._awaits_lesson = self._group is None

    def complain(self, problem: str) -> bool:
        """Keep what was last read on show. Say whether the problem is news."""
        is_news, self._problem = problem != self._problem, problem
        return is_news

    @property
    def _group(self) -> Cohort | None:
        return next((group for group in self._groups if group.outline == self._lesson), None)

    @property
    def notice(self) -> str:
        return self._problem

    @property
    def chosen_step(self) -> tuple[Outline, int] | None:
        return None if self._lesson is None else (self._lesson, self._step)

    def handle(self, event: Event) -> None:
        match event:
            case Resize(width, height):
                self._size = width, height
            case Key("escape" | "ctrl+c") if self.dialog:
                self.dialog.cancel()
            case Key(name) if self.dialog:
                self.dialog.press(name, self._size[1])
            case Key(name) if frame.fits(*self._size) or name in ("q", "ctrl+c"):
                if found := next((c for c in self.commands() if name in c.declared.keys), None):
                    found.run(name)
            case Click(x, y):
                if spot := next((s for s in reversed(self.draw().hotspots) if s.holds(x, y)), None):
                    spot.click(x - spot.left, y - spot.top)
            case Wheel(_, _, direction):
                self.handle(Key("up" if direction > 0 else "down"))
        if self.dialog and (result := self.dialog.result):
            self.dialog = None
            result()

    # Commands.

    def _has_learners(self) -> bool:
        return bool(self._groups)

    def _has_lessons(self) -> bool:
        return any(group is not self._group for group in self._groups)

    def _is_at_question(self) -> bool:
        return self._group is not None and bool(self._group.outline.steps[self._step].answers)

    def _names_hint(self) -> str:
        return "hide names" if self._shows_names else "show names"

    def _answer_hint(self) -> str:
        return "hide answer" if self._reveals else "right answer"

    @list_command("Choose a step", "step", when=_has_learners)
    def move(self, key: str) -> None:
        self._choose_step(self._step + LIST_KEYS[key])

    @command("left right h l", "Choose a lesson", label="←→", hint="lesson", when=_has_lessons)
    def turn(self, key: str) -> None:
        at = next((i for i, group in enumerate(self._groups) if group is self._group), 0)
        self._choose_lesson(self._groups[(at + DIRECTIONS[key][0]) % len(self._groups)])

    @command("W", "Show or hide who is who", hint=_names_hint, when=_has_learners)
    def toggle_names(self) -> None:
        self._shows_names = not self._shows_names

    @command("!", "Show or hide the right answer", hint=_answer_hint, when=_is_at_question)
    def toggle_answer(self) -> None:
        self._reveals, self._follows_class = not self._reveals, False

    @command("y", "Show more learners")
    def turn_page(self) -> None:
        self._page += 1

    @command("? f1", "List the keys", hint="help", rank=98)
    def show_help(self) -> None:
        titles: dict[str, str] = {}
        for declared, _ in self.commands():  # of two with one key, the first has it
            titles.setdefault(declared.shown_keys, declared.title)
        self.dialog = TextPage("Keys", [("", list(titles.items()))])

    @command("q ctrl+c", "Quit", hint="quit")
    def quit(self) -> None:
        self._leave()

    def _choose_step(self, index: int) -> None:
        if self._group is not None:
            index = moved(index, 0, len(self._group.outline.steps))
            self._reveals &= index == self._step  # the next question is not given away
            self._step, self._follows_class = index, False

    def _choose_lesson(self, group: Cohort) -> None:
        self.look_at(group.outline, group.likeliest_step)

    # Drawing, which changes nothing.

    def draw(self) -> Canvas:
        theme, (width, height) = self._theme, self._size
        canvas = Canvas(width, height, theme.text)
        if not frame.fits(width, height):
            frame.draw_too_small(canvas, theme)
            return canvas
        notices = frame.notice_lines(self.notice, width - 2, theme.banner)
        self.draw_header(canvas.part(height=1))
        self.draw_body(canvas.part(0, 1, height=height - 2 - len(notices)))
        frame.draw_notices(canvas.part(0, height - 1 - len(notices)), notices)
        frame.draw_footer(canvas.part(0, height - 1), self.commands(), theme, self._perform)
        if self.dialog:
            self.dialog.draw(canvas, theme)
        return canvas

    def _perform(self, declared: Declaration) -> None:
        self.handle(Key(declared.keys[0]))

    def draw_body(self, canvas: Canvas) -> None:
        body = canvas.part(1, 0, canvas.width - 2)
        if (group := self._group) is None:
            self.draw_welcome(body.part(2, body.height // 3, body.width - 4))
        else:
            self._draw_tabs(body.part(height=1), group)
            self._draw_panels(body.part(0, 1), group)

    def draw_header(self, canvas: Canvas) -> None:
        theme = self._theme
        facts = [
            (f"  {count(head_count(self._groups), 'learner')}", theme.text),
            (f"  {left_out(self._collected)}", theme.bad),
        ]
        folder = shorten(self._folder, canvas.width - 17 - sum(width_of(text) for text, _ in facts))
        title = [("tui-nn ", theme.accent), (" class", theme.strong), (f"  {folder}", theme.muted)]
        canvas.spans(1, 0, [*title, *facts])

    def draw_welcome(self, canvas: Canvas) -> None:
        theme = self._theme
        row = canvas.paragraph(0, "No one has handed anything in yet.", theme.strong)
        row = canvas.paragraph(row + 1, "Learners appear here as soon as they run:", theme.muted)
        canvas.paragraph(row + 1, f"tui-nn lesson xor --hand-in {self._folder}", theme.accent, 2)

    def _draw_tabs(self, canvas: Canvas, chosen: Cohort) -> None:
        groups, at = self._groups, self._groups.index(chosen)
        for size in range(min(len(groups), 12), 0, -1):
            shown = [groups[index] for index in window(len(groups), at, size)]
            if sum(width_of(_tab(group)) + 3 for group in shown) <= canvas.width - 4:
                break
        x = 0
        for group in shown:
            pen = self._theme.selected if group is chosen else self._theme.muted
            end = canvas.text(x, 0, f" {_tab(group)} ", pen)
            canvas.part(x, 0, end - x).on_click(partial(self._choose_lesson, group))
            x = end + 1
        more = len(groups) - len(shown)
        words = f"+{more}" if more else chosen.outline.title
        if width_of(words) <= canvas.width - x:
            canvas.text_before(canvas.width, 0, words, self._theme.muted)

    def _draw_panels(self, canvas: Canvas, group: Cohort) -> None:
        theme, index = self._theme, self._step
        top_rows = max(len(group.outline.steps) + 4, TOP_ROWS + 6)
        if canvas.height - top_rows >= FEWEST_GRID_ROWS:
            below = canvas.part(0, top_rows + 1)
            below.on_click(self.turn_page)
            shown = panels.Shown(index, self._shows_names, self._reveals, self._page)
            panels.draw_grid(below, group, shown, theme)
            canvas = canvas.part(0, 1, height=top_rows - 1)
        elif self._shows_names:
            across = (canvas.width + 2) // panels.LEARNER_COLUMNS
            rows = min(-(-len(group.papers) // across) + 1, canvas.height - TOP_ROWS)
            below = canvas.part(0, canvas.height - rows)
            below.on_click(self.turn_page)
            panels.draw_learners(below, group, index, self._reveals, self._page, theme)
            canvas = canvas.part(height=canvas.height - rows)
        else:
            canvas = canvas.part(0, 1)
        split = min(canvas.width * 9 // 20, 64)
        panels.draw_steps(canvas.part(width=split), group, index, theme, self._choose_step)
        if group.outline.steps[index].score:
            panels.draw_scores(canvas.part(split + 3), group, index, self._shows_names, theme)
        else:
            panels.draw_results(canvas.part(split + 3), group, index, self._reveals, theme)


def _busyness(group: Cohort) -> tuple[int, int]:
    return sum(paper.state == "working" for paper in group.papers), len(group.papers)


def _tab(group: Cohort) -> str:
    return f"{shorten(group.label, LONGEST_TAB)} {len(group.papers)}"


class ClassApp(FrugalApp):
    """Reads the folder on a thread, and draws only after a key or a change."""

    TITLE = "tui-nn class"

    def __init__(
        self,
        collector: Collector,
        ascii_only: bool,
        screen: Callable[[str, Theme, Callable[[], object]], ClassScreen] = ClassScreen,
    ) -> None:
        display = Display(environment.colour_depth(), ascii_only or not environment.speaks_utf8())
        super().__init__(display)
        theme_name = Preferences(state_folder() / "preferences.json").theme
        scheme = scheme_of(self.available_themes.get(theme_name or "", OWN_THEME))
        theme = Theme(display.depth, display.ascii_only, scheme)
        self._collector = collector
        self.class_screen = screen(str(collector.folder), theme, self.exit)
        self.class_screen.update(collector.collect())
        self._background = Background(self.call_later, is_inline=False)
        self._is_stale = False

    def on_mount(self) -> None:
        self._poll()

    def handle(self, event: Event) -> None:
        if event == Key("ctrl+l"):
            self.forget_screen()
        elif event == Key("ctrl+z"):
            self.suspend_job()
        else:
            self.class_screen.handle(event)
            self.draw_soon()

    def _poll(self) -> None:
        self._background.start(self._collector.collect, partial(self._take, time.monotonic()))

    def _take(self, started: float, result: Callable[[], Collected]) -> None:
        try:
            is_news = self.class_screen.update(result())
        except UserError as error:
            is_news = self.class_screen.complain(str(error))
        if is_news:
            self._draw()
        rest = max(POLL_SECONDS, (time.monotonic() - started) / POLLING_SHARE)
        asyncio.get_running_loop().call_later(min(rest, 10), self._poll)

    def draw_soon(self) -> None:
        """Draw once, after whatever else is waiting."""
        if not self._is_stale:
            self._is_stale = self.call_later(self._draw)

    def _draw(self) -> None:
        self._is_stale = False
        if self.is_measured:
            self.show_cells(self.class_screen.draw().rows, [])
