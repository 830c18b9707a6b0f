"""The table of what a model can be exported as, by the file's ending."""

import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from tui_nn import checksums, files
from tui_nn.errors import UserError
from tui_nn.features.exports.pictures import curve_svg, plane_svg
from tui_nn.features.exports.python_script import python_source
from tui_nn.features.exports.report_page import report_html, shortfalls
from tui_nn.features.exports.torch_rerun import Rerun
from tui_nn.features.exports.torch_script import torch_source
from tui_nn.runs.own_work import check_target
from tui_nn.runs.run import Run
from tui_nn.settings.sources import Source
from tui_nn.tables.writing import checked_points_csv
from tui_nn.text import listing

# PyTorch imports these as it starts, and a script of the same name would be found first.
_IMPORTED_BY_TORCH = {
    "torch", "torchgen", "functorch", "numpy", "sympy", "mpmath", "networkx", "jinja2", "fsspec",
    "filelock", "typing_extensions", "setuptools", "markupsafe", "optree", "triton", "tqdm", "dill",
}  # fmt: skip
Exported = tuple[bytes, str]  # a file's content, and what the user should know of it


def _onnx(run: Run, float64: bool = False) -> Exported:
    from tui_nn.features.exports.onnx_model import onnx_file  # it needs an extra

    return onnx_file(run.model, float64)


def _points(run: Run, mark_test: bool) -> Exported:
    text, note = checked_points_csv(run.data, mark_test)
    return text.encode(), note


def _picture(run: Run, curve: bool) -> Exported:
    return checksums.filled_in(curve_svg(run) if curve else plane_svg(run.model)), ""


def _script(source: Source, run: Run) -> Exported:
    return checksums.filled_in(python_source(run.model, source.options.missing)), ""


def _torch_script(run: Run) -> Exported:
    rerun = Rerun(run)
    return checksums.filled_in(torch_source(rerun)), rerun.summary


def _page(source: Source, run: Run) -> Exported:
    reasons = shortfalls(source, run)
    note = f"The page's command will not repeat the run: {reasons[0]}." if reasons else ""
    return checksums.filled_in(report_html(source, run)), note


HOLDS = {
    ".html": "report",
    ".svg": "picture",
    ".csv": "points",
    ".py": "predict()",
    ".onnx": "model",
}


def export_for(
    source: Source,
    path: Path,
    torch: bool = False,
    mark_test: bool = False,
    float64: bool = False,
    curve: bool = False,
) -> Callable[[Run], Exported]:
    ending = path.suffix.lower()
    if torch and ending != ".py":
        raise UserError(f"A PyTorch script is Python; end {path.name} in .py.")
    if mark_test and ending != ".csv":
        raise UserError(f"Test points are marked only in CSV; end {path.name} in .csv.")
    if float64 and ending != ".onnx":
        raise UserError(f"Only ONNX has a choice of float64; end {path.name} in .onnx.")
    if curve and ending != ".svg":
        raise UserError(f"The curve is a picture; end {path.name} in .svg.")
    if ending not in HOLDS:
        raise UserError(f"Cannot tell what to export to {path.name}; end it in {listing(HOLDS)}.")
    taken = sys.stdlib_module_names | (_IMPORTED_BY_TORCH if torch else set())
    if ending == ".py" and path.stem in taken:
        raise UserError(
            f"A script called {path.name} would be imported in place of the module {path.stem}; "
            "choose another name."
        )
    if ending == ".onnx" and not find_spec("onnx"):
        raise UserError("ONNX needs an extra; get it with pip install 'tui-nn[onnx]'.")
    makers: dict[str, Callable[[Run], Exported]] = {
        ".html": partial(_page, source),
        ".svg": partial(_picture, curve=curve),
        ".csv": partial(_points, mark_test=mark_test),
        ".py": partial(_script, source),
        ".onnx": partial(_onnx, float64=float64),
    }
    return _torch_script if torch else makers[ending]


def write(make: Callable[[Run], Exported], run: Run, path: Path) -> str:
    """Write the file, and return a sentence about it if there is something to know."""
    content, note = make(run)
    files.write_atomically(path, content)
    return note


def export(
    source: Source, run: Run, path: Path, force: bool, override: str = "--force", **kind: bool
) -> str:
    make = export_for(source, path, **kind)
    source.protect(path)
    check_target(path, force, override=override)
    return write(make, run, path)
