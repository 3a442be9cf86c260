"""A screen for a time to an event, against R, one marker's analysis, shuffles and simulation."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayescut as bc
from bayescut.analyses.screen import ranking
from bayescut.analyses.screen.scored import passes
from bayescut.analyses.screen.validation import make_folds

QUICK = {"method": "empirical", "n_resamples": 0, "max_cuts": 1}


def cohort(rows=300, features=6, effect=0.5, seed=0):
    """The first feature is in the log hazard. Some others are rounded, or have missing values."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    event, lost = rng.exponential(np.exp(-effect * X[:, 0])), rng.uniform(0, 3, rows)
    X[:, 1::3] = X[:, 1::3].round()
    X[:, 2::3] = np.where(rng.random(X[:, 2::3].shape) < 0.2, np.nan, X[:, 2::3])
    return X, np.minimum(event, lost).round(2), event <= lost


def by_name(found, column):
    return dict(zip(found.columns["feature"], found.columns[column], strict=True))


def test_agrees_with_maxstat(reference):
    expected = json.loads((reference / "outcomes.json").read_text())
    found = bc.screen(reference / "gbsg.csv", bc.Survival("rfstime", "status"))
    for name in ("pgr", "nodes", "age"):
        own = expected[f"gbsg {name}"]["logrank"]
        assert own["gap"][0] < by_name(found, "cut")[name] <= own["gap"][1]
        assert by_name(found, "statistic")[name] == pytest.approx(own["maxstat_statistic"])
    assert by_name(found, "p_value")["age"] == pytest.approx(0.0471, rel=0.1)
    assert found.winner.hazard_ratio == pytest.approx(2.573383096)
    assert 0 < found.columns["p_value"][0] < 1e-10


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3, st.booleans()), min_size=4, max_size=30))
def test_each_statistic_is_the_largest_by_brute_force(rows):
    a, b, time, event = np.array([(0, 0, 0, 1), (4, 3, 4, 0), *rows], float).T
    b[b == 4] = np.nan
    found = bc.screen({"a": a, "b": b, "c": np.arange(len(a))}, bc.Survival(time, event), n_folds=0)
    for name, x in (("a", a), ("b", b)):
        x, t, died = (own[~np.isnan(x)] for own in (x, time, event))
        hazards = died / ((t > t[:, None]).sum(axis=1) + 1)
        scores, n = died - (t <= t[:, None]) @ hazards, len(x)
        groups = [g for g in (x >= cut for cut in x) if 0.1 * n <= min(g.sum(), n - g.sum()) + 1e-9]
        assert (name in found.skipped) == (not groups)
        spreads = [np.sqrt(scores.var(ddof=1) * g.sum() * (1 - g.mean())) for g in groups]
        sums = [abs((scores - scores.mean()) @ g) for g in groups]
        if groups:
            assert by_name(found, "statistic")[name] == pytest.approx(max(np.divide(sums, spreads)))


