"""Which figures belong to each stage."""

from wdbc_cli.report import curve_figures, data_figures, frontier_figure, panel_figures, papers
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results
from wdbc_cli.report.sections.validation import cohorts_of


def pictures(stage: str, results: Results) -> list[Picture]:
    match stage:
        case "preprocess":
            return list(data_figures.pictures(results))
        case "panel":
            findings = results.findings
            return [
                frontier_figure.picture(findings),
                *panel_figures.choices(findings),
                panel_figures.trade_off(findings),
            ]
        case "validate":
            return [each for cohort in cohorts_of(results.findings) for each in curve_figures.of_cohort(cohort)]
        case "report":
            return []
    return papers.pictures(stage, results)
