"""Rules of the design that import-linter cannot hold."""

import ast
import sys
from collections import Counter

import pytest

from tests.support.helpers import ROOT, app
from tui_nn.app.context import Context
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import LOSSES
from tui_nn.nn.optimizers import OPTIMIZERS

SOURCE_FILES = list((ROOT / "tui_nn").rglob("*.py"))


def test_only_a_run_and_a_board_assign_to_their_own_state():
    with app() as ui:
        guarded = {name for name in (*vars(ui.run), *vars(ui.board)) if not name.startswith("_")}
    assignments = [
        f"{path.name}:{node.lineno}"
        for path in SOURCE_FILES
        if path.name not in ("run.py", "jobs.py")  # a job's Progress has a state of its own
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr in guarded and ast.unparse(node.value) != "self"
    ]
    assert assignments == []


def test_nothing_else_compares_the_names_of_the_records():
    names = {*ACTIVATIONS, *LOSSES, *OPTIMIZERS}
    comparisons = [
        f"{path.name}:{node.lineno}"
        for path in SOURCE_FILES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare)
        if any(getattr(part, "value", None) in names for part in ast.walk(node))
    ]
    assert comparisons == []


@pytest.mark.parametrize("data", ["moons", "wave", "wine"])
def test_drawing_a_view_reads_the_snapshot_and_not_the_live_run(data, monkeypatch):
    """Commands, and the panels of the app itself, may ask for the run. No view's drawing does."""
    reaches, find = set(), Context.__getattribute__

    def spy(context, name):
        if name in ("run", "board", "session") and find(context, "_frozen") is not None:
            caller = sys._getframe(1)
            if not caller.f_globals["__name__"].startswith("tui_nn.app."):
                reaches.add(caller.f_code.co_qualname)
        return find(context, name)

    monkeypatch.setattr(Context, "__getattribute__", spy)
    with app(data, "--paused", size=(120, 40)) as ui:
        ui.press(".", "right", "tab", "down", "escape", "I", "escape")
        for key in (entry.key for entry in ui.context.other_views):
            ui.press(key, "enter", "right", *["tab"] * 4, "2", "3", "i", "M", *["escape"] * 4)
    assert reaches == set()


def test_a_users_path_is_asked_about_through_files():
    """From Python 3.14, these answer False where they should say why the path cannot be read."""
    asks = [
        f"{path.name}:{node.lineno}"
        for path in SOURCE_FILES
        if path.name not in ("generators.py", "confinement.py")  # whose paths are the app's own
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and not node.args
        if getattr(node.func, "attr", "") in ("exists", "is_file", "is_dir")
    ]
    assert asks == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text()) for path in SOURCE_FILES)
    classes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    counts = Counter(node.name.lstrip("_") for node in classes)
    assert [name for name, count in counts.items() if count > 1] == []
