"""Following some logs as they grow, going back in them, and playing them back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tui_nn.app.context import Context
from tui_nn.features.monitor.advice import advice
from tui_nn.features.monitor.reader import Log
from tui_nn.runs.snapshot import Headline, Snapshot, Subject
from tui_nn.text import count

POLL_SECONDS = 0.1
PLAY_SECONDS = 8.0  # for the whole of a log, at the usual speed


def trouble(log: Log, step: int) -> str:
    """Say what the user should know of a log at this step."""
    if step >= log.step and log.end is not None and log.end.error:
        return f"The script failed at step {log.step}: {log.end.error}."
    words = advice(log, min(step, log.step), log.version)
    if step >= log.step and log.state == "dead":
        words = f"The script ended without closing its log, after step {log.step}. {words}"
    if log.fault is not None and not any(
        p.step >= log.fault.step and p.output for p in log.pictures
    ):
        words = f"The model cannot be drawn: {log.fault.reason}. {words}"
    if log.damaged_lines:
        words = f"{words} Skipped {count(log.damaged_lines, 'damaged line')}."
    return words.strip()


class Replay(Subject):
    """All the logs are shown at one step, which stays at the newest until the user goes back."""

    def __init__(self, logs: Sequence[Log]) -> None:
        self.logs, self.chosen = logs, 0
        self.shows_all = len(logs) > 1
        self.is_playing = False
        self._step: int | None = None
        self._share = 0.0  # of the playback
        self._speed = 1.0
        self._now = self._polled_at = 0.0

    @property
    def log(self) -> Log:
        return self.logs[self.chosen]

    @property
    def last_step(self) -> int:
        return max(log.step for log in self.logs)

    @property
    def step(self) -> int:
        return self.last_step if self._step is None else min(self._step, self.last_step)

    @property
    def is_at_end(self) -> bool:
        return self._step is None

    @property
    def is_live(self) -> bool:
        return any(log.is_alive for log in self.logs)

    def snapshot(self) -> Snapshot:
        snapshot = self.log.snapshot(self.step)
        return replace(snapshot, has_answers=False) if self.shows_all else snapshot  # of no one log

    @property
    def status(self) -> str:
        return "training" if self.is_playing or self.is_live else "done"

    @property
    def notice(self) -> str:
        return "" if self.shows_all or self.is_playing else trouble(self.log, self.step)

    @property
    def headline(self) -> Headline:
        shown = self.logs if self.shows_all else [self.log]
        last = max(log.step for log in shown)
        steps = f"step {last}" if self.step >= last else f"step {self.step}/{last}"
        remark = ""
        if not self.is_at_end:
            remark = "playing back" if self.is_playing else "rewound"
        if self.shows_all:
            state = "running" if self.is_live else ""
            return Headline(count(len(shown), "log"), state, steps, remark)
        return Headline(self.log.path.name, self.log.state, steps, remark)

    def tick(self, now: float) -> bool:
        elapsed, self._now, before = now - self._now, now, self._step
        if self.is_playing:
            self._share += min(elapsed, 0.25) * self._speed / PLAY_SECONDS
            stops = self._stops()
            self._step = round(np.interp(self._share, np.linspace(0, 1, len(stops)), stops))
            if self._share >= 1:
                self.go_to_end()
        if now - self._polled_at < POLL_SECONDS:
            return self._step != before
        self._polled_at = now
        changed = [log for log in self.logs if log.refresh()]
        return bool(changed) or self._step != before

    def _stops(self) -> list[int]:
        """List the steps at which the picture changes. Playback gives each the same time."""
        return sorted({0, self.last_step, *(p.step for log in self.logs for p in log.pictures)})

    def seek(self, step: int) -> None:
        self.is_playing, self._step = False, max(step, 0)
        if step >= self.last_step:
            self.go_to_end()

    def go_to_end(self) -> None:
        self.is_playing, self._step = False, None

    def travel(self, direction: int, is_jump: bool) -> None:
        """Go to the next picture this way, or over a tenth of them."""
        stops = [stop for stop in self._stops() if (stop - self.step) * direction > 0][::direction]
        if stops:
            skipped = len(self._stops()) // 10 if is_jump else 0
            self.seek(stops[min(skipped, len(stops) - 1)])

    def toggle(self) -> None:
        """Hold a moving picture still, or play on. From the end, that is from the start."""
        if self.is_playing or (self.is_at_end and self.is_live):
            self.is_playing, self._step = False, self.step
        else:
            self.play_from(0 if self.is_at_end else self.step)

    def play_from(self, step: int) -> None:
        stops = self._stops()
        self._share = float(np.interp(step, stops, np.linspace(0, 1, len(stops))))
        self.is_playing, self._step = True, step

    def shift_speed(self, direction: int) -> None:
        self._speed = min(max(self._speed * 2.0**direction, 1 / 8), 8)

    def choose(self, index: int) -> None:
        self.chosen = index

    def show_all(self, is_on: bool) -> None:
        self.shows_all = is_on and len(self.logs) > 1


def replay_of(context: Context) -> Replay:
    assert isinstance(context.launch.subject, Replay)
    return context.launch.subject
