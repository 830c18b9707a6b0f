"""What a source declares decides a column's type, and only untyped text is guessed at."""

import csv
import datetime
import re
import subprocess
import sys
from collections import Counter, namedtuple
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import ROOT, column_names
from tests.support.table_files import layout, read, record, told, typed
from tui_nn import api
from tui_nn.errors import UserError
from tui_nn.tables.layout import text as text_tables
from tui_nn.tables.table import Kind

TABLES = ROOT / "tests/samples/tables"
X = np.random.default_rng(0).normal(size=(80, 2))
SIDE = X[:, 0] > 0
QUICK = {"epochs": 60, "l2": 0}


def reading(name, regression=None, **flags):
    return record(TABLES / name, regression, **flags).points


def sizes(dataset):
    return Counter(dataset.classes[at] for at in dataset.class_indices)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("zero-padded-classes.csv", {"01": 20, "02": 20, "10": 20}),
        ("classes-1.1-and-1.10.csv", {"1.1": 20, "1.10": 20, "1.2": 20}),
        ("aligned-with-spaces.txt", {"dark": 36, "very pale": 24}),
        ("declared-classes.arff", dict.fromkeys("3456789", 20)),
        ("declared-NA.arff", {"EU": 10, "NA": 10, "SA": 10}),
        ("declared-case.arff", {"high": 10, "LOW": 10, "Low": 10}),
        ("trailing-comment.arff", {"a": 10, "b": 10, "c": 10}),
        ("merged-labels.ods", {"a": 6, "b": 6}),
        ("cell-types.xlsx", dict.fromkeys("3456789", 3)),
    ],
)
def test_classes_are_those_of_the_file(name, expected):
    dataset = reading(name).dataset
    assert (sizes(dataset), dataset.classes) == (expected, tuple(expected))


@pytest.mark.parametrize(
    ("name", "flags", "cause"),
    [
        ("label-with-one-typo.csv", {"label": "final"}, 'line 6 .* "18.2x" under "final" is not a'),
        ("label-with-one-typo.csv", {"x": "final"}, 'line 6 .* "18.2x"'),
        ("label-with-one-typo.csv", {"inputs": "final,quiz1"}, 'line 6 .* "18.2x"'),
        ("rounding-only-column.csv", {"x": "length", "y": "dose"}, '"dose" .* is the same for'),
        ("row-weights.arff", {}, "Line 6 .* row weights are not read"),
        ("text-numbers.xlsx", {}, '"1,100" under "Gewicht" has an ambiguous'),
        ("unsaved-formulas.xlsx", {}, "formula with no saved value"),
        ("zeros-for-formulas.xlsx", {}, "formula with no saved value"),
    ],
)
def test_what_cannot_be_read_is_named(name, flags, cause):
    with pytest.raises(UserError, match=cause):
        reading(name, **flags)


def test_a_column_that_varies_only_by_rounding_is_set_aside():
    assert "Set aside dose (constant)" in told(TABLES / "rounding-only-column.csv")


def test_merged_cells_fill_their_range():
    assert len(reading("merged-labels.xlsx").dataset) == 60


def test_a_workbooks_numbers_are_never_in_doubt_beside_its_text():
    dataset = reading("cell-types.xlsx").dataset
    assert column_names(dataset) == ("mass", "length", "grade")
    assert dataset.rows[:2].tolist() == [[3.125, 2.125], [4.125, 3.5]]


def test_arff_declares_values_too_and_holds_rows_to_its_declarations():
    head = "@relation r\n@attribute x real\n@attribute class {}\n@data\n"
    rows = "".join(f"{n / 7},{n % 2}\n" for n in range(20))
    assert read(head.format("numeric") + rows).is_regression
    with pytest.raises(UserError, match=r'line 6 .* "1" .* is not a value that its @attribute'):
        read(head.format("{0,2}") + rows)
    quoted = read(head.format("{0,1,'?'}") + rows + "9,'?'\n8,?\n7,'?'")
    assert sizes(quoted) == {"0": 10, "1": 10, "?": 2}
    assert reading("declared-classes.arff", regression=True).dataset.labels.max() == 9


