"""A panel against scikit-learn, slow obvious versions, and simulations whose truth is known."""

import json
import math
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import bayescut as bc
from bayescut.analyses.panel import folds
from bayescut.analyses.panel.fitting import mass_below
from bayescut.engine.design import Design
from bayescut.engine.ridge import PENALTIES, Ridge


def draw(rows=120, shifts=(1, 0.7, 0), seed=0):
    y = np.arange(rows) % 5 < 2
    return np.random.default_rng(seed).normal(y[:, None] * np.array(shifts)), y


def quick(X, y, **options):
    return bc.panel(X, y, **{"method": "empirical", "n_folds": 3} | options)


def figures(result):
    own = [*result.metrics.values(), result.gain]
    return [cell for m in own for cell in (m.apparent, m.validated, *m.interval)]


def test_the_fit_is_scikit_learns_at_the_same_penalty():
    X, y = draw(300)
    X = X * [1, 50, 0.01] + [0, -200, 7]
    result = quick(X, y)
    peer = LogisticRegression(C=1 / result.penalty, tol=1e-10).fit((X - X.mean(0)) / X.std(0), y)
    slopes = [term.coefficient for term in result.formula.terms]
    assert slopes == pytest.approx(peer.coef_[0] / X.std(0), rel=1e-3)
    assert result.metrics["auc"].apparent == pytest.approx(roc_auc_score(y, result.scores))
    alone = {own.marker: own.auc for own in result.members}
    assert alone == pytest.approx({f"x{i + 1}": roc_auc_score(y, X[:, i]) for i in range(3)})
    assert result.gain.auc.apparent == pytest.approx(max(alone.values()))


def test_the_penalty_has_about_the_most_marginal_likelihood():
    X, y = draw(400, (0.3,) * 8)
    basis = np.column_stack([np.ones(400), X])

    def evidence(penalty):
        fit = LogisticRegression(C=1 / penalty, tol=1e-8).fit(X, y)
        p = expit(fit.decision_function(X))
        information = basis.T * (p * (1 - p)) @ basis + np.diag([0] + [penalty] * 8)
        prior = 4 * np.log(penalty) - penalty * (fit.coef_**2).sum() / 2
        return np.log(np.where(y, p, 1 - p)).sum() + prior - np.linalg.slogdet(information)[1] / 2

    chosen = Ridge.of(X.T.copy(), y, np.ones(400)).penalty
    assert evidence(chosen) > max(map(evidence, PENALTIES[::2])) - 0.1


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(0, 3)), min_size=1, max_size=12))
def test_the_mass_below_each_value_is_that_of_a_double_loop(rows):
    values, masses = np.array(rows, float).T
    slow = [masses @ ((values < v) + (values == v) / 2) for v in values]
    assert mass_below(values, masses) == pytest.approx(slow, abs=1e-12)


def test_each_fold_is_the_whole_analysis_without_its_rows(monkeypatch):
    X, y = draw(90)
    result = quick(X, y)
    held = result.held_out
    pairs, ordered, right, classes = 0, 0, [], []
    for deal in folds._deals(held.design, result.settings):
        for fold in range(3):
            rows = held.design.rows[deal == fold]
            with monkeypatch.context() as patch:
                patch.setattr(folds, "_MOST_REPEATS", 1)
                alone = quick(np.delete(X, rows, 0), np.delete(y, rows))
            pairs += (count := y[rows].sum() * (~y[rows]).sum())
            ordered += count * roc_auc_score(y[rows], alone.rule.score(X[rows]))
            right.append(alone.predict(X[rows]) == y[rows])
            classes.append(y[rows])
    # Only the scale of each marker, which no outcome bears on, came from all rows.
    assert result.metrics["auc"].validated == pytest.approx(ordered / pairs, abs=0.004)
    right, classes = np.concatenate(right), np.concatenate(classes)
    youden = right[classes].mean() + right[~classes].mean() - 1
    assert result.metrics["youden"].validated == pytest.approx(youden, abs=0.02)
    x, curve = held.roc(0)
    assert np.diff(x) @ curve[:-1] == pytest.approx(result.metrics["auc"].validated, abs=0.001)


