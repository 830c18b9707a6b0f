"""A grid search against scikit-learn's, as whole commands, and how often races tie."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks.common import report, timed
from tests.support.pty_terminal import TUI_NN
from tests.support.simulated_races import finished, simulated
from tui_nn.features.races.comparison import Comparison
from tui_nn.features.races.race import Race

# Both read the file, hold out a fifth, standardize, search 9 lanes on 5 folds, refit and test.
PEER = """
import sys, time, warnings
import pandas as pd
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
path, epochs, batch = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
X = pd.read_csv(path)
y = X.pop("label")
X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
network = MLPClassifier(batch_size=batch, max_iter=epochs, n_iter_no_change=epochs, random_state=0)
grid = {
    "mlpclassifier__learning_rate_init": [0.001, 0.01, 0.1],
    "mlpclassifier__hidden_layer_sizes": [(8,), (32,), (32, 32)],
}
search = GridSearchCV(make_pipeline(StandardScaler(), network), grid, cv=5, n_jobs=-1)
started = time.perf_counter()
print(search.fit(X, y).score(X_test, y_test), time.perf_counter() - started)
"""
OURS = "--try lr=0.001/0.01/0.1 --try hidden=8/32/32,32 --activation relu --optimizer adam --json"
TABLES = {  # with their epochs and batch sizes
    "400 x 2": (datasets.make_moons(400, noise=0.3, random_state=0), 500, 400),
    "digits": (datasets.load_digits(return_X_y=True), 100, 256),
    "20,000 x 20": (datasets.make_classification(20_000, 20, random_state=0), 30, 256),
}
SIMULATIONS = 1000


def search(name: str, path: Path, epochs: int, batch: int) -> None:
    flags = [*OURS.split(), "--epochs", str(epochs), "--batch", str(batch)]
    command = [*TUI_NN, "race", str(path), *flags]
    ours, output = min(timed([*command, "--l2", "0.0001"]) for _ in range(3))
    peer = [sys.executable, "-c", PEER, str(path), str(epochs), str(batch)]
    theirs, their_output = min(timed(peer) for _ in range(3))
    score, fitting = map(float, their_output.split())
    figure = (
        f"{theirs / ours:.1f}x ({ours:.1f} s against {theirs:.1f}, of which {fitting:.1f} to fit); "
        f"test {json.loads(output)['test_accuracy']:.3f} against {score:.3f}"
    )
    report(f"Grid search, {name}", figure, "2x", theirs >= 2 * ours)
    speed = theirs / min(timed(command) for _ in range(3))[0]
    report("  choosing the penalties as well", f"{speed:.1f}x", "2x", speed >= 2)


def ties() -> None:
    for name, weight in ("Equal lanes", 1), ("A real gap", 3):
        cases = [simulated(seed, weight) for seed in range(SIMULATIONS)]
        for kind, make in {
            "one race": Race,
            "10 repeats": lambda *case: Comparison(*case, repeats=10),
            "5 folds": Comparison,
        }.items():
            share = np.mean([finished(make(*case)).leader is None for case in cases])
            report(f"{name}, {kind}", f"{share:.1%} ties")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, ((rows, labels), epochs, batch) in TABLES.items():
            path = Path(folder, "table.csv")
            pd.DataFrame(rows).add_prefix("c").assign(label=labels).to_csv(path, index=False)
            search(name, path, epochs, batch)
    ties()


if __name__ == "__main__":
    main()
