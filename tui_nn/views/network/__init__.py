"""The network view: what each neuron computes, and each layer's health."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

_VIEW, _TITLE = f"{__name__}.view:NetworkView", "Network view: what each neuron computes"
FEATURE = Feature([ViewEntry("n", _VIEW, _TITLE, Needs.NETWORK, "network")])
