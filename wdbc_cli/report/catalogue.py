"""Which figures belong to each stage."""

from pathlib import Path

from wdbc_cli.report import data_figures, expander_figures, panel_figures, paper_figures, route_figures, style
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results

PICTURES = {
    "preprocess": data_figures.preprocess,
    "tune": expander_figures.tune,
    "oof-expand": expander_figures.oof_expand,
    "compare-ols": expander_figures.compare_ols,
    "classify": route_figures.classify,
    "benchmark": paper_figures.benchmark,
    "panel": panel_figures.panel,
    "reproduce": paper_figures.reproduce,
}


def pictures(stage: str, results: Results) -> list[Picture]:
    return list(PICTURES[stage](results)) if stage in PICTURES else []


def draw(stage: str, results: Results, folder: Path, extension: str) -> None:
    folder.mkdir(exist_ok=True)
    for picture in pictures(stage, results):
        style.save(picture, folder, extension)
