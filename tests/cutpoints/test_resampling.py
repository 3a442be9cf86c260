"""Batched resampling against a plain bootstrap, and the intervals of the metrics."""

import numpy as np
import pytest
from scipy import stats

import bayescut as bc
from bayescut.engine.plans import resample
from bayescut.engine.sample import Sample
from bayescut.outcomes.binary.methods.catalogue import METHODS
from bayescut.outcomes.binary.optimism import pooled_rates


def plain_bootstrap(x, y, count, **options):
    """The cut of each resample, and its rule's sensitivity and specificity on the rows left out."""
    rng, cuts, right, seen = np.random.default_rng(1), [], np.zeros(2), np.zeros(2)
    for seed in range(count):
        rows = np.concatenate([rng.choice(np.flatnonzero(own), own.sum()) for own in (~y, y)])
        result = bc.cutpoint(x[rows], y[rows], n_resamples=0, rng=seed, **options)
        out = np.bincount(rows, minlength=len(x)) == 0
        cuts.append(result.cut)
        right += np.bincount(y[out], result.rule.is_positive(x[out]) == y[out])
        seen += np.bincount(y[out])
    return np.array(cuts), (right / seen)[::-1]


@pytest.mark.parametrize(
    "method",
    [bc.Bagged(16), *(name for name in METHODS if name not in ("auto", "bagged"))],
    ids=str,
)
def test_pooled_cells_resample_as_the_rows_do(draw, method):
    x, y = draw(1500, 700, shift=1.2)
    x = np.exp(x / 2)
    cuts, validated = plain_bootstrap(x, y, 200, method=method)
    found = bc.cutpoint(x, y, method=method, n_resamples=600).resamples
    assert stats.ks_2samp(found.draws[:, 0], cuts).pvalue > 0.001
    assert found.draws.std() == pytest.approx(cuts.std(), rel=0.2)
    assert pooled_rates(found.scores[0])[0] == pytest.approx(validated, abs=0.012)


@pytest.mark.parametrize("rows", [30, 3000])
def test_resamples_are_stratified_multinomials(rows):
    x = np.arange(2 * rows) % 5.0
    tally = Sample.of(x, np.arange(2 * rows) < rows // 3).tally
    counts = resample(tally.as_batch(), 4000, np.random.default_rng(0)).masses
    assert (counts.sum(axis=2) == tally.sizes[:, None]).all()
    assert counts.mean(axis=1) == pytest.approx(tally.masses, rel=0.04)
    assert counts.var(axis=1) == pytest.approx(tally.masses * 0.8, rel=0.1)


@pytest.mark.parametrize("digits", [1, 2, 9])
def test_coarsening_keeps_every_row_and_the_extremes(draw, digits):
    x, y = draw(20_000, 12)
    tally = Sample.of(x.round(digits), y).tally
    coarse = tally.coarsened(512, (1.0,))
    assert len(coarse.values) < 700
    assert (np.diff(coarse.values) > 0).all()
    assert (coarse.sizes == tally.sizes).all()
    assert (coarse.values[[0, -1]] == tally.values[[0, -1]]).all()
    assert coarse.masses @ coarse.values / coarse.sizes == pytest.approx(
        [x[~y].mean(), x[y].mean()], abs=0.02
    )


def test_the_seed_decides_the_numbers(draw):
    first, again, other = (bc.cutpoint(*draw(), n_resamples=50, rng=seed) for seed in (3, 3, 4))
    assert first.to_dict() == again.to_dict()
    assert first.cuts == other.cuts
    assert first.metrics["youden"].validated != other.metrics["youden"].validated
    fresh = bc.cutpoint(*draw(), n_resamples=50, rng=None)
    assert fresh.metrics == bc.cutpoint(*draw(), n_resamples=50, rng=fresh.settings.rng).metrics


def test_resamples_without_a_cut_are_counted(draw):
    result = bc.cutpoint(
        *draw(90, 10, shift=1), method="empirical", criterion="bayes", direction="higher"
    )
    assert 0 < result.resamples.no_cut < 1000
    assert f"{result.resamples.no_cut} gave no cut" in " ".join(str(result).split())


def test_delong_against_all_pairs(draw):
    x, y = draw()
    x = x.round(1)
    wins = (np.sign(x[y][:, None] - x[~y]) + 1) / 2
    error = np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
    auc = bc.cutpoint(-x, y, method="empirical", n_resamples=0, confidence_level=0.9).metrics["auc"]
    assert auc.apparent == pytest.approx(wins.mean())
    assert auc.interval == pytest.approx(stats.norm.interval(0.9, wins.mean(), error))


def test_separated_classes_leave_doubt():
    result = bc.cutpoint([1, 2, 3, 4, 7, 8, 9, 10.5], [0] * 4 + [1] * 4, method="empirical")
    [(low, high)] = result.intervals
    assert low < 4.001
    assert high >= 7
    assert all(result.metrics[name].interval[0] < 0.6 for name in ("auc", "sensitivity", "youden"))
