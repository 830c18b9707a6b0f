"""A race's or a comparison's results as words, as a table of text, and as JSON."""

from collections.abc import Sequence

import numpy as np

from tui_nn.draw.canvas import width_of
from tui_nn.evaluation.intervals import Place
from tui_nn.evaluation.scores import plain_metric
from tui_nn.features.races.comparison import Cell, Comparison
from tui_nn.features.races.race import ClassicLane, Judgement, Lane, Race
from tui_nn.nn.metrics import ACCURACY, Metric, name_of
from tui_nn.text import count, fixed, percent, plain, shortened

MARKS = {Place.ABOUT_EQUAL: "=", Place.TOO_NOISY: "?"}


def amount_text(metric: Metric, amount: float, sign: str = "") -> str:
    """Write a spread or a difference. One of percentages is in points."""
    if metric.write is percent:
        return f"{round(100 * amount, 1) + 0.0:{sign}.1f}"
    if metric.best and abs(amount) < 9.999:
        return f"{round(amount, 3) + 0.0:{sign}.3f}"
    if abs(amount) < 999:
        return f"{amount:{sign}.3g}"
    style = ".0f" if abs(amount) < 1e6 else ".0e"
    return f"{amount:{sign}{style}}"


def loss_text(loss: float | None) -> str:
    if loss is None:
        return "-"
    return fixed(loss) if loss < 1000 else f"{loss:.1e}"


def target_words(race: Race) -> str:
    return f"R² {race.target:g}" if race.data.is_regression else f"{race.target * 100:g}%"


def measures(lane: Lane | ClassicLane) -> Sequence[float | None]:
    """Give the loss and the score, and then those of the test points."""
    if isinstance(lane, ClassicLane):
        return None, lane.score, None, lane.test_score
    return lane.run.metrics[1:] if lane.run.metrics else [None] * 4


def race_verdict(race: Race, leader: Lane | ClassicLane | None) -> str:
    if not race.can_be_judged:
        return "No test points, so no winner"
    if race.guessing is None:
        return f"Points with one label have no {race.metric.title}, so no winner"
    if leader is None:
        standings = race.standings
        if any(standing.arrival is not None for standing in standings):
            return f"A tie: level to {target_words(race)}"
        return "A tie: the lead is within the noise" if standings else ""
    why = f"best test {race.metric.title}" if race.has_test_points else f"best {race.metric.title}"
    if race.arrival(leader) is not None:
        why = f"first to {target_words(race)}"
    return f"{race.lanes.index(leader) + 1} leads: {why}"


def method(comparison: Comparison) -> str:
    """Say what the scores are, as in `mean accuracy on 5 folds of the training points`."""
    score, repeats, grouping = comparison.metric.title, comparison.repeats, comparison.data.grouping
    column = "" if grouping is None else shortened(grouping.column, 16)
    if comparison.folds:
        times = f"{repeats} × " if repeats > 1 else ""
        cut = f", by {column}" if column else ""
        return f"mean {score} on {times}{comparison.folds} folds of the training points{cut}"
    share = f"{comparison.settings.test_fraction:.0%}" + (f" by {column}" if column else "")
    return f"mean test {score} on {repeats} splits that hold out {share}"


def comparison_verdict(comparison: Comparison) -> list[str]:
    """Say who won, and how the best lane did on the test points."""
    if comparison.epoch < comparison.goal:
        return []
    if not comparison.ranking:
        failure = comparison.cells[0].failure
        return [plain(f"No lane finished. {failure or ''}".strip())]
    lines, metric, test = [_who_won(comparison)], comparison.metric, comparison.test
    if test is not None and test.score is None:
        lines.append("Trained on all the training points, it diverged.")
    elif test is not None and _number(test.score) is None:
        lines.append(f"The test points have one label, and so no {metric.title}.")
    elif test is not None:
        score = metric.text(test.score)
        if metric is not ACCURACY:
            score = f"{metric.title} {score}"
        if test.interval is not None:
            score += f" (95%: {' to '.join(map(metric.text, test.interval))})"
        lines.append(f"Tested once, it scores {score} on {count(test.tested_on, 'test point')}.")
    return lines


