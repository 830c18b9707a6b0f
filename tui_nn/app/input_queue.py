"""All input waits its turn in one queue, so that nothing overtakes."""

from collections import deque
from collections.abc import Callable
from typing import Protocol

from tui_nn.app.dialogs.dialog import Prompts
from tui_nn.terminal.events import Click, Event, Key, Paste

ENTER = Key("enter")
REPEAT_SECONDS = 1.0
SLIP = 2  # cells that the pointer may move within a double click


class RepeatGuard:
    """Remembers the enter or the click that last changed what is in front, for a moment."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._gesture: Event | None = None
        self._until = 0.0
        self.closed_dialog = False

    def arm(self, gesture: Event, now: float, closed_dialog: bool) -> None:
        self._gesture, self.closed_dialog = gesture, closed_dialog
        self.prolong(now)

    def prolong(self, now: float) -> None:
        """The gesture's effect has only now appeared, so the moment starts again."""
        self._until = max(self._until, now + self._seconds)

    def is_repeat(self, event: Event, arrived: float) -> bool:
        """Say whether this repeats the gesture. Any other key or click ends the watch."""
        gesture = self._gesture
        if not isinstance(event, Key | Click | Paste):
            return False
        if isinstance(event, Click) and isinstance(gesture, Click):
            is_same = max(abs(event.x - gesture.x), abs(event.y - gesture.y)) <= SLIP
        else:
            is_same = event == gesture == ENTER
        if not (is_same and arrived < self._until):
            self._gesture = None
            return False
        if event == ENTER:  # it may be held down
            self.prolong(arrived)
        return True


class Receiver(Protocol):
    """What the queue feeds."""

    def take(self, event: Event) -> None: ...
    def edits_with(self, key: str) -> bool: ...
    def act(self, action: Callable[[], object]) -> None: ...

    @property
    def focus(self) -> object:
        """This differs whenever enter or a click has come to mean something else."""

    @property
    def room(self) -> object:
        """This differs whenever the picture has moved under the pointer."""


class InputQueue:
    """Hands events on in order. It holds them while a file is read, and drops harmful repeats."""

    def __init__(self, prompts: Prompts, clock: Callable[[], float], repeat_seconds: float) -> None:
        self._prompts, self._clock = prompts, clock
        self._repeats = RepeatGuard(repeat_seconds)
        self._waiting: deque[tuple[Event, float]] = deque()  # each with the time it arrived
        self._hold: object | None = None

    def feed(self, receiver: Receiver) -> None:
        self._receiver = receiver

    def put(self, event: Event) -> None:
        """Only a way out overtakes a hold, and ends it."""
        if self._hold is not None and event in (Key("escape"), Key("ctrl+c")):
            self._hold = None
            self._waiting.clear()
            self._prompts.dismiss_notice()
            if event == Key("escape"):
                return
        self._waiting.append((event, self._clock()))
        self._hand_on()

    def hold(self) -> Callable[[Callable[[], object]], None]:
        """Return the way to end the hold: it does what it is given first, unless cancelled."""
        self._hold = ticket = object()

        def release(first: Callable[[], object]) -> None:
            if self._hold is ticket:
                self._hold = None
                self._receiver.act(first)
                self._repeats.prolong(self._clock())
                self._hand_on()

        return release

    def _hand_on(self) -> None:
        while self._waiting and self._hold is None:
            event, arrived = self._waiting.popleft()
            if self._repeats.is_repeat(event, arrived) and self._is_harmful(event):
                continue
            had_dialog, focus = self._prompts.dialog is not None, self._receiver.focus
            room = self._receiver.room
            self._receiver.take(event)
            has_moved = isinstance(event, Click) and room != self._receiver.room
            if isinstance(event, Key | Click) and (has_moved or focus != self._receiver.focus):
                self._repeats.arm(event, self._clock(), closed_dialog=had_dialog)

    def _is_harmful(self, repeat: Event) -> bool:
        if not isinstance(repeat, Key):
            return True
        if self._prompts.dialog is not None:  # it was typed ahead, for the next question
            return False
        return self._repeats.closed_dialog or self._receiver.edits_with(repeat.name)
