"""Every setting is declared here, once: its type, its default, and how people set it."""

import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from tui_nn.data.dataset import MAX_NUMBERS, MAX_POINTS, Dataset
from tui_nn.data.first_layer import FirstLayer, from_features, from_wide_rows
from tui_nn.data.inputs import MOST_BINS
from tui_nn.data.splits import USUAL_TEST_FRACTION
from tui_nn.errors import UserError
from tui_nn.nn.features import FEATURES
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.metrics import METRICS, RMSLE
from tui_nn.nn.network import Network
from tui_nn.nn.readouts import EVEN_ODDS
from tui_nn.nn.schedules import SCHEDULES, constant
from tui_nn.plugins.catalogue import ACTIVATION, CATALOGUES, ENGINE, OPTIMIZER, Catalogue
from tui_nn.settings import parsers
from tui_nn.settings.option import Effect, Group, Option, Prerequisite
from tui_nn.settings.parsers import number, switch, whole
from tui_nn.text import listing

NETWORK, TRAINING, DATA = Group
LIVE, RESTART, SPLIT, POINTS = Effect
MAX_EPOCHS = 1_000_000_000
_SEED = whole(0, 2**32 - 1)
_EPOCHS = "10 20 50 100 150 200 300 500 1000 2000 5000 10000 100000 1000000"
_PENALTIES = "0 0.0001 0.0003 0.001 0.003 0.01 0.03 0.1 0.3 1"
_THRESHOLDS = (
    "0.001 0.002 0.005 0.01 0.02 0.03 0.05 0.07 0.1 0.15 0.2 0.25 0.3 0.35 0.4 0.45 0.5 "
    "0.55 0.6 0.65 0.7 0.75 0.8 0.85 0.9 0.93 0.95 0.97 0.98 0.99 0.995 0.998 0.999"
)


def _choice(
    group: Group, effect: Effect, names: Collection[str], help: str, label: str = ""
) -> Option:
    return Option(group, effect, parsers.one_of(names), help, label, choices=lambda: names)


def _open_choice(group: Group, effect: Effect, catalogue: Catalogue, help: str) -> Option:
    """Declare a choice that plug-ins can add to."""
    return Option(group, effect, parsers.name_in(catalogue), help, choices=catalogue.usable_names)


