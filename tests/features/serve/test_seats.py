"""Joining, coming back, and what one guest cannot do to the others."""

import asyncio
import re
import signal
import socket
import stat
import subprocess
from pathlib import Path

import asyncssh
import pytest

from tests.support.helpers import clusters, write_points
from tests.support.pty_terminal import ARROWS, Terminal, is_gone, round_trip
from tests.support.serving import CODE, needs_ssh, serving, wait_for
from tui_nn.app.state_folder import state_folder
from tui_nn.features.serve import door

pytestmark = needs_ssh


def draw_a_point(guest, points=21):
    guest.send(ARROWS["right"] + "\r")
    guest.see(f"{points} points")


def test_it_listens_on_loopback_with_a_random_code_and_one_private_key():
    with serving(code=None) as server:
        (listener,) = server.process.net_connections()
        code, fingerprint = re.search(
            r"Class code: +(\S+)\nFingerprint: +(\S+)", server.log()
        ).groups()
        assert listener.laddr.ip == "127.0.0.1"
        assert re.fullmatch(r"\w{4}-\w{4}", code)
        server.join("ada", code.upper())
        assert fingerprint in subprocess.check_output(
            ["ssh-keygen", "-lf", "known_hosts"], text=True
        )
        for path in "class", state_folder() / "host_key", "class/roll.json":
            assert not Path(path).stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    with serving(code=None) as server:
        assert code in server.log()
        assert fingerprint in server.log()
    Path("class").rename("earlier")
    with serving(code=None) as server:
        assert code not in server.log()
        assert fingerprint in server.log()


def test_a_seat_keeps_its_work_through_a_dropped_link_and_a_restart():
    with serving() as server:
        ada = server.knock("Ada")
        ada.code = ada.see(r"(\S+) +Write it down")[1]
        ada.send("q")
        draw_a_point(ada)
        ada.process.kill()
        wait_for(lambda: "ada left" in server.log())
        server.knock("ada", CODE).see("Permission denied")
        again = server.join("ada", ada.code)
        again.see("21 points")
        draw_a_point(again, 22)
        family = server.family
        assert server.stop() == 0
        assert all(map(is_gone, family))
        again.see("The server is stopping. Your work is kept.")
    with serving() as server:
        server.join("ada", ada.code).see("22 points")
        server.knock("bob", ada.code).see("Permission denied")


def test_a_learner_comes_back_to_the_lesson_that_was_open_or_to_none():
    Path("share").mkdir()
    write_points("two.csv", clusters("ab"))
    for path, data, top in [
        ("one", "xor", 'next = "two.toml"'), ("two", "two.csv", 'next = "one.toml"'),
        ("share/three", "xor", ""),
    ]:  # fmt: skip
        step = f'[[step]]\ntext = "Words of {Path(path).name}."\ndata = "{data}"'
        Path(f"{path}.toml").write_text(f'title = "Mine"\n{top}\n{step}')
    with serving("--lesson", "one.toml", "--share", "share") as server:
        ada = server.join("ada")
        ada.send("gN")
        ada.see("Words of two")
        ada = server.join("ada", ada.code)
        ada.see("Words of two")
        ada.send("g")
        ada.see("Recap")
        ada = server.join("ada", ada.code)
        ada.see("Recap")
        ada.send("g")
        ada.see("Lesson finished")
        ada = server.join("ada", ada.code)
        assert "Words of" not in ada.text and "Recap" not in ada.text
        ada.send("tthree\r")
        ada.see("Words of three")
        server.stop()
    with serving("--lesson", "xor") as server:
        server.join("ada", ada.code).see("Twenty points")


def test_scikit_learn_and_a_stray_json_file_work_within_a_seats_limits():
    Path("share").mkdir()
    Path("share/notes.json").write_text('{"a": 1}')
    with serving("--lesson", "models", "--share", "share") as server:
        ada = server.join("ada")
        ada.send("g")
        ada.see(r"(fitted[\s\S]*){3}")
        ada.send("\x1b")
        ada.see("You left the lesson")
        ada.send("vmore kinds\r")
        ada.see(r"(fitted[\s\S]*){3}")
        ada.send("\x1b")
        ada.until(lambda: "fitted in" not in ada.text)
        ada.send("oshared/notes.json\r")
        ada.see("not a saved run")
        ada.send("d")
        ada.see("q quit")


