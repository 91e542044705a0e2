"""Networks as predictors. Logistic regression is the network with no hidden layer."""

from dataclasses import dataclass

import numpy as np

from wdbc_cli.nn.dense import Dense
from wdbc_cli.nn.network import Ensemble, matrices
from wdbc_cli.study.learners.encoding import Encoder


@dataclass(frozen=True, eq=False)
class NetworkPredictor:
    encoder: Encoder
    head: Ensemble  # One output: the log odds
    expander: Ensemble | None = None  # Its outputs join the encoded columns before the head

    def __call__(self, values: np.ndarray) -> np.ndarray:
        x = self.encoder(values)
        return self.head(x if self.expander is None else np.hstack([x, self.expander(x)]))[:, 0]

    @property
    def columns(self) -> np.ndarray:
        return self.encoder.columns

    def far_outside(self, values: np.ndarray) -> np.ndarray:
        return self.encoder.far_columns(values)

    @property
    def is_linear(self) -> bool:
        return self.expander is None and len(self.head.layers) == 1

    def coefficients(self) -> tuple[np.ndarray, float]:
        """Of a logistic model, in the features' own units, and its intercept."""
        slopes = self.head.weights[0, :-1] / self.encoder.sd
        return slopes, float(self.head.weights[0, -1] - slopes @ self.encoder.mean)


def logistic_predictor(encoder: Encoder, beta: np.ndarray) -> NetworkPredictor:
    return NetworkPredictor(encoder, Ensemble((Dense(1),), beta[None]))


def with_one_output(network: Ensemble, inputs: int, mix: np.ndarray) -> Ensemble:
    """The network whose one output is `mix` · outputs. For a two-unit softmax layer, (−1, 1) gives the log odds."""
    last = matrices(network.layers, inputs, network.weights)[-1]
    return Ensemble((*network.layers[:-1], Dense(1)), np.hstack([network.weights[:, : -last[0].size], mix @ last]))
