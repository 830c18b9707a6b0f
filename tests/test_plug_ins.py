"""Engines from other packages, found as installed packages are: by their metadata on the path."""

import json
import re
import subprocess
import sys
import tomllib

import pytest

from tests.helpers import ROOT
from tests.pty_terminal import TUI_NN, Terminal

GUIDE = (ROOT / "docs/engines.md").read_text()
BROKEN = {
    "raises_on_import": "raise ImportError('no GPU here')",
    "raises_at_work": "def engine(network):\n    return lambda *_: 1 / 0",
    "wrong_shape": "def engine(network):\n    return lambda *_: (1.0, [0.0])",
    "nan": "def engine(network):\n    return lambda p, *_: (0.5, p * float('nan'))",
    "exits": "raise SystemExit(3)",
}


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
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_guide_is_a_working_engine(install):
    autograd_example, engine, check = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    project = tomllib.loads(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1])["project"]
    ((name, target),) = project["entry-points"]["tui_nn.engines"].items()
    install(name, target, engine + "print('loaded')")
    assert run(sys.executable, "-c", check).returncode == 0
    assert float(run(sys.executable, "-c", autograd_example).stdout) == pytest.approx(
        -0.10284, 1e-3
    )
    report = json.loads(
        run(*TUI_NN, "train", "xor", "--engine", name, "--epochs=30", "--json").stdout
    )
    assert report["engine"] == "nudge"
    assert report["history"][-1]["loss"] == pytest.approx(0.005519766266, rel=1e-5)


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
        terminal.see("engine numpy")
        terminal.send("ee")
        terminal.see("bad engine")
        terminal.send(" ")
        terminal.see(r"done  epoch 150/150[\s\S]*loss 0.000623[\s\S]*engine numpy")
