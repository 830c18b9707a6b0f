"""The server: it listens, gives out seats, and does what the teacher asks."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import NamedTuple

import asyncssh
import msgspec

from tui_nn.errors import UserError
from tui_nn.features.lessons.tutor import Hold
from tui_nn.features.serve.confinement import has_landlock
from tui_nn.features.serve.door import Door, Throttle
from tui_nn.features.serve.messages import Course, Guest, Orders, SeatMessage, Summons, line
from tui_nn.features.serve.relay import Relay
from tui_nn.features.serve.roll import Roll, host_key
from tui_nn.text import some_of

_FOR_PYTHON = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "HOME")
_ALWAYS = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONUTF8": "1",
    # Otherwise glibc keeps freed arrays of up to 32 MB, which count against a seat's memory.
    "MALLOC_MMAP_THRESHOLD_": "4000000",
    "MALLOC_TRIM_THRESHOLD_": "8000000",
}


class Zygote:
    """The server's end of the process that forks the seats. It is started again if it dies."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self._start()

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.zygote", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=_ALWAYS
                | {name: os.environ[name] for name in _FOR_PYTHON if name in os.environ},
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # out of reach of the terminal's signals
            )
        self._socket.sendall(line(self.course))
        with self._socket.makefile("rb") as replies:
            reply = replies.readline()
        reply = reply or line(SeatMessage(error="The seats could not be prepared."))
        if error := msgspec.json.decode(reply, type=SeatMessage).error:
            self.close()
            raise UserError(error)

    def fork(self, guest: Guest, terminal: int, control: socket.socket) -> None:
        if self._process.poll() is not None:
            self._start()
        message = line(guest)
        length = len(message).to_bytes(4)
        socket.send_fds(self._socket, [length + message], [terminal, control.fileno()])

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()


class Invitation(NamedTuple):
    """What a class needs to be told."""

    command: str
    code: str
    fingerprint: str
    is_local: bool

    @classmethod
    def to(cls, roll: Roll, listener: socket.socket) -> "Invitation":
        text, port, *_ = listener.getsockname()
        address, fingerprint = ip_address(text), host_key().get_fingerprint()
        host = socket.gethostname() if address.is_unspecified else text
        return cls(f"ssh -p {port} NAME@{host}", roll.class_code, fingerprint, address.is_loopback)

    @property
    def lines(self) -> list[str]:
        guard = "in force" if has_landlock() else "not available, so only Python guards seats"
        lines = [
            f"Join with:    {self.command}",
            f"Class code:   {self.code}",
            f"Fingerprint:  {self.fingerprint}",
            f"Landlock:     {guard}",
        ]
        if self.is_local:
            lines.append("Only this machine can join; --listen 0.0.0.0 lets others in.")
        return lines


