"""With many columns the plane is an honest window, and any row can be opened."""

import re

import numpy as np
import pytest

from tests.support.helpers import app, trained
from tests.support.pictures import LARGE, Plot
from tests.support.voyage import voyage
from tui_nn import api
from tui_nn.data.first_layer import means_and_deviations
from tui_nn.data.planes import TwoColumns, agreement
from tui_nn.views.plane.row import pulls

QUICK = ("--l2", "0.003", "--epochs", "60", "--speed", "max")


@pytest.fixture
def passengers():
    voyage().to_csv("voyage.csv", index=False)
    return "voyage.csv"


def go_to_a_row(ui):
    row = int(ui.run.data.training_rows[0])
    ui.editor.go_to(tuple(ui.editor.plane.spots[row]))
    ui.press("left", "right")
    return ui.editor.marked_row(ui.plane_size)


def test_the_own_plane_is_spanned_by_the_top_eigenvectors_of_the_input_gradients():
    model = trained("wine", epochs=100).model
    rows, steps = (
        model.data.rows[~model.data.test],
        np.diag(1e-6 * means_and_deviations(model.data)[1]),
    )
    changes = np.array([model.outputs(rows + step) - model.outputs(rows - step) for step in steps])
    gradients = (changes - changes.mean(axis=1, keepdims=True)).reshape(len(steps), -1)
    wanted = np.linalg.eigh(gradients @ gradients.T)[1].T[:-3:-1]
    assert np.abs((model.plane.directions * wanted).sum(axis=1)) == pytest.approx(1, abs=1e-4)
    heaviest = model.data.columns[np.abs(wanted[0]).argmax()]
    assert model.plane.names[0].removeprefix("-").startswith(heaviest)


def test_a_spot_is_lifted_to_the_least_squares_mean_of_the_rows():
    model = trained("wine", epochs=100).model
    data, is_training = model.data, ~model.data.test
    for plane in (model.plane, TwoColumns(data, 3, 12)):
        design = np.column_stack([plane.spots, np.ones(len(data))])[is_training]
        wanted = design @ np.linalg.lstsq(design, data.rows[is_training])[0]
        assert plane.lift(plane.spots[is_training]) == pytest.approx(wanted, rel=1e-6)


def test_the_screen_says_how_often_the_shading_agrees_and_mistakes_come_from_the_whole_network():
    with app("wine", "--speed", "max", size=LARGE) as ui:
        ui.see("done")
        assert ui.see(r"shading (\d+)% faithful")[1] in ("98", "99", "100")
        ui.press("P", *"alcohol", "enter", *"flavanoids", "enter")
        model, rows = ui.editor.predictor, ui.run.data.rows[~ui.run.data.test]
        same = model.predict(model.plane.lift(rows[:, [0, 6]])) == model.predict(rows)
        assert f"{same.mean():.0%} faithful" in ui.text and 0.7 < same.mean() < 0.97
        assert ui.run.metrics.score == 1 and ui.text.count("✘") == 1  # the legend's
        assert ui.run.epoch == 300


def test_where_the_shading_would_mislead_the_points_carry_the_answer():
    with app("wine", "--speed", "max", size=LARGE) as ui:
        ui.see("done")
        ui.press("P", *"magnesium", "enter", *"ash", "enter")
        assert agreement(ui.editor.predictor) < 0.7 and "shading off: 54% faithful" in ui.text
        plot, palette = Plot(ui), ui.theme.palette
        cells = [ui.cells[y][x] for y in plot.rows for x in plot.columns]
        assert {pen.paper for glyph, pen in cells if glyph == " "} == {palette.shades[0]}
        for index, mark in enumerate("●▲■"):
            own = {palette.shades[0], palette.lightest(index), palette.strongest(index)}
            assert palette.strongest(index) in {pen.paper for g, pen in cells if g == mark} <= own


def test_the_plane_turns_smoothly_and_can_be_held_still():
    with app("wine", "--speed", 20) as ui:
        seen = [ui.editor.plane.directions]
        for _ in range(30):
            ui.advance(0.1, step=0.1)
            seen.append(ui.editor.plane.directions)
        assert (
            (np.array(seen[1:]) * seen[:-1]).sum(axis=2).min()
            > 0.95
            > (seen[0] * seen[-1]).sum(axis=1).min()
        )
        ui.press("P", "down", "enter")
        held = ui.editor.plane.directions
        ui.advance(2)
        assert np.array_equal(ui.editor.plane.directions, held)


def test_words_and_dates_are_named_on_the_axes(passengers):
    with app(passengers, *QUICK, files=True, size=LARGE) as ui:
        ui.press("P", *"booked", "enter", *"deck", "enter")
        assert re.findall(r"^ +([ABC]) ", ui.text, re.MULTILINE) == ["C", "B", "A"]
        assert len(re.findall(r"2024-0\d-\d\d", ui.text)) >= 2
        decks = np.array(list("ABC"))[ui.editor.plane.spots[:, 1].round().astype(int)]
        assert decks.tolist() == voyage()["deck"].tolist()


