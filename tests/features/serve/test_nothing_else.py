"""A guest gets the app, their own seat and the shared files, and nothing else."""

import json
import os
import re
import resource
import signal
import socket
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support.helpers import ROOT, board, clusters, save, write_points
from tests.support.pty_terminal import PALETTE, Terminal
from tests.support.serving import CODE, SSH_OPTIONS, needs_ssh, serving, wait_for
from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.features.serve import confinement
from tui_nn.features.serve.confinement import Bounds
from tui_nn.features.serve.roll import is_name

CLEAR = "\x15"  # ctrl+u


@needs_ssh
def test_there_is_no_command_sftp_or_forwarding():
    with serving() as server, socket.create_server(("127.0.0.1", 0)) as private:
        there, marker = f"127.0.0.1:{private.getsockname()[1]}", Path("ran").resolve()
        ssh = partial(server.ssh_command, "ada")
        backwards = partial(ssh, "-N", "-oExitOnForwardFailure=yes", "-R")
        scp = ["scp", "-O", *SSH_OPTIONS, "-P", server.port, "askpass", "ada@127.0.0.1:x"]
        refusals = {
            "exec request failed": ssh("-tt", command=["touch", str(marker)]),
            "subsystem request failed": ssh("-s", command=["sftp"]),
            "lost connection": scp,
            "stdio forwarding failed": ssh("-W", there),
            "forwarding failed for listen port": backwards(f"127.0.0.1:0:{there}"),
            "forwarding failed for listen path": backwards(f"{marker}:{there}"),
            "needs a terminal": ssh("-T"),
        }
        for words, command in refusals.items():
            result = server.run(command)
            assert result.returncode, command
            assert words in result.stdout + result.stderr
        private.setblocking(False)
        with pytest.raises(BlockingIOError):
            private.accept()
        assert not marker.exists()
        assert not any(Path("class/seats").iterdir())  # and none of that used up the name


@needs_ssh
def test_neither_an_agent_nor_the_environment_gets_through(monkeypatch):
    monkeypatch.setenv("TEACHERS_SECRET", "x")
    with serving() as server, Terminal(["ssh-agent", "-D", "-a", "agent"]):
        wait_for(Path("agent").exists)
        before = len(server.process.net_connections("unix"))
        sent = "-oSetEnv=ASCIINEMA_REC=1 XDG_STATE_HOME=. COLORTERM=truecolor LC_ALL=C"
        ada = server.join("ada", CODE, "-A", sent, env={"SSH_AUTH_SOCK": "agent"})
        assert b"38;2;" in ada.output  # the terminal and the locale do
        assert ada.text.isascii()
        assert b"\x1b[6n" in ada.output
        assert len(server.process.net_connections("unix")) == before + 1  # the line to the seat
        app, _ = server.seat_of("ada")
        assert "TEACHERS_SECRET" not in app.environ()
        assert CODE not in " ".join(app.cmdline())
        assert not app.net_connections("inet")
        wait_for(lambda: list(Path("class/seats/ada/state").rglob("*.json")))
        if sys.platform == "linux":
            assert app.rlimit(resource.RLIMIT_DATA)[1] < 1.5e9


@needs_ssh
def test_no_plug_in_or_heavy_engine_is_offered(monkeypatch, tmp_path):
    package = tmp_path / "site" / "mine-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[tui_nn.engines]\nmine = tui_nn.engines.scalar:ScalarEngine\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(package.parent)]))
    with serving() as server:
        ada = server.join("ada")
        for engine in ("scalar", "numpy"):
            ada.send("e")
            ada.see(f"engine {engine}")


@needs_ssh
def test_a_name_cannot_be_a_path():
    with serving() as server:
        for name in ("../x", ".", "a/b", ".hidden", "x" * 33, "Ada L", "NAME"):
            result = server.run(server.ssh_command(name, "-tt"))
            assert "Use your own name" in result.stderr
            assert "that name will not do" in result.stderr
        assert not any(Path("class/seats").iterdir())
    assert all(map(is_name, ["राम", "josé", "猫", "a.b-c_2"]))


