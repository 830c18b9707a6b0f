"""Whole subjects, or the future, are held out: for the test, and for every fold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.support.helpers import ROOT, app, board
from tui_nn import api
from tui_nn.data import edits
from tui_nn.errors import UserError
from tui_nn.features.races.comparison import Comparison
from tui_nn.training import penalties
from tui_nn.training.cross_validation import Folds

AWKWARD = ROOT / "tests/samples/awkward"
SUBJECTS, DAYS = AWKWARD / "repeated-subjects.csv", AWKWARD / "time-order.csv"
QUICK = "--l2", 0.0001, "--epochs", 100
SALES = DAYS, "--label", "sales"


def shared_keys(data):
    return set(data.keys[data.test]) & set(data.keys[~data.test])


def is_tested_on_the_future(data):
    return data.keys[data.test].min() > data.keys[~data.test].max()


def split_of(frame, **options):
    return tuple(api.train(frame, epochs=0, l2=0, **options).report()["split"].values())


def visits(subjects=12, each=5, **columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(subjects * each, 4)), columns=[*"abc", "label"])
    number = np.repeat(np.arange(subjects), each)
    return frame.assign(**{name: make(number) for name, make in columns.items()})


def test_labels_that_are_random_for_each_patient_cannot_be_learnt(tui_nn, report):
    result, flattered = (report("train", SUBJECTS, *QUICK, *f) for f in ((), ("--group", "none")))
    verdict = result["verdict"]
    assert result["split"] == {"by": "groups", "column": "patient_id"}
    assert flattered["split"] == {"by": "rows", "column": None}
    assert not verdict["beats_guessing"] and flattered["verdict"]["score"] > 0.95
    assert (
        "Held out 8 of the 40 groups in patient_id, whole (--group none turns that off)."
        in verdict["sentences"]
    )
    alike = report("train", SUBJECTS, *QUICK, "--group", "none", "--ignore", "patient_id")
    assert verdict["random_split"] == alike["verdict"]["score"]
    claim = f"A random split would have claimed accuracy {verdict['random_split']:.1%} from the"
    assert claim in tui_nn("train", SUBJECTS, *QUICK)[2]


def test_unrelated_random_walks_foretell_nothing(report):
    result = report("train", *SALES, *QUICK)
    assert result["split"] == {"by": "time", "column": "date"}
    assert result["verdict"]["score"] < 0 and result["verdict"]["random_split"] > 0.9
    assert "Held out the latest rows, from date 2023-04-26 on" in str(result["verdict"])
    assert report("train", *SALES, *QUICK, "--time", "none")["verdict"]["score"] > 0.9


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"subject": lambda n: n}, "subject"),
        ({"Patient ID": lambda n: n[::-1] * 7 % 12}, "Patient ID"),
        ({"id": lambda n: [f"p{own:02}_{at}" for at, own in enumerate(n)]}, "id"),
        ({"chick": lambda n: n, "diet": lambda n: n // 4}, "chick"),
        ({"visit_id": lambda n: np.arange(60) // 2, "patient_nbr": lambda n: n}, "patient_nbr"),
        ({"visit_id": lambda n: np.arange(60) // 5, "cage_id": lambda n: n * 3 // 4}, "cage_id"),
        ({"mouse_id": lambda n: n, "visit_id": lambda n: np.arange(60) % 10}, "mouse_id"),
        (
            {"rat": lambda n: n, "diet": lambda n: np.where(np.arange(60) == 7, np.nan, n // 4)},
            "rat",
        ),
        ({"rat": lambda n: n, "label": lambda n: np.where(n < 6, "control", "case")}, "rat"),
        ({"dose": lambda n: 20 + n, "label": lambda n: np.where(n < 6, "well", "ill")}, None),
        (
            {"rat": lambda n: np.where(np.arange(60) == 7, np.nan, n), "diet": lambda n: n // 4},
            "rat",
        ),
        ({"id": lambda n: ["odd", *(f"p{own}_{at}" for at, own in enumerate(n[1:]))]}, "id"),
        ({"chick": lambda n: n}, None),
        ({"subject": lambda n: n % 7}, None),
        ({"patient_id": lambda n: n % 4}, "patient_id"),
        ({"class_id": lambda n: n % 4}, None),
        ({"outpatient_visits": lambda n: n * 7 % 12}, None),
        ({"id": lambda n: np.arange(len(n))}, None),
    ],
)
def test_which_columns_mark_subjects(columns, expected):
    assert split_of(visits(**columns)) == ("groups" if expected else "rows", expected)


def test_dates_count_only_in_order_either_way():
    frame = visits(day=lambda n: pd.Timestamp("2024-01-01") + pd.to_timedelta(n, "D"))
    assert split_of(frame) == split_of(frame[::-1]) == ("time", "day")
    shuffled = frame.sample(frac=1, random_state=0)
    assert split_of(shuffled) == ("rows", None)
    for rows in frame[::-1], shuffled:
        assert is_tested_on_the_future(api.train(rows, epochs=0, time="day")._saved.run.data)


def test_a_group_is_no_input_and_a_wrong_choice_is_refused():
    frame = visits(site=lambda n: [f"s{own % 5}" for own in n])
    data = api.train(frame, epochs=0, group="site")._saved.run.data
    assert data.inputs.names == ("a", "b", "c") and data.test.any() and not shared_keys(data)
    for options, words in [
        ({"group": "label"}, "chosen twice"),
        ({"time": "site"}, "needs dates, times or numbers"),
        ({"group": "site", "time": "a"}, "leave one of them out"),
    ]:
        with pytest.raises(UserError, match=words):
            api.train(frame, epochs=0, label="label", **options)


def test_a_tables_own_split_wins_and_its_folds_keep_subjects_whole():
    frame = visits(subject=lambda n: n, split=lambda n: np.where(n < 2, "test", "train"))
    assert split_of(frame) == ("own", "split")
    data = api.train(frame, epochs=0)._saved.run.data
    assert np.flatnonzero(data.test).tolist() == list(range(10))
    assert [shared_keys(fold) for fold in Folds(data, 4, seed=0)] == [set()] * 4


@pytest.mark.parametrize(
    ("path", "label", "is_fair"),
    [(SUBJECTS, "label", lambda d: not shared_keys(d)), (DAYS, "sales", is_tested_on_the_future)],
)
def test_every_fold_follows_suit(monkeypatch, path, label, is_fair):
    source, run, _ = api.train(path, label=label, l2=0.01, epochs=1)._saved
    tried = []
    monkeypatch.setattr(penalties, "_held_out_loss", lambda _, fold: tried.append(fold) or 1.0)
    penalties.penalty_for(run.settings, run.data)
    assert tried
    for options in {"repeats": 3}, {"folds": 4, "repeats": 2}:
        comparison = Comparison(source, run, [{}, {"lr": 0.1}], **options)
        tried += [split.of(run.data) for split in comparison.splits]
    assert all(map(is_fair, [run.data, *tried]))


def test_repeats_of_the_same_folds_of_time_do_not_narrow_an_interval(report):
    race = "race", *SALES, "--lane=--model linear", "--lane=--model knn"
    once, thrice = (report(*race, "--folds", 5, "--repeats", n)["lanes"] for n in (1, 3))
    assert [lane["interval"] for lane in once] == [approx(lane["interval"]) for lane in thrice]


def test_the_interval_counts_subjects(report):
    verdict = report("train", SUBJECTS, *QUICK)["verdict"]
    assert np.ptp(verdict["interval"]) > 0.4  # 80 independent rows would give 0.22 at most


def test_a_saved_run_and_its_exported_rows_keep_the_groups(report):
    run = api.train(SUBJECTS, l2=0.01, epochs=5)
    run.save("run.json")
    run.export("rows.csv")
    assert api.load("run.json").report() == run.report()
    assert Path("rows.csv").read_text().startswith("patient_id (groups),m0,")
    again = api.train("rows.csv", l2=0.01, epochs=5)
    assert again.report()["verdict"] == run.report()["verdict"]


def test_a_run_of_format_3_keeps_its_random_split(report):
    path = ROOT / "tests/samples/saved/format-3-subjects.json"
    assert report("report", path)["accuracy"] == 17 / 32  # as version 0.3.0 had it
    for flags in ("--epochs", 20), ("--test-fraction", 0.5):
        assert report("train", path, *flags)["split"]["by"] == "rows"


def test_the_main_screen_says_what_was_held_out():
    with app(SUBJECTS, *QUICK) as ui:
        ui.see(r"done[\s\S]*no better than guessing[\s\S]*whole groups[\s\S]*at random \d+\.\d%")


def test_a_point_added_to_a_table_of_subjects_is_trained_on():
    pd.read_csv(SUBJECTS)[["patient_id", "m0", "m1", "label"]].to_csv("two.csv", index=False)
    base = board("two.csv", l2=0.01)
    base.edit(edits.add(base.data, np.zeros((1, 2)), 0))
    assert (len(base.data), base.data.by) == (401, "groups") and not base.data.test[-1]


def test_a_random_splits_claim_has_the_penalty_that_it_would_have_chosen(report):
    alike = report("train", SUBJECTS, "--epochs", 60, "--group", "none", "--ignore", "patient_id")
    verdict = report("train", SUBJECTS, "--epochs", 60)["verdict"]
    assert verdict["random_split"] == alike["verdict"]["score"] > 0.9


def test_time_is_found_in_numbers_among_strays_and_in_an_index():
    frame = pd.read_csv(DAYS, parse_dates=["date"])
    numbers = frame.assign(date=frame["date"].dt.strftime("%Y%m%d").astype(int))
    Path("stray.csv").write_text(DAYS.read_text().replace("2022-01-09", "unknown"))
    indexed = frame.set_index("date")
    for rows in (
        numbers,
        "stray.csv",
        indexed,
        indexed.to_period("D"),
        pd.read_csv(DAYS, index_col=0),
    ):
        assert split_of(rows, label="sales") == ("time", "date")
    assert "from date 20230426 on" in repr(api.train(numbers, label="sales", epochs=0, l2=0))


def test_one_odd_cell_hides_neither_subjects_nor_time():
    Path("days.csv").write_text(DAYS.read_text().replace("2022-02-28", "2022-02-30"))
    assert split_of("days.csv", label="sales") == ("time", "date")
    visits(subject=lambda n: ["4b", *n[1:]]).to_csv("visits.csv", index=False)
    assert (
        split_of("visits.csv") == split_of("visits.csv", group="subject") == ("groups", "subject")
    )


def test_an_index_of_subjects_is_held_out_and_new_rows_need_none():
    frame = pd.read_csv(SUBJECTS).set_index("patient_id").assign(site="one")
    inputs = frame.drop(columns="label")
    for data, rows in (frame, frame), ((inputs, frame["label"]), inputs):
        run = api.train(data, epochs=2, l2=0)
        assert run.report()["split"] == {"by": "groups", "column": "patient_id"}
        assert run.predict(rows.to_numpy()) == run.predict(rows)


def test_subjects_on_both_sides_are_told_of():
    own = visits(subject=lambda n: n, split=lambda n: np.where(np.arange(60) % 5, "train", "test"))
    assert "share 12 groups in subject, so this is no score" in repr(api.train(own, epochs=0, l2=0))
    named = api.train(own.drop(columns="split"), inputs=["a", "b", "subject"], epochs=0, l2=0)
    assert "subject seems to mark subjects" in repr(named)


@pytest.mark.filterwarnings("error")
def test_a_class_that_is_only_in_the_past_or_the_future_is_named(tui_nn):
    frame = pd.read_csv(DAYS)
    for side, is_rare in ("test", frame.index < 30), ("training", frame.index > 570):
        frame.assign(sales=np.where(is_rare, "fail", "ok")).to_csv("rare.csv", index=False)
        flags = "rare.csv", "--label", "sales", *QUICK, "--metric", "auc"
        remarks = tui_nn("train", *flags)[2]
        assert f"No {side} row has the class fail." in remarks and "threshold" not in remarks
    assert "Too few splits have any AUC" in tui_nn("race", *flags, "--try", "hidden=2/4")[1]
