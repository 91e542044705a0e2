"""The default model of a panel: a calibrated blend of a dense additive model, a sparse one and trees.

The blend's weights, and its calibration, are fitted to the members' inner scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wdbc_cli.study.evaluation.folds import Split
from wdbc_cli.study.learners import trees
from wdbc_cli.study.learners.additive import Additive, fit_additive, weighted_sum
from wdbc_cli.study.learners.inputs import Inputs, inputs_for
from wdbc_cli.study.learners.learner import Fitted, Job
from wdbc_cli.study.learners.scaling import Scaling
from wdbc_cli.study.learners.trees import Forest
from wdbc_cli.study.logistic import LEAST_SLOPE, calibration_line, fit_logistic, with_intercept
from wdbc_cli.study.seeds import seed_of
from wdbc_cli.tables.dataset import Dataset

FEW_FEATURES = 5  # With no more than these there is nothing for a sparse model to leave out
PRIOR_SHARES = {"dense": 0.25, "sparse": 0.3, "trees": 0.45}
PULL = 14.0  # The penalty that holds the blend near those shares until the inner scores say otherwise
LEAST_TREE_SHARE = 0.1  # Below this the trees are dropped
WINNING_TREE_SHARE = 0.35  # Searched panels get trees only where the largest other panel gives them this much
RISK_FLOOR = 0.005  # The trees' risks are kept this far from 0 and 1


@dataclass(frozen=True, eq=False)
class Blend:
    """The log odds are the additive model's plus `forest_weight` times the forest's."""

    columns: np.ndarray  # The panel's. The scaling keeps only those that the model came to use
    scaling: Scaling
    additive: Additive
    forest: Forest | None
    forest_weight: float

    @property
    def is_linear(self) -> bool:
        return False

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = self.scaling(values)
        logits = self.additive(scaled)
        return logits if self.forest is None else logits + self.forest_weight * log_odds(self.forest(scaled))

    def far_outside(self, values: np.ndarray) -> np.ndarray:
        far = np.zeros((len(values), len(self.columns)), bool)
        far[:, np.searchsorted(self.columns, self.scaling.columns)] = self.scaling.far_outside(values)
        return far


def log_odds(risks: np.ndarray) -> np.ndarray:
    floored = RISK_FLOOR + (1 - 2 * RISK_FLOOR) * risks
    return np.log(floored / (1 - floored))


@dataclass(frozen=True)
class BlendLearner:
    seed: int
    with_trees: bool = True

    def fit(self, data: Dataset, jobs: Sequence[Job]) -> list[Fitted]:
        fitted: dict[Job, Fitted] = {}
        for split in dict.fromkeys(job.split for job in jobs):
            fitted |= self.fit_split(data, split, [job for job in jobs if job.split is split])
        return [fitted[job] for job in jobs]

    def fit_split(self, data: Dataset, split: Split, jobs: list[Job]) -> dict[Job, Fitted]:
        columns = sorted({column for job in jobs for own in set(job.columns_by_fold()) for column in own})
        inputs = inputs_for(data, split, columns)
        test_values = data.values[split.test]
        fitted: dict[Job, Fitted] = {}
        trees_win = True
        for job in sorted(jobs, key=lambda job: (job.searched, len(job.columns))):
            with_trees = self.with_trees and (trees_win or not job.searched)
            blend, inner, tree_share = fit_blend(inputs, job, seed_of(self.seed, "trees", split.name), with_trees)
            fitted[job] = Fitted(blend, inner, blend(test_values))
            if not job.searched:
                trees_win = tree_share >= WINNING_TREE_SHARE
        return fitted


def fit_blend(inputs: Inputs, job: Job, seed: tuple[int, ...], with_trees: bool) -> tuple[Blend, np.ndarray, float]:
    """The model, its inner scores, and the trees' share of it."""
    allowed = inputs.features_of(job)
    models = []
    scores = []
    priors = []
    if allowed[inputs.WHOLE].sum() > FEW_FEATURES:
        kinds = {False: PRIOR_SHARES["dense"], True: PRIOR_SHARES["sparse"]}
    else:
        kinds = {False: PRIOR_SHARES["dense"] + PRIOR_SHARES["sparse"]}
    for sparse, prior in kinds.items():
        model, inner = fit_additive(inputs, allowed, sparse)
        models.append(model)
        scores.append(inner)
        priors.append(prior)

    forest = None
    tree_share = 0.0
    for_trees = trees.usable(inputs, allowed)
    if with_trees and for_trees.any(axis=1).all():
        forest, risks = trees.fit_forest(inputs, for_trees, seed)
        shares = best_shares(inputs, np.array([*scores, log_odds(risks)]), np.array([*priors, PRIOR_SHARES["trees"]]))
        tree_share = float(shares[len(models)])
    if forest is not None and tree_share >= LEAST_TREE_SHARE:
        scores.append(log_odds(risks))
    else:
        forest = None
        tree_share = 0.0
        shares = best_shares(inputs, np.array(scores), np.array(priors))

    mixed = shares @ np.array(scores)
    slope, intercept = calibration_line(mixed, inputs.labels, inputs.all_weights)
    additive = weighted_sum(models, slope * shares[: len(models)], intercept)
    blend = Blend(np.array(job.columns), inputs.scaling, additive, forest, slope * tree_share)
    return with_used_columns(blend), slope * mixed + intercept, tree_share


def best_shares(inputs: Inputs, scores: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Logistic regression on the prior blend of the members' scores, and on how each departs from it."""
    priors = priors / priors.sum()
    if len(priors) == 1:
        return priors
    blended = priors @ scores
    X = with_intercept(np.vstack([scores - blended, blended]).T)
    penalties = np.append(np.full(len(priors), PULL), 1.0)
    *departures, slope, _ = fit_logistic(X[None], inputs.labels, inputs.all_weights[None], penalties, tol=1e-2)[0]
    weights = (departures + (slope - sum(departures)) * priors).clip(0)
    return weights / weights.sum() if slope > LEAST_SLOPE else priors


def with_used_columns(blend: Blend) -> Blend:
    """The same model, with its scaling cut down to the columns that it uses and its features numbered to match."""
    sources = blend.scaling.sources
    forest = blend.forest
    used = np.append(blend.additive.features, forest.features[forest.features >= 0] if forest else []).astype(int)
    columns = np.unique(sources[used])
    numbers = np.cumsum(np.isin(sources, columns)) - 1
    if forest:
        forest = replace(forest, features=np.where(forest.features >= 0, numbers[forest.features], -1))
    additive = replace(blend.additive, features=numbers[blend.additive.features])
    return replace(blend, scaling=blend.scaling.of_columns(columns), additive=additive, forest=forest)
