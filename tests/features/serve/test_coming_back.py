"""A seat that ends at any moment comes back with the same board, step, reply, try and recap."""

import random
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.helpers import ROOT, board, clusters, running, save, write_points
from tests.support.learner import Learner
from tests.support.serving import needs_ssh, serving
from tui_nn.app.autosave import Autosaver
from tui_nn.app.state_folder import Preferences, state_folder
from tui_nn.features.lessons.reading import BUILT_IN
from tui_nn.features.serve.guest import GuestCommands
from tui_nn.features.serve.messages import Course, Guest
from tui_nn.features.serve.seat import check_course, guests_launch


class NoServer:
    """It gives no orders, and hears nothing."""

    def next_orders(self):
        return None

    def send(self, message):
        pass


@contextmanager
def seat(**options):
    """One session of a guest, which ends as a real one does when its link drops."""
    course, folder = Course("class", **options), Path("ada").resolve()
    (folder / "hand-in").mkdir(parents=True, exist_ok=True)
    guest = Guest("ada", str(folder), "abc-def", False, {})
    launch = guests_launch(course, check_course(course), guest, NoServer())
    launch.preferences = Preferences(state_folder() / "preferences.json")
    autosaver = Autosaver(launch.boards if launch.is_resumed else None)
    with running(launch) as ui:
        yield ui
        autosaver.close(ui.bench.session.boards)
        ui.context.extension(GuestCommands).close(0)


def standing(ui):
    learner, run = Learner(ui), ui.run
    progress, data = learner.progress, run.data
    points = data.inputs.names, data.rows.tolist(), data.labels.tolist(), data.test.tolist()
    return {
        "step": (progress.index, progress.is_over, progress.is_waiting, progress.marks),
        "board": (run.settings, run.state.position, run.state.parameters.tolist(), points),
        "card": learner.card,
    }


def settle(ui):
    """Stop the clock where it matters, so that two sessions can be compared."""
    session = ui.bench.session
    if session.front is None:
        ui.run.pause()
    Learner(ui).rest()
    ui.advance(0.25)


MOVES = [
    ["g"], ["g"], ["g"], ["G"], ["1", "enter"], ["2", "enter"], ["space"], ["space"], ["r"], ["."],
    ["right"], ["down", "left"], ["l", "k", "enter"], ["i"], ["f", "down", "enter"],
]  # fmt: skip


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_link_may_drop_at_any_moment_of_a_lesson(name):
    chance, before, drops_at_the_end = random.Random(name), None, 0
    while drops_at_the_end < 4:
        with seat(lesson=name) as ui:
            settle(ui)
            assert before in (None, standing(ui))
            progress = Learner(ui).progress
            for _ in range(chance.randint(1, 6)):
                keys = chance.choice(MOVES)
                if progress.is_over:
                    keys = ["G"]
                ui.press(*keys)
                if ui.context.prompts.dialog:
                    ui.press("escape")
                ui.advance(chance.choice([0, 0.25, 1]))
            if not progress.is_last:
                Learner(ui).tutor.go_on()
            settle(ui)
            before, drops_at_the_end = standing(ui), drops_at_the_end + progress.is_last


def to_the_challenge(ui):
    learner = Learner(ui)
    while not learner.progress.is_last:
        learner.tutor.go_on()


def test_drops_in_a_challenge_cost_no_try():
    for drop in range(3):
        with seat(lesson="depth") as ui:
            if not drop:
                to_the_challenge(ui)
                ui.press("space")
            epoch = ui.run.epoch
            ui.wait_until(lambda: ui.run.epoch > epoch)  # noqa: B023
            assert (Learner(ui).progress.mark.tries, ui.run.status) == (1, "training")


def test_the_recap_comes_back():
    with seat(lesson="xor") as ui:
        ui.press("g", "1", "1", "enter")
        to_the_challenge(ui)
        ui.press("g")
        recap = Learner(ui).card
        assert "You said: 11" in recap
    with seat(lesson="xor") as ui:
        assert Learner(ui).card == recap


def test_an_answer_stays_given_after_leaving_the_lesson_too():
    with seat(lesson="xor") as ui:
        ui.press("g", "1", "1", "enter", "escape", "t", "enter")
        assert Learner(ui).progress.mark.given == (11,)
        assert not Learner(ui).progress.is_asking


def test_points_added_to_the_teachers_saved_run_come_back_on_screen():
    save(board("moons"), path := Path("run.json").resolve())
    for count in (400, 403, 406):
        with seat(data=str(path)) as ui:
            assert (len(ui.run.data), len(ui.bench.session.boards)) == (count, 1)
            ui.press(*["l", "enter"] * 3)


@pytest.mark.parametrize("change", ["file", "label"])
def test_a_teachers_new_data_is_opened_and_announced_once(change):
    rows = [(x, y, name, name == "a") for x, y, name in clusters("abc")]
    path = str(Path(write_points("t.csv", rows, "x,y,kind,flag")).resolve())
    with seat(data=path, columns={"label": "kind"}) as ui:
        ui.press("l", "enter")
    if change == "file":
        write_points(path, rows[1:], "x,y,kind,flag")
    wanted = (35, "kind") if change == "file" else (36, "flag")
    for is_news in True, False:
        with seat(data=path, columns={"label": wanted[1]}) as ui:
            assert (len(ui.run.data), ui.run.data.label) == wanted
            assert ("Your teacher has changed t.csv" in ui.text) == is_news
            assert 37 in [len(each.data) for each in ui.bench.session.boards]


@needs_ssh
def test_a_class_that_version_0_3_0_served_carries_on(tui_nn):
    shutil.copytree(ROOT / "tests/samples/saved/class-1", "class")
    with serving("--lesson", "moons") as server:
        ada, bob = server.knock("ada", "thk-x96"), server.knock("bob", "nkt-2y8")
        ada.see("The rest .* 4/9")
        bob.see("xor .* 21 points")
    rows = tui_nn("class", "class", "--csv")[1].splitlines()
    assert [row.split(",")[0:4:3] for row in rows[1:]] == [["ada", "4"], ["bob", "1"]]
