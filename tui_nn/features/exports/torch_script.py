"""A run as a training script that needs only PyTorch. The code comes first, and the numbers last.

Names from the user's data appear only as string literals.
"""

from textwrap import fill, indent, wrap

import numpy as np

from tui_nn import checksums
from tui_nn.data.dataset import Dataset
from tui_nn.data.derived import CYCLES, Bins, Calendar
from tui_nn.data.inputs import (
    Clip,
    Features,
    FillAndOneHot,
    Projection,
    Standardize,
    Step,
    cannot_spell,
)
from tui_nn.data.planes import plane_of
from tui_nn.engines.torch_spellings import SCHEDULES
from tui_nn.errors import UserError
from tui_nn.features.exports.formulas import (
    for_tensors,
    torch_activation,
    torch_loss,
    torch_optimizer,
)
from tui_nn.features.exports.python_script import (
    class_constants,
    encoder,
    recipe_constants,
    unpacking,
)
from tui_nn.features.exports.torch_rerun import Rerun, packed
from tui_nn.nn.features import FEATURES
from tui_nn.nn.readouts import EVEN_ODDS, ONE_PER_CLASS, SIGN, VALUE
from tui_nn.settings.settings import Settings
from tui_nn.tables.writing import as_given
from tui_nn.training.model import Model

_MAIN = """\
def main():
{announcement}
    points = torch.tensor({points})
    is_test = points[:, -1] == 1
    inputs, targets = examples(points[~is_test])

    model = nn.Sequential(
{modules}
    )
    layers = [module for module in model if isinstance(module, nn.Linear)]
    with torch.no_grad():  # leave this out to start from PyTorch's own random weights
        for layer, (weights, biases) in zip(layers, START):
            layer.weight.copy_(torch.tensor(weights))
            layer.bias.copy_(torch.tensor(biases))

{setup}

    def measure(inputs, targets):
        model.eval()
        with torch.no_grad():
            return loss_function(model(inputs), targets).item()

    for epoch in range(EPOCHS):
        if epoch % max(EPOCHS // 10, 1) == 0:
            print(f"epoch {{epoch}}: loss {{measure(inputs, targets):.6f}}")
        model.train()
{epoch}

{accuracy}    if is_test.any():
        print("test loss", measure(*examples(points[is_test])))
    print("final loss", measure(inputs, targets))"""

_ACCURACY = """\
    for name, rows in (("training", points[~is_test]), ("test", points[is_test])):
        if len(rows):
            is_right = predict(model, examples(rows)[0]) == rows[:, -2]
            print(name, "accuracy", is_right.double().mean().item())
"""

_PREDICT = '''\
def predict(model, inputs):
    """Give each row the number of its class, by the run's threshold."""
    model.eval()
    with torch.no_grad():
        z = model(inputs)
    return ({second} > THRESHOLD).long()'''
_SECOND_PROBABILITY = {ONE_PER_CLASS: "z.softmax(dim=1)[:, 1]", SIGN: "(1 + z[:, 0].tanh()) / 2"}

_DROPOUT = '''\
class ReplayedDropout(nn.Dropout):
    """Silences the units that tui-nn did at each step, and after that is plain nn.Dropout."""

    def __init__(self, p, masks):
        super().__init__(p)
        self.masks = iter(masks)

    def forward(self, h):
        mask = next(self.masks, None) if self.training else None
        return super().forward(h) if mask is None else h * torch.tensor(mask) / (1 - self.p)'''

_UNPACK = """\
def unpack(text):
    return json.loads(zlib.decompress(base64.b64decode(text)))"""

_TARGETS = {
    ONE_PER_CLASS: "labels.long()  # class numbers",
    SIGN: "2 * labels[:, None] - 1  # -1 for the first class, and +1 for the second",
    VALUE: "labels[:, None]",
}


