"""A cut at a horizon, against R's values, brute force and simulation."""

import json
import shlex

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import bayescut as bc
from bayescut.engine.plans import plan_for
from bayescut.outcomes.binary.auc import delong

QUICK = {"method": "empirical", "n_resamples": 0}


def cohort(rows, seed=0, censoring=1.0, effect=1.0):
    """A marker, a time and a status: 1 is the event, 2 competes with it, and 0 is censored."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    rates = np.array([np.full(rows, censoring), np.exp(effect * x), np.full(rows, 0.3)])
    times = rng.exponential(1 / rates)
    return x, times.min(axis=0), times.argmin(axis=0)


def outcome(time, status, horizon=0.7, **more):
    return bc.Survival(time, status, 1, [2] if 2 in status else [], horizon, **more)


def by_hand(time, status, horizon, weights):
    """Inverse Kaplan-Meier weights of the censoring times, one step at a time."""
    found = weights * ~((status == 0) & (time < horizon))
    for when in np.unique(time[(status == 0) & (time < horizon) & (weights > 0)]):
        later, lost = time > when, (time == when) & (status == 0)
        found[later] *= 1 + weights[lost].sum() / weights[later].sum()
    return found


@pytest.mark.parametrize(
    ("key", "file", "x", "y"),
    [
        ("gbsg pgr", "gbsg.csv", "pgr", bc.Survival("rfstime", "status", horizon=1825)),
        (
            "pbc bili, death (2), transplant (1) competing",
            *("pbc.csv", "bili", bc.Survival("time", "status", 2, 1, 1825)),
        ),
    ],
)
def test_agrees_with_r(reference, key, file, x, y):
    expected = json.loads((reference / "outcomes.json").read_text())[key]["at_horizon"]
    found = bc.cutpoint(x, y, data=reference / file, **QUICK)
    assert expected["gap"][0] < float(found.rule.printed[0]) <= expected["gap"][1]
    for name in ("sensitivity", "specificity", "auc"):
        assert found.metrics[name].apparent == pytest.approx(expected[name], abs=1e-8)
    assert found.table.prevalence == pytest.approx(expected["risk"], abs=1e-8)
    # R corrects for degrees of freedom by all the rows, and we by those of the rarer class.
    rows, rarer = found.rows.used, min(found.study.sizes.negatives, found.study.sizes.positives)
    scale = np.sqrt(rows / (rows - 1) * (rarer - 1) / rarer)
    assert delong(found.sample)[1] * scale == pytest.approx(expected["auc_se"], rel=2e-4)


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 5), st.integers(0, 2), st.integers(1, 3)),
        min_size=2,
        max_size=25,
    )
)
def test_figures_are_those_of_weights_found_by_hand(rows):
    x, time, status, weights = np.array([(0, 1, 1, 1), (4, 3, 0, 1), *rows], float).T
    y = outcome(time, status, 3)
    masses, is_case = by_hand(time, status, 3, weights), (status == 1) & (time <= 3)
    assume(masses[x < 2].any() and masses[x >= 2].any())
    for role in ("weights", "counts"):
        found = bc.assess(2, x, y, direction="higher", **{role: weights}).table
        assert found.sensitivity == pytest.approx(np.average(x >= 2, weights=masses * is_case))
        assert found.specificity == pytest.approx(np.average(x < 2, weights=masses * ~is_case))
        assert found.ppv == pytest.approx(np.average(is_case, weights=masses * (x >= 2)))


def test_each_resample_refits_the_weights():
    x, time, status = cohort(60)
    sample = bc.cutpoint(x, outcome(time, status), **QUICK).sample
    plan, twin = (plan_for([sample], (), seed=1) for _ in range(2))
    [batch], everyone = plan.draw(5), sample.design.everyone
    drawn = np.empty((5, len(x)))
    drawn[:, everyone.rows] = twin.multipliers(5)[:, twin.units.holding(everyone)]
    is_case, known = (status == 1) & (time <= 0.7), np.isin(x, sample.values)
    for weights, masses in zip(drawn, batch.masses[1], strict=True):
        expected = (by_hand(time, status, 0.7, weights) * is_case)[known][np.argsort(x[known])]
        assert masses / masses.sum() == pytest.approx(expected / expected.sum())


@pytest.mark.parametrize("is_delayed", [False, True])
def test_the_variance_is_that_of_the_jackknife(is_delayed):
    x, time, status = cohort(150, seed=2)
    entry = (time * np.random.default_rng(0).uniform(-1, 1, 150)).clip(0, 0.6)
    y = outcome(time, status, entry=entry if is_delayed else None)

    def auc(weights):
        return delong(bc.assess(0, x, y, weights=weights).sample)

    estimate, error = auc(np.ones(150))
    slopes = [(auc(1 + 1e-6 * own)[0] - estimate) / 1e-6 for own in np.eye(150)]
    assert error == pytest.approx(np.linalg.norm(slopes), rel=0.015)


def test_without_censoring_it_is_the_two_class_analysis():
    x, time, status = cohort(120, censoring=1e-9)
    plain = bc.cutpoint(x, (status == 1) & (time <= 0.7), n_resamples=50)
    found = bc.cutpoint(x, outcome(time, status), n_resamples=50)
    assert (found.cuts, found.intervals) == (plain.cuts, plain.intervals)
    assert (found.p_value, found.metrics) == (plain.p_value, plain.metrics)


def test_the_order_of_rows_and_the_unit_of_time_change_nothing():
    x, time, status = cohort(150)
    x, order = x.round(), np.random.default_rng(0).permutation(150)
    one = bc.cutpoint(x, outcome(time, status), n_resamples=50)
    other = bc.cutpoint(x[order], outcome(time[order] * 64, status[order], 44.8), n_resamples=50)
    assert (one.cuts, one.intervals, one.metrics) == (other.cuts, other.intervals, other.metrics)


def test_counts_are_repeated_rows_in_the_resamples_too():
    x, time, status = cohort(40)
    counts = np.full(40, 9)
    for weights in (None, np.linspace(1, 2, 40)):
        one = bc.cutpoint(x, outcome(time, status), counts=counts, weights=weights, n_resamples=50)
        *rows, weights = (
            own if own is None else own.repeat(9) for own in (x, time, status, weights)
        )
        other = bc.cutpoint(rows[0], outcome(*rows[1:]), weights=weights, n_resamples=50)
        assert (one.intervals, one.metrics) == (other.intervals, other.metrics)


def test_delayed_entry_recovers_the_whole_population():
    x, time, status = cohort(60_000, censoring=1e-9)
    is_case = (status == 1) & (time <= 0.7)
    entry = np.random.default_rng(1).uniform(-0.2, 0.8, len(x)).clip(0)
    seen = entry < time
    y = outcome(time[seen], status[seen], entry=entry[seen])
    found = bc.assess(0, x[seen], y)
    assert found.table.prevalence == pytest.approx(is_case.mean(), abs=0.012)
    assert found.table.sensitivity == pytest.approx((x >= 0)[is_case].mean(), abs=0.012)
    assert found.rows.dropped == {"entered after the horizon": np.sum(entry[seen] >= 0.7)}
    assert not found.study.doubts


def test_survival_that_falls_to_zero_before_the_others_enter_is_refused():
    y = bc.Survival([1, 5, 6, 7], [1, 1, 0, 0], horizon=6, entry=[0, 2, 2, 2])
    with pytest.raises(bc.InputError, match="Start the follow-up later"):
        bc.cutpoint([4, 3, 2, 1], y)


def test_censoring_or_entry_that_depends_on_the_marker_is_pointed_out():
    x, time, status = cohort(600)
    assert not bc.cutpoint(x, outcome(time, status), **QUICK).study.doubts
    lost = np.random.default_rng(0).exponential(np.exp(x))
    y = outcome(np.minimum(time, lost), status * (time < lost))
    assert "Censoring depends on x" in " ".join(bc.cutpoint(x, y, **QUICK).notes)
    y = outcome(time, status, entry=(x > 0) * time.clip(max=0.5) / 2)
    assert "Entry depends on x" in " ".join(bc.cutpoint(x, y, **QUICK).notes)


def test_intervals_cover_and_the_test_holds_its_level_under_heavy_censoring():
    x, time, status = cohort(400_000, censoring=1e-9)
    is_case = (status == 1) & (time <= 0.7)
    truth = {"sensitivity": (x >= 0)[is_case].mean(), "npv": 1 - is_case[x < 0].mean()}
    covered, rejected = [], []
    for seed in range(120):
        x, time, status = cohort(200, seed, censoring=2)
        found = bc.assess(0, x, outcome(time, status)).metrics
        covered += [found[n].interval[0] <= truth[n] <= found[n].interval[1] for n in truth]
        x, time, status = cohort(200, seed, censoring=2, effect=0)
        rejected.append(bc.cutpoint(x, outcome(time, status), **QUICK).separates)
    assert np.mean(covered) >= 0.93
    assert np.mean(rejected) <= 0.07


def test_every_method_finds_the_cut():
    x, time, status = cohort(3000, effect=2)
    found = bc.compare(x, outcome(time, status), n_resamples=0)
    assert not found.skipped
    assert [own.cut for own in found.results.values()] == pytest.approx([0.05] * 8, abs=0.3)


def test_floors_costs_and_the_grey_zone_use_the_weights():
    x, time, status = cohort(400, effect=1.5)
    y, is_case = outcome(time, status), (status == 1) & (time <= 0.7)
    masses, costs = by_hand(time, status, 0.7, np.ones(400)), np.where(is_case, 1 + time, np.nan)
    zone = bc.cutpoint(x, y, grey_zone=0.9, n_resamples=20).grey_zone
    low, high = zone.zone
    assert 0.9 <= np.average(x >= low, weights=masses * is_case) < 0.93
    assert zone.share == pytest.approx(np.average((x >= low) & (x < high), weights=masses))
    found = bc.cutpoint(x, y, criterion="bayes", cost_fn=costs, method="empirical", n_resamples=20)
    losses = [masses @ np.where(is_case, costs * (x < cut), x >= cut) for cut in x]
    assert found.metrics["cost"].apparent == pytest.approx(min(losses) / masses.sum())


def test_each_subgroup_has_its_own_weights_and_clusters_widen_the_intervals():
    x, time, status = (own.repeat(2) for own in cohort(200))
    eye, patient = np.tile(["left", "right"], 200), np.arange(400) // 2
    options = {"method": "empirical", "n_resamples": 100}
    found = bc.cutpoint(x, outcome(time, status), by=eye, cluster=patient, **options)
    alone = bc.cutpoint(x[::2], outcome(time[::2], status[::2]), **options)
    assert found.subgroups.results["left"].cuts == alone.cuts
    assert found.subgroups.differences[0].interval == (0, 0)
    assert found.metrics["auc"].interval == pytest.approx(alone.metrics["auc"].interval, abs=0.003)


def test_a_saved_rule_is_validated_on_new_rows(cli, tmp_path):
    for seed, name in enumerate(["old.csv", "new.csv"]):
        rows = np.column_stack(cohort(200, seed))
        np.savetxt(tmp_path / name, rows, "%.3f,%.3f,%d", header="x,years,status", comments="")
    flags = shlex.split("--y status --time years --positive 1 --competing 2 --json --horizon")
    rule = tmp_path / "rule.json"
    made = cli("cut", tmp_path / "old.csv", "--x", "x", "--save", rule, *flags, 0.7).json()
    found = cli("apply", rule, tmp_path / "new.csv", *flags, 0.7).json()["validation"]
    stated = cli("cut", tmp_path / "new.csv", "--x", "x", "--at", *made["cuts"], *flags, 0.7).json()
    assert found["metrics"] == stated["metrics"]
    assert (found["positive"], found["notes"]) == ("event by 0.7 years", [])
    other = cli("apply", rule, tmp_path / "new.csv", *flags, 1).json()["validation"]
    assert "taken to predict the event by 1 year." in other["notes"][0]
    assert "--horizon" in cli("apply", rule, tmp_path / "new.csv", "--y", "status").err
