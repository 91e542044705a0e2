"""Which fits are trained together."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import ceil, prod

import numpy as np

from wdbc_cli.nn.fit import Fit, padded
from wdbc_cli.nn.network import with_inputs

STACK_VALUES = 1_000_000  # About what the cache holds; a larger stack waits on memory, a smaller one on Python
TABLE_VALUES = 8_000_000  # Each model of a stack has its own copy of its rows


def kind(fit: Fit) -> Hashable:
    """What the models of a stack must share. Rates, seeds and data may differ, and so may penalties unless the models
    stop early: a stack runs until its last model stops, and models with one penalty stop at about the same time."""
    layers = fit.layers if fit.recipe.patience else tuple(replace(layer, l1=0.0, l2=0.0) for layer in fit.layers)
    holdout = None if fit.holdout is None else padded(len(fit.holdout))
    return layers, fit.recipe, fit.inputs.shape[1], fit.shuffled, fit.batch_rows, fit.batches, fit.epochs, holdout


def flops(fit: Fit) -> int:
    """Operations in the matrix products of the whole fit. The first layer passes no gradient back."""
    per_row = sum(
        2 * prod(layer.shape(n)) * layer.uses(n) * (3 if index or layer.uses(n) > 1 else 2)
        for index, (layer, n) in enumerate(with_inputs(fit.layers, fit.inputs.shape[1]))
    )
    return per_row * fit.batch_rows * fit.batches * len(fit.epochs)


def capacity(fit: Fit) -> int:
    """How many such models make a good stack."""
    inputs, outputs = fit.inputs.shape[1], fit.targets.shape[1]
    values = sum(
        3 * layer.outputs(n) * layer.uses(n) * fit.batch_rows + 4 * prod(layer.shape(n))
        for layer, n in with_inputs(fit.layers, inputs)
    )
    by_cache = STACK_VALUES // (values + (inputs + outputs) * fit.batch_rows)
    return max(1, min(by_cache, TABLE_VALUES // (len(fit.rows) * (inputs + 2 * outputs))))


def plan(fits: Sequence[Fit]) -> list[list[int]]:
    """The indices of each stack's fits, the most work first, so that the cores finish together."""
    kinds = defaultdict(list)
    for index, fit in enumerate(fits):
        kinds[kind(fit)].append(index)
    stacks = [
        stack.tolist()
        for indices in kinds.values()
        for stack in np.array_split(indices, ceil(len(indices) / capacity(fits[indices[0]])))
    ]
    return sorted(stacks, key=lambda stack: -len(stack) * flops(fits[stack[0]]))
