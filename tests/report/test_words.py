"""What summaries say: the observed optimum, rejected shapes, digits, labels and noise."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bayescut as bc
from bayescut.display.text import cutpoint_wording, wording
from bayescut.outcomes.binary.nearby import Nearby
from bayescut.rules.printing import written

SHAPED = ("normal", "boxcox", "logistic")


def words(result):
    return " ".join(str(result).split())


def drawn(ax):
    return " ".join(" ".join(text.get_text() for text in ax.get_legend().get_texts()).split())


@pytest.mark.parametrize("method", ["auto", "kde", "bagged", "logistic"])
def test_the_observed_optimum_is_that_of_proc_and_cutpointr(wdbc, method):
    """pROC's `coords` gives 15.045, and cutpointr gives 15.05 with an index of 0.7286216."""
    rows = {"data": wdbc, "positive": "malignant", "n_resamples": 0}
    result = bc.cutpoint("radius", "diagnosis", method=method, **rows)
    line = "Observed optimum: radius >= 15.05 (pROC: 15.045), Youden index 0.729. The reported"
    assert any(own.startswith(line) for own in str(result).splitlines())
    found = result.to_dict()["observed"]
    assert (*found["cuts"], found["value"]) == pytest.approx((15.045, 0.7286216))
    assert found["own_value"] == pytest.approx(result.table.youden)
    assert found["sorts_alike"] == (15.04 < result.cut <= 15.05)


def test_only_a_plain_search_claims_to_be_procs(tmp_path):
    y = np.arange(80) % 2
    x = np.random.default_rng(0).normal(2 * y)
    for options in ({"criterion": "f1"}, {"weights": 1 + np.arange(80) % 3}):
        result = bc.cutpoint(x, y, method="kde", n_resamples=0, **options)
        best = bc.cutpoint(x, y, method="empirical", n_resamples=0, **options)
        assert (result.observed.rule, best.observed) == (best.rule, None)
        assert f"Observed optimum: {best.rule.condition}, " in words(result)
        assert "Observed" not in words(best) + words(bc.assess(1, x, y))
    compared = bc.compare(x, y, methods=["kde"], n_resamples=0)
    compared.report(tmp_path / "r.html")
    assert "Observed optimum" in words(compared)
    assert '<p class="aside">Observed optimum' in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("method", SHAPED)
def test_a_shape_that_holds_is_seldom_marked(method):
    rng, marked = np.random.default_rng(0), 0
    for turn in range(150):
        y = np.arange([30, 120, 600][turn % 3]) % 3 == 0
        x = rng.normal(1.2 * y).round(1)
        weights = rng.lognormal(0, 0.5, len(y)) if turn % 5 == 0 else None
        marked += bc.cutpoint(x, y, method=method, weights=weights, n_resamples=0).misfits
    assert marked <= 6


@pytest.mark.parametrize("method", SHAPED)
def test_a_rejected_shape_is_marked_wherever_it_is_shown(method):
    x, other = np.random.default_rng(0).random((2, 3000))
    y, options = x + other > 1, {"n_resamples": 0}
    found = bc.compare(x, y, methods=[method, "empirical"], **options)
    result = found.first
    assert "which these rows reject" in " ".join(result.notes)
    assert words(result).count("which these rows reject") == 1
    assert result.to_dict()["shape"]["is_rejected"]
    assert f" {method}* " in words(found)
    assert "empirical*" not in words(found)
    assert "* The rows reject the shape" in words(found)
    assert all("rows reject the shape" in drawn(own.plot()) for own in (result, found))
    assert "which these rows reject" in words(bc.screen(x[:, None], y, method=method, n_folds=0))
    for scale in (1e-150, -1e150 if method != "boxcox" else 1e150):
        scaled = bc.cutpoint(x * scale, y, method=method, **options)
        assert np.log(scaled.shape.p_value) == pytest.approx(np.log(result.shape.p_value), 1e-3)


@given(st.integers(-(10**6), 10**6), st.integers(1, 50), st.floats(1e-6, 1), st.integers(0, 5))
def test_a_cut_is_no_finer_than_the_marker_and_sorts_its_rows_alike(start, steps, part, decimals):
    low, high = start / 10**decimals, (start + steps) / 10**decimals
    cut = min(low + part * (high - low), high)
    text = written(cut, low, high, spread=high - low, decimals=decimals)
    assert low < float(text) <= high
    assert float(text) == round(float(text), decimals)
    rule = bc.Rule((cut,), False, printed=(text,))
    assert bc.Rule.from_dict(rule.to_dict()) == rule


