"""Editing the points and moving about the plane, as any view with a plane does them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tui_nn.app.context import Context
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.editor import Editor
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import ARROWS, DIRECTIONS, LETTERS, STRIDES, Commands, command
from tui_nn.app.scene import Scene
from tui_nn.draw import marks, shading
from tui_nn.draw.canvas import Canvas, Size, Span
from tui_nn.views.plane.row import RowView


def draw_cursor(scene: Scene, plane: Canvas, editor: Editor) -> None:
    """Also light up the point that an edit would act on. It shows its class, even if wrong."""
    data, cursor = scene.data, editor.cell(plane.size)
    plane.urgent_rows.append(plane.top + cursor[1])
    if not editor.is_in_use:
        return
    plane.text(*cursor, "+", scene.theme.cursor)
    if (row := editor.marked_row(plane.size)) is not None:
        x, y = scene.camera.viewport(*plane.size).cell_of(scene.plane.spots[row])
        glyph, pen = marks.marked(scene.theme, marks.point_classes(data)[row], data.test[row])
        plane.text(x, y, glyph, scene.theme.cursor if (x, y) == cursor else pen)
        plane.urgent_rows.append(plane.top + y)


def pen_of(scene: Scene, pen: float) -> Span:
    theme = scene.theme
    if scene.data.is_regression:
        side = int(shading.centred(scene.data, np.array(pen)) > 0)
        return f"{pen:.3g}", theme.class_pen(side)
    return theme.swatch(int(pen))


@dataclass(frozen=True, eq=False, repr=False)
class PointCommands(Commands):
    """The editor's commands, for a plane of this size."""

    context: Context
    size: Size

    heading = "Points and the plane"

    @property
    def editor(self) -> Editor:
        return self.context.plane.editor

    def _steer_word(self) -> str:
        if not self.editor.plane.takes_points:
            return "rows"
        return "edit" if self.context.offers("edit") else ""

    def _enter_word(self) -> str:
        if not self.editor.plane.takes_points:
            return "open"
        if self.editor.carried_row is not None:
            return "drop"
        return "spray" if self.editor.is_brushing else "add"

    def _pen_word(self) -> str:
        if not self.editor.plane.takes_points or self.editor.plane.height_is_label:
            return ""
        return "value" if self.editor.data.is_regression else "class"

    def _move_word(self) -> str:
        return "move" if self.editor.plane.takes_points else ""

    def _brush_word(self) -> str:
        if not self.editor.plane.takes_points:
            return ""
        return "brush off" if self.editor.is_brushing else "brush"

    def _zoom_word(self) -> str:
        return "zoom" if self.context.offers("edit") or not self.context.guide else ""

    def _has_other_axes(self) -> bool:
        return not self.editor.plane.takes_points and self.context.has(Needs.NETWORK)

    @command(
        " ".join(ARROWS | LETTERS), "Move the cursor; so do h, j, k and l",
        label="arrows", hint=_steer_word, rank=42,
    )  # fmt: skip
    def steer(self, key: str) -> None:
        self.editor.steer(self.size, *DIRECTIONS[key])

    @command(" ".join(STRIDES), "Move it further", label="HJKL")
    def stride(self, key: str) -> None:
        self.steer(key)

    @command(
        "enter",
        "Add a point; with many columns, open a row",
        control="edit",
        hint=_enter_word,
        rank=90,
    )
    def press(self) -> None:
        editor = self.editor
        if not editor.plane.takes_points:  # it opens the nearest row, as none can be added
            RowView.open(self.context)
        else:
            editor.press(self.size)

    @command("c", "Change the pen's class", control="edit", hint=_pen_word, rank=91)
    def next_pen(self) -> None:
        self.editor.next_pen()

    @command(
        "x delete backspace", "Delete the marked point", control="edit", hint="delete", rank=92
    )
    def delete(self) -> None:
        self.editor.delete(self.size)

    @command("f", "Flip the marked point", control="edit", hint="flip", rank=94)
    def flip(self) -> None:
        self.editor.flip(self.size)

    @command("m", "Move the marked point", control="edit", hint=_move_word, rank=95)
    def carry(self) -> None:
        self.editor.carry(self.size)

    @command("a", "Brush on or off: spray points", control="edit", hint=_brush_word, rank=93)
    def toggle_brush(self) -> None:
        self.editor.toggle_brush()

    @command(
        "escape", "Put down the brush or the point, then the cursor",
        hint=lambda self: "stop" if self.editor.is_in_use else "",
    )  # fmt: skip
    def put_down(self) -> None:
        if self.editor.holds_tool:
            self.editor.drop_tools()
        else:
            self.editor.put_away()

    @command("", "Add a class", control="edit")
    def new_class(self) -> None:
        self.editor.new_class()
        self.context.prompts.say("The pen holds a new class; enter adds its first point.")

    @command("X", "Clear the board of points", control="edit")
    def clear(self) -> None:
        self.context.board.clear()

    @command("", "Restore the preset's or the file's points", control="edit")
    def restore(self) -> None:
        self.context.board.restore()
        self.editor.reset_view()

    @command("", "Train on through edits, or restart at each", control="edit")
    def toggle_through_edits(self) -> None:
        board, say = self.context.board, self.context.prompts.say
        board.toggle_training_through_edits()
        if board.trains_through_edits:
            say("Training now goes on through edits, with the weights it has.")
        else:
            say("Each edit now retrains the network from its starting weights.")

    @command(
        "P",
        "Axes: the network's own, or two columns...",
        control="views",
        hint="axes",
        rank=41,
        when=_has_other_axes,
    )
    def choose_axes(self) -> None:
        axes, names = self.editor.axes, self.editor.data.inputs.names

        def ask(
            title: str, pick: Callable[[int], None], first: list[Choice], taken: int = -1
        ) -> None:
            columns = [Choice(n, partial(pick, at)) for at, n in enumerate(names) if at != taken]
            self.context.prompts.open(Chooser(title, first + columns if len(names) > 1 else first))

        def choose_second(across: int) -> None:
            ask("Up the plane", partial(axes.choose, across), [], taken=across)

        own = [
            Choice("the network's own plane", axes.follow_network, "turns as it learns"),
            Choice("hold that plane still", axes.hold),
        ]
        ask("Across the plane", choose_second, [] if len(names) == 2 else own)

    @command("z", "Zoom in; the cursor then pans at the edges", hint=_zoom_word, rank=85)
    def zoom_in(self) -> None:
        self.editor.zoom(self.size, +1)

    @command("Z", "Zoom out")
    def zoom_out(self) -> None:
        self.editor.zoom(self.size, -1)

    @command("p", "Pan to the cursor")
    def centre(self) -> None:
        self.editor.centre(self.size)

    @command("0", "Show all the data again")
    def reset_view(self) -> None:
        self.editor.reset_view()

    @command("w", "Lines: the boundary, each unit's, none", control="views")
    def cycle_lines(self) -> None:
        self.context.plane.cycle_lines(+1)

    @command("T", "Show or hide the test points", control="views")
    def toggle_test_points(self) -> None:
        self.context.plane.toggle_test_points()

    @command("", "Hard or soft shading", control="views")
    def toggle_shading(self) -> None:
        self.context.plane.restyle(hard=not self.context.plane.style.hard)
