import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.helpers import HOSTILE_NAMES, clusters, write_points
from tui_nn import cli
from tui_nn.settings.sources import PRESETS


def test_train_reports_moons(report):
    result = report("train", "moons")
    assert [row["epoch"] for row in result["history"]] == [0, 5, 20, 50, 100, 200, 500]
    assert result["history"][-1].keys() == {"epoch", "loss", "accuracy"}
    assert (result["points"], result["classes"], result["parameters"]) == (400, ["0", "1"], 162)


@pytest.mark.parametrize(
    ("flags", "epochs"),
    [
        ([], [0, 30, 60, 90, 120, 150]),
        (["--epochs", 200], [0, 30, 60, 90, 120, 150, 180, 200]),
        (["--epochs", 10, "--log-every", 4], [0, 4, 8, 10]),
        (["--epochs", 0], [0]),
    ],
)
def test_the_last_epoch_is_always_logged(report, flags, epochs):
    assert [row["epoch"] for row in report("train", "xor", *flags)["history"]] == epochs


def test_the_table(tui_nn):
    code, output, _ = tui_nn("train", "xor")
    assert (code, output.splitlines()[-1].split()) == (0, ["150", "0.000623", "20/20"])


def test_train_imports_no_textual():
    script = "import sys; from tui_nn import cli; cli.run(['train', 'xor'])"
    script += "; print('textual' in sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert result.stdout.endswith("False\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("xor --lr -1", "--lr must be a number above 0"),
        ("xor --lr nan", "--lr must be a number above 0"),
        ("xor --lr inf", "--lr must be a number above 0"),
        ("xor --hidden 0", "--hidden must be none, or"),
        ("xor --hidden 129", "from 1 to 128"),
        ("xor --hidden 1,1,1,1,1,1,1,1,1,1,1", "up to 10"),
        ("xor --features x,x", "each once"),
        ("xor --batch 0", "--batch must be all, or"),
        ("xor --weight-decay 0.1", "belongs to adamw"),
        ("xor --points 50", "has fixed points"),
        ("xor --engine gpu", "no engine called gpu"),
        ("xor --init missing.json", "--init must be"),
        ("xor --x width", "is for a data file"),
        ("xor --wat", "No such option"),
        ("xor --units 2", "try --hidden"),
        ("xor --learning-rate 1", "try --lr"),
        ("xor --epoch 1", "try --epochs"),
        ("xor --batch-size 1", "try --batch"),
        ("xor --lane relu", "No such option --lane (see"),
        ("xor --hidden 8 8", "as in --hidden 8,8"),
        ("blobs --loss hinge", "use cross-entropy"),
        ("bumps --loss cross-entropy", "must be squared"),
        ("moon", "did you mean moons?"),
        ("nothing", "the presets are xor, moons"),
        ("xor --save no/folder.json", "there is no folder"),
    ],
)
def test_a_mistake_is_one_sentence_and_exit_code_2(tui_nn, arguments, cause):
    code, output, error = tui_nn("train", *arguments.split())
    assert (code, output, error.count("\n")) == (2, "", 1)
    assert cause in error


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("trian xor", "did you mean tui-nn train?"),
        ("lessons", "did you mean tui-nn lesson?"),
        ("moons train", "as in tui-nn train"),
        ("race moons --lane relu --lane tanh", 'as in --lane "--lr 0.1"'),
        ("report moons", "tui-nn train moons --save"),
        ("moons --record demo.gif", "tui-nn record demo.cast"),
    ],
)
def test_a_common_slip_is_told_what_was_meant(tui_nn, arguments, advice):
    Path("lessons").mkdir()  # which a teacher may well have
    code, _, error = tui_nn(*arguments.split())
    assert code == 2 and advice in error


def test_help_is_also_a_word(tui_nn):
    assert tui_nn("help", "train") == tui_nn("train", "--help")


def test_divergence_is_exit_code_1_with_valid_json(tui_nn):
    code, output, error = tui_nn("train", "moons", "--optimizer", "sgd", "--lr", 1000, "--json")
    assert code == 1
    assert "try a lower rate" in error
    assert json.loads(output, parse_constant=pytest.fail)["history"]


def test_saving_and_going_on_is_the_unbroken_run(report):
    flags = ["--batch", 32, "--log-every", 50]
    report("train", "circles", *flags, "--epochs", 100, "--save", "run.json")
    resumed = report("train", "run.json", "--log-every", 50, "--epochs", 200, "--save", "run.json")
    assert resumed["history"] == report("train", "circles", *flags, "--epochs", 200)["history"]


@pytest.mark.parametrize(
    "command", ["train points.csv --save points.csv", "export run.json points.csv"]
)
def test_the_data_file_is_never_written_over(tui_nn, command):
    content = Path(write_points("points.csv", clusters("ab"))).read_bytes()
    tui_nn("train", "points.csv", "--epochs", 1, "--save", "run.json")
    code, _, error = tui_nn(*command.split())
    assert (code, Path("points.csv").read_bytes()) == (2, content)
    assert "is your data file" in error


