"""How good a predictor is: scores, intervals, the verdict, who leads, and what matters to it."""
