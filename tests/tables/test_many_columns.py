"""Every usable column is an input: words, gaps and dates too."""

import json
import runpy
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.helpers import ENGINES
from tests.support.table_files import read, told
from tests.support.voyage import voyage
from tui_nn import api
from tui_nn.errors import UserError
from tui_nn.tables.options import ChooseColumns

QUICK = {"epochs": 30, "l2": 0.003}


def test_a_whole_table_just_trains_and_says_what_it_used(tui_nn):
    voyage().to_csv("voyage.csv", index=False)
    code, output, error = tui_nn("train", "voyage.csv", "--json")
    assert code == 0 and json.loads(output)["history"][-1]["test_accuracy"] > 0.9
    assert "300 points from 5 columns, with survived" in error
    assert "Set aside PassengerId (ids), name (free text), ship (constant)" in error
    assert "gaps: an empty cell under age" in error and "chose L2" in error


def test_words_are_one_hot_with_rare_ones_pooled_and_gaps_take_the_median():
    frame = voyage()
    frame.loc[:3, "deck"] = ["W", "X", "Y", "Z"]
    run = api.train(frame, inputs=["deck", "sex", "age"], standardize=False, bins=0, epochs=0)
    names = run._saved.run.data.columns
    assert names == ("deck=A", "deck=B", "deck=C", "deck=(other)", "sex=female", "sex=male", "age")
    median = np.nanmedian(np.array(run.training_points[0][:, 2], dtype=float))
    rows = [("B", "male", 30), ("W", "female", None), ("unseen", "female", float("nan"))]
    assert run.features(rows).tolist() == [
        [0, 1, 0, 0, 0, 1, 30],
        *[[0, 0, 0, 1, 1, 0, median]] * 2,
    ]


def test_standardized_inputs_are_clipped():
    run = api.train(voyage(), inputs="age,fare,deck", epochs=0)
    assert run.features([(1e6, -1e6, "A")])[0, :2].tolist() == [5, -5]


def test_a_run_predicts_in_the_tables_own_terms_and_is_saved_whole():
    frame = voyage()
    run = api.train(frame, **QUICK)
    (rows, labels), score = run.test_points, run.history[-1].test_score
    assert rows[0, 1] in ("male", "female") and rows[0, 4].startswith("2024-")
    assert np.mean(run.predict(rows) == labels) == score
    run.save("run.json")
    again = api.load("run.json")
    assert np.array_equal(again.probabilities(frame), run.probabilities(frame))
    assert again.train(2).history == run.train(2).history
    assert again._saved.run.data.ids[:2].tolist() == ["101", "102"]


def test_an_array_is_predicted_from_as_it_was_trained_on():
    numbers = np.random.default_rng(0).normal(size=(80, 5))
    numbers[:, 1] = 7
    run = api.train((numbers, numbers[:, 4] > 0), **QUICK)
    assert "Set aside x2 (constant)" in repr(run)
    assert run.predict(numbers) == run.predict(np.delete(numbers, 1, axis=1))
    with pytest.raises(UserError, match="each of 4 inputs: x1, x3"):
        run.predict(numbers[:, :3])


def test_a_file_with_no_header_is_predicted_from_with_or_without_its_label(tui_nn):
    frame = voyage()[["survived", "deck", "age", "fare"]]
    for name, columns in {
        "all": frame,
        "bare": frame.iloc[:, 1:],
        "few": frame.iloc[:, 2:],
    }.items():
        columns.to_csv(f"{name}.csv", index=False, header=False)
    tui_nn("train", "all.csv", "--label", "1", "--l2", "0", "--epochs", "3", "--save", "run.json")
    answers = [
        tui_nn("predict", "run.json", f"{name}.csv")[1].splitlines() for name in ("all", "bare")
    ]
    assert [line.split(",")[-1] for line in answers[0]] == [
        line.split(",")[-1] for line in answers[1]
    ]
    assert "has 2 columns and no header" in tui_nn("predict", "run.json", "few.csv")[2]


def test_every_engine_gives_the_same_losses():
    settings = {"epochs": 2, "hidden": [3], "input_l1": 0.01}
    losses = [api.train(voyage(), engine=e, **settings).history[-1].loss for e in ENGINES]
    assert losses == pytest.approx([losses[0]] * len(ENGINES), rel=1e-9)


def test_the_input_penalty_pulls_on_the_first_layers_weights_alone():
    plain, pulled = (
        api.train("wine", optimizer="sgd", lr=0.1, epochs=1, input_l1=size).weights
        for size in (0, 0.5)
    )
    start = api.train("wine", epochs=0).weights
    assert plain[0][0] - pulled[0][0] == pytest.approx(0.05 * np.sign(start[0][0]))
    assert np.array_equal(plain[0][1], pulled[0][1]) and np.array_equal(plain[1][0], pulled[1][0])


def test_the_schedule_lasts_as_long_as_the_epochs_that_are_asked_for():
    assert api.train(voyage(), **QUICK).settings.schedule_epochs == 30


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"inputs": "FARE, sex,age"}, ("fare", "sex", "age")),
        ({"ignore": "deck,booked"}, ("sex", "age", "fare")),
        ({"x": "age", "y": "deck"}, ("age", "deck")),
        ({"project": "pca"}, ("age", "fare")),
    ],
)
def test_flags_choose_the_inputs(flags, expected):
    assert api.train(voyage(), epochs=0, **flags)._saved.run.data.inputs.names == expected


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"inputs": "age,nope"}, 'no column "nope"'),
        ({"inputs": "age,survived", "label": "survived"}, "chosen twice"),
        ({"inputs": "age", "x": "fare"}, "leave out --x and --y"),
        ({"features": "x,y,xy"}, "--features is for one or two inputs"),
    ],
)
def test_flags_that_cannot_work_are_refused(flags, words):
    with pytest.raises(UserError, match=words):
        api.train(voyage(), **flags)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("top", ["cap,odour,class\n", "Field notes\n\ncap,odour,class\n", ""])
