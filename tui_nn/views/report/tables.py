"""The report's figures as tables of text, which a terminal or a page can then lay out."""

from typing import NamedTuple

from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import Predictor
from tui_nn.draw.canvas import shorten, width_of
from tui_nn.evaluation.importance import SHARED_CREDIT, ColumnEffect, Importance
from tui_nn.evaluation.intervals import FEWEST_ROWS
from tui_nn.evaluation.scores import Scores, metric_of
from tui_nn.nn.metrics import ACCURACY, AUC, MAE, R2, RMSE
from tui_nn.text import amount, count, shortened
from tui_nn.views.report.report import WORST_ROWS, Report, worst_row

MOST_COLUMNS = 15


class TextTable(NamedTuple):
    """Its first columns hold words, and the rest hold numbers."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    note: str = ""
    word_columns: int = 1


def named_scores(scores: Scores) -> dict[str, str]:
    """Give the usual metrics, and the one that it is judged by."""
    usual = (ACCURACY, AUC) if scores.data.classes else (R2, RMSE, MAE)
    return {metric.title: scores.text(metric) for metric in (*usual, metric_of(scores.predictor))}


def threshold_rule(predictor: Predictor) -> str:
    second, threshold = shortened(predictor.data.classes[1]), predictor.threshold
    return f"The answer is {second} when its probability is above {threshold:g}."


def scores_table(report: Report) -> TextTable:
    data, sides = report.data, [side for side in (report.test, report.training) if side]
    rows = [[side.name, f"{len(side.rows):,}", *named_scores(side).values()] for side in sides]
    if data.is_regression:
        note = f"RMSE and MAE are in the units of {shortened(data.label)}."
    elif len(data.classes) == 2:
        note = threshold_rule(report.predictor)
    else:
        note = "AUC is the mean of each class's against the rest."
    return TextTable("Scores", ["", "rows", *named_scores(report.training)], rows, note)


def confusion_table(scores: Scores) -> TextTable:
    """Where the classes' names would make it too wide, its columns go by number."""
    names = headings = list(scores.data.classes)
    if sum(len(name) + 2 for name in names) > 50:
        headings = [f"({number})" for number in range(1, len(names) + 1)]
        names = [f"{number} {name}" for number, name in zip(headings, names, strict=True)]
    parts = zip(names, scores.confusion.tolist(), scores.recall, scores.precision, strict=True)
    rows = [
        [name, *map(str, counts), ACCURACY.text(recall), ACCURACY.text(precision)]
        for name, counts, recall, precision in parts
    ]
    note = "Rows are true classes, and columns are predictions."
    title = f"Confusion matrix of the {scores.name} rows"
    return TextTable(title, ["", *headings, "recall", "precision"], rows, note)


def importance_table(importance: Importance, most: int = MOST_COLUMNS) -> TextTable:
    rows = [[name, _rise(rise, importance)] for name, rise in importance.rises.items()]
    note = f"Each column is shuffled in turn among {count(importance.rows, 'test row')}."
    if importance.rows < FEWEST_ROWS:
        note = f"{note.removesuffix('.')}, which is too few to tell what matters."
    if len(rows) > most:
        note += f" These are the first {most} of {len(rows)}."
    headings = ["column", importance.measure]
    return TextTable("Columns that matter", headings, rows[:most], f"{note} {SHARED_CREDIT}")


def effects_table(effects: list[ColumnEffect]) -> TextTable:
    rows = [[effect.column.name, effect.in_words] for effect in effects]
    note = "Each is the mean answer, when training rows are given that value. It shows no cause."
    return TextTable("Which way they move the answer", ["column", "effect"], rows, note, 2)


def _rise(rise: float, importance: Importance) -> str:
    """Give all the rises the same decimals, enough to show three digits of the largest."""
    largest = max(map(abs, importance.rises.values()))
    if not 1e-4 < largest < 1e9:
        return f"{rise:.3g}"
    decimals = max(2 - int(f"{largest:e}".split("e")[1]), 0)
    return f"{round(rise, decimals) + 0.0:,.{decimals}f}"


def worst_table(scores: Scores, most: int = WORST_ROWS) -> TextTable:
    data, rows = scores.data, []
    for place in scores.worst(most):
        row, at = worst_row(scores, place), int(scores.rows[place])
        cells = [data.place_of(at), *([] if data.ids is None else [data.id_of(at)])]
        if data.is_regression:
            cells += [amount(row[key]) for key in ("true", "predicted", "error")]
        else:
            cells += [row["true"], row["predicted"], ACCURACY.text(row["probability"])]
        rows.append(cells)
    names = ["row"] if data.ids is None else ["row", "id"]
    headings = [*names, "true", "predicted"]
    title, note = f"Worst {scores.name} rows", note_on_worst(data)
    if data.is_regression:
        return TextTable(title, [*headings, "error"], rows, note, len(headings) - 2)
    return TextTable(title, [*headings, "p(true)"], rows, note, len(headings))


def note_on_worst(data: Dataset) -> str:
    if data.is_regression:
        return "The error is the prediction minus the true value."
    return "p(true) is the probability that the true class was given."


def as_lines(table: TextTable, longest: int = 30) -> list[str]:
    """Line up the headings and the rows. Words are cut to the `longest` number of cells."""
    rows = [[shorten(cell, longest) for cell in row] for row in (table.headings, *table.rows)]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]

    def padded(at: int, cell: str) -> str:
        gap = " " * (widths[at] - width_of(cell))
        return cell + gap if at < table.word_columns else gap + cell

    return ["  ".join(padded(at, cell) for at, cell in enumerate(row)) for row in rows]
