"""The method "auto" for scored outcomes: the cuts of the posterior mean of the scores."""

from dataclasses import dataclass, replace

import numpy as np

from bayescut.core.types import Floats, Interval
from bayescut.engine.averaging import Average, fit_shapes
from bayescut.engine.bootstrap import Resampler
from bayescut.engine.discrepancy import Discrepancy
from bayescut.engine.grid import Grid, binned
from bayescut.engine.newton import Likelihood, gaussian
from bayescut.engine.rules import Rules
from bayescut.engine.scored.methods import ScoredEstimate, ScoredMethod
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.shapes import TWO_STEPS, placed_shapes
from bayescut.engine.scored.split import Split, rules_of
from bayescut.engine.shapes import Prior, shapes
from bayescut.engine.tally import Batch, Tally

_DRAWS = 4_000


def averaged(grid: Grid, likelihood: Likelihood, prior: Prior, step: float = 0) -> Average:
    """The prior standard deviation of a plain step's height is at least `step`."""
    models = [
        replace(own, deviations=own.deviations.clip(step)) if own.kind == "step" else own
        for own in (*shapes(grid, prior), *placed_shapes(grid, prior))
    ]
    return Average.of(fit_shapes(grid, models, likelihood), grid, likelihood, prior)


def averaged_scores(rows: ScoredRows, split: Split, prior: Prior) -> Average | None:
    """The average of curves through the scores. None if the two sides of every cut do alike."""
    tally = rows.tally
    observed = Split.picks(split, tally.masses[1:2], tally.masses[:1])
    if not rules_of(observed, tally).first_cuts:
        return None
    # A step that explains all of the scores' variance is at least two standard deviations high.
    return averaged(rows.grid(observed.index[0]), gaussian, prior, 2 * rows.explained)


def _likely(average: Average, rows: ScoredRows) -> Discrepancy:
    """The discrepancy to fit with. It is less for a strong marker, lest it follow the noise."""
    usual = Discrepancy.likely(average)
    return replace(usual, share=usual.share * (1 - rows.explained) ** 0.5)


def for_plotting(prior: Prior) -> Prior:
    """The prior without stairs, whose fixed smaller steps a reader would mistake for thresholds."""
    return replace(prior, weights={k: own for k, own in prior.weights.items() if k != "stairs"})


def posterior_band(average: Average, confidence_level: float) -> Floats:
    """The posterior mean of the linear predictor at each node, and its limits: (3, nodes)."""
    draws = Discrepancy.possible(average).draws(_DRAWS, np.random.default_rng(0))
    tail = (1 - confidence_level) / 2
    return np.vstack([draws.mean(axis=0), np.quantile(draws, [tail, 1 - tail], axis=0)])


@dataclass(frozen=True, eq=False)
class AveragedScores(ScoredMethod):
    """Where two cuts are sought, a curve may also take two steps, with this share of the prior."""

    prior: Prior
    optimism_factors: Interval = (0.75, 1.33)
    two_steps: float = 0.3

    name = "auto"
    description = (
        "searching a Bayesian average of lines, smooth curves and steps fitted to the scores"
    )
    draws = "the best cut-offs of curves drawn from the posterior, one for each resample"

    def estimate(self, rows: ScoredRows, split: Split) -> ScoredEstimate:
        tally, prior = rows.tally, self.prior
        if split.n_cuts == 2:
            weight = sum(prior.weights.values()) * self.two_steps / (1 - self.two_steps)
            prior = replace(prior, weights={**prior.weights, TWO_STEPS: weight})
        if (average := averaged_scores(rows, split, prior)) is None:
            return ScoredEstimate(rules_of(split.picks(tally.masses[1:2], tally.masses[:1]), tally))
        curve = _likely(average, rows).fitted(average.mean)
        # Back in the units of the tally, whose weights times these means stand for its totals.
        means = np.interp(tally.values, average.grid.nodes, curve) * rows.unit
        [means] = split.shrunk(means[None], tally.masses[:1], rows.size)
        rules = rules_of(split.picks(means * tally.masses[:1], tally.masses[:1]), tally)
        details = {"model_weights": average.weight_by_kind()}
        return ScoredEstimate(rules, fitted=means, details=details, model=average)

    def resampler(
        self, tally: Tally, rows: ScoredRows, split: Split, estimate: ScoredEstimate, seed: int
    ) -> Resampler:
        average, rng = estimate.model, np.random.default_rng([seed, 1])
        assert isinstance(average, Average)
        likely, possible = _likely(average, rows), Discrepancy.possible(average)
        shares = binned(np.eye(len(tally.values)), tally.values, average.grid.nodes)
        units, bounding = rows.evidence(tally.values)[:, None], split.bounding(estimate.rules)
        to_means = shares.T * rows.unit

        def replicate(batch: Batch) -> tuple[Rules, Floats]:
            weights = batch.masses[0]

            def best(means: Floats, aim: Split) -> Rules:
                return rules_of(aim.picks(means * weights, weights), tally)

            exposure, sums = ((batch.masses[:2] - tally.masses[:2, None]) * units) @ shares
            refitted = likely.fitted(average.refitted(sums, exposure), sums, exposure) @ to_means
            drawn = best(possible.draws(len(batch), rng) @ to_means, bounding)
            return best(split.shrunk(refitted, weights, rows.size), split), bounding.places(drawn)

        return replicate
