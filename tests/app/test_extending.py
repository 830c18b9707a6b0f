"""A made-up activation, loss, optimizer, setting or view is declared once, and works everywhere."""

import json
import math
import re
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.support import equations
from tests.support.helpers import ENGINES, ROOT, app, trained
from tests.support.pty_terminal import ARROWS, TUI_NN, Terminal
from tui_nn import api, features
from tui_nn.engines.check import check_network
from tui_nn.errors import UserError
from tui_nn.nn.activations import ACTIVATIONS, Activation
from tui_nn.nn.losses import LOSSES, Loss
from tui_nn.nn.network import Network
from tui_nn.nn.optimizers import OPTIMIZERS, Memory, Optimizer
from tui_nn.nn.readouts import SIGN
from tui_nn.plugins.catalogue import ENGINE

# Its slope cannot be found from its value, as GELU's cannot.
SINE = Activation(np.sin, lambda z, h: np.cos(z), "sin(z)", "cos(z)", bounds=(-1, 1))


def exponential(z, t):
    miss = np.exp(-t * z)
    return float(miss.sum()), -t * miss


def nesterov(w, g, memory, hyper):
    m = 0.8 * memory.m + g
    return w - hyper.rate * (g + 0.8 * m), Memory(memory.t, m, memory.v)


NESTEROV = Optimizer(nesterov, ("m = 0.8 * m + g", "w = w - rate * (g + 0.8 * m)"))
MADE_UP = {"activation": "sine", "loss": "exponential", "optimizer": "nesterov"}
FLAGS = [f"--{name}={value}" for name, value in MADE_UP.items()]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(ACTIVATIONS, "sine", SINE)
    monkeypatch.setitem(
        LOSSES, "exponential", Loss(exponential, SIGN, "exp(-t * o)", "-t * exp(-t * o)")
    )
    monkeypatch.setitem(OPTIMIZERS, "nesterov", NESTEROV)
    monkeypatch.setitem(equations.FUNCTIONS, "sine", math.sin)


def test_all_engines_train_with_them_alike():
    for engine in ENGINES:
        check_network(ENGINE.load(engine), Network((2, 4, 3, 1), "sine", "exponential"))
    ends = [trained("xor", **MADE_UP, engine=e, epochs=20, lr=0.02).metrics for e in ENGINES]
    assert [end.loss for end in ends] == pytest.approx([ends[0].loss] * len(ends), rel=1e-9)
    assert ends[0].score == 1


def test_the_four_steps_show_their_arithmetic():
    forward, loss, backward, update = equations.stages("xor", "--hidden", 3, "--lr", 0.02, *FLAGS)
    equations.assert_adds_up(forward + loss + backward, at_least=11)
    equations.assert_slopes_hold(forward, backward)
    equations.assert_loss_holds(loss, backward)
    equations.assert_adds_up(update, at_least=2)
    assert "w = w - rate × (g + 0.8 × m)" in update


@pytest.mark.parametrize("formulas", [(), ("w = w - rate * g",), ("w = nonsense(",)])
def test_formulas_that_are_missing_or_false_are_not_shown(monkeypatch, formulas):
    monkeypatch.setitem(OPTIMIZERS, "nesterov", replace(NESTEROV, formulas=formulas))
    monkeypatch.setitem(ACTIVATIONS, "sine", replace(SINE, slope_formula="1 + h**2"))
    *_, backward, update = equations.stages("xor", "--lr", 0.02, *FLAGS)
    equations.assert_adds_up(backward + update, at_least=5)
    assert "nesterov: w = w + its step" in update
    assert "layer 1: δ = ∂loss/∂h × ∂h/∂z" in backward


def test_they_are_in_the_panel_and_the_pictures():
    with app("xor", "--paused", "--activation=linear", "--loss=hinge", "--optimizer=adamw") as ui:
        for label in ("activation", "loss type", "optimizer"):
            ui.set(label, "right")
        assert {name: getattr(ui.run.settings, name) for name in MADE_UP} == MADE_UP
        ui.press("n")
        assert "h1 = sine(" in ui.text
        ui.press("shift+tab")  # hidden space spans the activation's bounds
        assert {"-1", "1"} <= {line[:6].strip() for line in ui.text.split("\n")}


def test_they_are_saved_and_exported():
    run = api.train("xor", **MADE_UP, epochs=20, lr=0.02)
    run.save("run.json")
    api.load("run.json").export("model.py")
    points = np.random.default_rng(0).uniform(-3, 3, (200, 2)).tolist()
    assert [runpy.run_path("model.py")["predict"](*xy) for xy in points] == run.predict(points)


def test_the_recipe_for_an_optimizer_trains_and_is_exported(monkeypatch):
    recipes = (ROOT / "docs/architecture.md").read_text()
    rule, entry = re.search(r"(def sign.*?)\n\n(.*?)```", recipes, re.S).groups()
    names = {"Optimizer": Optimizer}
    exec(f"{rule}\nentry = {{{entry}}}", names)
    monkeypatch.setitem(OPTIMIZERS, "sign", names["entry"]["sign"])
    run = api.train("moons", optimizer="sign", epochs=50)
    assert run.history[-1].score > 0.8
    run.export("train_sign.py", torch=True)
    assert "50 epochs, to the same loss" in Path("train_sign.py").read_text()


