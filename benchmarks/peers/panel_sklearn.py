"""The nested search over panels of up to SIZE of WDBC's measurements, in scikit-learn: panel_sklearn.py DATA SIZE.

Columns are logged and given bends once in each split. Panels are ranked with one bend and a firm penalty on five inner
folds, by plain loops with the checks turned off, and each winner is refitted with three bends and a tuned penalty.
"""

import json
import sys
import warnings
from itertools import combinations

import numpy as np
from joblib import Parallel, delayed
from sklearn import set_config
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from work import CORES, load


def terms(z: np.ndarray, panel: tuple[int, ...], knots: tuple[int, ...]) -> np.ndarray:
    own = z[:, [index + 10 * statistic for index in panel for statistic in range(3)]]
    return np.hstack([own, *(np.abs(own - knot) / 2 for knot in knots)])


def inner_loss(x: np.ndarray, y: np.ndarray, folds: list) -> float:
    model, total = LogisticRegression(C=1 / 8, solver="newton-cholesky", tol=1e-3, warm_start=True), 0.0
    for learn, held_out in folds:
        model.fit(x[learn], y[learn])
        logits = x[held_out] @ model.coef_[0] + model.intercept_
        total += (np.logaddexp(0, logits) - y[held_out] * logits).sum()
    return total


def search(x: np.ndarray, y: np.ndarray, test: np.ndarray, largest: int) -> list[float]:
    """The test AUC of the best panel within each size."""
    warnings.simplefilter("ignore", FutureWarning)
    set_config(assume_finite=True, skip_parameter_validation=True)
    logs = np.log(x + 0.1 * np.median(x[~test], axis=0))
    z = StandardScaler().fit(logs[~test]).transform(logs).clip(-4, 4)
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(z[~test], y[~test]))
    losses, aucs = {}, []
    for size in range(1, largest + 1):
        for panel in combinations(range(10), size):
            losses[panel] = inner_loss(terms(z[~test], panel, (0,)), y[~test], folds)
        best = terms(z, min(losses, key=losses.get), (-1, 0, 1))
        model = LogisticRegressionCV(
            Cs=np.logspace(-2, 2, 5), solver="newton-cholesky", cv=folds, scoring="neg_log_loss"
        ).fit(best[~test], y[~test])
        aucs.append(roc_auc_score(y[test], model.decision_function(best[test])) if test.any() else np.nan)
    return aucs


data = load()
tests = [row == fold for row in data["folds"] for fold in range(row.max() + 1)] + [np.zeros(len(data["labels"]), bool)]
aucs = Parallel(CORES)(delayed(search)(data["values"], data["labels"], test, int(sys.argv[2])) for test in tests)
print(json.dumps({"aucs": np.nanmean(aucs, axis=0).tolist()}))
