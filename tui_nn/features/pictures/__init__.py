"""Rows that are pictures: a pad to draw on, a gallery of mistakes, and units as pictures."""

from tui_nn.app.feature import Feature, Needs, ViewEntry

_PAD, _NETWORK = f"{__name__}.view:PadView", f"{__name__}.network:PictureNetworkView"
_TITLE = "Gallery: the pictures that are misread"
GALLERY = ViewEntry("V", f"{__name__}.gallery:GalleryView", _TITLE, Needs.PICTURES, "gallery")
FEATURE = Feature([GALLERY], picture_views={"plane": _PAD, "row": _PAD, "network": _NETWORK})
