"""How well each class is told from the others."""

from tui_nn.app.feature import Feature, ViewEntry

_VIEW, _TITLE = f"{__name__}.view:ClassesView", "Legend and confusion matrix"
FEATURE = Feature([ViewEntry("i", _VIEW, _TITLE)])
