"""The start and end of the `wdbc` process: the one place where errors and Ctrl-C become messages.

It imports next to nothing, so that Ctrl-C is in hand before the slow imports begin.
"""

import atexit
import gc
import io
import os
import signal
import sys
import threading
import time

from wdbc_cli.threads import ONE_THREAD

INTERRUPTED = 130
TIDY_SECONDS = 3
# A path that the user named cannot be used; any other failure of the system, such as a full disk, is not their input.
BAD_PATHS = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


def main() -> None:
    pressed = threading.Event()
    try:
        watch_for_interrupt(pressed)
        prepare_process()
        run_command()
    except BaseException as error:
        if pressed.is_set() or isinstance(error, KeyboardInterrupt):  # An import may turn it into any error
            print("Interrupted. Earlier results are as they were.", file=sys.stderr)
            sys.exit(INTERRUPTED)
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Nothing is left to interrupt but the shutdown
        if cores := sys.modules.get("wdbc_cli.workers.cores"):
            cores.stop()


def watch_for_interrupt(pressed: threading.Event) -> None:
    """The first Ctrl-C unwinds the command. If a library swallows it, the process ends all the same, which is safe."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.unraisablehook = lambda unraisable: None
        pressed.set()
        raise KeyboardInterrupt

    def insist() -> None:
        pressed.wait()
        time.sleep(TIDY_SECONDS)
        os._exit(INTERRUPTED)

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # As it is for a shell's background job
        signal.signal(signal.SIGINT, interrupt)
        threading.Thread(target=insist, daemon=True).start()


def prepare_process() -> None:
    os.environ.update(ONE_THREAD)
    # Importing the libraries makes many objects that never die; the collector need not keep visiting them.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def run_command(arguments: list[str] | None = None) -> None:
    """Always ends in `SystemExit`."""
    from wdbc_cli.cli import terminal
    from wdbc_cli.cli.commands import app
    from wdbc_cli.errors import InputError, WorkerError

    try:
        app(arguments, prog_name="wdbc")
    except (InputError, WorkerError) as error:
        terminal.say(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        terminal.say("Memory ran out. Try --jobs 1, or smaller settings. Earlier results are as they were.")
        sys.exit(1)
    except OSError as error:
        where = f'"{error.filename}": ' if error.filename else ""
        terminal.say(f"{where}{error.strerror or error}. Earlier results are as they were.")
        sys.exit(2 if isinstance(error, BAD_PATHS) else 1)
