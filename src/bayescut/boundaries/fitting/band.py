"""The band: where classifiers that the rows make plausible disagree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayescut.boundaries.fitting.options import BoundaryOptions
from bayescut.boundaries.fitting.replicas import Replicas
from bayescut.boundaries.models.arrays import as_points
from bayescut.boundaries.models.training import Ensemble, MethodFit, Training, calls_of
from bayescut.boundaries.tracing.curves import Boundary
from bayescut.core.blocks import blocks
from bayescut.core.parallel import map_blocks
from bayescut.core.summary import plain
from bayescut.core.types import Bools, Floats, Interval, Ints

_CELLS, _STRIDE = 40, 4  # coarse cells a side, and fine steps in each
_SIDE = _CELLS * _STRIDE + 1
_JUDGED_ROWS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Band:
    """Where the predicted class is uncertain: at 95%, where 2 or more of 100 replicas disagree.

    The replicas are draws from the posterior of "auto", and bootstrap refits of any other method.

    Attributes
    ----------
    votes
        The proportion of the replicas that predict each class, as (classes, x, y), on an even grid
        over `window` that includes its edges. Where hardly any replica repeats the model's own
        prediction, that class is given half of the votes, which puts the place in the band.
    rings
        Closed outlines of the band; clockwise ones are holes. Those of several classes overlap.
    share_of_window, share_of_rows
        The proportions of the window's area, and of the rows, that lie in the band.
    from_posterior
        Whether the replicas are posterior draws.
    resample_size
        The rows behind a replica. If that is less than all, the band is wider than it need be.
    """

    votes: Floats
    rings: tuple[Floats, ...]
    window: tuple[Interval, Interval]
    features: tuple[str, str]
    confidence_level: float
    n_resamples: int
    from_posterior: bool
    resample_size: int
    share_of_window: float
    share_of_rows: float

    def contains(self, points: ArrayLike) -> Bools:
        """Whether each (x, y) is in the band. One outside the window counts as on its edge."""
        low, high = np.transpose(self.window)
        steps = ((as_points(points, self.features) - low) / (high - low) * (_SIDE - 1)).T
        read = partial(scipy.ndimage.map_coordinates, coordinates=steps, order=1, mode="nearest")
        tail = _tail(self.confidence_level, self.n_resamples)
        return _is_unsure(np.array(list(map(read, self.votes))), tail)

    def __repr__(self) -> str:
        replicas = "draws from the posterior" if self.from_posterior else "bootstrap refits"
        return (
            f"The {100 * self.confidence_level:g}% band, where {self.n_resamples:,} {replicas} "
            f"disagree, holds {self.share_of_rows:.0%} of the rows and "
            f"{self.share_of_window:.0%} of the window."
        )

    @property
    def dissenters(self) -> int:
        """How many replicas must differ from the others to put a place in the band."""
        return math.ceil(_tail(self.confidence_level, self.n_resamples) * self.n_resamples)

    def to_dict(self) -> dict[str, Any]:
        return {name: plain(value) for name, value in vars(self).items() if name != "votes"}


def find_band(
    training: Training, answer: MethodFit, edge: Boundary, options: BoundaryOptions
) -> Band:
    """Make the replicas, and count their calls over the window."""
    n_resamples, level, seed = options.count_resamples(), options.confidence_level, options.rng
    axes = [np.linspace(*span, _SIDE) for span in edge.window]
    places = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    grid = edge.rows_at(places).reshape(_SIDE, _SIDE, -1)
    judged = np.random.default_rng(seed).permutation(training.values)[:_JUDGED_ROWS]
    calls = calls_of(answer.scorer, np.vstack([*grid, judged]))
    watched, replicas = _is_mixed(calls[None, : _SIDE**2], _STRIDE), Replicas.of(training, answer)
    job = partial(_tally, replicas, len(training.classes), grid, watched, judged)
    seeds = np.random.SeedSequence(seed).spawn(n_resamples)
    batches = [seeds[batch] for batch in blocks(n_resamples, cells=replicas.batch)]
    tally = sum(map_blocks(job, batches, n_jobs=options.n_jobs, description="Band"))
    tail = _tail(level, n_resamples)
    shares = _with_own_calls(np.divide(tally, n_resamples), calls, tail)
    votes = shares[:, : _SIDE**2].reshape(-1, _SIDE, _SIDE)
    return Band(
        votes=votes,
        rings=_rings(votes[: 1 if len(votes) == 2 else None], axes, tail),
        window=edge.window,
        features=edge.features,
        confidence_level=level,
        n_resamples=n_resamples,
        from_posterior=replicas.rows is None,
        resample_size=replicas.rows or len(training),
        share_of_window=float(_is_unsure(votes, tail).mean()),
        share_of_rows=float(_is_unsure(shares[:, _SIDE**2 :], tail).mean()),
    )


def _with_own_calls(shares: Floats, calls: Ints, tail: float) -> Floats:
    """A call that the replicas do not repeat is unsure too, however well they agree on another."""
    lone = np.flatnonzero(shares[calls, np.arange(len(calls))] <= tail)
    shares[:, lone] /= 2
    shares[calls[lone], lone] += 0.5
    return shares


def _tally(
    replicas: Replicas,
    classes: int,
    grid: Floats,
    watched: Bools,
    judged: Floats,
    seeds: Sequence[np.random.SeedSequence],
) -> Ints:
    """How many replicas call each class, at each node of the grid and then at each judged row."""
    tally = np.zeros((classes, _SIDE**2 + len(judged)), dtype=np.int64)
    places = np.arange(tally.shape[1])
    for ensemble in replicas.make(list(map(np.random.default_rng, seeds))):
        for calls in np.hstack([_calls(ensemble, grid, watched), ensemble(judged)]):
            tally[calls, places] += 1
    return tally


def _calls(ensemble: Ensemble, grid: Floats, watched: Bools) -> Ints:
    """Each model's call at each node. An unwatched coarse cell whose corners agree is filled in."""
    corners = ensemble(np.concatenate(grid[::_STRIDE, ::_STRIDE]))
    nodes = np.arange(_SIDE)
    nearest = (nodes + _STRIDE // 2) // _STRIDE
    calls = corners.take((nearest[:, None] * (_CELLS + 1) + nearest).ravel(), axis=1)
    cells = np.minimum(nodes // _STRIDE, _CELLS - 1)
    is_asked = (_is_mixed(corners, 1) | watched)[np.ix_(cells, cells)]
    if is_asked.any():
        calls[:, is_asked.ravel()] = ensemble(grid[is_asked])
    return np.asarray(calls)


def _is_mixed(calls: Ints, steps: int) -> Bools:
    """The coarse cells in which some model makes several calls, at `steps` steps to a side."""
    squares = calls.reshape(len(calls), _CELLS * steps + 1, -1)
    side = steps * _CELLS
    shifts = [slice(start, start + side, steps) for start in range(steps + 1)]
    first = squares[:, shifts[0], shifts[0]]
    return np.asarray(np.any([squares[:, i, j] != first for i in shifts for j in shifts], (0, 1)))


def _tail(level: float, replicas: int) -> float:
    """The share of dissent past which a call is unsure.

    If the truth is like one more replica, it lies beyond the k-th of B from either end with the
    chance 2 k / (B + 1). The largest k that keeps this within 1 - level is the least dissent.
    """
    dissenters = max(math.floor((replicas + 1) * (1 - level) / 2 + 1e-9), 1)
    return (dissenters - 0.5) / replicas


def _is_unsure(votes: Floats, tail: float) -> Bools:
    return np.asarray(((votes > tail) & (votes < 1 - tail)).any(axis=0))


def _rings(votes: Floats, axes: Sequence[Floats], tail: float) -> tuple[Floats, ...]:
    from contourpy import contour_generator

    rings: list[Floats] = []
    for own in votes:
        contours = contour_generator(axes[0], axes[1], own.T, fill_type="OuterOffset")
        filled: Any = contours.filled(tail, 1 - tail)
        for points, offsets in zip(*filled, strict=True):
            rings += np.split(points, offsets[1:-1])
    return tuple(rings)
