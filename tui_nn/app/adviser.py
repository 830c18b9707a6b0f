"""Advice takes passes over the points, so it is worked out in the background, and kept."""

from functools import partial

from tui_nn.app.background import Background
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.health import may_have_stalled
from tui_nn.runs.run import Run


class Adviser:
    """Holds the advice for the run on screen, which is empty while all is well."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._case: object = None  # what the advice is about
        self._is_busy = False
        self._run: Run | None = None
        self.words = ""

    def follow(self, run: Run) -> bool:
        """Ask again if the run has changed enough. Say whether the advice has changed."""
        before, case, self._run = self.words, _case_of(run), run
        if case != self._case:
            self._case, self.words = None, ""
        if case != self._case and not self._is_busy:
            self._case, self._is_busy = case, True
            self._background.paint(
                partial(_advice_or_fault, run.copy()), partial(self._receive, case)
            )
        return self.words != before

    def _receive(self, case: object, words: str) -> None:
        self._is_busy = False
        if case == self._case:
            self.words = words
        if self._run is not None:
            self.follow(self._run)


def _advice_or_fault(run: Run) -> str:
    from tui_nn.runs.advice import advice

    try:
        return advice(run)
    except PluginError as error:
        return str(error)


def _case_of(run: Run) -> object:
    """A flat run that goes on training is judged once, and again when it ends."""
    if run.has_diverged or (run.status == "done" and may_have_stalled(run)):
        return run.model
    if may_have_stalled(run):
        return run, run.settings, run.data
    return None