@pytest.mark.parametrize(("rows", "markers"), [(30, 2), (40, 300)])
def test_noise_gets_an_auc_of_a_half(rows, markers, monkeypatch):
    monkeypatch.setattr(folds, "_MOST_REPEATS", 1)
    found = [quick(*draw(rows, (0,) * markers, seed), n_folds=4) for seed in range(70)]
    assert np.mean([own.metrics["auc"].validated for own in found]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([own.gain.auc.validated for own in found]) == pytest.approx(0.5, abs=0.04)
    assert np.mean([own.metrics["auc"].apparent for own in found]) > 0.6
    assert sum(own.separates for own in found) <= 4
    doubted = next(own for own in found if not own.separates)
    assert "Do not rely on it" in str(doubted)
    assert "no evidence" in doubted.rule.on_score.caution


def test_the_intervals_cover_the_printed_rules_truth(monkeypatch):
    monkeypatch.setattr(folds, "_MOST_REPEATS", 1)
    shifts, covered = np.array([0.8, 0.7, 0.6, 0]), []

    def true_auc(formula):
        slopes = np.array([term.coefficient for term in formula.terms])
        shift = shifts[[int(name[1:]) - 1 for name in formula.markers]]
        return ndtr(slopes @ shift / np.sqrt(2 * slopes @ slopes))

    for seed in range(60):
        found = quick(*draw(200, shifts, seed), n_folds=5, confidence_level=0.8)
        auc = true_auc(found.formula)
        truths = (found.metrics["auc"], auc), (found.gain, auc - true_auc(found.gain.formula))
        covered.append([own.interval[0] < true < own.interval[1] for own, true in truths])
    assert all(0.7 < share < 0.97 for share in np.mean(covered, axis=0))


def test_a_patients_rows_stay_in_one_fold():
    X, y = (np.repeat(own, 4, axis=0) for own in draw(50, (0,) * 25))
    assert quick(X, y).metrics["auc"].validated > 0.8
    result = quick(X, y, cluster=np.arange(200) // 4)
    low, high = result.metrics["auc"].interval
    assert low < 0.5 <= high < 0.8
    assert "50 clusters" in str(result)


def test_pairs_within_a_cluster_do_not_flatter_the_auc():
    X, y = draw(400, (3, 3))
    sites = np.arange(400) // 20
    X += 10 * np.random.default_rng(1).normal(size=(20, 2))[sites]
    auc = quick(X, y, cluster=sites, n_folds=10).metrics["auc"]
    assert auc.validated < auc.apparent + 0.05  # with those pairs it is higher by 0.15


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=2, max_size=12))
def test_placements_apart_from_a_rows_cluster_are_those_of_a_double_loop(rows):
    scores, codes, clusters = np.array([(0, 0, 0), (0, 1, 0), *rows]).T
    weights, codes = 1.0 + np.arange(len(codes)), codes % 2
    design = Design(np.arange(len(codes)), codes, weights, clusters)
    found = folds.placements_among(scores * 1.0, design, codes >= 0, apart=True)
    for own, score, code, cluster in zip(found, scores, codes, clusters, strict=True):
        if (others := weights * (codes != code) * (clusters != cluster)).any():
            wins = (1 + np.sign(score - scores) * (2 * code - 1)) / 2
            assert own == pytest.approx(np.average(wins, weights=others))


def test_a_cut_does_not_divide_scores_that_only_rounding_tells_apart():
    X, counts = [[0, 0], [0, 1], [1, 0], [1, 1]] * 2, [50, 20, 20, 5, 5, 20, 20, 50]
    result = bc.panel(X, [0] * 4 + [1] * 4, counts=counts, n_folds=2)
    assert result.predict(X[:4]).tolist() == [0, 1, 1, 1]
    assert result.formula.digits == 3


