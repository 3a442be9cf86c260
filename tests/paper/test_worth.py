"""The decision curve, the band on the fitted probability, and calibration on held-out rows."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from figure_checks.legibility import illegible
from scipy import stats
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

import bayescut as bc
from bayescut.outcomes.binary import probabilities
from bayescut.outcomes.binary.methods.catalogue import METHODS

AT = np.array([0.1, 0.3, 0.6])
ODDS = AT / (1 - AT)


def binormal(size, seed=0, share=0.3, shift=1.2):
    rng = np.random.default_rng(seed)
    ill = rng.random(size) < share
    return rng.normal(shift * ill), ill


@pytest.mark.parametrize("weighted", [False, True])
def test_a_stated_rules_net_benefit_is_its_hits_less_its_weighed_false_alarms(rows, weighted):
    x, ill, w = rows["level"], rows["state"] == "ill", rows["w"] if weighted else np.ones(360)
    curve = bc.assess(11, x, ill, weights=w if weighted else None).decision_curve(AT[::-1])
    hits, alarms = (np.average((x >= 11) & own, weights=w) for own in (ill, ~ill))
    assert curve.rule.estimate == pytest.approx(hits - alarms * ODDS)
    share = np.average(ill, weights=w)
    assert curve.treat_all == pytest.approx(share - (1 - share) * ODDS)
    ends = bc.assess(11, x, ill, weights=w if weighted else None).decision_curve(curve.useful)
    assert ends.rule.estimate == pytest.approx([ends.treat_all[0], 0])


def test_on_many_rows_it_reaches_the_truth_at_a_stated_prevalence():
    x, ill = binormal(40_000, share=0.5)
    result = bc.cutpoint(x, ill, prevalence=0.2, n_resamples=20)
    curve, found = result.decision_curve(AT), result.calibration()

    def truth(cut):
        return 0.2 * norm.sf(cut - 1.2) - 0.8 * norm.sf(cut) * ODDS

    assert curve.rule.estimate == pytest.approx(truth(result.cut), abs=0.008)
    assert curve.marker.estimate == pytest.approx(
        truth(0.6 + (logit(AT) - logit(0.2)) / 1.2), abs=0.004
    )
    assert found.slope == pytest.approx(1, abs=0.03)
    assert [g.observed for g in found.groups] == pytest.approx(
        [g.predicted for g in found.groups], abs=0.02
    )
    assert sum(group.rows for group in found.groups) == 40_000


def test_noise_gains_nothing_though_a_flexible_curve_fits_it():
    gains, rule_gains, briers = [], [], []
    for seed in range(25):
        x, ill = binormal(100, seed, share=0.5, shift=0)
        result = bc.cutpoint(x, ill, method=bc.Kde(0.1), prevalence=0.5, n_resamples=100)
        curve = result.decision_curve([0.5])
        gains += [*curve.marker.estimate]
        rule_gains += [(*curve.rule.estimate, result.table.youden / 2)]
        briers += [result.calibration().brier]
    validated, apparent = np.mean(rule_gains, axis=0)
    assert abs(np.mean(gains)) < 0.025
    assert validated < 0.025 < 0.05 < apparent
    assert np.mean(briers) > 0.25


def test_held_out_predictions_are_those_of_a_fit_without_the_fold(rows):
    x, ill = rows["level"], rows["state"] == "ill"
    result = bc.cutpoint(x, ill, cluster=rows["patient"], method="logistic", n_resamples=0)
    held, sample = result.held_out, result.sample
    folds = probabilities._entries(sample, sample.tally, 10, 0)[0]
    assert len(set(zip(sample.design.clusters, folds, strict=True))) == 180  # patients stay whole
    for fold in (0, 7):
        kept = folds != fold
        model = LogisticRegression(C=1e9, tol=1e-10)
        model.fit(sample.values[kept, None], held.codes[kept], held.masses[kept])
        prior = logit(np.average(held.codes[kept], weights=held.masses[kept]))
        seen = sample.values[kept].min(), sample.values[kept].max()  # beyond them a curve is flat
        wanted = model.decision_function(sample.values[~kept, None].clip(*seen)) - prior
        assert held.log_ratios[~kept] == pytest.approx(wanted, abs=1e-3)


def test_order_scale_and_counts_change_nothing(rows):
    x, ill, n = rows["level"], rows["state"] == "ill", rows["n"]
    quick = {"method": "logistic", "n_resamples": 0}
    first = bc.cutpoint(x, ill, counts=n, **quick).calibration()
    second = bc.cutpoint(1e6 * x.repeat(n)[::-1], ill.repeat(n)[::-1], **quick).calibration()
    assert (first.brier, *first.slope_interval) == pytest.approx(
        (second.brier, *second.slope_interval)
    )


@pytest.mark.parametrize("method", ["auto", "logistic"])
def test_the_band_covers_the_true_probability(method):
    covered, widths = [], []
    for seed in range(16):
        found = bc.cutpoint(*binormal(200, seed), method=method, n_resamples=1).views.probability()
        inside = (found.fitted.x > -1) & (found.fitted.x < 2)
        truth, (low, high) = expit(1.2 * (found.fitted.x - 0.6) + logit(0.3)), found.band
        covered.append(np.mean(((low <= truth) & (truth <= high))[inside]))
        widths.append(np.mean((high - low)[inside]))
    assert np.mean(covered) > 0.88
    assert np.mean(widths) < 0.3


@pytest.mark.parametrize("method", METHODS)
def test_every_method_survives_awkward_rows(method):
    x, ill = np.array([1.0] * 9 + [2, 3, 3, 3, 3, 3, 900]), np.arange(16) >= 10
    result = bc.cutpoint(x, ill, method=method, n_resamples=5)
    assert 0 <= result.calibration().brier <= 1
    assert np.isfinite(result.decision_curve().marker.estimate).all()
    band = result.views.probability().band
    assert band is None or not (band[0] > band[1]).any()


def test_at_a_horizon_treating_all_gains_the_risk_by_then(rows):
    result = bc.assess(11, "level", bc.Survival("years", "died", horizon=1), data=rows)
    followed = stats.CensoredData.right_censored(rows["years"], np.equal(rows["died"], 0))
    risk = stats.ecdf(followed).cdf.evaluate(1)
    assert result.decision_curve(AT).treat_all == pytest.approx(risk - (1 - risk) * ODDS)
    assert result.calibration().brier < risk * (1 - risk)


def test_what_cannot_be_held_out_is_refused_or_left_out(rows):
    few = bc.assess(3, range(8), [0, 0, 0, 1, 0, 1, 1, 1])
    chosen = replace(bc.assess(11, rows["level"], rows["died"]), selection="The best of many.")
    for result, cause in ((few, "only 4"), (chosen, "new rows")):
        assert result.decision_curve().marker is None
        with pytest.raises(bc.InputError, match=cause):
            result.calibration()
    for thresholds in ([], [0], [0.2, 20], ["a"]):
        with pytest.raises(bc.InputError, match="probability"):
            few.decision_curve(thresholds)


@pytest.mark.parametrize("prevalence", [None, 0.002])
def test_the_figures_draw_the_numbers_and_can_be_read(rows, prevalence):
    name = "High-sensitivity cardiac troponin I at admission to the emergency department (ng/L)"
    data = {
        name: rows["level"],
        "y": np.where(rows["state"] == "ill", "$myocardial$ infarction", "no"),
    }
    result = bc.assess(
        11, name, "y", data=data, positive="$myocardial$ infarction", prevalence=prevalence
    )
    curve, ax = result.decision_curve(), result.plot(kind="decision")
    assert curve.thresholds[-1] > curve.useful[1] > curve.thresholds[-1] / 3
    for line, wanted in zip(ax.lines, (curve.rule.estimate, curve.marker.estimate), strict=False):
        assert line.get_ydata() == pytest.approx(wanted)
    assert illegible(ax.figure, [name]) == []
    ax = result.plot(kind="calibration")
    assert ax.lines[-1].get_ydata()[-1] == result.calibration().groups[-1].observed
    assert illegible(ax.figure) == []


def test_the_command_adds_them_only_when_asked(rows, cli, tmp_path):
    pl.DataFrame(rows).write_csv(tmp_path / "rows.csv")
    command = "cut", tmp_path / "rows.csv", "--x", "level", "--y", "died", "--at", "11"
    assert "Decision curve" not in cli(*command).out
    found = cli(*command, "--decision-curve", "--treat-at", "0.5", "--calibration", "--json").json()
    result = bc.assess(11, "level", "died", data=rows)
    assert found["decision_curve"] == result.decision_curve([0.5]).to_dict()
    assert found["calibration"] == result.calibration().to_dict()
    assert "--decision-curve" in cli(*command, "--treat-at", "0.5").err
    assert "--horizon" in cli(*command, "--calibration", "--time", "years").err


def test_a_stated_rules_calibration_says_that_its_curve_is_new():
    x, y = binormal(200)
    assert "fitted anew" in bc.assess(0.5, x, y).calibration().summary().headline
    assert "fitted anew" not in bc.cutpoint(x, y, n_resamples=0).calibration().summary().headline


def test_folds_fitted_together_have_the_curves_that_each_has_alone(monkeypatch):
    x, ill = binormal(80)
    together = bc.cutpoint(x.round(1), ill, n_resamples=0).held_out.log_ratios
    monkeypatch.delattr(type(METHODS["auto"]), "log_ratios")
    alone = bc.cutpoint(x.round(1), ill, n_resamples=0).held_out.log_ratios
    assert together == pytest.approx(alone, abs=1e-8)
