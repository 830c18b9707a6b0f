"""A digest of a plug-in's code is saved with a run, so that an edit is noticed on reopening."""

import ast
import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from tui_nn.plugins.catalogue import CATALOGUES, file_of
from tui_nn.plugins.loading import LOADED, record_name


def digest(plug_in: str) -> str:
    """Take a name such as "silu activation". Return nothing if its code cannot be found."""
    name, _, noun = plug_in.rpartition(" ")
    path, point = CATALOGUES[noun].files.get(name), CATALOGUES[noun].installed.get(name.lower())
    with suppress(OSError, SyntaxError, ValueError):
        if loaded := next((file for file in LOADED if file.path == path), None):
            return _digest(loaded.code, name)
        if point is not None:
            return _digest(Path(file_of(point)).read_bytes(), record_name(point.attr or ""))
    return ""


@cache
def _digest(code: bytes, name: str) -> str:
    """Comments and layout do not count, nor do the definitions that this record never uses."""
    statements = ast.parse(code).body
    needed = {n for statement in statements for n in _defined(statement) if record_name(n) == name}
    used: list[ast.stmt] = []
    while used != (found := [s for s in statements if not _defined(s) or _defined(s) & needed]):
        used = found
        needed |= {n.id for s in used for n in ast.walk(s) if isinstance(n, ast.Name)}
    kept = [s for s in used if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    return hashlib.sha256("\n".join(map(ast.unparse, kept)).encode()).hexdigest()[:16]


def _defined(statement: ast.stmt) -> set[str]:
    """Return the names that this defines, if that is all that it does."""
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
        case ast.Import(aliases) | ast.ImportFrom(_, aliases) if aliases[0].name != "*":
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
    return set()
