"""Comparing markers: how often intervals miss the true difference, and agreement with R.

Where the true difference is zero, that is the level of the test. The truth for sensitivity,
specificity and the Youden index is at each marker's best cut in the population.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, stats

import bayescut as bc
from bayescut.io.markers import load_markers
from bayescut.outcomes.binary.paired import WHOLE, Area, Region, area_difference
from bayescut.outcomes.binary.study import Study
from benchmarks import r
from benchmarks.measure import print_table

MEASURES = ("auc", "partial_auc", "sensitivity", "specificity", "youden")
Shape = tuple[Any, Any]  # the distributions of the negatives and of the positives


def normal(mean: float, deviation: float = 1) -> Shape:
    return stats.norm(), stats.norm(mean, deviation)


def truth(shape: Shape) -> np.ndarray:
    """The measures of a marker, from its curve at 20,000 quantiles of each class."""
    levels = (np.arange(20_000) + 0.5) / 20_000
    cuts = np.unique([own.ppf(levels) for own in shape])[::-1]
    alarms, hits = (np.concatenate([[0], own.sf(cuts), [1]]) for own in shape)
    best = np.argmax(hits - alarms)
    areas = [width * np.interp(levels * width, alarms, hits).mean() for width in (1, 0.2)]
    return np.array([*areas, hits[best], 1 - alarms[best], hits[best] - alarms[best]])


def matched(family: Callable[[float], Shape], other: Shape, measure: str, most: float) -> Shape:
    """The member of a family that equals another marker in one measure."""
    at = MEASURES.index(measure)
    wanted = truth(other)[at]
    return family(optimize.brentq(lambda value: truth(family(value))[at] - wanted, 0.2, most))


@dataclass(frozen=True)
class Setting:
    """Two markers whose normal scores have a correlation of 0.5 within each class."""

    name: str
    shapes: tuple[Shape, Shape]
    negatives: int = 120
    positives: int = 80
    design: str = "plain"
    method: str = "auto"

    def study(self, rng: np.random.Generator) -> tuple[list[np.ndarray], Any, dict[str, Any]]:
        y = np.arange(self.negatives + self.positives) < self.positives
        parts, options = rng.normal(size=(3, len(y))), {}
        if self.design == "clusters":  # of five rows, with a correlation of 0.6
            options["cluster"] = np.arange(len(y)) // 5
            parts = (
                0.4**0.5 * parts + 0.6**0.5 * rng.normal(size=parts.shape)[:, options["cluster"]]
            )
        if self.design == "weights":  # rows high on the first marker are three times as likely
            pool = rng.normal(size=(3, 20 * len(y)))
            chances = np.where(pool[1] > 0, 3.0, 1.0)
            drawn = rng.choice(len(chances), len(y), p=chances / chances.sum())
            parts, options["weights"] = pool[:, drawn], 1 / chances[drawn]
        levels = stats.norm.cdf((parts[0] + parts[1:]) / 2**0.5)
        markers = [
            np.where(y, ill.ppf(own), well.ppf(own))
            for own, (well, ill) in zip(levels, self.shapes, strict=True)
        ]
        if self.design != "horizon":
            return markers, y, options
        event, end = rng.uniform(size=len(y)) + ~y, rng.uniform(0, 2.5, len(y))
        return markers, bc.Survival(np.minimum(event, end), event < end, horizon=1), options


def settings() -> list[Setting]:
    fair = normal(1.2)
    wide = matched(lambda mean: normal(mean, 2.5), fair, "auc", 5)
    binary = matched(lambda p: (stats.bernoulli(0.15), stats.bernoulli(p)), fair, "youden", 0.99)
    return [
        Setting("equal", (fair, fair)),
        Setting("equal, 40 + 20 rows", (fair, fair), 40, 20),
        Setting("equal and strong", (normal(2.8),) * 2, 60, 40),
        Setting("both noise", (normal(0),) * 2),
        Setting("both weak", (normal(0.3),) * 2),
        Setting("equal AUC, other shapes", (fair, wide)),
        Setting("equal Youden, one binary", (fair, binary)),
        Setting("unequal", (normal(1.8), normal(0.8))),
        Setting("equal, 40 clusters of 5", (fair, fair), design="clusters"),
        Setting("equal AUC, weights", (fair, wide), design="weights"),
        Setting("equal AUC, horizon", (fair, wide), design="horizon"),
        Setting("empirical: equal", (fair, fair), method="empirical"),
        Setting("empirical: both noise", (normal(0),) * 2, method="empirical"),
        Setting("empirical: equal Youden, one binary", (fair, binary), method="empirical"),
    ]


def misses(setting: Setting, studies: int, seed: int = 0) -> list[str]:
    """The share of intervals that miss each true difference, then a partial AUC and the band."""
    rng, own = np.random.default_rng(seed), [truth(shape) for shape in setting.shapes]
    well, ill = setting.shapes[0]
    values = [*(own[0] - own[1]), own[0][1], ill.sf(well.isf(0.1))]
    missed = np.zeros(len(values))
    for study in range(studies):
        markers, y, options = setting.study(rng)
        found = bc.compare_markers(
            markers, y, method=setting.method, n_resamples=200, rng=study, **options
        )
        differences, band = found.difference("x1", "x2"), found.roc("x1")
        intervals = [differences[measure].interval for measure in MEASURES]
        intervals.append(found.metrics["x1"]["partial_auc"].interval)
        intervals.append([np.interp(0.1, band.along, end) for end in (band.low, band.high)])
        missed += [not low <= v <= high for v, (low, high) in zip(values, intervals, strict=True)]
    return [f"{share:.1%}" for share in missed / studies]


def area_misses(setting: Setting, studies: int) -> list[str]:
    """The same for the two areas alone, which are cheap enough to measure more closely."""
    rng, missed = np.random.default_rng(1), np.zeros(2)
    wanted = np.subtract(*map(truth, setting.shapes))
    for _ in range(studies):
        markers, y, options = setting.study(rng)
        pair = [Study.of(marker) for marker in load_markers(markers, y, **options)]
        for at, region in enumerate([WHOLE, Region("specificity", 0.8)]):
            first, second = (Area.of(study, True, region) for study in pair)
            low, high = area_difference(pair[0], first, second, 0.95, region).interval
            missed[at] += not low <= wanted[at] <= high
    return [f"{share:.1%}" for share in missed / studies]


def beside_r() -> Iterator[list[object]]:
    """On rounded markers. pROC resamples the standard error of a partial AUC."""
    setting = Setting("", (normal(1.5), normal(1, 1.5)), 300, 200, "horizon")
    markers, y, _ = setting.study(np.random.default_rng(0))
    markers, time_, ill = list(np.round(markers, 1)), y.time, np.arange(500) < 200
    code = """library(pROC); library(riskRegression); library(prodlim); library(survival)
        set.seed(1)
        both <- function(...) {
            test <- roc.test(d$y, d$a, d$b, quiet = TRUE, progress = "none", ...)
            gap <- unname(test$estimate[1] - test$estimate[2])
            c(gap, gap / unname(test$statistic))
        }
        timed <- Score(list(b = d$b, a = d$a), Hist(time, event) ~ 1, d, times = 1,
                       metrics = "auc", null.model = FALSE)$AUC$contrasts
        list(both(), both(partial.auc = c(1, 0.9), partial.auc.focus = "sensitivity"),
             c(timed$delta.AUC, timed$se))"""
    columns = {"a": markers[0], "b": markers[1], "y": 1 * ill, "time": time_, "event": 1 * y.status}
    plain, timed = (
        bc.compare_markers(markers, own, partial_sensitivity=0.9, n_resamples=0).difference(
            "x1", "x2"
        )
        for own in (ill, y)
    )
    ours = {
        "AUC, pROC": plain["auc"],
        "partial AUC, pROC": plain["partial_auc"],
        "AUC at a horizon, riskRegression": timed["auc"],
    }
    for (name, own), peer in zip(ours.items(), r.run_r(code, d=columns), strict=True):
        yield [name, *(f"{v:.6f}" for v in (own.estimate, peer[0], own.standard_error, peer[1]))]


def run(quick: bool) -> None:
    studies = 40 if quick else 500
    print_table(
        f"Share of 95% intervals that miss the truth, in {studies} studies",
        ["markers", *MEASURES, "one partial AUC", "band at specificity 0.9"],
        ([setting.name, *misses(setting, studies)] for setting in settings()),
    )
    print_table(
        f"The areas alone, in {8 * studies:,} studies",
        ["markers", *MEASURES[:2]],
        ([own.name, *area_misses(own, 8 * studies)] for own in settings()[5:11]),
    )
    if r.installed("pROC", "riskRegression"):
        header = ["measure", "difference", "R's", "standard error", "R's"]
        print_table("Beside R", header, beside_r())
