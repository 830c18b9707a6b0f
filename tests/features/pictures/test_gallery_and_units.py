"""The gallery, a unit's picture, and the monitor's gallery show the model's own numbers."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from tests.support.helpers import app
from tui_nn import api
from tui_nn.features.monitor.reader import Log
from tui_nn.features.pictures.cells import ink_cells, signed_cells

CAPTION = r"(\d)→(\d) +(\d+)%"


def surest_mistakes(chances, labels):
    """List (row, label, answer, percent), from (rows, classes)."""
    wrong = [row for row in range(len(labels)) if chances[row].argmax() != labels[row]]
    wrong.sort(key=lambda row: -chances[row].max())
    return [(row, labels[row], chances[row].argmax(), 100 * chances[row].max()) for row in wrong]


def cells(ui, left, top, width=8, height=4):
    return [row[left : left + width] for row in ui.bench.draw().rows[top : top + height]]


def assert_captions(ui, expected):
    shown = np.array(re.findall(CAPTION, ui.text), float)
    assert len(shown) >= 5 and f"{len(expected)} of " in ui.text
    assert shown == pytest.approx(np.array(expected)[: len(shown), 1:], abs=0.99)


def test_the_gallery_has_the_test_mistakes_surest_first_and_opens_one():
    with app("digits", "--epochs=10", "--speed=max") as ui:
        ui.see("done")
        rows, labels = ui.run.data.rows[ui.run.data.test], ui.run.data.labels[ui.run.data.test]
        expected = surest_mistakes(ui.run.model.probabilities(rows).T, labels)
        assert_captions(ui, expected)
        ui.press("V")
        assert_captions(ui, expected)
        second = rows[expected[1][0]]
        assert cells(ui, 10, 2) == ink_cells(second.reshape(8, 8) / 16, (8, 4), ui.theme)
        ui.press("right", "enter")
        assert ui.context.view.pad.given.tolist() == second.tolist()
        ui.press("escape", "tab")
        assert "→" not in ui.text and f"{359 - len(expected)} of 359" in ui.text


def test_ones_own_drawings_can_be_found_and_removed():
    with app("digits", "--paused") as ui:
        ui.press("a", "down", "down", "1", "V", "shift+tab")
        assert "is labelled 1" in ui.text
        ui.press("x")
        assert len(ui.run.data) == 1797 and "Draw on the pad" in ui.text


@pytest.mark.parametrize("flag", ["--hidden=18", "--hidden=none", "--activation=tanh"])
def test_a_unit_is_the_picture_of_its_weights_and_is_lit_by_the_pad(flag):
    with app("digits", "--epochs=10", "--speed=max", flag) as ui:
        ui.see("done")
        ui.press("a", *"jjjj", "n")
        model, given = ui.run.model, ui.context.home.pad.given
        layer = model.network.layers(model.parameters)[0]
        sums = layer[:, :-1] @ model.inputs(given[None])[0] + layer[:, -1]
        assert (sums[:10] > 0).any() and (sums[:10] < 0).any()
        for unit in range(10):
            picture = signed_cells(layer[unit, :-1].reshape(8, 8), (8, 4), ui.theme)
            is_lit = cells(ui, 1 + unit % 6 * 9, 2 + unit // 6 * 5) == picture
            assert is_lit == (flag != "--hidden=18" or sums[unit] > 0)


@pytest.mark.parametrize("shape", [(64,), (8, 8), (1, 8, 8), (8, 8, 1)])
def test_the_monitor_shows_the_gallery_for_small_pictures(shape):
    pixels, labels = load_digits(return_X_y=True)
    model = LogisticRegression(C=0.001, max_iter=1000).fit(pixels[:300], labels[:300])
    rows = pixels.reshape(-1, *shape)

    def predict(batch):
        return model.predict_proba(batch.reshape(len(batch), -1))

    with api.monitor(predict, rows[:300], labels[:300], (rows[300:600], labels[300:600])) as fit:
        fit.log(loss=1.0)
    expected = surest_mistakes(predict(rows[300:600]), labels[300:600])
    with app("fit.nnlog") as ui:
        assert_captions(ui, expected)
        ui.press(*"jjjjjjjjj")
        assert np.array(re.findall(CAPTION, ui.text)[-1], float) == pytest.approx(
            expected[-1][1:], abs=0.99
        )
        first = pixels[300 + expected[0][0]].reshape(8, 8) / 16
        assert Log(ui.context.launch.subject.log.path).images[
            300 + expected[0][0]
        ] == pytest.approx(first, abs=0.01)
        assert ui.context.launch.subject.log.header.is_unscaled


@pytest.mark.parametrize("shape", [(64,), (16, 4), (8, 8)])
def test_the_monitor_keeps_no_copy_of_rows_that_are_not_pictures(shape, tmp_path):
    rows = np.random.default_rng(0).normal(size=(100, *shape))
    labels = (rows.reshape(100, -1)[:, 0] > 0).astype(int)
    with api.monitor(
        lambda batch: np.full((len(batch), 2), 0.5), rows, labels, path=tmp_path / "a"
    ):
        pass
    assert Log(tmp_path / "a").header.images is None and Log(tmp_path / "a").header.axes


def test_a_narrow_side_keeps_the_word_test_before_the_test_score():
    with app("digits", "--epochs=10", "--speed=max") as ui:
        ui.see("done")
        ui.press("n")
        assert re.search(r"accuracy \d+% +test \d+%", ui.text)


def test_a_caption_gives_its_room_to_the_names():
    pixels, labels = load_digits(return_X_y=True)
    names = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    np.savetxt("words.csv", np.c_[pixels, np.take(names, labels)], fmt="%s", delimiter=",")
    with app("words.csv", "--image=8x8", "--epochs=1", "--l2=0", "--speed=max") as ui:
        ui.see("done")
        assert len(re.findall(r"[a-z]{3}→[a-z]{3}", ui.text)) == 5
