"""The gallery: pictures with the model's answers, and its surest mistakes first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_nn.app.context import PagedView
from tui_nn.app.feature import Needs
from tui_nn.app.keymap import DIRECTIONS, command
from tui_nn.app.panels.lists import draw_scrollbar, moved, window
from tui_nn.app.panels.parts import draw_heading, draw_tabs, row_name
from tui_nn.app.scene import Scene, is_heavy
from tui_nn.arrays import Floats, Ints
from tui_nn.data import edits
from tui_nn.data.dataset import Dataset
from tui_nn.data.pictures import as_pictures, drawn_rows, judged_rows, shape_of
from tui_nn.data.planes import Predictor
from tui_nn.draw.canvas import Canvas, Rows, Size, Span, shorten, width_of
from tui_nn.features.pictures.cells import cells_for, ink_cells
from tui_nn.text import percent

PAGES = MISREAD, RIGHT, YOURS = "misread", "right", "yours"
NARROWEST = 8  # columns, which a caption needs
TALLEST_NEEDED = 7  # rows, in which a picture of any size can be made out


class Exhibit(NamedTuple):
    """A row's picture, with the model's answer and its probability."""

    row: int
    answer: int
    sureness: float


def exhibits(
    data: Dataset, rows: Ints, answers: Floats, sureness: Floats, page: str
) -> list[Exhibit]:
    """Mistakes come surest first, and right answers least sure first."""
    is_wrong, order = answers != data.labels[rows], np.argsort(sureness, kind="stable")
    kept = {MISREAD: order[is_wrong[order]][::-1], RIGHT: order[~is_wrong[order]]}.get(page, ...)
    parts = rows[kept].tolist(), answers[kept].astype(int).tolist(), sureness[kept].tolist()
    return list(map(Exhibit, *parts))


def exhibits_of(predictor: Predictor, page: str = MISREAD) -> list[Exhibit]:
    data, rows = predictor.data, judged_rows(predictor.data)
    if page == YOURS:
        rows = drawn_rows(data)
    if not len(rows):
        return []
    answers = predictor.predict(data.rows[rows])
    sureness = predictor.probabilities(data.rows[rows])[answers.astype(int), np.arange(len(rows))]
    return exhibits(data, rows, answers, sureness, page)


def latest_exhibits(scene: Scene, page: str = MISREAD) -> list[Exhibit] | None:
    """With many pictures they lag behind the network, and at first there are none."""
    model = scene.snapshot.predictor
    heavy = is_heavy(model, 2 * len(judged_rows(scene.data)), with_data=False)
    place = "exhibits", page, scene.data
    return scene.pictures.latest(place, model, partial(exhibits_of, model, page), heavy)


class Wall(NamedTuple):
    """Pictures side by side, each with a line for its caption beneath."""

    picture: Size
    across: int
    down: int

    @classmethod
    def within(cls, size: Size, shape: tuple[int, ...], lines: int) -> "Wall":
        """Make the pictures as large as lets so many lines of them fit."""
        legible = min(max(shape[0] // 2, NARROWEST // 2), TALLEST_NEEDED, size[1] - 1)
        rows = max(size[1] // lines - 1, legible, 1)
        width, height = cells_for(shape, (min(2 * rows, size[0] - 1), rows))
        across = max((size[0] + 1) // (max(width, NARROWEST) + 1), 1)
        return cls((width, height), across, max(size[1] // (height + 1), 1))

    def stepped(self, place: int, count: int, dx: int, dy: int) -> int:
        return moved(place, dx + dy * self.across, count)

    def frames(self, canvas: Canvas, count: int, chosen: int) -> dict[int, Canvas]:
        """Give a frame to each place that is in sight while this one is chosen."""
        width, height = max(self.picture[0], NARROWEST), self.picture[1] + 1
        lines = window(-(-count // self.across), chosen // self.across, self.down)
        shown = range(lines.start * self.across, min(lines.stop * self.across, count))
        spots = (divmod(place - shown.start, self.across) for place in shown)
        parts = (canvas.part(x * (width + 1), y * height, width, height) for y, x in spots)
        return dict(zip(shown, parts, strict=True))


def draw_exhibits(
    scene: Scene,
    canvas: Canvas,
    wall: Wall,
    shown: list[Exhibit],
    picture_of: Callable[[int], Floats],
    chosen: int | None = None,
    click: Callable[[int], object] = lambda place: None,
) -> None:
    theme, data = scene.theme, scene.data
    for place, frame in wall.frames(canvas, len(shown), chosen or 0).items():
        row = shown[place].row
        make = partial(_cells, picture_of, row, wall.picture, scene)
        frame.paste(scene.pictures.get(("exhibit", row), (data, wall, theme), make))
        _draw_caption(scene, frame.part(0, frame.height - 1), shown[place], place == chosen)
        frame.on_click(partial(click, place))


def _draw_caption(scene: Scene, line: Canvas, exhibit: Exhibit, is_chosen: bool) -> None:
    """`8→1 97%` is an 8 that was taken for a 1, and how surely. The names matter the most."""
    theme, classes, label = scene.theme, scene.data.classes, int(scene.data.labels[exhibit.row])
    spans = [(classes[label], theme.text)]
    if exhibit.answer != label:
        room = max((line.width - 1) // 2, line.width - 1 - width_of(classes[exhibit.answer]))
        spans = [
            (classes[label][:room], theme.text),
            (">" if theme.ascii_only else "→", theme.muted),
        ]
        spans.append((classes[exhibit.answer], theme.bad))
    share = percent(exhibit.sureness, 0)
    if (gap := line.width - sum(width_of(text) for text, _ in spans) - len(share)) > 0:
        spans.append((" " * gap + share, theme.muted))
    line.spans(0, 0, [(text, theme.selected if is_chosen else pen) for text, pen in spans])


def _cells(picture_of: Callable[[int], Floats], row: int, size: Size, scene: Scene) -> Rows:
    return ink_cells(picture_of(row), size, scene.theme)


def picture_in(data: Dataset, row: int) -> Floats:
    return np.asarray(as_pictures(data, data.rows[row])[0])


def tally(data: Dataset, count: int) -> str:
    kind = "test" if data.test.any() else "training"
    return f"{count:,} of {len(judged_rows(data)):,} {kind} pictures"


def draw_mistakes(
    scene: Scene,
    canvas: Canvas,
    mistakes: list[Exhibit],
    picture_of: Callable[[int], Floats],
    lines: int,
    click: Callable[[int], object] = lambda place: None,
    more: Sequence[Span] = (),
    chosen: int | None = None,
) -> None:
    """Draw the surest of them under a heading, in about so many lines."""
    remark = [(tally(scene.data, len(mistakes)), scene.theme.muted), *more]
    canvas = draw_heading(canvas, "Misread", scene.theme, remark)
    if mistakes:
        wall = Wall.within(canvas.size, picture_of(mistakes[0].row).shape, lines)
        draw_exhibits(scene, canvas, wall, mistakes, picture_of, chosen, click)


class GalleryView(PagedView):
    """The order changes as the network learns, and the cursor keeps its place on the wall."""

    name = "gallery"
    heading = "The gallery"
    pages = PAGES
    _chosen = 0

    def still_applies(self) -> bool:
        return self.context.has(Needs.PICTURES)

    def turn_to(self, page: str) -> None:
        self.page, self._chosen = page, 0

    @property
    def _wall(self) -> Wall:
        (width, height), shape = self.context.view_size, shape_of(self.context.snapshot.data)
        return Wall.within((width - 3, height - 1), shape, lines=3)

    @property
    def _rows(self) -> list[int]:
        return [each.row for each in exhibits_of(self.context.snapshot.predictor, self.page)]

    @command(" ".join(DIRECTIONS), "Choose a picture", label="arrows", hint="choose", rank=2)
    def steer(self, key: str) -> None:
        self._chosen = self._wall.stepped(self._chosen, len(self._rows), *DIRECTIONS[key])

    @command("enter", "Open it on the pad", hint="open", rank=3)
    def open_chosen(self) -> None:
        if rows := self._rows:
            self.context.open_row(rows[moved(self._chosen, 0, len(rows))])

    def _shows_yours(self) -> bool:
        return self.page == YOURS

    @command(
        "x", "Remove a drawing of yours", control="edit", hint="remove", rank=4, when=_shows_yours
    )
    def remove(self) -> None:
        if rows := self._rows:
            data = edits.remove(self.context.board.data, rows[moved(self._chosen, 0, len(rows))])
            self.context.board.edit(data, "Removed your drawing.")

    def _click(self, place: int) -> None:
        is_second, self._chosen = place == self._chosen, place
        if is_second:
            self.open_chosen()

    def draw(self, canvas: Canvas, scene: Scene) -> None:
        theme, shown, wall = scene.theme, latest_exhibits(scene, self.page), self._wall
        draw_tabs(canvas.part(1), self.pages, self.page, theme, self.turn_to)
        if shown is None:
            return
        if self.page != YOURS:
            canvas.text_before(canvas.width - 1, 0, tally(scene.data, len(shown)), theme.muted)
        if not shown:
            words = (
                "Draw on the pad, and c adds the drawing here." if self.page == YOURS else "None."
            )
            canvas.text(2, 2, words, theme.muted)
        canvas, chosen = canvas.part(1, 1), moved(self._chosen, 0, len(shown))
        canvas.on_mouse(wheel=lambda direction: self.steer("up" if direction > 0 else "down"))
        picture_of = partial(picture_in, scene.data)
        draw_exhibits(scene, canvas, wall, shown, picture_of, chosen, self._click)
        lines = -(-len(shown) // wall.across)
        draw_scrollbar(canvas, window(lines, chosen // wall.across, wall.down), lines, theme)

    def status(self, scene: Scene) -> list[Span]:
        if not (shown := latest_exhibits(scene, self.page)):
            return []
        data, (row, answer, sureness) = scene.data, shown[moved(self._chosen, 0, len(shown))]
        label, answered = (shorten(data.classes[int(at)], 14) for at in (data.labels[row], answer))
        words = f" is labelled {label}, and read as {answered} with probability {percent(sureness)}"
        return [(row_name(data, row), scene.theme.text), (words, scene.theme.muted)]