@settings(max_examples=8)
@given(st.integers(0, 99), st.sampled_from([1e-150, 0.37, 1e150]), st.booleans())
def test_order_scale_and_sign_change_nothing(seed, scale, is_coarse):
    X, y = draw(60, seed=seed)
    X = X.round() if is_coarse else X
    order = np.random.default_rng(seed).permutation(60)
    first, second = quick(X, y), quick(X[order][:, ::-1] * [scale, -1, 3], y[order])
    assert second.scores == pytest.approx(first.scores[order])
    assert figures(second) == pytest.approx(figures(first), nan_ok=True)


def test_counts_are_repeated_rows_and_the_scale_of_weights_is_nothing():
    X, y = draw(50)
    counts = 1 + np.arange(50) % 3
    repeated = quick(np.repeat(X, counts, axis=0), np.repeat(y, counts))
    assert figures(quick(X, y, counts=counts)) == pytest.approx(figures(repeated))
    weighted = quick(X, y, weights=counts)
    assert figures(quick(X, y, weights=counts * 1e6)) == pytest.approx(figures(weighted))
    peer = roc_auc_score(y, weighted.scores, sample_weight=counts)
    assert weighted.metrics["auc"].apparent == pytest.approx(peer)


def test_at_a_horizon_the_censored_rows_set_the_weights():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2))
    time, end = rng.exponential(np.exp(-X @ [0.8, 0.5])), rng.uniform(0, 2, 1500)
    y = bc.Survival(np.minimum(time, end), time <= end, horizon=1)
    result = quick(X, y)
    low, high = result.metrics["auc"].interval
    assert low < roc_auc_score(time <= 1, result.scores) < high
    assert result.rows.used == len(result.scores) == 1500
    stated = bc.apply(result, pl.DataFrame(X, ["x1", "x2"]), y=y).validation
    assert stated.metrics["auc"].apparent == pytest.approx(result.metrics["auc"].apparent)


