"""A small lesson, and learners who take it."""

import csv
import io
from pathlib import Path

from tests.support.helpers import app
from tui_nn.app.state_folder import Preferences, state_folder
from tui_nn.features.lessons.reading import load_lesson
from tui_nn.features.lessons.record import step_outline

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


def key_for(words):
    """The digit that chooses this answer of LESSON, once the answers are shuffled."""
    for step in map(step_outline, load_lesson("my.toml").steps):
        if words in step.answers:
            return str(step.order.index(step.answers.index(words) + 1) + 1)
    return None


def act(ui, actions):
    """Each action is a key, or an answer to choose and confirm."""
    for action in actions.split():
        ui.press(*([key_for(action), "enter"] if len(action) > 1 else [action]))


def learner(*flags, lesson="my.toml"):
    return app(
        "lesson", lesson, *flags, preferences=Preferences(state_folder() / "preferences.json")
    )


def take(name, actions, *flags, lesson="my.toml"):
    with learner("--hand-in", "box", "--name", name, *flags, lesson=lesson) as ui:
        act(ui, actions)


def rows(tui_nn):
    code, output, _ = tui_nn("class", "box", "--csv")
    assert code == 0 and output.startswith("name,")
    return list(csv.DictReader(io.StringIO(output)))


def steps(row):
    return [row[f"step {number}"] for number in range(1, int(row["steps"]) + 1)]
