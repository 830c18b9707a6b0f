"""Casts and GIFs, of a live session or of a tape."""

from tui_nn.app.feature import Feature, Verb

FEATURE = Feature(
    verbs=(
        Verb(
            "record",
            f"{__name__}.verb:command",
            "TAPE -o OUT",
            "a GIF or an asciicast, from a script",
        ),
    ),
    extension=f"{__name__}.commands:Recorder",
)
