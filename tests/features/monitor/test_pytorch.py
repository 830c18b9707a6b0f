"""Watching a PyTorch module changes nothing in it, and shows its layers as they are."""

import random
import re
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import app
from tests.support.logs import X, Y, picture_every_step, watched
from tui_nn import api
from tui_nn.features.monitor.reader import Log
from tui_nn.features.monitor.replay import trouble

torch = pytest.importorskip("torch", reason="needs PyTorch: pip install '.[torch]'")
nn, F = torch.nn, torch.nn.functional
ROWS, LABELS = torch.tensor(X[:150]).float(), torch.tensor(Y[:150])


class Restless(nn.Module):
    """It draws numbers and counts its calls even in evaluation mode."""

    def __init__(self):
        super().__init__()
        self.register_buffer("calls", torch.zeros(1))
        self.count, self.carried = 0, torch.zeros(1)
        self.frozen = nn.BatchNorm1d(2).eval()
        self.body = nn.Sequential(
            nn.LazyLinear(16), nn.BatchNorm1d(16), nn.ReLU(True), nn.Dropout(0.3), nn.Linear(16, 2)
        )

    def forward(self, rows):
        self.calls += 1
        self.count += 1
        self.carried = self.carried.add_(0.001) + rows.detach().mean()
        rows = rows + 0.001 * (self.count + self.carried)
        noise = 0.01 * (np.random.normal() + random.random() + torch.randn(1) + self.calls / 100)
        return self.body(self.frozen(rows.add_(noise)))


def trained(watch, as_function):
    torch.manual_seed(0), np.random.seed(0), random.seed(0)
    model = Restless()
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    subject = (lambda rows: model(rows).softmax(1)) if as_function else model
    with api.monitor(subject, ROWS, LABELS) if watch else nullcontext() as monitor:
        for step in range(12):
            chosen = torch.randperm(150)[:32]
            loss = F.cross_entropy(model(ROWS[chosen]), LABELS[chosen])
            if watch:
                monitor.log(loss=loss)  # between the two passes, and while gradients add up
            loss.backward()
            if step % 2:
                optimizer.step(), optimizer.zero_grad()
    modes = [module.training for module in model.modules()]
    hooks = [len(m._forward_hooks) + len(m._forward_pre_hooks) for m in model.modules()]
    state = {name: value.numpy().tobytes() for name, value in model.state_dict().items()}
    return state, modes, hooks, torch.rand(1).item(), np.random.random(), random.random()


@pytest.mark.parametrize("as_function", [False, True])
def test_the_trained_weights_are_the_same_to_the_bit(as_function, monkeypatch, capsys):
    picture_every_step(monkeypatch)
    assert trained(True, as_function) == trained(False, as_function)
    assert len(Log(Path("fit.nnlog")).pictures) == 12
    assert capsys.readouterr().err == ""


def test_what_a_network_from_scratch_keeps_for_its_backward_pass_is_put_back():
    class Layer:
        def __call__(self, rows):
            self.given = rows
            return rows[:, 0]

    layer = Layer()
    layer(X)
    watched(lambda rows: layer(rows))
    assert layer.given is X


class Counting(nn.Linear):
    def __init__(self):
        super().__init__(2, 2)
        self.calls, self.total = 0, torch.zeros(1)

    def forward(self, rows):
        self.calls += 1
        self.total += 1
        return F.linear(rows, self.weight, self.bias)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_a_scripted_module_keeps_its_attributes(capsys):
    model = torch.jit.script(Counting())
    assert watched(model).has_answers_at(2)
    assert (model.calls, model.total.item(), model.training) == (0, 0, True)
    assert capsys.readouterr().err == ""


def test_a_functions_own_generator_is_put_back():
    generator = np.random.default_rng(5)
    watched(lambda rows: rows[:, 0] + generator.normal(size=len(rows)))
    assert generator.random() == np.random.default_rng(5).random()


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.bfloat16])
def test_the_models_dtype_is_respected(dtype, capsys):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(2, 4), nn.Tanh(), nn.Linear(4, 1)).to(dtype)
    picture = watched(model).pictures[-1]
    said = model(torch.tensor(X).to(dtype))[:, 0] > 0
    assert (picture.output, picture.score) == ("logits", np.mean(said.numpy() == Y))
    assert (picture.layers[0].activation, capsys.readouterr().err) == (
        "tanh",
        "",
    )


def test_rows_go_to_the_models_device():
    class Elsewhere(nn.Linear):
        def forward(self, rows):
            assert rows.device.type == "meta"
            return torch.zeros(len(rows), 2)

    assert watched(Elsewhere(2, 2, device="meta")).has_answers_at(2)


