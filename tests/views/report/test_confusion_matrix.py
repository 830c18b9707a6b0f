"""The confusion matrix shows what accuracy hides."""

import re

import numpy as np
import pytest

from tests.support.helpers import app, clusters, write_points
from tests.support.oracle import Oracle
from tests.support.pictures import MARKS, oracle_of


def test_the_confusion_matrix_has_true_rows_and_predicted_columns():
    with app("blobs", "--paused") as ui:
        ui.press("i")
        assert "true ↓  predicted →" in ui.text
        oracle = oracle_of(ui)
        for rows in (oracle.training, ~oracle.training):
            counts = np.zeros((4, 4), dtype=int)
            np.add.at(
                counts, (oracle.labels[rows].astype(int), oracle.predict(oracle.rows[rows])), 1
            )
            shown = re.findall(rf"[{MARKS}] \d((?: +[\d·]+){{4}}) ", ui.text)
            assert [[int(n) for n in row.replace("·", "0").split()] for row in shown] == (
                counts.tolist()
            )
            ui.press("T")


def check_shares(ui, of_test):
    oracle = Oracle(ui.run.model)
    rows = oracle.training != of_test
    true, said = oracle.labels[rows].astype(int), oracle.predict(oracle.rows[rows])
    shown = re.findall(r"[\d·] +(\d+%|-) +(\d+%|-) *$", ui.text, re.MULTILINE)
    assert len(shown) == len(ui.run.data.classes)
    for k, texts in enumerate(shown):
        for text, hits in zip(texts, (said[true == k] == k, true[said == k] == k), strict=True):
            if len(hits):
                assert float(text[:-1]) == pytest.approx(100 * hits.mean(), abs=1)
            else:
                assert text == "-"
    assert f"scores {np.bincount(true).max()}/{len(true)}" in ui.text


def test_recall_and_precision_of_a_rare_class():
    with app("gaussians", "--balance", 0.05, "--noise", 1.2) as ui:
        ui.see("done")
        ui.press("i")
        check_shares(ui, of_test=False)
        ui.press("T")
        check_shares(ui, of_test=True)


@pytest.mark.parametrize("count", [7, 12, 18, 20])
def test_they_fit_with_many_classes(tmp_path, count):
    path = write_points(tmp_path / "many.csv", clusters([f"kind {k}" for k in range(count)]))
    with app(path, "--l2", 0, "--epochs", 10) as ui:
        ui.see("done")
        ui.press("i")
        check_shares(ui, of_test=False)
