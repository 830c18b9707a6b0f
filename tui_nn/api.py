"""Training, predicting and exporting from Python. docs/reference/python.md has examples."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_nn import features
from tui_nn.arrays import Floats
from tui_nn.data.inputs import Inputs
from tui_nn.errors import UserError, tell, tell_lines
from tui_nn.evaluation.scores import plain_metric
from tui_nn.plugins import load_plugin
from tui_nn.runs import run_file
from tui_nn.runs.advice import advice
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.runs.opening import Opened, Revision, asked_split, asked_task, open_run, open_table
from tui_nn.runs.own_work import check_target
from tui_nn.runs.run_file import SavedRun
from tui_nn.settings.option import as_text
from tui_nn.settings.overrides import Overrides, parse_options
from tui_nn.settings.settings import Settings
from tui_nn.tables.layout.files import read_file
from tui_nn.tables.layout.frames import layout_of_data, layout_of_points
from tui_nn.tables.new_rows import notes_on, read_new_rows
from tui_nn.tables.options import ReadOptions, as_list
from tui_nn.tables.reading import Reading, read
from tui_nn.text import fixed, listing, plain
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position
from tui_nn.views.report.report import Report

if TYPE_CHECKING:
    from tui_nn.features.monitor.monitor import Monitor

__all__ = ["Trained", "columns", "load", "load_plugin", "monitor", "train", "watch"]

Data = Any  # a preset's name, a path, a data frame, or a pair (X, y)


class Trained:
    """A run, at the epoch where it stopped."""

    def __init__(self, saved: SavedRun, summary: Sequence[str] = ()) -> None:
        self._saved, self._summary = saved, summary

    @property
    def epoch(self) -> int:
        return self._saved.run.epoch

    @property
    def settings(self) -> Settings:
        return self._saved.run.settings

    @property
    def weights(self) -> list[tuple[Floats, Floats]]:
        """Copies of each layer's (weights, biases), shaped as in `torch.nn.Linear`."""
        model = self._saved.run.model
        layers = model.network.layers(model.parameters)
        return [(layer[:, :-1].copy(), layer[:, -1].copy()) for layer in layers]

    @property
    def training_points(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._points(is_test=False)

    @property
    def test_points(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._points(is_test=True)

    def _points(self, is_test: bool) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return (X, y): rows of inputs in the table's own terms, and class names or values."""
        data = self._saved.run.data
        rows = data.test == is_test
        is_mixed = len(set(map(type, self.classes))) > 1  # NumPy would make text of them all
        classes = np.fromiter(self.classes, object) if is_mixed else np.array(self.classes)
        labels = classes[data.class_indices] if data.classes else data.labels
        values, columns = data.table_values[rows], data.inputs.columns
        if not data.inputs.projection and any(
            c.slots or c.is_time or c.date_format is not None for c in columns
        ):
            given = [
                list(map(c.as_given, own))
                for c, own in zip(columns, values.T.tolist(), strict=True)
            ]
            return np.array(given, dtype=object).T, labels[rows]
        return values, labels[rows]

    @property
    def classes(self) -> tuple[Any, ...]:
        """The labels as the data gave them, each in its own type. Empty for regression."""
        return self._saved.source.classes_as_given(self._saved.run.data)

    @property
    def history(self) -> list[Metrics]:
        run = self._saved.run
        return run.history.before(run.epoch + 1).rows

    def predict(self, points: ArrayLike) -> list[Any]:
        """A class's name, or a value, for each row of inputs, in the data's own terms."""
        answers: list[float] = self._saved.run.model.predict(self._place(points)).tolist()
        classes = self.classes
        return [classes[int(answer)] for answer in answers] if classes else answers

    def probabilities(self, points: ArrayLike) -> Floats:
        """(points, classes)."""
        if not self.classes:
            raise UserError("A regression has no probabilities; use predict.")
        return self._saved.run.model.probabilities(self._place(points)).T

    def features(self, points: ArrayLike) -> Floats:
        """Return what the first layer is given, as (points, features): standardized, if it is."""
        return self._saved.run.model.inputs(self._place(points))

    def report(self) -> dict[str, Any]:
        """Return what `tui-nn report --json` prints: the verdict, scores, columns and rows."""
        return Report.of(self._saved.source, self._saved.run).as_json()

    def train(self, epochs: int, **settings: object) -> "Trained":
        """Train for this many more epochs, with any new settings. Some of those start it again."""
        more, changes = parse_options({"epochs": epochs})["epochs"], parse_options(settings)
        source, run, _ = self._saved
        start = 0 if Revision(source, run, changes).starts_again else self.epoch
        run = Revision(source, run, {**changes, "epochs": start + more}).apply()
        self._saved = self._saved._replace(run=run)
        return self._finish()

    def _finish(self) -> "Trained":
        run = self._saved.run
        if run.is_empty:
            raise UserError(f"{run.data.name} has no points to train on; add some in the app.")
        run.go_to(Position(run.goal))
        if run.has_diverged:
            raise ArithmeticError(advice(run))
        return self

    def __repr__(self) -> str:
        run = self._saved.run
        lines, now = [run.description], run.metrics
        report = Report(run.model) if run.is_empty else Report.of(self._saved.source, run)
        if now is not None:
            lines.append(self._scores("training", now.loss, now.score))
            if now.test_loss is not None and now.test_score is not None:
                lines.append(self._scores("test", now.test_loss, now.test_score))
        lines += [*self._summary, report.note_on_loss, *report.verdict_texts]
        return "\n".join(map(plain, filter(None, lines)))

    def _scores(self, name: str, loss: float, score: float) -> str:
        count = len(self._points(is_test=name == "test")[0])
        metric = plain_metric(self._saved.run.data)
        shown = f"{metric.title} {metric.text(score)}"
        return f"  {name:<8}  loss {fixed(loss)}  {shown}  on {count} points"

    def _repr_html_(self) -> str:
        from tui_nn.features.exports.pictures import run_html

        return run_html(self._saved.run, repr(self))

    def _place(self, points: ArrayLike) -> Floats:
        data = self._saved.run.data
        inputs, are_pairs = data.inputs, isinstance(points, np.ndarray) and points.shape[1:] == (2,)
        if inputs.projection and len(inputs.columns) > 2 and are_pairs:  # components already
            data = replace(data, inputs=(inputs := Inputs.named(*inputs.encoded_names)))
        layout, missing = layout_of_points(points, inputs), self._saved.source.options.missing
        new = read_new_rows(layout, layout.columns, inputs, ReadOptions(missing=missing))
        if new.gaps and not inputs.fills_gaps:
            raise UserError(
                f"Each point needs a finite number for {listing(inputs.names, 'and')}, "
                f"and {new.gaps} is none; leave that point out."
            )
        for note in notes_on(data, new):
            tell(note)
        return inputs.as_rows(new.values)

    def save(self, path: str | Path, force: bool = False) -> None:
        self._saved.source.protect(Path(path))
        check_target(Path(path), force, self._saved, override="force=True")
        run_file.save(self._saved, Path(path))

    def export(
        self,
        path: str | Path,
        force: bool = False,
        torch: bool = False,
        mark_test: bool = False,
        float64: bool = False,
        curve: bool = False,
    ) -> None:
        """Write what `tui-nn export` does. The file's ending says what that is."""
        from tui_nn.features.exports import formats

        source, run, _ = self._saved
        kind = {"torch": torch, "mark_test": mark_test, "float64": float64, "curve": curve}
        tell(formats.export(source, run, Path(path), force, "force=True", **kind))


def train(data: Data, **settings: object) -> Trained:
    """`data` is a preset, a data file, a saved run, a data frame or a pair (X, y).

    Settings, and the options that choose columns, are named as on the command line.
    """
    opened = _open(data, settings).with_penalty()
    reading, summary = opened.reading, [opened.warning]
    if reading is not None:
        summary = [f"{remark.text}." for remark in reading.remarks if remark.brief]
        if reading.has_warning:
            tell_lines(reading.notice("api.columns(data) says more."))
    return Trained(opened.saved, [*summary, opened.penalty])._finish()


def columns(data: Data, **settings: object) -> Reading:
    """Say how `train` would read a data file, a frame or a pair (X, y). Print the result."""
    changes, options = _parsed(settings)
    if isinstance(data, str | os.PathLike):
        layout = read_file(Path(data), options)
    else:
        layout, options = layout_of_data(data, options)
    return read(layout, options, asked_task(changes), asked_split(changes))


def watch(data: Data, **settings: object) -> Trained:
    """Open the app on some data, or on a copy of a run. Returns the run that was last on screen."""
    from tui_nn.terminal.environment import require_terminal

    require_terminal()
    from tui_nn.app.application import run_inside_script
    from tui_nn.app.board import Board
    from tui_nn.app.launch import Launch

    if isinstance(data, Trained):
        board = Board(*data._saved._replace(run=data._saved.run.copy()))
        board.configure(parse_options(settings))
    else:
        board = Board.of(_open(data, settings))
    last = run_inside_script(Launch([board]), features.installed())
    last.run.halt()
    last.run.measure_here()
    return Trained(last.to_save())


def monitor(
    model: Any = None,
    X: Any = None,
    y: Any = None,
    test: Any = None,
    path: str | os.PathLike[str] = "fit.nnlog",
    output: str | Callable[[Any], Any] | None = None,
    show: bool = True,
    force: bool = False,
) -> "Monitor":
    """Watch your own model learn: put your loop in a `with` block, and call `log` in it.

    `model` is a PyTorch module, a scikit-learn estimator, or a function from rows to answers.
    `X` and `test` may be a DataLoader or a Dataset. With no model, there are only curves.
    `output` says whether the answers are "logits", "probabilities", "classes" or "values", or is
    a function that picks them from several outputs.
    """
    from tui_nn.features.monitor.monitor import Monitor
    from tui_nn.features.monitor.samples import needs_loading

    data = [] if X is None else [(X, y)]
    if needs_loading(test):
        data.append((test, None))
    elif isinstance(test, tuple | list) and len(test) == 2:
        data.append((test[0], test[1]))
    elif test is not None:
        raise UserError("test must be a pair (X_test, y_test), a DataLoader or a Dataset.")
    if data and (model is None or X is None):
        raise UserError("Rows need a model and X; for curves alone, give only a path.")
    return Monitor(model, data, Path(path), output, show, force)


def _parsed(settings: dict[str, object]) -> tuple[Overrides, ReadOptions]:
    """Part the options of reading from the settings. A list may hold names with commas."""
    flags = [field.name for field in fields(ReadOptions)]
    given = {name: value for name in flags if (value := settings.pop(name, None)) is not None}
    for name, value in given.items():
        if isinstance(value, Iterable) and not isinstance(value, str):
            given[name] = as_list(map(str, value))
    options = ReadOptions(**{name: as_text(value) for name, value in given.items()})
    return parse_options(settings), options


def _open(data: Data, settings: dict[str, object]) -> Opened:
    changes, options = _parsed(settings)
    if isinstance(data, Trained):
        raise UserError("That is a run already; to train it on, call its own train().")
    if isinstance(data, str | os.PathLike):
        return open_run(os.fsdecode(data), changes, options)
    layout, options = layout_of_data(data, options)
    return open_table(layout.name, layout, changes, options)


def load(path: str | Path) -> Trained:
    saved = run_file.load(Path(path))
    warning = plugin_warning(saved.run)
    saved.run.measure_here()  # a run from format 1 may lack the row of its last epoch
    return Trained(saved, [warning])
