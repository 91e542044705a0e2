"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from wdbc_cli.params import ReportParams
from wdbc_cli.report import catalogue, data_tables, methods, route_tables, sentences, words
from wdbc_cli.report.results import Results
from wdbc_cli.report.table import Table


@dataclass(frozen=True)
class Image:
    caption: str
    png: str  # In base 64


Block = str | Table | Image
Contents = dict[str, list[Block]]


def contents(results: Results, stages: Sequence[str], params: ReportParams) -> Contents:
    def images(stage: str, *names: str) -> Iterator[Image]:
        """The stage's figures whose names start so, or all of them."""
        for picture in catalogue.pictures(stage, results):
            if picture.name.startswith(names or ""):
                png = (results.folder(stage) / "figures" / f"{picture.name}.png").read_bytes()
                yield Image(picture.caption, b64encode(png).decode())

    sections: Contents = {
        "The data": [
            data_tables.flow(results),
            *results.data.reading.notes,
            data_tables.roles(results.data),
            data_tables.missing(results),
            data_tables.by_class(results),
            *images("preprocess"),
        ],
        "The cheap panel against the full one": [
            route_tables.legend(results),
            route_tables.at_threshold(results),
            route_tables.differences(results, "full"),
            *images("classify", "route_scores"),
            route_tables.differences(results, "cheap"),
            route_tables.two_by_two(results),
            route_tables.predictive(results, params.prevalence),
            route_tables.at_half(results),
            *images("classify", "roc", "confusion"),
        ],
        "Calibration and clinical value": [
            route_tables.calibration(results),
            *images("classify", "calibration", "decision_curve", "risks"),
        ],
        "Which measurements are worth their cost": [
            route_tables.frontier(results),
            *sentences.cheap_standing(results),
            *images("panel", "frontier", "choices"),
            route_tables.reflex(results),
            *images("panel", "reflex"),
        ],
        "Predicting the costly columns": [
            *sentences.expansion(results),
            data_tables.against_ols(results),
            *images("compare-ols"),
            *images("oof-expand"),
        ],
        "Tuning": [data_tables.tuning(results), *images("tune"), *images("classify", "scan")],
        "Other classifiers": [
            *sentences.benchmark(results),
            data_tables.benchmark(results),
            data_tables.benchmark_details(results),
            *images("benchmark"),
        ],
        "Methods": [*methods.paragraphs(results, stages)],
        "Provenance": [methods.provenance(results, stages), methods.parameters(results, stages)],
    }
    return {title: [b for b in blocks if not isinstance(b, Table) or b.rows] for title, blocks in sections.items()}


def tables_in(sections: Contents) -> list[Table]:
    return [block for blocks in sections.values() for block in blocks if isinstance(block, Table)]


def render(results: Results, sections: Contents) -> str:
    templates = Environment(
        loader=PackageLoader("wdbc_cli.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return templates.get_template("page.html").render(
        source=results.data.reading.source,
        data_line=sentences.data_line(results.data),
        answer=sentences.answer(results),
        sections=sections,
        disclaimer=words.DISCLAIMER,
    )
