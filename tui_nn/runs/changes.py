"""One entry in a run's log: what the user changed, and at which point of the training."""

from typing import NamedTuple

from tui_nn.arrays import Floats
from tui_nn.data.dataset import Dataset
from tui_nn.nn.optimizers import Memory
from tui_nn.settings.settings import Settings
from tui_nn.training.state import Position, State


class TypedWeight(NamedTuple):
    """A parameter that the user set by hand."""

    parameter: int  # its place in the flat vector
    was: float
    now: float


class Change(NamedTuple):
    """From this position on, the run has these settings and these points."""

    position: Position
    settings: Settings
    data: Dataset
    note: str = ""
    typed: tuple[TypedWeight, ...] = ()
    resets_optimizer: bool = False
    jump: Floats | None = None  # all the parameters at once, before any that were then typed

    @property
    def sets_weights(self) -> bool:
        return bool(self.typed) or self.jump is not None

    def applied_to(self, state: State) -> State:
        """Return the state after this change. Applying it twice is the same as applying it once."""
        if self.jump is not None:
            state = state._replace(parameters=self.jump)
        if self.typed:
            parameters = state.parameters.copy()
            for weight in self.typed:
                parameters[weight.parameter] = weight.now
            state = state._replace(parameters=parameters)
        if self.resets_optimizer:
            state = state._replace(memory=Memory.blank(len(state.parameters)))
        return state

    def with_weights(self, values: dict[int, float], present: Floats) -> "Change":
        """Add typed weights. One that is put back as it was no longer counts as typed."""
        typed = {weight.parameter: weight for weight in self.typed}
        for index, value in values.items():
            was = typed[index].was if index in typed else float(present[index])
            typed[index] = TypedWeight(index, was, value)
        return self._replace(typed=tuple(w for w in typed.values() if w.now != w.was))
