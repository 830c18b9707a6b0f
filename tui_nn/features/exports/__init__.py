"""Taking a run away: predictions, pictures, points, code and ONNX."""

from tui_nn.app.feature import Feature, Verb

_PREDICT, _EXPORT = f"{__name__}.verbs:predict_command", f"{__name__}.verbs:export_command"
_VERBS = [
    Verb("predict", _PREDICT, "RUN FILE", "predictions from a saved run, as CSV"),
    Verb("export", _EXPORT, "RUN OUT", "a saved run as .html, .py, .onnx, .svg or .csv"),
]
FEATURE = Feature(verbs=_VERBS, extension=f"{__name__}.commands:ExportCommands")
