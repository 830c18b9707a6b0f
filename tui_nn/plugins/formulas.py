"""The formulas of activations, losses and optimizers are evaluated and written out here.

They are code, of the program or of a plug-in, like the functions beside them.
None comes from a user's data.
"""

import math
import re
from collections.abc import Mapping

FUNCTIONS = {"max": max, "min": min, "abs": abs} | {
    name: value for name, value in vars(math).items() if not name.startswith("_")
}
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_SYMBOLS = (
    (r"\*\*2(?![\d.])", "²"),
    (r"\*\*", "^"),
    (r" \* ", " × "),
    (r"_hat\b", "'"),
    (r"sqrt\(([\w'.-]+)\)", r"√\1"),
    (r"\beps\b", "ε"),
)


def evaluate(formula: str, values: Mapping[str, float]) -> float:
    """Return NaN where the formula has no value, as at log(0), or cannot be read."""
    try:
        return float(eval(formula, {"__builtins__": FUNCTIONS}, dict(values)))
    except Exception:
        return math.nan


def assignment(line: str) -> tuple[str, str, str]:
    """Split a line of an optimizer's formulas into its target, its formula and any remark."""
    equation, _, remark = line.partition("#")
    target, _, formula = equation.partition("=")
    return target.strip(), formula.strip(), remark.strip()


def gives(formula: str, values: Mapping[str, float], result: float) -> bool:
    """Say whether the formula comes to this result. One that does not is never shown."""
    return math.isclose(evaluate(formula, values), result, rel_tol=1e-6, abs_tol=1e-12)


def in_symbols(formula: str) -> str:
    """Turn `2 * h**2` into `2 × h²`."""
    for pattern, symbol in _SYMBOLS:
        formula = re.sub(pattern, symbol, formula)
    return formula


def in_numbers(formula: str, numbers: Mapping[str, str]) -> str:
    """Write the formula with a number in place of each name."""

    def number(name: re.Match[str]) -> str:
        text = numbers.get(name[0], name[0])
        is_base = formula.startswith("**", name.end()) and not text.replace(".", "").isalnum()
        follows_minus = formula.endswith("-", 0, name.start()) and text.startswith("-")
        return f"({text})" if is_base or follows_minus else text

    return in_symbols(_NAME.sub(number, formula))


def functions_in(source: str) -> list[str]:
    """List the names that this source needs from the `math` module."""
    return sorted({name for name in _NAME.findall(source) if hasattr(math, name)})
