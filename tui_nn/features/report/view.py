"""The full legend, as a confusion matrix: true classes down, predicted classes across."""

from dataclasses import replace
from typing import Any

import numpy as np

from tui_nn.app.context import Context, View
from tui_nn.app.keymap import command
from tui_nn.app.panels.chart import draw_chart
from tui_nn.app.panels.parts import draw_heading, draw_plane
from tui_nn.app.panels.scores import draw_scores, percent
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Ints
from tui_nn.data.dataset import Predictor
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.errors import UserError

TRAINING, TEST = "training", "test"


def confusion_matrix(model: Predictor, of_test_points: bool) -> Ints:
    data, count = model.data, len(model.data.classes)
    rows = data.test == of_test_points
    pairs = data.class_indices[rows] * count + model.predict(data.rows[rows]).astype(np.int64)
    return np.bincount(pairs, minlength=count * count).reshape(count, count)


class ClassesView(View):
    """Counts how often each class is taken for each other."""

    name = "classes"
    heading, pages = "Confusion matrix", (TRAINING, TEST)

    def __init__(self, context: Context, page: str | None = None) -> None:
        super().__init__(context, page)
        if not self.still_applies():
            raise UserError(
                "These points hold values, not classes, so there is nothing to confuse."
            )

    def _has_test_points(self) -> bool:
        return bool(self.context.session.data.test.any())

    @property
    def _of_test(self) -> bool:
        return self.page == TEST and self._has_test_points()

    def still_applies(self) -> bool:
        return not self.context.session.data.is_regression

    def _other_points(self) -> str:
        return "training set" if self._of_test else "test set"

    @command("tab", "Training or test points", hint=_other_points, rank=1, when=_has_test_points)
    def swap(self) -> None:
        self.turn_to(TRAINING if self._of_test else TEST)

    def arrange(self, wishes: Any) -> None:
        if wishes.test_points and wishes.view != TRAINING:
            self.turn_to(TEST)

    @property
    def shows_test_points(self) -> bool:
        return super().shows_test_points or self._of_test

    def _has_room_for_notes(self) -> bool:
        """Say whether a heading and the score of guessing fit around the matrix."""
        return self.context.view_size[1] >= len(self.context.session.data.classes) + 3

    def status(self, scene: Scene) -> list[Span]:
        theme = scene.theme
        if not self._has_room_for_notes():
            return [("Rows are true, columns predicted. ", theme.muted), *self._guessing(scene)]
        return [
            ("recall", theme.text),
            (": share of a class found   ", theme.muted),
            ("precision", theme.text),
            (": share of its predictions right", theme.muted),
        ]

    def _guessing(self, scene: Scene) -> list[Span]:
        """Give the accuracy of always answering with the commonest class of these points."""
        theme, data = scene.theme, scene.data
        sizes = np.bincount(data.class_indices[data.test == self._of_test], minlength=1)
        if not sizes.any():
            return []
        return [
            ("Always guessing ", theme.muted),
            theme.swatch(int(sizes.argmax())),
            (" scores ", theme.muted),
            (f"{sizes.max()}/{sizes.sum()} {percent(sizes.max() / sizes.sum())}", theme.strong),
        ]

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        model, of_test = scene.snapshot.predictor, self._of_test
        classes = model.data.classes
        shares = ("recall", "precision") if len(classes) <= 12 else ("rec.", "prec")
        room = canvas.width - 2 - sum(len(word) + 1 for word in shares)
        cell = max(3, min(len(str(len(model.data))) + 2, (room - 14) // len(classes)))
        longest = max(6, *map(width_of, classes))
        names = min(longest + 4, 24, room - cell * len(classes))
        width = max(canvas.width - 2 - room + names + cell * len(classes), 40)
        table = canvas.part(1, 0, canvas.width - 2)
        if canvas.width - width >= 24:
            style = replace(scene.style, test_points=self.shows_test_points)
            draw_plane(scene, canvas.part(1, 0, canvas.width - width - 4), model, style)
            table = canvas.part(canvas.width - width - 1, 0, width)
        if table.height >= len(classes) + 6:
            table = table.part(0, draw_scores(scene, table) + 1)
        if self._has_room_for_notes():
            remark = [("true ↓  predicted →", scene.theme.muted)]
            table = draw_heading(table, "Confusion matrix", scene.theme, remark)
            table.spans(0, len(classes) + 1, self._guessing(scene))
        counts = scene.pictures.latest(
            ("confusion", len(classes)),
            (model, of_test),
            lambda: confusion_matrix(model, of_test),
            is_heavy(model, 0),
        )
        if counts is not None:
            self._draw_matrix(scene, table, counts, names, cell)
            _draw_shares(table.part(names + cell * len(classes)), counts, shares, scene.theme)
        rest = table.part(0, len(classes) + 3)
        loss_rows = rest.height if rest.height < 18 else rest.height // 2
        draw_chart(scene, rest.part(height=loss_rows), self.context.rewind_to)
        draw_chart(scene, rest.part(0, loss_rows), self.context.rewind_to, of_scores=True)

    def _draw_matrix(
        self, scene: Scene, canvas: Canvas, counts: Ints, names: int, cell: int
    ) -> None:
        theme = scene.theme
        canvas.text(
            0, 0, TEST if self._of_test else TRAINING, theme.test if self._of_test else theme.strong
        )
        for true, name in enumerate(scene.data.classes):
            canvas.text_before(
                names + cell * (true + 1), 0, theme.mark(true), theme.swatch(true)[1]
            )
            canvas.spans(
                0, true + 1, [theme.swatch(true), (f" {shorten(name, names - 3)}", theme.text)]
            )
            for predicted, count in enumerate(counts[true].tolist()):
                pen = theme.faint if not count else theme.good if predicted == true else theme.bad
                text = _abbreviated(count, cell - 1) if count else "·"
                canvas.text_before(names + cell * (predicted + 1), true + 1, text, pen)


def _draw_shares(canvas: Canvas, counts: Ints, headings: tuple[str, str], theme: Theme) -> None:
    """Recall is the diagonal's share of a row, and precision is its share of a column."""
    end = 0
    for heading, totals in zip(headings, (counts.sum(axis=1), counts.sum(axis=0)), strict=True):
        end += len(heading) + 1
        canvas.text_before(end, 0, heading, theme.muted)
        for row, (right, total) in enumerate(zip(counts.diagonal(), totals, strict=True), 1):
            canvas.text_before(end, row, percent(right / total) if total else "-", theme.text)


def _abbreviated(count: int, width: int) -> str:
    """Where two digits are all there is room for, h is hundreds and + is more than 9k."""
    forms = (str(count), f"{count // 100}h" if count < 1000 else f"{count // 1000}k")
    return next((form for form in forms if len(form) <= width), "++")
