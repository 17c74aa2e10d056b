"""The slow, obvious search, and vectors to try it on."""

import numpy as np


def all_distances(queries, stored, metric):
    differences = queries[:, None].astype(np.int64) - stored
    return (abs(differences) if metric == "l1" else differences**2).sum(axis=2)


def plain_search(stored, queries, k, metric):
    distances = all_distances(queries, stored, metric)
    rows = np.argsort(distances, axis=1, kind="stable")[:, :k]
    missing = ((0, 0), (0, k - rows.shape[1]))
    return (
        np.pad(rows, missing, constant_values=-1),
        np.pad(np.take_along_axis(distances, rows, 1), missing, constant_values=2**31 - 1),
    )


def noise(count, dimension, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, dimension), dtype=np.uint8)


def clips(count, *, points=200, dimension=64, seed=0):
    """Synthetic descriptors with 10 degrees of freedom, each repeated 40 times in its clip."""
    rng = np.random.default_rng(seed)
    axes = np.random.default_rng(99).normal(size=(10, dimension))
    places = np.repeat(rng.normal(size=(count * points // 40, 10)), 40, axis=0)
    places += rng.normal(scale=0.2, size=places.shape)
    return (128 + 11 * places @ axes).clip(0, 255).astype(np.uint8)
