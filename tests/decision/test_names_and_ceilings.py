"""Metrics by their usual names, ceilings and budgets, and rare events."""

import json
import pickle

import numpy as np
import pytest
from figure_checks.legibility import illegible
from hypothesis import given, settings
from hypothesis import strategies as st
from report_checks.calls import call_faults, calls_in
from report_checks.paragraphs import paragraph_in
from scipy import stats
from sklearn import metrics

import bayescut as bc
from bayescut.display.text.wording import figure
from bayescut.outcomes.binary.measures import measure_of

EXACT = {"method": "empirical", "direction": "higher", "n_resamples": 0}
PEERS = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "matthews_corrcoef": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
    "jaccard": metrics.jaccard_score,
    "f1": metrics.f1_score,
    "F2": lambda y, called: metrics.fbeta_score(y, called, beta=2),
    "f0.5": lambda y, called: metrics.fbeta_score(y, called, beta=0.5),
    "fpr": lambda y, called: called[~y].mean(),
    "fnr": lambda y, called: (~called[y]).mean(),
    "fdr": lambda y, called: (~y[called]).mean(),
    "alert_rate": lambda y, called: called.mean(),
    "alerts": lambda y, called: called.sum(),
}


def rows(size=400, prevalence=0.25, shift=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(size) < prevalence
    return rng.normal(shift * y), y


def test_metrics_by_any_name_are_scikit_learns():
    x, y = rows()
    found = pickle.loads(pickle.dumps(bc.cutpoint(x, y, n_resamples=50).metrics))
    called = x >= bc.cutpoint(x, y, n_resamples=0).cut
    for name, peer in PEERS.items():
        assert name in found
        assert found[name].apparent == pytest.approx(peer(y, called))
        assert found[name].interval[0] < found[name].validated < found[name].interval[1]
    assert found["roc_auc"].apparent == pytest.approx(metrics.roc_auc_score(y, x))
    assert "recall" not in list(found)
    with pytest.raises(KeyError, match="Did you mean 'recall'"):
        found["recal"]


@pytest.mark.parametrize("name", ["balanced_accuracy", "F2", "f0.5", "matthews_corrcoef"])
def test_a_criterion_by_its_usual_name_is_best_by_scikit_learns_score(name):
    x, y = rows(40)
    found = bc.cutpoint(x, y, criterion=name, **EXACT)
    best = max(PEERS[name](y, x >= cut) for cut in np.sort(x)[1:])
    assert PEERS[name](y, x >= found.cut) == pytest.approx(best)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 999),
    st.sampled_from(["fpr", "fnr", "fdr", "alert_rate", "alerts"]),
    st.integers(1, 9),
)
def test_a_ceiling_is_exact(seed, name, tenths):
    x, y = rows(60, 0.4, seed=seed)
    x, most = x.round(1), 6 * tenths if name == "alerts" else tenths / 10
    found = bc.cutpoint(x, y, criterion=bc.Ceiling(name, most), **EXACT)
    calls = [x >= cut for cut in np.unique(x)[1:]]

    def gain(called):
        return (~called[~y]).mean() if name == "fnr" else called[y].mean()

    best = max((gain(own) for own in calls if PEERS[name](y, own) <= most), default=0)
    if found.cuts:
        assert PEERS[name](y, x >= found.cut) <= most
        assert gain(x >= found.cut) == best
    else:
        assert best in (0, 1)


def test_least_cost_within_a_budget():
    x, y = rows()
    costs = {k: 9 * (y & ~own).sum() + (own & ~y).sum() for k, own in enumerate(
        (x >= cut for cut in np.sort(x)[::-1]), start=1)}  # fmt: skip
    for most in (50, 390):
        budget = bc.Ceiling("alerts", most, best="bayes")
        found = pickle.loads(pickle.dumps(bc.cutpoint(x, y, criterion=budget, cost_fn=9, **EXACT)))
        least = min(cost for alerts, cost in costs.items() if alerts <= most)
        assert 400 * found.metrics["cost"].apparent == pytest.approx(least)
    with pytest.raises(bc.InputError, match="one cost for each kind of error"):
        bc.cutpoint(x, y, criterion=budget, cost_fn=np.ones(400))


