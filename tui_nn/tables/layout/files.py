"""From a file's bytes to its layout: unpacking it, knowing its format, and reading that."""

import gzip
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tui_nn import files
from tui_nn.errors import UserError
from tui_nn.tables.cells import quoted
from tui_nn.tables.layout import arff, workbooks
from tui_nn.tables.layout.frames import is_json, is_parquet, read_json, read_parquet
from tui_nn.tables.layout.text import read_text
from tui_nn.tables.options import ReadOptions, from_list
from tui_nn.tables.table import MAX_MEGABYTES, Layout, Remark
from tui_nn.text import plain, some_of

_LIMIT = MAX_MEGABYTES * 1_000_000
_PARTS_OF_A_WORKBOOK = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_BESIDE_A_TABLE = re.compile(
    r"(^|/)(\.|__MACOSX/|(readme|licen[cs]e)(?!.*\.[ct]sv$))|\.names$|/$", re.IGNORECASE
)

_OTHER_TABLES = {
    "an SPSS file": rb"\$FL[23]",
    "a Stata file": rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\x00",
    "a SAS file": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "an R data file": rb"RD[AX][23]\n|X\n\x00\x00\x00",
    "a MATLAB file": rb"MATLAB \d",
    "an HDF5 file": rb"\x89HDF",
    "a NetCDF file": rb"CDF[\x01\x02\x05]",
    "an SQLite database": rb"SQLite format 3",
    "an Arrow or Feather file": rb"ARROW1|FEA1",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC[\x00-\x09\x11]",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a PDF": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "HTML or XML": rb"(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)\b",
    "in the LIBSVM format": rb"[-+]?[\d.]+( +(\d+|qid):[-+]?[\d.]+(e[-+]?\d+)?){2,} *\r?\n",
}
_OTHER_ARCHIVES = {
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7-Zip": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "tar": rb"(?s:.{257})ustar[\x00 ]",
    "gzip a second time": rb"\x1f\x8b",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FOR_TEXT = "separator", "header", "lines"


def unpacked(name: str, content: bytes) -> bytes:
    """Return what a gzip file or a zip of one table holds, and any other content as it is."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_LIMIT + 1)
        elif content.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            if _PARTS_OF_A_WORKBOOK.isdisjoint(archive.namelist()):
                content = archive.open(_only_table(name, archive.namelist())).read(_LIMIT + 1)
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile):
        raise UserError(
            f"{name} is an archive or a workbook that is damaged or has a password; "
            "save the table in it as CSV."
        ) from None
    if len(content) > _LIMIT:
        raise UserError(f"{name} unpacks to over the limit of {MAX_MEGABYTES} MB; use a sample.")
    return content


def _only_table(name: str, members: list[str]) -> str:
    if "[Content_Types].xml" in members:
        raise UserError(f"{name} is an Office document, but no workbook; save its table as CSV.")
    tables = [member for member in members if not _BESIDE_A_TABLE.search(member)]
    if len(tables) != 1:
        held = some_of([PurePosixPath(table).name for table in tables] or ["no table"], 4)
        raise UserError(f"{name} is a zip that holds {held}; unpack it, and open one table.")
    return tables[0]


def refuse_others(name: str, content: bytes) -> None:
    for what, signature in _OTHER_TABLES.items():
        if re.match(signature, content):
            raise UserError(f"{name} is {what}, which is not read; save its table as CSV.")
    for what, signature in _OTHER_ARCHIVES.items():
        if re.match(signature, content):
            raise UserError(f"{name} is packed with {what}, which is not read; unpack it first.")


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
    layout = read_bytes(name, unpacked(name, content), options, wanted or trained_on)
    return replace(layout, fingerprint=files.Fingerprint.of(content))


def read_bytes(
    name: str, content: bytes, options: ReadOptions, wanted: Sequence[str] = ()
) -> Layout:
    refuse_others(name, content)
    if content.startswith(workbooks.SIGNATURES):
        options.refuse(f"{name} is a workbook", "encoding", "separator")
        return workbooks.read_workbook(name, content, options, wanted)
    if options.sheet is not None:
        raise UserError(f"{name} is not a workbook, so it has no sheets; leave out --sheet.")
    if is_parquet(content):
        options.refuse(f"{name} is Parquet", "encoding", *_FOR_TEXT)
        return read_parquet(name, content)

    text, remarks = _decode(name, content, options.encoding)
    if is_json(name, text):
        options.refuse(f"{name} is JSON", *_FOR_TEXT)
        layout = read_json(name, text, wanted)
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
