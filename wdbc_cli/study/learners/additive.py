"""The additive model: logistic regression in which each feature's effect is a line with up to three bends.

The coefficients have normal priors. Their variances, one for straight terms and one for bends, are those that make the
training labels most likely (MacKay's updates of the Laplace evidence), so a table with no bends gets straight lines.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from wdbc_cli.study.learners.inputs import KNOTS, Inputs
from wdbc_cli.study.logistic import fit_logistic, information

MOST_FEATURES = 96  # The rest of a wide table is screened out, anew in each inner fold
MOST_BENT = 16
SPARSE_FEATURES = 24
EVIDENCE_ROUNDS = 4
# Before the labels are seen: the variance of a straight term and of a bend, each held with the weight of one term.
PRIOR_VARIANCES = np.array([0.25, 0.05])
USEFUL_SHARES = np.geomspace(1e-4, 1, 13)[:-1]  # Of the features, for the sparse model to average over
USEFUL_Z = 4.0  # The typical z-score of a useful feature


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


def log_bayes_factors(z_scores: np.ndarray) -> np.ndarray:
    """For a feature being useful, straight or (less often) by its bend, against its being noise."""
    each = (np.square(z_scores) * USEFUL_Z**2 / (1 + USEFUL_Z**2) - np.log1p(USEFUL_Z**2)) / 2
    return np.logaddexp(each[..., 0] + np.log(0.9), each[..., 1] + np.log(0.1))


def chances_of_use(log_factors: np.ndarray) -> np.ndarray:
    """Each feature's posterior chance of being useful, where the table itself tells what share of them is."""
    shares = USEFUL_SHARES[:, None, None]
    factors = np.exp(np.minimum(log_factors, 50), dtype=float)
    either = shares * factors + 1 - shares
    evidence = np.log(either).sum(axis=2, keepdims=True)
    return (np.exp(evidence - logsumexp(evidence, axis=0)) * shares * factors / either).sum(axis=0)


def fit_additive(inputs: Inputs, features: np.ndarray, sparse: bool = False) -> tuple[Additive, np.ndarray]:
    """The model of all the training rows, and each row's log odds from the inner fold that did not see it.

    A sparse model scales each feature's prior variance by its chance of being useful.
    """
    evidence = log_bayes_factors(inputs.z_scores[:, features])
    chosen, kinds = choose_terms(inputs.graded[features], evidence, SPARSE_FEATURES if sparse else MOST_FEATURES)
    relevance = chances_of_use(evidence) if sparse else np.ones_like(evidence)
    sizes = np.sqrt(np.take_along_axis(relevance / relevance.max(axis=1, keepdims=True), chosen, axis=1))
    X = np.ones((len(chosen), len(kinds) + 1, len(inputs.labels)), np.float32)
    np.multiply(inputs.terms[features[chosen], kinds], sizes[:, :, None], out=X[:, :-1], casting="same_kind")

    penalties, beta = most_likely_penalties(X[-1:], inputs.labels, inputs.weights[-1:], is_bend=kinds > 0)
    same_terms = np.append(chosen == chosen[-1], np.ones((len(chosen), 1), bool), axis=1)
    betas = fit_logistic(X, inputs.labels, inputs.weights, penalties, beta * same_terms, tol=0.05)
    inner = inputs.held_out((betas[:, None] @ X)[:, 0])
    return formula(inputs, features[chosen[-1]], kinds, betas[-1, :-1] * sizes[-1], float(betas[-1, -1])), inner


def choose_terms(graded: np.ndarray, evidence: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each term's feature in each fold, (folds, terms), and which of the feature's terms it is, (terms,)."""
    straight = strongest(evidence, most)
    bent = strongest(np.where(graded, evidence, -np.inf), min(MOST_BENT, graded.sum()))
    kinds = np.repeat(np.arange(1 + len(KNOTS)), [straight.shape[1], *[bent.shape[1]] * len(KNOTS)])
    return np.hstack([straight, *[bent] * len(KNOTS)]), kinds


def strongest(evidence: np.ndarray, most: int) -> np.ndarray:
    return np.sort(np.argsort(-evidence, axis=1, kind="stable")[:, :most], axis=1)


def most_likely_penalties(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray, *, is_bend: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's penalty, which is 1 / variance, and coefficients near the optimum under them.

    A variance is updated to Σβ² / Σγ, where γ = 1 − penalty × posterior variance is how far the data settle a term.
    """
    kind = is_bend.astype(int)
    penalties, beta = 1 / PRIOR_VARIANCES[kind], None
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