def torch_source(rerun: Rerun) -> str:
    run = rerun.run
    if run.is_empty:
        raise UserError("There are no training points to write a script for; add some.")
    settings = run.settings
    activation, loss = torch_activation(settings.activation), torch_loss(settings.loss)
    optimizer = torch_optimizer(settings, rerun.steps)
    scheduler, epoch_end = _schedule(settings)
    announcement = []
    if not rerun.is_exact:
        announcement = [f"print({line!r})" for line in wrap(rerun.summary, 80)]
        announcement.append(f"torch.manual_seed({settings.seed})")
    setup = [f"loss_function = {loss.expression}", f"optimizer = {optimizer.expression}", scheduler]
    has_rows = _holds_table_rows(run.data)
    label = "CLASSES.index(label)" if run.data.classes else "label"
    encoded = f"[[*encoded(row), {label}, test] for *row, label, test in POINTS]"
    has_threshold = run.model.threshold != EVEN_ODDS
    main = _MAIN.format(
        accuracy=_ACCURACY if has_threshold else "",
        points=f"\n        {encoded}\n    " if has_rows else "POINTS",
        announcement=_block(announcement, 1),
        modules=_block(_modules(rerun, activation.expression), 2),
        setup=_block(setup, 1),
        epoch=_block([*_epoch(rerun), epoch_end], 2),
    ).replace("main():\n\n", "main():\n")
    parts = [main, _examples(run.model), activation.definition, loss.definition]
    parts.append(optimizer.definition)
    if has_threshold:
        parts.append(_PREDICT.format(second=_SECOND_PROBABILITY[run.model.loss.readout]))
    if rerun.is_exact and rerun.drops_out:
        parts.append(_DROPOUT)
    if draws := _draws(rerun):
        parts.append(_UNPACK)
    code = "\n\n\n".join(filter(None, parts))

    modules = ["base64", "json", "zlib"] if draws else []
    if "math." in code:
        modules.append("math")
    imports = [f"import {module}" for module in sorted(modules)]
    if has_rows:
        more_imports, definitions = encoder(run.data.inputs)
        imports, code = imports + more_imports, f"{code}\n\n\n{definitions}"
    head = _head(rerun, imports)
    constants = [_names(run.model), *recipe_constants(run.model)]
    points = _table_rows(run.data) if has_rows else _points(run.model)
    numbers = "\n\n".join([*constants, _start(rerun), points, *draws])
    return f'{head}\n\n\n{code}\n\n\n{numbers}\n\nif __name__ == "__main__":\n    main()\n'


def _holds_table_rows(data: Dataset) -> bool:
    """Say whether a point is more than two numbers, so that the script must encode it."""
    if data.inputs.projection:
        return False
    has_dates = any(c.is_time or c.date_format is not None for c in data.inputs.columns)
    return not data.inputs.row_is_place or has_dates or bool(np.isnan(data.table_values).any())


def _block(lines: list[str], depth: int) -> str:
    return indent("\n".join(filter(None, lines)), "    " * depth)


def _head(rerun: Rerun, imports: list[str]) -> str:
    settings = rerun.run.settings
    lines = [f'"""A run from tui-nn, in PyTorch.\n\n{fill(rerun.summary, 96)}\n"""', ""]
    lines += [f"# {checksums.BLANK}", ""]
    if imports:
        lines += [*imports, ""]
    lines += ["import torch", "from torch import nn"]
    if settings.has_schedule:
        lines.append("from torch.optim import lr_scheduler")
    lines += ["", "torch.set_default_dtype(torch.float64)  # as in tui-nn; float32 is usual", ""]
    lines += [f"EPOCHS = {rerun.epochs}", f"BATCH_SIZE = {rerun.batch_size}"]
    return "\n".join([*lines, f"RATE = {settings.lr!r}"])


def _modules(rerun: Rerun, activation: str) -> list[str]:
    share, lines = rerun.run.settings.dropout, []
    *hidden, last = [
        f"nn.Linear({columns - 1}, {units})," for units, columns in rerun.run.model.network.shapes
    ]
    for number, linear in enumerate(hidden):
        lines += [linear, f"{activation},"]
        if share and rerun.is_exact:
            lines.append(f"ReplayedDropout({share!r}, MASKS[{number}]),")
        elif share:
            lines.append(f"nn.Dropout({share!r}),")
    return [*lines, last]


