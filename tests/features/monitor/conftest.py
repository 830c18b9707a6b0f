import pytest

from tui_nn.features.monitor import monitor


@pytest.fixture(autouse=True)
def one_grid(monkeypatch):
    """A picture's grid would otherwise depend on how busy the machine is."""
    monkeypatch.setattr(monitor, "GRIDS", (3072,))
