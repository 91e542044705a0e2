"""Which figures belong to each stage."""

from wdbc_cli.report import papers
from wdbc_cli.report.figures import choices, curves, features, frontier, trade_off
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results
from wdbc_cli.report.sections.validation import cohorts_of


def pictures(stage: str, results: Results) -> list[Picture]:
    match stage:
        case "preprocess":
            return list(features.pictures(results))
        case "panel":
            findings = results.findings
            return [
                frontier.picture(findings),
                *choices.pictures(findings),
                trade_off.picture(findings),
            ]
        case "validate":
            return [each for cohort in cohorts_of(results.findings) for each in curves.of_cohort(cohort)]
        case "report":
            return []
    return papers.pictures(stage, results)
