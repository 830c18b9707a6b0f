"""Letting guests in: by a code alone, to a terminal alone."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import asyncssh
from asyncssh.auth import KbdIntChallenge

from tui_nn.features.serve.relay import Host, Relay
from tui_nn.features.serve.roll import NAME_RULE, is_name

BANNER = """tui-nn: the password is the class code or, if you are back, your own code.
If the class code is refused, someone may have this name already; try another.
If you have lost your own code, ask your teacher for a new one.
"""
MOST_WRONG_CODES = 4  # on one connection
LOITERING_SECONDS = 30  # for which a connection may stay open without a seat
FREE_TRIES, TRY_SECONDS, WRONG_SECONDS = 30, 0.5, 1.0


@dataclass
class _Queue:
    """The tries from one address."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    free_at: float = 0.0


class Throttle:
    """After many wrong tries, those from an address take turns, two a second. None is refused.

    A right try waits its turn too, or a guesser could take any delay for a no.
    """

    def __init__(self) -> None:
        self._queues: dict[str, _Queue] = {}

    async def check(self, address: str, is_right: Callable[[], bool]) -> bool:
        now = asyncio.get_running_loop().time
        forgiven = now() - FREE_TRIES * TRY_SECONDS
        self._queues = {
            other: queue
            for other, queue in self._queues.items()
            if queue.free_at > forgiven or queue.turn.locked()
        }
        queue = self._queues.setdefault(address, _Queue())
        async with queue.turn:
            if queue.free_at > now():
                await asyncio.sleep(queue.free_at - now())
            if is_right():
                return True
            queue.free_at = max(queue.free_at, forgiven) + TRY_SECONDS
        await asyncio.sleep(WRONG_SECONDS)
        return False


class Doorway(Host, Protocol):
    """What the door needs of the server."""

    throttle: Throttle

    def opens(self, name: str, code: str) -> bool: ...


class Door(asyncssh.SSHServer):
    """One connection. asyncssh refuses all forwarding unless a method here allows it; none does."""

    def __init__(self, server: Doorway) -> None:
        self._server = server
        self._name = self._code = ""
        self._relay: Relay | None = None
        self._wrong_codes = 0

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn

    def begin_auth(self, username: str) -> bool:
        self._name = username.casefold() if is_name(username.casefold()) else ""
        if self._name:
            self._connection.send_auth_banner(BANNER)
        else:
            self._connection.send_auth_banner(f"{NAME_RULE}\n")
            self._connection.disconnect(asyncssh.DISC_ILLEGAL_USER_NAME, "that name will not do")
        return True

    def password_auth_supported(self) -> bool:
        return bool(self._name)

    async def validate_password(self, username: str, password: str) -> bool:
        server, name = self._server, username.casefold()
        address = self._connection.get_extra_info("peername")[0]

        def is_right() -> bool:
            return name == self._name and server.opens(name, password)

        if not await server.throttle.check(address, is_right):
            server.log(f"A wrong code for {self._name} from {address}.")
            self._wrong_codes += 1
            if self._wrong_codes >= MOST_WRONG_CODES:
                raise asyncssh.PermissionDenied("Too many wrong codes")
            return False
        self._code = password
        return True

    def kbdint_auth_supported(self) -> bool:
        """Some clients give a password only as the answer to a question."""
        return bool(self._name)

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> KbdIntChallenge:
        advice = "Permission denied, please try again." if self._wrong_codes else ""
        return "", advice, "", [("password: ", False)]

    async def validate_kbdint_response(self, username: str, responses: Sequence[str]) -> bool:
        return len(responses) == 1 and await self.validate_password(username, responses[0])

    def session_requested(self) -> Relay:
        """A later session on this connection has the code that the first was given."""
        name = self._connection.get_extra_info("username").casefold()
        self._relay = Relay(self._server, name, self._relay.code if self._relay else self._code)
        return self._relay

    def auth_completed(self) -> None:
        asyncio.get_running_loop().call_later(LOITERING_SECONDS, self._close_if_loitering)

    def _close_if_loitering(self) -> None:
        if self._relay is not None and self._relay.is_seated:
            asyncio.get_running_loop().call_later(LOITERING_SECONDS, self._close_if_loitering)
        else:
            self._connection.close()