RNG = np.random.default_rng(1)
DESIGNS = {
    "plain": {},
    "one side": {"direction": "higher"},
    "counts": {"counts": RNG.integers(1, 4, 300)},
    "weights": {"weights": RNG.uniform(1, 4, 300)},
    "clusters": {"cluster": np.arange(300) // 3},
    "entry": {},
}


@pytest.mark.parametrize("horizon", [None, 1])
@pytest.mark.parametrize("design", DESIGNS)
def test_each_feature_gets_what_it_would_alone(design, horizon):
    X, time, event = cohort()
    X[:, 3] += 2 * (~event & (time < 1))  # censoring depends on this one
    entry = (time * np.linspace(-1, 0.5, 300)).clip(0, 0.9) if design == "entry" else None
    y, options = bc.Survival(time, event, horizon=horizon, entry=entry), DESIGNS[design]
    found = bc.screen(X, y, **options)
    for place, x in enumerate(X.T, start=1):
        alone = bc.cutpoint(x, y, **QUICK, **options)
        own = {name: by_name(found, name)[f"x{place}"] for name in ("cut", "direction", "p_value")}
        assert (own["cut"], own["direction"]) == (
            (alone.cut, alone.rule.direction)
            if alone.cuts
            else (pytest.approx(np.nan, nan_ok=True), None)
        )
        assert np.log(own["p_value"]) == pytest.approx(np.log(alone.p_value), rel=0.03, abs=0.03)


def test_the_default_method_of_one_marker_places_the_cuts_on_request():
    X, time, event = cohort(features=3)
    y = bc.Survival(time, event)
    cuts = by_name(bc.screen(X, y, method="auto", n_folds=3), "cut")
    assert [cuts[f"x{i + 1}"] for i in range(3)] == [
        bc.cutpoint(x, y, n_resamples=0).cut for x in X.T
    ]


def test_a_wide_table_changes_only_large_p_values_by_much(monkeypatch):
    X, time, event = cohort(features=300)
    rough = by_name(bc.screen(X, bc.Survival(time, event), n_folds=0), "p_value")
    monkeypatch.setattr(passes, "_ALWAYS_THOROUGH", 300)
    exact = by_name(bc.screen(X, bc.Survival(time, event), n_folds=0), "p_value")
    ratios = np.array([rough[name] / p for name, p in exact.items() if p < 0.05])
    assert len(ratios) > 5
    assert np.abs(ratios - 1).max() < 0.1


@pytest.mark.parametrize("rows", [25, 200])
def test_p_values_of_noise_hold_their_level_far_into_the_tail(rows):
    X, time, event = cohort(rows=rows, features=15_000, effect=0)
    p = bc.screen(X.clip(-0.5), bc.Survival(time, event), n_folds=0).columns["p_value"]
    assert 0.035 < np.mean(p <= 0.05) < 0.054
    assert 2 <= np.sum(p <= 0.001) <= 25


@pytest.mark.parametrize("horizon", [None, 1])
def test_nearly_all_zeros_and_other_useless_features_are_skipped_and_listed(horizon):
    X, time, event = cohort(features=1)
    columns = {"good": X[:, 0], "rare": X[:, 0] * (X[:, 0] > 2), "flat": np.ones(300)}
    columns |= {"censored": np.where(event, np.nan, X[:, 0]), "empty": np.full(300, np.nan)}
    found = bc.screen(columns, bc.Survival(time, event, horizon=horizon))
    assert set(found.skipped) == set(columns) - {"good"}
    assert "nearly all one value" in found.skipped["rare"]
    assert "'rare'" in str(found)
    lower = bc.screen(columns, bc.Survival(time, event, horizon=horizon), min_share=0.005)
    assert "rare" not in lower.skipped


@pytest.mark.parametrize("horizon", [None, 1])
def test_order_blocks_and_workers_change_nothing(horizon):
    X, time, event = cohort(rows=120, features=12)
    table, order = pl.DataFrame(X), np.random.default_rng(0).permutation(120)
    one = bc.screen(table, bc.Survival(time, event, horizon=horizon), n_permutations=30)
    y = bc.Survival(time[order], event[order], horizon=horizon)
    other = bc.screen(table[order, ::-1], y, n_permutations=30, block_size=5, n_jobs=2)
    for name, cells in one.columns.items():
        assert other.columns[name].tolist() == pytest.approx(cells.tolist())
    for name, limits in one.winner.validated.intervals.items():
        assert other.winner.validated.intervals[name] == pytest.approx(limits)


def test_the_family_p_value_counts_copies_once_and_others_each():
    X, time, event = cohort(features=30, effect=0.2)
    y = bc.Survival(time, event)
    copies = bc.screen(X[:, [0] * 10], y, n_permutations=1000, n_folds=0).columns
    p = copies["p_value"][0]
    assert copies["family_p_value"][0] == pytest.approx(p, abs=3 * np.sqrt(p / 1000))
    many = bc.screen(X, y, n_permutations=1000, n_folds=0).columns
    assert many["family_p_value"] == pytest.approx(1 - (1 - many["p_value"]) ** 30, abs=0.05)


def test_the_validated_ratio_is_that_of_rows_called_by_the_other_folds(monkeypatch):
    dealt = []
    monkeypatch.setattr(ranking, "make_folds", lambda *a: dealt.append(make_folds(*a)) or dealt[-1])
    X, time, event = cohort(rows=600)
    validated = bc.screen(X, bc.Survival(time, event), n_folds=3).winner.validated
    calls = np.empty(600)
    for held in dealt[0].held.T:
        rule = bc.screen(X[~held], bc.Survival(time[~held], event[~held]), n_folds=0).winner.rule
        calls[held] = rule.is_positive(X[held, int(rule.feature[1:]) - 1])
    alone = bc.assess(0.5, calls, bc.Survival(time, event), direction="higher")
    assert validated.hazard_ratio == pytest.approx(alone.metrics["hazard_ratio"].apparent)


def test_the_winner_of_noise_validates_to_nothing():
    winners = []
    for seed in range(15):
        X, time, _ = cohort(rows=200, features=60, effect=0, seed=seed)
        winners.append(bc.screen(X, bc.Survival(time, np.ones(200))).winner)
    assert np.mean([np.log(own.hazard_ratio) for own in winners]) > 0.5
    assert abs(np.mean([np.log(own.validated.hazard_ratio) for own in winners])) < 0.2
    assert sum(own.is_discovery for own in winners) <= 2


def test_samples_are_matched_to_their_follow_up_by_name():
    X, time, event = cohort(rows=80)
    names = [f"s{row}" for row in range(80)]
    genes = pd.DataFrame(X.T, [f"x{i + 1}" for i in range(6)], names)
    samples = pd.DataFrame({"days": time, "died": event}, names).iloc[::-1]
    expected = bc.screen(X, bc.Survival(time, event)).columns["p_value"]
    for found in (
        bc.screen(genes, bc.Survival("days", "died"), labels=samples),
        bc.screen(genes, bc.Survival(samples.days, samples.died), in_rows=True),
    ):
        assert found.columns["p_value"] == pytest.approx(expected)


def test_the_time_is_never_a_feature():
    X, time, event = cohort(features=1)
    table = pd.DataFrame({"x": X[:, 0], "days": time, "died": event})
    for y in (bc.Survival("days", "died"), bc.Survival(table.days, table.died)):
        assert bc.screen(table, y).columns["feature"].tolist() == ["x"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "f1"}, "criterion has no effect on risk groups"),
        ({"prevalence": 0.1}, "prevalence has no effect on risk groups"),
        ({"method": "kde"}, "needs two classes"),
        ({"max_cuts": 2}, "two groups"),
        ({"positive": True}, "event="),
    ],
)
def test_options_without_effect_are_refused(options, message):
    X, time, event = cohort(rows=40)
    with pytest.raises(bc.InputError, match=message):
        bc.screen(X, bc.Survival(time, event), **options)
    with pytest.raises(bc.InputError, match="min_share has no effect on two classes"):
        bc.screen(X, event, min_share=0.2)
