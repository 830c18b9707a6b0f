"""The loss, the score and the settings in force, as labelled lines."""

from collections.abc import Sequence

from tui_nn.app.scene import Scene
from tui_nn.data.dataset import Dataset
from tui_nn.draw import charts
from tui_nn.draw.canvas import Canvas, Span, shorten, width_of
from tui_nn.draw.theme import Theme
from tui_nn.runs.snapshot import Snapshot
from tui_nn.text import fixed
from tui_nn.training.trainer import hyperparameters

LABEL_WIDTH = 9
_BY_IMPORTANCE = (
    "network", "rate", "engine", "optimizer", "dropout", "penalty", "schedule", "clip", "features",
    "speed", "size", "loss type",
)  # fmt: skip

Fact = tuple[str, Sequence[Span]]


def side_width(width: int) -> int:
    return min(max(30, width * 3 // 10), 52)


def score_name(data: Dataset) -> str:
    return "R²" if data.is_regression else "accuracy"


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


def percent(share: float) -> str:
    """Never 100% for less than all."""
    return "100%" if share >= 1 else f"{min(round(100 * share), 99)}%"


def draw_scores(scene: Scene, canvas: Canvas, spark_height: int = 1) -> int:
    """Draw the loss and the score, with those of any test points on the right, then the trend."""
    theme, run = scene.theme, scene.snapshot
    now = run.metrics if scene.style.shaded else None
    _, loss, score, test_loss, test_score = now or (0, None, None, None, None)
    rows = (
        ("loss", [_number(loss)], [_number(test_loss)]),
        (score_name(run.data), _score(run, score, False), _score(run, test_score, True)),
    )
    for y, (label, (train, *extra), test) in enumerate(rows):
        line = canvas.part(0, y, height=1)
        if run.data.test.any():
            line = _draw_test_score(line, [train, *extra], test, theme)
        value = [(train, theme.strong), *((f" {text}", theme.muted) for text in extra)]
        draw_facts(scene, line, [(label, value)])
    if spark_height and now is not None:
        draw_facts(
            scene, canvas.part(0, 2), [("lately", _trend(scene, canvas.width - LABEL_WIDTH - 1))]
        )
    return len(rows) + min(spark_height, 1)


def _draw_test_score(line: Canvas, train: list[str], test: list[str], theme: Theme) -> Canvas:
    """Write as much as the training score leaves room for. Returns the rest of the line."""
    word, text = "test ", " ".join(test)
    if LABEL_WIDTH + len(f" {' '.join(train)}  {word}{text}") > line.width:
        text = test[-1]
    if LABEL_WIDTH + len(f" {train[0]} {word}{text}") > line.width:
        word = ""
    start = line.width - len(word + text)
    line.spans(start, 0, [(word, theme.muted), (text, theme.test)])
    return line.part(width=start - 1)


def _number(value: float | None) -> str:
    return "-" if value is None else fixed(value)


def _score(run: Snapshot, score: float | None, is_test: bool) -> list[str]:
    """Give an R², or an accuracy both as a count and as a percentage."""
    if run.data.is_regression:
        return [_number(score)]
    total = int((run.data.test == is_test).sum())
    if score is None:
        return ["-" if total else "0/0"]
    return [f"{round(score * total)}/{total}", percent(score)]


def _trend(scene: Scene, width: int) -> list[Span]:
    """A sparkline of the loss over the last quarter of the run, and how much that has changed."""
    theme, run, bars = scene.theme, scene.snapshot, width - len(" ↓100%")
    span = min(run.epoch, max(run.epoch // 4, bars - 1))
    epochs = [run.epoch - span + span * bar // (bars - 1) for bar in range(bars)]
    losses = [row.loss for row in run.history.at(epochs, run.epoch)]
    if len(losses) < 2:
        return [("-", theme.muted)]
    return [
        (charts.sparkline(losses), theme.accent),
        (f" {change(losses[0], losses[-1])}", theme.muted),
    ]


def change(before: float, after: float) -> str:
    """`↓12%`, `↑0.3%`, or `flat` where the change is under a twentieth of a percent."""
    share = abs(after - before) / max(before, 1e-300)
    if share < 0.0005:
        return "flat"
    if share >= 9.995:
        return "↑↑↑"
    return f"{'↓' if after < before else '↑'}{share:.{1 if share < 0.0995 else 0}%}"


def summary(scene: Scene, rows: int, is_roomy: bool) -> list[Fact]:
    """List the settings in force: as many as fit in these rows, leaving out the least telling."""
    theme = scene.theme
    run = scene.snapshot
    settings = scene.model.settings
    network = scene.model.network
    shape = str(network)
    if len(shape) > 12 and len(set(settings.hidden)) == 1:
        shape = (
            f"{network.sizes[0]}-{settings.hidden[0]}×{len(settings.hidden)}-{network.sizes[-1]}"
        )
    penalties = [f"{name} {v:g}" for name, v in (("L1", settings.l1), ("L2", settings.l2)) if v]
    seconds = scene.insides.epoch_seconds
    place, period = ("cost", settings.engine, seconds is None), 2 * scene.refresh_period
    cost = scene.pictures.get(place, [seconds], lambda: scene.duration(seconds or 0), period)
    in_force = hyperparameters(settings, run.epoch).rate
    rate = f"{in_force:g}" if in_force == settings.lr else f"{in_force:.3g}"
    is_plain = settings.features in (("x", "y"), ("x",))
    lines = {
        "network": f"{shape} {settings.activation}" if settings.hidden else shape,
        "size": f"{network.parameter_count} parameters" if is_roomy else "",
        "features": "" if is_plain else ",".join(settings.features),
        "loss type": settings.loss if is_roomy else "",
        "optimizer": settings.optimizer,
        "rate": f"{rate}, batch {settings.batch or 'all'}",
        "schedule": f"{settings.schedule} from {settings.lr:g}" if settings.has_schedule else "",
        "clip": f"{settings.clip:g}" if settings.clip else "",
        "dropout": f"{settings.dropout:g}" if settings.dropout else "",
        "penalty": ", ".join(penalties),
        "speed": f"{scene.speed} epochs/s" if scene.speed[0].isdigit() else scene.speed,
        "engine": settings.engine,
    }
    kept = [label for label in _BY_IMPORTANCE if lines[label]][: max(rows, 0)]
    extras = {"engine": [(f" {cost}/epoch", theme.muted)] if cost and seconds else []}
    return [
        (label, [(text, theme.text), *extras.get(label, [])])
        for label, text in lines.items()
        if label in kept
    ]
