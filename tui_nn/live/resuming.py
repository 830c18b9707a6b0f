"""This module brings boards back from the state folder."""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import islice

from tui_nn.data.points import Dataset
from tui_nn.errors import UserError
from tui_nn.live.board import Board
from tui_nn.live.news import News, Remedy
from tui_nn.plugins.faults import PluginError
from tui_nn.runs.changed_code import plugin_warning
from tui_nn.store import run_file
from tui_nn.store.state_folder import Kept, Kind, kept_boards

OTHERS_AT_MOST = 12  # besides those that were last open


def file_stem(board: Board) -> str:
    key = board.key
    if re.fullmatch(r"[\w-]+", key, re.ASCII):
        return key
    name = re.sub(r"\W+", "-", board.run.data.name)[:40].encode("ascii", "ignore").decode()
    return f"{name}-{hashlib.sha256(os.fsencode(key)).hexdigest()[:6]}"


def reopen(kept: Kept) -> Board:
    saved = run_file.load(kept.path)
    board = Board(*saved)
    # A lesson's board, or one from a saved run, does not go by the name of its points.
    if kept.board != file_stem(board):
        board = Board(*saved, key=kept.board)
    if warning := plugin_warning(board.run):
        board.tell(News(warning))
    return board


def resume() -> tuple[list[Board], list[News]]:
    """Return what was last open, then the best version of other boards, and any news."""
    kept, news = kept_boards(), list[News]()
    # Starting the app and quitting leaves a lone watched xor, which is not where anyone left off.
    used = {k.session for k in kept if not (k.is_plain_preset and k.board == "xor")}
    last = next((k.session for k in kept if k.session in used), None)
    boards: dict[Kept, Board] = {}
    for name in dict.fromkeys(k.board for k in kept if k.session == last):
        boards |= islice(
            _readable([k for k in kept if (k.board, k.session) == (name, last)], news), 1
        )

    by_worth = sorted(kept, key=lambda k: k.kind is not Kind.EDITED)
    for name in list(dict.fromkeys(k.board for k in by_worth))[:OTHERS_AT_MOST]:
        versions, opened = ([k for k in each if k.board == name] for each in (kept, boards))
        if opened and boards[opened[0]].own_work:
            continue
        for best, board in islice(_best_first(versions, news), 1):
            if board.own_work or not opened:
                boards[best] = board

    resumed = {(k.board, k.digest) for k in boards if k.digest}
    others = [k for k in kept if k not in boards and (k.board, k.digest) not in resumed]
    order = sorted(boards, key=lambda k: (k.session == last, k.session in used, k.modified))[::-1]
    has_drawing_behind = len({k.board for k in boards}) < len(boards)
    if has_drawing_behind or any(k.kind is not Kind.WATCHED for k in others):
        news.append(News("There are other versions.", Remedy.OPEN))
    return [boards[k] for k in order], list(dict.fromkeys(news))


def _best_first(versions: list[Kept], news: list[News]) -> Iterator[tuple[Kept, Board]]:
    """The user's own work comes first, then changed settings, then what was only watched."""
    edited = [k for k in versions if k.kind is Kind.EDITED]
    # The content decides, because in format 1 a change of settings counted as an edit.
    yield from ((k, board) for k, board in _readable(edited, news) if board.own_work)
    yield from _readable(sorted(versions, key=lambda k: k.kind is Kind.WATCHED), news)


def _readable(versions: list[Kept], news: list[News]) -> Iterator[tuple[Kept, Board]]:
    for kept in versions:
        try:
            yield kept, reopen(kept)
        except PluginError as error:
            news.append(News(str(error).replace(kept.path.name, "An earlier run")))
        except UserError as error:
            news.append(News(str(error)))


def latest_drawing(board: Board) -> Dataset | None:
    """The points that were last drawn on this board, in any session."""
    versions = [k for k in kept_boards() if k.board == file_stem(board) and k.kind is Kind.EDITED]
    return next((earlier.own_work.drawing for _, earlier in _readable(versions, [])), None)
