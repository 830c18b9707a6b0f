"""The PyTorch script, run with the real library."""

import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.support import export_cases
from tests.support.export_cases import DATA, TABLES, run_of
from tests.support.helpers import app, needs_torch, trained
from tui_nn.errors import UserError
from tui_nn.features.exports import torch_rerun, torch_script
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import OPTIMIZERS, Optimizer
from tui_nn.nn.schedules import SCHEDULES
from tui_nn.training.state import Position

own_records = export_cases.own_records
BUSY = {"batch": 7, "dropout": 0.3, "schedule": "cosine", "clip": 0.3, "l1": 0.01, "l2": 0.03}
CASES = [
    *({"data": name, "batch": 7} for name in DATA | TABLES),
    {"data": "wide", "input-l1": 0.02, **BUSY},
    {"data": "wide values", "standardize": False, "lr": 1e-5},
    *({"activation": name} for name in [*ACTIVATIONS, "elu", "wavy"]),
    *({"optimizer": name, **BUSY} for name in [*OPTIMIZERS, "nesterov"]),
    {"optimizer": "momentum", "momentum": 0.7},
    *({"loss": name} for name in ["tanh-squared", "hinge", "exponential", "surprise"]),
    *({"schedule": name, "schedule-epochs": n} for name in [*SCHEDULES][1:] for n in (1, 2, 4, 20)),
    {"features": "x,y,xx,yy,xy,sinx,siny", "standardize": False},
    {"label-noise": 0.2, "test-fraction": 0, "shuffle": False, "batch": 8},
    {"hidden": "none", "dropout": 0.5},
    {"dropout": 0.5, "batch": 1000},
    {"init": "zeros", "activation": "relu", "l1": 0.1, "balance": 0.7},
    {"stop": Position(3, 14), **BUSY},
    {"stop": Position(0), **BUSY},
]


def torch_source(run):
    return torch_script.torch_source(torch_rerun.Rerun(run))


@pytest.fixture
def output_of(capsys):
    torch = pytest.importorskip("torch")

    def run(source):
        Path("train.py").write_text(source)
        runpy.run_path("train.py", run_name="__main__")
        return capsys.readouterr().out.splitlines()

    yield run
    torch.set_default_dtype(torch.float32)


def assert_ends_as(run, lines):
    assert lines[-1].startswith("final loss ")
    assert float(lines[-1].split()[-1]) == pytest.approx(run.metrics.loss, rel=1e-9, abs=0)
    if run.metrics.test_loss is not None:
        assert float(lines[-2].split()[-1]) == pytest.approx(run.metrics.test_loss, rel=1e-9)


@needs_torch
@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_script_ends_at_the_same_loss(output_of, own_records, case):
    run = run_of(**case)
    source = torch_source(run)
    assert source.isascii() and "\x1b" not in source
    assert_ends_as(run, output_of(source))


@needs_torch
def test_weights_typed_at_the_start_count_and_changes_after_a_rewound_epoch_do_not(output_of):
    run = run_of(stop=Position(0), **BUSY)
    run.alter("typed", weights={0: 2.0})
    run.go_to(Position(4))
    run.alter("rate", replace(run.settings, lr=0.1))
    run.go_to(Position(6))
    run.go_to(Position(3))
    assert_ends_as(run, output_of(torch_source(run)))


@needs_torch
def test_a_changed_run_starts_from_its_current_weights_and_says_so(output_of):
    run = run_of(stop=Position(2), **BUSY)
    run.alter("rate", replace(run.settings, lr=0.1))
    run.go_to(Position(4))
    lines = output_of(torch_source(run))
    assert "starts from its current weights" in lines[0]
    assert f"epoch 0: loss {run.metrics.loss:.6f}" in lines


@needs_torch
def test_the_epochs_can_be_raised_past_the_recorded_draws(output_of):
    source = torch_source(run_of(**BUSY)).replace("EPOCHS = 6", "EPOCHS = 9")
    assert output_of(source)[-3].startswith("epoch 8")


