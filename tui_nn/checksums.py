"""Exports, GIFs and what tapes make carry a checksum, which shows that nobody has changed them.

Such a file can be made again, and so may be replaced without asking.
"""

import hashlib
import re
import zlib
from pathlib import Path
from typing import BinaryIO

from tui_nn import files

BLANK = "tui-nn checksum 0000000000000000"  # a file's maker puts this in, near the top
_CHECKSUM = re.compile(rb"tui-nn checksum [0-9a-f]{16}")
_PNG_CHUNK = re.compile(b"tEXtComment\0" + _CHECKSUM.pattern)


def filled_in(text: str) -> bytes:
    return _with_checksum(text.encode())


def filled_in_bytes(content: bytes) -> bytes:
    return _with_checksum(content)


def filled_in_png(content: bytes) -> bytes:
    return _with_crc(_with_checksum(content))


def fill_in(file: BinaryIO) -> None:
    """Fill in the checksum of a file that may be too large to hold in memory."""
    file.seek(0)
    digest = hashlib.sha256(head := file.read(1000))
    while block := file.read(1 << 16):
        digest.update(block)
    file.seek(head.index(BLANK.encode()))
    file.write(f"tui-nn checksum {digest.hexdigest()[:16]}".encode())


def is_intact(path: Path) -> bool:
    with files.checked_access("read", path), path.open("rb") as file:
        if not _CHECKSUM.search(head := file.read(1000)):
            return False
        content = head + file.read()
    blank = _with_crc(_CHECKSUM.sub(BLANK.encode(), content, count=1))
    return content == _with_crc(_with_checksum(blank))


def _with_crc(content: bytes) -> bytes:
    """In a PNG, the chunk that holds our checksum ends in a CRC, which must change with it."""
    if not (content.startswith(b"\x89PNG") and (chunk := _PNG_CHUNK.search(content))):
        return content
    return content[: chunk.end()] + zlib.crc32(chunk[0]).to_bytes(4) + content[chunk.end() + 4 :]


def _with_checksum(content: bytes) -> bytes:
    checksum = f"tui-nn checksum {hashlib.sha256(content).hexdigest()[:16]}"
    return content.replace(BLANK.encode(), checksum.encode(), 1)
