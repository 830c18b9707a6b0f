"""Reading a log, as far as it has been written, with each picture as a predictor.

Nothing in it is trusted.
"""

import math
import os
import re
import socket
import time
from bisect import bisect_right
from functools import lru_cache
from operator import attrgetter, itemgetter
from pathlib import Path

import msgspec
import numpy as np

from tui_nn import files
from tui_nn.arrays import Floats, finite
from tui_nn.data.dataset import Dataset
from tui_nn.data.inputs import Input, Inputs
from tui_nn.data.pictures import judged_rows
from tui_nn.data.planes import OneInput, Plane, Predictor, Ticks, TwoInputs
from tui_nn.errors import UserError
from tui_nn.evaluation.scores import is_lopsided
from tui_nn.features.monitor.log_format import (
    CLASSES,
    MOST_NAMES,
    SHARES,
    SIGNATURE,
    VALUES,
    VERSION,
    End,
    LoggedAxis,
    LogHeader,
    Picture,
    PictureFault,
    Record,
    Values,
    is_locked,
    unpack,
)
from tui_nn.nn.metrics import BALANCED_ACCURACY, name_of
from tui_nn.runs.history import History
from tui_nn.runs.snapshot import Snapshot
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position

LIMIT_MB = 200
QUIET_SECONDS = 120  # for which a script on another machine, whose lock may not show, is alive
Curve = list[tuple[int, float]]  # steps and values; one that was not finite is NaN
TRAIN = "train"
_SIDE = "(?P<side>train|training|val|valid|validation|eval|dev|test)"
_SIDE_FIRST = re.compile(rf"{_SIDE}[_/ .-](?P<measure>.+)", re.IGNORECASE)
_SIDE_LAST = re.compile(rf"(?P<measure>.+)[_/ .-]{_SIDE}", re.IGNORECASE)
_RECORD = msgspec.json.Decoder(Record)


def dataset_of(header: LogHeader, name: str) -> Dataset:
    """Points that have no place on a plane are told apart by their numbers."""
    labels = np.array(header.labels)
    axes = header.axes or [LoggedAxis("", list(range(len(labels))))]
    rows = np.array([axis.places for axis in axes], float).T
    inputs = Inputs(tuple(Input(axis.name, axis.words) for axis in axes))
    classes = ("",) if header.has_many_classes else header.classes
    data = Dataset.of(name, rows, labels, classes, inputs, header.label)
    return data.with_test_points(np.arange(len(data)) >= header.training_points)


def _images_of(header: LogHeader, data: Dataset) -> dict[int, Floats]:
    """Give each row that has one its picture. If they are damaged, the curves still show."""
    if header.images is None or not data.classes:
        return {}
    rows, shape = judged_rows(data).tolist(), header.images.shape
    try:
        pixels = unpack(header.images.pixels, SHARES, len(rows) * math.prod(shape)) / 255
    except ValueError:
        return {}
    return dict(zip(rows, pixels.reshape(-1, *shape), strict=True))


class _NoPlane(OneInput):
    is_drawn = False


class _PicturedPlane(TwoInputs):
    """It fills any window, since nothing is known of the model beyond the pictures' edges."""

    def __init__(self, data: Dataset, is_a_summary: bool) -> None:
        super().__init__(data)
        self.shares_units, self.is_a_summary = False, is_a_summary
        if is_a_summary:
            self.ticks = Ticks(()), Ticks(())

    def lift(self, spots: Floats) -> Floats:
        """A spot is moved by a hair, so that it is not taken for a point that lies on it."""
        return np.asarray(np.nextafter(spots, np.inf))


@lru_cache(maxsize=16)
def _plane(data: Dataset, axes: int, is_a_summary: bool) -> Plane:
    if axes == 2:
        return _PicturedPlane(data, is_a_summary)
    return OneInput(data) if axes else _NoPlane(data)


