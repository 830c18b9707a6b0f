"""The Python that turns a row in a table's own terms into numbers, for both kinds of script.

The functions that read a cell are copied from `tables/spellings.py`, so a script reads a row as
tui-nn does. Names and words from the user's data appear only as string literals.
"""

import ast
import inspect

from tui_nn.data.inputs import GAP, OTHER, Input, Inputs
from tui_nn.tables import spellings
from tui_nn.tables.cells import UNSAVED
from tui_nn.tables.types.gaps import Markers

_MARKERS_ON_A_LINE = 8
_NUMBER = '''\
def number(cell, read, fill=None, codes=(), unit="", **how):
    """`fill` stands in for a gap, for infinity, and for the codes that mark a gap."""
    bare = without_unit(cell, unit)
    if not (is_gap(cell, GAPS_IN_NUMBERS) or is_gap(bare, GAPS_IN_NUMBERS)):
        value = read(bare, **how)
        if abs(value) != float("inf") and value not in codes:
            return value
    if fill is None:
        raise ValueError(f"{cell!r} is a gap, and this network was trained without any.")
    return fill'''

_PLACE = '''\
def place(cell, words, fill=None):
    """The first word is 0 and the second is 1."""
    found = find_word(cell, word_places(words))
    return number(cell, to_number, fill) if found is None else float(found)'''

_ONE_HOT = f'''\
GAP, OTHER = {GAP}, {OTHER}  # the slots for no word at all, and for a rare or unseen one


def one_hot(cell, words, slots):
    """Give 1 to the cell's slot, which is its place among the words, and 0 to the others."""
    found = find_word(cell, word_places(words))
    if found is None and is_gap(cell, GAPS_IN_WORDS):
        found = GAP
    return [float(slot == (found if found in slots else OTHER)) for slot in slots]'''

_ENCODED = '''\
def encoded(row):
    """Turn a value for each input of COLUMNS into numbers."""
    if len(row) != {count}:
        raise ValueError(f"Give {count} values, in the order of COLUMNS, not {{len(row)}}.")
    return [
{lines}
    ]'''


def has_dates_or_times(inputs: Inputs) -> bool:
    return any(column.is_time or column.date_format is not None for column in inputs.columns)


def encoder(inputs: Inputs, missing: str | None = None) -> tuple[list[str], str]:
    """Write `encoded(row)` and whatever it needs. The lines of imports come first, apart."""
    columns, markers = inputs.columns, Markers.parse(missing).in_new_rows()
    calls = [_call(column, f"row[{at}]", markers) for at, column in enumerate(columns)]
    lines = [f"        {call},  # {c.name!a}" for call, c in zip(calls, columns, strict=True)]
    parts = [_ENCODED.format(count=len(columns), lines="\n".join(lines)), _NUMBER]
    if any(column.words and column.slots is None for column in columns):
        parts.append(_PLACE)
    if any(column.slots is not None for column in columns):
        parts += [_ONE_HOT, _constant("GAPS_IN_WORDS", markers.among_words)]
    parts.append(_constant("GAPS_IN_NUMBERS", markers.among_numbers))
    imports, constants, functions = _copied_for(ast.parse("\n".join(parts)))
    return imports, "\n\n\n".join([*parts, "\n".join(constants), *functions])


def _copied_for(code: ast.Module) -> tuple[list[str], list[str], list[str]]:
    """Return the imports, the constants and the functions of `spellings` that this code uses."""
    source = inspect.getsource(spellings)
    imports, constants, functions = [], [], []
    used = _names_in(code)
    for statement in reversed(ast.parse(source).body):  # each uses only those above it
        text = ast.get_source_segment(source, statement) or ""
        text = text.encode("ascii", "backslashreplace").decode()
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                if used.intersection(alias.name for alias in aliases):
                    imports.append(text)
            case ast.Assign([ast.Name(name)]) if name in used:
                constants.append(text)
                used |= _names_in(statement)
            case ast.FunctionDef(name) if name in used:
                functions.append(text)
                used |= _names_in(statement)
    return imports[::-1], constants[::-1], functions[::-1]


def _names_in(code: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(code) if isinstance(node, ast.Name)}


def _constant(name: str, markers: frozenset[str]) -> str:
    spelt = [f"{marker!a}," for marker in sorted(markers - {UNSAVED.lower()})]
    starts = range(0, len(spelt), _MARKERS_ON_A_LINE)
    lines = [f"    {' '.join(spelt[at : at + _MARKERS_ON_A_LINE])}\n" for at in starts]
    return f"{name} = [\n{''.join(lines)}]"


def _call(column: Input, cell: str, markers: Markers) -> str:
    if column.words and column.slots is not None:
        words = _words_to_know(column, markers)
        slots = [words.index(column.words[slot]) if slot >= 0 else slot for slot in column.slots]
        spelt = ", ".join({GAP: "GAP", OTHER: "OTHER"}.get(slot, str(slot)) for slot in slots)
        return f"*one_hot({cell}, {words!a}, [{spelt}])"
    if column.words:
        return f"place({cell}, {list(column.words)!a}, fill={column.fill!r})"
    usual, read = Input(column.name), "to_hours" if column.is_time else "to_number"
    if column.date_format is not None:
        read = "to_days"
    fields = "fill", "codes", "unit", "decimal", "date_format", "first_year"
    unusual = [field for field in fields if getattr(column, field) != getattr(usual, field)]
    arguments = [cell, read, *(f"{field}={getattr(column, field)!a}" for field in unusual)]
    return f"number({', '.join(arguments)})"


def _words_to_know(column: Input, markers: Markers) -> list[str]:
    """A rare word is left out, unless it could then be taken for another word, or for a gap."""
    words = column.words or ()
    keys = {spellings.word_key(words[slot]) for slot in column.slots or () if slot >= 0}
    return [
        word
        for word in words
        if spellings.word_key(word) in keys or spellings.is_gap(word, markers.among_words)
    ]
