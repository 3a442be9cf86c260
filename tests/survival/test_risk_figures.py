"""The figures of risk groups, held to R's survival 3.5 and maxstat 0.7, and to lifelines."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayescut as bc

DAYS, YEARS = bc.Survival("rfstime", "status"), bc.Survival("years", "status")


@pytest.fixture(scope="module")
def gbsg(reference):
    table = pd.read_csv(reference / "gbsg.csv")
    return table.assign(
        years=np.ceil(table.rfstime / 365),
        entry=table.rfstime * (table.age % 4) // 5,
        weight=1 + table.age % 3,
        spread="n" + table.nodes.clip(upper=3).astype(str),
    )


def chi_square(result, freedom=1):
    return stats.chi2.isf(result.p_value, freedom)


def standard_error(metric, scale=np.log, freedom=np.inf):
    return np.diff(scale(metric.interval))[0] / 2 / stats.t.ppf(0.975, freedom)


@pytest.mark.parametrize(
    ("name", "file", "x", "y"),
    [
        *((f"gbsg {x}", "gbsg.csv", x, DAYS) for x in ("pgr", "nodes", "age")),
        (
            "pbc bili, death (2), transplant (1) censored",
            *("pbc.csv", "bili", bc.Survival("time", "status", event=2, competing=1)),
        ),
    ],
)
def test_the_observed_optimum_is_maxstats(reference, name, file, x, y):
    r = json.loads((reference / "outcomes.json").read_text())[name]["logrank"]
    found = bc.cutpoint(x, y, data=reference / file, method="empirical", n_resamples=0)
    assert found.optima == (tuple(r["gap"]),)
    assert found.views.statistic().observed.max() == pytest.approx(r["maxstat_statistic"])
    assert found.p_value == pytest.approx(r["permutation_p"], rel=0.05, abs=1e-5)
    above, ratio = r["hazard_ratio_above"], found.metrics["hazard_ratio"]
    assert ratio.apparent == pytest.approx(max(above, 1 / above))
    assert found.rule.direction == ("higher" if above > 1 else "lower")
    assert (ratio.validated, ratio.interval) == (None, None)  # the usual interval would be wrong
    assert (found.study.events, found.groups[1].rows) == (r["events"], r["rows_above"])
    medians = [np.nan if own == "NA" else own for own in r["median_below_above"]]
    np.testing.assert_equal([group.median for group in found.groups], medians)
    stated = bc.assess(found.rule, x, y, data=reference / file)
    assert standard_error(stated.metrics["hazard_ratio"]) == pytest.approx(r["log_hazard_ratio_se"])
    assert chi_square(stated) == pytest.approx(r["unadjusted_logrank_chi2"])


@pytest.mark.parametrize(
    ("x", "cut", "statistic"), [("er", 8.5, 5.0273848), ("age", 42.5, 2.8503348)]
)
def test_tied_times_are_scored_as_maxstat_scores_them(gbsg, x, cut, statistic):
    found = bc.cutpoint(x, YEARS, data=gbsg, method="empirical", n_resamples=0)
    assert (found.cut, found.views.statistic().observed.max()) == pytest.approx((cut, statistic))


def test_medians_and_restricted_means_are_survfits(gbsg):
    high, low = bc.assess(22, "pgr", DAYS, data=gbsg, mean_until=2000).groups
    np.testing.assert_equal(
        [high.median_interval, low.median_interval], [(855, 1366), (1989, np.nan)]
    )
    for group, mean, error in ((high, 1173.786099, 44.90154488), (low, 1558.750691, 31.84428562)):
        limits = mean + error * stats.norm.ppf([0.025, 0.5, 0.975])
        assert sorted([group.restricted_mean, *group.restricted_mean_interval]) == pytest.approx(
            limits
        )


def test_heavy_ties_are_as_in_coxph_survdiff_zph_and_concordance(gbsg):
    found = bc.assess(22, "pgr", YEARS, data=gbsg)
    ratio, concordance = found.metrics.values()
    assert (ratio.apparent, *ratio.interval) == pytest.approx((2.1597584, 1.7196319, 2.7125319))
    assert chi_square(found) == pytest.approx(45.3113829)
    assert found.proportionality.p_value == pytest.approx(0.0093872018)
    assert concordance.apparent == pytest.approx(0.61256153)
    assert standard_error(concordance, np.array) == pytest.approx(0.015574662)
    assert "The hazards are not proportional (p = 0.0094)" in str(found)


def test_three_groups_are_as_in_r(gbsg):
    found = bc.assess([4, 10], "nodes", DAYS, data=gbsg)
    assert (
        str(found.rule)
        == "high risk if nodes >= 10, low risk if nodes < 4, otherwise intermediate risk"
    )
    figures = [metric.apparent for metric in found.metrics.values()]
    assert figures == pytest.approx([3.9703525, 2.0905358, 0.64299778])
    assert (chi_square(found, 2), found.proportionality.p_value) == pytest.approx(
        (96.530457, 0.20557108)
    )


def test_stated_cuts_whose_outer_groups_are_pooled_are_still_tested_as_three(gbsg):
    found, ordered = (
        bc.assess([43, 50], "age", DAYS, data=gbsg, direction=side) for side in ("auto", "higher")
    )
    assert (found.rule.direction, found.p_value) == ("outside", ordered.p_value)


def test_adjusting_for_a_number_and_categories_is_as_in_coxph(gbsg):
    found = bc.assess(22, "pgr", DAYS, data=gbsg, adjust=["age", "spread"])
    ratio = found.metrics["adjusted_hazard_ratio"]
    assert (ratio.apparent, *ratio.interval) == pytest.approx((2.1482939, 1.7076831, 2.7025897))


def test_delayed_entry_is_as_in_coxph(gbsg):
    found = bc.assess(22, "pgr", bc.Survival("rfstime", "status", entry="entry"), data=gbsg)
    ratio, concordance = found.metrics.values()
    assert (ratio.apparent, *ratio.interval) == pytest.approx((2.0529283, 1.6335862, 2.5799157))
    assert concordance.apparent == pytest.approx(0.59014287)


def test_weights_have_the_robust_variance_of_r(gbsg):
    found = bc.assess(22, "pgr", YEARS, data=gbsg, weights="weight")
    ratio, freedom = found.metrics["hazard_ratio"], gbsg.weight.sum() ** 2 / sum(gbsg.weight**2) - 1
    assert (ratio.apparent, chi_square(found)) == pytest.approx((2.3177987, 41.395713))
    assert standard_error(ratio, freedom=freedom) == pytest.approx(0.12449877)
    high = bc.assess(22, "pgr", DAYS, data=gbsg, weights="weight").views.survival()[0]
    at = np.searchsorted(high.x, 1000, "right") - 1
    assert (high.y[at], high.low[at], high.high[at]) == pytest.approx(
        (0.51155, 0.4426, 0.5762), abs=3e-4
    )


def test_clusters_have_the_robust_variance_of_r(reference):
    y, eyes = bc.Survival("futime", "status"), reference / "retinopathy.csv"
    found = bc.assess(10, "risk", y, data=eyes, cluster="id")
    ratio, concordance = found.metrics.values()
    assert (ratio.apparent, chi_square(found)) == pytest.approx((2.0417775, 17.068625))
    assert standard_error(ratio, freedom=196) == pytest.approx(0.17021209)
    assert standard_error(concordance, np.array, 196) == pytest.approx(0.020180063)


def test_curves_and_ratios_are_those_of_lifelines():
    lifelines, rng = pytest.importorskip("lifelines"), np.random.default_rng(0)
    x, age = rng.normal(size=(2, 200))
    time = np.ceil(12 * rng.exponential(size=200) / np.exp(x / 2 + age / 3)) + 2
    rows = pd.DataFrame({"high": x >= 0, "age": age, "time": time, "died": rng.random(200) < 0.7})
    rows["entry"] = rng.integers(0, 3, 200) * 0.9
    y = bc.Survival(rows.time, rows.died, entry=rows.entry)
    found = bc.assess(0, x, y, direction="higher", adjust=age)
    cox = lifelines.CoxPHFitter().fit(rows, "time", "died", entry_col="entry")
    ratio = found.metrics["adjusted_hazard_ratio"]
    assert np.log(ratio.interval) == pytest.approx(cox.confidence_intervals_.loc["high"], rel=1e-4)
    for curve, (_, own) in zip(found.curves, rows.groupby("high"), strict=True):
        theirs = lifelines.KaplanMeierFitter().fit(own.time, own.died, entry=own.entry)
        times = curve.sets.times[curve.table.survival > 0]
        assert curve.table.survival_at(times) == pytest.approx(theirs.predict(times))
        assert curve.band.T[: len(times)] == pytest.approx(
            theirs.confidence_interval_.loc[times].values
        )
        assert curve.median()[0] == theirs.median_survival_time_


def test_the_median_follow_up_of_a_curve_that_rests_at_a_half_is_the_middle_of_that_stretch():
    # The reverse Kaplan-Meier curve is 1/2 from 3 to 4, and R's survfit gives 3.5.
    found = bc.assess(2.5, [1, 2, 3, 4, 5], bc.Survival([1, 2, 3, 4, 5], [1, 0, 0, 0, 0]))
    assert found.study.median_follow_up() == 3.5


def test_a_restricted_mean_has_greenwoods_variance_under_delayed_entry_too():
    rng = np.random.default_rng(0)
    x, time, died = np.arange(80), rng.integers(2, 15, 80), rng.random(80) < 0.7
    entry = time * rng.integers(0, 3, 80) // 4
    found = bc.assess(39.5, x, bc.Survival(time, died, entry=entry), mean_until=10)
    steps = np.arange(1, 10)[:, None]
    at_risk = ((entry < steps) & (steps <= time))[:, :40].sum(axis=1)
    deaths = (died & (time == steps))[:, :40].sum(axis=1)
    areas_after = np.cumsum(np.cumprod(1 - deaths / at_risk)[::-1])[::-1]
    error = np.sqrt(np.sum(areas_after**2 * deaths / (at_risk * (at_risk - deaths))))
    expected = stats.norm.interval(0.95, 1 + areas_after[0], error)
    assert found.groups[0].restricted_mean_interval == pytest.approx(expected)
