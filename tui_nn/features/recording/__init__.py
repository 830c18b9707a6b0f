"""Casts and GIFs, of a live session or of a tape."""

from tui_nn.app.feature import Feature, Verb

_COMMAND = f"{__name__}.verb:command"
_VERB = Verb("record", _COMMAND, "TAPE -o OUT", "a GIF or an asciicast, from a script")
FEATURE = Feature(verbs=[_VERB], extension=f"{__name__}.commands:Recorder")
