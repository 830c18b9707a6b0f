"""A gap is the same gap in a file, in a frame, and in a point given to `predict`."""

import runpy
from pathlib import Path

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
        ("c", "inf", "inf"),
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


@pytest.mark.parametrize("missing", [None, "none", "Unk,{é'},-999"])
def test_the_command_python_and_the_exported_script_agree_on_every_marker(missing, tui_nn):
    table(None, "job").to_csv("table.csv", index=False)
    run = trained("table.csv", **({"missing": missing} if missing else {}))
    run.save("run.json")
    run.export("model.py")
    script = runpy.run_path("model.py")["probabilities"]
    words = [None, "?", "NA", "#DIV/0!", "None", "-", "unk", "{é'}", "-999", -999.0]
    numbers = [None, "-999", -999, -999.0] + ["-", ".", "#N/A"] * (missing is None)
    for row in [(1, 1, 1, word) for word in words] + [(1, 1, n, "cook") for n in numbers]:
        cells = ["" if cell is None else str(cell).removesuffix(".0") for cell in row]
        Path("new.csv").write_text(f"a,b,c,job\n1,1,1,cook\n{','.join(cells)}\n", "utf-8")
        expected = float(tui_nn("predict", "run.json", "new.csv")[1].split(",")[-1])
        assert run.probabilities([row])[0, 1] == pytest.approx(expected, abs=1e-4), row
        assert script(*row)[1] == pytest.approx(expected, abs=1e-4), row


def test_a_listed_code_is_a_gap_though_training_had_none_of_it():
    run = trained(table(None), missing="-999")
    code, gap = run.features([(1, 1, -999.0, "cook"), (1, 1, None, "cook")])
    assert code.tolist() == gap.tolist()
    as_floats = pd.DataFrame({"a": [1], "b": [1], "c": [-999.0], "job": ["cook"]})
    assert run.features(as_floats)[0].tolist() == gap.tolist()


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


@pytest.mark.parametrize("as_text", ["a", "c", "ac"])
def test_a_table_keeps_to_its_code_in_columns_of_text_too(as_text):
    frame = table(-999.0)
    frame.loc[1, "a"] = -999
    run = trained(frame.astype(dict.fromkeys(as_text, str)), inputs=list("abc"))
    assert np.nanmin([*run.training_points[0], *run.test_points[0]]) > -5


def test_a_code_in_a_target_kept_as_text_skips_its_row():
    run = trained(table(-999.0).astype({"c": str}), inputs=["a", "b"], label="c", loss="squared")
    targets = np.append(run.training_points[1], run.test_points[1])
    assert len(targets) == 120
    assert targets.min() > -5


def test_a_code_in_a_coordinate_is_refused_as_text_too():
    run = trained(table(-999), x="a", y="c")
    with pytest.raises(UserError, match='"-999" under c is none'):
        run.predict([("1", "-999")])
    run.export("model.py")
    predict = runpy.run_path("model.py")["predict"]
    assert predict(1, 1) == run.predict([(1, 1)])[0]
    with pytest.raises(ValueError, match="is a gap"):
        predict(1, -999)
