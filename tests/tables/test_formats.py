"""From bytes to a table: workbooks, ARFF, encodings, narrow tables, pipes and limits."""

import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support.helpers import ROOT
from tests.support.pty_terminal import TUI_NN, Terminal
from tests.support.table_files import layout
from tui_nn.errors import UserError
from tui_nn.tables import table
from tui_nn.tables.cells import to_name

TABLES = ROOT / "tests/samples/tables"


def contents(table):
    return {column.name: list(map(to_name, column.cells.tolist())) for column in table.columns}


def notices(table):
    return [remark.text for remark in table.remarks if remark.brief]


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_a_workbook_opens_at_its_largest_table(ending):
    path = TABLES / f"three-sheets.{ending}"
    table = layout(path)
    assert contents(table) == {
        "x": ["0.5", "-2", "4.75", "6"],
        "y": ["1.25", "3.5", "-1", "0.125"],
        "label": ["niño", "a", "niño", "a"],
        "day": ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04"],
    }
    assert list(table.lines) == [4, 5, 6, 7]
    assert notices(table) == ['Took the sheet "Points", not "Notes" or "Other"']
    for choice in ("other", "3"):
        assert contents(layout(path, sheet=choice)) == {
            "u": ["1", "3"],
            "v": ["2", "5"],
        }
    with pytest.raises(UserError, match='no sheet "z"; choose "Notes", "Points" or "Other"'):
        layout(path, sheet="z")


def test_a_lone_sheet_needs_no_note():
    table = layout(TABLES / "sheet.xlsx")
    assert (len(table.lines), notices(table)) == (10, [])
    assert list(layout(TABLES / "one-far-cell.xlsx").lines) == [1_048_576]


@pytest.mark.parametrize("name", ["far-corners.xlsx", "repeated-cells.ods"])
def test_a_small_workbook_with_a_huge_sheet_is_refused(name):
    with pytest.raises(UserError, match="limit of 5,000,000 cells"):
        layout(TABLES / name)


def test_arff_keeps_its_names_and_quoting():
    named = contents(layout(TABLES / "named-attributes.arff"))
    assert list(named) == ["length", "width", "dry mass", "class"]
    labels = contents(layout(TABLES / "quoted-label.arff"))["class"]
    assert (len(labels), set(labels)) == (30, {"cat, big", "dog"})
    text = """@relation r\n@attribute "a b" real\n@attribute c string\n@data
        1, 'it\\'s 5 %' % a remark\n% 9,9\n?,"b,c"\n3\t'd, e'\n4,two words"""
    assert contents(layout(text)) == {
        "a b": ["1", "", "3", "4"],
        "c": ["it's 5 %", "b,c", "d, e", "two words"],
    }


def test_a_quoted_cell_may_hold_line_breaks():
    table = layout(TABLES / "line-break-in-quotes.csv")
    assert list(table.lines) == list(range(2, 62, 2))
    assert contents(table)["address"][0] == "Flat 0\\n12 High Street, 90210"


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("title", ["", "Field trip\n\n"])
@pytest.mark.parametrize(
    "columns",
    [
        {"weeks": ["1", "2", "4"], "height": ["0.5", "3", "7"]},
        {"weeks": ["1", "2", "4"], "kind": ["a", "b", "a"]},
        {"body mass": ["1.5", "2", "4"], "kind": ["group 1", "group 2", "flat 2 or 3"]},
        {"town": ["New York", "Area 51", "Oslo"], "rain": ["1.5", "2", "4"]},
        {"body mass": ["0", "1.5", "2.5", "NA", "4.5"]},
    ],
)
def test_narrow_tables(columns, title, separator):
    rows = "\n".join(map(separator.join, zip(*columns.values(), strict=True)))
    assert contents(layout(f"{title}{separator.join(columns)}\n{rows}")) == columns
    assert list(contents(layout(rows)).values()) == list(columns.values())


def test_a_blank_line_in_one_column_is_an_empty_row():
    assert layout('x\n1\n\n2\n""\n3').passed_over == {3: "an empty row", 5: "an empty row"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_only_windows_1252_gets_a_note(encoding):
    table = layout("x,€\n1,é".encode(encoding))
    assert contents(table) == {"x": ["1"], "€": ["é"]}
    assert any("Windows-1252" in note for note in notices(table)) == (encoding == "cp1252")


def test_other_encodings_are_asked_for_and_never_guessed():
    content = "x,種類\n1,ねこ、いぬ\n".encode("shift-jis")
    with pytest.raises(UserError, match="--encoding"):
        layout(content)
    assert contents(layout(content, encoding="shift-jis"))["種類"] == ["ねこ、いぬ"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ((TABLES / "two-features.libsvm").read_bytes(), {}, "LIBSVM"),
        (b"@attribute a real\n@data\n{0 1}", {}, "sparse ARFF"),
        (b"@attribute a real\n1", {}, "no @data"),
        (b"@attribute a real\n@data\n", {}, "no rows"),
        (b'1,2,"a\n3,4,"b"\n5,6,"c"', {}, "Line 1 .* unclosed"),
        (b"1,\xe9", {"encoding": "utf-8"}, 'not "utf-8" text'),
        (b"1,2", {"encoding": "klingon"}, "no encoding called"),
        (b"1,2", {"sheet": "a"}, "not a workbook"),
        (b"1," * 1000 + b"1", {}, "1,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, options, message):
    with pytest.raises(UserError, match=message):
        layout(content, **options)


def test_the_limit_on_cells_is_exact(monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 12)
    text = "x,y,z\n" + "1,2,3\n" * 4
    assert len(layout(text).lines) == 4
    with pytest.raises(UserError, match="cells"):
        layout(text + "1,2,3")


@pytest.mark.parametrize(("name", "points"), [("sheet.xlsx", 10), ("quoted-label.arff", 30)])
def test_a_dash_reads_standard_input(name, points):
    command = [*TUI_NN, "train", "-", "--epochs=0"]
    result = subprocess.run(command, input=(TABLES / name).read_bytes(), capture_output=True)
    assert result.returncode == 0
    assert f"Read {points} points".encode() in result.stdout + result.stderr


def test_the_app_gets_its_keys_after_reading_a_pipe():
    cat = shlex.join(["cat", str(TABLES / "line-break-in-quotes.csv")])
    with Terminal(["sh", "-c", f"{cat} | {shlex.join(TUI_NN)} - --paused"]) as terminal:
        terminal.see(r"stdin[\s\S]*epoch 0/")
        terminal.send(" ")
        terminal.see("epoch [1-9]")
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_a_dash_does_not_wait_for_a_terminal():
    with Terminal([*TUI_NN, "-"]) as terminal:
        assert terminal.exit_code() == 2
        assert "Nothing is piped in" in terminal.text


def test_a_sheet_that_unpacks_to_too_much_is_refused_by_its_stated_size():
    with zipfile.ZipFile(shutil.copy(TABLES / "sheet.xlsx", "t.xlsx"), "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.filelist[-1].file_size = 900_000_000
    with pytest.raises(UserError, match="over the limit"):
        layout(Path("t.xlsx"))