class LoggedPredictor(Predictor):
    """The points have the model's own answers. Anywhere else, the grid's are interpolated."""

    def __init__(self, header: LogHeader, data: Dataset, picture: Picture) -> None:
        """It raises ValueError if the picture does not fit the points."""
        self.data, self._axes = data, header.axes
        self._plane = _plane(data, len(header.axes), header.inputs > 2)
        count, (across, up) = len(data.classes), picture.size
        self._unknown = 1 / count if count else sum(data.label_spread[:2]) / 2
        self._grid = np.full((count or 1, 1, 1), self._unknown)
        self._answers: Floats | None = None  # (classes or 1, points)
        self._chances: Floats | None = None
        if picture.grid and count:
            shares = unpack(picture.grid, SHARES, (count - 1) * up * across) / 255
            shares = shares.reshape(count - 1, up, across)
            self._grid = np.vstack([(1 - shares.sum(axis=0, keepdims=True)).clip(0), shares])
        elif picture.grid:
            self._grid = finite(unpack(picture.grid, VALUES, up * across)).reshape(1, up, across)
        if picture.answers and count:
            numbers = unpack(picture.answers, CLASSES, len(data)).astype(int).clip(0, count - 1)
            self._answers = np.eye(count)[:, numbers]
        elif picture.answers:
            self._answers = finite(unpack(picture.answers, VALUES, len(data)))[None]
        self.sureness: Floats | None = None  # of the answer for each of the header's images
        if picture.sureness:
            self.sureness = finite(unpack(picture.sureness, VALUES, len(judged_rows(data)))).clip(
                0, 1
            )
        if picture.chances and count:
            chances = finite(unpack(picture.chances, VALUES, count * len(data)))
            self._chances = chances.reshape(count, -1).clip(0, 1)

    @property
    def plane(self) -> Plane:
        return self._plane

    @property
    def metric_name(self) -> str:
        """A rare class is judged by AUC, but that needs the probabilities."""
        lacks_chances = is_lopsided(self.data) and self._chances is None
        return name_of(BALANCED_ACCURACY) if lacks_chances else ""

    def predict(self, rows: Floats) -> Floats:
        answers = self._looked_up(rows, self._answers)
        return np.asarray(answers.argmax(axis=0), float) if self.data.classes else answers[0]

    def probabilities(self, rows: Floats) -> Floats:
        at_points = self._answers if self._chances is None else self._chances
        return self._looked_up(rows, at_points)[: len(self.data.classes)]

    def _looked_up(self, rows: Floats, at_points: Floats | None) -> Floats:
        answers = self._interpolated(rows)
        if at_points is not None and len(self.data):
            keys, wanted = (each @ (1, 1j)[: each.shape[1]] for each in (self.data.rows, rows))
            order = np.argsort(keys)
            nearest = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
            is_point = keys[nearest] == wanted
            answers[:, is_point] = at_points[:, nearest[is_point]]
        return answers

    def _interpolated(self, rows: Floats) -> Floats:
        shares = np.zeros((2, len(rows)))  # of the way across the grid, and up it
        for share, axis, places in zip(shares, self._axes, rows.T, strict=False):
            with np.errstate(all="ignore"):
                share[:] = np.nan_to_num((places - axis.low) / (axis.high - axis.low))
        last = np.array(self._grid.shape[:0:-1])[:, None] - 1
        cells, (right, up) = np.divmod(shares.clip(0, 1) * last, 1)
        (x, y), (next_x, next_y) = cells.astype(int), np.minimum(cells + 1, last).astype(int)
        below = self._grid[:, y, x] * (1 - right) + self._grid[:, y, next_x] * right
        above = self._grid[:, next_y, x] * (1 - right) + self._grid[:, next_y, next_x] * right
        is_inside = (np.abs(shares - 0.5) <= 0.501).all(axis=0)
        return np.where(is_inside, below * (1 - up) + above * up, self._unknown)


class _VersionField(msgspec.Struct):
    version: int


