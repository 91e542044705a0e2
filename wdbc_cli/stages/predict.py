"""Calls for new patients, from a saved model."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from wdbc_cli import versions
from wdbc_cli.errors import InputError, suggestion
from wdbc_cli.model import Model, load_model, model_path
from wdbc_cli.model.calls import table_of_calls
from wdbc_cli.record import read_record
from wdbc_cli.stages.calls_file import check_replaceable, write_calls
from wdbc_cli.stages.freshness import recover_study, require_current
from wdbc_cli.study.panels.protocol import Call, Decisions
from wdbc_cli.study.serial import plain
from wdbc_cli.tables.dataset import Cohort, Dataset
from wdbc_cli.tables.names import listing, match

if TYPE_CHECKING:
    from wdbc_cli.study.validation.results import CohortValidation

STANDARD_NAMES = ("recommended", "reflex", "full", "cheap")
MOST_ORDERS_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class PredictOptions:
    model: str | None = None  # A name or a file
    out: Path = Path("artifacts")
    output: Path | None = None
    sheet: str | None = None
    final: bool = False
    prevalence: float | None = None


@dataclass(frozen=True)
class LabelledRows:
    """The scores of a file's labelled rows, as `validate` would give them."""

    cohort: "CohortValidation"
    referred_rows: int

    def as_json(self) -> dict[str, Any]:
        """One model's keys stand beside the cohort's."""
        keys = plain(self.cohort)
        (model,) = keys.pop("models").values()
        return keys | {"referred_rows": self.referred_rows} | model


def predict_file(file: Path, options: PredictOptions, say: Callable[[str], None]) -> LabelledRows | None:
    """Write the calls, and score the labelled rows if there are any."""
    recover_study(options.out)
    model_file = find_model(options.out, options.model)
    model = load_model(model_file)
    require_current(options.out, model_file)
    shift = model.shift_to(options.prevalence)
    if options.output:
        check_replaceable(options.output, being_read=file)

    cohort = model.read(file, options.sheet)
    decisions = model.decide(cohort, final=options.final)
    calls = table_of_calls(model, cohort, decisions, shift=shift)
    write_calls(calls, options.output)
    say(f"Data: {file.name}. Model: {model_file} ({model.name}, {model.origin}).")
    for message in (*summary(model, calls, options.prevalence), *cohort.notes):
        say(message)
    if absent := asked_but_absent(model, cohort, decisions):
        say(f"{file.name} has no column {listing(absent, 'or')}, which the protocol asks for.")
    if not cohort.labelled.any():
        return None

    from wdbc_cli.study.validation.scoring import Applied, validate_cohort  # Only these files pay for SciPy

    referred = int((cohort.labelled & (decisions.calls == Call.REFER)).sum())
    if referred:
        say(f"The scores count those referred ({referred:,}) as --final would, without the tests that are blank.")
        decisions = model.decide(cohort, final=True)
    applied = {model.name: Applied(model, cohort, decisions, shift)}
    study = study_of(model, model_file, options.out)
    scored = validate_cohort(cohort, applied, source=file.name, columns=model.columns, study=study)
    return LabelledRows(scored, referred)


def find_model(out: Path, wanted: str | None) -> Path:
    """The file of the model that the user named. One of the study's names goes before a file of that name."""
    panel = out / "panel"
    if wanted is None:
        choices = model_path(panel, "recommended"), out / "classify" / "model.npz"
        return next((file for file in choices if file.is_file()), choices[0])
    names = saved_names(panel)
    if name := match(wanted, names):
        return model_path(panel, name)
    file = Path(wanted).expanduser()
    if file.exists() or file.suffix == ".npz" or file.name != wanted:
        return file
    if wanted == "cheap" and "full" in names:
        raise InputError('This study has no cheap panel. Name one in data.cheap, and run "wdbc panel".')
    if "full" not in names:
        raise InputError(f'There is no model "{wanted}" in {panel}. Run "wdbc panel" first, or name a model\'s file.')
    raise InputError(
        f'There is no model or file "{wanted}". The models are {listing(names, most=12)}.{suggestion(wanted, names)}'
    )


def saved_names(panel: Path) -> list[str]:
    try:
        named = list(json.loads((panel / "metrics.json").read_bytes())["named"])
    except (OSError, LookupError, TypeError, ValueError):  # The stage has not run, or release 0.1 ran it
        named = []
    return [name for name in (*STANDARD_NAMES, *named) if model_path(panel, name).is_file()]


def summary(model: Model, calls: pd.DataFrame, prevalence: float | None) -> Iterator[str]:
    counts = calls.call.value_counts(sort=False)
    tally = ", ".join(f"{count:,} {call or 'with no call'}" for call, count in counts.items() if count)
    flagged = (calls["flags"] != "").sum()
    yield f"Positive is {model.layout.positive_name}. Rows: {tally or 'none'}; {flagged:,} flagged."
    if counts["refer"]:
        orders = calls["next"][calls.call == "refer"].value_counts()
        shown = [f"{measurements} for {count:,}" for measurements, count in orders.head(MOST_ORDERS_SHOWN).items()]
        more = "; and others" if len(orders) > MOST_ORDERS_SHOWN else ""
        yield f'Take next: {"; ".join(shown)}{more}. Write "not done" for a test that cannot be had, or use --final.'
    if prevalence is not None:
        yield (
            f"The probabilities are for a prevalence of {100 * prevalence:.3g}%, where the study had "
            f"{model.prevalence:.1%}. The calls are the same at any prevalence."
        )


def asked_but_absent(model: Model, cohort: Cohort, decisions: Decisions) -> list[str]:
    """A misspelt heading would otherwise look like a test that nobody has taken."""
    asked = model.step_of_columns() <= decisions.steps.max(initial=-1)
    return [column.name for column in compress(model.columns, asked) if column.name in cohort.absent]


def study_of(model: Model, model_file: Path, out: Path) -> Dataset | None:
    """The table that the model learned from, if the model lies beside it and this version can open it."""
    from wdbc_cli.report.results import Results

    record = read_record(out / "preprocess")
    if not (model_file.resolve().is_relative_to(out.resolve()) and record and record.code == versions.method_digest()):
        return None
    if not record.unchanged(out / "preprocess", "dataset.npz"):
        return None
    data = Results(out).data
    return data if set(model.columns) <= set(data.columns) else None
