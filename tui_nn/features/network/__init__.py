"""The network view: what each neuron computes, and each layer's health."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

FEATURE = Feature(
    views=(
        ViewEntry(
            "n",
            f"{__name__}.view:NetworkView",
            "Network view: what each neuron computes",
            Needs.NETWORK,
            "network",
        ),
    )
)
