"""From a file's bytes to its layout, in whichever format they are."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.tables.cells import quoted
from tui_nn.tables.layout import arff, formats, records, workbooks
from tui_nn.tables.layout.text import read_text
from tui_nn.tables.options import ReadOptions, from_list
from tui_nn.tables.table import MAX_MEGABYTES, Layout, Remark
from tui_nn.text import plain

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FOR_TEXT = "separator", "header", "lines"


def read_file(path: Path, options: ReadOptions, trained_on: Sequence[str] = ()) -> Layout:
    """Read a file in any format, whatever its ending. The path `-` is standard input.

    The columns that a flag names, or that a run was `trained_on`, tell the sheet and the header.
    """
    if path == files.STANDARD_INPUT:
        name, content = "stdin", files.read_standard_input(MAX_MEGABYTES)
    else:
        name, content = plain(path.name), files.read_bytes(path, MAX_MEGABYTES)
    chosen = [options.label, options.x, options.second_input, *from_list(options.inputs or "")]
    wanted = [choice for choice in chosen if choice and not choice.strip().isdecimal()]
    layout = read_bytes(name, formats.unpacked(name, content), options, wanted or trained_on)
    return replace(layout, fingerprint=files.Fingerprint.of(content))


def read_bytes(
    name: str, content: bytes, options: ReadOptions, wanted: Sequence[str] = ()
) -> Layout:
    formats.refuse_others(name, content)
    if content.startswith(workbooks.SIGNATURES):
        options.refuse(f"{name} is a workbook", "encoding", "separator")
        return workbooks.read_workbook(name, content, options, wanted)
    if options.sheet is not None:
        raise UserError(f"{name} is not a workbook, so it has no sheets; leave out --sheet.")
    if records.is_parquet(content):
        options.refuse(f"{name} is Parquet", "encoding", *_FOR_TEXT)
        return records.read_parquet(name, content)

    text, remarks = _decode(name, content, options.encoding)
    if records.is_json(name, text):
        options.refuse(f"{name} is JSON", *_FOR_TEXT)
        layout = records.read_json(name, text, wanted)
    elif arff.is_arff(text):
        options.refuse(f"{name} is ARFF", *_FOR_TEXT)
        layout = arff.read_arff(name, text)
    else:
        layout = read_text(name, text, options, wanted)
    return layout.remarking(*remarks)


def _decode(name: str, content: bytes, encoding: str | None) -> tuple[str, list[Remark]]:
    """Return the text, and a remark if the encoding may be the wrong one."""
    if encoding is not None:
        return _decode_as(name, content, encoding), []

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
        words = "Read it as Windows-1252"
        return text, [Remark(words, words, "--encoding chooses another")]
    return text, []


def _decode_as(name: str, content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
        text.encode()  # an encoding such as UTF-7 can give half of a character
    except UnicodeError:
        raise UserError(f"{name} is not {quoted(encoding)} text; try another --encoding.") from None
    except (LookupError, ValueError):
        raise UserError(
            f"There is no encoding called {quoted(encoding)}; try one such as cp1251 or shift-jis."
        ) from None
    return text