@settings(max_examples=8)
@given(st.integers(0, 99), st.sampled_from([0, 1e6]), st.sampled_from(["auto", "empirical"]))
def test_the_printed_formula_and_cut_sort_the_rows_as_the_exact_ones(seed, offset, method):
    X, y = draw(700, seed=seed)
    columns = {"a": X[:, 0] + offset, "b": np.exp(2 * X[:, 1]), "c": (9 * np.exp(X[:, 2]) / 7) // 1}
    result = quick(columns, y, method=method, n_folds=2)
    cut, formula = re.match(r"True if score >= (\S+), .* score = (.*)", str(result.rule)).groups()
    assert "log(b)" in formula
    by_hand = eval(formula, {"log": np.log, **columns}) >= float(cut)
    assert by_hand.tolist() == result.predict(columns).tolist() == list(result.scores >= result.cut)
    assert result.confusion.tp == np.sum(by_hand & y)


def test_base_markers_are_kept_and_are_the_rival():
    X, y = draw(300, (0.2, 0.1, 1, 0.9, 0))
    table = pl.DataFrame(X, list("abcde")).with_columns(y=y)
    result = quick(["c", "d", "e"], "y", data=table, base=["a", "B"], max_markers=3)
    assert result.gain.over == ("a", "b")
    assert set(result.formula.markers) in ({*"abc"}, {*"abd"})
    alone = quick(["a", "b"], "y", data=table)
    assert result.gain.auc.apparent == pytest.approx(alone.metrics["auc"].apparent)
    assert result.gain.interval[0] > 0
    assert "It does better than a and b" in " ".join(str(result).split())


def test_costs_prevalence_and_floors_reach_the_cut():
    X, y = draw(200)
    result = quick(X, y, criterion="bayes", cost_fn=4, prevalence=0.1)
    sensitivity, specificity, ppv, cost = (
        result.metrics[name].validated for name in ("recall", "specificity", "ppv", "cost")
    )
    assert cost == pytest.approx(0.4 * (1 - sensitivity) + 0.9 * (1 - specificity))
    assert ppv == pytest.approx(sensitivity / (sensitivity + 9 * (1 - specificity)))
    by_row = quick(X, y, criterion="bayes", cost_fn=np.full(200, 4), prevalence=0.1)
    assert by_row.metrics["cost"].validated == pytest.approx(cost)
    floored = quick(*draw(60, (0.3,) * 20), criterion=bc.Floor("sensitivity", 0.95))
    assert floored.metrics["sensitivity"].apparent >= 0.95
    assert any("only on the rows that chose it" in note for note in floored.notes)


def test_separated_classes_give_finite_figures():
    result = quick(*draw(40, (30, 30)))
    assert result.metrics["auc"].validated == 1
    assert 0.5 < result.metrics["auc"].interval[0] < 1
    assert result.gain.interval[0] < 0 < result.gain.interval[1]
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.fixture
def messy(tmp_path):
    X, y = draw(100)
    table = {
        "IL-6": ["<0.5" if v < 0.5 else f"{v:.2f}" for v in np.exp(1.5 * X[:, 0])],
        "score": [None, "inf", *(f"{v:.2f}" for v in X[2:, 1])],
        "sex": np.where(X[:, 2] > 0, "M", "F"),
        "same": [1] * 100,
        "y": [*np.where(y, "ill", "well")[:-1], None],
    }
    pl.DataFrame(table).write_csv(path := tmp_path / "messy.csv")
    return path


def test_a_messy_file_is_accounted_for_saved_and_applied(messy, cli, tmp_path):
    saved, flags = tmp_path / "p.json", ["--positive", "ill", "--folds", 3, "--method", "empirical"]
    found = cli("panel", messy, "--y", "y", *flags, "--grades", "F", "M", "--save", saved, "--json")
    found = found.json()
    assert found["rows"]["dropped"] == dict.fromkeys(
        ["missing outcome", "missing value", "infinite value"], 1
    )
    assert found["skipped"] == {"same": "constant"}
    assert re.search(r"panel score = .*log\(max\(\[IL-6\], 0.5\)\).*rank\(sex\)", found["rule"])
    assert str(bc.load(saved)) == found["rule"]
    applied = cli("apply", saved, messy, "--y", "y", "--json").json()
    assert applied["validation"]["confusion"] == found["confusion"]
    assert applied["validation"]["rows"]["used"] == found["rows"]["used"]
    assert applied["replication"]["development"]["metrics"] == found["metrics"]
    new = {"IL-6": ["<0.2", 0.5, "<900", ">900"], "score": [0] * 4, "sex": ["F"] * 4}
    table = bc.apply(saved, new).table
    assert table["predicted"].to_list() == ["well", "well", None, "ill"]
    assert table["panel score"][0] == table["panel score"][1]
    assert table["panel score"][2:].to_list() == [None, None]


def test_under_a_logarithm_a_zero_is_the_lowest_value_and_a_negative_one_has_no_class():
    X, y = draw()
    result = quick(np.exp(2 * X), y)
    lowest = float(f"{np.exp(2 * X[:, 0]).min():.1g}")
    applied = bc.apply(result, np.array([[0, 1, 1], [-1, 1, 1], [lowest, 1, 1]]))
    assert applied.rows.dropped == {"a value is infinite or has no logarithm": 1}
    assert applied.table["score"][0] == applied.table["score"][2]
    assert f"seen here: {lowest} for x1" in " ".join(str(result).split())
    assert "log" not in str(quick(np.exp(2 * X), y, log="never").formula)


@pytest.mark.parametrize(
    "change",
    [
        lambda saved: saved["formula"]["terms"][0].update(coefficient=9),
        lambda saved: saved["formula"].update(intercept=math.inf),
        lambda saved: saved["formula"].update(terms=[]),
        lambda saved: saved["on_score"].update(cuts=[55]),
        lambda saved: saved.pop("formula"),
    ],
)
def test_an_edited_panel_is_refused(change, tmp_path):
    quick(*draw(40)).save(path := tmp_path / "p.json")
    change(saved := json.loads(path.read_text()))
    path.write_text(json.dumps(saved))
    with pytest.raises(bc.InputError, match="is damaged"):
        bc.load(path)


X, Y = draw(40)
GAPS = np.where(np.arange(40)[:, None] % 3 == np.arange(3), np.nan, X)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((X[:, :1], Y), {}, "two or more markers"),
        ((X * [1, 0, 0], Y), {}, r"'x2' is skipped \(constant\)"),
        ((X, np.arange(40) < 4), {}, "under 5 rows in a class"),
        ((GAPS, Y), {}, r"most often missing: x1 \(14\)"),
        ((X, bc.Survival(np.arange(40), Y)), {}, "Give horizon"),
        ((X * [1, 1e-320, 1], Y), {}, "too near to zero"),
        ((X, Y), {"base": "age"}, "not among the markers"),
        ((X, Y), {"base": ["x1", "x2", "x3"]}, "Every marker is in base"),
        ((X, Y), {"base": ["x1", "x2"], "max_markers": 2}, "leaves no room"),
        ((X, Y), {"n_folds": 1}, "n_folds must be"),
        ((X, Y), {"n_resamples": 10}, "Unknown argument"),
        ((X, Y), {"cost_fn": 3}, "Costs have no effect"),
        ((["a", "b"], Y), {"data": {"a": X[:, 0], "b": ["u", "v"] * 20}}, r"'b' cannot be used"),
    ],
)
def test_what_cannot_be_used_is_refused(arguments, options, message):
    with pytest.raises(bc.InputError, match=message):
        quick(*arguments, **options)


