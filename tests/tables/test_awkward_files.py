"""Small files, each with a trait of a real one, and their right readings."""

import datetime
import gzip
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from tests.support.helpers import ROOT
from tests.support.table_files import laid_out, layout, read, record, told, typed
from tui_nn import api
from tui_nn.data.inputs import as_date
from tui_nn.errors import UserError
from tui_nn.tables.layout import files as formats
from tui_nn.tables.layout import frames
from tui_nn.tables.options import ChooseColumns

AWKWARD = ROOT / "tests/samples/awkward"
TABLE = gzip.decompress((AWKWARD / "table.csv.gz").read_bytes())
FRAME = pd.read_csv(io.BytesIO(TABLE))


def task(data):
    kind = len(data.classes) or "values"
    return f"{len(data)}: {','.join(data.inputs.names)} > {data.label} {kind}"


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("colours-with-hash.csv", None, "100: colour,size,shape > label 2"),
        ("survey-ranges-even.csv", None, "60: Age,Course,Year,Hours > Passed 2"),
        ("survey-ranges.csv", None, "60: Age,Course,Year,Hours > Passed 2"),
        ("name-is-a-value.csv", None, "80: links,caps,length > spam 2"),
        ("three-header-rows.csv", None, "120: Q1,Q2,Q3 > Q4 2"),
        ("three-header-rows.csv", "Q4", "120: Q1,Q2,Q3 > Q4 2"),
        ("two-blocks.csv", None, "60: a,b,c > label 2"),
        ("pivot-first.xlsx", "Price", "300: a,b,c,shop,kind > Price values"),
        ("column-called-N.csv", None, "300: N,P,K,ph > label 2"),
        ("pax-and-pay.csv", None, "60: pax,hours > pay values"),
        ("hours-as-classes.csv", "4", "300: a,b,c > hours absent values"),
        ("clock-times.csv", None, "600: a,b,c,start > label 2"),
        ("units.csv", None, "300: a,b,c,power > price values"),
        ("units-label.csv", "price", "300: a,b,c,power > price values"),
        ("inf-in-input.csv", None, "300: a,b,c > label 2"),
    ],
)
def test_the_task(name, label, expected):
    assert task(read(AWKWARD / name, label=label)) == expected


@pytest.mark.parametrize(
    ("name", "flags", "score"),
    [
        ("clock-times.csv", {}, 0.97),
        ("units.csv", {}, 0.95),
        ("integer-codes.csv", {"categories": ["reason"]}, 0.97),
    ],
)
def test_the_column_that_decides_is_learnt_from(name, flags, score):
    assert api.train(AWKWARD / name, l2=0.001, **flags).history[-1].test_score > score


def test_a_rare_flag_is_the_label_only_if_the_other_columns_tell_it():
    with pytest.raises(ChooseColumns, match="the first is as likely as the last"):
        read(AWKWARD / "last-column-flag.csv")
    frame = pd.read_csv(AWKWARD / "last-column-flag.csv")
    frame["open"] = frame["temp"] > frame["temp"].quantile(0.1)
    assert api.columns(frame).roles.label.name == "open"


def test_infinities_are_gaps_and_are_named():
    assert 'Filled 2 gaps: "inf" under a' in told(AWKWARD / "inf-in-input.csv")
    assert np.isnan(typed({"u": [1, np.inf, -np.inf]}).columns[0].values).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["9:00", "16:45", "0:30:36"], [9, 16.75, 0.51]),
        (["12:15 AM", "12:15 pm", "9:30PM"], [0.25, 12.25, 21.5]),
        (["36:15:00", "1 days 02:00:00", "0:06"], [36.25, 26, 0.1]),
        (["998 CC", "1,197 cc", "1498CC"], [998, 1197, 1498]),
        (["1 year", "2 years", "10 years"], [1, 2, 10]),
        (["-3.5 °C", "12 °C", "0 °C"], [-3.5, 12, 0]),
    ],
)
def test_times_are_hours_and_units_are_taken_off(cells, values):
    text = "u;v\n" + "".join(f"{n}.5;{cell}\n" for n, cell in enumerate(cells))
    for source in text, {"u": [1, 2, 3], "v": cells}:
        assert typed(source).columns[1].values == pytest.approx(values)


def test_another_unit_is_a_stray_cell():
    text = laid_out("u,v,w,label", "{a},{b},{c} kmpl,{t}") + "\n1,2,3 km/kg,p"
    assert 'w (a stray "3 km/kg" on line 32)' in told(text)