class Log:
    """Call `refresh` to take in whatever has been added since."""

    def __init__(self, path: Path) -> None:
        self.path, self.version = path, 0
        self.header: LogHeader
        self._identity: tuple[int, int] | None = None  # of the file, which a script may replace
        self._header_line: bytes | None = None
        self._offset = 0
        self.is_alive = False
        files.refuse_pipe(path)
        with files.checked_access("read", path):
            self._read()

    def refresh(self) -> bool:
        """Say whether anything has changed. A file that has gone is left as it was last seen."""
        before = self.version, self.is_alive
        try:
            self._read()
        except (OSError, UserError):
            self.is_alive = False
        return before != (self.version, self.is_alive)

    def _read(self) -> None:
        is_held = is_locked(self.path)  # first, so that a script that ends now is not dead
        with self.path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size > LIMIT_MB * 1e6:
                raise UserError(f"{self.path.name} is over the limit of {LIMIT_MB} MB for a log.")
            if self._identity != (status.st_dev, status.st_ino) or status.st_size < self._offset:
                self._begin(file.readline())
                self._identity = status.st_dev, status.st_ino
            file.seek(self._offset)
            *lines, _ = file.read().split(b"\n")  # the last is unfinished, or empty
        for line in lines:
            self._offset += len(line) + 1
            self._take(line)
        is_far = self.header.host != socket.gethostname()
        is_recent = is_far and time.time() - status.st_mtime < QUIET_SECONDS
        self.is_alive = self.end is None and (is_held or is_recent)

    def _begin(self, line: bytes) -> None:
        if line != self._header_line:
            self.header, self._header_line = _decode_header(line, self.path.name), line
            self.data = dataset_of(self.header, self.path.stem)
            self.images = _images_of(self.header, self.data)
        self.step, self._offset, self.damaged_lines = 0, len(line), 0
        self.pictures: list[Picture] = []
        self.end: End | None = None
        self.fault: PictureFault | None = None
        self._curves: dict[str, Curve] = {}
        self._latest: dict[str, tuple[int, float]] = {}
        self.version += 1

    def _take(self, line: bytes) -> None:
        try:
            record = _RECORD.decode(line)
        except (msgspec.DecodeError, ValueError, RecursionError):
            self.damaged_lines += 1
            return
        self.step, self.version = max(self.step, record.step), self.version + 1
        if isinstance(record, Values):
            self._take_values(record)
        elif isinstance(record, End):
            self.end = record
        elif isinstance(record, PictureFault):
            self.fault = record
        else:
            while self.pictures and self.pictures[-1].step >= record.step:
                self.pictures.pop()
            self.pictures.append(record)

    def _take_values(self, values: Values) -> None:
        for name in [*values.curves, *values.latest]:
            if name in self._curves or len(self._curves) < MOST_NAMES:
                curve = self._curves.setdefault(name, [])
                for step, value in values.curves.pop(name, ()):
                    if not curve or step >= curve[-1][0]:
                        curve.append((step, math.nan if value is None else value))
                if name in values.latest:
                    step, value = values.latest[name]
                    self._latest[name] = step, math.nan if value is None else value

    @property
    def state(self) -> str:
        if self.end is not None:
            return self.end.how
        return "running" if self.is_alive else "dead"

    @property
    def names(self) -> list[str]:
        return [name for name in self._curves if self.curve(name)]

    def curve(self, name: str) -> Curve:
        curve, latest = self._curves.get(name, []), self._latest.get(name)
        return [*curve, latest] if latest and (not curve or latest[0] > curve[-1][0]) else curve

    @property
    def families(self) -> dict[str, dict[str, str]]:
        """Gather names such as `loss` and `val/loss`: by what they measure, and then by side."""
        return _families(self, self.version)

    @property
    def loss_names(self) -> dict[str, str]:
        """The names that the sparkline stands for, by side. Its bars cannot go below zero."""
        return _loss_names(self, self.version)

    def picture_at(self, step: int) -> Picture | None:
        place = bisect_right(self.pictures, step, key=attrgetter("step"))
        return self.pictures[place - 1] if place else None

    def has_answers_at(self, step: int) -> bool:
        """There are none before the first picture, nor once the model's are no longer finite."""
        picture = self.picture_at(step)
        return picture is not None and picture.score is not None and bool(picture.answers)

    def probe_at(self, step: int) -> Picture | None:
        """Find the last picture so far that measured the layers."""
        return next((p for p in reversed(self.pictures) if p.layers and p.step <= step), None)

    def measured(self, field: str) -> Curve:
        """Follow one of the pictures' numbers, such as `test_score`."""
        pairs = ((picture.step, getattr(picture, field)) for picture in self.pictures)
        return [(step, value) for step, value in pairs if value is not None]

    @property
    def held_out_side(self) -> str:
        """What the loop calls the rows of its second loss."""
        return next((side for side in self.loss_names if side != TRAIN), "test")

    def losses(self) -> tuple[Curve, Curve]:
        """Give the training and held-out losses: the loop's own if it logs one, and else ours."""
        if names := self.loss_names:
            return self.curve(names[TRAIN]), self.curve(names.get(self.held_out_side, ""))
        return self.measured("loss"), self.measured("test_loss")

    def snapshot(self, step: int) -> Snapshot:
        return _snapshot(self, min(step, self.step), self.version)


