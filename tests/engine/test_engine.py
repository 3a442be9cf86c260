"""The engine by itself, against slow obvious versions, and with more than two classes."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayescut.engine.design import _running_variances
from bayescut.engine.plans import plan_for
from bayescut.engine.sample import Sample
from bayescut.engine.search import Chains, best_cuts, largest, running_sums, turning_points
from bayescut.io.weighting import Weighting


@given(st.lists(st.integers(-5, 5), min_size=3, max_size=9), st.integers(1, 3), st.booleans())
def test_the_best_cuts_of_any_scores_equal_brute_force(scores, n_cuts, low_is_positive):
    sums = np.cumsum(scores)
    signs = [1 if (cut % 2 == 1) == low_is_positive else -1 for cut in range(n_cuts)]
    # Two cuts may share a place, where they cancel.
    places = combinations(np.repeat(np.arange(len(sums)), n_cuts), n_cuts)
    best = max(sums[list(own)] @ signs for own in places)
    found = best_cuts(sums[None], np.ones((1, len(sums)), bool), n_cuts, low_is_positive)
    assert found.score[0] == sums[found.index[0]] @ signs == best
    assert largest(sums, "auto") == np.abs(sums).max()


@pytest.mark.parametrize("low_is_positive", [False, True])
def test_chains_among_turning_points_equal_brute_force_among_all_candidates(low_is_positive):
    rng = np.random.default_rng(0)
    sums, usable = rng.integers(-2, 3, (60, 9)).cumsum(axis=1) / 7, rng.random((60, 9)) < 0.8
    places, lengths = turning_points(sums, usable), np.arange(60) % 3 + 1
    chains = Chains.of_sums(np.take_along_axis(sums, places, 1), places >= 0, 3, low_is_positive)
    found, checked = chains.picks(lengths).among_all(places, 9), 0
    for row, n in enumerate(lengths):
        signs = np.where(chains.rising[:n], 1, -1)
        every = np.array(list(combinations(np.flatnonzero(usable[row]), n)))
        gains = sums[row, every] @ signs
        if gains.max() > 1e-9 + (chains.best[0, row] if n == 3 else 0):  # else fewer cuts will do
            best, checked = every[gains > gains.max() - 1e-9], checked + 1
            assert found.score[row] == pytest.approx(gains.max())
            assert found.index[row, :n].tolist() in best.tolist()
            assert set(np.flatnonzero(found.tied[row])) == set(best.ravel())
    assert checked > 30
    assert np.sum(places >= 0) < 0.9 * usable.sum()


def test_running_sums_are_alike_in_any_memory_layout():
    scores = np.random.default_rng(0).integers(-9, 9, (40, 30, 30), dtype=np.int32)
    rows_last = np.moveaxis(scores.copy(), 0, -1)
    assert (running_sums(rows_last, out=rows_last) == np.moveaxis(scores.cumsum(0), 0, -1)).all()


def test_running_variances_equal_those_of_the_clusters_totals():
    rng = np.random.default_rng(0)
    scores, masses = rng.normal(size=(3, 25)), rng.random((3, 25))
    clusters = rng.permuted(np.tile(np.arange(25) % 7, (3, 1)), axis=1)
    order = np.argsort(clusters, kind="stable")
    found, _ = _running_variances(
        scores, masses.cumsum(1) / masses.sum(1)[:, None], clusters, order
    )
    for feature, t in np.ndindex(3, 25):
        centred = (np.arange(25) <= t) - masses[feature, : t + 1].sum() / masses[feature].sum()
        totals = np.bincount(clusters[feature], scores[feature] * centred)
        assert found[feature, t] == pytest.approx(totals @ totals, abs=1e-12)


def test_a_resample_of_three_classes_is_a_row_of_weights_on_the_rows():
    rng = np.random.default_rng(0)
    x, codes, clusters = rng.integers(9, size=90) / 1, np.arange(90) % 3, rng.integers(30, size=90)
    weighting = Weighting(weights=rng.uniform(1, 10, 90), clusters=clusters)
    sample = Sample.of(x, codes, weighting)
    plan, rows = plan_for([sample], (), seed=0), sample.design.rows
    assert (sample.values == x[rows]).all()
    [batch], twin = plan.draw(50), plan_for([sample], (), seed=0)
    by_row = np.vstack([twin.multipliers(count) for count in (7, 43)])[:, plan.units.of_row[rows]]
    for cluster in np.unique(clusters):
        assert not np.ptp(by_row[:, clusters[rows] == cluster], axis=1).any()
    for code, resample in np.ndindex(3, 50):
        weights = weighting.weights[rows] * by_row[resample] * (codes[rows] == code)
        masses = np.bincount(x[rows].astype(int), weights)
        assert batch.masses[code, resample] == pytest.approx(
            masses / masses.sum() * sample.sizes[code]
        )
