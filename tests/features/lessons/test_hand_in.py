"""What a learner hands in, and what the teacher's table makes of it."""

import json
import os
import shutil
import threading
import time
from pathlib import Path

import pytest

from tests.support.classroom import LESSON, act, learner, rows, set_up, steps, take
from tests.support.helpers import ROOT
from tui_nn.app.background import Background
from tui_nn.app.state_folder import state_folder
from tui_nn.features.classroom.results import by_lesson
from tui_nn.features.lessons import hand_in
from tui_nn.features.lessons.first_screen import LessonsSign
from tui_nn.features.lessons.hand_in import Collector


@pytest.fixture(autouse=True)
def lesson_and_folder(scratch_home):
    set_up()


def only_file():
    (path,) = Path("box").iterdir()
    return path


def test_answering_and_skipping_leave_different_records(tui_nn):
    take("Ada", "Blue g . g Red g")
    take("Bob", "g g g")
    ada, bob = rows(tui_nn)
    assert steps(ada) == ["2 right", "goal met", "2 wrong"]
    assert steps(bob) == ["skipped", "goal skipped", "skipped"]
    counts = ("name", "finished", "questions", "answered", "right", "goals", "met", "skipped")
    assert [ada[key] for key in counts] == ["Ada", "yes", "2", "2", "1", "1", "1", "0"]
    assert [bob[key] for key in counts] == ["Bob", "yes", "2", "0", "0", "1", "0", "3"]


def test_the_first_answer_stands_and_met_beats_skipped(tui_nn):
    take("Ada", "Green g G g g")
    assert steps(rows(tui_nn)[0]) == ["1 wrong", "goal skipped", ""]
    take("Ada", "Blue g . g g", "--restart")
    take("Ada", "g g g", "--restart")
    take("Ada", "g g Verdant", "--restart")
    assert [steps(row) for row in rows(tui_nn)] == [["1 wrong", "goal met", "1 right"]]


def test_an_answer_clicked_twice_is_handed_in_at_once(tui_nn):
    with learner("--hand-in", "box") as ui:
        ui.type(hand_in.account_name(os.getuid()))
        ui.press("enter", "y")
        ui.click(*ui.find("Blue"))
        assert Collector(Path("box")).collect().papers[0].record.marks[0].answer is None
        ui.click(*ui.find("Blue"))
        assert Collector(Path("box")).collect().papers[0].record.marks[0].answer == 2
    assert rows(tui_nn)[0]["name"] == hand_in.account_name(os.getuid())


def test_names_on_one_account_keep_their_own_places():
    take("Ada", "g g")
    for flags, place in ((["--name", "ada"], "3/3"), (["--name", "Bob"], "1/3"), ([], "1/3")):
        with learner(*flags) as ui:
            assert place in ui.text


def test_homework_is_written_afterwards_from_a_private_record(tui_nn):
    homework = ("lesson", "my.toml", "--hand-in", "box", "--name", "Ada", "--write-only")
    assert "Nothing is remembered" in tui_nn(*homework)[2]
    with learner() as ui:
        act(ui, "Green g")
        assert "shared" not in ui.text
    (private,) = (state_folder() / "records").iterdir()
    assert private.stat().st_mode & 0o077 == 0 and not list(Path("box").iterdir())
    assert tui_nn(*homework)[0] == 0
    shutil.copy(only_file(), "box/older copy.json")
    with learner() as ui:
        ui.press("g")
    tui_nn(*homework)
    assert [(r["name"], *steps(r)) for r in rows(tui_nn)] == [
        ("Ada", "1 wrong", "goal skipped", "")
    ]


def test_the_first_releases_progress_carries_over_as_not_recorded(tui_nn):
    shutil.copytree(ROOT / "tests/samples/saved/state-1", state_folder())
    assert tui_nn("lesson", "xor", "--hand-in", "box", "--write-only")[0] == 0
    assert rows(tui_nn)[0]["step"] == "3"
    only_file().unlink()
    remembered = {"steps_done": {str(Path("my.toml").resolve()): 2}}
    (state_folder() / "preferences.json").write_text(json.dumps(remembered))
    take("Ada", "Verdant")
    assert steps(rows(tui_nn)[0]) == ["not recorded", "goal not recorded", "1 right"]


