"""New rows take the way of training rows, through the command, Python and every export."""

import csv
import io
import json
import runpy
from contextlib import redirect_stderr
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pyarrow as pa
import pytest

from tests.support.helpers import ROOT
from tests.support.table_files import laid_out, read
from tui_nn import api
from tui_nn.errors import UserError

AWKWARD = ROOT / "tests/samples/awkward"
WORDS = ["None", "NA", "#a", "1.0", "1", "word", "True", "-", "=1", "a,b", "é", "3"]
QUICK = {"epochs": 3, "l2": 0, "label": "label"}


def random_columns(seed, rows=80):
    """Each column has gaps, and the words include the column's own name."""
    random = np.random.default_rng(seed)
    words = random.choice(WORDS, 4, replace=False).tolist()
    makers = {
        "word": lambda: str(random.choice([*words, "plain", "other"])),
        "code": lambda: int(random.integers(1, 5)),
        "flag": lambda: bool(random.integers(2)),
        "day": lambda: date(2024, 1, 1) + timedelta(int(random.integers(400))),
        "clock": lambda: f"{random.integers(24)}:{random.integers(60):02}",
        "power": lambda: f"{random.integers(50, 300)} bhp",
        "size": lambda: float(random.normal()),
    }
    names = ["word", *random.permutation(list(makers)[1:])[: random.integers(2, 7)].tolist()]
    columns = {
        name: [None if random.random() < 0.08 else makers[name]() for _ in range(rows)]
        for name in random.permutation(names).tolist()
    }
    return columns | {"label": random.choice(["no", "yes"], rows).tolist()}


def write_csv(path, columns):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def onnx_answers(run, inputs):
    """Give the model what its metadata says that it takes."""
    run.export("model.onnx", float64=True)
    session = onnxruntime.InferenceSession("model.onnx")
    meta = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}

    def number(name, cell):
        if name in meta["words"] and cell is not None and str(cell) in meta["words"][name]:
            return meta["words"][name].index(str(cell))
        if cell is None or cell == "NA":
            return np.nan
        if name in meta["words"]:  # the table had this word under another spelling
            return meta["words"][name].index({"1": "1.0", "1.0": "1"}[cell])
        if name in meta["dates"]:
            return (cell - date(1970, 1, 1)).days
        if name in meta["times"]:
            return int(cell[:-3]) + int(cell[-2:]) / 60
        return float(str(cell).removesuffix(" bhp"))

    points = [[number(name, cell) for cell in inputs[name]] for name in meta["inputs"]]
    return session.run(None, {"points": np.array(points).T})[0]


@pytest.mark.parametrize("source", ["file", "frame"])
@pytest.mark.parametrize("seed", range(12))
def test_every_form_of_the_same_rows_gets_the_same_answers(seed, source, tui_nn):
    columns = random_columns(seed)
    write_csv("table.csv", columns)
    codes = ["code"] if "code" in columns else None
    api.train("table.csv" if source == "file" else columns, categories=codes, **QUICK).save(
        "r.json"
    )
    run = api.load("r.json")
    data = run._saved.run.data
    expected = run._saved.run.model.probabilities(data.rows).T
    inputs = {name: cells for name, cells in columns.items() if name != "label"}
    assert data.inputs.names == tuple(inputs)

    rows = list(zip(*inputs.values(), strict=True))
    frame = pd.DataFrame(inputs)  # which makes 3.0 of the code 3, since it has gaps
    forms = [inputs, frame, frame.to_numpy(), rows, frame.to_dict("records"), pa.table(inputs)]
    forms.append(pd.read_csv("table.csv", dtype=str, keep_default_na=False))
    if "flag" in frame:
        forms.append(frame.astype({"flag": float}))
    for form in forms:
        np.testing.assert_allclose(run.probabilities(form), expected, atol=1e-12)

    frame.to_csv("frame.csv", index=False)
    frame.to_json("frame.json", orient="records", date_format="iso", double_precision=15)
    frame.to_parquet("frame.parquet")
    for name in "table.csv", "frame.csv", "frame.json", "frame.parquet":
        printed = list(csv.DictReader(io.StringIO(tui_nn("predict", "r.json", name)[1])))
        assert [float(row["p(yes)"]) for row in printed] == pytest.approx(expected[:, 1]), name

    run.export("model.py")
    script = runpy.run_path("model.py")["probabilities"]
    texts = [row[:-1] for row in csv.reader(Path("table.csv").read_text("utf-8").splitlines())][1:]
    for form in rows, texts, frame.to_numpy():
        np.testing.assert_allclose([script(*row) for row in form], expected, atol=1e-9)
    np.testing.assert_allclose(onnx_answers(run, inputs), expected, atol=1e-9)

    run.export("points.csv")
    again = api.train("points.csv", epochs=0)
    for ours, theirs in zip(run.training_points, again.training_points, strict=True):
        assert ours.tolist() == theirs.tolist()


