"""Taking a run away: predictions, pictures, points, code and ONNX."""

from tui_nn.app.feature import Feature, Verb

FEATURE = Feature(
    verbs=(
        Verb(
            "predict",
            f"{__name__}.verbs:predict_command",
            "RUN FILE",
            "predictions from a saved run, as CSV",
        ),
        Verb(
            "export",
            f"{__name__}.verbs:export_command",
            "RUN OUT",
            "a saved run as .py, .onnx, .svg or .csv",
        ),
    ),
    extension=f"{__name__}.commands:ExportCommands",
)
