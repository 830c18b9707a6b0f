"""Activations, optimizers and engines from a plain file, or from a package."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import equations
from tests.support.helpers import ENGINES, ROOT, app, board, save, trained
from tests.support.pty_terminal import TUI_NN, Terminal
from tui_nn.app import autosave, state_folder
from tui_nn.errors import UserError
from tui_nn.nn.optimizers import OPTIMIZERS, Hyperparameters, Memory
from tui_nn.plugins import load_plugin, loading
from tui_nn.plugins.catalogue import CATALOGUES
from tui_nn.runs import jobs
from tui_nn.training.state import Position

EXERCISES = ROOT / "docs/exercises"
GUIDE = (ROOT / "docs/reference/plugins.md").read_text()
MINE = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]
USE_MINE = ["--plugin", "mine.py", "--activation", "sine", "--optimizer", "sign"]
HEAD = "import math, numpy as np; from tui_nn.plugins import *\n"
FAILS_LATE = """def rule(w, g, memory, hyper):
    print("step", memory.t)
    return w - hyper.rate * g + 0 / (memory.t - 30), memory
late = Optimizer(rule)"""
FAILS_FAR = """def value(z):
    assert np.abs(z).max() < 3.5, "too far"
    return np.tanh(z)
far = Activation(value, lambda z, h: 1 - h * h)"""


def unload():
    for catalogue in CATALOGUES.values():
        while catalogue.files:
            del catalogue.table[catalogue.files.popitem()[0]]
        catalogue.refused.clear()
    loading.LOADED.clear()
    jobs._prepared.cache_clear()


@pytest.fixture(autouse=True)
def only_built_ins_afterwards():
    yield
    unload()


def write(source):
    Path("mine.py").write_text(HEAD + source)
    return "mine.py"


def solution(name):
    return EXERCISES / "solutions" / f"{name}.py"


@pytest.mark.parametrize(
    ("name", "setting", "hint"),
    [
        ("silu", "--activation", "but the formula z * (0.5"),
        (
            "nesterov",
            "--optimizer",
            "Step 1 takes w from 0.5 to 0.495, but its formulas give 0.4905",
        ),
        ("backprop", "--engine", "layer 1's weights and layer 1's biases is always zero"),
    ],
)
def test_a_skeleton_fails_and_its_solution_passes_and_trains(tui_nn, report, name, setting, hint):
    code, output, _ = tui_nn("check", EXERCISES / f"{name}.py")
    assert code == 1 and hint in output
    assert tui_nn("check", solution(name))[0] == 0
    history = report("train", "moons", "--plugin", solution(name), setting, name)["history"]
    assert history[-1]["loss"] < history[0]["loss"] / 3


def test_nesterov_takes_the_steps_that_pytorch_does():
    torch = pytest.importorskip("torch")
    load_plugin(solution("nesterov"))
    assert OPTIMIZERS["nesterov"].settings == ("momentum",)
    w, memory = np.array([1.0, -2.0]), Memory.blank(2)
    theirs = torch.tensor(w)
    sgd = torch.optim.SGD([theirs], lr=0.05, momentum=0.9, nesterov=True)
    for _ in range(20):
        w, memory = OPTIMIZERS["nesterov"].rule(w, w**3, memory, Hyperparameters(0.05))
        theirs.grad = theirs**3
        sgd.step()
    np.testing.assert_allclose(w, theirs.numpy(), rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "words"),
    [
        ("backprop", "delta.sum(", "2 * delta.sum(", "layer 1's biases is off by a factor of 2"),
        ("backprop", "= delta @", "= -delta @", "layer 1's weights is of the wrong sign"),
        ("backprop", "gradient / len(inputs)", "gradient", "should be their mean"),
        ("backprop", "loss / len(inputs)", "loss", "the loss is a sum over the points"),
        ("backprop", " * slope(sums[i - 1], values[i])", "", "the last layer is right"),
        ("backprop", "values[i].T", "values[i]", "mine.py, line 24: ValueError"),
        ("silu", "s + z *", "s + abs(z) *", "slope is wrong where z < 0"),
        ("silu", "s + z * s * (1 - s)", "3 * (s + z * s * (1 - s))", "off by a factor of 3"),
        ("silu", "0.5 + 0.5 * np.tanh(z / 2)", "np.exp(z) / (1 + np.exp(z))", "at z = 1000"),
        ("nesterov", "w - hyper", "w + hyper", "It goes uphill"),
        ("nesterov", "Memory(t, m, v)", "memory", "It forgets its memory"),
        ("nesterov", "hyper.rate", "0.01", "ignores the learning rate"),
    ],
)
def test_the_check_names_the_mistake(tui_nn, name, right, wrong, words):
    Path("mine.py").write_text(solution(name).read_text().replace(right, wrong))
    code, output, _ = tui_nn("check", "mine.py")
    assert code == 1 and words in output


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def f(:", "mine.py, line 2: SyntaxError"),
        ("\nraise SystemExit(3)", "mine.py, line 3: SystemExit: 3"),
        ("x = 1", "offers nothing"),
        ("relu = Activation(np.sin, np.cos)", "already an activation called relu"),
        ("scalar = Engine(print)", "already an engine called scalar"),
        ("from tui_nn.nn.optimizers import *; del OPTIMIZERS['sgd']", "own tables"),
        ("a = Activation(lambda z: math.exp(z), np.add)", "line 2: it is given whole arrays"),
        ("a = Activation(lambda z: max(z, 0), np.add)", "line 2: it is given whole arrays"),
        ("a = Activation(np.sin, lambda z: z)", "called as slope(z, h)"),
        ("a = Activation(lambda z: None, np.add)", "line 2: the value that it returned is None"),
        ("a = Activation(lambda z: z[0], np.add)", "shape (4,), not (3, 4)"),
        ("a = Activation(lambda z: np.log(z), np.add)", "NaN or infinite at z = -3"),
        ("o = Optimizer(lambda w, g, memory, hyper: w)", "return w, Memory(t, m, v)"),
        ("o = Optimizer(lambda w, g, memory, hyper: (w / 0, memory))", "w is NaN"),
        ("o = Optimizer(lambda w, g, memory, hyper: (w, (1, g, g)))", "cannot be negative"),
    ],
)
def test_a_fault_at_load_is_one_sentence(tui_nn, source, words):
    code, output, errors = tui_nn("train", "xor", "--plugin", write(source))
    assert (code, output, errors.count("\n")) == (2, "", 1) and words in errors
    assert tui_nn("check", "mine.py")[0] == 1
    assert "sgd" in OPTIMIZERS


def test_code_that_works_in_place_trains_alike_on_both_engines_and_rewinds():
    source = """
