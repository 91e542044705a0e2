"""Whether the 95% intervals cover the truth 95% of the time: python benchmarks/intervals.py [TRIALS]

Each trial draws a table from two Gaussian classes, and cross-validates two logistic models as the study does: a
reference on every column, and a panel. Each has a threshold for 95% sensitivity, learned in the fold. The truth is
the score, on new patients, of the model that would be saved from that very table; for a linear model it is known in
closed form.
"""

import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from wdbc_cli.study.evaluation.folds import deal
from wdbc_cli.study.evaluation.intervals import AIMED, AT_CUT_OFF, Estimate
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.logistic import fit_logistic, with_intercept

FOLDS = 5
REPEATS = 5
AIM = Aim(0.95)
MEASURES = ("AUC", "Accuracy", "Sensitivity", "Specificity", "Δ AUC", "Δ sensitivity", "Δ specificity")


@dataclass(frozen=True)
class Design:
    name: str
    best_auc: float
    strengths: tuple[float, ...]  # Of the informative columns, relative to each other
    panel: int  # Its columns: the first so many or, in a table with noise, those that look best in the fold
    noise: int = 0  # Columns that carry nothing
    patients: int = 300
    cases: int = 110
    rows_each: int = 1

    @property
    def shift(self) -> np.ndarray:
        """The mean of the cases, in a table whose other patients have mean 0 and whose columns have variance 1."""
        direction = np.append(self.strengths, np.zeros(self.noise))
        return direction / np.linalg.norm(direction) * ndtri(self.best_auc) * np.sqrt(2)


DESIGNS = (
    Design("AUC 0.8", 0.81, (1, 1, 1, 1, 0.6, 0.6), panel=4),
    Design("AUC 0.99", 0.99, (1, 1, 1, 1, 1, 1), panel=4),
    Design("AUC 0.99, 569 patients", 0.99, (1, 1, 1, 1, 1, 1), panel=4, patients=569, cases=212),
    Design("20 noise columns, panel searched", 0.9, (1, 1, 0.9, 0.8, 0.7), panel=3, noise=20),
    Design("3 rows a patient", 0.81, (1, 1, 1, 1, 0.6, 0.6), panel=4, patients=200, cases=80, rows_each=3),
    Design("12 cases", 0.95, (1, 1, 1, 1, 0.6, 0.6), panel=4, cases=12),
)


@dataclass(frozen=True)
class Model:
    """Its predictions in each repeat, and the true scores of the one that is saved."""

    logits: np.ndarray
    calls: np.ndarray
    auc: float
    accuracy: float  # At probability 0.5
    sensitivity: float
    specificity: float


def draw(design: Design, seed: int) -> tuple[np.ndarray, FoldEvaluator]:
    """A patient's rows are correlated at 0.5."""
    rng = np.random.default_rng(seed)
    patients = np.repeat(np.arange(design.patients), design.rows_each)
    labels = (patients < design.cases).astype(int)
    of_patient = rng.normal(size=(design.patients, len(design.shift)))[patients]
    values = (of_patient + rng.normal(size=of_patient.shape)) / np.sqrt(2) + labels[:, None] * design.shift
    folds = np.array([deal(patients, FOLDS, (seed, repeat), labels) for repeat in range(REPEATS)])
    return values, FoldEvaluator(labels, patients, folds)


