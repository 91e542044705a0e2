"""What each command shows when it is done: tables and sentences."""

from wdbc_cli.report import papers, words
from wdbc_cli.report.answer import answer_of
from wdbc_cli.report.results import Results
from wdbc_cli.report.sections import data, validation
from wdbc_cli.report.table import Table


def summary(stage: str, results: Results) -> list[str | Table]:
    """That of `report` follows that of `panel`, and holds what the answer could not know yet."""
    match stage:
        case "preprocess":
            return [data.flow(results), data.roles(results.data), data.missing(results)]
        case "panel":
            answer = answer_of(results.findings)
            return [*answer.texts, answer.table]
        case "validate":
            return list(validation.summary(results.findings))
        case "report":
            return [*validation.summary(results.findings), *papers.findings(results), words.DISCLAIMER]
    return papers.summary(stage, results)
