"""The command that repeats a run on someone else's machine, and whatever it cannot repeat."""

import shlex
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from tui_nn.runs.changed_code import changed_plug_ins
from tui_nn.runs.own_work import OwnWork
from tui_nn.runs.run import Run
from tui_nn.settings.presets import PRESETS
from tui_nn.settings.sources import Source
from tui_nn.text import listing


def repeating_command(source: Source, run: Run) -> str:
    """Train as far as the run has come. Files go by name alone, so no folder is given away."""
    _, data, *flags = shlex.split(source.command_line(replace(run.settings, epochs=run.epoch)))
    if source.points is not None:
        data = Path(data).name
        data = f"./{data}" if data.lower() in PRESETS or data.startswith("-") else data
    flags = [
        Path(word).name if before in ("--plugin", "--init") else word
        for before, word in pairwise(["", *flags])
    ]
    return shlex.join(["tui-nn", "train", data, *flags])


def shortfalls(source: Source, run: Run) -> list[str]:
    """List the reasons why that command may end elsewhere than the run did."""
    now = run.state.position
    changes, reasons = [change for change in run.changes if change.position <= now], []
    if work := OwnWork.of(source, changes):
        reasons.append(f"it leaves out the {work}")
    if len(changes) > 1:
        reasons.append(
            f"the run was changed on the way, first at epoch {changes[1].position.epoch}"
        )
    if now.offset:
        reasons.append("the run stopped part of the way through an epoch")
    if source.points is not None and not source.file_is_unchanged:
        reasons.append("no file holds the rows as they were read")
    if changed := changed_plug_ins(run):
        reasons.append(f"the code of the {listing(changed, 'and')} has changed")
    return reasons