@pytest.mark.parametrize(
    ("cell", "cause"), [("same", "is the same for every"), ("note {n}", "has 40 classes")]
)
def test_a_label_that_cannot_be_one_is_not_swapped_for_another(cell, cause):
    rows = [f"{n / 3},{n * n},{n % 7 / 2},{'ab'[n % 2]},{cell.format(n=n)}" for n in range(40)]
    with pytest.raises(UserError, match=f'"mine" in points.csv {cause}'):
        read("\n".join(["u,v,w,site,mine", *rows]), label="mine")


def test_skipped_rows_name_the_marker_the_column_and_the_flag():
    assert len(reading("class-called-NA.csv").dataset) == 40
    summary = told(TABLES / "class-called-NA.csv")
    assert re.search(r'Skipped 20 rows with "NA" under region \(lines .*; --missing', summary)
    assert sizes(reading("class-called-NA.csv", missing="none").dataset)["NA"] == 20
    assert set(sizes(reading("class-called-NA.csv", missing="eu, -1").dataset)) == {"AS", "NA"}


def test_the_markers_are_saved_with_the_run_and_a_class_called_na_reads_back(tui_nn):
    path = TABLES / "class-called-NA.csv"
    tui_nn("train", path, "--missing", "none", "--l2", "0", "--save", "run.json")
    answers = [
        row["prediction"]
        for row in csv.DictReader(tui_nn("predict", "run.json", path)[1].splitlines())
    ]
    assert Counter(answers)["NA"] >= 18
    tui_nn("export", "run.json", "points.csv")
    assert api.train("points.csv", epochs=0).classes == ("AS", "EU", "NA")


def test_a_code_is_a_gap_in_a_file_in_a_frame_and_when_predicting(tui_nn, capsys):
    path = TABLES / "minus-999-for-missing.csv"
    dataset, summary = (f(path, x="temp", y="damp") for f in (read, told))
    assert (len(dataset), dataset.labels.min() > -9) == (190, True)
    assert 'Skipped 10 rows with "-999" under temp, damp and value' in summary
    assert len(reading(path.name, missing="none").dataset) == 200
    run = api.train(pd.read_csv(path), x="temp", y="damp", **QUICK)
    assert "Skipped 10 rows with -999" in repr(run)
    with pytest.raises(UserError, match="-999 under temp is none"):
        run.predict([(-999, 50)])
    assert "Skipped 10 rows" in capsys.readouterr().err
    run.save("run.json")
    Path("new.csv").write_text("temp,damp\n10,50\n-999,50\n")
    _, output, error = tui_nn("predict", "run.json", "new.csv")
    assert output.splitlines()[2] == "-999,50,"
    assert '1 row with "-999" under temp' in error


AGES = list(range(18, 80))


@pytest.mark.parametrize(
    ("others", "extra", "codes"),
    [
        (AGES, [999, 999], [999]),
        (AGES, [-200, -200], [-200]),
        (AGES, [-999, -999, 999, 999], [-999, 999]),
        (AGES, [1e30, 1e30], [1e30]),
        ([1, 2, 3, 4, 5], [98, 98, 99, 99], [98, 99]),
        ([n * 900 for n in range(60)], [-999, -999], [-999]),
        ([n / 2 for n in range(-78, 42)], [-999.25, -999.25], [-999.25]),
        (AGES, [32767, 32767], [32767]),
        (range(-467, 404, 7), [-999, -999], [-999]),
        ([0, 1], [-999, -999], [-999]),
        ([0, 1], [99, 99], []),
        ([9, 19, 29], [99, 99], []),
        ([n + 0.99 for n in range(4, 30)], [99.99, 99.99], []),
        (AGES, [999], []),
        (AGES, [99, 99], []),
        (AGES, [400, 400], []),
        ([2000 + n for n in range(20)], [0, 0], []),
        ([n * 700 for n in range(60)], [99999, 99999], []),
        ([0, 0, 0], [99, 99], []),
        ([0, 1, 2], [-50, -50], []),
    ],
)
def test_a_code_repeats_far_outside_the_other_values(others, extra, codes):
    assert list(typed({"u": [*others, *extra]}).columns[0].form.codes) == codes


def test_a_tables_code_counts_in_its_other_columns():
    columns = {"u": [*AGES, -200, -200], "v": [30 * age for age in AGES] + [-200, 900]}
    assert [c.form.codes for c in typed(columns).columns] == [(-200,), (-200,)]


