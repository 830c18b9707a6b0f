"""The teacher's side: hand-ins, holding the class, and looking at or removing a seat."""

import csv
import os
import random
import re
import signal
from pathlib import Path

import pytest

from tests.support.pty_terminal import ARROWS, PALETTE, click, is_gone
from tests.support.serving import CODE, needs_ssh, serving, teaching, wait_for
from tui_nn.features.lessons.hand_in import Collector
from tui_nn.features.serve import verb

pytestmark = needs_ssh


def answer_the_first_question(guest, number):
    guest.see("Twenty points")
    guest.send(f"g{number}\r")
    guest.see(f"{number} points")


def test_a_lesson_is_handed_in_by_itself_and_goes_on_after_a_restart(tui_nn):
    def rows():
        return list(csv.DictReader(tui_nn("class", "class", "--csv")[1].splitlines()))

    with serving("--lesson", "xor") as server:
        ada, bob = server.join("ada"), server.join("bob")
        ada.see("shared with your teacher")
        answer_the_first_question(ada, 15)
        answer_the_first_question(bob, 11)
        ada.send("g")
        wanted = [("ada", "3", "right: 15"), ("bob", "2", "wrong: 11")]
        wait_for(lambda: [(r["name"], r["step"], r["step 2"]) for r in rows()] == wanted, rows)
        server.stop()
        assert [row["state"] for row in rows()] == ["left", "left"]
    with serving("--lesson", "xor") as server:
        server.join("ada", ada.code).see("Watch it fail")


def test_seats_are_not_read_from_a_folder_that_learners_can_write():
    with serving("--lesson", "xor") as server:
        server.join("ada")
        wait_for(lambda: Collector(Path("class")).collect().papers)
    Path("class").chmod(0o3733)
    assert not Collector(Path("class")).collect().papers


def test_the_teacher_holds_the_class_at_a_step_and_releases_it():
    with teaching("--lesson", "xor") as server:
        teacher, ada = server.teacher, server.join("ada")
        teacher.see("1 connected +ada")
        teacher.see("space hold")
        teacher.send(" ")  # the first question is chosen, which is step 2
        teacher.see("held at step 2")
        late = server.join("bob")
        for guest in (ada, late):
            answer_the_first_question(guest, 15)
            guest.see("g on hold")
            guest.send("g")
            guest.see("Your teacher is holding the class")
            assert "2/10" in guest.text
        teacher.send(" ")
        ada.see("released the class")
        ada.send("g")
        ada.see("3/10")


def test_a_hold_leaves_other_lessons_alone():
    with teaching("--lesson", "xor") as server:
        ada = server.join("ada")
        server.teacher.see("space hold")
        server.teacher.send(f"{ARROWS['up']} ")
        ada.see("g on hold")
        ada.send("tloop\rg")
        ada.see(r"2/\d+")


def test_looking_at_a_screen_tells_the_learner():
    with teaching() as server:
        teacher, ada, bob = server.teacher, server.join("ada"), server.join("bob", size=(100, 30))
        teacher.send("\t\r")
        ada.see("teacher is looking")
        ada.send(ARROWS["right"] + "\r")
        teacher.see("21 points.*(?<!part of )the screen of ada")
        assert "teacher" not in bob.text
        ada.send(f"{PALETTE}my code\r")
        ada.see(ada.code)
        teacher.see("dialog open")
        assert ada.code.encode() not in teacher.output
        ada.send("q")
        teacher.send(ARROWS["down"])
        bob.see("teacher is looking")
        teacher.see("20 points.*part of the screen of bob")
        for size, label in ((80, 24), "(?<!part of )"), ((80, 30), "part of "):
            bob.resize(size)
            teacher.see(f"{label}the screen of bob")
        ada.until(lambda: "teacher is looking" not in ada.line(0))
        bob.see("looking at your screen")
        teacher.send("\x1b")
        bob.until(lambda: "teacher is looking" not in bob.text)


def test_the_teacher_replaces_a_code_and_removes_a_seat():
    with teaching() as server:
        teacher, ada = server.teacher, server.join("ada")
        ada.send(ARROWS["right"] + "\r")
        ada.see("21 points")
        teacher.send("\tNN")
        code = teacher.see(r"with the code ([\w-]+)\.")[1]
        ada.see(code)
        server.knock("ada", ada.code).see("Permission denied")
        again = server.join("ada", code)
        again.see("21 points")
        teacher.send("x")
        teacher.see("Press x again")
        assert server.seat_of("ada")
        teacher.send("x")
        again.see("Your teacher has removed this seat")
        teacher.see("No one has joined yet")
        assert list(Path("class/removed").rglob("*.edited.json"))
        server.join("ada", CODE).see("20 points")  # whoever takes the name starts afresh


