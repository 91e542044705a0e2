"""Ctrl-C, kills and full disks, in a real process."""

import os
import resource
import signal
import sys
import time

import psutil
import pytest

INTERRUPTED = "Interrupted. Earlier results are as they were.\n"
# The real process around a command that does nothing but keep two workers busy.
BUSY = """
import os, time
from pathlib import Path
from wdbc_cli.cli import app, commands

def spin():
    Path(f"{os.getpid()}.busy").touch()
    while True:
        time.sleep(0.05)

@commands.app.command()
def busy():
    from wdbc_cli import workers
    from wdbc_cli.stages import store
    with workers.using(2), store.replacing(Path("stage")):
        workers.run("", [spin, spin, spin])

app.main()
"""


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def in_foreground(shell, *command):
    """A shell starts background jobs with Ctrl-C ignored, and children inherit that."""
    return shell.start(
        *command, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )


@pytest.mark.parametrize("fault", ["Ctrl-C", "Ctrl-C as workers start", "killed", "worker killed"])
def test_a_fault_gives_one_line_and_leaves_the_results_and_no_worker(shell, fault):
    (shell.folder / "stage").mkdir()
    (shell.folder / "stage/metrics.json").write_text("earlier")
    process = in_foreground(shell, sys.executable, "-c", BUSY, "busy")
    parent = psutil.Process(process.pid)
    if fault == "Ctrl-C as workers start":
        wait_for(lambda: len(parent.children()) >= 4)  # With the two that track resources
    else:
        wait_for(lambda: len(list(shell.folder.glob("*.busy"))) == 2)
    children = parent.children(recursive=True)
    if fault == "killed":
        process.kill()
    elif fault == "worker killed":
        os.kill(int(next(shell.folder.glob("*.busy")).stem), signal.SIGKILL)
    else:
        os.killpg(process.pid, signal.SIGINT)

    said = process.communicate(timeout=60)[1]
    if fault == "worker killed":
        assert (process.returncode, said.count("\n")) == (1, 1)
        assert "memory" in said and "--jobs" in said
    elif fault != "killed":
        assert (process.returncode, said) == (130, INTERRUPTED)
    wait_for(lambda: not any(map(alive, children)))
    assert [path.read_text() for path in (shell.folder / "stage").iterdir()] == ["earlier"]


@pytest.mark.parametrize("reaction", ["raise", "raise ImportError", "time.sleep(60)"])
def test_ctrl_c_in_an_import_ends_the_command_whatever_the_library_makes_of_it(shell, reaction):
    library = (
        f"import signal, time\ntry:\n    signal.raise_signal(signal.SIGINT)\nexcept BaseException:\n    {reaction}"
    )
    (shell.folder / "rich.py").write_text(library)
    program = "from wdbc_cli.cli import app; app.TIDY_SECONDS = 0.3; app.main()"
    process = in_foreground(shell, sys.executable, "-c", program, "run")
    said = process.communicate(timeout=50)[1]
    assert process.returncode == 130
    assert said in (INTERRUPTED, "")


def test_ctrl_c_during_the_shutdown_changes_nothing(shell):
    program = "import atexit, signal; atexit.register(signal.raise_signal, signal.SIGINT); import wdbc_cli.__main__"
    process = in_foreground(shell, sys.executable, "-c", program, "--version")
    assert (process.communicate(timeout=50)[1], process.returncode) == ("", 0)


def test_a_write_that_fails_leaves_the_earlier_results(shell):
    (shell.folder / "artifacts/preprocess").mkdir(parents=True)
    (shell.folder / "artifacts/preprocess/metrics.json").write_text("earlier")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    # Without -B, Python would leave cut bytecode files behind.
    done = shell(sys.executable, "-B", "-m", "wdbc_cli", "preprocess", "--jobs", 1, status=1, preexec_fn=small_disk)
    assert done.err.endswith("File too large. Earlier results are as they were.\n")
    assert [path.read_text() for path in shell.folder.glob("artifacts/*preprocess*/*")] == ["earlier"]
