"""The loss landscape: a map of the loss, with the path that training took."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

FEATURE = Feature(
    views=(
        ViewEntry(
            "M",
            f"{__name__}.view:LandscapeView",
            "Loss landscape: a map with the run's path",
            Needs.NETWORK,
        ),
    )
)
