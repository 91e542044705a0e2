"""`wdbc_cli.find_panels`: the panel study of a data frame, with no folder and no file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import pandas as pd
from threadpoolctl import threadpool_limits

from wdbc_cli import workers
from wdbc_cli.errors import InputError, MissingSettingError
from wdbc_cli.model import Model, models_of
from wdbc_cli.params import Params
from wdbc_cli.params_file import overridden, plain_flags
from wdbc_cli.study.evaluation.folds import assign_folds
from wdbc_cli.study.panels.results import PanelResult
from wdbc_cli.study.panels.study import study_panels
from wdbc_cli.study.serial import Detail, plain
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.load import load_dataset

Names = str | Iterable[str]
SECTIONS = ("panel", "evaluation", "data", "report")  # Those that bear on the answer, or on how it is shown
# Each keyword that is not simply the last part of its key, or that would be so for two keys.
KEYWORDS = {"costs": "data.measurements", "folds": "evaluation.folds"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FoundPanels(PanelResult):
    """The attributes of `PanelResult` are the keys of the panel stage's `metrics.json`."""

    models: Detail[dict[str, Model]]  # By the names that `wdbc predict --model` takes
    notes: Detail[tuple[str, ...]]  # What the reader noticed in the table, and how the work was lightened
    data: Detail[Dataset]
    params: Detail[Params]

    def to_dict(self) -> dict[str, Any]:
        """What `metrics.json` would hold."""
        return plain(self)

    def __repr__(self) -> str:
        from wdbc_cli.report.notebook import as_text

        return as_text(self.data, self, self.params)

    def _repr_html_(self) -> str:
        from wdbc_cli.report.notebook import as_html

        return as_html(self.data, self, self.params)


def find_panels(
    frame: pd.DataFrame,
    target: str | None = None,
    positive: object = None,
    *,
    id: str | None = None,
    group: str | None = None,
    cheap: Names | None = None,
    costs: Mapping[str, Any] | pd.Series | None = None,
    setups: Mapping[str, Any] | None = None,
    named: Mapping[str, Names] | None = None,
    margin: float | None = None,
    sensitivity: float | None = None,
    learner: Literal["auto", "additive", "logistic"] | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **more: Any,
) -> FoundPanels:
    """How few of the frame's measurements diagnose as well as all of them? The same study as `wdbc panel`.

    Args:
        frame: A row for each patient or sample, and a column for each result.
        target: The column that holds the diagnosis.
        positive: Its value, or a list of its values, that means the disease.
        id: The column that names each row.
        group: A column whose equal values are one patient.
        cheap: A panel that you hope will do.
        costs: Prices, such as {"crp": 6.5, "blood": {"columns": ["a", "b"], "cost": 9}}. Any other column costs 1.
        setups: Costs that are paid once, such as {"draw": {"measurements": ["chol", "fbs"], "cost": 2.1}}.
        named: Panels of your own to score, such as {"urine": ["LYVE1", "TFF1"]}.
        margin: The loss of AUC that still counts as good enough.
        sensitivity: The share of cases that the threshold aims to find.
        learner: "additive" or "logistic" for a formula throughout.
        seed: Every random draw follows from this.
        jobs: Cores to use; all by default. It never changes a result.
        settings: Any parameters, by dotted key or by section: {"panel.folds": 3} or {"panel": {"folds": 3}}.
        more: Any other parameter of `data`, `evaluation` or `panel`, by its last name: `drop=["date"]`, `budget=20`.

    Raises:
        InputError: If the table or a setting is at fault.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"find_panels takes a pandas DataFrame, not {type(frame).__name__}. Read the table first.")
    if jobs is not None and not (isinstance(jobs, Integral) and (jobs >= 1 or jobs == -1)):
        raise InputError(f"jobs is {jobs!r}; use 1 or more, or None for all cores.")
    keywords = {
        "target": target,
        "positive": positive,
        "id": id,
        "group": group,
        "cheap": cheap,
        "costs": costs,
        "setups": setups,
        "named": named,
        "margin": margin,
        "sensitivity": sensitivity,
        "learner": learner,
        "seed": seed,
    }
    given = {name: value for name, value in keywords.items() if value is not None}
    params = params_from([*given.items(), *more.items(), *(settings or {}).items()])
    data = read_frame(frame, params)

    notes = dict.fromkeys(data.reading.notes)
    shortcuts = Shortcuts(len(data.labels), params.evaluation.adapt, notes.setdefault)
    repeats = shortcuts.repeats(params.evaluation.repeats, data.patient_count)
    folds = assign_folds(data, params.evaluation.folds, repeats, params.seed)
    # As in the command: products round differently on one BLAS thread and on two.
    with threadpool_limits(limits=1), workers.using(jobs and int(jobs)):
        found = study_panels(data, folds, params, shortcuts)
    models = models_of(data, found.saved)
    return FoundPanels(**vars(found), models=models, notes=tuple(notes), data=data, params=params)


def params_from(given: Iterable[tuple[str, Any]]) -> Params:
    flags: dict[str, Any] = {}
    for name, value in given:
        for key, setting in dotted(name, value):
            if key in flags:
                raise InputError(f"{key} is given twice. Give it once, as a keyword or in settings.")
            flags[key] = setting
    if isinstance(prices := flags.get("data.measurements"), pd.Series):
        flags["data.measurements"] = prices.to_dict()
    flags = plain_flags(flags)
    for key in flags.keys() & {"data.positive", "data.negative"}:
        # As text, so that True is a value like any other, and in a list, so that a comma parts nothing.
        values = flags[key] if isinstance(flags[key], list) else [flags[key]]
        flags[key] = [str(value) for value in values if value is not None]
    return overridden(Params(), flags)


def dotted(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The parameters that a keyword stands for. An unknown one is passed on, for the schema to refuse."""
    if name in SECTIONS and isinstance(value, Mapping):
        yield from ((f"{name}.{key}", each) for key, each in value.items())
        return
    defaults = Params()
    owners = (f"{section}.{name}" for section in SECTIONS if name in type(getattr(defaults, section)).model_fields)
    yield KEYWORDS.get(name) or next(owners, name), value


def read_frame(frame: pd.DataFrame, params: Params) -> Dataset:
    try:
        return load_dataset(params.data, frame)
    except MissingSettingError as error:
        raise InputError(f"{error.found} Say {error.question}: find_panels(..., {error.key}=VALUE)") from None