def test_a_table_of_words(separator, top):
    rows = [f"{'xbf'[n % 3]},{'anpf'[n % 4]},{'ep'[n % 4 > 1]}\n" for n in range(48)]
    dataset = read((top + "".join(rows)).replace(",", separator))
    assert (len(dataset), dataset.width, dataset.classes) == (48, 7, ("e", "p"))


@pytest.mark.parametrize(
    "style", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%d.%m.%Y 00:00"]
)
def test_dates_are_the_days_since_1970(style):
    days = [date(2024, 1, 1) + timedelta(9 * n) for n in range(20)]
    dataset = read(
        "day,sales\n" + "".join(f"{day:{style}},{n * 1.5}\n" for n, day in enumerate(days))
    )
    assert dataset.rows[:, 0].tolist() == [19723 + 9 * n for n in range(20)]


def test_ids_are_found_without_a_header():
    random = np.random.default_rng(0)
    rows = [f"{random.integers(10**6, 10**7)},{n % 5},{n % 7},{n % 9},{n % 2}" for n in range(60)]
    assert "Set aside column 1 (ids)" in told("\n".join(rows))


@pytest.mark.parametrize("label", ["survived", "fare"])
def test_a_column_that_gives_the_label_away_is_named(label):
    frame = voyage()
    assert "label away" not in repr(api.train(frame, label=label, epochs=0))
    frame["later"] = (
        frame["fare"] ** 2 if label == "fare" else np.where(frame[label], "boat", "none!")
    )
    assert "later gives the label away" in repr(api.train(frame, label=label, epochs=0))


def test_the_label_that_is_suggested_is_one_that_the_others_predict():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 3)), columns=list("uvw"))
    frame.insert(0, "sex", random.choice(list("fmi"), 200))
    frame["grade"] = random.choice(list("abcd"), 200)
    for label, telling in (("grade", list("abcd")), ("sex", list("fmi"))):
        told = frame.assign(**{label: pd.qcut(frame["u"], len(telling), telling).astype(str)})
        with pytest.raises(ChooseColumns, match=f"try --label {label}"):
            api.train(told)


def test_784_pixels_are_within_the_limit_and_many_words_are_not():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 784))
    assert api.train((pixels, np.arange(40) % 2), epochs=1, l2=0).weights[0][0].shape == (32, 784)
    words = pd.DataFrame(np.random.default_rng(0).integers(0, 40, (2000, 60))).map("w{}".format)
    with pytest.raises(UserError, match=r"2,400 inputs .* limit of 2,000 .* --ignore"):
        api.train((words, np.arange(2000) % 2))


def test_a_stray_cell_sets_its_column_aside_by_name():
    text = voyage().astype({"fare": object}).to_csv(index=False).split("\n")
    text[4] = text[4].replace(text[4].split(",")[6], "12.5x")
    assert 'fare (a stray "12.5x" on line 5)' in told("\n".join(text))
    with pytest.raises(UserError, match=r'line 5 .* "12.5x"'):
        read("\n".join(text), inputs="fare,age,sex")


def test_an_unseen_word_or_a_gap_is_neither_of_two_words_and_padding_is_no_new_word():
    run = api.train(voyage(), inputs="sex,deck", standardize=False, epochs=0)
    rows = [(sex, "A") for sex in ("robot", None, " Male ")]
    assert run.features(rows)[:, :2].tolist() == [[0, 0], [0, 0], [0, 1]]


def test_a_frames_padded_words_and_lengths_of_time():
    frame = voyage().assign(wait=pd.to_timedelta(np.arange(300) % 17 * 12, unit="h"))
    frame.loc[:40, "sex"] += " "
    run = api.train(frame, inputs="wait,sex,deck", standardize=False, epochs=0)
    features = run.features(frame)
    assert features[:3, 0].tolist() == [0, 0.5, 1] and (features[:, 1:3].sum(axis=1) == 1).all()
    assert set(run.test_points[0][:, 1]) == {"female", "male"}
    run.export("model.py")
    exported = runpy.run_path("model.py")["probabilities"](0.5, "male", "A")
    assert exported == pytest.approx(run.probabilities([(0.5, "male\t", "A")])[0])


def test_python_says_what_it_set_aside(capsys):
    numbers = np.random.default_rng(0).permutation(10**5)[:300]
    api.train(voyage().drop(columns="age").assign(customer_no=numbers), epochs=0)
    assert "Set aside PassengerId and customer_no (ids)" in capsys.readouterr().err


def test_dates_the_other_way_round_are_not_predicted_from():
    Path("t.csv").write_text(
        "day,sales\n" + "".join(f"{n}/01/2024,{n * n}.5\n" for n in range(1, 29))
    )
    run = api.train("t.csv", **QUICK)
    assert run.predict(["02/01/2024"]) == run.predict(["2024-01-02"])
    with pytest.raises(UserError, match="the other way round"):
        run.predict(["01/13/2024"])


def test_a_number_inside_a_word_does_not_make_blanks_the_separator():
    rows = [
        f"{['flat', 'size 2 or 3', 'cone'][n % 3]},{'anpf'[n % 4]},{'ep'[n % 2]}\n"
        for n in range(48)
    ]
    assert read("cap,odour,class\n" + "".join(rows)).inputs.names == ("cap", "odour")
