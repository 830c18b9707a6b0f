"""With a large network and a large file, pictures are made off the thread that handles keys."""

import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest

from tests.support.helpers import app, use_threads, wait_for_pictures, write_points
from tui_nn.features.landscape import slices

MANY = 150  # points: more than any layer has units, and fewer than any pass takes at once
FORWARD_MODULES = "tui_nn.nn.forward", "tui_nn.engines.vectorised"


def is_forward_pass(frame):
    is_forward = frame.f_globals.get("__name__") in FORWARD_MODULES
    return (is_forward or frame.f_code is slices.losses_at.__code__) and any(
        isinstance(value, np.ndarray) and value.ndim == 2 and max(value.shape) >= MANY
        for value in frame.f_locals.values()
    )


@contextmanager
def threads_of_forward_passes():
    threads = set()

    def record(frame, event, _):
        if event == "call" and is_forward_pass(frame):
            threads.add(threading.current_thread())

    threading.setprofile(record)
    sys.setprofile(record)
    try:
        yield threads
    finally:
        sys.setprofile(None)
        threading.setprofile(None)


@pytest.mark.parametrize(
    "keys",
    ["w", "n", "n tab", "n tab tab", "n shift+tab", "i", "b right right right", "M left"],
    ids=str,
)
def test_no_large_forward_pass_holds_up_the_keys(keys):
    xy = np.random.default_rng(0).normal(size=(3000, 2)).tolist()
    path = write_points("large.csv", [(x, y, "ab"[x * y > 0]) for x, y in xy])
    with app(path, "--paused", "--hidden", "128,128,128", "--activation", "relu") as ui:
        use_threads(ui)
        with threads_of_forward_passes() as threads:
            for key in keys.split():
                ui.press(key)
                wait_for_pictures(ui)
            ui.resize(84, 25)
            wait_for_pictures(ui)
    assert threads, "No forward pass was seen on any thread."
    assert threading.current_thread() not in threads
