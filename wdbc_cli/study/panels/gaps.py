"""Whether the pattern of missing cells alone predicts the outcome, as when tests are ordered on suspicion."""

from dataclasses import replace

import numpy as np

from wdbc_cli.study.evaluation.folds import outer_splits
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.papers.routes import fit_logistic_route
from wdbc_cli.tables.dataset import Column, Dataset


def auc_of_gaps(data: Dataset, folds: np.ndarray, seed: int) -> Estimate | None:
    """The cross-validated AUC of a logistic model that sees only which cells are missing; None if none is."""
    gaps = np.isnan(data.values)
    patterns = np.unique(gaps[:, gaps.any(axis=0)], axis=1)
    if not patterns.size:
        return None
    blanks = replace(data, values=patterns.astype(float), columns=(Column("gap"),) * patterns.shape[1])
    splits, evaluator = outer_splits(data, folds, 5, seed), FoldEvaluator(data.labels, data.patients, folds)
    return evaluator.auc(
        evaluator.gather(splits, [fit_logistic_route(blanks, split, blanks.every).test for split in splits])
    )
