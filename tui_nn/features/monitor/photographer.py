"""Taking a picture: the model's answers on a grid and at the points, with their scores."""

from time import perf_counter

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.features.monitor import records
from tui_nn.features.monitor.models import UserModel
from tui_nn.features.monitor.points import Given, UserPoints
from tui_nn.features.monitor.records import Picture, pack
from tui_nn.features.monitor.stillness import held_still
from tui_nn.features.monitor.torch_probe import Probe, Probed
from tui_nn.training.metrics import score_of

GRIDS = (192, 768, 3072, 12_288)  # spots: from 16 × 12 to 128 × 96
PROBE_PERIOD = 1.0  # seconds; measuring the layers costs more than the picture itself
GRID_SECONDS, LAST_GRID_SECONDS = 0.0015, 0.01  # the finest grid that takes no longer is used
ENOUGH_SPOTS, ENOUGH_SECONDS = 768, 0.5  # but fewer spots than this only if they take this long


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
                packed = pack(shares, records.SHARES), pack(answers, records.CLASSES)
            else:
                answers = at_points[0]
                packed = pack(on_grid, records.VALUES), pack(answers, records.VALUES)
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
