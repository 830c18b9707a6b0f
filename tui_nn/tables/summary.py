"""The sentence that says how a table was read."""

from collections.abc import Sequence

import numpy as np

from tui_nn.arrays import Ints
from tui_nn.data.dataset import Dataset
from tui_nn.tables import gaps
from tui_nn.tables.fields import survey
from tui_nn.tables.spellings import quoted
from tui_nn.tables.suggestions import giveaways
from tui_nn.tables.table import Table
from tui_nn.text import count, listing


def on_copies(dataset: Dataset, originals: Ints) -> str:
    if np.array_equal(originals, np.arange(len(dataset))):
        return ""
    is_trained_on = np.bincount(originals[~dataset.test], minlength=len(dataset)) > 0
    if shared := is_trained_on[originals[dataset.test]].sum():
        return f"{shared} of its test points have the same inputs as a training point"
    is_copy = (originals != np.arange(len(dataset))) & (dataset.labels[originals] == dataset.labels)
    if 20 * is_copy.sum() < len(dataset) + 60 or not dataset.test.any():
        return ""
    return f"{is_copy.sum()} are copies, each kept on its original's side of the split"


def on_set_aside(reasons: dict[str, str]) -> list[str]:
    by_reason = {
        why: [name for name in reasons if reasons[name] == why] for why in reasons.values()
    }
    parts = [f"{_some(them, 6)} ({why})" for why, them in by_reason.items()]
    return [f"set aside {', '.join(parts)}"] if parts else []


def _some(words: Sequence[str], most: int) -> str:
    return listing(
        words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"],
        "and",
    )


def summarize(table: Table, dataset: Dataset, remarks: list[str]) -> str:
    inputs, label = dataset.inputs, dataset.label
    job, source = "value" if dataset.is_regression else "class", _some(inputs.names, 25)
    last = []
    if len(inputs.names) > 2 and len(source) > 90:  # a long list would push the rest out of sight
        source, last = f"{len(inputs.names)} columns", [f"the inputs are {source}"]
    elif len(inputs.names) > 2:
        source = f"{len(inputs.names)} columns ({source})"
    parts = [f"Read {count(len(dataset), 'point')} from {source}, with {label} as the {job}"]
    if telling := giveaways(dataset):
        verb = "gives" if len(telling) == 1 else "each give"
        parts.append(f"{_some(telling, 6)} {verb} the label away (--ignore leaves a column out)")
    if inputs.projection:
        parts.append(f"PC1 and PC2 keep {inputs.projection.variance_kept:.0%} of the variance")
    for column in inputs.columns:
        if column.words and not inputs.is_wide:
            parts.append(f"in {column.name}, {column.words[0]} is 0 and {column.words[1]} is 1")
    total_line = survey(table).total_line
    if total_line:
        parts.append(f"passed over the totals on line {total_line}")
    parts += remarks
    if dataset.classes and len(dataset) >= 10:  # often a misspelt label
        sizes = np.bincount(dataset.class_indices)
        if sizes.min() == 1:
            parts.append(f"{quoted(dataset.classes[sizes.argmin()])} has only one point")
    return "; ".join(filter(None, [*parts, *table.notes, *last])) + "."


def needs_telling(summary: str) -> bool:
    """Where something was left out on a guess, or a score may be hollow, silence will not do."""
    return any(words in summary for words in (gaps.HOW_TO_CHANGE, "; set aside ", "the label away"))
