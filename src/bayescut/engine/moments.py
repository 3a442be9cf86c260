"""Means, standard deviations, quantiles and ranks of values with masses."""

import numpy as np

from bayescut.core.types import Floats, Masses
from bayescut.engine.tally import Batch

# A resample may draw one value only. It then stands for a spike this narrow beside its class.
_SPIKE = 1e-6


def class_moments(batch: Batch, values: Floats) -> tuple[Floats, Floats]:
    """The mean and the standard deviation (with n - 1) of each class, shaped (2, resamples).

    `values` stand in for the tally's: common to all resamples, or with a row for each.
    """
    means, deviations = np.empty((2, 2, len(batch)))
    for code, (masses, size) in enumerate(zip(batch.masses, batch.tally.sizes, strict=True)):
        held = np.flatnonzero(batch.tally.masses[code])
        own, weights = np.atleast_2d(values)[:, held], masses[:, held]
        centre = own[:, len(held) // 2, None]
        # A transformation can round a narrow class to one value.
        span = np.maximum(own[:, -1:] - own[:, :1], np.spacing(np.abs(centre)))
        scaled = (own - centre) / span  # so that no square overflows or vanishes
        mean = (weights * scaled).sum(axis=1, keepdims=True) / size
        spread = np.sqrt((weights * (scaled - mean) ** 2).sum(axis=1) / (size - 1))
        means[code] = (centre + span * mean)[:, 0]
        deviations[code] = span[:, 0] * np.maximum(spread, _SPIKE / np.sqrt(size))
    return means, deviations


def quantile(values: Floats, masses: Masses, share: float) -> Floats:
    """The quantile that R and NumPy give by default, for each row of masses."""
    ranks = np.cumsum(masses, axis=-1)
    rank, part = divmod(share * (round(ranks.flat[-1]) - 1), 1)
    low, high = (values[(ranks >= rank + step + 0.5).argmax(axis=-1)] for step in (0, part > 0))
    result: Floats = low + part * (high - low)
    return result


def mid_ranks(values: Floats, among: Floats, weights: Floats) -> Floats:
    """P(X < v) + P(X = v) / 2 at each of the `values` v, for X drawn from `among` by `weights`.

    >>> mid_ranks(np.array([1.0, 2.0]), np.array([1.0, 1.0, 2.0, 3.0]), np.ones(4)).tolist()
    [0.25, 0.625]
    """
    order = np.argsort(among, kind="stable")
    reached, among = np.append(0, np.cumsum(weights[order])) / weights.sum(), among[order]
    distinct, places = np.unique(values, return_inverse=True)
    below, up_to = (reached[among.searchsorted(distinct, side)] for side in ("left", "right"))
    shares: Floats = (below / 2 + up_to / 2)[places]
    return shares
