"""Races: several sets of settings, trained side by side."""

from tui_nn.app.feature import Feature, Needs, Verb, ViewEntry

FEATURE = Feature(
    views=(
        ViewEntry(
            "v",
            f"{__name__}.view:RaceView",
            "Race settings against each other...",
            Needs.NETWORK,
            "race",
        ),
    ),
    verbs=(
        Verb(
            "race", f"{__name__}.verb:command", "DATA --lane ...", "compare settings side by side"
        ),
    ),
)
