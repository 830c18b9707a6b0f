"""How much may be sent now without making the next key wait behind it.

sshd buffers megabytes, so a write that succeeds says nothing. Instead, each write ends by asking
the terminal where its cursor is. The answer is a receipt: everything before it is on the screen.
Receipts give the round trip and the link's rate, and bytes without a receipt are kept to what the
link delivers in one round trip and a moment more. Without receipts, there is a fixed byte budget.
"""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

DEFAULT_BUDGET = 20_000  # bytes a second, where the link cannot be measured
BURST_SECONDS = 0.15  # this much time's budget may be spent at once
QUEUE_SECONDS = 0.055  # how long a key's effect may wait behind pictures
LEAST_WINDOW = 1000
FIRST_FRAME = 8000  # bytes that may go out at first, where receipts will soon measure the link
SILENCE_SECONDS = 3.0  # after this long without a receipt, assume that none will come
NUDGE_SECONDS = 0.5
TAGS = 64
TAG_ROW = 2  # on row 1, a receipt would read the same as F3 with a modifier


class _Sent(NamedTuple):
    """A write whose receipt has not come yet."""

    tag: int
    time: float
    total: int  # bytes written, up to and including this write
    delivered: int  # bytes known to be delivered when it was written


class Link:
    """Measures the connection to the terminal, and says how many bytes it has room for."""

    def __init__(self, clock: Callable[[], float], asks: bool, budget: float | None) -> None:
        """`budget` is bytes a second. With None, the default one applies until receipts come."""
        self._clock, self._asks, self._budget = clock, asks, budget
        self.answers = False
        self._sent: deque[_Sent] = deque(maxlen=1000)
        self._total = self._delivered = self._tag = 0
        self._round_trip = math.inf
        self._rate = 0.0
        self._credit = FIRST_FRAME if asks else DEFAULT_BUDGET * BURST_SECONDS
        self._credited_at = clock()
        self._heard_at = clock()

    def room(self) -> float:
        """Return how many bytes may be sent now. It is negative after a write that overshot."""
        now = self._clock()
        if self._sent and now - max(self._heard_at, self._sent[0].time) > SILENCE_SECONDS:
            self.answers = False
        budget = self._budget or (math.inf if self.answers else DEFAULT_BUDGET)
        if budget == math.inf:
            self._credit = DEFAULT_BUDGET * BURST_SECONDS
        elif self._credit < budget * BURST_SECONDS:
            earned = budget * (now - self._credited_at)
            self._credit = min(self._credit + earned, budget * BURST_SECONDS)
        self._credited_at = now
        room = math.inf if budget == math.inf else self._credit
        if self.answers:
            window = max(LEAST_WINDOW, self._rate * (self._round_trip + QUEUE_SECONDS))
            room = min(room, window - (self._total - self._delivered))
        return room

    def send(self, text: str, columns: int) -> str:
        """Account for this text, and return it with the query for its receipt."""
        self.room()
        tag = None
        if self._asks and (self.answers or len(self._sent) < TAGS // 2):
            # The cursor's column numbers the query, so a lost receipt confuses no later one.
            tag = self._tag = (self._tag + 1) % max(1, min(TAGS, columns))
            text += f"\x1b[{TAG_ROW};{tag + 1}H\x1b[6n"
        size = len(text.encode())
        self._total += size
        self._credit -= size
        if tag is not None:
            self._sent.append(_Sent(tag, self._clock(), self._total, self._delivered))
        return text

    def receive(self, tag: int) -> None:
        if all(sent.tag != tag for sent in self._sent):
            return
        while (sent := self._sent.popleft()).tag != tag:
            pass
        self.answers, self._heard_at, self._delivered = True, self._clock(), sent.total
        waited, carried = max(self._heard_at - sent.time, 1e-4), sent.total - sent.delivered
        had_link_to_itself = carried < LEAST_WINDOW / 4
        self._round_trip = waited if had_link_to_itself else min(self._round_trip, waited)
        # A write that queued shows the link's true rate; any other shows only that it is no less.
        queued = waited > self._round_trip + QUEUE_SECONDS / 2
        self._rate = carried / waited if queued else max(self._rate, carried / waited)

    @property
    def is_empty(self) -> bool:
        """Say whether receipts have shown that everything written has reached the terminal."""
        return self.answers and self._delivered == self._total

    @property
    def awaits_receipt(self) -> bool:
        """Say whether a receipt is on its way. In the first second, assume that it may be."""
        return bool(self._sent) and (self.answers or self._clock() - self._heard_at < 1)

    @property
    def is_overdue(self) -> bool:
        """Say whether the last receipt may be lost. An empty write asks for another."""
        last_asked = self._sent[-1].time if self._sent else math.inf
        return self.answers and self._clock() - last_asked > NUDGE_SECONDS + self._round_trip
