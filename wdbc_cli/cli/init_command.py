"""`wdbc init`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from wdbc_cli.cli import terminal
from wdbc_cli.cli.options import Assignments, flag, overrides
from wdbc_cli.errors import InputError, MissingSettingError


def ask(missing: MissingSettingError) -> str:
    if not sys.stdin.isatty():
        raise InputError(f"{missing.found} Say {missing.question} with --{missing.key}.")
    terminal.say(missing.found)
    return typer.prompt(f"Say {missing.question} (--{missing.key})", err=True)


def init(
    file: Annotated[Path | None, typer.Argument(help="Your table; the WDBC data by default")] = None,
    target: Annotated[str | None, flag("data.target", "The column with the diagnosis", "COLUMN")] = None,
    positive: Annotated[list[str] | None, flag("data.positive", "Its values that mean the disease", "LIST")] = None,
    cheap: Annotated[list[str] | None, flag("data.cheap", "A panel that you hope will do", "LIST")] = None,
    id: Annotated[str | None, flag("data.id", "The column that names each row", "COLUMN")] = None,
    group: Annotated[str | None, flag("data.group", "A column whose rows share a fold", "COLUMN")] = None,
    sheet: Annotated[str | None, flag("data.sheet", "The sheet of a workbook", "NAME")] = None,
    papers: Annotated[bool, typer.Option("--papers", help="Also run the papers' stages (papers)")] = False,
    update: Annotated[bool, typer.Option("--update", help="Only bring dvc.yaml in step with params.yaml")] = False,
    dir: Annotated[Path, typer.Option(help="The study's folder", metavar="FOLDER")] = Path(),
    assignments: Assignments = None,
) -> None:
    """Start a study: write params.yaml and dvc.yaml for a table. Only --update rewrites a file, dvc.yaml.

    Example: wdbc init labs.csv --target outcome --positive 1
    """
    from wdbc_cli.report.sections.data import roles
    from wdbc_cli.report.sentences import data_line
    from wdbc_cli.stages.init import start_study, update_pipeline

    flags = {"data.target": target, "data.id": id, "data.group": group, "data.sheet": sheet}
    flags |= {"data.positive": ",".join(positive or []) or None, "data.cheap": ",".join(cheap or []) or None}
    settings = overrides(assignments, {**flags, "data.path": file and str(file), "papers": papers or None})
    if update and settings:
        raise InputError("--update takes its settings from params.yaml. Edit them there, and give it no other option.")
    if update:
        terminal.say(update_pipeline(dir))
        return
    data, written = start_study(dir, settings, ask)
    move = "" if dir == Path() else f"cd {shlex.quote(str(dir))} && "
    steps = (
        f"Wrote {', '.join(map(str, written))}.\n"
        "Check the roles above. Set the costs (data.measurements) and the margin (evaluation.margin) in params.yaml.\n"
        f"Then run:  {move}wdbc run\n"
        f"With DVC:  {move}git init && dvc init && dvc repro"
    )
    if file:
        steps += "\nThe results stay out of git. Keep your table out too, with .gitignore or dvc add."
    terminal.show([data_line(data), roles(data), *data.reading.notes, steps])
