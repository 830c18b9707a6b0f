"""The command line replaces only what can be made again, and saves whatever interrupts it."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.boards import draw, type_weight
from tests.support.helpers import app, board, clusters, load, save, write_points
from tests.support.pty_terminal import TUI_NN, Terminal
from tui_nn import api
from tui_nn.errors import UserError
from tui_nn.features.recording.commands import Recorder


def assert_kept_until_forced(tui_nn, command, name):
    content = Path(name).read_bytes()
    code, output, error = tui_nn(*command.split())
    assert (code, output, error.count("\n"), Path(name).read_bytes()) == (2, "", 1, content)
    assert "--force" in error
    assert tui_nn(*command.split(), "--force")[0] == 0
    assert Path(name).read_bytes() != content


@pytest.mark.parametrize(
    ("work", "command"),
    [
        (draw, "train moons"),
        (type_weight, "train moons"),
        (draw, "train mine.json --noise 0.3"),
        (type_weight, "train mine.json --hidden 3"),
    ],
)
def test_a_run_with_own_work_is_not_replaced_by_one_without_it(tui_nn, work, command):
    save(work(board("moons")), Path("mine.json"))
    assert_kept_until_forced(tui_nn, f"{command} --epochs 2 --save mine.json", "mine.json")


def test_a_continuation_and_a_remakeable_run_are_replaced(tui_nn):
    save(type_weight(draw(board("moons"))), Path("mine.json"))
    for command in ("mine.json --save mine.json", "xor --save a.json", "moons --save a.json"):
        assert tui_nn("train", *command.split(), "--epochs", 3)[0] == 0
    assert load(Path("mine.json")).run.epoch == 3
    assert load(Path("a.json")).run.data.name == "moons"


@pytest.mark.parametrize("content", ["notes", '{"format":"tui-nn run","version":99}'])
def test_a_file_that_cannot_be_judged_is_kept(tui_nn, content):
    Path("a.json").write_text(content)
    assert_kept_until_forced(tui_nn, "train xor --epochs 1 --save a.json", "a.json")


@pytest.mark.parametrize("name", ["model.py", "plane.svg"])
def test_an_export_is_replaced_until_someone_changes_it(tui_nn, name):
    for epochs in (1, 2):
        tui_nn("train", "xor", "--epochs", epochs, "--save", "run.json")
        assert tui_nn("export", "run.json", name)[0] == 0
    Path(name).write_text(Path(name).read_text() + "\nmine\n")
    assert_kept_until_forced(tui_nn, f"export run.json {name}", name)


def test_a_tape_replaces_its_own_cast_but_no_live_one(tui_nn):
    Path("demo.tape").write_text("Sleep 100ms\nScreenshot a.svg")
    assert [tui_nn("record", "demo.tape")[0] for _ in range(2)] == [0, 0]
    with app("--paused", files=True) as ui:
        ui.context.extension(Recorder).start(Path("demo.cast"))
        ui.press(".")
        ui.command("stop recording")
    assert "--force" in tui_nn("--record", "demo.cast")[2]
    assert_kept_until_forced(tui_nn, "record demo.tape", "demo.cast")


def test_a_read_only_file_is_kept(tui_nn):
    tui_nn("train", "xor", "--epochs", 1, "--save", "run.json")
    Path("run.json").chmod(0o444)
    with app("run.json", files=True) as ui:
        ui.press("s", "enter")
        assert "run.json is read-only" in ui.text
    assert_kept_until_forced(tui_nn, "train run.json --epochs 2 --save run.json", "run.json")


def test_force_spares_the_data_file_and_python_has_it_too(tui_nn):
    write_points("points.csv", clusters("ab"))
    assert "your data file" in tui_nn("train", "points.csv", "--save", "points.csv", "--force")[2]
    Path("model.py").write_text("mine")
    run = api.train("xor", epochs=1)
    with pytest.raises(UserError, match="force=True"):
        run.export("model.py")
    run.export("model.py", force=True)
    assert "def predict" in Path("model.py").read_text()


@pytest.mark.parametrize("target", ["/proc/run.json", "home", "/dev/null"])
def test_an_unwritable_target_is_found_before_training(tui_nn, target):
    code, output, error = tui_nn("train", "xor", "--save", target, "--force")
    assert (code, output, error.startswith(f"Cannot write {target}")) == (2, "", True)


def test_a_run_is_finished_and_saved_when_nobody_reads_its_table():
    reader, writer = os.pipe()
    os.close(reader)
    command = [*TUI_NN, "train", "xor", "--save", "run.json"]
    code = subprocess.run(command, stdout=writer, stderr=writer, timeout=60, check=False).returncode
    os.close(writer)
    assert (code, load(Path("run.json")).run.epoch) == (0, 150)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_is_saved(ending):
    arguments = ["train", "moons", "--epochs=100000000", "--log-every=10", "--save=run.json"]
    with Terminal([*TUI_NN, *arguments]) as terminal:
        terminal.see("400/400")
        terminal.hang_up() if ending == signal.SIGHUP else terminal.process.send_signal(ending)
        assert terminal.exit_code() == 128 + ending
    assert load(Path("run.json")).run.epoch >= 200


def test_a_recording_that_cannot_be_written_says_so_at_once():
    with Terminal(
        ["sh", "-c", 'ulimit -f 40; exec "$@"', "sh", *TUI_NN, "--record=a.cast"]
    ) as terminal:
        terminal.see("Cannot write a.cast")
        terminal.until(lambda: "● rec" not in terminal.text)


def train_piped(data, *arguments):
    with Path(data).open() as file:
        command = [*TUI_NN, "train", "-", "--epochs=0", *arguments]
        return subprocess.run(command, stdin=file, capture_output=True, text=True).stderr


def test_the_only_copy_of_some_points_is_replaced_only_by_a_run_on_them(tui_nn):
    first, second = write_points("a.csv", clusters("ab")), write_points("b.csv", clusters("abc"))
    assert "Saved" in train_piped(first, "--save=run.json")
    assert "may be the only copy" in train_piped(second, "--save=run.json")
    assert "Replaced" in train_piped(first, "--save=run.json", "--seed=4")
    assert "Replaced" in tui_nn("train", "run.json", "--epochs=0", "--save=run.json")[2]
    assert "Replaced" in tui_nn("train", first, "--epochs=0", "--save=run.json")[2]
    write_points(first, clusters("abcd"))
    assert "may be the only copy" in tui_nn("train", "xor", "--save=run.json")[2]
    assert "Replaced" in tui_nn("train", first, "--epochs=0", "--save=run.json")[2]
    Path(first).unlink()
    assert "may be the only copy" in tui_nn("train", "xor", "--save=run.json")[2]
    assert "Replaced" in tui_nn("train", "xor", "--epochs=0", "--save=run.json", "--force")[2]


def test_a_file_that_is_piped_in_is_still_the_data_file():
    content = Path(write_points("a.csv", clusters("ab"))).read_text()
    assert "is your data file" in train_piped("a.csv", "--save=a.csv", "--force")
    assert Path("a.csv").read_text() == content
