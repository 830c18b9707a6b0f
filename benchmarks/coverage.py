"""How often the 95% intervals cover the truth, and how often equal models tie."""

from tests.support.simulated_scores import coverage, ties

SIZES = {
    "40 rows": ("rows", 40, 1),
    "400 rows": ("rows", 400, 1),
    "8 groups": ("groups", 8, 25),
    "30 groups": ("groups", 30, 25),
    "160 in time": ("time", 160, 1),
}
CASES = [
    *((name, "even") for name in ("accuracy", "log-loss")),
    *((name, "rare") for name in ("accuracy", "balanced-accuracy", "f1", "auc")),
    *((name, labels) for labels in ("normal", "skewed") for name in ("r2", "rmse", "mae")),
    ("rmsle", "skewed"),
]

if __name__ == "__main__":
    print(f"{'covered / tied':<26}", *(f"{size:>12}" for size in SIZES))
    for name, labels in CASES:
        shares = [[f(name, labels, *size) for f in (coverage, ties)] for size in SIZES.values()]
        print(f"{name + ', ' + labels:<26}", *(f"{a:>6.0%} /{b:>4.0%}" for a, b in shares))
