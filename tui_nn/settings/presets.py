"""A preset is a dataset with settings that suit it."""

import math
from dataclasses import dataclass, replace

from tui_nn.data import generators
from tui_nn.data.dataset import Dataset
from tui_nn.settings.parsers import PRESET_WEIGHTS
from tui_nn.settings.settings import Settings, losses_for


@dataclass(frozen=True)
class Preset:
    """A named dataset, and the settings that it opens with."""

    name: str
    summary: str
    shape: generators.Shape | generators.Signal | None  # None: the points are in datasets/
    settings: Settings
    logged_epochs: tuple[int, ...] = ()  # the rows that `train` prints


TABLE_STEPS, TABLE_BATCH = 800, 256
_AS_IS = Settings(test_fraction=0.0, standardize=False)

# fmt: off
PRESETS = {preset.name: preset for preset in (
    Preset("xor", "Four clusters that no line can split", None,
           replace(_AS_IS, hidden=(4,), loss="tanh-squared", init=PRESET_WEIGHTS,
                   optimizer="sgd", lr=0.1, batch=1, shuffle=False, epochs=150),
           (0, 30, 60, 90, 120, 150)),
    Preset("moons", "Two interlocking arcs", generators.MOONS,
           replace(_AS_IS, hidden=(32,), activation="relu", init="he", lr=0.01, noise=0.1),
           (0, 5, 20, 50, 100, 200, 500)),
    Preset("circles", "A disc inside a ring", generators.CIRCLES,
           Settings(hidden=(8,), noise=0.08, epochs=300)),
    Preset("blobs", "Four clouds, four classes", generators.BLOBS,
           Settings(hidden=(8,), noise=0.3, lr=0.01, epochs=300)),
    Preset("quadrants", "A dense, noisy XOR", generators.QUADRANTS,
           Settings(hidden=(8,), noise=0.05, epochs=300)),
    Preset("spirals", "Two arms, wound together", generators.SPIRALS,
           Settings(noise=0.02, points=500)),
    Preset("spirals3", "Three arms, three classes", generators.SPIRALS3,
           Settings(noise=0.02, points=600)),
    Preset("checkerboard", "Sixteen squares", generators.CHECKERBOARD,
           Settings(points=800, epochs=600)),
    Preset("plane", "Regression: an even slope", generators.PLANE,
           Settings(hidden=(4,), loss="squared", noise=0.05, points=200, lr=0.01, epochs=200)),
    Preset("bumps", "Regression: hills and hollows", generators.BUMPS,
           Settings(loss="squared", noise=0.02, epochs=600)),
    Preset("penguins", "Real data: three species, by their bills", None,
           Settings(l2=0.001, test_fraction=0.3)),
    Preset("overfit", "Few noisy points and too large a network", generators.MOONS,
           replace(_AS_IS, hidden=(32, 32), activation="relu", init="he", optimizer="adam",
                   lr=0.01, epochs=1500, points=1150, noise=0.45, test_fraction=0.87)),
    Preset("wave", "One input: watch a curve bend to fit", generators.WAVE,
           Settings(hidden=(6,), activation="relu", features=("x",), loss="squared",
                    optimizer="adam", lr=0.02, epochs=3000, points=160, noise=0.35,
                    test_fraction=0.9)),
    Preset("gaussians", "Two clouds that one line splits", generators.GAUSSIANS,
           Settings(hidden=(), noise=0.4, epochs=200)),
    Preset("wine", "Real data: three wines, in 13 columns", None,
           Settings(hidden=(8,), init="xavier", lr=0.003, l2=0.01, epochs=300, test_fraction=0.3)),
)}
# fmt: on

# The empty plane of `tui-nn new`. It is not among the presets, since it has nothing to train on.
BLANK = Preset("new", "An empty plane to draw on", None, replace(_AS_IS, epochs=600))


def rough_penalty(data: Dataset) -> float:
    """The fewer the points, the easier they are to memorise, so the larger the L2."""
    return float(f"{min(0.5 / len(data), 0.005) / max(len(data.classes) - 1, 1):.1g}")


def _settings_for_many_inputs(data: Dataset) -> Settings:
    """Take about the same number of steps on any table, but go through a long one several times."""
    batches = math.ceil(0.8 * len(data) / TABLE_BATCH)  # in an epoch, with the usual split
    epochs = max(math.ceil(TABLE_STEPS / batches), 10)
    return Settings(
        hidden=(32, 32) if len(data.classes) <= 5 else (64, 32), activation="relu", init="he",
        loss=losses_for(data)[0], optimizer="adam", lr=0.01, l2=rough_penalty(data),
        batch=TABLE_BATCH, epochs=epochs, schedule="cosine", schedule_epochs=epochs,
    )  # fmt: skip


def settings_for_file(data: Dataset) -> Settings:
    """Defaults that learn most files well, in seconds, whatever their size."""
    if not data.inputs.takes_features:
        return _settings_for_many_inputs(data)
    width = 16 if len(data.classes) <= 5 else 32
    settings = Settings(hidden=(width, width), loss=losses_for(data)[0], l2=rough_penalty(data))
    if data.is_regression and len(data) < 100:  # one layer suffers less from too weak a penalty
        settings = replace(settings, hidden=(width,))
    settings = replace(settings, features=settings.features[: data.width])
    if len(data) <= 2500:
        return settings
    # Small batches take many steps an epoch, so fewer epochs and a gentler rate will do.
    return replace(settings, batch=256, lr=0.005, epochs=max(10, 1_000_000 // len(data)))
