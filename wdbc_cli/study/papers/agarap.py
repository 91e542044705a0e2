"""Agarap's models, and three baselines. Each is a `Learner`, and `MODELS` is their table.

Each gives a score that calls the disease from 0 upward. None chooses anything, so none has inner scores.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any, Protocol

import numpy as np

from wdbc_cli import workers
from wdbc_cli.errors import InputError
from wdbc_cli.nn.dense import Dense, perceptron
from wdbc_cli.nn.dropout import Dropout
from wdbc_cli.nn.fit import Fit, History, Recipe
from wdbc_cli.nn.gru import GRU
from wdbc_cli.nn.losses import CrossEntropy, Hinge, Loss, SquaredError
from wdbc_cli.nn.network import Ensemble, Layers
from wdbc_cli.nn.optimizers import SGD, Adam, Optimizer
from wdbc_cli.params import BenchmarkParams, GruParams, MlpParams, StepParams, SvmParams
from wdbc_cli.study.learners.encoding import Encoder, encoder_for
from wdbc_cli.study.learners.learner import Fitted, Job
from wdbc_cli.study.papers.expansion import Expansion
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.shortcuts import Shortcuts
from wdbc_cli.tables.dataset import Dataset, patient_weights

Score = Callable[[np.ndarray], np.ndarray]  # From encoded rows


@dataclass(frozen=True, eq=False)
class ExpandedJob(Job):
    """The model also reads the costly columns as this expansion predicts them."""

    expansion: Expansion = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class Classifier:
    encoder: Encoder
    expander: Ensemble | None
    score: Score
    is_linear: bool = False

    @property
    def columns(self) -> np.ndarray:
        return self.encoder.columns

    def __call__(self, values: np.ndarray) -> np.ndarray:
        x = self.encoder(values)
        parts = [x] if self.expander is None else [x, self.expander(x)]
        return self.score(np.hstack(parts, dtype=np.float32))  # Rounded as in training, since trees split on ties

    def far_outside(self, values: np.ndarray) -> np.ndarray:
        return self.encoder.far_columns(values)


@dataclass(frozen=True)
class Effort:
    seconds: float
    epochs: int
    data_points: int  # Training rows presented, over all steps
    history: History | None = None


@dataclass(frozen=True, eq=False)
class Timed(Fitted):
    effort: Effort


@dataclass(frozen=True, eq=False)
class Inputs:
    """Every row of the table, encoded as a job's training rows taught."""

    job: Job
    encoder: Encoder
    expander: Ensemble | None
    table: np.ndarray

    @classmethod
    def of(cls, data: Dataset, job: Job) -> "Inputs":
        if isinstance(job, ExpandedJob):
            return cls(job, job.expansion.encoders.cheap, job.expansion.network, job.expansion.table(data))
        encoder = encoder_for(data, job.split.train, job.columns)
        return cls(job, encoder, None, encoder(data.values).astype(np.float32))

    def scored_by(self, score: Score, effort: Effort) -> Timed:
        split = self.job.split
        classifier = Classifier(self.encoder, self.expander, score)
        return Timed(classifier, np.full(len(split.train), np.nan), score(self.table[split.test]), effort)


def decision(outputs: np.ndarray) -> np.ndarray:
    """From (..., outputs, rows): the disease's output less the other's, or a lone output less a half."""
    return outputs[..., 1:, :] - outputs[..., :1, :] if outputs.shape[-2] == 2 else outputs - 0.5


def is_right(z: np.ndarray, t: np.ndarray) -> np.ndarray:
    return (decision(z) >= 0) == (decision(t) >= 0)


def network_score(network: Ensemble, x: np.ndarray) -> np.ndarray:
    return decision(network(x).T)[0]


@dataclass(frozen=True)
class Network:
    layers: Layers
    loss: Loss
    optimizer: Optimizer

    def targets(self, labels: np.ndarray) -> np.ndarray:
        if isinstance(self.loss, SquaredError):
            return labels[:, None].astype(np.float32)
        one_hot = np.eye(2, dtype=np.float32)[labels]
        return 2 * one_hot - 1 if isinstance(self.loss, Hinge) else one_hot


def linear_regression(params: StepParams, features: int) -> Network:
    return Network((Dense(1, init="zero"),), SquaredError(), SGD())


def softmax(params: StepParams, features: int) -> Network:
    return Network((Dense(2, init="zero"),), CrossEntropy(), SGD())


def mlp(params: MlpParams, features: int) -> Network:
    return Network(perceptron(tuple(params.hidden), 2, "relu", init="he"), CrossEntropy(), SGD())


def svm(params: SvmParams, features: int, below: Layers = ()) -> Network:
    """The published loss is mean(W²) + C × mean(hinge) over two outputs. This is that, divided by C."""
    output = Dense(2, l2=1 / (params.c * 2 * features), init="glorot" if below else "zero")
    return Network((*below, output), Hinge(squared=params.norm == "l2"), Adam())


def gru_svm(params: GruParams, features: int = 0) -> Network:
    """It reads any number of features, one a step."""
    layers = (GRU(params.cells), Dropout(params.dropout))
    return svm(params, params.cells, layers if params.dropout_on == "state" else layers[::-1])


