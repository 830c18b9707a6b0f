"""Lessons: their files, a learner's way through them, and handing them in."""

from tui_nn.app.feature import Feature, Verb

FEATURE = Feature(
    verbs=(
        Verb(
            "lesson",
            f"{__name__}.verb:command",
            "[NAME|FILE]",
            "learn by predicting, then watching",
        ),
    ),
    extension=f"{__name__}.commands:Lessons",
    listing=f"{__name__}.verb:print_lessons",
)
