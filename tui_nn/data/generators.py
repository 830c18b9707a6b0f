"""The built-in datasets: those that are generated, and those that come with the package."""

from __future__ import annotations

import csv
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy import cos, pi, sin

from tui_nn.arrays import Floats, Stream
from tui_nn.data.dataset import Dataset, Spread
from tui_nn.data.inputs import Inputs

if TYPE_CHECKING:
    from numpy.random import Generator

Sample = tuple[Floats, Floats, Floats]  # x, y, labels


@dataclass(frozen=True)
class Shape:
    place: Callable[[int, Generator], Sample]
    class_count: int  # 0 for regression

    def generate(
        self, name: str, count: int, noise: float, seed: int, balance: float = 0
    ) -> Dataset:
        random = Stream.DATA.generator(seed)
        x, y, labels = (
            self._uneven(count, balance, random)
            if balance and self.class_count
            else self.place(count, random)
        )
        xy = np.column_stack([x, y]) + random.normal(0, noise, (count, 2))
        return Dataset.of(name, xy, labels, tuple(map(str, range(self.class_count))))

    def _uneven(self, count: int, balance: float, random: Generator) -> Sample:
        """Give the first class this share of the points, and share out the rest evenly."""
        x, y, labels = self.place(count * self.class_count, random)
        first = min(max(round(balance * count), 1), count - 1)
        others = np.array_split(np.arange(count - first), self.class_count - 1)
        sizes = [first, *map(len, others)]
        rows = np.concatenate([np.flatnonzero(labels == k)[:size] for k, size in enumerate(sizes)])
        return x[rows], y[rows], labels[rows]


def flip_labels(data: Dataset, share: float, seed: int) -> Dataset:
    """Give this share of the training points another class. The test points keep the truth."""
    if not share or data.is_regression:
        return data
    random, count = Stream.LABEL_NOISE.generator(seed), len(data.classes)
    rows = random.permutation(data.training_rows)[: round(share * len(data.training_rows))]
    labels = data.labels.copy()
    labels[rows] = (labels[rows] + random.integers(1, count, len(rows))) % count
    return replace(data, labels=labels)


def _equal_classes(count: int, class_count: int) -> Floats:
    return np.floor(np.arange(count) * class_count / count)


def _moons(count: int, random: Generator) -> Sample:
    labels = _equal_classes(count, 2)
    t = random.uniform(0, pi, count)
    return np.where(labels, 1 - cos(t), cos(t)), np.where(labels, 0.5 - sin(t), sin(t)), labels


def _circles(count: int, random: Generator) -> Sample:
    labels = _equal_classes(count, 2)
    angle = random.uniform(0, 2 * pi, count)
    radius = np.where(labels, 0.45 * np.sqrt(random.random(count)), 1.0)
    return radius * cos(angle), radius * sin(angle), labels


def _gaussians(count: int, random: Generator) -> Sample:
    labels = _equal_classes(count, 2)
    return 2 * labels - 1, 1.2 * labels - 0.6, labels


def _blobs(count: int, random: Generator) -> Sample:
    labels = _equal_classes(count, 4)
    centres = np.array([[-1.4, 0.7], [0.4, 1.0], [-0.4, -0.9], [1.5, -0.5]])
    x, y = centres[labels.astype(int)].T
    return x, y, labels


def _spirals(arms: int, turns: float) -> Shape:
    def place(count: int, random: Generator) -> Sample:
        labels = _equal_classes(count, arms)
        radius = np.sqrt(random.uniform(0.01, 1, count))  # the root spaces points evenly on an arm
        angle = 2 * pi * (turns * radius + labels / arms)
        return radius * cos(angle), radius * sin(angle), labels

    return Shape(place, arms)


def _chequered(side: int) -> Shape:
    def place(count: int, random: Generator) -> Sample:
        column, row = np.divmod(np.arange(count) % side**2, side)
        inside = random.uniform(0.1, 0.9, (2, count))  # a gap between the squares
        x, y = (np.stack([column, row]) + inside) * 2 / side - 1
        return x, y, (column + row + 1) % 2.0

    return Shape(place, 2)


def _surface(height: Callable[[Floats, Floats], Floats]) -> Shape:
    def place(count: int, random: Generator) -> Sample:
        x, y = random.uniform(-1, 1, (2, count))
        return x, y, height(x, y)

    return Shape(place, 0)


@dataclass(frozen=True)
class Signal:
    """A value that depends on one input. Noise jitters the value."""

    height: Callable[[Floats], Floats]

    def generate(
        self, name: str, count: int, noise: float, seed: int, balance: float = 0
    ) -> Dataset:
        random = Stream.DATA.generator(seed)
        x = random.uniform(-1, 1, count)
        values = self.height(x) + random.normal(0, noise, count)
        return Dataset.of(name, x[:, None], values, (), Inputs.named("x"), "y")


WAVE = Signal(lambda x: sin(1.5 * pi * x))
MOONS = Shape(_moons, 2)
CIRCLES = Shape(_circles, 2)
GAUSSIANS = Shape(_gaussians, 2)
BLOBS = Shape(_blobs, 4)
QUADRANTS = _chequered(2)
CHECKERBOARD = _chequered(4)
SPIRALS = _spirals(arms=2, turns=1.5)
SPIRALS3 = _spirals(arms=3, turns=1.0)
PLANE = _surface(lambda x, y: x + y)
BUMPS = _surface(lambda x, y: sin(1.5 * pi * x) * sin(pi * y))


_PACKAGE = Path(__file__).parent.parent
# A wheel holds datasets/ inside the package; a checkout has it alongside.
SHIPPED_FOLDER = (_PACKAGE if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent) / "datasets"


def blank_dataset(name: str) -> Dataset:
    """No points yet, two classes, and a plane about as large as standardized inputs fill."""
    data = Dataset.of(name, np.zeros((0, 2)), np.zeros(0), ("0", "1"))
    return replace(data, spreads=(Spread(-2.0, 2.0, 0.0, 1.0),) * 2)


def shipped_dataset(name: str, image: tuple[int, int] | None = None) -> Dataset:
    text = (SHIPPED_FOLDER / f"{name}.csv").read_text("utf-8")
    (*inputs, label), *rows = csv.reader(text.splitlines())
    classes = sorted({row[-1] for row in rows})
    values = np.array([row[:-1] for row in rows], dtype=float)
    labels = np.array([classes.index(row[-1]) for row in rows], dtype=float)
    data = Dataset.of(
        name, values, labels, tuple(classes), Inputs.named(*inputs, image=image), label
    )
    return data if data.inputs.row_is_place else replace(data, lines=np.arange(len(rows)) + 2)