def value_at(curve: Curve, step: int) -> float | None:
    place = bisect_right(curve, step, key=itemgetter(0))
    return curve[place - 1][1] if place else None


def _decode_header(line: bytes, name: str) -> LogHeader:
    if not line.startswith(SIGNATURE):
        raise UserError(f"{name} is not a monitor's log; make one with api.monitor.")
    try:
        if msgspec.json.decode(line, type=_VersionField).version > VERSION:
            raise UserError(f"{name} was written by a newer tui-nn; upgrade tui-nn to open it.")
        header = msgspec.json.decode(line, type=LogHeader)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UserError(f"{name} is damaged ({str(error).rstrip('.')}).") from None
    count, classes = len(header.labels), range(len(header.classes))
    fits = all(0 < len(axis.places) == count for axis in header.axes)
    if (
        not fits
        or bool(count) != bool(header.training_points)
        or (classes and any(label not in classes for label in header.labels))
    ):
        raise UserError(f"{name} is damaged (its points do not fit together).")
    return header


@lru_cache(maxsize=16)
def _families(log: Log, version: int) -> dict[str, dict[str, str]]:
    families: dict[str, dict[str, str]] = {}
    for name in log.names:
        found = _SIDE_FIRST.fullmatch(name) or _SIDE_LAST.fullmatch(name)
        side, measure = (found["side"].lower(), found["measure"]) if found else (TRAIN, name)
        side = TRAIN if side.startswith(TRAIN) else side
        measure = next((known for known in families if known.lower() == measure.lower()), measure)
        if side in families.get(measure, ()):  # as with both `loss` and `train_loss`
            measure, side = f"{name} ", TRAIN
        families.setdefault(measure, {})[side] = name
    return families


@lru_cache(maxsize=16)
def _loss_names(log: Log, version: int) -> dict[str, str]:
    sides = next((s for measure, s in log.families.items() if measure.lower() == "loss"), {})
    is_shown = TRAIN in sides and not any(value < 0 for _, value in log.curve(sides[TRAIN]))
    return sides if is_shown else {}


@lru_cache(maxsize=16)
def _history(log: Log, version: int) -> History:
    train, test = ({s: v for s, v in curve if 0 <= v < math.inf} for curve in log.losses())
    rows, loss = [], next(iter(train.values()), 0.0)
    steps = sorted(train.keys() | test.keys())
    if test:  # A chart reads only some rows, so those between two held-out losses need one too.
        between = steps[steps.index(min(test)) : steps.index(max(test)) + 1]
        on_line = np.interp(between, list(test), list(test.values())).tolist()
        test = dict(zip(between, on_line, strict=True))
    for step in steps:
        loss = train.get(step, loss)
        rows.append(Metrics(step, loss, 0.0, test.get(step)))
    return History(rows)


@lru_cache(maxsize=16)
def _predictor(log: Log, data: object, step: int, content: bytes) -> LoggedPredictor:
    try:
        return LoggedPredictor(log.header, log.data, log.picture_at(step) or Picture(0))
    except ValueError:  # a damaged picture shows nothing
        return LoggedPredictor(log.header, log.data, Picture(0))


@lru_cache(maxsize=16)
def _snapshot(log: Log, step: int, version: int) -> Snapshot:
    picture = log.picture_at(step) or Picture(-1)
    loss, test_loss = (value_at(curve, step) for curve in log.losses())
    loss, score = (math.nan if number is None else number for number in (loss, picture.score))
    return Snapshot(
        _predictor(log, log.data, picture.step, picture.grid + picture.answers + picture.sureness),
        _history(log, version),
        Metrics(step, loss, score, test_loss, picture.test_score),
        position=Position(step),
        furthest=Position(log.step),
        goal=log.step,
        changed_at=[] if log.loss_names else [at for at, _ in log.measured("loss")],
        identity=log,
        version=version,
        unit="step",
        held_out_side=log.held_out_side,
        is_picture=True,
        has_answers=log.has_answers_at(step),
    )
