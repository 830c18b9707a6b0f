"""The loss, the score and the settings in force, as labelled lines."""

import math
from collections.abc import Sequence

from tui_nn.app.scene import Scene
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.evaluation.scores import plain_metric
from tui_nn.runs.snapshot import Snapshot
from tui_nn.settings.settings import Settings
from tui_nn.text import fixed, percent
from tui_nn.training.trainer import hyperparameters

LABEL_WIDTH = 9

Fact = tuple[str, Sequence[Span]]


def side_width(width: int) -> int:
    return min(max(30, width * 3 // 10), 52)


def draw_facts(scene: Scene, canvas: Canvas, lines: Sequence[Fact]) -> int:
    """Labels end in one column, so that each reads `engine numpy`. Returns the rows used."""
    for row, (label, value) in enumerate(lines):
        canvas.text_before(LABEL_WIDTH, row, label, scene.theme.muted)
        x = LABEL_WIDTH + 1
        for text, pen in value:
            if x == LABEL_WIDTH + 1:
                x = canvas.text(x, row, shorten(text, canvas.width - x), pen)
            elif x + width_of(text) <= canvas.width:  # an extra that does not fit is left out
                x = canvas.text(x, row, text, pen)
    return len(lines)


def has_test_loss(run: Snapshot) -> bool:
    """A run from elsewhere may have test points, and yet give no loss for them."""
    if run.insides is not None:
        return bool(run.data.test.any())
    return run.metrics is not None and run.metrics.test_loss is not None


def draw_scores(scene: Scene, canvas: Canvas) -> int:
    """Draw the loss and the score, with any test points' on the right. Return the rows used."""
    theme, run = scene.theme, scene.snapshot
    now = run.metrics if scene.style.shaded else None
    _, loss, score, test_loss, test_score = now or (0, None, None, None, None)
    rows = (
        ("loss", [_number(loss)], [_number(test_loss)]),
        (plain_metric(run.data).title, _score(run, score, False), _score(run, test_score, True)),
    )
    for y, (label, (train, *extra), test) in enumerate(rows):
        line = canvas.part(0, y, height=1)
        if run.data.test.any() if y else has_test_loss(run):
            side = "test" if y else run.held_out_side
            if extra and LABEL_WIDTH + len(f" {train} {side} {test[-1]}") > line.width:
                train, extra = extra[0], []  # the percentage is shorter than the count
            line = _draw_test_score(line, [train, *extra], test, f"{side} ", theme)
        value = [(train, theme.strong), *((f" {text}", theme.muted) for text in extra)]
        draw_facts(scene, line, [(label, value)])
    return len(rows)


def _draw_test_score(
    line: Canvas, train: list[str], test: list[str], word: str, theme: Theme
) -> Canvas:
    """Write as much as the training score leaves room for. Returns the rest of the line."""
    text = " ".join(test)
    if LABEL_WIDTH + len(f" {' '.join(train)}  {word}{text}") > line.width:
        text = test[-1]
    if LABEL_WIDTH + len(f" {train[0]} {word}{text}") > line.width:
        word = ""
    start = line.width - len(word + text)
    line.spans(start, 0, [(word, theme.muted), (text, theme.test)])
    return line.part(width=start - 1)


def _number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    return fixed(value) if abs(value) < 1e4 else f"{value:.2e}"


def _score(run: Snapshot, score: float | None, is_test: bool) -> list[str]:
    """Give an R², or an accuracy both as a count and as a percentage."""
    if run.data.is_regression:
        return [plain_metric(run.data).text(score)]
    total = int((run.data.test == is_test).sum())
    if score is None or math.isnan(score):
        return ["-" if total else "0/0"]
    return [f"{round(score * total)}/{total}", percent(score, 0)]


def summary(scene: Scene, usual: Settings | None = None) -> list[Fact]:
    """List the settings in force, the most telling first. Some are left out if they are `usual`."""
    theme, settings, network = scene.theme, scene.model.settings, scene.model.network
    shape = str(network)
    if len(shape) > 12 and len(set(settings.hidden)) == 1:
        shape = (
            f"{network.sizes[0]}-{settings.hidden[0]}×{len(settings.hidden)}-{network.sizes[-1]}"
        )
    l1, l2, input_l1 = settings.penalties
    penalties = [f"{name} {size:g}" for name, size in (("L1", l1), ("L2", l2)) if size]
    in_force = hyperparameters(settings, scene.snapshot.epoch).rate
    rate = f"{in_force:g}" if in_force == settings.lr else f"{in_force:.3g}"
    if usual is None or settings.batch != usual.batch:
        rate += f", batch {settings.batch or 'all'}"
    is_plain = settings.features in (("x", "y"), ("x",))
    lines = {
        "network": f"{shape} {settings.activation}" if settings.hidden else shape,
        "rate": rate,
        "engine": settings.engine if scene.shows_engine else "",
        "optimizer": "" if usual and settings.optimizer == usual.optimizer else settings.optimizer,
        "dropout": f"{settings.dropout:g}" if settings.dropout else "",
        "penalty": ", ".join(penalties),
        "input L1": f"{input_l1:g}" if input_l1 else "",
        "schedule": f"{settings.schedule} from {settings.lr:g}"
        if settings.has_schedule and not (usual and usual.has_schedule)
        else "",
        "clip": f"{settings.clip:g}" if settings.clip else "",
        "features": "" if is_plain else ",".join(settings.features),
        "speed": {"auto": "", "max": "max"}.get(scene.speed, f"{scene.speed} epochs/s"),
    }
    extras = {"engine": [(f" {epoch_cost(scene)}", theme.muted)]}
    return [
        (label, [(text, theme.text), *extras.get(label, [])])
        for label, text in lines.items()
        if text
    ]


def epoch_cost(scene: Scene) -> str:
    """Say how long an epoch takes, if that is known. It changes seldom enough to be read."""
    seconds = scene.insides.epoch_seconds
    place, period = ("cost", scene.model.settings.engine, seconds is None), 2 * scene.refresh_period
    cost = scene.pictures.get(place, [seconds], lambda: scene.duration(seconds or 0), period)
    return f"{cost}/epoch" if cost and seconds else ""