class Server:
    """`on_log` gets a sentence for each event. `on_change` hears of all that a screen shows."""

    def __init__(self, roll: Roll, zygote: Zygote, most_seats: int, idle_seconds: float) -> None:
        self.roll, self.throttle, self.idle_seconds = roll, Throttle(), idle_seconds
        self.connected: dict[str, Relay] = {}
        self.unkept: dict[str, str] = {}  # why a learner's latest work is not on the disk, by name
        self.hold: Hold | None = None
        self.summons: Summons | None = None
        self.watched: str | None = None
        self.on_log: Callable[[str], object] = lambda sentence: None
        self.on_change: Callable[[], object] = lambda: None
        self._zygote, self.most_seats, self.course = zygote, most_seats, zygote.course
        self._listeners: list[asyncssh.SSHAcceptor] = []
        self._is_stopping = False

    async def listen(self, listener: socket.socket) -> None:
        self._listeners.append(
            await asyncssh.listen(
                sock=listener,
                server_factory=partial(Door, self),
                server_host_keys=[host_key()],
                config=None,
                encoding=None,
                line_editor=False,
                public_key_auth=False,
                gss_host=None,
                agent_forwarding=False,
                x11_forwarding=False,
                accept_env=["*"],  # of which the relay passes on a few
                compression_algs=["none"],
                max_auth_tries=100,  # a client may offer each of its keys; the door counts codes
                max_sessions=1,
                max_startups=400,  # a whole class may be at the prompt
                per_source_max_startups=200,
                login_timeout=180,
                keepalive_interval=20,
                keepalive_count_max=3,
                window=16_384,
                max_pktsize=4096,
            )
        )

    async def stop(self) -> None:
        """Every seat is given time to keep its work."""
        self._is_stopping = True
        for listener in self._listeners:
            listener.close()
        words = "The server is stopping."
        await asyncio.gather(*(self._send_away(name, words) for name in list(self.connected)))
        await asyncio.sleep(0.1)  # for those words to go out

    @property
    def work_in_words(self) -> str:
        if not self.unkept:
            return f"Every seat's work is kept in {self.roll.folder}."
        return f"The latest work of {some_of(sorted(self.unkept), 6)} is not kept."

    def log(self, sentence: str) -> None:
        self.on_log(sentence)
        self.on_change()

    # For the relays.

    def opens(self, name: str, code: str) -> bool:
        """The class code opens only a new name, which nobody is using."""
        is_in_use = name in self.connected and not self.connected[name].is_gone
        is_free = self.roll.is_new(name) and not is_in_use
        return self.roll.is_own_code(name, code) or (is_free and self.roll.is_class_code(code))

    async def seat(self, relay: Relay, terminal: int, control: socket.socket) -> str:
        """Return the guest's own code.

        The one that they gave is checked again, since the name may have been taken or reset since.
        """
        roll, name = self.roll, relay.name
        while self.opens(name, relay.code) and (earlier := self.connected.get(name)):
            await earlier.send_away("You have joined from somewhere else.")
        if self._is_stopping:
            raise UserError("The server is stopping.")
        if not self.opens(name, relay.code):
            raise UserError(f"The name {name} has just been taken; choose another.")
        if name not in roll.names and len(roll.names) >= self.most_seats:
            self.log(f"There was no seat for {name}.")
            raise UserError("Every seat is taken; ask your teacher for one.")
        if not roll.is_own_code(name, relay.code):
            roll.give_new_code(name, is_seen=False)
        code, is_new = roll.own_code(name) or "", roll.is_new(name)
        guest = Guest(name, str(roll.seat_folder(name)), code, is_new, relay.environment)
        self._zygote.fork(guest, terminal, control)
        self.connected[name] = relay
        relay.order(self._orders_for(name))
        self.log(f"{name} joined." if is_new else f"{name} came back.")
        return code

    def hear(self, relay: Relay, message: SeatMessage) -> None:
        if message.has_seen_code:
            with suppress(UserError):  # they are shown it again next time
                self.roll.note_seen(relay.name)
        if message.problem:
            self.unkept[relay.name] = message.problem
            self.log(f"The work of {relay.name} is not being kept. {message.problem}")
        elif message.problem is not None and relay.name in self.unkept:
            del self.unkept[relay.name]
            self.log(f"The work of {relay.name} is being kept again.")
        self.on_change()

    def left(self, relay: Relay) -> None:
        if self.connected.get(relay.name) is relay:
            del self.connected[relay.name]
            self.log(f"{relay.name} left.")

    async def _send_away(self, name: str, last_words: str) -> None:
        while relay := self.connected.get(name):
            await relay.send_away(last_words)

    # For the teacher.

    def _orders_for(self, name: str) -> Orders:
        return Orders(self.roll.own_code(name) or "", self.hold, name == self.watched, self.summons)

    def _give_orders(self) -> None:
        for name, relay in self.connected.items():
            relay.order(self._orders_for(name))

    def hold_at(self, place: Hold | None) -> None:
        self.hold = place
        self._give_orders()

    def bring_to(self, lesson: str, step: int) -> None:
        """Those who are away are brought there when they come."""
        self.summons = Summons(lesson, step, secrets.token_hex(8))
        self._give_orders()

    def watch(self, name: str | None) -> None:
        self.watched = name
        for relay in self.connected.values():
            relay.screen = []
        self._give_orders()

    def reset_code(self, name: str) -> str:
        code = self.roll.give_new_code(name)
        self._give_orders()
        return code

    async def remove(self, name: str) -> None:
        with suppress(UserError):  # so that they cannot come back while their work is being kept
            self.roll.give_new_code(name)
        await self._send_away(name, "Your teacher has removed this seat, and its code with it.")
        self.roll.remove(name)
        self.unkept.pop(name, None)
        self.log(f"{name} was removed; their work is in {self.roll.folder / 'removed'}.")
