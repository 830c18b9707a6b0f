"""The process that every seat is forked from. It has imported the whole app, and holds no secret.

It has no threads and no event loop, which a fork would not survive.
"""

import asyncio
import gc
import os
import pkgutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import msgspec

from tui_nn import files
from tui_nn.app.board import Board
from tui_nn.app.launch import Launch
from tui_nn.errors import UserError
from tui_nn.features.recording.player import HeadlessApp
from tui_nn.features.serve import seat
from tui_nn.features.serve.messages import Course, Guest, SeatMessage, line
from tui_nn.plugins.catalogue import CATALOGUES, ENGINE

_ALSO_IMPORTED = (
    "plotext",
    "py_landlock",
    "sklearn.ensemble",
    "sklearn.neighbors",
    "sklearn.svm",
    "sklearn.dummy",
)


def _leave_out_plug_ins() -> None:
    for catalogue in CATALOGUES.values():
        catalogue.installed = {}
    ENGINE.table.pop("torch", None)  # each guest's would take hundreds of megabytes
    ENGINE.refused["torch"] = "The torch engine is not offered to guests."


def _import_everything() -> None:
    packages = ["app", "tables", "runs", "views", *(f"features.{name}" for name in seat.FEATURES)]
    for package in (import_module(f"tui_nn.{name}") for name in packages):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith(("onnx", "sheet_reader")):  # heavy, and rare
                import_module(module.name)
    for name in _ALSO_IMPORTED:
        with suppress(ImportError):
            import_module(name)


async def _warm_up() -> None:
    """Play for a moment, so that the seats share what Python and Textual cache on first use."""
    headless = HeadlessApp(Launch([Board.of_preset("moons")]))
    async with headless.running((80, 24)):
        for key in ["right", "left"] * 5 + ["escape", "d", "C", "escape"]:
            await headless.press(key)
            await headless.advance(0.2)


def _serve(server: socket.socket) -> None:
    with server.makefile("rb") as requests:
        course = msgspec.json.decode(requests.readline(), type=Course)
    _leave_out_plug_ins()
    needed: set[Path] = set()  # whatever the course reads as it opens, its guests may read too
    try:
        with files.guarded(lambda verb, path, size: needed.add(path.resolve())):
            lessons = seat.check_course(course)
    except UserError as error:
        server.sendall(line(SeatMessage(error=str(error))))
        return
    _import_everything()
    asyncio.run(_warm_up())
    gc.collect()
    gc.freeze()  # or a collection in a seat would copy every page
    gc.set_threshold(200_000)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system clears ended seats away
    server.sendall(line(SeatMessage(pid=os.getpid())))
    while True:
        length, descriptors, _, _ = socket.recv_fds(server, 4, 2)
        if not length:
            return
        request = server.recv(int.from_bytes(length), socket.MSG_WAITALL)
        with suppress(OSError):  # with no room for a process, the guest is sent away
            if not os.fork():
                server.close()
                guest = msgspec.json.decode(request, type=Guest)
                seat.live(course, lessons, guest, needed, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
