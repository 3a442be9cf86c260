"""Validated figures, floors and grey zones describe the rule that is printed."""

import re

import numpy as np
import polars as pl
import pytest
from scipy import stats

import bayescut as bc

NAMES = ("sensitivity", "specificity")


def words(result):
    return " ".join(str(result).split())


def true_rates(cut, shift, is_score):
    at = np.ceil(cut) if is_score else cut
    return stats.norm.sf(at - shift), stats.norm.cdf(at)


@pytest.mark.parametrize("is_score", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"criterion": "bayes", "cost_fn": 4},
        {"criterion": "f1"},
        {"criterion": bc.Floor("sensitivity", 0.9)},
        {"criterion": bc.Floor("sensitivity", 0.99)},
    ],
    ids=["youden", "costs", "f1", "floor of 0.9", "floor of 0.99"],
)
def test_validated_figures_are_those_of_the_printed_rule(draw, options, is_score):
    rows = []
    for seed in range(150):
        x, y = draw(60, 40, seed=seed)
        x = np.floor(x) if is_score else x
        found = bc.cutpoint(x, y, method="empirical", n_resamples=60, rng=seed, **options)
        if found.rule.direction == "higher":
            truth = true_rates(found.cut, 1.5, is_score)
            metrics = [found.metrics[name] for name in NAMES]
            rows.append([[m.apparent, m.validated, *m.interval] for m in metrics] - np.c_[truth,])
    apparent, validated, low, high = np.transpose(rows)
    assert len(rows) > 120
    assert (np.mean(validated**2, axis=1) <= 1.15**2 * np.mean(apparent**2, axis=1)).all()
    assert (np.abs(validated.mean(axis=1)) < 0.015 + 2 * stats.sem(validated, axis=1)).all()
    assert abs(validated.mean()) < max(abs(apparent.mean()) * 0.6, 0.008)
    assert np.mean((low <= 0) & (high >= 0)) >= 0.93


def test_a_floor_on_a_score_keeps_the_rules_own_specificity(reference):
    rows = {"data": reference / "suicide.csv", "positive": "yes"}
    found = bc.cutpoint("dsi", "suicide", **rows, criterion=bc.Floor("sensitivity", 0.9))
    assert found.metrics["specificity"].validated == pytest.approx(376 / 496, abs=0.005)
    assert found.resamples.other_shape == 0  # none meets the floor by turning the marker round


def test_the_chance_of_a_floor_and_the_confident_rule(draw):
    chances, met, sure = [], [], []
    for seed in range(300):
        x, y = draw(60, 60, seed=seed)
        floor = bc.Floor("sensitivity", 0.9)
        found = bc.cutpoint(x, y, method="empirical", criterion=floor, n_resamples=0)
        chances.append(found.floors[0].chance)
        met.append(true_rates(found.cut, 1.5, False)[0] >= 0.9)
        sure.append(true_rates(found.confident.rule.cuts[0], 1.5, False)[0] >= 0.9)
    assert np.mean(chances) == pytest.approx(np.mean(met), abs=0.08)
    assert np.mean(met) < 0.6 < 0.95 <= np.mean(sure)
    surer = bc.Floor("sensitivity", 0.9, confidence=0.95)
    again = bc.cutpoint(x, y, method="empirical", criterion=surer, n_resamples=0)
    assert found.confident.rule == again.rule
    assert f"with 95% confidence, use {again.rule.naming('y')}" in words(found)


def test_the_chance_of_a_floor_at_a_stated_prevalence(draw):
    floor = bc.Floor("ppv", 0.3)
    found = bc.cutpoint(*draw(300, 200), criterion=floor, prevalence=0.1, n_resamples=0)
    cells, rng = found.confusion, np.random.default_rng(0)
    hits = 0.1 * rng.beta(cells.tp, cells.fn + 1, 100_000)
    alarms = 0.9 * rng.beta(cells.fp + 1, cells.tn, 100_000)
    assert found.floors[0].chance == pytest.approx(np.mean(hits / (hits + alarms) >= 0.3), abs=0.01)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("floor", [bc.Floor("sensitivity", 0.95), bc.Floor("npv", 0.99)])
def test_where_no_cut_meets_a_floor_the_nearest_rule_is_given(sign, floor):
    # The highest score is a negative's, so that "positive under 4" meets the floor by luck.
    x = np.repeat([0, 1, 2, 4, 0, 1, 2, 3], [60, 30, 9, 1, 4, 6, 20, 20])
    y = np.arange(150) >= 100
    found = bc.cutpoint(sign * x, y, criterion=floor, n_resamples=0)
    assert found.cuts == ()
    assert (found.nearest.rule.predict(sign * x) == (x >= 1)).all()
    assert f"The nearest rule is {found.nearest.rule.naming('y')}" in words(found)
    assert found.to_dict()["nearest"]["sensitivity"] == 46 / 50


