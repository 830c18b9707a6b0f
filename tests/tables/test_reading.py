"""Data files as people really save them."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import column_names
from tests.support.table_files import laid_out, layout, new_values, read, told, typed
from tui_nn import api
from tui_nn.data.inputs import Inputs
from tui_nn.errors import UserError
from tui_nn.tables.roles.label import label_choices

ROWS = "0.5,1.25,b\n-2,3.5,a\n4.75,-1,b\n6,0.125,a\n"
TIDY = "x,y,label\n" + ROWS
XY = [[0.5, 1.25], [-2, 3.5], [4.75, -1], [6, 0.125]]
NAMES = ("x", "y", "label")


def read_coordinates(text, trained, **choices):
    return new_values(text, Inputs.named(*trained[:2]), trained[2], **choices)


SAME_POINTS = {
    "tidy": TIDY,
    "no header": ROWS,
    "crlf": TIDY.replace("\n", "\r\n"),
    "cr": TIDY.replace("\n", "\r"),
    "tabs": TIDY.replace(",", "\t"),
    "doubled tabs": ROWS.replace(",", "\t").replace("\ta", "\t\ta"),
    "aligned": "  " + TIDY.replace(",", "   ").replace("\n", " \n "),
    "bars": TIDY.replace(",", "|"),
    "padded": TIDY.replace(",", " , "),
    "decimal commas": TIDY.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": ROWS.replace(",", " ").replace(".", ","),
    "quoted decimal commas": '"0,5","1,25",b\n-2,"3,5",a\n"4,75",-1,b\n6,"0,125",a',
    "sep line": "sep=;\n" + ROWS.replace(",", ";"),
    "title": "Field trip, day 2\n\n" + TIDY,
    "padded title": "Field trip,,\n,,\n" + ROWS,
    "spaced title": "Run 3 of 5\n" + ROWS.replace(",", " "),
    "export details": "Rows,4,\nAuthor,Kim,\n" + TIDY,
    "units": "x,y,label\ncm,cm,\n" + ROWS,
    "note below": TIDY + "\nSource: a survey in 2024\n",
    "group names": "place,place,kind\n" + TIDY,
    "comments": "# seed 1, run 2\n" + TIDY.replace("-2,", "# note\n#9,9,a\n-2,"),
    "arff": "% By A, B, C\n@RELATION r\n@ATTRIBUTE x REAL\n@ATTRIBUTE y REAL\n"
    "@ATTRIBUTE class {a,b,c}\n\n@DATA\n" + ROWS,
    "arff with cr": "@attribute x real\r@attribute y real\r@attribute c {a,b}\r@data\r" + ROWS,
    "blank rows": TIDY.replace("\n", "\n\n,,\n  \n"),
    "empty columns": TIDY.replace("\n", ",,\n"),
    "minus sign": TIDY.replace("-", "−"),
    "reversed": " LABEL ,Y, x\nb,1.25,0.5\na,3.5,-2\nb,-1,4.75\na,0.125,6",
    "numpy header": "# y x label\n1.25 0.5 b\n3.5 -2 a\n-1 4.75 b\n0.125 6 a",
    "years as names": "2019,2020,label\n" + ROWS,
    "pandas names": "0,1,label\n" + ROWS,
    "r table": '"u" "v" "w"\n"1" 0.5 1.25 "b"\n"3" -2 3.5 "a"\n"7" 4.75 -1 "b"\n"8" 6 0.125 "a"',
}


@pytest.mark.parametrize("text", SAME_POINTS.values(), ids=SAME_POINTS)
def test_every_spelling_gives_the_same_points(text):
    dataset = read(text)
    assert dataset.rows.tolist() == XY
    assert (dataset.classes, dataset.labels.tolist()) == (("a", "b"), [1, 0, 1, 0])
    x, y, label = column_names(dataset)
    assert read(text, x=x, y=y, label=label).rows.tolist() == XY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["niño", "Größe", "€", "µm ±°"])
def test_excels_encodings(encoding, name):
    dataset = read(TIDY.replace(",b", f",{name}").encode(encoding))
    assert (column_names(dataset), dataset.classes) == (NAMES, ("a", name))


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        ("u,v,w", "{t},{a},{b}", "v,w,u"),
        ("u,v,w", "{a},{k},{b}", "u,v,w"),
        ("u,v,w", "{a},{b},{c}", "u,v,w"),
        ("value,u,v", "{a},{b},{c}", "u,v,value"),
        ("y,x1,x2", "{a},{b},{c}", "x1,x2,y"),
        ("pos_y,pos_x,w", "{a},{b},{c}", "pos_x,pos_y,w"),
        (",u,v,w", "{n},{a},{b},{k}", "u,v,w"),
        ("#,u,v,w", "{n},{a},{b},{k}", "u,v,w"),
        (",0,1,2", "{n},{a},{b},{t}", "0,1,2"),
        ("0,1,2", "{a},{b},{c}", "0,1,2"),
        ("u,v,w,Sample ID", "{a},{b},{k},{n}07", "u,v,w"),
        ("name,u,v,w,site", "p{n},{a},{b},{k},here", "u,v,w"),
        ("x,y,label", "{n},{b},{t}", "x,y,label"),
        ("u,U,", "{a},{b},{t}", "u,U (2),column 3"),
        ("", "{n},{a},{b},{k}", "column 2,column 3,column 4"),
        ("", "#{k},{a},{b}", "column 2,column 3,column 1"),
    ],
)
def test_plain_columns_are_inferred(header, row, columns):
    dataset = read(laid_out(header, row))
    assert (",".join(column_names(dataset)), len(dataset)) == (columns, 30)


FLOWERS = laid_out('"",Length,Width,Height,Colour', '"{n}",{a},{b},{c},{t}')


def test_flags_choose_among_the_columns():
    assert column_names(read(FLOWERS)) == ("Length", "Width", "Height", "Colour")
    assert [c.name for c in label_choices(typed(FLOWERS))] == [
        "Colour",
        "Height",
        "Width",
        "Length",
    ]
    assert column_names(read(FLOWERS, x=" height ", y="2")) == ("Height", "Length", "Colour")
    assert column_names(read(FLOWERS, label="width")) == (
        "Length",
        "Height",
        "Colour=p",
        "Colour=q",
        "Width",
    )
    assert column_names(read(TIDY, x="y")) == ("y", "x", "label")


def test_row_numbers_do_not_stand_in_for_a_coordinate():
    assert column_names(read(laid_out("", "{n},{a},{t}"))) == ("column 2", "column 3")


def test_only_gaps_in_the_chosen_coordinates_skip_a_row():
    text = "species,u,v,sex\nA,NA,NA,f\nA,1.5,2,NA\nB,3,4,m\nB,5,,f\nNA,7,8,m\nB,#N/A,1,f\nB,0,1\n"
    assert read(text, x="u", y="v").rows.tolist() == [[1.5, 2], [3, 4], [0, 1]]
    assert told(text, x="u", y="v").split("\n")[:2] == [
        "Read 3 points from u and v, with species as the class ()",
        'Skipped 4 rows with "NA" or "#N/A" under u, "NA" or an empty cell under v and "NA" under '
        "species (lines 2 and 5-7; --missing lists the markers, or none)",
    ]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("10 2 1.0 1 -1 +2", ("-1", "1", "2", "10")),
        ("b A c A", ("A", "b", "c")),
        ("+ - + -", ("+", "-")),
        ("1 2 other 1 other", ("1", "2", "other")),
        ("None Mild None", ("Mild", "None")),
        ("\x1b[2J a a", ("\\x1b[2J", "a")),
    ],
)
def test_classes_are_named_and_sorted(labels, classes):
    rows = [f"{at / 3},{at / 7},{label}" for at, label in enumerate(labels.split())]
    assert read("\n".join(["x,y,label", *rows])).classes == classes


def test_numbers_that_never_repeat_are_values_unless_classes_are_asked_for():
    assert read(laid_out("x,y,label", "{a},{b},{n}", 20)).is_regression
    assert len(read(laid_out("x,y,label", "{a},{b},{n}", 20), regression=False).classes) == 20
    dataset = read(laid_out("x,y,label", "{a},{b},{n}", 21))
    assert (dataset.classes, dataset.labels.tolist()) == ((), list(range(1, 22)))


def test_regression_can_be_asked_for():
    dataset = read("0.5,1,7\n2.5,3,9\n4.5,0,7", regression=True)
    assert (dataset.classes, dataset.labels.tolist()) == ((), [7, 9, 7])
    with pytest.raises(UserError, match="holds text, but regression needs numbers"):
        read(TIDY, regression=True)


def test_a_class_of_one_point_is_pointed_out():
    summary = told(laid_out("x,y,label", "{a},{b},{t}") + "\n1,2,Total")
    assert '"Total" has only one point' in summary


REFUSED = {
    "typo": ("Title\n\n" + TIDY.replace("4.75", "4.7S"), r'line 6 .* "4.7S" under "x" is not a'),
    "typo in first row": (ROWS.replace("0.5", "O.5"), 'line 1 .* "O.5"'),
    "two typos in first row": ("one,two,b\n" + ROWS, 'line 1 .* "one"'),
    "other separator in first row": ("1.5;2.5;b\n" + ROWS, "line 1 "),
    "typo in numeric label": (laid_out("", "{a},{b},{k}") + "\n1,2,l", 'line 31 .* "l"'),
    "typo in value": (laid_out("", "{a},{b},{c}") + "\n1,2,3x", 'line 31 .* "3x"'),
    "after a two-line cell": ('x,y,label\n1,2,"a\nb"\n3,4,c\n5,z,c', "line 5 "),
    "underscore": (TIDY + "1_0,2,a", "line 6 "),
    "thousands comma": ("1,234\t5\ta\n987\t7\tb\n", 'line 1 .* "1,234" .* ambiguous'),
    "mixed marks": ("1,5;2,5;a\n1.23;7,5;b\n", 'line 2 .* "1.23" .* ambiguous'),
    "huge": (TIDY + "1e300,2,a", r"line 6 .* beyond ±1e\+100"),
    "long row": (TIDY + "1,5,2,a", "Line 6 .* 4 values but the table has 3 columns"),
    "short spaced row": ("1 2 a\n3 b\n5 7 b", "Line 2 .* 2 values"),
    "open quote": (TIDY.replace(",b", ',"b', 1), "Line 2 .* unclosed quotation mark"),
    "empty": ("", "is empty"),
    "blank": ("\ufeff\n,,\n", "is empty|no rows"),
    "header only": ("x,y,label\n", "has 1 row"),
    "binary": (bytes(range(256)) * 4, "not a text file"),
    "zeros": (bytes(500), "not a text file"),
    "xlsx": (b"PK\x03\x04\x14\x00", "workbook .* CSV"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook .* CSV"),
    "no label": ("id,u\n1,2\n3,5\n", r"has only id \(ids\) and u \(numbers\)"),
    "one row": ("x,y,label\n1,2,a\n", "has 1 row"),
    "empty named label": (laid_out("u,v,label", "{a},{b},"), 'has 0 rows with values for "label"'),
    "constant": (laid_out("u,v,w", "{a},3,{t}"), "v holds one value"),
    "empty label": (laid_out("u,v,w", "{a},{b},"), "w holds no values"),
    "one class": (laid_out("u,v,w", "{a},{b},cat"), "w holds one value"),
    "many classes": (laid_out("u,v,label", "{a},{b},c{a}", 62), "31 classes, over the limit of 20"),
    "many unnamed classes": (laid_out("u,v,w", "{a},{b},c{a}", 62), "w holds 31 different texts"),
    "names as labels": (laid_out("u,v,label", "{a},{b},c{n}", 8), "never repeats"),
    "two currencies": ("u,v\n1.5,$2\n2.5,€3\n4,$5", 'line 3 .* "€3" .* unit'),
    "some percentages": ("u,v\n1.5,20%\n2.5,0.3\n4,5%", 'line 3 .* "0.3" .* unit'),
    "unclear dates": (laid_out("day,v", "3/{n}/2024,{a}", 12), "line 2 .* day and month could be"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_wrong_choices_and_paths_are_explained(tmp_path):
    with pytest.raises(UserError, match='no column "4"; choose from x, y and label'):
        read(TIDY, x="4")
    with pytest.raises(UserError, match="chosen twice"):
        read(TIDY, x="x", y="1")
    with pytest.raises(UserError, match="is a directory"):
        layout(tmp_path)


def test_the_limit_on_rows_is_exact():
    text = "x,y,label\n" + ROWS * 50_000
    assert len(read(text)) == 200_000
    with pytest.raises(UserError, match="limit of 200,000 rows"):
        layout(text + "1,2,a")


@pytest.mark.parametrize(
    ("text", "trained", "expected"),
    [
        ("w,V,u\n9,2,1\n9,,3\n9,NA,NA", ("u", "v", "w"), [[1, 2], [3, np.nan], [np.nan] * 2]),
        ("1.5,2", NAMES, [[1.5, 2]]),
        ("0,1", NAMES, [[0, 1]]),
        ("x,y\n1,", NAMES, [[1, np.nan]]),
        ("y,x\n1,2", ("u", "v", "w"), [[2, 1]]),
        ("p,q,r\ncat,1,2", NAMES, [[1, 2]]),
        ("1.5,2.5,0", NAMES, [[1.5, 2.5]]),
        ("id,p,q\n1,5,6\n2,5,8", NAMES, [[5, 6], [5, 8]]),
        ("1,0\n2,0\n3,0\n4,0", NAMES, [[1, 0], [2, 0], [3, 0], [4, 0]]),
        ("p,q\n1,0\n2,0\n3,0\n4,0", NAMES, [[1, 0], [2, 0], [3, 0], [4, 0]]),
        ("1,2\n3,5", ("column 2", "column 3", "column 1"), [[1, 2], [3, 5]]),
        ("1,2,3\n4,6,8", ("column 2", "column 3", "column 1"), [[2, 3], [6, 8]]),
    ],
)
def test_coordinates_to_predict_from(text, trained, expected):
    np.testing.assert_array_equal(read_coordinates(text, trained), expected)


def test_unclear_coordinates_are_asked_for():
    with pytest.raises(UserError, match="with --x and --y"):
        read_coordinates(FLOWERS, NAMES)
    assert read_coordinates(FLOWERS, NAMES, x="width", y="2")[0].tolist() == [0.125, 7.5]


def test_a_heading_in_single_quotes_is_found_without_them():
    rows = "".join(f"{at}.5,{at * at}.5,{at % 2}\n" for at in range(20))
    Path("votes.csv").write_text(f"'age','income','vote'\n{rows}")
    assert list(api.train("votes.csv", label="vote", epochs=0).classes) == [0, 1]


def test_labels_differing_in_letter_case_are_one_class_unless_they_are_short_codes():
    labels = ["cat", "Cat", "cat", "DOG", "AA", "Aa"]
    dataset = read(
        "x,y,label\n" + "".join(f"{i}.5,{i * i}.5,{name}\n" for i, name in enumerate(labels))
    )
    assert dataset.classes == ("AA", "Aa", "cat", "DOG")
    assert dataset.labels.tolist() == [2, 2, 2, 3, 0, 1]
