"""A file may be replaced without asking only if it can be made again."""

from pathlib import Path

from tui_nn import checksums, files
from tui_nn.errors import UserError
from tui_nn.runs import run_file
from tui_nn.runs.own_work import OwnWork
from tui_nn.runs.run_file import SavedRun


def check_target(
    path: Path, force: bool, saving: SavedRun | None = None, override: str = "--force"
) -> None:
    """Refuse a target before the work is done. `saving` is any run that will take its place."""
    files.check_writable(path)
    if not force and (reason := reason_to_keep(path, saving)):
        raise UserError(f"{path} {reason}; choose another name, or replace it with {override}.")


def reason_to_keep(path: Path, saving: SavedRun | None) -> str:
    """Say why this file should not be replaced, or return "" if nothing would be lost."""
    with files.checked_access("write", path):
        if not path.exists():
            return ""
        if files.is_read_only(path):
            return "is read-only"
        if not path.stat().st_size or checksums.is_intact(path):
            return ""
    if not run_file.is_signed(path):
        return "already exists, and may hold work of yours"
    if run_file.lacks_plug_in(path):
        return "is a saved run that needs a plug-in"
    try:
        source, run, _ = run_file.load(path)
    except UserError:
        return "is a saved run that this tui-nn cannot read"
    work = OwnWork.of(source, run.changes)
    if not (OwnWork.of(saving.source, saving.run.changes) if saving else OwnWork()).includes(work):
        return f"holds {work} that would be lost"
    if source.points is None or source.file_is_unchanged:
        return ""
    is_newer_file = saving and source.file_exists and saving.source.name == source.name
    if is_newer_file or (saving and saving.source.has_points_of(source)):
        return ""
    return "may be the only copy of its points, since no file that they came from still has them"
