"""The page, with each of its figures and tables as a file too. Nothing is trained here."""

import shutil
from typing import Any

from wdbc_cli.report import catalogue, page, sentences
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.graph import STAGES


def run(context: Context) -> dict[str, Any]:
    results, params, stages = context.results, context.params.report, STAGES["report"].reads
    content = page.contents(results, stages, params)
    (context.folder / "report.html").write_text(page.render(results, content), encoding="utf-8")
    for name in ("tables", "figures"):
        (context.folder / name).mkdir()
    for table in page.tables_in(content):
        context.write_table(f"tables/{table.name}.csv", table.frame())
    for stage in stages:
        if params.format == "png":
            for picture in catalogue.pictures(stage, results):
                shutil.copy(results.folder(stage) / "figures" / f"{picture.name}.png", context.folder / "figures")
        else:
            catalogue.draw(stage, results, context.folder / "figures", params.format)
    return {"answer": sentences.answer(results), **{stage: results.metrics(stage) for stage in stages}}
