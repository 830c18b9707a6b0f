"""A gap is the same gap in a file, in a frame, and in a point given to `predict`."""

import runpy

import numpy as np
import pandas as pd
import pytest

from tui_nn import api
from tui_nn.errors import UserError


def table(gap, column="c"):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(150, 3)).round(3), columns=list("abc"))
    frame["job"] = random.choice(["cook", "nurse", "clerk"], 150)
    frame["label"] = np.where(frame.a + frame.c > 0, "u", "v")
    frame[column] = [gap if at % 5 == 0 else cell for at, cell in enumerate(frame[column])]
    return frame


def trained(data, **options):
    return api.train(data, epochs=5, l2=0, **options)


@pytest.mark.parametrize(
    ("column", "gap", "missing"),
    [
        ("c", "-", None),
        ("c", ".", None),
        ("c", "None", None),
        ("c", "-999", None),
        ("c", "unk", "unk"),
        ("job", "?", None),
        ("job", "unk", "unk"),
    ],
)
def test_what_marked_a_gap_in_the_file_marks_one_in_a_point(column, gap, missing):
    table(gap, column).to_csv("table.csv", index=False)
    trained("table.csv", **({"missing": missing} if missing else {})).save("run.json")
    run = api.load("run.json")
    as_text = pd.read_csv("table.csv", dtype=str, keep_default_na=False)
    expected = run.features(table(None, column))
    assert run.features(as_text).tolist() == expected.tolist()
    assert run.features(as_text.iloc[0]).tolist() == expected[:1].tolist()


@pytest.mark.parametrize(("gap", "options"), [("#N/A", {}), ("Unk", {"missing": "Unk,{é'}"})])
def test_the_exported_script_knows_the_markers_too(gap, options):
    table(gap, "job").to_csv("table.csv", index=False)
    run = trained("table.csv", **options)
    run.export("model.py")
    answer = runpy.run_path("model.py")["probabilities"](1, 1, gap, gap)
    assert answer == pytest.approx(run.probabilities([(1, 1, None, None)])[0])


def test_a_marker_that_was_learnt_as_a_word_stays_a_word():
    run = trained(table("NA", "job"))
    word, gap = run.features([(1, 1, 1, "NA"), (1, 1, 1, None)])
    assert word.tolist() != gap.tolist()


@pytest.mark.parametrize("options", [{}, {"missing": "-999"}])
def test_a_code_among_numbers_kept_as_text_is_a_gap_in_training(options, capsys):
    as_text = table(-999.0).astype({"c": str})
    run = trained(as_text, inputs=list("abc"), **options)
    assert '"-999.0" under c' in capsys.readouterr().err
    clean = trained(table(None), inputs=list("abc"))
    assert run.probabilities(as_text).tolist() == clean.probabilities(table(None)).tolist()


def test_a_code_in_a_target_kept_as_text_skips_its_row():
    run = trained(table(-999.0).astype({"c": str}), inputs=["a", "b"], label="c", loss="squared")
    targets = np.append(run.training_points[1], run.test_points[1])
    assert len(targets) == 120
    assert targets.min() > -5


def test_a_code_in_a_coordinate_is_refused_as_text_too():
    run = trained(table(-999), x="a", y="c")
    with pytest.raises(UserError, match="was a gap in training"):
        run.predict([("1", "-999")])