@pytest.fixture
def source_copy(monkeypatch, tmp_path):
    """A copy of the package, which every process that the test starts will use."""
    for folder in ("tui_nn", "datasets"):
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "copy"))
    return tmp_path / "copy/tui_nn"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_feature_is_a_folder_and_a_line(source_copy):
    (source_copy / "features/count").mkdir()
    recipes = (ROOT / "docs/architecture.md").read_text()
    for name, code in re.findall(r"```python\n# (features/count/\S+)\n(.*?)```", recipes, re.S):
        (source_copy / name).write_text(code)
    edit(source_copy / "features/__init__.py", '"steps",', '"count", "steps",')
    with Terminal([*TUI_NN, "--paused"]) as terminal:
        terminal.see("paused")
        terminal.send("#" + ARROWS["up"])
        terminal.see(r"1 of 20[\s\S]*up more")
        terminal.send("?")
        terminal.see("Count one more")
    Path("my.toml").write_text('title = "t"\n[[step]]\ntext = "a"\ndata = "xor"\nview = "count"')
    with Terminal([*TUI_NN, "lesson", "my.toml"]) as terminal:
        terminal.see("0 of 20")


# Lessons build on races, the class screen on lessons, and serving on that and on recording.
TITLES_OF_LEAVES = {
    "steps": "backpropagation",
    "chart": "loss chart",
    "landscape": "landscape",
    "monitor": "tui-nn watch",
    "serve": "tui-nn serve",
    "exports": "tui-nn export",
}
SHOW_HELP = f"""
import sys
sys.path.append({str(ROOT)!r})
from tests.support.helpers import app
with app("--paused", size=(140, 190)) as shown:
    shown.press("?", "space")
    text = shown.text
print(text)
"""
IMPORT_EVERYTHING = """
import importlib, pkgutil, tui_nn
for module in pkgutil.walk_packages(tui_nn.__path__, "tui_nn."):
    if "torch" not in module.name:
        importlib.import_module(module.name)
"""


def test_every_other_feature_is_built_on():
    sources = {path: path.read_text() for path in (ROOT / "tui_nn/features").glob("*/*.py")}
    built_on = {
        name
        for name in features.NAMES
        for path, text in sources.items()
        if path.parent.name != name and f"tui_nn.features.{name}" in text
    }
    assert set(features.NAMES) - built_on == set(TITLES_OF_LEAVES)


@pytest.mark.parametrize(("name", "title"), TITLES_OF_LEAVES.items())
def test_taking_a_feature_out_is_deleting_a_folder_and_a_line(source_copy, name, title):
    def all_that_is_offered():
        words = subprocess.run([*TUI_NN, "--help"], check=True, capture_output=True).stdout
        screen = subprocess.run([sys.executable, "-c", SHOW_HELP], check=True, capture_output=True)
        assert b"Everywhere" in screen.stdout
        return (words + screen.stdout).decode().lower()

    assert title in all_that_is_offered()
    shutil.rmtree(source_copy / "features" / name)
    edit(source_copy / "features/__init__.py", f'    "{name}",\n', "")
    assert title not in all_that_is_offered()
    subprocess.run([*TUI_NN, "list"], check=True, capture_output=True)
    subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], check=True)


def test_a_setting_is_one_declaration_and_the_line_that_reads_it(source_copy):
    recipes = (ROOT / "docs/architecture.md").read_text().splitlines()
    for file, start, place in [
        ("settings/settings.py", "warmup:", "def network("),
        ("training/trainer.py", "rate *=", "return Hyperparameters("),
    ]:
        line = next(recipe for recipe in recipes if start in recipe)
        edit(source_copy / file, place, f"{line}\n    {place}")
    Path("my.toml").write_text('title="t"\n[[step]]\ntext="a"\ndata="xor"\nsettings={warmup=1}')
    for arguments in (
        "train moons --warmup 200 --epochs 1 --save run.json",
        "lesson my.toml --check",
    ):
        subprocess.run([*TUI_NN, *arguments.split()], check=True, capture_output=True)
    gentle = trained("moons", lr=0.01 / 200, epochs=1).metrics.loss
    assert json.loads(Path("run.json").read_text())["history"][1][1] == pytest.approx(gentle)

    note = subprocess.run([*TUI_NN, "export", "run.json", "a.py", "--torch"], capture_output=True)
    assert b"no way to follow --warmup 200" in note.stderr
    assert "same loss" not in Path("a.py").read_text()
    with Terminal([sys.executable, "-m", "tui_nn", "run.json"], size=(140, 50)) as terminal:
        terminal.see("rate 0.0001 ")
        terminal.send("\t")
        terminal.see("warmup 200")
        terminal.send("b\t\t\t")
        terminal.see(r"rate, by its schedule: 0.01 × 0.0100 = 1.00e-04")


def test_a_formula_that_is_not_the_function_is_never_exported(monkeypatch):
    wrong = Activation(np.sin, lambda z, h: np.cos(z), formula="np.sin(z)")
    monkeypatch.setitem(ACTIVATIONS, "sine", wrong)
    with pytest.raises(UserError, match="formula of sine"):
        api.train("xor", activation="sine", epochs=1).export("out.py")
