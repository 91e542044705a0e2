"""The page, with each of its figures and tables as a file too. Nothing is trained here."""

from typing import Any

from wdbc_cli.stages.context import Context


def run(context: Context) -> dict[str, Any]:
    results = context.results
    return {stage: results.metrics(stage) for stage in results.stages}
