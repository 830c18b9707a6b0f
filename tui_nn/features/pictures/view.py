"""The main view for pictures: the pad, what the network is given, and what it makes of that."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_nn.app.context import Context, View
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import ARROWS, DIGITS, DIRECTIONS, LETTERS, STRIDES, Command, command
from tui_nn.app.panels.parts import draw_fault, draw_heading
from tui_nn.app.panels.scores import draw_scores, side_width
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats
from tui_nn.data import edits
from tui_nn.data.pictures import as_pictures, shape_of
from tui_nn.draw.canvas import Box, Canvas, Size, Span, shorten
from tui_nn.errors import UserError
from tui_nn.features.pictures import GALLERY
from tui_nn.features.pictures.cells import cells_for, draw_probabilities, ink_cells, signed_cells
from tui_nn.features.pictures.gallery import draw_mistakes, latest_exhibits, picture_in
from tui_nn.features.pictures.pad import Pad, Tool, pad_of
from tui_nn.plugins.faults import PluginError
from tui_nn.text import count
from tui_nn.views.plane.captions import HIDDEN
from tui_nn.views.plane.editing import PointCommands
from tui_nn.views.plane.row import pulls
from tui_nn.views.plane.view import FEWEST_SPARKLINE_ROWS, SCORE_ROWS, PlaneView

# The four keys lie at the corners of a number pad. The two marks go down, as they slant.
DIAGONALS = {"home": (-1, -1), "pageup": (1, -1), "end": (-1, 1), "pagedown": (1, 1)}
DIAGONALS |= {"/": (-1, 1), "\\": (1, 1)}
FIRST_KEYS = ("a", "arrows", "space", "n", "tab")
SKETCHING_KEYS = ("a", "/\\", "c", "X", "u", "W", "x", "m", "arrows", "enter")
RETOUCHING_KEYS = ("arrows", "enter", "x", "m", "X", "u", "W", "a")
INVITATION = "Draw here with the mouse, or press a and use the arrows."
FEWEST_GALLERY_ROWS = 5


class PadLayout(NamedTuple):
    """Each part has a heading in its first row."""

    pad: Box
    given: Box
    gallery: Box
    side: Box


class PadView(PlaneView):
    """It stands in for the plane, and keeps its settings, its loss and its scores."""

    name = "pad"
    heading = "The pad"
    tools = ()
    key_closes = False
    _shows_network = False  # beside the loss; its units' pictures need a view of their own

    def __init__(
        self,
        context: Context,
        page: str | None = None,
        row: int | None = None,
        opener: View | None = None,
    ) -> None:
        super().__init__(context, page)
        self._opener = opener
        if row is not None:
            self.pad.open(row)

    @classmethod
    def open(cls, context: Context) -> None:
        """The key for a row has no cursor on a plane to go by."""
        context.open(GALLERY)

    @property
    def pad(self) -> Pad:
        return pad_of(self.context.session)

    def still_applies(self) -> bool:
        return self.context.has(Needs.PICTURES)

    def commands(self) -> list[Command]:
        shared = PointCommands.restore, PointCommands.toggle_through_edits
        return [
            each
            for each in super().commands()
            if each.owner is self or each.declared.method in shared
        ]

    def footer_keys(self) -> Sequence[str]:
        if self.settings.has_focus:
            return ()
        if not self.pad.drawing.is_sketch:
            return RETOUCHING_KEYS
        if self.pad.is_in_use or self.pad.can_be_taught:
            return SKETCHING_KEYS
        return () if self.context.guide else FIRST_KEYS

    # Commands.

    def _may_draw(self) -> bool:
        """Another library's model has no points to edit, but it can still read a drawing."""
        return self.context.guide is None or self.context.offers("edit")

    @command(
        " ".join(ARROWS | LETTERS),
        "Move the cursor; so do h, j, k and l",
        label="arrows",
        hint="move",
        rank=12,
        when=_may_draw,
    )
    def steer(self, key: str) -> None:
        self.pad.steer(*(DIRECTIONS | DIAGONALS)[key])

    @command(
        " ".join(DIAGONALS),
        "Diagonals down; or home, pageup, end and pagedown",
        label="/\\",
        hint="slant",
        rank=13,
        when=_may_draw,
    )
    def slant(self, key: str) -> None:
        self.steer(key)

    @command(" ".join(STRIDES), "Move it further", label="HJKL", when=_may_draw)
    def stride(self, key: str) -> None:
        self.pad.steer(*(3 * step for step in LETTERS[key.lower()]))

    def _pen_word(self) -> str:
        return "pen up" if self.pad.tool is Tool.PEN else "draw"

    @command("a", "Pen down or up: draw with the arrows", hint=_pen_word, rank=11, when=_may_draw)
    def toggle_brush(self) -> None:
        self.pad.take_up(Tool.PEN)

    @command("enter", "Ink the cell under the cursor", hint="ink", rank=19, when=_may_draw)
    def press(self) -> None:
        self.pad.dab(1.0)

    @command("x delete backspace", "Rub it out", hint="rub out", rank=17, when=_may_draw)
    def delete(self) -> None:
        self.pad.dab(0.0)

    @command("X", "Clear the pad", hint="clear", rank=14, when=_may_draw)
    def clear(self) -> None:
        self.pad.clear()

    @command("m", "Move the whole picture with the arrows", hint="shift", rank=20, when=_may_draw)
    def carry(self) -> None:
        self.pad.take_up(Tool.MOVE)

    @command("~", "Fill the pad with noise", when=_may_draw)
    def fill_with_noise(self) -> None:
        self.pad.fill_with_noise()

    def _evidence_word(self) -> str:
        return "picture" if self.pad.shows_evidence else "why"

    @command(
        "W",
        "Why: the pixels for and against the answer",
        hint=_evidence_word,
        rank=18,
        when=lambda self: self.context.plane.style.shaded,
    )
    def toggle_evidence(self) -> None:
        self.pad.toggle_evidence()

    def _is_in_use(self) -> bool:
        is_alone = self.context.guide is None and self._opener is None
        return self.pad.is_in_use and (is_alone or self.pad.tool is not Tool.NONE)

    @command("escape", "Lift the pen, then put the cursor away", hint="stop", when=_is_in_use)
    def put_down(self) -> None:
        self.pad.put_down()

    @command("u", "Undo", hint="undo", rank=16, when=lambda self: self.pad.can_travel(is_back=True))
    def undo(self) -> None:
        self.pad.travel(is_back=True)

    @command("U", "Redo", when=lambda self: self.pad.can_travel(is_back=False))
    def redo(self) -> None:
        self.pad.travel(is_back=False)

    @command(
        "c", "Give the drawing its class, and train on it", control="edit",
        hint=lambda self: "teach" if self.pad.can_be_taught else "", rank=15,
    )  # fmt: skip
    def ask_for_class(self, query: str = "") -> None:
        if not self.pad.can_be_taught:
            raise UserError("Only a drawing of your own can be added; X clears the pad for one.")
        classes = enumerate(self.context.board.data.classes)
        choices = [Choice(name, partial(self._add, index)) for index, name in classes]
        self.context.prompts.open(Chooser("The class of your drawing", choices, query=query))

    @command(f"{DIGITS} 0", "The same, by the class's digit", label="0-9", control="edit")
    def type(self, digit: str) -> None:
        classes = self.context.board.data.classes
        matches = [name for name in classes if name.startswith(digit)]
        if self.pad.can_be_taught and matches == [digit]:
            self._add(classes.index(digit))
        else:
            self.ask_for_class(digit if matches else "")

    def _add(self, label: int) -> None:
        """A drawing that is there already only gets its new class."""
        data, row, copies = self.context.board.data, self.pad.given, self.pad.copies
        name = shorten(data.classes[label], 14)
        done = (
            f"Your drawing is now of class {name}."
            if len(copies)
            else f"Added your {name} to the training rows."
        )
        others = edits.remove(data, copies) if len(copies) else data
        self.context.board.edit(edits.add_rows(others, row[None], np.array([label], float)), done)
        self.pad.take_up(Tool.NONE)

    def _point(self, size: Size, is_dragged: bool, column: int, row: int) -> None:
        if self.settings.has_focus or not self._may_draw():
            self.settings.blur()
            return
        height, width = self.pad.drawing.ink.shape
        y, x = int((row + 0.5) * height // size[1]), int((column + 0.5) * width // size[0])
        self.pad.go_to(y, x, leaves_ink=is_dragged)
        if not is_dragged:
            self.pad.dab(1.0)

    # Drawing.

    def _pad_layout(self) -> PadLayout:
        width, height = self.context.view_size
        side, rows = side_width(width), self.pad.side
        left = width - side - 4
        if left >= 6 * rows + 2 and height >= 2 * rows + 8:
            rows *= 2
        top = min(rows + 1, height)
        gap = 1 if height - top > FEWEST_GALLERY_ROWS + 2 else 0
        return PadLayout(
            pad=Box(1, 0, 2 * rows, top),
            given=Box(2 * rows + 3, 0, max(left - 2 * rows - 2, 1), top),
            gallery=Box(1, top + gap, left, height - top - gap),
            side=Box(left + 3, 0, side, height),
        )

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        layout, row = self._pad_layout(), self.pad.given
        self._draw_pad(scene, canvas.part(*layout.pad))
        try:
            self._draw_reading(scene, canvas.part(*layout.side), row)
            self._draw_given(scene, canvas.part(*layout.given), row)
            self._draw_gallery(scene, canvas.part(*layout.gallery))
        except PluginError as error:  # the settings stay, so another activation can be chosen
            draw_fault(canvas.part(width=layout.side.left - 1), error, scene.theme)

    def _draw_pad(self, scene: Scene, canvas: Canvas) -> None:
        theme, pad = scene.theme, self.pad
        drawing, (height, width) = pad.drawing, pad.drawing.ink.shape
        label = (
            ""
            if pad.is_new or pad.label is None
            else f"is {shorten(scene.data.classes[pad.label], 7)}"
        )
        canvas = draw_heading(
            canvas,
            drawing.name.capitalize() or "Pad",
            theme,
            [(label, theme.muted)] if label else [],
        )
        # A long notice hides a sketch's last rows, so that the pad never shrinks under the mouse.
        rows = max(canvas.height, height) if drawing.is_sketch else canvas.height
        size = columns, rows = cells_for(drawing.ink.shape, (canvas.width, rows))
        canvas = canvas.part(0, 0, columns, min(rows, canvas.height))
        canvas.paste(ink_cells(drawing.ink, size, theme))
        if pad.is_in_use:
            y = (2 * pad.cursor[0] + 1) * rows // (2 * height)
            x, span = pad.cursor[1] * canvas.width // width, max(canvas.width // width, 1)
            canvas.text(x, y, ("[" + "+" * (span - 2) + "]") if span > 1 else "+", theme.selected)
            canvas.urgent_rows.append(canvas.top + y)
        elif pad.is_new and self._may_draw():
            pen = theme.muted._replace(paper=canvas.cell(0, 0)[1].paper)
            canvas.part(3, canvas.height // 2 - 2, canvas.width - 6).paragraph(0, INVITATION, pen)
        canvas.on_mouse(*(partial(self._point, size, drags) for drags in (False, True)))

    def _draw_given(self, scene: Scene, canvas: Canvas, row: Floats) -> None:
        theme, model, shape = scene.theme, scene.snapshot.predictor, shape_of(scene.data)
        title = "For example" if self.pad.is_new else "It is given"
        shows_evidence = self.pad.shows_evidence and scene.style.shaded
        canvas = draw_heading(canvas, "Why" if shows_evidence else title, theme)
        size = cells_for(shape, (canvas.width, canvas.height - 2))
        below = canvas.part(0, size[1])
        if not shows_evidence:
            canvas.paste(ink_cells(as_pictures(scene.data, row)[0], size, theme))
            below.paragraph(0, theme.spell(f"{shape[1]}×{shape[0]} pixels"), theme.muted)
            return
        measure = partial(pulls, model, row, scene.data.inputs.spans)
        heavy = is_heavy(model, len(row), with_data=False)
        found = scene.pictures.latest(("pulls", len(row)), (model, row.tobytes()), measure, heavy)
        if found is not None:
            canvas.paste(signed_cells(found.reshape(shape), size, theme))
        answer = shorten(scene.data.classes[int(model.predict(row[None])[0])], 8)
        for y, (sign, words) in enumerate(((1.0, f" for {answer}"), (-1.0, " against"))):
            below.paste(signed_cells(np.array([[sign]]), (2, 1), theme), 0, y)
            below.text(2, y, words, theme.muted)
        below.paragraph(2, "A blank pixel counts too.", theme.muted)

    def _draw_reading(self, scene: Scene, canvas: Canvas, row: Floats) -> None:
        """The settings take the whole side. Otherwise the answer goes above the loss."""
        if self.settings.has_focus:
            self.draw_side(scene, canvas)
            return
        if not scene.style.shaded:
            draw_heading(canvas, "It reads", scene.theme).paragraph(1, HIDDEN, scene.theme.muted)
            return
        rows = min(len(scene.data.classes), max(canvas.height - 11, 10), canvas.height - 3)
        bars = draw_heading(canvas, "It reads", scene.theme).part(height=rows)
        draw_probabilities(scene, bars, row, self.pad.label)
        below = canvas.part(0, rows + 1)
        if not self.context.has(Needs.HISTORY):
            return
        if below.height >= FEWEST_SPARKLINE_ROWS + SCORE_ROWS + 1:
            self.draw_progress(scene, below.part(0, 1), below.height - SCORE_ROWS - 1)
        else:
            draw_scores(scene, below)

    def _draw_gallery(self, scene: Scene, canvas: Canvas) -> None:
        if canvas.height < FEWEST_GALLERY_ROWS or not scene.style.shaded:
            return
        mistakes, theme = latest_exhibits(scene), scene.theme
        more = (
            [("  V", theme.accent), (" more", theme.muted)] if self.context.offers("views") else []
        )

        def open_on_pad(place: int) -> None:
            if mistakes and self._may_draw():
                self.pad.open(mistakes[place].row)

        if mistakes is not None:
            lines, picture_of = max(canvas.height // 6, 1), partial(picture_in, scene.data)
            draw_mistakes(scene, canvas, mistakes, picture_of, lines, open_on_pad, more)

    def status(self, scene: Scene) -> list[Span]:
        theme, pad = scene.theme, self.pad
        if self.settings.has_focus:
            return super().status(scene)
        if pad.is_new and not (self.context.has_user_acted or self.context.guide):
            noun = scene.snapshot.predictor.noun
            return [
                (f"The {noun} learns to read pictures. Draw one, and watch the bars.", theme.text)
            ]
        spans = [(f"{pad.tool.value}  ", theme.accent)] if pad.tool.value else []
        if pad.is_in_use and not pad.drawing.is_sketch:
            at = np.ravel_multi_index(pad.cursor, pad.drawing.ink.shape)
            spans.append(
                (f"{shorten(scene.data.columns[at], 16)} = {pad.given[at]:.4g}  ", theme.text)
            )
        if not (pad.is_new or pad.drawing.ink.any()) and scene.style.shaded:
            spans.append(("The pad is blank, but the bars must still add up to 100%.", theme.muted))
        elif pad.pixels_changed:
            spans.append((f"{count(pad.pixels_changed, 'pixel')} changed", theme.muted))
        return spans
