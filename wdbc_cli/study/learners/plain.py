"""Plain ridge logistic regression on the columns as they stand, with its penalty chosen by the inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wdbc_cli.study.learners.encoding import encoder_for
from wdbc_cli.study.learners.learner import Fitted, Job
from wdbc_cli.study.learners.network import logistic_predictor
from wdbc_cli.study.logistic import fit_logistic, tuned_logistic, with_intercept
from wdbc_cli.tables.dataset import Dataset


@dataclass(frozen=True)
class LogisticLearner:
    def fit(self, data: Dataset, jobs: Sequence[Job]) -> list[Fitted]:
        return [fit_plain(data, job) for job in jobs]


def fit_plain(data: Dataset, job: Job) -> Fitted:
    split = job.split
    values = data.values[split.train]
    labels = data.labels[split.train]
    weights = data.weights[split.train]
    encoder = encoder_for(data, split.train, job.columns)
    x = encoder(values)
    axes = None
    if x.shape[1] > len(x):  # Ridge coefficients lie in the span of the rows, so a wide table can be turned into it
        axes, turned = np.linalg.qr(x.T)
        x = turned.T
    X = with_intercept(x)[None]
    by_fold = inputs_by_fold(data, job) if job.inner_columns else X
    penalty, inner = tuned_logistic(by_fold, labels, weights, split.in_training())
    beta = fit_logistic(X, labels, weights[None], penalty)[0]
    if axes is not None:
        beta = np.append(axes @ beta[:-1], beta[-1])
    predictor = logistic_predictor(encoder, beta)
    return Fitted(predictor, inner, predictor(data.values[split.test]))


def inputs_by_fold(data: Dataset, job: Job) -> np.ndarray:
    """Each inner fold's own columns, with the other folds' set to zero."""
    encoder = encoder_for(data, job.split.train, sorted(set().union(*job.inner_columns)))
    x = encoder(data.values[job.split.train])
    return np.array([with_intercept(x * np.isin(encoder.sources, own)) for own in job.inner_columns])
