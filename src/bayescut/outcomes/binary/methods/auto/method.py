"""The default method: the best rule under a Bayesian average of models."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from bayescut.core.blocks import blocks
from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Floats, Masses
from bayescut.engine.bootstrap import Resampler
from bayescut.engine.plans import resample
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.engine.search import ROUNDING
from bayescut.engine.stack import Stack
from bayescut.engine.tally import Batch, Tally
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.auto.classes import class_counts
from bayescut.outcomes.binary.methods.auto.fitting import Averaged, AveragedEach
from bayescut.outcomes.binary.methods.base import Estimate, Fitter, JointMethod
from bayescut.outcomes.binary.methods.empirical import empirical_rules
from bayescut.outcomes.binary.methods.fits import Fit, Posterior

_DRAWS = 1000


@dataclass(frozen=True)
class Auto(JointMethod):
    """Bayesian model averaging of P(positive | x), over models from rigid to flexible.

    Where the classes have a textbook shape, models of that shape get the weight, and vary least.
    Where the rows show heaps, edges or humps, steps and flexible curves get it.

    >>> import bayescut as bc
    >>> x, y = [1, 2, 3, 4, 10, 300, 5000, float("inf")], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> 4 < bc.cutpoint(x, y, n_resamples=0).cut <= 10
    True
    """

    name = "auto"
    description = "Bayesian averaging of models for the probability of the outcome"
    draws = "the cut-off's posterior distribution, with an allowance for error in the models"
    repetition = "Each model was refitted by one Newton step, and weighted again,"
    uses_values = True

    def further_steps(self, goal: Goal, estimate: Estimate) -> tuple[Statement, ...]:
        models = Statement(
            "The models were location-scale distributions for the two groups, and logistic "
            "regressions on lines, flexible curves and steps, weighted by marginal likelihood.",
            ("averaging",),
        )
        observed = Statement("The observed optimum was used, as the data contradicted the fit.")
        return (models, observed) if estimate.notes else (models,)

    def cells(self, goal: Goal) -> int:
        # The curve has fewer nodes than this. Only a floor depends on single rows.
        return super().cells(goal) if goal.criterion.floors else 128

    def fitter(self, tally: Tally) -> Fitter:
        return Averaged.of(tally).refitted

    def fit(self, sample: Sample) -> Fit:
        return Averaged.of(sample.tally)

    def log_ratios(self, tallies: Sequence[Tally], x: Floats) -> Floats:
        return AveragedEach.of(Stack.of(tallies), as_refitted=True).log_ratio(x)

    def fit_each(self, samples: Sequence[Sample], groups: Iterable[list[int]]) -> Iterator[Fit]:
        fit = AveragedEach.of(Stack.of([sample.tally for sample in samples]))
        return (fit.of_features(np.array(group)) for group in groups)

    def decide_each(
        self, fit: Fit, samples: Sequence[Sample], goal: Goal
    ) -> tuple[Rules, list[tuple[float, ...]]]:
        fitted, crossings = super().decide_each(fit, samples, goal)
        return _unless_contradicted(fitted, cast(AveragedEach, fit).stack, goal), crossings

    def decide(self, fit: Fit, sample: Sample, goal: Goal) -> Estimate:
        fitted = super().decide(fit, sample, goal)
        rules = _unless_contradicted(fitted.rules, Stack.of([sample.tally]), goal)
        if rules.first_cuts in ((), fitted.rules.first_cuts):
            return replace(fitted, rules=rules)
        note = "The rows contradict the fitted curve, so this is the observed optimum."
        return replace(fitted, rules=rules, notes=(note,))

    def resampler(self, tally: Tally, goal: Goal, estimate: Estimate, rng: int) -> Resampler:
        fit = cast(Averaged, estimate.fit)

        def replicate(batch: Batch) -> tuple[Rules, Floats]:
            refit = fit.refitted(batch)
            if goal.level is not None:  # the nodes are enough to rank crossings
                refit = replace(refit, batch=_on_nodes(fit, len(batch)))
            fitted = self.choose(refit, batch, goal)
            rules = fitted.replaced(*_contradicted(fitted, batch, batch.tally.masses, goal))
            return rules, rules.matching(estimate.rules)

        return replicate

    def posterior_cuts(self, tally: Tally, goal: Goal, estimate: Estimate) -> Floats:
        # The draws integrate the posterior numerically, so they do not follow the user's seed.
        fit, rng = cast(Averaged, estimate.fit), np.random.default_rng(0)
        prevalence_counts = goal.prevalence is None and goal.criterion.name != "youden"
        curves = fit.drawn(_DRAWS, prevalence_counts and goal.level is not None, rng)
        same_shape, found = replace(goal, max_cuts=len(estimate.rules.first_cuts)), []
        for part in blocks(_DRAWS, cells_each=len(tally.values) + 128):
            # A crossing depends on the curve alone; any other criterion on the marker's values too.
            count = part.stop - part.start
            is_crossing = goal.level is not None
            batch = _on_nodes(fit, count) if is_crossing else resample(tally.as_batch(), count, rng)
            rules = self.choose(Posterior(batch, fit.grid, curves[part]), batch, same_shape)
            found.append(_counterparts(rules, estimate.rules, goal))
        return np.concatenate(found)


def _counterparts(rules: Rules, estimate: Rules, goal: Goal) -> Floats:
    """Under costs, a curve that calls everyone one class has its cut beyond the rows."""
    cuts = rules.matching(estimate)
    if not goal.level or cuts.shape[1] > 1:
        return cuts
    beyond = np.where(rules.low_is_positive == estimate.low_is_positive, np.inf, -np.inf)
    return np.where(rules.n_cuts[:, None] == 0, beyond[:, None], cuts)


def _on_nodes(fit: Averaged, count: int) -> Batch:
    """The sample's own rows on the fit's nodes, `count` times."""
    grid = fit.average.grid
    masses = class_counts(grid)
    return Batch(Tally(grid.nodes, masses), np.repeat(masses[:, None], count, axis=1))


def _unless_contradicted(fitted: Rules, stack: Stack, goal: Goal) -> Rules:
    """Each feature's fitted rule, or its observed optimum where the rows contradict that rule."""
    ranked = replace(fitted, cuts=stack.in_ranks(fitted.cuts))
    refused, observed = _contradicted(ranked, stack.ranked, stack.masses, goal)
    return fitted.replaced(refused, replace(observed, cuts=stack.in_values(observed.cuts)))


def _contradicted(fitted: Rules, batch: Batch, masses: Masses, goal: Goal) -> tuple[Bools, Rules]:
    """Whether the rows plainly contradict each fitted rule, and their observed optimum.

    They do where no observed cut helps, where the rule does no better on them than having no cut,
    and where it does worse than the optimum on classes that are separated or have a single value.
    Under unequal costs the fit may rightly hold that no cut helps, or put it past a few rows.
    The `masses` are those that the curves were first fitted to.
    """
    observed = empirical_rules(batch, goal)
    own, best = (
        goal.table(*rules.performance(batch.shares_below(rules.cuts)))
        for rules in (fitted, observed)
    )
    is_plain = (best.youden > 1 - ROUNDING) | ((masses > 0).sum(axis=-1).min(axis=0) == 1)
    refused = (observed.n_cuts == 0) | (is_plain & (goal.value(own) != goal.value(best)))
    if goal.level == 0:
        refused |= own.youden <= ROUNDING
    elif goal.level is None:
        refused |= (fitted.n_cuts == 0) | (goal.score(own, own) <= goal.without_a_cut()[1])
    return refused, observed
