"""The method "auto" for scored outcomes: the cuts of the posterior mean of the scores."""

from dataclasses import dataclass, replace

import numpy as np

from bayescut.core.types import Floats, Ints
from bayescut.engine.averaging import Average, fit_shapes
from bayescut.engine.bootstrap import Resampler
from bayescut.engine.discrepancy import Discrepancy
from bayescut.engine.grid import Grid, binned
from bayescut.engine.newton import Likelihood, gaussian
from bayescut.engine.rules import Rules
from bayescut.engine.scored import Split, rules_of
from bayescut.engine.scored_methods import ScoredEstimate, ScoredMethod
from bayescut.engine.scored_shapes import TWO_STEPS, placed_shapes
from bayescut.engine.shapes import Prior, shapes
from bayescut.engine.tally import Batch, Tally

_NEAR = 8  # further nodes on each side of a gap


def score_grid(tally: Tally, size: float, observed: Ints) -> Grid:
    """A tally of weights and `unit_scores`, as `size` rows whose scores have a variance of one.

    Its nodes lie closer together around the `observed` best gaps, where a step would be.
    """
    rows = tally.masses[0] * (size / tally.masses[0].sum())
    reach = np.rint(np.linspace(1, np.sqrt(len(rows) / 10), _NEAR) ** 2).astype(np.int64)
    near = np.add.outer(observed, np.append(reach, 1 - reach)).ravel()
    return Grid.of(Tally(tally.values, rows[None]), tally.masses[1] * np.sqrt(size), rows, near)


def averaged(grid: Grid, likelihood: Likelihood, prior: Prior) -> Average:
    models = [*shapes(grid, prior), *placed_shapes(grid, prior)]
    return Average.of(fit_shapes(grid, models, likelihood), grid, likelihood, prior)


@dataclass(frozen=True, eq=False)
class AveragedScores(ScoredMethod):
    """Where two cuts are sought, a curve may also take two steps, with this share of the prior."""

    prior: Prior
    two_steps: float = 0.3

    name = "auto"
    description = (
        "searching a Bayesian average of lines, smooth curves and steps fitted to the scores"
    )
    draws = "the best cut-offs of curves drawn from the posterior, one for each resample"
    optimism_factors = 0.75, 1.33

    def estimate(self, tally: Tally, split: Split, size: float) -> ScoredEstimate:
        observed = split.picks(tally.masses[1:2], tally.masses[:1])
        if not rules_of(observed, tally).first_cuts:  # no curve could make up for that
            return ScoredEstimate(rules_of(observed, tally))
        grid, prior = score_grid(tally, size, observed.index[0]), self.prior
        if split.n_cuts == 2:
            weight = sum(prior.weights.values()) * self.two_steps / (1 - self.two_steps)
            prior = replace(prior, weights={**prior.weights, TWO_STEPS: weight})
        average = averaged(grid, gaussian, prior)
        curve = Discrepancy.likely(average).fitted(average.mean)
        # Back in the units of the tally, whose weights times these means stand for its totals.
        means = np.interp(tally.values, grid.nodes, curve) * np.sqrt(size) / tally.masses[0].sum()
        rules = rules_of(split.picks(means * tally.masses[:1], tally.masses[:1]), tally)
        details = {"model_weights": average.weight_by_kind()}
        return ScoredEstimate(rules, fitted=means, details=details, model=average)

    def resampler(
        self, tally: Tally, split: Split, size: float, estimate: ScoredEstimate, seed: int
    ) -> Resampler:
        average, rng = estimate.model, np.random.default_rng([seed, 1])
        assert isinstance(average, Average)
        grid = average.grid
        likely, possible = Discrepancy.likely(average), Discrepancy.possible(average)
        shares = binned(np.eye(len(tally.values)), tally.values, grid.nodes)
        units = np.array([size / tally.masses[0].sum(), np.sqrt(size)])[:, None, None]

        def replicate(batch: Batch) -> tuple[Rules, Floats]:
            def best(curves: Floats) -> Rules:
                weights = batch.masses[0]
                return rules_of(split.picks(curves @ shares.T * weights, weights), tally)

            rows, sums = (batch.masses[:2] - tally.masses[:2, None]) @ shares * units
            refitted = likely.fitted(average.refitted(sums, rows), sums, rows)
            return best(refitted), best(possible.draws(len(batch), rng)).cuts

        return replicate
