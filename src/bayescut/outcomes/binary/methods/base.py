"""What a method gives: an estimate from the sample, and a rule for each resample."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import ClassVar, TypeAlias

import numpy as np

from bayescut.core.errors import InputError
from bayescut.core.summary import Statement
from bayescut.core.types import Floats, Interval, Ints
from bayescut.engine.bootstrap import Resampler
from bayescut.engine.plans import CELLS
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Batch, Tally, thinned
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.fits import Fit
from bayescut.outcomes.binary.search import Search, cuts_allowed
from bayescut.outcomes.binary.shape import ShapeCheck


@dataclass(frozen=True, eq=False)
class Estimate:
    """A method's rule for the sample itself, with what it found on the way."""

    rules: Rules
    crossings: tuple[float, ...] = ()
    optima: tuple[Interval, ...] = ()
    fit: Fit | None = None
    details: Mapping[str, object] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def shift_from(self, gridded: Rules, tally: Tally) -> Floats:
        """How many nodes each cut lies from the sample's rule, found as a resample's is.

        Resamples are fitted on a grid or on pooled cells, which moves them all by about this much.
        """
        own, other = np.array(self.rules.first_cuts), gridded.matching(self.rules)
        return np.nan_to_num(tally.position(own) - tally.position(other))


Fitter: TypeAlias = Callable[[Batch], Fit]


class Method(ABC):
    """Base of the methods.

    For a methods paragraph, `description` completes "We sought the cut-off by", and `draws` names
    the values that the cut's interval is read from.
    """

    name: ClassVar[str]
    description: ClassVar[str]
    draws: ClassVar[str] = "the resampled cut-offs that faced the same way"
    repetition: ClassVar[str] = "The whole estimate was repeated"  # before "on ... resamples"
    departure: ClassVar[str] = "smooths over noise"  # why it is not the observed optimum
    cites: ClassVar[tuple[str, ...]] = ()
    uses_values: ClassVar[bool] = False  # as against ranks, which a detection limit leaves intact

    @abstractmethod
    def estimate(self, sample: Sample, goal: Goal, rng: int) -> Estimate: ...

    @abstractmethod
    def resampler(self, tally: Tally, goal: Goal, estimate: Estimate, rng: int) -> Resampler:
        """What repeats the estimate, with every choice in it, on resamples of a small tally."""

    def described(self) -> str:
        """The `description`, with the method's options."""
        options = ", ".join(
            f"{k} = {value}" for k, value in vars(self).items() if value is not None
        )
        return f"{self.description} ({options})" if options else self.description

    def cells(self, goal: Goal) -> int:
        """About how many cells the values are pooled into for resampling."""
        return CELLS

    def posterior_cuts(self, tally: Tally, goal: Goal, estimate: Estimate) -> Floats | None:
        """(draws, cuts) values to read the intervals from, if not from the resamples."""
        return None

    def further_steps(self, goal: Goal, estimate: Estimate) -> tuple[Statement, ...]:
        """What else a paper should say that the method did."""
        return ()

    def check_shape(self, fit: Fit, sample: Sample) -> ShapeCheck | None:
        """A test of the shape that the method assumes, if it assumes one."""
        return None

    def require_finite(self, sample: Sample) -> None:
        if any(math.isinf(rows.values[end]) for rows in sample.classes for end in (0, -1)):
            raise InputError(
                f"The method '{self.name}' needs finite values, and some are infinite. "
                "Use the method 'auto' or 'empirical', which rank them at the ends."
            )

    def require_spread(self, sample: Sample) -> None:
        self.require_finite(sample)
        for rows, name in zip(sample.classes, ("negative", "positive"), strict=True):
            if rows.values[0] == rows.values[-1]:
                raise InputError(
                    f"Every {name} row has the value {rows.values[0]:g}: a point mass, which has "
                    f"no density for '{self.name}'. Use the method 'auto' or 'empirical'."
                )


