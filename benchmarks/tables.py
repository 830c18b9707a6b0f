"""Opening a table: from a file or arrays to points that are split and ready to train."""

import io
import statistics
import tempfile
import time
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.common import report
from tui_nn import api
from tui_nn.tables.layout.files import read_file
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.types.kinds import read_types


def medians(*calls) -> list[float]:
    """Time the calls in turn, so that a busy moment falls on all of them."""
    times = []
    for _ in range(15):
        for call in calls:
            started = time.perf_counter()
            call()
            times.append(time.perf_counter() - started)
    return [statistics.median(times[at :: len(calls)]) for at in range(len(calls))]


def frames(rows: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, rows))
    plain = pd.DataFrame({"x": x, "y": y, "label": (x * y > 0).astype(int)})
    words = plain.round(3).assign(label=np.where(x * y > 0, "cat", "dog"))
    wide = words.assign(**{f"c{n}": random.normal(size=rows).round(4) for n in range(20)})
    gaps = words.assign(x=words["x"].mask(random.random(rows) < 0.05))
    return {"every digit": plain, "words": words, "gaps": gaps, "23 columns": wide}


def typed_columns(path: Path) -> object:
    return read_types(read_file(path, ReadOptions()), ReadOptions())


def files(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in frames(rows).items():
            frame.to_csv(path := Path(folder, "table.csv"), index=False)
            peer, read, whole = medians(
                partial(pd.read_csv, path),
                partial(typed_columns, path),
                partial(api.train, path, epochs=0),
            )
            report(
                f"{rows:,} rows, {name}",
                f"typed columns {read / peer:.1f}×, api.train {whole / peer:.1f}× "
                f"({whole * 1000:.0f} ms) the time of pandas.read_csv",
            )


def arrays(rows: int) -> None:
    frame = frames(rows)["every digit"]
    X, y = frame[["x", "y"]].to_numpy(), frame["label"].to_numpy()
    peer, whole = medians(
        partial(train_test_split, X, y, test_size=0.2, stratify=y),
        partial(api.train, (X, y), epochs=0),
    )
    figure = f"api.train {whole / peer:.1f}× ({whole * 1000:.0f} ms) the time of train_test_split"
    report(f"Two arrays of {rows:,} rows", figure)


if __name__ == "__main__":
    with redirect_stderr(io.StringIO()):  # each call says which rows it skipped
        for rows in (2000, 200_000):
            files(rows)
            arrays(rows)
