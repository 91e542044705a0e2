"""GridSearchCV or HalvingGridSearchCV over MLPRegressor: tune_sklearn.py DATA usual|expert [halving].

The usual way leaves the defaults of float64 and shuffling, which a full batch does not need; the expert turns both off.
"""

import sys
import warnings

import numpy as np
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from sklearn.neural_network import MLPRegressor
from work import CORES, PENALTIES, RATE, SHAPES, epochs, load, report

EPOCHS = epochs()
warnings.simplefilter("ignore")  # Each fit warns that it used all its epochs
expert = sys.argv[2] == "expert"
data = load()
folds, rows, outputs = data["y"].shape
x, y = (data[name].reshape(folds * rows, -1).astype("float32" if expert else "float64") for name in "xy")
cv = [
    (np.flatnonzero(train) + rows * fold, np.flatnonzero(~train) + rows * fold)
    for fold, train in enumerate(data["train"])
]
batch = max(len(train) for train, _ in cv)
network = MLPRegressor(
    batch_size=batch,
    learning_rate_init=RATE,
    max_iter=EPOCHS,
    n_iter_no_change=EPOCHS,
    shuffle=not expert,
    random_state=0,
)
grid = {"hidden_layer_sizes": SHAPES, "alpha": [l2 * batch * outputs for l2 in PENALTIES]}
common = {"cv": cv, "scoring": "neg_mean_squared_error", "n_jobs": CORES, "refit": False}
if "halving" in sys.argv:
    rounds = {"resource": "max_iter", "min_resources": EPOCHS // 9, "max_resources": EPOCHS}
    report([-HalvingGridSearchCV(network, grid, **rounds, **common).fit(x, y).best_score_])
else:
    report(-GridSearchCV(network, grid, **common).fit(x, y).cv_results_["mean_test_score"])
