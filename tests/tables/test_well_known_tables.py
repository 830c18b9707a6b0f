"""Tables with the traits of well-known ones learn the right thing, or ask."""

import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import ROOT, column_names
from tests.support.table_files import laid_out, new_values, read, record, told
from tui_nn.data.splits import Split
from tui_nn.tables.options import ChooseColumns

TABLES = ROOT / "tests/samples/tables"


def task(dataset):
    kind = "values" if dataset.is_regression else "classes"
    return f"{','.join(dataset.inputs.names)} > {dataset.label} {kind}"


def sample(name, **choices):
    return record(TABLES / name, **choices).points


@pytest.mark.parametrize(
    ("name", "points", "expected"),
    [
        ("headerless-middle-column.txt", 24, "column 1,column 2 > column 3 values"),
        ("twelve-prices.csv", 12, "km,years > price values"),
        ("currency-label.csv", 12, "km,years > price values"),
        ("names-as-classes.csv", 8, "rain > harvest values"),
        ("total-row.csv", 24, "area,rooms > price values"),
        ("one-input.csv", 24, "weeks > height values"),
        ("yes-no-input.csv", 24, "age,member > spend values"),
    ],
)
def test_sample_tables(name, points, expected):
    dataset = sample(name).dataset
    assert (len(dataset), task(dataset)) == (points, expected)


@pytest.mark.parametrize(
    ("header", "row", "choices", "expected"),
    [
        ("Hours,Scores", "{a},{n}3", {}, "Hours > Scores values"),
        ("hours,passed", "{a},{t}", {}, "hours > passed classes"),
        ("passed,hours", "{t},{a}", {}, "hours > passed classes"),
        ("year,people", "{n},{b}", {}, "year > people values"),
        ("x,y", "{a},{b}", {}, "x > y values"),
        ("u,v", "{a},{b}", {"x": "v", "y": "u"}, "v > u values"),
        ("Position,Level,Salary", "p{n},{n},{b}", {}, "Level > Salary values"),
        ("CustomerID,u,v", "{n}7,{a},{b}", {}, "u > v values"),
        ("u,v,SalePrice", "{a},{b},{k}000", {}, "u,v > SalePrice values"),
        ("u,v,w", "{a},{b},${k}", {}, "u,v > w values"),
        ("u,v,w", "{a},{b},{c}", {"x": "v", "y": "None"}, "v > w values"),
        ("u,v,State,Profit", "{a},{b},s{k},{c}", {"x": "u", "y": "v"}, "u,v > Profit values"),
        ("bill,tip,sex,size", "{a},{b},{t},{k}", {"x": "1", "y": "4"}, "bill,size > tip values"),
        ("pupil,hours,score", "{n},{a},{b}", {}, "hours > score values"),
        (",TV,radio,paper,sales", "{n},{a},{b},{c},{b}1", {}, "TV,radio,paper > sales values"),
        (
            "Id,Survived,Pclass,Name,Age",
            "{n},{t},{k},p{n},{a}",
            {},
            "Pclass,Age > Survived classes",
        ),
        ("u,v,State,Profit", "{a},{b},s{k},{c}", {}, "u,v,State > Profit values"),
        ("lon,lat,rooms,price", "{a},{b},{k},{c}", {}, "lon,lat,rooms > price values"),
        ("x,y,size,label", "{a},{b},{c},{t}", {}, "x,y > label classes"),
    ],
)
def test_plain_tasks(header, row, choices, expected):
    assert task(read(laid_out(header, row), **choices)) == expected


def test_two_numbers_in_the_first_column_are_the_label():
    text = laid_out("u,v,w", "{t},{a},{b}").replace("p", "0").replace("q", "1")
    assert task(read(text)) == "v,w > u classes"


def test_whole_measurements_that_repeat_by_chance_are_values():
    text = "hours,grade\n" + "".join(f"{n / 4},{60 + n % 15}\n" for n in range(32))
    assert read(text).is_regression


@pytest.mark.parametrize(
    ("header", "row", "label"),
    [
        ("u,v,w", "{k},{a},{b}", "w"),
        ("u,v,w", "{a},{t},{b}", "w"),
        ("price,area,age", "{a},{b},{c}", "price"),
        ("model,mpg,cyl,disp,carb", "m{n},{a},{k},{b},{k}", "mpg"),
    ],
)
def test_what_is_unclear_is_asked_with_flags_that_work(header, row, label):
    text = laid_out(header, row, 24)  # so few rows leave it to custom
    with pytest.raises(ChooseColumns) as info:
        read(text)
    words = shlex.split(re.search(r"try (.*?)(, or|\.$)", str(info.value))[1])
    flags = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    assert read(text, **flags).label == label


