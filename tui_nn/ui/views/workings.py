"""The four steps written out: each formula, then the same formula with its numbers."""

import math

import numpy as np

from tui_nn.draw.canvas import Span, shorten, wrap
from tui_nn.draw.look import Look
from tui_nn.nn import optimizers
from tui_nn.nn.activations import ACTIVATIONS
from tui_nn.nn.losses import softmax
from tui_nn.training.explain import Step
from tui_nn.training.neurons import Unit, unit_name
from tui_nn.ui.views import window

STAGES = ("forward", "loss", "backward", "update")


def n(value: float) -> str:
    """Six decimals, or four digits and an exponent."""
    return f"{value + 0.0:.6f}" if value == 0 or 1e-4 <= abs(value) < 1e3 else f"{value:.3e}"


class Workings:
    """Lines of text for one stage. One weight is followed throughout, in full."""

    def __init__(
        self, step: Step, weight: int, look: Look, width: int, roomy: bool, spaced: bool
    ) -> None:
        self._step, self._look, self._width = step, look, width
        self._model, self._settings, self._trace = step.before, step.before.settings, step.trace
        self._weight, self._spaced = weight, spaced
        self._layer, self._unit, self._source = step.before.network.locate(weight)
        self._last = len(step.trace.sums) - 1
        self._shown = 6 if roomy else 4  # units of a layer
        self._lines: list[list[Span]] = []
        self.focus_end = 0  # the lines up to here must be on screen

    def write(self, stage: str) -> list[list[Span]]:
        dict(zip(STAGES, (self._forward, self._loss, self._backward, self._update), strict=True))[
            stage
        ]()
        return self._lines

    def _say(self, prose: str) -> None:
        self._lines += [
            [(line, self._look.muted)] for line in wrap(self._look.spell(prose), self._width)
        ]

    def _head(self, heading: str) -> None:
        self._lines += [[]] * self._spaced
        self._lines += [
            [(line, self._look.strong)] for line in wrap(self._look.spell(heading), self._width)
        ]

    def _sum(self, working: str, result: float | None = None, is_followed: bool = False) -> None:
        pen = self._look.accent if is_followed else self._look.text
        spans = [(f"{'›' if is_followed else ' '} {self._look.spell(working)}", pen)]
        if result is not None:
            answer = (f" = {n(result)}", self._look.accent if is_followed else self._look.good)
            if len(spans[0][0]) + len(answer[0]) > self._width:
                self._lines.append(spans)
                spans = [("   ", pen)]
            spans.append(answer)
        self._lines.append(spans)

    def _name(self, column: int, row: int) -> str:
        return unit_name(self._model, Unit(column, row))

    def _some(self, count: int, chosen: int) -> range:
        return window(count, chosen, count if count <= self._shown else self._shown - 1)

    def _units(self, layer: int) -> range:
        return self._some(len(self._trace.sums[layer]), self._unit * (layer == self._layer))

    def _rest(self, shown: range, count: int) -> None:
        if count > len(shown):
            self._say(f"  … and {count - len(shown)} more")

    @property
    def _is_bias(self) -> bool:
        return self._source == len(self._trace.inputs[self._layer])

    @property
    def _weight_name(self) -> str:
        unit = self._name(self._layer + 1, self._unit)
        if self._is_bias:
            return f"the bias of {unit}"
        return f"the weight {self._name(self._layer, self._source)} → {unit}"

    def _forward(self) -> None:
        trace, activation = self._trace, self._settings.activation
        self._say("Each unit weighs its inputs and adds its bias.")
        inputs = [f"{self._name(0, i)} = {n(v.data)}" for i, v in enumerate(trace.inputs[0])]
        self._head("inputs" + ", standardised" * self._settings.standardize)
        for start in range(0, len(inputs), 2):
            self._sum("   ".join(inputs[start : start + 2]))
        for layer, sums in enumerate(trace.sums):
            is_last = layer == self._last
            self._head("output: sum" if is_last else f"layer {layer + 1}: {activation}(sum)")
            for unit in self._units(layer):
                name, z = self._name(layer + 1, unit), sums[unit].data
                if layer == self._layer and unit == self._unit:
                    self._expand_sum()
                if not is_last:
                    self._sum(f"{name} = {activation}({n(z)})", trace.inputs[layer + 1][unit].data)
                elif self._settings.loss == "tanh-squared":
                    self._sum(f"o = tanh({n(z)})", math.tanh(z))
                else:
                    self._sum(name, z)
            self._rest(self._units(layer), len(sums))
            if layer == self._layer:
                self.focus_end = len(self._lines)

    def _expand_sum(self) -> None:
        inputs = self._trace.inputs[self._layer]
        *weights, bias = self._model.network.layers(self._model.parameters)[self._layer][self._unit]
        shown = self._some(len(inputs), self._source)
        for i in shown:
            working = f"  {n(weights[i]):>10} × {self._name(self._layer, i)} {n(inputs[i].data):>9}"
            self._sum(working, weights[i] * inputs[i].data, i == self._source)
        if others := [
            w * v.data
            for i, (w, v) in enumerate(zip(weights, inputs, strict=True))
            if i not in shown
        ]:
            self._sum(f"    {len(others)} more such terms", sum(others))
        self._sum("    bias", bias, self._is_bias)

    def _loss(self) -> None:
        step, data, kind = self._step, self._model.data, self._settings.loss
        z, y, loss = [v.data for v in self._trace.sums[-1]], step.target, self._trace.loss.data
        self._say("The loss says how wrong the output is for this point. Zero would be perfect.")
        if not data.is_regression:
            label = int(data.labels[step.row])
            self._head(f"its class is {self._look.mark(label)} {shorten(data.classes[label], 24)}")
        if kind == "cross-entropy":
            p, right = softmax(np.array(z)), y.index(1.0)
            self._head("softmax: p = exp(out) / Σ exp(out)")
            shown = self._some(len(z), right)
            for i in shown:
                self._sum(f"out{i + 1} = {n(z[i]):>10}  →  p{i + 1}", p[i], i == right)
            self._rest(shown, len(z))
            self._head(f"loss = -log(p{right + 1})")
            self._sum(f"-log({n(p[right])})", loss)
            return
        o = math.tanh(z[0]) if kind == "tanh-squared" else z[0]
        self._sum(
            "target t" + ", standardised" * (kind == "squared" and self._settings.standardize), y[0]
        )
        self._sum("output o", o)
        if kind == "hinge":
            self._head("loss = max(0, 1 - t × o)")
            self._sum(f"max(0, 1 - {y[0]:g} × {n(o)})", loss)
        else:
            self._head("loss = (o - t)²")
            self._sum(f"({n(o)} - {y[0]:g})²", loss)

    def _backward(self) -> None:
        trace = self._trace
        self._say("A unit's blame δ is how the loss changes as its sum rises: ∂loss/∂sum.")
        for layer in reversed(range(len(trace.sums))):
            if layer == self._last:
                self._output_blame()
            else:
                slope = ACTIVATIONS[self._settings.activation].slope_formula.format(a="h")
                self._head(f"layer {layer + 1}: δ = ∂loss/∂h × ({slope})")
                for unit in self._units(layer):
                    h = trace.inputs[layer + 1][unit]
                    working = f"{self._name(layer + 1, unit)}: {n(h.grad):>9} × {n(sum(h.slopes))}"
                    self._sum(working, trace.sums[layer][unit].grad)
            self._rest(self._units(layer), len(trace.sums[layer]))
            if layer == self._layer:
                self._chain_rule()
                self.focus_end = len(self._lines)

    def _output_blame(self) -> None:
        sums, y, kind = self._trace.sums[-1], self._step.target, self._settings.loss
        z = sums[0].data
        if kind == "cross-entropy":
            p = softmax(np.array([v.data for v in sums]))
            self._head("output: δ = p - t, and t is 1 for its class")
            for i in self._units(self._last):
                self._sum(f"out{i + 1}: {n(p[i])} - {y[i]:g}", sums[i].grad)
            return
        o = math.tanh(z)
        formula, working = {
            "tanh-squared": ("2(o - t)(1 - o²)", f"2 × {n(o - y[0])} × {n(1 - o * o)}"),
            "hinge": ("-t if t × o < 1, else 0", f"t × o is {n(y[0] * z)}, so δ"),
            "squared": ("2(o - t)", f"2 × {n(z - y[0])}"),
        }[kind]
        self._head(f"output: δ = {formula}")
        self._sum(working, sums[0].grad)

    def _chain_rule(self) -> None:
        trace, layer, unit, step = self._trace, self._layer, self._unit, self._step
        name = self._name(layer + 1, unit)
        self._head(f"chain rule for {self._weight_name}")
        if layer < self._last:
            onward = self._model.network.layers(self._model.parameters)[layer + 1][:, unit]
            terms = [
                f"{n(v.grad)} × {n(w)}" for v, w in zip(trace.sums[layer + 1], onward, strict=True)
            ]
            self._say(f"  ∂loss/∂{name} = Σ δ × weight, one layer on")
            self._sum(terms[0] + " + …" * (len(terms) > 1), trace.inputs[layer + 1][unit].grad)
        given = "1" if self._is_bias else self._name(layer, self._source)
        value = 1.0 if self._is_bias else trace.inputs[layer][self._source].data
        self._say(f"  gradient = δ of {name} × {given}")
        gradient = step.point_gradient[self._weight]
        self._sum(f"{n(trace.sums[layer][unit].grad)} × {n(value)}", gradient, is_followed=True)
        if step.batch_size > 1:
            self._sum(f"this point's share, 1/{step.batch_size}", gradient / step.batch_size)
            self._sum("the batch's gradient", step.batch_gradient[self._weight])

    def _update(self) -> None:
        step, settings, i = self._step, self._settings, self._weight
        w, g, rate = step.before.parameters[i], step.batch_gradient[i], settings.lr
        self._say("Every parameter takes a small step downhill.")
        self._head(self._weight_name)
        self._sum("w", w)
        if step.batch_size > 1:
            self._sum(
                f"this point's share of g, 1/{step.batch_size}",
                step.point_gradient[i] / step.batch_size,
            )
        self._sum("gradient g" + ", of the batch" * (step.batch_size > 1), g)
        if penalty := step.penalty_gradient[i]:
            g += penalty
            self._sum(f"g + {n(penalty)} of penalty", g)

        (_, old_m, old_v), (_, m, v) = step.memory_before, step.memory_after
        formula, push = "g", n(g)
        if settings.optimizer == "momentum":
            self._sum(f"m = {optimizers.MOMENTUM} × {n(old_m[i])} + g", m[i])
            formula, push = "m", n(m[i])
        elif settings.optimizer == "rmsprop":
            self._mean("v", optimizers.RMS_DECAY, old_v[i], "g²", v[i])
            formula, push = "g / (√v + ε)", n(g / (math.sqrt(v[i]) + optimizers.EPSILON))
        elif settings.optimizer in ("adam", "adamw"):
            formula, push = "m' / (√v' + ε)", n(self._adam_moments())
        if settings.optimizer == "adamw":
            self._head("decay: w × (1 - rate × decay)")
            decayed = w * (1 - rate * settings.weight_decay)
            self._sum(f"{n(w)} × {1 - rate * settings.weight_decay:.8g}", w := decayed)
        self._head(f"{settings.optimizer}: w - rate × {formula}")
        self._sum(f"{n(w)} - {rate:g} × {push}", step.after.parameters[i], is_followed=True)
        self.focus_end = len(self._lines)
        self._head("with all the parameters updated")
        self._sum(f"this point's loss: {n(self._trace.loss.data)} → {n(step.loss_after)}")

    def _mean(self, name: str, keep: float, old: float, of: str, new: float) -> None:
        self._sum(f"{name} = {keep} × {n(old)} + {1 - keep:.3g}{of}", new)

    def _adam_moments(self) -> float:
        i, before, after = self._weight, self._step.memory_before, self._step.memory_after
        m_hat = after.m[i] / (1 - optimizers.BETA1**after.t)
        v_hat = after.v[i] / (1 - optimizers.BETA2**after.t)
        self._head("moments: running means of g and g²")
        self._mean("m", optimizers.BETA1, before.m[i], "g", after.m[i])
        self._mean("v", optimizers.BETA2, before.v[i], "g²", after.v[i])
        self._head(f"bias correction, at step {after.t}")
        self._sum(f"m' = m / (1 - {optimizers.BETA1}^{after.t})", m_hat)
        self._sum(f"v' = v / (1 - {optimizers.BETA2}^{after.t})", v_hat)
        return float(m_hat / (math.sqrt(v_hat) + optimizers.EPSILON))
