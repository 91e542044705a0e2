"""Whether the 95% intervals cover the truth 95% of the time: python benchmarks/intervals.py [TRIALS]

Each trial draws 569 patients from two Gaussian classes and cross-validates logistic regression as `classify` does.
The truth is the method's mean score on new patients after learning from four fifths of such a table. For a linear
score it is known in closed form, and is averaged over every fit of every trial.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from wdbc_cli import workers
from wdbc_cli.params import DataParams
from wdbc_cli.study.evaluation.folds import assign_folds, outer_splits
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.papers.routes import fit_logistic_route
from wdbc_cli.tables.dataset import Dataset
from wdbc_cli.tables.load import load_dataset

FEATURES, CHEAP = 6, 4
MEASURES = ("AUC", "Accuracy", "Sensitivity", "Specificity", "Difference in AUC")


def trial(wdbc: Dataset, best_auc: float, seed: int) -> tuple[list, np.ndarray]:
    """The intervals, and the true scores of the fits."""
    shift = np.full(FEATURES, ndtri(best_auc) * np.sqrt(2 / FEATURES))
    values = np.random.default_rng(seed).normal(size=(len(wdbc.labels), FEATURES)) + wdbc.labels[:, None] * shift
    data, prevalence = replace(wdbc, values=values, columns=wdbc.columns[:FEATURES]), wdbc.labels.mean()
    folds = assign_folds(data, 5, 5, seed)
    evaluator, splits = FoldEvaluator(data.labels, data.patients, folds), outer_splits(data, folds, 5, seed)
    logits, truths = [], []
    for width in (FEATURES, CHEAP):
        route = [fit_logistic_route(data, split, range(width)) for split in splits]
        logits.append(evaluator.gather(splits, [each.test for each in route]))
        slopes, intercepts = map(np.array, zip(*(each.scorer.coefficients() for each in route), strict=True))
        gap, cut = np.array([slopes @ shift[:width], intercepts]) / np.linalg.norm(slopes, axis=1)
        sensitivity, specificity = ndtr(gap + cut), ndtr(-cut)
        accuracy = prevalence * sensitivity + (1 - prevalence) * specificity
        truths.append(np.mean([ndtr(gap / np.sqrt(2)), accuracy, sensitivity, specificity], axis=1))
    calls = evaluator.calls(logits[0] >= 0)
    intervals = [
        evaluator.auc(logits[0]),
        calls.accuracy,
        calls.sensitivity,
        calls.specificity,
        evaluator.auc_difference(*logits),
    ]
    return intervals, np.append(truths[0], truths[0][0] - truths[1][0])


def main(trials: int = 500) -> None:
    wdbc = load_dataset(DataParams())
    print(f"| Cases | True AUC | {' | '.join(MEASURES)} |\n|{'---|' * (len(MEASURES) + 2)}")
    for cases, best_auc in ((212, 0.81), (212, 0.99), (15, 0.99)):
        wdbc = replace(wdbc, labels=(np.arange(len(wdbc.labels)) < cases).astype(int))
        intervals, truths = zip(
            *workers.run("", [partial(trial, wdbc, best_auc, s) for s in range(trials)]), strict=True
        )
        truth = np.mean(truths, axis=0)
        covered = np.mean(
            [[e.low <= t <= e.high for e, t in zip(row, truth, strict=True)] for row in intervals], axis=0
        )
        print(f"| {cases} | {truth[0]:.3f} | {' | '.join(f'{share:.1%}' for share in covered)} |", flush=True)


if __name__ == "__main__":
    with workers.using():
        main(*map(int, sys.argv[1:]))
