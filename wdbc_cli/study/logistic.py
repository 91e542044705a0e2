"""Ridge logistic regression by Newton's method, for many small problems at once.

Each minimises Σ weight × (log(1 + exp η) − y η) + penalty/2 × Σβ², with η = β·x and no penalty on the intercept:
scikit-learn's objective with C = 1 / penalty.
"""

import numpy as np

from wdbc_cli.nn.activations import sigmoid

PENALTIES = 10.0 ** np.arange(3, -3.1, -0.5)  # Strongest first, so that each fit can start from the last
MOST_STEPS = 50
BLOCK_ROWS = 1024  # Of a tall table, as many as stay in the cache
SETTLED = 0.02  # A weaker penalty that lowers the total inner log loss by less than this ends the path
LEAST_SLOPE = 0.05  # Keeps a useless model's order, which a slope below zero would turn round


def log_loss(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of each row. This form cannot overflow, and is several times as fast as `np.logaddexp`."""
    return np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - labels * logits


def with_intercept(x: np.ndarray) -> np.ndarray:
    """(rows, features) to (features + 1, rows), with ones last, as in the engine."""
    return np.vstack([x.T, np.ones(len(x), x.dtype)])


def ridge_for(X: np.ndarray, penalty: float | np.ndarray) -> np.ndarray:
    ridge = np.zeros(X.shape[1], X.dtype)
    ridge[:-1] = penalty
    return ridge


def hessian(X: np.ndarray, variances: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Σ variance × x xᵀ + ridge. A little more on the diagonal keeps every Hessian invertible."""
    total = np.diag(ridge + np.sqrt(np.finfo(X.dtype).eps))
    for start in range(0, X.shape[2], BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        total = total + (X[:, :, rows] * variances[:, None, rows]) @ X[:, :, rows].mT
    return total


def information(X: np.ndarray, weights: np.ndarray, penalty: float | np.ndarray, beta: np.ndarray) -> np.ndarray:
    """The objective's Hessian at β. Its inverse is the posterior covariance of β."""
    p = sigmoid((beta[:, None] @ X)[:, 0])
    return hessian(X, weights * p * (1 - p), ridge_for(X, penalty))


def fit_logistic(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    penalty: float | np.ndarray,
    start: np.ndarray | None = None,
    tol: float = 1e-6,
) -> np.ndarray:
    """The coefficients β, (problems, features + 1).

    X is (problems, features + 1, rows) and `weights` is (problems, rows); either may have 1 for its first axis.
    `penalty` is one number, or one for each feature. The last step taken is the first that promises every problem a
    gain below `tol`.
    """
    ridge = ridge_for(X, penalty)
    beta = np.zeros((max(len(X), len(weights)), X.shape[1]), X.dtype) if start is None else start

    def objective(beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        eta = (beta[:, None] @ X)[:, 0]
        return eta, np.vecdot(log_loss(eta, y), weights) + np.square(beta) @ ridge / 2

    eta, value = objective(beta)
    for _ in range(MOST_STEPS):
        p = sigmoid(eta)
        gradient = (X @ (weights * (p - y))[:, :, None])[:, :, 0] + ridge * beta
        step = np.linalg.solve(hessian(X, weights * p * (1 - p), ridge), gradient[:, :, None])[:, :, 0]
        if np.vecdot(gradient, step).max() / 2 < tol:
            return beta - step
        for _ in range(MOST_STEPS):  # Halve the steps that overshoot
            eta, new_value = objective(beta - step)
            worse = ~(new_value <= value * (1 + 1e-5))
            if not worse.any():
                break
            step[worse] /= 2
        beta, value = beta - step, new_value
    return beta


def tuned_logistic(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray, in_training: np.ndarray
) -> tuple[float, np.ndarray]:
    """The penalty with the best inner log loss, and each row's out-of-fold logit under it."""
    inner = in_training.argmin(axis=0)
    rows = np.arange(len(labels))
    beta = None
    losses = []
    logits = []
    for penalty in PENALTIES:
        beta = fit_logistic(X, labels, in_training * weights, penalty, beta, tol=1e-2)
        logits.append((beta[:, None] @ X)[inner, 0, rows])
        losses.append(log_loss(logits[-1], labels) @ weights)
        if len(losses) > 2 and losses[-1] > losses[-2] > losses[-3]:
            break
        if len(losses) > 1 and 0 <= losses[-2] - losses[-1] < SETTLED:
            break
    best = np.argmin(losses)
    return float(PENALTIES[best]), logits[best]


def calibration_line(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope and intercept that turn out-of-fold log odds into calibrated ones (Platt's scaling)."""
    slope, intercept = fit_logistic(with_intercept(scores[:, None])[None], labels, weights[None], 0.3, tol=1e-2)[0]
    if slope >= LEAST_SLOPE:
        return float(slope), float(intercept)
    prevalence = np.average(labels, weights=weights)
    centre = np.average(scores, weights=weights)
    return LEAST_SLOPE, float(np.log(prevalence / (1 - prevalence)) - LEAST_SLOPE * centre)
