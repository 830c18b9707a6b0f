"""What the network view's pages share: the chosen neuron, and what every page must do."""

from abc import ABC, abstractmethod
from typing import ClassVar

from tui_nn.app.context import Context
from tui_nn.app.panels.scores import side_width
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats
from tui_nn.draw.canvas import Box, Canvas, Size, Span
from tui_nn.runs.neurons import Unit, dead_units, training_gradient


def page_box(size: Size) -> Box:
    """Place a page within the view: under the tabs, and left of the side panel."""
    width, height = size
    return Box(1, 1, width - side_width(width) - 4, height - 1)


class Selection:
    """A neuron and one of its weights, kept within the network, which can change under them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._column, self._source = 1, 0
        self._rows: dict[int, int] = {}  # the unit last chosen in each column

    @property
    def _sizes(self) -> tuple[int, ...]:
        return self._context.snapshot.model.network.sizes

    @property
    def unit(self) -> Unit:
        column = min(self._column, len(self._sizes) - 1)
        return Unit(column, self.row_in(column))

    @property
    def source(self) -> int:
        """The chosen weight's input. The one after the last is the bias."""
        return min(self._source, self._sizes[self.unit.column - 1])

    def row_in(self, column: int) -> int:
        return min(self._rows.get(column, 0), self._sizes[column] - 1)

    def choose(self, unit: Unit) -> None:
        if unit != self.unit:
            self._source = 0
        self._column = max(0, min(unit.column, len(self._sizes) - 1))
        self._rows[self._column] = max(0, min(unit.row, self._sizes[self._column] - 1))

    def choose_source(self, source: int) -> None:
        self._source = max(0, source)


class Page(ABC):
    """One page of the network view. The arrows and enter mean something else on each."""

    name: ClassVar[str]
    arrows_word: ClassVar[str]
    enter_word: ClassVar[str]

    def __init__(self, context: Context, selection: Selection) -> None:
        self.context, self.selection = context, selection

    def enter(self) -> None:  # noqa: B027 (most pages need nothing here)
        """The page has come on screen."""

    @abstractmethod
    def steer(self, dx: int, dy: int) -> None: ...

    @abstractmethod
    def activate(self) -> str | None:
        """Do what enter does. Return the name of the page to turn to, if any."""

    @abstractmethod
    def draw(self, canvas: Canvas, scene: Scene) -> None: ...

    @abstractmethod
    def status(self, scene: Scene) -> list[Span]: ...


def dead_and_gradient(scene: Scene) -> tuple[set[Unit], Floats | None]:
    """Both take a pass over all the training points, so they may lag behind."""
    model = scene.model
    found = scene.pictures.latest(
        ("gradient", model.network),
        model,
        lambda: (dead_units(model), training_gradient(model)),
        is_heavy(model, 3 * len(model.data)),
    )
    return found or (set(), None)
