"""The default's fit of P(positive | x): which models are averaged, and curves drawn from them."""

from dataclasses import dataclass, field, replace

import numpy as np

from bayescut.core.types import Floats, Ints
from bayescut.engine.averaging import Average, Regressions, fit_shapes
from bayescut.engine.discrepancy import Discrepancy
from bayescut.engine.grid import Grid, binned
from bayescut.engine.newton import binomial
from bayescut.engine.shapes import shapes
from bayescut.engine.stack import Stack
from bayescut.engine.tally import Batch, Tally
from bayescut.outcomes.binary.methods.auto.classes import ClassModels, fit_classes
from bayescut.outcomes.binary.methods.auto.edges import edges
from bayescut.outcomes.binary.methods.auto.prior import DISCREPANCY, MISFIT, PRIOR
from bayescut.outcomes.binary.methods.fits import Posterior, finite_logit

_AT_A_TIME = 200  # features, whose arrays still stay in the cache


def grid_of(stack: Stack) -> Grid:
    """The grids of two classes, with nodes on both sides of where they begin and end to overlap."""
    held = stack.masses > 0
    first = held.argmax(axis=2).max(axis=0)
    last = held.shape[2] - 1 - held[..., ::-1].argmax(axis=2).max(axis=0)
    also = np.stack([first - 1, first, last, last + 1], axis=1)
    return Grid.of_stack(stack, stack.masses[1], stack.masses[0] + stack.masses[1], also)


def fit_members(grid: Grid) -> tuple[list[Regressions], ClassModels, Floats]:
    """The logistic regressions, and the models of the classes with their misfit."""
    return fit_shapes(grid, [*shapes(grid, PRIOR), *edges(grid)], binomial), *fit_classes(grid)


def _average(grid: Grid) -> Average:
    regressions, classes, misfit = fit_members(grid)
    groups = [*regressions, replace(classes, evidence=classes.evidence - MISFIT * misfit)]
    return Average.of(groups, grid, binomial, PRIOR)


def _near(shares: Floats, mean: Floats) -> Floats:
    """A step of the first order can overshoot 0 or 1, which the log odds never would."""
    return shares.clip(mean / 50, 1 - (1 - mean) / 50)


@dataclass(frozen=True, eq=False)
class AveragedEach(Posterior):
    """The fits to several features: a row of `grid` and of `log_odds` for each in the `stack`."""

    stack: Stack = field(kw_only=True)

    @classmethod
    def of(cls, stack: Stack, as_refitted: bool = False) -> "AveragedEach":
        """`as_refitted` gives the curves that `Averaged.refitted` has for the rows themselves."""
        grid = grid_of(stack)
        means, places = np.empty_like(grid.nodes), np.arange(grid.nodes.shape[1])
        for which, own in grid.alike(_AT_A_TIME):
            average = _average(own)
            mean = _near(average.trimmed().mean, average.mean) if as_refitted else average.mean
            means[which] = mean.take(places, axis=1, mode="clip")
        return cls(stack.ranked, grid.nodes, finite_logit(means), stack=stack)

    def of_features(self, which: Ints) -> "AveragedEach":
        stack = self.stack.of_features(which)
        return AveragedEach(stack.ranked, self.grid[which], self.log_odds[which], stack=stack)

    @property
    def values(self) -> Floats:
        return self.stack.values

    @property
    def prior_log_odds(self) -> Floats:
        negatives, positives = self.stack.sizes[..., None]
        log_odds: Floats = np.log(positives / negatives)
        return log_odds

    def shares_below(self, cuts: Floats) -> Floats:
        return super().shares_below(self.stack.in_ranks(cuts))


@dataclass(frozen=True, eq=False)
class Averaged(Posterior):
    """The fit to a tally, with the `average` that it came from."""

    average: Average = field(kw_only=True)

    @classmethod
    def of(cls, tally: Tally) -> "Averaged":
        average = _average(grid := grid_of(Stack.of([tally])).first)
        details = {"model_weights": average.weight_by_kind()}
        log_odds = finite_logit(average.mean)[None]
        return cls(tally.as_batch(), grid.nodes, log_odds, details, average=average)

    def refitted(self, batch: Batch) -> Posterior:
        """The fit to resamples of the same rows, which may have been pooled into cells."""
        tally = batch.tally
        negatives, positives = binned(batch.masses - tally.masses[:, None], tally.values, self.grid)
        shares = self.average.refitted(positives, negatives + positives)
        return Posterior(batch, self.grid, finite_logit(_near(shares, self.average.mean)))

    def drawn(self, count: int, prevalence_counts: bool, rng: np.random.Generator) -> Floats:
        """Log odds from the posterior, shaped (count, nodes).

        A regression's intercept has a variance of 1 / n0 + 1 / n1 that comes from the classes'
        sizes and is no part of log(f1 / f0). It is taken off, and then put on every model if the
        sample's prevalence counts in the decision.
        """
        variance = np.sum(1 / self.batch.tally.sizes)
        groups = [
            replace(own, known=variance) if isinstance(own, Regressions) else own
            for own in self.average.groups
        ]
        average = replace(self.average, groups=groups)
        curves = Discrepancy(average, DISCREPANCY).draws(count, rng)
        if prevalence_counts:
            curves += rng.normal(0, np.sqrt(variance), (count, 1))
        return curves
