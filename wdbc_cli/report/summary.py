"""What each command shows when it is done: tables and sentences."""

from wdbc_cli.report import papers, words
from wdbc_cli.report.answer import answer_of
from wdbc_cli.report.results import Results
from wdbc_cli.report.sections import comparisons, data, panels, validation
from wdbc_cli.report.table import Table


def summary(stage: str, results: Results) -> list[str | Table]:
    """That of `report` follows the `answer`, which `run` shows early, and holds only the rest."""
    match stage:
        case "preprocess":
            return [data.flow(results), data.roles(results.data), data.missing(results)]
        case "answer":
            answer = answer_of(results.findings)
            return [*answer.texts, answer.table]
        case "panel":
            findings = results.findings
            frontier = panels.frontier_table(findings).without(panels.AUC_DIFFERENCE)  # To fit a terminal
            named = (panels.own_standing(findings, *each) for each in panels.own_panels(findings).items())
            return [frontier, *named, *compared(results), *summary("answer", results)]
        case "validate":
            return list(validation.summary(results.findings))
        case "report":
            validated = validation.summary(results.findings)
            return [*compared(results), *validated, *papers.findings(results), words.DISCLAIMER]
    return papers.summary(stage, results)


def compared(results: Results) -> list[str]:
    """The user's own questions, from `panel.compare`."""
    return [comparisons.in_words(results.findings, each) for each in results.panel.comparisons]
