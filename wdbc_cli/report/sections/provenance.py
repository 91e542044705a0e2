"""What it takes to make the same report again."""

from collections.abc import Iterator

from wdbc_cli.params_file import leaves
from wdbc_cli.report import words
from wdbc_cli.report.blocks import Block, Folded
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Cell, Table
from wdbc_cli.yaml_text import as_typed

MOST_PARAMETERS = 300
LONGEST_VALUE = 2000


def provenance(results: Results) -> Iterator[Block]:
    yield (
        f"The saved models are {words.names([*results.panel.panels, 'reflex'], 40)} (the protocol). "
        "To use one, give its name to wdbc predict. Every table of this report is in tables.xlsx and "
        "in tables/, and every figure in figures/, beside this page."
    )
    yield versions(results)
    yield Folded("Every parameter", [parameters(results)])


def versions(results: Results) -> Table:
    record = results.record("preprocess")
    rows: list[list[Cell]] = [
        ["Data", results.data.reading.source],
        ["SHA-256 of the data file", record.inputs["data"]],
        ["SHA-256 of dataset.csv", record.files["dataset.csv"]],
        ["Seed", str(results.params.seed)],
    ]
    rows += [[name, version] for name, version in results.record("panel").versions.items()]
    return Table("provenance", "Data and versions", ["What", "Value"], rows, text_columns=2)


def parameters(results: Results) -> Table:
    """From each stage's own record, since stages that were run by hand may have been given different flags."""
    users: dict[tuple[str, str], list[str]] = {}
    for stage in results.stages:
        for key, value in leaves(results.record(stage).settings):
            users.setdefault((key, words.short(as_typed(value), LONGEST_VALUE)), []).append(stage)
    for key, value in leaves(results.params.report.model_dump(), "report."):
        users[key, as_typed(value)] = ["report"]
    rows: list[list[Cell]] = [[*leaf, ", ".join(stages)] for leaf, stages in users.items()]
    header = ["Key", "Value", "Stages"]
    return Table("parameters", "Parameters", header, rows, text_columns=3, most_shown=MOST_PARAMETERS)
