"""A table of pixels is read as pictures, however its label is placed."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from tests.support.helpers import app
from tui_nn import api
from tui_nn.data import edits
from tui_nn.data.pictures import Tones, square_size
from tui_nn.errors import UserError
from tui_nn.runs.opening import open_run
from tui_nn.tables.options import ReadOptions

PIXELS, LABELS = (part[:300] for part in load_digits(return_X_y=True))
NAMES = ",".join(f"p{at}" for at in range(64))


def write(table, header=""):
    np.savetxt("pictures.csv", table, fmt="%d", delimiter=",", header=header, comments="")
    return "pictures.csv"


@pytest.mark.parametrize(
    ("table", "header"),
    [
        (np.c_[PIXELS, LABELS], ""),
        (np.c_[LABELS, PIXELS], ""),
        (np.c_[LABELS, PIXELS], f"label,{NAMES}"),
        (np.c_[np.arange(300), PIXELS, LABELS], f"id,{NAMES},digit"),
    ],
)
def test_every_pixel_is_kept_in_its_place(table, header):
    data = open_run(write(table, header), {}, ReadOptions(image="8 X 8")).run.data
    assert data.has_pictures and data.rows.tolist() == PIXELS.tolist()
    assert data.labels.tolist() == LABELS.tolist()


@pytest.mark.parametrize(("size", "cause"), [("7x8", "needs 56 columns.*has 64"), ("8", "such as")])
def test_a_wrong_size_is_refused(size, cause):
    with pytest.raises(UserError, match=cause):
        open_run(write(np.c_[PIXELS, LABELS]), {}, ReadOptions(image=size))


def test_pictures_are_offered_and_the_palette_opens_them():
    with app(write(np.c_[LABELS, PIXELS], f"label,{NAMES}"), "--paused", files=True) as ui:
        assert "--image 8x8" in ui.text
        ui.command("as pictures")
        ui.press("enter")
        ui.see("Draw here")


def test_only_pictures_look_like_pictures():
    noise = np.random.default_rng(0).normal(size=(200, 64))
    assert square_size(PIXELS) == (8, 8)
    assert square_size(noise) is square_size(noise.cumsum(axis=1)) is None


def test_ink_may_be_darker_than_paper():
    assert Tones.of(PIXELS, 8) == (0, 16) and Tones.of(255 - PIXELS, 8) == (255, 239)


def test_python_takes_the_size_too():
    run = api.train((PIXELS, LABELS), image="8x8", epochs=20)
    assert run.history[-1].test_score > 0.9 and run.weights[0][0].shape == (64, 64)


def test_a_large_tables_drawings_are_kept_as_a_patch(monkeypatch):
    table = open_run(write(np.c_[PIXELS, LABELS]), {}, ReadOptions(image="8x8")).run.data
    monkeypatch.setattr(edits, "is_large", lambda data: True)
    version = edits.add_rows(edits.remove(table, 4), PIXELS[:2] / 2, np.array([7.0, 1.0]))
    patch = edits.Patch.between(table, version)
    again = patch.applied_to(table)
    assert len(patch.drawn) == 2 and patch.rows_changed == 3
    for part in "rows", "labels", "test", "lines":
        assert getattr(again, part).tolist() == getattr(version, part).tolist()


@pytest.mark.parametrize("header", ["", f"label,{NAMES}"])
def test_a_long_csv_of_pictures_may_have_more_cells(header, monkeypatch):
    """Only the quick way through a long text allows them, with a header or without one."""
    monkeypatch.setattr("tui_nn.tables.layout.text.split_lines", None)
    table = np.tile(np.c_[LABELS, PIXELS], (2, 1))
    data = open_run(write(table, header), {}, ReadOptions(image="8x8")).run.data
    assert data.rows.tolist() == table[:, 1:].tolist()


@pytest.mark.parametrize("table", [np.c_[PIXELS, LABELS], np.c_[LABELS, PIXELS]])
def test_without_the_flag_no_pixel_is_taken_for_the_label(table):
    opened = open_run(write(table), {})
    assert opened.run.data.labels.tolist() == LABELS.tolist()
    assert "--image 8x8" in opened.reading.notice("")