@needs_torch
def test_past_the_limit_the_script_draws_its_own_and_says_so(output_of, monkeypatch):
    run, draws = run_of(**BUSY), 6 * (40 + 6 * 7)
    monkeypatch.setattr(torch_rerun, "MAX_DRAWS", draws)
    assert "ORDERS" in torch_source(run)
    monkeypatch.setattr(torch_rerun, "MAX_DRAWS", draws - 1)
    source = torch_source(run)
    assert "ORDERS" not in source and "MASKS" not in source
    assert "will differ from tui-nn's" in " ".join(output_of(source))


@needs_torch
def test_the_command_writes_a_script_that_needs_neither_numpy_nor_tui_nn(tui_nn, report):
    flags = ["--batch=32", "--dropout=0.1", "--epochs=5", "--save=run.json"]
    loss = report("train", "moons", *flags)["history"][-1]["loss"]
    for _ in range(2):  # an unchanged script may be replaced
        code, _, note = tui_nn("export", "run.json", "train.py", "--torch")
        assert (code, note) == (0, "The script repeats the run's 5 epochs, to the same loss.\n")
    alone = "import sys; sys.modules.update(numpy=None, tui_nn=None); exec(open('train.py').read())"
    output = subprocess.check_output([sys.executable, "-c", alone], text=True)
    assert float(output.split()[-1]) == pytest.approx(loss, rel=1e-9)
    assert "end train.txt in .py" in tui_nn("export", "run.json", "train.txt", "--torch")[2]


def test_a_record_that_cannot_be_written_is_refused_by_name(monkeypatch, own_records):
    stairs = Activation(np.floor, lambda z, h: 0 * z, "floor(z)")
    steep = Activation(np.sin, lambda z, h: 2 * np.cos(z), "sin(z)")
    for setting, table, record in [
        ("activation", ACTIVATIONS, stairs),
        ("activation", ACTIVATIONS, steep),
        ("loss", LOSSES, replace(LOSSES["exponential"], formula="")),
        ("optimizer", OPTIMIZERS, replace(OPTIMIZERS["nesterov"], formulas=())),
        ("optimizer", OPTIMIZERS, replace(OPTIMIZERS["nesterov"], formulas=("w = w - rate * g",))),
        ("schedule", SCHEDULES, lambda epoch, length: 0.5),
    ]:
        monkeypatch.setitem(table, "mine", record)
        run = run_of(**{setting: "mine"})
        with pytest.raises(UserError, match=" mine "):
            torch_source(run)


def test_the_palette_exports_the_script():
    with app("xor", "--paused", files=True) as ui:
        ui.command("pytorch script")
        ui.press("enter")
        ui.wait_until(lambda: "Exported train_xor.py" in ui.text)
    assert "nn.Sequential(" in Path("train_xor.py").read_text()


@needs_torch
@pytest.mark.parametrize("rate", [0.1, 2])
def test_the_same_loss_is_claimed_only_where_rounding_does_not_grow(output_of, rate):
    run = trained("spirals", optimizer="sgd", lr=rate, batch=16, epochs=30)
    loss = float(output_of(torch_source(run))[-1].split()[-1])
    is_same = loss == pytest.approx(run.metrics.loss, rel=1e-6)
    assert ("same loss" in torch_rerun.Rerun(run).summary) == is_same == (rate < 1)


def test_a_wide_script_holds_the_table_in_its_own_words():
    source = torch_source(run_of("wide", activation="tanh", **{"input-l1": 0.02}))
    assert "to the same loss" in source
    assert "    (None, 'Leeds', 'yes', None, None, 'B', 'small', " in source
    assert "'York', 'no', '2002-02-02', " in source


def test_a_run_too_long_to_replay_gets_no_claim(monkeypatch):
    monkeypatch.setattr(torch_rerun, "MAX_CHECKED_WORK", 1000)
    assert "may differ: the run is too long to check" in torch_rerun.Rerun(run_of()).summary


def test_a_rule_that_leaves_its_formulas_late_on_is_refused(monkeypatch):
    def rule(w, g, memory, hyper):
        return w - hyper.rate * g / (1 + (memory.t > 20)), memory

    monkeypatch.setitem(OPTIMIZERS, "mine", Optimizer(rule, ("w = w - rate * g",)))
    with pytest.raises(UserError, match="formula of mine"):
        torch_source(run_of(optimizer="mine", stop=Position(30)))
