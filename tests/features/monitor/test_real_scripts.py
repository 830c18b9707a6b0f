"""Models and loops as people really write them: none is changed, refused or misread."""

import runpy
import threading
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import ROOT, app
from tests.support.logs import X, Y, picture_every_step, watched
from tui_nn import api
from tui_nn.features.monitor.reader import Log
from tui_nn.features.monitor.replay import trouble

torch = pytest.importorskip("torch", reason="needs PyTorch: pip install '.[torch]'")
nn, F, data = torch.nn, torch.nn.functional, torch.utils.data
ROWS, LABELS, FIT = torch.tensor(X[:150]).float(), torch.tensor(Y[:150]), Path("fit.nnlog")
GLOBAL_NOISE = torch.Generator()


def plain(inputs=2, outputs=2):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(inputs, 16), nn.Tanh(), nn.Linear(16, outputs))


def accuracy(z, labels=LABELS):
    return (z.argmax(1) == labels).double().mean().item()


class Noisy(nn.Module):
    def __init__(self):
        super().__init__()
        self.net, self.lock = plain(), threading.Lock()
        self.own, self.numpys = torch.Generator().manual_seed(1), np.random.default_rng(1)

    def forward(self, rows):
        noise = torch.randn(1, generator=self.own) + torch.randn(1, generator=GLOBAL_NOISE)
        with self.lock:
            return self.net(rows + 0.1 * (noise + self.numpys.normal()))


def test_hooks_do_not_fire_and_no_generator_moves(monkeypatch, capsys):
    def train(watches):
        GLOBAL_NOISE.manual_seed(2)
        model, kept, fired = Noisy(), [], []

        def note(*_):
            print("fired")

        model.net[1].register_forward_hook(lambda module, given, h: kept.append(h))
        model.net[0].register_forward_pre_hook(note)
        model.net[2].register_full_backward_hook(note)
        model.net[2].weight.register_hook(fired.append)
        optimizer = torch.optim.Adam(model.parameters(), 0.02)
        with api.monitor(model, ROWS, LABELS) if watches else nullcontext() as monitor:
            for _ in range(5):
                loss = F.cross_entropy(model(ROWS), LABELS) + sum(h.abs().mean() for h in kept)
                if watches:
                    monitor.log(loss=loss)
                kept.clear(), optimizer.zero_grad(), loss.backward(), optimizer.step()
        return loss.item(), len(fired), capsys.readouterr()

    picture_every_step(monkeypatch)
    assert train(True) == train(False)
    assert [picture.output for picture in Log(FIT).pictures] == ["logits"] * 6


def test_a_hook_that_changes_the_output_is_part_of_the_model():
    model = plain()
    model.register_forward_hook(lambda module, given, z: -z)
    assert watched(model, ROWS, LABELS).pictures[-1].score == accuracy(model(ROWS))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("how", ["in place", "wrapped", "forward"])
def test_a_compiled_model_is_not_compiled_again(how):
    graphs, model = [], plain()
    options = {"backend": lambda graph, inputs: graphs.append(graph) or graph}
    if how == "in place":
        model.compile(**options)
    elif how == "wrapped":
        model = torch.compile(model, **options)
    else:
        model.forward = torch.compile(model.forward, **options)
    score, before = accuracy(model(ROWS)), len(graphs)
    assert watched(model, ROWS, LABELS).pictures[-1].score == score
    assert len(graphs) == before


def test_a_model_that_cannot_be_copied_gets_its_curves_and_the_reason():
    model = plain()
    model.stream = (number for number in range(3))
    log = watched(model, ROWS, LABELS)
    assert (len(log.curve("loss")), log.pictures, next(model.stream)) == (2, [], 0)
    assert "cannot be copied" in trouble(log, 2)


class Wrapped(nn.Module):
    def __init__(self, wrap):
        super().__init__()
        self.net, self.wrap = plain(), wrap

    def forward(self, rows):
        return self.wrap(rows, self.net(rows))


@pytest.mark.parametrize(
    ("wrap", "output"),
    [
        (lambda x, z: (x.repeat(1, 8), z), None),
        (lambda x, z: {"hidden": x, "logits": z}, None),
        (lambda x, z: [z, z.mean()], None),
        (lambda x, z: (x, z), lambda out: out[1]),
    ],
)
def test_the_answer_is_found_among_several_outputs(wrap, output, capsys):
    picture = watched(Wrapped(wrap), ROWS, LABELS, output=output).pictures[-1]
    assert (picture.score, capsys.readouterr().err) == (accuracy(plain()(ROWS)), "")