def test_the_screen_knows_who_has_left():
    with teaching("--lesson", "xor") as server:
        teacher = server.teacher
        ada, _ = server.join("ada"), server.join("bob")
        teacher.see(r"Twenty points .* 2 ")
        server.seat_of("bob")[0].kill()  # which leaves no time to say so
        teacher.see(r"Twenty points .* 1\+1 ")
        teacher.send("\t")
        teacher.see(r"ada +here +xor, step 1 of 10 +\n +bob +away")
        ada.send("\x1b")
        teacher.see("ada +here +xor, left at step 1 of 10")


@pytest.mark.parametrize("how", ["qq", "\x03", signal.SIGHUP, signal.SIGTERM])
def test_stopping_from_the_screen_keeps_the_work_and_leaves_no_process(how):
    with teaching() as server:
        ada = server.join("ada")
        ada.send(ARROWS["right"] + "\r")
        ada.see("21 points")
        family = server.family
        if isinstance(how, str):
            server.teacher.send(how)
        else:
            server.process.send_signal(how)
        ada.see("The server is stopping")
        server.teacher.exit_code()
        wait_for(lambda: all(map(is_gone, family)))
    with serving() as server:
        server.join("ada", ada.code).see("21 points")


def test_without_its_extra_it_says_what_to_install(tui_nn, monkeypatch):
    monkeypatch.setattr(verb, "find_spec", lambda name: None)
    code, _, errors = tui_nn("serve")
    assert (code, bool(re.search(r"pip install .*\[serve\]", errors))) == (2, True)


def test_random_input_crashes_no_page_of_the_teachers_screen():
    chance = random.Random(0)
    keys = [*"sscxnry ", "\r", "\r", *ARROWS.values()]
    with teaching("--lesson", "xor") as server:
        teacher = server.teacher
        server.join("ada"), server.join("猫")
        for _ in range(10 * int(os.environ.get("FUZZ_SEEDS", 1))):
            teacher.resize(chance.choice([(80, 24), (80, 24), (121, 33), (40, 9)]))
            clicks = [click(chance.randrange(60), chance.randrange(20)) for _ in range(3)]
            teacher.send("".join(chance.choices(keys + clicks, k=25)))
            teacher.pump_for(0.02)
        teacher.send("\x03")
        assert teacher.exit_code() == 0


def test_the_teacher_brings_everyone_to_a_step_once_and_their_work_is_kept():
    with teaching() as server:
        teacher, ada, bob = server.teacher, server.join("ada"), server.join("bob")
        ada.send(ARROWS["right"] + "\r")
        ada.see("21 points")
        bob.send("q")
        teacher.see("1 connected")
        teacher.send("g")
        teacher.see("which lesson")
        teacher.send("noise\r")
        teacher.see("which step of noise")
        teacher.send("rare class\r")
        ada.see("A rare class[\\s\\S]*brought the class here")
        bob = server.join("bob", bob.code)
        bob.see("A rare class")
        bob.send("G")
        bob.see("Noise against noise")
        server.join("bob", bob.code).see("Noise against noise")
        ada.send("\x1b")
        ada.see("You left the lesson")
        ada.send("1")
        ada.see("21 points")


def test_a_try_outlasts_a_summons_and_the_teacher_looks_where_the_class_was_brought():
    with teaching() as server:
        teacher, ada = server.teacher, server.join("ada")

        def bring(number):
            teacher.send("g")
            teacher.see("which lesson")
            teacher.send("depth\r")
            teacher.see("which step of depth")
            teacher.send(f"{number}\r")
            ada.see(f" {number}/11 ")

        bring(11)
        ada.send(ARROWS["right"] + ".")
        ada.see("epoch 1/200[\\s\\S]*2 tries left")
        bring(1)
        bring(11)
        ada.see("epoch 1/200[\\s\\S]*2 tries left")
        teacher.see("Best scores")
        teacher.send(" ")
        teacher.see("depth held at step 11")
        bring(2)
        teacher.until(lambda: "held at" not in teacher.text)


def test_a_question_mark_lists_the_class_screens_keys():
    with teaching() as server:
        server.teacher.send("?")
        server.teacher.see("g +Bring everyone[\\s\\S]*q +Stop the server")
        assert "Quit" not in server.teacher.text
        server.teacher.send("q")
        server.teacher.until(lambda: "Stop the server" not in server.teacher.text)
        server.teacher.see("q stop")