def test_a_server_that_is_killed_leaves_no_process_and_loses_no_work():
    with serving() as server:
        ada = server.join("ada")
        draw_a_point(ada)
        family = server.family
        server.stop(signal.SIGKILL)
        wait_for(lambda: all(map(is_gone, family)))
    with serving() as server:
        server.join("ada", ada.code).see("21 points")


def test_joining_again_takes_the_seat_over():
    with serving() as server:
        first = server.join("ada")
        draw_a_point(first)
        server.join("ada", first.code).see("21 points")
        first.see("You have joined from somewhere else")


def test_seats_and_idle_time_are_limited():
    with serving("--seats", "1", "--idle", "0.03") as server:
        ada = server.join("ada")
        ada.see("idle for too long")
        server.knock("bob").see("Every seat is taken")
        server.join("ada", ada.code)


def test_the_terminals_size_and_colours_arrive_and_quitting_ends_the_session():
    with serving("--data", "moons") as server:
        ada = server.join("ada", size=(100, 30))
        ada.see("moons")
        assert "q quit" in ada.line(29)
        ada.resize((120, 40))
        ada.until(lambda: "q quit" in ada.line(39))
        assert b"38;5;" in ada.output
        ada.send("\x1a")
        ada.see("no shell to come back from")
        ada.send("q")
        assert ada.exit_code() == 0
        assert ada.code in ada.text
        wait_for(lambda: not server.seat_of("ada"))


def test_one_guests_trouble_does_not_disturb_another():
    with serving() as server:
        ada, heavy, flooding, stalled, crashing = map(server.join, ("ada", "b", "c", "d", "e"))
        heavy.send("\t\x1b[Hj\r\x15" + ",".join(["128"] * 10) + "\r")
        heavy.see("128")
        for guest in (flooding, stalled):
            guest.send("2")
        stalled.process.send_signal(signal.SIGSTOP)
        flood = subprocess.Popen(["head", "-c", "50000000", "/dev/zero"], stdout=flooding.fd)
        try:
            before = server.process.memory_info().rss
            draw_a_point(crashing)
            wait_for(lambda: list(Path("class/seats/e").rglob("*.edited.json")))
            server.seat_of("e")[0].kill()
            crashing.see("stopped unexpectedly")
            for _ in range(3):
                round_trip(ada)
            assert flood.poll() is None
            assert server.process.memory_info().rss - before < 20e6
        finally:
            flood.kill(), flood.wait()
        wait_for(lambda: not server.seat_of("e"))
        server.join("e", crashing.code).see("21 points")
        family = server.family
        assert server.stop() == 0
        wait_for(lambda: all(map(is_gone, family)))


def test_a_seat_outlives_its_worker_and_the_server_its_zygote():
    with serving() as server:
        ada = server.join("ada")
        app, worker = server.seat_of("ada")
        assert worker.cmdline() == app.cmdline() == app.parent().cmdline()  # all are forks
        assert worker.nice() > app.nice() > server.process.nice()
        worker.kill(), app.parent().kill()
        ada.send("2")
        ada.see(r"moons .* epoch [1-9]")
        server.join("bob")


def test_wrong_codes_are_slowed_but_a_right_one_from_the_same_address_gets_in(monkeypatch):
    monkeypatch.setattr(door, "TRY_SECONDS", 0.02)
    monkeypatch.setattr(door, "WRONG_SECONDS", 0)

    async def guess():
        throttle, now, checked = door.Throttle(), asyncio.get_running_loop().time, []
        tries = [throttle.check("a", lambda: checked.append(now())) for _ in range(60)]
        tries += [throttle.check("a", lambda: True), throttle.check("b", lambda: checked.append(0))]
        return await asyncio.gather(*tries), checked

    answers, checked = asyncio.run(guess())
    assert answers == [False] * 60 + [True, False]
    assert checked.index(0) < 40  # another address does not wait for them
    assert max(checked) - checked[0] > 25 * 0.02


