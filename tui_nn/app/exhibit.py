"""Something that was learnt elsewhere, and is shown in front of the boards."""

from tui_nn.app.feature import Needs
from tui_nn.draw.canvas import Span
from tui_nn.draw.theme import Theme
from tui_nn.runs.snapshot import Snapshot


class Exhibit:
    """This one stands still. A subclass may follow something that changes."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot

    @property
    def status(self) -> str:
        """It is "training" for as long as the screen may change without a key."""
        return "done"

    @property
    def notice(self) -> str:
        """Whatever the user should know, for as long as it is so."""
        return ""

    def has(self, needs: Needs) -> bool:
        has_history = bool(self.snapshot.history.rows)
        return needs is Needs.PREDICTOR or (needs is Needs.HISTORY and has_history)

    def headline(self, theme: Theme) -> tuple[str, list[Span]]:
        """Give a name for the header, and what follows it."""
        return self.snapshot.data.name, []

    def tick(self, now: float) -> bool:
        """Say whether there is something new to show."""
        return False
