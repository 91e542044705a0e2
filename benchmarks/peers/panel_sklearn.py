"""The nested search over panels of up to three of WDBC's measurements, in scikit-learn: panel_sklearn.py DATA."""

import json
import warnings
from itertools import combinations

import numpy as np
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler
from work import CORES, load


def search(x: np.ndarray, y: np.ndarray, test: np.ndarray) -> list[float]:
    """The test AUC of the best panel within each size."""
    warnings.simplefilter("ignore", FutureWarning)
    x, losses, aucs = StandardScaler().fit(x[~test]).transform(x), {}, []
    inner = {"cv": StratifiedKFold(5, shuffle=True, random_state=0), "scoring": "neg_log_loss"}
    for size in (1, 2, 3):
        for panel in combinations(range(10), size):
            columns = tuple(index + 10 * statistic for index in panel for statistic in range(3))
            model = LogisticRegression(C=0.1, solver="newton-cholesky")
            losses[columns] = -cross_val_score(model, x[~test][:, columns], y[~test], **inner).mean()
        best = x[:, min(losses, key=losses.get)]
        model = LogisticRegressionCV(Cs=np.logspace(-3, 3, 13), solver="newton-cholesky", **inner).fit(
            best[~test], y[~test]
        )
        aucs.append(roc_auc_score(y[test], model.decision_function(best[test])) if test.any() else np.nan)
    return aucs


data = load()
tests = [row == fold for row in data["folds"] for fold in range(row.max() + 1)] + [np.zeros(len(data["labels"]), bool)]
aucs = Parallel(CORES)(delayed(search)(data["values"], data["labels"], test) for test in tests)
print(json.dumps({"aucs": np.nanmean(aucs, axis=0).tolist()}))
