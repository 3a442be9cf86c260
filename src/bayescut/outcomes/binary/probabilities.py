"""How sure a fitted P(positive | x) is: its band, and its predictions for rows it did not see."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.plans import Units, plan_for
from bayescut.engine.rowwise import interpolate
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Tally
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.auto.fitting import Averaged
from bayescut.outcomes.binary.methods.base import CurveMethod
from bayescut.outcomes.binary.methods.fits import Fit
from bayescut.outcomes.binary.performance import effective_rows
from bayescut.outcomes.binary.table import TwoByTwo

FEWEST_ROWS = 5  # of each class, for rows to be held out
_FOLDS = 10
_CELLS = 2048  # more distinct values than this are pooled
_DRAWS, _RESAMPLES = 1000, 400
_SURE = 35.0  # log odds beyond this are a probability of 0 or 1
_MOST_DEALT = 10**8  # with more rows in a class, chance alone makes its folds equal


def log_ratio_band(
    fit: Fit, method: CurveMethod, sample: Sample, goal: Goal, x: Floats, level: float, seed: int
) -> Floats:
    """The (2, len(x)) limits of log(f1 / f0) at each x, by the posterior or else by resamples.

    Unless a prevalence is stated, they also hold the error of the sample's own in the log odds.
    """
    tails, rng = [(1 - level) / 2, (1 + level) / 2], np.random.default_rng(seed)
    if isinstance(fit, Averaged):
        drawn = fit.drawn(_DRAWS, goal.prevalence is None, rng) - fit.prior_log_odds
        limits = interpolate(fit.grid, np.quantile(drawn, tails, axis=0), x)
    else:
        plan = plan_for([sample], (), seed, cells=method.cells(goal))
        with np.errstate(all="ignore"):  # a resample may have no spread, or a window no rows
            drawn = method.fitter(plan.tallies[0])(plan.draw(_RESAMPLES)[0]).log_ratio(x)
        if goal.prevalence is None:  # resamples keep the size of each class
            drawn = drawn + rng.normal(
                0, np.sqrt(np.sum(np.divide(1, sample.sizes))), (len(drawn), 1)
            )
        # A resample with no value at some x widens the band there, on both sides.
        ends = (np.nan_to_num(drawn.clip(-_SURE, _SURE), nan=end) for end in (-_SURE, _SURE))
        limits = np.array([np.quantile(*own, axis=0) for own in zip(ends, tails, strict=True)])
    own = fit.log_ratio(x)[0]
    return np.stack([np.minimum(limits[0], own), np.maximum(limits[1], own)])


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each row's log(f1 / f0) by a curve that was fitted without its fold.

    The arrays have an entry for each row of a sample with a design. Otherwise the rows that share
    a class, a fold and a `cells` index into the distinct values are one entry, with their mass.
    """

    sample: Sample
    folds: int
    codes: Ints
    cells: Ints
    masses: Floats
    log_ratios: Floats

    @classmethod
    def of(cls, sample: Sample, method: CurveMethod, seed: int) -> "HeldOut":
        """Folds are stratified by class, and keep clusters whole."""
        tally, count = sample.tally.coarsened(_CELLS), min(_FOLDS, *sample.unweighted.sizes)
        folds, codes, cells, masses = _entries(sample, tally, count, seed)
        numbers, folds = np.unique(folds, return_inverse=True)
        places, kept = codes * len(tally.values) + cells, []
        for others in (folds != fold for fold in range(len(numbers))):
            kept.append(np.bincount(places[others], masses[others], tally.masses.size))
        fitted = _fitted(method, tally, np.reshape(kept, (len(numbers), 2, -1)))
        return cls(sample, len(numbers), codes, cells, masses, fitted[folds, cells])

    def log_odds(self, prevalence: float) -> Floats:
        log_odds: Floats = self.log_ratios + scipy.special.logit(prevalence)
        return log_odds

    def weights(self, prevalence: float) -> Floats:
        """Each entry's share of a population with this prevalence."""
        factors: Floats = np.divide([1 - prevalence, prevalence], self.sample.sizes)[self.codes]
        return factors * self.masses

    def rates(self, log_ratios: Floats) -> tuple[Floats, Floats]:
        """The sensitivity and specificity of calling positive from each of these log ratios up."""
        below = []
        for own in (self.codes == 0, self.codes == 1):
            order = np.argsort(self.log_ratios[own])
            reached = np.append(0, np.cumsum(self.masses[own][order]))
            below.append(
                reached[self.log_ratios[own][order].searchsorted(log_ratios)] / reached[-1]
            )
        return 1 - below[1], below[0]

    def table(self, called: Bools, goal: Goal, confidence_level: float) -> TwoByTwo:
        """The 2x2 table of calling some entries positive, with the effective rows of its PPV."""
        masses = np.bincount(2 * self.codes + called, self.masses, 4).reshape(2, 2)
        (specificity, _), (_, sensitivity) = masses / masses.sum(axis=1, keepdims=True)
        sample, names = self.sample, ("sensitivity", "specificity", "ppv")
        table = goal.of_sizes(*sample.sizes).table(sensitivity, specificity)
        if sample.design is None or sample.is_simple:
            return table
        effective = effective_rows(sample.design, called, confidence_level, names)
        return replace(table, effective_rows=effective)


def _entries(
    sample: Sample, tally: Tally, count: int, seed: int
) -> tuple[Ints, Ints, Ints, Floats]:
    """The fold, the class, the cell of the tally and the mass of each entry."""
    if design := sample.design:
        # Units are numbered at random within each stratum.
        folds = Units.of(design, seed).holding(design) % count
        masses = np.ones(len(folds)) if sample.masses is None else sample.masses.astype(float)
        return folds, design.codes, tally.cell_of(sample.values), masses
    rng = np.random.default_rng([seed, 5])
    dealt = np.stack([_dealt(own.astype(np.int64), count, rng) for own in tally.masses], axis=1)
    folds, codes, cells = np.nonzero(dealt)
    return folds, codes, cells, dealt[folds, codes, cells].astype(float)


def _dealt(rows: Ints, count: int, rng: np.random.Generator) -> Ints:
    """The rows at each value, dealt at random into folds of equal size: (count, values)."""
    if rows.sum() > _MOST_DEALT:
        return rng.multinomial(rows, np.full(count, 1 / count)).T
    folds = []
    for left in range(count, 0, -1):
        folds.append(rng.multivariate_hypergeometric(rows, rows.sum() // left))
        rows = rows - folds[-1]
    return np.array(folds)


def _fitted(method: CurveMethod, tally: Tally, masses: Floats) -> Floats:
    """The log ratio at a tally's values by a fit to each of some (fits, 2, values) masses.

    It is 0 where unknown.
    """
    masses = masses.astype(tally.masses.dtype)
    held, log_ratios = masses.sum(axis=1) > 0, np.zeros((len(masses), len(tally.values)))
    can_fit = np.flatnonzero((held.sum(axis=1) > 1) & (masses.sum(axis=2).min(axis=1) > 0))
    if tallies := [Tally(tally.values[held[at]], masses[at][:, held[at]]) for at in can_fit]:
        with np.errstate(all="ignore"):  # a class may have no spread without the fold
            log_ratios[can_fit] = method.log_ratios(tallies, tally.values)
    finite: Floats = np.nan_to_num(log_ratios.clip(-_SURE, _SURE))
    return finite