# fmt: off
@dataclass(frozen=True)
class Settings:
    """Everything about an experiment except its points, as one frozen value."""

    hidden: Annotated[tuple[int, ...], Option(
        NETWORK, RESTART, parsers.hidden, "Units in each hidden layer, such as 8,8, or none",
    )] = (16, 16)
    activation: Annotated[str, _open_choice(
        NETWORK, RESTART, ACTIVATION, "How each hidden unit bends its sum",
    )] = "tanh"
    features: Annotated[tuple[str, ...], Option(
        NETWORK, RESTART, parsers.features, "The network's inputs, from x,y,xx,yy,xy,sinx,siny",
        needs=Prerequisite.FEW_INPUTS,
    )] = ("x", "y")
    bins: Annotated[int, Option(
        NETWORK, RESTART, whole(0, MOST_BINS), "More inputs for each number: a ramp for each bin",
        steps="0 2 3 4 6 8 12 24", needs=Prerequisite.MANY_INPUTS,
    )] = 0
    calendar: Annotated[bool, Option(
        NETWORK, RESTART, switch, "More inputs for each date: its hour, weekday and season",
        needs=Prerequisite.DATES,
    )] = False
    floor: Annotated[bool, Option(
        NETWORK, RESTART, switch, "Give no answer below zero, if no training label is",
        label="floor at 0", needs=Prerequisite.VALUES,
    )] = False
    loss: Annotated[str, _choice(
        NETWORK, RESTART, LOSSES, "How wrongness is measured", label="loss type",
    )] = "cross-entropy"
    init: Annotated[str, Option(
        NETWORK, RESTART, parsers.init, "Starting weights: he, spread, xavier, zeros or a file",
        label="start with", steps="he spread xavier zeros",
    )] = "spread"
    init_scale: Annotated[float, Option(
        NETWORK, RESTART, number(1e-9, 1e9), "A factor on the starting weights",
        label="start size", steps="0.01 0.1 0.3 0.5 1 2 3 5 10",
    )] = 1.0
    seed: Annotated[int, Option(
        NETWORK, RESTART, _SEED, "Seeds the starting weights and the shuffling",
    )] = 0

    lr: Annotated[float, Option(
        TRAINING, LIVE, number(0, sys.float_info.max, above=True),
        "Learning rate: the size of each step",
        label="rate", steps="1e-05 0.0001 0.0003 0.001 0.003 0.01 0.03 0.1 0.3 1 3 10 30 100",
    )] = 0.02
    optimizer: Annotated[str, _open_choice(
        TRAINING, LIVE, OPTIMIZER, "The rule that turns a gradient into a step",
    )] = "adamw"
    batch: Annotated[int | None, Option(  # None is all the training points
        TRAINING, LIVE, parsers.batch, "Points in each step, or all",
        steps="1 2 4 8 16 32 64 128 256 512 all",
    )] = None
    momentum: Annotated[float, Option(
        TRAINING, LIVE, number(0, 0.999), "Share of the last step that momentum keeps",
        steps="0 0.5 0.7 0.8 0.9 0.95 0.99",
    )] = 0.9
    schedule: Annotated[str, _choice(
        TRAINING, LIVE, SCHEDULES, "How the rate falls over the epochs",
    )] = "constant"
    schedule_epochs: Annotated[int, Option(
        TRAINING, LIVE, whole(1, MAX_EPOCHS), "The schedule's length (at first, the run's epochs)",
        label="over epochs", steps=_EPOCHS, needs=Prerequisite.SCHEDULE,
    )] = 1
    clip: Annotated[float, Option(
        TRAINING, LIVE, number(0, 1e9), "Shorten any gradient longer than this; 0 is never",
        steps="0 0.01 0.03 0.1 0.3 1 3 10",
    )] = 0.0
    weight_decay: Annotated[float, Option(
        TRAINING, LIVE, number(0, 1e6), "AdamW's shrinking of every parameter",
        label="decay", steps=_PENALTIES,
    )] = 0.01
    l1: Annotated[float, Option(
        TRAINING, LIVE, number(0, 1e6), "Penalty on the weights' sizes; pushes some near zero",
        label="L1", steps=_PENALTIES,
    )] = 0.0
    l2: Annotated[float, Option(
        TRAINING, LIVE, number(0, 1e6), "Penalty on the weights' squares; keeps them small",
        label="L2", steps=_PENALTIES,
    )] = 0.0
    input_l1: Annotated[float, Option(
        TRAINING, LIVE, number(0, 1e6), "L1 on the first layer alone; silences useless inputs",
        label="input L1", steps=_PENALTIES, needs=Prerequisite.MANY_INPUTS,
    )] = 0.0
    dropout: Annotated[float, Option(
        TRAINING, LIVE, number(0, 0.95), "Share of the hidden units silenced at each step",
        steps="0 0.1 0.2 0.3 0.5 0.7",
    )] = 0.0
    epochs: Annotated[int, Option(
        TRAINING, LIVE, whole(0, MAX_EPOCHS), "Passes over the training points, in total",
        steps=_EPOCHS,
    )] = 500
    shuffle: Annotated[bool, Option(
        TRAINING, LIVE, switch, "Take the points in a new order each epoch",
    )] = True
    engine: Annotated[str, Option(
        TRAINING, LIVE, str, "What computes the gradients",
        choices=ENGINE.names,
    )] = "numpy"
    float32: Annotated[bool, Option(
        TRAINING, LIVE, switch, "Let the numpy engine round to 32 bits, for twice the speed",
        needs=Prerequisite.TABLE,
    )] = False
    threshold: Annotated[float, Option(
        TRAINING, LIVE, number(0.001, 0.999), "Answer the second class above this probability",
        steps=_THRESHOLDS, needs=Prerequisite.TWO_CLASSES,
    )] = EVEN_ODDS
    metric: Annotated[str, _choice(
        TRAINING, LIVE, ("auto", *METRICS), "What the verdict, races and grids judge by",
    )] = "auto"

    points: Annotated[int, Option(
        DATA, POINTS, whole(2, MAX_POINTS), "How many points to generate, test points included",
        steps="10 20 50 100 200 400 600 1000 2000 5000 10000", needs=Prerequisite.GENERATOR,
    )] = 400
    noise: Annotated[float, Option(
        DATA, POINTS, number(0, 100), "Deviation of the jitter on generated points",
        steps="0 0.02 0.05 0.1 0.15 0.2 0.3 0.4 0.5", needs=Prerequisite.GENERATOR,
    )] = 0.0
    label_noise: Annotated[float, Option(
        DATA, POINTS, number(0, 1), "Share of the training labels that are flipped",
        steps="0 0.05 0.1 0.2 0.3 0.4 0.5", needs=Prerequisite.GENERATED_CLASSES,
    )] = 0.0
    balance: Annotated[float, Option(
        DATA, POINTS, number(0, 0.999), "The first class's share of the points; 0 is even shares",
        steps="0 0.02 0.05 0.1 0.2 0.3 0.5 0.7 0.8 0.9 0.95 0.98",
        needs=Prerequisite.GENERATED_CLASSES,
    )] = 0.0
    test_fraction: Annotated[float | None, Option(  # None is the split that a table has marked
        DATA, SPLIT, parsers.test_fraction, "Share of the rows held out for testing",
        label="test share", steps="0 0.1 0.2 0.3 0.5 0.7 0.9 own", none=parsers.OWN_SPLIT,
    )] = USUAL_TEST_FRACTION
    data_seed: Annotated[int, Option(
        DATA, POINTS, _SEED, "Seeds the points and the split (at first, the same as the seed)",
    )] = 0
    standardize: Annotated[bool, Option(
        DATA, RESTART, switch, "Scale the inputs to mean 0 and deviation 1",
    )] = True

    @property
    def has_schedule(self) -> bool:
        return SCHEDULES[self.schedule] is not constant

    @property
    def bits(self) -> int:
        """The size of the numbers that the engine works in."""
        return 32 if self.float32 and self.engine == "numpy" else 64

    @property
    def penalties(self) -> tuple[float, float, float]:
        return self.l1, self.l2, self.input_l1

    @property
    def plug_ins(self) -> list[str]:
        """Name the code that is not tui-nn's own, such as "silu activation"."""
        chosen = [(getattr(self, noun), kind) for noun, kind in CATALOGUES.items()]
        return [f"{name} {kind.noun}" for name, kind in chosen if kind.is_plug_in(name)]

    def threshold_for(self, data: Dataset) -> float:
        """The setting has no effect once a third class has been drawn."""
        return self.threshold if len(data.classes) == 2 else EVEN_ODDS

    def network(self, data: Dataset) -> Network:
        outputs = len(data.classes) if LOSSES[self.loss].readout.has_output_per_class else 1
        inputs = len(self.first_layer(data).names)
        return Network((inputs, *self.hidden, outputs), self.activation, self.loss)

    def first_layer(self, data: Dataset) -> FirstLayer:
        if data.inputs.takes_features:
            return from_features(data, self.standardize, self.features)
        return from_wide_rows(data, self.standardize, self.calendar, self.bins)

    def check_against(self, data: Dataset) -> None:
        if data.inputs.takes_features and not set(self.features) <= set(features_for(data)):
            usable = listing(features_for(data), "and")
            raise UserError(f"{data.name} has one input, so its features are {usable}.")
        if self.bins and (width := len(self.first_layer(data).names)) * len(data) > MAX_NUMBERS:
            raise UserError(
                f"With --bins {self.bins}, {data.name} has {width:,} inputs, over the limit of "
                f"{MAX_NUMBERS // len(data):,} for {len(data):,} rows; give fewer bins."
            )
        if self.metric not in metrics_for(data):
            suitable = listing(metrics_for(data)[1:])
            raise UserError(
                f"--metric {self.metric} does not suit the labels of {data.name}; use {suitable}."
            )
        usual = losses_for(data)[0]
        if self.loss in losses_for(data):
            return
        if data.is_regression:
            raise UserError(f"{data.name} holds values, not classes, so the loss must be {usual}.")
        raise UserError(
            f"The {self.loss} loss does not suit the {len(data.classes)} classes of {data.name}; "
            f"use {usual}."
        )
# fmt: on


def losses_for(data: Dataset) -> list[str]:
    """List the losses that can learn this dataset, the usual one first."""
    return [name for name, loss in LOSSES.items() if loss.readout.suits(len(data.classes))]


def metrics_for(data: Dataset) -> list[str]:
    """List the metrics that can judge this dataset. A value below zero has no logarithm."""
    suitable = [Settings.metric]
    for name, metric in METRICS.items():
        lacks_logarithm = metric is RMSLE and data.label_spread.low < 0
        if metric.is_for_classes == bool(data.classes) and not lacks_logarithm:
            suitable.append(name)
    return suitable


def features_for(data: Dataset) -> list[str]:
    """List the features that this dataset has. With one input, none may use y."""
    return [name for name, f in FEATURES.items() if data.width > 1 or "y" not in f.formula]