def test_a_lesson_is_known_by_what_it_asks_and_not_by_its_path(tui_nn):
    set_up(LESSON.replace("Train.", "Now train."), "elsewhere/my copy.toml")
    take("Ada", "Green")
    take("Bob", "Blue", lesson="elsewhere/my copy.toml")
    set_up(LESSON.replace("Green", "Grey"))
    take("Ada", "Blue")
    found = [(row["name"], row["lesson"], row["step 1"]) for row in rows(tui_nn)]
    assert found == [
        ("Ada", "my", "1 wrong"),
        ("Ada", "my (2)", "2 right"),
        ("Bob", "my", "2 right"),
    ]


def test_a_lesson_started_with_t_is_handed_in_too_and_says_so(tui_nn):
    with learner("--hand-in", "box", "--name", "Ada") as ui:
        assert "Your name (Ada), your first answers" in ui.text
        ui.press("2")
        assert "Your name" not in ui.text and "shared" in ui.text
        ui.press("t", "down", "enter")
        assert "Your name (Ada)" in ui.text
    assert [row["lesson"] for row in rows(tui_nn)] == ["my", "xor"]


def test_an_unwritable_folder_is_mentioned_once_and_tried_again(tui_nn):
    Path("box").rmdir()
    with learner("--hand-in", "box", "--name", "Ada") as ui:
        assert "Cannot write in" in ui.text
        act(ui, "Green g")
        assert "Cannot" not in ui.text and "not shared" in ui.text
        assert "--write-only" in ui.context.extension(LessonsSign).lessons._sender.close(1)
        Path("box").mkdir()
        ui.press("g")
        assert "not shared" not in ui.text
    assert steps(rows(tui_nn)[0]) == ["1 wrong", "goal skipped", ""]


def test_neither_a_key_nor_the_end_waits_for_a_stuck_folder(monkeypatch):
    take("Ada", "")
    record, freed = Collector(Path("box")).collect().papers[0].record, threading.Event()
    monkeypatch.setattr(hand_in, "hand_in", lambda record, folder: freed.wait())
    monkeypatch.setattr(hand_in, "PARTING_SECONDS", 0.01)
    sender = hand_in.Sender(Path("box"), Background(lambda call: call(), is_inline=False), print)
    sender.send(record)
    assert "too slow" in sender.close()
    freed.set()


@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o1733, 0o644), (0o3733, 0o640)])
def test_writing_ignores_the_umask_and_follows_no_link(folder_mode, file_mode):
    Path("box").chmod(folder_mode)
    take("../Ada", "")
    path = only_file()
    path.unlink()
    path.symlink_to(Path("my.toml").resolve())
    before = os.umask(0o077)
    try:
        take("../Ada", "Green")
    finally:
        os.umask(before)
    assert Path("my.toml").read_text() == LESSON
    assert only_file().lstat().st_mode == 0o100000 | file_mode


def test_whatever_is_no_record_is_passed_over_and_counted(tui_nn):
    take("Ada", "Green")
    good, box = only_file().read_text(), Path("box")
    damaged = [
        "", good[:-9], "[" * 100_000, good + " " * 1_000_000,
        good.replace('"format":2', '"format":3'), good.replace('"answer":1', '"answer":7'),
        good.replace('"steps_done":0', '"steps_done":9'), good.replace("Ada", "\\ud800"),
    ]  # fmt: skip
    for number, text in enumerate(damaged):
        (box / f"{number}.json").write_text(text)
    Path("outside.json").write_text(good.replace("Ada", "Eve"))
    (box / "link.json").symlink_to("../outside.json")
    (box / "folder.json").mkdir()
    os.mkfifo(box / "pipe.json")
    assert [row["name"] for row in rows(tui_nn)] == ["Ada"]
    assert tui_nn("class", "box", "--csv")[2].startswith("11 files passed over")


def test_work_is_bounded_and_unchanged_files_are_not_read_again(monkeypatch):
    take("Ada", "Green")
    for number in range(9):
        Path(f"box/{number}").write_text("x" * 2000)
    monkeypatch.setattr(hand_in, "MOST_BYTES_IN_ALL", 5000)
    reads, decode = [], hand_in.decode
    monkeypatch.setattr(hand_in, "decode", lambda content: reads.append(1) or decode(content))
    collector = Collector(Path("box"))
    first = collector.collect()
    assert collector.collect() == first and (len(first.papers), first.passed_over) == (1, 9)
    assert len(reads) == 3
    monkeypatch.setattr(hand_in, "MOST_FILES", 4)
    assert collector.collect().is_cut_short


