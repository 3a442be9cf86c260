"""Choose the prior weights of "auto" for risk groups, on `hazards.TUNED` and random populations.

Run it as `python -m benchmarks.risk_tuning`. It prints the weights for `scored/catalogue.py`.

The statistic of a fitted curve is linear in the curve. So each kind of model is fitted once to each
sample, and any prior weights are then tried by adding up those kinds' statistics.
"""

from dataclasses import replace
from itertools import product

import numpy as np

import bayescut as bc
from bayescut.engine.newton import gaussian
from bayescut.engine.scored.average import averaged
from bayescut.engine.scored.catalogue import PRIOR
from bayescut.engine.scored.standardised import is_allowed, shares_below, standardised_sums
from bayescut.engine.tally import thinned
from benchmarks.hazards import TUNED, tuning_population
from benchmarks.risk_accuracy import ROWS, USUAL

KINDS = tuple(PRIOR.weights)
_GAPS = 128
# For the usual designs and for the others: their weight in the merit, and the least ratio wanted.
_USUAL, _OTHER = (3, 0.95), (1, 0.8)


def _measured(population, rows, rng):
    """A sample's regret at maxstat's cut and at some gaps, and each kind's statistic at those."""
    x, time, event = population.sample(rows, rng)
    found = bc.cutpoint(x, bc.Survival(time, event), method="empirical", n_resamples=0)
    tally, shares = found.search.tally, shares_below(found.search.tally.masses[0])
    allowed, best = is_allowed(shares, 0.1), np.searchsorted(tally.gaps, found.cuts)
    every = np.flatnonzero(allowed)
    near = np.intersect1d(best + np.arange(-12, 13), every)
    gaps = np.resize(np.union1d(every[thinned(len(every), _GAPS - 25)], near), _GAPS)
    grid = found.search.rows.grid(best)
    average = averaged(grid, gaussian, replace(PRIOR, weights=dict.fromkeys(KINDS, 1.0)))
    members = np.equal.outer(KINDS, np.concatenate([own.kinds for own in average.groups]))
    curves = np.concatenate([own.curves for own in average.groups])
    by_kind = members * np.exp(np.concatenate(average.log_weights)) @ curves
    means = np.array([np.interp(tally.values, grid.nodes, own) for own in by_kind])
    sums = standardised_sums(means * tally.masses[0], shares, allowed)[:, gaps]
    return population.regret(found.cut), population.regret(tally.gaps[gaps]), np.float32(sums)


def simulate(populations=400, samples=120):
    rng, found = np.random.default_rng(0), []
    for _ in range(populations):
        name, population = tuning_population(rng)
        found += [(f"any {name}: {n}", *_measured(population, n, rng)) for n in 2 * ROWS]
    for name, population in TUNED.items():
        found += [(f"{name}: {n}", *_measured(population, n, rng)) for n in samples * ROWS]
    return [np.array(column) for column in zip(*found, strict=True)]


def tune(cells, observed, regrets, sums):
    """Raise the mean log ratio of regrets one weight at a time, with a penalty under the floors."""
    names, cell = np.unique(cells, return_inverse=True)
    shares, floors = np.transpose(
        [_USUAL if own.split(":")[0] in USUAL else _OTHER for own in names]
    )

    def ratios(weights):
        picked = np.abs(np.float32(weights) @ sums).argmax(axis=1)
        return np.bincount(cell, observed) / np.bincount(
            cell, regrets[np.arange(len(cell)), picked]
        )

    def merit(weights):
        logs = np.log(ratios(weights))
        return np.average(logs, weights=shares) + np.minimum(logs - np.log(floors), 0).sum() / 3

    weights = np.ones(len(KINDS))
    best = merit(weights)
    for step, kind, way in product((3, 3, 3, 2, 2, 2, 1.4), range(len(KINDS)), (1, -1)):
        trial = weights * np.where(np.arange(len(KINDS)) == kind, float(step) ** way, 1)
        if (found := merit(trial)) > best + 0.0005:
            weights, best = trial, found
    print(dict(zip(KINDS, (weights / weights.sum()).round(3).tolist(), strict=True)))
    found = ratios(weights)
    print(*(f"{names[at]}: {found[at]:.2f}" for at in np.argsort(found)[:10]), sep="\n")
    print("usual designs:", np.exp(np.log(found[shares == _USUAL[0]]).mean()))


if __name__ == "__main__":
    tune(*simulate())
