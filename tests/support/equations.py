"""Reading the equations of the four steps off the screen, and checking them."""

import math
import re

import pytest

from tests.support.helpers import app

NUMBER = r"-?\d+\.?\d*(?:e[-+]\d+)?"


FUNCTIONS = vars(math) | {
    "relu": lambda z: max(z, 0),
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
    "linear": lambda z: z,
    "leaky_relu": lambda z: z if z > 0 else z / 100,
    "gelu": lambda z: z / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3))),
}


def evaluate(working, **names):
    """Read the screen's notation, without any help from the code that wrote it."""
    python = re.sub(r"√([\w.'+-]+)", r"sqrt(\1)", working).replace("leaky-", "leaky_")
    for shown, meant in {"×": "*", "²": "**2", "^": "**", "'": "_hat", "ε": "1e-8"}.items():
        python = python.replace(shown, meant)
    return eval(python, dict(FUNCTIONS), names)


def sheet(ui):
    """The text beside the plane, with wrapped lines joined again."""
    left, top = ui.find(" forward ")
    lines = []
    for line in (line[left:].rstrip() for line in ui.text.split("\n")[top + 1 : -2]):
        if re.match(r" {4}([^ ]|$)", line) and lines:
            lines[-1] += " " + line.strip()
        elif line:
            lines.append(line)
    return lines


def sums_on(lines):
    """Each line of arithmetic, less any name in front, and its result."""
    for line in lines:
        if found := re.fullmatch(rf"[› ] +(?:[\w. ]+(?::| =) +)?(.*[\d)²]) += ({NUMBER})", line):
            working = re.sub(r"× [a-z][\w.]* +(?=-?\d)", "× ", found[1])
            if re.match(r"[-(]*\d|-?[\w-]+\(", working) and "→" not in working:
                yield working, float(found[2])


def stages(*flags, keys=("#",)):
    with app(*flags, "--paused", size=(140, 70)) as ui:
        ui.press(".", ".", "b", "pagedown", *keys)  # follow a weight of the first layer
        pages = []
        for _ in range(4):
            pages.append(sheet(ui))
            ui.press("tab")
        return pages


def assert_adds_up(lines, at_least):
    sums = list(sums_on(lines))
    assert len(sums) >= at_least, lines
    for working, result in sums:
        assert evaluate(working) == pytest.approx(result, rel=2e-3, abs=5e-6), working


def named_numbers(lines):
    found = (
        re.fullmatch(rf"[› ] (?:.* )?(\w+) = ({NUMBER})", line.replace(", standardized", ""))
        for line in lines
    )
    return {match[1]: float(match[2]) for match in found if match}


def assert_slopes_hold(forward, backward):
    """The heading's formula, at each unit's z and h from the forward page, is the slope used."""
    text = "\n".join(backward)
    formulas = re.findall(r"layer 1: δ = ∂loss/∂h × \((.*)\)", text)
    units = re.findall(rf"(h\d) = ([\w-]+)\(({NUMBER})\) = ({NUMBER})", "\n".join(forward))
    assert len(units) == 3
    for name, function, z, h in units:
        slope = re.search(rf"{name}: +{NUMBER} × ({NUMBER})", text)[1]
        for formula in [*formulas, f"({function}(z + 1e-7) - {function}(z)) / 1e-7"]:
            assert evaluate(formula, z=float(z), h=float(h)) == pytest.approx(
                float(slope), abs=1e-4
            )


def assert_loss_holds(page, backward):
    """Both formulas, in symbols, give the results that stand under them."""
    names = named_numbers(page)
    for lines, heading in ((page, "loss = "), (backward, "output: δ = ")):
        at = next(i for i, line in enumerate(lines) if line.startswith(heading))
        formula = lines[at].removeprefix(heading).partition(", and")[0]
        if "p1" in names:  # the line under the heading is about the first output
            names |= {"p": names["p1"], "t": float(any(re.match("› out1", line) for line in page))}
        result = float(lines[at + 1].rpartition(" = ")[2])
        assert evaluate(formula, **names) == pytest.approx(result, rel=1e-3, abs=1e-5)
