"""From a file's bytes to a table, in whichever format they are."""

from dataclasses import replace
from pathlib import Path

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.tables import workbooks
from tui_nn.tables.decoding import decode
from tui_nn.tables.gaps import Markers
from tui_nn.tables.limits import MAX_MEGABYTES
from tui_nn.tables.options import ReadOptions
from tui_nn.tables.table import Table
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
