"""Which figures belong to each stage."""

from importlib import import_module
from pathlib import Path

from wdbc_cli.report import data_figures, drawing
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results


def pictures(stage: str, results: Results) -> list[Picture]:
    match stage:
        case "preprocess":
            return list(data_figures.pictures(results))
        case "panel" | "validate" | "report":
            return []
    return list(import_module("wdbc_cli.report.papers").pictures(stage, results))


def draw(stage: str, results: Results, folder: Path, extension: str = "png") -> None:
    folder.mkdir(exist_ok=True)
    for picture in pictures(stage, results):
        drawing.save(picture, folder, [extension])
