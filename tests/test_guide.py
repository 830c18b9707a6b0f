"""The guide's commands work, print what it shows, and bear out the figures that it quotes."""

import doctest
import html
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.helpers import ROOT, app, needs_torch
from tests.support.pty_terminal import TUI_NN
from tui_nn import cli
from tui_nn.app.state_folder import state_folder

DOCS = ROOT / "docs"
PAGES = sorted((DOCS / "guide").glob("*.md"))
BLOCK = re.compile(r"```(\w+)\n(.*?)```", re.S)
PICTURE = re.compile(r"!\[.*?\]\(\.\./media/(.*?)\)")
FIGURE = re.compile(r"\d+/\d+|\d+\.\d+%?|\d+%")
OTHER_PROGRAMS = "pip", "ssh"


@pytest.fixture
def in_the_examples(monkeypatch):
    """The reader is in `docs/examples` of a checkout."""
    shutil.copytree(DOCS / "examples", "docs/examples")
    shutil.copytree(ROOT / "datasets", "datasets")
    monkeypatch.chdir("docs/examples")


def output_of(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def carry_out(line):
    program, *arguments = shlex.split(line.replace("~/.local/state/tui-nn", str(state_folder())))
    if program in OTHER_PROGRAMS:
        return
    if program == "python":
        output_of(sys.executable, *arguments)
        return
    command, name, rest = cli.find_command(arguments)
    if name == "tui-nn serve":  # which has tests of its own, on loopback
        command.make_context(name, rest)
        (state_folder() / "class").mkdir(parents=True)
    elif name == "tui-nn class":
        assert cli.run([*arguments, "--csv"]) == 0
    elif name in ("tui-nn export", "tui-nn record"):
        assert cli.run(arguments) == 0
    else:
        with app(*arguments, files=True) as ui:
            ui.advance(0.5)
            assert "q quit" in ui.text


def check_output(block):
    line, _, shown = block.partition("\n")
    printed = output_of(*TUI_NN, *shlex.split(line)[2:])
    shown, printed = (re.sub(r"[\d.]+ m?s on", "", text) for text in (shown, printed))
    shown = re.sub(r"^…\n", "...", shown, flags=re.M)
    shown = re.sub(r"(\d\.\d{6})\d+", r"\1...", shown)  # the last digits vary with the processor
    options = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown, printed, options), printed


def as_case(page):
    marks = [needs_torch] if "with_pytorch.py" in page.read_text() else []
    return pytest.param(page, id=page.stem, marks=marks)


@pytest.mark.parametrize("page", [as_case(page) for page in PAGES])
def test_a_reader_can_follow_the_page(page, in_the_examples, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    examples = "".join(path.read_text() for path in Path().iterdir())
    for language, block in BLOCK.findall(page.read_text()):
        if language == "sh":
            for line in block.splitlines():
                carry_out(line)
        elif language == "console":
            check_output(block)
        elif language == "python" and "monitor" not in block:
            assert "female" in output_of(sys.executable, "-c", block).splitlines()[-1]
        elif language != "python":
            assert block in examples


def words_in(picture):
    """A picture has one element for each character, and none for a space."""
    return html.unescape("".join(re.findall(r">([^<]+)</text>", picture.read_text())))


@needs_torch
def test_the_figures_that_it_quotes_are_in_the_pictures_that_the_tapes_make_now(tmp_path):
    runpy.run_path(str(DOCS / "remake.py"))["take_pictures"](tmp_path / "new")
    shown = {name for page in PAGES for name in PICTURE.findall(page.read_text())}
    for folder in tmp_path / "new", DOCS / "media":
        assert {picture.name for picture in folder.glob("*.svg")} == shown
        for section in (part for page in PAGES for part in page.read_text().split("\n## ")):
            evidence = [block for _, block in BLOCK.findall(section)]
            evidence += [words_in(folder / name) for name in PICTURE.findall(section)]
            prose = re.sub(r"`--.*?`|`[\d.]{7}`|\]\(.*?\)|fit\.1", "", BLOCK.sub("", section))
            for figure in FIGURE.findall(prose):
                assert any(figure in text for text in evidence), (figure, section)
