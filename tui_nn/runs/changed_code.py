"""A saved run holds the names and digests of its plug-ins, whose code may since have changed."""

import ast
import hashlib
import math
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from tui_nn.plugins.catalogue import CATALOGUES, file_of
from tui_nn.plugins.faults import PluginError
from tui_nn.plugins.loading import LOADED, record_name
from tui_nn.runs.jobs import Segment, train
from tui_nn.runs.run import Run
from tui_nn.text import listing
from tui_nn.training.cross_validation import estimated_work
from tui_nn.training.metrics import Metrics
from tui_nn.training.state import Position, State

_TRIAL_EPOCHS, _TRIAL_WORK = 3, 500_000_000


def digests_of(run: Run) -> dict[str, str]:
    """Return a digest for each plug-in that the run has used, as its code was then."""
    names = dict.fromkeys(name for change in run.changes for name in change.settings.plug_ins)
    return {name: run.saved_digests.get(name) or digest(name) for name in names}


def changed_plug_ins(run: Run) -> list[str]:
    """Name those whose code differs, or else those that no longer give the saved curve."""
    edited = [name for name, saved in digests_of(run).items() if digest(name) not in (saved, "")]
    return edited or _failing_a_replay(run)


def plugin_warning(run: Run) -> str:
    if not (names := changed_plug_ins(run)):
        return ""
    subject = f"The {listing(names, 'and')} {'has' if len(names) == 1 else 'have'}"
    return (
        f"{subject} changed since this run was saved, so its curve may no longer agree with its "
        "code; train it again from the start."
    )


def _failing_a_replay(run: Run) -> list[str]:
    """This finds a change in what a plug-in imports, and serves for runs with no digests."""
    first, history = run.changes[0], run.history
    activation = [name for name in first.settings.plug_ins if name.endswith(" activation")]
    optimizer = [name for name in first.settings.plug_ins if name.endswith(" optimizer")]

    def differs(segment: Segment, saved: list[Metrics]) -> bool:
        if not (saved and Position(saved[-1].epoch) == segment.stop):
            return False
        with suppress(PluginError):  # training will say what is wrong
            now = train(run.change_at(segment.state.position).data, segment).metrics
            return not (now and math.isclose(now.loss, saved[-1].loss, rel_tol=1e-6))
        return False

    here = Segment(run.settings, run.state, run.state.position, charted=False)
    if activation and differs(here, history.at([], run.epoch)):
        return activation
    stop = min([Position(_TRIAL_EPOCHS), run.furthest.position])
    is_unchanged = all(change.position > stop for change in run.changes[1:])
    is_cheap = estimated_work(first.settings, first.data, stop.epoch) < _TRIAL_WORK
    has_own_engine = any(name.endswith(" engine") for name in first.settings.plug_ins)
    if not (optimizer and is_unchanged and is_cheap) or has_own_engine:
        return []
    start = first.applied_to(State.start(run.start))
    segment = Segment(replace(first.settings, engine="numpy"), start, stop, charted=False)
    return optimizer if differs(segment, history.at([], stop.epoch)) else []


def digest(plug_in: str) -> str:
    """Take a name such as "silu activation". Return nothing if its code cannot be found."""
    name, _, noun = plug_in.rpartition(" ")
    path, point = CATALOGUES[noun].files.get(name), CATALOGUES[noun].installed.get(name.lower())
    with suppress(OSError, SyntaxError, ValueError):
        if loaded := next((file for file in LOADED if file.path == path), None):
            return _digest(loaded.code, name)
        if point is not None:
            return _digest(Path(file_of(point)).read_bytes(), record_name(point.attr or ""))
    return ""


@cache
def _digest(code: bytes, name: str) -> str:
    """Comments and layout do not count, nor do the definitions that this record never uses."""
    statements = ast.parse(code).body
    needed = {n for statement in statements for n in _defined(statement) if record_name(n) == name}
    used: list[ast.stmt] = []
    while used != (found := [s for s in statements if not _defined(s) or _defined(s) & needed]):
        used = found
        needed |= {n.id for s in used for n in ast.walk(s) if isinstance(n, ast.Name)}
    kept = [s for s in used if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    return hashlib.sha256("\n".join(map(ast.unparse, kept)).encode()).hexdigest()[:16]


def _defined(statement: ast.stmt) -> set[str]:
    """Return the names that this defines, if that is all that it does."""
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
        case ast.Import(aliases) | ast.ImportFrom(_, aliases) if aliases[0].name != "*":
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
    return set()
