"""The page to hand in, the curve alone, and the mark on held-out rows."""

import csv
import re
import shlex
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from tests.support.helpers import HOSTILE_NAMES, ROOT, app, board, clusters, save, write_points
from tests.support.reports import houses, patients
from tui_nn import api
from tui_nn.data import edits
from tui_nn.evaluation.scores import Scores
from tui_nn.features.exports import pictures
from tui_nn.training.state import Position


class Page(HTMLParser):
    def __init__(self, path="report.html"):
        super().__init__()
        self.tags, self.attributes, self.source = set(), [], Path(path).read_text()
        self.feed(self.source)
        self.words = " ".join(unescape(re.sub(r"<[^>]*>", " ", self.source)).split())
        self.command = shlex.split(unescape(re.search("<pre>(.*)</pre>", self.source)[1]))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes


def test_the_page_has_the_figures_and_asks_for_nothing(tmp_path):
    run = api.train(patients(tmp_path / "patients.csv"), epochs=30, threshold=0.3)
    run.export("report.html")
    page, report = Page(), run.report()
    assert all(sentence in page.words for sentence in report["verdict"]["sentences"])
    assert f"A linear model {report['verdict']['linear']:.3f}" in page.words
    assert "yes {} {} ".format(*report["confusion"][1]) in page.words
    assert f"{report['auc']:.3f}" in page.words and "probability is above 0.3" in page.words
    assert "line {line} {id}".format(**report["worst"][0]) in page.words
    rises = np.array([*report["importance"].values()])
    widths = [float(width) for width in re.findall(r'"width:([\d.]+)%', page.source)]
    assert widths == pytest.approx(100 * rises.clip(0) / rises[0], abs=0.1)
    assert re.search(r"age from \S+ to \S+, p\(yes\) rises from", page.words)
    assert page.source.count("<svg") >= 5 and "script" not in page.tags
    assert [value for name, value in page.attributes if name in ("src", "href")] == ["data:,"]
    assert not re.search(rf"https?:|url\(|@import|{re.escape(str(tmp_path))}", page.source)


def test_a_regressions_page_plots_predicted_against_true():
    run = api.train(houses(), epochs=30, l2=0.01)
    run.export("report.html")
    report = run.report()
    x, y = np.array(re.findall(r'cx="(\S+)" cy="(\S+)" r="2.5"', Page().source), float).T
    order, expected = np.argsort(x), np.argsort(report["true"])
    assert np.corrcoef(x[order], np.take(report["true"], expected))[0, 1] > 0.9999
    assert np.corrcoef(y[order], np.take(report["predicted"], expected))[0, 1] < -0.999


def test_names_stay_text():
    names = [*HOSTILE_NAMES, "<script>alert(1)</script>", "{style}"]
    path = write_points("<b>.csv", clusters(names), "<i>x,<img src=y>,label")
    api.train(path, epochs=2, l2=0).export("report.html")
    page = Page()
    assert not page.tags & {"script", "img", "i"} and "\x1b" not in page.source
    assert "<script>alert(1)</script>" in page.words and page.command[2] == "<b>.csv"


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lambda: "xor", {}),
        (lambda: "moons", {"seed": 3, "schedule": "cosine", "batch": 32, "threshold": 0.3}),
        (lambda: patients("my patients.csv"), {"test_fraction": 0.3, "ignore": "noise"}),
        (lambda: patients("./-odd.csv"), {"x": "age", "y": "height", "l2": 0}),
        (houses, {"project": "pca", "data_seed": 4, "l2": 0.1}),
    ],
)
def test_the_command_repeats_a_run_that_was_trained_on(tui_nn, make, options):
    run = api.train(make(), epochs=7, **options).train(5)
    run.export("report.html")
    page = Page()
    assert "This repeats the run." in page.words
    assert tui_nn(*page.command[1:], "--save", "again.json")[0] == 0
    assert api.load("again.json").report() == run.report()


