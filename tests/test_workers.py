"""Where tasks run. The clusters are our own, on this machine alone."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from functools import partial
from unittest.mock import Mock

import pytest
from joblib import Parallel, delayed

from wdbc_cli import versions, workers
from wdbc_cli.errors import InputError, WorkerError
from wdbc_cli.workers import cluster, cores

HOST = "127.0.0.1"


def test_a_task_keeps_its_own_tasks_in_its_process_and_off_the_progress_bar():
    tracked = []

    def tracker(name, total):
        tracked.append(name)
        return workers.untracked(name, total)

    def outer():
        return os.getpid(), *workers.run("inner", [os.getpid])

    for jobs in (1, 2):
        with workers.using(jobs, tracker=tracker):
            found = workers.run("outer", [outer] * 3)
        assert all(own == inner and (own == os.getpid()) == (jobs == 1) for own, inner in found)
    assert tracked == ["outer", "outer"]
    assert workers.run("outside", [os.getpid]) == [os.getpid()]


def test_our_workers_and_a_users_own_joblib_live_side_by_side_and_recover_from_a_kill():
    with workers.using(2):
        assert workers.run("", [int]) == [0]
        assert Parallel(2)(delayed(abs)(number) for number in (-1, -2)) == [1, 2]
        with pytest.raises(WorkerError, match="--jobs"):
            workers.run("", [partial(os._exit, 1)])
        assert workers.run("", [int]) == [0]


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_error_in_one_task_is_raised_as_it_is_and_ends_the_rest_quietly():
    with workers.using(2), pytest.raises(ValueError, match="invalid literal"):
        workers.run("", [partial(int, "one"), *[int] * 3000])


def test_the_workers_are_ended_even_by_a_loky_with_other_insides(monkeypatch):
    executor = Mock(spec=["shutdown"])
    monkeypatch.setattr(cores, "_executors", {2: executor})
    cores.stop()
    executor.shutdown.assert_called_once_with(kill_workers=True)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a scheduler or a worker. A worker imports wdbc from its folder, if there is one there."""
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0.05)
    processes = []

    def started(role, *options, folder=tmp_path):
        here = f"--host={HOST}", "--no-dashboard", f"--dashboard-address={HOST}:0"
        command = sys.executable, "-m", f"distributed.cli.dask_{role}", *here, *options
        process = subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)
        processes.append(process)
        ready = (re.search(r"(?:Scheduler at|Registered to): +(\S+)", line) for line in process.stderr)
        process.address = next(filter(None, ready))[1]
        return process

    yield started
    for process in processes:
        process.kill()
        process.communicate()


def dying_in(victims, number):
    """By value, since a worker cannot import the tests."""

    def task():
        if os.getpid() in victims:
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    return task


def test_the_life_of_a_cluster(start, tmp_path, monkeypatch):
    scheduler = start("scheduler", "--port=0")
    new_worker = partial(start, "worker", scheduler.address, "--no-nanny", "--nthreads=1")
    first, second = new_worker(), new_worker()
    with workers.using(1, scheduler.address):
        assert workers.run("", [dying_in([first.pid], number) for number in range(8)]) == list(range(8))
        assert first.wait(timeout=30) == -signal.SIGKILL
        assert workers.run("", [os.getpid]) == [second.pid]  # Though there is now only one thread
        assert workers.run("", [os.getpid], local=True) == [os.getpid()]
        with pytest.raises(ZeroDivisionError):
            workers.run("", [lambda: 1 / 0])

        with monkeypatch.context() as patch, pytest.raises(WorkerError, match="lost its last worker"):
            patch.setattr(cluster, "WORKER_SECONDS", 0.5)
            workers.run("", [dying_in([second.pid], 0)])

        edited = tmp_path / "edited"
        shutil.copytree(versions.PACKAGE, edited / "wdbc_cli")
        with (edited / "wdbc_cli/study/seeds.py").open("a") as file:
            file.write("# edited\n")
        new_worker(folder=edited)
        with pytest.raises(InputError, match="another version"):
            workers.run("", [os.getpid])
        with pytest.raises(InputError, match="another version"), workers.using(1, scheduler.address):
            pass

        scheduler.kill()
        with pytest.raises(WorkerError, match="was lost"):
            workers.run("", [os.getpid])


def test_an_unreachable_scheduler_or_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:  # Ours, and not listening
        silent.bind((HOST, 0))
        address = f"tcp://{HOST}:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), workers.using(scheduler=address):
            pass
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match='"dask" extra'), workers.using(scheduler=address):
            pass
