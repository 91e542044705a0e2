"""Workers of a Dask cluster. They must run the same code as this process, since they share in one result."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from wdbc_cli import versions
from wdbc_cli.errors import InputError, WorkerError

T = TypeVar("T")
CONNECT_SECONDS = 4
WORKER_SECONDS = 8  # For a first worker, or for one that its nanny restarts
POLL_SECONDS = 0.5
TASKS_PER_THREAD = 3  # Sent ahead. Each carries its own data, which would be lost with its worker if scattered
MUST_MATCH = ("wdbc", "numpy", "scipy", "scikit-learn")


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs the "dask" extra. In the checkout, run: pip install ".[dask]"') from None
    with _quiet():
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f'No Dask scheduler answers at {address}. Start one with "dask scheduler".') from error
        try:
            try:
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError:
                raise InputError(f'The scheduler has no workers. Start one with "dask worker {address}".') from None
            cluster = Cluster(client, address)
            with cluster.plain_errors():
                client.run(_checked(None))
            yield cluster
        finally:
            with suppress(OSError, CancelledError):
                client.close(timeout=CONNECT_SECONDS)


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each failure that is explained here in a line."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado", "asyncio")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL + 1)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _checked(task: Callable[[], Any] | None) -> Callable[[], Any]:
    """A closure, which travels whole, so that it can refuse even a worker whose wdbc cannot unpickle the task."""
    import cloudpickle  # Comes with Dask

    ours = {name: versions.installed()[name] for name in MUST_MATCH}
    code = versions.method_digest()
    packed = cloudpickle.dumps(task)

    def call() -> Any:
        try:
            from wdbc_cli.versions import installed, method_digest
        except ImportError:
            raise LookupError("wdbc", "has another version of wdbc, or none") from None
        for name, version in ours.items():
            if installed()[name] != version:
                raise LookupError("wdbc", f"has {name} version {installed()[name]}, and this command has {version}")
        if method_digest() != code:
            raise LookupError("wdbc", "has another version of wdbc's code")
        unpacked = pickle.loads(packed)
        return unpacked and unpacked()

    return call


@dataclass(frozen=True)
class Cluster:
    client: Any
    address: str

    def completed(self, tasks: Sequence[Callable[[], T]]) -> Generator[tuple[int, T], None, None]:
        waiting = enumerate(tasks)
        sent: dict[Any, int] = {}  # Dask gives up a task when its future is dropped
        with self.plain_errors():
            while True:
                room = max(0, TASKS_PER_THREAD * self.threads() - len(sent))
                for index, task in islice(waiting, room):
                    sent[self.client.submit(_checked(task), pure=False)] = index
                if not sent:
                    return
                for future in self.some_done(list(sent)):
                    with suppress(TimeoutError):  # Its worker was lost with the result, so it is being run again
                        result = future.result(timeout=WORKER_SECONDS)
                        yield sent.pop(future), result

    def some_done(self, futures: list[Any]) -> list[Any]:
        from distributed import wait

        with suppress(TimeoutError), self.client.as_current():
            wait(futures, timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
        return [future for future in futures if future.done()]

    def threads(self) -> int:
        """How many the workers have between them. Dask itself would wait for a worker for ever."""
        deadline = time.monotonic() + WORKER_SECONDS
        while not (count := sum(self.client.nthreads(callback_timeout=2 * WORKER_SECONDS).values())):
            if time.monotonic() > deadline:
                raise WorkerError(
                    f'The cluster has lost its last worker. Start one with "dask worker {self.address}", '
                    "and run the command again. Earlier results are as they were."
                )
            time.sleep(POLL_SECONDS)
        return count

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker as error:
            raise WorkerError(
                "Several Dask workers died on one task, most likely because memory ran out. "
                "Give them more, or fewer threads. Earlier results are as they were."
            ) from error
        except (InputError, WorkerError):
            raise
        except Exception as error:
            if isinstance(error, LookupError) and error.args[:1] == ("wdbc",):
                raise InputError(
                    f"A Dask worker {error.args[1]}, which would change the results. Install the same on each worker."
                ) from None
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise WorkerError(
                f"The Dask scheduler at {self.address} was lost. Start it again, or leave out --scheduler. "
                "Earlier results are as they were."
            ) from error