def test_rounding_is_not_scaled_up_anywhere():
    dose = np.where(SIDE, 0.3, 0.1 + 0.2)
    single = np.where(SIDE, np.float32(0.3), np.nextafter(np.float32(0.3), np.float32(1)))
    for column in dose, single, np.where(SIDE, 0.3, 0.30000004), dose - 0.3:
        with pytest.raises(UserError, match="is the same for every point"):
            api.train(({"length": X[:, 1], "dose": column}, SIDE))
    split = np.where(np.arange(80) < 60, "train", "test")
    frame = {"length": X[:, 1], "dose": np.where(split == "test", 0.31, dose), "split": split}
    assert abs(api.train((frame, SIDE), **QUICK).features([(0, 0.31)])[0, 1]) < 0.1
    assert api.train((1e15 + np.arange(80.0), SIDE), **QUICK).epoch == 60


def test_a_frames_types_decide():
    frame = pd.DataFrame(
        {
            "size": pd.array([1, None, 3, 4], "Int64"),
            "grade": pd.Categorical([7, 8, 9, 10]),
            "zip": ["01234", "01234", "9", "9"],
            "day": pd.to_datetime(["2024-01-01", None, "2024-01-03", "2024-01-04"]),
            "when": [datetime.date(2024, 1, n) for n in range(1, 5)],
            "note": ["NA", "null", "?", None],
            "done": pd.array([True, None, False, True], "boolean"),
        }
    )
    kinds = "NUMBERS CATEGORIES CATEGORIES DATES DATES TEXT CATEGORIES"
    for source in frame, pa.Table.from_pandas(frame):
        columns = typed(source).columns
        assert [column.kind for column in columns] == [Kind[kind] for kind in kinds.split()]
        assert [np.isnan(column.values).sum() for column in columns] == [1, 0, 0, 1, 0, 1, 1]


LABELS = {
    "padded": np.where(SIDE, "01", "02"),
    "NA": np.where(SIDE, "NA", "EU"),
    "case": np.where(SIDE, "Low", "LOW"),
    "booleans": SIDE,
    "whole": np.where(SIDE, 2**60 + 1, 7),
    "floats": np.where(SIDE, 1.0, 2.5),
    "mixed": [1 if side else "other" for side in SIDE],
    "categories": pd.Series(np.where(SIDE, 30, 4), dtype="category"),
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_answers_are_the_labels_that_were_given_also_after_saving(labels):
    wanted = labels if isinstance(labels, list) else labels.tolist()
    run = api.train((X, labels), **QUICK)
    run.save("run.json")
    for answers in run.predict(X), api.load("run.json").predict(X):
        assert np.mean([repr(a) == repr(b) for a, b in zip(answers, wanted, strict=True)]) > 0.9


def test_any_objects_can_be_classes():
    labels = pd.cut(X[:, 0], [-9, 0, 9])
    assert api.train((X, labels), **QUICK).predict([(2, 0), (-2, 0)]) == list(
        labels.categories[::-1]
    )


@pytest.mark.parametrize(
    ("spellings", "classes"),
    [
        ("0 1", (0, 1)),
        ("-1 +1", (-1, 1)),
        ("0.0 1.5", (0.0, 1.5)),
        ("FALSE TRUE", (False, True)),
        ("01 02", ("01", "02")),
        ("1.1 1.10", ("1.1", "1.10")),
    ],
)
def test_a_files_classes_are_numbers_unless_that_would_lose_their_spelling(spellings, classes):
    rows = [f"{x},{y},{spellings.split()[x > 0]}" for x, y in X.tolist()]
    Path("t.csv").write_text("\n".join(["x,y,label", *rows]))
    api.train("t.csv", epochs=0).save("run.json")
    assert repr(api.load("run.json").classes) == repr(classes)


def test_whatever_has_names_is_read_by_them():
    frame = pd.DataFrame(X, columns=["length", "mass"])
    run = api.train((frame, np.where(SIDE, "long", "short")), **QUICK)
    new = pd.DataFrame({"mass": [-2.0], "length": [2.0]})
    row = {"mass": -2.0, "length": 2.0}
    forms = [new, new.iloc[0], row, [row], [new.iloc[0]], new.to_records(), list(new.itertuples())]
    forms += [namedtuple("Row", row)(**row), pd.Series([2.0, -2.0]), (2.0, -2.0)]
    assert [run.predict(form) for form in forms] == [["long"]] * len(forms)
    for form in {"mass": 1.0}, pd.Series({"mass": 1.0, "width": 2.0}):
        with pytest.raises(UserError, match="no length"):
            run.predict(form)
    single = api.train((frame["length"], SIDE), **QUICK)
    assert single.predict(pd.Series([2.0, -2.0], index=["p", "q"])) == [True, False]
    assert single.predict(new.iloc[0]) == [True]


def described(table):
    columns = [
        (c.name, c.kind, str(c.values.tolist()), c.raw.cells.tolist()) for c in table.columns
    ]
    faults = [[(f.rows.tolist(), f.problem) for f in c.faults] for c in table.columns]
    laid = table.layout
    return columns, faults, laid.lines.tolist(), laid.line_count, laid.passed_over


ODD_ROWS = [
    "", ",,", "# a remark", "#1,2,a", "1,NA,b", "nan,+2,a", " 3 , 4 ,b ", '5,6,"b, c"', '5, "6",a',
    '7,8,"two\nlines"', "1,2", "1e400,.5,a", "1_0,5.,a", "$3,inf,é", "0x1,٣,a", "1,2,",
    "5.,1,a", "inf,1,a", '"7",1,"a""b"', "  ", ",2,a", "%,1,a", '1,2,5" nail',
    "x,y,label", "North,,", "Source: a survey",
]  # fmt: skip


@given(st.lists(st.sampled_from(ODD_ROWS), max_size=3))
def test_a_long_file_reads_as_a_short_one_does(odd):
    rows = [f"{n / 7},{n % 13 - 0.5},{'ab'[n % 2]}" for n in range(150)]
    text = "\n".join(["A title", "x,y,label", *rows, *odd, *rows[:5], ""])
    expected = described(typed(text))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_tables, "TOP_LINES", 50)
        if not odd:
            patch.delattr(text_tables, "split_lines")  # so that Arrow must have read it
        assert described(typed(text)) == expected


