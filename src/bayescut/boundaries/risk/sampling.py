"""Integrating under a true model by randomised quasi-Monte Carlo."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import scipy

from bayescut.core.blocks import blocks
from bayescut.core.progress import track
from bayescut.core.types import Floats

if TYPE_CHECKING:
    from bayescut.boundaries.models.truth import TrueModel

_REPLICATES = 16
_STANDARD_ERRORS = 4.5  # past the 99.9% point of t
_UNSEEN = 5  # an allowance, in points, for regions that no point fell on
_GOLDEN = (np.sqrt(5) - 1) / 2
_FEWEST, _MOST = 2**8, 2**20  # points in a replicate
_MOST_CELLS = 2**24


def to_accuracy(
    model: "TrueModel", costs: Callable[[Floats], Floats], seed: int, accuracy: float | None
) -> tuple[Floats, Floats]:
    """The means of `costs` under the model, and the error of the sum of each row of them.

    `costs(points)` is (rows, parts, n). With an `accuracy`, the points are multiplied until every
    error is within it, or until there are too many.
    """
    if accuracy is None:
        is_small = len(model.masses) * len(model.features) <= 400
        return _replicated(model, costs, 2**16 if is_small else 2**13, seed)
    most = min(_MOST, _MOST_CELLS // len(model.features))
    # Not so few that the allowance for unseen regions would take a third of the accuracy.
    count = 3 * _UNSEEN * model.losses.max() / _REPLICATES / accuracy
    while True:
        count = int(min(2 ** np.ceil(np.log2(max(count, _FEWEST))), most))
        means, errors = _replicated(model, costs, count, seed)
        if errors.max() <= accuracy or count == most:
            return means, errors
        count *= min((errors.max() / accuracy) ** 1.5, 16)


def _replicated(
    model: "TrueModel", costs: Callable[[Floats], Floats], count: int, seed: int
) -> tuple[Floats, Floats]:
    """The means over independent replicates of about `count` points, stratified by component.

    The error is some standard errors between the replicates, plus an allowance for regions so small
    that no point fell on them.
    """
    counts = 2 ** np.round(np.log2(np.maximum(model.masses * count, 8))).astype(np.int64)
    weights = (model.masses / counts).repeat(counts)
    random = np.random.default_rng(seed)
    batches, totals = list(blocks(_REPLICATES, len(weights))), []
    for batch in track(batches, len(batches), "Integrating"):
        size = batch.stop - batch.start
        cubes = enumerate(_cubes(counts.tolist(), size, len(model.features), random))
        own = [model.from_cube(k, np.concatenate(c), random).reshape(c.shape) for k, c in cubes]
        values = costs(np.concatenate(np.concatenate(own, axis=1)))
        totals.append(values.reshape(*values.shape[:2], size, -1) @ weights)
    table = np.concatenate(totals, axis=2)
    noise = _STANDARD_ERRORS * table.sum(axis=1).std(axis=1, ddof=1) / np.sqrt(_REPLICATES)
    unseen = _UNSEEN / (_REPLICATES * count) + model.error
    return table.mean(axis=2), noise + unseen * model.losses.max()


def _cubes(counts: list[int], size: int, d: int, random: np.random.Generator) -> Iterator[Floats]:
    """For each count, `size` independent sets of evenly spread uniform points: (size, count, d)."""
    if d > 2:
        # `seed` is the one name that every supported SciPy takes.
        engines = [scipy.stats.qmc.Sobol(d, seed=random) for _ in range(size)]
        digits = (np.array([engine.random(max(counts)) for engine in engines]) * 2**30).astype(int)
    for count in counts:
        # Each component's points get a shift of their own, so that its errors are independent.
        if d > 2:
            yield ((digits[:, :count] ^ random.integers(2**30, size=(size, 1, d))) + 0.5) / 2**30
        else:  # a golden-ratio lattice is as good here, and spares the import of scipy.stats
            lattice = np.outer(np.arange(count), [1 / count, _GOLDEN][:d])
            yield ((lattice + random.random((size, 1, d))) % 1).clip(2.0**-53, None)
