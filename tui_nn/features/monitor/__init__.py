"""Watching a user's own model learn. Their script only writes a log, and the app only reads it.

Read `log_format` first. The script's side starts at `monitor`, and the app's side at `reader`.
"""

from tui_nn.app.feature import Feature, Verb

_VERB = Verb(
    "watch", f"{__name__}.verb:command", "LOG...", "follow your own training loop", ".nnlog"
)
_EXPORT = Verb("export", f"{__name__}.verb:export_command", suffix=".nnlog")
FEATURE = Feature(verbs=[_VERB], variants=[_EXPORT])
