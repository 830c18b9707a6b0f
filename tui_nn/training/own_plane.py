"""A network's own plane: the two directions along which its answers change most.

Each training point has a gradient, of the answer with respect to the inputs. The directions are
the top two eigenvectors of the sum of those gradients' outer products.
"""

from functools import cached_property

import numpy as np

from tui_nn.arrays import Floats, finite
from tui_nn.data.dataset import Dataset, Spread
from tui_nn.data.planes import LeastSquares, Plane, Ticks, sample_rows
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.forward import forward
from tui_nn.nn.network import Network

MULTIPLICATIONS = 20_000_000  # to spend on the gradients; a large network gets fewer points
MAIN_COLUMNS = 3  # that name an axis


def main_directions(
    network: Network, parameters: Floats, inputs: Floats, row_weights: Floats
) -> Floats:
    """Return them as (2, numbers in a row), each of length 1."""
    later = [layer[:, :-1] for layer in network.layers(parameters)[1:]]
    layers = [finite(weights).clip(-1e6, 1e6) for weights in (row_weights, *later)]
    inputs = inputs[: max(MULTIPLICATIONS // (network.parameter_count * network.sizes[-1]), 100)]
    with np.errstate(all="ignore"):
        sums, values = forward(network, parameters, inputs)
        # A class wins only against the others, so what all the outputs share is taken out.
        outputs = np.eye(len(layers[-1]))
        outputs -= 1 / len(outputs) if len(outputs) > 1 else 0
        deltas = np.repeat(outputs[:, :, None], len(inputs), axis=2)  # (outputs, units, points)
        for i in range(len(layers) - 1, 0, -1):  # as in backpropagation
            deltas = (
                layers[i].T @ deltas * ACTIVATIONS[network.activation].slope(sums[i - 1], values[i])
            )
        deltas = finite(np.hstack(list(deltas)))
    # A gradient is the first layer's weights times a delta, so a small matrix says it all.
    deltas /= np.abs(deltas).max(initial=0) or 1
    strengths, mixtures = np.linalg.eigh(deltas @ deltas.T)
    gradients = np.sqrt(strengths.clip(0))[:, None] * mixtures.T @ layers[0]
    # Where the answer changes along one direction only, any other will do for the second.
    spare = np.random.default_rng(0).normal(size=(2, gradients.shape[1]))
    gradients = np.vstack([gradients / (np.abs(gradients).max() or 1), 1e-5 * spare])
    directions = np.linalg.eigh(gradients @ gradients.T)[1].T[:-3:-1] @ gradients
    heaviest = directions[(0, 1), np.abs(directions).argmax(axis=1)]
    return unit_length(directions * np.sign(heaviest)[:, None])


def unit_length(directions: Floats) -> Floats:
    return np.asarray(directions / (np.linalg.norm(directions, axis=1, keepdims=True) + 1e-300))


class OwnPlane(Plane):
    """Its points run from -1 to 1 each way. A spot is lifted to the mean of the rows near it."""

    spreads = (Spread(-1.0, 1.0, 0.0, 1.0),) * 2
    ticks = Ticks(()), Ticks(())
    is_a_summary, takes_points = True, False

    def __init__(self, data: Dataset, inputs: Floats, scales: Floats, directions: Floats) -> None:
        """`inputs` are all the rows as the network is given them, by these means and deviations."""
        super().__init__(data)
        sample, labels = inputs[sample_rows(data)], data.labels[sample_rows(data)]
        if (
            data.is_regression
            and len(labels)
            and (labels - labels.mean()) @ sample @ directions[0] < 0
        ):
            directions = directions * [[-1], [1]]  # so that the value rises to the right
        self.directions, self._inputs, self._scales = directions, inputs, scales
        places = sample @ directions.T
        self._low, self._high = (
            places.min(axis=0, initial=np.inf),
            places.max(axis=0, initial=-np.inf),
        )
        self._regression = LeastSquares.fit(self._framed(places), sample)
        across, up = (
            (self._name(direction * sample.std(axis=0)) for direction in directions)
            if len(sample)
            else ("", "")
        )
        self.names = across, up

    def _framed(self, places: Floats) -> Floats:
        """A point beyond those of the sample goes on the edge."""
        with np.errstate(all="ignore"):
            shares = (places - self._low) / (self._high - self._low)
        return np.asarray(2 * np.nan_to_num(shares, nan=0.5).clip(-0.04, 1.04) - 1)

    def _name(self, weights: Floats) -> str:
        """Name the columns that move the points most along a direction. Some fall along it."""
        inputs = self.data.inputs
        sizes = np.array([np.square(weights[span]).sum() for span in inputs.spans])
        main = [at for at in np.argsort(-sizes)[:MAIN_COLUMNS] if sizes[at] >= sizes.max() / 10]
        is_minus = {
            at: inputs.columns[at].slots is None and weights[inputs.spans[at]][0] < 0 for at in main
        }
        return ", ".join(
            f"less {inputs.names[at]}" if is_minus[at] else inputs.names[at] for at in main
        )

    @cached_property
    def spots(self) -> Floats:
        return self._framed(self._inputs @ self.directions.T)

    def lift(self, spots: Floats) -> Floats:
        means, deviations = self._scales
        return np.asarray(self._regression(spots) * deviations + means)
