"""What a training loop talks to. It spends a fixed share of the loop's time, and never stops it.

Now and then it takes a picture: the model's answers on a grid and at the points, with their scores.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter
from types import TracebackType
from typing import Any

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.errors import UserError, tell
from tui_nn.features.monitor import window
from tui_nn.features.monitor.log_format import (
    CLASSES,
    MOST_NAMES,
    SHARES,
    VALUES,
    End,
    Entry,
    Picture,
    PictureFault,
    Values,
    pack,
)
from tui_nn.features.monitor.models import UserModel, held_still
from tui_nn.features.monitor.points import Given, UserPoints
from tui_nn.features.monitor.torch_probe import Probe, Probed
from tui_nn.features.monitor.writer import LogWriter, make_room
from tui_nn.plugins.faults import cause
from tui_nn.runs.history import is_charted
from tui_nn.training.metrics import score_of

GRIDS = (192, 768, 3072, 12_288)  # spots: from 16 × 12 to 128 × 96
PROBE_PERIOD = 1.0  # seconds; measuring the layers costs more than the picture itself
GRID_SECONDS, LAST_GRID_SECONDS = 0.0015, 0.01  # the finest grid that takes no longer is used
ENOUGH_SPOTS, ENOUGH_SECONDS = 768, 0.5  # but fewer spots than this only if they take this long
PICTURES_SHARE = 0.015  # of the loop's time
HEAD_START = 0.01  # seconds that pictures may take before the loop has earned them
PERIOD = 0.1  # seconds between writes, on average
BURST = 5  # writes that may come at once after a lull, as at the end of a slow epoch


class PictureTaker:
    """Keeps what stays the same from one picture to the next."""

    def __init__(self, subject: UserModel, points: UserPoints) -> None:
        self._subject, self._points = subject, points
        self._probe = Probe(subject, points) if subject.is_module else None
        self._grids: dict[tuple[int, int], Given] = {}
        self._seconds_per_spot: float | None = None
        self._probe_due = 0.0
        self.probe_fault: Exception | None = None
        self.doubt = ""  # on how the outputs were read

    def take(self, step: int, is_last: bool = False) -> Picture:
        subject, points = self._subject, self._points
        with held_still(subject.model):
            probed, started = self._probed(is_last), perf_counter()
            outputs = [subject.outputs(rows, points.width) for rows in points.given]
            cost = self._seconds_per_spot or (perf_counter() - started) / len(points.labels)
            size = points.grid_size(_affordable_spots(cost, is_last))
            if size not in self._grids:
                self._grids[size] = points.grid(size)
            started = perf_counter()
            outputs.append(subject.outputs(self._grids[size], points.width))
            self._seconds_per_spot = (perf_counter() - started) / len(outputs[-1])
            everything = np.concatenate(outputs)
            read = subject.read(everything, points, probed.is_unbounded)
            at_points, on_grid = np.split(read, [len(points.labels)], axis=1)
            if len(points.classes):
                answers = at_points.argmax(axis=0).astype(float)
                shares = np.nan_to_num(on_grid[1:], nan=1 / len(on_grid)) * 255 + 0.5
                packed = pack(shares, SHARES), pack(answers, CLASSES)
            else:
                answers = at_points[0]
                packed = pack(on_grid, VALUES), pack(answers, VALUES)
            scores = [
                number
                for rows in (~points.test, points.test)
                for number in self._scores(at_points[:, rows], answers[rows], points.labels[rows])
            ]
            if is_last:
                self._check_logits(everything[: len(answers)], answers)
        assert subject.output is not None
        loss, score, test_loss, test_score = scores
        return Picture(
            step, subject.output, size, *packed, loss, score, test_loss, test_score,
            probed.layers, probed.travel,
        )  # fmt: skip

    def _probed(self, is_last: bool) -> Probed:
        """The layers are an extra, so a module that cannot be probed still gets its picture."""
        try:
            if self._probe is not None and (is_last or perf_counter() >= self._probe_due):
                self._probe_due = perf_counter() + PROBE_PERIOD
                return self._probe.measure()
        except Exception as error:
            self._probe, self.probe_fault = None, error
        return Probed([], None, False)

    def _scores(self, read: Floats, answers: Floats, labels: Floats) -> list[float | None]:
        """Give a loss and a score. A model that gives only classes has its share of mistakes."""
        if not len(labels) or not np.isfinite(read).all():
            return [None, None]
        score = score_of(answers, labels, is_regression=not len(self._points.classes))
        if self._subject.output == "values":
            return [float(np.mean((answers - labels) ** 2)), score]
        if self._subject.output == "classes":
            return [1 - score, score]
        chances = read[labels.astype(int), np.arange(len(labels))]
        return [float(-np.log(chances.clip(1e-15)).mean()) + 0.0, score]

    def _check_logits(self, outputs: Floats, answers: Floats) -> None:
        """A number that was fitted to 0 and 1 by squared error only looks like a logit."""
        subject, labels = self._subject, self._points.labels
        if subject.output != "logits" or subject.given_output or outputs.shape[1] > 1:
            return
        to_beat = max(np.mean(answers == labels), labels.mean(), 1 - labels.mean())
        if np.mean((outputs[:, 0] > 0.5) == labels) > to_beat + 0.15:
            self.doubt = (
                "The model's one number was read as a logit, but seems to divide the classes "
                'at 0.5; if so, give output="probabilities".'
            )


def _affordable_spots(seconds_per_spot: float, is_last: bool) -> int:
    allowed = LAST_GRID_SECONDS if is_last else GRID_SECONDS
    spots = max(allowed / seconds_per_spot, min(ENOUGH_SPOTS, ENOUGH_SECONDS / seconds_per_spot))
    return max((grid for grid in GRIDS if grid <= spots), default=GRIDS[0])


class Monitor:
    """Use it in a `with` block, and call `log` once for each epoch or step."""

    def __init__(
        self,
        model: Any,
        parts: list[tuple[Given, Given]],
        path: Path,
        output: str | None,
        show: bool,
        force: bool,
    ) -> None:
        self.path, self._show, self._force = path, show, force
        self._subject = UserModel(model, output)
        self._points = UserPoints(parts, self._subject.is_regression)
        self._photographer = PictureTaker(self._subject, self._points)
        self._step = 0
        self._counts: dict[str, int] = {}  # of the values that each name has had
        self._curves: dict[str, list[tuple[int, Any]]] = {}  # what is yet to be written
        self._latest: dict[str, tuple[int, Any]] = {}
        self._writer: LogWriter | None = None
        self._window: window.Window | None = None
        self._write_due = self._picture_due = math.inf
        self._doubled_step = math.inf  # early steps change the most, so each doubling is pictured
        self._picture: Picture | None = None
        self._told: set[str] = set()
        self._unreadable: set[str] = set()

    def __enter__(self) -> "Monitor":
        moved = make_room(self.path, self._force)
        with self._reporting(f"write {self.path}"):
            header = self._points.header(self._subject.name)
            self._writer = LogWriter(self.path, header, self._force)
            self._doubled_step, self._write_due = 1, perf_counter() + PERIOD
            self._picture_due = perf_counter() - HEAD_START / PICTURES_SHARE
        tell(moved)
        if self._writer is not None:
            if self._show and (window.is_open() or window.can_open()):
                with self._reporting("open the app"):
                    self._window = window.Window(self.path)
            self._take_picture(is_first=True)
        return self

    def log(self, first: Any = None, /, step: int | None = None, **values: Any) -> None:
        """Note any named numbers or tensors. Each call is one step, unless `step` says which.

        Something with no name may be a dict of them, or the loss. A value of None is passed over.
        """
        if first is not None:
            named = first if isinstance(first, Mapping) else {"loss": first}
            values |= {str(name): value for name, value in named.items()}
        self._step = now = self._step + 1 if step is None else self._given_step(step)
        for name, value in values.items():
            if value is None:
                continue
            count = self._counts.get(name, 0)
            if count or len(self._counts) < MOST_NAMES:
                self._counts[name], self._latest[name] = count + 1, (now, value)
                if is_charted(count):
                    self._curves.setdefault(name, []).append((now, self._kept(name, value)))
            else:
                self._tell_once("names", f"The monitor keeps {MOST_NAMES} names, and not {name}.")
        if now >= self._doubled_step or perf_counter() >= self._write_due:
            self._write()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if (writer := self._writer) is None:
            return
        end = End(self._step, "finished")
        if isinstance(error, KeyboardInterrupt):
            end.how = "interrupted"
        elif error is not None and not (isinstance(error, SystemExit) and not error.code):
            end.how, end.error = "failed", cause(error)
        try:
            self._write_values()
            if error is None:  # otherwise the model may be half way through a step
                self._take_picture(is_last=True)
        finally:
            with self._reporting(f"write {self.path}"):
                writer.end(end)
            self._writer, self._write_due, self._doubled_step = None, math.inf, math.inf
        tell(self._photographer.doubt)
        if self._window is not None:
            self._window.loop_has_ended()

    def _given_step(self, step: Any) -> int:
        with suppress(TypeError, ValueError, OverflowError, RuntimeError):
            if self._step <= int(step) < 2**52 and "step" not in self._told:
                return int(step)
        self._tell_once(
            "step", f"The monitor counts steps itself, as step={step!r} does not go on."
        )
        return self._step + 1

    def _kept(self, name: str, value: Any) -> Any:
        """A tensor on a GPU is only copied for now, since reading it would wait for the GPU."""
        if getattr(value, "is_cpu", True):
            return self._number(name, value)
        return value.detach().clone()

    def _number(self, name: str, value: Any) -> float | None:
        try:
            return float(value.item() if hasattr(value, "item") else value)
        except Exception:
            self._tell_once(
                f"value {name}", f"The monitor cannot log {name}: it is not one number."
            )
            self._latest.pop(name, None)
            self._unreadable.add(name)
            return None

    def _write(self) -> None:
        self._write_values()
        now = perf_counter()
        if now >= self._picture_due:
            self._take_picture()
        if now >= self._write_due:
            self._write_due = max(self._write_due, now - BURST * PERIOD) + PERIOD
        if self._step >= self._doubled_step:
            self._doubled_step = 2 * self._step

    def _write_values(self) -> None:
        def read(name: str, entry: tuple[int, Any]) -> Entry:
            return entry[0], entry[1] if type(entry[1]) is float else self._number(name, entry[1])

        curves, latest, self._curves, self._latest = self._curves, self._latest, {}, {}
        values = Values(
            self._step,
            {
                n: [read(n, e) for e in each]
                for n, each in curves.items()
                if n not in self._unreadable
            },
            {n: read(n, entry) for n, entry in latest.items() if n not in self._unreadable},
        )
        assert self._writer is not None
        with self._reporting(f"write {self.path}"):
            self._writer.add_values(values)

    def _take_picture(self, is_first: bool = False, is_last: bool = False) -> None:
        started, before, picture = perf_counter(), self._picture, None
        try:
            picture = self._photographer.take(self._step, is_last)
        except Exception as error:
            if not is_first:  # when the model may not be fitted yet
                self._note_fault(_reason(error))
        if picture is not None and self._writer is not None:
            self._picture = picture
            if fault := self._photographer.probe_fault:
                self._tell_once("layers", f"The monitor cannot see the layers ({cause(fault)}).")
            with self._reporting(f"write {self.path}"):
                if before is not None and before.output != picture.output == "logits":
                    self._writer.forget_pictures()  # which took small logits for probabilities
                self._writer.add_picture(picture)
        if not is_first:  # which is mostly the libraries' own warming up
            unspent = max(self._picture_due, started - HEAD_START / PICTURES_SHARE)
            self._picture_due = unspent + (perf_counter() - started) / PICTURES_SHARE

    def _note_fault(self, reason: str) -> None:
        """Whoever follows the log should hear of it too."""
        if "draw the model" not in self._told and self._writer is not None:
            with self._reporting(f"write {self.path}"):
                self._writer.add_fault(PictureFault(self._step, reason))
        self._report("draw the model", reason)

    @contextmanager
    def _reporting(self, task: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._report(task, _reason(error))

    def _report(self, task: str, reason: str) -> None:
        self._tell_once(task, f"The monitor cannot {task} ({reason}); training goes on.")

    def _tell_once(self, subject: str, sentence: str) -> None:
        if subject not in self._told:
            self._told.add(subject)
            tell(sentence)


def _reason(error: Exception) -> str:
    if isinstance(error, OSError):
        return (error.strerror or str(error)).lower()
    return str(error) if isinstance(error, UserError) else cause(error)