def test_the_command_repeats_a_run_as_far_as_it_was_rewound(tui_nn):
    b = board("moons", epoch=10)
    b.configure({"lr": 0.5})
    b.run.go_to(Position(6))
    save(b, "run.json")
    assert tui_nn("export", "run.json", "report.html") == (0, "", "")
    tui_nn(*Page().command[1:], "--save", "again.json")
    assert api.load("again.json").report() == api.load("run.json").report()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda b: b.configure({"lr": 0.5}), "changed on the way, first at epoch 3"),
        (lambda b: b.edit(edits.remove(b.data, 0)), "leaves out the edited points"),
        (lambda b: b.run.go_to(Position(3, 16)), "part of the way through an epoch"),
        (lambda b: patients(seed=1), "no file holds the rows as they were read"),
    ],
)
def test_the_page_says_when_its_command_cannot_repeat_the_run(tui_nn, change, reason):
    b = board(patients(), epoch=3, l2=0.0, batch=16)
    change(b)
    save(b, "run.json")
    assert reason in tui_nn("export", "run.json", "report.html")[2]
    assert reason in Page().words and "This repeats" not in Page().words


def test_a_page_that_was_edited_is_not_replaced_unasked(tui_nn):
    save(board("moons", epoch=2), "run.json")
    assert [tui_nn("export", "run.json", "report.html")[0] for _ in range(2)] == [0, 0]
    Path("report.html").write_text(Page().source.replace("Verdict", "My verdict"))
    assert "may hold work of yours" in tui_nn("export", "run.json", "report.html")[2]


def test_the_curve_alone(tui_nn):
    run = api.train("circles", epochs=20)
    run.save("run.json")
    assert tui_nn("export", "run.json", "loss.svg", "--curve")[0] == 0
    curves = re.findall(r'<polyline points="([^"]*)"', Path("loss.svg").read_text())
    for corners, name in zip(curves, ("loss", "test_loss"), strict=True):
        heights = [float(corner.split(",")[1]) for corner in corners.split()]
        losses = [getattr(row, name) for row in run.history]
        assert np.corrcoef(heights, np.log(losses))[0, 1] < -0.9999
    assert "end loss.csv in .svg" in tui_nn("export", "run.json", "loss.csv", "--curve")[2]


def test_the_palette_exports_the_page_and_the_curve():
    with app("moons", "--epochs", 3, "--speed", "max", files=True) as ui:
        ui.wait_until(lambda: "done" in ui.text)
        for words, name in ("report to hand in", "moons.html"), ("loss curve", "moons-loss.svg"):
            ui.command(words)
            ui.press("enter")
            ui.wait_until(Path(name).exists)
    assert "Verdict" in Page("moons.html").words
    assert "Loss by epoch" in Path("moons-loss.svg").read_text()


def marks(tui_nn, lines):
    Path("given.csv").write_text("\n".join(lines) + "\n")
    code, output, notes = tui_nn("predict", "run.json", "given.csv", "--mark-test")
    assert code == 0
    return [row["split"] for row in csv.DictReader(output.splitlines())], notes


def sides_in_training(path, **options):
    run = api.train(path, epochs=1, l2=0, **options)
    run.save("run.json")
    return ["test" if is_test else "train" for is_test in run._saved.run.data.test]


@pytest.mark.parametrize("options", [{}, {"project": "pca"}, {"x": "age", "y": "noise"}])
def test_held_out_rows_are_marked_in_any_order_and_strangers_are_not(tui_nn, options):
    sides = sides_in_training(patients(), **options)
    header, *rows = Path("patients.csv").read_text().splitlines()
    strangers = Path(patients("other.csv", seed=1)).read_text().splitlines()[1:]
    found, notes = marks(tui_nn, [header, *rows])
    assert found == sides and "split" not in notes
    assert marks(tui_nn, [header, *rows[::-1]])[0] == sides[::-1]
    assert marks(tui_nn, [header, rows[7], strangers[0]])[0] == [sides[7], ""]
    found, notes = marks(tui_nn, [header, *strangers])
    assert set(found) == {""} and "400 rows that the run does not have" in notes
    bare = [",".join(line.split(",")[1:-1]) for line in (header, *rows[::-1])]
    assert marks(tui_nn, bare)[0] == sides[::-1]


