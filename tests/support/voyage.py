"""A made-up passenger list, with ids, names, words, gaps, dates and a constant."""

import numpy as np
import pandas as pd


def voyage(rows=300):
    """Women survive, and so does everyone on deck A, but for a few. The other columns are noise."""
    random = np.random.default_rng(0)
    deck, sex = random.choice(list("ABC"), rows), random.choice(["female", "male"], rows)
    age = np.where(random.random(rows) < 0.15, np.nan, random.integers(1, 80, rows))
    is_unlucky = np.arange(rows) % 100 == 50
    return pd.DataFrame(
        {
            "PassengerId": np.arange(101, 101 + rows),
            "survived": (((sex == "female") | (deck == "A")) & ~is_unlucky).astype(int),
            "name": [f"passenger {n}" for n in range(rows)],
            "deck": deck,
            "sex": sex,
            "age": age,
            "fare": random.gamma(2, 15, rows).round(2),
            "booked": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 200, rows), "D"),
            "ship": "Aurora",
        }
    )
