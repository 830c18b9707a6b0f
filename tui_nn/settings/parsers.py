"""A parser reads a setting's value from text. Its ValueError says what it would have accepted."""

from collections.abc import Callable, Iterable

from tui_nn.nn.features import FEATURES
from tui_nn.nn.weights import SCHEMES
from tui_nn.plugins.catalogue import Catalogue
from tui_nn.text import listing

PRESET_WEIGHTS = "preset"  # the `init` of a preset that brings its own starting weights
OWN_SPLIT = "own"
MAX_LAYERS = 10
MAX_UNITS = 128


def whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
            raise ValueError(f"a whole number from {low} to {high:,}")
        return int(text)

    return parse


def number(low: float, high: float, above: bool = False) -> Callable[[str], float]:
    wanted = f"a number above {low:g}" if above else f"a number from {low:g} to {high:g}"

    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            raise ValueError(wanted) from None
        if not low <= value <= high or (above and value == low):  # NaN fails every comparison
            raise ValueError(wanted)
        return value + 0.0

    return parse


def one_of(names: Iterable[str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in names:
            raise ValueError(listing(names))
        return text.lower()

    return parse


class UnknownNameError(ValueError):
    """The text is no name that is known here, though a plug-in might bring it."""


def name_in(catalogue: Catalogue) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not (catalogue.has(text.lower()) or text.lower() in catalogue.refused):
            raise UnknownNameError(listing(catalogue.names()))
        catalogue.load(text.lower())
        return text.lower()

    return parse


def switch(text: str) -> bool:
    return one_of(("on", "off", "true", "false"))(text) in ("on", "true")


def hidden(text: str) -> tuple[int, ...]:
    if text.lower() == "none":
        return ()
    parts = _parts(text)
    are_numbers = all(part.isdecimal() and len(part) < 9 for part in parts)
    sizes = tuple(map(int, parts)) if are_numbers else ()
    if not (0 < len(sizes) <= MAX_LAYERS and all(1 <= size <= MAX_UNITS for size in sizes)):
        raise ValueError(f"none, or up to {MAX_LAYERS} sizes from 1 to {MAX_UNITS}, such as 8,8")
    return sizes


def features(text: str) -> tuple[str, ...]:
    names = tuple(_parts(text.lower()))
    if not names or len(set(names) & FEATURES.keys()) < len(names):
        raise ValueError(f"one or more of {listing(FEATURES, 'and')}, each once, such as x,y,xy")
    return names


def batch(text: str) -> int | None:
    try:
        return None if text.lower() == "all" else whole(1, 1_000_000)(text)
    except ValueError as error:
        raise ValueError(f"all, or {error}") from None


def test_fraction(text: str) -> float | None:
    try:
        return None if text.lower() == OWN_SPLIT else number(0, 0.95)(text)
    except ValueError as error:
        raise ValueError(f"{error}, or {OWN_SPLIT} for a table's own split") from None


def init(text: str) -> str:
    """Read the name of a scheme for starting weights, or else the path of a file."""
    if not text:
        raise ValueError(f"{', '.join(SCHEMES)} or a JSON file")
    return text.lower() if text.lower() in (*SCHEMES, PRESET_WEIGHTS) else text


def _parts(text: str) -> list[str]:
    return text.replace(",", " ").split()
