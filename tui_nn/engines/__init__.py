"""An engine computes gradients, and nothing else. This is the whole contract.

    engine(network) -> gradient function
    gradient function(parameters, inputs, targets) -> (loss, gradient)

    parameters  (network.parameter_count,)     `network.layers` splits it into matrices
    inputs      (points, network.sizes[0])     at least one point
    targets     (points, network.sizes[-1])    one-hot, ±1 or values, as `network.loss` expects
    loss        the mean over the points, without penalties
    gradient    of that loss: a new array, laid out like `parameters`

All are float64. The function may keep scratch buffers, but no run state and no randomness, and it
leaves its arguments unchanged. That is why an engine can be swapped in the middle of a run.
"""

from collections.abc import Callable

from tui_nn.arrays import Floats
from tui_nn.nn.network import Network

GradientFunction = Callable[[Floats, Floats, Floats], tuple[float, Floats]]
Engine = Callable[[Network], GradientFunction]
