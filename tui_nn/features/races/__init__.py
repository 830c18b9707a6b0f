"""Races: several sets of settings or kinds of model, side by side, and whether any is ahead."""

from tui_nn.app.feature import Feature, Needs, Verb, ViewEntry

_VIEW, _TITLE = f"{__name__}.view:RaceView", "Race settings against each other..."
_VERB = Verb("race", f"{__name__}.verb:command", "DATA --lane ...", "compare settings side by side")
FEATURE = Feature([ViewEntry("v", _VIEW, _TITLE, Needs.NETWORK, "race")], [_VERB])
