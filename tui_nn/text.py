"""Words and numbers for people to read."""

import re
from collections.abc import Iterable, Sequence

# Control characters, line separators, direction overrides and undecodable bytes.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def plain(text: str) -> str:
    r"""Spell out whatever a terminal would obey: an escape character becomes `\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, length: int = 40) -> str:
    """Cut what a user typed to a length that a message can quote."""
    return text if len(text) <= length else f"{text[: length - 1]}…"


def listing(words: Iterable[str], last: str = "or") -> str:
    """`a, b or c`."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def some_of(words: Sequence[str], most: int, last: str = "and") -> str:
    """`a, b and 7 more`."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return listing(words, last)


def numbers_in_runs(noun: str, numbers: Sequence[int]) -> str:
    """`line 3`, or `lines 1-4, 9 and 12`. They are in order, and a long list is cut short."""
    runs: list[list[int]] = []
    for number in numbers:
        if not runs or number != runs[-1][-1] + 1:
            runs.append([])
        runs[-1].append(number)
    parts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:6]]
    if len(runs) > 6:
        parts.append(f"{sum(map(len, runs[6:]))} more")
    return f"{noun if len(numbers) == 1 else f'{noun}s'} {listing(parts, 'and')}"


def count(number: int, noun: str) -> str:
    """`1 point`, `400 points`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def fixed(value: float) -> str:
    """Four decimals; six for a small number, and an exponent for a tiny or huge one."""
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value + 0.0:.4f}"
    return f"{value:.6f}" if 1e-5 <= abs(value) < 1e-3 else f"{value:.2e}"


def amount(value: float) -> str:
    """A quantity in its own units: `28,412`, `3.142`, `1.2e-06`."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"


def duration(seconds: float) -> str:
    """`85 µs`, `41 ms`, `2.5 s`."""
    if seconds < 0.9995e-3:
        return f"{seconds * 1e6:.0f} µs"
    if seconds < 0.9995:
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds:.1f} s"


def percent(share: float, decimals: int = 1) -> str:
    """`93.4%`. It is never 100% for less than all."""
    return f"{share if share >= 1 else min(share, 1 - 0.1 ** (decimals + 2)):.{decimals}%}"


def decimal(score: float) -> str:
    """`0.942`, `-16.4`. It is never 1 for less than that."""
    if score <= -10:
        return f"{score:.3g}"
    return f"{round(score if score >= 1 else min(score, 0.999), 3) + 0.0:.3f}"
