"""From a file's bytes to a table, in whichever format they are."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.tables import workbooks
from tui_nn.tables.gaps import Markers
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.spellings import quoted
from tui_nn.tables.table import MAX_MEGABYTES, Table
from tui_nn.tables.text_tables import parse_table
from tui_nn.text import plain


def read_table(path: Path, options: ReadOptions | None = None) -> Table:
    """Read a workbook or a text file, whatever its ending. The path `-` is standard input."""
    options = options or ReadOptions()
    if path == files.STANDARD_INPUT:
        name, content = "stdin", files.read_standard_input(MAX_MEGABYTES)
    else:
        name, content = plain(path.name), files.read_bytes(path, MAX_MEGABYTES)
    markers = Markers.parse(options.missing)
    fingerprint = files.Fingerprint.of(content)

    if content.startswith(workbooks.SIGNATURES):
        if options.encoding is not None:
            raise UserError(f"{name} is a workbook, which needs no --encoding; leave it out.")
        return replace(
            workbooks.read_workbook(name, content, options.sheet, markers), fingerprint=fingerprint
        )
    if options.sheet is not None:
        raise UserError(f"{name} is not a workbook, so it has no sheets; leave out --sheet.")
    text, notes = decode(name, content, options.encoding)
    del content  # each copy of a large file is let go before its cells are made
    return replace(parse_table(name, text, markers), notes=notes, fingerprint=fingerprint)


_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """Return the text, and a note if the encoding may be the wrong one."""
    if encoding is not None:
        return _decode_as(name, content, encoding), ()

    from bs4 import UnicodeDammit  # slow to import, and only people's own files need it

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns about an empty file
    # A byte-order mark comes first. Latin-1 accepts any bytes, so the library never goes on to
    # guess, and to reach it means that no other encoding fits.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = decoded.unicode_markup or ""
    start = text[:2000]
    if decoded.original_encoding == "latin-1" or len(_CONTROL.findall(start)) > 2 + len(start) / 20:
        raise UserError(
            f"{name} is not a text file in UTF-8 or Windows-1252; "
            "save it as CSV in UTF-8, or name its encoding with --encoding."
        )
    if decoded.original_encoding == "windows-1252":
        return text, ("read as Windows-1252 (--encoding chooses another)",)
    return text, ()


def _decode_as(name: str, content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise UserError(f"{name} is not {quoted(encoding)} text; try another --encoding.") from None
    except (LookupError, ValueError):
        raise UserError(
            f"There is no encoding called {quoted(encoding)}; try one such as cp1251 or shift-jis."
        ) from None
