"""A log's full legend, as the report's confusion matrices."""

from tui_nn.app.context import View
from tui_nn.app.keymap import command
from tui_nn.app.panels.parts import draw_heading
from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span
from tui_nn.evaluation.scores import Scores
from tui_nn.features.monitor.replay import replay_of
from tui_nn.views.report.matrix import Matrix, explain_shares


class ClassesView(View):
    """The rest of the report needs the model itself, which a log does not hold."""

    name = "logged classes"
    _of_test = False

    def _has_test_points(self) -> bool:
        return bool(self.context.session.data.test.any())

    def _other_points(self) -> str:
        return "training set" if self._of_test else "test set"

    @command("tab", "Training or test points", hint=_other_points, rank=11, when=_has_test_points)
    def swap(self) -> None:
        self._of_test = not self._of_test

    def still_applies(self) -> bool:
        data = self.context.session.data
        return bool(data.classes) and (self._has_test_points() or not self._of_test)

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, canvas = scene.theme, canvas.part(1, 0, canvas.width - 2)
        if canvas.height > len(scene.data.classes) + 1:
            remark = [("true ↓  predicted →", theme.muted)]
            canvas = draw_heading(canvas, "Confusion matrix", theme, remark)
        if replay_of(self.context).log.has_answers_at(scene.snapshot.epoch):
            scores = Scores(scene.snapshot.predictor, self._of_test)
            Matrix.fitting(scene.data, canvas.width).draw(canvas, scores, theme)

    def status(self, scene: Scene) -> list[Span]:
        return explain_shares(scene.theme)
