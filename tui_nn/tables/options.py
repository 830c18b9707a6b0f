"""What the user has said about how to read a data file."""

import csv
import io
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from tui_nn.errors import UserError

NO_COLUMN = "none"  # as `y`, it asks for one input


@dataclass(frozen=True)
class ReadOptions:
    """Each is a flag of the same name. Columns go by name, or by number from 1."""

    x: str | None = None
    y: str | None = None
    label: str | None = None
    inputs: str | None = None  # these two are lists of columns, with commas between them
    ignore: str | None = None
    project: str | None = None  # "pca"
    sheet: str | None = None
    encoding: str | None = None
    missing: str | None = None  # the markers of gaps, with commas between them, or "none"

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def as_list(names: Iterable[str]) -> str:
    """Write names as `inputs` and `ignore` take them."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(names)
    return text.getvalue()


class ChooseColumns(UserError):
    """The table does not make the choice plain, so a person has to. The app offers a picker."""

    def __init__(self, message: str, table: Any) -> None:
        super().__init__(message)
        self.table = table
