"""The default method's intervals, against known truths. The full simulations are in benchmarks/."""

import json

import numpy as np
import pytest

import bayescut as bc
from bayescut.outcomes.binary.methods.auto import fitting


def labelled(negatives, positives):
    x = np.r_[negatives, positives]
    return x, np.arange(len(x)) >= len(negatives)


def intervals(draw, samples, **options):
    rng = np.random.default_rng(4)
    options = {"direction": "higher", "n_resamples": 1} | options
    results = [bc.cutpoint(*labelled(*draw(rng)), **options) for _ in range(samples)]
    return np.array([result.intervals[0] for result in results if result.cuts])


def coverage(found, truth):
    return np.mean((found[:, 0] <= truth) & (truth <= found[:, 1]))


def subtypes(rng):
    """The densities cross at 1.382."""
    return rng.normal(size=150), rng.normal(np.where(rng.random(50) < 0.4, 0.3, 3))


def test_intervals_cover_where_the_simple_models_are_nearly_right():
    assert coverage(intervals(subtypes, 150), 1.382) >= 0.9


def test_intervals_still_cover_when_the_rows_are_many():
    def draw(rng):
        return rng.normal(size=10_000), rng.normal(np.where(rng.random(10_000) < 0.4, 0.3, 3))

    assert coverage(intervals(draw, 60), 1.382) >= 0.9


def test_that_check_fails_without_the_calibration(monkeypatch):
    monkeypatch.setattr(fitting, "DISCREPANCY", 0)
    assert coverage(intervals(subtypes, 150), 1.382) < 0.9


def test_intervals_cover_and_are_narrower_than_the_empirical_ones():
    def gamma(rng):
        return rng.gamma(2, 1, 150), rng.gamma(2, 3, 100)

    ours, plain = intervals(gamma, 60), intervals(gamma, 60, method="empirical", n_resamples=200)
    assert coverage(ours, 3 * np.log(3)) >= 0.9
    assert np.ptp(ours, axis=1).mean() < 0.8 * np.ptp(plain, axis=1).mean()


def zeros(rng):
    return (rng.lognormal(size=100) * (rng.random(100) < share) for share in (0.3, 0.8))


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (lambda rng: (rng.exponential(size=500), 0.7 + rng.exponential(size=500)), 0.7),
        (lambda rng: (rng.exponential(size=30), 0.7 + rng.exponential(size=30)), 0.7),
        (zeros, 1e-9),
        (lambda rng: (rng.normal(size=100), rng.normal(2, size=2)), 1),
        (lambda rng: (rng.normal(size=100), rng.normal(3, size=5)), 1.5),
    ],
    ids=["an edge", "an edge in few rows", "a point mass", "two cases", "five cases"],
)
def test_intervals_cover_in_hard_places(draw, truth):
    assert coverage(intervals(draw, 50), truth) >= 0.9


def test_the_interval_covers_a_cut_far_in_a_tail():
    def draw(rng):
        return rng.normal(size=300), rng.normal(2, size=300)

    found = intervals(draw, 40, criterion="bayes", prevalence=0.01)
    assert coverage(found, 1 + np.log(99) / 2) >= 0.9


def test_an_interval_is_open_where_the_rows_cannot_bound_the_cut(tmp_path):
    rng = np.random.default_rng(0)
    x, y = labelled(rng.normal(size=40), rng.normal(2, size=40))
    for sign, words in ((1, "or more"), (-1, "or less")):
        result = bc.cutpoint(sign * x, y, criterion="bayes", prevalence=0.01, n_resamples=50)
        assert result.intervals[0][sign > 0] == sign * np.inf
        assert words in str(result).splitlines()[0]
        json.dumps(result.to_dict(), allow_nan=False)
    result.report(tmp_path / "report.html")
    assert "or less" in (tmp_path / "report.html").read_text()


def test_the_limits_do_not_move_with_the_seed(reference):
    options = {"data": reference / "asah.csv", "positive": "Poor", "n_resamples": 50}
    found = {bc.cutpoint("s100b", "outcome", rng=seed, **options).intervals for seed in range(4)}
    assert len(found) == 1
