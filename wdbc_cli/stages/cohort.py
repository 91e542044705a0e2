"""Scoring an outside cohort: how a saved model's calls compare with the labels that came with the file."""

from typing import Any

import numpy as np
import pandas as pd

from wdbc_cli.model import NEGATIVE, POSITIVE, REFER
from wdbc_cli.stages.scoring import both_scores
from wdbc_cli.study.evaluation.scores import Evaluator
from wdbc_cli.study.serial import plain
from wdbc_cli.tables.dataset import Cohort


def cohort_metrics(cohort: Cohort, predictions: pd.DataFrame) -> dict[str, Any] | None:
    """Of the rows that have both a label and a final call; None if there are none."""
    if cohort.labels is None or cohort.patients is None:
        return None
    labelled = ~np.isnan(cohort.labels)
    rows = labelled & predictions.call.isin([NEGATIVE, POSITIVE]).to_numpy()
    if not rows.any():
        return None
    evaluator = Evaluator(cohort.labels[rows].astype(int), np.unique(cohort.patients[rows], return_inverse=True)[1])
    risks, calls = predictions.probability.to_numpy()[None, rows], (predictions.call == POSITIVE).to_numpy()[None, rows]
    return plain(
        {
            "patients": evaluator.class_sizes.sum().round(),
            "majority_share": evaluator.class_sizes.max() / evaluator.class_sizes.sum(),
            "referred_rows": (labelled & (predictions.call == REFER)).sum(),
            "scores": both_scores(evaluator, risks - 0.5, calls),
            "confusion": evaluator.calls(calls).counts,
        }
    )
