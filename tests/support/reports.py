"""Small tables with a known answer, for tests of the report."""

import numpy as np

from tests.support.helpers import write_points
from tui_nn.data.planes import Predictor


def patients(path="patients.csv", count=400, seed=0):
    """Illness is rare, and follows age and ward. The other two columns say nothing."""
    random = np.random.default_rng(seed)
    age, noise, height = random.normal(size=(3, count)).round(4)
    ward = random.choice(["north", "south", "east"], count)
    is_ill = 1.5 * age + 1.5 * (ward == "east") + random.logistic(size=count) > 3
    columns = age.tolist(), ward.tolist(), noise.tolist(), height.tolist()
    rows = [
        (f"P{seed}-{at:04}", *row, "yes" if ill else "no")
        for at, (*row, ill) in enumerate(zip(*columns, is_ill, strict=True))
    ]
    return write_points(path, rows, "id,age,ward,noise,height,label")


def houses(path="houses.csv", count=200):
    """The price, in hundreds of thousands, follows the area most, and then the age."""
    random = np.random.default_rng(0)
    area, age, noise, error = random.normal(size=(4, count)).round(4)
    price = (300_000 + 50_000 * area - 20_000 * age + 10_000 * error).round(1)
    rows = np.column_stack([area, age, noise, price]).tolist()
    return write_points(path, rows, "area,age,noise,price")


class Given(Predictor):
    """A predictor from elsewhere, whose answer is a function of the rows."""

    def __init__(self, data, answer):
        self.data, self._answer = data, answer

    def predict(self, rows):
        return self._answer(rows)

    def probabilities(self, rows):
        return np.eye(len(self.data.classes))[self.predict(rows).astype(int)].T
