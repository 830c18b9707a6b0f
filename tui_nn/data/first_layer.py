"""The second part of the recipe, from a dataset's rows to the inputs of a network's first layer."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from tui_nn.arrays import Floats, Ints
from tui_nn.data.dataset import Dataset, cached_until_edit
from tui_nn.data.derived import CYCLES, Bins, Calendar
from tui_nn.data.inputs import (
    CLIP,
    MOST_BINS,
    Clip,
    Features,
    Input,
    Standardize,
    Step,
    apply_steps,
)


class FirstLayer(NamedTuple):
    """The steps to take, and what they give. A wide row's own numbers come first."""

    steps: tuple[Step, ...]
    names: tuple[str, ...]
    origins: Ints  # for each input, the number of the row that it comes from


@cached_until_edit(8)
def means_and_deviations(data: Dataset) -> Floats:
    return np.array(data.spreads).T[2:].copy()


@cached_until_edit(16)
def from_features(data: Dataset, standardize: bool, features: tuple[str, ...]) -> FirstLayer:
    scaling: list[Step] = [Standardize(*means_and_deviations(data))] if standardize else []
    steps = *scaling, Features(features, variables=("x", "y")[: data.width])
    return FirstLayer(steps, features, np.zeros(0, np.int64))


@cached_until_edit(16)
def from_wide_rows(data: Dataset, standardize: bool, calendar: bool, bins: int) -> FirstLayer:
    names, origins = list(data.columns), list(range(data.width))
    means, deviations = means_and_deviations(data)
    quantiles, counts = np.zeros((MOST_BINS + 1, data.width)), [bins] * data.width
    steps: list[Step] = []
    columns = _with_quantiles(data) if calendar or bins else ()
    for column, span in zip(columns, data.inputs.spans, strict=False):
        if column.date_format is None:  # bins of a date itself would learn single days by heart
            quantiles[:, span.start] = column.quantiles or 0
        if column.date_format is None or not calendar:
            continue
        steps.append(step := Calendar.fit(span.start, column))
        for name in step.cycles:
            evenly = np.linspace(0, CYCLES[name].last, MOST_BINS + 1)
            quantiles = np.column_stack([quantiles, evenly])
            means, deviations = np.append(means, evenly.mean()), np.append(deviations, evenly.std())
            names.append(f"{column.name} {name}")
            origins.append(span.start)
            counts.append(bins * CYCLES[name].detail)
    scaling: list[Step] = [Standardize(means, deviations), Clip(CLIP)] if standardize else []
    steps += scaling
    if bins and len((binning := Bins.fit(apply_steps(scaling, quantiles), counts)).places):
        steps.append(binning)
        numbered: Counter[int] = Counter()
        for place in binning.places.tolist():
            numbered[place] += 1
            names.append(f"{names[place]} bin {numbered[place]}")
            origins.append(origins[place])
    return FirstLayer(tuple(steps), tuple(names), np.array(origins))


def _with_quantiles(data: Dataset) -> tuple[Input, ...]:
    """Return the columns. Those of a run that was saved without quantiles get them here."""
    if any(column.quantiles for column in data.inputs.columns):
        return data.inputs.columns
    return data.inputs.fitted(data.table_values[~data.test]).columns
