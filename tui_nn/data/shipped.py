"""The datasets that come with the package."""

import csv
from pathlib import Path

import numpy as np

from tui_nn.data.inputs import Inputs
from tui_nn.data.points import Dataset

_PACKAGE = Path(__file__).parent.parent
# A wheel holds datasets/ inside the package; a checkout has it alongside.
FOLDER = (_PACKAGE if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent) / "datasets"


def shipped(name: str) -> Dataset:
    (x, y, label), *rows = csv.reader((FOLDER / f"{name}.csv").read_text("utf-8").splitlines())
    classes = sorted({row[2] for row in rows})
    xy = np.array([row[:2] for row in rows], dtype=float)
    labels = np.array([classes.index(row[2]) for row in rows], dtype=float)
    return Dataset.of(name, xy, labels, tuple(classes), Inputs.named(x, y), label)
