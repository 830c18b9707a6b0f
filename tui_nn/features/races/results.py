"""A race's or a comparison's results as words, as a table of text, and as JSON."""

import math
from collections.abc import Sequence

from tui_nn.data.dataset import Dataset
from tui_nn.draw.canvas import width_of
from tui_nn.features.races.comparison import Cell, Comparison
from tui_nn.features.races.race import ClassicLane, Lane, Race
from tui_nn.text import count, fixed, plain


def score_word(data: Dataset) -> str:
    return "R²" if data.is_regression else "accuracy"


def score_text(data: Dataset, score: float | None) -> str:
    if score is None or math.isnan(score):
        return "-"
    if not data.is_regression:
        return f"{score:.1%}"
    return f"{score:.3f}" if score > -9.999 else "< -10"


def amount_text(data: Dataset, amount: float, sign: str = "") -> str:
    """Write a spread or a difference. One of accuracies is in percentage points."""
    if not data.is_regression:
        return f"{round(100 * amount, 1) + 0.0:{sign}.1f}"
    return f"{round(amount, 3) + 0.0:{sign}.3f}" if abs(amount) < 9.999 else f"{amount:{sign}.0e}"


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
    if leader is None:
        standings = race.standings
        if any(standing.arrival is not None for standing in standings):
            return f"A tie: level to {target_words(race)}"
        return "A tie: the lead is within the noise" if standings else ""
    why = f"best {'test ' * race.has_test_points}{score_word(race.data)}"
    if race.arrival(leader) is not None:
        why = f"first to {target_words(race)}"
    return f"{race.lanes.index(leader) + 1} leads: {why}"


def method(comparison: Comparison) -> str:
    """Say what the scores are, as in `mean accuracy on 5 folds of the training points`."""
    score, repeats = score_word(comparison.data), comparison.repeats
    if comparison.folds:
        times = f"{repeats} × " * (repeats > 1)
        return f"mean {score} on {times}{comparison.folds} folds of the training points"
    share = comparison.settings.test_fraction
    return f"mean test {score} on {repeats} splits that hold out {share:.0%}"


def comparison_verdict(comparison: Comparison) -> list[str]:
    """Say who won, and how the best lane did on the test points."""
    if comparison.epoch < comparison.goal:
        return []
    if not comparison.ranking:
        return ["No lane finished."]
    (best, *tied), test = comparison.tied, comparison.test
    if tied:
        others = f"lane {tied[0].number} is" if len(tied) == 1 else f"{len(tied)} lanes are"
        lines = [f"A tie: {others} within the noise of the best, lane {best.number}."]
    elif len(comparison.ranking) == 1:
        lines = [f"Lane {best.number} leads: no other finished."]
    else:
        lines = [f"Lane {best.number} leads, by more than the noise."]
    if test is not None and test.score is None:
        lines.append("Trained on all the training points, it diverged.")
    elif test is not None:
        score = f"{'R² ' * comparison.data.is_regression}{score_text(comparison.data, test.score)}"
        if test.interval is not None:
            low, high = (score_text(comparison.data, end) for end in test.interval)
            score += f" (95%: {low} to {high})"
        lines.append(f"Tested once, it scores {score} on {count(test.tested_on, 'test point')}.")
    return lines


def comparison_row(comparison: Comparison, cell: Cell) -> list[str]:
    """Give a lane's mean, its spread, its difference from the best, and the interval of that."""
    data, splits = comparison.data, len(comparison.splits)
    if cell.is_out:
        return ["-", "", "", "failed" if cell.failure else "diverged"]
    if len(cell.results) < splits:
        return ["-", "", "", f"{len(cell.results)} of {splits}"]
    row = [score_text(data, cell.mean), amount_text(data, cell.spread)]
    if cell is comparison.ranking[0]:
        return [*row, "best", ""]
    mean, low, high = (amount_text(data, amount, "+") for amount in comparison.gap(cell))
    return [*row, mean, f"{low} to {high}"]


COMPARISON_HEADINGS = ("mean", "spread", "from best", "95% interval")


def comparison_table(comparison: Comparison) -> str:
    leader, tied = comparison.leader, set(comparison.tied)
    rows = [["  lane", *COMPARISON_HEADINGS]]
    for cell in [*comparison.ranking, *(cell for cell in comparison.cells if cell.is_out)]:
        mark = "*" if cell is leader else "=" if cell in tied else " "
        name = f"{mark} {cell.number:>{len(str(len(comparison.cells)))}} {cell.entry.name}"
        rows.append([name, *comparison_row(comparison, cell)])
    about = method(comparison)
    lines = [about[0].upper() + about[1:], *_aligned(rows), *comparison_verdict(comparison)]
    if comparison.ranking and (flags := comparison.ranking[0].entry.flags):
        lines.append(plain(f"Its settings: {flags}"))
    return "\n".join(lines)


def race_table(race: Race) -> str:
    leader, score, shown = race.leader, score_word(race.data), 4 if race.has_test_points else 2
    headings = ["loss", score, "test loss", f"test {score}"]
    rows = [["  lane", *headings[:shown], f"epochs to {target_words(race)}"]]
    for number, lane in enumerate(race.lanes, 1):
        name = f"{'*' if lane is leader else ' '} {number} {lane.name}"
        outcome = "failed" if lane.failure else "diverged" if lane.is_out else "-"
        if isinstance(lane, Lane) and lane.time_to_target and not lane.is_out:
            outcome = str(lane.time_to_target.epoch)
        rows.append([name, *measure_texts(race, lane), outcome])
    verdict = race_verdict(race, leader)
    return "\n".join([*_aligned(rows), *[f"{'Lane ' * bool(leader)}{verdict}."] * bool(verdict)])


def measure_texts(race: Race, lane: Lane | ClassicLane) -> list[str]:
    loss, score, test_loss, test_score = measures(lane)
    texts = [loss_text(loss), score_text(race.data, score)]
    return texts + [loss_text(test_loss), score_text(race.data, test_score)] * race.has_test_points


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
    leader = race.leader
    return {
        "points": len(race.data),
        "target": race.target,
        "judged_on": "test" if race.has_test_points else "training",
        "leader": race.lanes.index(leader) + 1 if leader else None,
        "lanes": [_lane_json(lane, _score_key(race.data)) for lane in race.lanes],
    }


def _score_key(data: Dataset) -> str:
    return "r2" if data.is_regression else "accuracy"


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
    leader, test, tied = comparison.leader, comparison.test, set(comparison.tied)
    return {
        "points": len(comparison.data),
        "judged_on": "folds" if comparison.folds else "test",
        "repeats": comparison.repeats,
        "folds": comparison.folds,
        "leader": leader and leader.number,
        "best": comparison.ranking[0].number if comparison.ranking else None,
        f"test_{_score_key(comparison.data)}": test and test.score,
        "test_interval": test and test.interval,
        "lanes": [_cell_json(comparison, cell, cell in tied) for cell in comparison.cells],
    }


def _cell_json(comparison: Comparison, cell: Cell, is_tied: bool) -> dict[str, object]:
    gap = None if cell.is_out else comparison.gap(cell)
    return {
        "name": cell.entry.name,
        "flags": cell.entry.flags,
        "diverged": cell.has_diverged,
        "failure": cell.failure,
        "scores": cell.scores.tolist(),
        "mean": gap and cell.mean,
        "spread": gap and cell.spread,
        "difference": gap and gap.mean,
        "interval": gap and [gap.low, gap.high],
        "ties_with_best": is_tied,
        "seconds": sum(result.seconds for result in cell.results.values()),
    }
