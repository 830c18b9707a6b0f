"""What the app shows of a log."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.helpers import HOSTILE_NAMES, app
from tests.support.logs import X, Y, logit, picture_every_step, sigmoid, turning_log
from tests.support.pictures import LARGE, Plot, check_shading
from tui_nn import api
from tui_nn.features.monitor.curves import is_noisy, moving_average


@pytest.fixture(autouse=True)
def every_step(monkeypatch):
    picture_every_step(monkeypatch)


def test_the_plane_the_mistakes_and_the_scores_are_the_models_at_each_step():
    is_right = (logit(X) > 0) == Y
    with app(turning_log(), size=LARGE) as ui:
        for sign, right in ((1, is_right), (-1, ~is_right)):
            plot = Plot(ui)
            spots, warmths = plot.shading()
            check_shading(warmths, sign * (2 * sigmoid(logit(spots)) - 1))
            plot.check_marks(X[:200], right[:200], lambda glyph, pen: glyph != "✘")
            assert re.search(
                rf"accuracy {right[:200].sum()}/200 .*test.* {right[200:].sum()}%", ui.text
            )
            ui.press("home")


def test_it_rewinds_and_plays_back():
    with app(turning_log()) as ui:
        ui.see(r"finished  step 20 [\s\S]*loss 0.0500[\s\S]*rate +0.2 ")
        ui.press(",", ",", ",", ",")
        ui.see(r"step 16/20  rewound[\s\S]*loss 0.0625[\s\S]*rate +0.16 [\s\S]*at step 16")
        ui.press("end", "space")
        ui.advance(4)
        ui.see("step 10/20  playing back", within=1)
        ui.see("finished  step 20  200")
        assert not ui.bench.is_moving


def bars(ui, title, rows):
    x, y = ui.find(title)
    lines = [line[x:79] for line in ui.text.split("\n")[y + 1 : y + 1 + rows]]
    return [
        sum(" ▁▂▃▄▅▆▇█".index(glyph) for glyph in column) for column in zip(*lines, strict=True)
    ]


def test_each_name_has_a_curve_that_stands_on_zero():
    with api.monitor(logit, X, Y) as monitor:
        for step in range(1, 101):
            monitor.log(rising=step, steady=100 + step % 2 / 100)
    with app("fit.nnlog") as ui:
        assert set(bars(ui, "steady", 2)) == {16}
        assert bars(ui, "rising", 2) == pytest.approx(np.linspace(0, 16, 30), abs=1.01)
        assert re.search(r"loss 0\.\d+", ui.text)  # measured, since none was logged
        ui.press("C")
        assert all(
            f" {title}" in ui.text for title in ("Measured accuracy", "rising", "steady", "Step 0")
        )


def test_no_curve_is_drawn_before_its_first_value():
    with api.monitor(logit, X, Y) as monitor:
        for step in range(1, 101):
            monitor.log(loss=0.01, **({"val_loss": 1.0, "late": 1.0} if step > 50 else {}))
    with app("fit.nnlog") as ui:
        heights = bars(ui, "late", 1)
        assert not any(heights[: len(heights) // 2 - 1]) and all(heights[len(heights) // 2 + 1 :])
        left, top = ui.find("Loss, steps")
        line = re.search(r"[\u2801-\u28ff]", ui.text.split("\n")[top + 1][left:])
        assert line.start() > (79 - left) // 2


def test_logs_with_no_planes_give_the_chart_the_whole_width():
    for path in "a.nnlog", "b.nnlog":
        with api.monitor(path=path) as monitor:
            monitor.log(loss=1.0)
    with app("a.nnlog", "b.nnlog") as ui:
        assert ui.find("Loss, log scale")[0] == 1


def test_it_follows_a_running_script_unless_it_is_held():
    with api.monitor(logit, X, Y) as monitor, app("fit.nnlog") as ui:
        monitor.log(loss=0.75)
        ui.see(r"running  step 1 [\s\S]*loss 0.7500")
        ui.press("space")
        monitor.log(loss=0.25)
        ui.see(r"running  step 1/2  rewound[\s\S]*loss 0.7500")
        ui.press("end")
        ui.see("loss 0.2500")


def test_nothing_that_needs_our_own_network_is_offered():
    with app(turning_log()) as ui:
        ui.press("0")
        before = ui.text
        for key in "nbvMIsotd":
            ui.press(key)
            assert ui.text == before
        listed = {key for declared in ui.declarations for key in declared.keys}
        assert len(ui.declarations) == len(set(ui.declarations))
        assert {"space", "C"} <= listed and not listed & set("sonP")
        ui.press("i", "T")
        ui.see(rf"● 0 +{((logit(X) <= 0) & (Y == 0))[200:].sum()} ")


def test_several_logs_race_and_each_opens():
    good, twin, bad = (
        turning_log("good.nnlog"),
        turning_log("twin.nnlog"),
        turning_log("bad.nnlog", 10, -1),
    )
    score = np.mean(((logit(X) > 0) == Y)[200:])
    with app(bad, good) as ui:
        ui.see(
            rf"1 bad .*finished +10 +0.1 .* {1 - score:.1%}\s+★2 good .* 20 +0.05 .* {score:.1%}"
        )
        ui.press("down", "enter")
        ui.see("good.nnlog  ✓ finished")
        ui.press("escape")
        ui.see("2 logs")
    with app(good, twin, bad) as ui:
        assert "A tie" in ui.text
        assert "★" not in ui.text


def test_a_log_of_nans_is_out_and_spoils_no_win():
    logs = turning_log("bad.nnlog", 10, -1), turning_log(), turning_log("nan.nnlog", sign=np.nan)
    with app(*logs) as ui:
        ui.see("★ 2 leads")


@pytest.mark.parametrize("size", [(80, 22), (110, 24), (200, 55)])
def test_many_odd_names_and_random_keys_break_nothing(size):
    names = [*HOSTILE_NAMES, *(f"name {n}" for n in range(110))]
    with api.monitor(logit, X, np.array(HOSTILE_NAMES)[Y + 3], output="logits") as monitor:
        for step in range(5):
            monitor.log(**{name: (-1e300) ** (step % 2) * n for n, name in enumerate(names)})
    keys = [
        *"CCin,.<>+-rzZpwT0?",
        "space",
        "escape",
        "escape",
        "enter",
        "down",
        "left",
        "tab",
        "end",
    ]
    with app("fit.nnlog", turning_log("other.nnlog"), size=size) as ui:
        for key in np.random.default_rng(0).choice(keys, 150):
            ui.press(str(key))
            ui.advance(0.25)
            assert "\x1b" not in ui.text


def test_a_log_becomes_a_gif(tui_nn):
    assert tui_nn("record", turning_log(steps=6))[0] == 0
    with Image.open("fit.gif") as gif:
        assert gif.n_frames > 6
    assert tui_nn("record", "fit.nnlog", "-o", "fit.cast")[0] == 0
    assert "playing back" in re.sub(r"\\u001b\[[\d;]*[mC]", "", Path("fit.cast").read_text())


def test_an_odd_chart_out_fills_its_row():
    with api.monitor(logit, X, Y) as monitor:
        for step in range(20):
            monitor.log(rising=step)
    with app("fit.nnlog") as ui:
        ui.press("C")
        ui.see(r"rising ─{60}")


@pytest.mark.parametrize(
    "names", [("loss", "val_loss"), ("train/loss", "valid_loss"), ("Loss/train", "val/loss")]
)
def test_a_pair_of_names_shares_a_chart(names):
    with api.monitor(logit, X, Y) as monitor:
        for step in range(1, 20):
            pairs = {names[0]: 1 / step, names[1]: 2 / step, "acc": step, "val_acc": step / 2}
            monitor.log(pairs)
    with app("fit.nnlog") as ui:
        ui.see(r"⠶ val[\s\S]*loss 0.0526 +val\w* 0.1053")
        ui.press("C")
        assert len(re.findall(r"\w ─{5}", ui.text)) == 3  # the loss, the measured score, and acc
        assert len(re.findall(r" train +(?!\d\.)", ui.text)) == 2


def test_a_noisy_curve_gets_its_moving_average():
    trend = np.linspace(2, 1, 500)
    noisy = list(enumerate(trend + np.random.default_rng(0).normal(0, 0.3, 500)))
    assert is_noisy(noisy) and not is_noisy(list(enumerate(trend)))
    assert np.array(moving_average(noisy))[20:, 1] == pytest.approx(trend[20:], abs=0.15)
    with api.monitor() as monitor:
        for _, value in noisy:
            monitor.log(loss=value)
    with app("fit.nnlog") as ui:
        cells = [cell for row in ui.bench.draw().rows for cell in row if "⠀" < cell[0] <= "⣿"]
        theme = ui.context.theme
        assert {pen for _, pen in cells} == {theme.faint, theme.train}


def test_the_line_of_values_cuts_no_number_short():
    with api.monitor() as monitor:
        monitor.log({f"measure{number}": 0.001 for number in range(8)})
    with app("fit.nnlog") as ui:
        assert ui.text.splitlines()[-2].split()[1::2] == ["0.001"] * 5
