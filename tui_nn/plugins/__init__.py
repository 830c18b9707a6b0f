"""A plug-in file makes these records, and each goes by the name of its variable.

sine = Activation(np.sin, slope=lambda z, h: np.cos(z))
"""

from tui_nn.nn.activations import Activation
from tui_nn.nn.optimizers import Memory, Optimizer
from tui_nn.plugins.catalogue import Engine
from tui_nn.plugins.loading import load_plugin

__all__ = ["Activation", "Engine", "Memory", "Optimizer", "load_plugin"]
