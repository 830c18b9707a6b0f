"""A small lesson, and learners who take it."""

import csv
import io
from pathlib import Path

from tests.support.helpers import app
from tui_nn.app.state_folder import Preferences, state_folder

LESSON = """title = "Colours"
[[step]]
data = "xor"
text = "Look up.\\n\\nWhat colour is the sky?"
answer = [{ text = "Green", why = "No." }, { text = "Blue", why = "Yes.", right = true }]
[[step]]
text = "Train."
goal = { epoch = 1 }
[[step]]
text = "And grass?"
answer = [{ text = "Verdant", why = "Yes.", right = true }, { text = "Red", why = "No." }]
"""


def set_up(text=LESSON, path="my.toml"):
    Path("box").mkdir(exist_ok=True)
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def learner(*flags, lesson="my.toml"):
    return app(
        "lesson", lesson, *flags, preferences=Preferences(state_folder() / "preferences.json")
    )


def take(name, keys, *flags, lesson="my.toml"):
    with learner("--hand-in", "box", "--name", name, *flags, lesson=lesson) as ui:
        ui.press(*keys)


def rows(tui_nn):
    code, output, _ = tui_nn("class", "box", "--csv")
    assert code == 0 and output.startswith("name,")
    return list(csv.DictReader(io.StringIO(output)))


def steps(row):
    return [row[f"step {number}"] for number in range(1, int(row["steps"]) + 1)]
