"""A real `tui-nn serve` on loopback, and OpenSSH's own client."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.pty_terminal import PATIENCE, TUI_NN, Terminal

CODE = "open-sesame"
needs_ssh = pytest.mark.skipif(not shutil.which("ssh"), reason="needs OpenSSH's client")
# None of the real home folder's keys, hosts or configuration.
SSH_OPTIONS = [
    "-F", "/dev/null", "-oUserKnownHostsFile=known_hosts", "-oGlobalKnownHostsFile=/dev/null",
    "-oStrictHostKeyChecking=accept-new", "-oPubkeyAuthentication=no", "-oLogLevel=INFO",
]  # fmt: skip


def wait_for(condition, explain=str):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.01)
    return result


class Class:
    """A server, as its guests see it."""

    def __init__(self, pid, port, stack):
        self.process, self.port, self._stack = psutil.Process(pid), port, stack

    def ssh_command(self, name, *options, command=()):
        return ["ssh", *SSH_OPTIONS, "-p", self.port, "-l", name, *options, "127.0.0.1", *command]

    def knock(self, name, code=CODE, *options, **terminal):
        guest = self._stack.enter_context(Terminal(self.ssh_command(name, *options), **terminal))
        guest.see("password:")
        guest.send(f"{code}\r")
        return guest

    def join(self, name, code=CODE, *options, **terminal):
        guest = self.knock(name, code, *options, **terminal)
        if guest.see("Write it down|q quit")[0] != "q quit":
            guest.send("q")  # which closes the dialog
            guest.see("q quit")
        guest.code = re.search(rb"your own code: (\S+)", guest.output)[1].decode()
        return guest

    def asking(self):
        """Give the environment in which ssh gets the class code from a program."""
        Path("askpass").write_text(f"#!/bin/sh\necho {CODE}\n")
        Path("askpass").chmod(0o700)
        return {"SSH_ASKPASS": str(Path("askpass").resolve()), "SSH_ASKPASS_REQUIRE": "force"}

    def run(self, command):
        """Run a client that has no terminal."""
        quietly = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, env=os.environ | self.asking(), timeout=PATIENCE, **quietly)

    @property
    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def seat_of(self, name):
        """A seat's app, and then its worker."""
        folder = str(Path("class/seats", name, "files").resolve())
        return [process for process in self.family if process.cwd() == folder]


def _kill_all(process):
    with suppress(psutil.NoSuchProcess):
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()


@contextmanager
def serving(*flags, code=CODE):
    """With no terminal. Its `log` is all that it has printed."""
    command = [
        *TUI_NN,
        "serve",
        "class",
        "--port",
        "0",
        *(["--code", code] if code else []),
        *flags,
    ]
    with Path("server.log").open("w") as log, ExitStack() as stack:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        stack.callback(process.wait)
        stack.callback(_kill_all, psutil.Process(process.pid))
        read = Path("server.log").read_text
        wait_for(lambda: "Folder:" in read() or process.poll() is not None)
        assert process.poll() is None, read()
        server = Class(process.pid, re.search(r"ssh -p (\d+)", read())[1], stack)
        server.log = read

        def stop(number=signal.SIGTERM):
            process.send_signal(number)
            return process.wait(PATIENCE)

        server.stop = stop
        yield server


@contextmanager
def teaching(*flags, size=(80, 24)):
    """With the class screen, in `teacher`."""
    with ExitStack() as stack:
        command = [*TUI_NN, "serve", "class", "--port", "0", "--code", CODE, *flags]
        teacher = stack.enter_context(Terminal(command, size=size))
        teacher.see("q stop")
        server = Class(teacher.process.pid, teacher.see(r"ssh -p (\d+) NAME@")[1], stack)
        server.teacher = teacher
        yield server