def value(z):
    z[z < 0] = 0
    return z
def rule(w, g, memory, hyper):
    memory.m[:] = hyper.momentum * memory.m + g
    w -= hyper.rate * memory.m
    return w, memory
my_relu, ball = Activation(value, lambda z, h: z > 0), Optimizer(rule)"""
    load_plugin(write(source))
    built_in = trained("xor", activation="relu", optimizer="momentum", epochs=10, lr=0.02)
    built_in.go_to(Position(4))
    for engine in ENGINES:
        run = trained(
            "xor", activation="my-relu", optimizer="ball", epochs=10, lr=0.02, engine=engine
        )
        run.go_to(Position(4))
        np.testing.assert_allclose(run.state.parameters, built_in.state.parameters, atol=1e-12)
    assert run.model.activation.can_die


def test_they_are_in_the_help_the_list_the_panel_and_every_view(tui_nn):
    write(MINE)
    assert re.search(r"sine[\s\S]*\bsign\b", tui_nn("--plugin", "mine.py", "--help")[1])
    assert re.search(r"sine +From .*mine.py", tui_nn("list", "--plugin", "mine.py")[1])
    *_, backward, update = equations.stages("xor", *USE_MINE)
    equations.assert_adds_up(backward + update, at_least=5)
    assert "sign: w = w + its step" in update
    with app("xor", "--plugin=mine.py", "--activation=linear", "--optimizer=adamw") as ui:
        ui.set("activation", "right")
        ui.set("optimizer", "right")
        ui.command("copy the command")
        assert "tui-nn xor --plugin mine.py --activation sine" in ui.text
        assert ui.run.settings.optimizer == "sign"


def test_a_failure_in_mid_run_saves_the_run_and_prints_stay_off_stdout(tui_nn):
    arguments = ["--plugin", write(FAILS_LATE), "--optimizer=late", "--json", "--save=r.json"]
    code, output, errors = tui_nn("train", "moons", *arguments)
    assert (code, output) == (1, "")
    assert "The late optimizer failed (mine.py, line 4: ZeroDivisionError" in errors
    assert json.loads(Path("r.json").read_text())["state"]["epoch"] > 0


def test_the_app_pauses_and_goes_on_with_another_optimizer():
    with app("moons", "--plugin", write(FAILS_LATE), "--optimizer=late") as ui:
        ui.see(r"paused[\s\S]*late optimizer failed \(mine.py, line 4")
        assert ui.run.epoch > 0 and ui.run.settings.engine == "numpy"
        ui.set("optimizer", "left")
        ui.press("space")
        ui.wait_until(lambda: ui.run.epoch > 40)


@pytest.mark.parametrize("scale", [0.3, 10])
def test_no_view_falls_with_an_activation(scale):
    flags = ["--plugin", write(FAILS_FAR), "--activation=far", "--init-scale", scale, "--lr=0.1"]
    with app("moons", *flags) as ui:
        ui.see(r"paused[\s\S]*far activation failed")
        for view in ui.context.other_views:
            for key in (view.key, "tab", "tab", "tab", "tab", "space", "right", "escape"):
                ui.press(key)
                ui.advance(0.25)
        assert ui.run.settings.activation == "far"


def test_the_panel_outlives_the_plane_and_offers_another_activation():
    with app("moons", "--plugin", write(FAILS_FAR), "--activation=far", "--init-scale=10") as ui:
        ui.press("tab")
        assert "cannot be drawn" in ui.text and re.search(r"activation .*far", ui.text)
        ui.press("tab")
        ui.set("activation", "right")
        assert ui.run.settings.activation == "tanh" and "cannot be drawn" not in ui.text


def test_a_race_names_the_optimizer_that_failed(tui_nn):
    lanes = ["--lane=--optimizer late", "--lane=--optimizer sgd", "--epochs=50", "--json"]
    code, output, _ = tui_nn("race", "moons", "--plugin", write(FAILS_LATE), *lanes)
    first, second = json.loads(output)["lanes"]
    assert (code, second["epoch"]) == (1, 50) and "mine.py, line 4" in first["failure"]


def test_the_worker_runs_the_code_as_it_was_read_and_prints_stay_off_the_screen():
    write(MINE.replace("    return w", "    print('CHATTER' * (memory.t > 3))\n    return w"))
    with Terminal([*TUI_NN, "xor", *USE_MINE, "--paused", "--speed=max"]) as terminal:
        terminal.see("paused")
        write("raise SystemExit")
        terminal.send(" ")
        terminal.see("done  epoch 150/150")
        assert b"CHATTER" not in terminal.output


def test_a_changed_file_is_not_loaded_twice():
    load_plugin(write(MINE))
    load_plugin("mine.py")
    with pytest.raises(UserError, match="has changed"):
        load_plugin(write(MINE + "# more"))


def test_a_saved_run_says_what_it_needs_and_is_kept(tui_nn):
    assert tui_nn("train", "xor", "--plugin", write(MINE), *USE_MINE, "--save=r.json")[0] == 0
    assert "has no formula" in tui_nn("export", "r.json", "model.py")[2]
    unload()
    assert "r.json needs the activation sine; name" in tui_nn("export", "r.json", "a.svg")[2]
    assert "needs a plug-in" in tui_nn("train", "xor", "--save=r.json")[2]

    older, newer = (state_folder.state_folder() / f"boards/xor.{s}-0.changed.json" for s in "ab")
    state_folder.write_private(older, Path("r.json").read_bytes())
    with app("--resume") as ui:
        ui.see("needs the activation sine")
    save(board("xor", lr=0.5), "plain.json")
    state_folder.write_private(newer, Path("plain.json").read_bytes())
    autosave.prune("b")
    newer.unlink()
    with app("--resume", "--plugin", "mine.py") as ui:
        assert (ui.run.settings.activation, ui.run.epoch) == ("sine", 150)


def test_a_tape_cannot_load_code_by_itself(tui_nn):
    write(MINE + "open('ran', 'w').close()")
    Path("a.tape").write_text(f"Run xor {' '.join(USE_MINE)}\nSleep 0.2s\n")
    assert "a tape cannot load code" in tui_nn("record", "a.tape")[2]
    assert not Path("ran").exists()
    assert tui_nn("record", "a.tape", "--plugin", "mine.py")[0] == 0


def test_a_package_offers_them_and_an_ordinary_run_does_not_look(tmp_path, monkeypatch):
    write(MINE)
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    points = re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1]
    Path("mine-1.dist-info/entry_points.txt").write_text(
        re.sub(r'project.entry-points.|"', "", points)
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    race = [*TUI_NN, "race", "xor", "--lane=--activation sine", "--lane=--optimizer sign", "--json"]
    lanes = json.loads(subprocess.check_output(race))["lanes"]
    assert [lane["epoch"] for lane in lanes] == [150, 150]
    ordinary = """from tui_nn import cli; from tui_nn.plugins.catalogue import CATALOGUES
