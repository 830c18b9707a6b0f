"""The slow-link measure again, through a real OpenSSH server on loopback, with and without tmux."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.common import report, running
from benchmarks.link import SLOW, keys_on_slow_link
from tests.support.pty_terminal import TUI_NN


@contextmanager
def server(folder: Path) -> Iterator[list[str]]:
    """Starts sshd with throw-away keys, and gives the ssh command that reaches it."""
    for key in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\n"
        f"AuthorizedKeysFile {folder}/user.pub\nPidFile none\n"
        "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
    )
    if os.geteuid() == 0:  # sshd's service makes this folder, and as root it will not do without
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    program = shutil.which("sshd") or "/usr/sbin/sshd"
    with subprocess.Popen([program, "-D", "-f", folder / "config"]) as sshd:
        while not psutil.Process(sshd.pid).net_connections():
            assert sshd.poll() is None, "sshd did not start"
            time.sleep(0.05)
        try:
            yield ["ssh", "-tt", "-F", "none", "-p", str(port), "-i", str(folder / "user"),
                   "-o", f"UserKnownHostsFile={folder}/known", "-o", "IdentitiesOnly=yes",
                   f"{getpass.getuser()}@127.0.0.1"]  # fmt: skip
        finally:
            sshd.terminate()


def copies(folder: str) -> list[psutil.Process]:
    """The app and its worker, known by the state folder that they were given."""
    # A process that is ending shows neither its environment nor its command line.
    found = psutil.process_iter(["environ", "cmdline"], ad_value={})
    return [
        process
        for process in found
        if process.info["environ"].get("XDG_STATE_HOME") == folder
        and "-m" in process.info["cmdline"]
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as ssh:
        app = ["env", f"XDG_STATE_HOME={folder}", "LANG=C.UTF-8", *TUI_NN, "moons"]
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/tmux"]
        in_tmux = [*tmux, "set", "-g", "default-terminal", "tmux-256color", ";", "new", *app]
        for work, remote in (("ssh", app), ("ssh and tmux", in_tmux)):
            with running([shlex.join(remote)], command=ssh, rate=SLOW) as terminal:
                keys_on_slow_link(f"{work}, 32 KB/s", terminal)
                processes = copies(folder)
            if remote is in_tmux:  # tmux rightly keeps the app for a reattach
                subprocess.run([*tmux, "kill-server"], check=True)
            terminal.until(lambda: not copies(folder), timeout=10)
            report(
                f"{work}: after the connection ends", f"{len(processes)} processes ended, none left"
            )


if __name__ == "__main__":
    main()
