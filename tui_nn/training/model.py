"""A model is a network with its parameters, ready to predict in the data's own units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_nn.arrays import Floats, Ints, finite
from tui_nn.data.dataset import Dataset, Spread
from tui_nn.engines.vectorised import quick_outputs
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.features import features
from tui_nn.nn.losses import LOSSES, Loss
from tui_nn.nn.network import Network
from tui_nn.settings.settings import Settings

_UNSCALED = Spread(low=-1.0, high=1.0, mean=0.0, deviation=1.0)


@dataclass(frozen=True, eq=False)
class Encoding:
    """Turns points and labels into the numbers that the network is given and must give."""

    settings: Settings
    data: Dataset

    @property
    def loss(self) -> Loss:
        return LOSSES[self.settings.loss]

    @property
    def scales(self) -> tuple[Spread, ...]:
        """The spreads by which the inputs are standardized."""
        return self.data.spreads if self.settings.standardize else (_UNSCALED,) * self.data.width

    @property
    def label_scale(self) -> Spread:
        return self.data.label_spread if self.settings.standardize else _UNSCALED

    def inputs(self, rows: Floats) -> Floats:
        """Turn rows into the (points, features) that the first layer is given."""
        _, _, means, deviations = zip(*self.scales, strict=True)
        return features(self.settings.features, (rows - means) / deviations)

    def targets(self, labels: Floats) -> Floats:
        if self.data.is_regression:
            labels = (labels - self.label_scale.mean) / self.label_scale.deviation
        return self.loss.readout.targets(labels, len(self.data.classes))

    def examples(self, points: Ints) -> tuple[Floats, Floats]:
        """Return the inputs and the targets of these points of the dataset."""
        return self.inputs(self.data.rows[points]), self.targets(self.data.labels[points])


@dataclass(frozen=True, eq=False)
class Model(Encoding):
    """An encoding, and the parameters of the network that it feeds."""

    parameters: Floats

    @cached_property
    def network(self) -> Network:
        return self.settings.network(self.data)

    @property
    def activation(self) -> Activation:
        return ACTIVATIONS[self.settings.activation]

    def outputs(self, rows: Floats) -> Floats:
        """Return (outputs, points), finite even far outside the data so that it can be drawn."""
        with np.errstate(all="ignore"):
            return finite(quick_outputs(self.network, self.parameters, self.inputs(rows)))

    def predict(self, rows: Floats) -> Floats:
        """Return a class number or a value for each point."""
        answers = self.loss.readout.decide(self.outputs(rows))
        if self.data.is_regression:
            return answers * self.label_scale.deviation + self.label_scale.mean
        return answers

    def probabilities(self, rows: Floats) -> Floats:
        """Return each class's probability at each point, as (classes, points)."""
        return self.loss.readout.probabilities(self.outputs(rows))

    def hidden_sums(self, rows: Floats) -> Floats:
        """Return the first hidden layer's z as (units, points). With no such layer, it is empty."""
        layer = self.network.layers(self.parameters)[0][: None if self.settings.hidden else 0]
        with np.errstate(all="ignore"):
            return layer[:, :-1] @ self.inputs(rows).T + layer[:, -1:]