def test_the_cursor_names_a_row_which_can_be_flipped_and_deleted_but_not_added(passengers):
    with app(passengers, *QUICK, files=True) as ui:
        ui.see("done")
        ui.press("P", *"age", "enter", *"fare", "enter")
        row = go_to_a_row(ui)
        assert f"line {row + 2} (id {row + 101})" in ui.text
        ui.press("f")
        assert ui.run.data.labels[row] != voyage()["survived"][row]
        ui.press("x")
        assert f"Removed line {row + 2} " in ui.text and row + 2 not in ui.run.data.lines
        for key in "am":
            ui.press(key)
            assert "no point can be added" in ui.text and len(ui.run.data) == 299


def test_a_row_shows_its_values_and_a_tried_one_changes_only_the_answer(passengers):
    with app(passengers, *QUICK, files=True) as ui:
        ui.see("done")
        data, model = ui.run.data, ui.run.model
        row = go_to_a_row(ui)
        ui.press("enter")
        given, lines = voyage().iloc[row], ui.text.split("\n")
        assert lines[2].split()[:2] in (["sex", given["sex"]], ["deck", given["deck"]])
        assert re.search(rf"fare +{given['fare']}", ui.text)
        name = lines[2].split()[0]
        word = (
            {"sex": "male", "deck": "B"}[name]
            if given["survived"]
            else {"sex": "female", "deck": "A"}[name]
        )
        ui.press("enter", *word, "enter")
        tried, at = data.table_values[[row]].copy(), data.inputs.names.index(name)
        tried[0, at] = data.inputs.columns[at].words.index(word)
        chances = model.probabilities(data.inputs.as_rows(tried))[:, 0]
        assert re.search(
            rf"predicts . {chances.argmax()} {chances.max():.0%}[\s\S]*before", ui.text
        )
        ui.press("0", "P")
        assert ui.run.data is data and "slice through a row" in ui.text
        plane = ui.editor.plane
        assert plane.lift(plane.spots[[row]]) == pytest.approx(data.rows[[row]])


def test_a_values_pull_is_its_share_of_a_linear_models_answer():
    straight = {"hidden": (), "bins": 0, "calendar": False, "floor": False}
    model = api.train(voyage(), label="fare", l2=0, epochs=5, **straight)._saved.run.model
    data, (layer,) = model.data, model.network.layers(model.parameters)
    shares = layer[0, :-1] * model.inputs(data.rows[:1])[0] * data.label_spread.deviation
    wanted = [shares[span].sum() for span in data.inputs.spans]
    assert pulls(model, data.rows[0], data.inputs.spans) == pytest.approx(wanted)


@pytest.mark.parametrize(
    "keys",
    ["n left", "n enter", "n tab tab", "n shift+tab", "b right right right l", "M right", "v enter",
     "i", "C", "w w T z", "< , space", "tab", "I right down left enter x enter escape",
     "X I P enter u"],
)  # fmt: skip
@pytest.mark.parametrize(
    "flags", [[], ["--label", "fare"], ["--inputs", "deck"], ["--inputs", "booked"]]
)
def test_every_view_works(passengers, flags, keys):
    with app(passengers, *flags, "--l2", "0", "--epochs", "30", files=True) as ui:
        ui.advance(1)
        ui.press(*keys.split())
        ui.advance(0.5)
        assert "voyage.csv" in ui.text and "nan" not in ui.text


def test_a_column_of_two_numbers_is_tried_at_those_two_alone():
    table = voyage()[["survived", "fare", "age"]].assign(aboard=np.arange(300) % 2)
    table.to_csv("two.csv", index=False)
    with app("two.csv", "--label", "survived", *QUICK) as ui:
        ui.press("I")
        for _ in range(3):
            ui.press(*["right"] * 3, "down")
        assert re.search(r"aboard +1 ", ui.text)


def test_a_rows_signs_say_which_values_speak_for_its_answer(passengers):
    """A man on deck A survives because of the deck, and in spite of being a man."""
    table = voyage()
    row = int(np.flatnonzero((table["sex"] == "male") & (table["deck"] == "A"))[0])
    with app(passengers, "--label", "survived", *QUICK) as ui:
        ui.see("done")
        ui.context.open_row(row)
        ui.press("0")
        assert re.search(r"deck +A +\+[\d.]+ ▆", ui.text) and re.search(
            r"sex +male +-[\d.]+ ▆", ui.text
        )


def test_the_penalties_and_the_opening_notice_are_whole_at_80_columns():
    table = voyage()
    for name in ("paid_for_the_ticket", "paid_for_the_luggage", "paid_for_the_meals"):
        table[name] = table["fare"].sample(frac=1, random_state=len(table.columns)).to_numpy()
        table.loc[::9, name] = -999
    table.to_csv("long.csv", index=False)
    with app("long.csv", "--label", "survived", "--l2", "0.003", "--input-l1", "0.002") as ui:
        assert ui.context.prompts.notice.count("\n") == 2 and "or ctrl+p." in ui.text
        assert "…" not in "".join(ui.text.split("\n")[-5:])
        ui.press("0")
        assert "penalty L2 0.003" in ui.text and "input L1 0.002" in ui.text
