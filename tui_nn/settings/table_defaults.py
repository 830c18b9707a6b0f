"""The settings that a table opens with. They learn most files well, in seconds, at any size."""

import math
from dataclasses import replace

from tui_nn.data.dataset import MAX_NUMBERS, Dataset
from tui_nn.settings.settings import Settings, losses_for

SMALL_BATCH, LARGE_BATCH = 128, 256
USUAL_EPOCHS, FEWEST_STEPS, MOST_STEPS = 30, 400, 12_000
USUAL_BINS, FEWEST_BINS, MOST_BINS_IN_ALL = 8, 4, 200
MANY_PARAMETERS, MANY_INPUTS = 10_000, 1_500_000  # the inputs are those of all the rows

# One layer shows whole in the network view. A small start keeps noise out of its units' pictures.
FOR_PICTURES = Settings(
    hidden=(64,), activation="relu", init="he", init_scale=0.1, optimizer="adam", lr=0.01,
    l2=0.0003, schedule="cosine",
)  # fmt: skip


def settings_for_file(data: Dataset) -> Settings:
    settings = _for_few_inputs(data) if data.inputs.takes_features else _for_many_inputs(data)
    return replace(
        settings, loss=losses_for(data)[0], l2=rough_penalty(data), floor=data.is_regression,
        float32=is_large(settings, data),
    )  # fmt: skip


def is_large(settings: Settings, data: Dataset) -> bool:
    """Say whether matrix products set the time, so that float32 pays."""
    network = settings.network(data)
    return network.parameter_count >= MANY_PARAMETERS or len(data) * network.sizes[0] >= MANY_INPUTS


def rough_penalty(data: Dataset) -> float:
    """The fewer the points, the easier they are to memorise, so the larger the L2."""
    return float(f"{min(0.5 / max(len(data), 1), 0.005) / max(len(data.classes) - 1, 1):.1g}")


def _for_few_inputs(data: Dataset) -> Settings:
    width = 16 if len(data.classes) <= 5 else 32
    is_fragile = data.is_regression and len(data) < 100  # one layer overfits so few values less
    settings = Settings(
        hidden=(width,) if is_fragile else (width, width), features=Settings.features[: data.width]
    )
    if len(data) <= 2500:
        return settings
    # Small batches take many steps an epoch, so fewer epochs and a gentler rate will do.
    return replace(settings, batch=LARGE_BATCH, lr=0.005, epochs=max(10, 1_000_000 // len(data)))


def _usual_bins(data: Dataset) -> int:
    """Many columns get fewer bins each, or none, since every bin takes time and memory."""
    columns = sum(column.words is None for column in data.inputs.columns)
    room = min(MOST_BINS_IN_ALL, MAX_NUMBERS // (2 * len(data)) - data.width)
    bins = min(USUAL_BINS, room // columns) if columns else 0
    return bins if bins >= FEWEST_BINS else 0


def _for_many_inputs(data: Dataset) -> Settings:
    """A short table gets more epochs than usual, and a very long one fewer."""
    batch = SMALL_BATCH if len(data) <= 25_000 else LARGE_BATCH
    batches = math.ceil(0.8 * len(data) / batch)  # in an epoch, with the usual split
    epochs = math.ceil(min(max(USUAL_EPOCHS * batches, FEWEST_STEPS), MOST_STEPS) / batches)
    if data.inputs.image:
        return replace(FOR_PICTURES, batch=batch, epochs=epochs, schedule_epochs=epochs)
    return Settings(
        hidden=(32, 32) if len(data.classes) <= 5 else (64, 32), activation="relu", init="he",
        bins=_usual_bins(data), calendar=data.inputs.has_calendar,
        optimizer="adam", lr=0.01, batch=batch, epochs=epochs,
        schedule="cosine", schedule_epochs=epochs,
    )  # fmt: skip
