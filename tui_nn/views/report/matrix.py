"""The full legend, as a confusion matrix: true classes down, predicted classes across."""

from dataclasses import dataclass

from tui_nn.data.dataset import Dataset
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.evaluation.scores import Scores
from tui_nn.text import percent


@dataclass(frozen=True)
class Matrix:
    """The widths of a confusion matrix's parts, which follow from the data and the room."""

    names: int
    cell: int
    headings: tuple[str, str]  # of recall and precision
    width: int

    @classmethod
    def fitting(cls, data: Dataset, room: int) -> "Matrix":
        count = len(data.classes)
        headings = ("recall", "precision") if count <= 12 else ("rec.", "prec")
        shares = sum(len(word) + 1 for word in headings)
        cell = max(3, min(len(str(len(data))) + 2, (room - shares - 14) // count))
        longest = max(6, *map(width_of, data.classes))
        names = min(longest + 4, 24, room - shares - cell * count)
        return cls(names, cell, headings, names + cell * count + shares)

    def draw(self, canvas: Canvas, scores: Scores, theme: Theme) -> None:
        names, cell = self.names, self.cell
        canvas.text(0, 0, scores.name, theme.test if scores.of_test else theme.strong)
        for true, name in enumerate(scores.data.classes):
            canvas.text_before(
                names + cell * (true + 1), 0, theme.mark(true), theme.swatch(true)[1]
            )
            canvas.spans(
                0, true + 1, [theme.swatch(true), (f" {shorten(name, names - 3)}", theme.text)]
            )
            for predicted, count in enumerate(scores.confusion[true].tolist()):
                pen = theme.good if predicted == true else theme.bad
                text, pen = (_abbreviated(count, cell - 1), pen) if count else ("·", theme.faint)
                canvas.text_before(names + cell * (predicted + 1), true + 1, text, pen)
        end = names + cell * len(scores.data.classes)
        for heading, shares in zip(self.headings, (scores.recall, scores.precision), strict=True):
            end += len(heading) + 1
            canvas.text_before(end, 0, heading, theme.muted)
            for row, share in enumerate(shares, 1):
                canvas.text_before(
                    end, row, "-" if share is None else percent(share, 0), theme.text
                )


def explain_shares(theme: Theme) -> list[Span]:
    return [
        ("recall", theme.text),
        (": share of a class found   ", theme.muted),
        ("precision", theme.text),
        (": share of its predictions right", theme.muted),
    ]


def _abbreviated(count: int, width: int) -> str:
    """Where two digits are all there is room for, h is hundreds and + is more than 9k."""
    forms = (str(count), f"{count // 100}h" if count < 1000 else f"{count // 1000}k")
    return next((form for form in forms if len(form) <= width), "++")
