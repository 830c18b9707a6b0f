"""A second opinion on the mathematics. It reads a model's numbers and calls none of its code."""

from itertools import pairwise

import numpy as np

ACTIVATIONS = {
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "linear": lambda z: z,
}


class Oracle:
    def __init__(self, model):
        self.settings, data = model.settings, model.data
        assert tuple(self.settings.features) == ("x", "y")
        self.rows, self.labels, self.training = data.rows, data.labels, ~data.test
        outputs = len(data.classes) if self.settings.loss == "cross-entropy" else 1
        sizes, rest = [2, *self.settings.hidden, outputs], np.array(model.parameters)
        self.layers = []  # Each has a row for each unit: its weights, then its bias.
        for inputs, units in pairwise(sizes):
            layer, rest = np.split(rest, [units * (inputs + 1)])
            self.layers.append(layer.reshape(units, inputs + 1))

    def scale(self, values):
        """The mean and deviation that standardize a column of the data."""
        sample = values[self.training]
        return (sample.mean(axis=0), sample.std(axis=0)) if self.settings.standardize else (0, 1)

    def values(self, xy):
        """Every layer's (points, units), from the inputs to the outputs."""
        mean, deviation = self.scale(self.rows)
        values = [(xy - mean) / deviation]
        for layer in self.layers:
            z = values[-1] @ layer[:, :-1].T + layer[:, -1]
            is_last = layer is self.layers[-1]
            values.append(z if is_last else ACTIVATIONS[self.settings.activation](z))
        return values

    def chances(self, xy):
        """Each point's probability of each class."""
        z = self.values(xy)[-1]
        e = np.exp(z if self.settings.loss == "cross-entropy" else np.hstack([-z, z]))
        return e / e.sum(axis=1, keepdims=True)

    def predict(self, xy):
        if self.settings.loss != "squared":
            return self.chances(xy).argmax(axis=1)
        mean, deviation = self.scale(self.labels)
        return self.values(xy)[-1][:, 0] * deviation + mean

    def loss(self):
        """The mean over the training points."""
        xy, labels = self.rows[self.training], self.labels[self.training]
        z, sign = self.values(xy)[-1][:, 0], 2 * labels - 1
        match self.settings.loss:
            case "cross-entropy":
                return -np.log(self.chances(xy)[np.arange(len(xy)), labels.astype(int)]).mean()
            case "tanh-squared":
                return ((np.tanh(z) - sign) ** 2).mean()
            case "hinge":
                return np.maximum(0, 1 - sign * z).mean()
        mean, deviation = self.scale(self.labels)
        return ((z - (labels - mean) / deviation) ** 2).mean()

    def gradient(self, layer, unit, source, nudge=1e-6):
        """The loss's slope along one parameter, by central differences."""
        row, losses = self.layers[layer][unit], []
        weight = row[source]
        for step in (nudge, -nudge):
            row[source] = weight + step
            losses.append(self.loss())
        row[source] = weight
        return (losses[0] - losses[1]) / (2 * nudge)
