"""The table of what a model can be exported as, by the file's ending."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tui_nn import checksums, files
from tui_nn.draw.svg import plane_svg
from tui_nn.errors import UserError
from tui_nn.runs.run import Run
from tui_nn.settings.sources import Source
from tui_nn.store.overwriting import check_target
from tui_nn.store.python_export import python_source
from tui_nn.store.torch_export import torch_source
from tui_nn.store.torch_replay import Replay
from tui_nn.tables.writing import points_csv
from tui_nn.text import listing


class Export(NamedTuple):
    """One kind of export: a few words on what it holds, and the function that makes it."""

    holds: str
    make: Callable[[Run], bytes]
    note: Callable[[Run], str] = lambda run: ""  # what the user should know of the result


def _onnx(run: Run) -> bytes:
    from tui_nn.store.onnx_export import onnx_bytes  # it needs an extra

    return onnx_bytes(run.model)


EXPORTS = {
    ".svg": Export("a picture", lambda run: checksums.filled_in(plane_svg(run.model))),
    ".csv": Export("the points", lambda run: points_csv(run.data).encode()),
    ".py": Export("predict()", lambda run: checksums.filled_in(python_source(run.model))),
    ".onnx": Export("a model", _onnx),
}
MARKED_POINTS = Export("the points", lambda run: points_csv(run.data, mark_test=True).encode())
TORCH_SCRIPT = Export(
    "a training script",
    lambda run: checksums.filled_in(torch_source(run)),
    note=lambda run: Replay(run).summary,
)


def export_for(path: Path, torch: bool = False, mark_test: bool = False) -> Export:
    ending = path.suffix.lower()
    if torch and ending != ".py":
        raise UserError(f"A PyTorch script is Python; end {path.name} in .py.")
    if torch and path.stem == "torch":
        raise UserError("A script called torch.py would import itself; choose another name.")
    if mark_test and ending != ".csv":
        raise UserError(f"Test points are marked only in CSV; end {path.name} in .csv.")
    if ending not in EXPORTS:
        raise UserError(f"Cannot tell what to export to {path.name}; end it in {listing(EXPORTS)}.")
    if ending == ".onnx" and not find_spec("onnx"):
        raise UserError("ONNX needs an extra; get it with pip install 'tui-nn[onnx]'.")
    if torch:
        return TORCH_SCRIPT
    return MARKED_POINTS if mark_test else EXPORTS[ending]


def export(
    source: Source,
    run: Run,
    path: Path,
    force: bool,
    override: str = "--force",
    *,
    torch: bool = False,
    mark_test: bool = False,
) -> str:
    """Write the file, and return a sentence about it if there is something to know."""
    kind = export_for(path, torch, mark_test)
    source.protect(path)
    check_target(path, force, override=override)
    files.write_atomically(path, kind.make(run))
    return kind.note(run)