def test_none_is_a_gap_and_not_the_word():
    run = api.train(AWKWARD / "word-None.csv", **QUICK)
    gap, empty, word = run.features([(None, 0.5, 0.5), ("", 0.5, 0.5), ("None", 0.5, 0.5)]).tolist()
    assert gap == empty != word


def test_a_date_given_as_a_number_is_refused_everywhere(tui_nn):
    run = api.train(AWKWARD / "dates.csv", **QUICK)
    run.save("run.json")
    run.export("model.py")
    code, _, error = tui_nn("predict", "run.json", AWKWARD / "dates-as-serials.csv")
    assert code == 2 and "holds numbers, not dates" in error
    with pytest.raises(UserError, match="holds numbers, not dates"):
        run.predict([("Paris", 45188, 170, 1700)])
    with pytest.raises(ValueError, match="45188"):
        runpy.run_path("model.py")["predict"]("Paris", 45188, 170, 1700)


def test_one_new_row_keeps_the_decimal_comma_and_the_century_of_training(tui_nn):
    rows = [f"{n}.{n:03},5;{13 + n % 9}/01/{40 + n};{n % 7};{'ab'[n % 2]}" for n in range(1, 41)]
    Path("t.csv").write_text("\n".join(["mass;born;u;label", *rows]))
    run = api.train("t.csv", **QUICK)
    run.save("run.json")
    Path("new.csv").write_text("mass;born;u\n12.500;01/02/51;3\n")
    expected = run.probabilities([(12500, "1951-02-01", 3)])[0, 1]
    assert float(tui_nn("predict", "run.json", "new.csv")[1].split(",")[-1]) == expected


def test_rows_that_start_with_a_hash_get_answers(tui_nn):
    api.train(AWKWARD / "colours-with-hash.csv", **QUICK).save("run.json")
    assert tui_nn("predict", "run.json", AWKWARD / "colours-with-hash.csv")[1].count("\n") == 101
    Path("one.csv").write_text("colour,size,shape\n#ff0000,big,tall\n")
    assert tui_nn("predict", "run.json", "one.csv")[1].count("\n") == 2


def test_predict_never_writes_two_columns_of_one_name(tui_nn):
    Path("t.csv").write_text(laid_out("u,prediction,Prediction,p(p),label", "{a},{b},{c},{k},{t}"))
    api.train("t.csv", **QUICK).save("run.json")
    for _ in range(2):
        Path("t.csv").write_text(tui_nn("predict", "run.json", "t.csv", "--mark-test")[1])
    header = Path("t.csv").read_text().lower().split("\n")[0].split(",")
    assert len(header) == len(set(header)) == 13 and len(read(Path("t.csv"), label="label")) == 30


def test_python_gives_the_notes_that_the_command_does(tui_nn):
    run = api.train(AWKWARD / "word-None.csv", **QUICK)
    run.save("run.json")
    Path("new.csv").write_text("veneer,a,b\nMarble,NA,1e6\n")
    with redirect_stderr(io.StringIO()) as notes:
        run.predict([("Marble", "NA", 1e6)])
    assert tui_nn("predict", "run.json", "new.csv")[2].endswith(f"more.\n{notes.getvalue()}")
    assert notes.getvalue().count("\n") == 3


def test_a_row_with_no_header_has_its_columns_where_training_had_them(tui_nn):
    Path("t.csv").write_text(laid_out("age,town,id,label", "{a},t{k},{n}77,{t}"))
    run = api.train("t.csv", **QUICK)
    run.save("run.json")
    Path("new.csv").write_text("25,t1,4877,p\n")
    answer = tui_nn("predict", "run.json", "new.csv")[1].split(",")[-1]
    assert float(answer) == run.probabilities([(25, "t1")])[0, 1]


def test_a_decimal_mark_that_was_given_holds_for_new_rows(tui_nn):
    Path("t.csv").write_text(laid_out("pay;u;label", "{n}.500;{k};{t}"))
    run = api.train("t.csv", decimal=",", **QUICK)
    run.save("run.json")
    Path("new.csv").write_text("pay,u\n6.500,1\n")
    answer = tui_nn("predict", "run.json", "new.csv")[1].split(",")[-1]
    assert float(answer) == run.probabilities([(6500, 1)])[0, 1]
