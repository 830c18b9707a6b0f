"""What the user has said about how to read a data file, and what a run keeps of the reading."""

import csv
import io
import shlex
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from tui_nn.errors import UserError

NONE = "none"  # as `y` it asks for one input, and elsewhere for none of the thing


@dataclass(frozen=True)
class ReadOptions:
    """Each is a flag of the same name. Columns go by name, or by number from 1."""

    x: str | None = None
    y: str | None = None
    label: str | None = None
    inputs: str | None = None  # these three are lists of columns, with commas between them
    ignore: str | None = None
    categories: str | None = None
    group: str | None = None  # the column of subjects, or of time, by which rows are held out
    time: str | None = None
    project: str | None = None  # "pca"
    image: str | None = None  # the size of the pictures that the rows are, as in "28x28"
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: str | None = None  # the number of its line
    lines: str | None = None  # the first and the last line of data, as in "4-120"
    decimal: str | None = None  # the mark: a point or a comma
    missing: str | None = None  # the markers of gaps, with commas between them

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def wants_one_input(self) -> bool:
        return is_none(self.y)

    @property
    def second_input(self) -> str | None:
        return None if self.wants_one_input else self.y

    def refuse(self, subject: str, *flags: str) -> None:
        """Refuse any of these flags, which mean nothing for this kind of source."""
        for flag in flags:
            if flag in self.given:
                raise UserError(f"{subject}, which needs no --{flag}; leave it out.")


EVERY_LINE = ReadOptions(lines="1-")  # not even a last line of totals is passed over


def is_none(value: str | None) -> bool:
    return value is not None and value.strip().lower() == NONE


def as_list(names: Iterable[str]) -> str:
    """Write names as a flag takes them. One with a comma gets quotation marks."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(names)
    return text.getvalue()


def from_list(text: str) -> list[str]:
    words = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [word.strip() for word in words if word.strip()]


def advice(flag: str, value: object) -> str:
    """Suggest a flag in a form that can be pasted into a shell."""
    return f"try --{flag} {shlex.quote(str(value))}"


@dataclass(frozen=True)
class Account:
    """How a table was read, as a saved run keeps it."""

    lines: str
    columns: tuple[tuple[str, str, str, str, str], ...]  # each one's name, type, role, gaps and why
    remarks: tuple[str, ...]
    split_column: str | None = None  # with which the table marks its own test rows


class ChooseColumns(UserError):
    """The table does not make the choice plain, so a person has to. The app offers a picker."""

    def __init__(self, message: str, table: Any) -> None:
        super().__init__(message)
        self.table = table
