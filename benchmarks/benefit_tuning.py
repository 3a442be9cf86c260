"""Choose the prior of "auto" for trials, on the random shapes of `responses.tuning_trial`.

Run it as `python -m benchmarks.benefit_tuning`. It prints the values for `benefit/prior.py`,
and then the merit of each prior scale that `engine/crossing.py` might have.

A rule's fitted gain is linear in the fitted curve. So each kind of model is fitted once to each
sample, and any prior weights are then tried by adding up those kinds' gains.
"""

from itertools import product

import numpy as np

import bayescut as bc
from bayescut.engine.scored.average import averaged_scores
from bayescut.engine.scored.crossing import kept_share
from bayescut.engine.scored.standardised import is_allowed, shares_below
from bayescut.engine.shapes import Prior
from bayescut.engine.tally import thinned
from bayescut.outcomes.benefit.prior import PRIOR
from benchmarks.responses import tuning_trial

KINDS = (
    *("constant", "straight line", "line in the ranks", "curve", "hinge", "sigmoid"),
    *("wavering line", "humps", "step", "step on a line", "stairs"),
)
EFFECTS, ROWS = (0.3, 0.5), (200, 500, 1500)
_GAPS = 128


def _measured(trial, rows, rng):
    """A sample's regret at the observed optimum and by some rules, and each kind's gains."""
    x, y, *_ = trial.sample(rows, rng)
    found = bc.cutpoint(x, y, method="empirical", n_resamples=0)
    scored = found.study.smoothed
    tally, split = scored.tally, found.study.aimed(found.search.split, scored)
    every = np.flatnonzero(is_allowed(shares_below(tally.masses[0]), 0.1))
    gaps = np.resize(every[thinned(len(every), _GAPS)], _GAPS)
    above = trial.values >= np.append(-np.inf, tally.gaps[gaps])[:, None]
    gains = []
    for effect in EFFECTS:
        average = averaged_scores(scored, split, Prior(dict.fromkeys(KINDS, 1.0), 1.0, effect))
        members = np.equal.outer(KINDS, np.concatenate([own.kinds for own in average.groups]))
        curves = np.concatenate([own.curves for own in average.groups]) * scored.unit - split.level
        by_kind = members * np.exp(np.concatenate(average.log_weights)) @ curves
        means = np.array([np.interp(tally.values, average.grid.nodes, own) for own in by_kind])
        below = np.pad(np.cumsum(means * tally.masses[0], axis=1), [(0, 0), (1, 0)])
        some = below[:, np.append(0, gaps + 1)]
        gains.append(np.hstack([below[:, -1:] - some, some]))
    shares = np.append(0, shares_below(tally.masses[0])[gaps])
    regrets = trial.regret(np.vstack([above, ~above]).T)
    return trial.regret(found.rule.is_positive(trial.values)), regrets, np.array(gains), shares


def simulate(trials=900):
    rng, found = np.random.default_rng(0), []
    for _ in range(trials):
        name, trial = tuning_trial(rng)
        found += [(f"{name}: {rows}", *_measured(trial, rows, rng)) for rows in ROWS]
    return [np.array(column) for column in zip(*found, strict=True)]


def tune(cells, observed, regrets, gains, _):
    """Raise the mean log ratio of regrets one weight at a time, with a penalty under 1."""
    names, cell = np.unique(cells, return_inverse=True)
    floor = 0.02 * observed.mean() * np.bincount(cell)  # a cell may have no regret at all

    def ratios(weights, own):
        chosen = regrets[np.arange(len(cell)), (weights @ own).argmax(axis=1)]
        return (np.bincount(cell, observed) + floor) / (np.bincount(cell, chosen) + floor)

    def merit(weights, own):
        logs = np.log(ratios(weights, own))
        return logs.mean() + np.minimum(logs, 0).sum() / 10

    for effect, own in zip(EFFECTS, gains.transpose(1, 0, 2, 3), strict=True):
        weights = np.ones(len(KINDS))
        best = merit(weights, own)
        for step, kind, way in product((3, 3, 2, 2), range(len(KINDS)), (1, -1)):
            tried = weights * np.where(np.arange(len(KINDS)) == kind, float(step) ** way, 1)
            if (found := merit(tried, own)) > best + 0.003:
                weights, best = tried, found
        shares, found = (weights / weights.sum()).round(3).tolist(), ratios(weights, own)
        print(f"effect {effect}: merit {best:.3f}", dict(zip(KINDS, shares, strict=True)))
        print(*(f"{names[at]}: {found[at]:.2f}" for at in np.argsort(found)[:6]), sep="; ")


def simulate_weak(trials=600):
    """The same shapes with a binary outcome, which tells less."""
    rng, found = np.random.default_rng(1), []
    for _ in range(trials):
        name, trial = tuning_trial(rng)
        trial = trial if trial.outcome == "binary" else trial.as_chances("binary")
        found += [(f"{name}: {rows}", *_measured(trial, rows, rng)) for rows in ROWS[:2]]
    return [np.array(column) for column in zip(*found, strict=True)]


def try_shrinking(cells, observed, regrets, gains, below):
    """The ratio of regrets by rows, for several prior scales of the overall effect."""
    rows = np.array([int(cell.partition(":")[2]) for cell in cells])
    z, own = (
        gains[:, 0, :, 0].sum(axis=1),
        [PRIOR.weights.get(kind, 0) for kind in KINDS] @ gains[:, 0],
    )
    for near in (0.03, 0.05, 0.07, 0.1, 0.15, 0.3):
        lost = (1 - kept_share(z, rows, near))[:, None] * own[:, :1] * np.hstack([1 - below, below])
        chosen = regrets[np.arange(len(rows)), (own - lost).argmax(axis=1)]
        print(
            near,
            *(
                f"{n}: {observed[rows == n].sum() / chosen[rows == n].sum():.2f}"
                for n in np.unique(rows)
            ),
        )


if __name__ == "__main__":
    tune(*(simulated := simulate()))
    try_shrinking(*simulated)
    try_shrinking(*simulate_weak())
