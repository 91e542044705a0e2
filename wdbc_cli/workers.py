"""Spreading tasks over the cores or a Dask cluster, through joblib. Where a task runs never changes its result."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, partial
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController

from wdbc_cli.errors import InputError
from wdbc_cli.nn import stacks
from wdbc_cli.nn.fit import Fit, Trained
from wdbc_cli.nn.train import train

T = TypeVar("T")
# Given a name and an amount of work, a tracker yields a function to call with each amount that is done.
# It is called once the first tasks are on their way.
Tracker = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]
CONNECT_SECONDS = 4


def untracked(name: str, total: float) -> AbstractContextManager[Callable[[float], None]]:
    return nullcontext(lambda done: None)


_tracker: ContextVar[Tracker] = ContextVar("tracker", default=untracked)


@contextmanager
def using(jobs: int | None = None, scheduler: str | None = None, tracker: Tracker = untracked) -> Iterator[None]:
    """Inside this block, `run` uses `jobs` cores (None for all) or the cluster. Outside it, `run` stays in-process."""
    token = _tracker.set(tracker)
    try:
        with _cluster(scheduler) if scheduler else _cores(jobs):
            yield
    finally:
        _tracker.reset(token)


def _cores(jobs: int | None) -> AbstractContextManager:
    return parallel_config(
        "loky", n_jobs=jobs or -1, inner_max_num_threads=1, initializer=_follow_parent, initargs=(os.getpid(),)
    )


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs the "dask" extra. In the checkout, run: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at {address}. Start one with "dask scheduler".') from error
    with client:
        try:
            client.wait_for_workers(1, timeout=2 * CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f'The scheduler has no workers. Start one with "dask worker {address}".') from None
        # At least two, because joblib runs a single job in this process, whatever the backend.
        with parallel_config("dask", n_jobs=max(2, sum(client.nthreads().values()))):
            yield


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does: joblib's workers would outlive a killed one."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _on_one_thread(index: int, task: Callable[[], T]) -> tuple[int, T]:
    # Products round differently on one BLAS thread and on two.
    with _thread_pools().limit(limits=1):
        return index, task()


def run(name: str, tasks: Sequence[Callable[[], T]], work: Sequence[float] | None = None) -> list[T]:
    """Each task's result, in order. `work` gives their relative sizes, for the progress bar."""
    sizes, results = work or [1.0] * len(tasks), {}
    # Data travels inside each partial. As an argument, Dask would scatter it, and lose it with its worker.
    calls = (delayed(partial(_on_one_thread, index, task))() for index, task in enumerate(tasks))
    parallel = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None, pre_dispatch="3*n_jobs")
    with closing(parallel(calls)) as finished, _tracker.get()(name, sum(sizes)) as advance:
        for index, result in finished:
            results[index] = result
            advance(sizes[index])
    return [results[index] for index in range(len(tasks))]


def train_all(name: str, fits: Sequence[Fit]) -> list[Trained]:
    """Each fit's result, in order, trained in as few stacks as suit the cache."""
    plan = stacks.plan(fits)
    tasks = [partial(train, [fits[index] for index in stack]) for stack in plan]
    done = run(name, tasks, [len(stack) * stacks.flops(fits[stack[0]]) for stack in plan])
    results = {
        i: each for stack, trained in zip(plan, done, strict=True) for i, each in zip(stack, trained, strict=True)
    }
    return [results[index] for index in range(len(fits))]
