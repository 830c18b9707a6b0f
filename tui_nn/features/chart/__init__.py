"""The learning curve at full size."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

_VIEW, _TITLE = f"{__name__}.view:ChartView", "The loss chart, full screen"
FEATURE = Feature([ViewEntry("C", _VIEW, _TITLE, Needs.HISTORY, "chart")])
