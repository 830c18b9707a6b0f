"""A program in a real pty, seen through a terminal emulator, over a link that can be made bad."""

import fcntl
import json
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import psutil
import pyte

PATIENCE = float(os.environ.get("TUI_NN_TEST_PATIENCE", "60"))  # seconds
TUI_NN = [sys.executable, "-m", "tui_nn"]
ARROWS = {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D"}
ENTER, TAB, ESCAPE, PALETTE = "\r", "\t", "\x1b", "\x10"


def take_the_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    for number in (signal.SIGINT, signal.SIGHUP):  # in the background or under nohup, it is ignored
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    """`rate` is bytes a second behind a bottomless buffer; `round_trip` is in seconds."""

    def __init__(self, command, size=(80, 24), env=None, rate=None, round_trip=0.0, answers=True):
        self.screen = pyte.Screen(*size)
        if answers:
            self.screen.write_process_input = self.send
        self.output = bytearray()
        self.stream = pyte.ByteStream(self.screen)
        self._rate, self._delay = rate, round_trip / 2
        self._inbound, self._outbound = deque(), deque()
        self._link_free_at = 0.0
        self.fd, follower = os.openpty()
        self.resize(size)
        self.first_modes = termios.tcgetattr(self.fd)
        inherited = {name: value for name, value in os.environ.items() if name[:3] != "LC_"}
        self.process = subprocess.Popen(
            command,
            stdin=follower,
            stdout=follower,
            stderr=follower,
            env={**inherited, "TERM": "xterm-256color", "LANG": "C.UTF-8", **(env or {})},
            start_new_session=True,
            preexec_fn=take_the_terminal,
        )
        os.close(follower)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in self.family:  # a stopped job would outlive its shell
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
        self.process.wait()
        self.hang_up()

    @property
    def text(self):
        return "\n".join(map(self.line, range(self.screen.lines)))

    def line(self, row):
        cells = self.screen.buffer[row]
        return "".join(cells[column].data for column in range(self.screen.columns))

    @property
    def family(self):
        process = psutil.Process(self.process.pid)
        return [process, *process.children(recursive=True)]

    def send(self, data):
        data = data.encode() if isinstance(data, str) else data
        self._outbound.append((time.monotonic() + self._delay, data))
        self._flush_outbound()

    def resize(self, size):
        self.screen.resize(size[1], size[0])
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))

    def hang_up(self):
        if self.fd is not None:
            os.close(self.fd)
            self.fd = None

    def pump(self, timeout=0.002):
        """Move along whatever is due, in both directions."""
        if self.fd is not None and select.select([self.fd], [], [], timeout)[0]:
            try:
                self._take(os.read(self.fd, 1 << 16), time.monotonic())
            except OSError:  # the program has closed its end
                time.sleep(timeout)
        elif self.fd is None:
            time.sleep(timeout)
        now = time.monotonic()
        while self._inbound and self._inbound[0][0] <= now:
            self.stream.feed(self._inbound.popleft()[1])
        self._flush_outbound()

    def _take(self, data, now):
        self.output += data
        packet = 256 if self._rate else max(len(data), 1)
        for start in range(0, len(data), packet):
            piece = data[start : start + packet]
            self._link_free_at = max(self._link_free_at, now) + (
                len(piece) / self._rate if self._rate else 0
            )
            self._inbound.append((self._link_free_at + self._delay, piece))

    def _flush_outbound(self):
        while self._outbound and self._outbound[0][0] <= time.monotonic():
            data = self._outbound.popleft()[1]
            with suppress(OSError, TypeError):  # the pty is gone
                os.write(self.fd, data)

    def until(self, condition, timeout=PATIENCE):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f"Timed out. The screen:\n{self.text}"
            self.pump()
        return result

    def see(self, pattern, timeout=PATIENCE):
        return self.until(lambda: re.search(pattern, self.text), timeout)

    def pump_for(self, seconds):
        """Only for when the passing of time is the point, as in a gap inside a sequence."""
        deadline = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > deadline, seconds + 60)

    def exit_code(self):
        self.until(lambda: self.process.poll() is not None)
        size = -1
        while size != len(self.output):
            size = len(self.output)
            self.pump(0.02)
        return self.process.returncode


def appearance(screen):
    """What a person would see: the ink of a blank cell does not show."""
    return [
        [
            (c.data, c.bg, c.reverse) if c.data in " " and not c.reverse else c
            for c in (screen.buffer[y][x] for x in range(screen.columns))
        ]
        for y in range(screen.lines)
    ]


CRASHING = """
from tui_nn import cli
from tui_nn.app.editor import Editor
Editor.flip = lambda *_: 1 / 0
cli.main()
"""


QUERIES = re.compile(r"\x1b\[(6n|\?\d+\$p|[<>=]\d*u)")


def start(*arguments, **options):
    terminal = Terminal([*TUI_NN, *arguments], **options)
    try:
        terminal.see(r"help  q quit")
    except BaseException:
        terminal.__exit__()
        raise
    return terminal


def assert_restored(terminal):
    output = terminal.output
    for mode in (b"1049", b"1000", b"1002", b"1006", b"2004"):
        assert output.rindex(b"\x1b[?%bl" % mode) > output.rindex(b"\x1b[?%bh" % mode)
    assert output.rindex(b"\x1b[?25h") > output.rindex(b"\x1b[?25l")
    assert termios.tcgetattr(terminal.fd) == terminal.first_modes


def click(x, y):
    return f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m"


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def round_trip(terminal):
    """Once a later key has shown, whatever was sent before it has been dealt with."""
    terminal.see("q quit")
    terminal.send("0hl")  # once the cursor has moved, the status names the pen
    pen = terminal.see(" pen ([●▲])")[1]  # a row that is half sent has its old text there
    terminal.send("c")
    terminal.see(" pen ▲" if pen == "●" else " pen ●")


def events_of(path, size=(80, 24)):
    header, *events = map(json.loads, Path(path).read_text().splitlines())
    assert (header["version"], header["width"], header["height"]) == (2, *size)
    assert [event[0] for event in events] == sorted(event[0] for event in events)
    return events


def replayed(path, size=(80, 24)):
    """The screen at the end of a cast, played by the real asciinema."""
    command = [sys.executable, "-m", "asciinema", "play", "--speed", "1000", str(path)]
    with Terminal(command, size=size, env={"LC_ALL": "C.UTF-8"}) as terminal:
        assert terminal.exit_code() == 0
        assert not QUERIES.search(terminal.output.decode())
        return terminal.text


def last_picture(path, size=(80, 24)):
    """The screen before the last event, which makes room for the viewer's prompt."""
    screen = pyte.Screen(*size)
    for _, kind, data in events_of(path, size)[:-1]:
        if kind == "o":
            pyte.Stream(screen).feed(data)
    return "\n".join(screen.display)
