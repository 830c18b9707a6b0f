"""How well each class is told from the others."""

from tui_nn.app.feature import Feature, ViewEntry

FEATURE = Feature(
    views=(ViewEntry("i", f"{__name__}.view:ClassesView", "Legend and confusion matrix"),)
)