def test_where_several_outputs_could_be_meant_it_asks_once(monkeypatch, capsys):
    picture_every_step(monkeypatch)
    log = watched(Wrapped(lambda x, z: (x, z)), ROWS, LABELS, steps=20)
    assert capsys.readouterr().err.count("output=lambda") == 1
    assert log.measured("score") == [] and "stalled" not in trouble(log, 20)
    with app(FIT) as ui:
        ui.press("n")
        assert "not measured" in ui.text and "Healthy" not in ui.text


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "wrap",
    [
        nn.utils.weight_norm,
        nn.utils.spectral_norm,
        nn.utils.parametrizations.weight_norm,
        nn.utils.parametrizations.spectral_norm,
    ],
)
def test_a_normed_layer_has_its_true_gradient(wrap):
    model, same = plain(), plain()
    model[0] = wrap(model[0])
    model.eval()(ROWS)
    same[0].weight.data = model[0].weight.detach()
    F.cross_entropy(same(ROWS), LABELS).backward()
    first = watched(model, ROWS, LABELS).pictures[-1].layers[0]
    assert first.health.gradient == pytest.approx(same[0].weight.grad.norm().item(), 1e-4)


def test_dead_outputs_are_not_healthy_and_a_frozen_layer_is_unmeasured():
    model = nn.Sequential(*plain(outputs=5), nn.ReLU())
    model[2].bias.data = torch.tensor([-9, -9, -9, 9, 9.0])
    model[0].requires_grad_(False)
    watched(model, ROWS, torch.arange(150) % 5, steps=20)
    with app(FIT) as ui:
        assert "outputs are always zero" in ui.text
        ui.press("n")
        ui.see(r"0 Linear tanh +not measured[\s\S]*Dead outputs: those of 60% of the classes")


class Jittered(data.Dataset):
    def __init__(self):
        self.random = np.random.default_rng(0)

    def __len__(self):
        return len(ROWS)

    def __getitem__(self, at):
        return ROWS[at] + 1e-4 * (self.random.normal() + torch.randn(1)), LABELS[at]


class Streamed(data.IterableDataset):
    def __init__(self):
        self.rows = iter(list(zip(ROWS, LABELS, strict=True)))

    def __iter__(self):
        return self.rows


def test_sampling_a_loader_changes_neither_its_order_nor_its_chance():
    def batches(watches):
        torch.manual_seed(0)
        loader = data.DataLoader(Jittered(), 50, shuffle=True, generator=torch.Generator())
        others = data.DataLoader(Streamed(), 50)
        with api.monitor(plain(), loader, test=others) if watches else plain() and nullcontext():
            return [rows.tolist() for rows, _ in (*loader, *others)]

    assert batches(True) == batches(False)
    assert (len(Log(FIT).data), Log(FIT).data.test.sum()) == (300, 150)


class Careless(data.Dataset):
    def __init__(self):
        self.rows = ROWS.clone()

    def __len__(self):
        return len(ROWS)

    def __getitem__(self, at):
        return self.rows[at].add_(1e-4 * torch.randn(1, generator=GLOBAL_NOISE)), LABELS[at]


def test_sampling_moves_no_global_generator_and_changes_no_stored_row():
    dataset, before = Careless(), GLOBAL_NOISE.get_state()
    log = watched(plain(), data.Subset(dataset, range(100)), None)
    assert len(log.data) == 100
    assert torch.equal(dataset.rows, ROWS)
    assert torch.equal(GLOBAL_NOISE.get_state(), before)


GLOBAL_RANDOM = np.random.default_rng(0)


class Transform:
    legacy = np.random.RandomState(0)

    def __call__(self, row):
        return row + 1e-4 * (GLOBAL_RANDOM.normal() + self.legacy.normal())


class Transformed(Jittered):
    transform = Transform()

    def __getitem__(self, at):
        row, label = super().__getitem__(at)
        return self.transform(row), label


def test_sampling_moves_no_generator_that_a_transform_reaches():
    def states():
        return GLOBAL_RANDOM.bit_generator.state, Transform.legacy.get_state()[2]

    before = states()
    assert len(watched(plain(), Transformed(), None).data) == 150
    assert states() == before


def test_putting_old_weights_back_is_no_stall():
    model = plain()
    optimizer, start = torch.optim.Adam(model.parameters(), 0.05), plain().state_dict()
    with api.monitor(model, ROWS, LABELS) as monitor:
        for _ in range(200):
            optimizer.zero_grad()
            (loss := F.cross_entropy(model(ROWS), LABELS)).backward()
            optimizer.step()
            monitor.log(loss=loss)
        model.load_state_dict(start)
    assert Log(FIT).pictures[-1].score < 0.8
    assert trouble(Log(FIT), 200) == ""


