"""Drawing a stage's figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from wdbc_cli import workers
from wdbc_cli.params import ReportParams
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results

FIGURES = "figures"
# This process draws so many in the time that workers take to import Matplotlib, so they join only after that.
FEW_PICTURES = 10
_drawn = count(1)


def draw(stage: str, results: Results) -> None:
    """Without the `report` settings, so that changing one touches the report's folder alone."""
    from wdbc_cli.report import catalogue  # Matplotlib takes half a second to import

    if results.params.report != ReportParams():  # A copy reads the table again
        results = replace(results, params=results.params.model_copy(update={"report": ReportParams()}))
    draw_all(catalogue.pictures(stage, results), results.folder(stage) / FIGURES)


def draw_all(pictures: Sequence[Picture], folder: Path, extensions: Sequence[str] = ("png",)) -> None:
    folder.mkdir(exist_ok=True)
    tasks = [partial(_save, picture, folder.absolute(), extensions) for picture in pictures]
    numbers = [next(_drawn) for _ in tasks]
    if len(tasks) > 1 and numbers[-1] > FEW_PICTURES:
        workers.run("figures", tasks, local=True)
    else:
        for task in tasks:
            task()


def _save(picture: Picture, folder: Path, extensions: Sequence[str]) -> None:
    from wdbc_cli.report.figures.drawing import save

    save(picture, folder, extensions)
