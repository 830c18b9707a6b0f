"""A board as one JSON file. docs/saved-runs.md describes the format."""

from collections.abc import Callable
from copy import copy
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct

from tui_nn import files
from tui_nn.data.points import MAX_CLASSES, MAX_MAGNITUDE, MAX_POINTS, Dataset, Spread
from tui_nn.errors import UserError
from tui_nn.nn.network import Network
from tui_nn.nn.optimizers import Memory
from tui_nn.nn.weights import Layer, from_layers, to_layers
from tui_nn.training.board import Board
from tui_nn.training.checkpoints import Checkpoints
from tui_nn.training.history import History, Metrics
from tui_nn.training.options import OPTIONS, parse_options
from tui_nn.training.presets import PRESETS
from tui_nn.training.run import Change, Run
from tui_nn.training.settings import Settings
from tui_nn.training.sources import Source
from tui_nn.training.trainer import Position, State

FORMAT, VERSION = "tui-nn run", 1
SIGNATURE = f'{{"format":"{FORMAT}"'.encode()
SAVED_CHECKPOINTS = 16

Count = Annotated[int, Meta(ge=0, le=2**53)]


class _Header(Struct):
    format: str
    version: int


class _Points(Struct):
    name: str
    columns: tuple[str, str, str]
    classes: Annotated[tuple[str, ...], Meta(max_length=MAX_CLASSES)]
    spreads: tuple[Spread, Spread, Spread]
    x: Annotated[list[float], Meta(max_length=MAX_POINTS)]
    y: list[float]
    labels: list[float]
    test: list[Count]


class _State(Struct):
    epoch: Count
    offset: Count
    layers: list[Layer]
    steps: Count
    m: list[float]
    v: list[Annotated[float, Meta(ge=0)]]


class _Change(Struct):
    note: str
    options: dict[str, str]
    points: Count
    state: Raw


class _File(_Header):
    """Points and states are encoded one by one, so that other threads get a turn in between."""

    source: str
    source_points: Count | None
    points: list[Raw]
    start: list[Layer]
    changes: Annotated[list[_Change], Meta(min_length=1)]
    state: Raw
    furthest: Raw
    checkpoints: list[Raw]
    goal: Count
    paused: bool
    diverged: bool
    trains_through_edits: bool
    history: list[Metrics]
    ghost: list[Metrics]


def save(board: Board, path: Path) -> None:
    files.write_atomically(path, freeze(board)())


def freeze(board: Board) -> Callable[[], bytes]:
    """Take the board as it is now, cheaply. The result encodes it later, on any thread."""
    frozen = copy(board)
    frozen.run = copy(board.run)
    frozen.run.history = History(board.run.history.rows)
    frozen.run.checkpoints = Checkpoints(board.run.checkpoints.states)
    return lambda: _encode(frozen)


def _encode(board: Board) -> bytes:
    run, original = board.run, board.source.points
    network = run.model.network
    datasets = list(dict.fromkeys(change.data for change in run.changes))
    if original is not None and original not in datasets:
        datasets.append(original)
    checkpoints = run.checkpoints.states
    stride = 1 + len(checkpoints) // SAVED_CHECKPOINTS

    def state(s: State) -> Raw:
        layers, (t, m, v) = to_layers(network, s.parameters), s.memory
        return Raw(msgspec.json.encode(_State(*s.position, layers, t, m.tolist(), v.tolist())))

    def change(c: Change) -> _Change:
        options = {name: option.show(c.settings) for name, option in OPTIONS.items()}
        return _Change(c.note, options, datasets.index(c.data), state(c.state))

    content = _File(
        format=FORMAT,
        version=VERSION,
        source=board.source.name,
        source_points=None if original is None else datasets.index(original),
        points=[_encode_points(data) for data in datasets],
        start=to_layers(network, run.start),
        changes=[change(c) for c in run.changes],
        state=state(run.state),
        furthest=state(run.furthest),
        checkpoints=[state(s) for s in checkpoints[stride - 1 :: stride]],
        goal=run.goal,
        paused=run.paused,
        diverged=run.explodes,
        trains_through_edits=board.trains_through_edits,
        history=run.history.rows,
        ghost=run.ghost.rows,
    )
    return msgspec.json.encode(content) + b"\n"