def _who_won(comparison: Comparison) -> str:
    best = comparison.ranking[0].number
    if len(comparison.ranking) == 1:
        return f"Lane {best} leads: no other finished."
    if comparison.leader:
        return f"Lane {best} leads, by more than the noise."
    findings = []
    for place, mark in MARKS.items():
        if lanes := [cell.number for cell, own in comparison.places.items() if own is place]:
            subject = f"lane {lanes[0]} is" if len(lanes) == 1 else f"{len(lanes)} other lanes are"
            findings.append(f"{subject} {place} ({mark})")
    return f"Lane {best} is best; {', '.join(findings)}."


def mark_of(comparison: Comparison, cell: Cell) -> str:
    """The best lane has the mark of a tie, once another is about equal to it."""
    place = comparison.places[cell]
    is_level = place is Place.BEST and Place.ABOUT_EQUAL in comparison.places.values()
    if cell is comparison.leader:
        return "*"
    return "=" if is_level else MARKS.get(place, "")


def comparison_row(comparison: Comparison, cell: Cell) -> list[str]:
    """Give a lane's mean, its spread, its difference from the best, and the interval of that."""
    metric, splits = comparison.metric, len(comparison.splits)
    if cell.is_out:
        return ["-", "", "", "failed" if cell.failure else "diverged"]
    if len(cell.results) < splits:
        return ["-", "", "", f"{len(cell.results)} of {splits}"]
    row = [metric.text(cell.mean), amount_text(metric, cell.spread)]
    if cell is comparison.ranking[0]:
        return [*row, "best", ""]
    mean, low, high = (amount_text(metric, amount, "+") for amount in comparison.gap(cell))
    return [*row, mean, f"{low} to {high}"]


COMPARISON_HEADINGS = ("mean", "spread", "from best", "95% interval")


def comparison_table(comparison: Comparison) -> str:
    rows, digits = [["  lane", *COMPARISON_HEADINGS]], len(str(len(comparison.cells)))
    for cell in [*comparison.ranking, *(cell for cell in comparison.cells if cell.is_out)]:
        mark = "" if cell.is_out else mark_of(comparison, cell)
        name = f"{mark:1} {cell.number:>{digits}} {cell.entry.name}"
        rows.append([name, *comparison_row(comparison, cell)])
    if comparison.ranking:
        rows.append(["  guessing", comparison.metric.text(comparison.guessing), "", "", ""])
    about = plain(method(comparison))
    lines = [about[0].upper() + about[1:], *_aligned(rows), *comparison_verdict(comparison)]
    if repeats := comparison.more_repeats:
        lines.append(f"More repeats may tell: try --repeats {repeats}.")
    if comparison.ranking and (flags := comparison.ranking[0].entry.flags):
        lines.append(plain(f"Its settings: {flags}"))
    return "\n".join(lines)


def race_table(race: Race) -> str:
    judgement, (score, *test_score) = race.judge(race.standings), score_titles(race)
    headings = ["loss", score, *(["test loss", f"test {test_score[0]}"] if test_score else [])]
    is_reached = any(lane.time_to_target for lane in race.networks)
    rows = [["  lane", *headings, f"epochs to {target_words(race)}" if is_reached else ""]]
    for number, lane in enumerate(race.lanes, 1):
        name = f"{'*' if lane is judgement.leader else ' '} {number} {lane.name}"
        outcome = "-" if is_reached else ""
        if lane.is_out:
            outcome = "failed" if lane.failure else "diverged"
        elif isinstance(lane, Lane) and lane.time_to_target:
            outcome = str(lane.time_to_target.epoch)
        rows.append([name, *measure_texts(race, lane, judgement), outcome])
    rows.append(["  guessing", *[""] * (len(headings) - 1), race.metric.text(race.guessing), ""])
    lines = _aligned(rows)
    if verdict := race_verdict(race, judgement.leader):
        lines.append(f"Lane {verdict}." if judgement.leader else f"{verdict}.")
    return "\n".join(lines)


