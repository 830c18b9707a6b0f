"""What a PyTorch script must do to repeat a run: where to start and stop, and what chance drew.

Shuffles and dropout come from NumPy's generator, which PyTorch lacks, so a script carries them.
"""

import base64
import json
import math
import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui_nn.arrays import Floats, Stream
from tui_nn.runs.changed_code import changed_plug_ins
from tui_nn.runs.jobs import Segment, train
from tui_nn.runs.run import Run
from tui_nn.settings.overrides import OPTIONS, as_flags, differing
from tui_nn.settings.settings import Settings
from tui_nn.text import count, listing
from tui_nn.training.cross_validation import estimated_work
from tui_nn.training.state import Position, State
from tui_nn.training.trainer import dropout_masks

MAX_DRAWS = 1_000_000  # places in the shuffles, and units in the masks: up to about 4 MB of script
MAX_MASKED_STEPS = 50_000  # each seeds a generator, which takes longer than drawing from it
MAX_CHECKED_WORK = 10_000_000_000  # multiplications: about ten seconds

# The settings that the script follows, or whose effect is in its points and starting weights.
_KNOWN = {
    *("hidden", "activation", "features", "loss", "init", "init-scale", "seed", "lr", "optimizer"),
    *("batch", "momentum", "schedule", "schedule-epochs", "clip", "weight-decay", "l1", "l2"),
    *("dropout", "epochs", "shuffle", "engine", "points", "noise", "label-noise", "balance"),
    *("test-fraction", "data-seed", "standardize", "input-l1", "threshold", "metric"),
    *("bins", "calendar", "floor", "float32"),
}


@dataclass(frozen=True)
class Rerun:
    """A run, as far as the state that it shows."""

    run: Run

    @property
    def was_changed(self) -> bool:
        return self.run.change_at(self.run.state.position) is not self.run.changes[0]

    @property
    def start(self) -> Floats:
        if self.was_changed:
            return self.run.state.parameters
        return self.run.changes[0].applied_to(State.start(self.run.start)).parameters

    @property
    def stop(self) -> Position:
        run = self.run
        if self.was_changed:
            return Position(run.goal - run.epoch if run.goal > run.epoch else run.settings.epochs)
        return run.state.position

    @property
    def epochs(self) -> int:
        """Count the epochs, one that was only begun included."""
        return self.stop.epoch + 1 if self.stop.offset else self.stop.epoch

    @property
    def point_count(self) -> int:
        return len(self.run.data.training_rows)

    @property
    def batch_size(self) -> int:
        return min(self.run.settings.batch or self.point_count, self.point_count)

    @property
    def steps(self) -> int:
        return self.epochs * math.ceil(self.point_count / self.batch_size)

    @property
    def shuffles(self) -> bool:
        return self.run.settings.shuffle and self.batch_size < self.point_count

    @property
    def drops_out(self) -> bool:
        return bool(self.run.settings.dropout and self.run.settings.hidden)

    @property
    def is_exact(self) -> bool:
        """Say whether the script ends at tui-nn's weights."""
        places = self.epochs * self.point_count if self.shuffles else 0
        steps = self.steps if self.drops_out else 0
        draws = places + steps * sum(self.run.settings.hidden)
        return not self.was_changed and draws <= MAX_DRAWS and steps <= MAX_MASKED_STEPS

    @cached_property
    def summary(self) -> str:
        """Say what the script does. It claims the same loss only after a check of that."""
        epochs = count(self.epochs, "epoch")
        settings = self.run.settings
        in_use = [o for o in OPTIONS.values() if getattr(settings, o.field)]  # not 0, nor off
        unknown = [o for o in (*in_use, *differing(Settings(), settings)) if o.name not in _KNOWN]
        if flags := as_flags(dict.fromkeys(unknown), settings):
            return f"The script has no way to follow {flags}, so it trains {epochs} differently."
        if self.was_changed:
            return (
                "The run was changed on the way, so the script starts from its current weights, "
                f"with a new optimizer and schedule, and trains for {epochs}."
            )
        if not self.is_exact:
            return (
                "The run's shuffles and dropout masks are too many to include, so the script "
                "draws its own, and its final loss will differ from tui-nn's."
            )
        if settings.bits == 32:
            return (
                f"The script trains for the run's {epochs} in float64, so its loss will differ a "
                "little. For the same loss, train with --no-float32."
            )
        if doubt := self._doubt():
            return f"The script trains for the run's {epochs}, but its loss may differ: {doubt}."
        return f"The script repeats the run's {epochs}, to the same loss."

    def _doubt(self) -> str:
        """Replay the run, a rounding error away from its start, and see whether it ends alike."""
        run, settings = self.run, replace(self.run.settings, engine="numpy")
        if changed := changed_plug_ins(run):
            return f"the code of the {listing(changed, 'and')} has changed since the run"
        if estimated_work(settings, run.data, self.epochs) > MAX_CHECKED_WORK:
            return "the run is too long to check"
        nudge = np.random.default_rng(0).normal(0, 2e-16, len(self.start))
        start = State.start(self.start + nudge * np.abs(self.start).clip(min=1e-2))
        ends = [
            train(run.data, Segment(settings, state, self.stop, charted=False)).metrics
            for state in (run.state, start)
        ]
        if ends[0] and ends[1] and math.isclose(ends[0].loss, ends[1].loss, rel_tol=1e-7):
            return ""
        cause = "its plug-ins do not repeat it" if run.settings.plug_ins else "its code has changed"
        return f"a trial replay ended elsewhere, so the run magnifies rounding errors, or {cause}"

    def orders(self) -> list[list[int]]:
        """List the order of the training points in each epoch."""
        seed, points = self.run.settings.seed, self.point_count
        generators = (Stream.SHUFFLE.generator(seed, epoch) for epoch in range(self.epochs))
        return [random.permutation(points).tolist() for random in generators]

    def masks(self) -> list[list[list[int]]]:
        """List a mask for each hidden layer and step, with 1 for each unit that stays."""
        settings, network = self.run.settings, self.run.model.network
        layers: list[list[list[int]]] = [[] for _ in settings.hidden]
        position, stop = Position(0), self.stop
        while position < stop:
            for layer, mask in zip(layers, dropout_masks(settings, network, position), strict=True):
                layer.append((mask > 0).astype(int).tolist())
            position = position.after(self.batch_size, self.point_count)
        return layers


def packed(numbers: object) -> str:
    """Write nested lists as lines of text, which the script's `unpack` reads."""
    content = zlib.compress(json.dumps(numbers, separators=(",", ":")).encode())
    return base64.encodebytes(content).decode()
