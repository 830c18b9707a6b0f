"""Lessons: their files, a learner's way through them, and handing them in."""

from tui_nn.app.feature import Feature, Verb

_COMMAND, _LISTING = f"{__name__}.verb:command", f"{__name__}.verb:print_lessons"
_VERB = Verb("lesson", _COMMAND, "[NAME|FILE]", "learn by predicting, then watching")
FEATURE = Feature(verbs=[_VERB], extension=f"{__name__}.first_screen:LessonsSign", listing=_LISTING)
