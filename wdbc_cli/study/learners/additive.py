"""The additive model: logistic regression in which each feature's effect is a line with up to three bends.

The coefficients have normal priors. Their variances, one for straight terms and one for bends, are those that make the
training labels most likely (MacKay's updates of the Laplace evidence), so a table with no bends gets straight lines.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wdbc_cli.study.learners.inputs import KNOTS, USEFUL_Z, Inputs, strongest
from wdbc_cli.study.logistic import fit_logistic, information

MOST_FEATURES = 96  # The rest of a wide table is screened out, anew in each inner fold
MOST_BENT = 16
SPARSE_FEATURES = 24
EVIDENCE_ROUNDS = 4
# Before the labels are seen: the variance of a straight term and of a bend, each held with the weight of one term.
PRIOR_VARIANCES = np.array([0.25, 0.025])
USEFUL_SHARES = np.geomspace(1e-4, 1, 13)[:-1]  # Of the features, for the sparse model to average over


@dataclass(frozen=True, eq=False)
class Additive:
    """The log odds are `intercept` plus, for each feature z that is not a gap, a + b z + Σ c |z − knot|."""

    intercept: float
    features: np.ndarray
    coefficients: np.ndarray  # (features, 2 + knots): a, b and each c
    knots: np.ndarray

    def __call__(self, scaled: np.ndarray) -> np.ndarray:
        z = scaled[:, self.features]
        effects = self.coefficients[:, 0] + self.coefficients[:, 1] * z
        for knot, sizes in zip(self.knots, self.coefficients[:, 2:].T, strict=True):
            effects += sizes * np.abs(z - knot)
        return self.intercept + np.nansum(effects, axis=1)


def weighted_sum(models: Sequence[Additive], weights: np.ndarray, intercept: float) -> Additive:
    features = np.unique(np.concatenate([model.features for model in models]))
    coefficients = np.zeros((len(features), 2 + len(KNOTS)))
    for model, weight in zip(models, weights, strict=True):
        coefficients[np.searchsorted(features, model.features)] += weight * model.coefficients
        intercept += weight * model.intercept
    return Additive(float(intercept), features, coefficients, KNOTS)


def chances_of_use(evidence: np.ndarray) -> np.ndarray:
    """Each feature's posterior chance of being useful, where the table itself tells what share of them is."""
    shares = USEFUL_SHARES[:, None]
    useful = shares * np.exp(np.minimum(evidence, 50), dtype=float)
    either = useful + 1 - shares
    support = np.log(either).sum(axis=1)
    return np.average(useful / either, axis=0, weights=np.exp(support - support.max()))


def relevance(inputs: Inputs, allowed: np.ndarray) -> np.ndarray:
    """(folds, features): the prior variances that shrink each feature's effect by its chance of being useful, as
    shares of the highest."""
    shares = np.zeros(allowed.shape)
    for fold, own in enumerate(allowed):
        chances = chances_of_use(inputs.evidence[fold, own])
        variances = chances / (1 + USEFUL_Z**2 * (1 - chances))
        shares[fold, own] = variances / variances.max()
    return shares


def fit_additive(inputs: Inputs, allowed: np.ndarray, sparse: bool = False) -> tuple[Additive, np.ndarray]:
    """The model of all the training rows, and each row's log odds from the inner fold that did not see it.

    A sparse model scales each feature's prior variance by its chance of being useful.
    """
    straight, straight_allowed = strongest(inputs.evidence, allowed, SPARSE_FEATURES if sparse else MOST_FEATURES)
    bent, bent_allowed = strongest(inputs.evidence, allowed & inputs.graded, MOST_BENT)
    # Each of these has a column for each term: its feature in each fold, which of the feature's terms, and its scale.
    features = np.hstack([straight, *[bent] * len(KNOTS)])
    kinds = np.repeat(np.arange(1 + len(KNOTS)), [straight.shape[1], *[bent.shape[1]] * len(KNOTS)])
    sizes = np.hstack([straight_allowed, *[bent_allowed] * len(KNOTS)]).astype(np.float32)
    if sparse:
        sizes *= np.sqrt(np.take_along_axis(relevance(inputs, allowed), features, axis=1))
    X = np.ones((len(features), len(kinds) + 1, len(inputs.labels)), np.float32)
    np.multiply(inputs.terms[features, kinds], sizes[:, :, None], out=X[:, :-1])

    whole = inputs.WHOLE
    penalties, beta = most_likely_penalties(X[[whole]], inputs.labels, inputs.weights[[whole]], is_bend=kinds > 0)
    same_terms = np.append(features == features[whole], np.ones((len(features), 1), bool), axis=1)
    betas = fit_logistic(X, inputs.labels, inputs.weights, penalties, beta * same_terms, tol=0.05)
    *slopes, intercept = betas[whole]
    used = sizes[whole] > 0
    model = formula(inputs, features[whole, used], kinds[used], (slopes * sizes[whole])[used], float(intercept))
    return model, inputs.held_out((betas[:, None] @ X)[:, 0])


def most_likely_penalties(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray, *, is_bend: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's penalty, which is 1 / variance, and coefficients near the optimum under them.

    A variance is updated to Σβ² / Σγ, where γ = 1 − penalty × posterior variance is how far the data settle a term.
    """
    kind = is_bend.astype(int)
    penalties = 1 / PRIOR_VARIANCES[kind]
    beta = None
    for _ in range(EVIDENCE_ROUNDS):
        beta = fit_logistic(X, labels, weights, penalties, beta, tol=1.0)
        posterior_variances = np.linalg.inv(information(X, weights, penalties, beta))[0].diagonal()[:-1]
        settled = np.bincount(kind, (1 - penalties * posterior_variances).clip(0, 1), 2)
        squares = np.bincount(kind, np.square(beta[0, :-1]), 2)
        penalties = ((settled + 1) / (squares + PRIOR_VARIANCES))[kind]
    return penalties, np.asarray(beta)


def formula(inputs: Inputs, features: np.ndarray, kinds: np.ndarray, beta: np.ndarray, intercept: float) -> Additive:
    """Gather the terms by feature, and give back to each the lines that its bends had taken off."""
    used, place = np.unique(features, return_inverse=True)
    coefficients = np.zeros((len(used), 2 + len(KNOTS)))
    coefficients[place, 1 + kinds] = beta
    coefficients[:, :2] -= np.einsum("fk,fkl->fl", coefficients[:, 2:], inputs.lines[used])
    return Additive(intercept, used, coefficients, KNOTS)