def test_names_stay_text_in_the_table(tui_nn):
    take("Ada", "Green")
    only_file().write_text(only_file().read_text().replace("Ada", "=1+1\\u001b[2J"))
    assert rows(tui_nn)[0]["name"] == "'=1+1\\x1b[2J"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lesson", "xor", "--write-only"], "Name the folder"),
        (["lesson", "--hand-in", "box"], "Name the lesson"),
        (["lesson", "xor", "--name", " "], "--name must be"),
        (["class", "nowhere"], "no such file"),
    ],
)
def test_mistakes_get_a_sentence(tui_nn, arguments, cause):
    code, _, error = tui_nn(*arguments)
    assert code == 2 and cause in error


def test_an_older_place_goes_only_to_the_first_name_that_takes_it_up():
    state_folder().mkdir(parents=True)
    remembered = {"steps_done": {str(Path("my.toml").resolve()): 2}}
    (state_folder() / "preferences.json").write_text(json.dumps(remembered))
    for name, place in (("Ada", "3/3"), ("Bob", "1/3")):
        with learner("--name", name) as ui:
            assert place in ui.text


def test_two_learners_on_one_account_are_asked_for_their_names(tui_nn):
    for name, answer in (("Ada", "Blue"), ("Bob", "Green")):
        with learner("--hand-in", "box") as ui:
            ui.press("enter")
            assert "A name must be" in ui.text and ui.context.guide is None
            ui.burst(*name, "enter")
            assert f"Your name ({name})" in ui.text
            act(ui, answer)
    assert [(r["name"], r["step 1"]) for r in rows(tui_nn)] == [
        ("Ada", "2 right"),
        ("Bob", "1 wrong"),
    ]


def test_a_learner_who_began_with_no_name_is_told_how_to_go_on():
    with learner() as ui:
        act(ui, "Blue g")
    with learner("--hand-in", "box") as ui:
        ui.burst(*ui.see(r"type (\S+) to go on")[1], "enter")
        assert "2/3" in ui.text


def test_with_no_name_given_nothing_is_handed_in():
    with learner("--hand-in", "box") as ui:
        ui.press("escape")
        act(ui, "Blue g")
        assert "2/3" in ui.text and "shared" not in ui.text
    assert not list(Path("box").iterdir())


def test_with_an_unwritable_state_folder_one_learner_stays_one(tui_nn):
    state_folder().parent.mkdir(parents=True)
    state_folder().write_text("A file is in the folder's way.")
    take("Ada", "Green g")
    os.utime(only_file(), (time.time() - 60,) * 2)
    take("ada", "Blue g . g Verdant")
    assert len(list(Path("box").iterdir())) == 2
    assert [steps(row) for row in rows(tui_nn)] == [["1 wrong", "goal met", "1 right"]]


def test_the_table_tells_who_works_who_left_and_who_skipped(tui_nn):
    def states():
        (cohort,) = by_lesson(Collector(Path("box")).collect().papers)
        return [paper.state for paper in cohort.papers]

    take("Ada", "Blue g . g Red g")
    take("Bob", "g g g")
    with learner("--hand-in", "box", "--name", "Cy") as ui:
        ui.press("escape")
    with learner("--hand-in", "box", "--name", "Di") as ui:
        ui.context.extension(LessonsSign).lessons.close(1)
    with learner("--hand-in", "box", "--name", "Ed"):
        assert states() == ["finished", "skipped some", "left", "left", "working"]
        (path,) = Path("box").glob("ed-*")
        os.utime(path, (time.time() - hand_in.SILENT_SECONDS - 1,) * 2)
        assert states()[-1] == "left"
    with learner("--hand-in", "box", "--name", "Cy"):
        assert states()[2] == "working"
    assert [row["state"] for row in rows(tui_nn)[:2]] == ["finished", "skipped some"]


def test_a_learner_who_forgets_their_name_is_told_both_times(tui_nn):
    take("Ada", "Blue")
    with learner() as ui:
        assert "If you began under a --name" in ui.text
        act(ui, "Blue g g")
    flags = ["--hand-in", "box", "--write-only"]
    assert "got further" in tui_nn("lesson", "my.toml", *flags, "--name", "Ada")[2]
    assert not tui_nn("lesson", "my.toml", *flags)[2]
