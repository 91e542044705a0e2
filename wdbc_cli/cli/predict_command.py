"""`wdbc predict`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wdbc_cli.cli import terminal
from wdbc_cli.errors import InputError

MODEL_HELP = "recommended (the default), reflex, full, cheap, a named panel, or a model's file"
FINAL_HELP = "Nothing more will be measured: the protocol goes on without what is blank"
PREVALENCE_HELP = "Adjust the probabilities, not the calls, to this prevalence"


def predict(
    file: Annotated[Path, Argument(help="The new patients, in any format that preprocess reads")],
    model: Annotated[str | None, Option(help=MODEL_HELP, metavar="NAME|FILE")] = None,
    output: Annotated[Path | None, Option(help="The CSV to write; standard output by default", metavar="FILE")] = None,
    final: Annotated[bool, Option("--final", help=FINAL_HELP)] = False,
    prevalence: Annotated[float | None, Option(help=PREVALENCE_HELP, metavar="SHARE")] = None,
    out: Annotated[Path, Option(help="Where the stages' folders are", metavar="DIR")] = Path("artifacts"),
    sheet: Annotated[str | None, Option(help="The sheet of a workbook", metavar="NAME")] = None,
    as_json: Annotated[bool, Option("--json", help="With --output: print the scores of labelled rows as JSON")] = False,
) -> None:
    """Give each new patient a probability and a call, or the measurements to take next. Labelled rows are scored.

    Example: wdbc predict new.csv --model reflex --output calls.csv
    """
    from wdbc_cli.stages.predict import PredictOptions, predict_file

    if as_json and not output:
        raise InputError("--json takes standard output, so name a file for the calls with --output.")
    options = PredictOptions(model=model, out=out, output=output, sheet=sheet, final=final, prevalence=prevalence)
    labelled = predict_file(file, options, terminal.say)
    if as_json:
        sys.stdout.write(json.dumps(labelled and labelled.as_json(), indent=2) + "\n")
    elif labelled:
        from wdbc_cli.report.sections.validation import cohort_blocks

        terminal.show(cohort_blocks(labelled.cohort), stderr=output is None)