class CurveMethod(Method):
    """A method that fits the two class distributions, so that any criterion applies to them."""

    @abstractmethod
    def fitter(self, tally: Tally) -> Fitter:
        """What fits batches of this tally's resamples."""

    def fit(self, sample: Sample) -> Fit:
        """The fit to the sample itself: a batch of one."""
        return self.fitter(sample.tally)(sample.tally.as_batch())

    def log_ratios(self, tallies: Sequence[Tally], x: Floats) -> Floats:
        """log(f1 / f0) by a fit to each tally alone, shaped (tallies, len(x))."""
        return np.concatenate([self.fitter(own)(own.as_batch()).log_ratio(x) for own in tallies])

    def estimate(self, sample: Sample, goal: Goal, rng: int) -> Estimate:
        return self.decide(self.fit(sample), sample, goal)

    def decide(self, fit: Fit, sample: Sample, goal: Goal) -> Estimate:
        """The best rule under a fit to the sample."""
        if goal.level is None:
            rules = _narrowed(fit, sample, goal, _allowed([sample], goal))
            return Estimate(rules, rules.first_cuts, fit=fit, details=fit.details())
        rules, [crossings] = _best_crossings(fit, [sample], goal)
        return Estimate(rules, crossings, fit=fit, details=fit.details())

    def choose(self, fit: Fit, batch: Batch, goal: Goal) -> Rules:
        """The best rule under the fit to each resample."""
        cuts = batch.tally.gaps if goal.level is None else fit.crossings(goal.level)
        return _best(fit, cuts, batch, goal, cuts_allowed(batch.below, goal))

    def resampler(self, tally: Tally, goal: Goal, estimate: Estimate, rng: int) -> Resampler:
        fitter, whole = self.fitter(tally), tally.as_batch()
        shift = estimate.shift_from(self.choose(fitter(whole), whole, goal), tally)

        def replicate(batch: Batch) -> tuple[Rules, Floats]:
            rules = self.choose(fitter(batch), batch, goal)
            return rules, tally.moved(rules.matching(estimate.rules), shift)

        return replicate


class JointMethod(CurveMethod):
    """A method that can fit many features at once, each just as it would alone."""

    def check(self, sample: Sample) -> None:
        """Raise if the method cannot be fitted to these rows."""

    @abstractmethod
    def fit_each(self, samples: Sequence[Sample], groups: Iterable[list[int]]) -> Iterator[Fit]:
        """For each group of the checked samples, a fit with a feature in each resample's place."""

    def decide_each(
        self, fit: Fit, samples: Sequence[Sample], goal: Goal
    ) -> tuple[Rules, list[tuple[float, ...]]]:
        """The rule and the crossings that `decide` gives each sample, for a goal with a `level`."""
        return _best_crossings(fit, samples, goal)


def _best_crossings(
    fit: Fit, samples: Sequence[Sample], goal: Goal
) -> tuple[Rules, list[tuple[float, ...]]]:
    """The best rule that each sample's crossings make, and those crossings."""
    assert goal.level is not None
    crossings = fit.crossings(goal.level)
    found = [tuple(filterfalse(math.isnan, own)) for own in crossings.tolist()]
    # One crossing makes one cut at most, whatever the rows would allow.
    allowed = _allowed(samples, goal) if crossings.shape[1] > 1 else np.ones(len(samples), int)
    return _best(fit, crossings, None, goal, allowed), found


def _allowed(samples: Sequence[Sample], goal: Goal) -> Ints:
    """How many cuts each may have."""
    if goal.max_cuts != "auto":
        return np.full(len(samples), goal.max_cuts)
    return np.concatenate([cuts_allowed(_outline(sample), goal) for sample in samples])


def _outline(sample: Sample) -> Floats:
    """The observed shares on either side of a few thousand rows: all of them in a usual sample."""
    marks = sample.marks(1024)
    return sample.shares_below(np.concatenate([marks, np.nextafter(marks, np.inf)]))


def _best(fit: Fit, cuts: Floats, rows: Sample | Batch | None, goal: Goal, allowed: Ints) -> Rules:
    """The best of these cuts under the fit. Only a floor needs the observed `rows`."""
    below = fit.shares_below(cuts)
    usable = np.broadcast_to(~np.isnan(cuts), below.shape[1:])
    observed = rows.shares_below(cuts) if goal.criterion.floors and rows is not None else None
    return Search(below, usable, goal, observed).best(allowed).among(cuts)


def _narrowed(fit: Fit, sample: Sample, goal: Goal, allowed: Ints) -> Rules:
    """Search a few gaps, then ever closer around the best: all gaps, or all of a smooth curve."""
    gaps = sample.tally.gaps
    smooth = fit.is_smooth and not goal.criterion.floors
    cuts = gaps[thinned(len(gaps), 512)]
    if smooth:
        cuts = np.union1d(cuts, np.linspace(*sample.range, 66)[1:-1])
    elif goal.criterion.floors and len(gaps) > 512:
        # Every cut that meets a floor may lie among a rare class's rows, between two even steps.
        above = np.searchsorted(gaps, sample.marks(512))
        cuts = np.union1d(cuts, gaps[np.append(above - 1, above).clip(0, len(gaps) - 1)])
    for _ in range(4 if smooth else 3):
        rules = _best(fit, cuts, sample, goal, allowed)
        closer = [np.array(rules.first_cuts)]
        for at in np.searchsorted(cuts, rules.first_cuts):
            low, high = cuts[max(at - 1, 0)], cuts[min(at + 1, len(cuts) - 1)]
            near = gaps[np.searchsorted(gaps, low) : np.searchsorted(gaps, high) + 1]
            closer.append(np.linspace(low, high, 64) if smooth else near[thinned(len(near), 512)])
        if len(closer) == 1 or (not smooth and len(gaps) <= 512):
            break
        cuts = np.unique(np.concatenate(closer))
    return rules
