"""Which of a row's values matter most to its answer."""

import numpy as np

from tui_nn.arrays import Floats
from tui_nn.data.planes import Predictor


def pulls(predictor: Predictor, row: Floats, spans: list[slice]) -> Floats:
    """For each column, say how much the answer would fall if the row had its average there.

    The answer is the value or, for classes, the log odds of the class that the row is given.
    """
    means = np.array([spread.mean for spread in predictor.data.spreads])
    rows = np.tile(row, (len(spans) + 1, 1))
    for changed, span in zip(rows[1:], spans, strict=True):
        changed[span] = means[span]
    if predictor.data.is_regression:
        answers = predictor.predict(rows)
    else:
        chances = predictor.probabilities(rows).clip(1e-300)
        given = int(predictor.predict(rows[:1])[0])
        answers = np.log(chances[given]) - np.log(np.delete(chances, given, axis=0).sum(axis=0))
    return np.asarray(answers[0] - answers[1:])