def test_no_output_replaces_the_input(messy, cli):
    assert cli("panel", messy, "--y", "y", "--plot-kind", "roc").status == 2
    result = quick(["IL-6", "score"], "y", data=messy, positive="ill")
    (link := messy.with_suffix(".json")).symlink_to(messy)
    with pytest.raises(bc.InputError):
        result.save(link)


def test_a_base_marker_may_be_listed_among_the_others():
    X, y = draw()
    data = pl.DataFrame(X, ["a", "b", "c"]).with_columns(y=y)
    once = quick(["b", "c"], "y", data=data, base=["a"])
    twice = quick(["a", "b", "c", "B"], "y", data=data, base=["a"])
    assert figures(twice) == pytest.approx(figures(once))


def test_a_falling_marker_shows_its_auc_in_its_own_direction():
    X, y = draw(shifts=(-1.5, 0.7))
    assert f"{roc_auc_score(y, -X[:, 0]):.3f} (lower)" in str(quick(X, y))


def test_the_decision_curve_is_of_the_validated_rule(tmp_path):
    result = quick(*draw())
    found, cleared = (result.metrics[name].validated for name in ("sensitivity", "specificity"))
    curve = result.decision_curve([0.2])
    assert curve.rule.estimate == pytest.approx([0.4 * found - 0.6 * (1 - cleared) / 4])
    assert curve.marker is None
    # At a threshold near 0 the net benefit is a share of all 120 rows, with that share's error.
    low = result.decision_curve([1e-9]).rule
    share = low.estimate[0]
    assert low.high[0] - low.low[0] > 2 * 1.96 * math.sqrt(share * (1 - share) / 120)
    result.report(path := tmp_path / "panel.html")
    assert "Is it worth using?" in path.read_text()


def test_a_ridge_on_many_rows_is_at_its_optimum():
    """So many rows are fitted in blocks, from a start that a few of them give."""
    rng = np.random.default_rng(3)
    terms, masses = rng.normal(size=(3, 20_000)), rng.uniform(0.5, 1.5, 20_000)
    y = rng.logistic(size=20_000) < terms[0] - terms[1] / 2
    fit = Ridge.of(terms, y, masses)
    peer = LogisticRegression(C=1 / fit.penalty, tol=1e-10).fit(terms.T, y, masses)
    np.testing.assert_allclose(
        [fit.intercept, *fit.slopes], [*peer.intercept_, *peer.coef_[0]], atol=1e-6
    )
