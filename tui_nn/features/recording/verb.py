"""`tui-nn record`: make a GIF or an asciicast from a tape, or a GIF from an asciicast."""

import asyncio
import io
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tui_nn import checksums, files, flags
from tui_nn.app.launch import Launch
from tui_nn.app.session import FLAT_OUT
from tui_nn.draw.canvas import Rows
from tui_nn.draw.colours import Depth
from tui_nn.draw.svg import screen_svg
from tui_nn.errors import UserError, complain, tell
from tui_nn.features.recording.casts import Cast
from tui_nn.features.recording.player import WaitTimeoutError, play
from tui_nn.features.recording.tape import Screenshot, Tape, read_tape
from tui_nn.runs.own_work import check_target

if TYPE_CHECKING:
    from tui_nn.features.recording.raster import Fonts

CAST_FPS, GIF_FPS = 20, 15
_NAMED_AT_MOST = 20
_NOT_IN_TAPES = {"--resume", "--record", "--json", "--check", "--help", "-h", "--version"}


@click.command(params=[flags.FORCE, flags.PLUGIN])
@click.argument("source", metavar="TAPE|CAST|LOG", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    "outputs",
    type=click.Path(path_type=Path),
    metavar="OUT",
    multiple=True,
    help="A .gif or .cast file (default: the tape's Output, or beside it)",
)
@click.option(
    "--font", "fonts", metavar="FILE", multiple=True, help="Draw a GIF's text in this font"
)
def command(source: Path, outputs: tuple[Path, ...], fonts: tuple[str, ...], force: bool) -> int:
    """Play a tape against the app, with no terminal, or turn a recording or a log into a GIF."""
    pictures = _ImageWriter(fonts)
    try:
        if source.suffix.lower() == ".cast":
            _convert(source, outputs or (source.with_suffix(".gif"),), pictures, force)
        elif source.suffix.lower() == ".nnlog":
            _record(source, outputs or (source.with_suffix(".gif"),), pictures, force)
        else:
            _record(source, outputs, pictures, force)
    except WaitTimeoutError as error:
        return complain(str(error), exit_code=1)
    pictures.name_lacking_characters()
    return 0


class _ImageWriter:
    """Writes GIFs and PNGs. They need an extra, so it is imported only for them."""

    def __init__(self, font_names: tuple[str, ...]) -> None:
        self._font_names = font_names
        self._fonts: Fonts | None = None

    def prepare(self) -> "Fonts":
        if not all(map(find_spec, ("matplotlib", "PIL", "pyte"))):
            raise UserError("GIFs and PNGs need an extra; get it with pip install 'tui-nn[gif]'.")
        from tui_nn.features.recording.raster import Fonts

        self._fonts = self._fonts or Fonts(self._font_names)
        return self._fonts

    def write_gif(self, path: Path, cast: Cast, fps: float) -> None:
        from tui_nn.features.recording.gif import write_gif

        with files.replacing(path) as file:
            seconds = write_gif(file, cast, fps, self.prepare())
        tell(f"Recorded {path}: {seconds:.1f} s.")

    def write_screenshot(self, path: Path, rows: Rows) -> None:
        if path.suffix.lower() == ".svg":
            files.write_atomically(path, checksums.filled_in(screen_svg(rows)))
        else:
            from tui_nn.features.recording.raster import screen_png

            files.write_atomically(path, screen_png(rows, self.prepare()))

    def name_lacking_characters(self) -> None:
        if self._fonts and (lacking := sorted(self._fonts.lacking)):
            unnamed = len(lacking) - _NAMED_AT_MOST
            more = f" and {unnamed} more" if unnamed > 0 else ""
            tell(
                f"The font lacks {' '.join(lacking[:_NAMED_AT_MOST])}{more}, drawn as empty boxes; "
                "name one that has them with --font."
            )


def _convert(source: Path, outputs: tuple[Path, ...], pictures: _ImageWriter, force: bool) -> None:
    if not all(map(_is_gif, outputs)):
        raise UserError(f"A cast can only become a GIF; use -o {source.stem}.gif.")
    with files.checked_access("read", source):
        if files.exists(source) and not files.is_file(source):
            raise OSError("it is not an ordinary file")
        file = source.open("rb")
    with file:
        for output in outputs:
            _check(output, source, pictures, force)
        for output in dict.fromkeys(outputs):
            pictures.write_gif(output, Cast(source.name, file), GIF_FPS)


def _record(source: Path, given: tuple[Path, ...], pictures: _ImageWriter, force: bool) -> None:
    tape = read_tape(source)
    launch = _launch(tape)
    if given or not tape.outputs:
        outputs, named = list(dict.fromkeys(given or [source.with_suffix(".cast")])), []
        for path in outputs:
            launch.boards[0].source.protect(path)
            if path.suffix.lower() in (".mp4", ".webm", ".svg", ".png") or path.name == "-":
                raise UserError(
                    "The output is a GIF or an asciicast, such as demo.gif or demo.cast."
                )
            _check(path, source, pictures, force)
    else:
        outputs, named = list(dict.fromkeys(path for _, path in tape.outputs)), tape.outputs
    shots = [(line, shot.path) for line, shot in tape.actions if isinstance(shot, Screenshot)]
    for line, path in named + shots:
        with tape.blame(line):
            launch.boards[0].source.protect(path)
            _check(path, source, pictures, force)

    makes_gif = any(map(_is_gif, outputs))
    fps = launch.fps or tape.fps or (GIF_FPS if makes_gif else CAST_FPS)
    depth = tape.depth or (Depth.TRUE if makes_gif else Depth.INDEXED)
    recording = asyncio.run(play(tape, launch, fps, depth))
    cast = checksums.filled_in(recording.cast)
    for path in sorted(outputs, key=_is_gif, reverse=True):  # only a GIF can still be refused
        if _is_gif(path):
            pictures.write_gif(path, Cast(source.name, io.BytesIO(cast)), fps)
        else:
            files.write_atomically(path, cast)
            tell(f"Recorded {path}: {recording.seconds:.1f} s.")
    for path, rows in recording.screenshots.items():
        pictures.write_screenshot(path, rows)


def _is_gif(path: Path) -> bool:
    return path.suffix.lower() == ".gif"


def _check(target: Path, source: Path, pictures: _ImageWriter, force: bool) -> None:
    if target.suffix.lower() in (".gif", ".png"):
        pictures.prepare()
    check_target(target, force)
    if files.exists(target) and target.samefile(source):
        kind = "cast" if source.suffix.lower() == ".cast" else "tape"
        raise UserError(f"{target} is the {kind} itself; choose another name.")


def _launch(tape: Tape) -> Launch:
    with tape.blame(tape.run_line):
        if unfit := sorted(_NOT_IN_TAPES & {word.partition("=")[0] for word in tape.arguments}):
            raise UserError(f"a tape cannot use {unfit[0]}.")
        app, name, arguments = click.get_current_context().obj(tape.arguments)  # the verbs' finder
        opens_app = name in ("tui-nn", "tui-nn new", "tui-nn race", "tui-nn lesson", "tui-nn watch")
        if not opens_app or tape.arguments == ["lesson"]:
            raise UserError(f"Run takes the app's arguments, and {name} does not open the app.")
        try:
            launch: Launch = app.invoke(
                app.make_context(name, list(arguments), obj=flags.IN_A_TAPE)
            )
        except click.ClickException as error:
            raise UserError(error.format_message()) from None
        if launch.speed == FLAT_OUT:
            raise UserError("--speed max differs from machine to machine; give a number.")
    return launch
