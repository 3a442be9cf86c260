"""The two methods: the observed optimum, and the best rule under averaged models."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Floats, Interval
from bayescut.engine.rowwise import interpolate
from bayescut.engine.search import Picks
from bayescut.engine.tally import Batch, Tally
from bayescut.outcomes.binary.methods.auto.fitting import Averaged
from bayescut.outcomes.binary.methods.auto.method import Auto
from bayescut.outcomes.binary.methods.empirical import Empirical
from bayescut.outcomes.ordered.search import (
    Losses,
    OrderedRules,
    between,
    observed_picks,
    observed_rules,
)

_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class ObservedCuts:
    """The method "empirical" on a sample's `tally`."""

    description: ClassVar[str] = Empirical.description
    draws: ClassVar[str] = "the resampled cut-offs"
    repetition: ClassVar[str] = Empirical.repetition
    cells: ClassVar[int] = 512  # that the values are pooled into for resampling

    tally: Tally
    losses: Losses

    @cached_property
    def picks(self) -> Picks:
        return observed_picks(self.tally.as_batch(), self.losses)

    @cached_property
    def estimate(self) -> OrderedRules:
        return observed_rules(self.tally.as_batch(), self.losses, self.picks)

    @property
    def optima(self) -> tuple[Interval, ...]:
        """Every gap (low, high) that is part of a best rule."""
        tied, values = np.flatnonzero(self.picks.tied[0, 1:-1]), self.tally.values
        return tuple(zip(values[tied].tolist(), values[tied + 1].tolist(), strict=True))

    def resampled(self, batch: Batch) -> OrderedRules:
        return observed_rules(batch, self.losses)

    def posterior_cuts(self, cells: Tally) -> Floats | None:
        """(draws, cuts) values to read the intervals from, if not from the resamples."""
        return None


