import pickle
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from tests.support.helpers import board, trained
from tui_nn.runs.jobs import Failure
from tui_nn.runs.worker import WorkerRunner
from tui_nn.training.state import Position


@pytest.fixture
def perform():
    """Submits each job in turn, and gives the outcome of the last."""
    with closing(WorkerRunner()) as runner:
        woken = threading.Semaphore(0)
        runner.on_outcome = woken.release

        def perform(*jobs):
            for job in jobs:
                runner.submit(job)
            while (outcome := runner.poll()) is None:
                assert woken.acquire(timeout=60)
            return outcome

        yield perform


def whole_run(name, **changes):
    run = board(name, **changes).run
    return run.job_towards(Position(run.goal))


def test_a_newer_job_replaces_an_endless_one_and_gives_the_inline_result(perform):
    (progress,) = perform(whole_run("moons", epochs=10**9), whole_run("xor"))
    assert progress.metrics == trained("xor").metrics


def test_a_datasets_cache_stays_behind(perform):
    job = whole_run("xor")
    vars(job.data)["filled in by another thread"] = threading.Lock()
    assert perform(job)[0].metrics.epoch == 150


def test_a_job_that_cannot_be_sent_fails_and_the_next_one_works(perform):
    job = whole_run("xor")
    unsendable = job._replace(segments=[job.segments[0]._replace(target=threading.Lock())])
    assert isinstance(perform(unsendable), Failure)
    assert perform(job)[0].metrics.epoch == 150


# Trains in a process as fresh as a worker's, with a clock that counts the modules imported.
IMPORTS_ON_THE_CLOCK = """
import pickle, sys
from tui_nn.runs import jobs

job = pickle.load(sys.stdin.buffer)
jobs.perf_counter = lambda: len(sys.modules)
print(jobs.train(job.data, job.segments[0]).seconds)
"""


@pytest.mark.parametrize("changes", [{"batch": 10}, {"dropout": 0.5}, {}])
def test_the_first_epoch_is_not_charged_for_an_import(changes):
    job = board("moons", **changes).run.job_towards(Position(1))
    command = [sys.executable, "-c", IMPORTS_ON_THE_CLOCK]
    assert float(subprocess.check_output(command, input=pickle.dumps(job))) == 0
