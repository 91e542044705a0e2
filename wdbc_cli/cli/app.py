"""The `wdbc` command, and the one place where errors become messages."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from wdbc_cli import __version__
from wdbc_cli.cli import stage_commands, terminal
from wdbc_cli.cli.init_command import init
from wdbc_cli.cli.options import stage_command
from wdbc_cli.cli.predict_command import predict
from wdbc_cli.errors import InputError

# A path that the user named cannot be used; any other failure of the system, such as a full disk, is not their input.
BAD_PATHS = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (stage_command(stage_commands.run), init, predict, stage_command(stage_commands.reproduce)):
    app.command()(command)
for stage in stage_commands.STAGE_COMMANDS:
    app.command(rich_help_panel="Stages: each first builds what it needs")(stage_command(stage))


def show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"wdbc {__version__}")
        raise typer.Exit


@app.callback()
def wdbc(
    version: Annotated[bool, typer.Option("--version", help="Show the version", callback=show_version)] = False,
) -> None:
    """How few measurements diagnose as well as all of them, and how sure can we be?

    Example: wdbc run
    """


def main() -> None:
    # The work is spread over processes. More threads in this one would only slow its start and change its rounding.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    # Importing the libraries makes many objects that never die; the collector need not keep visiting them.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="wdbc")
    except InputError as error:
        terminal.say(str(error))
        sys.exit(2)
    except OSError as error:
        where = f'"{error.filename}": ' if error.filename else ""
        terminal.say(f"{where}{error.strerror or error}. Earlier results are as they were.")
        sys.exit(2 if isinstance(error, BAD_PATHS) else 1)