def refused(guest, keys, words):
    guest.send(keys)
    guest.see(words)
    guest.send("\x1b")
    guest.until(lambda: not re.search(words, guest.text))  # or the next key would have Alt


@needs_ssh
def test_every_path_that_can_be_typed_stays_in_the_seat():
    Path("share").mkdir()
    secret = Path(write_points("secret.csv", clusters(["hush", "shush"]))).resolve()
    write_points("share/ours.csv", clusters(["left", "right"]))
    Path("share/link.csv").symlink_to(secret)
    save(board(secret, l2=0.0), "share/run.json")
    with serving("--share", "share") as server:
        bob = server.join("bob")
        bob.send(f"s{CLEAR}bobs.json\r")
        bob.see("Saved bobs.json")
        ada = server.join("ada", size=(120, 40))
        for path in (
            "../x",
            "../../bob/files/x",
            "../../../roll.json",
            "shared/x",
            secret,
            "~/../x",
            "~root/x",
        ):
            refused(ada, f"s{CLEAR}{path}\r", "writes only in their own seat")
        for title in ("export points", "save the points"):
            refused(ada, f"{PALETTE}{title}\r{CLEAR}../x.csv\r", "writes only in their own seat")
        for folder in (
            "../../bob/files/",
            "../../../",
            f"{secret.parent}/",
            "shared/../",
            "shared/li",
        ):
            refused(ada, f"o{folder}", rf"{re.escape(folder[-20:])} [\s\S]*Nothing matches")
        for name, path in {"c": secret, "d": "/no/such/file"}.items():  # the answer is the same
            guest = server.join(name, size=(200, 40))
            guest.send(f"\t\x1b[H{'j' * 5}\r{CLEAR}{path}\r")
            guest.see("reads only their own")
        ada.send("oours\r")
        ada.see("ours.csv .* of 24 points")
        ada.send("orun.json\r")
        ada.see("hush")  # the teacher shared this run, but not the file that it names
        ada.send(f"{PALETTE}choose other columns\r")
        ada.see("The table of secret.csv is gone")
        ada.send(f"{PALETTE}record to a cast")
        ada.see(r"record to a cast [\s\S]*Nothing matches")
    assert sorted(path.name for path in Path("share").iterdir()) == [
        "link.csv",
        "ours.csv",
        "run.json",
    ]
    assert not [*Path().rglob("x"), *Path().rglob("x.csv")]


@needs_ssh
def test_shared_workbooks_and_long_tables_open():
    Path("share").mkdir()
    Path("share/book.xlsx").write_bytes(
        (ROOT / "tests/samples/tables/merged-labels.xlsx").read_bytes()
    )
    write_points("share/long.csv", clusters(["a", "b"], each=40_000))
    with serving("--share", "share") as server:
        ada = server.join("ada")
        for name in ("book.xlsx", "long.csv"):
            ada.send(f"o{name}\r")
            ada.see(f"tui-nn  {name}")


@pytest.fixture
def bounds(tmp_path):
    """The teacher has shared their whole home, with the class's folder in it."""
    seat = tmp_path / "class/seats/ada"
    (seat / "files").mkdir(parents=True)
    return Bounds(seat, tmp_path, [Path("/teachers/lesson.toml")], [tmp_path / "class"])


def test_a_share_lays_open_neither_the_class_nor_hidden_files(bounds, tmp_path):
    readable = (
        "data.csv",
        "class/seats/ada/files/mine.csv",
        "/teachers/lesson.toml",
        ROOT / "datasets/xor.csv",
    )
    others = (
        "class/host_key",
        "class/seats/adam/files/a",
        ".ssh/key",
        "../a",
        "/teachers/a",
        ROOT / "tui_nn/api.py",
    )
    assert all(bounds.may_read((tmp_path / path).resolve()) for path in readable)
    assert not any(bounds.may_read((tmp_path / path).resolve()) for path in others)


def test_a_seat_has_a_quota_and_a_refused_write_loses_nothing(bounds, monkeypatch):
    monkeypatch.setitem(confinement.QUOTAS_MB, "files", 0.1)
    first, second = bounds.seat / "files/a", bounds.seat / "files/b"
    with files.guarded(bounds.check):
        for _ in range(2):  # what is replaced does not count
            files.write_atomically(first, b"1" * 60_000)
        for path, size in (second, 60_000), (first, 110_000):
            with pytest.raises(UserError, match=r"a seat has 0\.1 megabytes"):
                files.write_atomically(path, b"2" * size)
    assert [path.read_bytes() for path in first.parent.iterdir()] == [b"1" * 60_000]


