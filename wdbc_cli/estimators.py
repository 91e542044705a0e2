"""scikit-learn estimators over the engine. They hold no mathematics of their own.

Like scikit-learn's own networks, the classifiers and the regressor expect scaled inputs: put a `StandardScaler`
before them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from wdbc_cli import workers
from wdbc_cli.nn.activations import ACTIVATIONS, softmax
from wdbc_cli.nn.dense import perceptron
from wdbc_cli.nn.fit import Fit, Recipe
from wdbc_cli.nn.layer import INITIALISATIONS
from wdbc_cli.nn.losses import CrossEntropy, Loss, SquaredError
from wdbc_cli.nn.network import Layers
from wdbc_cli.nn.optimizers import SCHEDULES, optimizer_named
from wdbc_cli.params import GruParams
from wdbc_cli.study.evaluation.folds import Split, deal
from wdbc_cli.study.papers import agarap
from wdbc_cli.study.papers.expansion import DivergedError, Expander, expand
from wdbc_cli.study.papers.trials import Design
from wdbc_cli.tables.dataset import Column, Dataset, Layout, Reading

HOLDOUT_FOLDS = 10  # Early stopping watches one row in this many


def _whole(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) >= 1


_COUNT = ("a whole number, 1 or more", _whole)
_OPTIONAL_COUNT = ("None or a whole number, 1 or more", lambda value: value is None or _whole(value))
_POSITIVE = ("above 0", lambda value: isinstance(value, Real) and float(value) > 0)
_PENALTY = ("0 or more", lambda value: isinstance(value, Real) and float(value) >= 0)
_SHARE = ("from 0 up to 1", lambda value: isinstance(value, Real) and 0 <= float(value) < 1)
_CHOICES = {
    "activation": list(ACTIVATIONS),
    "init": list(INITIALISATIONS),
    "schedule": list(SCHEDULES),
    "optimizer": ["adam", "sgd"],
}
_RULES = {
    **{name: (f"one of {names}", names.__contains__) for name, names in _CHOICES.items()},
    **dict.fromkeys(("epochs", "cells", "seeds"), _COUNT),
    **dict.fromkeys(("batch_size", "patience"), _OPTIONAL_COUNT),
    **dict.fromkeys(("learning_rate", "C"), _POSITIVE),
    **dict.fromkeys(("l1", "l2"), _PENALTY),
    **dict.fromkeys(("momentum", "dropout"), _SHARE),
    "folds": ("a whole number, 2 or more", lambda value: _whole(value) and value >= 2),
    "hidden": ("a sequence of widths, such as (32, 32)", lambda value: np.ndim(value) == 1 and all(map(_whole, value))),
}
# The dataclass writes each `__init__`, from which scikit-learn reads the parameters.
_estimator = dataclass(eq=False, repr=False)


class _Estimator(BaseEstimator):
    random_state: Any

    def _begin(self) -> int:
        """Check the parameters, and draw the seed."""
        for name, value in self.get_params().items():
            if name in _RULES and not _RULES[name][1](value):
                raise ValueError(f"{name} must be {_RULES[name][0]}, not {value!r}.")
        return int(check_random_state(self.random_state).randint(2**31))


class _Network(_Estimator):
    learning_rate: float

    def _train(self, layers: Layers, recipe: Recipe, X: np.ndarray, targets: np.ndarray, seed: int) -> Self:
        rows = np.arange(len(X))
        held = deal(rows, HOLDOUT_FOLDS, (seed,)) == 0 if recipe.patience else np.zeros(len(X), bool)
        holdout = rows[held] if held.any() else None
        fit = Fit(layers, recipe, X, targets, rows[~held], (seed,), self.learning_rate, holdout=holdout)
        (trained,) = workers.train_all("network", [fit])
        if trained.diverged:
            raise ValueError(f"Training diverged at learning_rate={self.learning_rate}. Lower it, or scale the inputs.")
        self.network_ = trained.network
        self.loss_curve_ = trained.history.loss
        return self

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.network_(validate_data(self, X, reset=False))


class _Classifier(ClassifierMixin, _Network):
    def _labels(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds one class only; a classifier needs two or more.")
        return X, labels

    def decision_function(self, X: Any) -> np.ndarray:
        outputs = self._outputs(X)
        return outputs[:, 1] - outputs[:, 0] if outputs.shape[1] == 2 else outputs

    def predict(self, X: Any) -> np.ndarray:
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]


@_estimator
class _FeedForward(_Network):
    hidden: Sequence[int] = (32,)
    activation: str = "leaky_relu"
    l1: float = 0.0
    l2: float = 1e-3
    learning_rate: float = 0.01
    epochs: int = 300
    batch_size: int | None = None
    optimizer: str = "adam"
    momentum: float = 0.0
    schedule: str = "cosine"
    init: str = "glorot"
    patience: int | None = None
    random_state: Any = None

    def _fit(self, X: np.ndarray, targets: np.ndarray, loss: Loss, seed: int) -> Self:
        layers = perceptron(tuple(self.hidden), targets.shape[1], self.activation, self.l1, self.l2, self.init)
        recipe = Recipe(self.epochs, loss, optimizer_named(self.optimizer, self.momentum), self.batch_size)
        recipe = replace(recipe, schedule=self.schedule, patience=self.patience, record_every=1)
        return self._train(layers, recipe, X, targets, seed)


class FeedForwardClassifier(_Classifier, _FeedForward):
    """A network under a softmax. The loss is the mean cross-entropy + l1 Σ|w| + l2 Σw².

    `hidden=()` is softmax regression. With `patience`, a tenth of the rows is held out, and training stops after that
    many epochs without a lower loss on them.
    """

    def fit(self, X: Any, y: Any) -> Self:
        seed = self._begin()
        X, labels = self._labels(X, y)
        return self._fit(X, np.eye(len(self.classes_))[labels], CrossEntropy(), seed)

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self._outputs(X).T).T


class FeedForwardRegressor(RegressorMixin, _FeedForward):
    """A network for one target or many, which it standardises itself. The loss is their MSE + l1 Σ|w| + l2 Σw²."""

    def fit(self, X: Any, y: Any) -> Self:
        seed = self._begin()
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True)
        self.mean_ = y.mean(axis=0)
        self.scale_ = np.where(y.std(axis=0) > 0, y.std(axis=0), 1)
        return self._fit(X, ((y - self.mean_) / self.scale_).reshape(len(y), -1), SquaredError(), seed)

    def predict(self, X: Any) -> np.ndarray:
        return self._outputs(X).reshape(-1, *np.shape(self.mean_)) * self.scale_ + self.mean_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@_estimator
class GRUSVMClassifier(_Classifier):
    """Agarap's GRU-SVM for two classes. It reads each row as a sequence of one value a step."""

    cells: int = 128
    dropout: float = 0.5
    C: float = 5.0
    learning_rate: float = 1e-3
    epochs: int = 100
    batch_size: int | None = 128
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        seed = self._begin()
        X, labels = self._labels(X, y)
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported. y holds {len(self.classes_)} classes.")
        network = agarap.gru_svm(GruParams(cells=self.cells, dropout=self.dropout, c=self.C))
        recipe = Recipe(self.epochs, network.loss, network.optimizer, self.batch_size, record_every=1)
        return self._train(network.layers, recipe, X, network.targets(labels), seed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@_estimator
class FeatureExpander(OneToOneFeatureMixin, TransformerMixin, _Estimator):
    """Replaces the costly columns of X by their prediction from the `cheap` ones, given by name, by position or as a
    mask. By default, all but the last are cheap.

    `fit_transform` cross-fits, so that the next step learns from predictions as rough as those that it will be given.
    `transform` reads only the cheap columns, and takes a table of those alone too. Cells may be NaN.
    """

    cheap: Sequence[int | str | bool] | None = None
    hidden: Sequence[int] = (32,)
    l2: float = 3e-3
    learning_rate: float = 0.01
    epochs: int = 300
    whiten: bool = True
    folds: int = 5
    seeds: int = 1
    random_state: Any = None
    _checks: ClassVar[dict[str, Any]] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        self.fit_transform(X, groups=groups)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> np.ndarray:
        """Rows with equal `groups` share a fold, and count as one."""
        seed = self._begin()
        X = validate_data(self, X, ensure_min_samples=self.folds, ensure_min_features=2, **self._checks)
        self.cheap_ = self._positions()
        data = self._dataset(X, groups)
        rows = np.arange(len(X))
        split = Split("all", rows, rows[:0], deal(data.patients, self.folds, (seed,)))
        design = Design(tuple(self.hidden), self.l2, self.learning_rate, Recipe(self.epochs, schedule="cosine"))
        try:
            (expansion,) = expand(data, [split], Expander(design, data.costly, self.whiten, self.seeds), seed)
        except DivergedError:
            raise ValueError(f"Training diverged at learning_rate={self.learning_rate}. Lower it.") from None
        self.encoders_ = expansion.encoders
        self.network_ = expansion.network
        return self._with_predicted(X.copy(), expansion.predicted)

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        cheap = self._cheap_columns(X)
        table = np.full((len(cheap), self.n_features_in_), np.nan)
        table[:, self.cheap_] = cheap
        return self._with_predicted(table, self.network_(self.encoders_.cheap(table)))

    def _positions(self) -> np.ndarray:
        count = self.n_features_in_
        cheap = list(range(count - 1) if self.cheap is None else self.cheap)
        flags = [isinstance(column, bool | np.bool_) for column in cheap]
        if any(flags):
            if not all(flags) or len(cheap) != count:
                raise ValueError(f"cheap, as a mask, needs True or False for each of X's {count} columns, not {cheap}.")
            cheap = [index for index, wanted in enumerate(cheap) if wanted]
        known: dict[Any, int] = {index: index for index in range(count)}
        known |= {name: index for index, name in enumerate(getattr(self, "feature_names_in_", ()))}
        if unknown := [column for column in cheap if column not in known]:
            raise ValueError(f"cheap holds {unknown}, which are not columns of X.")
        positions = list(dict.fromkeys(known[column] for column in cheap))
        if not 0 < len(positions) < count:
            raise ValueError(f"cheap must hold some columns of X but not all, not {self.cheap!r}.")
        return np.array(positions)

    def _dataset(self, X: np.ndarray, groups: Any) -> Dataset:
        """With no outcome, which the expansion never reads."""
        rows = np.arange(len(X))
        check_consistent_length(X, groups)
        return Dataset(
            ids=rows.astype(str),
            labels=np.zeros(len(X), int),
            patients=rows if groups is None else np.unique(groups, return_inverse=True)[1],
            values=X,
            columns=tuple(Column(str(index)) for index in range(X.shape[1])),
            cheap=tuple(self.cheap_.tolist()),
            measurements=(),
            layout=Layout(target="", positive=(), negative=(), positive_name="", negative_name=""),
            reading=Reading("X", len(X)),
        )

    def _cheap_columns(self, X: Any) -> np.ndarray:
        named = hasattr(X, "columns") and hasattr(self, "feature_names_in_")
        if named and set(names := self.feature_names_in_[self.cheap_]) <= set(X.columns):
            return check_array(X[list(names)], **self._checks)
        if not named and (values := check_array(X, **self._checks)).shape[1] == len(self.cheap_):
            return values
        return validate_data(self, X, reset=False, **self._checks)[:, self.cheap_]

    def _with_predicted(self, table: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        costly = self.encoders_.costly
        table[:, costly.columns] = costly.in_own_units(predicted)
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
