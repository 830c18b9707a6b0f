"""`tui-nn predict` and the SVG export on long tables, each as a whole command.

Give the path of another build's `tui-nn` to compare with it too.
"""

import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from sklearn.neural_network import MLPClassifier

from benchmarks.common import report
from benchmarks.tables import frames, medians
from tests.support.pty_terminal import TUI_NN

ROWS = 200_000
PEER = """
import pickle, sys
import pandas as pd
model, table = pickle.load(open("peer.pickle", "rb")), pd.read_csv("table.csv")
inputs = table[model.feature_names_in_]
table["prediction"] = model.predict(inputs)
table[[f"p({name})" for name in model.classes_]] = model.predict_proba(inputs)
table.to_csv(sys.stdout, index=False)
"""


def measure(name: str, builds: list[list[str]], folder: Path) -> None:
    def run(*command: str) -> None:
        with (folder / "output").open("wb") as output:
            subprocess.run(command, cwd=folder, stdout=output, stderr=output, check=True)

    frame = frames(ROWS)[name]
    frame.to_csv(folder / "table.csv", index=False)
    peer = MLPClassifier((16, 16), "tanh", random_state=0)
    peer.partial_fit(frame[["x", "y"]], frame["label"], classes=frame["label"].unique())
    (folder / "peer.pickle").write_bytes(pickle.dumps(peer))

    calls = [partial(run, sys.executable, "-c", PEER)]
    for at, build in enumerate(builds):
        saved = f"run{at}.json"
        run(*build, "train", "table.csv", "--epochs=2", "--batch=256", "--l2=0", "--save", saved)
        calls.append(partial(run, *build, "predict", saved, "table.csv"))
        calls.append(partial(run, *build, "export", saved, f"plane{at}.svg"))
    pandas, predict, picture, *others = medians(*calls)

    figure = f"{predict:.2f} s, {predict / pandas:.2f}× the time of pandas and scikit-learn"
    report(f"predict, {ROWS:,} rows, {name}", figure)
    megabytes = (folder / "plane0.svg").stat().st_size / 1e6
    report(f"SVG, {ROWS:,} rows, {name}", f"{picture:.2f} s, {megabytes:.1f} MB")
    for work, ours, theirs in zip(("predict", "SVG"), (predict, picture), others, strict=False):
        report(f"  {work}, against the other build", f"{ours / theirs:.2f}× of {theirs:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure("words", [TUI_NN, *([path] for path in sys.argv[1:2])], Path(folder))
