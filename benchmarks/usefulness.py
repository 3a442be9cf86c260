"""Net benefit, calibration and the band on the probability against known truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, ndtri
from sklearn.linear_model import LogisticRegression

import bayescut as bc
from benchmarks.measure import print_table

THRESHOLDS = np.array([0.15, 0.3, 0.5])
# The population, as equally likely values of a standard normal z. The marker is a function of z.
Z = ndtri((np.arange(20_000) + 0.5) / 20_000)
PLACES = ndtri(np.linspace(0.05, 0.95, 10))


@dataclass(frozen=True)
class Truth:
    """P(positive | z), and how the rows are drawn."""

    risk: Callable
    marker: Callable = lambda z: z
    rows: int = 300
    design: str = ""

    def draw(self, rng: np.random.Generator) -> tuple:
        size, options = self.rows * (10 if self.design in ("weights", "cases") else 1), {}
        z, luck = rng.normal(size=(2, size))
        if self.design == "clusters":
            options["cluster"] = patient = np.arange(size) // 3
            z, luck = np.sqrt(0.6) * rng.normal(size=(2, size))[:, patient] + np.sqrt(
                0.4
            ) * np.array([z, luck])
        y = ndtr(luck) < self.risk(z)
        if self.design == "horizon":
            event, censored = np.log(ndtr(-luck)) / np.log1p(-self.risk(z)), rng.uniform(0, 3, size)
            y = bc.Survival(np.minimum(event, censored), event <= censored, horizon=1)
        elif self.design == "weights":
            chance = np.where(z > 0, 0.15, 0.05)
            kept = rng.random(size) < chance
            z, y, options["weights"] = z[kept], y[kept], 1 / chance[kept]
        elif self.design == "cases":
            kept = np.append(*(np.flatnonzero(own)[: self.rows // 2] for own in (y, ~y)))
            z, y, options["prevalence"] = z[kept], y[kept], float(self.risk(Z).mean())
        return self.marker(z), y, options

    def net_benefit(self, called: np.ndarray) -> np.ndarray:
        """Of treating these (thresholds, population) values."""
        risk, odds = self.risk(Z), (THRESHOLDS / (1 - THRESHOLDS))[:, None]
        return np.mean(called * (risk - (1 - risk) * odds), axis=1)


def line(z):
    return expit(1.3 * z - 1)


TRUTHS = {
    "logistic": Truth(line),
    "logistic, 80 rows": Truth(line, rows=80),
    "logistic, 3,000 rows": Truth(line, rows=3000),
    "skewed marker": Truth(line, np.exp),
    "step": Truth(lambda z: np.where(z > 0.3, 0.6, 0.15)),
    "plateau": Truth(lambda z: 0.12 + 0.8 * expit(4 * z - 3)),
    "noise": Truth(lambda z: np.full(z.shape, 0.3)),
    "case-control": Truth(line, design="cases"),
    "weights": Truth(line, design="weights"),
    "clusters of 3": Truth(line, design="clusters"),
    "horizon": Truth(line, design="horizon"),
    "weak": Truth(lambda z: expit(0.45 * z - 0.8)),
}


def _band_covers(result, truth: Truth) -> float:
    found, wanted = result.views.probability(), truth.risk(PLACES)
    low, high = (np.interp(truth.marker(PLACES), found.fitted.x, own) for own in found.band)
    return np.mean((low <= wanted) & (wanted <= high))


def _one(truth: Truth, rng: np.random.Generator) -> list[float]:
    x, y, options = truth.draw(rng)
    result, everyone = bc.cutpoint(x, y, n_resamples=200, **options), truth.marker(Z)
    curve, table = result.decision_curve(THRESHOLDS), result.table
    odds = (
        np.exp(result.estimate.fit.log_ratio(everyone)) * table.prevalence / (1 - table.prevalence)
    )
    of_rule = truth.net_benefit(result.rule.is_positive(everyone))
    of_marker = truth.net_benefit(odds >= (THRESHOLDS / (1 - THRESHOLDS))[:, None])
    apparent = (table.tp - table.fp * THRESHOLDS / (1 - THRESHOLDS)) / table.rows
    figures = [_band_covers(result, truth), 100 * np.mean(apparent - of_rule)]
    for own, wanted in ((curve.rule, of_rule), (curve.marker, of_marker)):
        figures += [
            100 * np.mean(own.estimate - wanted),
            np.mean((own.low <= wanted) & (wanted <= own.high)),
        ]
    risk, fitted = truth.risk(Z), odds[0] / (1 + odds[0])
    return [
        *figures,
        100 * (result.calibration().brier - np.mean(risk * (1 - risk) + (risk - fitted) ** 2)),
    ]


def _slopes(name: str, samples: int) -> list[object]:
    """The truth is the slope that the whole sample's curve has in the population."""
    rng, truth, found = np.random.default_rng(2), TRUTHS[name], []
    for _ in range(samples):
        x, y, options = truth.draw(rng)
        result = bc.cutpoint(x, y, n_resamples=0, **options)
        own, log_ratio = result.calibration(), result.estimate.fit.log_ratio(truth.marker(Z[5::10]))
        if not np.isnan(own.slope):
            risk = truth.risk(Z[5::10])
            model = LogisticRegression(C=1e9).fit(
                np.tile(log_ratio, 2).T, np.repeat([0, 1], len(risk)), np.append(1 - risk, risk)
            )
            (low, high), wanted = own.slope_interval, model.coef_.item()
            inside = [g.interval[0] <= g.predicted <= g.interval[1] for g in own.groups]
            found.append([own.slope, wanted, low <= wanted <= high, np.mean(inside)])
    slope, wanted = np.median(found, axis=0)[:2].tolist()
    return [name, slope, wanted, *np.mean(found, axis=0)[2:].tolist()]


def _other_bands(samples: int) -> Iterator[list[object]]:
    for name in ("logistic", "plateau"):
        rng, truth = np.random.default_rng(1), TRUTHS[name]
        draws = [truth.draw(rng)[:2] for _ in range(samples)]
        yield [name] + [
            float(
                np.mean(
                    [
                        _band_covers(bc.cutpoint(*own, method=m, n_resamples=1), truth)
                        for own in draws
                    ]
                )
            )
            for m in ("logistic", "normal", "kde", "window")
        ]


def run(quick: bool) -> None:
    samples = 10 if quick else 100
    print_table(
        f"Coverage of 95% intervals, and bias in hundredths, over {samples} studies",
        [
            "truth",
            "band covers",
            "rule, apparent: bias",
            "rule: bias",
            "covers",
            "marker: bias",
            "covers",
            "Brier: bias",
        ],
        (
            [
                name,
                *(f"{own:.2f}" for own in np.mean([_one(truth, rng) for _ in range(samples)], 0)),
            ]
            for (name, truth), rng in zip(
                TRUTHS.items(), np.random.default_rng(0).spawn(len(TRUTHS)), strict=True
            )
        ),
    )
    print_table(
        "Coverage of other methods' bands",
        ["truth", "logistic", "normal", "kde", "window"],
        _other_bands(samples // 2),
    )
    slopes(samples * 3 // 5)


def slopes(samples: int) -> None:
    print_table(
        "The calibration slope",
        ["truth", "median", "true median", "covers", "groups that hold their prediction"],
        (_slopes(name, samples) for name in ("logistic", "weak", "step", "clusters of 3")),
    )