def test_ids_or_else_unmoved_lines_tell_like_rows_apart(tui_nn):
    rows = [(f"R{at:03}", at % 2, at % 3, "ab"[at % 5 < 2]) for at in range(120)]
    sides = sides_in_training(write_points("few.csv", rows, "id,x,y,label"))
    lines = Path("few.csv").read_text().splitlines()
    assert marks(tui_nn, [lines[0], *lines[:0:-1]])[0] == sides[::-1]
    assert set(marks(tui_nn, [line.replace("R", "S") for line in lines[:60]])[0]) == {""}
    header, *bare = [line.partition(",")[2] for line in lines]
    assert marks(tui_nn, [header, *bare])[0] == sides
    found, notes = marks(tui_nn, [header, *bare[::-1]])
    assert all(mark in ("", side) for mark, side in zip(found, sides[::-1], strict=True))
    assert "just like both training and test rows" in notes


def test_rows_that_were_sorted_and_numbered_anew_are_still_known(tui_nn):
    sides = sides_in_training(patients())
    header, *rows = Path("patients.csv").read_text().splitlines()
    rows = [f"P0-{at:04},{row.partition(',')[2]}" for at, row in enumerate(rows[::-1])]
    assert marks(tui_nn, [header, *rows])[0] == sides[::-1]


def test_a_presets_own_export_is_marked_beside_its_own_split(tui_nn):
    save(board("circles", epoch=1), "run.json")
    tui_nn("export", "run.json", "points.csv", "--mark-test")
    rows = [
        *csv.DictReader(tui_nn("predict", "run.json", "points.csv", "--mark-test")[1].splitlines())
    ]
    assert len(rows) == 400 and all(row["split"] == row["split (run)"] for row in rows)


def test_the_page_says_how_a_table_was_read_and_split_and_ends_with_a_wide_plane():
    run = api.train(ROOT / "tests/samples/awkward/repeated-subjects.csv", l2=0.01, epochs=20)
    run.save("run.json")
    api.load("run.json").export("report.html")
    page = Page()
    assert "401 lines: 400 rows and the header." in page.words
    assert "320 rows for training and 80 for testing. Held out: 8 of the 40 groups" in page.words
    assert "patient_id categories group 0 names subjects" in page.words
    assert "share the credit" in page.words
    assert re.findall(r"<h2>(.*?)</h2>", page.source)[-1] == "The plane"


def test_the_curves_are_scikit_learns():
    run = api.train(patients(), l2=0.01, epochs=30)
    (x, y), scores = run.test_points, Scores(run._saved.run.model, of_test=True)

    def corners(picture):
        spots = re.findall(r'<polyline points="([^"]*)"', picture)[-1].replace(",", " ").split()
        across, down = np.array(spots, float).reshape(-1, 2).T
        return (across - pictures.LEFT) / pictures.WIDTH, 1 - (
            down - pictures.TOP
        ) / pictures.HEIGHT

    roc, precise = map(corners, pictures.trade_svgs(scores))
    ranked = y == "yes", run.probabilities(x)[:, 1]
    alarms, recall, _ = metrics.roc_curve(*ranked, drop_intermediate=False)
    assert np.array(roc) == pytest.approx(np.array([alarms[::-1], recall[::-1]]), abs=1e-3)
    precision, recall, _ = metrics.precision_recall_curve(*ranked)
    assert np.array(precise) == pytest.approx(np.array([recall[:-1], precision[:-1]]), abs=1e-3)
