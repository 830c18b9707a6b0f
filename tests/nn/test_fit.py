"""The plain loop that students read is the one that the app runs."""

import numpy as np
import pytest

from tests.support.helpers import trained
from tui_nn.nn.fit import fit
from tui_nn.nn.optimizers import OPTIMIZERS


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize(("data", "batch"), [("xor", 1), ("blobs", 50), ("wave", 16)])
def test_it_ends_where_the_real_trainer_does(data, batch, optimizer):
    run = trained(data, optimizer=optimizer, lr=0.02, batch=batch, epochs=8, shuffle=False)
    inputs, targets = run.model.examples(run.data.training_rows)
    parameters = fit(run.model.network, run.start, inputs, targets, 8, batch, optimizer, 0.02)
    assert not np.allclose(parameters, run.start)
    np.testing.assert_allclose(parameters, run.state.parameters, rtol=1e-7, atol=1e-9)
