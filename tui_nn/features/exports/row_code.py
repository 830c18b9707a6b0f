"""The Python that turns a row in a table's own terms into numbers, for both kinds of script.

Names and words from the user's data appear only as string literals.
"""

from textwrap import fill

from tui_nn.data.inputs import GAP, OTHER, Input, Inputs
from tui_nn.tables.gaps import Markers
from tui_nn.tables.spellings import UNSAVED
from tui_nn.training.model import Model

_MARKERS_ON_A_LINE = 8
_IS_GAP = '''\
def is_gap(value, markers):
    """None and NaN are gaps, and so is the text that the table had for one."""
    text = str(value).strip().lower()
    if isinstance(value, str):
        return text in markers
    return text in ("none", "nan", "nat", "<na>") or text.removesuffix(".0") in markers'''

_NUMBER = '''\
def number(value, fill=None, codes=()):
    """`fill` stands in for a gap, and for the codes that mark one."""
    if not is_gap(value, GAPS_IN_NUMBERS) and float(value) not in codes:
        return float(value)
    if fill is None:
        raise ValueError(f"{value!r} is a gap, and this network was trained without any.")
    return fill'''

_DAYS = '''\
def days(value, fill=None, own_format=""):
    """Count the days from 1970 to a date, in ISO 8601 or as the table wrote it."""
    if is_gap(value, GAPS_IN_NUMBERS) or isinstance(value, (int, float)):
        return number(value, fill)
    try:
        moment = datetime.strptime(str(value), own_format)
    except ValueError:
        moment = datetime.fromisoformat(str(value))
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() / 86400'''

_WORD = '''\
def word(value, words):
    """Find the value among the words, in any letter case. Give None if it is not there."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if value is None or text in words:
        return None if value is None else text
    return max((w for w in words if w.casefold() == text.strip().casefold()), default=None)'''

_PLACE = '''\
def place(value, words, fill=None):
    """The first word is 0 and the second is 1."""
    found = word(value, words)
    return number(value, fill) if found is None else float(words.index(found))'''

_ONE_HOT = f'''\
GAP, OTHER = {GAP}, {OTHER}  # the slots for no word at all, and for a rare or unseen one


def one_hot(value, slots, rare=()):
    """Give 1 to the value's slot, and 0 to the others. A `rare` word only resembles a slot's."""
    found = word(value, [w for w in (*slots, *rare) if w not in (GAP, OTHER)])
    if found is None and is_gap(value, GAPS_IN_WORDS):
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


def has_dates(inputs: Inputs) -> bool:
    return any(column.date_format is not None for column in inputs.columns)


def imports(inputs: Inputs) -> list[str]:
    return ["from datetime import datetime, timezone"] if has_dates(inputs) else []


def definitions(inputs: Inputs, missing: str | None = None) -> str:
    """Write `encoded(row)`, and the functions that it needs."""
    columns = inputs.columns
    has_slots = any(column.slots for column in columns)
    has_places = any(column.words and not column.slots for column in columns)
    lines = [f"        {_call(c, f'row[{at}]')},  # {c.name!a}" for at, c in enumerate(columns)]
    markers = Markers.parse(missing)
    learnt = [word for column in columns for word in column.words or ()]
    parts = [
        _ENCODED.format(count=len(columns), lines="\n".join(lines)),
        _NUMBER,
        _DAYS * has_dates(inputs),
        _PLACE * has_places,
        _ONE_HOT * has_slots,
        _WORD * (has_slots or has_places),
        _IS_GAP,
        _constant("GAPS_IN_NUMBERS", markers.for_new_numbers()),
        _constant("GAPS_IN_WORDS", markers.for_new_words(learnt)) * has_slots,
    ]
    return "\n\n\n".join(filter(None, parts))


def _constant(name: str, markers: Markers) -> str:
    spelt = [f"{marker!a}," for marker in sorted(set(markers.listed or ()) - {UNSAVED.lower()})]
    starts = range(0, len(spelt), _MARKERS_ON_A_LINE)
    lines = [f"    {' '.join(spelt[at : at + _MARKERS_ON_A_LINE])}\n" for at in starts]
    return f"{name} = [\n{''.join(lines)}]"


def _call(column: Input, value: str) -> str:
    if column.words and column.slots:
        kept = {column.words[slot].casefold() for slot in column.slots if slot >= 0}
        rare = [
            word
            for at, word in enumerate(column.words)
            if word.casefold() in kept and at not in column.slots
        ]
        spelt = [*map(ascii, column.words), "GAP", "OTHER"]  # those two count from the end
        slots = ", ".join(spelt[slot] for slot in column.slots)
        return f"*one_hot({value}, [{slots}]{f', rare={rare!a}' if rare else ''})"
    filled = "" if column.fill is None else f", fill={column.fill!r}"
    if column.words:
        return f"place({value}, {list(column.words)!a}{filled})"
    if column.date_format is not None:
        own_format = column.date_format and f", own_format={column.date_format!a}"
        return f"days({value}{filled}{own_format})"
    codes = f", codes={list(column.codes)}" if column.codes else ""
    return f"number({value}{filled}{codes})"


def scales(model: Model) -> str:
    """Write the constants by which a wide row is standardized."""
    lines = ["# Of each number that `encoded` gives, measured on the training rows."]
    for name, numbers in zip(("MEANS", "DEVIATIONS"), model.means_and_deviations, strict=True):
        text = ", ".join(map(repr, numbers.tolist()))
        body = fill(
            text, 96, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False
        )
        lines.append(f"{name} = [\n{body},\n]")
    return "\n".join(lines)