def test_indices_stay_whole_and_an_embedding_is_not_rescaled(capsys):
    model = nn.Sequential(nn.Embedding(7, 3, max_norm=0.1), nn.Flatten(), nn.Linear(12, 2))
    before = model[0].weight.clone()
    log = watched(model, np.random.default_rng(0).integers(7, size=(300, 4)))
    assert (len(log.pictures[-1].layers), capsys.readouterr().err) == (2, "")
    assert torch.equal(model[0].weight, before)


class Functional(nn.Module):
    def __init__(self):
        super().__init__()
        self.out, self.first, self.second = nn.Linear(8, 2), nn.Linear(2, 8), nn.Linear(8, 8)

    def forward(self, rows):
        self.h1 = F.relu(self.first(rows))
        self.h2 = torch.tanh(self.second(self.h1))
        return self.out(self.h2)


def test_each_layers_health_is_that_of_its_own_values_and_gradient():
    torch.manual_seed(0)
    model = Functional()
    with torch.no_grad():
        model.first.bias[:2], model.second.bias[:4] = -100, 100
    layers = watched(model, ROWS, LABELS).pictures[-1].layers
    assert all(parameter.grad is None for parameter in model.parameters())
    z = model(ROWS)
    F.cross_entropy(z, LABELS).backward()
    assert [(layer.name, layer.activation) for layer in layers[:2]] == [
        ("first", "relu"),
        ("second", "tanh"),
    ]
    for layer, h in zip(layers, (model.h1, model.h2, z), strict=True):
        assert layer.health.gradient == pytest.approx(
            getattr(model, layer.name).weight.grad.norm().item(), 1e-4
        )
        assert layer.health.spread == pytest.approx(h.std(0, correction=0).mean().item(), 1e-4)
    assert (layers[0].health.dead, layers[1].health.saturated) == (0.25, 0.5)
    with app("fit.nnlog") as ui:
        ui.press("n")
        ui.see(r"first relu .* 25%[\s\S]*second tanh .* 50%[\s\S]*out ")


def test_a_recurrent_layer_is_listed_and_is_not_called_straight(capsys):
    class Recurrent(nn.Module):
        def __init__(self):
            super().__init__()
            self.memory, self.out = nn.LSTM(1, 8, batch_first=True), nn.Linear(8, 2)

        def forward(self, rows):
            return self.out(self.memory(rows[:, :, None])[0][:, -1])

    first, last = watched(Recurrent()).pictures[-1].layers
    assert (first.name, first.is_straight, last.name) == ("memory", False, "out")
    assert capsys.readouterr().err == ""


def test_answers_that_are_not_finite_are_not_drawn_as_zero():
    model = nn.Sequential(nn.Linear(2, 4), nn.ReLU(), nn.Linear(4, 2))
    with api.monitor(model, ROWS, LABELS) as monitor:
        model[0].weight.data.fill_(torch.nan)
        monitor.log(loss=float("nan"))
    with app("fit.nnlog") as ui:
        assert "The loss exploded at step 1" in ui.text
        assert "✘" not in ui.text
        ui.press("n")
        assert "at step 0" in ui.text
        assert "Fading" not in ui.text


def network(activation=nn.ReLU, depth=2, start=None):
    torch.manual_seed(0)
    parts = [part for n in [2] + [16] * (depth - 1) for part in (nn.Linear(n, 16), activation())]
    model = nn.Sequential(*parts, nn.Linear(16, 2))
    for name, parameter in model.named_parameters():
        if start:
            start(name, parameter.data)
    return model


RINGS = torch.tensor((np.hypot(*X[:150].T) > 1.1).astype(int))


@pytest.mark.parametrize(
    ("model", "rate", "scale", "words"),
    [
        (network, 0.3, 1, "^$"),
        (network, 0.0, 1, "the weights have not changed"),
        (network, 1e-4, 1, "hardly moved the weights"),
        (network, 1e4, 1, "exploded at step .*lower rate"),
        (lambda: network(nn.Identity), 0.5, 1000, "exploded .* try standardizing"),
        (lambda: network(nn.Identity), 0.1, 1, "no activation between layers"),
        (lambda: network(nn.Sigmoid, 6), 0.3, 1, "the gradient vanishes"),
        (lambda: network(nn.Tanh, start=lambda _, p: p.fill_(0.1)), 0.01, 1, "units are all alike"),
        (
            lambda: network(start=lambda n, p: n == "2.bias" and p.fill_(-9)),
            0.1,
            1,
            "100% of a layer is dead",
        ),
    ],
)
def test_the_advice_names_the_cause(model, rate, scale, words):
    model = model()
    optimizer = torch.optim.SGD(model.parameters(), rate)
    with api.monitor(model, scale * ROWS, RINGS) as monitor:
        for _ in range(200):
            optimizer.zero_grad()
            loss = F.cross_entropy(model(scale * ROWS), RINGS)
            loss.backward()
            optimizer.step()
            monitor.log(loss=loss)
    assert re.search(words, trouble(Log(monitor.path), 200))
