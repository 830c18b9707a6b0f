"""The health of a PyTorch module's layers, as the network view shows it for tui-nn's own."""

from tui_nn.app.context import View
from tui_nn.app.panels.lists import LIST_KEYS, list_command, moved
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span
from tui_nn.features.monitor.records import LoggedLayer, Picture
from tui_nn.features.monitor.replay import replay_of
from tui_nn.features.monitor.torch_probe import PROBED_POINTS
from tui_nn.runs.health import SHORTFALL, symptom
from tui_nn.views.network.health import draw_key, draw_layers, health_status


class LayersView(View):
    """A row for each layer of weights, in the order in which the module calls them."""

    name = "layers"
    heading = "Layers"
    _chosen = 0

    @property
    def _picture(self) -> Picture | None:
        replay = replay_of(self.context)
        return replay.log.probe_at(replay.step)

    @property
    def _layers(self) -> list[LoggedLayer]:
        return self._picture.layers if self._picture else []

    @list_command("Choose a layer", "layer", rank=11)
    def move(self, key: str) -> None:
        self._choose(moved(self._chosen, LIST_KEYS[key], len(self._layers)))

    def _choose(self, place: int) -> None:
        self._chosen = place

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, layers, canvas = scene.theme, self._layers, canvas.part(1, 1, canvas.width - 2)
        if (picture := self._picture) is None:
            canvas.text(0, 0, "The layers have not been measured at this step.", theme.muted)
            return
        names = [
            layer.name if layer.is_straight else f"{layer.name} {layer.activation}"
            for layer in layers
        ]
        healths = [layer.health for layer in layers]
        canvas = draw_layers(canvas, theme, names, healths, "stuck", self._chosen, self._choose)
        stuck = "stuck", "units that are always zero, or nearly always at a bound"
        points = min(PROBED_POINTS, len(scene.data.training_rows))
        draw_key(canvas, theme, stuck, f"on {points} training points, at step {picture.step}")

    def status(self, scene: Scene) -> list[Span]:
        layers, picture = [layer.health for layer in self._layers], self._picture
        if picture and (picture.score or 0) > 1 - SHORTFALL and symptom(layers):
            words = "The model fits its training points well, so nothing here needs a cure."
            return [(words, scene.theme.muted)]
        return health_status(layers, scene.theme)