@pytest.mark.parametrize("rows", [150, 60_000])
def test_a_quotation_mark_left_open_on_the_last_line_is_refused(rows):
    lines = [f'{n / 7},{n % 13},"{"ab"[n % 2]}"' for n in range(rows)]
    with pytest.raises(UserError, match="unclosed quotation mark"):
        layout("\n".join(["x,y,label", *lines])[:-1] + "\n")


@pytest.mark.parametrize("rows", [100, 60_000])
def test_no_file_loads_pyarrow_or_pandas(rows):
    lines = [f"{n / 7},{n % 13 or 'NA'},{'ab'[n % 2]}" for n in range(rows)]
    Path("t.csv").write_text("\n".join(["x,y,label", *lines]))
    script = (
        "import sys; from tui_nn import api; api.train('t.csv', epochs=0);"
        "print([name for name in ('pyarrow', 'pandas') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_an_exact_name_comes_before_one_in_another_case(tui_nn):
    frame = pd.DataFrame({"T": -X[:, 0], "t": X[:, 0], "body mass": X[:, 1], "label": SIDE})
    frame.to_csv("t.csv", index=False)
    run = api.train(frame[["t", "body mass", "label"]], **QUICK)
    expected = run.predict(X)
    assert run.predict(frame) == run.predict(list(frame.itertuples())) == expected
    assert api.train("t.csv", x="t", y="body mass", **QUICK).predict(frame) == expected
    run.save("run.json")
    rows = csv.DictReader(tui_nn("predict", "run.json", "t.csv")[1].splitlines())
    assert [row["prediction"] == "True" for row in rows] == expected


@pytest.mark.parametrize(
    "names", [["Cat", "cat", "CAT"], ["a", "a ", " a"], ["inf", "-inf", "1e5"]]
)
def test_classes_from_python_read_back_as_many(names):
    run = api.train((X, np.resize(names, len(X))), epochs=0)
    run.export("points.csv")
    assert len(api.train("points.csv", epochs=0).classes) == 3


def test_a_masked_value_is_a_gap():
    assert "Filled 2 gaps" in repr(
        api.train((np.ma.masked_less(X, np.sort(X.ravel())[2]), SIDE), epochs=0)
    )
