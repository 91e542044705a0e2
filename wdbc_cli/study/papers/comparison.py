"""Paired differences between two methods' scores, each of which calls the disease from 0 upward."""

from dataclasses import dataclass

import numpy as np

from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.scores import FoldEvaluator


@dataclass(frozen=True)
class Difference:
    auc: Estimate
    accuracy: Estimate


def difference_from(evaluator: FoldEvaluator, scores: np.ndarray, reference: np.ndarray) -> Difference:
    """On the repeats that the two have in common."""
    accuracy = evaluator.difference((scores >= 0) == evaluator.labels, (reference >= 0) == evaluator.labels)
    return Difference(evaluator.auc_difference(scores, reference), accuracy)
