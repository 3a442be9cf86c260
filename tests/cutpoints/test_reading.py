"""What a reader takes from a summary is true of the rule that it states."""

import copy
import pickle

import numpy as np
import pytest

import bayescut as bc
from bayescut.display.report.methods import methods_text, reproduction
from bayescut.display.text import wording


def score(negatives, positives):
    """Rows of the values 1, 2, ... from each class's counts."""
    x = np.concatenate([np.repeat(np.arange(len(n)) + 1.0, n) for n in (negatives, positives)])
    return x, np.repeat([0, 1], [sum(negatives), sum(positives)])


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("method", ["auto", "empirical"])
def test_validated_figures_are_not_blended_with_those_of_the_next_score(method):
    # x >= 2 has sensitivity 0.9 and specificity 0.51, and x >= 3 about the reverse.
    found = bc.cutpoint(*score([204, 156, 40], [40, 160, 200]), method=method)
    for name in ("sensitivity", "specificity"):
        metric = found.metrics[name]
        assert metric.apparent - 0.03 < metric.validated <= metric.apparent


def test_the_check_near_a_tied_cut_gives_each_side():
    found = bc.cutpoint(*score([160, 40], [20, 60]), n_resamples=0)
    [near] = found.nearby
    assert (near.below, near.above) == pytest.approx((20 / 180, 60 / 100))
    assert "(11% below the cut, 60% above)" in words(found)


def test_small_shares_keep_their_digits(draw):
    assert [wording.percent(share) for share in (0, 0.001, 0.25, 0.9996)] == [
        "0%", "0.10%", "25%", "99.960%",
    ]  # fmt: skip
    found = bc.cutpoint(*draw(), prevalence=1e-4, n_resamples=0)
    assert float(wording.figure(found.table.ppv)) == pytest.approx(found.table.ppv, rel=0.05)


def test_a_bare_label_comes_with_its_outcome(draw):
    x, y = draw()
    for labels, positive, opening in (
        (y.astype(int), 1, "died = 1 if x >= "),
        (np.where(y, "yes", "no"), "yes", "died = yes if x >= "),
        (np.where(y, "R", "NR"), "R", "R if x >= "),
    ):
        rows = {"data": {"x": x, "died": labels}, "positive": positive}
        assert str(bc.cutpoint("x", "died", **rows, n_resamples=0)).startswith(opening)
        assert str(bc.assess(1, "x", "died", **rows)).startswith(opening)


def test_a_direction_that_the_rows_contradict_is_not_taken_for_noise(draw):
    found = bc.cutpoint(*draw(), direction="lower", n_resamples=0)
    assert "with lower values positive" in found.summary().headline
    assert "check the direction" in words(found)
    assert "check the direction" not in words(bc.cutpoint(*draw(), direction="higher"))


def test_a_rule_that_rests_on_a_row_or_loses_to_chance_is_flagged(draw):
    assert "sets only 1 of the rows apart" in words(
        bc.cutpoint(*draw(), method="normal", criterion="ppv", n_resamples=0)
    )
    floor = bc.Floor("sensitivity", 0.5)
    assert "no better than chance" in words(
        bc.cutpoint(*draw(), method="empirical", criterion=floor, direction="lower", n_resamples=0)
    )


def test_a_printed_interval_holds_the_printed_cut():
    for seed in range(150):
        x = 1e9 + np.random.default_rng(seed).normal(size=31)
        found = bc.cutpoint(x, np.arange(31) == 0, method="empirical", n_resamples=20)
        for index, cut in enumerate(found.rule.printed):
            low, high = map(float, wording.interval_text(found, index).split(" to "))
            assert low <= float(cut) <= high


def test_ranks_give_no_narrow_interval_inside_an_empty_gap():
    [(low, high)] = bc.cutpoint(*score([400, 40], [40, 400]), method="window").intervals
    assert (low, high) == pytest.approx((1, 2))


def test_a_side_taken_from_the_rows_is_declared(draw):
    x, y = draw()
    chosen, stated = bc.assess(0.5, x, y), bc.assess(0.5, x, y, direction="higher")
    for found, is_declared in (
        (chosen, True),
        (stated, False),
        (bc.assess(stated.rule, x, y), False),
    ):
        assert ("No direction was stated" in words(found)) == is_declared
        assert ("taken from the data" in str(methods_text(found))) == is_declared
    assert "direction" not in reproduction(chosen).text


