"""What a training loop talks to. It spends a fixed share of the loop's time, and never stops it.

Now and then it takes a picture: the model's answers on a grid and at the points, with their scores.
"""

import math
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter
from types import TracebackType
from typing import Any

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.dataset import MAX_CLASSES
from tui_nn.errors import UserError, tell
from tui_nn.evaluation.scores import LOPSIDED
from tui_nn.features.monitor import window
from tui_nn.features.monitor.log_format import (
    CLASSES,
    FORMAT,
    MOST_NAMES,
    SHARES,
    VALUES,
    VERSION,
    End,
    Entry,
    LogHeader,
    Picture,
    PictureFault,
    Values,
    pack,
)
from tui_nn.features.monitor.models import UserModel
from tui_nn.features.monitor.points import UserPoints
from tui_nn.features.monitor.samples import Given, Sample, needs_loading, width_of
from tui_nn.features.monitor.torch_probe import Probe, Probed
from tui_nn.features.monitor.writer import LogWriter, make_room
from tui_nn.plugins.faults import cause
from tui_nn.runs.history import is_charted
from tui_nn.training.metrics import score_of

GRIDS = (192, 768, 3072, 12_288)  # spots: from 16 × 12 to 128 × 96
PROBE_PERIOD = 1.0  # seconds between measurements of the layers, for each 10 ms that one takes
GRID_SECONDS, LAST_GRID_SECONDS = 0.0015, 0.01  # the finest grid that takes no longer is used
ENOUGH_SPOTS, ENOUGH_SECONDS = 768, 0.5  # but fewer spots than this only if they take this long
PICTURES_SHARE = 0.015  # of the loop's time
SELDOM_BONUS = 2.5  # a loop that logs seldom spends nothing on logging, so its pictures get more
HEAD_START = 0.01  # seconds that pictures may take before the loop has earned them
PERIOD = 0.1  # seconds between writes, on average
BURST = 5  # writes that may come at once after a lull, as at the end of a slow epoch


class PictureTaker:
    """Keeps what stays the same from one picture to the next."""

    def __init__(self, subject: UserModel, points: UserPoints) -> None:
        self._subject, self._points = subject, points
        self._probe = Probe(subject, points) if subject.is_module else None
        self._grids: dict[tuple[int, int], Given] = {}
        self._row_seconds = 1e-5  # a guess, until it is measured
        shares = np.unique(points.labels[~points.test[: len(points.labels)]], return_counts=True)[1]
        self._has_rare_class = len(points.classes) > 0 and shares.max() >= LOPSIDED * shares.sum()
        self.fault: Exception | None = None
        self._probe_due = 0.0
        self.probe_fault: Exception | None = None
        self.doubt = ""  # on how the outputs were read

    def take(self, step: int, is_last: bool = False) -> Picture:
        """A model whose answers cannot be read still shows its layers, and leaves a `fault`."""
        with self._subject.copied():
            probed = self._probed(is_last)
            picture, self.fault = Picture(step, layers=probed.layers, travel=probed.travel), None
            try:
                if len(self._points.labels):
                    self._add_answers(picture, probed.is_unbounded, is_last)
            except Exception as error:
                if not probed.layers:
                    raise
                self.fault = error
        return picture

    def _add_answers(self, picture: Picture, is_unbounded: bool, is_last: bool) -> None:
        subject, points, count = self._subject, self._points, len(self._points.labels)
        parts, started = list(points.given), perf_counter()
        if not points.no_plane:
            picture.size = size = points.grid_size(_affordable_spots(self._row_seconds, is_last))
            if size not in self._grids:
                self._grids[size] = points.grid(size)
            parts.append(self._grids[size])
        all_answers, read, outputs = subject.replies(parts, points, is_unbounded)
        self._row_seconds = (perf_counter() - started) / len(all_answers)
        answers, at_points = all_answers[:count], read[:, :count]
        (picture.loss, picture.score), (picture.test_loss, picture.test_score) = (
            self._scores(at_points[:, rows], answers[rows], points.labels[rows])
            for rows in (~points.test, points.test)
        )
        picture.output = subject.output
        if is_last:
            self._check_logits(outputs[:count], answers)
        if not points.are_logged:
            return
        picture.answers = pack(answers, CLASSES if len(points.classes) else VALUES)
        if self._has_rare_class and subject.output != "classes":
            picture.chances = pack(at_points, VALUES)
        if points.images is not None:
            sureness = at_points[answers.astype(int), np.arange(count)]
            picture.sureness = pack(sureness[-len(points.images) :], VALUES)
        if points.no_plane:
            return
        if len(points.classes):
            chances = _led_by(
                all_answers[count:], np.nan_to_num(read[:, count:], nan=1 / len(read))
            )
            picture.grid = pack(chances[1:] * 255 + 0.5, SHARES)
        else:
            picture.grid = pack(read[:, count:], VALUES)

    def _probed(self, is_last: bool) -> Probed:
        """The layers are an extra, so a module that cannot be probed still gets its picture."""
        started, probed = perf_counter(), Probed([], None, False)
        if self._probe is not None and (is_last or started >= self._probe_due):
            try:
                probed = self._probe.measure()
            except Exception as error:
                self._probe, self.probe_fault = None, error
            self._probe_due = started + PROBE_PERIOD * max(1, (perf_counter() - started) / 0.01)
        return probed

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


def _led_by(answers: Floats, chances: Floats) -> Floats:
    """Give each answer the highest chance, as an estimator's own threshold may choose another."""
    spots, given, likeliest = np.arange(len(answers)), answers.astype(int), chances.argmax(axis=0)
    own, highest = chances[given, spots], chances[likeliest, spots]
    chances[likeliest, spots], chances[given, spots] = own, highest
    return chances