def test_the_layers_of_a_run_that_exploded_are_not_called_healthy():
    with api.monitor(plain(), ROWS, LABELS) as monitor:
        monitor.log(loss=1)
        monitor.log(loss=float("nan"))
    with app(FIT) as ui:
        ui.press("n")
        ui.see(r"The layers at step \d do not show why")


def test_a_sampler_keeps_the_test_rows_out_of_the_training_rows():
    rows = data.TensorDataset(ROWS, LABELS)
    training = data.DataLoader(rows, 8, sampler=data.SubsetRandomSampler(range(100)))
    with api.monitor(model := plain(), training, test=data.Subset(rows, range(100, 150))):
        pass
    picture = Log(FIT).pictures[-1]
    assert picture.score == accuracy(model(ROWS[:100]), LABELS[:100])
    assert picture.test_score == accuracy(model(ROWS[100:]), LABELS[100:])


def test_an_iterator_is_not_used_up(capsys):
    batches = iter([(ROWS, LABELS)])
    assert len(watched(plain(), batches, None).curve("loss")) == 2
    assert next(batches)[0] is ROWS and "would use up" in capsys.readouterr().err


class TwoInputs(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = plain(3)

    def forward(self, rows, extra):
        return self.net(torch.cat([rows, extra], 1))


EXTRA, LETTERS = ROWS[:, :1] ** 2, torch.arange(150) % 26
IMAGES = torch.randn(20, 3, 100, 100, generator=torch.Generator().manual_seed(0))
SHAPES = {  # the model, its inputs, its targets, why it has no plane, and whether it has a score
    "autoencoder": (plain, [ROWS], ROWS, "no single label", False),
    "no targets": (plain, [ROWS], None, "no single label", False),
    "several labels": (plain, [ROWS], (ROWS > 0).float(), "no single label", False),
    "two inputs": (TwoInputs, [ROWS, EXTRA], LABELS, "several inputs", True),
    "26 classes": (lambda: plain(outputs=26), [ROWS], LETTERS, "over 20 classes", True),
    "large images": (
        lambda: nn.Sequential(nn.Flatten(), *plain(30_000)),
        [IMAGES],
        LABELS[:20],
        "over 20,000 numbers",
        True,
    ),
}


@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_no_model_is_refused(shape, is_loaded, capsys, tui_nn):
    make, inputs, y, reason, has_score = SHAPES[shape]
    model, rows = make(), tuple(inputs) if len(inputs) > 1 else inputs[0]
    if is_loaded:
        source = data.DataLoader(data.TensorDataset(*inputs, *([] if y is None else [y])), 8)
        picture = watched(model, source, None, test=source).pictures[-1]
    else:
        picture = watched(model, rows, y, test=(rows, y)).pictures[-1]
    assert capsys.readouterr().err == ""
    assert picture.test_score == (accuracy(model(*inputs), y) if has_score else None)
    assert [layer.has_gradient for layer in picture.layers] == [y is not None] * 2
    assert ("accuracy" in tui_nn(FIT)[1]) == has_score
    with app(FIT) as ui:
        assert reason in ui.text and "Loss" in ui.text
        assert ("Measured accuracy" in ui.text) == has_score
        ui.press(",", "i", "escape", "end", "n")
        assert "Linear tanh" in ui.text


def test_a_class_that_the_rows_lack_keeps_its_output():
    model = plain(outputs=4)
    log = watched(model, ROWS, 2 * LABELS)
    assert len(log.data.classes) == 4
    assert log.pictures[-1].score == accuracy(model(ROWS), 2 * LABELS)


def test_the_example_of_a_data_loader(capsys):
    runpy.run_path(f"{ROOT}/docs/examples/with_a_data_loader.py")
    assert (Log(FIT).pictures[-1].test_score > 0.9, capsys.readouterr().err) == (True, "")


@pytest.mark.filterwarnings("ignore")
def test_the_example_of_a_lightning_callback(capsys):
    pytest.importorskip("lightning", reason="needs Lightning: pip install lightning")
    runpy.run_path(f"{ROOT}/docs/examples/with_lightning.py")
    log = Log(FIT)
    assert (log.state, log.step, len(log.losses()[1])) == ("finished", 240, 30)
    assert log.pictures[-1].test_score > 0.9 and "The monitor" not in capsys.readouterr().err
