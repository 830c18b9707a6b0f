"""How the presets fare over many seeds. These figures are the same on any machine, to rounding."""

import statistics
from collections import Counter

from benchmarks.common import report
from tui_nn.runs.opening import open_run
from tui_nn.runs.run import Run
from tui_nn.settings.sources import PRESETS
from tui_nn.training.state import Position

SEEDS = 50


def runs(preset: str, count: int = SEEDS, **changes: object) -> list[Run]:
    results = [
        open_run(preset, {"seed": seed, **changes}).with_penalty().run for seed in range(count)
    ]
    for run in results:
        run.go_to(Position(run.goal))
    return results


def is_solved(run: Run) -> bool:
    least, least_test = (0.9, 0.9) if run.data.is_regression else (0.97, 0.93)
    return run.metrics.score >= least and run.metrics.test_score >= least_test


def main() -> None:
    right = Counter(round(400 * run.metrics.score) for run in runs("moons"))
    report(
        "moons: points right, of 400",
        ", ".join(f"{n} on {c} seeds" for n, c in sorted(right.items(), reverse=True)),
    )
    for optimizer, rate in (("adamw", 0.01), ("sgd", 0.1), ("sgd", 1.0)):
        lanes = runs("moons", optimizer=optimizer, lr=rate, epochs=2000)
        firsts = [
            next((r.epoch for r in run.history.rows if r.score >= 0.99), 1e9) for run in lanes
        ]
        report(
            f"moons, {optimizer} at {rate}: median epochs to 99%", f"{statistics.median(firsts):g}"
        )
    for name in [name for name in PRESETS if name not in ("xor", "moons", "overfit", "wave")]:
        solved = [is_solved(run) for run in runs(name)]
        figure = f"{sum(solved[:10])} of seeds 0-9; {sum(solved)} of {SEEDS}"
        report(f"{name}: solved", figure, "9 in 10", sum(solved) >= 0.9 * SEEDS)
    for cure, changes in (
        ("no cure", {}),
        ("L2 0.01", {"l2": 0.01}),
        ("dropout 0.5", {"dropout": 0.5}),
    ):
        lanes = runs("overfit", 20, **changes)
        ends = [run.metrics.test_score for run in lanes]
        early = [run.history.rows[run.history.best_test_epoch()].test_score for run in lanes]
        figure = f"{statistics.median(ends):.1%}; {statistics.median(early):.1%} at its best loss"
        report(f"overfit, {cure}: median test accuracy", figure)


if __name__ == "__main__":
    main()
