"""The races that `v` offers. Each is fitted to the data and the settings, so that it is fair."""

import math
from dataclasses import replace

from tui_nn.data.dataset import Dataset
from tui_nn.nn.weights import SCHEMES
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
        "optimizers": _optimizers(settings),
        "learning rates": [{"lr": rate} for rate in rates],
        "activations": [{"activation": name} for name in ("relu", "tanh", "sigmoid", "linear")],
        "widths": [{"hidden": (width,) * depth} for width in (2, 4, 16, 64)],
        "deep or wide": [{"hidden": hidden, **drawn} for hidden in _shapes(settings, data)],
        "batch sizes": [{**lane, **unstuck} for lane in _batches(settings, data)],
        CURES: [{**lane, **drawn} for lane in _cures(settings)],
        "seeds": [{"seed": (settings.seed + n) % 2**32, **drawn} for n in range(4)],
    }


def _optimizers(settings: Settings) -> list[Overrides]:
    """Each gets a rate that suits it."""
    optimizers = [("adamw", 0.01), ("momentum", 0.1), ("sgd", 0.1), ("sgd", 1.0)]
    if (settings.batch or math.inf) < 8:  # the gradient of a few points is too rough for such rates
        optimizers = [("adamw", 0.01), ("momentum", 0.02), ("sgd", 0.02), ("sgd", 0.1)]
    return [{"optimizer": name, "lr": rate} for name, rate in optimizers]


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
