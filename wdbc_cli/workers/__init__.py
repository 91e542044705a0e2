"""Spreading tasks over the cores or a Dask cluster. Where a task runs never changes its result."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from wdbc_cli.nn import stacks
from wdbc_cli.nn.fit import Fit, Trained
from wdbc_cli.nn.train import train

if TYPE_CHECKING:
    from wdbc_cli.workers.cores import Cores

T = TypeVar("T")
# Given a name and an amount of work, a tracker yields a function to call with each amount that is done.
Tracker = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]


def untracked(name: str, total: float) -> AbstractContextManager[Callable[[float], None]]:
    return nullcontext(lambda done: None)


class Pool(Protocol):
    def completed(self, tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T], None, None]:
        """Each task's index and result, as it ends. Closing the generator gives up the rest."""


@dataclass(frozen=True)
class _Place:
    """Where tasks go. None is this process."""

    pool: Pool | None = None
    local_pool: "Cores | None" = None
    tracker: Tracker = untracked


_IN_PROCESS = _Place()
_place: ContextVar[_Place] = ContextVar("place", default=_IN_PROCESS)


@contextmanager
def _placed(place: _Place) -> Iterator[None]:
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


@contextmanager
def using(jobs: int | None = None, scheduler: str | None = None, tracker: Tracker = untracked) -> Iterator[None]:
    """Inside this block, `run` uses `jobs` cores (None for all) or the cluster. Outside it, `run` stays in-process."""
    from wdbc_cli.workers import cluster, cores

    local = cores.pool_of(jobs)
    with (
        cluster.connected(scheduler) if scheduler else nullcontext(local) as pool,
        _placed(_Place(pool, local, tracker)),
    ):
        yield


def preload(modules: Sequence[str]) -> None:
    """Start the workers now, and let them import these while this process does something else."""
    place = _place.get()
    if place.local_pool and place.pool is place.local_pool:
        place.local_pool.preload(modules)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _alone(task: Callable[[], T]) -> T:
    """On one thread, since products round differently on two, and with any tasks of its own kept in-process."""
    with _thread_pools().limit(limits=1), _placed(_IN_PROCESS):
        return task()


def run(
    name: str, tasks: Sequence[Callable[[], T]], work: Sequence[float] | None = None, *, local: bool = False
) -> list[T]:
    """Each task's result, in order. `work` gives their relative sizes. `local` ones need this machine's files."""
    place = _place.get()
    pool = place.local_pool if local else place.pool
    sizes = work or [1.0] * len(tasks)
    calls = [partial(_alone, task) for task in tasks]
    finished = pool.completed(calls) if pool and calls else ((index, call()) for index, call in enumerate(calls))
    results = {}
    with closing(finished), place.tracker(name, sum(sizes)) as advance:
        for index, result in finished:
            results[index] = result
            advance(sizes[index])
    return [results[index] for index in range(len(tasks))]


def train_all(name: str, fits: Sequence[Fit]) -> list[Trained]:
    """Each fit's result, in order, trained in as few stacks as suit the cache."""
    plan = stacks.plan(fits)
    tasks = [partial(train, [fits[index] for index in stack]) for stack in plan]
    work = [len(stack) * stacks.flops(fits[stack[0]]) for stack in plan]
    results: dict[int, Trained] = {}
    for stack, trained in zip(plan, run(name, tasks, work), strict=True):
        results.update(zip(stack, trained, strict=True))
    return [results[index] for index in range(len(fits))]
