"""JAX's jit(vmap(scan)), compiled and then run on a thread for each core: tune_jax.py DATA."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from time import perf_counter
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from work import CORES, PENALTIES, RATE, SHAPES, epochs, padded_folds, report

EPOCHS = epochs()


def error(layers: list, x: jax.Array, y: jax.Array, w: jax.Array) -> jax.Array:
    for W, b in layers[:-1]:
        x = jax.nn.relu(x @ W + b)
    return jnp.sum(w * (x @ layers[-1][0] + layers[-1][1] - y) ** 2)


def fit(layers: list, l2: jax.Array, *data: jax.Array) -> jax.Array:
    def step(state: Any, t: jax.Array) -> Any:
        layers, m, v = state
        g = jax.grad(lambda p: error(p, *data[:3]) + l2 * sum(jnp.sum(W**2) for W, _ in p))(layers)
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g**2, v, g)
        rate, scale = RATE / (1 - 0.9**t), 1 / (1 - 0.999**t)
        return (jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v * scale) + 1e-8), layers, m, v), m, v), None

    zeros = jax.tree.map(jnp.zeros_like, layers)
    return error(jax.lax.scan(step, (layers, zeros, zeros), jnp.arange(1.0, EPOCHS + 1))[0][0], *data[3:])


def prepare(hidden: tuple[int, ...]) -> tuple[Any, tuple]:
    data, rng = padded_folds(), np.random.default_rng(0)
    models, sizes = len(data[0]), pairwise((data[0].shape[2], *hidden, data[1].shape[2]))
    layers = [
        (np.float32(rng.uniform(-1, 1, (models, m, n)) * (6 / (m + n)) ** 0.5), np.zeros((models, n), np.float32))
        for m, n in sizes
    ]
    arguments = layers, np.repeat(np.float32(PENALTIES), models // len(PENALTIES)), *data
    return jax.jit(jax.vmap(fit)).lower(*arguments).compile(), arguments


with ThreadPoolExecutor(CORES) as pool:
    compiled = list(pool.map(prepare, SHAPES))
    began = perf_counter()
    scores = list(pool.map(lambda job: np.asarray(job[0](*job[1])).reshape(len(PENALTIES), -1).mean(axis=1), compiled))
report(scores, running=perf_counter() - began)
