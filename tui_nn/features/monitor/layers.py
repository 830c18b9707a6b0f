"""The health of a PyTorch module's layers, as the network view shows it for tui-nn's own."""

from tui_nn.app.context import View
from tui_nn.app.keymap import DIRECTIONS, command
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.features.monitor.records import Layer, Picture
from tui_nn.features.monitor.replay import replay_of
from tui_nn.features.monitor.torch_probe import PROBED_POINTS
from tui_nn.runs.health import SHORTFALL, symptom
from tui_nn.views.network.health import draw_columns, draw_key, health_status

NAME_WIDTH = 26  # at most
KEY_ROWS = 6


class LayersView(View):
    """A row for each layer of weights, in the order in which the module calls them."""

    name = "layers"
    heading = "Layers"
    _first = 0

    @property
    def _picture(self) -> Picture | None:
        replay = replay_of(self.context)
        return replay.log.probe_at(replay.step)

    @property
    def _layers(self) -> list[Layer]:
        return self._picture.layers if self._picture else []

    def _hidden_rows(self) -> int:
        return max(len(self._layers) - (self.context.view_size[1] - 3), 0)

    @command("up down k j K J", "Scroll", label="↑↓", hint="more", rank=11, when=_hidden_rows)
    def scroll(self, key: str) -> None:
        self._first = min(max(self._first + DIRECTIONS[key][1], 0), self._hidden_rows())

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, layers, canvas = scene.theme, self._layers, canvas.part(1, 1, canvas.width - 2)
        if (picture := self._picture) is None:
            canvas.text(0, 0, "The layers have not been measured at this step.", theme.muted)
            return
        first = min(self._first, self._hidden_rows())
        pitch = 2 if 2 * len(layers) + 2 + KEY_ROWS <= canvas.height else 1
        shown = range(first, min(len(layers), first + canvas.height - 2))
        rows = {1 + pitch * place: index for place, index in enumerate(shown)}
        names = [f"{layer.name} {layer.activation * (not layer.is_straight)}" for layer in layers]
        width = min(max(map(width_of, names)) + 1, NAME_WIDTH)
        table = canvas.part(height=max(rows) + 2)
        for y, index in rows.items():
            table.text(0, y, shorten(names[index], width - 1), theme.text)
        draw_columns(table.part(width), theme, [layer.health for layer in layers], rows, "stuck")
        stuck = ("stuck", "units that are always zero, or nearly always at a bound")
        points = min(PROBED_POINTS, len(scene.data.training_rows))
        measured = f"on {points} training points, at step {picture.step}"
        draw_key(canvas.part(0, table.height + 1), theme, stuck, measured)

    def status(self, scene: Scene) -> list[Span]:
        layers, picture = [layer.health for layer in self._layers], self._picture
        if picture and (picture.score or 0) > 1 - SHORTFALL and symptom(layers):
            return [
                (
                    "The model fits its training points well, so nothing here needs a cure.",
                    scene.theme.muted,
                )
            ]
        return health_status(layers, scene.theme)