@dataclass(frozen=True)
class NetworkLearner:
    name: str
    network: Callable[[Any, int], Network]  # From `params` and the number of features
    params: StepParams
    batches: Recipe  # Its epochs and batches, as the shortcuts for a large table leave them
    seed: int

    def fit(self, data: Dataset, jobs: Sequence[Job]) -> list[Timed]:
        inputs = [Inputs.of(data, job) for job in jobs]
        fits = [self.fit_for(data, each) for each in inputs]
        results = []
        for each, fit, trained in zip(inputs, fits, workers.train_all(self.name, fits), strict=True):
            if trained.diverged:
                remedy = f"Lower benchmark.{self.name}.rate, or leave it out with --models."
                raise InputError(f"{self.name} diverged. {remedy}")
            points = trained.steps * min(fit.batch_rows, len(fit.rows))
            effort = Effort(trained.seconds, self.params.epochs, points, trained.history)
            results.append(each.scored_by(partial(network_score, trained.network), effort))
        return results

    def fit_for(self, data: Dataset, inputs: Inputs) -> Fit:
        split = inputs.job.split
        network = self.network(self.params, inputs.table.shape[1])
        return Fit(
            layers=network.layers,
            recipe=replace(self.batches, loss=network.loss, optimizer=network.optimizer),
            inputs=inputs.table,
            targets=network.targets(data.labels),
            rows=split.train,
            seed=seed_of(self.seed, self.name, split.name),
            rate=self.params.rate,
            row_weights=data.weights,
        )


class Estimator(Protocol):
    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None) -> Any: ...

    def decision_function(self, x: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class LibraryLearner:
    estimator: Callable[[], Estimator]

    def fit(self, data: Dataset, jobs: Sequence[Job]) -> list[Timed]:
        return [self.fit_one(data, Inputs.of(data, job)) for job in jobs]

    def fit_one(self, data: Dataset, inputs: Inputs) -> Timed:
        rows = inputs.job.split.train
        weights = patient_weights(data.patients[rows])
        estimator = self.estimator()
        began = perf_counter()
        estimator.fit(inputs.table[rows].astype(float), data.labels[rows], None if weights.min() == 1 else weights)
        return inputs.scored_by(estimator.decision_function, Effort(perf_counter() - began, 1, len(rows)))


# scikit-learn is imported where it is used, so that a process that only trains networks never pays for it.


class NearestNeighbour:
    """The nearer class is the nearest neighbour's, and how much nearer it is ranks the patients."""

    def __init__(self, norm: int) -> None:
        from sklearn.neighbors import NearestNeighbors

        self.searches = [NearestNeighbors(n_neighbors=1, p=norm) for _ in range(2)]

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None) -> None:
        """One neighbour is as near whatever its weight."""
        for label, search in enumerate(self.searches):
            search.fit(x[y == label])

    def decision_function(self, x: np.ndarray) -> np.ndarray:
        healthy, ill = (search.kneighbors(x.astype(float))[0][:, 0] for search in self.searches)
        return (healthy - ill) / np.maximum(healthy + ill, 1e-12)


def logistic() -> Estimator:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000)


def gradient_boosting(seed: int) -> Estimator:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(random_state=seed % 2**32)


def rbf_svm(sigma: float | None) -> Estimator:
    from sklearn.svm import SVC

    return SVC(gamma="scale" if sigma is None else 1 / (2 * sigma**2))


@dataclass(frozen=True)
class Setting:
    params: BenchmarkParams
    shortcuts: Shortcuts
    seed: int

    def network(self, name: str, network: Callable[[Any, int], Network]) -> NetworkLearner:
        params: StepParams = getattr(self.params, name)
        every = max(1, params.epochs // 100)
        recipe = Recipe(params.epochs, batch_size=params.batch_size, record_every=every, metric=is_right)
        return NetworkLearner(name, network, params, self.shortcuts.recipe(recipe), self.seed)


MODELS: dict[str, Callable[[Setting], NetworkLearner | LibraryLearner]] = {
    "gru_svm": lambda setting: setting.network("gru_svm", gru_svm),
    "linear_regression": lambda setting: setting.network("linear_regression", linear_regression),
    "mlp": lambda setting: setting.network("mlp", mlp),
    "nn_l1": lambda setting: LibraryLearner(partial(NearestNeighbour, 1)),
    "nn_l2": lambda setting: LibraryLearner(partial(NearestNeighbour, 2)),
    "softmax": lambda setting: setting.network("softmax", softmax),
    "svm": lambda setting: setting.network("svm", svm),
    "logistic": lambda setting: LibraryLearner(logistic),
    "gradient_boosting": lambda setting: LibraryLearner(partial(gradient_boosting, setting.seed)),
    "rbf_svm": lambda setting: LibraryLearner(partial(rbf_svm, setting.params.rbf_sigma)),
}
SLOW = ("gru_svm", "mlp")
QUADRATIC = ("nn_l1", "nn_l2", "rbf_svm")  # Their work grows with the square of the rows
