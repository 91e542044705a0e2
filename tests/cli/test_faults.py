"""Interruptions and lost workers."""

import os
import resource
import signal
import socket
import sys
import time

import psutil
import pytest
from distributed import Client, LocalCluster

from wdbc_cli import workers


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def snapshot(folder):
    return {path: path.read_bytes() for path in (folder / "artifacts/tune").rglob("*") if path.is_file()}


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(("send", "number", "status"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)])
def test_an_interruption_leaves_the_earlier_results_and_no_worker(shell, send, number, status):
    shell.write_params()
    shell("wdbc", "tune")
    before = snapshot(shell.folder)
    long = "wdbc", "tune", "--widths", "32,64", "--epochs", 10**7, "--jobs", 2
    # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
    process = shell.start(
        *long, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    parent = psutil.Process(process.pid)
    wait_for(lambda: sum(child.cpu_times().user > 1 for child in parent.children()) >= 2)
    children = parent.children(recursive=True)
    send(process.pid, number)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
    wait_for(lambda: not any(map(alive, children)))
    assert snapshot(shell.folder) == before
    shell("wdbc", "oof-expand")
    assert not list(shell.folder.glob("artifacts/.tune*"))


def test_a_write_that_fails_leaves_the_earlier_results(shell):
    shell.write_params()
    shell("wdbc", "tune")
    before = snapshot(shell.folder)
    done = shell(
        "wdbc",
        "tune",
        "--epochs",
        9,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
    )
    assert "Earlier results are as they were" in done.err
    assert snapshot(shell.folder) == before


def test_a_cluster_gives_the_same_metrics_even_when_a_worker_is_killed(shell):
    shell.write_params()
    command = "wdbc", "classify", "--set", "tune.widths=8-64", "--set", "tune.layers=1-2", "--set", "tune.epochs=300"
    shell(*command, "--jobs", 1, "--out", "alone")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        pids = client.run(os.getpid)
        process = shell.start(*command, "--scheduler", cluster.scheduler_address)
        victim = wait_for(lambda: next((address for address, tasks in client.processing().items() if tasks), None))
        os.kill(pids[victim], signal.SIGKILL)
        errors = process.communicate(timeout=200)[1]
    assert process.returncode == 0, errors
    for stage in ("tune", "oof-expand", "classify"):
        assert shell.metrics(stage) == shell.metrics(stage, "alone")


def test_an_unreachable_scheduler_or_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:  # Ours, and not listening
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(ValueError, match="No Dask scheduler answers"), workers.using(scheduler=address):
            pass
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(ValueError, match='"dask" extra'), workers.using(scheduler=address):
            pass
