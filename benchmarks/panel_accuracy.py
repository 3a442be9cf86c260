"""Panels on simulated markers whose truth is known: bias and coverage.

`TUNING` has the scenarios that set the constants of `analyses/panel/performance.py`. `FRESH` ones
had no part in that. The cut is the observed optimum, which is the quickest and the least steady,
unless a scenario names the default. AUCs and gains do not depend on it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.stats import rankdata

import bayescut as bc
from benchmarks.measure import print_table

_NEW_ROWS = 20_000


@dataclass(frozen=True)
class Scenario:
    """Markers whose means differ between the classes by `shifts` standard deviations."""

    rows: int
    shifts: tuple[float, ...]
    prevalence: float = 0.4
    correlation: float = 0
    kind: str = "normal"
    options: dict[str, Any] = field(default_factory=dict)

    def draw(self, rng: np.random.Generator, rows: int, columns: Any = slice(None)) -> Any:
        shifts = np.array(self.shifts)[columns]
        y = np.arange(rows) < self.prevalence * rows
        shape = rows, len(shifts)
        own = rng.standard_t(4, shape) / 2**0.5 if self.kind == "heavy" else rng.normal(size=shape)
        shared = rng.normal(size=(rows, 1)) * self.correlation**0.5
        X = own * (1 - self.correlation) ** 0.5 + shared + y[:, None] * shifts
        return np.exp(X) if self.kind == "skewed" else X, y

    def study(self, rng: np.random.Generator) -> Any:
        X, y = self.draw(rng, self.rows)
        options = {"method": "empirical"} | self.options
        if self.kind == "clusters":  # three rows a patient, which share most of their variation
            X, y = (np.repeat(own[::3], 3, axis=0) for own in (X, y))
            means = y[:, None] * np.array(self.shifts)
            X = means + 0.9 * (X - means) + 0.19**0.5 * rng.normal(size=X.shape)
            options["cluster"] = np.arange(len(y)) // 3
        if self.kind == "sites":  # each has both classes, and most of the variation is between them
            options["cluster"] = sites = np.arange(len(y)) % 40
            means = y[:, None] * np.array(self.shifts)
            X = means + 0.6 * (X - means) + 0.8 * rng.normal(size=X.shape)[sites]
        if self.kind == "weights":  # high values of the first marker are sampled more often
            X, y = self.draw(rng, 2 * self.rows)
            chances = np.where(X[:, 0] > 0.3, 0.8, 0.25)
            kept = rng.random(len(y)) < chances
            X, y, options["weights"] = X[kept], y[kept], 1 / chances[kept]
        if self.kind == "horizon":
            time, end = rng.random(len(y)) + ~y, rng.uniform(0, 3, len(y))
            y = bc.Survival(np.minimum(time, end), time <= end, horizon=1)
        return bc.panel(X, y, **options)


BASE = {"base": ["x1", "x2"]}
TUNING = {
    "5 of noise": Scenario(100, (0,) * 5),
    "10 of noise": Scenario(400, (0,) * 10),
    "200 of noise": Scenario(60, (0,) * 200),
    "5 equal": Scenario(200, (0.6,) * 5),
    "10 weak": Scenario(200, (0.25,) * 10),
    "1 good of 6": Scenario(200, (1.2, 0, 0, 0, 0, 0)),
    "5 graded": Scenario(400, (1, 0.8, 0.5, 0.3, 0)),
    "5 good of 200": Scenario(100, (0.8,) * 5 + (0,) * 195),
    "3 of noise on a base": Scenario(200, (1, 0.5, 0, 0, 0), options=BASE),
    "1 weak on a base": Scenario(400, (1, 0.3), options={"base": "x1"}),
    "3 strong": Scenario(100, (1.5,) * 3),
    "2 equal": Scenario(300, (1, 1)),
}
_GRADED = 0.9, 0.7, 0.5, 0.2, 0, 0
_DEFAULT = {"method": "auto"}
FRESH = {
    "1,000 of noise": Scenario(40, (0,) * 1000, 0.5),
    "20 of noise, in clusters": Scenario(240, (0,) * 20, kind="clusters"),
    "8 of noise, at a horizon": Scenario(300, (0,) * 8, kind="horizon"),
    "6 skewed, correlated, default cut": Scenario(500, _GRADED, 0.3, 0.4, "skewed", _DEFAULT),
    "6 heavy-tailed, 10% positive": Scenario(300, _GRADED, 0.1, kind="heavy"),
    "8 good of 60, default cut": Scenario(150, (0.6,) * 8 + (0,) * 52, 0.5, 0.2, options=_DEFAULT),
    "6, on a base": Scenario(500, _GRADED, options=BASE),
    "6, a floor on sensitivity": Scenario(
        250, _GRADED, options={"criterion": bc.Floor("sensitivity", 0.9)}
    ),
    "6, in clusters": Scenario(360, _GRADED, kind="clusters"),
    "6, in 40 sites": Scenario(400, _GRADED, kind="sites"),
    "6, weighted": Scenario(400, _GRADED, kind="weights"),
    "6, at a horizon": Scenario(400, _GRADED, kind="horizon"),
}


def auc(scores: Any, y: Any) -> float:
    return float((rankdata(scores)[y].mean() - (y.sum() + 1) / 2) / (~y).sum())


def truths(scenario: Scenario, found: Any, rng: np.random.Generator) -> list[float]:
    """The rule's AUC, sensitivity, specificity and gain on many new rows."""
    names = list(dict.fromkeys([*found.formula.markers, *found.gain.over]))
    X, y = scenario.draw(rng, _NEW_ROWS, [int(name[1:]) - 1 for name in names])
    new = dict(zip(names, X.T, strict=True))
    scores = found.rule.score(new)
    called = found.rule.on_score.is_positive(scores)
    rival = auc(found.gain.formula.scores([new[name] for name in found.gain.over]), y)
    return [auc(scores, y), called[y].mean(), 1 - called[~y].mean(), auc(scores, y) - rival]