def _schedule(settings: Settings) -> tuple[str, str]:
    """Return the line that makes the scheduler, and the lines that end an epoch."""
    if not settings.has_schedule:
        return "", ""
    if settings.schedule not in SCHEDULES:
        raise UserError(f"PyTorch has no {settings.schedule} schedule; export a run with another.")
    scheduler, step = SCHEDULES[settings.schedule]
    length = settings.schedule_epochs
    scheduler = scheduler.format(length=length, half=length // 2, three_quarters=3 * length // 4)
    return f"scheduler = lr_scheduler.{scheduler}", step


def _epoch(rerun: Rerun) -> list[str]:
    settings, stop = rerun.run.settings, rerun.stop
    order = "torch.randperm(len(inputs))" if rerun.shuffles else "torch.arange(len(inputs))"
    if rerun.shuffles and rerun.is_exact:
        order = f"torch.tensor(ORDERS[epoch]) if epoch < len(ORDERS) else {order}"
    lines = [f"order = {order}"]
    if stop.offset:
        lines += [
            f"if epoch == EPOCHS - 1 == {stop.epoch}:  # the run stopped part of the way through",
            f"    order = order[:{stop.offset}]",
        ]
    step = ["loss = loss_function(model(inputs[batch]), targets[batch])"]
    for size, penalty in ((settings.l1, "abs().sum()"), (settings.l2, "square().sum() / 2")):
        if size:
            step.append(f"loss = loss + {size!r} * sum(layer.weight.{penalty} for layer in layers)")
    if settings.input_l1:
        step.append(f"loss = loss + {settings.input_l1!r} * layers[0].weight.abs().sum()")
    step += ["optimizer.zero_grad()", "loss.backward()"]
    if settings.clip:
        step.append(f"nn.utils.clip_grad_norm_(model.parameters(), {settings.clip!r})")
    return [*lines, "for batch in order.split(BATCH_SIZE):", _block([*step, "optimizer.step()"], 1)]


def _examples(model: Model) -> str:
    settings, data = model.settings, model.data
    if model.loss.readout not in _TARGETS:
        raise UserError(
            f"The targets of the {settings.loss} loss cannot be written for PyTorch; "
            "give it one of tui-nn's readouts."
        )
    lines = ['"""Turn rows of POINTS into what the network is given, and what it should give."""']
    lines.append(f"inputs, labels = points[:, :{data.width}], points[:, -2]")
    for step in model.recipe:
        lines += _spell_step(step)
    if data.is_regression and settings.standardize:
        mean, deviation = model.label_scale.mean, model.label_scale.deviation
        shift = f"+ {-mean!r}" if mean < 0 else f"- {mean!r}"
        lines.append(f"labels = (labels {shift}) / {deviation!r}  # standardized too")
    lines += [f"targets = {_TARGETS[model.loss.readout]}", "return inputs, targets"]
    return f"def examples(points):\n{_block(lines, 1)}"


def _spell_step(step: Step) -> list[str]:
    """Write the lines that take `inputs`, a tensor of rows, through one step of the recipe."""
    match step:
        case FillAndOneHot():
            return []  # `main` calls `encoded`, since a tensor cannot hold words
        case Projection():
            return ["# POINTS holds the first two principal components of the table's columns."]
        case Calendar(place, cycles, first, last):
            parts = ", ".join(["inputs", *(CYCLES[name].formula for name in cycles)])
            return [
                f"days = inputs[:, {place}]  # a date",
                f"inputs = torch.column_stack([{parts}])",
                f"inputs[:, {place}] = days.clamp({first!r}, {last!r})  # a trend is not extended",
            ]
        case Bins():
            return [
                "at, low, high = torch.tensor(BINS).T",
                "ramps = ((inputs[:, at.long()] - low) / (high - low)).clamp(0, 1)",
                "inputs = torch.column_stack([inputs, ramps])",
            ]
        case Standardize():
            return [
                "# Standardize, with the mean and the deviation that tui-nn measured.",
                "inputs = (inputs - torch.tensor(MEANS)) / torch.tensor(DEVIATIONS)",
            ]
        case Clip(limit):
            return [f"inputs = inputs.clamp(-{limit}, {limit})  # to tame outliers"]
        case Features(names, variables):
            formulas = [for_tensors(name, FEATURES[name].formula, variables) for name in names]
            return [
                f"{unpacking(variables)} = inputs.T",
                f"inputs = torch.stack([{', '.join(formulas)}], dim=1)",
            ]
    raise cannot_spell(step, "PyTorch")


def _names(model: Model) -> str:
    data, lines = model.data, []
    if _holds_table_rows(data):
        lines.append(
            f"COLUMNS = {(*data.inputs.names, data.label)!a}  # the inputs, then the label"
        )
    else:
        if plane_of(data).height_is_label:
            lines.append("# There is one input, so y only repeats the label, and is not used.")
        names = (*plane_of(data).names, data.label)
        lines.append(f"COLUMNS = {names!a}  # what x, y and the label are called")
    return "\n".join([*lines, *class_constants(model)])


def _start(rerun: Rerun) -> str:
    lines = ["# Each layer's weights, with a row for each unit, and then its biases.", "START = ["]
    for layer in rerun.run.model.network.layers(rerun.start):
        rows = [f"            {row}," for row in layer[:, :-1].tolist()]
        lines += ["    (", "        [", *rows, "        ],", f"        {layer[:, -1].tolist()},"]
        lines.append("    ),")
    return "\n".join([*lines, "]"])


def _points(model: Model) -> str:
    data = model.data
    labels = data.labels if data.is_regression else data.class_indices
    rows = zip(
        *plane_of(data).spots.T.tolist(),
        labels.tolist(),
        data.test.astype(int).tolist(),
        strict=True,
    )
    lines = ["# x, y, the label, and 1 for a test point.", "POINTS = ["]
    return "\n".join([*lines, *(f"    {row}," for row in rows), "]"])


def _table_rows(data: Dataset) -> str:
    columns = list(map(as_given, data.inputs.columns, data.table_values.T))
    labels = np.array(data.classes, object)[data.class_indices] if data.classes else data.labels
    rows = zip(*columns, labels.tolist(), data.test.astype(int).tolist(), strict=True)
    lines = ["# A value for each of COLUMNS, with None for a gap, and then 1 for a test point."]
    return "\n".join([*lines, "POINTS = [", *(f"    {row!a}," for row in rows), "]"])


def _draws(rerun: Rerun) -> list[str]:
    draws = []
    if rerun.is_exact and rerun.shuffles:
        draws.append(
            "# The order in which tui-nn took the training points in each epoch, compressed.\n"
            f'ORDERS = unpack("""\n{packed(rerun.orders())}""")'
        )
    if rerun.is_exact and rerun.drops_out:
        draws.append(
            "# The units that tui-nn kept, for each hidden layer and each step, compressed.\n"
            f'MASKS = unpack("""\n{packed(rerun.masks())}""")'
        )
    return draws