def test_limits_are_no_finer_than_the_marker():
    y = np.arange(200) % 2
    x = np.random.default_rng(0).normal(5 + y).round(1)
    result = bc.cutpoint(x, y, method="normal", max_cuts=1, n_resamples=100)
    shown = [*result.rule.printed, *wording.intervals_text(result).split(" to ")]
    for text, exact in zip(shown, (result.cut, *result.intervals[0]), strict=True):
        assert len(text) <= 3
        assert np.array_equal(x >= float(text), x >= exact)


def test_one_false_alarm_in_ten_thousand_is_not_shown_as_none():
    result = bc.assess(0.5, [0] * 9999 + [1] * 11, [0] * 10_000 + [1] * 10, direction="higher")
    assert "Specificity 0.99990 0.99944 to 0.999997" in words(result)


def test_labels_of_zero_and_one_come_with_the_outcome():
    died = np.arange(120) % 2
    table = {"x": np.random.default_rng(0).normal(2 * died), "died": died}
    result = bc.cutpoint("x", "died", data=table, grey_zone=0.97, n_resamples=0)
    others = bc.screen(table, "died"), bc.sweep(result), bc.compare("x", "died", data=table)
    for text in map(words, (result, *others)):
        assert "died = 1" in text
        assert text.count(" 1 if") == text.count("died = 1 if")
        assert not any(bare in text for bare in ("otherwise 0", "1 from 0", "call 1"))


def test_cuts_found_in_noise_are_not_said_to_differ():
    rng, site = np.random.default_rng(0), np.arange(300) % 3
    x, y = rng.normal(50 + 10 * site), rng.random(300) < 0.5
    result = bc.cutpoint(x, y, by=site, grey_zone=0.9, direction="higher", n_resamples=200)
    assert "no evidence of a cut in any" in result.subgroups.summary().headline
    assert result.subgroups.differences == ()
    assert "Do not rely on these cuts" in words(result.grey_zone)


@pytest.mark.parametrize(
    ("middle", "verdict"),
    [
        ([1, 1, 1, 0, 0, 0], "the reverse of the rule, but by no more than chance can explain"),
        ([0, 0, 0, 1, 1, 1], "either side of the 50% that the criterion aims at"),
    ],
)
def test_the_shares_near_a_cut_come_with_a_verdict(middle, verdict):
    y = [0] * 9 + middle + [1] * 9
    result = bc.cutpoint(range(24), y, method="logistic", n_resamples=0)
    assert verdict in cutpoint_wording.nearby_text(result)
    assert "true cut" not in words(result)


@pytest.mark.parametrize(
    ("below", "above", "verdict"),
    [
        (60, 40, "the reverse of the rule, so these rows do not confirm the cut's exact place"),
        (53, 47, "the reverse of the rule, but by no more than chance can explain"),
        (20, 30, "so another cut nearby may do better"),
        (42, 45, "and chance can explain the difference"),
    ],
)
def test_only_more_than_chance_casts_doubt_on_a_cut(below, above, verdict):
    """Of 100 rows on each side of the cut, so many are positive."""
    near = Nearby(0, 1, 200, (below + above) / 200, below / 100, above / 100, expected=0.5)
    assert cutpoint_wording._nearby_verdict(near, True, 0.05).endswith(verdict)


def test_the_rows_near_a_cut_are_tested_as_scipy_tests_them():
    near = Nearby(0, 1, 50, 23 / 50, 12 / 20, 11 / 30, expected=0.6)
    sides = stats.chi2_contingency([[12, 8], [11, 19]], correction=False).pvalue
    target = stats.chisquare([23, 27], [30, 20]).pvalue
    for test, p in ((near.sides_differ, sides), (near.is_off_target, target)):
        assert (test(0.999 * p), test(1.001 * p)) == (False, True)


def test_the_opening_paragraph_gives_a_grey_zones_rule(full):
    result, _ = full
    assert str(result.grey_zone.rule) in result.summary().parts[0]


def test_a_panels_sentence_and_table_round_the_gain_alike():
    y = np.arange(120) % 5 < 2
    X = np.random.default_rng(0).normal(np.outer(y, [1, 0.7]))
    result = bc.panel(X, y, method="empirical", n_folds=3)
    gain = replace(result.gain, validated=0.028, interval=(0.0087, 0.047))
    assert words(replace(result, gain=gain)).count("0.0087 to 0.047") == 2
