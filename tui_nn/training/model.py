"""A model is a network with its parameters, ready to predict in the data's own units."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from tui_nn.arrays import Floats, Ints, finite
from tui_nn.data.dataset import Dataset, Spread, cached_until_edit
from tui_nn.data.first_layer import FirstLayer, from_wide_rows, means_and_deviations
from tui_nn.data.inputs import Step, apply_steps
from tui_nn.data.planes import Plane, Predictor, plane_of, sample_rows
from tui_nn.data.splits import By
from tui_nn.engines.vectorised import quick_outputs
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.losses import LOSSES, Loss
from tui_nn.nn.network import Network
from tui_nn.settings.settings import Settings
from tui_nn.training.own_plane import OwnPlane, main_directions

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
    def label_scale(self) -> Spread:
        return self.data.label_spread if self.settings.standardize else _UNSCALED

    @property
    def first_layer(self) -> FirstLayer:
        return self.settings.first_layer(self.data)

    @property
    def is_never_negative(self) -> bool:
        """Say whether an answer below zero is raised to zero."""
        return self.settings.floor and self.data.has_no_negative_label

    @property
    def recipe(self) -> tuple[Step, ...]:
        """Every step from a table's columns to the first layer."""
        return (*self.data.inputs.steps, *self.first_layer.steps)

    def inputs(self, rows: Floats) -> Floats:
        """Turn rows into the (points, features) that the first layer is given.

        With no steps to take, those are the rows themselves, and not a copy.
        """
        return apply_steps(self.first_layer.steps, rows)

    def targets(self, labels: Floats) -> Floats:
        if self.data.is_regression:
            labels = (labels - self.label_scale.mean) / self.label_scale.deviation
        return self.loss.readout.targets(labels, len(self.data.classes))

    def values(self, outputs: Floats) -> Floats:
        """Turn a regression's outputs back into the label's own units."""
        values: Floats = outputs * self.label_scale.deviation + self.label_scale.mean
        return np.maximum(values, 0.0) if self.is_never_negative else values

    def examples(self, points: Ints) -> tuple[Floats, Floats]:
        """Return the inputs and the targets of these points of the dataset."""
        return self.inputs(self.data.rows[points]), self.targets(self.data.labels[points])


@cached_until_edit(2)
def _every_input(data: Dataset, is_standardized: bool) -> Floats:
    """Return the rows as the first layer is given them, without a calendar or bins."""
    return apply_steps(from_wide_rows(data, is_standardized, False, 0).steps, data.rows)


@cached_until_edit(4)
def _folding(settings: Settings, data: Dataset) -> Floats:
    """Return (inputs, width): how far each input moves with its own number of the row, at large."""
    encoding = Encoding(settings, data)
    inputs, origins = encoding.inputs(data.rows[sample_rows(data)]), encoding.first_layer.origins
    inputs = inputs - inputs.sum(axis=0) / max(len(inputs), 1)
    own = inputs[:, origins]
    slopes = (inputs * own).sum(axis=0) / (np.square(own).sum(axis=0) + 1e-300)
    slopes[: data.width] = 1
    return np.where(origins[:, None] == np.arange(data.width), slopes[:, None], 0.0)


@dataclass(frozen=True, eq=False)
class EncodedPredictor(Encoding, Predictor):
    """A predictor that is fed by an encoding, and heeds its settings: a network, or a tree."""

    chosen_plane: Plane | None = field(default=None, kw_only=True)

    @property
    def threshold(self) -> float:
        return self.settings.threshold_for(self.data)

    @property
    def metric_name(self) -> str:
        return self.settings.metric

    @property
    def split_by(self) -> By:
        return By.OWN if self.settings.test_fraction is None else self.data.by

    @property
    def plane(self) -> Plane:
        return self.chosen_plane or self.own_plane

    @property
    def own_plane(self) -> Plane:
        return plane_of(self.data)

    def on_plane(self, plane: Plane) -> Self:
        return replace(self, data=plane.data, chosen_plane=plane)


@dataclass(frozen=True, eq=False)
class Model(EncodedPredictor):
    """An encoding, and the parameters of the network that it feeds."""

    parameters: Floats
    noun = "network"

    @property
    def row_cost(self) -> int:
        """A unit's activation costs about as much as 30 multiplications."""
        return len(self.parameters) + 30 * sum(self.network.sizes[1:])

    @cached_property
    def own_plane(self) -> Plane:
        """With many columns, it lies along the directions that the network heeds most."""
        if self.data.inputs.row_is_place or len(self.data.inputs.columns) == 2:
            return plane_of(self.data)
        return self.plane_along(self.main_directions())

    def main_directions(self) -> Floats:
        inputs = self.inputs(self.data.rows[sample_rows(self.data)])
        return main_directions(self.network, self.parameters, inputs, self.row_weights)

    @cached_property
    def row_weights(self) -> Floats:
        """The first layer's weights, with those of a calendar and of bins folded into their own."""
        weights = self.network.layers(self.parameters)[0][:, :-1]
        if self.data.inputs.takes_features or weights.shape[1] == self.data.width:
            return weights
        return np.asarray(finite(weights).clip(-1e100, 1e100) @ _folding(self.settings, self.data))

    @property
    def shown_weights(self) -> list[Floats]:
        """Each layer's weights as a diagram has them, where bins are part of their column."""
        later = self.network.layers(self.parameters)[1:]
        return [self.row_weights, *(layer[:, :-1] for layer in later)]

    @property
    def shown_sizes(self) -> tuple[int, ...]:
        inputs, *later = self.network.sizes
        return inputs if self.data.inputs.takes_features else self.data.width, *later

    def plane_along(self, directions: Floats) -> OwnPlane:
        inputs = _every_input(self.data, self.settings.standardize)
        scales = means_and_deviations(self.data) if self.settings.standardize else np.array([0, 1])
        return OwnPlane(self.data, inputs, scales, directions)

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
        return self.answers(self.outputs(rows))

    def answers(self, z: Floats) -> Floats:
        """Turn the network's outputs into class numbers, or values in the label's own units."""
        answers = self.loss.readout.decide_at(z, self.threshold)
        return self.values(answers) if self.data.is_regression else answers

    def probabilities(self, rows: Floats) -> Floats:
        """Return each class's probability at each point, as (classes, points)."""
        return self.loss.readout.probabilities(self.outputs(rows))

    def hidden_sums(self, rows: Floats) -> Floats:
        """Return the first hidden layer's z as (units, points). With no such layer, it is empty."""
        layer = self.network.layers(self.parameters)[0][: None if self.settings.hidden else 0]
        with np.errstate(all="ignore"):
            return layer[:, :-1] @ self.inputs(rows).T + layer[:, -1:]


def as_network(predictor: Predictor) -> Model | None:
    """Only our own network can be trained again, or taken apart for speed."""
    return predictor if isinstance(predictor, Model) else None
