"""Drawing a stage's figures."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from wdbc_cli import versions, workers
from wdbc_cli.params import Params, ReportParams
from wdbc_cli.report.picture import Picture
from wdbc_cli.report.results import Results

FIGURES = "figures"
FEW_PICTURES = 3  # This process draws so many in less time than a worker takes to import the libraries


def look_of(params: Params) -> str:
    """Equal wherever equal results are drawn alike."""
    names = params.data.model_dump(mode="json")["names"]
    return hashlib.sha256(json.dumps([versions.presentation_digest(), names]).encode()).hexdigest()


def draw(stage: str, results: Results) -> None:
    """Without the `report` settings, so that changing one touches the report's folder alone."""
    from wdbc_cli.report import catalogue  # Matplotlib takes half a second to import

    plain = replace(results, params=results.params.model_copy(update={"report": ReportParams()}))
    draw_all(catalogue.pictures(stage, plain), results.folder(stage) / FIGURES)


def draw_all(pictures: Sequence[Picture], folder: Path, extensions: Sequence[str] = ("png",)) -> None:
    folder.mkdir(exist_ok=True)
    tasks = [partial(_save, picture, folder.absolute(), extensions) for picture in pictures]
    if len(tasks) > FEW_PICTURES:
        workers.run("figures", tasks, local=True)
    else:
        for task in tasks:
            task()


def _save(picture: Picture, folder: Path, extensions: Sequence[str]) -> None:
    from wdbc_cli.report.drawing import save

    save(picture, folder, extensions)
