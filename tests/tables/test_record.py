"""One record says what every line is and why, and every guess in it can be overruled."""

import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.helpers import ROOT
from tests.support.table_files import laid_out, layout, read, record
from tests.support.voyage import voyage
from tui_nn import api
from tui_nn.errors import UserError

AWKWARD = ROOT / "tests/samples/awkward"
ROWS = laid_out("", "{a},{b},{c},{t}").split("\n")
OTHER_LINES = {
    "": "blank",
    ",,,": "an empty row",
    "# a remark": "a comment",
    "% a remark, with, some, commas": "a comment",
    "u,v,w,label": "the header again",
}


@given(st.dictionaries(st.integers(2, 29), st.sampled_from(list(OTHER_LINES)), max_size=5))
def test_every_line_is_a_row_or_the_header_or_has_a_reason(others):
    lines = list(ROWS)
    for at in sorted(others):
        lines.insert(at, others[at])
    laid = layout("\n".join(["A title", "u,v,w,label", *lines, "Source: a survey", ""]))
    reasons = {at + 3: OTHER_LINES[line] for at, line in others.items()}
    assert laid.passed_over == {1: "a title", **reasons, len(lines) + 3: "a note"}
    every = sorted([laid.header_line, *laid.lines, *laid.passed_over])
    assert every == list(range(1, len(lines) + 4)) and laid.line_count == len(every)


SAMPLES = [*AWKWARD.iterdir(), *(ROOT / "tests/samples/tables").iterdir()]
REFUSED = ("far-corners.xlsx", "repeated-cells.ods", "row-weights.arff", "two-features.libsvm")


@pytest.mark.parametrize(
    "path", [p for p in sorted(SAMPLES) if p.name not in REFUSED], ids=lambda p: p.name
)
def test_the_printed_counts_add_up(path, tui_nn):
    heading, *counts = tui_nn("columns", path)[1].split("\n\n")[0].split("\n")
    total = int(re.search(r"has (\d+) line", heading)[1])
    assert sum(int(line.split()[0]) for line in counts) == total
    if path.suffix in (".csv", ".txt", ".arff"):
        assert total == len(path.read_text().splitlines())


def test_the_command_prints_each_columns_type_role_gaps_examples_and_reason(tui_nn):
    Path("t.csv").write_text(
        laid_out("id,size,town,label", "{n}7,{a} kg,t{k},{t}") + "\n5,NA,t1,\n"
    )
    code, output, error = tui_nn("columns", "t.csv")
    assert (code, error) == (0, "")
    assert output.split("\n\n")[1].split("\n") == [
        "column  type        role   gaps  examples            why",
        "id      numbers     id        0  17, 27, 37, 47, …   ids",
        "size    numbers     input     1  7.5 kg, 14.5 kg, …  all in kg",
        "town    categories  input     0  t0, t1, t2          words that repeat",
        "label   categories  label     1  p, q                its name says so",
    ]
    assert "Skipped 1 row with an empty cell under label (line 32;" in output
    assert output == f"{api.columns('t.csv')}\n"


def test_units_times_and_a_title_are_each_accounted_for(tui_nn):
    output = " ".join(tui_nn("columns", ROOT / "tests/samples/tables/cars.csv")[1].split())
    for words in "1 a title: line 1", "998 CC, 1035 CC, … all in CC", "10:07, … read as hours":
        assert words in output


def test_the_command_shows_the_table_when_it_has_to_ask(tui_nn):
    code, output, error = tui_nn("columns", AWKWARD / "last-column-flag.csv")
    assert code == 0 and "rentals" in output and "try --label" in error


def test_a_users_text_stays_text(tui_nn):
    Path("t.csv").write_text(laid_out("\x1b[2Ju,v,label", "{a},\x1b[1m{k},{t}"))
    assert "\x1b" not in "".join(tui_nn("columns", "t.csv")[1:] + tui_nn("train", "t.csv")[1:])


def test_the_notice_is_three_short_lines_that_leave_out_no_skipped_row():
    frame = voyage().rename(columns=lambda name: name if name == "survived" else name * 6)
    frame = frame.assign(later=frame["survived"], survived=frame["survived"].mask(frame.index < 7))
    text = "A title\n" + frame.to_csv(index=False) + "# é\n"
    notice = record(text.encode("cp1252")).notice()
    assert len(notice.split("\n")) == 3 and max(map(len, notice.split("\n"))) <= 78
    for part in "Skipped 7 rows", "label away", "Passed over", "Set aside", "tui-nn columns":
        assert part in notice


