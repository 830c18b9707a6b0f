"""The app draws any predictor, and offers only the views that it has the parts for."""

import numpy as np

from tests.support.helpers import board, running
from tests.support.pictures import LARGE, Plot
from tui_nn.app.launch import Launch
from tui_nn.data.planes import Predictor
from tui_nn.runs.snapshot import Snapshot, Still


class NearestNeighbour(Predictor):
    def __init__(self, data):
        self.data, self.known = data, data.take(data.training_rows)

    def predict(self, rows):
        distances = np.linalg.norm(rows[:, None] - self.known.rows, axis=2)
        return self.known.labels[distances.argmin(axis=1)]

    def probabilities(self, rows):
        return np.eye(len(self.data.classes))[self.predict(rows).astype(int)].T


def showing(predictor):
    return running(Launch([board()], subject=Still(Snapshot(predictor))), LARGE)


def test_a_nearest_neighbour_is_drawn_on_the_plane_and_in_the_confusion_matrix():
    neighbour = NearestNeighbour(board("circles", points=60).data)
    with showing(neighbour) as ui:
        assert "circles" in ui.text
        spots, warmths = Plot(ui).shading()
        answers = 2 * neighbour.predict(spots) - 1
        assert np.mean(np.sign(warmths) == answers) > 0.97
        ui.press("i")
        assert ui.see(r"● 0 +(\d+) +· +100% +100%")[1] == str((neighbour.known.labels == 0).sum())


def test_views_and_commands_that_need_our_network_are_not_offered():
    with showing(NearestNeighbour(board("circles").data)) as ui:
        ui.press("0")
        before = ui.text
        for key in "nbvMCs":
            ui.press(key)
            assert ui.text == before
        ui.press("X")
        assert "needs tui-nn's own network" in ui.text
        ui.press("ctrl+p")
        ui.type("view")
        assert "Network view" not in ui.text
        ui.press("escape")
        titles = {declared.title.partition(":")[0] for declared in ui.declarations}
        assert "Zoom out" in titles
        assert not titles & {"Network view", "Play or pause", "Undo an edit"}
