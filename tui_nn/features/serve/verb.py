"""`tui-nn serve`: one command to serve a class."""

import asyncio
import os
import signal
import socket
import time
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tui_nn import files, flags
from tui_nn.app.state_folder import state_folder
from tui_nn.errors import UserError
from tui_nn.features.serve.messages import Course
from tui_nn.settings import parsers
from tui_nn.terminal import environment
from tui_nn.text import plain

if TYPE_CHECKING:
    from tui_nn.features.serve.server import Server


@click.command(cls=flags.GroupedCommand, params=[*flags.COLUMNS])
@click.argument("folder", required=False, type=click.Path(path_type=Path, resolve_path=True))
@click.option(
    "--listen",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="0.0.0.0 or :: lets other machines in (default 127.0.0.1)",
)
@click.option(
    "--port",
    default="2222",
    callback=flags.checked_by(parsers.whole(0, 65535)),
    metavar="N",
    help="The port to listen on (default 2222)",
)
@click.option(
    "--code", metavar="TEXT", help="The class code (default: a random one, which is kept)"
)
@click.option("--lesson", metavar="NAME", help="Open this lesson, or a teacher's TOML file")
@click.option("--data", metavar="NAME", help="Open this preset, data file or saved run")
@click.option(
    "--share", metavar="FOLDER", help="Let guests read these files",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
)  # fmt: skip
@click.option(
    "--seats",
    default="60",
    callback=flags.checked_by(parsers.whole(1, 250)),
    metavar="N",
    help="How many learners may join (default 60)",
)
@click.option(
    "--idle", default="60", callback=flags.checked_by(parsers.number(0, 1e6, above=True)),
    metavar="MINUTES",
    help="End a session after so long without a key (default 60)",
)  # fmt: skip
def command(folder: Path | None, listen: str, port: int, code: str | None, **values: Any) -> int:
    """Let a class join with nothing but ssh. FOLDER keeps its seats and what they hand in."""
    environment.require_unix()
    if not find_spec("asyncssh"):
        raise UserError("Serving needs an extra; get it with pip install 'tui-nn[serve]'.")
    from tui_nn.features.serve.roll import Roll
    from tui_nn.features.serve.server import Invitation, Server, Zygote

    folder = folder or (state_folder() / "class").resolve()
    course = _course(folder, values)
    with _listener(listen, port) as listener, closing(Zygote(course)) as zygote:
        server = Server(Roll(folder, code), zygote, values["seats"], 60 * values["idle"])
        invitation = Invitation.to(server.roll, listener)
        click.echo("\n".join(map(plain, [*invitation.lines, f"Folder:       {folder}"])))
        if not environment.has_terminal():
            return asyncio.run(_serve_plainly(server, listener))
        from tui_nn.features.serve.teacher import serve_with_screen

        return serve_with_screen(server, listener, invitation)


def _course(folder: Path, values: flags.Values) -> Course:
    def placed(name: str | None) -> str | None:
        """A seat has a working folder of its own."""
        return str(Path(name).resolve()) if name and files.is_file(Path(name)) else name

    if values["lesson"] and values["data"]:
        raise UserError("Give --lesson or --data, not both; --share offers more files.")
    columns = flags.columns(values).given
    if columns and not values["data"]:
        raise UserError(f"--{next(iter(columns))} says how to read --data; give that too.")
    hidden = [str(folder), str(state_folder().resolve())]
    lesson, data = placed(values["lesson"]), placed(values["data"])
    return Course(str(folder), lesson, data, columns, values["share"], hidden)


def _listener(address: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        takes_both = address == "::" and socket.has_dualstack_ipv6()
        return socket.create_server(
            (address, port), family=family, backlog=256, dualstack_ipv6=takes_both
        )
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else "there is no such address"
        raise UserError(f"Cannot listen on {address}, port {port}: {cause}.") from None


async def _serve_plainly(server: "Server", listener: socket.socket) -> int:
    def log(sentence: str) -> None:
        with suppress(OSError):  # the class goes on, even if nobody reads this
            click.echo(plain(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {sentence}"))

    is_told_to_stop, server.on_log = asyncio.Event(), log
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup asks
            asyncio.get_running_loop().add_signal_handler(number, is_told_to_stop.set)
    await server.listen(listener)
    await is_told_to_stop.wait()
    await server.stop()
    log(f"Stopped. {server.work_in_words}")
    return 0
