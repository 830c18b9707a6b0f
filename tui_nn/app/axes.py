"""Which plane a board with many columns is drawn on."""

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.planes import Plane, TwoColumns
from tui_nn.training.model import Model
from tui_nn.training.own_plane import OwnPlane, unit_length

TURN = 0.35  # of the way to the network's newest directions, at each sight of it while it trains


class AxesChoice:
    """They follow the network's own plane, unless that is held still or two columns are chosen."""

    def __init__(self) -> None:
        self.is_held = False
        self.columns: tuple[int, int] | None = None
        self.through: Floats | None = None  # the values of a row, to slice through
        self._plane: Plane | None = None
        self._last: tuple[Model, bool, Model] | None = None  # a model, and it on its plane

    def follow_network(self) -> None:
        self.is_held, self.columns, self.through, self._last = False, None, None, None

    def hold(self) -> None:
        self.is_held, self.columns, self.through, self._last = True, None, None, None

    def choose(self, across: int, up: int, through: Floats | None = None) -> None:
        self.columns, self.through, self._plane, self._last = (across, up), through, None, None

    def shown(self, model: Model, is_training: bool) -> Model:
        """Put the model on its plane. It is the same object for as long as nothing changes."""
        if model.data.inputs.row_is_place:
            return model
        if self._last is None or self._last[:2] != (model, is_training):
            self._plane = self._plane_for(model, is_training)
            self._last = model, is_training, model.on_plane(self._plane)
        return self._last[2]

    def _plane_for(self, model: Model, is_training: bool) -> Plane:
        data, before = model.data, self._plane
        if self.columns is not None:
            if isinstance(before, TwoColumns) and before.data is data:
                return before
            row = None if self.through is None else data.inputs.as_rows(self.through[None])[0]
            return TwoColumns(data, *self.columns, row)
        if not (isinstance(before, OwnPlane) and before.data.columns == data.columns):
            return model.plane
        if self.is_held:
            return model.plane_along(before.directions)
        directions = model.main_directions()
        # A direction's sign is arbitrary, so it keeps the one that it had.
        directions *= np.where((directions * before.directions).sum(axis=1) < 0, -1, 1)[:, None]
        if is_training:
            directions = unit_length(before.directions + TURN * (directions - before.directions))
        return model.plane_along(directions)