@pytest.mark.parametrize("gap", [None, float("nan"), ""])
def test_python_tells_of_every_skipped_row(gap, capsys):
    api.train({"u": range(20), "label": [gap, *"ab" * 9, gap]}, epochs=0)
    assert "Skipped 2 rows" in capsys.readouterr().err
    api.train({"u": range(20), "label": list("ab" * 10)}, epochs=0)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("marked", [1, 3, 30])
@pytest.mark.parametrize("row", ["{},{a},{t}", "{},x{k},{t}"])
@pytest.mark.parametrize("word", ["#ff0000", "#1", "%", "# 2", "//host"])
def test_a_full_row_is_no_comment_among_rows_like_it(word, row, marked):
    rows = laid_out("", row.replace("{}", "black")).replace("black", word, marked)
    assert len(layout(f"colour,size,label\n{rows}")) == 30


def names_and_rows(text, **flags):
    laid = layout(text, **flags)
    return [column.name for column in laid.columns], laid.lines.tolist()


def test_flags_overrule_the_layout():
    text = "u,v,w\ncm,kg,s\n1,2,3\n#4,5,6\n7,8,9\n"
    assert names_and_rows(text) == (["u", "v", "w"], [3, 5])
    assert names_and_rows(text, header="2") == (["cm", "kg", "s"], [3, 5])
    assert names_and_rows(text, header="None")[1] == [1, 2, 3, 5]
    assert names_and_rows(text, lines="4-5") == (["u", "v", "w"], [4, 5])
    assert names_and_rows("1,2,3\n4,5,6\n7,8,9", header="1") == (["1", "2", "3"], [2, 3])
    assert names_and_rows("u:v\n1:2\n3:4", separator=":") == (["u", "v"], [2, 3])
    assert names_and_rows("a;b\tc\n1;2\t3\n4;5\t6", separator="semicolon")[0] == ["a", "b c"]


def test_python_takes_the_same_names():
    Path("t.txt").write_text(laid_out("A title\n1~2~3", "{a}~{k}~{t}"))
    reading = api.columns("t.txt", separator="~", header=2, categories=["2"], label="3")
    assert reading.points.dataset.columns == ("1", "2=0", "2=1", "2=2")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"header": "0"}, "--header must be none, or"),
        ({"header": "99"}, "--header must be none, or"),
        ({"separator": "ab"}, "--separator must be one character"),
        ({"lines": "9-2"}, "--lines must be a range"),
        ({"categories": "nope"}, 'no column "nope"'),
    ],
)
def test_a_flag_that_cannot_work_is_refused(flags, cause):
    with pytest.raises(UserError, match=cause):
        read(laid_out("u,v,label", "{a},{b},{t}"), **flags)


ADVISED = {
    "a name that is a value": (laid_out("u,v,p", "{a},{b},{t}"), [], 30),
    "a marker of its own": (laid_out("u,v,label", "{a},{b},{t}") + "\nNA,1,p\n?,n.d.,q", [], 32),
    "a marker in the label": (laid_out("u,v,label", "{a},{b},{c}") + "\n1,2,tbd", [], 30),
    "an unclear label": (laid_out("u,v,w", "{k},{a},{b}"), [], 30),
    "an unclear split": (laid_out("u,label,split", "{a},{t},train") + "\n1,p,test\n2,q,x", [], 32),
    "too many classes": (laid_out("u,v,label", "{a},{b},{n}"), ["--loss", "hinge"], 30),
    "another separator": (laid_out("u~v~label", "{a}~{b}~{t}"), [], 30),
    "words in aligned columns": (
        "u  v  label\n" + "1  2  a\n3  5  b\n" * 200 + "7  8  c d",
        [],
        401,
    ),
}


@pytest.mark.parametrize(("text", "flags", "points"), ADVISED.values(), ids=ADVISED)
def test_a_refusals_advice_works(text, flags, points, tui_nn, report):
    Path("t.csv").write_text(text)
    code, _, error = tui_nn("train", "t.csv", *flags)
    advice = shlex.split(re.search(r"try (--.*)\.$", error)[1])
    assert code == 2
    assert report("train", "t.csv", "--epochs", "0", *flags, *advice)["points"] == points
