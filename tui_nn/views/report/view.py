"""The report on screen: a row of tabs, over the one that is chosen."""

from typing import Any

from tui_nn.app.context import Context, PagedView, View
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import Command, command
from tui_nn.app.panels.parts import draw_tabs
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span
from tui_nn.evaluation.scores import TEST, TRAINING
from tui_nn.evaluation.verdict import can_be_judged
from tui_nn.runs.snapshot import Subject
from tui_nn.views.report.lists import ColumnsSheet, WorstSheet
from tui_nn.views.report.sheets import ClassesSheet, ErrorsSheet, Sheet


class ReportView(PagedView):
    """Classes open on the training rows, so that nobody chooses a threshold by the test rows."""

    name, word = "classes", "report"
    heading, pages = "Report", (TRAINING, TEST)
    tools = (ClassesSheet, WorstSheet)

    def __init__(
        self,
        context: Context,
        page: str | None = None,
        subject: Subject | None = None,
        opener: View | None = None,
    ) -> None:
        self.subject = subject
        self._is_regression = context.snapshot.data.is_regression
        super().__init__(context, page or (TEST if self._is_regression else TRAINING), opener)
        first = (ErrorsSheet if self._is_regression else ClassesSheet)(context, self.page == TEST)
        sheets: list[Sheet] = [first]
        if context.has(Needs.PREDICTOR):
            sheets += [ColumnsSheet(context), WorstSheet(context)]
        self._sheets = {sheet.title: sheet for sheet in sheets}
        self._tab = next(iter(self._sheets))

    @property
    def _sheet(self) -> Sheet:
        return self._sheets[self._tab]

    def still_applies(self) -> bool:
        return self.context.snapshot.data.is_regression == self._is_regression

    def commands(self) -> list[Command]:
        return [*self._sheet.commands(), *super().commands()]

    @property
    def spares_a_row(self) -> bool:
        """The whole confusion matrix matters more."""
        return self.context.screen_size[1] >= len(self.context.snapshot.data.classes) + 6

    def has_pages(self) -> bool:
        return len(self._sheets) > 1 and self.context.offers("views")

    def turn_by(self, step: int) -> None:
        tabs = list(self._sheets)
        self._show(tabs[(tabs.index(self._tab) + step) % len(tabs)])

    def _click_tab(self, tab: str) -> None:
        self.context.require("views")
        self._show(tab)

    def _show(self, tab: str) -> None:
        self._tab = tab
        self.turn_to(TEST if self._sheet.wants_test else TRAINING)

    def _has_both_sides(self) -> bool:
        return self._sheet.has_both_sides and can_be_judged(self.context.snapshot.data)

    def _other_points(self) -> str:
        return "training set" if self._sheet.of_test else "test set"

    @command("T", "Training or test points", hint=_other_points, rank=2, when=_has_both_sides)
    def swap(self) -> None:
        self.turn_to(TRAINING if self._sheet.of_test else TEST)

    def turn_to(self, page: str) -> None:
        super().turn_to(page)
        self._sheet.turn_to(page == TEST)

    def arrange(self, wishes: Any) -> None:
        if wishes.test_points and wishes.view != TRAINING:
            self.turn_to(TEST)
        if wishes.tab is not None:
            self._show(wishes.tab)

    @property
    def shows_test_points(self) -> bool:
        return super().shows_test_points or self._sheet.of_test

    def status(self, scene: Scene) -> list[Span]:
        return self._sheet.status(scene)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        """A matrix of many classes may need the tabs' row too."""
        canvas, sheet = canvas.part(1, 0, canvas.width - 2), self._sheet
        if not isinstance(sheet, ClassesSheet) or canvas.height >= len(scene.data.classes) + 2:
            end = draw_tabs(canvas, list(self._sheets), self._tab, scene.theme, self._click_tab)
            sides = canvas.part(max(canvas.width - len(f" {TRAINING}   {TEST} "), end))
            if self._has_both_sides():
                draw_tabs(sides, self.pages, self.page, scene.theme, self.turn_to)
            elif not scene.data.test.any():
                sides.text_before(sides.width, 0, "no test rows", scene.theme.muted)
            canvas = canvas.part(0, 1)
        if scene.snapshot.has_answers:
            sheet.draw(canvas, scene)
