"""What the app finds on the disk: boards from the state folder, and files to open."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tui_nn import files
from tui_nn.app.autosave import Autosave, file_stem, kept_boards
from tui_nn.app.board import Board, Notice, Remedy
from tui_nn.data.dataset import Dataset
from tui_nn.errors import UserError
from tui_nn.plugins.faults import PluginError
from tui_nn.runs import run_file
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.runs.own_work import Worth

OTHERS_AT_MOST = 12  # besides those that were last open


def reopen(kept: Autosave) -> Board:
    saved = run_file.load(kept.path)
    board = Board(*saved)
    # A lesson's board, or one from a saved run, does not go by the name of its points.
    if kept.board != file_stem(board):
        board = Board(*saved, key=kept.board)
    if warning := plugin_warning(board.run):
        board.tell(Notice(warning))
    return board


def resume() -> tuple[list[Board], list[Notice]]:
    """Return what was last open, then the best version of other boards, and any notices."""
    kept, notices = kept_boards(), list[Notice]()
    # Starting the app and quitting leaves a lone watched xor, which is not where anyone left off.
    used = {k.session for k in kept if not (k.is_plain_preset and k.board == "xor")}
    last = next((k.session for k in kept if k.session in used), None)
    boards: dict[Autosave, Board] = {}
    for name in dict.fromkeys(k.board for k in kept if k.session == last):
        boards |= islice(
            _readable([k for k in kept if (k.board, k.session) == (name, last)], notices), 1
        )

    by_worth = sorted(kept, key=lambda k: k.kind is not Worth.EDITED)
    for name in list(dict.fromkeys(k.board for k in by_worth))[:OTHERS_AT_MOST]:
        versions, opened = ([k for k in each if k.board == name] for each in (kept, boards))
        if opened and boards[opened[0]].own_work:
            continue
        for best, board in islice(_best_first(versions, notices), 1):
            if board.own_work or not opened:
                boards[best] = board

    resumed = {(k.board, k.digest) for k in boards if k.digest}
    others = [k for k in kept if k not in boards and (k.board, k.digest) not in resumed]
    order = sorted(boards, key=lambda k: (k.session == last, k.session in used, k.modified))[::-1]
    has_drawing_behind = len({k.board for k in boards}) < len(boards)
    if has_drawing_behind or any(k.kind is not Worth.WATCHED for k in others):
        notices.append(Notice("There are other versions.", Remedy.OPEN))
    return [boards[k] for k in order], list(dict.fromkeys(notices))


def _best_first(
    versions: list[Autosave], notices: list[Notice]
) -> Iterator[tuple[Autosave, Board]]:
    """The user's own work comes first, then changed settings, then what was only watched."""
    edited = [k for k in versions if k.kind is Worth.EDITED]
    # The content decides, because in format 1 a change of settings counted as an edit.
    yield from ((k, board) for k, board in _readable(edited, notices) if board.own_work)
    yield from _readable(sorted(versions, key=lambda k: k.kind is Worth.WATCHED), notices)


def _readable(versions: list[Autosave], notices: list[Notice]) -> Iterator[tuple[Autosave, Board]]:
    for kept in versions:
        try:
            yield kept, reopen(kept)
        except PluginError as error:
            notices.append(Notice(str(error).replace(kept.path.name, "An earlier run")))
        except UserError as error:
            notices.append(Notice(str(error)))


def typed_path(name: str) -> Path:
    with suppress(RuntimeError):  # ~nobody
        return Path(name.strip()).expanduser()
    return Path(name.strip())


class EmptyDisk:
    """It lists nothing and takes nothing, so that a tape plays the same for everyone."""

    def entries(self, folder: str) -> list[Path]:
        return []

    def is_file(self, name: str) -> bool:
        return False

    def kept_boards(self) -> list[Autosave]:
        return []

    def latest_drawing(self, board: Board) -> Dataset | None:
        return None

    def allow_writing(self) -> None:
        raise UserError("A tape writes no files of its own.")


class Disk(EmptyDisk):
    """The real files."""

    def entries(self, folder: str) -> list[Path]:
        return files.entries(typed_path(folder))

    def is_file(self, name: str) -> bool:
        return files.is_lasting(typed_path(name))

    def kept_boards(self) -> list[Autosave]:
        return kept_boards()

    def latest_drawing(self, board: Board) -> Dataset | None:
        """The points that were last drawn on this board, in any session."""
        drawn = [k for k in kept_boards() if k.board == file_stem(board) and k.kind is Worth.EDITED]
        return next((earlier.own_work.drawing for _, earlier in _readable(drawn, [])), None)

    def allow_writing(self) -> None:
        pass
