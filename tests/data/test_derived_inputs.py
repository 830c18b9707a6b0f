"""Bins, calendars and the floor at zero: their numbers, and that all else speaks of columns."""

import json
import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.support.helpers import app
from tui_nn import api
from tui_nn.data.derived import Calendar
from tui_nn.data.inputs import Input
from tui_nn.errors import UserError
from tui_nn.evaluation.intervals import is_ahead
from tui_nn.nn.metrics import R2, Answers
from tui_nn.runs.neurons import Unit, outgoing

QUICK = {"l2": 0.001, "epochs": 30}


def model_of(run):
    return run._saved.run.model


def steps_table(count=97):
    """`a` runs evenly from 0 to 96, `flag` has two values, and `kind` has words."""
    a = np.arange(count) % 97
    kinds = np.array(["red", "green", "blue"])[np.arange(count) % 3]
    frame = pd.DataFrame({"a": a * 1.0, "flag": a % 2, "kind": kinds})
    return frame.assign(label=np.where(a // 12 % 2, 10.0, 0.0) + a / 100).sample(
        frac=1, random_state=0
    )


def hourly(days):
    """Demand follows the hour and the weekend, and the other columns are noise."""
    times, random = (
        pd.date_range("2021-03-01", periods=24 * days, freq="h"),
        np.random.default_rng(0),
    )
    demand = 50 * times.hour.isin([8, 17, 18]) * (times.day_of_week < 5) + random.random(len(times))
    noise = {name: random.normal(size=len(times)) for name in ("wind", "rain")}
    return pd.DataFrame({"when": times, **noise, "label": demand})


def test_each_bin_is_a_ramp_between_two_quantiles():
    run = api.train(steps_table(), bins=4, test_fraction=0, **QUICK)
    names = model_of(run).first_layer.names
    assert names[5:] == ("a bin 1", "a bin 2", "a bin 3", "a bin 4")  # none for flag or kind
    ramps = run.features([[-9, 0, "red"], [12, 0, "red"], [66, 0, "red"], [500, 0, "red"]])[:, 5:]
    assert ramps == pytest.approx(
        np.array([[0, 0, 0, 0], [0.5, 0, 0, 0], [1, 1, 0.75, 0], [1] * 4])
    )


def test_bins_let_even_a_straight_line_follow_steps():
    table = steps_table(970).assign(b=np.random.default_rng(0).normal(size=970))
    scores = {
        bins: api.train(table, bins=bins, hidden="none", l2=0).history[-1].test_score
        for bins in (0, 24)
    }
    assert scores[0] < 0.1 and scores[24] > 0.5


def test_bins_come_from_the_training_rows_alone():
    table = steps_table()
    first = api.train(table, **QUICK)
    test = model_of(first).data.test
    table.loc[test, "a"] *= 1000
    second = api.train(table, **QUICK)
    assert (model_of(second).data.test == test).all()
    assert (model_of(second).parameters == model_of(first).parameters).all()


def test_removing_rows_keeps_the_bins():
    model = model_of(api.train(steps_table(), **QUICK))
    fewer = model.data.take(np.flatnonzero(model.data.rows[:, 0] < 30))
    assert model.settings.first_layer(fewer).steps[-1].highs.tolist() == (
        model.first_layer.steps[-1].highs.tolist()
    )


@pytest.mark.parametrize(("data", "options"), [("wine", {}), (steps_table(), {"inputs": "a,flag"})])
def test_presets_and_narrow_tables_have_no_bins(data, options):
    model = model_of(api.train(data, epochs=0, **options))
    assert model.network.sizes[0] == model.data.width


def test_too_many_bins_are_refused_and_never_the_default(monkeypatch):
    monkeypatch.setattr("tui_nn.settings.settings.MAX_NUMBERS", 1000)
    monkeypatch.setattr("tui_nn.settings.table_defaults.MAX_NUMBERS", 1000)
    assert model_of(api.train(steps_table(), epochs=0)).settings.bins == 0
    with pytest.raises(UserError, match="13 inputs, over the limit of 10 for 97 rows"):
        api.train(steps_table(), bins=8, epochs=0)


def test_the_report_and_the_diagram_speak_of_columns():
    run = api.train(steps_table(500), l2=0.001)
    model = model_of(run)
    assert " bin " not in json.dumps(run.report())
    assert model.network.sizes[0] > model.shown_sizes[0] == 5 == model.row_weights.shape[1]
    silenced = model.parameters.copy()
    silenced[outgoing(model, Unit(0, 0))] = 0
    rows = np.repeat(model.data.rows[:1], 3, axis=0)
    rows[:, 0] = 0, 40, 90
    assert np.ptp(type(model)(model.settings, model.data, silenced).predict(rows)) < 1e-12


def test_a_columns_shown_weight_is_the_slope_of_its_sum():
    model = model_of(api.train(steps_table(), test_fraction=0, **QUICK))
    inputs = model.inputs(model.data.rows)
    own = np.flatnonzero(model.first_layer.origins == 0)
    sums = inputs[:, own] @ model.network.layers(model.parameters)[0][3, own]
    assert model.row_weights[3, 0] == pytest.approx(np.polyfit(inputs[:, 0], sums, 1)[0])


@pytest.mark.parametrize(
    ("span", "has_times", "cycles"),
    [
        (1, True, ()),
        (5, True, ("hour",)),
        (60, False, ("weekday",)),
        (400, True, ("hour", "weekday", "season")),
        (96 * 30, False, ("season",)),
        (96 * 365, False, ()),
    ],
)
def test_a_date_gives_the_cycles_that_its_rows_cover(span, has_times, cycles):
    days = 18_000 + np.linspace(0, span, 97)
    column = Input("when", date_format="").fitted(days if has_times else days.round(), True)
    assert Calendar.fit(0, column).cycles == cycles


def test_the_hour_is_given_even_if_every_quantile_is_at_midnight():
    column = Input("when", date_format="").fitted(np.arange(577) / 24, True)
    assert not np.any(np.array(column.quantiles) % 1) and "hour" in Calendar.fit(0, column).cycles


def trending():
    days, random = np.arange(300), np.random.default_rng(0)
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    a, b, noise = random.normal(size=(3, 300))
    return pd.DataFrame({"when": when, "a": a, "b": b, "label": days + 5 * a + noise})


def test_a_trend_that_is_missed_is_named_and_the_flag_brings_it_back():
    held, free = api.train(trending()), api.train(trending(), calendar=False)
    assert "--no-calendar" in repr(held) and "--no-calendar" not in repr(free)
    assert held.history[-1].test_score < 0 and free.history[-1].test_score > 0.2


def test_a_races_linear_model_is_the_verdicts(report):
    trending().to_csv("trend.csv", index=False)
    quick = "trend.csv", "--l2", 0.01, "--epochs", 1
    lane = report("race", *quick, "--lane=--model linear", "--lane=")["lanes"][0]
    assert lane["score"] == pytest.approx(report("train", *quick)["verdict"]["linear"], abs=0.01)


def test_a_network_with_no_hidden_layer_gets_its_penalties():
    run = api.train(steps_table().assign(label=lambda t: 2 * t["a"] + t["flag"]), hidden="none")
    assert run.settings.input_l1 > 0 and run.history[-1].test_score > 0.99


def test_a_lead_of_rounding_errors_is_no_lead():
    true = np.random.default_rng(0).normal(5, 1, 200)
    guesses, nudged = (Answers(true, np.full(200, v), np.zeros((0, 200))) for v in (0, 1e-12))
    assert not is_ahead(R2, nudged, guesses, np.arange(200))
    assert is_ahead(R2, nudged._replace(predicted=nudged.predicted + 1), guesses, np.arange(200))


def test_a_neurons_weights_tell_its_bins_apart():
    steps_table().rename(columns={"a": "a_rather_long_name"}).to_csv("long.csv", index=False)
    with app("long.csv", "--l2", "0.01", "--paused") as ui:
        ui.press("n", "tab", *["down"] * 7)
        assert re.search(r"a_rat\S*… #3 +-?\d", ui.text), ui.text


@pytest.mark.parametrize("day", [date(1931, 2, 1), date(1970, 1, 1), date(2024, 12, 25)])
def test_the_cycles_agree_with_the_calendar(day):
    days = (day - date(1970, 1, 1)) / timedelta(1) + 0.75
    step = Calendar(0, ("hour", "weekday", "season"), first=0, last=100)
    held, hour, weekday, season = step(np.array([[days]]))[0]
    assert (held, hour, weekday) == (min(max(days, 0), 100), 18, day.weekday())
    assert season == pytest.approx(day.timetuple().tm_yday - 0.25, abs=1.5)


def test_the_future_is_learnt_from_hours_and_weekdays_with_no_trend():
    table = hourly(70)
    run = api.train(table)
    assert run.history[-1].test_score > 0.9
    assert api.train(table, calendar=False, l2=0.001).history[-1].test_score < 0.1
    mondays = [[f"{day} 08:00", 0, 0] for day in ("2021-05-10", "2031-05-12")]
    assert np.ptp(run.predict(mondays)) < 1e-6


@pytest.mark.parametrize("inputs", ["a", "a,flag,kind"])
def test_a_label_that_is_never_negative_gets_no_negative_answers(inputs):
    table = steps_table().assign(label=lambda t: (t["a"] - 60).clip(0) + 0.01 * (t["a"] % 7))
    options = {"inputs": inputs, "hidden": "none", "l2": 0} | ({"bins": 0} if "," in inputs else {})
    run = api.train(table, **options)
    answers, test = np.array(run.predict(table)), model_of(run).data.test
    assert answers.min() == 0 > min(api.train(table, floor=False, **options).predict(table))
    true = table["label"].to_numpy()[test]
    r_squared = 1 - np.mean((answers[test] - true) ** 2) / true.var()
    assert run.history[-1].test_score == pytest.approx(r_squared)
    assert min(api.train(table.assign(label=table["label"] - 1), **options).predict(table)) < -1


def test_a_very_skewed_label_that_nothing_predicts_ends_near_guessing():
    random = np.random.default_rng(1)
    rows, areas = random.normal(size=(500, 10)), random.lognormal(0, 2.5, 500)
    for seed in range(3):
        run = api.train((rows, areas), seed=seed)
        test = model_of(run).data.test
        guessing = np.mean((areas[test] - areas[~test].mean()) ** 2)
        assert np.mean((run.predict(rows[test]) - areas[test]) ** 2) < 1.2 * guessing


def test_only_a_large_network_on_a_table_rounds_to_32_bits():
    table, large = steps_table(), {"hidden": "128,128", "l2": 0.001, "epochs": 5}
    rounded, exact = (model_of(api.train(table, **large, **o)) for o in ({}, {"float32": False}))
    assert rounded.settings.float32 and not exact.settings.float32
    assert (
        0 < np.median(np.abs(rounded.parameters - exact.parameters)[exact.parameters != 0]) < 1e-5
    )
    assert not model_of(api.train(table, **QUICK)).settings.float32
    assert not model_of(api.train("moons", **large)).settings.float32


def test_a_saved_run_and_its_exports_give_the_same_answers(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    table = hourly(20).iloc[::3].assign(when=lambda t: t["when"] - pd.Timedelta(days=25_000))
    run = api.train(table, l2=0.0001)
    new = hourly(30).iloc[::7, :3].assign(when=lambda t: t["when"] - pd.Timedelta(days=25_000))
    expected = np.array(run.predict(new))
    assert (
        expected.min() == 0 < expected.max()
        and "when hour bin 1" in model_of(run).first_layer.names
    )
    for name in "run.json", "model.py", "model.onnx":
        (run.save if name == "run.json" else run.export)(tmp_path / name)
    assert (api.load(tmp_path / "run.json").predict(new) == expected).all()

    script = {}
    exec((tmp_path / "model.py").read_text(), script)
    rows = new.astype({"when": str}).itertuples(index=False)
    assert [script["predict"](*row) for row in rows] == pytest.approx(expected, abs=1e-6)

    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    days = (new["when"] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    found = session.run(None, {"points": new.assign(when=days).to_numpy(float)})[0]
    assert found[:, 0] == pytest.approx(expected, abs=1e-6)
