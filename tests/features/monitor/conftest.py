import pytest

from tui_nn.features.monitor import photographer


@pytest.fixture(autouse=True)
def one_grid(monkeypatch):
    """A picture's grid would otherwise depend on how busy the machine is."""
    monkeypatch.setattr(photographer, "GRIDS", (3072,))
