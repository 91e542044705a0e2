"""Plain logistic regression as a formula that a paper can print."""

import numpy as np

from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.learners.encoding import feature_names
from wdbc_cli.study.learners.learner import Predictor
from wdbc_cli.study.learners.network import NetworkPredictor
from wdbc_cli.study.panels.results import Formula, Term
from wdbc_cli.tables.dataset import Dataset


def formula_of(name: str, data: Dataset, predictor: Predictor, auc: Estimate) -> Formula:
    """`predictor` comes from the logistic learner, and `auc` is that model's own."""
    assert isinstance(predictor, NetworkPredictor)
    slopes, intercept = predictor.coefficients()
    encoder = predictor.encoder
    names = feature_names([data.columns[column] for column in encoder.columns])
    per_sd = np.exp(slopes * np.where(np.isfinite(encoder.sd), encoder.sd, 0))
    terms = tuple(map(Term, names, slopes.tolist(), per_sd.tolist(), encoder.fill.tolist()))
    return Formula(name, intercept, terms, auc)
