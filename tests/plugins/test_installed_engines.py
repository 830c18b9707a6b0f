"""Engines from other packages, found as installed packages are: by their metadata on the path."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.helpers import ENGINES, ROOT, app, board, save
from tests.support.pty_terminal import TUI_NN, Terminal
from tui_nn.training.state import Position

GUIDE = (ROOT / "docs/reference/plugins.md").read_text().partition("\n## In a package\n")[2]
EXAMPLE = ROOT / "docs/examples/nudge_engine.py"
BROKEN = {
    "raises_on_import": "raise ImportError('no GPU here')",
    "raises_at_work": "def engine(network):\n    return lambda *_: 1 / 0",
    "wrong_shape": "def engine(network):\n    return lambda *_: (1.0, [0.0])",
    "nan": "def engine(network):\n    return lambda p, *_: (0.5, p * float('nan'))",
    "exits": "raise SystemExit(3)",
}
FATAL = {
    "dies_on_import": "import os; os._exit(1)",
    "dies_at_work": "import os\ndef engine(network):\n    return lambda *_: os._exit(1)",
}
RACE = ["race", "xor", "--lane", "--engine numpy", "--lane", "--engine bad", "--lane", "--lr 0.1"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    site = tmp_path / "site"
    monkeypatch.setenv("PYTHONPATH", str(site))

    def install(name, target, source):
        module = target.partition(":")[0]
        metadata = site / f"{module}-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text(f"Name: {module}\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[tui_nn.engines]\n{name} = {target}\n")
        (site / f"{module}.py").write_text(source)

    return install


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)


def test_the_guide_is_a_working_engine(install):
    autograd_example, check = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    project = tomllib.loads(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])["project"]
    ((name, target),) = project["entry-points"]["tui_nn.engines"].items()
    install(name, target, EXAMPLE.read_text() + "print('loaded')")
    assert run(sys.executable, "-c", check).returncode == 0
    assert float(run(sys.executable, "-c", autograd_example).stdout) == pytest.approx(
        -0.10284, 1e-3
    )
    report = json.loads(
        run(*TUI_NN, "train", "xor", "--engine", name, "--epochs=30", "--json").stdout
    )
    assert report["engine"] == "nudge"
    assert report["history"][-1]["loss"] == pytest.approx(0.005519766266, rel=1e-5)


def test_the_example_engine_is_a_working_plug_in(monkeypatch):
    monkeypatch.chdir(EXAMPLE.parent)
    _, *arguments = re.search(r"```sh\n(.*)", GUIDE)[1].split()
    result = run(*TUI_NN, *arguments)
    assert "20/20" in result.stdout
    assert "on the nudge engine" in result.stderr


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_plug_in_is_one_sentence_and_harms_no_other(install, fault):
    install("bad", "bad:engine", BROKEN[fault])
    result = run(*TUI_NN, "train", "xor", "--engine", "bad")
    assert result.returncode in (1, 2)
    assert re.fullmatch(r"The bad engine failed \(.*\); use another engine.\n", result.stderr)
    listing = run(*TUI_NN, "list")
    assert listing.returncode == 0
    assert "scalar" in listing.stdout


@pytest.mark.parametrize("source", [BROKEN["raises_at_work"], "import os; os.abort()"])
def test_the_app_goes_on_when_a_plug_in_fails_or_kills_the_worker(install, source):
    install("bad", "bad:engine", source)
    with Terminal([*TUI_NN, "--paused", "--speed", "max"]) as terminal:
        terminal.see("q quit")
        terminal.send("e" * len(ENGINES))
        terminal.see("bad engine")
        terminal.send(" ")
        terminal.see(r"done  epoch 150/150[\s\S]*loss 0.000623[\s\S]*engine numpy")


@pytest.mark.parametrize("fault", ["raises_on_import", "raises_at_work", "nan", *FATAL])
def test_a_race_goes_on_without_the_lane_that_failed(install, fault):
    install("bad", "bad:engine", (BROKEN | FATAL)[fault])
    result = run(*TUI_NN, *RACE, "--json")
    lanes = json.loads(result.stdout)["lanes"]
    assert [lane["epoch"] for lane in lanes] == [150, 0, 150]
    assert [bool(lane["failure"]) for lane in lanes] == [False, True, False]
    assert (result.returncode, result.stderr) == (1, f"Lane 2 is out. {lanes[1]['failure']}\n")
    assert lanes[1]["failure"].startswith("The bad engine")


@pytest.mark.parametrize("fault", ["nan", "dies_at_work"])
def test_the_race_view_names_the_lane_that_failed(install, fault):
    install("bad", "bad:engine", (BROKEN | FATAL)[fault])
    with Terminal([*TUI_NN, *RACE, "--speed", "max"]) as terminal:
        terminal.see(r"done  epoch 150/150[\s\S]*1 numpy +17 +0.0006.*\n.*2 bad .* bad failed")
        terminal.see("Lane 2 is out. The bad engine")


def test_a_plug_in_keeps_the_lanes_that_it_can_train(install):
    source = """
from tui_nn.engines.vectorised import NumpyEngine
def engine(network):
    assert network.activation != "sigmoid"
    return NumpyEngine(network)
"""
    install("picky", "picky:engine", source)
    lanes = ["--lane", "--activation sigmoid", "--lane", "--activation tanh"]
    result = run(*TUI_NN, "race", "xor", "--engine", "picky", *lanes, "--json")
    assert [lane["epoch"] for lane in json.loads(result.stdout)["lanes"]] == [0, 150]


def save_with_a_missing_engine(shown_epoch):
    trained = board("xor", epoch=20)
    trained.run.go_to(Position(shown_epoch))
    trained.run.paused = True
    save(trained, Path("r.json"))
    Path("r.json").write_text(Path("r.json").read_text().replace('"numpy"', '"gone"'))


def test_a_missing_engine_gives_way_by_name_and_its_stretch_is_not_replayed():
    save_with_a_missing_engine(shown_epoch=20)
    with app("r.json") as ui:
        ui.see(r"no engine called gone[\s\S]*Switched to numpy")
        ui.run.seek(Position(10))
        ui.see("Stopped at epoch 0. There is no engine")
        assert (ui.run.epoch, ui.run.furthest.position.epoch) == (0, 20)


def test_a_rewound_run_waits_until_its_missing_engine_is_replaced():
    save_with_a_missing_engine(shown_epoch=10)
    with app("r.json", "--speed", "5") as ui:
        ui.press("space")
        ui.see("Stopped at epoch 10")
        ui.press("e", "space")
        ui.see(r"epoch 1[1-9]/150[\s\S]*engine numpy")


def test_a_race_whose_every_engine_is_missing_does_not_claim_to_have_diverged():
    save_with_a_missing_engine(shown_epoch=10)
    with app("race", "r.json") as ui:
        ui.see(r"paused  epoch 0/150([\s\S]*?gone failed){4}")
