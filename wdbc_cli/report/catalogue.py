"""Which figures belong to each stage."""

from pathlib import Path

from wdbc_cli.report import curve_figures, data_figures, drawing, frontier_figure, panel_figures, papers
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results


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
            findings = results.findings
            cohorts = findings.validation.cohorts.values() if findings.validation else ()
            return [
                each
                for number, cohort in enumerate(cohorts, start=1)
                for each in curve_figures.of_cohort(findings, cohort, number)
            ]
        case "report":
            return []
    return papers.pictures(stage, results)


def draw(stage: str, results: Results, folder: Path, extension: str = "png") -> None:
    folder.mkdir(exist_ok=True)
    for picture in pictures(stage, results):
        drawing.save(picture, folder, [extension])
