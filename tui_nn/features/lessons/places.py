"""Where a step or a key stands in a lesson's file, so that a mistake can name its line."""

import re

_STEP = re.compile(r"^[ \t]*\[\[[ \t]*step[ \t]*\]\]", re.MULTILINE)
_PROSE = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\'|#[^\n]*', re.S)


class Places:
    """tomllib keeps no positions, so this searches the text, without its strings and comments."""

    def __init__(self, file_name: str, text: str) -> None:
        self._file_name, self._text = file_name, text

    def of(self, step: int, key: str = "") -> str:
        """Give, for example, `my.toml, line 9, step 2, key goal.epoch`. Step 0 is the top."""
        parts = [self._file_name, f"line {self._line(step, key)}"]
        if step:
            parts.append(f"step {step}")
        if key:
            parts.append(f"key {key}")
        return ", ".join(parts)

    def _line(self, step: int, key: str) -> int:
        """Follow the key's parts as far as they are there, as in `answer 2.why`."""
        bare = _PROSE.sub(lambda match: "\n" * match[0].count("\n"), self._text)
        starts = [0, *(match.start() for match in _STEP.finditer(bare)), len(bare)]
        at, end = starts[step : step + 2] if step + 1 < len(starts) else (0, 0)
        for part in filter(None, key.split(".")):
            name, _, nth = part.partition(" ")
            pattern = re.compile(rf"(?<![\w-]){re.escape(name)}[ \t]*[=.\]]")
            if found := [match.start() for match in pattern.finditer(bare, at, end)]:
                at = found[min(int(nth), len(found)) - 1 if nth.isdecimal() else 0]
        return bare.count("\n", 0, at) + 1
