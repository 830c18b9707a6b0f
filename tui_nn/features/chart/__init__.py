"""The learning curve at full size."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

FEATURE = Feature(
    views=(
        ViewEntry("C", f"{__name__}.view:ChartView", "The loss chart, full screen", Needs.HISTORY),
    )
)