assert cli.run(["train", "xor", "--activation=relu"]) == 0
assert not any("installed" in vars(catalogue) for catalogue in CATALOGUES.values())"""
    assert subprocess.run([sys.executable, "-c", ordinary]).returncode == 0


def test_a_run_says_when_its_activation_has_been_edited_since():
    def tui_nn(*arguments):
        command = [*TUI_NN, *arguments, "--plugin", "bend.py"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    source = "from tui_nn.plugins import Activation\n"
    source += "bend = Activation(lambda z: z / {0}, lambda z, h: 1 / {0})"
    Path("bend.py").write_text(source.format(2))
    tui_nn("train", "xor", "--activation", "bend", "--epochs", "2", "--save", "run.json")
    assert "changed" not in tui_nn("export", "run.json", "a.svg")
    Path("bend.py").write_text(source.format(3))
    assert "bend activation has changed" in tui_nn("export", "run.json", "a.svg")
    assert "bend activation has changed" in tui_nn("train", "run.json")


ONE_OF_EACH = """from tui_nn.engines.vectorised import NumpyEngine
SIZE = 1
def rule(w, g, memory, hyper):
    return w - SIZE * hyper.rate * g, memory
plain = Optimizer(rule, ("w = w - 1 * rate * g",))
wave = Activation(np.sin, lambda z, h: 1 * np.cos(z), "sin(z)")
def build(network):
    return NumpyEngine(network)