def test_a_rule_makes_the_same_calls_whichever_class_is_positive(draw):
    x, y = draw()
    labels = np.where(y, "R", "NR")
    rule = bc.Rule((0.5,), False, "x", "R", "NR")
    turned = bc.assess(rule, x, labels, positive="NR")
    assert turned.rule.predict(x).tolist() == rule.predict(x).tolist()
    assert turned.table.sensitivity == bc.assess(rule, x, labels).table.specificity


@pytest.mark.parametrize("unit", [1, 0.5])
@pytest.mark.parametrize("method", ["auto", "logistic", "normal"])
def test_groups_with_one_rule_do_not_differ(method, unit):
    parts = score([990, 10], [500, 500]), score([500, 500], [10, 990])
    x, y = np.concatenate(parts, axis=1)
    by = np.repeat(["a", "b"], 2000)
    found = bc.cutpoint(x * unit, y, by=by, method=method, n_resamples=100).subgroups
    [difference] = found.differences
    assert difference.p_value == 1
    assert difference.interval[0] <= 0 <= difference.interval[1]


def test_a_plain_difference_is_found_among_many_groups(draw):
    parts = [draw(seed=seed) for seed in range(8)]
    x, y = np.concatenate(parts, axis=1)
    by = np.repeat(range(8), 100)
    options = {"by": by, "method": "normal", "max_cuts": 1, "n_resamples": 200}
    assert bc.cutpoint(x + 5 * (by == 0), y, **options).subgroups.p_value < 0.01
    assert bc.cutpoint(x, y, **options).subgroups.p_value > 0.05


def test_overlapping_rule_out_and_rule_in_are_explained(draw):
    grey = bc.cutpoint(*draw(), grey_zone=0.5, n_resamples=0).grey_zone
    assert grey.zone is None
    assert "overlap" in str(grey)


@pytest.mark.parametrize(
    "criterion", ["youden", "bayes", "f1", bc.CRITERIA["bayes"], bc.FBeta(2), bc.Floor("npv", 0.9)]
)
def test_a_copied_or_pickled_result_reads_the_same(draw, criterion):
    found = bc.cutpoint(*draw(), criterion=criterion, n_resamples=20)
    said = str(found), methods_text(found)
    for again in (copy.deepcopy(found), pickle.loads(pickle.dumps(found))):
        assert (str(again), methods_text(again)) == said


def test_extreme_and_oddly_shaped_options_work_or_are_refused(draw):
    def find(**options):
        return bc.cutpoint(*draw(), n_resamples=0, **options)

    assert find(confidence_level=1 - 1e-16).metrics["auc"].interval[1] == 1
    assert find(grey_zone=np.array([0.9, 0.8])).grey_zone.specificity == 0.8
    assert bc.sweep(find(), cost_ratios=5, prevalences=0.1).cost_ratios == (5,)
    twice = bc.compare(*draw(), methods=["kde", "auto", "auto"], n_resamples=0)
    assert list(twice.results) == ["kde", "auto"]
    for refused in (
        lambda: find(criterion="bayes", cost_fn=1e308, cost_fp=1e-308),
        lambda: bc.FBeta(1e200),
        lambda: bc.sweep(find(), prevalences=[None]),
        lambda: bc.compare(*draw(), methods=bc.Kde()),
    ):
        with pytest.raises(bc.InputError):
            refused()


def test_an_interval_that_starts_just_above_zero_is_short_and_leaves_zero_out():
    x = np.append(np.zeros(50), np.linspace(0.5, 2, 50))
    assert "of the cut: 0.001 to " in bc.cutpoint(x, x > 0, method="empirical").summary().headline


@pytest.mark.parametrize("seed", range(4))
def test_a_flawless_rule_on_tied_rows_validates_at_exactly_one(seed):
    rng = np.random.default_rng(seed)
    x = np.r_[rng.integers(0, 20, 300), rng.integers(30, 50, 200)]
    metrics = bc.cutpoint(x, x > 25, method="empirical", n_resamples=100).metrics
    assert (metrics["sensitivity"].validated, metrics["lr_negative"].validated) == (1, 0)
