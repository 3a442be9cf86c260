"""The curves of the plots of risk groups, thinned to a few thousand points whatever the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from bayescut.analyses.scored import GroupOptions
from bayescut.analyses.views.axis import Axis
from bayescut.analyses.views.cuts import CutViews
from bayescut.core.types import Floats, Interval, Ints
from bayescut.engine.scored import Split, tally_of
from bayescut.engine.standardised import is_allowed, shares_below, standardised_sums, unit_scores
from bayescut.engine.tally import thinned
from bayescut.outcomes.survival.hazard_curve import HazardCurve
from bayescut.outcomes.survival.significance import search_test

if TYPE_CHECKING:
    from bayescut.analyses.risk_groups.result import RiskGroups

_POINTS = 2_000
_MOST_MARKED = 300  # censored rows: more marks would hide the curves
_FEW_CUTS = 30


@dataclass(frozen=True, eq=False)
class Banded:
    """Points with pointwise limits. A survival curve has the (2, marks) `censored` rows too."""

    x: Floats
    y: Floats
    low: Floats
    high: Floats
    censored: Floats = field(default_factory=lambda: np.empty((2, 0)))


@dataclass(frozen=True, eq=False)
class StatisticProfile:
    """The statistic of each cut that was searched, on the rows and as the method `fitted` it.

    It is above zero where the rule's high-risk side has the more events. At `critical` it is just
    significant; that is NaN if the rule was stated, or if each cut has a critical value of its own.
    """

    x: Floats
    observed: Floats
    fitted: Floats | None
    critical: float
    axis: Axis

    @property
    def marker(self) -> str:
        """A few cuts are drawn as points."""
        return "." if len(self.x) <= _FEW_CUTS else ""


@dataclass(frozen=True, eq=False)
class HazardProfile:
    """The hazard over that of an average row: `observed` in slices, and `fitted` if over two."""

    observed: Banded
    fitted: Banded | None

    @property
    def view(self) -> Interval:
        """The ratios to show. An interval that reaches far past every estimate is cut short."""
        parts = [own for own in (self.observed, self.fitted) if own]
        centres = np.concatenate([[1.0], *(own.y[own.y > 0] for own in parts)])
        low, high = min(own.low.min() for own in parts), max(own.high.max() for own in parts)
        return max(low, centres.min() / 4) / 1.1, min(high, centres.max() * 4) * 1.1


@dataclass(frozen=True, eq=False)
class RiskViews(CutViews):
    """The numbers behind the plots of risk groups: `result.views`."""

    result: "RiskGroups"

    @property
    def span(self) -> Interval:
        """From the first entry, if no row is at risk for long after zero, to the last time."""
        own = self.result.study.follow_up
        first, last = 0.0 if own.entry is None else float(own.entry.min()), float(own.time.max())
        return first if first > last / 10 else 0.0, last or 1.0

    def survival(self) -> list[Banded]:
        """Each group's Kaplan-Meier curve, as steps that hold until the next `x`."""
        own, found = self.result.study.ordered, []
        is_marked = np.count_nonzero(~own.event) <= _MOST_MARKED
        for rows, curve in zip(self.result.regions.values(), self.result.curves, strict=True):
            time, kept = own.time[rows], thinned(len(curve.sets.times), _POINTS)
            x = np.concatenate([[self.span[0]], curve.sets.times[kept], [time.max()]])
            steps = np.insert(np.vstack([curve.table.survival, curve.band])[:, kept], 0, 1, axis=1)
            marks = np.unique(time[~own.event[rows] & is_marked])
            censored = np.stack([marks, curve.table.survival_at(marks)])
            y, low, high = np.hstack([steps, steps[:, -1:]])
            found.append(Banded(x, y, low, high, censored))
        return found

    def at_risk(self, times: Sequence[float]) -> Ints:
        """How many rows of each group are under observation at each time: (groups, times)."""
        own = self.result.study.ordered
        entry = np.zeros(len(own.time)) if own.entry is None else own.entry
        return np.array([
            [np.count_nonzero((entry[rows] <= at) & (at <= own.time[rows])) for at in times]
            for rows in self.result.regions.values()
        ])  # fmt: skip

    def statistic(self) -> StatisticProfile:
        """The standardised log-rank statistic against a single cut."""
        result, search, study = self.result, self.result.search, self.result.study
        split = search.split if search else Split(1, GroupOptions.min_share, "auto")
        weights = study.design.weights
        amounts = [weights, unit_scores(study.scores, weights)]
        tally = search.tally if search else tally_of(study.sample, amounts)
        shares = shares_below(tally.masses[0])
        allowed = is_allowed(shares, split.min_share)
        shown = np.flatnonzero(allowed)[thinned(int(allowed.sum()), _POINTS)]
        shown = np.union1d(shown, np.flatnonzero(allowed & np.isin(tally.gaps, result.cuts)))

        def along(totals: Floats) -> Floats:
            sums: Floats = standardised_sums(totals, shares, allowed)[shown]
            is_sided = result.rule.direction in ("higher", "lower")
            return (-sums if result.rule.direction == "lower" else sums) if is_sided else abs(sums)

        means = search.estimate.fitted if search else None
        level = 1 - result.settings.confidence_level
        places = self.axis.cut_places(tally.gaps[shown])
        view = self.around([*places[:1], *places[-1:], *self.cut_marks()])
        return StatisticProfile(
            places,
            along(tally.masses[1]),
            None if means is None else along(means * tally.masses[0]),
            search_test(study, split).critical_value(level) if search else np.nan,
            view if self.scale == "auto" else self.axis,
        )

    def hazard(self) -> HazardProfile:
        """The hazard against the marker, whatever the rule."""
        curve, level = HazardCurve(self.result.study), self.result.settings.confidence_level
        x, *observed = curve.observed(level)
        if len(x) < 3:
            return HazardProfile(Banded(self.axis.row_places(x), *observed), None)
        nodes, *fitted = curve.fitted(level)
        shown = self.axis.holds(nodes := self.axis.row_places(nodes))
        shown = shown | np.append(shown[1:], False) | np.append(False, shown[:-1])
        return HazardProfile(
            Banded(self.axis.row_places(x), *observed),
            Banded(nodes[shown], *(own[shown] for own in fitted)),
        )