copy = Engine(build)
"""


@pytest.mark.parametrize(
    ("edits", "changed"),
    [
        ({"SIZE = 1": "SIZE = 2", "w - 1 *": "w - 2 *"}, "plain optimizer"),
        ({"1 * np.cos": "1.0000001 * np.cos"}, "wave activation"),
        ({"return NumpyEngine": "network.sizes\n    return NumpyEngine"}, "copy engine"),
        ({"SIZE = 1": "SIZE  = 1  # a remark\nother = Activation(np.cos, np.add)"}, None),
    ],
)
def test_an_edit_to_any_kind_is_noticed_and_stops_the_scripts_claim(tui_nn, edits, changed):
    flags = ["--activation=wave", "--optimizer=plain", "--engine=copy", "--epochs=5"]
    tui_nn("train", "xor", "--plugin", write(ONE_OF_EACH), *flags, "--save=run.json")
    source = ONE_OF_EACH
    for old, new in edits.items():
        source = source.replace(old, new)
    unload()
    tui_nn("train", "run.json", "--plugin", write(source), "--save=run.json")
    note = tui_nn("export", "run.json", "train.py", "--torch")[2]
    assert re.findall(r"The (\w+ \w+) has changed", note) == [changed] * bool(changed)
    assert ("same loss" in note + Path("train.py").read_text()) == (not changed)


def test_an_edited_optimizer_is_noticed_in_a_run_with_no_digests(tui_nn):
    flags = ["--optimizer=plain", "--epochs=5", "--save=run.json"]
    tui_nn("train", "xor", "--plugin", write(ONE_OF_EACH), *flags)
    Path("run.json").write_text(Path("run.json").read_text().replace('"plug_ins"', '"unknown"'))
    assert "changed" not in tui_nn("train", "run.json")[2]
    unload()
    load_plugin(write(ONE_OF_EACH.replace("SIZE = 1", "SIZE = 2")))
    assert "plain optimizer has changed" in tui_nn("train", "run.json")[2]


@pytest.mark.parametrize(
    ("line", "flag", "cause"),
    [
        ("bad = Activation(lambda z: None, np.add)", "--activation", "is None"),
        ("bad = Activation(np.sin)", "--activation", "line 2: TypeError"),
        ("bad = Optimizer(lambda w, g, memory, hyper: w)", "--optimizer", "must end with"),
        ("bad = Engine(unknown)", "--engine", "NameError"),
    ],
)
def test_a_bad_record_refuses_only_itself(tui_nn, line, flag, cause):
    train = ["train", "xor", "--epochs=1", "--plugin", write(f"{line}\n{ONE_OF_EACH}")]
    code, _, error = tui_nn(*train, "--activation=wave", "--optimizer=plain", "--engine=copy")
    assert (code, cause in error) == (0, True)
    code, _, error = tui_nn(*train, flag, "bad")
    assert (code, cause in error) == (2, True)
    unload()
    code, output, _ = tui_nn("check", "mine.py")
    assert (code, output.count("passes")) == (1, 3)
