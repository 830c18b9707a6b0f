"""Reverse-mode automatic differentiation over single numbers.

Every operation makes a new Value that remembers its parents, and its slope with respect to each.
The operations behind a result, in the order they ran, are its tape. Playing the tape backwards
applies the chain rule once to each, and leaves every gradient in `.grad`:

>>> a, b = Value(2.0), Value(-3.0)
>>> loss = (a * b + a) ** 2
>>> loss.backward()
>>> loss.data, a.grad, b.grad
(16.0, 16.0, -16.0)
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import count
from operator import attrgetter, mul

_ticks = count()


class Value:
    __slots__ = ("born", "data", "grad", "parents", "slopes")

    def __init__(
        self, data: float, parents: Sequence[Value] = (), slopes: Sequence[float] = ()
    ) -> None:
        self.data = data
        self.grad = 0.0  # d(result)/d(self), once backward has run
        self.parents = parents
        self.slopes = slopes  # d(self)/d(parent), for each parent
        self.born = next(_ticks)  # always later than its parents

    def tape(self) -> list[Value]:
        """The operations that led here, oldest first. A loop finds them, so any depth will do."""
        tape, seen = [self], {self}
        for value in tape:  # the list grows as we walk it
            for parent in value.parents:
                if parent.parents and parent not in seen:
                    seen.add(parent)
                    tape.append(parent)
        return sorted(tape, key=attrgetter("born"))

    def backward(self) -> None:
        """Find the gradient of this value. As in PyTorch, inputs add it to the `grad` they have."""
        tape = self.tape()
        for value in tape:
            if value.parents:
                value.grad = 0.0  # what an earlier pass left here must not flow back again
        self.grad += 1.0
        for value in reversed(tape):
            if grad := value.grad:
                for parent, slope in zip(value.parents, value.slopes):  # noqa: B905 (speed)
                    parent.grad += slope * grad  # the chain rule; += since a value may be reused

    def __add__(self, other: Value | float) -> Value:
        other = _lift(other)
        return Value(self.data + other.data, (self, other), (1.0, 1.0))

    def __sub__(self, other: Value | float) -> Value:
        other = _lift(other)
        return Value(self.data - other.data, (self, other), (1.0, -1.0))

    def __mul__(self, other: Value | float) -> Value:
        other = _lift(other)
        return Value(self.data * other.data, (self, other), (other.data, self.data))

    def __truediv__(self, other: Value | float) -> Value:
        other = _lift(other)
        quotient = self.data / other.data
        return Value(quotient, (self, other), (1 / other.data, -quotient / other.data))

    def __pow__(self, power: float) -> Value:
        slope = power * math.pow(self.data, power - 1) if power else 0.0
        return Value(math.pow(self.data, power), (self,), (slope,))

    def __neg__(self) -> Value:
        return Value(-self.data, (self,), (-1.0,))

    def __rsub__(self, other: float) -> Value:
        return Value(other) - self

    def __rtruediv__(self, other: float) -> Value:
        return Value(other) / self

    __radd__ = __add__
    __rmul__ = __mul__

    def exp(self) -> Value:
        e = math.exp(self.data)
        return Value(e, (self,), (e,))

    def log(self) -> Value:
        return Value(math.log(self.data), (self,), (1 / self.data,))

    def tanh(self) -> Value:
        t = math.tanh(self.data)
        return Value(t, (self,), (1 - t * t,))

    def sigmoid(self) -> Value:
        s = 0.5 + 0.5 * math.tanh(0.5 * self.data)  # 1 / (1 + e^-x), without overflow
        return Value(s, (self,), (s * (1 - s),))

    def relu(self) -> Value:
        if self.data <= 0:
            return Value(0.0)  # its slope is 0, so nothing would flow back: the tape stops here
        return Value(self.data, (self,), (1.0,))

    def __repr__(self) -> str:
        return f"Value({self.data}, grad={self.grad})"


def _lift(number: Value | float) -> Value:
    return number if isinstance(number, Value) else Value(number)


class Vector:
    """Values in a row. Their numbers are read once, however many products they enter."""

    __slots__ = ("data", "values")

    def __init__(self, values: list[Value]) -> None:
        self.values = values
        self.data = [value.data for value in values]

    def dot(self, other: Vector) -> Value:
        """Σ aᵢbᵢ as one operation. Its slope for each aᵢ is bᵢ, and for each bᵢ is aᵢ."""
        total = sum(map(mul, self.data, other.data))
        return Value(total, self.values + other.values, other.data + self.data)
