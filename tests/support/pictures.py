"""Reading a picture off the screen, to check it against the oracle."""

import colorsys
import re

import numpy as np

from tests.support.oracle import Oracle

LARGE = (120, 40)
MARKS = "●▲■◆"
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
MARGIN = 1.12  # A thumbnail has no axes. It shows the data's range and this much more.


def oracle_of(ui):
    return Oracle(ui.run.model)


def losses_so_far(ui):
    return np.array([row.loss for row in ui.run.history.rows])


def class_of(ui, glyph, pen):
    """A mistake's class shows only in its ink."""
    return ui.theme.palette.marks.index(pen.ink) if glyph == "✘" else MARKS.index(glyph)


def warmth(colour):
    """Below 0 for blue and above 0 for amber, and further from 0 for a stronger colour."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour.to_bytes(3))
    return saturation * (1 if 0.03 < hue < 0.19 else -1 if 0.5 < hue < 0.72 else 0)


def is_dotted(glyph):
    return "⠀" < glyph <= "⣿"


def pixels(ui, columns, rows):
    """The place, in cells, and the warmth of each half of each cell that holds only shading."""
    found = [
        (column, row + offset, warmth(colour))
        for row in rows
        for column in columns
        for glyph, pen in [ui.cells[row][column]]
        if glyph in " ▀"
        for offset, colour in ((-0.25, pen.ink if glyph == "▀" else pen.paper), (0.25, pen.paper))
    ]
    return np.array(found)[:, :2], np.array(found)[:, 2]


class Plot:
    """The picture on the left of the screen, placed by the numbers along its axes."""

    def __init__(self, ui, top=1):
        self.ui, lines = ui, ui.text.split("\n")
        top += "hidden space" in lines[1]
        paper = ui.cells[-1][0][1].paper
        bottom = next(row for row in range(top, len(lines)) if ui.cells[row][20][1].paper == paper)
        self.rows = range(top, bottom)
        self.columns = []
        for column, (_, pen) in enumerate(ui.cells[top]):
            if pen.paper != paper:
                self.columns.append(column)
            elif self.columns:
                break
        across = [
            (match.start() + len(match[0]) // 2, float(match[0]))
            for match in re.finditer(NUMBER, lines[bottom][: self.columns[-1] + 1])
        ]
        labels = {row: lines[row][: self.columns[0]].strip() for row in self.rows}
        up = [(row, float(label)) for row, label in labels.items() if label]
        fits = [np.polyfit(*np.transpose(ticks), 1) for ticks in (across, up)]
        self.step, self.origin = np.transpose(fits)

    def shading(self):
        places, warmths = pixels(self.ui, self.columns, self.rows)
        return self.origin + self.step * places, warmths

    def check_marks(self, xy, kinds, kind_of):
        """Every mark stands on a point of its kind, and every point has a mark close by."""
        places, marked = (xy - self.origin) / self.step, np.zeros(len(xy), dtype=bool)
        for row in self.rows:
            for column in self.columns:
                glyph, pen = self.ui.cells[row][column]
                is_near = np.abs(places - (column, row)).max(axis=1) < 1.1
                if glyph in MARKS + "✘":
                    assert kind_of(glyph, pen) in kinds[is_near], (column, row, glyph)
                    marked |= is_near
        assert marked.all()


def check_shading(warmths, values):
    """Values run from -1, which is strong blue, to +1, which is strong amber."""
    is_clear = np.abs(values) > 0.4
    assert is_clear.sum() > 10
    assert (np.sign(warmths[is_clear]) == np.sign(values[is_clear])).all()
    assert np.corrcoef(warmths, values.clip(-1, 1))[0, 1] > 0.9
    assert np.corrcoef(np.abs(warmths), np.abs(values).clip(0, 1))[0, 1] > 0.7


def unit_strength(oracle, xy, column, row):
    values = oracle.values(xy)[column][:, row]
    is_bounded = column > 0 and oracle.settings.activation in ("tanh", "sigmoid")
    return values if is_bounded else values / np.abs(values).max()


def thumbnail(ui, name):
    """The columns and rows of the picture under a unit's name."""
    top, left = next(
        (row + 1, match.start())
        for row, line in enumerate(ui.text.split("\n"))
        if (match := re.search(rf"(?<!\w){name}(?![\w.])", line[: len(line) * 2 // 3]))
    )
    cells, paper = ui.cells, ui.cells[-2][0][1].paper
    right = next(x for x in range(left, len(cells[top])) if cells[top][x][1].paper == paper)
    bottom = next(y for y in range(top, len(cells)) if cells[y][right - 1][1].paper == paper)
    return range(left, right), range(top, bottom)
