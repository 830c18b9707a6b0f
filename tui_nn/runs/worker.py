"""Training runs in a second process, so that no epoch, however long, can hold up a key.

The worker owns nothing: it is sent a state and sends back a later one. While it trains, a timer
makes it glance at its socket. A newer job there, or the end of the app, abandons the work in hand.
A plug-in can take the whole process down, so the worker names each task's suspect beforehand.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import NamedTuple

from tui_nn.data.dataset import Dataset, forget_old_versions
from tui_nn.data.edits import Patch
from tui_nn.plugins import loading
from tui_nn.plugins.catalogue import ACTIVATION, ENGINE, OPTIMIZER
from tui_nn.plugins.loading import PluginFile
from tui_nn.runs.jobs import Errand, Failure, Job, Outcome, Segment, perform
from tui_nn.text import listing

GLANCE_SECONDS = 0.02
SMALL_JOB = 250  # parameters; to hand so few to another thread costs more than to send them


class Request(NamedTuple):
    """A job as it is sent to the worker. The reply carries the same ticket."""

    ticket: int
    data: Dataset | Patch | None  # a patch is to the last whole one, and None changes nothing
    segments: list[Segment]
    errands: Sequence[Errand] = ()
    plug_ins: tuple[PluginFile, ...] = ()  # as the app read them


class _Forked(NamedTuple):
    """A worker that was forked, and not started anew."""

    pid: int

    def wait(self) -> None:
        os.waitpid(self.pid, 0)


_Process = _Forked | subprocess.Popen[bytes]


def _spawn(theirs: socket.socket) -> _Process:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        pass_fds=[theirs.fileno()],
        process_group=0,  # out of reach of the terminal's signals
    )


class WorkerRunner:
    """Sends jobs to the worker. Another thread calls `on_outcome` when `poll` has something."""

    slice_seconds = 0.025

    def __init__(self) -> None:
        self.on_outcome: Callable[[], object] = lambda: None
        self._ticket = 0
        self._job: Job | None = None
        self._reply: tuple[int, Outcome] | None = None
        self._suspect: tuple[int, int | None] = 0, None  # a ticket, and a task with a plug-in
        self._sender = ThreadPoolExecutor(max_workers=1)
        self._process: _Process | None = None  # it would hold the first frame up
        self._is_lost = False

    def fork_now(self, closing: Sequence[int] = ()) -> None:
        """Start a worker that shares this process's memory. There must be no other thread yet."""

        def fork(theirs: socket.socket) -> _Process:
            if pid := os.fork():
                return _Forked(pid)
            try:
                os.setpgid(0, 0)  # as if it had been spawned
                nowhere = os.open(os.devnull, os.O_RDWR)
                for stream in (0, 1, 2):
                    os.dup2(nowhere, stream)
                for descriptor in (*closing, self._connection.fileno()):
                    os.close(descriptor)
                _work(theirs.detach())
            finally:
                os._exit(0)

        self._start(fork)

    def _start(self, start: Callable[[socket.socket], _Process]) -> _Process:
        ours, theirs = socket.socketpair()
        self._connection = Connection(ours.detach())
        self._end_process()
        with theirs:
            self._process = start(theirs)
        self._data_sent: Dataset | None = None
        self._whole_sent: Dataset | None = None
        self._is_lost = False
        threading.Thread(target=self._listen, args=[self._connection], daemon=True).start()
        return self._process

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError):  # its group has anything that a plug-in started
                os.kill(process.pid, signal.SIGKILL)
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def submit(self, job: Job | None) -> None:
        is_listening = self._reply is not None and self._reply[0] == self._ticket
        errands = self._job.errands if self._job and not is_listening else ()
        is_deaf = any(errand.is_one_long_call for errand in errands)
        self._ticket += 1
        self._job = job
        if self._process is None or self._is_lost or is_deaf:
            self._process, is_listening = self._start(_spawn), False
        request = Request(self._ticket, None, [])
        if job is not None:
            data = self._news_of(job.data)
            request = Request(self._ticket, data, job.segments, job.errands, tuple(loading.LOADED))
        size = sum(len(segment.state.parameters) for segment in request.segments)
        is_small = size <= SMALL_JOB and not (request.errands or request.plug_ins)
        if is_listening and is_small and request.data is None:
            _send(self._connection, request)  # it fits in the empty socket
        else:
            self._sender.submit(_send, self._connection, request)

    def _news_of(self, data: Dataset) -> Dataset | Patch | None:
        """Return as little as the worker needs in order to have these points."""
        if data is self._data_sent:
            return None
        self._data_sent = data
        if patch := Patch.between(self._whole_sent, data):
            return patch
        self._whole_sent = data
        return replace(data)  # other threads may add to the original's cache while it is pickled

    def poll(self) -> Outcome | None:
        job, reply = self._job, self._reply
        if job is not None and reply is not None and reply[0] == self._ticket:
            self._job = None
            return reply[1]
        if job is not None and self._is_lost:
            self._job = None
            ticket, task = self._suspect
            if ticket != self._ticket or task is None:
                return Failure("The training process ended.")
            settings = job.tasks[task].settings
            message = f"The {listing(settings.plug_ins)} ended the training process."
            return Failure(message, task, is_engine=ENGINE.is_plug_in(settings.engine))
        return None

    def close(self) -> None:
        self.on_outcome = lambda: None
        self._end_process()
        self._sender.shutdown(cancel_futures=True)

    def _listen(self, connection: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                ticket, message = connection.recv()
                if isinstance(message, int | None):
                    self._suspect = ticket, message
                else:
                    self._reply = ticket, message
                    self.on_outcome()
        if connection is self._connection:  # and not that of a worker that has been replaced
            self._is_lost = True
            self.on_outcome()


def _send(connection: Connection, request: Request) -> None:
    try:
        connection.send(request)
    except Exception:  # no reply would ever come; losing the worker is noticed, and recovered from
        with suppress(OSError), socket.socket(fileno=os.dup(connection.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)


class _Abandoned(BaseException):
    """The job is no longer wanted. It is not an Exception, so no engine catches it by accident."""


def _serve(connection: Connection) -> None:
    app = os.getppid()

    def outlive_no_app(*_: object) -> None:
        if os.getppid() != app:
            os.killpg(0, signal.SIGKILL)
        signal.setitimer(signal.ITIMER_REAL, GLANCE_SECONDS)

    def glance(*_: object) -> None:
        outlive_no_app()  # it sets the timer again, as a plug-in may swallow what is raised here
        if connection.poll():
            raise _Abandoned

    def before_task(index: int) -> None:
        signal.signal(signal.SIGALRM, outlive_no_app)  # a message or an import must finish
        outlive_no_app()
        task = job.tasks[index]
        settings = task.settings
        if any(other.settings.plug_ins for other in job.tasks):
            connection.send((request.ticket, index if settings.plug_ins else None))
        if settings.plug_ins:
            for file in request.plug_ins:
                loading.load(file)
            ACTIVATION.load(settings.activation)
            OPTIMIZER.load(settings.optimizer)
        only_measures = isinstance(task, Segment) and task.state.position >= task.stop
        if settings.engine != "numpy" and not only_measures:
            ENGINE.load(settings.engine)(settings.network(job.data))  # it may import PyTorch
        signal.signal(signal.SIGALRM, glance)
        glance()

    data: Dataset | None = None
    while True:
        request: Request = connection.recv()
        if request.data is not None:
            forget_old_versions()
        if isinstance(request.data, Dataset):
            data = whole = request.data
        elif request.data is not None:
            data = request.data.applied_to(whole)
        if data is None or not (request.segments or request.errands) or connection.poll():
            continue
        job = Job(data, request.segments, errands=request.errands)
        try:
            outcome = perform(job, before_task)
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
        except _Abandoned:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            continue
        except Exception as error:  # such as running out of memory
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            outcome = Failure(f"Training failed: {error!r}.")
        connection.send((request.ticket, outcome))


def _work(descriptor: int) -> None:
    os.nice(5)  # on a busy machine, keys come first
    with suppress(EOFError, OSError):  # the app has gone
        _serve(Connection(descriptor))


if __name__ == "__main__":
    _work(int(sys.argv[1]))
