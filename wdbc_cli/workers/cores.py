"""Worker processes on this machine. They are joblib's loky, which needs no `__main__` guard in a user's script."""

import gc
import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from typing import TypeVar

from joblib import cpu_count, effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.backend import resource_tracker as loky_tracker
from joblib.externals.loky.process_executor import TerminatedWorkerError

from wdbc_cli.errors import InputError, WorkerError
from wdbc_cli.threads import ONE_THREAD

T = TypeVar("T")
IDLE_SECONDS = 300  # A later call from Python finds its workers still there
MOST_PRELOADED = 32  # About the tasks of one stage
_executors: dict[int, ProcessPoolExecutor] = {}  # At most one, by its number of workers

# loky replaces a worker whose memory has grown, which a large table can cause. No task is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


@dataclass(frozen=True)
class Cores:
    count: int

    def submit(self, task: Callable[..., T], *arguments: object) -> "Future[T]":
        with _interrupts_held():
            if self.count not in _executors:
                stop()
                # Not loky's reusable executor: joblib would take that for its own, in a user's GridSearchCV.
                _executors[self.count] = ProcessPoolExecutor(
                    self.count, timeout=IDLE_SECONDS, env=ONE_THREAD, initializer=_begin, initargs=(_lifeline()[0],)
                )
            return _executors[self.count].submit(task, *arguments)

    def preload(self, modules: Sequence[str]) -> None:
        try:
            for _ in range(min(self.count, MOST_PRELOADED)):
                self.submit(_import, modules)
        except BrokenExecutor:  # One was killed while it was idle, so the first task starts new ones
            stop()

    def completed(self, tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T], None, None]:
        try:
            indices = {self.submit(task): index for index, task in enumerate(tasks)}
            for future in as_completed(indices):
                yield indices[future], future.result()
        except TerminatedWorkerError as error:
            stop()
            raise WorkerError(
                "A worker process was killed, most likely because memory ran out. "
                "Try fewer at once, such as --jobs 1. Earlier results are as they were."
            ) from error
        except BaseException:
            stop()
            raise


def pool_of(jobs: int | None) -> Cores | None:
    """None where the work stays in this process. Far more workers than cores would only fill memory."""
    if jobs is not None and not hasattr(jobs, "__index__"):
        raise InputError(f"jobs is {jobs!r}; use a whole number, or None for all the cores.")
    count = min(effective_n_jobs(int(jobs or -1)), 2 * cpu_count())
    return Cores(count) if count > 1 else None


def stop() -> None:
    """End the workers at once, whatever they are doing."""
    with _interrupts_held():
        while _executors:
            _, executor = _executors.popitem()
            # loky forgets the tasks that wait, and would then fail on their numbers, with a traceback.
            # It has no public way to drop them. If this one goes, the workers are ended all the same.
            with suppress(AttributeError), executor._work_ids.mutex:
                executor._work_ids.queue.clear()
            executor.shutdown(kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C waits until the block ends. A worker started here inherits that, so it is deaf from its first import."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    for tracker in (resource_tracker, loky_tracker):
        tracker.ensure_running()  # Starting one would lift the mask
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """Only this process holds the writing end, so on any system the pipe closes when it ends, however it ends."""
    return Pipe(duplex=False)


def _begin(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it does: loky's workers would outlive a killed one."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(100_000)


def _import(modules: Sequence[str]) -> None:
    for name in modules:
        import_module(name)
    gc.freeze()  # What imports make never dies, so the collector need not keep visiting it
