"""`wdbc predict`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wdbc_cli.cli import terminal
from wdbc_cli.errors import InputError


def predict(
    file: Annotated[Path, Argument(help="The new patients, in any format that preprocess reads")],
    model: Annotated[Path | None, Option(help="A model.npz; that of classify by default", metavar="FILE")] = None,
    output: Annotated[Path | None, Option(help="The CSV to write; standard output by default", metavar="FILE")] = None,
    out: Annotated[Path, Option(help="Where the stages' folders are", metavar="DIR")] = Path("artifacts"),
    sheet: Annotated[str | None, Option(help="The sheet of a workbook", metavar="NAME")] = None,
    as_json: Annotated[bool, Option("--json", help="With --output: print the scores of labelled rows as JSON")] = False,
) -> None:
    """Give each new patient a probability and a call. If the file has labels, score them as an outside cohort.

    Example: wdbc predict new.csv --model artifacts/panel/model.npz --output calls.csv
    """
    from wdbc_cli.stages.predict import predict_file

    if as_json and not output:
        raise InputError("--json takes standard output, so name a file for the calls with --output.")
    metrics = predict_file(file, model or out / "classify" / "model.npz", output, sheet, terminal.say)
    if as_json:
        sys.stdout.write(json.dumps(metrics, indent=2) + "\n")
    elif metrics:
        from wdbc_cli.report.route_tables import cohort

        terminal.show([cohort(metrics)], stderr=output is None)
