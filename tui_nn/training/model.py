"""A network with its parameters, ready to predict in the data's own units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.points import Dataset, Spread
from tui_nn.nn import forward, losses
from tui_nn.nn.features import features
from tui_nn.nn.network import Network
from tui_nn.training.settings import Settings

_UNSCALED = Spread(low=-1.0, high=1.0, mean=0.0, deviation=1.0)


@dataclass(frozen=True, eq=False)
class Model:
    settings: Settings
    data: Dataset
    parameters: Floats

    @cached_property
    def network(self) -> Network:
        return self.settings.network(self.data)

    @property
    def scales(self) -> tuple[Spread, Spread, Spread]:
        """What x, y and a predicted value are standardised by."""
        return self.data.spreads if self.settings.standardize else (_UNSCALED,) * 3

    def inputs(self, xy: Floats) -> Floats:
        """(points, 2) to the (points, features) that the first layer is given."""
        x, y, _ = self.scales
        return features(
            self.settings.features, (xy - (x.mean, y.mean)) / (x.deviation, y.deviation)
        )

    def targets(self, labels: Floats) -> Floats:
        if self.data.is_regression:
            labels = (labels - self.scales[2].mean) / self.scales[2].deviation
        return losses.encode_targets(self.settings.loss, labels, len(self.data.classes))

    def outputs(self, xy: Floats) -> Floats:
        """(outputs, points). Finite even far outside the data, so that it can always be drawn."""
        with np.errstate(all="ignore"):
            z = forward.outputs(self.network, self.parameters, self.inputs(xy))
        return forward.finite(z)

    def predict(self, xy: Floats) -> Floats:
        """A class number or a value for each point."""
        answers = losses.decide(self.settings.loss, self.outputs(xy))
        if self.data.is_regression:
            return answers * self.scales[2].deviation + self.scales[2].mean
        return answers

    def probabilities(self, xy: Floats) -> Floats:
        """(classes, points)."""
        return losses.probabilities(self.settings.loss, self.outputs(xy))
