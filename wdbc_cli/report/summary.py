"""What each command shows when it is done: tables and sentences."""

from importlib import import_module

from wdbc_cli.report import data_tables
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table


def summary(stage: str, results: Results) -> list[str | Table]:
    match stage:
        case "preprocess":
            return [data_tables.flow(results), data_tables.roles(results.data), data_tables.missing(results)]
        case "panel" | "validate" | "report":
            return []
    return list(import_module("wdbc_cli.report.papers").summary(stage, results))