class FittedCuts(ObservedCuts):
    """The method "auto": an adjacent-categories model.

    The default method of two classes fits log(f[m + 1] / f[m]) to each class and the next. Their
    running sum gives every class's probability, by which each row is shared among the classes.
    """

    description = "Bayesian averaging of models for the odds of each class against the next"
    draws = Auto.draws
    repetition = Auto.repetition
    cells = 128

    @cached_property
    def _pairs(self) -> list[Averaged | None]:
        """The fit of each pair; None if all its rows have one value, and so equal densities."""
        pairs = (self.tally.masses[m : m + 2] for m in range(len(self.tally.masses) - 1))
        held = ((own, own.any(axis=0)) for own in pairs)
        tallies = (Tally(self.tally.values[rows], own[:, rows]) for own, rows in held)
        return [Averaged.of(own) if len(own.values) > 1 else None for own in tallies]

    @cached_property
    def _is_plain(self) -> Bools:
        """The pairs that are separated, or have a class of one value. No fit adds to their rows."""
        held = self.tally.masses > 0
        first, last = held.argmax(axis=1), held.shape[1] - 1 - held[:, ::-1].argmax(axis=1)
        is_single = first == last
        is_apart = (last[:-1] < first[1:]) | (last[1:] < first[:-1])
        plain: Bools = is_apart | is_single[:-1] | is_single[1:]
        return plain

    @cached_property
    def picks(self) -> Picks:
        return self._picks(self.tally.as_batch(), self._log_ratios(self.tally.values), self.losses)

    @cached_property
    def estimate(self) -> OrderedRules:
        return self._placed(self.picks, self.tally.values, self._log_ratios(self.tally.values))

    @property
    def optima(self) -> tuple[Interval, ...]:
        return ()

    def resampled(self, batch: Batch) -> OrderedRules:
        cells, curves = batch.tally, []
        for m, fit in enumerate(self._pairs):
            pair = Batch(Tally(cells.values, cells.masses[m : m + 2]), batch.masses[m : m + 2])
            curves.append(fit.refitted(pair).log_odds if fit else np.zeros((len(batch), 1)))
        ratios = self._log_ratios(cells.values, curves)
        return self._placed(self._picks(batch, ratios, self.losses), cells.values, ratios)

    def posterior_cuts(self, cells: Tally) -> Floats:
        # The draws integrate the posterior numerically, so they do not follow the user's seed.
        rng, falls = np.random.default_rng(0), self.estimate.low_is_positive[0]
        losses = replace(self.losses, direction="lower" if falls else "higher")
        curves = [
            fit.drawn(_DRAWS, False, rng) if fit else np.zeros((_DRAWS, 1)) for fit in self._pairs
        ]
        found = []
        for part in blocks(_DRAWS, cells.masses.size):
            ratios = self._log_ratios(cells.values, [own[part] for own in curves])
            picks = self._picks(cells.as_batch(), ratios, losses)
            found.append(self._placed(picks, cells.values, ratios).cuts)
        return np.concatenate(found)

    def _log_ratios(self, x: Floats, curves: list[Floats] | None = None) -> Floats:
        """log(f[j] / f[0]), shaped (classes, searches, x), from each pair's log odds."""
        curves = curves or [fit.log_odds if fit else np.zeros((1, 1)) for fit in self._pairs]
        ratios = np.zeros((len(curves) + 1, len(curves[0]), len(x)))
        for m, (fit, own) in enumerate(zip(self._pairs, curves, strict=True)):
            step = interpolate(fit.grid, own, x) - fit.prior_log_odds if fit else 0
            ratios[m + 1] = ratios[m] + step
        return ratios

    def _picks(self, batch: Batch, log_ratios: Floats, losses: Losses) -> Picks:
        # Each f[j] is in proportion to its ratio, and the n[j] f[j] add up to the rows.
        densities = np.exp(log_ratios - log_ratios.max(axis=0))
        densities *= batch.masses.sum(axis=0) / np.tensordot(batch.tally.sizes, densities, axes=1)
        fitted = np.cumsum(densities, axis=2, out=densities)

        def gains(falls: bool) -> Floats:
            steps, is_plain = losses.steps(falls), self._is_plain[:: -1 if falls else 1]
            found = np.tensordot(steps, fitted, axes=1)
            if is_plain.any():
                found[is_plain] = np.tensordot(steps[is_plain], batch.below, axes=1)
            return found

        searches, values = log_ratios.shape[1:]
        return losses.best(gains, np.ones((searches, values - 1), bool))

    def _placed(self, picks: Picks, values: Floats, log_ratios: Floats) -> OrderedRules:
        """Each cut where, inside its gap, the two calls that it divides cost the same.

        The slope of G is the sum over classes of step[j] f[j]. The log of its positive part over
        its negative part is taken as linear across the gap, and the cut is where that is zero.
        Arrays are (the gap's two ends, searches, cuts, classes).
        """
        index, falls = picks.index, picks.low_is_positive[:, None, None]
        steps = np.where(falls, self.losses.steps(True), self.losses.steps(False))
        steps = (index[:, :, None] == index[:, None, :]) @ steps  # cuts that meet act as one
        ends = np.stack([index - 1, index]).clip(0, len(values) - 1)
        logs = log_ratios[:, np.arange(len(index))[:, None], ends].transpose(1, 2, 3, 0)
        densities = np.exp(logs - logs.max(axis=3, keepdims=True))
        with np.errstate(divide="ignore", invalid="ignore"):
            saved, lost = (np.log((own.clip(0) * densities).sum(axis=3)) for own in (steps, -steps))
            under, over = saved - lost  # of giving the lower call, at the two ends of the gap
            part = under / (under - over)
            low, high = values[ends]
            crossings = (low * (1 - part) + high * part).clip(np.nextafter(low, np.inf), high)
            crosses = (under > 0) & (over < 0) & np.isfinite(under - over)
        cuts = np.where(crosses, crossings, between(index, low, high, values))
        return OrderedRules(cuts, picks.low_is_positive)


ORDERED_METHODS = {"auto": FittedCuts, "empirical": ObservedCuts}
