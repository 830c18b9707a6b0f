"""The teacher's screen: a second, small app on the same canvas and terminal code."""

from tui_nn.app.feature import Feature, Verb

_VERB = Verb("class", f"{__name__}.verb:command", "FOLDER", "a class's progress and answers, live")
FEATURE = Feature(verbs=[_VERB])
