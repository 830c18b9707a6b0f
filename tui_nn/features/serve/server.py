"""The server: it listens, gives out seats, and does what the teacher asks."""

import asyncio
import os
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
from tui_nn.features.serve import landlock
from tui_nn.features.serve.door import Door, Throttle
from tui_nn.features.serve.messages import Course, Guest, Orders, SeatMessage, line
from tui_nn.features.serve.relay import Relay
from tui_nn.features.serve.roll import Roll, host_key

_FOR_PYTHON = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "HOME")
_ALWAYS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONUTF8": "1"}


class Zygote:
    """The server's end of the process that forks the seats. It is started again if it dies."""

    def __init__(self, course: Course) -> None:
        self._course = course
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
        self._socket.sendall(line(self._course))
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
        guard = (
            "in force" if landlock.is_available() else "not available, so only Python guards seats"
        )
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
        self.hold: Hold | None = None
        self.watched: str | None = None
        self.on_log: Callable[[str], object] = lambda sentence: None
        self.on_change: Callable[[], object] = lambda: None
        self._zygote, self.most_seats = zygote, most_seats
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
                kbdint_auth=False,
                public_key_auth=False,
                gss_host=None,
                agent_forwarding=False,
                x11_forwarding=False,
                accept_env=["*"],  # of which the relay passes on a few
                compression_algs=["none"],
                max_auth_tries=4,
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
        """Every seat keeps its work before it goes."""
        self._is_stopping = True
        for listener in self._listeners:
            listener.close()
        words = "The server is stopping. Your work is kept."
        await asyncio.gather(*(self._send_away(name, words) for name in list(self.connected)))
        await asyncio.sleep(0.1)  # for those words to go out

    def log(self, sentence: str) -> None:
        self.on_log(sentence)
        self.on_change()

    # For the relays.

    async def seat(self, relay: Relay, code: str, terminal: int, control: socket.socket) -> None:
        """The code is checked again, since the name may have been taken or reset meanwhile."""
        roll, name = self.roll, relay.name
        if roll.opens(name, code):
            await self._send_away(name, "You have joined from somewhere else.")
        if self._is_stopping:
            raise UserError("The server is stopping.")
        if not roll.opens(name, code):
            raise UserError(f"The name {name} has just been taken; choose another.")
        own_code = roll.own_code(name)
        if own_code is None and len(roll.names) >= self.most_seats:
            self.log(f"There was no seat for {name}.")
            raise UserError("Every seat is taken; ask your teacher for one.")
        folder, is_new = str(roll.seat_folder(name)), own_code is None
        guest = Guest(name, folder, own_code or roll.give_new_code(name), is_new, relay.environment)
        self._zygote.fork(guest, terminal, control)
        self.connected[name] = relay
        relay.order(self._orders_for(name))
        self.log(f"{name} joined." if is_new else f"{name} came back.")

    def left(self, relay: Relay) -> None:
        if self.connected.get(relay.name) is relay:
            del self.connected[relay.name]
            self.log(f"{relay.name} left.")

    def saw_screen(self) -> None:
        self.on_change()

    async def _send_away(self, name: str, last_words: str) -> None:
        while relay := self.connected.get(name):
            relay.end(last_words)
            await relay.has_ended.wait()

    # For the teacher.

    def _orders_for(self, name: str) -> Orders:
        return Orders(self.roll.own_code(name) or "", self.hold, is_watched=name == self.watched)

    def _give_orders(self) -> None:
        for name, relay in self.connected.items():
            relay.order(self._orders_for(name))

    def hold_at(self, place: Hold | None) -> None:
        self.hold = place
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
        self.log(f"{name} was removed; their work is in {self.roll.folder / 'removed'}.")
