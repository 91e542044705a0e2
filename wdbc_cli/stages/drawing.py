"""Drawing a stage's figures."""

import hashlib
import json
from dataclasses import replace

from wdbc_cli import versions
from wdbc_cli.params import Params, ReportParams
from wdbc_cli.report.results import Results

FIGURES = "figures"


def look_of(params: Params) -> str:
    """Equal wherever equal results are drawn alike."""
    names = params.data.model_dump(mode="json")["names"]
    return hashlib.sha256(json.dumps([versions.presentation_digest(), names]).encode()).hexdigest()


def draw(stage: str, results: Results) -> None:
    """Without the `report` settings, so that changing one touches the report's folder alone."""
    from wdbc_cli.report import catalogue  # Matplotlib takes half a second to import

    plain = replace(results, params=results.params.model_copy(update={"report": ReportParams()}))
    catalogue.draw(stage, plain, results.folder(stage) / FIGURES, "png")