def test_a_count_of_alerts_is_a_rate():
    x, y = rows()
    group = np.arange(400) % 2
    options = {"by": group, "method": "empirical", "n_resamples": 20}
    budgets = [("alerts", 40, None), ("alerts", 1000, 10_000), ("alert_rate", 0.1, None)]
    found = [
        bc.cutpoint(x, y, criterion=bc.Ceiling(a, b, among=c), **options) for a, b, c in budgets
    ]
    assert len({(own.cut, *(g.cut for g in own.subgroups.results.values())) for own in found}) == 1
    assert found[1].metrics["alerts"].apparent == 25 * found[0].metrics["alerts"].apparent
    for design in ({"cluster": np.arange(400) // 8}, {"counts": np.ones(400, int)}):
        assert bc.cutpoint(x, y, criterion=bc.Ceiling("alerts", 40), **design, **EXACT).cut == (
            found[0].cut
        )


@pytest.mark.parametrize("name", ["fpr", "alert_rate"])
def test_a_ceiling_with_confidence_is_met_by_the_exact_limit(name):
    x, y = rows()
    plain, sure = (
        bc.cutpoint(x, y, criterion=bc.Ceiling(name, 0.2, confidence=level), **EXACT)
        for level in (None, 0.95)
    )
    assert plain.confident.rule == sure.rule
    assert sure.cut > plain.cut
    among = ~y if name == "fpr" else np.ones(400, bool)
    for found in (plain, sure):
        hits = (x[among] >= found.cut).sum()
        assert found.floors[0].chance == pytest.approx(stats.binom.sf(hits, among.sum(), 0.2))
    assert sure.floors[0].chance >= 0.95


@pytest.mark.parametrize("name", ["f1", "f2", "mcc", "kappa", "alert_rate"])
@pytest.mark.parametrize("stated", [None, 0.01])
def test_limits_cover(name, stated):
    measure, rng, covered = measure_of(name), np.random.default_rng(0), []
    truth = measure.of(bc.TwoByTwo(0.7, 0.99, 1, 99))
    for positives in rng.binomial(5000, 0.01, 300):
        sizes = positives, 5000 - positives
        table = bc.TwoByTwo(*(rng.binomial(sizes, [0.7, 0.99]) / sizes), *sizes, stated)
        covered.append(measure.limit(table, -1.96) <= truth <= measure.limit(table, 1.96))
    assert 0.92 < np.mean(covered) < 0.985


@pytest.mark.parametrize("bound", [bc.Floor("f2", 0.6), bc.Ceiling("lr_negative", 0.5)], ids=str)
def test_the_chance_of_any_bound_agrees_with_its_confident_rule(bound):
    found = bc.cutpoint(
        *rows(), criterion=type(bound)(bound.metric, bound.value, best="ppv"), **EXACT
    )
    assert found.floors[0].chance < 0.8
    assert 0.95 <= found.confident.floors[0].chance < 0.99


def test_a_precision_that_is_met_exactly_counts_among_many_rows():
    for negatives in range(999_990, 1_000_010):
        counts = [negatives, 5, 1, 9]
        floor = bc.Floor("precision", 0.9)
        assert bc.cutpoint([0, 0, 1, 1], [0, 1, 0, 1], counts=counts, criterion=floor, **EXACT).cuts


@pytest.mark.parametrize("method", ["auto", "normal", "window"])
def test_a_floor_is_found_among_a_rare_classs_rows(method):
    x, y = rows(100_000, 0.001, 3.5)
    y[x.argmax()] = False
    found = bc.cutpoint(x, y, method=method, criterion=bc.Floor("precision", 0.9), n_resamples=0)
    assert y[x >= found.cut].mean() >= 0.9
    assert not found.choice.notes


def test_a_rare_event_is_printed_with_enough_digits():
    found = bc.cutpoint([0, 0, 1, 1], [0, 1, 0, 1], counts=[998_613, 452, 371, 564], criterion="f2")
    text = " ".join(str(found).split())
    assert "Specificity 0.999629 0.999629 0.999589 to 0.999665" in text
    assert "PPV (precision) 0.603" in text
    assert "F2 score 0.564" in text
    assert "flagging 0.094% of rows, of which 60% are positive" in text
    assert [figure(own) for own in (0.99949, 0.0074, 0.9995)] == ["0.99949", "0.0074", "0.9995"]


def test_a_saturated_score_is_named_where_it_is_in_the_way():
    x, y, counts = [0.1, 0.1, 0.999, 1, 1], [0, 1, 0, 0, 1], [9000, 20, 300, 50, 80]
    found = bc.cutpoint(x, y, counts=counts, criterion=bc.Ceiling("alerts", 100), n_resamples=0)
    assert found.nearest.floors[0].value == 130
    assert "130 rows have a score of exactly 1" in " ".join(found.notes)
    assert "exactly 1" not in " ".join(bc.cutpoint(np.round(x), y, counts=counts).notes)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bc.Floor("fpr", 0.01), "takes a ceiling"),
        (lambda: bc.Ceiling("recall", 0.9), "takes a floor"),
        (lambda: bc.Ceiling("fpr", 5), "between 0 and 1"),
        (lambda: bc.Ceiling("alerts", 0.01), "name 'alert_rate'"),
        (lambda: bc.Ceiling("fpr", 0.1, among=100), "Only 'alerts'"),
        (lambda: bc.Floor("precison", 0.9), "Did you mean 'precision'"),
        (lambda: bc.cutpoint(*rows(), criterion=bc.Ceiling("alerts", 400)), "fewer than the rows"),
        (lambda: bc.cutpoint(*rows(), criterion="alerts"), "Put a ceiling"),
        (lambda: bc.cutpoint(*rows(), criterion="roc_auc"), "same at every cut"),
    ],
)
def test_mistakes_name_their_fix(make, message):
    with pytest.raises(bc.InputError, match=message):
        make()


