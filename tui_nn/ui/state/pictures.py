"""Pictures are kept until what they show changes, and costly ones are made off the event loop."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from tui_nn.plugins.faults import PluginError
from tui_nn.training.model import Model
from tui_nn.ui.state.background import Background

T = TypeVar("T")
HEAVY_WORK = 50_000_000  # multiplications: about 10 ms


def is_heavy(model: Model, samples: int, with_data: bool = True) -> bool:
    """Would a forward pass over this many points, and over the data, hold up a key?"""
    # A unit's activation costs about as much as 30 multiplications, and placing a point 600.
    per_point = len(model.parameters) + 30 * sum(model.network.sizes[1:])
    return samples * per_point + with_data * len(model.data) * (per_point + 600) > HEAVY_WORK


@dataclass(eq=False, repr=False)
class _Slot:
    subject: object = None
    picture: Any = None
    made_at: float = float("-inf")
    is_busy: bool = False


class Pictures:
    """A cache for drawing. No command reads it, so it cannot change what a key does."""

    def __init__(self, background: Background, clock: Callable[[], float]) -> None:
        self._background, self._clock = background, clock
        self._slots: dict[Hashable, _Slot] = {}
        self._previous: dict[Hashable, _Slot] = {}

    def begin_frame(self) -> None:
        """Whatever the last frame did not ask for is dropped."""
        self._previous, self._slots = self._slots, {}

    def get(self, place: Hashable, subject: object, make: Callable[[], T], every: float = 0) -> T:
        """The picture of `subject` for this place on screen, remade at most `every` seconds."""
        slot = self._slot(place)
        if slot.subject != subject and self._clock() - slot.made_at >= every:
            slot.subject, slot.picture, slot.made_at = subject, make(), self._clock()
        picture: T = slot.picture
        return picture

    def latest(
        self, place: Hashable, subject: object, make: Callable[[], T], heavy: bool
    ) -> T | None:
        """Like `get`, but a heavy picture lags behind: until it is ready, the last one serves."""
        slot = self._slot(place)
        if slot.subject != subject and not slot.is_busy:

            def keep(picture: T | PluginError) -> None:
                slot.subject, slot.picture, slot.is_busy = subject, picture, False

            slot.is_busy = True
            if heavy:
                self._background.paint(partial(_picture_or_fault, make), keep)
            else:
                keep(_picture_or_fault(make))
        if isinstance(slot.picture, PluginError):
            raise slot.picture.with_traceback(None)
        picture: T | None = slot.picture
        return picture

    def _slot(self, place: Hashable) -> _Slot:
        return self._slots.setdefault(place, self._previous.get(place) or _Slot())


def _picture_or_fault(make: Callable[[], T]) -> T | PluginError:
    try:
        return make()
    except PluginError as error:
        return error
