"""The four steps: one step of training, with its real numbers."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

FEATURE = Feature(
    views=(
        ViewEntry(
            "b",
            f"{__name__}.view:StepsView",
            "Backpropagation, step by step",
            Needs.NETWORK,
            "steps",
        ),
    )
)
