"""Is it any good? A verdict, and a report of scores, of the columns and of the worst rows."""

from tui_nn.app.feature import Feature, Needs, Verb, ViewEntry

_TITLE = "Report: confusion matrix or errors, columns, worst rows"
_VERB = Verb("report", f"{__name__}.verb:command", "RUN", "how good a saved run is, and where not")
REPORT = ViewEntry("i", f"{__name__}.view:ReportView", _TITLE, Needs.ANSWERS, "report")
FEATURE = Feature([REPORT], [_VERB])
