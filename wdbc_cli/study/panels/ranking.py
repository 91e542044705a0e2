"""How well a panel fits some training rows: quickly estimated for thousands of panels, and worked out for the best.

The model is ridge logistic regression on each feature's straight term and first bend. A panel's loss is its log loss
with each patient left out in turn, which one Newton step from the fit to all of them gives closely.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from wdbc_cli.nn.activations import sigmoid
from wdbc_cli.study.learners.inputs import Inputs
from wdbc_cli.study.logistic import fit_logistic, information, log_loss
from wdbc_cli.study.panels.costs import Panel

# A firm penalty keeps the ranking of near-equal panels steady from fold to fold. The winners are fitted anew.
PENALTY = 8.0
MOST_FEATURES = 24  # Of one measurement; those with the most evidence stand for it
BATCH_VALUES = 400_000


class Ranker:
    """Ranks panels of some measurements, on the rows that one fold of `inputs` learns from."""

    def __init__(self, inputs: Inputs, fold: int, features: dict[int, np.ndarray]) -> None:
        """`features` gives those of each measurement."""
        rows = np.flatnonzero(inputs.weights[fold])
        self.labels = inputs.labels[rows]
        self.weights = inputs.weights[fold, rows]
        self.terms: dict[int, list[int]] = {}  # Each measurement's rows of X
        terms: list[tuple[int, int]] = []
        for measurement, own in features.items():
            kept = own[np.argsort(-inputs.evidence[fold, own], kind="stable")[:MOST_FEATURES]]
            added = [(feature, 0) for feature in kept] + [(feature, 1) for feature in kept[inputs.graded[kept]]]
            self.terms[measurement] = list(range(len(terms), len(terms) + len(added)))
            terms += added
        self.intercept = len(terms)
        self.X = np.ones((len(terms) + 1, len(rows)), np.float32)
        self.X[: self.intercept] = inputs.terms[tuple(np.transpose(terms))][:, rows]
        self.losses: dict[Panel, float] = {}
        self.coefficients: dict[Panel, np.ndarray] = {}
        self.fit([frozenset()])

    def terms_of(self, panel: Panel) -> list[int]:
        return [term for measurement in sorted(panel) for term in self.terms[measurement]]

    def batches(self, panels: Sequence[Panel], length: int) -> Iterator[tuple[list[int], np.ndarray]]:
        """The places and the terms of panels that have equally many, as many as suit terms of this length."""
        by_width = defaultdict(list)
        terms = [self.terms_of(panel) for panel in panels]
        for place, own in enumerate(terms):
            by_width[len(own)].append(place)
        for width, places in by_width.items():
            size = max(1, BATCH_VALUES // ((width + 1) * max(length, width + 1)))
            for start in range(0, len(places), size):
                batch = places[start : start + size]
                yield batch, np.array([terms[place] for place in batch], int)

    def fit(self, panels: Sequence[Panel], near: Panel | None = None) -> None:
        """Work out the loss of those that are new, starting from the coefficients of `near`."""
        panels = [panel for panel in dict.fromkeys(panels) if panel not in self.losses]
        start = np.zeros(len(self.X), np.float32)
        if near is not None:
            start[[*self.terms_of(near), self.intercept]] = self.coefficients[near]
        weights = self.weights[None]
        for places, terms in self.batches(panels, len(self.labels)):
            terms = np.column_stack([terms, np.full(len(terms), self.intercept)])
            X = self.X[terms]
            betas = fit_logistic(X, self.labels, weights, PENALTY, start[terms], tol=0.3)
            logits = (betas[:, None] @ X)[:, 0]
            p = sigmoid(logits)
            leverages = np.einsum("ptr,ptr->pr", np.linalg.inv(information(X, weights, PENALTY, betas)) @ X, X)
            left_out = logits + (p - self.labels) * leverages / np.maximum(1 - p * (1 - p) * leverages, 0.05)
            losses = log_loss(left_out, self.labels) @ self.weights
            for place, beta, loss in zip(places, betas, losses.tolist(), strict=True):
                self.losses[panels[place]] = loss
                self.coefficients[panels[place]] = beta

    def estimates(self, parent: Panel, additions: Sequence[Panel]) -> np.ndarray:
        """The loss of `parent` with each addition, from a score test: no model is fitted.

        The score statistic S of the added terms is what a weighted regression of the parent's residuals on them
        explains, out of Pearson's χ². The gain is that regression's, −n/2 log(1 − S/χ²), less the terms that it spends.
        """
        own = [*self.terms_of(parent), self.intercept]
        beta = self.coefficients[parent]
        p = sigmoid(beta @ self.X[own]).clip(1e-4, 1 - 1e-4)
        gram = (self.X * (self.weights * p * (1 - p))) @ self.X.T
        curvature = information(self.X[own][None], self.weights[None], PENALTY, beta[None])[0]
        gram -= gram[own].T @ np.linalg.solve(curvature, gram[own])
        slopes = self.X @ (self.weights * (self.labels - p))
        patients = self.weights.sum()
        pearson = max(patients, self.weights @ (np.square(self.labels - p) / (p * (1 - p))))
        gains = np.empty(len(additions))
        for places, terms in self.batches(additions, 1):
            ridge = PENALTY * np.eye(terms.shape[1], dtype=np.float32)
            inverse = np.linalg.inv(gram[terms[:, :, None], terms[:, None]] + ridge)
            explained = np.vecdot(slopes[terms], (inverse @ slopes[terms][:, :, None])[:, :, 0])
            spent = terms.shape[1] - PENALTY * np.trace(inverse, axis1=1, axis2=2)
            gains[places] = -pearson / 2 * np.log1p(-np.minimum(explained / pearson, 0.99)) - spent
        return self.losses[parent] - gains
