"""Whether tests hold their level and intervals cover, with clustered rows and sampling weights."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

import bayescut as bc
from benchmarks.measure import print_table

SHIFT = 1.2  # of the positives' mean, in standard deviations, so that the true cut is half of it


def clustered(count: int, sizes: tuple[int, int], shared: bool, correlation: float) -> Callable:
    """Standard normal noise with this correlation inside each of `count` clusters."""

    def draw(rng: np.random.Generator, shift: float):
        cluster = np.repeat(np.arange(count), rng.integers(sizes[0], sizes[1] + 1, count))
        risk = np.arange(count) % 5 < 2 if shared else rng.beta(0.8, 1.2, count)
        y = rng.random(len(cluster)) < risk[cluster]
        own, common = rng.normal(size=len(cluster)), rng.normal(size=count)[cluster]
        x = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own + shift * y
        return x, y, {"cluster": cluster}

    return draw


def weighted(rows: int, informative: bool) -> Callable:
    """Rows kept with chances that vary tenfold: at random, or by the marker within one class."""

    def draw(rng: np.random.Generator, shift: float):
        y = rng.random(20 * rows) < 0.4
        noise = rng.normal(size=len(y))
        chance = 10 ** -rng.random(len(y))
        if informative:
            chance = np.where(y, 0.1 + 0.9 * stats.norm.cdf(2 * noise), 0.5)
        kept = np.flatnonzero(rng.random(len(y)) < chance)[:rows]
        return (noise + shift * y)[kept], y[kept], {"weights": 1 / chance[kept]}

    return draw


def both(count: int) -> Callable:
    def draw(rng: np.random.Generator, shift: float):
        x, y, columns = clustered(count, (2, 6), False, 0.5)(rng, shift)
        return x, y, columns | {"weights": (10 ** rng.random(count))[columns["cluster"]]}

    return draw


DESIGNS = {
    "100 pairs, one outcome": clustered(100, (2, 2), True, 0.8),
    "100 pairs, outcomes differ": clustered(100, (2, 2), False, 0.8),
    "30 clusters of 10, one outcome": clustered(30, (10, 10), True, 0.6),
    "30 clusters of 10, outcomes differ": clustered(30, (10, 10), False, 0.6),
    "60 clusters of 2 to 10, one outcome": clustered(60, (2, 10), True, 0.9),
    "60 clusters of 2 to 10, outcomes differ": clustered(60, (2, 10), False, 0.3),
    "100 rows, weights at random": weighted(100, False),
    "400 rows, weights at random": weighted(400, False),
    "300 rows, weights follow the marker": weighted(300, True),
    "80 clusters with weights": both(80),
}


def _one(draw: Callable, seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    alarms = []
    for _ in range(4):
        x, y, columns = draw(rng, 0)
        alarms += [bc.cutpoint(x, y, method="empirical", n_resamples=0, **columns).separates]
    ignoring = bc.cutpoint(x, y, method="empirical", n_resamples=0).separates
    x, y, columns = draw(rng, SHIFT)
    options = {"direction": "higher", "n_resamples": 300, "rng": seed, **columns}
    found = bc.cutpoint(x, y, **options)
    plain = bc.cutpoint(x, y, method="empirical", **options)
    se, sp = stats.norm.sf(found.cut - SHIFT), stats.norm.cdf(found.cut)
    truths = {"sensitivity": se, "specificity": sp, "youden": se + sp - 1}
    truths["auc"] = stats.norm.cdf(SHIFT / np.sqrt(2))
    pairs = [(own.intervals[0], SHIFT / 2) for own in (found, plain)]
    pairs += [(found.metrics[name].interval, truth) for name, truth in truths.items()]
    covered = [low <= truth <= high for (low, high), truth in pairs]
    bias = found.metrics["youden"].validated - truths["youden"]
    return [ignoring, np.mean(alarms), *covered, bias]


def _row(name: str, count: int) -> list[object]:
    found = Parallel(n_jobs=-1)(delayed(_one)(DESIGNS[name], seed) for seed in range(count))
    return [name, *(f"{value:.3f}" for value in np.mean(found, axis=0))]


def run(quick: bool) -> None:
    count = 20 if quick else 500
    print_table(
        f"False alarms at 5% ({4 * count:,} samples) and coverage at 95% ({count} samples)",
        ["design", "alarms if ignored", "alarms", "cut", "`empirical`'s cut", "sensitivity",
         "specificity", "Youden", "AUC", "bias of validated Youden"],
        (_row(name, count) for name in DESIGNS),
    )  # fmt: skip
