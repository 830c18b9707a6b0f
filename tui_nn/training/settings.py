"""Everything about an experiment except its points, as one frozen value."""

from dataclasses import dataclass

from tui_nn.data.points import Dataset
from tui_nn.errors import UserError
from tui_nn.nn.network import Network

PRESET_WEIGHTS = "preset"  # the `init` of a preset that brings its own starting weights


@dataclass(frozen=True)
class Settings:
    """`options.py` says what each field means and which values it takes."""

    hidden: tuple[int, ...] = (16, 16)
    activation: str = "tanh"
    features: tuple[str, ...] = ("x", "y")
    loss: str = "cross-entropy"
    init: str = "spread"
    seed: int = 0

    engine: str = "numpy"
    optimizer: str = "adamw"
    lr: float = 0.02
    batch: int | None = None  # None is all the training points
    shuffle: bool = True
    epochs: int = 500
    weight_decay: float = 0.01
    l1: float = 0.0
    l2: float = 0.0

    points: int = 400
    noise: float = 0.0
    test_fraction: float = 0.2
    data_seed: int = 0
    standardize: bool = True

    def network(self, data: Dataset) -> Network:
        outputs = len(data.classes) if self.loss == "cross-entropy" else 1
        return Network((len(self.features), *self.hidden, outputs), self.activation, self.loss)

    def check_against(self, data: Dataset) -> None:
        if self.loss in losses_for(data):
            return
        if data.is_regression:
            raise UserError(f"{data.name} holds values, not classes, so the loss must be squared.")
        raise UserError(
            f"The {self.loss} loss does not suit the {len(data.classes)} classes of {data.name}; "
            "use cross-entropy."
        )


def losses_for(data: Dataset) -> tuple[str, ...]:
    """The losses that can learn this dataset, the usual one first."""
    if data.is_regression:
        return ("squared",)
    if len(data.classes) == 2:
        return ("cross-entropy", "tanh-squared", "hinge")
    return ("cross-entropy",)
