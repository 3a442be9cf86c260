"""Screening by simulation: false discoveries, family-wise errors, and the validated winner."""

from collections.abc import Iterator
from statistics import NormalDist
from unittest.mock import patch

import numpy as np

import bayescut as bc
from bayescut.analyses.screen import winner
from benchmarks.measure import print_table

SHAPES = {
    "continuous": lambda X, rng: X,
    "whole numbers": lambda X, rng: X.round(),
    "binary": lambda X, rng: (X > 0.5).astype(float),
    "70% zeros": lambda X, rng: (X - 0.5).clip(0),
    "20% missing": lambda X, rng: np.where(rng.random(X.shape) < 0.2, np.nan, X),
}


def sample(rng, rows: int, features: int, real: int, shift: float, correlation: float = 0):
    """Normal features, correlated in groups of 20, of which the first `real` are shifted."""
    y = np.arange(rows) < 0.4 * rows
    shared = np.repeat(rng.normal(size=(rows, -(-features // 20))), 20, axis=1)[:, :features]
    X = correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=(rows, features))
    X[:, :real] += shift * y[:, None]
    return X, y


def mean_and_error(values) -> str:
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1) / len(values) ** 0.5:.3f}"


def false_discoveries(samples: int) -> Iterator[list[object]]:
    for shape, correlation in [(shape, r) for shape in SHAPES for r in (0, 0.8)]:
        rng, shares, power, any_false, any_family = np.random.default_rng(0), [], [], [], []
        for seed in range(samples):
            X, y = sample(rng, 100, 400, 40, 1.0, correlation)
            names = bc.screen(SHAPES[shape](X, rng), y, n_folds=0).discoveries
            false = [int(name[1:]) > 40 for name in names]
            shares.append(np.mean(false or [0]))
            power.append(false.count(False) / 40)
            X, y = sample(rng, 100, 100, 0, 0, correlation)
            noise = bc.screen(SHAPES[shape](X, rng), y, n_folds=0, n_permutations=99, rng=seed)
            any_false.append(bool(noise.discoveries))
            any_family.append(noise.columns["family_p_value"][0] <= 0.05)
        yield [shape, correlation, *map(mean_and_error, (shares, power, any_false, any_family))]


def winners(samples: int) -> Iterator[list[object]]:
    normal = NormalDist()
    cases = [(60, 50, 0, 0.0), (60, 50, 3, 1.0), (60, 2000, 5, 1.2), (200, 2000, 5, 0.7)]
    for rows, features, real, shift in [
        (12, 500, 0, 0.0),
        *cases,
        (100, 300, 100, 0.6),
        (500, 2000, 0, 0.0),
    ]:
        rng, apparent, validated, true = np.random.default_rng(1), [], [], []
        covered = []
        for seed in range(samples):
            best = bc.screen(*sample(rng, rows, features, real, shift), rng=seed).winner
            [cut], moved = best.rule.cuts, shift * (int(best.feature[1:]) <= real)
            sign = 1 if best.rule.direction == "higher" else -1
            true.append(sign * (normal.cdf(cut) - normal.cdf(cut - moved)))
            low, high = best.validated.intervals["youden"]
            covered.append(low <= true[-1] <= high)
            apparent.append(best.youden)
            validated.append(best.validated.youden)
        errors = np.subtract(validated, true)
        means = [f"{np.mean(values):z.3f}" for values in (apparent, validated, true)]
        spread, coverage = float(errors.std(ddof=1)), f"{np.mean(covered):.3f}"
        yield [rows, features, real, *means, mean_and_error(errors), spread, coverage]


def clustered(rng, patients: int, features: int, is_shared: bool, prevalence: float):
    """Standard normal noise in clusters of 2 to 10 rows, with weights that vary tenfold."""
    cluster = np.repeat(np.arange(patients), rng.integers(2, 11, patients))
    risk = rng.normal(size=patients)[cluster] + (0 if is_shared else rng.normal(size=len(cluster)))
    X = 0.8**0.5 * rng.normal(size=(patients, features))[cluster]
    X += 0.2**0.5 * rng.normal(size=X.shape)
    rows = {"cluster": cluster, "weights": 10 ** rng.random(len(cluster))}
    return X, risk > np.quantile(risk, 1 - prevalence), rows


def clustered_noise(samples: int) -> Iterator[list[object]]:
    cases = [(60, 0.4, "continuous"), (150, 0.1, "binary")]
    for (patients, prevalence, shape), is_shared in [(c, s) for c in cases for s in (True, False)]:
        rng, alarms = np.random.default_rng(2), []
        for seed in range(samples):
            X, y, rows = clustered(rng, patients, 20, is_shared, prevalence)
            X = SHAPES[shape](X, rng)
            found = bc.screen(X, y, n_folds=0, n_permutations=19, rng=seed, **rows)
            family, ignored = found.columns["family_p_value"][0], bc.screen(X, y, n_folds=0)
            alarms.append([bool(found.discoveries), family <= 0.05, bool(ignored.discoveries)])
        outcome = "shared" if is_shared else "differs"
        yield [patients, prevalence, shape, outcome, *map(mean_and_error, np.transpose(alarms))]


def coverage(samples: int) -> Iterator[list[object]]:
    """The intervals with the usual z and with `_ERROR_RATIO`, where all features are as good."""
    normal = NormalDist()
    for size, features, shift, is_clustered in [
        (100, 100, 0.6, False),
        (300, 100, 0.6, False),
        (60, 20, 1.2, True),
    ]:
        shares = []
        for ratio in (1, winner._ERROR_RATIO):
            rng, covered = np.random.default_rng(3), []
            for seed in range(samples):
                X, y, rows = *sample(rng, size, features, 0, 0), {}
                if is_clustered:
                    X, y, rows = clustered(rng, size, features, True, 0.4)
                with patch.object(winner, "ERROR_RATIO", ratio):
                    best = bc.screen(X + shift * y[:, None], y, rng=seed, **rows).winner
                [cut], sign = best.rule.cuts, 1 if best.rule.direction == "higher" else -1
                low, high = best.validated.intervals["youden"]
                covered.append(low <= sign * (normal.cdf(cut) - normal.cdf(cut - shift)) <= high)
            shares.append(mean_and_error(covered))
        yield [f"{size} {'weighted clusters' if is_clustered else 'rows'}", features, *shares]


def run(quick: bool) -> None:
    samples = 30 if quick else 400
    print_table(
        "Screening 100 rows at the 5% level: 40 real features in 400, then 100 of pure noise",
        ["values", "correlation", "FDR", "power", "noise: any q", "noise: any family p"],
        false_discoveries(samples),
    )
    print_table(
        "The winner's Youden index",
        [
            "rows",
            "features",
            "real",
            "apparent",
            "validated",
            "true",
            "bias",
            "SD of the error",
            "coverage",
        ],
        winners(samples),
    )
    print_table(
        "Coverage of the winner's 95% interval of the Youden index, among equally good features",
        ["sample", "features", "with the usual z", f"with {winner._ERROR_RATIO} z"],
        coverage(samples),
    )
    print_table(
        "Screens of 20 noise features that find anything, with clusters and tenfold weights",
        [
            "clusters",
            "prevalence",
            "values",
            "outcome",
            "any q",
            "any family p",
            "q, ignoring them",
        ],
        clustered_noise(samples),
    )
