"""The main screen: the plane, its editor and the settings."""

from tui_nn.app.feature import Feature, Verb, ViewEntry

FEATURE = Feature(
    views=(ViewEntry("", f"{__name__}.view:PlaneView", "Back to the plane"),),
    verbs=(Verb("", f"{__name__}.verb:command"),),
)
