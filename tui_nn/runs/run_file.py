"""A run as one JSON file. `_RunFile` lays out the format."""

import hashlib
import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, NamedTuple, cast

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct

from tui_nn import files
from tui_nn.data.dataset import MAX_MAGNITUDE, Dataset
from tui_nn.data.edits import LARGE, Patch, is_large
from tui_nn.errors import UserError
from tui_nn.nn.network import Network
from tui_nn.nn.optimizers import Memory
from tui_nn.nn.weights import Layer, from_layers, to_layers
from tui_nn.plugins.catalogue import CATALOGUES
from tui_nn.plugins.faults import PluginError
from tui_nn.runs import format_1
from tui_nn.runs.changed_code import digests_of
from tui_nn.runs.changes import Change, TypedWeight
from tui_nn.runs.run import Run, RunRecord
from tui_nn.runs.saved_points import (
    Count,
    SavedPatch,
    SavedPoints,
    as_raw,
    as_utf8,
    decode_points,
    encode_points,
    require,
)
from tui_nn.settings.option import MissingPluginError
from tui_nn.settings.overrides import OPTIONS, parse_options
from tui_nn.settings.settings import Settings
from tui_nn.settings.sources import BLANK, PRESETS, Source
from tui_nn.tables.options import NONE, Account, ReadOptions
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position, State

FORMAT, VERSION = "tui-nn run", 4
SIGNATURE = f'{{"format":"{FORMAT}"'.encode()
SAVED_CHECKPOINTS = 15
CHECKPOINT_PARAMETERS = 500_000  # the most in all saved checkpoints: about 30 MB of text

TABLES_FOLDER = "tables"  # beside the runs that name them

Amount = Annotated[float, Meta(ge=0)]
TableName = Annotated[str, Meta(pattern=r"^([0-9a-f]{16}\.json)?$")]

_encode_points = lru_cache(maxsize=2)(encode_points)  # autosave writes them again and again


class _FormatFields(Struct):
    """The fields that say which format the rest of the file is in."""

    format: str
    version: int


class _SavedState(Struct):
    """A training state as the file holds it."""

    epoch: Count
    offset: Count  # points into the next epoch
    layers: list[Layer]
    steps: Count  # the optimizer's
    m: list[float]  # flat, like v: each unit's weights, and then its bias
    v: list[Annotated[float, Meta(ge=0)]]


class _SavedChange(Struct, omit_defaults=True):
    """An entry of the run's log as the file holds it."""

    note: str
    options: dict[str, str]  # those in force, by flag name; one that is missing has its default
    points: Count  # a place in the file's `points`
    epoch: Count = 0
    offset: Count = 0
    # Each is a parameter's place, its old value and its new one. None comes only with a `state`.
    typed: tuple[tuple[int, float | None, float], ...] = ()
    resets_optimizer: bool = False
    jump: list[Layer] | None = None  # it sets all the parameters
    state: _SavedState | None = None  # see format_1


class _RunFile(_FormatFields):
    """The whole file. Its large parts are encoded one by one, so other threads get a turn."""

    source: str  # a preset's name, or a file's path
    source_points: Count | None  # which of the points is the file as it was read
    points: list[Raw]  # every version, as `SavedPoints`
    start: list[Layer]
    changes: Annotated[list[Raw], Meta(min_length=1)]
    state: Raw  # the one on screen
    furthest: Raw
    checkpoints: list[Raw]
    goal: Count  # the epoch to stop at
    paused: bool
    diverged: bool
    trains_through_edits: bool
    history: list[Metrics]
    ghost: list[Metrics]  # the curve that was abandoned after a rewind
    read_with: dict[str, str] = {}  # flags
    chosen_l2: Annotated[float, Meta(ge=0, le=1e6)] | None = None  # by cross-validation
    batch_losses: list[tuple[Amount, Amount]] = []  # a step's start in epochs, and its loss
    given_classes: list[bool | int | float | str] = []  # in the source's own types
    own_test: list[Count] | None = None  # the rows that the source itself holds out
    unprojected: list[list[float]] | None = None  # the columns behind a projection
    fingerprint: files.Fingerprint | None = None  # of the source
    plug_ins: dict[str, str] = {}  # a digest of each one's code
    account: Account | None = None  # of how the source was read, in words
    patches: dict[Count, SavedPatch] = {}  # edits to a large table, by their place in `points`
    table: TableName = ""  # of a file that holds the source's points in this one's place


