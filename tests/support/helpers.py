"""Ways to drive the product from a test."""

import asyncio
import json
import re
import threading
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest
from textual import events

from tui_nn import cli
from tui_nn.app.board import Board
from tui_nn.app.resuming import Disk
from tui_nn.app.state_folder import Preferences
from tui_nn.features.recording.player import HeadlessApp
from tui_nn.runs import run_file
from tui_nn.runs.opening import open_run
from tui_nn.training.state import Position

ROOT = Path(__file__).parents[2]
REFERENCES = {
    path.stem: json.loads(path.read_text())
    for path in sorted((ROOT / "tests/samples/reference").glob("*.json"))
}
HAS_TORCH = find_spec("torch") is not None
needs_torch = pytest.mark.skipif(not HAS_TORCH, reason="needs PyTorch: pip install '.[torch]'")
ENGINES = ["numpy", "scalar", "torch"] if HAS_TORCH else ["numpy", "scalar"]
HOSTILE_NAMES = ["[red]", "=1+1", "</svg>", "\x1b]0;owned\x07", '"""', "猫"]


def board(name="xor", epoch=None, **changes):
    result = Board.of(
        open_run(str(name), changes).with_penalty()._replace(reading=None, warning="")
    )
    result.run.go_to(Position(epoch or 0))
    return result


def trained(name, **changes):
    run = board(name, **changes).run
    run.go_to(Position(run.goal))
    return run


def save(b, path):
    run_file.save(b.to_save(), Path(path))


def load(path):
    return Board(*run_file.load(Path(path)))


def told(b):
    return [notice.sentence for notice in b.take_notices()]


def write_points(path, rows, header="x,y,label"):
    def cell(value):
        return '"' + value.replace('"', '""') + '"' if isinstance(value, str) else repr(value)

    Path(path).write_text(header + "\n" + "".join(",".join(map(cell, row)) + "\n" for row in rows))
    return str(path)


def clusters(names, each=12):
    """A small, separate cluster of points for each name."""
    return [
        (3.0 * (k % 5) + 0.13 * (i % 4), 3.0 * (k // 5) + k % 2 + 0.17 * (i // 4), name)
        for k, name in enumerate(names)
        for i in range(each)
    ]


class App:
    """The real app on a virtual clock, driven from ordinary, synchronous test code."""

    def __init__(self, headless, call):
        self._headless, self._call = headless, call
        self.textual, self.bench = headless.app, headless.app.bench
        self.context = self.bench.context

    @property
    def text(self):
        return self._headless.text

    @property
    def cells(self):
        return self._headless.cells

    @property
    def run(self):
        return self.bench.session.run

    @property
    def board(self):
        return self.bench.session.board

    @property
    def theme(self):
        return self.context.theme

    @property
    def editor(self):
        return self.context.plane.editor

    @property
    def plane_size(self):
        return self.context.home.plane_size

    @property
    def setting_rows(self):
        return self.context.home.settings.rows

    @property
    def declarations(self):
        return [declared for _, group in self.bench.menus.key_lists() for declared in group]

    def press(self, *keys):
        for key in keys:
            self._call(self._headless.press(key))

    def burst(self, *keys):
        """Press keys with no frame between them."""
        self.send(events.Key(key, key if len(key) == 1 else None) for key in keys)

    def send(self, burst):
        async def post():
            for event in burst:
                self.textual.post_message(event)
            await self._headless.advance(0)

        self._call(post())

    def type(self, text):
        self.press(*("space" if key == " " else key for key in text))

    def command(self, words):
        self.press("ctrl+p")
        self.type(words)
        self.press("enter")

    def set(self, label, *keys):
        """Go to a row of the settings panel, press keys there, and come back."""
        self.press("tab", "home")
        self.press(*["down"] * [row.label for row in self.setting_rows].index(label))
        self.press(*keys, "tab")

    def mouse(self, kind, x, y):
        self._call(self._headless.mouse(kind, x, y))

    def click(self, x, y):
        self.mouse(events.MouseDown, x, y)
        self.mouse(events.MouseUp, x, y)

    def find(self, words):
        """The column and row at which these words start."""
        return next(
            (line.index(words), y) for y, line in enumerate(self.text.split("\n")) if words in line
        )

    def resize(self, width, height):
        self._call(self._headless.resize(width, height))

    def advance(self, seconds, step=0.25):
        for _ in range(round(seconds / step)):
            self._call(self._headless.advance(step))

    def wait_until(self, condition, seconds=60):
        """For work on real threads, which the virtual clock does not hurry."""
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.text
            self.advance(0.05, step=0.05)

    def see(self, pattern, within=30):
        for _ in range(4 * within):
            if match := re.search(pattern, self.text):
                return match
            self.advance(0.25)
        raise AssertionError(f"/{pattern}/ never appeared on:\n{self.text}")


@contextmanager
def app(*arguments, size=(80, 24), display=None, preferences=None, files=False):
    """`tui-nn ARGUMENTS`. With `files`, it may read and write the disk, as the live app does."""
    command, name, rest = cli.find_command([str(argument) for argument in arguments])
    launch = command.invoke(command.make_context(name, rest))
    launch.preferences = preferences or Preferences()
    if files:
        launch.disk = Disk()
    else:
        launch.is_tape = launch.is_filmed = True
    with running(launch, size, display) as ui:
        yield ui


@contextmanager
def running(launch, size=(80, 24), display=None):
    headless = HeadlessApp(launch, display)
    with asyncio.Runner() as runner:
        session = headless.running(size)
        runner.run(session.__aenter__())
        try:
            yield App(headless, runner.run)
        finally:
            runner.run(session.__aexit__(None, None, None))


def column_names(data):
    return (*data.columns, data.label)


def use_threads(ui):
    """A scripted app paints inline. This makes it paint as the live app does."""
    ui.context.background._is_inline = False


def wait_for_pictures(ui):
    for _ in range(2):  # One picture may wait for another.
        painted = threading.Event()
        ui.context.background.start(painted.set, lambda _: None, ui.context.background.painter)
        assert painted.wait(60)
        ui.advance(0.25)
