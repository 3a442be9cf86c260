"""The curves that the plots of any scored outcome have, thinned to a few thousand points."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from bayescut.analyses.scored.options import GroupOptions
from bayescut.analyses.views.axis import Axis
from bayescut.analyses.views.cuts import CutViews
from bayescut.core.types import Bools, Floats
from bayescut.engine.scored.average import averaged_scores, for_plotting, posterior_band
from bayescut.engine.scored.means import Mean
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.slices import slice_medians, slices_of
from bayescut.engine.scored.split import Split
from bayescut.engine.scored.standardised import is_allowed, shares_below, standardised_sums
from bayescut.engine.shapes import Prior
from bayescut.engine.tally import thinned

if TYPE_CHECKING:
    from bayescut.analyses.scored.result import ScoredResult

POINTS = 2_000
_FEW_CUTS = 30
_MOST_SLICES = 11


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

    It is above zero where the rule's high side has the higher scores. At `critical` it is just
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
class MeanProfile:
    """A mean along the marker: `observed` in slices, and `fitted` if it has over two values."""

    observed: Banded
    fitted: Banded | None


@dataclass(frozen=True, eq=False)
class ScoredViews(CutViews):
    """What the views of every scored outcome have."""

    result: "ScoredResult"

    def statistic(self) -> StatisticProfile:
        """The standardised sum of the scores against a single cut."""
        result, search, study = self.result, self.result.search, self.result.study
        split = search.split if search else Split(1, GroupOptions.min_share, "auto")
        tally = (search.rows if search else study.smoothed).tally
        shares = shares_below(tally.masses[0])
        allowed = is_allowed(shares, split.min_share)
        shown = np.flatnonzero(allowed)[thinned(int(allowed.sum()), POINTS)]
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
            study.search_test(split).critical_value(level) if search else np.nan,
            view if self.scale == "auto" else self.axis,
        )

    def in_view(self, nodes: Floats, *curves: Floats) -> Banded:
        """A curve with its limits, at the nodes in view and the next on each side."""
        shown = self.axis.holds(nodes := self.axis.row_places(nodes))
        shown = shown | np.append(shown[1:], False) | np.append(False, shown[:-1])
        return Banded(nodes[shown], *(own[shown] for own in curves))

    def in_slices(self, mean_of: Callable[[Bools], Mean], rows_a_slice: int) -> Banded:
        """A mean and its interval in slices of the rows, each at its median value."""
        values, level = self.result.sample.values, self.result.settings.confidence_level
        slices = slices_of(values, int(np.clip(len(values) // rows_a_slice, 3, _MOST_SLICES)))
        means = (mean_of(slices == at) for at in range(slices[-1] + 1))
        figures = np.transpose([(own.value, *own.interval(level)) for own in means])
        return Banded(self.axis.row_places(slice_medians(values, slices)), *figures)

    def fitted_mean(self, rows: ScoredRows, prior: Prior) -> Banded | None:
        """The posterior mean of some scores along the marker, in their own units."""
        average = averaged_scores(rows, Split(1, 1e-9, "auto"), for_plotting(prior))
        if average is None or len(average.grid.nodes) < 3:
            return None
        (mean, unit), level = rows.moments, self.result.settings.confidence_level
        return self.in_view(average.grid.nodes, *(mean + unit * posterior_band(average, level)))
