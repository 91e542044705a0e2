"""The page, with each of its figures and tables as a file too. Nothing is trained here."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wdbc_cli.report import page
from wdbc_cli.report.answer import answer_of
from wdbc_cli.report.blocks import FlowChart, unfolded
from wdbc_cli.report.contents import sections
from wdbc_cli.report.figures import flow, frontier
from wdbc_cli.report.figures.drawing import lighter
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table
from wdbc_cli.report.workbook import write_workbook
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.drawing import FIGURES, draw_all
from wdbc_cli.study.evaluation.prevalence import AtPrevalence


@dataclass(frozen=True)
class ReportResult:
    answer: list[str]  # The first screen's paragraphs
    prevalence: float  # `report.prevalence`, or else the table's own
    at_prevalence: dict[str, AtPrevalence]  # By saved model


def run(context: Context) -> dict[str, Any]:
    """Gives the fields of `ReportResult`, and each stage's metrics under its name."""
    results, findings = context.results, context.results.findings
    answer = answer_of(findings)
    plot = frontier.picture(findings)
    parts = sections(results)
    blocks = [answer.table, plot, *unfolded(block for part in parts for block in part.blocks)]

    write_tables(context, [block for block in blocks if isinstance(block, Table)])
    pngs = write_figures(
        context,
        pictures=[block for block in blocks if isinstance(block, Picture)],
        charts=[flow.picture(block) for block in blocks if isinstance(block, FlowChart)],
    )
    source = results.data.reading.source
    html = page.render("page.html", pngs, source=source, answer=answer, frontier=plot, sections=parts)
    (context.folder / "report.html").write_text(html, encoding="utf-8")

    options = {"recommended": findings.recommended, **findings.options}
    at_prevalence = {name: option.at_prevalence for name, option in options.items()}
    result = ReportResult(answer.texts, findings.prevalence, at_prevalence)
    return vars(result) | {stage: results.metrics(stage) for stage in results.stages}


def write_tables(context: Context, tables: Sequence[Table]) -> None:
    (context.folder / "tables").mkdir()
    for table in tables:
        context.write_table(f"tables/{table.name}.csv", table.frame())
    write_workbook(tables, context.folder / "tables.xlsx")


def write_figures(context: Context, *, pictures: Sequence[Picture], charts: Sequence[Picture]) -> dict[str, bytes]:
    """Each as a file in `report.format`. Gives the PNG of each picture, for the page."""
    folder, extension = context.folder / FIGURES, context.params.report.format
    ready = already_drawn(context.results)
    if extension == "png":
        draw_all([each for each in (*pictures, *charts) if each.name not in ready], folder)
        for each in pictures:
            if each.name in ready:
                shutil.copyfile(ready[each.name], folder / f"{each.name}.png")
    else:
        draw_all([each for each in pictures if each.name not in ready], folder, [extension, "png"])
        draw_all([*(each for each in pictures if each.name in ready), *charts], folder, [extension])
    pngs = {each.name: lighter(ready.get(each.name, folder / f"{each.name}.png")) for each in pictures}
    if extension != "png":
        for path in folder.glob("*.png"):
            path.unlink()
    return pngs


def already_drawn(results: Results) -> dict[str, Path]:
    """The other stages' figures, by name. Those of `panel` hold only at the table's own prevalence."""
    is_stated = results.params.report.prevalence is not None
    stages = [stage for stage in results.stages if not (is_stated and stage == "panel")]
    # From the record, because a folder may also hold pictures of the user's own.
    files = [results.folder(stage) / name for stage in stages for name in results.record(stage).files]
    return {path.stem: path for path in files if path.suffix == ".png"}
