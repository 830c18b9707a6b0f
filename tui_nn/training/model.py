"""A model is a network with its parameters, ready to predict in the data's own units."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from tui_nn.arrays import Floats, Ints, finite
from tui_nn.data.dataset import Dataset, Spread, cached_until_edit
from tui_nn.data.inputs import CLIP, Clip, Features, Standardize, Step, apply_steps
from tui_nn.data.planes import Plane, Predictor, plane_of, sample_rows
from tui_nn.data.splits import By
from tui_nn.engines.vectorised import quick_outputs
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.losses import LOSSES, Loss
from tui_nn.nn.network import Network
from tui_nn.settings.settings import Settings
from tui_nn.training.own_plane import OwnPlane, main_directions

_UNSCALED = Spread(low=-1.0, high=1.0, mean=0.0, deviation=1.0)


@cached_until_edit(8)
def _means_and_deviations(data: Dataset, is_standardized: bool) -> Floats:
    return np.array(data.spreads if is_standardized else [_UNSCALED] * data.width).T[2:].copy()


@cached_until_edit(16)
def _steps(data: Dataset, is_standardized: bool, features: tuple[str, ...]) -> tuple[Step, ...]:
    steps: list[Step] = []
    if is_standardized:
        steps.append(Standardize(*_means_and_deviations(data, is_standardized)))
    if data.inputs.takes_features:
        steps.append(Features(features, variables=("x", "y")[: data.width]))
    elif is_standardized:
        steps.append(Clip(CLIP))
    return tuple(steps)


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
    def steps(self) -> tuple[Step, ...]:
        """The second part of the recipe, from a dataset's rows to the first layer."""
        return _steps(self.data, self.settings.standardize, self.settings.features)

    @property
    def recipe(self) -> tuple[Step, ...]:
        """Every step from a table's columns to the first layer."""
        return (*self.data.inputs.steps, *self.steps)

    def inputs(self, rows: Floats) -> Floats:
        """Turn rows into the (points, features) that the first layer is given.

        With no steps to take, those are the rows themselves, and not a copy.
        """
        return apply_steps(self.steps, rows)

    @property
    def means_and_deviations(self) -> Floats:
        return _means_and_deviations(self.data, self.settings.standardize)

    def targets(self, labels: Floats) -> Floats:
        if self.data.is_regression:
            labels = (labels - self.label_scale.mean) / self.label_scale.deviation
        return self.loss.readout.targets(labels, len(self.data.classes))

    def examples(self, points: Ints) -> tuple[Floats, Floats]:
        """Return the inputs and the targets of these points of the dataset."""
        return self.inputs(self.data.rows[points]), self.targets(self.data.labels[points])


@cached_until_edit(2)
def _every_input(data: Dataset, is_standardized: bool) -> Floats:
    return Encoding(Settings(standardize=is_standardized), data).inputs(data.rows)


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
        inputs = _every_input(self.data, self.settings.standardize)[sample_rows(self.data)]
        return main_directions(self.network, self.parameters, inputs)

    def plane_along(self, directions: Floats) -> OwnPlane:
        inputs = _every_input(self.data, self.settings.standardize)
        return OwnPlane(self.data, inputs, self.means_and_deviations, directions)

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


def as_network(predictor: Predictor) -> Model | None:
    """Only our own network can be trained again, or taken apart for speed."""
    return predictor if isinstance(predictor, Model) else None
