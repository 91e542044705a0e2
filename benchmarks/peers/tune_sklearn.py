"""GridSearchCV or HalvingGridSearchCV over MLPRegressor: tune_sklearn.py DATA float64|float32 [halving]."""

import os
import sys

import numpy as np
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from sklearn.neural_network import MLPRegressor
from work import CORES, EPOCHS, PENALTIES, RATE, SHAPES, load, report

os.environ["PYTHONWARNINGS"] = "ignore"  # Each fit warns that it used all its epochs
data = load()
folds, rows, outputs = data["y"].shape
x, y = (data[name].reshape(folds * rows, -1).astype(sys.argv[2]) for name in "xy")
cv = [
    (np.flatnonzero(train) + rows * fold, np.flatnonzero(~train) + rows * fold)
    for fold, train in enumerate(data["train"])
]
batch = max(len(train) for train, _ in cv)
network = MLPRegressor(
    batch_size=batch, learning_rate_init=RATE, max_iter=EPOCHS, n_iter_no_change=EPOCHS, shuffle=False, random_state=0
)
grid = {"hidden_layer_sizes": SHAPES, "alpha": [l2 * batch * outputs for l2 in PENALTIES]}
common = {"cv": cv, "scoring": "neg_mean_squared_error", "n_jobs": CORES, "refit": False}
if "halving" in sys.argv:
    rounds = {"resource": "max_iter", "min_resources": EPOCHS // 9, "max_resources": EPOCHS}
    report([-HalvingGridSearchCV(network, grid, **rounds, **common).fit(x, y).best_score_])
else:
    report(-GridSearchCV(network, grid, **common).fit(x, y).cv_results_["mean_test_score"])
