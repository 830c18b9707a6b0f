"""The linear model that a network should beat: logistic regression, or ridge regression.

Both are fitted to the standardized training rows, with scikit-learn's usual penalty of 1.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.planes import Predictor
from tui_nn.nn.losses import cross_entropy
from tui_nn.nn.readouts import EVEN_ODDS, ONE_PER_CLASS, softmax
from tui_nn.settings.settings import Settings
from tui_nn.training.model import Encoding

MOST_NUMBERS = 8_000_000  # that one step of the fit may read
CLASS_COST = 15  # a class's exponential costs about as much as this many inputs
MOST_STEPS, REMEMBERED_STEPS = 100, 10
TOLERANCE = 1e-7  # the fit ends when a step promises to lower the mean loss by less


@dataclass(frozen=True)
class LinearModel(Predictor):
    """A predictor that is fitted when it is first asked, and once for each dataset."""

    data: Dataset
    threshold: float = EVEN_ODDS

    def _outputs(self, rows: Floats) -> Floats:
        weights = _fit(self.data)
        return weights[:, :-1] @ _standardized(self.data, rows).T + weights[:, -1:]

    def predict(self, rows: Floats) -> Floats:
        z = self._outputs(rows)
        return z[0] if self.data.is_regression else ONE_PER_CLASS.decide_at(z, self.threshold)

    def probabilities(self, rows: Floats) -> Floats:
        return softmax(self._outputs(rows))


def fitted_rows(data: Dataset) -> Ints:
    """These are all the training rows, or a sample of so many as would take more than a second."""
    rows, most = data.training_rows, MOST_NUMBERS // (data.width + CLASS_COST * len(data.classes))
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).permutation(rows)[:most])


def _standardized(data: Dataset, rows: Floats) -> Floats:
    return Encoding(Settings(features=("x", "y")[: data.width]), data).inputs(rows)


@cached_until_edit(4)
def _fit(data: Dataset) -> Floats:
    """Return a row for each output: its weights, then its bias."""
    rows = fitted_rows(data)
    x = np.column_stack([_standardized(data, data.rows[rows]), np.ones(len(rows))])
    penalty = np.append(np.ones(data.width), 0)  # the bias goes free
    if data.is_regression:
        return _solver(x.T @ x + np.diag(penalty))(data.labels[rows] @ x)[None]
    weights = np.zeros((len(data.classes), data.width + 1))
    weights[:, -1] = -np.inf  # a class with no training rows is never the answer
    present, labels = np.unique(data.labels[rows].astype(int), return_inverse=True)
    # Two classes get opposite weights, whose difference is what scikit-learn penalizes.
    weights[present] = _logistic(x, labels, 2 * penalty if len(present) == 2 else penalty)
    return weights


def _solver(matrix: Floats) -> Callable[[Floats], Floats]:
    """Make the function that divides by a symmetric matrix, even a nearly singular one."""
    inverse = np.linalg.inv(matrix + np.diag(1e-14 * matrix.diagonal()))
    return lambda vectors: vectors @ inverse


def _logistic(x: Floats, labels: Ints, penalty: Floats) -> Floats:
    targets = np.eye(labels.max() + 1)[:, labels]

    def mean_loss(w: Floats) -> tuple[float, Floats]:
        loss, slopes = cross_entropy(w @ x.T, targets)
        return (loss + np.vdot(w, penalty * w) / 2) / len(x), (slopes @ x + penalty * w) / len(x)

    # The loss curves roughly as a least-squares fit's does, and knowing so saves most of the steps.
    curvature = (x.T @ x / (2 * len(targets)) + np.diag(penalty)) / len(x)
    return _lbfgs(mean_loss, np.zeros((len(targets), x.shape[1])), _solver(curvature))


def _lbfgs(
    function: Callable[[Floats], tuple[float, Floats]],
    w: Floats,
    first_guess: Callable[[Floats], Floats],
) -> Floats:
    """Minimize a convex function, which gives its value and its gradient, by L-BFGS."""
    past: deque[tuple[Floats, Floats]] = deque(maxlen=REMEMBERED_STEPS)
    value, gradient = function(w)
    for _ in range(MOST_STEPS):
        step = -_newton_step(gradient, past, first_guess)
        while (promised := -np.vdot(gradient, step)) > TOLERANCE:
            new_value, new_gradient = function(w + step)
            if new_value < value - 1e-4 * promised:
                break
            step /= 2
        else:
            return w
        past.append((step, new_gradient - gradient))
        w, value, gradient = w + step, new_value, new_gradient
    return w


def _newton_step(
    gradient: Floats,
    past: deque[tuple[Floats, Floats]],
    first_guess: Callable[[Floats], Floats],
) -> Floats:
    """Divide the gradient by the curvature, as past steps s and changes of gradient y show it."""
    q, alphas = gradient, []
    for s, y in reversed(past):
        alphas.append(np.vdot(s, q) / np.vdot(s, y))
        q = q - alphas[-1] * y
    q = first_guess(q)
    if past:
        s, y = past[-1]
        q = q * np.vdot(s, y) / np.vdot(y, first_guess(y))
    for (s, y), alpha in zip(past, reversed(alphas), strict=True):
        q = q + (alpha - np.vdot(y, q) / np.vdot(s, y)) * s
    return q
