import os

import pytest


@pytest.fixture(autouse=True)
def without_scikit_learn(request, tmp_path, monkeypatch):
    """A server imports it for its seats, which doubles the time that the server takes to start."""
    if "scikit_learn" not in request.node.name:
        folder = tmp_path / "uninstalled"
        folder.mkdir()
        (folder / "sklearn.py").write_text("raise ImportError")
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
