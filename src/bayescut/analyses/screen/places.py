"""An order of the rows that depends on neither the order of the input nor its units.

Folds and shuffles are dealt by place in this order. Each row is given a hash of its class and of
its rank in each feature, weight, cost and outcome.
Hashes are summed over the features, so their order does not matter.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.sorting import FeatureValues, sort_features
from bayescut.core.types import Bools, Ints, Masses

Hashes = NDArray[np.uint64]


def row_places(cohort: Cohort, tiers: Ints, hashed: Callable[[int, Hashes], Hashes]) -> Ints:
    """Each row's place when sorted by class and then by hash. A cluster's rows share one.

    `hashed(count, hashes)` sums `row_hashes` over the best `count` features. More are taken until
    all rows differ, and always whole `tiers`: these number the runs of features that tie.
    """
    hashes, count, distinct = cohort.is_positive.astype(np.uint64), 1, 0
    follow_up = cohort.follow_up
    times = (
        (follow_up.time, follow_up.competing, follow_up.entry)
        if follow_up
        else _arrays(cohort.responses)
    )
    for amounts in (cohort.weighting.weights, cohort.weighting.costs, *times):
        if amounts is not None:
            hashes = _mixed(hashes) + np.unique(amounts, return_inverse=True)[1].astype(np.uint64)
    while True:
        count = int(np.searchsorted(tiers, tiers[:count][-1], "right"))
        hashes = _mixed(hashes) + hashed(count, hashes)
        before, distinct = distinct, 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))
        if distinct == len(hashes) or (count == len(tiers) and distinct == before):
            break
        count *= 8
    if cohort.weighting.clusters is None:
        return _places(hashes, cohort.is_positive)
    clusters = np.unique(cohort.weighting.clusters, return_inverse=True)[1]
    sums = np.zeros(clusters.max() + 1, np.uint64)
    np.add.at(sums, clusters, hashes)
    return _places(sums, strata_of(clusters, cohort.is_positive))[clusters]


def _arrays(responses: Any) -> tuple[Any, ...]:
    """What is known of each row's outcome, in any record that these responses hold too."""
    parts = vars(responses).values() if responses else ()
    nested = (own for part in parts if hasattr(part, "of_rows") for own in _arrays(part))
    return *(part for part in parts if isinstance(part, np.ndarray)), *nested


def strata_of(clusters: Ints, is_positive: Bools) -> Ints:
    """For each cluster -1 if it has only negatives, 1 if only positives, and 0 if it has both."""
    positives = np.bincount(clusters, is_positive)
    strata: Ints = 1 * (positives == np.bincount(clusters)) - (positives == 0)
    return strata


def _places(hashes: Hashes, strata: Masses) -> Ints:
    order, places = np.argsort(hashes), np.empty(len(hashes), np.int64)
    places[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(order))
    return places


def row_hashes(values: FeatureValues, hashes: Hashes) -> Hashes:
    """Refine the rows' hashes by these columns, each known by the ranks that it gives to them."""
    order, _, is_cut = sort_features(values)
    ranks = np.empty(order.shape, np.uint64)
    np.put_along_axis(ranks, order, is_cut.cumsum(axis=1, dtype=np.uint64) + ~is_cut, axis=1)
    ranks[np.isnan(values.T)] = 0
    columns = _mixed(ranks + _mixed(hashes)).sum(axis=1, keepdims=True)
    refined: Hashes = _mixed(ranks + columns).sum(axis=0)
    return refined


def _mixed(numbers: Hashes) -> Hashes:
    """Scramble the bits, so that sums of different numbers seldom agree.

    A library's hash may change with its version, and the folds of a seed must not.
    """
    for _ in range(2):
        numbers = (numbers + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        numbers ^= numbers >> np.uint64(32)
    return numbers
