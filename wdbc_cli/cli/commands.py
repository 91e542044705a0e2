"""The `wdbc` command, and the commands under it."""

from typing import Annotated

import typer

from wdbc_cli import __version__
from wdbc_cli.cli import stage_commands
from wdbc_cli.cli.init_command import init
from wdbc_cli.cli.options import stage_command
from wdbc_cli.cli.predict_command import predict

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
