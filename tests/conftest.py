import json
import os

import pytest
from hypothesis import settings

# As on the command line. Two tests whose threads spin on the same cores would take minutes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


def pytest_xdist_auto_num_workers():
    """Many tests wait for a terminal or a server, so each core can take two."""
    return min(2 * os.cpu_count(), 8)


def pytest_addoption(parser):
    parser.addoption("--renew", action="store_true", help="Rewrite the snapshots of the screen.")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """Every test gets its own home and working folder, and an ordinary 256-colour terminal."""
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("XDG_", "TEXTUAL", "ASCIINEMA", "SSH_", "TMUX")) or name in (
            "NO_COLOR", "FORCE_COLOR", "COLORTERM", "STY", "COLUMNS", "LINES",
        ):  # fmt: skip
            monkeypatch.delenv(name)
    return home


@pytest.fixture
def tui_nn(capsys):
    """Run the command line in this process. Gives the exit code, stdout and stderr."""
    from tui_nn import cli

    def run(*arguments):
        code = cli.run([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def report(tui_nn):
    def run(*arguments):
        code, output, _ = tui_nn(*arguments, "--json")
        assert code == 0
        return json.loads(output)

    return run
