"""One training step taken apart and written out: each formula, and then with its numbers.

The formulas come from the records of the activation, the loss and the optimizer. The point's own
numbers are read from the scalar network, and the update is the trainer's own.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tui_nn.app.panels.lists import (
    window,
)
from tui_nn.arrays import Floats, Ints
from tui_nn.draw.canvas import Pen, Span, shorten, width_of, wrap
from tui_nn.draw.theme import Theme
from tui_nn.engines.scalar import ScalarNetwork
from tui_nn.nn.activations import Activation
from tui_nn.nn.features import FEATURES
from tui_nn.nn.optimizers import EPSILON, OPTIMIZERS, clip_factor
from tui_nn.nn.regularization import penalty_gradient
from tui_nn.plugins import formulas
from tui_nn.runs.neurons import Unit, unit_name
from tui_nn.training.model import Model
from tui_nn.training.state import State
from tui_nn.training.trainer import Trainer, dropout_masks, hyperparameters


def next_batch(model: Model, state: State) -> Ints:
    """Return the rows of the dataset that the next step trains on."""
    with np.errstate(all="ignore"):
        rows = next(Trainer(model.settings, model.data).batches(state.position), slice(0))
    return model.data.training_rows[rows]


class WorkedStep:
    """One point's part in a step: the next in line, or any other, which then steps alone."""

    def __init__(self, model: Model, state: State, row: int | None = None) -> None:
        data, settings, batch = model.data, model.settings, next_batch(model, state)
        if row is None:
            row = int(batch[0] if len(batch) else data.training_rows[0])
        self.before, self.row, self.is_next = model, row, row in batch
        batch = batch if self.is_next else np.array([row])
        self.batch_size, self.memory = len(batch), state.memory
        self.hyperparameters = hyperparameters(settings, state.position.epoch)
        network, w = model.network, model.parameters
        self.masks = dropout_masks(settings, network, state.position) if settings.dropout else []
        with np.errstate(all="ignore"):
            inputs, targets = model.examples(np.array([row]))
            self.target: list[float] = targets[0].tolist()
            scalar = _masked(ScalarNetwork(network, w), self.masks)
            self.trace = scalar.forward(inputs[0].tolist(), self.target)
            self.trace.loss.backward()  # each Value now has both data and grad
            self.point_gradient = scalar.gradient()

            trainer = Trainer(replace(settings, engine="numpy"), data)
            _, self.batch_gradient = trainer.gradient(state, *model.examples(batch))
            self.penalty_gradient = penalty_gradient(network, w, *settings.penalties)
            whole = self.batch_gradient + self.penalty_gradient
            self.gradient_length = float(np.linalg.norm(whole))
            self.clip_factor = clip_factor(whole, settings.clip) if settings.clip else 1.0
            moved, _ = trainer.update(state, self.batch_gradient)
            self.after = replace(model, parameters=moved)
            self.loss_after, _ = trainer.gradient(state._replace(parameters=moved), inputs, targets)


def _masked(network: ScalarNetwork, masks: list[Floats]) -> ScalarNetwork:
    """Make each hidden neuron multiply its value by its dropout factor."""
    for layer, mask in enumerate(masks):
        network.activations[layer] = _times(network.activations[layer], mask)
    return network


def _times(plain: Activation, factor: Floats) -> Activation:
    return replace(
        plain,
        value=lambda z: factor * plain.value(z),
        slope=lambda z, h: factor * plain.slope(z, plain.value(z)),
    )


class Worksheet:
    """Collects lines. A `spaced` sheet has a blank one before each heading."""

    def __init__(self, theme: Theme, width: int, spaced: bool, decimals: int) -> None:
        self.theme, self._width, self.is_spaced, self.decimals = theme, width, spaced, decimals
        self.lines: list[list[Span]] = []
        self.focus_end = 0  # the lines up to here must be on screen

    def number(self, value: float) -> str:
        """Write a number with decimals, or with an exponent if those would hide it."""
        if value == 0 or 10 ** (2 - self.decimals) <= abs(value) < 1e3:
            return f"{value + 0.0:.{self.decimals}f}"
        return f"{value:.{min(self.decimals - 2, 3)}e}"

    def say(self, prose: str) -> None:
        self._add(prose, self.theme.muted)

    def head(self, heading: str) -> None:
        if self.is_spaced:
            self.lines.append([])
        self._add(heading, self.theme.strong)

    def equation(
        self, working: str, result: float | None = None, is_followed: bool = False
    ) -> None:
        """What does not fit goes on the next line, further indented."""
        theme = self.theme
        pen, answer_pen = (theme.accent, theme.accent) if is_followed else (theme.text, theme.good)
        first, *others = wrap(theme.spell(working), self._width - 4) or [""]
        self.lines.append([(f"› {first}" if is_followed else f"  {first}", pen)])
        self.lines += [[(f"    {line}", pen)] for line in others]
        if result is not None:
            answer = f" = {self.number(result)}"
            if width_of(self.lines[-1][0][0]) + len(answer) > self._width:
                self.lines.append([("   ", pen)])
            self.lines[-1].append((answer, answer_pen))

    def end_focus(self) -> None:
        self.focus_end = len(self.lines)

    def _add(self, text: str, pen: Pen) -> None:
        self.lines += [[(line, pen)] for line in wrap(self.theme.spell(text), self._width)]


