"""A cut at a horizon: its error on a published design, its intervals and its test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from joblib import Parallel, delayed

import bayescut as bc
from benchmarks.measure import print_table

# Rota, Antolini and Valsecchi (2015), table 1: by Youden's index, and by their best method.
PUBLISHED = {50: (0.187, 0.079), 100: (0.130, 0.046), 200: (0.087, 0.028), 400: (0.054, 0.015)}
SHIFT, MEDIAN = 1.05, np.log(2) / 2
METRICS = ("sensitivity", "specificity", "youden", "ppv", "npv", "auc")


def _published_errors(rows: int, seed: int) -> list[float]:
    """Half the rows are cases at the horizon, and 12.5% are censored before it."""
    rng = np.random.default_rng([rows, seed])
    event, lost = rng.exponential(0.5, rows), rng.uniform(0, 2, rows)
    x = rng.normal(size=rows) + SHIFT * (event <= MEDIAN)
    y = bc.Survival(np.minimum(event, lost), event <= lost, horizon=MEDIAN)
    calls = [{"method": "empirical", "direction": "higher"}, {"direction": "higher"}, {}]
    rules = [bc.cutpoint(x, y, n_resamples=0, **options).rule for options in calls]
    return [(r.cuts[0] - SHIFT / 2) ** 2 if r.direction == "higher" else np.nan for r in rules]


def _published_row(rows: int, count: int) -> list[object]:
    errors = np.array(Parallel()(delayed(_published_errors)(rows, seed) for seed in range(count)))
    empirical, directed, default = np.nanmean(errors, axis=0).tolist()
    youden, best = PUBLISHED[rows]
    other = f"{np.isnan(errors[:, 2]).mean():.1%}"
    return [rows, youden, best, empirical, directed, default, other, default / youden]


@dataclass(frozen=True)
class Cohort:
    """A standard normal marker is the log hazard. Censoring has a constant hazard too."""

    rows: int
    censoring: float
    horizon: float = 0.7
    competing: float = 1e-9
    is_delayed: bool = False
    is_paired: bool = False
    is_weighted: bool = False
    step: float = 0  # times are rounded up to multiples of it

    def _people(self, rng: np.random.Generator, rows: int, effect: float):
        x, luck = rng.normal(size=rows), rng.exponential(size=rows)
        if self.is_paired:
            x = 0.8**0.5 * x[::2].repeat(2) + 0.2**0.5 * rng.normal(size=rows)
            luck = np.where(rng.random(rows) < 0.7, luck[::2].repeat(2), luck)
        others = rng.exponential([[1 / self.competing], [1 / self.censoring]], (2, rows))
        times = np.vstack([luck / np.exp(effect * x), others])
        return x, np.ceil(times / self.step) * self.step if self.step else times

    def draw(self, rng: np.random.Generator, effect: float):
        x, times = self._people(rng, 10 * self.rows, effect)
        ended, status = times.min(axis=0), np.array([1, 2, 0])[times.argmin(axis=0)]
        entry = rng.uniform(-0.2, self.horizon, len(x)).clip(0) * self.is_delayed
        chance = np.where(status == 1, 1, 0.3) if self.is_weighted else np.ones(len(x))
        kept = np.flatnonzero((entry < ended) & (rng.random(len(x)) < chance))[: self.rows]
        competing = [2] if 2 in status[kept] else []
        entered = entry[kept] if self.is_delayed else None
        y = bc.Survival(ended[kept], status[kept], 1, competing, self.horizon, entered)
        columns = {"weights": 1 / chance[kept]} if self.is_weighted else {}
        return x[kept], y, columns | ({"cluster": kept // 2} if self.is_paired else {})

    @cached_property
    def population(self):
        """A fine grid of the marker, the mass of (controls, cases) there, and the true cut."""
        x = np.linspace(-6, 6, 12_001)
        hazard, horizon = np.exp(x) + self.competing, self.horizon
        risk = np.exp(x) / hazard * -np.expm1(-hazard * horizon)
        masses = np.exp(-(x**2) / 2) * np.array([1 - risk, risk])
        masses /= masses.sum()
        return x, masses, float(np.interp(masses[1].sum(), risk, x))

    def truths(self, cut: float) -> dict[str, float]:
        x, masses, _ = self.population
        (tn, fn), (fp, tp) = masses[:, x < cut].sum(axis=1), masses[:, x >= cut].sum(axis=1)
        pairs = masses[1] @ (np.cumsum(masses[0]) - masses[0] / 2)
        se, sp = tp / (tp + fn), tn / (tn + fp)
        figures = se, sp, se + sp - 1, tp / (tp + fp), tn / (tn + fn), pairs / (tp + fn) / (tn + fp)
        return dict(zip(METRICS, figures, strict=True))


COHORTS = {
    "100 rows, light": Cohort(100, 0.3),
    "100 rows, heavy": Cohort(100, 1.7),
    "300 rows, heavy": Cohort(300, 1.7),
    "500 rows, very heavy": Cohort(500, 3.3),
    "300 rows, rare event": Cohort(300, 6, horizon=0.1),
    "300 rows, competing": Cohort(300, 1, competing=0.7),
    "300 rows, tied times": Cohort(300, 1.2, horizon=0.75, step=0.25),
    "300 rows, delayed entry": Cohort(300, 1, is_delayed=True),
    "150 pairs": Cohort(300, 1, is_paired=True),
    "300 rows, events oversampled": Cohort(300, 1, is_weighted=True),
}


def _one(cohort: Cohort, seed: int) -> list[float]:
    rng, alarms = np.random.default_rng(seed), []
    while len(alarms) < 4:
        x, y, columns = cohort.draw(rng, 0)
        alarms += [bc.cutpoint(x, y, method="empirical", n_resamples=0, **columns).separates]
    x, y, columns = cohort.draw(rng, 1)
    found = bc.cutpoint(x, y, direction="higher", n_resamples=300, rng=seed, **columns)
    truths = cohort.truths(found.cut)
    pairs = [(found.intervals[0], cohort.population[2])]
    pairs += [(found.metrics[name].interval, truth) for name, truth in truths.items()]
    covered = [low <= truth <= high for (low, high), truth in pairs]
    bias = found.metrics["youden"].validated - truths["youden"]
    return [found.marker.follow_up.unknown.mean(), np.mean(alarms), *covered, bias]


def _row(name: str, count: int) -> list[object]:
    found = Parallel()(delayed(_one)(COHORTS[name], seed) for seed in range(count))
    return [name, *(f"{value:.3f}" for value in np.mean(found, axis=0))]


def accuracy(count: int) -> None:
    print_table(
        f"The cut's mean squared error on the published design ({count:,} samples)",
        ["rows", "their Youden", "their best", "`empirical`", "default, direction given",
         "default", "of another shape", "default / their Youden"],
        (_published_row(rows, count) for rows in PUBLISHED),
    )  # fmt: skip


def uncertainty(count: int) -> None:
    print_table(
        f"False alarms at 5% ({4 * count:,} samples) and coverage at 95% ({count} samples)",
        ["cohort", "censored", "alarms", "cut", *METRICS, "bias of validated Youden"],
        (_row(name, count) for name in COHORTS),
    )


def run(quick: bool) -> None:
    accuracy(50 if quick else 1000)
    uncertainty(20 if quick else 400)
