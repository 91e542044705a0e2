"""Scoring saved models on a cohort's labelled rows, at the cut-offs that were saved. Nothing is fitted again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.study.evaluation.calibration import calibration
from wdbc_cli.study.evaluation.intervals import verdict
from wdbc_cli.study.evaluation.predictions import (
    Predictions,
    differences,
    likelihood_ratios,
    scores_of,
    threshold_scores,
)
from wdbc_cli.study.evaluation.prevalence import cost_among
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.study.panels.costs import cost_of, names_of, panel_reading
from wdbc_cli.study.panels.panel_model import PanelModel
from wdbc_cli.study.panels.protocol import Call, Decisions
from wdbc_cli.study.panels.scoring import predictions_from
from wdbc_cli.study.validation.results import CohortValidation, ModelValidation, StepShares
from wdbc_cli.study.validation.shift import shift_from
from wdbc_cli.tables.dataset import Cohort, Column, Dataset

MOSTLY = 0.5  # Of the rows that a measurement was asked for
FEW_ROWS = 0.05  # Of the cohort. So few, at a late step, cannot make the scores those of another model
REFERENCE = "full"


@dataclass(frozen=True, eq=False)
class Applied:
    """A model's final decisions for every row of a cohort."""

    model: PanelModel
    cohort: Cohort  # Of the model's own columns
    decisions: Decisions
    shift: float = 0.0  # What was added to the log odds that the user was given


def applied_to(cohort: Cohort, columns: Sequence[Column], model: PanelModel) -> Applied:
    """`columns` are the cohort's, and include the model's."""
    place = {column.name: index for index, column in enumerate(columns)}
    own = cohort.of_columns([place[column.name] for column in model.columns])
    return Applied(model, own, model.decide(own, final=True))


def validate_cohort(
    cohort: Cohort,
    models: Mapping[str, Applied],
    *,
    source: str,
    columns: Sequence[Column],
    study: Dataset | None,
    margin: float | None = None,
) -> CohortValidation:
    """The cohort has labelled rows. With a margin of AUC, each model is also compared with the reference."""
    assert cohort.labels is not None and cohort.patients is not None
    rows = cohort.labelled
    evaluator = Evaluator(cohort.labels[rows].astype(int), np.unique(cohort.patients[rows], return_inverse=True)[1])
    results = {name: validate_model(applied, evaluator) for name, applied in models.items()}
    if margin is not None and (reference := results[REFERENCE].predictions):
        results = {name: compared(each, reference, evaluator, margin=margin) for name, each in results.items()}
    values = cohort.values if rows.all() else cohort.values[rows]
    return CohortValidation(
        source=source,
        rows=int(rows.sum()),
        unlabelled_rows=int((~rows).sum()),
        patients=evaluator.patient_count,
        cases=round(evaluator.class_sizes[1]),
        prevalence=evaluator.prevalence,
        majority_share=max(evaluator.prevalence, 1 - evaluator.prevalence),
        models=results,
        shift=shift_from(study, columns, values=values, weights=evaluator.weights) if study else None,
        notes=cohort.notes,
        evaluator=evaluator,
    )


def validate_model(applied: Applied, evaluator: Evaluator) -> ModelValidation:
    model = applied.model
    rows = applied.cohort.labelled
    decisions = Decisions(**{name: array[rows] for name, array in vars(applied.decisions).items()})
    needed, unmeasured = measured_counts(applied)
    enough = FEW_ROWS * rows.sum()
    result = ModelValidation(
        rows=int(rows.sum()),
        no_call=int((decisions.calls == Call.NONE).sum()),
        needed=needed,
        unmeasured=unmeasured,
        mostly_unmeasured=tuple(name for name, lack in unmeasured.items() if lack > max(MOSTLY * needed[name], enough)),
    )
    if result.mostly_unmeasured:
        return result

    step_costs = np.array(
        [cost_of(model, panel_reading(model, step.predictor.columns)) for step in model.protocol.steps]
    )
    unshifted = predictions_from(decisions, evaluator.labels, step_costs, model.prevalence or 0.5)
    predictions = replace(unshifted, logits=unshifted.logits + applied.shift)
    has_prices = np.isfinite(step_costs).all()
    return replace(
        result,
        scores=scores_of(evaluator, predictions),
        confusion=evaluator.calls(predictions.calls).counts,
        likelihood_ratios=likelihood_ratios(evaluator, predictions),
        rule_in=None if model.rule_in is None else threshold_scores(evaluator, unshifted.called_at(model.rule_in)),
        calibration=calibration(evaluator, predictions.logits),
        mean_cost=cost_among(evaluator, predictions) if has_prices else None,
        steps=step_shares(model, decisions, evaluator) if model.stepwise else (),
        predictions=predictions,
    )


def measured_counts(applied: Applied) -> tuple[dict[str, int], dict[str, int]]:
    """For each measurement, the labelled rows that reached its step; and, if any did, how many of them lack it.

    A measurement of several columns counts as its emptiest one.
    """
    model = applied.model
    cohort = applied.cohort
    step_of_columns = model.step_of_columns()
    asked_rows = np.zeros(len(model.columns), int)
    lacking_rows = np.zeros(len(model.columns), int)
    labelled = cohort.labelled
    for rows in model.blocks(cohort):
        asked = labelled[rows, None] & (step_of_columns <= applied.decisions.steps[rows, None])
        asked_rows += asked.sum(axis=0)
        lacking_rows += (asked & np.isnan(model.values(cohort, rows))).sum(axis=0)
    needed = {each.name: int(asked_rows[list(each.columns)].max()) for each in model.measurements}
    lacking = {each.name: int(lacking_rows[list(each.columns)].max()) for each in model.measurements}
    return needed, {name: count for name, count in lacking.items() if count}


def step_shares(model: PanelModel, decisions: Decisions, evaluator: Evaluator) -> tuple[StepShares, ...]:
    def share(rows: np.ndarray) -> float:
        return float(np.average(rows, weights=evaluator.weights))

    return tuple(
        StepShares(
            measurements=names_of(model, panel_reading(model, model.protocol.added_columns(index))),
            reached=share(decisions.steps >= index),
            ruled_out=share((decisions.steps == index) & (decisions.calls == Call.NEGATIVE)),
            ruled_in=share((decisions.steps == index) & (decisions.calls == Call.POSITIVE)),
        )
        for index in range(len(model.protocol.steps))
    )


def compared(model: ModelValidation, reference: Predictions, evaluator: Evaluator, *, margin: float) -> ModelValidation:
    if model.predictions is None:
        return model
    vs_full = evaluator.auc_difference(model.predictions.logits, reference.logits)
    return replace(
        model,
        vs_full=vs_full,
        verdict=verdict(vs_full, margin),
        vs_full_at_threshold=differences(evaluator, model.predictions, reference),
    )
