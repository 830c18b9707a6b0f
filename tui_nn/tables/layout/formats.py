"""Unpacking gzip and zip, and knowing by their first bytes the formats that are not read."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath

from tui_nn.errors import UserError
from tui_nn.tables.table import MAX_MEGABYTES
from tui_nn.text import some_of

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