def measured(scenarios: dict[str, Scenario], samples: int) -> Iterator[list[Any]]:
    for name, scenario in scenarios.items():
        figures, claims = [], []
        for seed in range(samples):
            found = scenario.study(rng := np.random.default_rng([seed, len(name)]))
            metrics = [found.metrics[own] for own in ("auc", "sensitivity", "specificity")]
            pairs = zip([*metrics, found.gain], truths(scenario, found, rng), strict=True)
            figures.append([[true, own.validated, *own.interval] for own, true in pairs])
            claims.append([found.metrics["auc"].apparent, found.separates])
        true, validated, low, high = np.moveaxis(figures, 2, 0)
        apparent, separates = np.mean(claims, axis=0)
        means = (true[:, 0], [apparent], validated[:, 0], true[:, 3], validated[:, 3])
        covered = ((low <= true) & (true <= high)).mean(axis=0)
        shares = (f"{share:.0%}" for share in (*covered, separates))
        yield [name, scenario.rows, *(f"{np.mean(own):z.3f}" for own in means), *shares]


def on_real_markers(samples: int) -> Iterator[list[Any]]:
    """Studies drawn from the Wisconsin breast cancer data, and judged on the rows that are left."""
    from sklearn.datasets import load_breast_cancer
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, benign = load_breast_cancer(return_X_y=True)
    y, peer = benign == 0, LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000)
    for name, own in (("All 30", X), ("The 10 standard errors", X[:, 10:20])):
        figures = []
        for seed in range(samples):
            some, rest = np.split(np.random.default_rng(seed).permutation(len(y)), [80])
            found = bc.panel(own[some], y[some], method="empirical")
            fitted = make_pipeline(StandardScaler(), peer).fit(own[some], y[some])
            scores = found.rule.score(own[rest]), fitted.decision_function(own[rest])
            true, other = (auc(score, y[rest]) for score in scores)
            metric = found.metrics["auc"]
            figures.append([metric.apparent, metric.validated, true, other])
        yield [name, *(f"{mean:.3f}" for mean in np.mean(figures, axis=0))]


HEADER = [
    *("Markers", "Rows", "True AUC", "Apparent", "Validated", "True gain", "Validated gain"),
    *("Covers AUC", "sens.", "spec.", "gain", "p < 0.05"),
]


def run(quick: bool) -> None:
    samples = 10 if quick else 100
    print_table("Panels: scenarios that set the constants", HEADER, measured(TUNING, samples))
    print_table("Panels: other scenarios", HEADER, measured(FRESH, samples))
    header = ["Markers", "Apparent", "Validated", "On the rows left", "scikit-learn's, there"]
    print_table("Panels: AUC from 80 real rows", header, on_real_markers(samples // 5))