STAGES = ("forward", "loss", "backward", "update")
_EXACT = ("t", "rate", "decay", "momentum", "eps")  # chosen, not computed, so they are not padded


class Workings:
    """Writes one stage on a sheet. One weight is followed throughout, in full."""

    def __init__(self, step: WorkedStep, weight: int, sheet: Worksheet, units_shown: int) -> None:
        self._step, self._sheet, self._weight, self._units_shown = step, sheet, weight, units_shown
        self._model, self._settings, self._trace = step.before, step.before.settings, step.trace
        self._layer, self._unit, self._source = step.before.network.locate(weight)
        self._last = len(step.trace.sums) - 1
        self._n = sheet.number

    def write(self, stage: str) -> list[list[Span]]:
        writers = (self._forward, self._loss, self._backward, self._update)
        writers[STAGES.index(stage)]()
        return self._sheet.lines

    def _name(self, column: int, row: int) -> str:
        return shorten(unit_name(self._model, Unit(column, row)), 12)

    def _some(self, count: int, chosen: int) -> range:
        return window(count, chosen, count if count <= self._units_shown else self._units_shown - 1)

    def _units(self, layer: int) -> range:
        return self._some(len(self._trace.sums[layer]), self._unit if layer == self._layer else 0)

    def _rest(self, shown: range, count: int) -> None:
        if count > len(shown):
            self._sheet.say(f"  … and {count - len(shown)} more")

    def _in_numbers(self, formula: str, values: Mapping[str, float], result: float) -> str:
        """Put the numbers into a formula. It is left out unless it comes to this result."""
        if not formulas.gives(formula, values, result):
            return ""
        numbers = {k: f"{v:.6g}" if k in _EXACT else self._n(v) for k, v in values.items()}
        return formulas.in_numbers(formula, numbers)

    @property
    def _is_bias(self) -> bool:
        return self._source == len(self._trace.values[self._layer])

    @property
    def _weight_name(self) -> str:
        unit = self._name(self._layer + 1, self._unit)
        if self._is_bias:
            return f"the bias of {unit}"
        return f"the weight {self._name(self._layer, self._source)} → {unit}"

    def _forward(self) -> None:
        sheet, trace, activation, n = self._sheet, self._trace, self._settings.activation, self._n
        masks = self._step.masks
        sheet.say("Each unit weighs its inputs and adds its bias.")
        given = trace.values[0]
        shown = range(len(given))
        if len(given) > len(FEATURES):
            shown = self._some(len(given), self._source if self._layer == 0 else 0)
        inputs = [f"{self._name(0, i)} = {n(given[i].data)}" for i in shown]
        if len(inputs) < len(given):
            inputs.append(f"and {len(given) - len(inputs)} more")
        sheet.head("inputs, standardized" if self._settings.standardize else "inputs")
        for start in range(0, len(inputs), 2):
            sheet.equation("   ".join(inputs[start : start + 2]))
        for layer, sums in enumerate(trace.sums):
            is_last = layer == self._last
            heading = f"layer {layer + 1}: {activation}(sum)"
            if masks:
                heading += " × dropout's mask"
            sheet.head("output: sum" if is_last else heading)
            for unit in self._units(layer):
                name, z = self._name(layer + 1, unit), sums[unit].data
                if layer == self._layer and unit == self._unit:
                    self._expand_sum()
                if not is_last:
                    working = f"{name} = {activation}({n(z)})"
                    if masks:
                        working += f" × {masks[layer][unit]:.6g}"
                    sheet.equation(working, trace.values[layer + 1][unit].data)
                elif (formula := self._model.loss.output_formula) != "z":
                    o = formulas.evaluate(formula, {"z": z})
                    sheet.equation(f"o = {self._in_numbers(formula, {'z': z}, o)}", o)
                else:
                    sheet.equation(name, z)
            self._rest(self._units(layer), len(sums))
            if layer == self._layer:
                sheet.end_focus()

    def _expand_sum(self) -> None:
        sheet, inputs, n = self._sheet, self._trace.values[self._layer], self._n
        *weights, bias = self._model.network.layers(self._model.parameters)[self._layer][self._unit]
        terms = [weight * value.data for weight, value in zip(weights, inputs, strict=True)]
        shown, pad = self._some(len(inputs), self._source), sheet.decimals + 3
        for i in shown:
            name = self._name(self._layer, i)
            working = f"   {n(weights[i]):>{pad}} × {name} {n(inputs[i].data):>{pad}}"
            sheet.equation(working, terms[i], is_followed=i == self._source)
        if others := [term for i, term in enumerate(terms) if i not in shown]:
            sheet.equation(f"    {len(others)} more such terms", sum(others))
        sheet.equation("    bias", bias, is_followed=self._is_bias)

    def _of_output(self, output: int) -> dict[str, float]:
        """Return the numbers that the loss's formulas speak of."""
        loss, z = self._model.loss, [value.data for value in self._trace.outputs]
        values = {"z": z[output], "t": self._step.target[output]}
        if loss.readout.has_output_per_class:
            return values | {"p": float(loss.readout.probabilities(np.c_[z])[output, 0])}
        return values | {"o": formulas.evaluate(loss.output_formula, values)}

    def _loss(self) -> None:
        sheet, step, data, loss = self._sheet, self._step, self._model.data, self._model.loss
        sheet.say("The loss says how wrong the output is for this point. Zero would be perfect.")
        label = 0 if data.is_regression else int(data.labels[step.row])
        if not data.is_regression:
            sheet.head(f"its class is {sheet.theme.mark(label)} {shorten(data.classes[label], 24)}")
        if loss.readout.has_output_per_class:
            sheet.head("softmax: p = exp(out) / Σ exp(out)")
            shown = self._some(len(step.target), label)
            for i in shown:
                values = self._of_output(i)
                working = f"out{i + 1} = {self._n(values['z']):>{sheet.decimals + 4}}  →  p{i + 1}"
                sheet.equation(working, values["p"], is_followed=i == label)
            self._rest(shown, len(step.target))
            values, names = self._of_output(label), {"p": f"p{label + 1}"}
        else:
            values, names = self._of_output(0), {}
            is_standardized = data.is_regression and self._settings.standardize
            sheet.equation("target t, standardized" if is_standardized else "target t", values["t"])
            sheet.equation("output o", values["o"])
        working = self._in_numbers(loss.formula, values, self._trace.loss.data)
        sheet.head(f"loss = {formulas.in_numbers(loss.formula, names)}" if working else "loss")
        sheet.equation(working or self._settings.loss, self._trace.loss.data)

    def _backward(self) -> None:
        self._sheet.say("A unit's blame δ is how the loss changes as its sum z rises: ∂loss/∂z.")
        for layer in reversed(range(len(self._trace.sums))):
            if layer == self._last:
                self._output_blame()
            else:
                self._hidden_blame(layer)
            self._rest(self._units(layer), len(self._trace.sums[layer]))
            if layer == self._layer:
                self._chain_rule()
                self._sheet.end_focus()

    def _output_blame(self) -> None:
        loss, outputs = self._model.loss, self._trace.outputs
        workings = {
            i: self._in_numbers(loss.slope_formula, self._of_output(i), outputs[i].grad)
            for i in self._units(self._last)
        }
        heading = "output: δ"
        if all(workings.values()):
            heading += f" = {formulas.in_symbols(loss.slope_formula)}"
            if loss.readout.has_output_per_class:
                heading += ", and t is 1 for its class"
        self._sheet.head(heading)
        for i, working in workings.items():
            name = f"out{i + 1}: " if loss.readout.has_output_per_class else ""
            self._sheet.equation(name + (working or "δ"), outputs[i].grad)

    def _hidden_blame(self, layer: int) -> None:
        formula, n = self._model.activation.slope_formula, self._n
        pairs = {
            u: (self._trace.sums[layer][u], self._trace.values[layer + 1][u])
            for u in self._units(layer)
        }
        holds = not self._step.masks and all(
            formulas.gives(formula, {"z": z.data, "h": h.data}, sum(h.slopes))
            for z, h in pairs.values()
        )
        slope = f"({formulas.in_symbols(formula)})" if holds else "∂h/∂z"
        self._sheet.head(f"layer {layer + 1}: δ = ∂loss/∂h × {slope}")
        if self._step.masks:
            self._sheet.say("  ∂h/∂z includes dropout's mask")
        for unit, (z, h) in pairs.items():
            name, pad = self._name(layer + 1, unit), self._sheet.decimals + 3
            self._sheet.equation(f"{name}: {n(h.grad):>{pad}} × {n(sum(h.slopes))}", z.grad)

    def _chain_rule(self) -> None:
        sheet, trace, step, n = self._sheet, self._trace, self._step, self._n
        layer, unit = self._layer, self._unit
        name = self._name(layer + 1, unit)
        sheet.head(f"chain rule for {self._weight_name}")
        if layer < self._last:
            onward = self._model.network.layers(self._model.parameters)[layer + 1][:, unit]
            blames = [z.grad for z in trace.sums[layer + 1]]
            working = f"{n(blames[0])} × {n(onward[0])}"
            sheet.say(f"  ∂loss/∂{name} = Σ δ × weight, one layer on")
            if len(blames) > 1:
                sheet.equation(
                    f"  of {len(blames)} terms, the others", np.dot(blames[1:], onward[1:])
                )
                working += f" + {n(np.dot(blames[1:], onward[1:]))}"
            sheet.equation(working, trace.values[layer + 1][unit].grad)
        given = "1" if self._is_bias else self._name(layer, self._source)
        value = 1.0 if self._is_bias else trace.values[layer][self._source].data
        sheet.say(f"  gradient = δ of {name} × {given}")
        gradient = step.point_gradient[self._weight]
        sheet.equation(
            f"{n(trace.sums[layer][unit].grad)} × {n(value)}", gradient, is_followed=True
        )
        if step.batch_size > 1:
            sheet.equation(f"this point's share, 1/{step.batch_size}", gradient / step.batch_size)
            sheet.equation("the batch's gradient", step.batch_gradient[self._weight])

    def _update(self) -> None:
        sheet, step, i, n = self._sheet, self._step, self._weight, self._n
        w, g = step.before.parameters[i], step.batch_gradient[i]
        if sheet.is_spaced:
            sheet.say("Every parameter takes a small step downhill.")
        sheet.head(self._weight_name)
        sheet.equation("w", w)
        if step.batch_size > 1:
            share = step.point_gradient[i] / step.batch_size
            sheet.equation(f"this point's share of g, 1/{step.batch_size}", share)
        sheet.equation("gradient g, of the batch" if step.batch_size > 1 else "gradient g", g)
        if penalty := step.penalty_gradient[i]:
            sheet.equation(f"with penalty: {n(g)} + {n(penalty)}", g + penalty)
        g += penalty
        if self._settings.clip:
            g = self._clip(g)
        rate, lr = step.hyperparameters.rate, self._settings.lr
        if self._settings.has_schedule or rate != lr:
            sheet.equation(f"rate, by its schedule: {lr:.6g} × {n(rate / lr)}", rate)
        self._optimizer(w, g)
        sheet.end_focus()
        if sheet.is_spaced:
            sheet.head("with all the parameters updated")
        sheet.equation(f"this point's loss: {n(self._trace.loss.data)} → {n(step.loss_after)}")

    def _clip(self, g: float) -> float:
        """The limit is on the length of the whole gradient, of which g is one part."""
        sheet, step, limit, n = self._sheet, self._step, self._settings.clip, self._n
        if step.clip_factor == 1:
            sheet.say(f"  not clipped: the whole is {n(step.gradient_length)} long")
            return g
        clipped = g * step.clip_factor
        sheet.equation(f"clipped: {n(g)} × {limit:.6g} / {n(step.gradient_length)}", clipped)
        return clipped

    def _optimizer(self, w: float, g: float) -> None:
        """Go through the optimizer's formulas, if they come to the step that it really took."""
        sheet, step, name = self._sheet, self._step, self._settings.optimizer
        (t, m, v), i, new = step.memory, self._weight, step.after.parameters[self._weight]
        values = {"w": w, "g": g, "m": m[i], "v": v[i], "t": t + 1, "eps": EPSILON}
        values |= step.hyperparameters._asdict()
        lines = []
        for line in OPTIMIZERS[name].formulas:
            target, formula, remark = formulas.assignment(line)
            result = formulas.evaluate(formula, values)
            heading = formulas.in_symbols(f"{target} = {formula}")
            if remark:
                heading += f"  ({remark})"
            lines.append((heading, self._in_numbers(formula, values, result), result))
            values[target] = result
        if not (lines and all(line[1] for line in lines) and formulas.gives("w", values, new)):
            lines = [("w = w + its step", f"{self._n(w)} + {self._n(new - w)}", new)]
        for number, (heading, working, result) in enumerate(lines, 1):
            sheet.head(f"{name}: {heading}" if number == 1 else heading)
            sheet.equation(working, result, is_followed=number == len(lines))