class _TableFile(Struct):
    """A large source's points, which autosave writes once for all of their runs."""

    points: Raw
    unprojected: list[list[float]] | None = None


class _TableReference(Struct):
    table: TableName = ""


class SavedRun(NamedTuple):
    """What a file holds: a run, where its points came from, and how it takes edits."""

    source: Source
    run: Run
    trains_through_edits: bool = False


def save(saved: SavedRun, path: Path) -> None:
    files.write_atomically(path, encode(saved))


def has_large_table(source: Source) -> bool:
    if source.unprojected is not None:
        return source.unprojected.size > LARGE
    return source.points is not None and is_large(source.points)


def encode_table(source: Source) -> tuple[str, bytes]:
    """Return a name and the content for a file of the source's points alone."""
    assert source.points is not None
    content = msgspec.json.encode(_TableFile(encode_points(source.points), _unprojected(source)))
    return f"{hashlib.sha256(content).hexdigest()[:16]}.json", content


def table_named_by(path: Path) -> str:
    return msgspec.json.decode(path.read_bytes(), type=_TableReference).table


def encode(saved: SavedRun, table: str = "") -> bytes:
    """If a `table` is named, the source's points are left to that file."""
    source, run, trains_through_edits = saved
    network = run.model.network
    datasets = list(dict.fromkeys(change.data for change in run.changes))
    if source.points is not None and source.points not in datasets:
        datasets.append(source.points)
    checkpoints = run.checkpoints.states
    affordable = min(SAVED_CHECKPOINTS, CHECKPOINT_PARAMETERS // network.parameter_count)
    stride = 1 + len(checkpoints) // (affordable + 1)

    def state(s: State) -> _SavedState:
        layers, (t, m, v) = to_layers(network, s.parameters), s.memory
        return _SavedState(*s.position, layers, t, m.tolist(), v.tolist())

    def change(c: Change) -> _SavedChange:
        options = {name: as_utf8(option.show(c.settings)) for name, option in OPTIONS.items()}
        note, points = as_utf8(c.note), datasets.index(c.data)
        jump = None if c.jump is None else to_layers(network, c.jump)
        return _SavedChange(note, options, points, *c.position, c.typed, c.resets_optimizer, jump)

    points, patches = [], {}
    for place, data in enumerate(datasets):
        if data is source.points:
            points.append(as_raw(None) if table else _encode_points(data))
        elif patch := Patch.between(source.points, data):
            points.append(encode_points(patch.drawn))
            patches[place] = SavedPatch.of(patch)
        else:
            points.append(_encode_points(data))

    content = _RunFile(
        format=FORMAT,
        version=VERSION,
        source=as_utf8(source.name),
        source_points=None if source.points is None else datasets.index(source.points),
        points=points,
        start=to_layers(network, run.start),
        changes=[as_raw(change(c)) for c in run.changes],
        state=as_raw(state(run.state)),
        furthest=as_raw(state(run.furthest)),
        checkpoints=[as_raw(state(s)) for s in checkpoints[stride - 1 :: stride]],
        goal=run.goal,
        paused=run.paused,
        diverged=run.explodes,
        trains_through_edits=trains_through_edits,
        history=run.history.rows,
        ghost=run.ghost.rows,
        read_with={flag: as_utf8(value) for flag, value in source.options.given.items()},
        chosen_l2=run.changes[-1].settings.l2 if run.chooses_penalty else None,
        batch_losses=run.batch_losses,
        fingerprint=source.fingerprint,
        plug_ins=digests_of(run),
        account=source.account,
        given_classes=_given_classes(source),
        own_test=None if source.own_test is None else np.flatnonzero(source.own_test).tolist(),
        unprojected=None if table else _unprojected(source),
        patches=patches,
        table=table,
    )
    return msgspec.json.encode(content) + b"\n"


def _unprojected(source: Source) -> list[list[float]] | None:
    return None if source.unprojected is None else source.unprojected.tolist()


def _given_classes(source: Source) -> list[bool | int | float | str]:
    """JSON has these four types. A class of any other is saved as its name."""
    names = source.points.classes if source.points else ()
    return [
        (as_utf8(given) if type(given) is str else given)
        if type(given) in (bool, int, float, str) and given not in (math.inf, -math.inf)
        else name
        for given, name in zip(cast(tuple[Any, ...], source.given_classes), names, strict=False)
    ]


def is_signed(path: Path) -> bool:
    """Say whether this file begins as every run that tui-nn saves does."""
    with files.checked_access("read", path):
        return files.is_file(path) and files.starts_with(path, SIGNATURE)


def is_saved_run(path: Path) -> bool:
    """Tell one from a table of JSON records. Another program may have laid it out anew."""
    if is_signed(path):
        return True
    is_json = path.suffix.lower() == ".json" and files.is_lasting(path)
    return is_json and f'"{FORMAT}"'.encode() in files.read_bytes(path, limit_mb=1000)


def load(path: Path) -> SavedRun:
    if str(path) in PRESETS and not files.exists(path):
        raise UserError(f"{path} is a preset; save a run with tui-nn train {path} --save run.json.")
    with files.checked_access("read", path):  # whatever tui-nn has saved must open, however large
        content = path.read_bytes() if is_signed(path) else files.read_bytes(path, limit_mb=1000)
    if not content.lstrip().startswith(b"{") or path.suffix.lower() == ".nnlog":
        raise UserError(f"{path.name} is not a saved run; make one with tui-nn train --save.")
    try:
        header = msgspec.json.decode(content, type=_FormatFields)
        require(header.format == FORMAT and header.version >= 1, "it is in another format")
        if header.version <= VERSION:
            return _decode(_whole_file(path, content))
    except MissingPluginError as error:
        raise PluginError(
            f"{path.name} needs {error.needed}; name its file with --plugin, "
            "or install its package."
        ) from None
    except PluginError:
        raise
    except (msgspec.DecodeError, ValueError, IndexError, RecursionError, UserError) as error:
        cause = str(error).rstrip(".")
        raise UserError(f"{path.name} is damaged, or is not a saved run ({cause}).") from None
    raise UserError(f"{path.name} was saved by a newer tui-nn; upgrade tui-nn to open it.")


def _whole_file(path: Path, content: bytes) -> _RunFile:
    file = msgspec.json.decode(content, type=_RunFile)
    if file.table and file.source_points is not None:
        beside = path.parent / TABLES_FOLDER / file.table
        table = msgspec.json.decode(files.read_bytes(beside, limit_mb=1000), type=_TableFile)
        file.points[file.source_points], file.unprojected = table.points, table.unprojected
    return file


def lacks_plug_in(path: Path) -> bool:
    """Say whether this saved run needs code that is not here. None of that code is run."""
    try:
        file = msgspec.json.decode(path.read_bytes(), type=_RunFile)
        log = [msgspec.json.decode(raw, type=_SavedChange).options for raw in file.changes]
        return not all(
            kind.has(options[noun]) for options in log for noun, kind in CATALOGUES.items()
        )
    except (OSError, msgspec.DecodeError, ValueError, RecursionError, KeyError):
        return False


def digest_of_orphaned_points(path: Path) -> bytes | None:
    """If this saved run's points came from no file that is still there, return their digest."""
    with suppress(OSError, msgspec.DecodeError, ValueError, RecursionError, IndexError):
        file = msgspec.json.decode(path.read_bytes(), type=_RunFile)
        if file.source_points is not None and not Source(file.source).file_exists:
            if file.table:
                return file.table.encode()
            points = msgspec.json.decode(file.points[file.source_points], type=SavedPoints)
            content = (
                points.classes,
                file.unprojected or points.values or (points.x, points.y),
                points.labels,
            )
            return hashlib.sha256(msgspec.json.encode(content)).digest()
    return None


def _decode(file: _RunFile) -> SavedRun:
    datasets = [decode_points(raw) for raw in file.points]
    for place, patch in file.patches.items():
        if file.source_points is None:
            raise ValueError("an edit has no table")
        datasets[place] = patch.applied_to(datasets[file.source_points], drawn=datasets[place])
    decoded = [_decode_change(raw, datasets) for raw in file.changes]
    changes, old_states = [change for change, _ in decoded], [state for _, state in decoded]
    network = changes[0].settings.network(changes[0].data)
    for change in changes:
        require(change.settings.network(change.data) == network, "its network changes on the way")

    state, furthest, *checkpoints = (
        _decode_state(msgspec.json.decode(raw, type=_SavedState), network)
        for raw in (file.state, file.furthest, *file.checkpoints)
    )
    start, curves = from_layers(network, file.start), (file.history, file.ghost)
    record = RunRecord(
        start, changes, state, furthest, checkpoints, *curves,
        file.goal, file.paused, file.diverged, file.batch_losses,
        chooses_penalty=file.chosen_l2 == changes[-1].settings.l2, saved_digests=file.plug_ins,
    )  # fmt: skip
    _check_order(record)
    _check_scores(record)
    if file.version == 1 or any(old_states):
        record = format_1.convert(record, old_states, file.version)

    source = _decode_source(file, datasets)
    is_marked = source.own_test is not None
    require(
        is_marked or None not in (c.settings.test_fraction for c in changes), "its split is gone"
    )
    return SavedRun(source, Run.from_record(record), file.trains_through_edits)


def _decode_source(file: _RunFile, datasets: list[Dataset]) -> Source:
    if file.source_points is None:
        require(file.source in (*PRESETS, BLANK.name), "its preset is unknown")
        return Source(file.source)
    points, own_test, unprojected = datasets[file.source_points], None, None
    require(len(file.given_classes) in (0, len(points.classes)), "its classes differ in number")
    if file.own_test is not None:
        own_test = np.zeros(len(points), bool)
        own_test[file.own_test] = True
        require(not own_test.all(), "its split leaves nothing to train on")
    if file.unprojected is not None:
        unprojected = np.array(file.unprojected)
        fits = unprojected.shape == (len(points), len(points.inputs.columns))
        is_sound = fits and points.inputs.projection and np.abs(unprojected).max() <= MAX_MAGNITUDE
        require(bool(is_sound), "its projection does not fit its inputs")
    options = msgspec.convert(file.read_with, ReadOptions)
    if file.version < 4:  # its rows were split at random, and reading them again must do so too
        options = replace(options, group=NONE, time=NONE)
    as_read = tuple(file.given_classes), own_test, unprojected
    return Source(
        file.source, points, options, *as_read, fingerprint=file.fingerprint, account=file.account
    )


def _decode_change(raw: Raw, datasets: list[Dataset]) -> tuple[Change, State | None]:
    c = msgspec.json.decode(raw, type=_SavedChange)
    settings, data = Settings(**parse_options(c.options)), datasets[c.points]
    settings.check_against(data)
    network = settings.network(data)
    typed = tuple(
        TypedWeight(at, math.nan if was is None else was, now) for at, was, now in c.typed
    )
    exist = all(0 <= weight.parameter < network.parameter_count for weight in typed)
    require(exist, "an edited weight is not in the network")
    state = None if c.state is None else _decode_state(c.state, network)
    jump = None if c.jump is None else from_layers(network, c.jump)
    position = Position(c.epoch, c.offset) if state is None else state.position
    return Change(position, settings, data, c.note, typed, c.resets_optimizer, jump), state


def _decode_state(s: _SavedState, network: Network) -> State:
    require(len(s.m) == len(s.v) == network.parameter_count, "the optimizer's state does not fit")
    memory = Memory(s.steps, np.array(s.m), np.array(s.v))
    return State(Position(s.epoch, s.offset), from_layers(network, s.layers), memory)


def _check_order(run: RunRecord) -> None:
    require(run.changes[0].position == Position(0), "its log does not begin at the start")
    for entries in (run.changes, run.checkpoints, [run.state]):
        positions = [*(entry.position for entry in entries), run.furthest.position]
        require(positions == sorted(positions), "its states are out of order")
    for history in (run.history, run.ghost):
        in_order = all(0 <= a.epoch < b.epoch for a, b in pairwise(history))
        require(in_order, "its history is out of order")
    in_order = all(a[0] < b[0] for a, b in pairwise(run.batch_losses))
    require(in_order, "its batch losses are out of order")


def _check_scores(run: RunRecord) -> None:
    lowest = -1e300 if run.changes[0].data.is_regression else 0
    for epoch, loss, score, test_loss, test_score in (*run.history, *run.ghost):
        require(0 <= epoch <= 2**53, "its history has an impossible epoch")
        require(min(loss, test_loss or 0) >= 0, "its history has a negative loss")
        are_possible = all(lowest <= value <= 1 for value in (score, test_score or 0))
        require(are_possible, "its history has an impossible score")