def score_titles(race: Race) -> list[str]:
    """Name the training score, and any test score. The last is by the race's own metric."""
    judged = race.metric.title
    return [plain_metric(race.data).title, judged] if race.has_test_points else [judged]


def measure_texts(race: Race, lane: Lane | ClassicLane, judgement: Judgement) -> list[str]:
    (loss, score, test_loss, test_score), metric = measures(lane), plain_metric(race.data)
    texts = [loss_text(loss), metric.text(score)]
    if race.has_test_points:
        texts += [loss_text(test_loss), metric.text(test_score)]
    if not race.has_plain_metric:
        texts[-1] = race.metric.text(judgement.scores.get(lane))
    return texts


def _aligned(rows: list[list[str]]) -> list[str]:
    """The first column is flush left, and the others flush right."""
    first, *others = (max(map(width_of, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join(
            [plain(name) + " " * (first - width_of(name)), *map(str.rjust, cells, others)]
        ).rstrip()
        for name, *cells in rows
    ]


def race_json(race: Race) -> dict[str, object]:
    scores, leader = race.judge(race.standings)
    plain_name = name_of(plain_metric(race.data))
    return {
        "points": len(race.data),
        "target": race.target,
        "judged_on": "test" if race.has_test_points else "training",
        "metric": name_of(race.metric),
        "guessing": race.guessing,
        "leader": race.lanes.index(leader) + 1 if leader else None,
        "lanes": [
            _lane_json(lane, plain_name) | {"score": scores.get(lane)} for lane in race.lanes
        ],
    }


def _lane_json(lane: Lane | ClassicLane, score: str) -> dict[str, object]:
    run, reached = (lane.run, lane.time_to_target) if isinstance(lane, Lane) else (None, None)
    return {
        "name": lane.name,
        "diverged": bool(run and run.has_diverged),
        "failure": lane.failure,
        "epoch": run and run.epoch,
        **dict(zip(("loss", score, "test_loss", f"test_{score}"), measures(lane), strict=True)),
        "parameters": run and len(run.start),
        "l2": run and run.settings.l2,
        "seconds": lane.seconds,
        "epochs_to_target": reached and reached.epoch,
        "seconds_to_target": reached and reached.seconds,
    }


def comparison_json(comparison: Comparison) -> dict[str, object]:
    leader, test, metric = comparison.leader, comparison.test, name_of(comparison.metric)
    return {
        "points": len(comparison.data),
        "judged_on": "folds" if comparison.folds else "test",
        "metric": metric,
        "guessing": comparison.guessing,
        "repeats": comparison.repeats,
        "folds": comparison.folds,
        "leader": leader and leader.number,
        "best": comparison.ranking[0].number if comparison.ranking else None,
        f"test_{name_of(plain_metric(comparison.data))}": test and test.plain_score,
        f"test_{metric.replace('-', '_')}": test and _number(test.score),
        "test_interval": test and test.interval,
        "lanes": [_cell_json(comparison, cell) for cell in comparison.cells],
    }


def _number(score: float | None) -> float | None:
    return None if score is None or np.isnan(score) else score


def _cell_json(comparison: Comparison, cell: Cell) -> dict[str, object]:
    gap = None if cell.is_out else comparison.gap(cell)
    return {
        "name": cell.entry.name,
        "flags": cell.entry.flags,
        "diverged": cell.has_diverged,
        "failure": cell.failure,
        "scores": list(map(_number, cell.scores.tolist())),
        "mean": gap and cell.mean,
        "spread": gap and cell.spread,
        "difference": gap and gap.mean,
        "interval": gap and [gap.low, gap.high],
        "standing": comparison.places.get(cell),
        "ties_with_best": comparison.places.get(cell) in (Place.BEST, Place.ABOUT_EQUAL),
        "seconds": sum(result.seconds for result in cell.results.values()),
    }
