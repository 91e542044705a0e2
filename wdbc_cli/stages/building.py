"""Making a stage's folder. This brings in pandas and SciPy, so the runner starts the workers before it imports this."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from wdbc_cli import versions
from wdbc_cli.record import Record, digests, write_record
from wdbc_cli.report.results import Results
from wdbc_cli.stages import drawing, store
from wdbc_cli.stages.context import Context
from wdbc_cli.stages.step import Step
from wdbc_cli.stages.store import Say


def results_of(step: Step, unfinished: Path | None = None) -> Results:
    """The results that the stage may read. By their full path, since a worker may have begun in another folder."""
    name = step.stage.name
    stages = step.earlier if name == "report" else (*step.earlier, name)
    return Results(step.call.out.absolute(), {name: unfinished} if unfinished else {}, step.params, stages)


def build(step: Step, say: Say) -> None:
    module = import_module(f"wdbc_cli.stages.{step.stage.name.replace('-', '_')}")
    with _replacing(step, replace(step.record, versions=versions.installed()), say) as context:
        context.write_result(module.run(context))
        step.inputs.require()


def redraw(step: Step, record: Record, say: Say) -> None:
    """New figures beside the same results."""
    with _replacing(step, record, say) as context:
        for name in record.files:
            if not name.startswith(f"{drawing.FIGURES}/"):
                (context.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(step.call.out / step.stage.name / name, context.folder / name)


@contextmanager
def _replacing(step: Step, record: Record, say: Say) -> Iterator[Context]:
    """Whatever the block writes gets its figures and its record, and becomes the stage's folder."""
    with store.replacing(step.call.out / step.stage.name, say) as folder:
        context = Context(step.params, results_of(step, folder), folder, say, list(record.notes))
        yield context
        drawing.draw(step.stage.name, context.results)
        write_record(folder, replace(record, notes=context.notes, files=digests(folder)))
