"""The four steps: one step of training, with its real numbers."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

_VIEW, _TITLE = f"{__name__}.view:StepsView", "Backpropagation, step by step"
FEATURE = Feature([ViewEntry("b", _VIEW, _TITLE, Needs.NETWORK, "steps")])