def dates(*cells):
    column = typed(
        "\n".join(["day,v", *(f"{cell},{n}.5" for n, cell in enumerate(cells))])
    ).columns[0]
    return column.faults[0].brief if column.faults else list(map(as_date, column.values))


def test_two_digit_years_are_read_rightly_or_named():
    born = typed(AWKWARD / "born-last-century.csv").columns[0].distinct
    assert (as_date(born[0])[:4], as_date(born[-1])[:4]) == ("1940", "1994")
    assert dates("31/12/35", "13/01/60", "13/01/85", "14/01/05")[::3] == [
        "1935-12-31",
        "2005-01-14",
    ]
    assert dates("15/01/23", "29/03/24", "14/02/24")[0] == "2023-01-15"
    assert dates("23-12-30", "24-01-02", "24-03-29")[2] == "2024-03-29"
    assert "when (ambiguous day and year)" in told(AWKWARD / "year-first-two-digits.csv")


def test_a_workbook_has_times_and_durations():
    book = openpyxl.Workbook()
    book.active.append(["start", "length", "label"])
    for n in range(1, 5):
        book.active.append([datetime.time(n, 30), datetime.timedelta(hours=10 * n), "ab"[n % 2]])
    book.save("t.xlsx")
    assert read(Path("t.xlsx")).rows.tolist() == [[1.5, 10], [2.5, 20], [3.5, 30], [4.5, 40]]


def test_a_workbook_opens_at_the_sheet_with_the_label_and_names_the_others():
    path = ROOT / "tests/samples/tables/three-sheets.xlsx"
    assert [column.name for column in layout(path, label="V").columns] == ["u", "v"]
    assert 'Took the sheet "Data", not "Summary"' in told(AWKWARD / "pivot-first.xlsx")
    assert len(read(AWKWARD / "words-only.xlsx")) == 60


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


