"""A command is a method, declared once. That feeds its keys, the footer, the palette and help."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
LETTERS = dict(zip("hlkj", ARROWS.values(), strict=True))
STRIDES = {key.upper(): (6 * dx, 3 * dy) for key, (dx, dy) in LETTERS.items()}
DIRECTIONS = ARROWS | LETTERS | STRIDES
DIGITS = "1 2 3 4 5 6 7 8 9"

Method = TypeVar("Method", bound=Callable[..., object])


@dataclass(frozen=True, eq=False)
class Declaration:
    """What a command is called, and when it works. The callables are given the method's owner."""

    keys: tuple[str, ...]
    title: str
    method: Callable[..., object]
    label: str = ""  # for several keys that differ in effect; the method is then given the key
    control: str | None = None  # what a lesson must offer for it to work
    hint: str | Callable[[Any], str] = ""  # its word in the footer, if it has one
    rank: int = 50  # in the footer, the lowest come first and the highest are dropped first
    when: Callable[[Any], object] = lambda owner: True

    @property
    def needs_key(self) -> bool:
        return bool(self.label)

    @cached_property
    def shown_keys(self) -> str:
        return self.label or "".join(self.keys[:1])


class Command(NamedTuple):
    """A declaration, with the object that carries it out."""

    declared: Declaration
    owner: object

    @property
    def hint(self) -> str:
        hint = self.declared.hint
        return hint if isinstance(hint, str) else hint(self.owner)

    def run(self, key: str = "") -> None:
        if self.declared.needs_key:
            self.declared.method(self.owner, key)
        else:
            self.declared.method(self.owner)


def command(
    keys: str,
    title: str,
    *,
    label: str = "",
    control: str | None = None,
    hint: str | Callable[[Any], str] = "",
    rank: int = 50,
    when: Callable[[Any], object] = lambda owner: True,
) -> Callable[[Method], Method]:
    """Declare a method as a command. One without keys lives only in the palette."""

    def declare(method: Method) -> Method:
        names = tuple(keys.split())
        vars(method)["declared"] = Declaration(
            names, title, method, label, control, hint, rank, when
        )
        return method

    return declare


class Commands:
    """A class with commands among its methods."""

    heading: ClassVar[str] = ""  # of its keys in the help
    declarations: ClassVar[list[Declaration]] = []

    def __init_subclass__(cls) -> None:
        own = [member.declared for member in vars(cls).values() if hasattr(member, "declared")]
        cls.declarations = [*own, *cls.declarations]

    def commands(self) -> list[Command]:
        """List those that apply now."""
        return [Command(d, self) for d in self.declarations if d.when(self)]
