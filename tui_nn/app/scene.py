"""What drawing reads, and the pictures that it keeps from one frame to the next."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from tui_nn.app.background import Background, Latest
from tui_nn.data.dataset import Dataset
from tui_nn.data.planes import Plane, Predictor
from tui_nn.draw.plane import PlaneStyle
from tui_nn.draw.theme import Theme
from tui_nn.draw.viewport import Camera
from tui_nn.runs.snapshot import Insides, Snapshot
from tui_nn.training.model import Model, as_network

T = TypeVar("T")
S = TypeVar("S")
HEAVY_WORK = 50_000_000  # multiplications: about 10 ms
PLACING_COST = 600  # of one point on the screen


def is_heavy(model: Predictor, samples: int, with_data: bool = True) -> bool:
    """Would a forward pass over this many points, and over the data, hold up a key?"""
    if model.row_cost is None:  # there is no telling
        return True
    work = samples * model.row_cost
    if with_data:
        work += len(model.data) * (model.row_cost + PLACING_COST)
    return work > HEAVY_WORK


@dataclass(eq=False, repr=False)
class _Kept:
    subject: object = None
    picture: Any = None
    made_at: float = float("-inf")


class Pictures:
    """A cache for drawing. No command reads it, so it cannot change what a key does."""

    def __init__(self, background: Background, clock: Callable[[], float]) -> None:
        self._background, self._clock = background, clock
        self._slots: dict[Hashable, Any] = {}
        self._previous: dict[Hashable, Any] = {}

    def begin_frame(self) -> None:
        """Whatever the last frame did not ask for is dropped."""
        self._previous, self._slots = self._slots, {}

    def get(self, place: Hashable, subject: object, make: Callable[[], T], every: float = 0) -> T:
        """The picture of `subject` for this place on screen, remade at most `every` seconds.

        So `place` must name the run, or one run's picture would linger over the next.
        """
        slot = self._slot(place, _Kept)
        if slot.subject != subject and self._clock() - slot.made_at >= every:
            slot.subject, slot.picture, slot.made_at = subject, make(), self._clock()
        picture: T = slot.picture
        return picture

    def latest(
        self, place: Hashable, subject: object, make: Callable[[], T], heavy: bool
    ) -> T | None:
        """Like `get`, but a heavy picture lags behind: until it is ready, the last one serves."""
        background = self._background
        slot: Latest[T] = self._slot(place, lambda: Latest(background, background.painter))
        slot.ask(subject, make, at_once=not heavy)
        return slot.value

    def aside(self, place: Hashable, subject: object, make: Callable[[], T]) -> T | None:
        """Like `latest`, for work so long that other pictures should not queue behind it."""
        slot: Latest[T] = self._slot(place, lambda: Latest(self._background))
        slot.ask(subject, make)
        return slot.value

    def _slot(self, place: Hashable, new: Callable[[], S]) -> S:
        slot: S = self._slots.get(place) or self._previous.get(place) or new()
        self._slots[place] = slot
        return slot


CHART_SECONDS = 0.4  # between redraws of a chart while training; plotext is slow


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """The state of one frame."""

    snapshot: Snapshot
    status: str  # of whatever is training
    speed: str
    shows_engine: bool
    theme: Theme
    style: PlaneStyle
    camera: Camera
    pictures: Pictures
    duration: Callable[[float], str]  # it gives nothing in a tape, where timings would vary
    frame_seconds: float

    @property
    def data(self) -> Dataset:
        return self.snapshot.data

    @property
    def insides(self) -> Insides:
        """Only a view that says that it needs the network may ask."""
        assert self.snapshot.insides is not None
        return self.snapshot.insides

    @property
    def model(self) -> Model:
        """The network, on the plane that is shown."""
        model = as_network(self.snapshot.predictor)
        assert model is not None
        return model

    @property
    def plane(self) -> Plane:
        return self.snapshot.predictor.plane

    @property
    def refresh_period(self) -> float:
        """On a crowded machine, where frames are rare, charts are renewed less often too."""
        if self.status != "training":
            return 0
        return min(max(CHART_SECONDS, 8 * self.frame_seconds), 4 * CHART_SECONDS)
