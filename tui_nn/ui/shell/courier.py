"""Takes a learner's records to the class's folder, so that no key waits for that folder."""

import threading
from collections.abc import Callable
from pathlib import Path

from tui_nn.errors import UserError
from tui_nn.lessons.drop_box import hand_in
from tui_nn.lessons.record import Record
from tui_nn.text import listing
from tui_nn.ui.state.background import Background

PARTING_SECONDS = 3.0  # that the app waits for a slow folder as it ends


class Courier:
    """Delivers the latest of each record. What fails is tried again with the next."""

    def __init__(self, folder: Path, background: Background, tell: Callable[[str], object]) -> None:
        self.folder, self._background, self._tell = folder, background, tell
        self.problem = ""
        self._has_complained = False
        self._latest: dict[str, Record] = {}  # by id
        self._delivered: dict[str, Record] = {}
        self._one_at_a_time = threading.Lock()

    def send(self, record: Record) -> None:
        if record != self._latest.get(record.id):
            self._latest = self._latest | {record.id: record}  # a thread may be reading the old one
            self._background.read(self._deliver, self._report)

    def close(self, patience: float = PARTING_SECONDS) -> str:
        """Try once more, and return the parting words."""
        last_try = threading.Thread(target=self._deliver, daemon=True)
        last_try.start()
        last_try.join(min(patience, PARTING_SECONDS))
        missing = [r.lesson for r in self._latest.values() if r != self._delivered.get(r.id)]
        if not missing:
            return f"Your answers are handed in to {self.folder}." if self._latest else ""
        cause = self.problem or f"{self.folder} is too slow."
        return f"{cause} To hand in {listing(missing, 'and')} later, add --write-only."

    def _deliver(self) -> None:
        with self._one_at_a_time:
            try:
                for record in self._latest.values():
                    if record != self._delivered.get(record.id):
                        hand_in(record, self.folder)
                        self._delivered[record.id] = record
                self.problem = ""
            except UserError as error:
                self.problem = str(error)

    def _report(self, result: Callable[[], None]) -> None:
        result()
        if self.problem and not self._has_complained:
            self._has_complained = True
            self._tell(f"{self.problem} Your answers are not shared yet, but the lesson goes on.")
