"""The recipe's steps lead from a table's columns to what the first layer is given."""

import numpy as np
import pytest

from tests.support.export_cases import run_of
from tui_nn.data.derived import Bins, Calendar
from tui_nn.data.inputs import Clip, Features, FillAndOneHot, Projection, Standardize, apply_steps


@pytest.mark.parametrize(
    ("case", "kinds"),
    [
        ({"data": "classes"}, [FillAndOneHot, Features]),
        ({"data": "one input"}, [FillAndOneHot, Standardize, Features]),
        ({"data": "gaps"}, [FillAndOneHot, Standardize, Features]),
        ({"data": "pca"}, [FillAndOneHot, Projection, Standardize, Features]),
        ({"data": "wide"}, [FillAndOneHot, Calendar, Standardize, Clip, Bins]),
        ({"data": "wide", "standardize": False, "calendar": False}, [FillAndOneHot, Bins]),
    ],
    ids=str,
)
def test_the_steps_give_the_runs_inputs_and_leave_the_table_alone(case, kinds):
    model = run_of(**case, epochs=0).model
    data, projection = model.data, model.data.inputs.projection
    columns = projection.lift(data.rows) if projection else data.table_values
    columns_before, rows_before = columns.copy(), data.rows.copy()

    assert list(map(type, model.recipe)) == kinds
    found = apply_steps(model.recipe, columns)
    np.testing.assert_allclose(found, model.inputs(data.rows), atol=1e-12)
    np.testing.assert_array_equal(columns, columns_before)
    np.testing.assert_array_equal(data.rows, rows_before)


def test_many_inputs_are_standardized_and_clipped_at_five_deviations():
    model = run_of("wide", epochs=0, bins=0, calendar=False).model
    _, _, means, deviations = np.transpose(model.data.spreads)
    rows = means + deviations * np.array([[-9], [0], [2], [9]])
    expected = np.repeat([[-5], [0], [2], [5]], model.data.width, axis=1)
    np.testing.assert_allclose(model.inputs(rows), expected, atol=1e-9)


def test_features_are_made_of_the_standardized_place():
    model = run_of(features="y,xy", standardize=True, epochs=0).model
    _, _, means, deviations = np.transpose(model.data.spreads)
    np.testing.assert_allclose(model.inputs(means + deviations * [[2, 9]]), [[9, 18]])