def test_the_command_line_takes_them(cli, tmp_path):
    x, y = rows()
    np.savetxt(path := tmp_path / "a.csv", np.c_[x, y], delimiter=",", header="x,y", comments="")
    flags = ["--criterion", "f2", "--floor", "FPR <= 0.2", "--floor", "alerts<=250/1000"]
    printed = json.loads(cli("cut", path, "--x", "x", "--y", "y", *flags, "--json").out)
    criterion = bc.Ceiling("alert_rate", 0.25, best=bc.Ceiling("fpr", 0.2, best="f2"))
    assert printed["cuts"] == [bc.cutpoint(x, y, criterion=criterion, n_resamples=0).cut]
    assert [check["at_most"] for check in printed["floors"]] == [0.2, 250]
    assert {"f2", "fpr", "alerts"} <= printed["metrics"].keys()


def test_a_screen_takes_a_budget_and_the_usual_names():
    x, y = rows()
    X, options = np.c_[x, rows(seed=1)[0]], {"top": 1, "n_resamples": 20}
    budgets = bc.Ceiling("alerts", 40), bc.Ceiling("alert_rate", 0.1)
    count, rate = (bc.screen(X, y, criterion=budget, **options) for budget in budgets)
    assert count.winner.validated.sensitivity == rate.winner.validated.sensitivity
    [chosen] = count.analyses.values()
    assert chosen.metrics["recall"].validated == count.winner.validated.sensitivity
    assert chosen.metrics["fpr"].apparent == pytest.approx(1 - count.winner.specificity)


def test_a_rare_events_report_and_overview_show_precision_and_recall(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = rows(3000, 0.01, 3)
    name = "Score of the gradient-boosted card-not-present model, second release"
    np.savetxt("a.csv", np.c_[x.round(1), y], delimiter=";", header=f"{name};y", comments="")
    flags = ["--criterion", "bayes", "--cost-fn", "20", "--floor", "alerts<=100/10000"]
    flags += ["--resamples", "20", "--json", "--report", "page.html"]
    printed = cli("cut", "a.csv", "--x", name, "--y", "y", *flags).json()
    page = tmp_path / "page.html"
    assert "The precision-recall curve" in page.read_text(encoding="utf-8")
    assert "number called positive was at most 100 in 10,000 rows" in paragraph_in(page)[0]
    assert call_faults(*calls_in(page), printed, cli) == []
    drawn = bc.cutpoint(name, "y", data="a.csv", n_resamples=0).plot(kind="overview").figure
    assert "Precision (PPV)" in [ax.get_ylabel() for ax in drawn.axes]
    assert illegible(drawn, [name]) == []
