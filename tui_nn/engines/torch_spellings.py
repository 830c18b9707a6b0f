"""How PyTorch spells our activations, losses, optimizers and schedules.

The engine runs these words, and an exported script holds them, so the two cannot differ.
"""

from typing import NamedTuple


class Spelling(NamedTuple):
    """An expression, and the definition of any class or function that it needs."""

    expression: str
    definition: str = ""


ACTIVATIONS = {
    "tanh": "nn.Tanh()",
    "relu": "nn.ReLU()",
    "leaky-relu": "nn.LeakyReLU(0.01)",
    "gelu": 'nn.GELU(approximate="tanh")',
    "sigmoid": "nn.Sigmoid()",
    "linear": "nn.Identity()",
}
LOSSES = {
    "cross-entropy": Spelling("nn.CrossEntropyLoss()"),
    "squared": Spelling("nn.MSELoss()"),
    "tanh-squared": Spelling(
        "tanh_squared", "def tanh_squared(z, t):\n    return (z.tanh() - t).square().mean()"
    ),
    "hinge": Spelling("hinge", "def hinge(z, t):\n    return (1 - t * z).relu().mean()"),
}
OPTIMIZERS = {
    "sgd": "SGD(model.parameters(), lr=RATE)",
    "momentum": "SGD(model.parameters(), lr=RATE, momentum={momentum!r})",
    "rmsprop": "RMSprop(model.parameters(), lr=RATE)",
    "adam": "Adam(model.parameters(), lr=RATE)",
    "adamw": "AdamW(model.parameters(), lr=RATE, weight_decay={weight_decay!r})",
}
# Each is a scheduler, and the lines that end an epoch.
SCHEDULES = {
    "cosine": (
        "CosineAnnealingLR(optimizer, {length}, eta_min=RATE / 100)",
        "if epoch < scheduler.T_max:  # after that, the cosine would rise again\n"
        "    scheduler.step()",
    ),
    "step": ("MultiStepLR(optimizer, [{half}, {three_quarters}], gamma=0.1)", "scheduler.step()"),
}