def test_signs_and_thousands_marks():
    dataset = sample("formatted-numbers.csv", x="income", y="share").dataset
    assert dataset.rows[0].tolist() == [23027, 13.1]
    assert sample("formatted-numbers.csv", x="members", y="none").dataset.rows[0, 0] == 3994065


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('u,v\n0.5,"69,000"\n2,987\n3,($40)', [69000, 987, -40]),
        ("u;v\n0,5;1.234,50 €\n2;-3 €\n3;1.000 €", [1234.5, -3, 1000]),
        ("u;v\n0,5;23.027\n2;1.500\n3;12", [23027, 1500, 12]),
        ("u;v\n1;$1,234\n2;$5\n3;-$6", [1234, 5, -6]),
        ("u\tv\n1\t1'234.5\n2\t7\n3\t8", [1234.5, 7, 8]),
    ],
)
def test_a_column_with_one_reading(text, expected):
    assert read(text).labels.tolist() == expected


@pytest.mark.parametrize(("name", "last"), [("World", "15,150"), ("Average", "3,30")])
def test_totals_are_passed_over_and_named(name, last):
    rows = "place,u,v\na,2,10\nb,1,20\nc,4,30\nd,3,40\ne,5,50\n"
    text = f"{rows}{name},{last}"
    assert (len(read(text)), "line 7 (totals)" in told(text)) == (5, True)
    assert len(read(text, lines="2-")) == 6
    assert len(read(f"{rows}f,15,60")) == 6


def wide_table(rows=200):
    """Only c2 and c4 bear on the label, and neither does alone. Sorting makes `n` give it away."""
    numbers = np.random.default_rng(0).normal(size=(rows, 6))
    numbers[:, 5] = 100 * (numbers[:, 0] + numbers[:, 5])
    numbers = numbers[np.argsort(numbers[:, 2] * numbers[:, 4])]
    lines = [
        f"{n},{','.join(map(str, row))},same,name {n},{'ab'[int(row[2] * row[4] > 0)]}"
        for n, row in enumerate(numbers)
    ]
    return numbers, "\n".join(["turn,c0,c1,c2,c3,c4,c5,site,note,kind", *lines])


def test_principal_components_match_the_singular_vectors():
    numbers, text = wide_table()
    dataset, summary = (f(text, project="pca", split=Split(0)) for f in (read, told))
    left, sizes, _ = np.linalg.svd((numbers - numbers.mean(0)) / numbers.std(0))
    np.testing.assert_allclose(abs(dataset.rows), abs(left[:, :2] * sizes[:2]), atol=1e-9)
    assert column_names(dataset) == ("PC1", "PC2", "kind")
    assert f"keep {(sizes[:2] ** 2).sum() / (sizes**2).sum():.0%} of the variance" in summary
    assert all(max(axis, key=abs) > 0 for axis in dataset.inputs.projection.axes)
    again = dataset.inputs.as_rows(new_values(text, dataset.inputs, "kind"))
    np.testing.assert_allclose(again, dataset.rows)


def predicted(tui_nn, training, new):
    tui_nn("train", str(TABLES / training), "--epochs", "1", "--save", "run.json")
    Path("new.csv").write_text(new)
    _, output, error = tui_nn("predict", "run.json", "new.csv")
    return list(csv.reader(output.splitlines())), error


def test_predict_keeps_the_other_columns_as_text(tui_nn):
    rows, _ = predicted(tui_nn, "twelve-prices.csv", "name,km,years,code\n=1+1,2000,2,007\n")
    assert rows[0] == ["name", "km", "years", "code", "prediction"]
    assert rows[1][:4] == ["'=1+1", "2000", "2", "007"]


def test_predict_takes_the_words_of_a_text_input(tui_nn):
    rows, _ = predicted(tui_nn, "yes-no-input.csv", "id,age,member\n1,30,YES\n2,30,yes\n3,30,no\n")
    assert rows[1][3] == rows[2][3] != rows[3][3]
    _, error = predicted(tui_nn, "yes-no-input.csv", "id,age,member\n1,30,maybe\n")
    assert 'write "no" or "yes"' in error


def test_predict_takes_one_input(tui_nn):
    rows, _ = predicted(tui_nn, "one-input.csv", "height,weeks\n1,3\n2,3\n3,9\n")
    assert rows[1][2] == rows[2][2] != rows[3][2]


def test_whole_measurements_that_repeat_are_values():
    rows = "".join(f"{150 + n * 0.37:.1f},{36 + n % 11}\n" for n in range(110))
    assert read("height,shoe\n" + rows).is_regression


@pytest.mark.parametrize(
    ("header", "row"),
    [("area,price,furnished", "{a},{b},{word}"), ("Country,Year,LifeExp", "{word},{year},{a}")],
)
def test_text_is_not_taken_for_the_label_where_a_name_hints_otherwise(header, row):
    rows = [
        row.format(
            a=n * 1.7 + 3, b=n * n + 0.5, year=1950 + n // 3 * 5, word=["ab", "cd", "ef"][n % 3]
        )
        for n in range(30)
    ]
    with pytest.raises(ChooseColumns):
        read("\n".join([header, *rows]))
