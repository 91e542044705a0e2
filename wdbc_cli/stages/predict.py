"""Calls for new patients, from a saved model."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from wdbc_cli.errors import InputError
from wdbc_cli.files import beside
from wdbc_cli.model import NO_CALL, load_model
from wdbc_cli.tables.spreadsheet import write_csv


def predict_file(
    file: Path, model_file: Path, output: Path | None, sheet: str | None, say: Callable[[str], None]
) -> dict[str, Any] | None:
    """Write the calls, and return the scores of the labelled rows if there are any."""
    model = load_model(model_file)
    if output and output.exists() and any(each.exists() and output.samefile(each) for each in (file, model_file)):
        raise InputError(f'--output would overwrite "{output}", which is being read. Name another file.')
    cohort = model.read(file, sheet)
    predictions = model.predict(cohort)
    if output:
        write_whole(predictions, output)
    else:
        write_csv(predictions, sys.stdout)

    calls = predictions.call.value_counts(sort=False).rename({NO_CALL: "with no call"})
    counts = ", ".join(f"{count:,} {call}" for call, count in calls.items() if count)
    say(f"Data: {file.name}. Model: {model_file} ({model.name}). Positive is {model.layout.positive_name}.")
    say(f"Rows: {counts or 'none'}; {(predictions['flags'] != '').sum():,} flagged.")
    for note in cohort.notes:
        say(note)
    if cohort.labels is None:
        return None
    from wdbc_cli.stages.cohort import cohort_metrics  # Brings in SciPy, which unlabelled rows do without

    return cohort_metrics(cohort, predictions)


def write_whole(table: pd.DataFrame, path: Path) -> None:
    """An earlier file of that name stays until the new one is complete."""
    if path.exists() and not path.is_file():  # A pipe or a device can only be written to
        write_csv(table, path)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = beside(path, str(os.getpid()))
    try:
        write_csv(table, unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