def test_the_p_value_is_said_to_test_the_marker(draw):
    found = bc.cutpoint(*draw(shift=0.9), criterion=bc.Floor("sensitivity", 0.99))
    assert found.separates
    assert found.metrics["youden"].interval[0] < 0
    assert "tests the marker" in words(found)
    assert "this rule may do no better than chance" in words(found)
    assert "no better than chance" not in words(bc.cutpoint(*draw()))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_grey_zone_is_saved_applied_and_validated(draw, cli, tmp_path, sign):
    old, new, saved = (tmp_path / name for name in ("old.csv", "new.csv", "rule.json"))
    for path, seed in ((old, 0), (new, 1)):
        x, y = draw(200, 100, seed=seed)
        pl.DataFrame({"x": sign * x, "y": np.where(y, "ill", "well")}).write_csv(path)
    columns = ("--x", "x", "--y", "y", "--positive", "ill")
    found = cli("cut", old, *columns, "--grey-zone", 0.95, 0.9, "--save", saved, "--json").json()
    low, high = sorted(sign * np.array(found["grey_zone"]["zone"]))
    expected = np.select([x < low, x >= high], ["well", "ill"], "grey zone")
    assert (bc.load(saved).predict(sign * x) == expected).all()
    assert bc.apply(saved, new).table["predicted"].to_list() == expected.tolist()
    zone = cli("apply", saved, new, "--y", "y", "--json").json()["validation"]
    assert zone["rows"] == np.sum(expected == "grey zone")
    assert zone["rule_out"]["metrics"]["sensitivity"]["apparent"] == np.mean(x[y] >= low)
    assert zone["rule_in"]["metrics"]["specificity"]["apparent"] == np.mean(x[~y] < high)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("y", "expected"),
    [([1, 0, 0, 0, 1, 1, 1, 1], "gggg1111"), ([0, 0, 0, 0, 1, 1, 1, 0], "0000gggg")],
)
def test_a_side_whose_floor_no_cut_meets_stays_grey(tmp_path, sign, y, expected):
    x = sign * np.arange(8)
    bc.cutpoint(x, y, grey_zone=1, n_resamples=0).grey_zone.rule.save(tmp_path / "rule.json")
    assert (
        "".join(str(label)[0] for label in bc.load(tmp_path / "rule.json").predict(x)) == expected
    )


def test_the_rule_of_an_empty_grey_zone_meets_both_floors(draw):
    x, y = draw(shift=3)
    called = bc.cutpoint(x, y, grey_zone=(0.97, 0.6), n_resamples=0).grey_zone.rule.predict(x)
    assert (called[y].mean() >= 0.97, (~called[~y]).mean() >= 0.6) == (True, True)


def test_a_grey_zones_share_says_what_it_is_a_share_of(draw):
    x, y = draw(200, 100)
    zone = bc.cutpoint(x, y, grey_zone=(0.95, 0.9), prevalence=0.02, n_resamples=0).grey_zone
    inside = (x >= zone.zone[0]) & (x < zone.zone[1])
    share = 0.02 * inside[y].mean() + 0.98 * inside[~y].mean()
    assert f"{share:.0%} of a population with prevalence 0.02" in words(zone)
    assert "of rows" not in words(zone)


@pytest.mark.parametrize("method", ["auto", "empirical", "window", "bagged"])
@pytest.mark.parametrize("name", ["near-one", "saturated"])
def test_printed_limits_divide_the_rows_as_the_exact_ones_do(cases, name, method):
    found = bc.cutpoint("x", "y", data=cases / f"{name}.csv", method=method)
    printed = re.search(r"cut: (\S+) to (\S+)\)", found.summary().headline).groups()
    for text, exact in zip(printed, found.intervals[0], strict=True):
        assert ((found.marker.values >= float(text)) == (found.marker.values >= exact)).all()


@pytest.mark.parametrize("method", ["auto", "window"])
@pytest.mark.parametrize("seed", range(3))
def test_intervals_span_like_rows_on_any_scale(draw, method, seed):
    x, y = draw(100, 100, shift=2, seed=seed)

    def rows_below(values):
        return (values[:, None] < bc.cutpoint(values, y, method=method).intervals[0]).mean(axis=0)

    for values in (np.exp(12 * x), -np.exp(-12 * x), 1 / (1 + np.exp(20 - 7 * x))):
        assert rows_below(values) == pytest.approx(rows_below(x), abs=0.1)
