"""Remake the manual's pictures from their tapes: `python docs/remake.py`.

It needs the extras `gif` and `torch`, and scikit-learn.
"""

import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tui_nn import cli
from tui_nn.draw.svg import screen_svg
from tui_nn.draw.theme import Theme
from tui_nn.features.classroom.screen import ClassScreen
from tui_nn.features.lessons.hand_in import Collector

DOCS = Path(__file__).resolve().parent
MEDIA = DOCS / "media"
GUESSES = [10, 10, 10, 10, 15, 15, 15, 18, 20, 20, 20, 20, 20, 20]  # of a made-up class


def record(tape: Path, folder: Path, *outputs: Path) -> None:
    named = [word for output in outputs or ["unused.cast"] for word in ("-o", str(output))]
    with chdir(folder):
        if cli.run(["record", str(tape), *named]) != 0:
            raise SystemExit(f"{tape.name} did not play.")


def picture_the_class(folder: Path) -> None:
    """A tape cannot open the class screen, but tapes can be its learners."""
    (folder / "answers").mkdir()
    for number, guess in enumerate(GUESSES, 1):
        tape = folder / "learner.tape"
        run = f"Run lesson xor --hand-in answers --name learner-{number}"
        tape.write_text(f'{run}\nType "g{guess}"\nEnter\nType "{"g" * (number % 3)}"\n')
        record(tape, folder)
    screen = ClassScreen("answers", Theme(), leave=lambda: None)
    screen.update(Collector(folder / "answers").collect())
    (folder / "class.svg").write_text(screen_svg(screen.draw().rows))


def take_pictures(folder: Path) -> None:
    """Play the tapes among a copy of the examples, as a reader of the guide would."""
    shutil.copytree(DOCS / "examples", folder, dirs_exist_ok=True)
    for name, script in ("moons", "with_pytorch.py"), ("digits", "with_pictures.py"):
        (folder / name).mkdir()  # for the script's log
        subprocess.run(
            [sys.executable, folder / script], cwd=folder / name, check=True, capture_output=True
        )
    for tape in sorted([*MEDIA.glob("tapes/*.tape"), *folder.glob("*.tape")]):
        record(tape, folder)
    picture_the_class(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        take_pictures(Path(scratch))
        for picture in Path(scratch).glob("*.svg"):
            shutil.copy(picture, MEDIA)
    for name in "demo.cast", "demo.gif":  # apart, as each has its own colours and frame rate
        record(MEDIA / "demo.tape", MEDIA, MEDIA / name)
