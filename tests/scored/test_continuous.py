"""A measured outcome, held to brute force, to scipy's tests and to simulated truths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayescut as bc
from benchmarks.responses import TUNED, Measured, flat

OBSERVED = {"method": "empirical", "n_resamples": 0}
STEP = TUNED["step of 0.8"]


def cut(x, y, ranks=False, **options):
    return bc.cutpoint(x, bc.Continuous(y, ranks=ranks), **options)


def figures(result):
    return np.hstack([(m.apparent, m.validated, *m.interval) for m in result.metrics.values()])


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_the_observed_optimum_leaves_the_least_sum_of_squares(seed, ranks, weighted):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=40).round(1), rng.standard_t(1, 40)
    w = rng.integers(1, 4, 40) if weighted else np.ones(40)
    scores = ((y[:, None] > y) + (y[:, None] == y) / 2) @ w if ranks else y

    def within(at):
        sides = [x < at, x >= at]
        if min(w[own].sum() for own in sides) < w.sum() / 10:
            return np.inf
        return sum(w[s] @ (scores[s] - np.average(scores[s], weights=w[s])) ** 2 for s in sides)

    found = cut(x, y, ranks, weights=w, **OBSERVED)
    assert within(found.cut) == pytest.approx(min(map(within, np.unique(x))))
    high = found.rule.is_positive(x)
    means = [np.average(y[own], weights=w[own]) for own in (high, ~high)]
    assert found.metrics["difference"].apparent == pytest.approx(means[0] - means[1])


def test_a_stated_cut_has_welchs_interval_and_test_and_mann_whitneys_concordance():
    x, y = Measured(lambda z: z / 3, noise="spread that grows").sample(90, np.random.default_rng(0))
    y = y.round(1)
    found, high, low = (
        bc.assess(0.5, x, bc.Continuous(y), direction="higher"),
        y[x >= 0.5],
        y[x < 0.5],
    )
    welch = stats.ttest_ind(high, low, equal_var=False)
    assert found.p_value == pytest.approx(welch.pvalue)
    assert found.metrics["difference"].interval == pytest.approx(welch.confidence_interval())
    pairs = stats.mannwhitneyu(high, low).statistic / len(high) / len(low)
    assert found.metrics["concordance"].apparent == pytest.approx(pairs)
    group = found.groups[1]
    assert (group.median, group.standard_deviation) == pytest.approx(
        (np.median(high), high.std(ddof=1))
    )


def test_repeating_each_row_in_its_cluster_adds_no_evidence():
    x, y = STEP.sample(80, np.random.default_rng(1))
    once = bc.assess(0.4, x, bc.Continuous(y))
    thrice = bc.assess(0.4, x.repeat(3), bc.Continuous(y.repeat(3)), cluster=np.arange(240) // 3)
    assert thrice.metrics["difference"].interval == pytest.approx(
        once.metrics["difference"].interval
    )


def test_the_default_takes_a_cluster_of_copies_for_one_row():
    x, y = STEP.sample(150, np.random.default_rng(1))
    once = cut(x, y, n_resamples=0)
    copied = cut(x.repeat(4), y.repeat(4), cluster=np.arange(600) // 4, n_resamples=0)
    totals = [own.search.estimate.model.grid.totals.clip(0).sum() for own in (once, copied)]
    rows = [own.search.estimate.model.grid.exposure.sum() for own in (once, copied)]
    assert totals[1] / rows[1] == pytest.approx(totals[0] / rows[0], rel=0.2)


def test_units_order_mirroring_and_counts_change_nothing():
    rng = np.random.default_rng(2)
    (x, y), counts, order = STEP.sample(120, rng), rng.integers(1, 3, 120), rng.permutation(120)
    one = cut(x.repeat(counts), y.repeat(counts), n_resamples=50)
    other = cut(-1e-9 * x[order], 1e-30 * (y[order] + 1e4), counts=counts[order], n_resamples=50)
    assert -1e9 * other.cut == pytest.approx(one.cut)
    assert other.rule.direction == "lower"
    assert other.p_value == pytest.approx(one.p_value)
    assert 1e30 * figures(other)[0] == pytest.approx(figures(one)[0])
    assert figures(other)[:4] * 1e30 == pytest.approx(figures(one)[:4], rel=0.02)


def test_gross_errors_move_neither_the_default_cut_nor_the_test():
    x, y = STEP.sample(400, np.random.default_rng(3))
    spoilt = np.where(np.isin(x.argsort().argsort(), [50, 60, 70]), 1e4, y)
    clean, found = cut(x, y, n_resamples=0), cut(x, spoilt, n_resamples=100)
    assert found.cut == pytest.approx(clean.cut, abs=0.05)
    assert (found.rule.direction, found.p_value < 1e-4) == ("higher", True)
    high = x >= found.cut
    assert found.metrics["difference"].apparent == pytest.approx(
        spoilt[high].mean() - spoilt[~high].mean()
    )
    assert (found.outliers.rows, found.may_be_chance) == (3, False)
    assert "3 rows lie far from the others" in " ".join(str(found).split())
    assert cut(x, spoilt, **OBSERVED).cut < -0.5
    stated = bc.assess(0.4, x, bc.Continuous(spoilt, ranks=True)).summary().parts[0]
    assert "their means do not bear that out" in stated


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_clean_step_is_placed_in_its_gap(noise):
    x = np.arange(200.0)
    found = cut(
        x, 50 * (x >= 165) + noise * np.random.default_rng(0).normal(size=200), n_resamples=50
    )
    assert (found.cut, found.step.verdict, found.outliers.rows) == (164.5, "step", 0)
    assert np.ptp(found.intervals) < 8


def test_a_line_is_called_a_trend_and_two_values_neither():
    x, y = Measured(lambda z: z).sample(400, np.random.default_rng(4))
    assert "A smooth trend fits better than a step" in str(cut(x, y, n_resamples=0))
    assert cut(x > 0, y, n_resamples=0).step is None


def test_auto_has_far_less_regret_on_a_line():
    line, rng = TUNED["linear, 0.5 z"], np.random.default_rng(5)
    samples = [line.sample(300, rng) for _ in range(25)]
    cuts = [
        [cut(*own, method=m, n_resamples=0).cut for m in ("auto", "empirical")] for own in samples
    ]
    auto, observed = line.regret(np.array(cuts)).mean(axis=0)
    assert observed > 2.5 * auto


def test_in_noise_the_test_holds_its_level_and_validation_takes_the_difference_away():
    rng, noise = np.random.default_rng(6), Measured(flat)
    found = [cut(*noise.sample(100, rng), method="empirical", n_resamples=40) for _ in range(40)]
    apparent, validated, low, high = np.array([figures(own)[:4] for own in found]).T
    assert apparent.mean() > 0.4 > 0.12 > abs(validated.mean())
    assert np.mean((low <= 0) & (high >= 0)) >= 0.9
    assert sum(own.separates for own in found) <= 5


def test_three_groups_subgroups_and_a_saved_rule(tmp_path):
    rng = np.random.default_rng(7)
    x = rng.random(300)
    table = pd.DataFrame({"x": x, "bp": 3 * np.searchsorted([0.3, 0.7], x) + rng.normal(size=300)})
    table["site"], y = rng.choice(["a", "b"], 300), bc.Continuous("bp")
    found = bc.cutpoint("x", y, data=table, max_cuts=2, by="site", n_resamples=40)
    assert found.cuts == pytest.approx((0.3, 0.7), abs=0.02)
    assert found.metrics["intermediate_difference"].apparent == pytest.approx(3, abs=0.3)
    assert [len(own.cuts) for own in found.subgroups.results.values()] == [2, 2]
    found.rule.save(tmp_path / "rule.json")
    rule = bc.load(tmp_path / "rule.json")
    assert rule.predict([0.1, 0.5, 0.9]).tolist() == ["low bp", "intermediate bp", "high bp"]
    again = bc.assess(rule, "x", y, data=table, by="site")
    assert again.metrics["difference"].apparent == found.metrics["difference"].apparent
    assert list(again.subgroups.results) == ["a", "b"]


def test_rows_without_an_outcome_are_counted():
    found = cut([1, 2, 3, 4, None, 6], [1.5, "NA", -2, 7, 1, None], n_resamples=0)
    assert dict(found.rows.dropped) == {"missing outcome": 2, "missing value": 1}


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([2, 2, None, 2], {}, "'y' is constant"),
        ([1, np.inf, 2, 3], {}, "finite number in each row"),
        ([1, "<0.5", 2, 3], {}, "'<0.5'"),
        ([1, "high", 2, 3], {}, "must hold numbers"),
        ([1e200, 1, 2, 3], {}, "other units"),
        ([1, 2, 3, 4], {"positive": 1}, "positive has no effect"),
        ([1, 2, 3, 4], {"criterion": "f1"}, "no effect on a continuous outcome"),
        ([1, 2, 3, 4], {"method": "kde"}, "needs two classes"),
        ([1, 2, 3, 4], {"adjust": [1, 2, 1, 2]}, "is for risk groups"),
    ],
)
def test_bad_input_is_named(y, options, message):
    with pytest.raises(bc.InputError, match=message):
        cut([1, 2, 3, 4], y, **options)


def test_a_measurement_given_as_classes_is_pointed_here():
    with pytest.raises(bc.InputError, match=r"bc\.Continuous"):
        bc.cutpoint(np.arange(30), np.arange(30) / 7)


def test_a_sweep_is_refused_without_advice_that_suits_only_a_time_to_an_event():
    result = bc.assess(2.5, range(6), bc.Continuous([1, 2, 3, 7, 8, 9]))
    with pytest.raises(bc.InputError, match=r"two classes has costs to sweep\.$"):
        bc.sweep(result)
