"""The loss landscape: a map of the loss, with the path that training took."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

_VIEW, _TITLE = f"{__name__}.view:LandscapeView", "Loss landscape: a map with the run's path"
FEATURE = Feature([ViewEntry("M", _VIEW, _TITLE, Needs.NETWORK, "map")])
