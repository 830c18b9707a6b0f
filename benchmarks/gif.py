"""The demo as a GIF: its size, the time that it takes, and the memory of a longer one."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageSequence

from benchmarks.common import report
from tests.support.helpers import ROOT
from tests.support.pty_terminal import TUI_NN

MEDIA = ROOT / "docs/media"
REPEATS = 5


def record(source: Path, target: Path) -> tuple[float, float]:
    """Return the seconds and the megabytes of memory that the command took."""
    started = time.monotonic()
    command = [*TUI_NN, "record", str(source), "-o", str(target)]
    process = subprocess.Popen(command, cwd=target.parent, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.monotonic() - started, usage.ru_maxrss / 1000


def length(path: Path) -> float:
    with Image.open(path) as gif:
        return sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) / 1000


def write_repeated(source: Path, target: Path) -> None:
    header, *lines = source.read_text().splitlines()
    events = [json.loads(line) for line in lines]
    with target.open("w") as file:
        print(header, file=file)
        for turn in range(REPEATS):
            for seconds, *rest in events:
                print(json.dumps([turn * events[-1][0] + seconds, *rest]), file=file)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        gif, long_cast = Path(folder, "demo.gif"), Path(folder, "long.cast")
        for name in ("demo.tape", "demo.cast"):
            seconds, memory = record(MEDIA / name, gif)
            size, share = gif.stat().st_size / 1e6, seconds / length(gif)
            report(f"{name} as a GIF, size", f"{size:.2f} MB", "under 2 MB", size < 2)
            figure = f"{seconds:.1f} s, {share:.2f} of its length"
            report(f"{name} as a GIF, time", figure, "under 1", share < 1)
        write_repeated(MEDIA / "demo.cast", long_cast)
        _, more = record(long_cast, gif)
        figure = f"{more:.0f} MB, against {memory:.0f} MB"
        report(f"a cast {REPEATS} times as long, memory", figure, "within 10%", more < 1.1 * memory)


if __name__ == "__main__":
    main()
