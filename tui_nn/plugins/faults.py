"""Whatever goes wrong in a plug-in's code becomes one sentence, with its file and line."""

import sys
import threading
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path
from traceback import walk_tb

from tui_nn.errors import UserError


class PluginError(UserError):
    """Code from a plug-in could not be loaded, or failed at its work."""


class EngineError(PluginError):
    """An engine could not be loaded, or failed at its work. Another can stand in for it."""


def prints_diverted() -> AbstractContextManager[object]:
    """Keep stdout for results. Only the app has other threads, and it drops all prints anyway."""
    is_main = threading.current_thread() is threading.main_thread()
    return redirect_stdout(sys.stderr) if is_main else nullcontext()


def place(file: str, function: object = None, error: BaseException | None = None) -> str:
    """Name the file's line that raised the error, or else the line where the function begins."""
    code = getattr(function, "__code__", None)
    lines = [code.co_firstlineno] if code and code.co_filename == file else []
    if error is not None:
        lines += [
            n for frame, n in walk_tb(error.__traceback__) if frame.f_code.co_filename == file
        ]
    if isinstance(error, SyntaxError) and error.filename == file and error.lineno:
        lines.append(error.lineno)
    return f"{Path(file).name}, line {lines[-1]}" if lines else Path(file).name


def cause(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return " ".join(f"{type(error).__name__}: {text}".split()).rstrip(".:")[:200]
