"""The main screen: the plane, its editor and the settings."""

from tui_nn.app.feature import Feature, Verb, ViewEntry

_VIEW = ViewEntry("", f"{__name__}.view:PlaneView", "Back to the plane")
_NEW = Verb("new", f"{__name__}.verb:new_command", "[NAME]", "draw your own points")
_ROW = ViewEntry("I", f"{__name__}.row:RowView", "Open the row by the cursor, and try other values")
FEATURE = Feature([_VIEW, _ROW], [Verb("", f"{__name__}.verb:command"), _NEW], row_view=_ROW.place)