SAME_TABLE = {
    "gzip": (AWKWARD / "table.csv.gz").read_bytes(),
    "zip": zipped(**{"data/t.csv": TABLE, "__MACOSX/._t.csv": "x", "README.md": "x"}),
    "parquet": (AWKWARD / "table.parquet").read_bytes(),
    "parquet with an index": FRAME.set_axis(np.arange(60.0)[::-1] ** 2).to_parquet(),
    "records": (AWKWARD / "records.json").read_bytes(),
    "wrapped records": json.dumps({"count": 60, "data": FRAME.to_dict("records")}, indent=1),
    "lines": FRAME.to_json(orient="records", lines=True),
    "gzipped lines": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_format_gives_the_same_table(content):
    data, expected = read(content), read(TABLE)
    assert task(data) == task(expected) == "60: a,b,c > label 2"
    assert (data.rows.tolist(), data.labels.tolist()) == (
        expected.rows.tolist(),
        expected.labels.tolist(),
    )


def test_records_open_under_the_ending_of_a_saved_run(report):
    assert report("train", AWKWARD / "records.json", "--epochs", "0")["points"] == 60


def test_parquet_and_arrow_keep_their_nulls():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], "Int64"),
            "kind": pd.Categorical(["None", None, "b"]),
            "day": pd.to_datetime(["2024-01-01", None, "2024-01-03"]).tz_localize("Europe/Paris"),
            "done": [True, None, False],
        }
    )
    for source in frame.to_parquet(), pa.Table.from_pandas(frame):
        assert [c.gaps.tolist() for c in typed(source).columns] == [[False, True, False]] * 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"$FL2@(#) IBM SPSS" + bytes(50), "an SPSS file"),
        (b"<stata_dta><header>", "a Stata file"),
        (b"SQLite format 3\0", "an SQLite database"),
        (gzip.compress(b"RDX3\nX\n\0\0"), "an R data file"),
        (zipped(**{"a.npy": b"\x93NUMPY\1\0"}), "a NumPy array"),
        (b"BZh91AY&SY", "packed with bzip2"),
        (b"<!DOCTYPE html><table>", "HTML or XML"),
        (zipped(**{"train.csv": TABLE, "test.csv": TABLE}), "holds train.csv and test.csv"),
        (SAME_TABLE["gzip"][:-20], "damaged"),
        (SAME_TABLE["parquet"][:-20], "damaged Parquet"),
        (SAME_TABLE["lines"][:-20], "damaged on line 60"),
        (FRAME.to_json(), "not a saved run, nor a list of records"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_any_other_format_is_refused_by_its_name(content, cause):
    with pytest.raises(UserError, match=cause):
        layout(content)


def test_the_limits_apply_to_what_is_unpacked(monkeypatch):
    with pytest.raises(UserError, match="limit of 200,000 rows"):
        layout(pd.DataFrame({"u": np.zeros(200_001)}).to_parquet())
    monkeypatch.setattr(formats, "_LIMIT", len(TABLE) - 1)
    monkeypatch.setattr(frames, "MAX_MEGABYTES", 0.001)
    for name in "gzip", "zip", "parquet":
        with pytest.raises(UserError, match="unpacks to over the limit"):
            layout(SAME_TABLE[name])


def test_labels_of_mixed_types_are_refused():
    labels = pd.Series([str(n % 3) if n % 2 else n % 3 for n in range(60)], dtype=object)
    with pytest.raises(UserError, match="mixes types, as in the int 0 and the str '0'"):
        api.train(FRAME.assign(label=labels))


def test_a_series_that_doubles_has_no_row_of_totals():
    doubling = 2.0 ** np.arange(14)
    assert len(api.columns({"x": doubling, "y": 3 * doubling}).points.dataset) == 14


def test_a_header_is_found_among_names_that_look_like_values():
    for header in "name,2019,2020,price", "name,1stFloor,2ndFloor,price":
        reading = record(laid_out(header, "p{n},{a},{b},{c}"))
        assert [column.name for column in reading.table.columns] == header.split(",")


ROWS = laid_out("", "{a},{b},t{k},{t}")
AROUND_THE_ROWS = {
    "a title with commas": f"Survey of u, v, town, and outcome\nu,v,town,label\n{ROWS}",
    "a title of short words": f"Sales report, Leeds, March, final\nu,v,town,label\n{ROWS}",
    "units in every column": f"u,v,town,label\nft,in,name,kind\n{ROWS}",
    "padded notes": f"u,v,town,label\n{ROWS}\n,,,\nExported by,Kim,,",
    "the header again in capitals": f"u,v,town,label\n{ROWS}".replace(
        "\n14.5", "\nU,V,Town,Label\n14.5"
    ),
    "a note with a comma": f"u,v,town,label\n{ROWS}\n\nSource: ONS, 2024",
    "notes of two cells": f"u,v,town,label\n{ROWS}\n\nExported by,Kim\nDate,2024-01-01",
    "a second byte-order mark": f"u,v,town,label\n{ROWS}".replace(
        "\n14.5", "\n\ufeffu,v,town,label\n14.5"
    ),
    "a total and an average": f"u,v,town,label\n{ROWS}\n480,,Total,\n16,,Average,\n30.5,,Max,",
}


@pytest.mark.parametrize("text", AROUND_THE_ROWS.values(), ids=AROUND_THE_ROWS)
def test_what_stands_around_the_rows_changes_nothing(text):
    table = typed(text)
    assert ([c.name for c in table.columns], len(table.layout)) == (["u", "v", "town", "label"], 30)
    assert not any(column.faults for column in table.columns)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Bob,?,Paris,maybe\n" + laid_out("", "p{n},{a},t{k},{t}"), 31),
        (laid_out("name,age,city,label\nZed,unknown,Paris,maybe", "p{n},{a},t{k},{t}"), 31),
        (f"u,v,town,label\n{ROWS}\n#####,1,t1,p\n#NV,2,t2,q", 32),
        (laid_out("town,u,label", '",{a},{t}'), 30),
        (laid_out("cap,odour,label", "c{k},o{k},{t}") + "\ncap,odour,label\nc1,o2,p", 31),
        (laid_out("u,town,note", "{a},t{k},{t}") + '\n1,t1,"Hello\nthen, again, Bob"', 31),
        (laid_out("Q1,Q2,Q3\nHow old?,Where?,Would you buy?", "{a},t{k},{t}"), 30),
    ],
    ids=[
        "a gap first",
        "a word first",
        "errors",
        "ditto marks",
        "two headers",
        "a long cell",
        "questions",
    ],
)
def test_no_row_is_lost(text, rows):
    assert len(layout(text)) == rows


def test_a_point_between_semicolons_is_not_guessed_at():
    text = "pay;age;label\n" + "".join(f"{n + 1}.{n:03};{n};{'ab'[n % 2]}\n" for n in range(20))
    with pytest.raises(UserError, match="say with --decimal"):
        read(text)
    assert [read(text, decimal=mark).rows[1, 0] for mark in ".,"] == [2.001, 2001]


def test_categories_that_are_asked_for_are_inputs_however_many():
    data = read(laid_out("u,v,store,label", "{a},{b},{n}0,{t}", 60), categories="store")
    assert len(data.inputs.columns[2].words) == 60
