"""The races that `v` offers. Each is fitted to the data and the settings, so that it is fair."""

import math
from dataclasses import replace

import numpy as np

from tui_nn.data.dataset import Dataset
from tui_nn.nn.optimizers import OPTIMIZERS, Hyperparameters, Memory
from tui_nn.nn.weights import SCHEMES
from tui_nn.plugins.catalogue import OPTIMIZER
from tui_nn.plugins.faults import PluginError
from tui_nn.settings.overrides import Overrides
from tui_nn.settings.settings import Settings

CURES = "overfitting"  # this race can only be judged on test points
MOST_STEPS = 512  # in an epoch of the smallest batches, or the other lanes would wait too long


def ready_races(settings: Settings, data: Dataset) -> dict[str, list[Overrides]]:
    rates = [float(f"{settings.lr * factor:.3g}") for factor in (0.1, 1, 10, 100)]
    depth = max(len(settings.hidden), 1)
    # Given weights fit one network and ignore the seed, and hidden units learn nothing from zeros.
    is_random = settings.init in SCHEMES and settings.init != "zeros"
    drawn = {} if is_random else {"init": "spread"}
    unstuck = drawn if settings.init == "zeros" and settings.hidden else {}
    return {
        "optimizers": optimizer_lanes(settings),
        "learning rates": [{"lr": rate} for rate in rates],
        "activations": [{"activation": name} for name in ("relu", "tanh", "sigmoid", "linear")],
        "widths": [{"hidden": (width,) * depth} for width in (2, 4, 16, 64)],
        "deep or wide": [{"hidden": hidden, **drawn} for hidden in _shapes(settings, data)],
        "batch sizes": [{**lane, **unstuck} for lane in _batches(settings, data)],
        CURES: [{**lane, **drawn} for lane in _cures(settings)],
        "seeds": [{"seed": (settings.seed + n) % 2**32, **drawn} for n in range(4)],
        "kinds of model": [{"model": name} for name in ("network", "knn", "tree", "linear")],
        "more kinds of model": [
            {"model": name} for name in ("network", "forest", "svm", "boosting")
        ],
        "rates and widths": [
            {"lr": rate, "hidden": (width,) * depth} for rate in rates[:3] for width in (2, 8, 32)
        ],
    }


def optimizer_lanes(settings: Settings) -> list[Overrides]:
    """Each gets a rate that suits it. Plug-ins take the last lanes, but never AdamW's."""
    is_rough = (settings.batch or math.inf) < 8  # the gradient of a few points needs lower rates
    gentle, bold = (0.02, 0.1) if is_rough else (0.1, 1.0)
    ours = [("adamw", 0.01), ("momentum", gentle), ("sgd", gentle), ("sgd", bold)]
    theirs = [(name, 0.01 if _is_adaptive(name) else gentle) for name in OPTIMIZER.files]
    lanes = ours[: max(len(ours) - len(theirs), 1)] + theirs
    return [{"optimizer": name, "lr": rate} for name, rate in lanes]


def _is_adaptive(optimizer: str) -> bool:
    """Say whether its step hardly grows with the gradient, as Adam's does not."""

    def step(gradient: float) -> float:
        memory = Memory.blank(2)._replace(t=1)
        rule = OPTIMIZERS[optimizer].rule
        return abs(float(rule(np.zeros(2), np.full(2, gradient), memory, Hyperparameters(1))[0][0]))

    try:
        return step(1.0) <= 2 * step(0.01)
    except PluginError:  # its lane will meet that too, and say so
        return False


def _shapes(settings: Settings, data: Dataset) -> list[tuple[int, ...]]:
    """Find networks of one, two, four and six layers with nearly as many parameters each."""

    def size(hidden: tuple[int, ...]) -> int:
        return replace(settings, hidden=hidden).network(data).parameter_count

    budget = size((6,) * 6)
    return [
        min(((width,) * depth for width in range(1, 129)), key=lambda h: abs(size(h) - budget))
        for depth in (1, 2, 4, 6)
    ]


def _batches(settings: Settings, data: Dataset) -> list[Overrides]:
    """Spread powers of two between the smallest batch and all the points."""
    count = max(len(data.training_rows), 1)
    low, high = max(math.ceil(math.log2(count / MOST_STEPS)), 0), math.log2(count)
    sizes = sorted({2 ** round(low + (high - low) * third / 3) for third in range(3)})
    shuffled = {} if settings.shuffle else {"shuffle": True}  # sorted points harm small batches
    return [{"batch": size, **shuffled} for size in (*sizes, None) if size != count or size == 1]


def _cures(settings: Settings) -> list[Overrides]:
    """Race a network that is large enough to overfit against one cure at a time."""
    hidden = settings.hidden if min(settings.hidden, default=0) >= 16 else (32, 32)
    plain = {"hidden": hidden, "l1": 0.0, "l2": 0.0, "dropout": 0.0}
    return [plain, {**plain, "l2": 0.01}, {**plain, "dropout": 0.5}, {**plain, "hidden": (4,)}]
