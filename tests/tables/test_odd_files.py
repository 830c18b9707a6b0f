"""Names that the system refuses, pipes, and files that strain their parsers."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.helpers import app, clusters, write_points
from tests.support.pty_terminal import TUI_NN
from tui_nn.app.state_folder import Preferences

DEEP = "[" * 100_000 + "]" * 100_000
DIGITS = "9" * 5000
LESSON = 'title = "T"\n[[step]]\ntext = "Look"\n'


def refusal(result):
    code, output, error = result
    assert (code, output, error.count("\n")) == (2, "", 1)
    return error


@pytest.mark.parametrize(
    "command",
    ["train {}", "train xor --init {}", "train xor --save {}", "lesson {}", "record {}",
     "predict {} a", "predict r.json {}", "export r.json {}.csv", "xor --record {}"],
)  # fmt: skip
def test_a_name_that_is_too_long_is_one_short_sentence(tui_nn, command):
    tui_nn("train", "xor", "--epochs=1", "--save", "r.json")
    error = refusal(tui_nn(*command.format("x" * 300).split()))
    assert "name too long" in error
    assert len(error) < 80


@pytest.mark.parametrize(
    ("name", "cause"),
    [("x" * 300, "name too long"), ("a\0b", "null character")],
    ids=["long", "nul"],
)
def test_an_impossible_name_inside_a_file_is_one_sentence(tui_nn, name, cause):
    for line in (f'Screenshot "{name}.svg"', f"Run {name}", f"Run xor --init {name}"):
        Path("a.tape").write_text(f"{line}\nSleep 1s")
        assert cause in refusal(tui_nn("record", "a.tape"))
    quoted = json.dumps(name)
    for lines in (f"data = {quoted}", f'data = "xor"\nsettings.init = {quoted}'):
        Path("a.toml").write_text(LESSON + lines)
        assert cause in refusal(tui_nn("lesson", "a.toml"))


def test_a_long_name_in_the_weights_row_is_a_notice():
    with app("xor", "--paused") as ui:
        ui.set("start with", "enter", *"x" * 300, "enter")
        ui.see("name too long")


def test_a_loop_of_links_is_one_sentence(tui_nn):
    tui_nn("train", "xor", "--epochs=1", "--save", "r.json")
    Path("loop.csv").symlink_to("loop.csv")
    assert "Cannot write loop.csv" in refusal(tui_nn("export", "r.json", "loop.csv"))


@pytest.mark.parametrize("command", ["train", "train xor --init", "lesson", "record"])
def test_a_pipe_with_no_writer_is_not_waited_for(command):
    os.mkfifo("pipe")
    result = subprocess.run(
        [*TUI_NN, *command.split(), "pipe"], capture_output=True, check=False, timeout=60
    )
    assert result.stderr == b"Cannot read pipe: nothing is writing to this pipe.\n"


def test_a_pipe_with_a_writer_is_read():
    points = Path(write_points("p.csv", clusters("ab"))).read_bytes()
    command = [*TUI_NN, "train", "/dev/stdin", "--epochs=1"]
    subprocess.run(command, input=points, capture_output=True, check=True, timeout=60)


def test_a_terminal_is_not_waited_for(tui_nn):
    leader, follower = os.openpty()
    with os.fdopen(leader), os.fdopen(follower):
        assert "a terminal" in refusal(tui_nn("train", "xor", "--init", os.ttyname(follower)))


@pytest.mark.parametrize("value", [DEEP, DIGITS], ids=["deep", "digits"])
def test_json_that_strains_the_parser(tui_nn, value):
    Path("w.json").write_text(f'[{{"other": {value}, "biases": [{value}]}}]')
    assert "cannot be the starting weights" in refusal(tui_nn("train", "xor", "--init", "w.json"))
    Path("r.json").write_text(f'{{"other": {value}, "version": {value}}}')
    assert "is damaged" in refusal(tui_nn("train", "r.json"))
    Path("p.json").write_text(f'{{"other": {value}, "steps_done": {{"xor": {value}}}}}')
    assert Preferences(Path("p.json")).earlier_steps_done("xor") == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"epoch = {DIGITS}", "too many digits"),
        (f"settings.seed = 0x{DIGITS}", "too many digits"),
        (f"settings.lr = {DIGITS[:400]}", "lr must be"),
        (f"goal.accuracy = {DIGITS[:400]}", "goal.accuracy"),
        (f"lanes = {DEEP}", "nested too deeply"),
    ],
    ids=["decimal", "hexadecimal", "setting", "goal", "deep"],
)
def test_toml_that_strains_the_parser(tui_nn, line, cause):
    Path("a.toml").write_text(f'{LESSON}data = "xor"\n{line}')
    assert cause in refusal(tui_nn("lesson", "a.toml", "--check"))
