"""The curves of the plots of risk groups, thinned to a few thousand points whatever the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bayescut.analyses.scored.views import POINTS, Banded, ScoredViews
from bayescut.core.types import Interval, Ints
from bayescut.engine.tally import thinned
from bayescut.outcomes.survival.hazard_curve import HazardCurve

if TYPE_CHECKING:
    from bayescut.analyses.risk_groups.result import RiskGroups

_MOST_MARKED = 300  # censored rows: more marks would hide the curves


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
class RiskViews(ScoredViews):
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
            time, kept = own.time[rows], thinned(len(curve.sets.times), POINTS)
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

    def hazard(self) -> HazardProfile:
        """The hazard against the marker, whatever the rule."""
        curve, level = HazardCurve(self.result.study), self.result.settings.confidence_level
        x, *observed = curve.observed(level)
        fitted = self.in_view(*curve.fitted(level)) if len(x) > 2 else None
        return HazardProfile(Banded(self.axis.row_places(x), *observed), fitted)