def _encode_points(data: Dataset) -> Raw:
    x, y = data.xy.T.tolist()
    labels = (data.labels if data.is_regression else data.class_indices).tolist()
    test = np.flatnonzero(data.test).tolist()
    points = _Points(data.name, data.columns, data.classes, data.spreads, x, y, labels, test)
    return Raw(msgspec.json.encode(points))


def load(path: Path) -> Board:
    content = files.read_bytes(path, limit_mb=1000)
    if not content.lstrip().startswith(b"{"):
        raise UserError(f"{path.name} is not a saved run; make one with tui-nn train --save.")
    try:
        header = msgspec.json.decode(content, type=_Header)
        _require(header.format == FORMAT and header.version >= 1, "it is in another format")
        if header.version <= VERSION:
            return _decode(msgspec.json.decode(content, type=_File))
    except (msgspec.DecodeError, ValueError, IndexError, RecursionError, UserError) as error:
        cause = str(error).rstrip(".")
        raise UserError(f"{path.name} is damaged, or is not a saved run ({cause}).") from None
    raise UserError(f"{path.name} was saved by a newer tui-nn; upgrade tui-nn to open it.")


def _decode(file: _File) -> Board:
    datasets = [_decode_points(raw) for raw in file.points]
    spans = [(Settings(**parse_options(c.options)), datasets[c.points]) for c in file.changes]
    network = spans[0][0].network(spans[0][1])
    for settings, data in spans:
        settings.check_against(data)
        _require(settings.network(data) == network, "its network changes along the way")

    run = Run(*spans[0], from_layers(network, file.start))
    run.changes = [
        Change(_decode_state(change.state, network), *span, change.note)
        for change, span in zip(file.changes, spans, strict=True)
    ]
    run.state = _decode_state(file.state, network)
    run.furthest = _decode_state(file.furthest, network)
    run.checkpoints = Checkpoints(_decode_state(raw, network) for raw in file.checkpoints)
    run.history, run.ghost = History(file.history), History(file.ghost)
    run.goal, run.paused, run.explodes = file.goal, file.paused, file.diverged
    _check_order(run)

    original = None if file.source_points is None else datasets[file.source_points]
    _require(original is not None or file.source in PRESETS, "its preset is unknown")
    board = Board(Source(file.source, original), run)
    board.trains_through_edits = file.trains_through_edits
    return board


def _decode_points(raw: Raw) -> Dataset:
    p = msgspec.json.decode(raw, type=_Points)
    _require(len(p.x) == len(p.y) == len(p.labels), "its columns differ in length")
    xy, labels, test = np.column_stack([p.x, p.y]), np.array(p.labels), np.zeros(len(p.x), bool)
    test[p.test] = True
    numbers = np.concatenate([xy.ravel(), labels, np.ravel(p.spreads)])
    _require(bool(np.abs(numbers).max() <= 1e6 * MAX_MAGNITUDE), "a number is too large")
    _require(all(s.deviation > 0 and s.low <= s.high for s in p.spreads), "a spread is impossible")
    if p.classes:
        _require(set(p.labels) <= set(range(len(p.classes))), "a point has no class")
    return Dataset(p.name, xy, labels, p.classes, test, p.columns, p.spreads)


def _decode_state(raw: Raw, network: Network) -> State:
    s = msgspec.json.decode(raw, type=_State)
    _require(len(s.m) == len(s.v) == network.parameter_count, "the optimizer's state does not fit")
    memory = Memory(s.steps, np.array(s.m), np.array(s.v))
    return State(Position(s.epoch, s.offset), from_layers(network, s.layers), memory)


def _check_order(run: Run) -> None:
    changes = [change.state for change in run.changes]
    _require(changes[0].position == Position(0), "its log does not begin at the start")
    for states in (changes, run.checkpoints.states, [run.state]):
        positions = [state.position for state in (*states, run.furthest)]
        _require(positions == sorted(positions), "its states are out of order")
    for history in (run.history, run.ghost):
        in_order = all(0 <= a.epoch < b.epoch for a, b in pairwise(history.rows))
        _require(in_order, "its history is out of order")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