def test_a_class_joins_past_a_guesser_on_its_address():
    with serving() as server:
        guessers = [server.knock(f"n{n}", "wrong") for n in range(12)]
        server.join("ada")
        for guesser in guessers:
            guesser.see("Permission denied")
        assert server.log().count("A wrong code") == 12


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data", "nothing"], "no preset or file called nothing"),
        (["--lesson", "xor", "--data", "xor"], "not both"),
        (["--code", "a"], "at least four"),
        (["--label", "a"], "says how to read --data"),
        (["home"], "holds other files"),
    ],
)
def test_a_teachers_mistake_gets_one_sentence(tui_nn, flags, message):
    Path("home/notes.txt").touch()
    code, _, errors = tui_nn("serve", "--port", 0, *flags)
    assert (code, message in errors) == (2, True)


def test_a_port_or_a_folder_in_use_is_refused(tui_nn):
    with serving() as server:
        assert "address already in use" in tui_nn("serve", "other", "--port", server.port)[2]
        assert "Another server is using" in tui_nn("serve", "class", "--port", 0)[2]


def test_a_name_stays_open_until_its_learner_has_seen_their_own_code():
    with serving() as server:
        first = server.knock("ada")
        unseen = first.see(r"(\S+) +Write it down")[1]
        server.knock("ada").see("Permission denied")  # while the first is there
        first.process.kill()
        wait_for(lambda: "ada left" in server.log())
        server.stop()
    with serving() as server:
        ada = server.join("ada")
        assert ada.code != unseen
        ada.send("q")
        wait_for(lambda: "ada left" in server.log())
        server.knock("ada").see("Permission denied")


def test_a_second_session_on_one_connection_gets_the_same_seat():
    shared = "-oControlMaster=auto", "-oControlPath=link", "-oControlPersist=20"
    with serving() as server:
        ada = server.join("ada", CODE, *shared)
        draw_a_point(ada)
        ada.send("q")
        wait_for(lambda: "ada left" in server.log())
        with Terminal(server.ssh_command("ada", *shared)) as again:
            again.see("21 points")


@pytest.mark.parametrize("method", ["password", "keyboard-interactive"])
def test_either_way_of_giving_a_code_works_and_four_wrong_ones_end_the_connection(method):
    options = f"-oPreferredAuthentications={method}", "-oNumberOfPasswordPrompts=9"
    with serving() as server:
        server.join("ada", CODE, *options)
        result = server.run(server.ssh_command("ada", *options))
        assert result.returncode and server.log().count("A wrong code") == 4


def test_a_client_may_first_offer_many_keys(monkeypatch):
    """Some offer them though the server lists no such method. This makes asyncssh one of those."""
    try_next = asyncssh.SSHClientConnection.try_next_auth
    offers = iter([[b"publickey"]] * 12)

    def stubbornly(connection, **options):
        if connection._auth is not None:
            connection._auth_methods = next(offers, connection._auth_methods)
        try_next(connection, **options)

    monkeypatch.setattr(asyncssh.SSHClientConnection, "try_next_auth", stubbornly)

    async def log_in(port):
        keys = [asyncssh.generate_private_key("ssh-ed25519") for _ in range(12)]
        options = {"username": "ada", "password": CODE, "client_keys": keys, "agent_path": None}
        async with asyncssh.connect("127.0.0.1", port, known_hosts=None, config=None, **options):
            return True

    with serving() as server:
        assert asyncio.run(log_in(int(server.port))) and next(offers, None) is None


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_listening_on_every_ipv6_address_takes_ipv4_too():
    with serving("--listen", "::") as server:
        server.join("ada")


def test_work_is_called_kept_only_if_it_is():
    with serving() as server:
        ada, bob = server.join("ada"), server.join("bob")
        boards = Path("class/seats/ada/state/tui-nn/boards")
        wait_for(boards.exists)
        with (boards / "full").open("wb") as filler:
            filler.truncate(200_000_000)
        draw_a_point(ada), draw_a_point(bob)
        wait_for(lambda: "The work of ada is not being kept. Cannot write" in server.log())
        server.stop()
        bob.see("Your work is kept")
        ada.see("may be lost")
        assert "work is kept" not in ada.text + server.log()
        assert "Stopped. The latest work of ada is not kept." in server.log()
