"""Plain logistic regression as a formula that a paper can print."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from wdbc_cli import workers
from wdbc_cli.study.evaluation.folds import Nested, Split
from wdbc_cli.study.evaluation.intervals import Estimate
from wdbc_cli.study.evaluation.scores import FoldEvaluator
from wdbc_cli.study.learners.encoding import feature_names
from wdbc_cli.study.learners.learner import Job, Predictor
from wdbc_cli.study.learners.network import NetworkPredictor
from wdbc_cli.study.learners.plain import LogisticLearner
from wdbc_cli.study.panels.costs import Panel, columns_of, names_of
from wdbc_cli.study.panels.results import Formula, Term
from wdbc_cli.tables.dataset import Dataset

MOST_COLUMNS = 5000  # A wider panel gets no formula


def formula_of(name: str, data: Dataset, predictor: Predictor, auc: Estimate) -> Formula:
    """`predictor` comes from the logistic learner, and `auc` is that model's own."""
    assert isinstance(predictor, NetworkPredictor)
    slopes, intercept = predictor.coefficients()
    encoder = predictor.encoder
    names = feature_names([data.columns[column] for column in encoder.columns])
    per_sd = np.exp(slopes * np.where(np.isfinite(encoder.sd), encoder.sd, 0))
    terms = tuple(map(Term, names, slopes.tolist(), per_sd.tolist(), encoder.fill.tolist()))
    return Formula(name, intercept, terms, auc)


def formulas_of(
    data: Dataset, evaluator: FoldEvaluator, splits: Nested[Split], panels: Sequence[Nested[Panel]]
) -> tuple[Formula, ...]:
    """One for each distinct panel. Its AUC is from the first repeat of the folds, each with its own choice of panel."""
    distinct = {each.final: each for each in reversed(panels) if len(columns_of(data, each.final)) <= MOST_COLUMNS}
    chosen = list(reversed(distinct.values()))
    scored = splits.outer[: evaluator.fold_count]
    jobs = [[Job(split, columns_of(data, each.outer[i])) for each in chosen] for i, split in enumerate(scored)]
    jobs.append([Job(splits.final, columns_of(data, each.final)) for each in chosen])
    fitted = Nested.of(workers.run("formulas", [partial(LogisticLearner().fit, data, own) for own in jobs]))
    formulas = []
    for index, each in enumerate(chosen):
        auc = evaluator.auc(evaluator.gather(scored, [own[index].test for own in fitted.outer]))
        formulas.append(formula_of(" + ".join(names_of(data, each.final)), data, fitted.final[index].predictor, auc))
    return tuple(formulas)