def cross_validate(design: Design, values: np.ndarray, evaluator: FoldEvaluator, width: int) -> Model:
    """Every outer and inner fit at once. The last split is all rows, and a split's last fit has all of its rows."""
    labels, patients, rows = evaluator.labels, evaluator.patients, np.arange(len(values))
    training = np.vstack([*(evaluator.folds[:, None] != np.arange(FOLDS)[:, None]), np.ones(len(rows), bool)])
    inner = np.full(training.shape, -1)
    for index, train in enumerate(training):
        inner[index, train] = deal(patients[train], FOLDS, (index,), labels[train])
    weights = (inner[:, None] != np.arange(FOLDS + 1)[:, None]) * training[:, None] * evaluator.weights
    slopes = fit(design, values, labels, weights.reshape(-1, len(rows)), width).reshape(len(training), FOLDS + 1, -1)
    logits = slopes @ with_intercept(values)

    thresholds = np.array(
        [
            AIM.threshold(own[folds, rows][train], labels[train], patients[train])
            for own, folds, train in zip(logits, inner, training, strict=True)
        ]
    )
    tested_in = evaluator.folds + FOLDS * np.arange(REPEATS)[:, None]
    held_out = logits[tested_in, FOLDS, rows]
    *saved, intercept = slopes[-1, FOLDS]
    gap, half, cut = np.array([saved @ design.shift, -intercept, thresholds[-1] - intercept]) / np.linalg.norm(saved)
    return Model(
        logits=held_out,
        calls=held_out >= thresholds[tested_in],
        auc=ndtr(gap / np.sqrt(2)),
        accuracy=evaluator.prevalence * ndtr(gap - half) + (1 - evaluator.prevalence) * ndtr(half),
        sensitivity=ndtr(gap - cut),
        specificity=ndtr(cut),
    )


def fit(design: Design, values: np.ndarray, labels: np.ndarray, weights: np.ndarray, width: int) -> np.ndarray:
    """For each row of `weights`, a coefficient for every column, which is 0 outside its panel, and the intercept."""
    X = with_intercept(values).astype(np.float32)
    columns = np.arange(width)[None]
    if design.noise and width < values.shape[1]:
        centred = weights * (labels - (weights @ labels / weights.sum(axis=1))[:, None])
        columns = np.argsort(-np.abs(centred @ values), axis=1)[:, :width]
    columns = np.column_stack([columns, np.full(len(columns), len(X) - 1)])
    fitted = fit_logistic(X[columns], labels.astype(np.float32), weights.astype(np.float32), penalty=3, tol=0.1)
    slopes = np.zeros((len(weights), len(X)))
    np.put_along_axis(slopes, columns, fitted, axis=1)
    return slopes


def trial(design: Design, seed: int) -> tuple[FoldEvaluator, Model, Model]:
    values, evaluator = draw(design, seed)
    panel = cross_validate(design, values, evaluator, design.panel)
    return evaluator, panel, cross_validate(design, values, evaluator, values.shape[1])


def errors(evaluator: FoldEvaluator, panel: Model, full: Model, repeats: int) -> np.ndarray:
    """(measures, 3): each estimate and its bounds, less the truth."""
    ill = evaluator.labels == 1
    logits, calls = panel.logits[:repeats], panel.calls[:repeats]
    scored: list[tuple[Estimate, float]] = [
        (evaluator.auc(logits), panel.auc),
        (evaluator.share((logits >= 0) == ill), panel.accuracy),
        (evaluator.share(calls, ill, allowance=AIMED), panel.sensitivity),
        (evaluator.share(~calls, ~ill, allowance=AT_CUT_OFF), panel.specificity),
        (evaluator.auc_difference(logits, full.logits), panel.auc - full.auc),
        (evaluator.difference(calls, full.calls, ill, allowance=AIMED), panel.sensitivity - full.sensitivity),
        (evaluator.difference(~calls, ~full.calls, ~ill, allowance=AT_CUT_OFF), panel.specificity - full.specificity),
    ]
    return np.array([[each.value - truth, each.low - truth, each.high - truth] for each, truth in scored])


def main(trials: int = 1000) -> None:
    header = ("Design", "Repeats", *MEASURES, "False claims", "Width")
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for design in DESIGNS:
        results = [trial(design, seed) for seed in range(trials)]
        for repeats in (REPEATS, 1):
            error, low, high = np.array([errors(*result, repeats) for result in results]).T
            covered = ((low <= 0) & (high >= 0)).mean(axis=1)
            false_claims = (low[MEASURES.index("Δ AUC")] > 0).mean()  # Were the margin just at the true loss
            needed = 2 * np.quantile(np.abs(error), 0.95, axis=1)
            width = np.mean((high - low).mean(axis=1) / needed)
            cells = " | ".join(f"{share:.1%}" for share in (*covered, false_claims))
            print(f"| {design.name} | {repeats} | {cells} | {width:.2f} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
