"""Extremely randomised trees, for thresholds and interactions. scikit-learn grows them; they are kept as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Any

import numpy as np

from wdbc_cli.study.learners.inputs import Inputs, strongest

TREES_IN_A_FOLD = 12
LEAF_PATIENTS = 2
MOST_FEATURES = 64
MOST_ROWS = 5000  # Each tree of a taller table grows on its own sample
MOST_GAPS = 0.2  # A feature with a larger share of gaps is left to the additive model
BLOCK_CELLS = 60_000  # Rows × trees that are walked at once, to stay in the cache


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all the trees. A row goes to the first child if its feature is at most the threshold."""

    roots: np.ndarray
    features: np.ndarray  # −1 at a leaf
    thresholds: np.ndarray
    children: np.ndarray  # (nodes, 2); a leaf's are itself
    risks: np.ndarray  # The share of the node's patients who have the disease

    def __call__(self, scaled: np.ndarray) -> np.ndarray:
        """The mean risk over the trees. A gap is taken as the average value, 0."""
        x = np.nan_to_num(scaled).astype(np.float32)
        risks = np.empty(len(x))
        block = max(1, BLOCK_CELLS // len(self.roots))
        for start in range(0, len(x), block):
            rows = x[start : start + block]
            risks[start : start + block] = self.walk(rows, np.tile(self.roots, (len(rows), 1))).mean(axis=1)
        return risks

    def walk(self, x: np.ndarray, roots: np.ndarray) -> np.ndarray:
        """The risk at the leaf that each row of x reaches from each root in its row of `roots`."""
        cells = np.ascontiguousarray(x).ravel()
        children = self.children.ravel()
        leaves = roots.ravel().astype(np.intp)
        walking = np.arange(len(leaves))
        nodes = leaves.copy()
        offsets = walking // roots.shape[1] * x.shape[1]
        while len(walking):
            for _ in range(4):  # Dropping those that have arrived costs as much as a step, so it is not done at each
                goes_right = cells[offsets + self.features[nodes]] > self.thresholds[nodes]
                nodes = children[2 * nodes + goes_right]
            leaves[walking] = nodes
            going_on = np.flatnonzero(self.features[nodes] >= 0)
            walking, nodes, offsets = walking[going_on], nodes[going_on], offsets[going_on]
        return self.risks[leaves].reshape(roots.shape)


def usable(inputs: Inputs, allowed: np.ndarray) -> np.ndarray:
    return allowed & (inputs.shares_of_gaps <= MOST_GAPS)


def fit_forest(inputs: Inputs, allowed: np.ndarray, seed: tuple[int, ...]) -> tuple[Forest, np.ndarray]:
    """Trees for each inner fold, which all together make the forest; and each row's risk from its own fold's trees.

    Folds hold whole patients, so these risks do not leak as out-of-bag ones would.
    """
    forest = grow(inputs, allowed, seed)
    own_roots = forest.roots.reshape(-1, TREES_IN_A_FOLD)[inputs.inner]
    inner = forest.walk(inputs.terms[:, 0].T, own_roots).mean(axis=1)
    if (allowed != allowed[inputs.WHOLE]).any():  # Those trees read other panels
        forest = grow(inputs, np.broadcast_to(allowed[inputs.WHOLE], allowed.shape), seed)
    return forest, inner


def grow(inputs: Inputs, allowed: np.ndarray, seed: tuple[int, ...]) -> Forest:
    # Imported here, so that a command which only predicts never pays for scikit-learn.
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    rng = np.random.RandomState(np.random.PCG64(seed))
    chosen, is_allowed = strongest(inputs.evidence, allowed, MOST_FEATURES)
    trees = []
    sources = []
    with config_context(skip_parameter_validation=True):
        for fold, weights in enumerate(inputs.weights[: inputs.WHOLE]):
            features = chosen[fold, is_allowed[fold]]
            rows = np.flatnonzero(weights)
            x = without_gaps(inputs.terms[features, 0][:, rows], inputs.gaps[features][:, rows], rng).T
            labels = inputs.labels[rows].astype(float)
            own_weights = weights[rows].astype(float)
            patients = own_weights.mean() * min(len(rows), MOST_ROWS)
            grower = ExtraTreeRegressor(
                max_features=ceil(max(sqrt(len(features)), len(features) / 2.5)),
                min_weight_fraction_leaf=min(0.5, (LEAF_PATIENTS - 0.01) / patients),
                random_state=rng,
            )
            for _ in range(TREES_IN_A_FOLD):
                sample = rng.choice(len(rows), MOST_ROWS, replace=False) if len(rows) > MOST_ROWS else slice(None)
                trees.append(grower.fit(x[sample], labels[sample], own_weights[sample], check_input=False).tree_)
                sources.append(features)
    return as_arrays(trees, sources)


def without_gaps(x: np.ndarray, gaps: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Fill each gap in (features, rows) with another patient's value, so that no tree can tell who was not tested."""
    x = np.ascontiguousarray(x)
    for feature in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)):
        x[feature, gaps[feature]] = rng.choice(x[feature, ~gaps[feature]], gaps[feature].sum())
    return x


def as_arrays(trees: Sequence[Any], sources: Sequence[np.ndarray]) -> Forest:
    """`sources` gives the feature behind each input of each tree."""
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    left = np.concatenate([tree.children_left for tree in trees])
    right = np.concatenate([tree.children_right for tree in trees])
    features = np.concatenate([own[tree.feature.clip(0)] for tree, own in zip(trees, sources, strict=True)])
    is_leaf = left < 0
    children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
    children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
    return Forest(
        roots=roots,
        features=np.where(is_leaf, -1, features),
        thresholds=np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        children=children,
        risks=np.concatenate([tree.value[:, 0, 0] for tree in trees]),
    )
