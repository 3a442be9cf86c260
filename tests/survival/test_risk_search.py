"""The search for risk groups, its test and its validation, against brute force and the truth."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescut as bc
from benchmarks.hazards import NOISE, TUNED, Population

LINEAR, STEP = Population(lambda z: 0.5 * z), Population(lambda z: 1.0 * (z >= 0.4))
SEEDS = st.integers(0, 10**6)


def cut(x, time, event, **options):
    return bc.cutpoint(x, bc.Survival(time, event), **{"n_resamples": 0} | options)


def figures(result):
    ratio = result.metrics["hazard_ratio"]
    return [result.p_value, ratio.apparent, ratio.validated, *ratio.interval]


def scores(time, event):
    """Log-rank scores, straight from their definition."""
    steps = event / (time >= time[:, None]).sum(axis=1)
    return event - (time <= time[:, None]) @ steps


def between_groups(x, own, cuts, least):
    groups = np.searchsorted(cuts, x, "right")
    sizes = np.bincount(groups, minlength=len(cuts) + 1)
    return (np.bincount(groups, own) ** 2 / sizes).sum() if sizes.min() >= least else 0


@given(SEEDS, st.sampled_from([2, 3]), st.sampled_from([0.1, 0.25]))
def test_the_observed_optimum_is_the_best_of_all_cuts(seed, groups, share):
    x, time, event = LINEAR.sample(40, np.random.default_rng(seed))
    x, own = x.round(1), scores(time, event)
    found = cut(x, time, event, method="empirical", n_groups=groups, min_share=share)
    every = combinations(np.unique(x)[1:], groups - 1)
    best = max(between_groups(x, own, cuts, 40 * share) for cuts in every)
    assert between_groups(x, own, found.cuts, 40 * share) == pytest.approx(best)


@settings(max_examples=8)
@given(SEEDS, st.sampled_from(["auto", "empirical"]), st.sampled_from([1e-9, 3.0, 1e12]))
def test_units_and_the_order_of_rows_change_nothing(seed, method, unit):
    rng = np.random.default_rng(seed)
    x, time, event = LINEAR.sample(120, rng)
    x, time, order = x.round(1), time.round(1), rng.permutation(120)
    one = cut(x, time, event, method=method, n_resamples=50)
    other = cut(unit * x[order], time[order] / unit, event[order], method=method, n_resamples=50)
    assert [other.cut, *other.intervals[0]] == pytest.approx(
        unit * np.array([one.cut, *one.intervals[0]])
    )
    assert figures(other) == pytest.approx(figures(one))


@pytest.mark.parametrize("method", ["auto", "empirical"])
def test_a_mirrored_marker_has_the_mirrored_rule(method):
    x, time, event = LINEAR.sample(150, np.random.default_rng(1))
    one, other = (cut(sign * x, time, event, method=method, n_resamples=200) for sign in (1, -1))
    assert (one.rule.direction, other.rule.direction) == ("higher", "lower")
    assert [-other.cut, *figures(other)] == pytest.approx([one.cut, *figures(one)], rel=1e-3)


def test_counts_stand_for_rows_and_the_scale_of_weights_is_nothing():
    rng = np.random.default_rng(2)
    rows, counts = LINEAR.sample(90, rng), rng.integers(1, 4, 90)
    counted = cut(*rows, counts=counts, n_resamples=50)
    repeated = cut(*(np.repeat(own, counts) for own in rows), n_resamples=50)
    assert (counted.cut, counted.groups, figures(counted)) == (
        repeated.cut,
        repeated.groups,
        figures(repeated),
    )
    weighted = [cut(*rows, weights=counts * unit, n_resamples=50) for unit in (1, 1e-7)]
    assert figures(weighted[0]) == pytest.approx(figures(weighted[1]))
    assert (
        weighted[0].metrics["hazard_ratio"].interval[0]
        < counted.metrics["hazard_ratio"].interval[0]
    )


def test_copies_of_a_patient_add_no_evidence():
    rows = LINEAR.sample(150, np.random.default_rng(3))
    once = cut(*rows, n_resamples=300)
    copies = cut(
        *(np.tile(own, 4) for own in rows), cluster=np.tile(np.arange(150), 4), n_resamples=300
    )
    assert figures(copies)[1:] == pytest.approx(figures(once)[1:], rel=0.12)
    assert once.p_value / 3 < copies.p_value < 0.05


@pytest.mark.parametrize(("levels", "follow_up"), [(None, 3), (4, 3), (None, 0.4), (None, 0.05)])
def test_the_p_value_is_that_of_permuting_the_rows(levels, follow_up):
    rng, population = np.random.default_rng(4), replace(NOISE, follow_up=follow_up)
    _, time, event = population.sample(200, rng)
    x, own = np.arange(200) // (200 // (levels or 200)), scores(time, event)
    below = np.flatnonzero(np.diff(x)) + 1
    below = below[(below >= 20) & (below <= 180)]
    orders = rng.permuted(np.tile(np.arange(200), (20_000, 1)), axis=1)
    sums = np.cumsum(own[orders], axis=1)[:, below - 1]
    null = np.abs(sums / np.sqrt(below * (200 - below))).max(axis=1)
    for p in (0.2, 0.05, 0.01):
        at = np.argsort(-null)[round(p * len(null))]
        found = cut(x, time[orders[at]], event[orders[at]], method="empirical").p_value
        assert found == pytest.approx(np.mean(null >= null[at] * (1 - 1e-9)), rel=0.25)


def test_small_p_values_are_resolved():
    samples = (LINEAR.sample(rows, np.random.default_rng(5)) for rows in (500, 2000, 6000))
    p = [cut(*own, method="empirical").p_value for own in samples]
    assert 1e-7 > p[0] > 1e15 * p[1] > 1e60 * p[2] > 0


def test_the_test_keeps_its_level_where_follow_up_depends_on_the_marker():
    rng, rejected = np.random.default_rng(6), []
    for _ in range(150):
        x, death = rng.random(300), rng.exponential(size=300)
        left = rng.uniform(0, np.where(x > 0.85, 6, 0.3))  # permuting rejects a third of these
        rejected.append(
            cut(x, np.minimum(death, left), death <= left, method="empirical").separates
        )
    assert np.mean(rejected) < 0.08


@pytest.mark.parametrize("method", ["auto", "empirical"])
@pytest.mark.parametrize("population", [NOISE, STEP], ids=["noise", "step"])
def test_the_validated_ratio_is_the_rules_true_one(method, population):
    rng, errors, covered = np.random.default_rng(7), [], []
    for _ in range(80):
        found = cut(*population.sample(150, rng), method=method, n_resamples=60)
        [truth], ratio = population.log_hazard_ratios(found.rule), found.metrics["hazard_ratio"]
        errors.append(np.log([ratio.apparent, ratio.validated]) - truth)
        covered.append(ratio.interval[0] <= np.exp(truth) <= ratio.interval[1])
    apparent, validated = np.mean(errors, axis=0)
    assert apparent > max(0.05, 2 * validated)  # so there was something to correct
    assert abs(validated) < 0.05 + 2 * np.std(errors, axis=0)[1] / np.sqrt(80)
    assert np.mean(covered) > 0.88


def test_auto_loses_less_than_the_observed_optimum_and_its_interval_covers():
    rng, regrets, covered = np.random.default_rng(8), [], []
    for _ in range(40):
        rows = LINEAR.sample(300, rng)
        found = cut(*rows, n_resamples=100)
        regrets.append(LINEAR.regret([found.cut, cut(*rows, method="empirical").cut]))
        covered.append(found.intervals[0][0] <= LINEAR.best_gap[1] <= found.intervals[0][1])
    auto, observed = np.mean(regrets, axis=0)
    assert observed > 2.5 * auto
    assert np.mean(covered) > 0.88


@pytest.mark.parametrize("method", ["auto", "empirical"])
@pytest.mark.parametrize(
    ("levels", "direction", "calls"),
    [
        ((0, 0.9, 1.8), "higher", [0, 2, 1]),
        ((1.2, 0, 1.2), "outside", [1, 0, 1]),
        ((0, 1.2, 0), "inside", [0, 1, 0]),
        ((2, 0, 0.8), "lower", [1, 0, 2]),
    ],
)
def test_three_groups_are_found_in_order_or_as_a_u(method, levels, direction, calls):
    population = Population(lambda z: np.take(levels, np.searchsorted([-0.6, 0.5], z)))
    rows = population.sample(1200, np.random.default_rng(9))
    found = cut(*rows, method=method, max_cuts=2, n_resamples=40)
    assert found.cuts == pytest.approx((-0.6, 0.5), abs=0.15)
    assert (found.rule.direction, found.rule.calls) == (direction, calls)
    assert found.third_group.p_value < 0.001
    truth = population.log_hazard_ratios(found.rule)[0]  # its standard error is about 0.1
    assert np.log(found.metrics["hazard_ratio"].validated) == pytest.approx(truth, abs=0.3)


def test_with_many_rows_the_interval_does_not_close_on_a_shape_that_is_slightly_off():
    population, rng = TUNED["sigmoid, skewed marker"], np.random.default_rng(12)
    for _ in range(3):
        [(low, high)] = cut(*population.sample(10_000, rng), n_resamples=100).intervals
        assert low < population.best_gap[1] < high


def test_a_third_group_is_kept_only_if_it_adds_to_two_or_is_demanded():
    rng = np.random.default_rng(10)
    samples = [STEP.sample(200, rng) for _ in range(60)]
    kept = [len(cut(*rows, method="empirical", max_cuts=2).cuts) == 2 for rows in samples]
    assert sum(kept) <= 7  # 5% of 60 is 3, and over 7 has a chance of 1%
    rows = samples[kept.index(False)]
    assert "no evidence that three do better" in str(cut(*rows, max_cuts=2))
    demanded = cut(*rows, n_groups=3)
    assert len(demanded.groups) == 3
    assert "No evidence that three groups do better than two" in str(demanded)


@pytest.mark.parametrize("method", ["auto", "empirical"])
def test_a_group_with_no_events_has_a_finite_ratio_and_says_so(method):
    rng = np.random.default_rng(11)
    x, time = np.arange(100) // 50, rng.exponential(size=100)
    found = cut(x, time, (x == 1) & (rng.random(100) < 0.5), method=method, n_resamples=100)
    ratio = found.metrics["hazard_ratio"]
    assert 3 < ratio.interval[0] < ratio.validated <= ratio.apparent < 200 < ratio.interval[1] < 1e5
    assert "The low-risk group has no events" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("x", "options", "reason"),
    [
        (np.ones(60), {}, "x is constant"),
        (np.arange(60) > 56, {}, "Too many rows share one value of x"),
        (np.arange(60), {"direction": "higher"}, "At no cut do the higher values"),
    ],
)
def test_where_there_is_no_cut_the_result_says_why(x, options, reason):
    found = cut(1.0 * x, np.arange(60), np.ones(60, bool), n_resamples=20, **options)
    assert (found.cuts, found.p_value, found.to_dict()["metrics"]["hazard_ratio"]["apparent"]) == (
        (),
        1,
        None,
    )
    assert str(found).startswith(f"No cut. {reason}")
    with pytest.raises(bc.InputError, match=reason):
        _ = found.cut


@given(st.data())
def test_any_small_table_gives_finite_figures_or_none(data):
    size = data.draw(st.integers(2, 12))
    x, time = (data.draw(st.lists(st.integers(0, 4), min_size=size, max_size=size)) for _ in "xt")
    event = [True, *data.draw(st.lists(st.booleans(), min_size=size - 1, max_size=size - 1))]
    found = cut(x, time, event, n_resamples=20, n_groups=data.draw(st.sampled_from([2, 3])))
    assert 0 < found.p_value <= 1
    assert sum(group.rows for group in found.groups) == size
    assert "inf" not in str(found.to_dict()["metrics"])
    assert "nan" not in str(found).split()