# A seat runs no code of a guest's, so this stands in for a flaw that would let it.
FLAW = """
import json, os, signal, sqlite3, subprocess

def outcome(attempt):
    try:
        eval(attempt)
    except PermissionError as error:
        return "Python" if "a guest" in str(error) else "system"
    except sqlite3.OperationalError:
        return "system"
    return "allowed"

def try_them(*_):
    with open("attempts.json") as file:
        outcomes = {attempt: outcome(attempt) for attempt in json.load(file)}
    with open("draft", "w") as file:
        json.dump(outcomes, file)
    os.rename("draft", f"{os.getpid()}.json")

signal.signal(signal.SIGUSR1, try_them)
"""


def outcomes_in_a_seat(monkeypatch, attempts, *flags):
    """Give what comes of each attempt, in a real seat's app and in its worker."""
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(FLAW)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(Path("site").resolve())]))
    with serving(*flags) as server:
        server.join("bob"), server.join("ada")
        folder = Path("class/seats/ada/files")
        (folder / "attempts.json").write_text(json.dumps(list(attempts)))
        for process in server.seat_of("ada"):
            process.send_signal(signal.SIGUSR1)
            wait_for((answer := folder / f"{process.pid}.json").exists)
            yield json.loads(answer.read_text())


@needs_ssh
def test_code_that_goes_round_the_guard_is_stopped_by_the_audit_hook(monkeypatch):
    Path("secret").touch()
    refused = [
        "open('../../../../secret')",
        "open('../../bob/files/new', 'w')",
        "os.listdir('../..')",
        "os.remove('../../../roll.json')",
        "os.rename('attempts.json', '../../../out')",
        "os.symlink('/', 'link')",
        "subprocess.run(['true'])",
    ]
    expected = {"open('mine', 'w')": "allowed"} | dict.fromkeys(refused, "Python")
    assert list(outcomes_in_a_seat(monkeypatch, expected)) == [expected] * 2


@needs_ssh
@pytest.mark.skipif(not confinement.has_landlock(), reason="needs Landlock")
def test_a_library_that_passes_the_audit_hook_is_stopped_by_the_system(monkeypatch):
    for name in "shared.db", ".hidden.db":
        Path(name).touch()

    def opening(path, mode):
        return (
            f"sqlite3.connect('file:{path}?mode={mode}', uri=True).execute('pragma user_version')"
        )

    expected = {
        opening("mine.db", "rwc"): "allowed",
        opening("shared/shared.db", "ro"): "allowed",
        "__import__('lzma')": "allowed",
        opening("shared/new.db", "rwc"): "system",
        opening("shared/.hidden.db", "ro"): "system",
        opening("../../../roll.json", "ro"): "system",
        opening("../../bob/files/new.db", "rwc"): "system",
    }
    assert list(outcomes_in_a_seat(monkeypatch, expected, "--share", ".")) == [expected] * 2
    assert "Landlock:     in force" in Path("server.log").read_text()


@needs_ssh
def test_no_typed_path_reaches_a_guests_own_records():
    with serving("--lesson", "xor") as server:
        ada, seat = server.join("ada", size=(160, 40)), Path("class/seats/ada").resolve()
        ada.send("\x1b")
        ada.see("You left the lesson")
        kept = *wait_for(lambda: [*seat.glob("hand-in/*.json")]), *seat.rglob("records/*.json")
        for path in kept[0], os.path.relpath(kept[1], seat / "files"), "../state/new.json":
            refused(ada, f"s{CLEAR}{path}\r", "writes only in their own seat")
        for folder in "../hand-in/", "../state/tui-nn/":
            refused(ada, f"o{folder}", rf"{re.escape(folder)} [\s\S]*Nothing matches")
        refused(ada, f"\t\x1b[H{'j' * 5}\r{CLEAR}{kept[0]}\r", "reads only their own")
