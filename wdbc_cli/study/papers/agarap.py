"""Agarap's models, and three baselines. Each gives a score that calls the disease from 0 upward."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from wdbc_cli import workers
from wdbc_cli.errors import InputError
from wdbc_cli.nn.dense import Dense, perceptron
from wdbc_cli.nn.dropout import Dropout
from wdbc_cli.nn.fit import Fit, History, Recipe, Trained
from wdbc_cli.nn.gru import GRU
from wdbc_cli.nn.losses import CrossEntropy, Hinge, Loss, SquaredError
from wdbc_cli.nn.network import Layers
from wdbc_cli.nn.optimizers import SGD, Adam, Optimizer
from wdbc_cli.params import NETWORKS, BenchmarkParams, GruParams, StepParams, SvmParams
from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.study.shortcuts import Shortcuts

SLOW = ("gru_svm", "mlp")
QUADRATIC = ("nn_l1", "nn_l2", "rbf_svm")  # Their work grows with the square of the rows
QUADRATIC_ROWS = 3000


def decision(outputs: np.ndarray) -> np.ndarray:
    """From (..., outputs, rows): the disease's output less the other's, or a lone output less a half."""
    return outputs[..., 1:, :] - outputs[..., :1, :] if outputs.shape[-2] == 2 else outputs - 0.5


def is_right(z: np.ndarray, t: np.ndarray) -> np.ndarray:
    return (decision(z) >= 0) == (decision(t) >= 0)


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


def svm(params: SvmParams, features: int, below: Layers = ()) -> Network:
    """The published loss is mean(W²) + C × mean(hinge) over two outputs. This is that, divided by C."""
    output = Dense(2, l2=1 / (params.c * 2 * features), init="glorot" if below else "zero")
    return Network((*below, output), Hinge(squared=params.norm == "l2"), Adam())


def gru_svm(params: GruParams) -> Network:
    layers = (GRU(params.cells), Dropout(params.dropout))
    return svm(params, params.cells, layers if params.dropout_on == "state" else layers[::-1])


def network_for(model: str, params: BenchmarkParams, features: int) -> Network:
    return {
        "gru_svm": gru_svm(params.gru_svm),
        "linear_regression": Network((Dense(1, init="zero"),), SquaredError(), SGD()),
        "mlp": Network(perceptron(tuple(params.mlp.hidden), 2, "relu", init="he"), CrossEntropy(), SGD()),
        "softmax": Network((Dense(2, init="zero"),), CrossEntropy(), SGD()),
        "svm": svm(params.svm, features),
    }[model]


@dataclass(frozen=True, eq=False)
class Sitting:
    """One split, with every row's inputs encoded as its training rows taught."""

    split: Split
    inputs: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True, eq=False)
class Answer:
    """One model's work in one sitting."""

    scores: np.ndarray  # Of the test rows
    seconds: float
    epochs: int
    data_points: int  # Training rows presented, over all steps
    history: History | None = None


def fit_for(model: str, sitting: Sitting, params: BenchmarkParams, shortcuts: Shortcuts, seed: int) -> Fit:
    network = network_for(model, params, sitting.inputs.shape[1])
    settings: StepParams = getattr(params, model)
    every = max(1, settings.epochs // 100)
    recipe = Recipe(
        settings.epochs, network.loss, network.optimizer, settings.batch_size, record_every=every, metric=is_right
    )
    targets, seeds = network.targets(sitting.labels), seed_of(seed, model, sitting.split.name)
    return Fit(
        network.layers, shortcuts.recipe(recipe), sitting.inputs, targets, sitting.split.train, seeds, settings.rate
    )


def network_answer(fit: Fit, trained: Trained, inputs: np.ndarray) -> Answer:
    points = trained.steps * min(fit.batch_rows, len(fit.rows))
    return Answer(decision(trained.network(inputs).T)[0], trained.seconds, fit.recipe.epochs, points, trained.history)


def library_answer(
    model: str, x: np.ndarray, y: np.ndarray, test: np.ndarray, sigma: float | None, seed: int
) -> Answer:
    # Imported here, so that a worker that only trains networks never pays for scikit-learn.
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import NearestNeighbors
    from sklearn.svm import SVC

    began, x, test = perf_counter(), x.astype(float), test.astype(float)
    if model in ("nn_l1", "nn_l2"):
        # The nearer class is the nearest neighbour's, and how much nearer it is ranks the patients.
        searches = (NearestNeighbors(n_neighbors=1, p=int(model[-1])).fit(x[y == label]) for label in (0, 1))
        healthy, ill = (search.kneighbors(test)[0][:, 0] for search in searches)
        return Answer((healthy - ill) / np.maximum(healthy + ill, 1e-12), perf_counter() - began, 1, len(x))
    estimator: Any = {
        "logistic": LogisticRegression(max_iter=1000),
        "gradient_boosting": HistGradientBoostingClassifier(random_state=seed % 2**32),
        "rbf_svm": SVC(gamma="scale" if sigma is None else 1 / (2 * sigma**2)),
    }[model]
    return Answer(estimator.fit(x, y).decision_function(test), perf_counter() - began, 1, len(x))


def examine(
    sittings: Mapping[str, Sequence[Sitting]], params: BenchmarkParams, shortcuts: Shortcuts, seed: int
) -> dict[str, list[Answer]]:
    """Each model's answer in each of its sittings."""
    papers = [(model, each) for model in sittings for each in sittings[model]]
    fits = {(model, each): fit_for(model, each, params, shortcuts, seed) for model, each in papers if model in NETWORKS}
    trained = dict(zip(fits, workers.train_all("networks", list(fits.values())), strict=True))

    def task(model: str, sitting: Sitting) -> Callable[[], Answer]:
        split, x = sitting.split, sitting.inputs
        if model in NETWORKS:
            if trained[model, sitting].diverged:
                raise InputError(f"{model} diverged. Lower benchmark.{model}.rate, or leave it out with --models.")
            return partial(network_answer, fits[model, sitting], trained[model, sitting], x[split.test])
        if model in QUADRATIC:
            split = shortcuts.sample(
                split, sitting.labels, QUADRATIC_ROWS, "nearest neighbour and rbf_svm learn from", seed
            )
        return partial(
            library_answer, model, x[split.train], sitting.labels[split.train], x[split.test], params.rbf_sigma, seed
        )

    answers = iter(workers.run("baselines and scores", [task(*paper) for paper in papers]))
    return {model: [next(answers) for _ in sittings[model]] for model in sittings}
