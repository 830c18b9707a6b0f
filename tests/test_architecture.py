"""Rules of the design that import-linter cannot hold."""

import ast

from tests.support.helpers import ROOT, app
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
