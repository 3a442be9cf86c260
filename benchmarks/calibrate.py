"""Find the constants of the default method again, and show what each of its parts is worth.

    python -m benchmarks.calibrate weights     the prior weights, the power and the misfit's cost
    python -m benchmarks.calibrate intervals   the coverage under each size of discrepancy

Both use the tuning families and markers alone, but for the one reference marker named below. They
start from the constants in `outcomes/binary/methods/auto/prior.py`, and print better ones if they
find any. Each sample's models are fitted once, so a trial of weights costs one average.
The weights within a kind stay as they are, so a far other power or misfit needs a second run.
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from unittest import mock

import numpy as np
from joblib import Parallel, delayed
from scipy.special import logit

import bayescut as bc
from bayescut.engine.newton import binomial
from bayescut.engine.stack import Stack
from bayescut.engine.tally import Tally
from bayescut.outcomes.binary.methods.auto import fitting
from bayescut.outcomes.binary.methods.auto.classes import SHAPES
from bayescut.outcomes.binary.methods.auto.prior import DISCREPANCY, MISFIT, PRIOR
from benchmarks import families, markers, scenarios
from benchmarks.cutpoint_uncertainty import covers
from benchmarks.measure import print_table

KINDS = list(PRIOR.weights)
NODES, PLACES = 80, 9  # the most nodes of a sample, and the places in each gap that are scored
# A real marker with several humps, on which the default must stay within 0.015 of `empirical`.
HUMPED = "telco-monthly_charges"


@dataclass(frozen=True)
class Fits:
    """For each sample, along the first axis: its kinds of model, and what each cut would reach."""

    evidence: np.ndarray  # (kinds,)
    misfit: np.ndarray  # (kinds,): the mean of the kind's models, by their weights
    curves: np.ndarray  # (kinds, nodes): P(positive | x)
    rows: np.ndarray  # (nodes,)
    prevalence: np.ndarray
    reached: np.ndarray  # (nodes, places): the true or held-out Youden index
    observed: np.ndarray  # what the observed optimum reaches

    def youden(self, constants: dict[str, float]) -> np.ndarray:
        """What the default reaches under these constants: the best upward crossing of the mean."""
        logs = constants["power"] * (self.evidence - (constants["misfit"] - MISFIT) * self.misfit)
        prior = np.array([constants[kind] for kind in KINDS])
        logs = np.where(prior > 0, logs, -np.inf)
        weights = prior * np.exp((logs - logs.max(axis=1, keepdims=True)).clip(-50))
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        mean, level = (weights[:, None] @ self.curves)[:, 0], self.prevalence[:, None]
        rising = (mean[:, :-1] < level) & (mean[:, 1:] >= level)
        gains = np.where(rising, np.cumsum(self.rows * (level - mean), axis=1)[:, :-1], 0)
        each, gap = np.arange(len(mean)), gains.argmax(axis=1)
        low, high = logit(mean[each, [gap, gap + 1]].clip(1e-7, 1 - 1e-7))
        part = (logit(self.prevalence) - low) / np.maximum(high - low, 1e-9)
        place = part.clip(0, 1 - 1e-6) * (PLACES - 1)
        left, right = self.reached[each, gap, [place.astype(int), place.astype(int) + 1]]
        found = left + (right - left) * (place % 1)
        return np.where(rising.any(axis=1) & ~np.isnan(found), found, self.observed)


def _fit(x, y, youden) -> tuple:
    """The fields of `Fits` for one sample whose higher values are positive."""
    values, index = np.unique(x, return_inverse=True)
    tally = Tally(values, np.array([np.bincount(index[y == k], None, len(values)) for k in (0, 1)]))
    grid = fitting.grid_of(Stack.of([tally])).first
    regressions, classes, misfit = fitting.fit_members(grid)
    groups = [*regressions, replace(classes, evidence=classes.evidence - MISFIT * misfit)]
    kinds, shares, evidence, curves = (
        np.concatenate([getattr(own, field) for own in groups])
        for field in ("kinds", "shares", "evidence", "curves")
    )
    logs = np.where(np.equal.outer(KINDS, kinds), np.log(shares) + PRIOR.power * evidence, -1e9)
    totals = np.logaddexp.reduce(logs, axis=1)
    within = np.exp(logs - totals[:, None])
    means = within @ binomial(curves)[1]
    steps = np.linspace(1e-6, 1 - 1e-6, PLACES)
    cuts = grid.nodes[:-1, None] + np.diff(grid.nodes)[:, None] * steps
    apparent = np.append(0, np.subtract(*tally.as_batch().below[:, 0]))
    seen, best = apparent[np.searchsorted(values, cuts)], apparent.max()
    is_refused = seen < (1 if best == 1 else 1e-12)
    ties = np.flatnonzero(apparent >= best - 1e-12)
    observed = youden(tally.gaps[ties[(len(ties) - 1) // 2] - 1]) if best > 1e-12 else 0
    spare = 0, NODES - len(grid.nodes)
    return (
        totals / PRIOR.power,
        within[:, -len(misfit) :] @ misfit,
        np.pad(means, [(0, 0), spare], "edge").astype(np.float32),
        np.pad(grid.exposure, spare).astype(np.float32),
        y.mean(dtype=np.float32),
        np.pad(np.where(is_refused, np.nan, youden(cuts)), [spare, (0, 0)]),
        observed,
    )


def _known_cell(scenario, size, count: int, seed: int) -> list[tuple]:
    rng = np.random.default_rng([1, seed, *size])
    return [_fit(*scenario.draw(*size, rng), scenario.value) for _ in range(count)]


def _real_cell(marker, size, count: int, seed: int) -> list[tuple]:
    rng, side = np.random.default_rng([2, seed, *size]), marker.direction
    studies = (marker.draw(*size, rng) for _ in range(count))
    return [
        _fit(x, y ^ (side == "lower"), partial(rest.youden, direction=side))
        for x, y, rest in studies
    ]


def _fitted(cell, sources, sizes, count: int) -> Fits:
    jobs = [delayed(cell)(own, n, count, at) for at, own in enumerate(sources) for n in sizes]
    samples = [sample for found in Parallel(n_jobs=-1)(jobs) for sample in found]
    return Fits(*map(np.array, zip(*samples, strict=True)))


class Trials:
    """Scores constants against `empirical`, for each tuning scenario or marker and each size."""

    def __init__(self, count: int) -> None:
        known = families.members(families.TUNING, 4, seed=1).values()
        real = [*markers.markers_from_r(markers.TUNING).values()]
        self.best = np.array([[own.value(own.cut)] for own in known])
        self.count = count
        self.known = _fitted(_known_cell, known, scenarios.SIZES, count)
        self.real = _fitted(_real_cell, real, markers.SIZES, count)
        humped = markers.reference_markers()[HUMPED]
        self.humped = _fitted(_real_cell, [humped], markers.SIZES[-1:], 8 * count)

    def _by_cell(self, youden: np.ndarray) -> np.ndarray:
        return youden.reshape(-1, 3, self.count).mean(axis=2)

    def figures(self, constants: dict[str, float]) -> tuple[np.ndarray, np.ndarray, float]:
        """The ratios of regrets, the gains on real markers, and the gain on the humped one."""
        ours, theirs = (
            np.maximum(self.best - self._by_cell(youden), 1e-4)
            for youden in (self.known.youden(constants), self.known.observed)
        )
        gains = self._by_cell(self.real.youden(constants) - self.real.observed)
        return theirs / ours, gains, np.mean(self.humped.youden(constants) - self.humped.observed)

    def loss(self, constants: dict[str, float]) -> float:
        """0.001 of gain on real markers counts as 8% of the regret. Any loss counts extra."""
        ratios, gains, humped = self.figures(constants)
        known = np.mean(10 * np.maximum(0.1 - np.log(ratios), 0) ** 2 - np.log(ratios))
        real = np.mean(3e4 * np.maximum(-0.003 - gains, 0) ** 2 - 80 * gains)
        return known + real + 30 * max(-0.009 - humped, 0)

    def row(self, name: str, constants: dict[str, float]) -> list[str]:
        ratios, gains, humped = self.figures(constants)
        return [
            name,
            f"{np.exp(np.log(ratios).mean()):.2f}",
            f"{np.mean(ratios < 0.9):.1%}",
            f"{gains.mean():.4f}",
            f"{min(gains.min(), humped):.3f}",
            f"{self.loss(constants):.3f}",
        ]


def search(trials: Trials, constants: dict[str, float]) -> dict[str, float]:
    """Change one constant at a time, for as long as that lowers the loss by more than noise."""
    best, before = trials.loss(constants), None
    while constants != before:
        before = constants
        for name in constants:
            for factor in (0.85, 1.15) if name == "power" else (0.5, 0.7, 1.5, 2):
                tried = constants | {name: float(f"{constants[name] * factor:.2g}")}
                if (loss := trials.loss(tried)) < best - 0.003:
                    best, constants = loss, tried
    return constants


def weights(trials: Trials) -> None:
    constants = {**PRIOR.weights, "power": PRIOR.power, "misfit": MISFIT}
    print("The search ends at", search(trials, constants))
    without = {kind: {kind: 0} for kind in KINDS} | {
        "all kinds of classes": dict.fromkeys(SHAPES, 0),
        "the cost of misfit": {"misfit": 0},
        "the power below 1": {"power": 1},
    }
    print_table(
        f"Each part left out in turn ({trials.count} samples a cell)",
        ["without", "regret of `empirical` over ours", "cells under 0.9", "gain on real markers",
         "worst marker", "loss"],
        [trials.row("nothing", constants)]
        + [trials.row(name, constants | changes) for name, changes in without.items()],
    )  # fmt: skip


def _coverage(scenario, size, count: int, seed: int, trials: list[float]) -> np.ndarray:
    rng, found = np.random.default_rng([3, seed, *size]), []
    for x, y in (scenario.draw(*size, rng) for _ in range(count)):
        for size_of_path in trials:
            with mock.patch.object(fitting, "DISCREPANCY", size_of_path):
                result = bc.cutpoint(x, y, direction="higher", n_resamples=1)
            found.append(covers(scenario, result.intervals[0]) if result.cuts else np.nan)
    return np.nanmean(np.reshape(found, (count, -1)), axis=0)


def intervals(count: int) -> None:
    trials = [0, DISCREPANCY / 2, DISCREPANCY]
    known = families.members(families.TUNING, 2, seed=2).values()
    cells = [(own, size, count, at) for at, own in enumerate(known) for size in scenarios.SIZES]
    found = Parallel(n_jobs=-1)(delayed(_coverage)(*cell, trials) for cell in cells)
    by_family = np.reshape(found, (len(families.TUNING), -1, len(trials))).mean(axis=1)
    print_table(
        f"Coverage by the size of the discrepancy ({6 * count} samples a family)",
        ["family", *map(str, trials)],
        [
            [name, *(f"{share:.3f}" for share in row)]
            for name, row in zip(
                [*families.TUNING, "all"], [*by_family, by_family.mean(axis=0)], strict=True
            )
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibrate", description=__doc__)
    parser.add_argument("what", choices=["weights", "intervals"])
    parser.add_argument("--samples", type=int, default=20, help="in each cell")
    options = parser.parse_args()
    if options.what == "weights":
        weights(Trials(options.samples))
    else:
        intervals(options.samples)