def _affordable_spots(seconds_per_spot: float, is_last: bool) -> int:
    allowed = LAST_GRID_SECONDS if is_last else GRID_SECONDS
    spots = max(allowed / seconds_per_spot, min(ENOUGH_SPOTS, ENOUGH_SECONDS / seconds_per_spot))
    return max((grid for grid in GRIDS if grid <= spots), default=GRIDS[0])


class Monitor:
    """Use it in a `with` block, and call `log` once for each epoch or step."""

    def __init__(
        self,
        model: Any,
        data: list[tuple[Given, Given]],
        path: Path,
        output: str | Callable[[Any], Any] | None,
        show: bool,
        force: bool,
    ) -> None:
        """`data` has the training rows with their labels, and then any test rows with theirs."""
        self.path, self._show, self._force = path, show, force
        self._header = LogHeader(FORMAT, VERSION, socket.gethostname())
        self._taker = None if model is None else self._prepare(UserModel(model, output), data)
        self._step, self._first_step = 0, math.inf
        self._calls, self._started = 0, 0.0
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

    def _prepare(self, model: UserModel, data: list[tuple[Given, Given]]) -> PictureTaker | None:
        """Wrong arrays are refused. A loader that gives no sample leaves the curves alone."""
        self._header.model, samples = model.name, []
        for rows, y in data:
            if not needs_loading(rows):
                samples.append(Sample.of(rows, y))
                continue
            try:
                samples.append(Sample.loaded(rows))
            except Exception as error:
                part = "the test rows" if samples else "the rows"
                tell(f"The monitor cannot sample {part} ({_reason(error)}); training goes on.")
                self._header.no_plane = _reason(error)
                break
        if not samples:
            return None
        y, outputs = samples[0].all_y, 0
        if y is not None:
            kinds = len(np.unique(y)) if y.ndim == 1 else width_of(y)
            model.widths = {kinds} if 2 < kinds <= MAX_CLASSES else {kinds, 1}
            outputs = model.count_outputs(samples[0].rows) if y.ndim == 1 else 0
        points = UserPoints(samples, model.is_regression, outputs)
        points.describe_in(self._header)
        return PictureTaker(model, points)

    def __enter__(self) -> "Monitor":
        moved = make_room(self.path, self._force)
        with self._reporting(f"write {self.path}"):
            self._writer = LogWriter(self.path, self._header, self._force)
            self._doubled_step, self._write_due = 1, perf_counter() + PERIOD
            self._picture_due = perf_counter() - HEAD_START / PICTURES_SHARE
        tell(moved)
        if self._writer is not None:
            if self._show and (window.is_open() or window.can_open()):
                with self._reporting("open the app"):
                    self._window = window.Window(self.path)
            self._take_picture(is_first=True)
        self._started = perf_counter()
        return self

    def log(self, first: Any = None, /, step: int | None = None, **values: Any) -> None:
        """Note any named numbers or tensors. Each call is one step, unless `step` says which.

        Something with no name may be a dict of them, or the loss. A value of None is passed over.
        """
        if first is not None:
            named = first if isinstance(first, Mapping) else {"loss": first}
            values |= {str(name): value for name, value in named.items()}
        self._step = now = self._step + 1 if step is None else self._given_step(step, values)
        self._calls += 1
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
        tell(self._taker.doubt if self._taker else "")
        if self._window is not None:
            self._window.loop_has_ended()

    def _given_step(self, step: Any, names: Iterable[str]) -> int:
        with suppress(TypeError, ValueError, OverflowError, RuntimeError):
            if 0 <= (given := int(step)) < 2**52 and "step" not in self._told:
                self._first_step = min(self._first_step, given)
                if given >= self._step or self._goes_back_to(given, names):
                    return given
        self._tell_once(
            "step", f"The monitor counts steps itself, as step={step!r} does not go on."
        )
        return self._step + 1

    def _goes_back_to(self, step: int, names: Iterable[str]) -> bool:
        """If this is a return to a checkpoint, forget the later steps.

        A count that starts again, as of an epoch's batches, is none, and nor is another name's.
        """
        if self._writer is None or step <= self._first_step:
            return False
        self._write_values()
        if not any(self._writer.last_step_of(name) > step for name in names):
            return False
        with self._reporting(f"write {self.path}"):
            self._writer.forget_from(step)
        return True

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
        if self._taker is None:
            return
        started, before, picture = perf_counter(), self._picture, None
        try:
            picture, fault = self._taker.take(self._step, is_last), self._taker.fault
        except Exception as error:
            fault = error
        if fault is not None and not is_first:  # when the model may not be fitted yet
            self._note_fault(_reason(fault))
        if picture is not None and self._writer is not None:
            self._picture = picture
            if fault := self._taker.probe_fault:
                self._tell_once("layers", f"The monitor cannot see the layers ({cause(fault)}).")
            with self._reporting(f"write {self.path}"):
                if before and (before.output, picture.output) == ("probabilities", "logits"):
                    self._writer.forget_pictures()  # which took small logits for probabilities
                self._writer.add_picture(picture)
        if not is_first:  # which is mostly the libraries' own warming up
            logs_seldom = started - self._started > self._calls * PERIOD
            share = PICTURES_SHARE * SELDOM_BONUS if logs_seldom else PICTURES_SHARE
            cost = perf_counter() - started
            unspent = max(self._picture_due, started - max(HEAD_START, cost) / share)
            self._picture_due = unspent + cost / share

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