def test_predict_writes_a_row_for_each_row_with_labels_as_text(tui_nn):
    rows = clusters(HOSTILE_NAMES)
    tui_nn("train", write_points("points.csv", rows), "--save", "run.json")
    Path("new.csv").write_text("y,x\n" + "".join(f"{y},{x}\n" for x, y, _ in rows[::12]) + "NA,1\n")
    code, output, error = tui_nn("predict", "run.json", "new.csv")
    header, *answers, incomplete = csv.reader(output.splitlines())
    assert (code, header[:3], len(header)) == (0, ["y", "x", "prediction"], 9)
    assert [row[2] for row in answers] == [
        "[red]",
        "'=1+1",
        "</svg>",
        "\\x1b]0;owned\\x07",
        '"""',
        "猫",
    ]
    assert all(sum(map(float, row[3:])) == pytest.approx(1) for row in answers)
    assert incomplete == ["NA", "1"] + [""] * 7
    assert "1 row" in error


def test_regression_predicts_in_the_files_own_units(tui_nn):
    rows = [
        (x * 1e3 + y, y * 1e-3 + x * 1e-5, 5e6 + 100.5 * x - 310.25 * y)
        for x in range(9)
        for y in range(9)
    ]
    tui_nn("train", write_points("points.csv", rows, "x,y,value"), "--save", "run.json")
    _, *answers = csv.reader(tui_nn("predict", "run.json", "points.csv")[1].splitlines())
    assert [float(row[3]) for row in answers] == pytest.approx([row[2] for row in rows], abs=150)


def test_a_race_times_each_lane_and_drops_only_the_diverged_one(report):
    lanes = ["--optimizer adamw", "--optimizer sgd --lr 0.1", "--optimizer sgd --lr 1000"]
    adamw, slow, wild = report("race", "moons", *(f"--lane={lane}" for lane in lanes))["lanes"]
    alone = report("train", "moons", "--log-every", 1)["history"]
    assert adamw["epochs_to_target"] == next(
        row["epoch"] for row in alone if row["accuracy"] >= 0.99
    )
    assert adamw["loss"] == alone[-1]["loss"]
    assert 0 < adamw["seconds_to_target"] < adamw["seconds"]
    assert (slow["epoch"], slow["epochs_to_target"], wild["diverged"]) == (500, None, True)


@pytest.mark.parametrize(
    ("lanes", "cause"),
    [
        (["--lr 1"], "two to four"),
        (["", "--lr x"], "Lane 2: --lr must"),
        (["", "--noise 1"], "All lanes share"),
    ],
)
def test_a_bad_race(tui_nn, lanes, cause):
    code, _, error = tui_nn("race", "moons", "--json", *(f"--lane={lane}" for lane in lanes))
    assert code == 2
    assert cause in error


def test_list(tui_nn):
    assert {"checkerboard", "scalar", "overfitting"} <= set(tui_nn("list")[1].split())


def test_predict_keeps_empty_rows_and_refuses_other_quantities(tui_nn):
    tui_nn("train", "penguins", "--save", "run.json")
    Path("gaps.csv").write_text("bill_depth_mm,bill_length_mm\n18,39\n,\n15,48\n,\n")
    _, *rows = csv.reader(tui_nn("predict", "run.json", "gaps.csv")[1].splitlines())
    assert [row[2] for row in rows] == ["Adelie", "", "Gentoo"]
    Path("other.csv").write_text("bill_length_mm,body_mass_g\n39,3900\n")
    code, _, error = tui_nn("predict", "run.json", "other.csv")
    assert (code, "--x and --y" in error) == (2, True)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("rooms,area,height", lambda i: (1 + i % 5, 50.5 + 1.7 * i, 1000.5 + 37 * i)),
        ("x,x2,y", lambda i: (0.3 * i, 0.09 * i * i, i % 2)),
    ],
)
def test_a_label_that_could_be_either_column_is_asked_for(tui_nn, header, row):
    code, _, error = tui_nn("train", write_points("points.csv", map(row, range(40)), header))
    assert (code, "--label" in error) == (2, True)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1, 1.7e12), (1e90, 0)])
def test_a_file_is_learnt_whatever_its_units(report, scale, offset):
    rows = [(x * scale + offset, y * scale, name) for x, y, name in clusters("abc")]
    assert report("train", write_points("points.csv", rows))["history"][-1]["test_accuracy"] == 1


@pytest.mark.parametrize("command", [[], ["train"], ["race"]])
def test_the_help_is_grouped(tui_nn, command):
    sections = dict(re.findall(r"^(\w[\w ]*):\n((?: .*\n)+)", tui_nn(*command, "--help")[1], re.M))
    homes = {"Network": "--hidden", "Training": "--lr", "Data": "--noise", "Reading a file": "--x"}
    assert all(f"  {flag} " in sections[heading] for heading, flag in homes.items())


@pytest.mark.parametrize(
    "arguments", ["train xor --log-every 0", "race xor --folds 1", "serve --seats many"]
)
def test_a_number_out_of_range_gets_a_plain_sentence(arguments, tui_nn):
    code, _, error = tui_nn(*arguments.split())
    assert code == 2 and error.startswith(f"{arguments.split()[-2]} must be a whole number from")


def test_no_preset_and_no_file_is_taken_for_a_misspelt_command():
    Path("trains").touch()
    for name in [*PRESETS, "trains"]:
        assert cli.find_command([name])[1] == "tui-nn"
